"""Replies, read while they arrive."""
