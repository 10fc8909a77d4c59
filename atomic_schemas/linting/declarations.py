"""Checks on how a class and its fields are declared: the base class, the docstring, defaults and ``Any``."""

import warnings
from collections.abc import Iterator
from typing import Annotated, Any, get_origin

from pydantic import BaseModel, ConfigDict, RootModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from atomic_schemas.display import Path
from atomic_schemas.linting.classes import is_bare_base, is_io_schema, parts_of, written_class
from atomic_schemas.linting.findings import Hit

_BARE_CONTAINERS = (list, dict, set, frozenset, tuple)
_LONGEST_DEFAULT_SHOWN = 40


def check_class(cls: type) -> Iterator[Hit]:
    if not issubclass(cls, BaseModel) or issubclass(cls, RootModel):
        return
    if not is_io_schema(cls):
        message = "It is a plain BaseModel, which an agent or a tool does not take as its schema"
        yield Hit("plain-base-model", (), message, "Derive it from BaseIOSchema")
    if not (written_class(cls).__doc__ or "").strip():
        yield Hit("missing-docstring", (), "It has no docstring", "Write one that tells the model what the schema is")


def check_annotation(annotation: Any, path: Path) -> Iterator[Hit]:
    """A type variable is not ``Any``, and ``JsonValue`` says that a free-form value is meant."""
    if any(part is Any or part is object or _is_bare_container(part) for part in parts_of(annotation)):
        message = "Any value is accepted here, so the model is told nothing and nothing is checked"
        yield Hit("any-type", path, message, "Name the type, or write pydantic.JsonValue if it really is free-form")
    elif any(map(is_bare_base, parts_of(annotation))):
        message = "A bare base class has no fields, so any object is accepted here and all its data is dropped"
        yield Hit("any-type", path, message, "Name the schema, or a union of the schemas that may stand here")


def _is_bare_container(part: Any) -> bool:
    return (get_origin(part) or part) in _BARE_CONTAINERS and not hasattr(part, "__args__")


def check_default(field: FieldInfo, path: Path) -> Iterator[Hit]:
    # Another factory is the user's code, which may count, or open a connection.
    is_plain_factory = field.default_factory in (*_BARE_CONTAINERS, str, int)
    default = field.get_default(call_default_factory=True) if is_plain_factory else field.default
    if default is not PydanticUndefined and (fault := _fault_of(default, field)):
        shown = repr(default)
        named = f"The default {shown}" if len(shown) <= _LONGEST_DEFAULT_SHOWN else "The default"
        fix = "Add | None to the type" if default is None else "Change the default, or the constraint"
        yield Hit("invalid-default", path, f"{named} is not valid here: {fault}", fix)


def _fault_of(default: Any, field: FieldInfo) -> str | None:
    annotation: Any = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    try:
        with warnings.catch_warnings(action="ignore"):
            # Inside a tuple, even a model takes a config.
            adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
            adapter.validate_python((default,))
    except ValidationError as error:
        first = error.errors()[0]
        # Json[...] reads text, and its default is what the text would give.
        return None if first["type"] == "json_type" else first["msg"].removeprefix("Value error, ").rstrip(".")
    except Exception:  # noqa: BLE001 (a validator that needs the other fields or a context cannot be run alone)
        return None
    return None
