"""The shape that a type declares: Pydantic's JSON Schema, with what it leaves out added back under ``x-`` keywords.

Core schemas may change between Pydantic releases, so only this module and `exact` read them.
"""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from inspect import iscoroutinefunction
from typing import Any, Literal

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import PydanticOmit, to_jsonable_python

from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes.declarations import declared_fields, description_in
from atomic_schemas.shapes.nodes import (
    BOUND_KEYWORDS,
    KEYWORDS_OF_TYPE,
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

type CoreSchema = Mapping[str, Any]

_RAW_INPUT_TYPES = frozenset({"function-before", "function-wrap", "function-plain", "chain", "json"})
# These validate decoded JSON in Python mode exactly as they validate its text.
_NATIVE_TYPES = frozenset(
    {
        *("str", "int", "float", "bool", "none", "any", "list", "dict", "nullable", "default", "union", "tagged-union"),
        *("model", "model-fields", "model-field", "typed-dict", "typed-dict-field", "definitions", "definition-ref"),
    }
)
_ANNOTATIONS = "pydantic_js_annotation_functions"
_OF_THE_WHOLE = ("is_native", "runs_code", "has_options", "needs_sources", "fails_fast")
SAME_SHAPE = "atomic_schemas_same_shape"
"""Metadata that marks a validator of ours which accepts the same as the node that it wraps."""
type Schema = Mapping[str, Any]

_SCALAR_KINDS = ("string", "integer", "number", "decimal", "boolean", "null")
_CONSTRAINTS = {name: name for names in KEYWORDS_OF_TYPE.values() for name in names}
# A constraint that follows a validator comes out under Pydantic's own name.
_JSON_SCHEMA_NAMES = _CONSTRAINTS | BOUND_KEYWORDS | {"multiple_of": "multipleOf"}


def declared_shape(adapter: TypeAdapter[Any]) -> Shape:
    """Return what ``adapter`` accepts. A definition used twice is one node, and only recursion leaves a reference."""
    annotator = _Annotator(by_alias=False)
    root = annotator.generate_inner(adapter.core_schema)
    refs = annotator.json_to_defs_refs.items()
    definitions = {str(ref): annotator.definitions[name] for ref, name in refs if name in annotator.definitions}
    shape = _Builder(definitions).build(root)
    # Set in place, since a recursive type refers to this very node.
    for name in _OF_THE_WHOLE:
        object.__setattr__(shape, name, getattr(annotator, name))
    return shape


class _Annotator(GenerateJsonSchema):
    is_native = True
    runs_code = False
    has_options = False
    needs_sources = False
    fails_fast = False

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        if SAME_SHAPE in (metadata := schema.get("metadata") or {}):
            schema = {**schema["schema"], "metadata": metadata}
        self.is_native &= _is_native(schema)
        if schema["type"].startswith("function-"):
            _require_synchronous(schema["function"]["function"])
            self.runs_code = True
        self.fails_fast |= bool(schema.get("fail_fast"))
        self.has_options |= hasattr(schema.get("cls"), "parse_options")
        self.needs_sources |= "needs_sources" in (schema.get("metadata") or {})
        generated = self._generate_truthfully(schema)
        if schema["type"] in ("named-tuple", "arguments"):
            items = schema.get("fields") or schema.get("arguments_schema") or ()
            self.resolve_ref_schema(generated)["x-item-names"] = tuple(item["name"] for item in items)
        if schema["type"] in ("date", "time", "datetime") and self._config.val_temporal_unit != "infer":
            generated = {**generated, "x-time-unit": True}
        if _takes_raw(schema):
            generated = {**generated, "x-raw": True}
            if "ref" in schema:
                # A model's own wrap validator belongs to every use of the model, not only to the first.
                self.resolve_ref_schema(generated)["x-raw"] = True
        return generated

    def _generate_truthfully(self, schema: Any) -> JsonSchemaValue:
        """Describe what is validated, which SkipJsonSchema and WithJsonSchema can hide."""
        metadata = schema.get("metadata") or {}
        if not metadata.get(_ANNOTATIONS):
            return super().generate_inner(schema)
        actual = super().generate_inner({**schema, "metadata": {**metadata, _ANNOTATIONS: []}})
        try:
            declared = super().generate_inner(schema)
        except PydanticOmit:
            return {**actual, "x-hidden": True}
        is_typed = not actual.keys().isdisjoint(("type", "$ref", "anyOf", "enum", "const"))
        return {**declared, **actual} if not is_typed or declared.get("type") == actual.get("type") else actual

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> JsonSchemaValue:
        return {"x-raw": True}

    def emit_warning(self, kind: Any, detail: str) -> None:
        """Stay silent: the user did not ask for a JSON Schema."""

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().float_schema(schema), "x-nan": self._asks_for_nan(schema)}

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        bounds = {name: float(schema[name]) for name in ("ge", "gt", "le", "lt", "multiple_of") if name in schema}
        return {"type": "decimal", "x-nan": self._asks_for_nan(schema), **bounds}

    def _asks_for_nan(self, schema: CoreSchema) -> bool:
        return bool(schema.get("allow_inf_nan", self._config.config_dict.get("allow_inf_nan")))

    def chain_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().chain_schema(schema), **_added_pattern(schema)}

    def timedelta_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "string", "format": "duration"}

    def complex_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "string", "format": "complex"}

    def enum_schema(self, schema: Any) -> JsonSchemaValue:
        generated = super().enum_schema(schema)
        members = schema["cls"].__members__.items()
        names = tuple((name, to_jsonable_python(member.value)) for name, member in members)
        # Flags, and enums with _missing_, accept values that are not listed.
        takes_others = schema["cls"]._missing_.__qualname__ != "Enum._missing_"
        return {**generated, "x-class": weakref.ref(schema["cls"]), "x-names": names, "x-raw": takes_others}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        keys = self.generate_inner(schema["keys_schema"]) if "keys_schema" in schema else {}
        return {**super().dict_schema(schema), "x-keys": keys}

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()], "x-tagged": True}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().model_schema(schema), **_class_of(schema)}

    def dataclass_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().dataclass_schema(schema), **_class_of(schema)}

    def model_fields_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().model_fields_schema(schema), **self._field_names(schema)}

    def dataclass_args_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().dataclass_args_schema(schema), **self._field_names(schema)}

    def typed_dict_schema(self, schema: Any) -> JsonSchemaValue:
        return {**super().typed_dict_schema(schema), **_class_of(schema), **self._field_names(schema)}

    def _field_names(self, schema: CoreSchema) -> JsonSchemaValue:
        fields = fields_by_name(schema)
        config = schema.get("config") or self._config.core_config(title=None)
        computed = [
            name
            for field in schema.get("computed_fields") or ()
            for name in (field["property_name"], field.get("alias"))
            if name
        ]
        computed += [name for name, field in fields.items() if field.get("init") is False]
        inputs = tuple(
            (name, accepted_paths(name, field, config), field.get("serialization_alias") or name)
            for name, field in fields.items()
            if name not in computed
        )
        return {"x-fields": inputs, "x-computed": tuple(computed)}


