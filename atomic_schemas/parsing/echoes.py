"""Recognises a JSON Schema, which small models often send back in place of an answer."""

from typing import Any

SCHEMA_KEYWORDS = frozenset(
    {
        *("type", "title", "description", "default", "examples", "format", "enum", "const", "required"),
        *("properties", "additionalProperties", "items", "prefixItems", "anyOf", "oneOf", "allOf", "discriminator"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"),
        *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "$ref", "$defs", "$schema", "definitions"),
    }
)
_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")


def is_schema(value: Any) -> bool:
    """Say whether ``value`` describes a type and holds no filled-in values."""
    if not isinstance(value, dict) or not value or not value.keys() <= SCHEMA_KEYWORDS:
        return False
    if isinstance(properties := value.get("properties"), dict):
        return all(map(_describes_field, properties.values()))
    if isinstance(items := value.get("items"), list) and not all(map(is_schema, items)):
        return False
    return value.get("type") in _TYPES or not value.keys().isdisjoint(("$ref", "$defs", "anyOf", "oneOf", "allOf"))


def _describes_field(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() <= SCHEMA_KEYWORDS
