"""Digests of all that bears on a type and that a snapshot has no words for: options, code and what the code reads."""
