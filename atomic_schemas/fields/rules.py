"""Rules across the fields of one model, each a single line in the class body.

A rule is an ordinary after model validator. Subclasses inherit it, and replace it by reusing its attribute name.
"""

from collections.abc import Callable
from datetime import datetime, time
from enum import Enum

from pydantic import BaseModel, model_validator
from pydantic_core import to_json
from typing_extensions import Format, get_annotations

from atomic_schemas.errors import DefinitionError


def ordered(first: str, second: str, *, allow_equal: bool = True) -> object:
    """Return a rule that the field ``second`` is not below the field ``first``. It passes if either is None.

    Example::

        class Budget(BaseModel):
            low: int
            high: int
            _in_order = ordered("low", "high")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """

    def check(model: BaseModel) -> None:
        low, high = getattr(model, first), getattr(model, second)
        if low is None or high is None:
            return
        if {_has_time_zone(low), _has_time_zone(high)} == {True, False}:
            raise ValueError(
                f"give a time zone for both {_key(model, first)} and {_key(model, second)}, or for neither"
            )
        if not (low <= high if allow_equal else low < high):
            raise ValueError(
                f"{_key(model, second)} ({_show(high)}) must be {_relation(low, allow_equal=allow_equal)} "
                f"{_key(model, first)} ({_show(low)})"
            )

    return _as_validator("ordered", (first, second), check)


def exactly_one_of(first: str, second: str, *others: str) -> object:
    """Return a rule that one of the named fields has a value and the rest are None.

    Only None counts as no value: 0, False and an empty string are values.

    Example::

        class Contact(BaseModel):
            email: Email | None = None
            phone: str | None = None
            _one_channel = exactly_one_of("email", "phone")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """
    names = (first, second, *others)

    def check(model: BaseModel) -> None:
        given = [name for name in names if getattr(model, name) is not None]
        if len(given) != 1:
            choices = ", ".join(_key(model, name) for name in names)
            found = " and ".join(_key(model, name) for name in given) or "none"
            raise ValueError(f"give exactly one of {choices} and leave the rest null; got {found}")

    return _as_validator("exactly_one_of", names, check)


def required_if(field: str, *, when: str, equals: object) -> object:
    """Return a rule that ``field`` is not None whenever the field ``when`` has the value ``equals``.

    An enum member may be given as itself or as its value.

    Example::

        class Review(BaseModel):
            status: Literal["approved", "rejected"]
            reason: NonBlankText | None = None
            _explained = required_if("reason", when="status", equals="rejected")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """

    def check(model: BaseModel) -> None:
        if getattr(model, field) is None and _plain(getattr(model, when)) == _plain(equals):
            raise ValueError(f"{_key(model, field)} is required when {_key(model, when)} is {_show(equals)}")

    return _as_validator("required_if", (field, when), check)


class _Rule:
    """A validator that is an object, not a function, so that Python tells it which class it is put in."""

    def __init__(self, name: str, field_names: tuple[str, ...], check: Callable[[BaseModel], None]) -> None:
        self.__name__ = name  # Pydantic labels a validator with this, as it would a function.
        self.field_names = field_names
        self.check = check

    def __set_name__(self, owner: type, attribute: str) -> None:
        known = _declared_fields(owner)
        for name in self.field_names:
            if name not in known:
                raise DefinitionError(
                    f"{self.__name__}() names {name!r}, which is not a field of {owner.__name__}; "
                    f"its fields are: {', '.join(known)}"
                )

    def __call__(self, model: BaseModel) -> BaseModel:
        self.check(model)
        return model


def _as_validator(rule_name: str, field_names: tuple[str, ...], check: Callable[[BaseModel], None]) -> object:
    if len(set(field_names)) < len(field_names):
        raise DefinitionError(f"{rule_name}() names a field twice: {', '.join(field_names)}")
    return model_validator(mode="after")(_Rule(rule_name, field_names, check))


def _declared_fields(owner: type) -> list[str]:
    # The class is still being built, so model_fields is not filled in and forward references may not resolve yet.
    classes = [cls for cls in reversed(owner.__mro__) if cls is not BaseModel]
    names = (name for cls in classes for name in get_annotations(cls, format=Format.FORWARDREF))
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def _key(model: BaseModel, name: str) -> str:
    """Return the key under which the writer of the data knows a field."""
    field = getattr(type(model), "__pydantic_fields__", {}).get(name)
    alias = getattr(field, "validation_alias", None)
    return alias if isinstance(alias, str) else name


def _has_time_zone(value: object) -> bool | None:
    return value.utcoffset() is not None if isinstance(value, datetime | time) else None


def _relation(value: object, *, allow_equal: bool) -> str:
    if hasattr(value, "isoformat"):
        return "the same as or after" if allow_equal else "after"
    return "at least" if allow_equal else "greater than"


def _plain(value: object) -> object:
    return value.value if isinstance(value, Enum) else value


def _show(value: object) -> str:
    return to_json(value, fallback=str).decode()
