"""What a class built from a JSON Schema tells the exact reading, beyond its core schema."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import GetCoreSchemaHandler

from atomic_schemas.shapes.builder import CoreSchema
from atomic_schemas.shapes.nodes import Scalar

SOURCE = "__json_schema__"
"""The attribute that holds a built class's `SchemaPart`."""
LEFT_OUT = "_absent"
"""The name of the default factory of an optional property, whose None is never dumped."""
KNOWN_BY = "__known_by__"
"""The attribute of a rule's validator that gives the JSON data by which a snapshot knows it."""
_WRITTEN_PATTERN = "atomic_schemas_written_pattern"


@dataclass(frozen=True)
class SchemaPart:
    """The part of a JSON Schema that a class stands for. Classes with equal sources accept each other's dumps."""

    text: str = field(repr=False)
    """The whole document."""
    position: int
    """Among the classes of that document."""
    schema: dict[str, Any] = field(compare=False, repr=False)


def source_of(cls: object) -> SchemaPart | None:
    """Return the source of a built class; a subclass, which may differ in any way, has none."""
    return vars(cls).get(SOURCE) if isinstance(cls, type) else None


@dataclass(frozen=True)
class WrittenPattern:
    """An annotation for a string whose pattern was respelled for Pydantic. Models and snapshots get this one."""

    pattern: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        metadata = {_WRITTEN_PATTERN: self.pattern, "pydantic_js_updates": {"pattern": self.pattern}}
        return {**handler(source), "metadata": metadata}


@dataclass(frozen=True, eq=False, kw_only=True)
class RespelledText(Scalar):
    """Text with a `WrittenPattern`. Its constraints hold the pattern that is run, which is the one for proofs."""

    written_pattern: str


def with_written_pattern(scalar: Scalar, schema: CoreSchema) -> Scalar:
    """Return the shape of a scalar as `RespelledText`, if it is that."""
    written = schema.get("metadata", {}).get(_WRITTEN_PATTERN)
    if written in (None, schema.get("pattern")):
        return scalar
    return RespelledText(kind="string", constraints=scalar.constraints, checks=scalar.checks, written_pattern=written)
