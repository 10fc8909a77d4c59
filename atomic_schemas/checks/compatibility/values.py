"""Single values of scalars: which there are, and whether Pydantic accepts one."""

import json
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from time import thread_time
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import SchemaError

from atomic_schemas.shapes import Choice, Scalar, Shape, descendants, per_shape, resolve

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


def accepts(shape: Shape, value: Any, *, as_key: bool = False) -> bool | None:
    """Say whether a scalar or a choice, its validators aside, accepts a JSON scalar; None if that cannot be told."""
    if isinstance(shape, Choice):
        return any(type(option) is type(value) and option == value for option in shape.values)
    if not isinstance(shape, Scalar):
        return False
    if shape.kind == "null" or value is None:
        return shape.kind == "null" and value is None
    # A float may be NaN, which not every float type takes.
    has_the_type = type(value) is _TYPES.get(scalar_type(shape)) and not isinstance(value, float)
    if has_the_type and not shape.constraints:
        return True
    if shape.constraints.get("trimmed") and isinstance(value, str):
        if re.search(r"[\x1c-\x1f]", value):
            return None  # Python takes these for white space, and Pydantic does not.
        value = value.strip()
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
    return _plain_adapter(kind).validate_python(bound) if kind in TEMPORAL else Decimal(str(bound))


def key_text(value: Any) -> str:
    """Return a JSON scalar as Pydantic writes it when it is the key of a map."""
    return value if isinstance(value, str) else "None" if value is None else json.dumps(value)


@lru_cache
def _plain_adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[kind])


@lru_cache(maxsize=512)
def _adapter(kind: str, allows_nan: bool, constraints: str, *, as_key: bool) -> TypeAdapter[Any] | None:
    limits = json.loads(constraints)
    limits.pop("trimmed", None)
    if (flags := limits.pop("patternFlags", None)) is not None:
        limits["pattern"] = re.compile(limits["pattern"], flags)
    if kind not in _TYPES or limits.keys() - _ARGUMENTS.keys():
        return None
    if kind in ("decimal", *TEMPORAL):
        exact = limits.keys() & {*BOUNDS, "multipleOf"}
        limits |= {name: bound_value(kind, limits[name]) for name in exact}
    arguments = {_ARGUMENTS[name]: value for name, value in limits.items()}
    if kind in ("number", "decimal"):
        arguments["allow_inf_nan"] = allows_nan
    target: Any = Annotated[_TYPES[kind], Field(**arguments)]
    try:
        return TypeAdapter(dict[target, int] if as_key else target)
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
