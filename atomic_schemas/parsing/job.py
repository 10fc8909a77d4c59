"""What one call of ``parse`` was asked for, and what comes of judging a value."""

from dataclasses import dataclass, field
from typing import Any, Literal

from atomic_schemas.errors import ErrorCode
from atomic_schemas.shapes import Shape
from atomic_schemas.syntax.values import Fault, Note

type Mode = Literal["exact", "repair", "salvage"]


@dataclass(slots=True)
class Job:
    shape: Shape
    validator: Any
    mode: Mode = "repair"
    context: Any = None
    may_have_reserved_keys: bool = True
    """False spares a walk over the value, where the text shows that it has none."""


@dataclass(slots=True)
class Verdict:
    """A validated value with its repairs, or the faults that stand in its way."""

    value: Any = None
    data: Any = None
    """What was handed to Pydantic."""
    notes: list[Note] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def refusal(code: ErrorCode, message: str) -> Verdict:
    return Verdict(faults=[(code, (), message)])
