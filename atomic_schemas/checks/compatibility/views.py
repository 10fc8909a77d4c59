"""Views of an exact shape: with references followed, without its code, and as a value to compare."""

import json
import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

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
)

# These change the value, where other constraints only judge it.
_SHAPING = ("trimmed", "uniqueItems")


@per_shape
def followed(shape: Shape) -> Shape:
    """Return what ``shape`` stands for. Unlike `resolve`, it keeps the code that is attached to a reference."""
    if not isinstance(shape, Reference):
        return shape
    target = followed(shape.definitions[shape.name])
    if not has_code(shape):
        return target
    return replace(target, checks=target.checks + shape.checks, written_as=shape.written_as or target.written_as)


@per_shape
def without_code(shape: Shape) -> Shape:
    """Return a followed shape without its own validators and serializer; those of its parts stay."""
    return replace(shape, checks=(), written_as=None) if has_code(shape) else shape


def has_code(shape: Shape) -> bool:
    """Say whether a validator or a serializer is attached to ``shape`` itself."""
    return bool(shape.checks) or shape.written_as is not None


def is_anything(shape: Shape) -> bool:
    """Say whether ``shape`` accepts every value."""
    return isinstance(shape, Opaque) and not shape.checks


@per_shape
def alternatives(shape: Shape) -> tuple[Shape, ...]:
    """Return the followed members of nested unions, whatever code is attached to the unions."""
    shape = followed(shape)
    if not isinstance(shape, Union):
        return (shape,)
    return tuple(leaf for member in shape.members for leaf in alternatives(member))


@per_shape
def is_constrained(shape: Shape) -> bool:
    """Say whether a value of the right type could still be refused for a bound, length or pattern inside ``shape``."""
    return any(map(_has_bounds, descendants(shape)))


def rests_on_bounds(producer: Shape, consumer: Shape) -> bool:
    """Say whether ``producer`` may fit only thanks to its bounds, as an int from 0 to 1 fits a choice of those."""
    is_narrow = (_is_fixed_tuple(part) or _is_listed(part) for part in descendants(consumer))
    return is_constrained(consumer) or (is_constrained(producer) and any(is_narrow))


def _has_bounds(shape: Shape) -> bool:
    is_finite = isinstance(shape, Scalar) and shape.kind == "number" and not shape.allows_nan
    return is_finite or bool(shape.constraints.keys() - {"strict"} and not _is_fixed_tuple(shape))


def _is_listed(shape: Shape) -> bool:
    return isinstance(shape, Choice) or (isinstance(shape, Scalar) and shape.kind == "boolean")


def _is_fixed_tuple(shape: Shape) -> bool:
    return isinstance(shape, Items) and shape.rest is None and shape.constraints == {"minItems": len(shape.prefix)}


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
    return _signature(without_code(followed(shape)), with_bounds=False)


def _signature(shape: Shape, *, with_bounds: bool) -> Hashable:
    def of(part: Shape | None) -> Hashable:
        return part and (signature(part) if with_bounds else _signature(part, with_bounds=False))

    if isinstance(shape, Reference) and isinstance(followed(shape), Record):
        shape = followed(shape)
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
