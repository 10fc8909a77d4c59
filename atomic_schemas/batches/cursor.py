"""Moving through a text of any size, with only a piece of it in memory."""

import re
from collections.abc import Iterable, Iterator

from atomic_schemas.syntax.limits import MAX_LENGTH

_PIECE_LENGTH = 65536
_PIECE = re.compile(r"[^\n]*\n|[^\n]+")
# DOS ends a file with Ctrl-Z.
_BLANKS = re.compile(r"[\s\ufeff\x1a]*")


class Cursor:
    """A position in a text, and the text that has been kept since the last ``cut``.

    Attributes:
        piece: The line that the position is in; of a very long line, a part.
        position: An index into ``piece``.
        line: The number of that line.
        indent: The length of the blanks that begin it.
    """

    def __init__(self, blocks: Iterable[str]) -> None:
        self._pieces = _pieces(blocks)
        self._starts_line = True
        self._kept: list[str] = []
        self._kept_length = 0
        self.piece = ""
        self.position = self.line = self.indent = 0

    def has_more(self) -> bool:
        """Say whether any text is left, and move to the next piece if this one is used up."""
        if self.position < len(self.piece):
            return True
        self._starts_line = not self.piece or self.piece.endswith("\n")
        self.piece, self.position = next(self._pieces, ""), 0
        if self._starts_line and self.piece:
            # Files that were joined end to end have a byte-order mark at each joint.
            self.piece = self.piece.lstrip("\ufeff")
            self.line += 1
            self.indent = self._end_of(_BLANKS)
        return bool(self.piece)

    def line_start(self) -> str:
        """At the start of a line that is not blank, return its first character after the indent."""
        return self.piece[self.indent : self.indent + 1] if self._starts_line and not self.position else ""

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.piece, self.position) is not None

    def skip(self, pattern: re.Pattern[str] = _BLANKS) -> bool:
        """Pass a run of characters, which may span lines, and say whether anything follows."""
        while self.has_more():
            self.position = self._end_of(pattern)
            if self.position < len(self.piece):
                return True
        return False

    def keep(self, end: int | None = None) -> None:
        """Move to ``end``, or to the end of the piece, and keep what was passed."""
        text = self.piece[self.position : end]
        self.position += len(text)
        # One character over the limit is enough to have the record refused.
        if self._kept_length <= MAX_LENGTH:
            self._kept.append(text)
            self._kept_length += len(text)

    def keep_line(self) -> None:
        """Keep the rest of the line, without waiting for the next one to arrive."""
        self.keep()
        while not self.piece.endswith("\n") and self.has_more():
            self.keep()

    def cut(self) -> str:
        """Return what was kept, less the blanks and the comma that follow a record, and start afresh."""
        text = "".join(self._kept)
        self._kept, self._kept_length = [], 0
        return text if len(text) > MAX_LENGTH else text.rstrip().removesuffix(",")

    def _end_of(self, pattern: re.Pattern[str]) -> int:
        match = pattern.match(self.piece, self.position)
        return match.end() if match else self.position


def _pieces(blocks: Iterable[str]) -> Iterator[str]:
    """Yield whole lines, and long ones in parts. No part ends in the middle of an escape."""
    unfinished = ""
    for block in blocks:
        pieces = _PIECE.findall(unfinished + block)
        unfinished = pieces.pop() if pieces and not pieces[-1].endswith("\n") else ""
        yield from pieces
        if len(unfinished) >= _PIECE_LENGTH:
            end = len(unfinished) - (len(unfinished) - len(unfinished.rstrip("\\"))) % 2
            yield unfinished[:end]
            unfinished = unfinished[end:]
    if unfinished:
        yield unfinished
