"""What a proof asks of one exact shape: whether it equals another, and which values it takes."""

import json
import math
import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from time import thread_time
from typing import Annotated, Any
from uuid import UUID

import pydantic
from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import SchemaError

from atomic_schemas.shapes import (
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
    descendants,
    per_shape,
    resolve,
)

# These change the value, where other constraints only judge it.
_SHAPING = ("trimmed", "uniqueItems")
TEMPORAL: dict[str, type] = {"date": date, "time": time, "date-time": datetime, "duration": timedelta}
LOWER_BOUNDS = ("minimum", "exclusiveMinimum")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum")
BOUNDS = (*LOWER_BOUNDS, *UPPER_BOUNDS)

# A type with more values than this is reasoned about by its bounds, not value by value.
_FEW_VALUES = 64
_TYPES = {"string": str, "integer": int, "number": float, "decimal": Decimal, "boolean": bool, "uuid": UUID, **TEMPORAL}
_ARGUMENTS = {
    **dict(zip(BOUNDS, ("ge", "gt", "le", "lt"), strict=True)),
    **{"multipleOf": "multiple_of", "maxDigits": "max_digits", "decimalPlaces": "decimal_places"},
    **{"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern", "strict": "strict"},
}
# Above the tick of Windows' clock.
_SECONDS = 0.02
# Each abridgement is a character longer, and by one more for each so many that it has.
_STRIDE = 32


@per_shape
def without_code(shape: Shape) -> Shape:
    """Return a resolved shape without its own validators and serializer; those of its parts stay."""
    return replace(shape, checks=(), written_as=None) if has_code(shape) else shape


def has_code(shape: Shape) -> bool:
    """Say whether a validator or a serializer is attached to ``shape`` itself."""
    return bool(shape.checks) or shape.written_as is not None


def is_anything(shape: Shape) -> bool:
    """Say whether ``shape`` accepts every value."""
    return isinstance(shape, Opaque) and not shape.checks


@per_shape
def is_constrained(shape: Shape) -> bool:
    """Say whether a value of the right type could still be refused for a bound, length or pattern inside ``shape``."""
    return any(map(_has_bounds, descendants(shape)))


def rests_on_bounds(producer: Shape, consumer: Shape) -> bool:
    """Say whether ``producer`` may fit only thanks to its bounds, as an int from 0 to 1 fits a choice of those."""
    return is_constrained(consumer) or (is_constrained(producer) and any(map(_is_listed, descendants(consumer))))


def _has_bounds(shape: Shape) -> bool:
    is_finite = isinstance(shape, Scalar) and shape.kind == "number" and not shape.allows_nan
    return is_finite or bool(shape.constraints.keys() - {"strict"})


def _is_listed(shape: Shape) -> bool:
    return isinstance(shape, Choice) or (isinstance(shape, Scalar) and shape.kind == "boolean")


def length_range(shape: Items | Map) -> tuple[int, float]:
    """Return the fewest and the most entries that ``shape`` declares."""
    unit = "Items" if isinstance(shape, Items) else "Properties"
    longest = len(shape.prefix) if isinstance(shape, Items) and shape.rest is None else math.inf
    return shape.constraints.get(f"min{unit}", 0), min(longest, shape.constraints.get(f"max{unit}", math.inf))


def item_at(shape: Items, position: int) -> Shape | None:
    """Return the shape of the item at ``position``, or None if there can be none."""
    return shape.prefix[position] if position < len(shape.prefix) else shape.rest


def input_fields(record: Record) -> list[Field]:
    """Return the fields that are read from the input, which computed fields are not."""
    return [field for field in record.fields if field.keys]


def constant(value: Any) -> Shape:
    """Return the shape whose only value is the JSON data ``value``."""
    if isinstance(value, list):
        return Items(prefix=tuple(map(constant, value)), constraints={"minItems": len(value)})
    if isinstance(value, dict):
        fields = (
            Field(name=key, keys=(key,), written_key=key, shape=constant(item), required=True)
            for key, item in value.items()
        )
        return Record(name="", fields=tuple(fields), identity=object())
    return Choice(values=(value,))


@per_shape
def signature(shape: Shape) -> Hashable:
    """Return a value that is equal for two shapes only if they are the same type, code included."""
    return _signature(shape, with_bounds=True)


@per_shape
def outline(shape: Shape) -> Hashable:
    """Like `signature`, but equal too where only bounds differ, so that a validator sees the same values in both."""
    return _signature(without_code(resolve(shape)), with_bounds=False)


def _signature(shape: Shape, *, with_bounds: bool) -> Hashable:
    def of(part: Shape | None) -> Hashable:
        return part and (signature(part) if with_bounds else _signature(part, with_bounds=False))

    if isinstance(shape, Reference) and isinstance(resolve(shape), Record):
        shape = resolve(shape)
    parts: Hashable = None
    match shape:
        case Scalar():
            parts = shape.kind, shape.format, shape.allows_nan
        case Choice():
            parts = frozenset(map(json.dumps, shape.values))
        case Items():
            parts = tuple(map(of, shape.prefix)), of(shape.rest)
        case Map():
            parts = of(shape.keys), of(shape.values)
        case Union():
            parts = tuple(map(of, shape.members)), shape.tag_keys
        case Record():
            parts = shape.identity
        case Reference():
            parts = shape.name
    kept = {name: value for name, value in shape.constraints.items() if with_bounds or name in _SHAPING}
    code = tuple(check.identity for check in shape.checks)
    return type(shape).__name__, parts, repr(sorted(kept.items())), code, of(shape.written_as)


