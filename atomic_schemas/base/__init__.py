"""The base class of every schema, and all that knows the internals of atomic-agents and instructor."""

from atomic_schemas.base.schema import BaseIOSchema

__all__ = ["BaseIOSchema"]
