"""The spellings of older drafts and of OpenAPI, turned into those of 2020-12."""

import re

from atomic_schemas.steps.json_schema.keywords import NOTES, Schema, is_number, kinds_of, only, without

_SIZED_INTEGER = re.compile(r"(?P<unsigned>u?)int(?P<bits>8|16|32|64|128)?")


def modernise(schema: Schema) -> Schema:
    """Return one schema's own keywords in today's spelling. What is malformed is left for the caller to refuse."""
    # Some generators write null for a text that they lack.
    schema = {key: value for key, value in schema.items() if value is not None or key not in ("title", "description")}
    _modernise_tuple(schema)
    _modernise_bounds(schema)
    _modernise_dependencies(schema)
    return schema


def with_integer_bounds(schema: Schema) -> Schema:
    """Return a well-formed schema with a format such as ``int32`` written as bounds."""
    size = _SIZED_INTEGER.fullmatch(schema.get("format", ""))
    if size is None or "string" in kinds_of(schema):
        return schema
    count = 2 ** int(size["bits"] or 64)
    low, high = (0, count - 1) if size["unsigned"] else (-count // 2, count // 2 - 1)
    bounds = {"minimum": max(low, schema.get("minimum", low)), "maximum": min(high, schema.get("maximum", high))}
    return without(schema, ("format",)) | bounds


def with_null(schema: Schema) -> Schema:
    """Return a well-formed schema with ``nullable`` written as a union."""
    plain = without(schema, ("nullable",))
    if not schema.get("nullable"):
        return plain
    return {**only(plain, NOTES), "anyOf": [without(plain, NOTES), {"type": "null"}]}


def _modernise_tuple(schema: Schema) -> None:
    # Beside anything but a list of items, additionalItems has no effect in any draft.
    rest = schema.pop("additionalItems", True)
    if isinstance(prefix := schema.get("items"), list) and "prefixItems" not in schema:
        schema |= {"items": rest, **({"prefixItems": prefix} if prefix else {})}


def _modernise_bounds(schema: Schema) -> None:
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if schema.get(exclusive) is False:
            del schema[exclusive]
        elif schema.get(exclusive) is True and is_number(schema.get(bound)):
            schema[exclusive] = schema.pop(bound)


def _modernise_dependencies(schema: Schema) -> None:
    if isinstance(schema.get("dependencies"), dict) and not only(schema, ("dependentRequired", "dependentSchemas")):
        for name, needs in schema.pop("dependencies").items():
            schema.setdefault("dependentRequired" if isinstance(needs, list) else "dependentSchemas", {})[name] = needs
