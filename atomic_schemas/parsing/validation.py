"""The last word on every value is Pydantic's, with the user's own validators."""

from collections.abc import Container, Iterable, Sequence
from functools import partial
from types import NoneType
from typing import Any

from pydantic_core import ErrorDetails, PydanticSerializationError, ValidationError, to_json

from atomic_schemas.display import Path
from atomic_schemas.errors import locate_error, message_of
from atomic_schemas.parsing.damage import damage_in, may_be_damaged
from atomic_schemas.parsing.fitting import fit_value
from atomic_schemas.parsing.fitting.keys import key_index
from atomic_schemas.parsing.fitting.walk import ABSENT, NEEDS_A_VALIDATOR, Attempt, ChosenRecord, Offer
from atomic_schemas.parsing.offers import Validate, comparable, ignored, misread_decimals, prefixes, rejected, replaced
from atomic_schemas.parsing.options import DoubtfulItems, Target
from atomic_schemas.parsing.results import Outcome
from atomic_schemas.parsing.union_cost import has_costly_union, is_too_costly
from atomic_schemas.reading.syntax.limits import LimitError
from atomic_schemas.reading.syntax.values import Fault, FaultKind
from atomic_schemas.shapes import Items, Record, Shape, knows_every_key, sole_member

# Each round runs the user's validators again, so there are only so many; the last one offers them nothing.
_OFFER_ROUNDS = 6


def fit_and_validate(value: Any, target: Target) -> Outcome:
    """Fit ``value`` and validate it.

    A before or wrap validator gets the raw value first. Only what it rejects or ignores is repaired, a round later.
    """
    if knows_every_key(target.shape):
        return _run_round(value, target, ())[1]
    check = partial(validate, target=target)
    declined: set[Path] = set()
    for _ in range(_OFFER_ROUNDS):
        attempt, outcome = _run_round(value, target, declined)
        if not (unwanted := _unwanted(attempt.offers, outcome, check)):
            break
        # What holds a declined value cannot go as it was written either.
        declined.update(prefix for offer in unwanted for prefix in prefixes(offer.path))
    else:
        outcome = _run_round(value, target, None)[1]
    if outcome.repairs and not outcome.faults:
        outcome.faults = misread_decimals(value, outcome, check)
    return outcome


def _unwanted(offers: list[Offer], outcome: Outcome, check: Validate) -> list[Offer]:
    if not outcome.faults:
        return ignored(offers, outcome, check)
    # With no result to compare, nothing shows that a validator wanted what Pydantic would misread.
    return rejected(offers, outcome.faults) or [each for each in offers if each.stand_in is not NEEDS_A_VALIDATOR]


def validate(data: Any, target: Target, chosen_records: Sequence[ChosenRecord] = ()) -> Outcome:
    """Validate fitted data. It goes as JSON, since strict models reject JSON-shaped Python data."""
    try:
        text = to_json(data)
    except (PydanticSerializationError, UnicodeError):
        fault = Fault("invalid", (), "A key is not valid Unicode, or the value is nested too deeply")
        return Outcome(data=data, faults=list(damage_in(data, target.shape)) or [fault])
    if has_costly_union(target.shape) and is_too_costly(data, target.shape, len(text)):
        raise LimitError("It is nested too deeply for a union that has no discriminator")
    try:
        outcome = Outcome(_validate_json(text, target), data)
    except ValidationError as error:
        outcome = _refusal(error, data, dict(chosen_records))
    if may_be_damaged(text) and not _is_mended(outcome, target):
        outcome.faults[:0] = damage_in(data, target.shape)
    return outcome


def _validate_json(text: bytes, target: Target) -> Any:
    """Fitting has left no unknown key, so "forbid" only stops a union from choosing a member that would drop one."""
    if knows_every_key(target.shape):
        try:
            return target.validator.validate_json(text, extra="forbid", context=target.context)
        except ValidationError as error:
            # If that is the only objection, it is to a key in one of the schema's own defaults.
            if any(each["type"] != "extra_forbidden" for each in error.errors()):
                raise
    return target.validator.validate_json(text, context=target.context)


def _is_mended(outcome: Outcome, target: Target) -> bool:
    """Say whether the user's validators have left no damaged text in the result."""
    if outcome.faults or not target.shape.runs_code:
        return False
    return not any(damage_in(comparable(outcome.value), target.shape))


