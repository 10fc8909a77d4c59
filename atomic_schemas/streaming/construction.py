"""Makes the Python objects of a draft, without running any of the user's code."""

import dataclasses
from enum import Enum
from typing import Any

from pydantic import BaseModel

from atomic_schemas.parsing.fitters import fit_value
from atomic_schemas.parsing.lax import lax_readings
from atomic_schemas.parsing.traits import is_container, non_null_members, ready_types
from atomic_schemas.parsing.validation import EVERYWHERE
from atomic_schemas.shapes import Choice, Opaque, Record, Shape


def make_record(record: Record, fields: dict[str, Any]) -> Any:
    """Return an instance of the record's class that holds ``fields``, and None in its other fields."""
    values = {field.name: fields.get(field.name) for field in record.fields}
    cls = record.origin()
    if cls is None or issubclass(cls, dict):
        return values
    instance = object.__new__(cls)
    if issubclass(cls, BaseModel):
        extras: dict[str, Any] | None = {} if isinstance(record.extras, Shape) else None
        values = {name: fields.get(name) for name in cls.__pydantic_fields__}
        values = {
            "__dict__": values,
            "__pydantic_fields_set__": set(fields),
            "__pydantic_extra__": extras,
            "__pydantic_private__": None,
        }
    elif dataclasses.is_dataclass(cls):
        values = {field.name: fields.get(field.name) for field in dataclasses.fields(cls)}
    for name, value in values.items():
        object.__setattr__(instance, name, value)
    return instance


def make_scalar(value: Any, shape: Shape) -> Any:
    """Return a finished value as the type that ``shape`` stands for, or None if it is not one."""
    if type(value) in ready_types(shape):
        return value
    members = [member for member in non_null_members(shape) if not is_container(member)]
    attempts = [(member, fit_value(value, member, declined=EVERYWHERE)) for member in members]
    fitting = [(member, attempt) for member, attempt in attempts if not attempt.faults]
    if not fitting:
        return None
    member, attempt = min(fitting, key=lambda each: len(each[1].notes))
    if isinstance(member, Choice):
        enum = member.origin()
        by_value = {repr(each): name for name, each in member.names.items()}
        return enum[by_value[repr(attempt.data)]] if enum and issubclass(enum, Enum) else attempt.data
    return attempt.data if isinstance(member, Opaque) else (*lax_readings(attempt.data, member), attempt.data)[0]
