"""Snapshots of schemas, and the changes between two of them."""
