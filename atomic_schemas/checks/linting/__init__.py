"""Finds what makes a schema hard for a model to fill in, or for a provider to accept."""
