"""Reads a model's own dump back into its types, without the validators and constraints that it has passed already."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel
from pydantic_core import SchemaValidator, core_schema

from atomic_schemas.shapes.annotated_schema import CoreSchema, accepted_paths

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
_FIELD_LISTS = ("model-fields", "dataclass-args", "typed-dict")


def restorer_of(cls: type[BaseModel], *, undoes_serializers: bool) -> SchemaValidator:
    """Return what reads the JSON that ``cls`` dumps. A field that dumps leave out gets its default, or stays unset.

    With ``undoes_serializers``, a value that the user's serializer wrote keeps its validators, as the way back.
    """
    return SchemaValidator(_Stripper(undoes_serializers).strip(dict(cls.__pydantic_core_schema__)))


class _Stripper:
    def __init__(self, undoes_serializers: bool) -> None:
        self._undoes_serializers = undoes_serializers

    def strip(self, node: CoreSchema) -> Any:
        if self._undoes_serializers and _has_users_serializer(node):
            return node
        if node["type"] in ("model", "dataclass", "typed-dict"):
            stripped = self._record(node)
        elif inner := _behind_users_validator(node):
            stripped = self.strip(inner)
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
        declared = listing["fields"]
        fields = dict(declared) if isinstance(declared, dict) else {each["name"]: each for each in declared}
        computed = {each["property_name"]: each for each in listing.get("computed_fields") or ()}
        reader = core_schema.typed_dict_schema(
            {name: self._field(name, each, config) for name, each in (fields | computed).items()},
            extras_schema=self._within(listing.get("extras_schema")),
            extra_behavior=listing.get("extra_behavior") or config.get("extra_fields_behavior"),
            config={"val_json_bytes": config.get("ser_json_bytes", "utf8")},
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


def _build(cls: Any, fields: Mapping[str, Any], computed: Mapping[str, Any], data: dict[str, Any]) -> Any:
    instance = object.__new__(cls)
    state = {name: value for name, value in data.items() if name in fields}
    if issubclass(cls, BaseModel):
        extra = {key: value for key, value in data.items() if key not in fields and key not in computed}
        state = {
            "__dict__": state,
            "__pydantic_fields_set__": {*state, *extra},
            "__pydantic_extra__": extra if cls.model_config.get("extra") == "allow" else None,
            "__pydantic_private__": None,
        }
    for name, value in state.items():
        object.__setattr__(instance, name, value)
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


def _has_users_serializer(node: CoreSchema) -> bool:
    serializer = node.get("serialization", {}).get("function")
    if serializer and _is_users(serializer):
        return True
    return node["type"].startswith("function-") and "schema" in node and _has_users_serializer(node["schema"])


def _is_users(function: Any) -> bool:
    function = function.func if isinstance(function, partial) else function
    return not isinstance(function, type) and not str(getattr(function, "__module__", "")).startswith("pydantic.")
