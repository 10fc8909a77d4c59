"""What passes between two stages: a success or a failure, and as much of it as a `Joint` lets through."""

import inspect
from collections.abc import Iterable, Mapping
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Never, TypeAliasType, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel

from atomic_schemas.catalog import Result, ToolErrorSchema
from atomic_schemas.checks.compatibility.handover import read_shape
from atomic_schemas.checks.compatibility.wording import type_text
from atomic_schemas.display import did_you_mean, printable
from atomic_schemas.errors import DefinitionError

type Renames = Mapping[str, str | None]


class Joint:
    """Says what happens to the fields of a stage's output in a `Pipeline`.

    Example::

        Pipeline(search, Joint(rename={"results": "documents"}, drop=["took_ms"]), summarize)

    Args:
        pick: The one field of a model to hand on, in place of the whole. It comes before ``rename`` and ``drop``.
        rename: A new key for a key of the earlier stage's output. Two keys may be swapped.
        drop: Keys that are left out on purpose, and so are not reported as lost.

    Raises:
        DefinitionError: A key is not text, or is both renamed and dropped.
    """

    def __init__(
        self, *, pick: str | None = None, rename: Mapping[str, str] | None = None, drop: Iterable[str] = ()
    ) -> None:
        renamed, dropped = dict(rename or {}), [drop] if isinstance(drop, str) else list(drop)
        keys = ("" if pick is None else pick, *renamed, *renamed.values(), *dropped)
        if others := [key for key in keys if not isinstance(key, str)]:
            raise DefinitionError(f"a Joint names fields by their keys, which {others[0]!r} is not")
        if both := [key for key in dropped if key in renamed]:
            raise DefinitionError(f"a Joint cannot both rename and drop {both[0]!r}")
        self._pick = pick
        self._renames: Renames = {**renamed, **dict.fromkeys(dropped)}

    def _gives(self, output_type: Any) -> Any:
        """Return the type that is handed on, before any renaming. Raises ``DefinitionError``."""
        if self._pick is None:
            return output_type
        return union_of(_field_type(each, self._pick) for each in alternatives_of(success_of(output_type)))

    def _carry(self, output: Any) -> Any:
        return output if self._pick is None else getattr(unwrapped(output), self._pick)

    @property
    def _edits(self) -> list[str]:
        renames = [f"drop {old}" if new is None else f"{old} as {new}" for old, new in self._renames.items()]
        return renames if self._pick is None else [f"pick {self._pick}", *renames]


def text_of(target: Any) -> str:
    return target.__name__ if _is_subclass(target, object) else type_text(read_shape(target, "type"))


def alternatives_of(target: Any) -> list[Any]:
    """Return the alternatives that a type allows. Each value of a ``Literal`` is one, and ``Never`` has none."""
    origin, arguments = get_origin(target), get_args(target)
    if isinstance(target, TypeAliasType):
        return alternatives_of(target.__value__)
    if isinstance(origin, TypeAliasType) and len(arguments) == 1:
        with suppress(TypeError):  # Its value has no place for the argument.
            return alternatives_of(origin.__value__[arguments])
    if origin in (Union, UnionType):
        return [member for each in arguments for member in alternatives_of(each)]
    if origin is Literal:
        return [Literal[each] for each in arguments]
    if origin is Annotated and (len(alternatives_of(arguments[0])) > 1 or failures_in(arguments[0])):
        return alternatives_of(arguments[0])
    return [] if target is Never else [NoneType if target is None else target]


def union_of(types: Iterable[Any]) -> Any:
    members = tuple(types)
    return Union[members] if members else Never  # noqa: UP007 (the members are known only at run time)


def success_of(target: Any) -> Any:
    """Return what is left of a type when nothing failed: ``X``, for ``X | ToolErrorSchema`` or ``Result[X]``."""
    members = alternatives_of(target)
    successes = [success for each in members for success in _successes_in(each)]
    return target if successes == members else union_of(successes)


def unwrapped(success: Any) -> Any:
    """Return a value as one of the type that `success_of` gives."""
    return success.value if is_wrapper(type(success)) else success


def is_wrapper(target: Any) -> bool:
    """A subclass of ``Result`` that adds a field is more than a wrapper, and is handed on whole."""
    return _is_subclass(target, Result) and target.model_fields.keys() == Result.model_fields.keys()


def failures_in(target: Any) -> list[Any]:
    """Return the members of a type that can hold a failure."""
    return [each for each in alternatives_of(target) if _is_subclass(each, ToolErrorSchema | Result)]


def _successes_in(member: Any) -> list[Any]:
    if is_wrapper(member):
        return [each for each in alternatives_of(_field_type(member, "value")) if each is not NoneType]
    return [] if _is_subclass(member, ToolErrorSchema) else [member]


def _field_type(record: Any, name: str) -> Any:
    if not _is_subclass(record, BaseModel):
        raise DefinitionError(printable(f"{text_of(record)} is no Pydantic model, so pick {name} in a function"))
    if name not in (fields := record.model_fields):
        raise DefinitionError(printable(f"{text_of(record)} gives no field {name}{did_you_mean(name, fields)}"))
    annotation = fields[name].rebuild_annotation()
    return Any if any(isinstance(each, TypeVar) for each in alternatives_of(annotation)) else annotation


def _is_subclass(target: Any, base: Any) -> bool:
    return inspect.isclass(target) and target is not NoneType and issubclass(target, base)
