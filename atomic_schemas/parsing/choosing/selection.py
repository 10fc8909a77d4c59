"""Which part of a reply's text is the answer. There is one only if nothing else in the reply contradicts it."""

import re
from collections.abc import Iterator

from atomic_schemas.parsing.choosing import cues
from atomic_schemas.parsing.choosing.candidates import ParsedCandidate, parse_candidates
from atomic_schemas.parsing.choosing.unstructured import (
    parse_bare_value,
    parse_plain_text,
    parse_tags,
    parse_tuple,
    parse_yaml,
    wants_text,
)
from atomic_schemas.parsing.fitting.wrappers import is_schema
from atomic_schemas.parsing.names import field_names, names_in_any_answer, own_names
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome, refusal
from atomic_schemas.reading.syntax.plain_prose import labelled_blocks, may_be_yaml
from atomic_schemas.reading.syntax.scanner import JSON_SPACE, Document, read_document
from atomic_schemas.reading.syntax.standing import NOT_GIVEN, is_given
from atomic_schemas.reading.syntax.values import Candidate, same_value
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Record, is_scalar, sole_member

_LINES_CHECKED = 20
_YAML_BLOCK = re.compile(r"```ya?ml\b[^`]*+```")
_SEVERAL_ANSWERS = "There are several different answers"


def find_answer(text: str, target: Target) -> Outcome:
    """Find the answer in ``text``, without the fast path."""
    document = read_document(text)
    if _is_cut_off_in_reasoning(document):
        return refusal("truncated", "The reply ends inside its reasoning")
    if tagged := _parse_as_tags(document, target):
        return tagged
    candidates = document.candidates
    if _wants_only_text(target):
        candidates = [each for each in candidates if document.is_whole(each) and type(each.value) is not list]
    parsed = parse_candidates(text, candidates, target)
    chosen = _choose(parsed)
    if chosen and not chosen.outcome.faults:
        is_surrounded = not document.is_whole(chosen.candidate)
        if is_surrounded and (doubt := _doubt_from_surroundings(document, chosen, parsed, target)):
            return refusal("ambiguous", doubt)
        if is_surrounded and not _stands_as_answer(text, parsed, target):
            return refusal("no_answer", NOT_GIVEN)
        return _with_surroundings(chosen.outcome, document, is_surrounded=is_surrounded)
    visible = document.visible_text()
    if chosen is None or _may_be_more(chosen, text, target):
        outcome = _parse_without_json(visible, text, parsed, target)
        # Where both fail, the candidate's faults say more.
        if outcome and not (chosen and outcome.faults):
            return _with_surroundings(outcome, document, is_surrounded=visible != text.strip(JSON_SPACE))
    return chosen.outcome if chosen else _no_answer(text, visible, parsed)


def _no_answer(text: str, visible: str, parsed: list[ParsedCandidate]) -> Outcome:
    for candidate, outcome in reversed(parsed):
        # A list in a sentence is seldom an attempt at an answer, so its faults would mislead.
        if outcome.faults and (type(candidate.value) is dict or not cues.is_inline(text, candidate)):
            return outcome
    return refusal("no_answer", "There is no answer as JSON in it" if visible else "It is empty")


def _parse_as_tags(document: Document, target: Target) -> Outcome | None:
    """Tags come before JSON, since any JSON inside them is only the value of one field."""
    if "</" not in document.text:
        return None
    # What looks like a block of reasoning may be the field of that name.
    record = sole_member(target.shape)
    openers = " ".join(document.text[start : start + 30].partition(">")[0] for start, _ in document.reasoning)
    reasoning_is_a_field = isinstance(record, Record) and field_names(record).search(openers)
    if reasoning_is_a_field and (whole := parse_tags(document.text, target)):
        return None if whole.faults else whole
    outcome = parse_tags(document.visible_text(), target)
    return outcome and _with_surroundings(outcome, document, is_surrounded=False)


def _wants_only_text(target: Target) -> bool:
    return wants_text(target.shape) and is_scalar(target.shape)


def _may_be_more(failed: ParsedCandidate, text: str, target: Target) -> bool:
    """Say whether a failed candidate may be only a part of the answer: a quoted word, or a list in a line of YAML."""
    is_list_in_a_line = type(failed.candidate.value) is list and cues.is_inline(text, failed.candidate)
    return is_scalar(target.shape) or (is_list_in_a_line and not wants_text(target.shape) and not target.salvage)


