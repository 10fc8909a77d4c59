"""Valid JSON, read in C. What needs any repair is left to the tolerant reader."""

import json
import re
from typing import Any

from atomic_schemas.syntax.escapes import RAW_LOOKING
from atomic_schemas.syntax.limits import MAX_DEPTH
from atomic_schemas.syntax.values import Number

# The one integer whose spelling an int does not keep.
_MINUS_ZERO = re.compile(r"-0[\s,\]}]")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("repeated key")
    return members


def _reject(constant: str) -> None:
    raise ValueError(constant)


_decode = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=Number, parse_constant=_reject).raw_decode


def read_clean(text: str, start: int) -> tuple[Any, int] | None:
    """Return the JSON value at ``start`` and the position after it, or None if it is not flawless."""
    try:
        value, end = _decode(text, start)
    except (ValueError, RecursionError):
        return None
    if (RAW_LOOKING.search(text, start, end) or _MINUS_ZERO.search(text, start, end)) and isinstance(
        value, dict | list
    ):
        return None
    could_be_deep = text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH
    return None if could_be_deep and isinstance(value, dict | list) and _is_too_deep(value) else (value, end)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        children = (each.values() if type(each) is dict else each for each in level)
        level = [child for group in children for child in group if child and type(child) in (dict, list)]
        if not level:
            return False
    return True
