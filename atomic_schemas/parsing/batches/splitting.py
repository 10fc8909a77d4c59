"""Cutting a text into records: JSON Lines, a JSON array, or indented objects one after another.

``json`` says where a value ends. After a damaged one the layout says where the next begins. Records stay text, since a
parser's events would hide a repeated key, and give neither the line nor the input of a refused record.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TextIO

from atomic_schemas.reading.syntax.limits import MAX_LENGTH

_BLOCK = 8192
_FEW_LINES = 20
# A value that ends or fails this near the end of what was read may only be incomplete, as 1.5e or -Infinit is.
_MARGIN = 16
# Files that were joined have a byte-order mark at each joint, and DOS ends a file with Ctrl-Z.
_CONTENT = re.compile(r"[^\s,\ufeff\x1a]")
_LINE_END = re.compile(r"\n")
# What follows the bracket tells an array from a stray line such as "[INFO] started" or "[2025-01-02] started".
_ARRAY = re.compile(r'\[\s*(?:[{\["\]]|(?:-?[\d.]+|true|false|null)\s*[,\]])')
_ARRAY_END = re.compile(r"\]")
_VALUE = re.compile(r'[{"\d-]')
_LONE_BRACKET = re.compile(r"\[[ \t]*$", re.MULTILINE)
_LONE_BRACE = re.compile(r"\{[ \t]*$", re.MULTILINE)
_UNINDENTED = re.compile(r'\{\n"|\[\n\S')
_AFTER_VALUE = re.compile(r"\s*(?:[,\]{\ufeff\x1a]|$)", re.MULTILINE)
_NEVER = re.compile(r"(?!)")
_JOINT = re.compile(r"\}\ufeff?\{")

_skim = json.JSONDecoder(strict=False, parse_int=str).raw_decode


class RecordText(NamedTuple):
    """The text of one record, and the line on which it starts."""

    text: str
    line: int
    fault: str | None = None


def split_records(start: str, rest: TextIO, *, lists_are_replies: bool = False) -> Iterator[RecordText]:
    """Yield the text of each record. With ``lists_are_replies``, only a ``[`` alone on its line opens an array."""
    window = _Window(start, rest)
    may_be_array = not lists_are_replies
    while window.find_content():
        line = window.line
        if window.sees(_LONE_BRACKET) or (may_be_array and window.sees(_ARRAY)):
            yield from _array_items(window)
            continue
        # Among records on lines, a list is one bad record. A title or a comment settles nothing.
        may_be_array = may_be_array and not window.sees(_VALUE)
        if window.sees(_LONE_BRACE):
            yield RecordText(window.take_value() or window.take_damaged(), line)
        else:
            for text in _unjoined(window.take_until(_LINE_END).rstrip().removesuffix(",")):
                yield RecordText(text, line)


def _array_items(window: "_Window") -> Iterator[RecordText]:
    window.take(1)
    value: str | None = ""
    while window.find_content():
        if window.sees(_ARRAY_END):
            window.take(1)
            return
        line = window.line
        value = window.take_value()
        yield RecordText(value or window.take_damaged(), line)
    if value is not None:
        yield RecordText("", window.line, "The array has no closing ], so the file may have been cut off")


def _unjoined(line: str) -> Iterator[str]:
    """Yield the line; or its objects, where files without a final newline were joined."""
    start = 0
    # What is wrong with the rest is reported when it is decoded.
    with suppress(ValueError, RecursionError):
        while _JOINT.search(line, start) and _JOINT.match(line, (end := _skim(line, start)[1]) - 1):
            yield line[start:end]
            start = line.index("{", end)
    yield line[start:]


class _Window:
    """The part of a stream that has been read and not yet taken, and the number of the line on which it starts."""

    def __init__(self, start: str, rest: TextIO) -> None:
        self._text = start
        self._rest = rest
        self._position = self._indent = 0
        self.line = 1

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self._text, self._position) is not None

    def find_content(self) -> bool:
        """Pass what stands between records, and say whether anything follows."""
        gap = self.take_until(_CONTENT)
        if "\n" in gap:
            self._indent = len(gap.rpartition("\n")[2])
        return self._position < len(self._text)

    def take(self, length: int) -> str:
        taken = self._text[self._position : self._position + length]
        self._position += length
        self.line += taken.count("\n")
        return taken

    def take_until(self, end: re.Pattern[str]) -> str:
        """Take all before ``end``. Of a text past the limit, only enough is returned to have it refused."""
        oversized = ""
        while not (found := end.search(self._text, self._position)):
            if self._length() > MAX_LENGTH + _BLOCK:
                passed = self.take(self._length() - _BLOCK)
                oversized = oversized or passed
            # A search that spans many lines would be slow if it began again after each.
            if not self._read(ahead=self._text.count("\n", self._position) > _FEW_LINES):
                break
        last = self.take(found.start() - self._position if found else self._length())
        return oversized or last

    def take_value(self) -> str | None:
        """Take one JSON value, unless it is damaged."""
        while True:
            try:
                end = reached = _skim(self._text, self._position)[1]
            except json.JSONDecodeError as error:
                end, reached = 0, len(self._text) if error.msg.startswith("Unterminated") else error.pos
            except RecursionError:
                return None
            length = end - self._position
            if reached < len(self._text) - _MARGIN or self._length() > MAX_LENGTH or not self._read(ahead=True):
                # The "id" of an object that lost its brace is no value, and neither is the 12 of 12abc.
                is_whole = end and _AFTER_VALUE.match(self._text, self._position + length)
                return self.take(length) if is_whole else None

    def take_damaged(self) -> str:
        """Take all before the next line that opens an object, and is indented no further than this one."""
        following = re.compile(rf"\n[ \t]{{0,{self._indent}}}\{{")
        # Where nothing is indented, a brace that begins a line may well be an inner one.
        end = _NEVER if self.sees(_UNINDENTED) else following
        return self.take_until(end).rstrip().removesuffix(",")

    def _length(self) -> int:
        return len(self._text) - self._position

    def _read(self, *, ahead: bool) -> bool:
        """Read to the end of a line, for which a pipe need not send the next. A long text doubles with each call."""
        size = max(_BLOCK, self._length())
        more = self._rest.read(size) + self._rest.readline(size) if ahead else self._rest.readline(size)
        self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)
