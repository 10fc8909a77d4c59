"""Where a quoted string ends, when the quotes inside it may not be escaped.

A quote ends the string if what follows it continues the object or list, unless it closes a quotation that was opened
inside the string. Pairing the inner quotes is also what keeps a string with a lost quote from swallowing its
neighbours unnoticed: their quotes pair up, the string never ends, and the reply is refused.
"""

import re
from dataclasses import dataclass, field

from atomic_schemas.reading.syntax.source import Resumable, Source
from atomic_schemas.reading.syntax.tokens import COLON, COMMA, COMMENT, END_OF_DATA, QUOTED_KEY, UNQUOTED_KEY

_QUOTES = {'"': '"', "'": "'", "`": "`", "“": '“”"', "”": '“”"', "„": '„“”"', "‘": "‘’'"}
OPENING_QUOTES = frozenset(_QUOTES)
_BODIES = {opener: re.compile(rf"(?:[^{quotes}\\]++|\\(?s:.))*+") for opener, quotes in _QUOTES.items()}
_TRIPLE_BODIES = {quote: re.compile(rf"(?:[^{quote}\\]++|\\(?s:.))*+") for quote in "\"'"}
_RUNS_OF = {quote: re.compile(f"{quote}+") for quote in "\"'"}

# Without the space, href="#top" and src="//host" would open comments.
_GAP = rf"""(?:(?:\s++|(?=/[/*]\s))(?:(?:{COMMENT})(?<!")(?<!",)\s*+)*+)?"""
_AFTER_COMMA = rf"{COMMA}(?:[\s,，]++|{COMMENT})*+"
_END = rf"\Z|{END_OF_DATA}"
_GAP_MARK = r"\.\.\.|…"
_EXPRESSION = r"""[|+] ?["'\w]"""
_ITEM = r"""["'`“‘„{\[(\d+.-]|(?:true|false|null|True|False|None)\b|[A-Z]\w*\("""
_NEXT_KEY = rf"{QUOTED_KEY}\s*+{COLON}"
_NEXT_BARE_KEY = rf"{UNQUOTED_KEY}[ \t]*+(?:{COLON}|=)"
_NEXT_ENTRY = rf"[{{\[]|{QUOTED_KEY}\s*+[:,\]]|\w{{1,80}}+:|(?:-?[\d.]++|true|false|null)\s*+[,\]]"
# A closer of the wrong kind counts only where the value ends or its structure goes on. So does a colon after an item.
_MISPLACED = (
    rf"""[}}\])](?=[ }}\]]{{0,80}}+(?:{_END}|[\r\n]|,\s*+(?:{_NEXT_ENTRY})|(?<=[}}\]]{{2}} )[A-Z]))"""
    r"""|: ?(?=["{\[\d]|true|false|null)"""
)


def _follower(closer: str, after_comma: str, after_space: str, on_next_line: str = "(?!)") -> re.Pattern[str]:
    return re.compile(
        rf"{_GAP}(?:(?P<final>{closer})|(?P<misplaced>{_MISPLACED})|{_END}"
        rf"|{_AFTER_COMMA}(?:{closer}|{_END}|{_GAP_MARK}|{after_comma})"
        rf"|(?<=\s)(?:{after_space}|{_EXPRESSION}|{_GAP_MARK}))|[ \t\r]*+\n\s*+{on_next_line}"
    )


_BARE_MEMBER = rf"""[\w\\-]{{1,80}}+{COLON}\s*+(?:["'\d{{\[-]|true|false|null|True|False|None)"""
FOLLOWERS = {
    "}": _follower(r"\}", rf"(?P<next>{_NEXT_KEY})|{_NEXT_BARE_KEY}", rf"{_NEXT_KEY}|{_BARE_MEMBER}", _NEXT_BARE_KEY),
    "]": _follower(r"\]", rf"(?P<next>{_ITEM})", r"""["'“‘{\[]"""),
    "set": _follower(r"\}", rf"(?P<next>{_ITEM})", r"""["']"""),
    ")": _follower(r"\)", rf"(?P<next>{_ITEM})|{_NEXT_BARE_KEY}", r"""["']"""),
}
"""What may follow a string, by the closer of the container that holds it."""

_SWALLOWED_KEY = re.compile(r"""(?:[,{\n]\s*+|,[^,"'\n]{1,80}+)(["'])[^"'\n]{1,80}+\1\s*+[:：]""")
_LONGEST_KEY = 40
_START_OF_MEMBER = re.compile(r"""["'”’]\s?[:：]\s*+["'“‘\d{\[tfn-]|[,\n]\s*+\w{1,30}+ ?[:：=] ?["'“‘]""")
# Strings one after another, less the first quote and the last.
_SEVERAL_STRINGS = {
    quote: re.compile(rf"{body.pattern}(?:{quote}\s*+{COMMA}?\s*+{quote}{body.pattern})++")
    for quote, body in _TRIPLE_BODIES.items()
}
_NEXT_LINE = re.compile(r""" ?,[ \r]*+\n\s*+["']|[ \r]*+\n\s*+\}""")


