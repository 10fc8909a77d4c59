"""A shape's constraints, in few words."""

from collections.abc import Iterator, Mapping
from typing import Any

from atomic_schemas.shapes import Items, Scalar, Shape, members_of

_FORMATS = {"date": "YYYY-MM-DD", "date-time": "ISO date-time", "time": "HH:MM:SS", "duration": "ISO duration"}
_OPEN_BOUNDS = (("exclusiveMinimum", ">"), ("exclusiveMaximum", "<"))
_COUNTED = {"Length": "chars", "Items": "items", "Properties": "keys"}


def limits_of(shape: Shape) -> list[str]:
    """Return what limits a value of ``shape``, or each of its items, beyond its type."""
    return list(dict.fromkeys(limit for member in members_of(shape) for limit in _limits(member, ())))


def _limits(shape: Shape, enclosing: tuple[Shape, ...]) -> Iterator[str]:
    given = shape.constraints
    if isinstance(shape, Scalar) and shape.format:
        yield _FORMATS.get(shape.format, shape.format)
    yield from _range(given, "minimum", "maximum")
    yield from (f"{sign}{_number(given[name])}" for name, sign in _OPEN_BOUNDS if name in given)
    if "multipleOf" in given:
        yield f"multiple of {_number(given['multipleOf'])}"
    if not (isinstance(shape, Items) and shape.rest is None):
        for counted, unit in _COUNTED.items():
            for text in _range(given, f"min{counted}", f"max{counted}"):
                yield "non-empty" if text == ">=1" else f"{text} {unit}"
    if "pattern" in given:
        yield f"/{given['pattern']}/"
    if given.get("uniqueItems"):
        yield "unique"
    if isinstance(shape, Items) and shape not in enclosing:
        for member in (each for item in (*shape.prefix, shape.rest) if item for each in members_of(item)):
            yield from (f"each {limit}" for limit in _limits(member, (*enclosing, shape)))


def _range(given: Mapping[str, Any], lowest: str, highest: str) -> Iterator[str]:
    if lowest in given and highest in given:
        yield f"{_number(given[lowest])} to {_number(given[highest])}"
    elif lowest in given:
        yield f">={_number(given[lowest])}"
    elif highest in given:
        yield f"<={_number(given[highest])}"


def _number(bound: Any) -> str:
    return str(bound).removesuffix(".0")