def _class_of(schema: CoreSchema) -> JsonSchemaValue:
    if not schema.get("cls") or schema.get("root_model"):
        return {}
    ignores = (schema.get("config") or {}).get("extra_fields_behavior") == "ignore"
    notes = {
        name: description_in(each.annotation, each.metadata) for name, each in declared_fields(schema["cls"]).items()
    }
    return {"x-class": weakref.ref(schema["cls"]), "x-ignores": ignores, "x-notes": notes}


def _require_synchronous(validator: Any) -> None:
    """Pydantic would take the coroutine for the value, and the check would never run."""
    if iscoroutinefunction(validator) or iscoroutinefunction(type(validator).__call__):
        name = getattr(validator, "__name__", type(validator).__name__)
        raise DefinitionError(f"The validator {name} is async, and Pydantic never awaits one; define it with plain def")


def _is_native(schema: CoreSchema) -> bool:
    match schema["type"]:
        case "literal":
            return all(type(value) is str for value in schema["expected"])
        case "function-after":
            # One that takes the info could tell the modes apart.
            return bool(schema["function"]["type"] == "no-info")
        case "dict":
            return schema.get("keys_schema", {"type": "str"})["type"] in ("str", "any")
    return schema["type"] in _NATIVE_TYPES


def _added_pattern(schema: CoreSchema) -> JsonSchemaValue:
    """Return a pattern that follows a validator. Pydantic checks it in a second step, which its JSON Schema omits."""
    steps = schema["steps"][1:] if schema["type"] == "chain" else ()
    checks = [step.get("schema", step) for step in steps]
    return {"pattern": checks[0]["pattern"]} if len(checks) == 1 and isinstance(checks[0].get("pattern"), str) else {}


def _takes_raw(schema: CoreSchema) -> bool:
    return (
        (schema["type"] in _RAW_INPUT_TYPES and not _added_pattern(schema))
        or bool(schema.get("custom_init"))
        or callable(schema.get("discriminator"))
        or schema.get("on_error", "raise") != "raise"
        or (schema["type"] == "union" and schema.get("mode") == "left_to_right")
    )


def accepted_paths(name: str, field: CoreSchema, config: Mapping[str, Any]) -> tuple[Sequence[str | int], ...]:
    """Return every place where Pydantic looks for the field's value, in its order."""
    alias = field.get("validation_alias")
    if alias is None or config.get("validate_by_alias") is False:
        return ((name,),)
    return (*alias_paths(alias), (name,)) if config.get("validate_by_name") else alias_paths(alias)


def alias_paths(alias: Any) -> tuple[tuple[Any, ...], ...]:
    """Return an alias or a discriminator, which may be a key, a path or several paths, as several paths."""
    paths = [[alias]] if isinstance(alias, str) else alias if isinstance(alias[0], list) else [alias]
    return tuple(map(tuple, paths))


def fields_by_name(schema: CoreSchema) -> dict[str, CoreSchema]:
    """Return the fields of a node, which for a dataclass or a NamedTuple are in a list."""
    fields = schema["fields"]
    return dict(fields) if isinstance(fields, Mapping) else {field["name"]: field for field in fields}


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
