"""Types, written for a model to read."""

from atomic_schemas.prompting.description import describe

__all__ = ["describe"]
