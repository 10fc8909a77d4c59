"""Fits single values: text, numbers, booleans, dates, and the members of enums and Literals."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from math import isfinite
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.notation.dates import (
    ISO_SPELLINGS,
    TIMESTAMP,
    is_day_order_in_doubt,
    may_be_a_range,
    read_date_or_time,
)
from atomic_schemas.notation.locales import current_locale
from atomic_schemas.notation.numbers import PLAIN_DECIMAL, groups_with_a_point
from atomic_schemas.parsing.fitting.measures import NUMBER_KINDS
from atomic_schemas.parsing.fitting.quantities import OtherMeasureError, UnclearNumberError, read_quantity
from atomic_schemas.parsing.fitting.walk import Fit, coercions
from atomic_schemas.parsing.fitting.wrappers import fit_wrong_kind, holds_data
from atomic_schemas.parsing.names import fold
from atomic_schemas.reading.syntax.limits import MAX_DIGITS
from atomic_schemas.reading.syntax.values import Number, Word, same_value, show
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Choice, Scalar, is_text, per_shape

_NOT_FINITE = re.compile(r"(?i)[+-]?(?:nan|inf|infinity)")
# The commonest repair of all, which needs none of the care that other spellings do.
_QUOTED_NUMBERS: dict[str, tuple[Callable[[str], object], type]] = {
    "integer": (re.compile(r"-?[0-9]{1,30}").fullmatch, int),
    "number": (re.compile(r"-?[0-9]{1,30}(?:\.[0-9]+)?").fullmatch, float),
}
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "t", "y", "on", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "f", "n", "off", "0", "0.0"), False),
}
_EXPECTED = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "decimal": "a number",
    "boolean": "true or false",
    "null": "null",
}
_EXPECTED_BY_FORMAT = {
    "date": "a date as YYYY-MM-DD",
    "time": "a time as HH:MM:SS",
    "date-time": "a date and time as YYYY-MM-DDTHH:MM:SS",
}
_CHOICES_SHOWN = 12


def fit_scalar(fit: Fit, value: Any, shape: Scalar, path: Path) -> Any:
    kind = shape.kind
    if type(value) is str:
        if kind == "string" and shape.format not in ISO_SPELLINGS:
            return value
        if value[-4:-3] == "." and kind in NUMBER_KINDS and groups_with_a_point(current_locale()):
            return _fit_written_number(fit, value, shape, path)
        if (quoted := _QUOTED_NUMBERS.get(kind)) and quoted[0](value):
            fit.repairs.append(Repair("number", path))
            return quoted[1](value)
        if kind == "decimal" and PLAIN_DECIMAL.fullmatch(value):
            return value
    elif type(value) is Number and value == "-0" and not is_text(shape):
        value = 0
    elif kind == "number" and type(value) is Number and isfinite(number := float(value)):
        return number
    differs_on_null = (value is None) != (kind == "null")
    if differs_on_null or holds_data(value):
        return fit_wrong_kind(fit, value, shape, path, _EXPECTED[kind])
    if kind == "null":
        return None
    if kind == "boolean":
        return _fit_boolean(fit, value, path)
    if type(value) is bool:
        return _refuse(fit, value, path, _EXPECTED[kind])
    if kind != "string":
        return _fit_number(fit, value, shape, path)
    if shape.format in ISO_SPELLINGS:
        return _fit_date_or_time(fit, value, shape, path)
    return _fit_text(fit, value, shape, path)


def _refuse(fit: Fit, value: Any, path: Path, expected: str) -> Any:
    return fit.fail(value, path, f"Expected {expected}, but got {show(value)}")


def _fit_boolean(fit: Fit, value: Any, path: Path) -> Any:
    if type(value) is bool:
        return value
    if (meaning := _BOOLEANS.get(str(value).strip().lower())) is None:
        return _refuse(fit, value, path, "true or false")
    fit.repair("boolean", path)
    return meaning


def _fit_text(fit: Fit, value: int | Number | Word, shape: Scalar, path: Path) -> Any:
    if type(value) is Word:
        # Where there is a format, Pydantic checks that the word is an address, a URL or the like.
        return fit.fail(value, path, f"{show(value)} is not a quoted string") if is_text(shape) else str(value)
    if shape.format == "duration":
        # Pydantic writes and reads a duration as a number of seconds too.
        return fit.plain(value, path)
    fit.repair("text", path)
    return str(value)


def _fit_date_or_time(fit: Fit, value: Any, shape: Scalar, path: Path) -> Any:
    text, name = str(value), shape.format
    if ISO_SPELLINGS[name].fullmatch(text):
        return text
    is_number = PLAIN_DECIMAL.fullmatch(text)
    if is_number and (shape.has_time_unit or (name != "time" and TIMESTAMP.fullmatch(text))):
        if not shape.has_time_unit:
            fit.repair("date", path, "a timestamp")
        return fit.plain(value, path)
    fit.count_odd_spellings([text])
    iso = fit.cached((text, name), read_date_or_time, text.strip(), name, current_locale())
    if iso is None and not (is_number or may_be_a_range(text)) and text[:1].isdigit() and coercions(text, shape):
        iso = text
    if iso is None:
        in_doubt = fit.cached((text, name, "order"), is_day_order_in_doubt, text.strip(), name)
        cause = ": either number could be the day or the month" if in_doubt else ""
        return fit.fail(value, path, f"Expected {_EXPECTED_BY_FORMAT[name]}, but got {show(value)}{cause}")
    fit.repair("date", path)
    return iso


def _fit_number(fit: Fit, value: int | str, shape: Scalar, path: Path) -> Any:
    kind = shape.kind
    if isinstance(value, int):
        return value if kind != "number" or value.bit_length() < 1024 else _refuse(fit, value, path, "a finite number")
    if kind == "decimal" and PLAIN_DECIMAL.fullmatch(value):
        return str(value)
    if shape.allows_nan and _NOT_FINITE.fullmatch(value):
        return float(value) if kind == "number" else str(value)
    return _fit_written_number(fit, value, shape, path)


def _fit_written_number(fit: Fit, text: str, shape: Scalar, path: Path) -> Any:
    if len(text) > MAX_DIGITS:
        return fit.fail(text, path, f"A number may have at most {MAX_DIGITS} digits", "too_large")
    try:
        is_literal = type(text) is Number and PLAIN_DECIMAL.fullmatch(text)
        quantity = (Decimal(text), "") if is_literal else read_quantity(fit, text, shape, path)
    except UnclearNumberError as cause:
        return fit.fail(text, path, f"Write {show(text)} as a plain number: {cause}", "ambiguous")
    except OtherMeasureError as cause:
        return fit.fail(text, path, f"Expected {_EXPECTED[shape.kind]}, but got {show(text)}: {cause}")
    if quantity is None or (result := _convert(quantity[0], shape)) is None:
        return _refuse(fit, text, path, _EXPECTED[shape.kind])
    fit.repair("number", path, f'without "{quantity[1]}"' if quantity[1] else "")
    return result


def _convert(number: Decimal, shape: Scalar) -> int | float | str | None:
    if shape.kind == "decimal":
        return str(number)
    if shape.kind == "number":
        return float(number) if shape.allows_nan or isfinite(float(number)) else None
    return int(number) if number.adjusted() < MAX_DIGITS and number == number.to_integral_value() else None


def fit_choice(fit: Fit, value: Any, shape: Choice, path: Path) -> Any:
    if (type(value) is str or type(value) is Word) and value in shape.texts:
        return str(value)
    written = float(value) if type(value) is Number else value
    for member in shape.values:
        if same_value(written, member):
            return member
    members = matching_members(value, shape)
    if len(members) == 1:
        fit.repair("choice", path)
        return members[0]
    listed = ", ".join(map(show, shape.values[:_CHOICES_SHOWN])) + (", ..." if shape.values[_CHOICES_SHOWN:] else "")
    expected = listed if len(shape.values) == 1 else f"one of {listed}"
    if isinstance(value, dict | list):
        return fit_wrong_kind(fit, value, shape, path, expected)
    return fit.fail(value, path, f"Expected {expected}, but got {show(value)}", "ambiguous" if members else "invalid")


def matching_members(value: Any, shape: Choice) -> list[Any]:
    """Return the members that ``value`` spells in some case or with some separator, by value or by name."""
    return _spellings(shape).get(fold(str(value)), []) if isinstance(value, str | int) else []


@per_shape
def _spellings(shape: Choice) -> dict[str, list[Any]]:
    by_value = defaultdict(list)
    for value in shape.values:
        by_value[fold(value if isinstance(value, str) else json.dumps(value))].append(value)
    by_name = defaultdict(list)
    for name, value in shape.names.items():
        by_name[fold(name)].append(value)
    return {**by_name, **by_value}
