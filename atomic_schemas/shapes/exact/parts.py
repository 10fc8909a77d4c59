"""Scalars, choices and the fields of records, with every option that Pydantic enforces for them."""

import datetime
import math
import re
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from decimal import Decimal
from enum import Enum, Flag
from typing import Any, Literal

from pydantic import TypeAdapter
from pydantic_core import MISSING, PydanticSerializationError, to_jsonable_python

from atomic_schemas.shapes.builder import CoreSchema, accepted_paths, fields_by_name
from atomic_schemas.shapes.exact.built import WRITTEN_PATTERN
from atomic_schemas.shapes.exact.checks import name_of, unread
from atomic_schemas.shapes.nodes import (
    BOUND_KEYWORDS,
    CASE_CHANGES,
    NO_DEFAULT,
    Check,
    Choice,
    Field,
    Opaque,
    Record,
    Scalar,
    ScalarKind,
    Shape,
)

type Config = Mapping[str, Any]

SCALARS: dict[str, tuple[ScalarKind, str]] = {
    "none": ("null", ""),
    "bool": ("boolean", ""),
    "int": ("integer", ""),
    "float": ("number", ""),
    "decimal": ("decimal", ""),
    "str": ("string", ""),
    "datetime": ("string", "date-time"),
    "timedelta": ("string", "duration"),
    **{name: ("string", name) for name in ("date", "time", "uuid", "bytes", "url", "multi-host-url")},
}
# Options of a model's config that stand in for those of its fields, by the type of the field.
INHERITED = {
    "str": {f"str_{name}": name for name in ("min_length", "max_length", "strip_whitespace", "to_lower", "to_upper")}
    | {"regex_engine": "regex_engine"},
    "float": {"allow_inf_nan": "allow_inf_nan"},
    "decimal": {"allow_inf_nan": "allow_inf_nan"},
}

_NAMES = BOUND_KEYWORDS | {
    "multiple_of": "multipleOf",
    "max_digits": "maxDigits",
    "decimal_places": "decimalPlaces",
    "min_length": "minLength",
    "max_length": "maxLength",
    "pattern": "pattern",
    "strip_whitespace": "trimmed",
    "strict": "strict",
    "tz_constraint": "timeZone",
    "now_op": "tense",
    "version": "version",
    "allowed_schemes": "schemes",
    "host_required": "hostRequired",
}
DESCRIBED_OPTIONS = (*_NAMES, "allow_inf_nan", "to_lower", "to_upper", "regex_engine")
"""The options of a scalar that its shape shows."""
SCALAR_OPTIONS = frozenset(
    {*DESCRIBED_OPTIONS, "coerce_numbers_to_str", "now_utc_offset"}
    | {"microseconds_precision", "default_host", "default_port", "default_path", "preserve_empty_path"}
)
_TEMPORAL = ("date", "time", "datetime", "timedelta")
_JSON_SCALARS = (str, int, float, bool, type(None))
type Read = Callable[[CoreSchema], Shape]

EMPTY_CONTAINERS = (list, dict, set, frozenset, tuple, str, int, float, bool)
_FIELD_OPTIONS = frozenset(
    {"type", "name", "schema", "metadata", "required", "frozen", "kw_only", "init", "init_only", "validation_alias"}
    | {"serialization_alias", "serialization_exclude", "serialization_exclude_if"}
)


def read_scalar(schema: CoreSchema, config: Config) -> Scalar:
    """Return the shape of a core schema whose type is in `SCALARS`."""
    core_type = schema["type"]
    kind, format_name = SCALARS[core_type]
    inherited = {"strict": "strict", **INHERITED.get(core_type, {})} if kind != "null" else {}
    options = {option: config[name] for name, option in inherited.items() if name in config} | dict(schema)
    scalar = Scalar(
        kind=kind,
        format=format_name,
        allows_nan=kind in ("number", "decimal") and options.get("allow_inf_nan", kind == "number"),
        constraints=constraints_in(options),
        written_pattern=schema.get("metadata", {}).get(WRITTEN_PATTERN),
        checks=tuple(Check(name=name, identity=name) for name, option in CASE_CHANGES.items() if options.get(option)),
    )
    return _as_configured(scalar, core_type, config)


