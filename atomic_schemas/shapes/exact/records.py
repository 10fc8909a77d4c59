"""The fields of models, dataclasses and TypedDicts: where each is read from, and where it is written."""

import math
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any, Literal

from pydantic_core import MISSING, PydanticSerializationError, to_jsonable_python

from atomic_schemas.shapes.annotated_schema import CoreSchema, accepted_paths
from atomic_schemas.shapes.exact.checks import name_of, unread
from atomic_schemas.shapes.exact.leaves import Config
from atomic_schemas.shapes.nodes import NO_DEFAULT, Check, Field, Opaque, Record, Shape

type Read = Callable[[CoreSchema], Shape]

EMPTY_CONTAINERS = (list, dict, set, frozenset, tuple, str, int, float, bool)
_FIELD_OPTIONS = frozenset(
    {"type", "name", "schema", "metadata", "required", "frozen", "kw_only", "init", "init_only", "validation_alias"}
    | {"serialization_alias", "serialization_exclude", "serialization_exclude_if"}
)


def read_record(schema: CoreSchema, config: Config, read: Read) -> Record:
    """Return the record of a node that lists fields. Its name and identity are for the caller to fill in."""
    declared = schema["fields"]
    if not isinstance(declared, Mapping):
        declared = {field["name"]: field for field in declared}
    fields = [_field(name, field, schema, config, read) for name, field in declared.items()]
    fields += [_computed_field(field, read) for field in schema.get("computed_fields") or ()]
    checks = [check for name, field in declared.items() for check in _unread_in(name, field, config)]
    if "extras_keys_schema" in schema:
        checks.append(unread("constraint on extra keys"))
    return Record(name="", fields=tuple(fields), extras=_extras(schema, config, read), checks=tuple(checks))


def as_json(value: Any) -> Any:
    """Return ``value`` as JSON data that is the same in every process, or `NO_DEFAULT` if it has no such form."""
    if isinstance(value, Set):
        return sorted(map(as_json, value), key=repr)
    if type(value) in (list, tuple):
        items = list(map(as_json, value))
        return NO_DEFAULT if any(item is NO_DEFAULT for item in items) else items
    try:
        data = to_jsonable_python(value, by_alias=True)
    except (PydanticSerializationError, ValueError):
        return NO_DEFAULT
    if type(value) is dict and len(data) == len(value):
        return dict(zip(data, map(as_json, value.values()), strict=True))
    return data


def is_writable(data: Any) -> bool:
    """Say whether JSON can hold all of ``data``: no part is `NO_DEFAULT`, NaN or infinite."""
    if isinstance(data, dict | list):
        return all(map(is_writable, data.values() if isinstance(data, dict) else data))
    return math.isfinite(data) if isinstance(data, float) else data is not NO_DEFAULT


def _field(name: str, field: CoreSchema, record: CoreSchema, config: Config, read: Read) -> Field:
    default = _default_node(field["schema"])
    is_declared_optional = not field.get("required", record.get("total", True))
    is_written = not (field.get("serialization_exclude") or field.get("init_only"))
    paths = accepted_paths(name, field, config) if field.get("init", True) else ()
    examples = field.get("metadata", {}).get("pydantic_js_updates", {}).get("examples") or ()
    result = Field(
        name=name,
        keys=tuple(dict.fromkeys(str(path[0]) for path in paths if len(path) == 1)),
        shape=read(field["schema"]),
        required=bool(paths) and default is None and not is_declared_optional,
        written_key=field.get("serialization_alias", name) if is_written else None,
        omissible="serialization_exclude_if" in field or (is_declared_optional and default is None),
        examples=tuple(examples),
    )
    return result if default is None else _with_default(result, default, config)


def _default_node(schema: CoreSchema) -> CoreSchema | None:
    return schema if schema["type"] == "default" and ("default" in schema or "default_factory" in schema) else None


def _with_default(field: Field, node: CoreSchema, config: Config) -> Field:
    field = replace(field, validates_default=bool(node.get("validate_default", config.get("validate_default"))))
    factory = node.get("default_factory")
    if factory is not None and factory not in EMPTY_CONTAINERS:
        # A model that is its own factory validates what it makes.
        return field if hasattr(factory, "__pydantic_validator__") else replace(field, factory=name_of(factory))
    value = node["default"] if factory is None else factory()
    if value is MISSING:
        return replace(field, omissible=True)
    default = as_json(value)
    return replace(field, default=default, factory=type(value).__name__ if default is NO_DEFAULT else "")


def _computed_field(field: CoreSchema, read: Read) -> Field:
    name = field["property_name"]
    shape = read(field["return_schema"])
    # Nothing validates what a property returns.
    computing = Check(name=name, identity=("computed", name))
    return Field(
        name=name,
        keys=(),
        shape=replace(shape, checks=(*shape.checks, computing)),
        required=False,
        written_key=field.get("alias") or name,
        omissible="serialization_exclude_if" in field,
    )


def _unread_in(name: str, field: CoreSchema, config: Config) -> Iterator[Check]:
    for path in accepted_paths(name, field, config):
        if len(path) > 1:
            yield unread(f"AliasPath {'.'.join(map(str, path))} of {name}")
    yield from (unread(f"option {option} of {name}") for option in sorted(field.keys() - _FIELD_OPTIONS))


def _extras(schema: CoreSchema, config: Config, read: Read) -> Shape | Literal["ignore", "forbid"]:
    behaviour = schema.get("extra_behavior") or config.get("extra_fields_behavior")
    if behaviour == "allow":
        return read(schema["extras_schema"]) if "extras_schema" in schema else Opaque()
    return "forbid" if behaviour == "forbid" else "ignore"
