"""The tolerant reader: one object or list, from its opening bracket to its closing one.

It repairs what has a single reading, and records each repair. Anything else is a fault.
"""

import re
from typing import Any, Literal

from atomic_schemas.display import Path, excerpt
from atomic_schemas.reading.syntax.shortcuts import read_plain_entries
from atomic_schemas.reading.syntax.source import Resumable, Source
from atomic_schemas.reading.syntax.strings import FOLLOWERS, OPENING_QUOTES, QuotedString
from atomic_schemas.reading.syntax.tokens import (
    COLON,
    CONSTRUCTOR,
    END_OF_DATA,
    ONE_LINE_STRING,
    QUOTED_KEY,
    UNQUOTED_ITEM,
    UNQUOTED_KEY,
    UNQUOTED_MEMBER,
    could_be_variable,
    read_word,
    reads_as_text,
)
from atomic_schemas.reading.syntax.tree import Frame, Tree
from atomic_schemas.reading.syntax.values import Word

WRONG_CLOSER = "A closing bracket is of the wrong kind, and the others do not show what was meant"

_END_OF_DATA = re.compile(END_OF_DATA)
_KEY = re.compile(rf"(?:(?P<quoted>{QUOTED_KEY})|(?P<bare>{UNQUOTED_KEY}))\s*+(?P<separator>{COLON}|=)")
_NOT_A_KEY = re.compile(r"""[^"'“‘`{}]*+[{}]""")
_START_OF_KEY = re.compile(rf"""(?:["'“‘][^\n]{{0,250}}|{UNQUOTED_KEY})\s*+\Z""")
_AFTER_FIRST_STRING = re.compile(rf"{QUOTED_KEY}\s*+(\S)")
_PREFIX = re.compile(rf"""{CONSTRUCTOR}|r(?=["'])""")
# An unquoted value is settled once a delimiter has arrived.
_UP_TO_DELIMITER = re.compile(r"(?:[^,}\]\n]|,(?=\d|\Z)){0,300}")
_ESCAPED_STRING = re.compile(r'\\"((?:[^"\\\n]|\\[^"]){0,250}+)\\"(?=\s*+[,}\]])')
_ESCAPED_QUOTE = re.compile(r'\\"')
_TWO_CHARACTERS = re.compile(r"(?s)..")
_THOUSANDS_GROUP = re.compile(r"(?<=\d[, ])0\d\d")
_SPACE = re.compile(r"\s+")
type Mistake = Literal["swapped", "omitted", "extra"]
"""The wrong closer takes the place of the right one, or comes where that was left out, or is one too many."""

