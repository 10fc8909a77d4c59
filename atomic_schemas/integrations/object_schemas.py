"""JSON Schemas in the form that a tool's definition needs."""

from typing import Any


def with_object_root(schema: dict[str, Any]) -> dict[str, Any]:
    """Return the schema with its root spelled out; that of a recursive model is only a reference."""
    if "$ref" not in schema:
        return schema
    root = schema["$defs"][schema["$ref"].removeprefix("#/$defs/")]
    return {**root, **{key: value for key, value in schema.items() if key != "$ref"}}
