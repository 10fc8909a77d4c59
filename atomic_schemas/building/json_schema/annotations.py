"""What Pydantic is told of one scalar or one property: its type, its name, and when a dump leaves it out.

Scalars are strict, as JSON Schema is: in a union, a lax ``bool`` would take the 1 that a bounded integer had refused.
"""

import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    SerializationInfo,
    TypeAdapter,
    model_serializer,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined, SchemaError, SchemaValidator, core_schema

from atomic_schemas.building.classes import is_field_name
from atomic_schemas.building.json_schema.checking import formats
from atomic_schemas.building.json_schema.dialects import plain_pattern
from atomic_schemas.building.json_schema.document import BOUNDS, Schema, all_of, only, without
from atomic_schemas.shapes.builder import SAME_SHAPE
from atomic_schemas.shapes.exact.built import WrittenPattern

# The whole number that lets the same integers through as a bound with a fraction.
_ROUNDING = {"ge": math.ceil, "gt": math.floor, "le": math.floor, "lt": math.ceil}
# From here on, a float cannot hold every whole number.
_FLOAT_PRECISION = 2**53


def scalar_type(kind: str, flat: Schema) -> tuple[Any, Schema]:
    """Return the type for the values of one kind, and the keywords that it does not express."""
    if kind == "string":
        text, rule = strict(str, **sizes(flat, "Length")), only(flat, ("pattern", "format"))
        if "pattern" in rule and _is_linear(plain := plain_pattern(rule["pattern"])):
            text = Annotated[text, Field(pattern=plain), WrittenPattern(rule.pop("pattern"))]
        if "format" in rule and not formats().get(rule["format"]):
            text = shown(text, {"format": rule.pop("format")})
        return text, rule
    if kind in ("boolean", "null"):
        return strict(bool) if kind == "boolean" else None, {}
    bounds, rule = {BOUNDS[name]: bound for name, bound in only(flat, BOUNDS).items()}, only(flat, ("multipleOf",))
    whole = {option: _ROUNDING[option](bound) for option, bound in bounds.items()}
    if kind == "number":
        return Annotated[strict(float, allow_inf_nan=False, **bounds), _Unrounded(strict(int, **whole))], rule
    if type(rule.get("multipleOf")) is int:
        whole["multiple_of"] = rule.pop("multipleOf")
    return strict(int, **whole), rule


def strict(kind: type, **options: Any) -> Any:
    return Annotated[kind, Field(strict=True, **options)]


def sizes(flat: Schema, counted: str) -> dict[str, Any]:
    # Some generators write 2**64 or more for "no limit", which Pydantic cannot hold.
    limits = only(flat, (f"min{counted}", f"max{counted}"))
    return {f"{keyword[:3]}_length": min(limit, 2 * sys.maxsize + 1) for keyword, limit in limits.items()}


def _is_linear(pattern: str) -> bool:
    """Say whether Pydantic's engine can run a pattern and reads it alike, so that a proof can reason about it."""
    try:
        SchemaValidator({"type": "str", "pattern": pattern})
    except SchemaError:
        return False
    return not re.search(r"\\[DSW]|\[\^?\]", pattern)


@dataclass(frozen=True, eq=False)
class _Unrounded:
    """An annotation for a float, under which a whole number that it might round stays an ``int``."""

    whole: Any

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        # A float's own serializer would round the number after all.
        either = core_schema.union_schema([core_schema.int_schema(), core_schema.float_schema()])
        return core_schema.no_info_wrap_validator_function(
            self.number, handler(source), serialization=either, metadata={SAME_SHAPE: True}
        )

    def number(self, value: Any, as_float: Any) -> Any:
        is_large = type(value) is int and abs(value) >= _FLOAT_PRECISION
        return TypeAdapter(self.whole).validate_python(value) if is_large else as_float(value)


@dataclass(frozen=True, eq=False)
class _Shown:
    keywords: Schema

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: GetJsonSchemaHandler) -> Schema:
        keywords = deepcopy(self.keywords)
        return all_of(handler(core_schema), *keywords.get("allOf", ())) | without(keywords, ("allOf",))


def shown(annotation: Any, keywords: Schema) -> Any:
    """Return a type with keywords added to its JSON Schema."""
    return Annotated[annotation, _Shown(showable(keywords))] if keywords else annotation


def showable(keywords: Schema) -> Schema:
    """Leave out data that Pydantic would try to follow as a reference."""
    return {keyword: value for keyword, value in keywords.items() if '"$ref": "' not in json.dumps(value)}


def field_names(keys: Iterable[str]) -> dict[str, str]:
    """Return the field's name for each property: its key, or the nearest name that Python and Pydantic allow."""
    names = {key: key for key in keys}
    for key in [key for key in names if not is_field_name(key)]:
        name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", key)).strip("_")
        if not is_field_name(f"{name}_"):
            name = f"field_{re.sub(r'[^A-Za-z0-9_]', '', name)}"
        while not is_field_name(name) or name in names.values():
            name += "_"
        names[key] = name
    return names


def optional(annotation: Any, notes: Schema) -> dict[str, Any]:
    """Return the options of a field that may be left out. Without a default it is None, and stays out of dumps."""
    if "default" not in notes:
        return {"default_factory": _absent, "exclude_if": None if _holds_none(annotation) else _is_none}
    # Validating it makes a class's instance of an object.
    options = {"default": notes["default"], "validate_default": isinstance(notes["default"], dict | list)}
    return options if "default" in showable(notes) else options | {"json_schema_extra": _hide_default}


def _holds_none(annotation: Any) -> bool:
    is_made_of_choices = get_origin(annotation) in (Annotated, Union, Literal)
    return annotation in (Any, None, type(None)) or (is_made_of_choices and any(map(_holds_none, get_args(annotation))))


# Stored snapshots hold the names of this function and of the serializer.
def _absent() -> None:
    return None


def _is_none(value: object) -> bool:
    return value is None


def _hide_default(schema: Schema) -> None:
    schema.pop("default", None)


def serializers(fields: list[FieldInfo], *, is_watched: bool) -> dict[str, Any]:
    """Return the member that keeps out of dumps a null that was not given, and a default that a rule might refuse."""
    # Only where needed, since a compatibility check cannot see through a serializer.
    if is_watched and any(field.default is not PydanticUndefined for field in fields):
        return {"_omit_defaults": model_serializer(mode="wrap")(_omit_defaults)}
    if any(field.default_factory is _absent and field.exclude_if is None for field in fields):
        return {"_omit_absent": model_serializer(mode="wrap")(_omit_absent)}
    return {}


# With a return type, Pydantic would describe a dump by that, and not by the fields.
def _omit_absent(self: BaseModel, handler: Any, info: SerializationInfo):  # type: ignore[no-untyped-def]  # noqa: ANN202
    return _without_unset(handler(self), self, info, only_absent=True)


def _omit_defaults(self: BaseModel, handler: Any, info: SerializationInfo):  # type: ignore[no-untyped-def]  # noqa: ANN202
    return _without_unset(handler(self), self, info, only_absent=False)


def _without_unset(data: Any, model: object, info: SerializationInfo, *, only_absent: bool) -> Any:
    # Where the object itself was left out, Pydantic gives its serializer the None that stands for it.
    if isinstance(model, BaseModel) and not info.exclude_unset:
        for name, field in type(model).model_fields.items():
            # A field that a derived class adds does not set validate_default, and keeps its default.
            is_omitted = field.default_factory is _absent or (not only_absent and field.validate_default is not None)
            if is_omitted and name not in model.model_fields_set:
                data.pop(name if info.by_alias is False or field.alias is None else field.alias, None)
    return data
