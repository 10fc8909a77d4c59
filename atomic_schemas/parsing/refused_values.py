"""A refused reply's data with as many of its types as it can have, since values are compared and found by type."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, PlainValidator, TypeAdapter, WrapValidator
from pydantic_core import to_json

from atomic_schemas.parsing.fitting.keys import key_index
from atomic_schemas.parsing.fitting.walk import coercions
from atomic_schemas.shapes import Choice, Items, Map, Opaque, Record, Shape, is_text, members_of

type _Validate = Callable[[Any], Any]

_VALIDATORS = {"before": BeforeValidator, "after": AfterValidator, "wrap": WrapValidator, "plain": PlainValidator}


def typed(data: Any, shape: Shape, validate: _Validate | None = None) -> Any:
    """Return ``data`` with unvalidated models, in which each single value that its own field accepts is validated."""
    # The user's code may raise anything at data that it was never meant to see.
    with suppress(Exception):
        match data, max(members_of(shape), key=partial(_likeness, data)):
            case list() | tuple(), Items(prefix=prefix, rest=rest):
                shapes = [*prefix, *[rest or Opaque()] * len(data)]
                check = validate and partial(_validate_item, validate)
                return [typed(item, each, check) for item, each in zip(data, shapes, strict=False)]
            case dict(), Map(values=values):
                return {key: typed(item, values) for key, item in data.items()}
            case dict(), Record() as record:
                return _record(data, record)
        if validate and not isinstance(data, dict | list):
            return validate(data)
    is_spelled = isinstance(data, str) and not any(map(is_text, members_of(shape)))
    return next(iter(coercions(data, shape)), data) if is_spelled else data


def _record(data: dict[str, Any], record: Record) -> Any:
    cls = record.origin()
    model = cls if cls and issubclass(cls, BaseModel) else None
    values = dict(data)
    for key, field in key_index(record).by_key.items():
        if key in data:
            values[key] = typed(data[key], field.shape, model and _validator(model, field.name))
    return model.model_construct(**values) if model else values


def _validate_item(validate: _Validate, data: Any) -> Any:
    [value] = validate([data])
    return value


@lru_cache(maxsize=4096)
def _validator(model: type[BaseModel], name: str) -> _Validate:
    """Return what validates one field by itself. The list around it lets the model's config apply."""
    annotation: Any = model.model_fields[name].rebuild_annotation()
    for each in model.__pydantic_decorators__.field_validators.values():
        if {name, "*"}.intersection(each.info.fields):
            annotation = Annotated[annotation, _VALIDATORS[each.info.mode](each.func)]
    adapter = TypeAdapter(list[annotation], config=model.model_config)
    return lambda data: adapter.validate_json(to_json([data]))[0]


def _likeness(data: Any, shape: Shape) -> int:
    """Count the keys that a record knows, and its tags that agree."""
    if not (isinstance(shape, Record) and isinstance(data, dict)):
        return isinstance(shape, Map if isinstance(data, dict) else Items)
    given = [field for field in shape.fields if field.key in data]
    return len(given) + sum(isinstance(each.shape, Choice) and data[each.key] in each.shape.values for each in given)