_DATA = re.compile(rf"""(?:[^"'`~<]++|"(?:[^"\\]++|\\(?s:.))*+"|(?!{END_OF_DATA}).)*+""")
_STRINGS = re.compile(rf'"(?:[^"\\]++|\\(?s:.))*+"|{ONE_LINE_STRING}')
_SPACE_OR_INVISIBLE = re.compile(r"[\s\ufeff\u200b]+")
_REST_OF_LINE = re.compile(r"[^\r\n]+")
_COMMENT_START = re.compile(r"#|/[/*]?")
_UP_TO_STAR = re.compile(r"[^*]+")
_STARS = re.compile(r"\*+")
_OMISSION = re.compile(
    r"(?i)^[\s/#]*(?:\.\.\.|…)|\b(?:\d{1,9} (?:more|others?)|omitted|truncated|and so on|rest of the"
    r"|add more|continue[sd]?|(?:more|other|additional|remaining) [a-z]{2,30}(?:s|ren|ple)\b)|^[\s/#]*etc\b"
)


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
        self.mistake: Mistake | None = None
        """How closers of the wrong kind were read. Only a value that then ends exactly bears this out."""
        if len(opener) > 1:
            self.tree.repair("python_literal", ())

    def read(self) -> Resumable[None]:
        """Read until the root closes, the data ends or a fault stops the way."""
        try:
            while self.tree.stack:
                read_plain_entries(self._source, self.tree)
                if self.tree.stack:
                    yield from self._read_entry(self.tree.stack[-1])
        except _Stop:
            return

    def _read_entry(self, frame: Frame) -> Resumable[None]:
        source, tree = self._source, self.tree
        source.count_irregularity()
        commas = yield from _read_gap(source, tree)
        if (yield from self._at_end_of_data()):
            only_objects = all(isinstance(each.items, dict) for each in tree.stack)
            self.lacks_only_braces = only_objects and bool(frame.items) and not commas
            raise _Stop
        char = source.text[source.pos]
        if char in "}])":
            tree.repair_commas(commas, before_closer=True)
            yield from self._read_closer(frame, char, follows_comma=commas > 0)
        elif char == ":" and isinstance(frame.items, list):
            raise self._stuck(frame.path, f'"{frame.closer}" before the next key')
        elif self._at_doubled_brace(frame):
            source.pos += 1
            frame.is_doubled = True
            tree.repair("doubled_braces", frame.path)
        else:
            if frame.items == {} and char in "\"'" and (yield from self._at_set()):
                tree.turn_into_list()
                tree.repair("python_literal", frame.path)
            if isinstance(frame.items, list) and not commas and _may_go_on(frame.last_value()):
                raise self._stuck(frame.path, "a comma")
            tree.repair_commas(commas, before_closer=False)
            self.key = (yield from self._read_key(frame)) if isinstance(frame.items, dict) else None
            yield from self._read_value(frame, self.key)

    def _at_doubled_brace(self, frame: Frame) -> bool:
        source = self._source
        return frame.closer == "}" and not frame.is_doubled and source.text.startswith("{{", source.pos - 1)

    def _at_set(self) -> Resumable[bool]:
        """Say whether the string here is the first item of a Python set, and not a key."""
        match = yield from self._source.peek(_AFTER_FIRST_STRING)
        return match is not None and (match[1] == "," or (match[1] == "}" and match[0][0] == "'"))

    def _at_end_of_data(self) -> Resumable[bool]:
        char = yield from self._source.next_char()
        return not char or (char in "`~<" and (yield from self._source.peek(_END_OF_DATA)) is not None)

    def _read_closer(self, frame: Frame, char: str, *, follows_comma: bool) -> Resumable[None]:
        source = self._source
        if char != frame.closer:
            yield from self._read_wrong_closer(frame, char)
            return
        source.pos += 1
        if frame.is_doubled:
            yield from source.take_run(_SPACE)
            if (yield from source.next_char()) == "}":
                source.pos += 1
            elif frame is not self.tree.root or not (yield from self._at_end_of_data()):
                raise self._stuck(frame.path, 'a second "}"')
        self.tree.close()
        if char == ")" and isinstance(frame.items, list) and len(frame.items) == 1 and not follows_comma:
            self.tree.fail("ambiguous", frame.path, "One value in parentheses could be a list, or a negative number")

    def _read_wrong_closer(self, frame: Frame, char: str) -> Resumable[None]:
        source, tree = self._source, self.tree
        follows_container = isinstance(frame.last_value(), dict | list)
        is_inner_bracket = frame is not tree.root and ")" not in (char, frame.closer)
        ends_text = char != ")" and frame.closer != ")" and type(frame.last_value()) is str
        stuck_message = f'a comma or "{frame.closer}"'
        if not (follows_container or is_inner_bracket or ends_text):
            raise self._stuck(frame.path, stuck_message)
        if not source.ended:
            # The rest has yet to come, so a stream shows no more of this value.
            tree.fail("invalid", frame.path, WRONG_CLOSER)
            yield from source.find(_END_OF_DATA)
            raise _Stop
        # One value is allowed one kind of mistake, since a mixture could balance in several ways.
        self.mistake = self.mistake or _find_mistake(source, len(tree.stack))
        if self.mistake == "extra" and follows_container:
            source.pos += 1
            tree.repair("extra_closer", frame.path)
        elif self.mistake == "swapped" or (self.mistake == "omitted" and self._was_omitted_here(frame, char)):
            source.pos += self.mistake == "swapped"
            tree.repair("wrong_closer", frame.path)
            tree.close()
        else:
            raise self._stuck(frame.path, stuck_message)

    def _was_omitted_here(self, frame: Frame, char: str) -> bool:
        """If the last value is of the container's own kind, the closer could as well be missing from inside that."""
        stack = self.tree.stack
        return len(stack) > 1 and stack[-2].closer == char and type(frame.last_value()) is not type(frame.items)

    def _read_key(self, frame: Frame) -> Resumable[str]:
        source, tree = self._source, self.tree
        match = yield from source.peek(_KEY, settled_by=_NOT_A_KEY)
        if match is None:
            could_be_key = source.ended and _START_OF_KEY.match(source.text, source.pos)
            if could_be_key and "}" not in source.text[source.pos :]:
                source.pos = len(source.text)
                raise _Stop
            raise self._stuck(frame.path, "a key and a colon")
        source.pos = match.end()
        if match["separator"] != ":" and frame.closer == "}":
            tree.repair("punctuation", frame.path)
        if match["bare"]:
            tree.repair("unquoted_key", frame.path)
        elif match["quoted"][0] != '"':
            tree.repair("quote_style", frame.path)
        key = match["bare"] or match["quoted"][1:-1]
        if "\\" in key:
            if (unmarked := re.sub(r"\\(_)|(\\.)", r"\1\2", key)) != key:
                tree.repair("backslash", frame.path)
            key = tree.decode(unmarked, frame.path, python=match[0][0] == "'")
        if (yield from _read_gap(source, tree)):
            raise self._stuck(frame.path_of(key), "a value")
        return key

    def _read_value(self, frame: Frame, key: str | None) -> Resumable[None]:
        source, tree = self._source, self.tree
        if (yield from self._at_end_of_data()):
            raise _Stop
        char = source.text[source.pos]
        if char in "{[(":
            source.pos += 1
            child = tree.open(key, char)
            if char == "(":
                tree.repair("python_literal", child.path)
        elif char in OPENING_QUOTES:
            tree.put(key, (yield from self._read_string(frame, key)))
        elif char == "\\" and (yield from source.peek(_ESCAPED_QUOTE, settled_by=_TWO_CHARACTERS)):
            tree.put(key, (yield from self._read_escaped_string(frame, key)))
        else:
            yield from source.peek(_UP_TO_DELIMITER)
            if (prefix := _PREFIX.match(source.text, source.pos)) is None:
                tree.put(key, self._read_word(frame, key))
                return
            source.pos = prefix.end()
            tree.repair("python_literal", frame.path_of(key))
            if prefix[0] == "r":
                tree.put(key, (yield from self._read_string(frame, key, is_raw=True)))
            else:
                tree.open(key, prefix[0])

    def _read_string(self, frame: Frame, key: str | None, *, is_raw: bool = False) -> Resumable[str]:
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
        may_open_quotation = string.has_inner_quotes or not body[-1:].strip(" ([{=:,")
        if may_open_quotation and source.pos == len(source.text):
            # The reply may have been cut just after a quote that opens a quotation.
            raise _Stop
        if string.opener != '"':
            tree.repair("quote_style", frame.path)
        if string.has_inner_quotes:
            tree.repair("inner_quote", path)
        return tree.decode(body, path, python=string.opener[0] == "'", is_raw=is_raw)

    def _read_escaped_string(self, frame: Frame, key: str | None) -> Resumable[str]:
        r"""Read a string whose own quotes are escaped: ``\"pool\"``."""
        path = frame.path_of(key)
        if (match := (yield from self._source.peek(_ESCAPED_STRING))) is None:
            raise self._stuck(path, "a value")
        self._source.pos = match.end()
        self.tree.repair("quote_style", frame.path)
        return self.tree.decode(match[1], path)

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
        could_go_on = isinstance(value, int | str) and not isinstance(value, bool)
        if could_go_on and not following:
            raise _Stop
        if repair:
            self.tree.repair(repair, path)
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


