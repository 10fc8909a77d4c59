"""Replies that hold no JSON for the target: a bare value, a tuple, YAML, tags, or text that is itself the answer."""

import re
from typing import Any

from atomic_schemas.parsing.choosing.cues import is_template
from atomic_schemas.parsing.fitting.containers import SEPARATOR
from atomic_schemas.parsing.names import own_names
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome, refusal
from atomic_schemas.parsing.validation import fit_and_validate
from atomic_schemas.reading.syntax.standing import is_given
from atomic_schemas.reading.syntax.tags import read_tags
from atomic_schemas.reading.syntax.unstructured import around_yaml, read_bare_values, read_tuple, read_yaml
from atomic_schemas.reading.syntax.values import Word
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import (
    Choice,
    Items,
    Record,
    Shape,
    descendants,
    is_container,
    is_scalar,
    is_text,
    members_of,
    only_field_shape,
    sole_member,
)

_HOLDS_JSON = re.compile(r"""\A\s*+(?:```|[{\[])|\{\s*+(?:["']|\w++:)""")
_UNCLOSED_QUOTE = re.compile(r'"(?:[^"\\]++|\\.)*+\\?')


def wants_text(shape: Shape) -> bool:
    return any(map(is_text, members_of(shape)))


def parse_bare_value(text: str, target: Target) -> Outcome | None:
    """Parse the text as one decorated value. A word inside a sentence is not an answer."""
    takes_text_as_it_is = sole_member(target.shape) and wants_text(target.shape) and text != "null"
    if takes_text_as_it_is:
        return None
    if all(map(is_container, members_of(target.shape))):
        return _parse_bare_content(text, target)
    failure = None
    for value, repair in read_bare_values(text, own_names(target.shape)):
        outcome = fit_and_validate(value, target)
        if not outcome.faults:
            outcome.repairs[:0] = [Repair(repair)] if repair else []
            return outcome
        is_one_value = not isinstance(value, Word) or len(value.split()) == 1
        failure = outcome if is_one_value else None
    return failure


def _parse_bare_content(text: str, target: Target) -> Outcome | None:
    """Parse the text as the labels in a list of choices, or as the value of a record's only field.

    Any prose would pass for free text, so only a type that prose does not fit is read in this way.
    """
    whole = sole_member(target.shape)
    inner = whole and (only_field_shape(whole) or whole)
    is_labels = isinstance(inner, Items) and not inner.prefix and isinstance(sole_member(inner.rest or inner), Choice)
    if inner is None or not (is_labels or (is_scalar(inner) and not is_text(inner))):
        return None
    for value, _ in read_bare_values(text, own_names(target.shape)):
        if value is None:
            break
        if is_labels:
            value = [part.strip() for part in re.split(rf"{SEPARATOR.pattern}\s*|\n", str(value))]
        outcome = fit_and_validate({whole.shown_fields[0].key: value} if isinstance(whole, Record) else value, target)
        if not outcome.faults:
            outcome.repairs.insert(0, Repair("split_list" if is_labels else "wrapped"))
            return outcome
    return None


def parse_tuple(text: str, target: Target) -> Outcome | None:
    if not _wants_items(target.shape) or (candidate := read_tuple(text)) is None:
        return None
    outcome = fit_and_validate(candidate.value, target)
    outcome.repairs[:0] = candidate.repairs
    return outcome


def parse_tags(text: str, target: Target) -> Outcome | None:
    """Parse the text as tags. Markup has many other uses, so every tag must be a field."""
    if "</" not in text or not _has_records(target.shape) or (tagged := read_tags(text)) is None:
        return None
    members, before, after = tagged
    if not _stands_alone(before, after) or not is_given(before, after) or _is_form_or_wrapper(members):
        return None
    outcome = fit_and_validate(members, target)
    if outcome.is_no_answer or outcome.has_repair("dropped_key"):
        return None
    outcome.repairs.insert(0, Repair("tags"))
    if (before + after).strip():
        outcome.repairs.insert(0, Repair("surrounding_text"))
    return outcome


def _stands_alone(before: str, after: str) -> bool:
    """Say whether tags are no part of a sentence, and have no JSON beside them."""
    starts = before.rstrip(" \t").endswith(("\n", ":", ">")) or not before.strip()
    return starts and not after.partition("\n")[0].strip(" \r.`") and not _HOLDS_JSON.search(before + after)


def _is_form_or_wrapper(members: dict[str, Any]) -> bool:
    """In ``<answer>{...}</answer>``, the JSON is the answer even if a field has the tag's name."""
    first, *others = members.values()
    wraps_json = not others and type(first) is str and _HOLDS_JSON.search(first) is not None
    return wraps_json or is_template(members)


def parse_yaml(text: str, target: Target) -> Outcome | None:
    """Parse the text as YAML. Prose can look like that, so every key must be a field."""
    if ":" not in text or is_scalar(target.shape):
        return None
    value = read_yaml(text)
    if value is None or not (_has_records(target.shape) or "```" in text):
        return None
    if not is_given(*around_yaml(text), own_names(target.shape)):
        return None
    outcome = fit_and_validate(value if _wants_items(target.shape) else _merge_bullets(value), target)
    if outcome.is_no_answer or _is_prose_or_prompt(outcome, target.shape):
        return None
    outcome.repairs.insert(0, Repair("yaml"))
    return outcome


def parse_plain_text(text: str, target: Target) -> Outcome | None:
    """Parse the text as the answer itself: for a string, or in salvage for a record with one text field."""
    key = _text_field_key(target.shape) if target.salvage else None
    if not text or not (key or wants_text(target.shape)):
        return None
    if _UNCLOSED_QUOTE.fullmatch(text):
        return refusal("truncated", "The string stops before its closing quote")
    outcome = fit_and_validate({key: text} if key else text, target)
    outcome.repairs.insert(0, Repair("prose", (key,)) if key else Repair("unquoted_value"))
    return outcome


def _wants_items(shape: Shape) -> bool:
    return any(isinstance(member, Items) for member in members_of(shape))


def _merge_bullets(value: Any) -> Any:
    """Make one object of a list that has a different label on each line."""
    if type(value) is not list or not all(type(item) is dict and len(item) == 1 for item in value):
        return value
    merged = {key: item for line in value for key, item in line.items()}
    return merged if len(merged) == len(value) > 1 else value


def _has_records(shape: Shape) -> bool:
    return any(isinstance(each, Record) for each in descendants(shape))


def _is_prose_or_prompt(outcome: Outcome, shape: Shape) -> bool:
    # YAML reads the placeholder in "Title: [your title]" as a list of one item.
    has_placeholder = any(each.kind == "unwrapped" and each.path for each in outcome.repairs)
    if has_placeholder or outcome.has_repair("dropped_key"):
        return True
    if not isinstance(record := sole_member(shape), Record) or not isinstance(outcome.data, dict):
        return False
    repeats_descriptions = any(
        field.description and outcome.data.get(field.key) == field.description for field in record.fields
    )
    # One labelled line is how prose often starts.
    return repeats_descriptions or [type(item) for item in outcome.data.values()] == [str]


def _text_field_key(shape: Shape) -> str | None:
    """Return the key of the one field that a record needs, if that field is text."""
    if not isinstance(record := sole_member(shape), Record):
        return None
    needed = [field for field in record.shown_fields if field.required] or record.shown_fields
    member = sole_member(needed[0].shape) if len(needed) == 1 else None
    return needed[0].key if member and is_text(member) else None
