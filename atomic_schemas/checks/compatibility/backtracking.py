"""Keeps from Python's ``re`` the samples that it would take too long over.

Pydantic runs a compiled pattern in that engine, which backtracks and cannot be interrupted. So the pattern is first
timed on ever longer abridgements of a text, and exponential growth is seen while it is still cheap.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from time import thread_time
from typing import Any

from atomic_schemas.shapes import Shape, descendants, per_shape

# Above the tick of Windows' clock.
_SECONDS = 0.02
# Each abridgement is a character longer, and by one more for each so many that it has.
_STRIDE = 32


def is_too_slow(data: Any, shape: Shape) -> bool:
    """Say whether some pattern in ``shape`` would take too long on some text in the JSON ``data``."""
    return any(_stalls(pattern, text) for pattern in _backtracking_patterns(shape) for text in _texts(data))


@per_shape
def _backtracking_patterns(shape: Shape) -> list[re.Pattern[str]]:
    limits = (part.constraints for part in descendants(shape))
    return [re.compile(each["pattern"], each["patternFlags"]) for each in limits if "patternFlags" in each]


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in (*data, *data.values()) if isinstance(data, dict) else data:
            yield from _texts(item)


@lru_cache(maxsize=1024)
def _stalls(pattern: re.Pattern[str], text: str) -> bool:
    length = 0
    while length < len(text):
        start = thread_time()
        # With the last character, since that is often the one that fails and sets off the backtracking.
        pattern.search(text[:length] + text[-1])
        if thread_time() - start > _SECONDS:
            return True
        length += 1 + length // _STRIDE
    return False
