"""Fits lists, sets and tuples, and mappings, whose keys are data."""

import re
from collections.abc import Iterable
from math import inf
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.notation.numbers import PLAIN_DECIMAL
from atomic_schemas.parsing.fitting.keys import known_keys
from atomic_schemas.parsing.fitting.reserved_keys import key_text
from atomic_schemas.parsing.fitting.walk import Fit
from atomic_schemas.parsing.fitting.wrappers import fit_wrong_kind, holds_json, names_a_failure, unwrap, wrapper_key
from atomic_schemas.reading.syntax.values import REPEATED_KEY, Number, is_blank, same_value, show
from atomic_schemas.shapes import (
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Shape,
    is_text,
    non_null_members,
    only_field_shape,
    per_shape,
    ready_types,
)

SEPARATOR = re.compile(r"[,;，；、]")
_NUMBER_WITH_COMMA = re.compile(r"\d,\d")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s", re.MULTILINE)
_WORDS_IN_A_TAG = 3


def fit_items(fit: Fit, value: Any, shape: Items, path: Path) -> Any:
    if shape.prefix or shape.rest is None:
        return _fit_tuple(fit, value, shape, path)
    item_shape = shape.rest
    if type(value) is list:
        ready = ready_types(item_shape)
        if ready.issuperset(map(type, value)):
            return value
        if value == [None] and fit.isolate(lambda: fit.apply(None, item_shape, (*path, 0))).faults:
            fit.repair("null", path, "no items")
            return []
        if fit.doubtful_items and (doubtful := fit.doubtful_items.get((id(value), shape))):
            data = value.copy()
            for index in sorted(doubtful):
                data[index] = fit.apply(value[index], item_shape, (*path, index))
            return data
        return [
            item if type(item) in ready else fit.apply(item, item_shape, path + (index,))  # noqa: RUF005  Quicker.
            for index, item in enumerate(value)
        ]
    if type(value) is dict and (key := list_wrapper_key(value, shape, path)) is not None:
        return unwrap(fit, value, key, shape, path)
    if holds_json(value) or not _can_be_lone_item(value, item_shape, path):
        return fit_wrong_kind(fit, None if value == {} else value, shape, path, "a list")
    has_lines = type(value) is str and "\n" in value.strip()
    if has_lines or (isinstance(value, str) and SEPARATOR.search(value)):
        return _fit_separated(fit, value, shape, item_shape, path)
    fit.repair("wrapped", path, "a lone item in a list")
    return [fit.apply(value, item_shape, (*path, 0))]


def list_wrapper_key(value: dict[str, Any], shape: Items, path: Path) -> str | None:
    """Return the key under which ``value`` holds the list, unless ``value`` is itself an item."""
    members = non_null_members(shape.rest) if shape.rest else ()
    known = {key for member in members if isinstance(member, Record) for key in known_keys(value, member)}
    key = wrapper_key(value, shape, path, known)
    # A wrapper around one object is the item's own affair.
    return key if key is not None and (not isinstance(value[key], dict) or len(value[key]) == 1) else None


def _can_be_lone_item(value: Any, item_shape: Shape, path: Path) -> bool:
    # [1, 2] for a list of lists could be one row or two.
    is_nested = any(isinstance(member, Items) for member in non_null_members(item_shape))
    is_an_item_itself = bool(path) and isinstance(path[-1], int)
    if value is None or is_nested or is_an_item_itself:
        return False
    if type(value) is dict:
        is_typed = any(isinstance(member, Record) for member in non_null_members(item_shape))
        return bool(value) and (is_typed or not any(map(names_a_failure, value)))
    return bool(path) and not is_blank(value)


def _fit_separated(fit: Fit, text: str, shape: Items, item_shape: Shape, path: Path) -> Any:
    """Fit text that may be one item or several."""
    parts = [part.strip() for part in re.split(rf"{SEPARATOR.pattern}|\n", text.strip())]
    # An object of one field may be given as that field's value.
    members = [only_field_shape(each) or each for each in non_null_members(item_shape)]
    whole = fit.attempt(text, item_shape, (*path, 0))
    if any(is_text(member) or isinstance(member, Opaque) for member in members):
        is_sentence = text.rstrip().endswith((".", "!", "?", "。"))
        is_enumeration = len(parts) > 2 or all(len(part.split()) <= _WORDS_IN_A_TAG for part in parts)
        is_unclear = (is_enumeration and not is_sentence) or "\n" in text.strip() or bool(_BULLET.match(text))
    else:
        is_unclear = bool(_NUMBER_WITH_COMMA.search(text)) and not all(isinstance(each, Choice) for each in members)
        if whole.faults and not is_unclear:
            fit.repair("split_list", path)
            return fit.apply(parts, shape, path)
    if is_unclear:
        return fit.fail(text, path, f"Expected a list; {show(text)} could be one item or several", "ambiguous")
    fit.repair("wrapped", path, "a lone item in a list")
    return [fit.adopt(whole)]


