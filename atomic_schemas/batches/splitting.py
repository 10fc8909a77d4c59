"""Cutting a text into records: JSON Lines, a JSON array, or indented objects one after another.

Nothing is decoded here, and the layout is trusted over the brackets, so a damaged record does not take its neighbours
with it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atomic_schemas.batches.cursor import Cursor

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
    text: str
    line: int
    fault: str | None = None


def split_records(blocks: Iterable[str], *, lists_are_replies: bool = False) -> Iterator[Span]:
    """Yield the text of each record. With ``lists_are_replies``, only a ``[`` alone on its line opens an array."""
    cursor = Cursor(blocks)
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


def _records_on_line(cursor: Cursor) -> list[str]:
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


def _indented_object(cursor: Cursor) -> str:
    indent = cursor.indent
    cursor.keep_line()
    while cursor.has_more() and (cursor.indent > indent or not cursor.line_start()):
        cursor.keep_line()
    if cursor.line_start() == "}":
        cursor.keep(cursor.indent + 1)
    return cursor.cut()


def _array_items(cursor: Cursor) -> Iterator[Span]:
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


def _keep_item(cursor: Cursor) -> bool:
    """Keep the text of one item, and say whether its brackets and quotes were closed."""
    brackets = _Brackets()
    indent = cursor.indent
    # Where nothing at all is indented, a brace that begins a line may well be an inner one.
    has_layout = not (cursor.sees(_LONE_BRACE) or cursor.sees(_LONE_BRACKET))
    while (end := brackets.find_end(cursor.piece, cursor.position)) is None:
        cursor.keep()
        if not cursor.has_more():
            return brackets.are_closed()
        if has_layout and cursor.line_start() == "{" and cursor.indent <= indent:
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
