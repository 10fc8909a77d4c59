"""``parse`` and ``try_parse``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.parsing.inputs import judge_input, normalise, raw_text
from atomic_schemas.parsing.job import Job, Mode, Verdict, refusal
from atomic_schemas.parsing.options import KeyMatching, UnknownKeys, fault_for, forbidden_repairs
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import shape_of, validator_of
from atomic_schemas.syntax.limits import LimitError

if TYPE_CHECKING:
    from typing_extensions import TypeForm

# Where a reply has faults of several kinds, the first of these names the refusal.
_CODES: tuple[ErrorCode, ...] = ("refused", "too_large", "no_answer", "truncated", "invalid", "ambiguous")


@dataclass(frozen=True, slots=True)
class _Parsed[T]:
    value: T
    repairs: tuple[Repair, ...]
    ok: Literal[True] = True
    error: None = None


@dataclass(frozen=True, slots=True)
class _Refused:
    error: ParseError
    ok: Literal[False] = False
    value: None = None
    repairs: tuple[Repair, ...] = ()


type ParseResult[T] = _Parsed[T] | _Refused
"""What ``try_parse`` returns: ``ok``, ``value``, ``repairs`` and ``error``. Testing ``ok`` narrows the others."""


class Options(TypedDict, total=False):
    mode: Mode
    context: Any
    keys: KeyMatching
    unknown_keys: UnknownKeys


@overload
def parse[T](reply: object, target: TypeForm[T], **options: Unpack[Options]) -> T: ...
@overload
def parse(reply: object, target: Any, **options: Unpack[Options]) -> Any: ...
def parse(
    reply: object,
    target: Any,
    *,
    mode: Mode = "repair",
    context: Any = None,
    keys: KeyMatching = "similar",
    unknown_keys: UnknownKeys = "drop",
) -> Any:
    """Return the value of type ``target`` that a model's reply plainly says.

    >>> parse("Sure! [1, '2', 3,]", list[int])
    [1, 2, 3]

    Args:
        reply: Text, bytes, decoded data, a ``Reply``, or a provider's response.
        target: Any type that Pydantic validates.
        mode: ``"repair"`` never guesses or loses data; ``"exact"`` refuses what needs any repair; ``"salvage"``
            also drops what is invalid or cut off.
        context: Passed to the target's validators, as in Pydantic.
        keys: How closely a key must match its field: ``"exact"``; ``"same"``, in any case and with any separator;
            or ``"similar"``, which also takes a plural or a one-letter typo.
        unknown_keys: Whether to ``"drop"`` an unrelated key, or to ``"refuse"`` the reply.

    Raises:
        ParseError: The reply does not hold exactly one valid answer.
    """
    return _run(reply, Job(shape_of(target), validator_of(target), mode, context), keys, unknown_keys).value


@overload
def try_parse[T](reply: object, target: TypeForm[T], **options: Unpack[Options]) -> ParseResult[T]: ...
@overload
def try_parse(reply: object, target: Any, **options: Unpack[Options]) -> ParseResult[Any]: ...
def try_parse(
    reply: object,
    target: Any,
    *,
    mode: Mode = "repair",
    context: Any = None,
    keys: KeyMatching = "similar",
    unknown_keys: UnknownKeys = "drop",
) -> ParseResult[Any]:
    """Do as ``parse`` does, but return the value with its repairs, or the error, instead of raising.

    >>> [repair.kind for repair in try_parse("[1, 2,]", list[int]).repairs]
    ['extra_comma']
    """
    job = Job(shape_of(target), validator_of(target), mode, context)
    try:
        verdict = _run(reply, job, keys, unknown_keys)
    except ParseError as error:
        return _Refused(error)
    return _Parsed(verdict.value, tuple(Repair(*note) for note in dict.fromkeys(verdict.notes)))


def _run(reply: object, job: Job, keys: KeyMatching, unknown_keys: UnknownKeys) -> Verdict:
    forbidden = forbidden_repairs(job.mode, keys, unknown_keys)
    try:
        reply = normalise(reply, job)
    except UnicodeDecodeError as error:
        problem = Problem((), f"The bytes are not valid {error.encoding} (at byte {error.start})")
        raise ParseError("invalid", [problem], raw_text(reply)) from None
    try:
        verdict = judge_input(reply, job)
    except LimitError as error:
        verdict = refusal("too_large", str(error))
    except ParseError as error:
        raise ParseError(error.code, error.problems, raw_text(reply)) from None
    if forbidden and not verdict.faults:
        verdict.faults = [fault_for(note) for note in verdict.notes if note[0] in forbidden]
    if verdict.faults:
        found = {code for code, _, _ in verdict.faults}
        problems = [Problem(path, message) for path, message in dict.fromkeys(fault[1:] for fault in verdict.faults)]
        raise ParseError(next(code for code in _CODES if code in found), problems, raw_text(reply))
    return verdict
