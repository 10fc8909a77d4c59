"""What comes of parsing: the ``Outcome`` that passes between the stages, and the ``ParseResult`` that users get."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import ErrorDetails

from atomic_schemas.display import Path
from atomic_schemas.errors import ErrorCode, ParseError, Problem, message_of
from atomic_schemas.reading.syntax.values import Fault
from atomic_schemas.repairs import Repair, RepairKind


@dataclass(slots=True)
class Outcome:
    """A validated value with its repairs, or the faults that stand in its way."""

    value: Any = None
    data: Any = None
    """What was handed to Pydantic."""
    repairs: list[Repair] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    details: dict[Path, ErrorDetails] | None = None
    """Pydantic's own errors, by the paths of their faults."""

    def problem_for(self, fault: Fault) -> Problem:
        return Problem(fault.path, fault.message, (self.details or {}).get(fault.path))

    def has_repair(self, *kinds: RepairKind) -> bool:
        return any(repair.kind in kinds for repair in self.repairs)

    @property
    def is_no_answer(self) -> bool:
        """Say whether the value was not even meant as an answer."""
        return any(fault.kind == "no_answer" for fault in self.faults)


class KeepsSpelling:
    """The base of a result that passes a part of the reply on unparsed, and so needs it as it was spelled."""

    def _keep_spelling(self, reply: object) -> None:
        """``parse`` calls this with the reply, since validation has made floats of ``1.10`` and of longer numbers."""
        raise NotImplementedError


def breaks_a_rule(problem: Problem) -> bool:
    """Say whether the value is there and of the right kind, so that only a constraint or a validator objects to it."""
    details = problem._details
    return details is not None and details["type"] != "missing" and message_of(details) == problem.message


def place_of(problem: Problem) -> Path:
    """Return the place that a problem puts in doubt. For a key that cannot just be dropped, that is its object."""
    return problem.path[:-1] if problem.message.startswith("Unknown key;") else problem.path


def refusal(code: ErrorCode, message: str) -> Outcome:
    return Outcome(faults=[Fault(code, (), message)])


@dataclass(frozen=True, slots=True)
class Parsed[T]:
    value: T
    repairs: tuple[Repair, ...]
    ok: Literal[True] = True
    error: None = None

    def __bool__(self) -> Literal[True]:
        return True

    def __repr__(self) -> str:
        return f"ParseResult(ok=True, value={self.value!r}, repairs={self.repairs!r})"


@dataclass(frozen=True, slots=True)
class Refused:
    error: ParseError
    ok: Literal[False] = False
    value: None = None
    repairs: tuple[Repair, ...] = ()

    def __bool__(self) -> Literal[False]:
        return False

    def __repr__(self) -> str:
        return f"ParseResult(ok=False, error={self.error!r})"


type ParseResult[T] = Parsed[T] | Refused
"""What ``try_parse`` returns: ``ok``, ``value``, ``repairs`` and ``error``. ``if result:`` narrows their types."""
