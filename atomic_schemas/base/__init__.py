"""The base class of every schema, and all that knows the internals of atomic-agents and instructor."""

from atomic_schemas.base.calls import repairs_of
from atomic_schemas.base.clients import with_repair
from atomic_schemas.base.context import SchemaContextProvider
from atomic_schemas.base.schema import BaseIOSchema

__all__ = ["BaseIOSchema", "SchemaContextProvider", "repairs_of", "with_repair"]
