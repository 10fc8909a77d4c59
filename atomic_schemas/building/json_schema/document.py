"""A JSON Schema that has been read, and the views of it from which types are made."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any

from atomic_schemas.display import Path

type Schema = dict[str, Any]
"""A schema in the 2020-12 dialect. ``true`` and ``false`` are spelled out as ``{}`` and ``NOTHING``."""

NOTHING: Schema = {"not": {}}
DEFINITIONS = "urn:schema#/$defs/"
ROOT = f"{DEFINITIONS}0"
KINDS = ("string", "integer", "number", "boolean", "array", "object", "null")
NOTES = (
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"),
    *("contentEncoding", "contentMediaType"),
)
BOUNDS = {"minimum": "ge", "exclusiveMinimum": "gt", "maximum": "le", "exclusiveMaximum": "lt"}
KEYS = ("properties", "patternProperties", "additionalProperties")
UNEVALUATED = ("unevaluatedItems", "unevaluatedProperties")
IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas")
"""These hold schemas for the value itself, not for its parts."""
KEYWORDS_OF_KIND = {
    "string": ("minLength", "maxLength", "pattern", "format"),
    **dict.fromkeys(("integer", "number"), (*BOUNDS, "multipleOf")),
    "array": ("items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains"),
    "object": (*KEYS, "required", "propertyNames", "minProperties", "maxProperties", "dependentRequired"),
}
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_ONE_SCHEMA = ("items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else", *UNEVALUATED)
# Each of these keywords means something only together with the others of its group.
_GROUPS = (KEYS, ("prefixItems", "items"), ("if", "then", "else"), ("contains", "minContains", "maxContains"))
_REFERENCES_SHOWN = 12


@dataclass
class Document:
    """The schemas that are referred to, the root among them, each under the ``$ref`` that now stands for it."""

    schemas: dict[str, Schema] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    """What the author may expect to have an effect, but has none."""
    _flattened: dict[str, Schema] = field(default_factory=dict)
    _recursive: dict[str, bool] = field(default_factory=dict)

    def flat(self, schema: Schema) -> Schema:
        """Return an equivalent schema without ``$ref``, whose ``allOf`` holds only what would not merge."""
        flat = without(schema, ("$ref", "allOf", *UNEVALUATED))
        if only(schema, UNEVALUATED):  # These look at everything around them.
            flat["allOf"] = [without(schema, NOTES)]
        if ref := schema.get("$ref"):
            if ref not in self._flattened:
                self._flattened[ref] = self.flat(self.schemas[ref])
            flat = _merged(flat, self._flattened[ref])
        for part in schema.get("allOf", ()):
            flat = _merged(flat, self.flat(part))
        return flat

    def is_recursive(self, schema: Schema, around: tuple[str, ...] = ()) -> bool:
        """Say whether ``schema`` allows values that are nested without limit, through its references."""
        for ref in re.findall(rf"{re.escape(DEFINITIONS)}\d+", repr(schema)):
            if ref not in self._recursive:
                self._recursive[ref] = ref in around or self.is_recursive(self.schemas[ref], (*around, ref))
            if self._recursive[ref]:
                return True
        return False

    def inlined(self, schema: Schema) -> Schema | None:
        """Return ``schema`` with no ``$ref``; None if that takes too many, as when it holds itself."""
        followed: list[str] = []

        def inline(part: Schema) -> Any:
            shown = map_subschemas(without(part, ("$ref",)), lambda each, _: each != NOTHING and inline(each))
            if "$ref" not in part or len(followed) > _REFERENCES_SHOWN:
                return shown
            followed.append(part["$ref"])
            target = inline(self.schemas[part["$ref"]])
            return all_of(shown, target) if shown else target

        result: Schema = inline(schema)
        return result if len(followed) <= _REFERENCES_SHOWN else None


def _merged(first: Schema, second: Schema) -> Schema:
    """Return a flat schema for what two flat schemas both allow. The notes of the first win."""
    merged = dict(first)
    for keyword in second:
        group = next((group for group in _GROUPS if keyword in group), (keyword,))
        ours, theirs = only(first, group), only(second, group)
        if not ours:
            merged.setdefault(keyword, second[keyword])
        elif keyword in NOTES or repr(ours) == repr(theirs):
            continue
        elif keyword in ("required", "allOf"):
            merged[keyword] = distinct([*merged[keyword], *second[keyword]])
        elif keyword == "type":
            merged[keyword] = common_kinds(kinds_of(first), kinds_of(second))
        elif group == KEYS and "patternProperties" not in ours | theirs:
            keys = ours.get("properties", {}) | theirs.get("properties", {})
            merged["properties"] = {key: _both(schema_for(key, ours), schema_for(key, theirs)) for key in keys}
            if "additionalProperties" in ours | theirs:
                merged["additionalProperties"] = _both(schema_for(None, ours), schema_for(None, theirs))
        elif (ours | theirs).keys() == {"items"}:
            merged[keyword] = _both(first[keyword], second[keyword])
        elif group == (keyword,) and keyword.startswith(("min", "max")):
            merged[keyword] = (max if keyword.startswith("min") else min)(first[keyword], second[keyword])
        else:
            merged["allOf"] = distinct([*merged.get("allOf", ()), *second.get("allOf", ()), theirs])
    return merged


def _both(first: Schema, second: Schema) -> Schema:
    sides = [side["allOf"] if side.keys() == {"allOf"} else [side] for side in (first, second) if side]
    parts = distinct([part for side in sides for part in side])
    if NOTHING in parts:
        return NOTHING
    return {"allOf": parts} if len(parts) > 1 else first or second


def distinct(items: list[Any]) -> list[Any]:
    """With repeats kept, a schema that extends itself would grow at each level, and never be known again."""
    return list({repr(item): item for item in items}.values())


def map_subschemas(schema: Schema, change: Callable[[Any, Path], Any]) -> Schema:
    """Return a copy of ``schema`` with ``change(subschema, steps)`` in place of each schema directly inside it."""
    changed = dict(schema)
    for keyword, value in schema.items():
        if keyword in _ONE_SCHEMA and isinstance(value, dict | bool):
            changed[keyword] = change(value, (keyword,))
        elif keyword in _SCHEMA_LISTS and isinstance(value, list):
            changed[keyword] = [change(each, (keyword, index)) for index, each in enumerate(value)]
        elif keyword in SCHEMA_MAPS and isinstance(value, dict):
            changed[keyword] = {name: change(each, (keyword, name)) for name, each in value.items()}
    return changed


def schema_for(key: str | None, flat: Schema) -> Any:
    """Return the schema of a key, as far as it can be told without running patterns."""
    others = {} if "patternProperties" in flat else flat.get("additionalProperties", {})
    return flat.get("properties", {}).get(key, others)


def kinds_of(schema: Schema) -> list[str]:
    """Return the kinds of value that a schema is for. One with properties or items and no type means that kind."""
    implied = [kind for keyword, kind in (("properties", "object"), ("items", "array")) if keyword in schema]
    return list(dict.fromkeys(as_list(schema.get("type", implied))))


def listed(flat: Schema) -> list[Any]:
    return [flat["const"]] if "const" in flat else flat.get("enum", [])


def common_kinds(ours: list[str], theirs: list[str]) -> list[str]:
    ours, theirs = ([*kinds, "integer"] if "number" in kinds else kinds for kinds in (ours, theirs))
    common = [kind for kind in dict.fromkeys(ours) if kind in theirs]
    return [kind for kind in common if kind != "integer" or "number" not in common]


def all_of(schema: Schema, *parts: Any) -> Schema:
    return {**schema, "allOf": [*as_list(schema.get("allOf", [])), *parts]} if parts else schema


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def only(schema: Schema, keywords: Container[str]) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword in keywords}


def without(schema: Schema, keywords: Container[str]) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword not in keywords}
