"""Counting messages by field, in bounded memory."""

import re
from collections import Counter
from collections.abc import Iterable

# What differs between two messages about the same fault: the text and the numbers that they quote.
_PARTICULAR = re.compile(r'("(?:[^"\\]|\\.)*+"|\b0x[0-9a-f]+|\d+(?:[.,]\d+)*)')
_LONGEST_MESSAGE = 200
_MOST_ENTRIES = 2000

type _Key = tuple[str, ...]
"""A field, and the words around a message's particulars."""


class Tally:
    """How many records had each message at each field. Messages that differ only in particulars count as one."""

    def __init__(self) -> None:
        self._counts: Counter[_Key] = Counter()
        self._wordings: dict[_Key, list[str]] = {}

    def add_record(self, findings: Iterable[tuple[str, str]]) -> None:
        """Count each field and message once, however often the record has it."""
        for key in dict.fromkeys(self._enter(field, _parts(message)) for field, message in findings):
            self._counts[key] += 1
        self._forget_rarest()

    def absorb(self, other: "Tally") -> None:
        for key, count in other._counts.items():
            self._counts[self._enter(key[0], other._wordings[key])] += count
        self._forget_rarest()

    def most_frequent(self) -> list[tuple[str, str, int]]:
        entries = [(key[0], "".join(self._wordings[key]), count) for key, count in self._counts.items()]
        return sorted(entries, key=lambda entry: (-entry[2], entry))

    def _enter(self, field: str, parts: list[str]) -> _Key:
        """Return the key of a message, and blot out of its wording whatever this message has otherwise."""
        key = (field, *parts[::2])
        if (known := self._wordings.setdefault(key, parts)) != parts:
            self._wordings[key] = [old if old == new else "..." for old, new in zip(known, parts, strict=True)]
        return key

    def _forget_rarest(self) -> None:
        if len(self._counts) > _MOST_ENTRIES:
            self._counts = Counter(dict(self._counts.most_common(_MOST_ENTRIES // 2)))
            self._wordings = {key: self._wordings[key] for key in self._counts}


def _parts(message: str) -> list[str]:
    """Return words and particulars by turns."""
    return _PARTICULAR.split(message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}...")
