"""Text that may still be arriving.

The readers are generators that yield when they need more text. Given a whole reply, they never yield.
"""

import re
from collections.abc import Generator

from atomic_schemas.reading.syntax.limits import MAX_IRREGULARITIES, LimitError

type Resumable[T] = Generator[None, None, T]
"""A step of reading, which yields whenever it has to wait for more text."""

# No decision looks further ahead than this, so a stream is never held back, or read again, for longer.
LOOKAHEAD = 300
# Enough to see what stands before a quote or a tag.
_LOOKBEHIND = 8
# Reading this many characters a second time takes about as long as one irregularity.
_REREAD_AS_ONE = 250


class Source:
    """A position in the part of a reply that has arrived and has not yet been read."""

    __slots__ = ("_dropped", "_irregularities", "ended", "pos", "text")

    def __init__(self, text: str = "", *, ended: bool = False) -> None:
        self.text = text
        self.pos = 0
        self.ended = ended
        self._dropped = 0
        self._irregularities = 0

    @property
    def offset(self) -> int:
        """The position, counted from the start of the reply."""
        return self._dropped + self.pos

    def append(self, chunk: str) -> None:
        """Add text, and forget what has been read."""
        read = max(self.pos - _LOOKBEHIND, 0)
        self.text = self.text[read:] + chunk
        self.pos -= read
        self._dropped += read

    def count_irregularity(self) -> None:
        """Count one slow step towards the limit, unless it is slow only because the rest has not arrived."""
        self._irregularities += self.ended or len(self.text) - self.pos > 2 * LOOKAHEAD
        if self._irregularities > MAX_IRREGULARITIES:
            raise LimitError(f"Its JSON has more than {MAX_IRREGULARITIES:,} faults of syntax")

    def count_rereading(self, length: int) -> None:
        """Count a second pass over ``length`` characters towards the same limit, which keeps the time linear."""
        self._irregularities += length // _REREAD_AS_ONE
        self.count_irregularity()

    def peek(
        self, pattern: re.Pattern[str], settled_by: re.Pattern[str] | None = None
    ) -> Resumable[re.Match[str] | None]:
        """Match here, once more text could not change the outcome.

        A match is final once text follows it, or if it ends in a group named "final".
        A failure is final after the lookahead, or as soon as ``settled_by`` matches.
        """
        while True:
            text, pos = self.text, self.pos
            match = pattern.match(text, pos)
            if self.ended or (match and (match.end() < len(text) or match.lastgroup == "final")):
                return match
            if not match and (len(text) - pos > LOOKAHEAD or (settled_by and settled_by.match(text, pos))):
                return None
            yield

    def next_char(self) -> Resumable[str]:
        """Return the character here, or an empty string at the end of the reply."""
        while self.pos == len(self.text) and not self.ended:
            yield
        return self.text[self.pos : self.pos + 1]

    def take_run(self, run: re.Pattern[str]) -> Resumable[str]:
        """Pass over a run of single characters, however long, and return it."""
        parts = []
        while True:
            if match := run.match(self.text, self.pos):
                parts.append(match[0])
                self.pos = match.end()
            if self.pos < len(self.text) or self.ended:
                return "".join(parts)
            yield

    def find(self, pattern: re.Pattern[str]) -> Resumable[re.Match[str] | None]:
        """Move to the start of the next match, or else to the end of the reply."""
        while True:
            if match := pattern.search(self.text, self.pos):
                self.pos = match.start()
                return match
            if self.ended:
                self.pos = len(self.text)
                return None
            self.pos = max(self.pos, len(self.text) - LOOKAHEAD)
            yield


def finish[T](step: Resumable[T]) -> T:
    """Return the result of a step that reads a text which has ended."""
    try:
        next(step)
    except StopIteration as stop:
        result: T = stop.value
        return result
    raise AssertionError("a reader waited for more of a text that has ended")
