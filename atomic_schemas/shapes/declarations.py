"""What is read from the user's declarations and not from a shape: a module's models, and a class's fields."""

import dataclasses
import warnings
from collections.abc import Iterable
from contextlib import suppress
from types import ModuleType, NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from atomic_schemas.errors import Problem, problems_of


def models_in(module: ModuleType) -> dict[str, type[BaseModel]]:
    """Return the Pydantic models that ``module`` defines or lists in ``__all__``, by their names there, sorted.

    A model that is merely imported is left out, and so is one with a private name, unless ``__all__`` lists it.
    """
    defined = {
        name: value
        for name, value in vars(module).items()
        if name.isidentifier() and not name.startswith("_") and _is_model(value) and value.__module__ == module.__name__
    }
    # getattr, since a package may load what it lists only on first use.
    listed = {name: getattr(module, name, None) for name in getattr(module, "__all__", ())}
    found = defined | listed
    return {name: model for name in sorted(found) if isinstance(model := found[name], type) and _is_model(model)}


def _is_model(value: object) -> bool:
    return isinstance(value, type(BaseModel)) and value is not BaseModel


def declared_fields(cls: type) -> dict[str, FieldInfo]:
    """Return a class's fields by name; none if its annotations name something that is undefined."""
    if (fields := getattr(cls, "__pydantic_fields__", None)) is not None:
        return dict(fields)
    try:
        hints = get_type_hints(cls, localns={cls.__name__: cls}, include_extras=True)
    except (NameError, AttributeError, TypeError):
        return {}
    if not dataclasses.is_dataclass(cls):
        return {name: FieldInfo.from_annotation(hint) for name, hint in hints.items()}
    return {
        field.name: FieldInfo.from_annotated_attribute(hints[field.name], _default_of(field))
        for field in dataclasses.fields(cls)
    }


def _default_of(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field
    return PydanticUndefined if field.default is dataclasses.MISSING else field.default


def description_in(annotation: Any, metadata: Iterable[Any] = (), aliases: tuple[Any, ...] = ()) -> str:
    """Return the last text, ``Doc`` or ``Field``'s description in ``Annotated``, or that of the one type inside."""
    if get_origin(annotation) is Annotated:
        annotation, metadata = annotation.__origin__, annotation.__metadata__
    notes = [
        each.description if isinstance(each, FieldInfo) else getattr(each, "documentation", each) for each in metadata
    ]
    if texts := [each for each in notes if type(each) is str]:
        return texts[-1]
    if type(annotation).__name__ == "TypeAliasType" and annotation not in aliases:
        with suppress(NameError):
            return description_in(annotation.__value__, (), (*aliases, annotation))
    inside = [each for each in get_args(annotation) if each is not NoneType and each is not ...]
    return description_in(inside[0], (), aliases) if len(inside) == 1 else ""


def problems_with_default(default: Any, field: FieldInfo) -> list[Problem]:
    """Return why ``field`` would refuse its own ``default``, which Pydantic does not check; nothing if it would not."""
    annotation: Any = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    try:
        with warnings.catch_warnings(action="ignore"):
            # Inside a tuple, even a model takes a config.
            adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
            adapter.validate_python((default,))
    except ValidationError as error:
        # Json[...] reads text, and its default is what the text would give.
        if error.errors()[0]["type"] != "json_type":
            return [Problem(each.path[1:], each.message) for each in problems_of(error)]
    except Exception:  # noqa: BLE001 (a validator that needs the other fields or a context cannot be run alone)
        return []
    return []


def bare_instance(cls: type, fields: dict[str, Any], given: set[str], extras: dict[str, Any] | None) -> Any:
    """Return a model or a dataclass that holds just these values. None of its code runs, not even a default's."""
    instance: Any = object.__new__(cls)
    if issubclass(cls, BaseModel):
        state = {"__pydantic_fields_set__": given, "__pydantic_extra__": extras, "__pydantic_private__": None}
        fields = {"__dict__": fields, **state}
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
    return instance
