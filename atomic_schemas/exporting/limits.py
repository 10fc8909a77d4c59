"""Measures exported schemas against a provider's limits."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from atomic_schemas.display import Path
from atomic_schemas.exporting.dialects import Measure
from atomic_schemas.exporting.nodes import DEFINITIONS, Schema, inner_schemas

_LONG_ENUM = 250
_RESERVED_KEY = re.compile(r"__\w+__")
# These hold for each place by itself; the other measures add up.
_PEAKS: tuple[Measure, ...] = ("levels of nested objects", "characters in one enum of over 250 values")

FIXES: dict[Measure, str] = {
    "properties": "Split the schema over several requests",
    "levels of nested objects": "Flatten the schema",
    "characters of names and enum values": "Shorten the names, or split the schema over several requests",
    "enum values": "Make the largest enum a string with a validator",
    "characters in one enum of over 250 values": "Shorten the values, or make the enum a string with a validator",
    "optional properties": "Make some fields required, send fewer tools, or send the tools with strict=False",
    "unions": "Use fewer unions and optional fields, send fewer tools, or send the tools with strict=False",
    "tools": "Send fewer tools, or fewer strict ones",
}


class Excess(NamedTuple):
    """A measure beyond its limit, and the place at which the limit is passed."""

    measure: Measure
    amount: int
    limit: int
    schema: str
    path: Path


def find_excess(schemas: Sequence[tuple[str, Schema]], limits: Mapping[Measure, int]) -> Excess | None:
    """Return the first of ``limits`` that the named schemas pass, taken together."""
    totals: Counter[Measure] = Counter()
    passed: tuple[Measure, str, Path] | None = None
    for name, schema in schemas if limits else ():
        for measure, amount, path in _amounts(schema):
            totals[measure] = max(totals[measure], amount) if measure in _PEAKS else totals[measure] + amount
            if passed is None and measure in limits and totals[measure] > limits[measure]:
                passed = measure, name, tuple(key for key in path if not _RESERVED_KEY.fullmatch(str(key)))
    return passed and Excess(passed[0], totals[passed[0]], limits[passed[0]], *passed[1:])


def _amounts(root: Schema) -> Iterator[tuple[Measure, int, Path]]:
    definitions = root.get("$defs", {})
    yield "characters of names and enum values", sum(map(len, definitions)), ()
    for schema, path in _each_node(root, (), dict(definitions)):
        for key in schema.get("properties", ()):
            yield "properties", 1, (*path, key)
            yield "optional properties", key not in schema["required"], (*path, key)
            yield "characters of names and enum values", len(key), (*path, key)
        yield "unions", len(schema.get("anyOf", ())) > 1, path
        values = schema.get("enum", ())
        characters = sum(len(str(value)) for value in values)
        yield "enum values", len(values), path
        yield "characters of names and enum values", characters, path
        yield "characters in one enum of over 250 values", characters * (len(values) > _LONG_ENUM), path
    yield "levels of nested objects", *_deepest(root, definitions, {})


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
