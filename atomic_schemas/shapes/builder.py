"""From the annotated JSON Schema to shapes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from atomic_schemas.display import Path
from atomic_schemas.shapes.nodes import (
    NO_DEFAULT,
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
)

type Schema = Mapping[str, Any]

_SCALAR_KINDS = ("string", "integer", "number", "decimal", "boolean", "null")
_CONSTRAINTS = (
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)
# A constraint that follows a validator comes out under Pydantic's own name.
_JSON_SCHEMA_NAMES = {name: name for name in _CONSTRAINTS} | {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
}


def build_shape(root: Schema, definitions: Mapping[str, Schema]) -> Shape:
    """Return the shape of ``root``. A definition used twice is one node, and only recursion leaves a reference."""
    shape = _Builder(definitions).build(root)
    # Set in place, since a recursive type refers to this very node.
    for name, value in root.get("x-whole", {}).items():
        object.__setattr__(shape, name, value)
    return shape


class _Builder:
    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self._schemas = definitions
        self._shapes: dict[str, Shape] = {}
        self._started: set[str] = set()

    def build(self, schema: Schema | bool) -> Shape:
        if isinstance(schema, bool):
            return Opaque()
        shape = self._node(schema)
        constraints = {_JSON_SCHEMA_NAMES[name]: schema[name] for name in schema if name in _JSON_SCHEMA_NAMES}
        if constraints:
            shape = _constrained(shape, constraints)
        if "x-class" in schema and isinstance(shape, Record | Choice):
            shape = replace(shape, origin=schema["x-class"])
        if schema.get("x-hidden"):
            shape = replace(shape, is_hidden=True)
        if schema.get("x-raw") and not shape.takes_raw:
            shape = replace(shape, takes_raw=True)
        return shape

    def _node(self, schema: Schema) -> Shape:
        kind = schema.get("type")
        if "$ref" in schema:
            return self._definition(schema["$ref"])
        if "enum" in schema or "const" in schema:
            values = schema["enum"] if "enum" in schema else [schema["const"]]
            names = dict(schema.get("x-names", ()))
            return Choice(values=tuple(values), names=names, description=schema.get("description", "") if names else "")
        if members := schema.get("anyOf") or schema.get("oneOf"):
            return Union(members=tuple(dict.fromkeys(map(self.build, members))), is_discriminated="x-tagged" in schema)
        if "x-fields" in schema:
            return self._record(schema)
        if kind == "object" and "properties" not in schema:
            return self._map(schema)
        if kind == "array":
            prefix = tuple(map(self.build, schema.get("prefixItems", ())))
            is_fixed = schema.get("maxItems") == len(prefix) and "items" not in schema
            rest = None if is_fixed else self.build(schema.get("items", True))
            return Items(prefix=prefix, rest=rest, names=schema.get("x-item-names", ()))
        if kind in _SCALAR_KINDS:
            return Scalar(
                kind=schema["type"],
                format=schema.get("format", ""),
                allows_nan=schema.get("x-nan", False),
                has_time_unit=schema.get("x-time-unit", False),
            )
        return Opaque()

    def _definition(self, ref: str) -> Shape:
        if ref not in self._schemas:
            return Opaque()
        if ref not in self._started:
            self._started.add(ref)
            self._shapes[ref] = self.build(self._schemas[ref])
        return self._shapes.get(ref) or Reference(name=ref, definitions=self._shapes)

    def _map(self, schema: Schema) -> Map:
        values = next(iter(schema.get("patternProperties", {}).values()), schema.get("additionalProperties", True))
        return Map(keys=self.build(schema.get("x-keys", True)), values=self.build(values))

    def _record(self, schema: Schema) -> Record:
        return Record(
            name=schema.get("title", ""),
            description=schema.get("description", ""),
            fields=tuple(self._fields(schema)),
            extras=self._extras(schema.get("additionalProperties")),
            ignores_by_choice=schema.get("x-ignores", False),
            computed=frozenset(schema["x-computed"]),
        )

    def _extras(self, declared: Schema | bool | None) -> Shape | Literal["ignore", "forbid"]:
        if declared is None:
            return "ignore"
        return "forbid" if declared is False else self.build(declared)

    def _fields(self, schema: Schema) -> Iterator[Field]:
        reached: dict[Path, Shape] = {}
        taken: set[str] = set()
        for name, paths, dumped_as in schema["x-fields"]:
            declared = schema.get("properties", {}).get(name, {})
            shape = self.build(declared)
            reached |= {path: shape for path in paths if len(path) > 1}
            if keys := tuple(dict.fromkeys(path[0] for path in paths if len(path) == 1)):
                taken.update(keys)
                yield Field(
                    name=name,
                    keys=keys,
                    other_names=tuple(other for other in dict.fromkeys((name, dumped_as)) if other not in keys),
                    shape=shape,
                    required=name in schema.get("required", ()) and all(len(path) == 1 for path in paths),
                    default=declared.get("default", NO_DEFAULT),
                    description=_description_of(declared, schema.get("x-notes", {}).get(name)),
                )
        yield from (field for field in _fields_along(reached) if field.key not in taken)


def _description_of(field: Schema, note: str | None) -> str:
    """Return a field's description. In ``PhoneNumber | None``, Pydantic leaves it on the member."""
    members = [each for each in field.get("anyOf", ()) if each.get("type") != "null"]
    inherited = members[0].get("description", "") if len(members) == 1 and "enum" not in members[0] else ""
    return str(field.get("description", note or inherited))


def _fields_along(reached: Mapping[Path, Shape]) -> Iterator[Field]:
    """Yield a field for the first key of each AliasPath."""
    for key in dict.fromkeys(path[0] for path in reached if isinstance(path[0], str)):
        yield Field(name=key, keys=(key,), shape=_shape_under(key, reached), required=False)


def _shape_under(step: str | int, reached: Mapping[Path, Shape]) -> Shape:
    inner = {path[1:]: shape for path, shape in reached.items() if path[0] == step}
    if () in inner or not inner:
        return inner.get((), Opaque())
    if positions := [path[0] for path in inner if isinstance(path[0], int)]:
        return Items(prefix=tuple(_shape_under(at, inner) for at in range(max(positions) + 1)), rest=Opaque())
    return Record(name=str(step), fields=tuple(_fields_along(inner)), extras=Opaque())


def _constrained(shape: Shape, constraints: Mapping[str, Any]) -> Shape:
    """Add constraints to a shape; those of a union hold for each of its members."""
    if isinstance(shape, Union):
        return replace(shape, members=tuple(_constrained(member, constraints) for member in shape.members))
    if isinstance(shape, Scalar) and shape.kind == "null":
        return shape
    return replace(shape, constraints={**shape.constraints, **constraints})
