"""``export_schema``: from a type to a whole JSON Schema that keeps within a provider's limits."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from atomic_schemas.exporting.dialects import Dialect, Provider, dialect_of
from atomic_schemas.exporting.json_schema import Schema, closed_object, inner_schemas
from atomic_schemas.exporting.limits import Excess, check_recursion, find_excess
from atomic_schemas.exporting.structures import write, write_record_inline
from atomic_schemas.exporting.walk import Ration, Remark, Target, Walk, pair_up
from atomic_schemas.shapes import Record, Shape, resolve, shape_of
from atomic_schemas.shapes.exact import exact_shape_of


class Export(NamedTuple):
    schema: Schema
    remarks: list[Remark]


def export_schema(target: Any, provider: Provider) -> dict[str, Any]:
    """Return the JSON Schema of ``target`` in a provider's dialect. ``parse`` reads the replies that follow it.

    What the dialect lacks is re-encoded, and constraints that it has no keyword for go into descriptions.

    >>> export_schema(list[int], "openai")["properties"]
    {'__root_value__': {'type': 'array', 'items': {'type': 'integer'}}}

    Args:
        target: Any type that Pydantic validates.
        provider: ``"openai"``, ``"anthropic"``, ``"gemini"``, ``"cohere"`` or ``"mcp"``.

    Raises:
        ExportError: The dialect cannot express the type, or the schema is beyond a limit.
        DefinitionError: The provider is unknown, or ``target`` is not such a type.
    """
    return export_together([read_target(target)], dialect_of(provider))[0].schema


def read_target(target: Any) -> Target:
    """Return the name and the shape of a type. Raises ``DefinitionError`` for anything else."""
    shape = shape_of(target)
    is_named = isinstance(target, type) or hasattr(target, "__value__")
    return Target(target.__name__ if is_named else "Answer", shape, pair_up(shape, exact_shape_of(target)))


def export_together(targets: Sequence[Target], dialect: Dialect) -> list[Export]:
    """Export the schemas of one request, which share the limits on a request."""

    def excess_of(exports: list[Export]) -> Excess | None:
        named = [(target.name, export.schema) for target, export in zip(targets, exports, strict=True)]
        return find_excess(named, dialect.request_limits)

    exports = [export_alone(target, dialect) for target in targets]
    if excess_of(exports) and (most := dialect.request_limits.get("optional properties")):
        ration = Ration(most)
        exports = [export_alone(target, dialect, ration=ration) for target in targets]
    if excess := excess_of(exports):
        raise excess.as_error(dialect, "request")
    return exports


def export_alone(target: Target, dialect: Dialect, *, ration: Ration | None = None) -> Export:
    """Export one schema, and check it against the limits on a single schema."""
    walk = Walk(dialect, target, ration)
    try:
        check_recursion(walk, target.shape)
        schema = _write_root(walk, resolve(target.shape))
    except RecursionError:
        raise walk.error((), "it is nested too deeply to be written", "Flatten the schema") from None
    if walk.definitions:
        schema = {**schema, "$defs": walk.definitions}
    if not dialect.has_ref_siblings:
        for each in (schema, *walk.definitions.values()):
            _set_references_apart(each)
    if excess := find_excess([(target.name, schema)], dialect.schema_limits):
        raise excess.as_error(dialect, "schema")
    if excess := find_excess([(target.name, schema)], dialect.advised_limits):
        walk.remark("doubt", (), f"a schema with {excess.amount:,} {excess.measure} may be refused as too large")
    return Export(schema, list(dict.fromkeys(walk.remarks)))


def _write_root(walk: Walk, root: Shape) -> Schema:
    schema = write_record_inline(walk, root, ()) if isinstance(root, Record) else write(walk, root, ())
    if schema.get("type") == "object":
        return schema
    walk.remark("re-encoded", (), "a value that is not an object is sent inside one")
    return closed_object({"__root_value__": schema})


def _set_references_apart(schema: Schema) -> None:
    for _, inner in inner_schemas(schema):
        _set_references_apart(inner)
    if "$ref" in schema and len(schema) > 1:
        schema["anyOf"] = [{"$ref": schema.pop("$ref")}]