@per_shape
def _by_name(shape: Items) -> Record:
    """Return a NamedTuple as a record, since Pydantic takes it as an object too."""
    fields = (
        Field(name=name, keys=(name,), shape=item, required=index < shape.constraints.get("minItems", 0))
        for index, (name, item) in enumerate(zip(shape.names, shape.prefix, strict=True))
    )
    return Record(name="", fields=tuple(fields))


def _fit_tuple(fit: Fit, value: Any, shape: Items, path: Path) -> Any:
    if type(value) is dict and shape.names:
        return fit.apply(value, _by_name(shape), path)
    if type(value) is not list:
        return fit_wrong_kind(fit, value, shape, path, "a list")
    shortest, longest, ready = _tuple_outline(shape)
    if not shortest <= len(value) <= longest:
        return fit.fail(value, path, f"Expected {len(shape.prefix)} items, but got {len(value)}")
    data = value.copy()
    for index, item in enumerate(value):
        if index >= len(ready):
            data[index] = fit.apply(item, shape.rest or Opaque(), (*path, index))
        elif type(item) not in ready[index]:
            data[index] = fit.apply(item, shape.prefix[index], path + (index,))  # noqa: RUF005  Quicker.
    # A tuple, so that salvage does not drop an item and shift the others.
    return tuple(data)


@per_shape
def _tuple_outline(shape: Items) -> tuple[int, float, list[frozenset[type]]]:
    """Return, in one look-up, the bounds of a tuple's length and the ready types at each position."""
    bounds = shape.constraints
    return bounds.get("minItems", 0), bounds.get("maxItems", inf), [ready_types(item) for item in shape.prefix]


def fit_map(fit: Fit, value: Any, shape: Map, path: Path) -> Any:
    # As a whole reply, an empty list is more likely prose than a list of no pairs.
    if type(value) is list and (value or path) and (pairs := _pairs(value)) is not None:
        # One record alone could also be the mapping itself, in a list of one item.
        is_mapping_itself = len(value) == 1 and "key" not in value[0] and not fit.attempt(value[0], shape, path).faults
        if not is_mapping_itself:
            fit.repair("pairs", path)
            return _fit_entries(fit, pairs, shape, path)
    if type(value) is not dict:
        return fit_wrong_kind(fit, value, shape, path, "an object")
    if str in ready_types(shape.keys) and ready_types(shape.values).issuperset(map(type, value.values())):
        return value
    attempt = fit.isolate(lambda: _fit_entries(fit, value.items(), shape, path))
    key = wrapper_key(value, shape, path) if attempt.faults else None
    if key is not None and not fit.attempt(value[key], shape, path).faults:
        return unwrap(fit, value, key, shape, path)
    return fit.adopt(attempt)


def _fit_entries(fit: Fit, entries: Iterable[tuple[str, Any]], shape: Map, path: Path) -> dict[str, Any]:
    ready = ready_types(shape.values)
    keys_are_text = str in ready_types(shape.keys)
    data: dict[str, Any] = {}
    for written, item in entries:
        key = written if keys_are_text else _fit_key(fit, written, shape, (*path, written))
        fitted = item if type(item) in ready else fit.apply(item, shape.values, (*path, key))
        if data.setdefault(key, fitted) is not fitted and not same_value(data[key], fitted):
            fit.fail(item, (*path, key), REPEATED_KEY, "ambiguous")
    return data


def _fit_key(fit: Fit, key: str, shape: Map, path: Path) -> str:
    """Return the key as Pydantic spells it. JSON has only text keys, so a number in one is no repair."""
    attempt = fit.attempt(key, shape.keys, path)
    if attempt.faults:
        fit.faults += attempt.faults
        return key
    fitted = key_text(attempt.data)
    is_plain_float = type(attempt.data) is float and PLAIN_DECIMAL.fullmatch(key)
    if fitted != key and not is_plain_float:
        fit.repairs += attempt.repairs
    return fitted


def _pairs(records: list[Any]) -> list[tuple[str, Any]] | None:
    """Read records such as ``{"name": "tone", "score": 4}`` as entries, where it is plain which part is the key."""
    if not records:
        return []
    if not all(type(each) is dict and len(each) == 2 and each.keys() == records[0].keys() for each in records):
        return None
    first, second = ("key", "value") if records[0].keys() == {"key", "value"} else records[0]
    if first == "key":
        is_plain = all(type(each[first]) in (str, int, bool, Number) for each in records)
    else:
        is_plain = all(
            type(each[first]) is str and (second == "value" or type(each[second]) is not str) for each in records
        )
    return [(key_text(each[first]), each[second]) for each in records] if is_plain else None
