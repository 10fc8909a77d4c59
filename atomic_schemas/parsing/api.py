"""``parse`` and ``try_parse``."""

from typing import Any

from typing_extensions import TypeForm

from atomic_schemas.errors import ParseError
from atomic_schemas.notation.locales import current_locale, using_locale
from atomic_schemas.parsing.fast_path import Unfitted, parse_clean
from atomic_schemas.parsing.options import (
    KeyMatching,
    ParseMode,
    Target,
    UnknownKeys,
    target_for,
)
from atomic_schemas.parsing.results import KeepsSpelling, Outcome, Parsed, ParseResult, Refused
from atomic_schemas.shapes import Record

# The body of every provider's response has one of these.
_BODY_KEYS = frozenset({"choices", "candidates", "output", "usage", "done", "finish_reason", "stop_reason"})


def parse[T](
    reply: object,
    target: TypeForm[T],
    *,
    mode: ParseMode | None = None,
    context: Any = None,
    keys: KeyMatching | None = None,
    unknown_keys: UnknownKeys | None = None,
    locale: str | None = None,
) -> T:
    """Return the value of type ``target`` that a model's reply plainly says.

    >>> parse("Sure! [1, '2', 3,]", list[int])
    [1, 2, 3]

    An option that is not given comes from the schema's ``parse_options``, if its class has them.

    Args:
        reply: Text, bytes, decoded data, a ``Reply``, or a provider's response.
        target: Any type that Pydantic validates.
        mode: ``"repair"``, the default, never guesses or loses data; ``"exact"`` refuses what needs any repair;
            ``"salvage"`` also drops what is invalid or cut off.
        context: Passed to the target's validators, as in Pydantic.
        keys: How closely a key must match its field: ``"exact"``; ``"same"``, the default, in any case, with any
            separator and in either number; or ``"similar"``, which also takes a one-letter typo.
        unknown_keys: Whether to ``"drop"`` a key that names no field, or to ``"refuse"`` the reply. By default it is
            refused if it may be meant for an unfilled field, and otherwise dropped.
        locale: How the reply writes numbers and dates, such as ``"de_DE"``. It settles ``"12.500"``,
            ``"04.03.2025"`` and the names of months.

    Raises:
        ParseError: The reply does not hold exactly one valid answer.
        DefinitionError: ``target`` is not a type that Pydantic validates.
    """
    value: T = outcome_of(reply, target_for(target, context, mode, keys, unknown_keys, locale)).value
    return value


def try_parse[T](
    reply: object,
    target: TypeForm[T],
    *,
    mode: ParseMode | None = None,
    context: Any = None,
    keys: KeyMatching | None = None,
    unknown_keys: UnknownKeys | None = None,
    locale: str | None = None,
) -> ParseResult[T]:
    """Do as ``parse`` does, but return the value with its repairs, or the error, instead of raising.

    >>> [repair.kind for repair in try_parse("[1, 2,]", list[int]).repairs]
    ['extra_comma']
    """
    wanted = target_for(target, context, mode, keys, unknown_keys, locale)
    try:
        outcome = outcome_of(reply, wanted)
    except ParseError as error:
        return Refused(error)
    repairs = outcome.repairs
    return Parsed(outcome.value, tuple(dict.fromkeys(repairs) if len(repairs) > 1 else repairs))


def outcome_of(reply: object, target: Target) -> Outcome:
    """Return the value with its data and its repairs, or raise the reply's ``ParseError``."""
    if target.locale is None and target.context is None:
        return _parse_by_either_path(reply, target)
    from atomic_schemas.sources.scope import holding  # Most programs have no sources.

    with using_locale(target.locale or current_locale()), holding(target.context):
        return _parse_by_either_path(reply, target)


def _parse_by_either_path(reply: object, target: Target) -> Outcome:
    found = parse_clean(reply, target) if type(reply) is str else None
    if type(found) is Outcome and not (target.forbidden and found.repairs) and not _may_be_a_body(found.data, target):
        return found
    # The slow path takes as long to import as Pydantic does, and a program may never need it.
    from atomic_schemas.parsing.inputs import parse_slowly

    outcome = parse_slowly(reply, target, found if type(found) is Unfitted else None)
    if isinstance(outcome.value, KeepsSpelling):
        outcome.value._keep_spelling(reply)
    return outcome


def _may_be_a_body(data: object, target: Target) -> bool:
    """Say whether a target that takes any keys may have taken a provider's response for the answer."""
    return type(target.shape) is not Record and type(data) is dict and not data.keys().isdisjoint(_BODY_KEYS)