def _may_go_on(item: Any) -> bool:
    """Say whether what follows ``item`` without a comma could be more of it, as in ``["a " " b"]``."""
    return isinstance(item, Word) or (isinstance(item, str) and item.endswith(" "))


def _find_mistake(source: Source, depth: int) -> Mistake:
    """Return the mistake that balances the brackets from here to the end of the data, with ``depth`` of them open."""
    data = match[0] if (match := _DATA.match(source.text, source.pos)) else ""
    source.count_rereading(len(data))
    brackets = _STRINGS.sub("", data)
    closers = sum(map(brackets.count, "}])")) - sum(map(brackets.count, "{[("))
    return "swapped" if closers == depth else "omitted" if closers < depth else "extra"


def _read_gap(source: Source, tree: Tree) -> Resumable[int]:
    """Pass over the space, commas and comments between two entries, and return the number of commas."""
    frame = tree.stack[-1]
    commas = 0
    while True:
        yield from source.take_run(_SPACE_OR_INVISIBLE)
        char = source.text[source.pos : source.pos + 1]
        if char in (",", "，"):
            source.pos += 1
            commas += 1
            if commas > 1:
                source.count_irregularity()
            if char != ",":
                tree.repair("punctuation", frame.path)
        elif char in ("/", "#") and (comment := (yield from _read_comment(source))) is not None:
            source.count_irregularity()
            tree.repair("comment", frame.path)
            if isinstance(frame.items, list) and _OMISSION.search(comment):
                # "// 38 more" is a gap in the list, as "..." is.
                frame.items.append(Word("..."))
        else:
            return commas


def _read_comment(source: Source) -> Resumable[str | None]:
    start = yield from source.peek(_COMMENT_START)
    if start is None or start[0] == "/":
        return None
    if start[0] != "/*":
        return (yield from source.take_run(_REST_OF_LINE))
    source.pos = start.end()
    parts = []
    while True:
        source.count_irregularity()
        parts.append((yield from source.take_run(_UP_TO_STAR)))
        yield from source.take_run(_STARS)
        if (char := (yield from source.next_char())) in ("/", ""):
            source.pos += len(char)
            return "".join(parts)
