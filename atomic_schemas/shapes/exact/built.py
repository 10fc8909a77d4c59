"""What a class built from a JSON Schema tells the exact reading, beyond its core schema."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import GetCoreSchemaHandler

SOURCE = "__json_schema__"
"""The attribute that holds a built class's `SchemaPart`."""
LEFT_OUT = "_absent"
"""The name of the default factory of an optional property, whose None is never dumped."""
KNOWN_BY = "__known_by__"
"""The attribute of a rule's validator that gives the JSON data by which a snapshot knows it."""
WRITTEN_PATTERN = "atomic_schemas_written_pattern"
"""The metadata of a core schema that holds a `WrittenPattern`."""


@dataclass(frozen=True)
class SchemaPart:
    """The part of a JSON Schema that a class stands for. Classes with equal sources accept each other's dumps."""

    text: str = field(repr=False)
    """The whole document."""
    position: int
    """Among the classes of that document."""
    schema: dict[str, Any] = field(compare=False, repr=False)
    rules: dict[str | None, Any] = field(compare=False, repr=False)
    """A validator that stands for the rules of each property, by its key; under None, for those of the object."""


def source_of(cls: object) -> SchemaPart | None:
    """Return the source of a built class; a subclass, which may differ in any way, has none."""
    return vars(cls).get(SOURCE) if isinstance(cls, type) else None


@dataclass(frozen=True)
class WrittenPattern:
    """An annotation for a string whose pattern was respelled for Pydantic. Models and snapshots get this one."""

    pattern: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        metadata = {WRITTEN_PATTERN: self.pattern, "pydantic_js_updates": {"pattern": self.pattern}}
        return {**handler(source), "metadata": metadata}
