"""Data that is already decoded, as the values that the reader would have made of its JSON, and the way back."""

import dataclasses
import json
from collections import deque
from collections.abc import Mapping, Set
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from math import inf, isfinite
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from atomic_schemas.display import Path
from atomic_schemas.errors import ParseError, Problem
from atomic_schemas.parsing.fitting.reserved_keys import key_text
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, MAX_DIGITS, TooDeepError
from atomic_schemas.reading.syntax.values import Number, Word, members_in

_TOO_BIG = 10**MAX_DIGITS
_PLAIN = frozenset({str, int, float, bool, type(None)})


def to_json_values(value: Any, path: Path = ()) -> Any:
    """Return a copy of ``value`` as JSON's values. Raises ``ParseError`` for what has no JSON form."""
    if len(path) > MAX_DEPTH:
        raise TooDeepError
    match value:
        case Enum():
            return to_json_values(value.value, path)
        case None | bool() | Number() | Word():
            return value
        case str():
            return str(value)
        case int():
            if abs(value) >= _TOO_BIG:
                raise ParseError("too_large", [Problem(path, f"A number may have at most {MAX_DIGITS} digits")])
            return int(value)
        case float():
            return Number(float(value)) if isfinite(value) else Word(float(value))
        case Decimal():
            return Number(value) if value.is_finite() else Word(value)
        case RootModel():
            return to_json_values(value.root, path)
        case list() | tuple() | Set() | deque():
            return [to_json_values(item, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, Mapping | BaseModel) or dataclasses.is_dataclass(type(value)):
        return _members(members_in(value), path)
    if hasattr(value, "get_secret_value"):
        # Serialising a secret would give its asterisks.
        return to_json_values(value.get_secret_value(), path)
    try:
        return to_json_values(to_jsonable_python(value), path)
    except (PydanticSerializationError, UnicodeError):
        problem = Problem(path, f"A {type(value).__name__} is not JSON data")
        raise ParseError("invalid" if path else "no_answer", [problem]) from None


def to_plain_data(value: Any) -> Any:
    """Return a copy of fitted data with ordinary values in place of the reader's own, which remain where it failed."""
    if isinstance(value, dict):
        return {str(key): item if type(item) in _PLAIN else to_plain_data(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [item if type(item) in _PLAIN else to_plain_data(item) for item in value]
    if isinstance(value, Number):
        with suppress(ValueError):
            if abs(number := json.loads(value)) < inf:
                return number
    return str(value) if isinstance(value, str) else value


def _members(mapping: dict[Any, Any], path: Path) -> dict[str, Any]:
    members = {}
    for key, item in mapping.items():
        name = key if type(key) is str else key_text(to_json_values(key, path))
        if name in members:
            raise ParseError("ambiguous", [Problem((*path, name), "Two keys are spelled alike in JSON")])
        members[name] = to_json_values(item, (*path, name))
    return members
