"""Patterns: by Pydantic's engine where it takes them, and by Python's otherwise."""

import re
from collections.abc import Callable
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator

# A program seldom has more in use.
_PATTERNS_KEPT = 512


@lru_cache(maxsize=_PATTERNS_KEPT)
def matcher_of(pattern: str) -> Callable[[str], object] | None:
    """Return a search for ``pattern``, or None if it is not valid."""
    if native := _in_rust(pattern):
        return native.isinstance_python
    try:
        # ECMAScript names a group without Python's P.
        return re.compile(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", pattern)).search
    except (re.error, OverflowError, RecursionError):
        return None


def is_native_pattern(pattern: str) -> bool:
    """Say whether Pydantic's own engine takes the pattern. It runs in linear time, but has no look-around."""
    return _in_rust(pattern) is not None


@lru_cache(maxsize=_PATTERNS_KEPT)
def _in_rust(pattern: str) -> SchemaValidator | None:
    try:
        return SchemaValidator({"type": "str", "pattern": pattern})
    except (SchemaError, UnicodeError):
        return None
