"""Validators and methods apart from their class, so that they pickle and can be put on another class."""

import copyreg
import inspect
from collections.abc import Mapping, Set
from dataclasses import fields, replace
from functools import cached_property
from types import CodeType
from typing import Any, ClassVar, Generic

from pydantic import BaseModel

# Each of Pydantic's decorators leaves one of these in the class body, and nothing public makes one from its parts.
from pydantic._internal._decorators import PydanticDescriptorProxy

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes.exact.checks import is_pydantics

_DESCRIPTORS = (classmethod, staticmethod, property, cached_property)
_RUN_BY_PYDANTIC = ("__init__", "model_post_init")


def require_decorated(members: dict[str, Any]) -> dict[str, Any]:
    """Return ``members``, each of which must be what ``field_validator`` or ``model_validator`` returned."""
    for name, member in members.items():
        if not isinstance(member, PydanticDescriptorProxy):
            raise DefinitionError(f"{name} is not decorated; pass field_validator(name)(function), or the like")
    return members


def _taken_apart(member: Any) -> tuple[Any, ...]:
    is_classmethod = isinstance(member.wrapped, classmethod)
    function = member.wrapped.__func__ if is_classmethod else member.wrapped
    return _put_together, (function, is_classmethod, member.decorator_info, member.shim)


def _put_together(function: Any, is_classmethod: bool, info: Any, shim: Any) -> Any:
    return PydanticDescriptorProxy(classmethod(function) if is_classmethod else function, info, shim)


# Neither a decorated function nor the classmethod inside it pickles by itself.
copyreg.pickle(PydanticDescriptorProxy, _taken_apart)


def copy_members(base: type[BaseModel], excluded: Set[str]) -> dict[str, Any]:
    """Return the class body of ``base``, without its fields and without what serves only the excluded ones.

    Raises:
        DefinitionError: Something that validation runs would not work in the copy.
    """
    methods, found = _methods(base), base.__pydantic_decorators__
    decorated = {name: each for kind in fields(found) for name, each in getattr(found, kind.name).items()}
    kept = {
        name: PydanticDescriptorProxy(inspect.getattr_static(base, name), info, each.shim)
        for name, each in decorated.items()
        if (info := _without(each.info, excluded))
    }
    for name in (*kept, *(name for name in _RUN_BY_PYDANTIC if name in methods)):
        _require_portable(f"{base.__name__}.{name}", _words_reached(name, base, methods), excluded)
    plain = {name: member for name, member in methods.items() if name not in decorated}
    return {**plain, **base.__private_attributes__, **kept}


def copy_constants(base: type[BaseModel]) -> dict[str, Any]:
    """Return the class variables of ``base``, as field definitions."""
    names = sorted(base.__class_vars__ - BaseIOSchema.__class_vars__)
    return {name: (ClassVar, getattr(base, name)) for name in names if hasattr(base, name)}


def _methods(base: type[BaseModel]) -> dict[str, Any]:
    own_classes = [each for each in reversed(base.__mro__) if each not in (*BaseIOSchema.__mro__, Generic)]
    members = {name: member for each in own_classes for name, member in vars(each).items()}
    # Pydantic wraps model_post_init, and adds functions of its own, which it will do again for the copy.
    if "model_post_init" in members:
        members["model_post_init"] = inspect.unwrap(members["model_post_init"])
    return {
        name: member
        for name, member in members.items()
        if isinstance(member, _DESCRIPTORS)
        or (inspect.isfunction(member) and not is_pydantics(member) and member.__name__ != "__annotate__")
    }


def _without(info: Any, excluded: Set[str]) -> Any:
    """Return what a decorator said, less the excluded fields; None if it named no others."""
    if not hasattr(info, "fields"):
        return info
    remaining = tuple(name for name in info.fields if name not in excluded)
    return replace(info, fields=remaining) if remaining else None


def _require_portable(label: str, words: Set[str], excluded: Set[str]) -> None:
    if needed := sorted(words & excluded):
        raise DefinitionError(f"cannot exclude {needed[0]}, since {label} uses it")
    if "super" in words:
        raise DefinitionError(f"cannot copy {label} to a class that does not inherit from its own: it calls super()")


def _words_reached(start: str, base: type[BaseModel], methods: Mapping[str, Any]) -> set[str]:
    """Return the names and strings in a member's code, and in that of the methods and class variables it names."""
    pending, reached = [inspect.getattr_static(base, start)], {}
    while pending:
        value = pending.pop()
        if id(value) not in reached:
            reached[id(value)] = value
            names_a_member = isinstance(value, str) and (value in methods or value in base.__class_vars__)
            pending += [inspect.getattr_static(base, value, None)] if names_a_member else _parts(value)
    return {value for value in reached.values() if isinstance(value, str)}


def _parts(value: Any) -> list[Any]:
    if isinstance(value, tuple | list | Set | dict):
        return list(value)
    if isinstance(value, CodeType):
        return [*value.co_names, *value.co_consts]
    if inspect.isfunction(value):
        return [value.__code__, *inspect.getclosurevars(value).nonlocals.values()]
    if isinstance(value, _DESCRIPTORS):
        return [getattr(value, name) for name in ("__func__", "fget", "func") if hasattr(value, name)]
    return []
