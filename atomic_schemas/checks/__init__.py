"""Checks on schemas and on runs: whether two fit, whether one is well written, and how right its answers are."""