def constraints_in(options: CoreSchema) -> dict[str, Any]:
    """Return a scalar's constraints as JSON data, under JSON Schema's names where it has them."""
    given = {name: value for name in _NAMES if (value := options.get(name)) is not None and value is not False}
    constraints = {_NAMES[name]: _setting(name, value, options["type"]) for name, value in given.items()}
    pattern = given.get("pattern")
    if isinstance(pattern, re.Pattern) or (pattern and options.get("regex_engine") == "python-re"):
        constraints["patternFlags"] = int(re.compile(pattern).flags)
    return constraints


def read_choice(schema: CoreSchema) -> Shape:
    """Return the shape of an enum or a Literal."""
    is_enum = schema["type"] == "enum"
    options = [member.value for member in schema["members"]] if is_enum else schema["expected"]
    values = tuple(to_jsonable_python(option, fallback=str) for option in options)
    choice = Choice(values=values)
    if is_enum and issubclass(schema["cls"], Flag):
        # Any combination of the members is a value too.
        flags = Check(name="set of flags", identity=id(schema["cls"]), digest=str(sorted(values)), keeps_value=True)
        return Scalar(kind="integer", checks=(flags,))
    if all(isinstance(option, _JSON_SCALARS) for option in options):
        return choice
    # Pydantic compares the JSON with the Python values, so a date, or a member of a plain enum, is never matched.
    names = ", ".join(str(option) for option in options if isinstance(option, Enum)) or "values that are not JSON"
    return replace(choice, checks=(unread(f"choice of {names}"),))


def _setting(name: str, value: Any, core_type: str) -> Any:
    if name == "pattern":
        return getattr(value, "pattern", value)
    if name == "allowed_schemes":
        return sorted(value)
    if name not in BOUND_KEYWORDS and name != "multiple_of":
        return value
    if core_type == "decimal":
        return str(Decimal(str(value)))
    if core_type in _TEMPORAL:
        return to_jsonable_python(TypeAdapter(getattr(datetime, core_type)).validate_python(value))
    return int(value) if core_type == "int" else float(value)


def _as_configured(scalar: Scalar, core_type: str, config: Config) -> Scalar:
    """Apply the options by which a model reads or writes a type in another form than the usual one."""
    if core_type in _TEMPORAL:
        usual = config.get("ser_json_timedelta", "iso8601") if core_type == "timedelta" else "iso8601"
        if {usual, config.get("ser_json_temporal", "iso8601")} != {"iso8601"}:
            return replace(scalar, written_as=Scalar(kind="number"))
    if core_type == "bytes":
        read, written = (config.get(option, "utf8") for option in ("val_json_bytes", "ser_json_bytes"))
        scalar = replace(scalar, format="bytes" if read == "utf8" else read)
        return scalar if read == written else replace(scalar, written_as=Scalar(kind="string"))
    return scalar


def read_record(schema: CoreSchema, config: Config, read: Read) -> Record:
    """Return the record of a node that lists fields. Its name and identity are for the caller to fill in."""
    declared = fields_by_name(schema)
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
    node = field["schema"]
    has_default = node["type"] == "default" and ("default" in node or "default_factory" in node)
    is_declared_optional = not field.get("required", record.get("total", True))
    is_written = not (field.get("serialization_exclude") or field.get("init_only"))
    paths = accepted_paths(name, field, config) if field.get("init", True) else ()
    examples = field.get("metadata", {}).get("pydantic_js_updates", {}).get("examples") or ()
    result = Field(
        name=name,
        keys=tuple(dict.fromkeys(str(path[0]) for path in paths if len(path) == 1)),
        shape=read(node),
        required=bool(paths) and not has_default and not is_declared_optional,
        written_key=field.get("serialization_alias", name) if is_written else None,
        omissible="serialization_exclude_if" in field or (is_declared_optional and not has_default),
        examples=tuple(examples),
    )
    return _with_default(result, node, config) if has_default else result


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
