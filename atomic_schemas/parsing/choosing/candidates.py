"""Each candidate by itself: whether it is a valid answer, and if not, whether it was meant as one."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from atomic_schemas.parsing.choosing import cues
from atomic_schemas.parsing.fitting import fit_value
from atomic_schemas.parsing.fitting.containers import list_wrapper_key
from atomic_schemas.parsing.fitting.keys import known_keys, match_keys
from atomic_schemas.parsing.fitting.wrappers import is_schema
from atomic_schemas.parsing.names import names_in_any_answer
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome
from atomic_schemas.parsing.salvage import drop_invalid, keep_complete
from atomic_schemas.parsing.validation import fit_and_validate
from atomic_schemas.reading.syntax.values import Candidate, Fault, Word, same_value
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Items, Record, Shape, is_scalar, only_field_shape, resolve, sole_member

_CUT_OFF = Fault("truncated", (), "The JSON stops before its end")


class ParsedCandidate(NamedTuple):
    candidate: Candidate
    outcome: Outcome

    @property
    def is_meant_as_answer(self) -> bool:
        return not (self.outcome.faults and _is_unrelated(self.outcome, self.candidate.value))


def parse_candidates(text: str, candidates: list[Candidate], target: Target) -> list[ParsedCandidate]:
    """Parse the candidates that are more than a part of the prose."""
    candidates = _join_items(text, _without_asides(text, _without_code(text, candidates, target), target), target)
    parsed = []
    for candidate in candidates:
        if cues.lacks_enclosing_brace(text, candidate):
            candidate = replace(candidate, fault=Fault("invalid", (), "The opening brace of the object is missing"))
        parsed.append(ParsedCandidate(candidate, parse_candidate(candidate, target)))
    return parsed


def parse_candidate(candidate: Candidate, target: Target) -> Outcome:
    if candidate.fault:
        return _unreadable(candidate, candidate.fault, target)
    value, repairs = candidate.value, list(candidate.repairs)
    lacks_only_closers = candidate.lacks_only_braces and _has_every_field(candidate.unclosed, target.shape)
    is_cut_off = bool(candidate.unclosed) and not lacks_only_closers
    if lacks_only_closers:
        repairs.append(Repair("missing_closer"))
    elif is_cut_off:
        if not target.salvage:
            return _unreadable(candidate, _CUT_OFF, target)
        value, loss = keep_complete(candidate)
        repairs.append(loss)
    outcome = fit_and_validate(value, target)
    if outcome.faults and target.salvage and not _is_unrelated(outcome, value):
        outcome = drop_invalid(outcome, target)
    if is_cut_off and (outcome.faults or not value):
        return _unreadable(candidate, _CUT_OFF, target)
    outcome.repairs = repairs + outcome.repairs
    return outcome


def _is_unrelated(outcome: Outcome, value: Any) -> bool:
    """Say whether a failed value has nothing to do with the target."""
    if outcome.is_no_answer:
        return True
    if not isinstance(value, list) or not value:
        return False
    if all(type(item) is Word for item in value):
        return True
    # Citations, or any other list none of whose items is even of the right kind.
    paths = (fault.path for fault in outcome.faults)
    failed = {path[-1] for path in paths if path and all(isinstance(step, str) for step in path[:-1])}
    return not any(isinstance(item, str) for item in value) and all(index in failed for index in range(len(value)))


def _unreadable(candidate: Candidate, fault: Fault, target: Target) -> Outcome:
    """Refuse a broken or cut-off value; what was read of it shows whether it was meant as the answer."""
    value = candidate.value
    attempt = fit_value(value, target.shape)
    outcome = Outcome(data=attempt.data, repairs=attempt.repairs, faults=attempt.faults)
    # A cut-off wrapper may not have come to the fields yet.
    may_be_wrapper = len(candidate.unclosed) > 1 and not is_schema(value)
    if value and _is_unrelated(outcome, value) and not may_be_wrapper:
        outcome.faults = [fault, Fault("no_answer", (), "What there is of it is not an answer")]
    else:
        outcome.faults = [fault]
    return outcome


def _has_every_field(unclosed: list[Any], shape: Shape) -> bool:
    """Say whether nothing more could have been coming in any of the unclosed objects."""
    for members, child in zip(unclosed, [*unclosed[1:], None], strict=True):
        record = sole_member(resolve(shape))
        if not isinstance(record, Record) or isinstance(record.extras, Shape):
            return False
        matches = match_keys(members, record)
        if {fields[0] for fields in matches.values() if len(fields) == 1} != set(record.fields):
            return False
        if child is not None:
            fields = matches.get(next(key for key, item in members.items() if item is child))
            if not fields:
                return False
            shape = fields[0].shape
    return True


def _without_code(text: str, candidates: list[Candidate], target: Target) -> list[Candidate]:
    """Leave out the code and mathematics in sentences: values that name none of the fields, beside one that does."""
    if len(candidates) < 2 or (names := names_in_any_answer(target.shape)) is None:
        return candidates
    is_named = [names.search(text, each.start, each.end) is not None for each in candidates]
    if not any(is_named):
        return candidates
    # The last value may have been cut off before it came to a name.
    is_named[-1] |= bool(candidates[-1].unclosed)
    return [each for each, named in zip(candidates, is_named, strict=True) if named or not cues.is_inline(text, each)]


def _without_asides(text: str, candidates: list[Candidate], target: Target) -> list[Candidate]:
    """Leave out the citations and empty brackets in the prose, unless the prose gives one as its only answer."""

    def is_aside(candidate: Candidate) -> bool:
        is_unwanted_list = type(candidate.value) is list and is_scalar(target.shape)
        is_code_or_citation = cues.is_common_in_prose(candidate) or cues.is_subscript(text, candidate)
        return (is_unwanted_list or is_code_or_citation) and cues.is_inline(text, candidate)

    def may_contradict(aside: Candidate) -> bool:
        # "The result is [2, 3]" may contradict another list.
        return bool(len(aside.value) > 1 or aside.unclosed) and cues.is_introduced(text, aside)

    if all(map(is_aside, candidates)):
        return [each for each in candidates if cues.is_introduced(text, each)]
    return [each for each in candidates if not is_aside(each) or may_contradict(each)]


def _join_items(text: str, candidates: list[Candidate], target: Target) -> list[Candidate]:
    """Make one list of objects that follow one another where a list is wanted."""
    items = [each for each in candidates if _is_item(each, target)] if len(candidates) > 1 else []
    if len(items) < 2 or not all(cues.are_adjacent(text, *pair) for pair in pairwise(items)):
        return candidates
    values = [each.value for each in items]
    joined = Candidate(values, items[0].start, items[-1].end, [Repair("wrapped", (), "objects one after another")])
    for index, item in enumerate(items):
        joined.repairs += item.repairs_under((index,))
        if item.fault and not joined.fault:
            joined.fault = item.fault.under((index,))
        if item.unclosed and item is not items[-1]:
            joined.fault = Fault("truncated", (index,), "This object stops before its end")
    if items[-1].unclosed:
        joined.unclosed = [values, *items[-1].unclosed]
    elif cues.promises_more(text, items[-1]):
        joined.unclosed = [values]
    if all(same_value(values[0], other) for other in values[1:]):
        joined.fault = Fault("ambiguous", (), "The same object is repeated: it could be one item or several")
    kept = [each for each in candidates if not joined.start <= each.start < joined.end]
    return sorted([*kept, joined], key=lambda each: each.start)


def _is_item(candidate: Candidate, target: Target) -> bool:
    value, shape = candidate.value, sole_member(target.shape)
    if type(value) is not dict or is_schema(value):
        return False
    if (
        isinstance(shape, Record)
        and isinstance(only := only_field_shape(shape), Items)
        and not known_keys(value, shape)
    ):
        shape = only
    return isinstance(shape, Items) and shape.rest is not None and list_wrapper_key(value, shape, ()) is None
