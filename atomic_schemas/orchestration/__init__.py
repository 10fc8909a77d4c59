"""Agents and tools at work together."""
