"""Scalars and choices, with every option that Pydantic enforces for them."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from enum import Enum, Flag
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from atomic_schemas.shapes.annotated_schema import CoreSchema
from atomic_schemas.shapes.exact.built import with_written_pattern
from atomic_schemas.shapes.exact.checks import unread
from atomic_schemas.shapes.nodes import CASE_CHANGES, Check, Choice, Scalar, ScalarKind, Shape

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
BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
# Options of a model's config that stand in for those of its fields, by the type of the field.
INHERITED = {
    "str": {f"str_{name}": name for name in ("min_length", "max_length", "strip_whitespace", "to_lower", "to_upper")}
    | {"regex_engine": "regex_engine"},
    "float": {"allow_inf_nan": "allow_inf_nan"},
    "decimal": {"allow_inf_nan": "allow_inf_nan"},
}

_NAMES = BOUNDS | {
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
        checks=tuple(Check(name=name, identity=name) for name, option in CASE_CHANGES.items() if options.get(option)),
    )
    return _as_configured(with_written_pattern(scalar, schema), core_type, config)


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
    if name not in BOUNDS and name != "multiple_of":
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
