"""Validators and serializers apart from their class, in a form that pickles and can be put on another class."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from pydantic import BaseModel

# Each of Pydantic's decorators leaves one of these in the class body, and nothing public makes one from its parts.
from pydantic._internal._decorators import PydanticDescriptorProxy

from atomic_schemas.errors import DefinitionError


@dataclass(frozen=True)
class Decorated:
    """A function, and what one of Pydantic's decorators said about it."""

    function: Any
    is_classmethod: bool
    info: Any
    shim: Callable[..., Any] | None

    @classmethod
    def of(cls, member: Any, info: Any, shim: Callable[..., Any] | None) -> Self:
        is_classmethod = isinstance(member, classmethod)
        return cls(member.__func__ if is_classmethod else member, is_classmethod, info, shim)

    @property
    def field_names(self) -> tuple[str, ...]:
        """The fields that it is for; none, if it is for the whole model."""
        return tuple(getattr(self.info, "fields", ()))

    def member(self) -> Any:
        """Return what goes in a class body."""
        function = classmethod(self.function) if self.is_classmethod else self.function
        return PydanticDescriptorProxy(function, self.info, self.shim)


def read_decorated(members: Mapping[str, Any]) -> dict[str, Decorated]:
    """Take apart what ``field_validator`` or ``model_validator`` returned."""
    for name, member in members.items():
        if not isinstance(member, Decorated | PydanticDescriptorProxy):
            raise DefinitionError(f"{name} is not decorated; pass field_validator(name)(function), or the like")
    return {
        name: each if isinstance(each, Decorated) else Decorated.of(each.wrapped, each.decorator_info, each.shim)
        for name, each in members.items()
    }


def decorated_members(model: type[BaseModel]) -> dict[str, Decorated]:
    """Return the validators, serializers and computed fields of a class, inherited ones too, in their order."""
    found = model.__pydantic_decorators__
    return {
        name: Decorated.of(inspect.getattr_static(model, name), each.info, each.shim)
        for kind in fields(found)
        for name, each in getattr(found, kind.name).items()
    }
