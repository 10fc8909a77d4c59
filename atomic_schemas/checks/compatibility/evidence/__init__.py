"""Settling doubts by running the real types on sample values."""
