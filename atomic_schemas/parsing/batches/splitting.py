"""Cutting a text into records: JSON Lines, a JSON array, or indented objects one after another.

Nothing is decoded here, and the layout is trusted over the brackets, so a damaged record does not take its neighbours
with it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atomic_schemas.reading.syntax.limits import MAX_LENGTH

_PIECE_LENGTH = 65536
_PIECE = re.compile(r"[^\n]*\n|[^\n]+")
# DOS ends a file with Ctrl-Z.
_BLANKS = re.compile(r"[\s\ufeff\x1a]*")
# What follows the bracket tells an array from a stray line such as "[INFO] started" or "[2025-01-02] started".
_ARRAY = re.compile(r'\[\s*(?:[{\["\]]|(?:-?[\d.]+|true|false|null)\s*[,\]])')
_VALUE = re.compile(r'[{"\d-]')
_LONE_BRACKET = re.compile(r"\[\s*\Z")
_LONE_BRACE = re.compile(r"\{\s*\Z")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_TOKEN = re.compile(r'\\.|["{}\[\],\n]')
_JOINT = re.compile(r"\}\ufeff?\{")

_skim = json.JSONDecoder(strict=False).raw_decode


class Span(NamedTuple):
    """The text of one record, and the line on which it starts."""

    text: str
    line: int
    fault: str | None = None


class _Cursor:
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
            backslashes = len(unfinished) - len(unfinished.rstrip("\\"))
            end = len(unfinished) - backslashes % 2
            yield unfinished[:end]
            unfinished = unfinished[end:]
    if unfinished:
        yield unfinished


def split_records(blocks: Iterable[str], *, lists_are_replies: bool = False) -> Iterator[Span]:
    """Yield the text of each record. With ``lists_are_replies``, only a ``[`` alone on its line opens an array."""
    cursor = _Cursor(blocks)
    may_be_array = not lists_are_replies
    while cursor.skip():
        if cursor.sees(_LONE_BRACKET) or (may_be_array and cursor.sees(_ARRAY)):
            yield from _array_items(cursor)
            continue
        # Among records on lines, a list is one bad record. A title or a comment settles nothing.
        may_be_array = may_be_array and not cursor.sees(_VALUE)
        line = cursor.line
        texts = [_indented_object(cursor)] if cursor.sees(_LONE_BRACE) else _records_on_line(cursor)
        yield from (Span(text, line) for text in texts if text)


def _records_on_line(cursor: _Cursor) -> list[str]:
    """Return the line; or its objects, where files without a final newline were joined."""
    cursor.keep_line()
    text = cursor.cut()
    if not _JOINT.search(text):
        return [text]
    records, start = [], 0
    try:
        while _JOINT.match(text, (end := _skim(text, start)[1]) - 1):
            records.append(text[start:end])
            start = text.index("{", end)
    except (ValueError, RecursionError):
        pass  # What is wrong with the rest is reported when it is decoded.
    return [*records, text[start:]]


def _indented_object(cursor: _Cursor) -> str:
    indent = cursor.indent
    cursor.keep_line()
    while cursor.has_more() and (cursor.indent > indent or not cursor.line_start()):
        cursor.keep_line()
    if cursor.line_start() == "}":
        cursor.keep(cursor.indent + 1)
    return cursor.cut()


def _array_items(cursor: _Cursor) -> Iterator[Span]:
    cursor.position += 1
    is_whole = True
    while cursor.skip(_BETWEEN_ITEMS):
        if cursor.piece[cursor.position] == "]":
            cursor.position += 1
            return
        line = cursor.line
        is_whole = _keep_item(cursor)
        yield Span(cursor.cut(), line)
    if is_whole:
        yield Span("", cursor.line, "The array has no closing ], so the file may have been cut off")


def _keep_item(cursor: _Cursor) -> bool:
    """Keep the text of one item, and say whether its brackets and quotes were closed."""
    brackets = _Brackets()
    indent = cursor.indent
    # Where nothing at all is indented, a brace that begins a line may well be an inner one.
    has_layout = not (cursor.sees(_LONE_BRACE) or cursor.sees(_LONE_BRACKET))
    while (end := brackets.find_end(cursor.piece, cursor.position)) is None:
        cursor.keep()
        if not cursor.has_more():
            return brackets.are_closed()
        next_item_begins = cursor.line_start() == "{" and cursor.indent <= indent
        if has_layout and next_item_begins:
            return False
        has_layout = has_layout or cursor.indent > indent
    cursor.keep(end)
    return True


class _Brackets:
    """Follows the nesting of one array item, from piece to piece."""

    def __init__(self) -> None:
        self._depth = 0
        self._in_string = False

    def are_closed(self) -> bool:
        return not self._depth and not self._in_string

    def find_end(self, piece: str, start: int) -> int | None:
        for match in _TOKEN.finditer(piece, start):
            token = match[0]
            if self._in_string:
                # JSON has no newline in a string, so one there means that the closing quote was lost.
                self._in_string = token not in ('"', "\n")
            elif token == '"':
                self._in_string = True
            elif token in ("{", "["):
                self._depth += 1
            elif not self._depth and token in (",", "]", "\n"):
                return match.start()
            elif self._depth and token in ("}", "]"):
                self._depth -= 1
                if not self._depth:
                    return match.end()
        return None
