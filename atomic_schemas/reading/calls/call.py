"""One tool call as the model made it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.repairs import Repair

ASK_FOR_NAMES = "Give the arguments by name, as a JSON object"


class Untyped(str):
    """A value that a dialect writes without quotes, so that only the tool's schema says whether ``3`` is text."""

    __slots__ = ()


type Written = dict[str, Any] | Untyped
"""Arguments that were read from text: by name, or one that has no name. Numbers keep their spelling."""


@dataclass(frozen=True, slots=True)
class Call:
    """A call, or an attempt at one.

    Attributes:
        arguments: JSON text, or the data that a provider gave. The tool's schema has yet to decide their types.
        fault: Why the call must not be run.
        written: What ``arguments`` are made from, for a call that was read from text.
        dialect: The name of its row in the table of dialects, if it has one.
        is_custom: It is a call of one of OpenAI's custom tools, whose results have a form of their own.
        other_keys: The remarks and provider's own fields that stand beside the arguments.
    """

    name: str = ""
    arguments: Any = field(default_factory=dict)
    id: str | None = None
    fault: ParseError | None = None
    repairs: tuple[Repair, ...] = ()
    written: Written | None = None
    dialect: str = ""
    is_custom: bool = False
    other_keys: tuple[str, ...] = ()

    def refused(self, code: ErrorCode, message: str) -> Self:
        return replace(self, fault=unreadable(message, code))

    def cut_off(self) -> Self:
        return replace(self, fault=cut_off())

    def repaired(self, repairs: Iterable[Repair]) -> Self:
        return replace(self, repairs=(*self.repairs, *repairs))

    @property
    def is_cut_off(self) -> bool:
        return self.fault is not None and self.fault.code == "truncated"


class ReadFromCall:
    """The base of a value that may have been made from a call, which is then read in its place."""

    @property
    def _original_call(self) -> Call | None:
        """The call as it was written, where ``3.10`` is not yet 3.1, unless the value has been changed since."""
        raise NotImplementedError


def unreadable(message: str, code: ErrorCode = "invalid") -> ParseError:
    return ParseError(code, [Problem((), message)])


def misshapen_call() -> Call:
    return Call(fault=unreadable('To call a tool, send just {"function": ..., "arguments": {...}}'))


def cut_off() -> ParseError:
    return unreadable("The call stops before its end", "truncated")