@dataclass(slots=True)
class QuotedString:
    """A string as far as it has been read, with its escapes still in it."""

    opener: str
    parts: list[str] = field(default_factory=list)
    is_closed: bool = False
    has_inner_quotes: bool = False
    is_ambiguous: bool = False

    def read(self, source: Source, follower: re.Pattern[str]) -> Resumable[None]:
        """Read from the opening quote up to the closing one, or to the end of the reply."""
        if self.opener in _RUNS_OF:
            quotes = yield from source.peek(_RUNS_OF[self.opener])
            if quotes and len(quotes[0]) >= 3:
                self.opener *= 3
            if quotes and len(quotes[0]) == 4:
                # Either an empty string in doubled quotes, or triple quotes around a quotation.
                source.pos += 4
                self.is_closed = (yield from source.peek(follower)) is not None
                if self.is_closed:
                    return
                source.pos -= 4
        source.pos += len(self.opener)
        yield from self._read_triple(source) if len(self.opener) == 3 else self._read_single(source, follower)

    def _read_to_quote(self, source: Source, body: re.Pattern[str]) -> Resumable[bool]:
        while True:
            if match := body.match(source.text, source.pos):
                self.parts.append(match[0])
                source.pos = match.end()
            if source.text[source.pos : source.pos + 1] not in ("", "\\"):
                return True
            if source.ended:
                source.pos = len(source.text)
                return False
            yield

    def _read_triple(self, source: Source) -> Resumable[None]:
        quote = self.opener[0]
        while (yield from self._read_to_quote(source, _TRIPLE_BODIES[quote])):
            run = yield from source.take_run(_RUNS_OF[quote])
            self.is_closed = len(run) >= 3
            self.parts.append(run.removesuffix(self.opener))
            if self.is_closed:
                return

    def _read_single(self, source: Source, follower: re.Pattern[str]) -> Resumable[None]:
        quotes = _InnerQuotes(self.parts)
        in_object = follower is FOLLOWERS["}"]
        while (yield from self._read_to_quote(source, _BODIES[self.opener])):
            before, quote = source.text[source.pos - 1], source.text[source.pos]
            source.pos += 1
            after = yield from source.next_char()
            is_apostrophe = quote in "'’" and before.isalnum() and after.isalpha()
            ending = None if is_apostrophe else (yield from source.peek(follower))
            if ending and ending["misplaced"] and self.has_inner_quotes:
                # Two repairs that each lean on the other would be a guess.
                ending = None
            if ending and (not quotes.in_quotation or (in_object and quotes.were_paired_wrongly(ending[0]))):
                self.is_closed = True
                # Where the reply ends at this quote, the second string may be a key that was cut off.
                self.is_ambiguous |= self.has_inner_quotes and after != "" and quotes.has_swallowed_neighbour(quote)
                return
            # The string could end here too, unless this quote lies inside code or data that it holds.
            self.is_ambiguous |= bool(ending and ending["next"]) and not quotes.is_in_code()
            source.count_irregularity()
            self.parts.append(quote)
            self.has_inner_quotes |= quote == self.opener or quote in "”’"
            if not is_apostrophe:
                is_unpaired = quotes.add(before, quote, after)
                # ["a", b", "c"]: the next item may have lost its opening quote.
                may_end_an_item = after == "," and follower is FOLLOWERS["]"] and not before.isdigit()
                self.is_ambiguous |= is_unpaired and may_end_an_item


class _InnerQuotes:
    """Pairs the quotes inside a string, whose ``parts`` so far are each looked at once."""

    def __init__(self, parts: list[str]) -> None:
        self._parts = parts
        self._parts_seen = 0
        self._open_brackets = 0
        self._in_backticks = False
        self._quotes_outside_code = 0
        self.in_quotation = False
        self._has_unpaired = self._first_could_close = self._first_is_in_code = False
        self._is_first = True
        self._may_hold_member = False
        self._tail = ""

    def add(self, before: str, quote: str, after: str) -> bool:
        """Take the next inner quote, and say whether it neither opens a quotation nor closes one."""
        self._catch_up()
        self._quotes_outside_code += not self._in_backticks
        opens = not self.in_quotation and _opens_quotation(before, quote, after)
        is_unpaired = not (self.in_quotation or opens)
        if self._is_first:
            self._first_could_close = is_unpaired and not (before.isspace() or self._in_backticks)
            self._first_is_in_code = self.is_in_code()
        self._is_first = False
        self._has_unpaired |= is_unpaired
        self.in_quotation = opens
        return is_unpaired

    def is_in_code(self) -> bool:
        self._catch_up()
        return self._in_backticks or self._open_brackets > 0

    def has_swallowed_neighbour(self, quote: str) -> bool:
        """Say whether the string, if it ends at this ``quote``, has taken in a key or a second string."""
        body = "".join(self._parts)
        several = _SEVERAL_STRINGS.get(quote)
        if several and not self._first_is_in_code and several.fullmatch(body):
            return True
        if self.in_quotation:
            return self._first_could_close
        return self._has_unpaired and _SWALLOWED_KEY.search(body) is not None

    def were_paired_wrongly(self, ending: str) -> bool:
        """Say whether a quote that seems to close a quotation ends the string, given the ``ending`` after it.

        It does if the quotes before it come in pairs after all, as in ``" ".join``, or if the object's layout goes on
        in a new line. Neither holds where a quote was lost, since the string then has taken in a key.
        """
        if self.is_in_code() or self._may_hold_member:
            return False
        return self._quotes_outside_code % 2 == 0 or _NEXT_LINE.match(ending) is not None

    def _catch_up(self) -> None:
        pieces = "".join(self._parts[self._parts_seen :]).split("`")
        text = "".join(pieces[self._in_backticks :: 2])
        self._parts_seen = len(self._parts)
        self._open_brackets += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        self._in_backticks ^= len(pieces) % 2 == 0
        self._may_hold_member = self._may_hold_member or _START_OF_MEMBER.search(self._tail + text) is not None
        self._tail = (self._tail + text)[-_LONGEST_KEY:]


def _opens_quotation(before: str, quote: str, after: str) -> bool:
    if quote in "“‘„" or before in "([{=":
        return True
    return not after.isspace() if before.isspace() else not before.isalnum() and after.isalnum()
