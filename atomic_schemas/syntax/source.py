"""Text that may still be arriving.

The readers are generators that yield when they need more text. Given a whole reply, they never yield.
"""

import re
from collections.abc import Generator

type Reading[T] = Generator[None, None, T]

# No decision looks further ahead than this, so a stream is never held back, or read again, for longer.
LOOKAHEAD = 300
# Enough to see what stands before a quote or a tag.
_LOOKBEHIND = 8


class Source:
    """A position in the part of a reply that has arrived and has not yet been read."""

    __slots__ = ("_dropped", "ended", "pos", "text")

    def __init__(self, text: str = "", *, ended: bool = False) -> None:
        self.text = text
        self.pos = 0
        self.ended = ended
        self._dropped = 0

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

    def peek(self, pattern: re.Pattern[str]) -> Reading[re.Match[str] | None]:
        """Match here, once more text could not change the outcome."""
        while True:
            match = pattern.match(self.text, self.pos)
            if self.ended or (match.end() < len(self.text) if match else len(self.text) - self.pos > LOOKAHEAD):
                return match
            yield

    def next_char(self) -> Reading[str]:
        """Return the character here, or an empty string at the end of the reply."""
        while self.pos == len(self.text) and not self.ended:
            yield
        return self.text[self.pos : self.pos + 1]

    def take_run(self, run: re.Pattern[str]) -> Reading[str]:
        """Pass over a run of single characters, however long, and return it."""
        parts = []
        while True:
            if match := run.match(self.text, self.pos):
                parts.append(match[0])
                self.pos = match.end()
            if self.pos < len(self.text) or self.ended:
                return "".join(parts)
            yield

    def find(self, pattern: re.Pattern[str]) -> Reading[re.Match[str] | None]:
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
