"""The tolerant reader: one object or list, from its opening bracket to its closing one.

It repairs what has a single reading, and records each repair. Anything else is a fault.
"""

import re
from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.syntax.entries import read_plain_entries
from atomic_schemas.syntax.escapes import AmbiguousEscapeError, unescape
from atomic_schemas.syntax.gaps import read_gap
from atomic_schemas.syntax.source import Reading, Source
from atomic_schemas.syntax.strings import FOLLOWERS, OPENING_QUOTES, QuotedString
from atomic_schemas.syntax.tokens import COLON, CONSTRUCTOR, END_OF_DATA, QUOTED_KEY, UNQUOTED_KEY
from atomic_schemas.syntax.tree import Frame, Tree
from atomic_schemas.syntax.values import Word
from atomic_schemas.syntax.words import UNQUOTED_ITEM, UNQUOTED_MEMBER, could_be_variable, read_word, reads_as_text

_END_OF_DATA = re.compile(END_OF_DATA)
_KEY = re.compile(rf"(?:(?P<quoted>{QUOTED_KEY})|(?P<bare>{UNQUOTED_KEY}))\s*+(?P<separator>{COLON}|=)")
_NOT_A_KEY = re.compile(r"""[^"'“‘`{}]*+[{}]""")
_START_OF_KEY = re.compile(rf"""(?:["'“‘][^\n]{{0,250}}|{UNQUOTED_KEY})\s*+\Z""")
_AFTER_FIRST_STRING = re.compile(rf"{QUOTED_KEY}\s*+(\S)")
_PREFIX = re.compile(rf"""{CONSTRUCTOR}|r(?=["'])""")
# An unquoted value is settled once a delimiter has arrived.
_UP_TO_DELIMITER = re.compile(r"(?:[^,}\]\n]|,(?=\d|\Z)){0,300}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_THOUSANDS_GROUP = re.compile(r"(?<=\d[, ])0\d\d")
_SPACE = re.compile(r"\s+")


class _Stop(Exception):
    """The value cannot be read any further."""


class BracketReader:
    """Reads from just after an opening bracket. Between chunks, ``tree`` and ``string`` show what has arrived."""

    def __init__(self, source: Source, opener: str) -> None:
        self._source = source
        self.tree = Tree(opener)
        self.key: str | None = None
        self.string: QuotedString | None = None
        self.is_stuck = False
        """Reading stopped at text that makes no sense, and not at the end of the data."""
        self.lacks_only_braces = False
        self._is_doubtful = False
        if len(opener) > 1:
            self.tree.note("python_literal", ())

    def read(self) -> Reading[None]:
        """Read until the root closes, the data ends or a fault stops the way."""
        try:
            while self.tree.stack:
                read_plain_entries(self._source, self.tree)
                if self.tree.stack:
                    yield from self._read_entry(self.tree.stack[-1])
        except _Stop:
            return

    def _read_entry(self, frame: Frame) -> Reading[None]:
        source, tree = self._source, self.tree
        source.count_irregularity()
        commas = yield from read_gap(source, tree)
        if (yield from self._at_end_of_data()):
            only_objects = all(isinstance(each.items, dict) for each in tree.stack)
            self.lacks_only_braces = only_objects and bool(frame.items) and not (commas or self._is_doubtful)
            raise _Stop
        char = source.text[source.pos]
        if char in "}])":
            tree.note_commas(commas, before_closer=True)
            yield from self._read_closer(frame, char)
        elif char == "{" and frame.closer == "}" and source.text[source.pos - 1] == "{" and not frame.is_doubled:
            source.pos += 1
            frame.is_doubled = True
            tree.note("doubled_braces", frame.path)
        else:
            if frame.items == {} and char in "\"'" and (yield from self._at_set()):
                tree.turn_into_list()
                tree.note("python_literal", frame.path)
            if isinstance(frame.items, list) and not commas and isinstance(frame.last_value(), Word):
                raise self._stuck(frame.path, "a comma")
            tree.note_commas(commas, before_closer=False)
            self.key = (yield from self._read_key(frame)) if isinstance(frame.items, dict) else None
            yield from self._read_value(frame, self.key)

    def _at_set(self) -> Reading[bool]:
        match = yield from self._source.peek(_AFTER_FIRST_STRING)
        return match is not None and (match[1] == "," or (match[1] == "}" and match[0][0] == "'"))

    def _at_end_of_data(self) -> Reading[bool]:
        char = yield from self._source.next_char()
        return not char or (char in "`~<" and (yield from self._source.peek(_END_OF_DATA)) is not None)

    def _read_closer(self, frame: Frame, char: str) -> Reading[None]:
        source = self._source
        if char != frame.closer:
            if not isinstance(frame.last_value(), dict | list):
                raise self._stuck(frame.path, f'a comma or "{frame.closer}"')
            # If instead a closer is missing here, the value ends unclosed and is refused.
            source.pos += 1
            self._is_doubtful = True
            self.tree.note("extra_closer", frame.path)
            return
        source.pos += 1
        if frame.is_doubled:
            yield from source.take_run(_SPACE)
            if (yield from source.next_char()) != "}":
                raise self._stuck(frame.path, 'a second "}"')
            source.pos += 1
        self.tree.close()

    def _read_key(self, frame: Frame) -> Reading[str]:
        source, tree = self._source, self.tree
        match = yield from source.peek(_KEY, settled_by=_NOT_A_KEY)
        if match is None:
            if source.ended and _START_OF_KEY.match(source.text, source.pos) and "}" not in source.text[source.pos :]:
                source.pos = len(source.text)
                raise _Stop
            raise self._stuck(frame.path, "a key and a colon")
        source.pos = match.end()
        if match["separator"] != ":" and frame.closer == "}":
            tree.note("punctuation", frame.path)
        if match["bare"]:
            tree.note("unquoted_key", frame.path)
        elif match["quoted"][0] != '"':
            tree.note("quote_style", frame.path)
        key = match["bare"] or match["quoted"][1:-1]
        if "\\" in key:
            if (unmarked := re.sub(r"\\(_)|(\\.)", r"\1\2", key)) != key:
                tree.note("backslash", frame.path)
            key = self._unescape(unmarked, frame.path, python=match[0][0] == "'")
        if (yield from read_gap(source, tree)):
            raise self._stuck(frame.path_of(key), "a value")
        return key

    def _read_value(self, frame: Frame, key: str | None) -> Reading[None]:
        source, tree = self._source, self.tree
        if (yield from self._at_end_of_data()):
            raise _Stop
        char = source.text[source.pos]
        if char in "{[(":
            source.pos += 1
            child = tree.open(key, char)
            if char == "(":
                tree.note("python_literal", child.path)
        elif char in OPENING_QUOTES:
            tree.put(key, (yield from self._read_string(frame, key)))
        else:
            yield from source.peek(_UP_TO_DELIMITER)
            if (prefix := _PREFIX.match(source.text, source.pos)) is None:
                tree.put(key, self._read_word(frame, key))
                return
            source.pos = prefix.end()
            tree.note("python_literal", frame.path_of(key))
            if prefix[0] == "r":
                tree.put(key, (yield from self._read_string(frame, key, is_raw=True)))
            else:
                tree.open(key, prefix[0])

    def _read_string(self, frame: Frame, key: str | None, *, is_raw: bool = False) -> Reading[str]:
        source, tree, path = self._source, self.tree, frame.path_of(key)
        self.string = string = QuotedString(source.text[source.pos])
        yield from string.read(source, FOLLOWERS["set" if key is None and frame.closer == "}" else frame.closer])
        self.string = None
        body = "".join(string.parts)
        if string.is_ambiguous:
            tree.fail("ambiguous", path, "The quotes inside this string are not escaped, so its end is unclear")
        if not string.is_closed:
            if string.has_inner_quotes and body.rstrip("` \r\n").endswith(("}", "]")):
                tree.fail("invalid", path, "This string never ends: a quote is missing, or is not escaped")
            raise _Stop
        if source.pos == len(source.text) and (string.has_inner_quotes or not body[-1:].strip(" ([{=:,")):
            # The reply may have been cut just after a quote that opens a quotation.
            raise _Stop
        if string.opener != '"':
            tree.note("quote_style", frame.path)
        if string.has_inner_quotes:
            tree.note("inner_quote", path)
        if _CONTROL_CHARACTER.search(body):
            tree.note("control_character", path)
        return self._unescape(body, path, python=string.opener[0] == "'") if "\\" in body and not is_raw else body

    def _unescape(self, body: str, path: Path, *, python: bool) -> str:
        try:
            text, is_repaired = unescape(body, python=python)
        except AmbiguousEscapeError as error:
            message = f"It is unclear whether {error} is an escape; write each literal backslash as two"
            self.tree.fail("ambiguous", path, message)
            return body
        if is_repaired:
            self.tree.note("backslash", path)
        return text

    def _read_word(self, frame: Frame, key: str | None) -> Any:
        source, path = self._source, frame.path_of(key)
        match = (UNQUOTED_ITEM if key is None else UNQUOTED_MEMBER).match(source.text, source.pos)
        if match is None:
            raise self._stuck(path, "a value")
        if key is None and _THOUSANDS_GROUP.match(source.text, source.pos):
            self.tree.fail("ambiguous", path, "This could be an item, or part of a number with a thousands separator")
        source.pos = match.end()
        value, repair = read_word(match[0].rstrip())
        following = source.text[source.pos : source.pos + 1]
        if not following and isinstance(value, int | str) and not isinstance(value, bool):
            raise _Stop
        if repair:
            self.tree.note(repair, path)
        # In a list, unquoted text is too often prose in brackets; before a comment, the comment may be part of it.
        is_whole = key is not None and following in ",，})\r\n"
        if is_whole and isinstance(value, Word) and reads_as_text(value) and not could_be_variable(value):
            return str(value)
        return value

    def _stuck(self, path: Path, expected: str) -> _Stop:
        found = self._source.text[self._source.pos : self._source.pos + 20]
        self.tree.fail("invalid", path, f"Invalid JSON: expected {expected}, but found {excerpt(found)}")
        self.is_stuck = True
        return _Stop()