def _run_round(value: Any, target: Target, declined: Container[Path] | None) -> tuple[Attempt, Outcome]:
    attempt = fit_value(value, target.shape, target, declined=declined)
    failed = {fault.path for fault in attempt.faults}
    outcome = Outcome(data=attempt.data) if () in failed else validate(attempt.data, target, attempt.chosen_records)
    outcome.repairs = attempt.repairs
    if failed:
        outcome.faults = _joined_faults(attempt.faults, outcome)
    return attempt, outcome


def _joined_faults(found: list[Fault], outcome: Outcome) -> list[Fault]:
    """Pydantic would only repeat what fitting found, but a validator may have more to say."""
    failed, details = {fault.path for fault in found}, outcome.details or {}
    explained = {path for path, error in details.items() if error["type"] == "value_error"} & failed
    # An error inside a value that has no parts shows that a validator took its form, as it takes "$5" for an object.
    taken = {path for path in explained if len(details[path]["loc"]) > len(path)}
    others = [each for each in outcome.faults if each.path in explained or failed.isdisjoint(prefixes(each.path))]
    return [each for each in found if each.path not in taken or each.kind != "invalid"] + others


def prune(data: Any, paths: Iterable[Path]) -> Any:
    """Return a copy of ``data`` without what lies at ``paths``."""
    return replaced(data, dict.fromkeys(paths, ABSENT))


def _refusal(refused: ValidationError, data: Any, chosen: dict[Path, str]) -> Outcome:
    """Turn Pydantic's errors into faults, leaving out those of union members that were not meant."""
    wanted: dict[Fault, ErrorDetails] = {}
    others: dict[Fault, ErrorDetails] = {}
    for error in refused.errors():
        path, labels = locate_error(error, data)
        is_meant = all(at not in chosen or chosen[at] in label for at, label in labels)
        (wanted if is_meant else others)[Fault(_kind_of(error, path), path, message_of(error))] = _portable(error)
    covered = {prefix for fault in wanted for prefix in prefixes(fault.path) if prefix in chosen}
    wanted |= {fault: error for fault, error in others.items() if covered.isdisjoint(prefixes(fault.path))}
    return Outcome(data=data, faults=list(wanted), details={fault.path: wanted[fault] for fault in reversed(wanted)})


def _portable(error: ErrorDetails) -> ErrorDetails:
    """Return an error that can go to another process, which a validator's own objects and exceptions may not."""
    if type(error["input"]) not in (dict, list, str, int, float, bool, NoneType):
        error["input"] = repr(error["input"])
    if "error" in (context := error.get("ctx", {})):
        context["error"] = str(context["error"])
    return error


def _kind_of(error: ErrorDetails, path: Path) -> FaultKind:
    is_too_deep = error["type"] in ("json_invalid", "recursion_loop") and not path
    return "too_large" if is_too_deep else "missing" if error["type"] == "missing" else "invalid"


def mark_doubtful_items(value: Any, data: Any, shape: Shape, error: ValidationError) -> DoubtfulItems:
    """Find the items of ``value`` that ``error`` is about, and replace the others with their plain ``data``."""
    doubtful: DoubtfulItems = {}
    lists = {}
    for each in error.errors(include_url=False, include_context=False, include_input=False):
        spelled, plain, at = value, data, sole_member(shape)
        # A union's label ends the way, so every list below one is fitted whole.
        for step in each["loc"]:
            if isinstance(at, Items) and at.rest and not at.prefix and type(spelled) is list and type(step) is int:
                doubtful.setdefault((id(spelled), at), set()).add(step)
                lists[id(spelled), at] = spelled, plain
                at = sole_member(at.rest)
            elif isinstance(at, Record) and type(spelled) is dict and step in spelled and step in key_index(at).by_key:
                at = sole_member(key_index(at).by_key[str(step)].shape)
            else:
                break
            spelled, plain = spelled[step], plain[step]
    for key, (spelled, plain) in lists.items():
        kept = {index: spelled[index] for index in doubtful[key]}
        spelled[:] = plain
        for index, item in kept.items():
            spelled[index] = item
    return doubtful
