"""``export_schema``: from a type to a whole JSON Schema that keeps within a provider's limits."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from atomic_schemas.display import Path
from atomic_schemas.exporting.dialects import Dialect, ExportError, Measure, Provider, dialect_of
from atomic_schemas.exporting.json_schema import DEFINITIONS, Schema, closed_object, inner_schemas
from atomic_schemas.exporting.structures import write, write_record_inline
from atomic_schemas.exporting.walk import Remark, Target, Walk
from atomic_schemas.shapes import Record, Shape, resolve, shape_of
from atomic_schemas.shapes.exact import exact_shape_of

_LONG_ENUM = 250
_RESERVED_KEY = re.compile(r"__\w+__")
# These hold for each place by itself; the other measures add up.
_PEAKS = (Measure.LEVELS, Measure.LONG_ENUM)


class Export(NamedTuple):
    name: str
    schema: Schema
    remarks: Sequence[Remark] = ()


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
    return Target(target.__name__ if is_named else "Answer", shape, exact_shape_of(target))


def export_together(targets: Sequence[Target], dialect: Dialect) -> list[Export]:
    """Export the schemas of one request, which share the limits on a request."""
    exports = [export_alone(target, dialect) for target in targets]
    most = dialect.request_limits.get(Measure.OPTIONAL)
    if most and find_excess(exports, dialect, dialect.request_limits):
        ration = repeat(True, most)
        exports = [export_alone(target, dialect, ration=ration) for target in targets]
    if excess := find_excess(exports, dialect, dialect.request_limits):
        raise excess
    return exports


def export_alone(target: Target, dialect: Dialect, *, ration: Iterator[bool] | None = None) -> Export:
    """Export one schema, and check it against the limits on a single schema."""
    walk = Walk(dialect, target, ration)
    try:
        schema = _write_root(walk, resolve(target.shape))
    except RecursionError:
        raise walk.error((), "it is nested too deeply to be written", "Flatten the schema") from None
    if walk.definitions:
        schema = {**schema, "$defs": walk.definitions}
    if not dialect.has_ref_siblings:
        _set_references_apart(schema)
    export = Export(target.name, schema)
    if excess := find_excess([export], dialect, dialect.schema_limits, "schema"):
        raise excess
    if excess := find_excess([export], dialect, dialect.advised_limits, "schema"):
        walk.remark("doubt", (), f"{excess.reason}, by our own estimate")
    return export._replace(remarks=list(dict.fromkeys(walk.remarks)))


def _write_root(walk: Walk, root: Shape) -> Schema:
    schema = write_record_inline(walk, root, ()) if isinstance(root, Record) else write(walk, root, ())
    if schema.get("type") == "object":
        return schema
    walk.remark("re-encoded", (), "a value that is not an object is sent inside one")
    return closed_object({"__root_value__": schema})


def _set_references_apart(root: Schema) -> None:
    for schema, _ in list(_each_node(root, (), dict(root.get("$defs", {})))):
        if "$ref" in schema and len(schema) > 1:
            schema["anyOf"] = [{"$ref": schema.pop("$ref")}]


def find_excess(
    exports: Sequence[Export], dialect: Dialect, limits: Mapping[Measure, int], scope: str = "request"
) -> ExportError | None:
    """Return the error for the first of ``limits`` that the exports pass together, at the place where they pass it."""
    totals: Counter[Measure] = Counter()
    passed: tuple[Measure, str, Path] | None = None
    for export in exports if limits else ():
        # A limit on the number of tools stands alone, and needs no look inside them.
        amounts = [(Measure.TOOLS, 1, ())] if Measure.TOOLS in limits else _amounts(export.schema)
        for measure, amount, path in (each for each in amounts if each[0] in limits):
            totals[measure] = max(totals[measure], amount) if measure in _PEAKS else totals[measure] + amount
            if passed is None and totals[measure] > limits[measure]:
                passed = measure, export.name, tuple(key for key in path if not _RESERVED_KEY.fullmatch(str(key)))
    if passed is None:
        return None
    measure, name, path = passed
    counted, fix = measure.value
    reason = f"the {scope} has {totals[measure]:,} {counted}, and the limit is {limits[measure]:,}"
    return ExportError(dialect.name, name, path, reason, fix)


def _amounts(root: Schema) -> Iterator[tuple[Measure, int, Path]]:
    definitions = root.get("$defs", {})
    yield Measure.CHARACTERS, sum(map(len, definitions)), ()
    for schema, path in _each_node(root, (), dict(definitions)):
        for key in schema.get("properties", ()):
            yield Measure.PROPERTIES, 1, (*path, key)
            yield Measure.OPTIONAL, key not in schema["required"], (*path, key)
            yield Measure.CHARACTERS, len(key), (*path, key)
        yield Measure.UNIONS, len(schema.get("anyOf", ())) > 1, path
        values = schema.get("enum", ())
        characters = sum(len(str(value)) for value in values)
        yield Measure.ENUM_VALUES, len(values), path
        yield Measure.CHARACTERS, characters, path
        yield Measure.LONG_ENUM, characters * (len(values) > _LONG_ENUM), path
    yield Measure.LEVELS, *_deepest(root, definitions, {})


def _each_node(schema: Schema, path: Path, unseen: dict[str, Schema]) -> Iterator[tuple[Schema, Path]]:
    """Yield every schema once; a definition is yielded where it is first used."""
    yield schema, path
    if (name := schema.get("$ref", "").removeprefix(DEFINITIONS)) in unseen:
        yield from _each_node(unseen.pop(name), path, unseen)
    for key, inner in inner_schemas(schema):
        yield from _each_node(inner, path if key is None else (*path, key), unseen)


def _deepest(schema: Schema, definitions: dict[str, Schema], known: dict[str, tuple[int, Path]]) -> tuple[int, Path]:
    """Return how many objects lie one inside another, and the path to the innermost. A loop is counted once."""
    if name := schema.get("$ref", "").removeprefix(DEFINITIONS):
        if name not in known:
            known[name] = 0, ()
            known[name] = _deepest(definitions[name], definitions, known)
        return known[name]
    levels = 0
    path: Path = ()
    for key, inner in inner_schemas(schema):
        if (below := _deepest(inner, definitions, known))[0] > levels:
            levels, path = below[0], below[1] if key is None else (key, *below[1])
    return levels + (schema.get("type") == "object"), path
