"""``parse`` and ``try_parse``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from atomic_schemas.errors import ParseError
from atomic_schemas.parsing.fast_path import judge_clean
from atomic_schemas.parsing.job import Job, Mode, Verdict
from atomic_schemas.parsing.options import KeyMatching, UnknownKeys, forbidden_repairs
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import shape_of, validator_of

if TYPE_CHECKING:
    from typing_extensions import TypeForm


@dataclass(frozen=True, slots=True)
class _Parsed[T]:
    value: T
    repairs: tuple[Repair, ...]
    ok: Literal[True] = True
    error: None = None

    def __bool__(self) -> Literal[True]:
        return True


@dataclass(frozen=True, slots=True)
class _Refused:
    error: ParseError
    ok: Literal[False] = False
    value: None = None
    repairs: tuple[Repair, ...] = ()

    def __bool__(self) -> Literal[False]:
        return False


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


def check_options(options: Options) -> None:
    """Raise now what ``parse`` would raise later for a mistaken option."""
    try_parse("0", int, **options)


def _run(reply: object, job: Job, keys: KeyMatching, unknown_keys: UnknownKeys) -> Verdict:
    forbidden = forbidden_repairs(job.mode, keys, unknown_keys)
    verdict = judge_clean(reply, job) if type(reply) is str else None
    if verdict and not (forbidden and verdict.notes):
        return verdict
    # The slow path takes as long to import as Pydantic does, and a program may never need it.
    from atomic_schemas.parsing.slow_path import judge_or_raise

    return judge_or_raise(reply, job, forbidden)
