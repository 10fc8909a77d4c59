"""What Pydantic would make of a raw value that a user's validator passes on unchanged."""

import datetime as dt
from decimal import Decimal
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from atomic_schemas.shapes import Choice, Scalar, Shape, members_of

_TYPES = {
    **{"integer": int, "number": float, "decimal": Decimal, "boolean": bool},
    **{"date": dt.date, "time": dt.time, "date-time": dt.datetime},
}


def lax_readings(value: Any, shape: Shape) -> list[Any]:
    """Return what each member of ``shape`` that accepts ``value`` would coerce it to."""
    readings = []
    for member in members_of(shape):
        name = member.format or member.kind if isinstance(member, Scalar) else ""
        if isinstance(member, Choice) and isinstance(value, bool) and value in member.values:
            readings.append(value)
        elif name in _TYPES:
            try:
                readings.append(_adapter(name).validate_python(value))
            except ValidationError:
                continue
    return readings


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[name])
