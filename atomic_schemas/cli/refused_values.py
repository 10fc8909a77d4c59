"""A refused reply's data with as many of its types as it can have, since a source states a value by its type."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from atomic_schemas.shapes import Choice, Items, Map, Record, Shape, members_of, validator_of


def typed(data: Any, shape: Shape) -> Any:
    """Return ``data`` with unvalidated models, in which each field that its own type accepts is validated."""
    member = max(members_of(shape), key=lambda each: _likeness(data, each))
    match data, member:
        case list(), Items(prefix=(), rest=Shape() as rest):
            return [typed(item, rest) for item in data]
        case dict(), Map(values=values):
            return {key: typed(item, values) for key, item in data.items()}
        case dict(), Record() as record if (cls := record.origin()) and issubclass(cls, BaseModel):
            # The user's code may raise anything at data that it was never meant to see.
            with suppress(Exception):
                return _model(data, record, cls)
    return data


def _model(data: dict[str, Any], record: Record, cls: type[BaseModel]) -> BaseModel:
    values = dict(data)
    for field in record.fields:
        for key in data.keys() & field.keys:
            values[key] = typed(data[key], field.shape)
            if values[key] == data[key]:
                with suppress(Exception):
                    annotation = cls.model_fields[field.name].rebuild_annotation()
                    values[key] = validator_of(annotation).validate_json(to_json(data[key]))
    return cls.model_construct(**values)


def _likeness(data: Any, shape: Shape) -> int:
    """Count the keys that a record knows, and its tags that agree."""
    if not (isinstance(shape, Record) and isinstance(data, dict)):
        return isinstance(shape, Items if isinstance(data, list) else Map)
    given = [field for field in shape.fields if field.key in data]
    return len(given) + sum(isinstance(each.shape, Choice) and data[each.key] in each.shape.values for each in given)
