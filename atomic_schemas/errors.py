"""Our errors, chiefly a refused reply and a mistake in the program's own definitions, and Pydantic's in our terms."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, cast

from pydantic import PydanticUndefinedAnnotation, PydanticUserError, ValidationError
from pydantic_core import ErrorDetails, PydanticSerializationError, SchemaError

from atomic_schemas.display import Path, at_path, printable
from atomic_schemas.repairs import Repair

type ErrorCode = Literal["no_answer", "truncated", "ambiguous", "invalid", "refused", "too_large"]
type UnionLabels = tuple[tuple[Path, str], ...]

# What went wrong, and what the model should do about it.
_WORDING: dict[ErrorCode, tuple[str, str]] = {
    "no_answer": ("holds no answer", "Reply with the answer itself as JSON, not with prose or the schema."),
    "truncated": ("was cut off", "Send the complete JSON again, shorter if need be."),
    "ambiguous": ("can be read in more than one way", "Send exactly one answer, as valid JSON."),
    "invalid": ("does not fit the schema", "Correct this and send the complete JSON again."),
    "refused": ("was a refusal", "Answer as JSON if you can."),
    "too_large": ("is too large", "Send a smaller answer."),
}
# A thousand bad list items teach a reader nothing that the first few do not.
_PROBLEMS_SHOWN = 10
# Each step of a location that may be a key or a label doubles its readings.
_READINGS_TRIED = 64


class AtomicSchemasError(Exception):
    """The root of every error that this library defines."""


class DefinitionError(AtomicSchemasError, TypeError, ValueError):
    """A schema, tool or pipeline is defined wrongly. It is the programmer's to mend, and no new reply will help."""


@dataclass(frozen=True, slots=True)
class Problem:
    """One reason for a refusal, and the place in the answer where it lies."""

    path: Path
    message: str
    _details: ErrorDetails | None = field(default=None, repr=False, compare=False)
    """Pydantic's own error for this place, if it had one."""

    def __str__(self) -> str:
        return at_path(self.path, self.message)


class ParseError(AtomicSchemasError, ValueError):
    """A reply did not plainly hold one valid answer.

    Attributes:
        code: The kind of failure; stable, for programs.
        problems: Every problem found, each with its path.
        text: The reply as it was received.
        data: The answer as far as it was read, as plain data that is repaired but not validated. The problems' paths
            point into it. It is None if there was no one answer to read.
    """

    _repairs: tuple[Repair, ...] = ()
    """What was changed on the way to ``data``."""

    def __init__(self, code: ErrorCode, problems: Iterable[Problem] = (), text: str = "", data: Any = None) -> None:
        self.code = code
        self.problems = tuple(problems)
        self.text = text
        self.data = data
        super().__init__(code, self.problems)

    def __str__(self) -> str:
        return "\n".join([f"The reply {_WORDING[self.code][0]} ({self.code}).", *self._problem_lines()])

    def feedback(self) -> str:
        """Return a short message that tells the model what to correct."""
        fault, request = _WORDING[self.code]
        return "\n".join([f"Your reply {fault}.", *self._problem_lines(), request])

    def errors(
        self, *, include_url: bool = True, include_context: bool = True, include_input: bool = True
    ) -> list[ErrorDetails]:
        """Return the problems as ``ValidationError.errors`` would, with the same arguments.

        ``type``, ``input`` and ``ctx`` are Pydantic's where it refused the same place. Elsewhere ``type`` is this
        error's ``code``, and ``input`` is the reply's text.
        """
        is_wanted = {"url": include_url, "ctx": include_context, "input": include_input}
        errors = (self._as_pydantic(each) for each in self.problems or [Problem((), str(self))])
        return [cast(ErrorDetails, {k: v for k, v in each.items() if is_wanted.get(k, True)}) for each in errors]

    def error_count(self) -> int:
        """Return the length of ``errors()``."""
        return len(self.problems) or 1

    def _as_pydantic(self, problem: Problem) -> dict[str, Any]:
        details = problem._details or {"type": self.code, "input": self.text}
        return {**details, "loc": problem.path, "msg": problem.message}

    def _problem_lines(self) -> list[str]:
        lines = [f"- {problem}" for problem in self.problems[:_PROBLEMS_SHOWN]]
        if (hidden := len(self.problems) - _PROBLEMS_SHOWN) > 0:
            lines.append(f"- and {hidden} more")
        return lines