def _parse_without_json(visible: str, text: str, parsed: list[ParsedCandidate], target: Target) -> Outcome | None:
    outcome = parse_bare_value(visible, target) or parse_tuple(visible, target) or parse_yaml(visible, target)
    if outcome and not outcome.faults:
        return outcome
    holds_json = any(type(each.value) is dict and not cues.is_inline(text, each) for each, _ in parsed)
    return outcome if holds_json and not _wants_only_text(target) else parse_plain_text(visible, target) or outcome


def _doubt_from_surroundings(
    document: Document, answer: ParsedCandidate, parsed: list[ParsedCandidate], target: Target
) -> str | None:
    """Return what speaks against a valid answer in the text around it, if anything does."""
    text = document.text
    last = next(each.candidate for each in reversed(parsed) if not each.outcome.faults)
    following = next((each for each in document.candidates if each.start >= last.end), None)
    if following and not is_schema(following.value) and cues.may_have_fallen_out(text, last, following):
        return "More JSON follows the answer; send one value, with every item inside its list"
    if cues.has_surplus_closer(text, last) and answer.outcome.has_repair("dropped_key"):
        return "There is one closing bracket too many, so an unknown key may belong in the object before it"
    others = _answers_in_prose(document, last, target)
    return None if all(agree(answer.outcome, other) for other in others) else _SEVERAL_ANSWERS


def _stands_as_answer(text: str, parsed: list[ParsedCandidate], target: Target) -> bool:
    """Judge the last copy of the answer, or all of them as one. An echo of the schema is no sequel."""
    copies = [candidate for candidate, outcome in parsed if not outcome.faults]
    last = copies[-1]
    if cues.is_inline(text, last) and cues.is_template(last.value):
        return False
    for candidate, _ in parsed:
        if candidate.start > last.start and is_schema(candidate.value) and cues.are_adjacent(text, last, candidate):
            last = candidate
    after, names = text[last.end :], own_names(target.shape)
    return any(is_given(text[:start], after, names) for start in {copies[0].start, copies[-1].start})


def _answers_in_prose(document: Document, answer: Candidate, target: Target) -> Iterator[Outcome]:
    """Yield the valid answers that stand beside the JSON in another form."""
    for prose in document.prose():
        if is_scalar(target.shape):
            outcomes = [parse_bare_value(line, target) for line in prose.split("\n")[-_LINES_CHECKED:]]
        elif may_be_yaml(prose, names_in_any_answer(target.shape)):
            # Beside JSON that stands by itself, a list of labels more often explains its fields.
            is_inline = cues.is_inline(document.text, answer)
            blocks = _YAML_BLOCK.findall(prose) or (labelled_blocks(prose) if is_inline else [])
            outcomes = [parse_yaml(each, target) for each in blocks[-_LINES_CHECKED:] or [prose]]
        else:
            continue
        yield from (outcome for outcome in outcomes if outcome and not outcome.faults)


def _is_cut_off_in_reasoning(document: Document) -> bool:
    """A tag in a sentence after the answer is only mentioned; one that starts a line opens second thoughts."""
    if not document.ends_in_reasoning:
        return False
    before = document.text[: document.reasoning[-1][0]].rstrip(" ")
    return not document.candidates or before.endswith(("\n", "}", "]", ">"))


def _with_surroundings(outcome: Outcome, document: Document, *, is_surrounded: bool) -> Outcome:
    if is_surrounded:
        outcome.repairs.insert(0, Repair("surrounding_text"))
    if document.reasoning:
        outcome.repairs.insert(0, Repair("reasoning"))
    return outcome


def _choose(parsed: list[ParsedCandidate]) -> ParsedCandidate | None:
    """Return the answer, or the failure that rules one out; None if nothing here was meant as an answer."""
    given = [each for each in parsed if each.is_meant_as_answer]
    answers = [each for each in given if not each.outcome.faults]
    if not answers:
        return given[-1] if given else None
    answer = answers[0]
    if not all(agree(answer.outcome, other.outcome) for other in answers[1:]):
        return ParsedCandidate(answer.candidate, refusal("ambiguous", _SEVERAL_ANSWERS))
    if failed := next((each for each in given if each.outcome.faults), None):
        is_cut_off = failed.outcome.faults[0].kind == "truncated"
        conflict = refusal("ambiguous", "There is a valid answer, and also a different one that is not valid")
        return failed if is_cut_off else ParsedCandidate(answer.candidate, conflict)
    if len(answers) > 1:
        answer.outcome.repairs.append(Repair("repeated_answer"))
    return answer


def agree(first: Outcome, second: Outcome) -> bool:
    # Equal data can give unequal values (a default id), and unequal data equal values (a default written out).
    is_same_type = type(first.value) is type(second.value)
    return same_value(first.data, second.data) or (is_same_type and first.value == second.value)
