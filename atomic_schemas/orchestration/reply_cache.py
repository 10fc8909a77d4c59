"""Lets instructor's ``cache`` keep the model's reply as it was written.

Left to itself, instructor keeps a step as parsed data, in which the argument ``3.10`` has become ``3.1``. The keys and
the lifetimes remain its own.
"""

import json
from dataclasses import asdict
from typing import Any

from instructor.cache import BaseCache
from pydantic import TypeAdapter

from atomic_schemas.orchestration.moves import Move, MoveReader
from atomic_schemas.reading.providers import Reply

# Keeps our entries apart from the parsed data that other calls put in the same cache.
_PREFIX = "atomic-schemas-reply:"
_REPLY = TypeAdapter(Reply)


class CacheHit(Exception):
    """Ends instructor's call before it sends anything. A move need not fit the schema, so it cannot be returned."""

    def __init__(self, move: Move) -> None:
        self.move = move


class ReplyCache(BaseCache):
    """Stands in for the user's cache in one call. The last of ``replies`` is the one that the call accepted."""

    def __init__(self, cache: BaseCache, reader: MoveReader, replies: list[Reply]) -> None:
        self._cache = cache
        self._reader = reader
        self._replies = replies

    def get(self, key: str) -> None:
        """Raise ``CacheHit`` if a reply is kept and still passes, since its context and sources may have changed."""
        try:
            reply = _REPLY.validate_python(json.loads(self._cache.get(_PREFIX + key) or ""))
        except ValueError:
            return
        if (move := self._reader.read(reply)).ok:
            raise CacheHit(move.value)

    def set(self, key: str, value: Any, ttl: int | None = None) -> None:
        self._cache.set(_PREFIX + key, json.dumps(asdict(self._replies[-1])), ttl=ttl)
