"""Whether an unknown key can be left out. Where it stands and what it holds decide; what it means is not guessed."""

from contextlib import suppress
from typing import Any

from jiter import from_json

from atomic_schemas.parsing.fitting.keys import key_index, listed, unfilled_fields
from atomic_schemas.parsing.fitting.wrappers import holds_json, is_schema
from atomic_schemas.parsing.names import fold, is_remark, stems_of, words_of
from atomic_schemas.reading.calls.objects import CALL_TYPES, NAME_KEYS
from atomic_schemas.shapes import Field, Items, Record, Shape, non_null_members, ready_types


def reason_to_keep(key: str, value: Any, members: dict[str, Any], record: Record) -> str | None:
    """Return why an unknown key that holds something cannot be dropped. ``members`` are the known ones."""
    if _only_labels(key, value, record):
        return None
    is_full = len(members) == len(record.fields)
    unfilled = [] if is_full else [field for field in unfilled_fields(members, record) if not field.shape.is_hidden]
    if is_remark(key):
        unfilled = [field for field in unfilled if _takes_remark(field, value)]
    if not all(field.required for field in unfilled):
        return may_mean(unfilled)
    value = _decoded(value)
    if _holds_record(value, record):
        return "Unknown key; it holds a second answer, or fields that belong outside it"
    if is_remark(key):
        return None
    if _is_another_version(key, value, members):
        return "Unknown key; if it replaces another key's value, give it under that key, and otherwise remove it"
    for field in record.shown_fields:
        if _is_part_of(field, _given(field, members), key, value):
            return f'Unknown key; put what it holds in "{field.key}" if it belongs there, and otherwise remove it'
    return None


def may_mean(fields: list[Field]) -> str:
    """Return the message about an unknown key that may be meant for one of these fields."""
    return f"Unknown key; if it means {listed(fields, ' or ')}, use that key, and otherwise remove it"


def _only_labels(key: str, value: Any, record: Record) -> bool:
    """Say whether the key names the schema or its tool, or marks a call that the record's own validator has read."""
    if type(value) is not str or (key != "type" and key not in NAME_KEYS):
        return False
    is_its_name = fold(record.name) in (fold(value + ending) for ending in ("", "Schema", "InputSchema"))
    return is_its_name or (record.takes_raw and key == "type" and value in CALL_TYPES)


def _takes_remark(field: Field, value: Any) -> bool:
    """A ``reason`` may be meant for ``explanation`` or for ``rejection_reason``, but not for ``confidence``."""
    is_of_its_kind = (type(value) is str) == (str in ready_types(field.shape))
    return is_of_its_kind and any(map(is_remark, words_of(field.key)))


def _decoded(value: Any) -> Any:
    """Return the data that a string holds as JSON, so that it is judged as if it had been written out."""
    if holds_json(value):
        with suppress(ValueError):
            return from_json(value.encode())
    return value


def _holds_record(value: Any, record: Record) -> bool:
    """Say whether ``value`` is, or starts with, an object most of whose keys are the record's."""
    first = value[0] if type(value) is list and value else value
    if type(first) is not dict or is_schema({"properties": first}):
        return False
    by_fold = key_index(record).by_fold
    if 2 * sum(fold(key) in by_fold for key in first) > len(first):
        return True
    return len(first) == 1 and _holds_record(next(iter(first.values())), record)


def _given(field: Field, members: dict[str, Any]) -> Any:
    return next((members[key] for key in field.keys if key in members), None)


def _is_another_version(key: str, value: Any, members: dict[str, Any]) -> bool:
    """Say whether the key puts a word before a field's name, as ``corrected_total`` does, and has another value."""
    name = stems_of(key)[1:]
    rivals = (item for each, item in members.items() if name and stems_of(each) == name)
    return any(type(item) is type(value) and item != value for item in rivals)


def _is_part_of(field: Field, given: Any, key: str, value: Any) -> bool:
    """Say whether the key may have fallen out of ``field``, or may continue it."""
    for inner in non_null_members(field.shape):
        if isinstance(inner, Items) and inner.rest and _continues(field, inner.rest, given, key, value):
            return True
        if isinstance(inner, Record) and type(given) is dict:
            if fold(key) in key_index(inner).by_fold and fold(key) not in map(fold, given):
                return True
            lists = (each for each in inner.shown_fields if type(given.get(each.key)) is list)
            if any(_is_part_of(each, given[each.key], key, value) for each in lists):
                return True
    return False


def _continues(field: Field, item_shape: Shape, given: Any, key: str, value: Any) -> bool:
    """Say whether the key holds items that the list in ``field`` lacks."""
    items = value if type(value) is list and value else [value]
    if type(given) is list and all(item in given for item in items[:3] + items[-3:]):
        return False
    if records := [each for each in non_null_members(item_shape) if isinstance(each, Record)]:
        name = fold(key.rstrip("_0123456789"))
        return any(name in key_index(each).by_fold or _holds_record(value, each) for each in records)
    if given and type(given) is list and type(items[0]) is not type(given[0]):
        return False
    # A number or a sentence is no name: it is an item's index, or itself an item that was paired with the next one.
    is_no_name = key.count(" ") > 2 or not any(map(str.isalpha, key))
    return type(value) is list or is_no_name or not {"item", *stems_of(field.key)}.isdisjoint(stems_of(key))
