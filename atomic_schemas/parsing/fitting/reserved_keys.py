"""Turns the reserved keys of an exported schema back into the values that they stand for.

This needs no shape, so it is done before fitting: unions and the user's validators only ever see the plain form.
"""

import json
from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.parsing.fitting.walk import Fit
from atomic_schemas.reading.syntax.scanner import read_document
from atomic_schemas.reading.syntax.values import REPEATED_KEY, same_value

_ROOT_VALUE = "__root_value__"
_KEY_VALUES = "__key_values__"
_JSON_TEXT = "__json_text__"
_LEFT_OUT = "__left_out__"
_FIRST_ITEM = "__item_0__"
_MORE_ITEMS = "__more_items__"
_RESERVED = frozenset({_ROOT_VALUE, _KEY_VALUES, _JSON_TEXT, _LEFT_OUT, _FIRST_ITEM})


def decode_reserved_keys(fit: Fit, value: Any, path: Path) -> Any:
    """Return ``value`` in its plain form, which is ``value`` itself if it holds no reserved key."""
    return _decode(fit, value, path) if _holds_reserved_key(value) else value


def key_text(key: Any) -> str:
    """Return a single value as the key of a JSON object."""
    return str(key) if isinstance(key, str) else json.dumps(key)


def _holds_reserved_key(value: Any) -> bool:
    pending = [value] if type(value) in (dict, list) else []
    for container in pending:
        is_object = type(container) is dict
        if is_object and not _RESERVED.isdisjoint(container):
            return True
        for item in container.values() if is_object else container:
            if type(item) is dict or type(item) is list:
                pending.append(item)
    return False


def _decode(fit: Fit, value: Any, path: Path) -> Any:
    if type(value) is list:
        return [_decode(fit, item, (*path, index)) for index, item in enumerate(value)]
    if type(value) is not dict:
        return value
    if value.keys() == {_ROOT_VALUE}:
        fit.repair("unwrapped", path, f'from "{_ROOT_VALUE}"')
        return _decode(fit, value[_ROOT_VALUE], path)
    if value.keys() == {_JSON_TEXT} and type(value[_JSON_TEXT]) is str:
        return _read_json_text(fit, value[_JSON_TEXT], path)
    if _FIRST_ITEM in value and (items := _numbered_items(value)) is not None:
        fit.repair("unwrapped", path, "numbered items")
        return _decode(fit, items, path)
    return _decode_members(fit, value, path)


def _numbered_items(value: dict[str, Any]) -> list[Any] | None:
    keys = [f"__item_{index}__" for index in range(len(value) - (_MORE_ITEMS in value))]
    more = value.get(_MORE_ITEMS, [])
    return [*(value[key] for key in keys), *more] if type(more) is list and value.keys() >= set(keys) else None


def _decode_members(fit: Fit, value: dict[str, Any], path: Path) -> dict[str, Any]:
    members = {}
    for key, item in value.items():
        if key == _KEY_VALUES and _are_pairs(item):
            continue
        if key in _RESERVED:
            fit.fail(item, path, f'The key "{key}" is not used as the schema says')
        elif type(item) is dict and same_value(item, {_LEFT_OUT: True}):
            fit.repair("default", (*path, key))
        else:
            members[key] = _decode(fit, item, (*path, key))
    if _are_pairs(pairs := value.get(_KEY_VALUES)):
        _add_pairs(fit, pairs, members, path)
    return members


def _are_pairs(pairs: Any) -> bool:
    return type(pairs) is list and all(
        type(pair) is dict and pair.keys() == {"key", "value"} and isinstance(pair["key"], str | int) for pair in pairs
    )


def _add_pairs(fit: Fit, pairs: Any, members: dict[str, Any], path: Path) -> None:
    fit.repair("pairs", path)
    for pair in pairs:
        key = key_text(pair["key"])
        item = _decode(fit, pair["value"], (*path, key))
        if not same_value(members.setdefault(key, item), item):
            fit.fail(item, (*path, key), REPEATED_KEY, "ambiguous")


def _read_json_text(fit: Fit, text: str, path: Path) -> Any:
    """What the text holds is data and is not decoded further, so that even a reserved key can be written."""
    document = read_document(text)
    found = document.candidates[0] if len(document.candidates) == 1 else None
    if found is None or found.fault or found.unclosed or not document.is_whole(found):
        return fit.fail(text, path, f'"{_JSON_TEXT}" must hold one JSON object or list, not {excerpt(text)}')
    fit.repair("nested_json", path)
    fit.repairs += found.repairs_under(path)
    return found.value