def message_of(error: ErrorDetails) -> str:
    """Return the message of one of Pydantic's errors, less the words that it puts before a validator's own."""
    return error["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")


def problems_of(error: ValidationError) -> list[Problem]:
    """Return Pydantic's errors as problems."""
    return [Problem(each["loc"], message_of(each)) for each in error.errors(include_url=False, include_input=False)]


def locate_error(error: ErrorDetails, data: Any) -> tuple[Path, UnionLabels]:
    """Split an error's location into its path in ``data``, and the labels of union members, each with its place."""
    steps = error["loc"]
    absent = steps[-1:] if error["type"] == "missing" else ()
    if absent and isinstance(absent[0], int) and isinstance(data, dict) and steps[0] not in data:
        return steps, ()  # An alias that is a path, of which nothing is there.
    # A label can be spelled like a key, so the reading that leads to the refused value is taken.
    # If a validator has changed that value, none does, and the likeliest stands.
    likeliest = None
    for path, labels, value in islice(_readings(data, steps[: len(steps) - len(absent)], (), ()), _READINGS_TRIED):
        if value == error["input"]:
            return (*path, *absent), labels
        likeliest = likeliest or ((*path, *absent), labels)
    return likeliest or (steps, ())


def _readings(data: Any, steps: Path, path: Path, labels: UnionLabels) -> Iterator[tuple[Path, UnionLabels, Any]]:
    """Yield each way to take ``steps`` as keys and labels, the likeliest first, with the value that it leads to."""
    if not steps:
        yield path, labels, data
        return
    step, rest = steps[0], steps[1:]
    as_label = _readings(data, rest, path, (*labels, (path, str(step))))
    if has_entry(data, step):
        # In {"type": "text", "text": "Hi"}, the first step of ("text", "text") is the member's tag.
        if rest and has_entry(data, rest[0]) and not isinstance(data[step], dict | list | tuple):
            yield from as_label
        yield from _readings(data[step], rest, (*path, step), labels)
    yield from as_label


def has_entry(data: Any, step: str | int) -> bool:
    """Say whether ``step`` is a key or a position of ``data``."""
    if isinstance(data, dict):
        return step in data
    return isinstance(step, int) and isinstance(data, list | tuple) and 0 <= step < len(data)


def one_line(problems: Iterable[Problem]) -> str:
    """Return ``problems`` as one printable line."""
    return "; ".join(map(str, problems))


@contextmanager
def defining(subject: str) -> Iterator[None]:
    """Turn Pydantic's refusal of a type into a ``DefinitionError`` that starts with ``subject``."""
    try:
        yield
    except DefinitionError:
        raise
    except (
        TypeError,
        PydanticUserError,
        PydanticUndefinedAnnotation,
        PydanticSerializationError,
        SchemaError,
    ) as error:
        raise DefinitionError(f"{printable(subject)}: {cause_of(error)}") from error


def require_count(name: str, value: object, *, least: int) -> None:
    """Raise ``DefinitionError`` unless the option ``name`` is a whole number of at least ``least``."""
    if type(value) is not int or value < least:
        raise DefinitionError(f"{name} must be a whole number, at least {least}, not {value!r}")


def cause_of(error: Exception) -> str:
    """Return an error's first paragraph on one printable line. Pydantic follows that with advice and a link."""
    return printable(" ".join(str(error).partition("\n\n")[0].split()))
