"""Reads a model's own dump back into its types, without the validators and constraints that it has passed already."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter
from typing import Any

from pydantic import BaseModel
from pydantic_core import SchemaValidator, core_schema

from atomic_schemas.shapes.builder import CoreSchema, accepted_paths, fields_by_name
from atomic_schemas.shapes.declarations import bare_instance
from atomic_schemas.shapes.exact.checks import is_pydantics

_PARTS = (
    *("schema", "items_schema", "keys_schema", "values_schema", "extras_schema", "choices", "steps", "definitions"),
    *("lax_schema", "strict_schema", "json_schema", "python_schema", "arguments_schema", "fields"),
)
_CHECKS = frozenset(
    {
        *("gt", "ge", "lt", "le", "multiple_of", "max_digits", "decimal_places", "min_length", "max_length", "pattern"),
        *("strict", "now_op", "validate_default", "to_lower", "to_upper", "strip_whitespace"),
    }
)
_HOOK = "__get_pydantic_core_schema__"
_FIELD_LISTS = ("model-fields", "dataclass-args", "typed-dict")


def restorer_of(cls: type[BaseModel], *, keeps_readers: bool) -> SchemaValidator:
    """Return what reads the JSON that ``cls`` dumps. A field that dumps leave out gets its default, or stays unset.

    With ``keeps_readers``, the validators stay that may be the only way back to a value: those beside a serializer of
    the user's, and those that a type brings with it.
    """
    return SchemaValidator(_Stripper(keeps_readers).strip(dict(cls.__pydantic_core_schema__)))


class _Stripper:
    def __init__(self, keeps_readers: bool) -> None:
        self._keeps_readers = keeps_readers

    def strip(self, node: CoreSchema) -> Any:
        if self._keeps_readers and _needs_its_reader(node):
            return node
        if node["type"] in ("model", "dataclass", "typed-dict"):
            stripped = self._record(node)
        elif inner := _behind_users_validator(node):
            stripped = self.strip(inner)
        elif node["type"] == "json":  # It is dumped as data, not as text.
            stripped = self.strip(node.get("schema") or core_schema.any_schema())
        else:
            stripped = {key: self._within(value) if key in _PARTS else value for key, value in node.items()}
            stripped = {key: value for key, value in stripped.items() if key not in _CHECKS}
        return {**stripped, "ref": node["ref"]} if "ref" in node else stripped

    def _within(self, part: Any) -> Any:
        if isinstance(part, list | tuple):
            return type(part)(map(self._within, part))
        if not isinstance(part, dict):
            return part
        if isinstance(part.get("type"), str):
            return self.strip(part)
        return {key: self._within(each) for key, each in part.items()}

    def _record(self, node: CoreSchema) -> Any:
        # Given a class, Pydantic would use that class's own validator, so the fields are read as a TypedDict.
        if node.get("root_model"):
            return core_schema.no_info_after_validator_function(node["cls"].model_construct, self.strip(node["schema"]))
        listing = node
        while listing["type"] not in _FIELD_LISTS:
            listing = listing["schema"]
        config = node.get("config", {})
        fields = fields_by_name(listing)
        computed = {each["property_name"]: each for each in listing.get("computed_fields") or ()}
        reader = core_schema.typed_dict_schema(
            {name: self._field(name, each, config) for name, each in (fields | computed).items()},
            extras_schema=self._within(listing.get("extras_schema")),
            extra_behavior=listing.get("extra_behavior") or config.get("extra_fields_behavior"),
            config=_reading_as_written(config),
        )
        if node["type"] == "typed-dict":
            return reader
        return core_schema.no_info_after_validator_function(partial(_build, node["cls"], fields, computed), reader)

    def _field(self, name: str, field: CoreSchema, config: Mapping[str, Any]) -> core_schema.TypedDictField:
        alias = field.get("serialization_alias") or field.get("alias")
        written = alias if alias and config.get("serialize_by_alias") else name
        schema = self.strip(field["schema"]) if "schema" in field else core_schema.any_schema()
        may_be_left_out = field.get("serialization_exclude") or field.get("serialization_exclude_if")
        is_optional = may_be_left_out or field.get("init_only") or schema["type"] == "default" or "schema" not in field
        # A field that was renamed since has its former name among its aliases.
        paths: list[list[str | int]] = [[written], *map(list, accepted_paths(name, field, config))]
        is_required = field.get("required", True) and not is_optional
        return core_schema.typed_dict_field(schema, required=is_required, validation_alias=paths)


def _reading_as_written(config: Mapping[str, Any]) -> Any:
    unit = config.get("ser_json_temporal", "iso8601").replace("iso8601", "infer")
    return {"val_json_bytes": config.get("ser_json_bytes", "utf8"), "val_temporal_unit": unit}


def _build(cls: Any, fields: Mapping[str, Any], computed: Mapping[str, Any], data: dict[str, Any]) -> Any:
    state = {name: value for name, value in data.items() if name in fields}
    extra = {key: value for key, value in data.items() if key not in fields and key not in computed}
    takes_extra = getattr(cls, "model_config", {}).get("extra") == "allow"
    instance = bare_instance(cls, state, {*state, *extra}, extra if takes_extra else None)
    if getattr(cls, "__pydantic_post_init__", None):
        instance.model_post_init(None)
    return instance


def _behind_users_validator(node: CoreSchema) -> CoreSchema | None:
    """Return what a validator wraps. Pydantic's own functions stay, as do classes: they make a path or a URL."""
    if not node["type"].startswith("function-") or not _is_users(node["function"]["function"]):
        return None
    # A plain validator replaces the type's schema, which is kept only for writing.
    inner: CoreSchema | None = node.get("schema") or node.get("serialization", {}).get("schema")
    return inner


def _needs_its_reader(node: CoreSchema) -> bool:
    serializer = node.get("serialization", {}).get("function")
    if serializer and _is_users(serializer):
        return True
    if not node["type"].startswith("function-"):
        return False
    validator = node["function"]["function"]
    owner = getattr(validator, "__self__", None)
    is_a_types_method = isinstance(owner, type) and hasattr(owner, _HOOK) and not issubclass(owner, BaseModel)
    is_a_types_own = is_a_types_method or _HOOK in getattr(validator, "__qualname__", "")
    return is_a_types_own or ("schema" in node and _needs_its_reader(node["schema"]))


def _is_users(function: Any) -> bool:
    function = function.func if isinstance(function, partial) else function
    # An attrgetter is how Pydantic honours use_enum_values.
    return not (isinstance(function, type | attrgetter) or is_pydantics(function))
