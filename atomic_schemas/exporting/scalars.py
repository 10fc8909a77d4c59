"""Writes text, numbers and choices; and constraints, as keywords where the dialect has them and otherwise in words."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from types import NoneType
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.exporting.dialects import Dialect
from atomic_schemas.exporting.json_schema import Schema, any_of, as_json, described
from atomic_schemas.exporting.walk import Walk
from atomic_schemas.shapes import Choice, Scalar
from atomic_schemas.shapes.nodes import KEYWORDS_OF_TYPE

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", NoneType: "null"}
_PLAIN_DECIMAL = r"^-?[0-9]+(?:\.[0-9]+)?$"
_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?"
_LOCAL_TIMES = {"time": _CLOCK, "date-time": rf"[0-9]{{4}}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])T{_CLOCK}"}
_FORMATS_IN_WORDS = {
    "date": "YYYY-MM-DD",
    "time": "HH:MM:SS",
    "date-time": "YYYY-MM-DDTHH:MM:SS, then any offset from UTC",
    "duration": "ISO 8601 duration, such as PT1H30M",
}
# Limits count an enum each time that it is written, so a longer one is written once and referred to.
_MOST_INLINE_VALUES = 20
_WORDS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "greater than {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "at least {} character{s}",
    "maxLength": "at most {} character{s}",
    "pattern": "matches the regular expression {}",
    "minItems": "at least {} item{s}",
    "maxItems": "at most {} item{s}",
    "uniqueItems": "no item twice",
    "minProperties": "at least {} key{s}",
    "maxProperties": "at most {} key{s}",
    # JSON Schema has no keywords for these.
    "maxDigits": "at most {} digit{s}",
    "decimalPlaces": "at most {} decimal place{s}",
    "version": "version {}",
    "tense": "in the {}",
    "schemes": "the scheme is {}",
    "flags": "the sum of any of {}",
}
# These change the value or how it is coerced, and so ask nothing of the model.
_NOT_CONSTRAINTS = ("trimmed", "strict", "hostRequired")
# After a validator, Pydantic may no longer know what a length is the length of.
_LENGTH_OF_TYPE = {"string": "Length", "array": "Items", "object": "Properties"}
_LENGTH = re.compile(r"(?<=\Amin|\Amax)(?:Length|Items|Properties)\Z")


def write_scalar(walk: Walk, shape: Scalar, path: Path) -> Schema:
    # Only the exact shape has the bounds of a date, the digits of a decimal and the like.
    exact = walk.exact(shape)
    constraints = {**exact.constraints, **shape.constraints}
    if shape.kind == "decimal":
        schema = _decimal(walk, shape, constraints, path)
    elif shape.format in _LOCAL_TIMES:
        schema = constrained(walk, _time(walk, shape, constraints.get("timeZone"), path), constraints, path)
    else:
        schema = constrained(walk, _formatted(walk, shape, path), constraints, path)
    if any(check.kind == "json_text" for check in exact.checks):
        return described(schema, after="JSON, written as a string")
    if shape.allows_nan:
        return any_of([schema, {"type": "string", "enum": ["NaN", "Infinity", "-Infinity"]}])
    return schema


def _formatted(walk: Walk, shape: Scalar, path: Path) -> Schema:
    schema: Schema = {"type": shape.kind}
    formats = walk.dialect.formats
    if not shape.format:
        return schema
    if formats is None or shape.format in formats:
        return {**schema, "format": shape.format}
    walk.remark("moved", path, f"the format {shape.format}")
    return described(schema, after=f"Format: {_FORMATS_IN_WORDS.get(shape.format, shape.format)}")


def _time(walk: Walk, shape: Scalar, zone: object, path: Path) -> Schema:
    """A provider that enforces the format demands an offset from UTC, which a local time does not have."""
    schema = _formatted(walk, shape, path)
    local = {"type": "string", "pattern": f"^{_LOCAL_TIMES[shape.format]}$"}
    if zone == "naive":
        return local if "format" in schema else schema
    enforces_format = shape.format in (walk.dialect.formats or ())
    if zone or not enforces_format:
        return schema
    return walk.define(shape.format, shape.format.title().replace("-", ""), lambda: any_of([schema, local]))


def _decimal(walk: Walk, shape: Scalar, constraints: Mapping[str, Any], path: Path) -> Schema:
    """A decimal goes as text, because an SDK that decodes the reply would round a number to a float."""
    text = {"type": "string", "description": "A decimal number, such as 12.50"}
    if walk.dialect.takes("pattern"):
        text["pattern"] = _PLAIN_DECIMAL
    written = constrained(walk, text, constraints, path)
    # In a union, another member may take every string; and programs that call MCP tools send numbers.
    if shape in walk.in_union or walk.dialect.constraints is None:
        return any_of([constrained(walk, {"type": "number"}, constraints, path), written])
    return written


def write_choice(walk: Walk, shape: Choice, path: Path) -> Schema:
    # Any sum of a Flag's members is a value, so its exact shape is a number and not a choice.
    if isinstance(exact := walk.exact(shape), Scalar) and exact.kind == "integer":
        bits = ", ".join(f"{value} ({name})" for name, value in shape.names.items())
        return constrained(walk, {"type": "integer"}, {"flags": bits}, path)
    if len(shape.values) > _MOST_INLINE_VALUES:
        return walk.define(repr((shape.values, shape.constraints)), "Options", lambda: _choice(walk, shape, path))
    return _choice(walk, shape, path)


def _choice(walk: Walk, shape: Choice, path: Path) -> Schema:
    by_type = defaultdict(list)
    for value in shape.values:
        by_type[_JSON_TYPES.get(type(value))].append(value)
    if None in by_type or not by_type:
        reason = f"the choice {as_json(by_type[None][0])} is no scalar" if by_type else "there is nothing to choose"
        raise walk.error(path, reason, "Give the enum strings or numbers as its values")
    schema = any_of(_enum(walk, str(kind), values, path) for kind, values in by_type.items())
    # A number says nothing to a model without the member's name.
    names = [f"{as_json(value)} is {name}" for name, value in shape.names.items() if not isinstance(value, str)]
    return constrained(walk, described(schema, after=", ".join(names)), shape.constraints, path)


def _enum(walk: Walk, kind: str, values: list[Any], path: Path) -> Schema:
    if kind == "null" or (kind == "boolean" and len(values) > 1):
        return {"type": kind}
    refused = walk.dialect.refused_in_enums
    has_refused_text = kind == "string" and refused and any(map(refused.search, values))
    if has_refused_text or (kind == "boolean" and not walk.dialect.has_boolean_enums):
        listed = ", ".join(map(as_json, values))
        walk.remark("moved", path, f"one of {listed}")
        return {"type": kind, "description": f"Exactly one of {listed}"}
    return {"type": kind, "enum": values}


def constrained(walk: Walk, schema: Schema, constraints: Mapping[str, Any], path: Path) -> Schema:
    """Return ``schema`` with each constraint as a keyword, or else in its description."""
    kind = schema.get("type", "")
    kept = dict(schema)
    moved = []
    for name, value in demands(constraints).items():
        keyword = _LENGTH.sub(_LENGTH_OF_TYPE[kind], name) if kind in _LENGTH_OF_TYPE else name
        is_free = keyword in KEYWORDS_OF_TYPE.get(kind, ()) and keyword not in kept
        if is_free and _is_accepted(walk.dialect, keyword, value):
            kept[keyword] = value
            continue
        if is_free and keyword == "minItems" and walk.dialect.takes(keyword):
            # The count is above the dialect's ceiling, but the list can still be kept from being empty.
            kept[keyword] = 1
        moved.append(in_words(keyword, value))
        # That text may not be empty is worth saying to a model, but not to whoever reads the lint.
        if (keyword, value) != ("minLength", 1):
            walk.remark("moved", path, moved[-1])
    sentence = "; ".join(moved)
    return described(kept, after=sentence[:1].upper() + sentence[1:])


def demands(constraints: Mapping[str, Any]) -> dict[str, Any]:
    """Return the constraints that ask something of a model, with a lower bound before the upper one."""
    given = {name: constraints[name] for name in (*_WORDS, *constraints) if name in constraints}
    if flags := given.pop("patternFlags", 0):
        letters = "".join(letter for letter in "imsx" if flags & re.RegexFlag[letter.upper()])
        given["pattern"] = f"(?{letters}){given['pattern']}" if letters else given["pattern"]
    return {name: value for name, value in given.items() if not _says_nothing(name, value)}


def _says_nothing(name: str, value: Any) -> bool:
    is_length = name in ("minLength", "minItems", "minProperties", "uniqueItems")
    return name in _NOT_CONSTRAINTS or (is_length and not value) or (isinstance(value, float) and math.isinf(value))


def _is_accepted(dialect: Dialect, keyword: str, value: Any) -> bool:
    if not dialect.takes(keyword):
        return False
    if keyword == "pattern":
        # An escaped character is no operator: \( does not open a group, nor \\b mark a word's edge.
        operators = re.sub(r"\\[^\w<>]", "x", value)
        return not (dialect.refused_in_patterns and dialect.refused_in_patterns.search(operators))
    return isinstance(value, int | float) and value <= dialect.ceilings.get(keyword, value)


def in_words(keyword: str, value: Any) -> str:
    if keyword == "timeZone":
        return "with no offset from UTC" if value == "naive" else "with an offset from UTC"
    if isinstance(value, list):
        value = " or ".join(value)
    shown = int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
    return _WORDS.get(keyword, f"{keyword}: {{}}").format(shown, s="" if value == 1 else "s")
