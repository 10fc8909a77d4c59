"""Keeps from Pydantic the data that it would take exponential time over.

Pydantic tries every member of a union that has no discriminator, on everything inside the value. Where such a union
holds itself, each level of nesting multiplies the work.
"""

from typing import Any

from atomic_schemas.reading.syntax.limits import MAX_UNION_STEPS
from atomic_schemas.shapes import (
    Items,
    Map,
    Record,
    Reference,
    Shape,
    Union,
    descendants,
    is_container,
    members_of,
    per_shape,
    resolve,
)


@per_shape
def has_costly_union(shape: Shape) -> bool:
    shapes = list(descendants(shape))
    unions = [each for each in shapes if isinstance(each, Union) and not each.is_discriminated]
    is_recursive = any(isinstance(each, Reference) for each in shapes)
    return is_recursive and any(sum(map(is_container, members_of(union))) > 1 for union in unions)


def is_too_costly(data: Any, shape: Shape, length: int) -> bool:
    """Say whether validating ``data``, which is ``length`` long as JSON, would take too many steps."""
    try:
        return _steps(data, shape, {}) > MAX_UNION_STEPS + length
    except RecursionError:
        return True


def _steps(value: Any, shape: Shape, known: dict[tuple[int, Shape], int]) -> int:
    if type(value) not in (dict, list, tuple):
        return 0
    shape = resolve(shape)
    if (key := (id(value), shape)) not in known:
        inner = [_steps(item, at, known) for item, at in _entries(value, shape)]
        known[key] = max(inner) if isinstance(shape, Union) and shape.is_discriminated else 1 + sum(inner)
    return known[key]


def _entries(value: Any, shape: Shape) -> list[tuple[Any, Shape]]:
    match shape:
        case Union():
            return [(value, member) for member in shape.members]
        case Record() if type(value) is dict:
            return [(value[key], field.shape) for field in shape.fields for key in field.keys if key in value]
        case Map() if type(value) is dict:
            return [(item, shape.values) for item in value.values()]
        case Items(prefix=prefix, rest=rest) if type(value) is not dict:
            return list(zip(value, [*prefix, *[rest] * len(value)] if rest else prefix, strict=False))
    return []
