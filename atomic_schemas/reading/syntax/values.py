"""What the readers give: JSON's values, with numbers and unquoted words kept as they were spelled."""

from collections import deque
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field, fields, is_dataclass
from types import NoneType
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from atomic_schemas.display import Path, excerpt
from atomic_schemas.errors import ErrorCode
from atomic_schemas.repairs import Repair

type FaultKind = ErrorCode | Literal["missing"]

REPEATED_KEY = "This key is given twice, with different values"
_BLANKS = frozenset({"", "null", "none", "nil", "undefined", "n/a"})


class Number(str):
    """A number that is not a plain integer. Its spelling matters to a Decimal (``1.10``) and to text (``02134``)."""

    __slots__ = ()


class Word(str):
    """Unquoted text. It may name a choice, a number or a date, but is never taken as a string."""

    __slots__ = ()


class Fault(NamedTuple):
    """What stands in the way of an answer. If the reply is refused for it, the user sees it as a ``Problem``."""

    kind: FaultKind
    path: Path
    message: str

    @property
    def code(self) -> ErrorCode:
        return "invalid" if self.kind == "missing" else self.kind

    def under(self, path: Path) -> "Fault":
        """Return this fault of a value that stands at ``path``."""
        return Fault(self.kind, (*path, *self.path), self.message)


@dataclass(slots=True)
class Candidate:
    """A value found in a reply, which may be the answer."""

    value: Any = None
    start: int = 0
    end: int = 0
    repairs: list[Repair] = field(default_factory=list)
    fault: Fault | None = None
    """Why the value could not be read, if it could not; ``value`` then holds the part before the fault."""
    unclosed: list[Any] = field(default_factory=list)
    """The containers that were still open where the text ended, outermost first."""
    lacks_only_braces: bool = False
    """Nothing is unclosed but objects, and the last value is whole."""

    def repairs_under(self, path: Path) -> list[Repair]:
        """Return the repairs as they are if the value stands at ``path``."""
        return [Repair(each.kind, (*path, *each.path), each.detail) for each in self.repairs]


def same_value(first: Any, second: Any) -> bool:
    """Compare two values as JSON does: ``true`` is not ``1``, and ``1.5`` is not ``"1.5"``."""
    if type(first) is not type(second):
        return {type(first), type(second)} <= {int, float} and bool(first == second)
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(same_value(item, second[key]) for key, item in first.items())
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(same_value, first, second))
    return bool(first == second)


def value_at(data: Any, path: Path) -> Any:
    """Return what stands at ``path``, or None if nothing does."""
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def members_in(value: Any) -> dict[Any, Any]:
    """Return what a collection or a record holds, by position, key or name."""
    if isinstance(value, Mapping | BaseModel):
        # A model may have an ``__iter__`` of its own, or a field named ``keys``, which would mislead ``dict``.
        return dict(BaseModel.__iter__(value) if isinstance(value, BaseModel) else value)
    if is_dataclass(value):
        return {each.name: getattr(value, each.name, None) for each in fields(value)}
    return dict(enumerate(value)) if isinstance(value, list | tuple | deque | Set) else {}


def leaves_in(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield each single value in JSON data, after its path."""
    if not isinstance(data, dict | list):
        yield path, data
    for step, item in members_in(data).items():
        yield from leaves_in(item, (*path, step))


def is_blank(value: Any) -> bool:
    """Say whether ``value`` is text that stands for no value."""
    return isinstance(value, str) and value.strip().lower() in _BLANKS


def is_empty(value: Any) -> bool:
    """Say whether nothing is lost with ``value``."""
    return value is None or value in ("", [], {})


def show(value: Any) -> str:
    """Name a value briefly, for a message."""
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, bool | NoneType):
        return {True: "true", False: "false", None: "null"}[value]
    shown = excerpt(str(value))
    return shown[1:-1] if isinstance(value, Number | int | float) else shown