def accepts(shape: Shape, value: Any, *, as_key: bool = False) -> bool | None:
    """Say whether a scalar or a choice, its validators aside, accepts a JSON scalar; None if that cannot be told."""
    if isinstance(shape, Choice):
        return any(type(option) is type(value) and option == value for option in shape.values)
    if not isinstance(shape, Scalar):
        return False
    if shape.kind == "null" or value is None:
        return shape.kind == "null" and value is None
    adapter = _adapter(scalar_type(shape), shape.allows_nan, json.dumps(shape.constraints), as_key=as_key)
    if adapter is None or is_too_slow(value, shape):
        return None
    try:
        adapter.validate_json(json.dumps({value: 0} if as_key else value))
    except (ValidationError, ArithmeticError):
        return False
    return True


@per_shape
def few_values(shape: Shape) -> tuple[Any, ...] | None:
    """Return every value of ``shape`` if it is a choice or a scalar with few of them."""
    if isinstance(shape, Choice):
        return shape.values
    if not isinstance(shape, Scalar):
        return None
    if shape.kind in ("null", "boolean"):
        return (None,) if shape.kind == "null" else (True, False)
    if shape.kind == "integer":
        low, high = integer_range(shape)
        step = abs(shape.constraints.get("multipleOf", 1))
        if low is not None and high is not None and high - low < _FEW_VALUES * step:
            return tuple(range(low, high + 1, step))
    return ("",) if shape.constraints.get("maxLength") == 0 and not shape.format else None


def is_constant(shape: Shape) -> bool:
    """Say whether ``shape`` has one possible value, as a tag does."""
    return len(few_values(resolve(shape)) or ()) == 1


def scalar_type(shape: Scalar) -> str:
    """Return the narrowest name for a scalar's type: its format, or else its kind."""
    return shape.format or shape.kind


def integer_range(shape: Scalar) -> tuple[int | None, int | None]:
    """Return the least and the greatest value of an integer type; None where there is none."""
    limits = shape.constraints
    step = abs(limits.get("multipleOf", 1)) or 1
    lows = [limits[name] + shift for name, shift in zip(LOWER_BOUNDS, (0, 1), strict=True) if name in limits]
    highs = [limits[name] - shift for name, shift in zip(UPPER_BOUNDS, (0, 1), strict=True) if name in limits]
    return (-(-max(lows) // step) * step if lows else None), (min(highs) // step * step if highs else None)


def bound_value(kind: str, bound: Any) -> Any:
    """Return a bound, which shapes hold as JSON data, as a value that can be compared. ``kind`` may be a format."""
    return TypeAdapter(TEMPORAL[kind]).validate_python(bound) if kind in TEMPORAL else Decimal(str(bound))


def key_text(value: Any) -> str:
    """Return a JSON scalar as Pydantic writes it when it is the key of a map."""
    return value if isinstance(value, str) else "None" if value is None else json.dumps(value)


@lru_cache(maxsize=512)
def _adapter(kind: str, allows_nan: bool, constraints: str, *, as_key: bool) -> TypeAdapter[Any] | None:
    limits = json.loads(constraints)
    config = ConfigDict(str_strip_whitespace=limits.pop("trimmed", False), allow_inf_nan=allows_nan)
    if (flags := limits.pop("patternFlags", None)) is not None:
        limits["pattern"] = re.compile(limits["pattern"], flags)
    if kind not in _TYPES or limits.keys() - _ARGUMENTS.keys():
        return None
    if kind in ("decimal", *TEMPORAL):
        exact = limits.keys() & {*BOUNDS, "multipleOf"}
        limits |= {name: bound_value(kind, limits[name]) for name in exact}
    arguments = {_ARGUMENTS[name]: value for name, value in limits.items()}
    target: Any = Annotated[_TYPES[kind], pydantic.Field(**arguments)]
    try:
        return TypeAdapter(dict[target, int] if as_key else target, config=config)
    except SchemaError:
        return None  # A pattern that only Python's engine reads.


def is_too_slow(data: Any, shape: Shape) -> bool:
    """Say whether some pattern in ``shape`` would take too long on some text in the JSON ``data``.

    Pydantic runs a compiled pattern in Python's ``re``, which backtracks and cannot be interrupted. So the pattern is
    timed on ever longer abridgements of a text, and exponential growth is seen while it is still cheap.
    """
    return any(_stalls(pattern, text) for pattern in _backtracking_patterns(shape) for text in _texts(data))


@per_shape
def _backtracking_patterns(shape: Shape) -> list[re.Pattern[str]]:
    limits = (part.constraints for part in descendants(shape))
    return [re.compile(each["pattern"], each["patternFlags"]) for each in limits if "patternFlags" in each]


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in (*data, *data.values()) if isinstance(data, dict) else data:
            yield from _texts(item)


@lru_cache(maxsize=1024)
def _stalls(pattern: re.Pattern[str], text: str) -> bool:
    length = 0
    while length < len(text):
        start = thread_time()
        # With the last character, since that is often the one that fails and sets off the backtracking.
        pattern.search(text[:length] + text[-1])
        if thread_time() - start > _SECONDS:
            return True
        length += 1 + length // _STRIDE
    return False
