"""A reply that is arriving, as text or as a provider's events, and the part of it in which the answer is."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from atomic_schemas.errors import ParseError, Problem
from atomic_schemas.notation.locales import current_locale, using_locale
from atomic_schemas.parsing.choosing.cues import could_be_aside
from atomic_schemas.parsing.names import own_names
from atomic_schemas.parsing.streaming.drafts import Progress, is_item
from atomic_schemas.reading.providers.formats import StreamReader
from atomic_schemas.reading.providers.reply import Reply, has_arguments
from atomic_schemas.reading.syntax.escapes import AmbiguousEscapeError, unescape
from atomic_schemas.reading.syntax.limits import MAX_LENGTH, LimitError
from atomic_schemas.reading.syntax.scanner import Scanner, read_document
from atomic_schemas.reading.syntax.source import LOOKAHEAD, Source
from atomic_schemas.reading.syntax.standing import is_given
from atomic_schemas.reading.syntax.strings import QuotedString
from atomic_schemas.shapes import Items, Shape, sole_member
from atomic_schemas.sources.scope import current_scope, using_scope

_HEX = "[0-9a-fA-F]"
_HIGH_SURROGATE = f"[dD][89abAB]{_HEX}{{2}}"
# An escape waits until it is whole; one like \t also waits for the end of its word, which may be \times.
_SETTLED = re.compile(
    rf"(?s)(?:[^\\]++|\\[^ubfnrt]|\\[bfnrt][A-Za-z]{{0,20}}+(?=.)|\\u{_HIGH_SURROGATE}\\u{_HEX}{{4}}"
    rf"|\\u(?!{_HIGH_SURROGATE}){_HEX}{{4}}|\\u(?=.{{10}}))*+"
)


class Follower:
    """Reads each character once. What it reports is provisional: only the whole reply shows what the answer is."""

    def __init__(self, shape: Shape) -> None:
        self._source = Source()
        self._scanner = Scanner(self._source)
        self._scanning = self._scanner.scan()
        self._chunks: list[str] = []
        self._broken_limit = ""
        self._recent = ""
        self._length = 0
        self._candidates_seen = 0
        self._growing: _GrowingText | None = None
        self._reasoning = self._scanner.reasoning
        self._preceded_by: tuple[int, str] = (-1, "")
        self._is_shown = False
        self._own_names = own_names(shape)
        self._list_shape = member if isinstance(member := sole_member(shape), Items) else None
        self._consecutive: list[Any] = []
        self.progress = Progress(set())
        self.is_fresh = True
        """Nothing earlier is part of the answer. Whoever has acted on that sets it to False."""

    def text(self) -> str:
        """Return all that has arrived."""
        self._chunks = ["".join(self._chunks)]
        return self._chunks[0]

    def feed(self, chunk: str | None) -> list[Any]:
        """Return the values that this chunk may have added to, in order. Raises ``ParseError`` beyond a limit."""
        if chunk and not self._broken_limit:
            self._chunks.append(chunk)
            self._length += len(chunk)
            try:
                if self._length <= MAX_LENGTH:
                    return self._read(chunk)
                self._broken_limit = f"It has more than {MAX_LENGTH:,} characters"
            except LimitError as error:
                self._broken_limit = str(error)
        if self._broken_limit:
            raise ParseError("too_large", [Problem((), self._broken_limit)], self.text())
        return []

    def _read(self, chunk: str) -> list[Any]:
        scanner = self._scanner
        self._recent = self._recent[-2 * LOOKAHEAD :] + chunk
        self._source.append(chunk)
        next(self._scanning)
        if scanner.reasoning is not self._reasoning:
            self.is_fresh = True
            self._reasoning, self._candidates_seen, self._consecutive = scanner.reasoning, 0, []
        finished = scanner.candidates[self._candidates_seen :]
        values = [(each.value, each.start) for each in finished if not (each.fault or each.unclosed)]
        self._candidates_seen = len(scanner.candidates)
        self.progress = self._progress()
        if scanner.reader and not scanner.reader.tree.fault:
            values.append((scanner.reader.tree.root.items, scanner.start))
        return [self._joined(value) for value, start in values if not self._is_aside(value, start)]

    def _progress(self) -> Progress:
        reader = self._scanner.reader
        if reader is None or not (stack := reader.tree.stack):
            return Progress({id(self._consecutive)})
        open_ids = {id(self._consecutive), *(id(frame.items) for frame in stack)}
        if reader.string is None:
            return Progress(open_ids)
        if self._growing is None or self._growing.string is not reader.string:
            self._growing = _GrowingText(reader.string)
        return Progress(open_ids, stack[-1].items, reader.key, self._growing.text())

    def _is_aside(self, value: Any, start: int) -> bool:
        if self._preceded_by[0] != start:
            position = max(len(self._recent) - (self._length - start), 0)
            self._preceded_by = start, self._recent[max(position - LOOKAHEAD, 0) : position]
            self._is_shown = not is_given(self._preceded_by[1], "", self._own_names)
        return type(value) is str or self._is_shown or could_be_aside(value, self._preceded_by[1])

    def _joined(self, value: Any) -> Any:
        """Gather objects that come one after another where a list is wanted."""
        if self._list_shape is None or type(value) is not dict:
            return value
        if not is_item(value or [self.progress.key or ""], self._list_shape):
            return value
        if not self._consecutive or self._consecutive[-1] is not value:
            self._consecutive.append(value)
        return self._consecutive


class _GrowingText:
    """The part of an unfinished string that can be shown. Each piece is decoded once, as it arrives."""

    def __init__(self, string: QuotedString) -> None:
        self.string = string
        self._text = ""
        self._parts_read = 0
        self._waiting = ""

    def text(self) -> str:
        parts = self.string.parts
        body = self._waiting + "".join(parts[self._parts_read :])
        self._parts_read = len(parts)
        if "\\" in body and (settled := _SETTLED.match(body)):
            body, self._waiting = _decoded(settled[0]), body[settled.end() :]
        self._text += body
        return self._text


def _decoded(body: str) -> str:
    try:
        return unescape(body)[0]
    except AmbiguousEscapeError:
        return body


class Arrival:
    """Follows the text until a tool call begins, and from then on the arguments of each call in turn."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._events: StreamReader | None = None
        self._call: int | None = None
        self._scope, self._locale = current_scope(), current_locale()
        self._is_in_order = True
        self.follower = Follower(shape)
        self.has_grown = False
        """The latest chunk added to the text that is followed."""

    def feed(self, chunk: object) -> list[Any]:
        """Return the values that this chunk may have added to, in order. Raises ``ParseError`` beyond a limit."""
        text = chunk if chunk is None or isinstance(chunk, str) else self._text_in(chunk)
        self.has_grown = bool(text)
        return self.follower.feed(text)

    def reply(self) -> Reply:
        """Return all that has arrived."""
        return self._events.reply() if self._events else Reply(self.follower.text())

    def close(self) -> Reply:
        """Return the whole reply, now that no more will come."""
        # Some servers never give a stop reason. Then only the answer's own end tells them from a broken connection.
        if self._events and self.reply().cut_off and _looks_finished(self.reply()):
            self._events.end(Reply())
        return self.reply()

    @contextmanager
    def as_it_began(self) -> Iterator[None]:
        """Put back the sources and the locale that were in force when the stream was made, if there were any."""
        scope = current_scope() if self._scope is None else self._scope
        with using_scope(scope), using_locale(self._locale or current_locale()):
            yield

    def _text_in(self, event: object) -> str:
        events = self._events or StreamReader()
        pieces = events.feed(event)
        self._events = events
        followed: list[str] = []
        for piece in pieces:
            if piece.call is None:
                followed += [piece.text] if self._call is None else []
                continue
            if self._call is None:
                self.follower, followed = Follower(self._shape), []
            elif piece.call < self._call:
                # Calls that arrive interleaved are read only at the end.
                self._is_in_order = False
            self._call = piece.call
            followed.append(piece.text)
        return "".join(followed) if self._is_in_order else ""


def _looks_finished(reply: Reply) -> bool:
    texts = [call.arguments for call in reply.tool_calls] or [reply.text]
    are_whole = all(_ends_with_a_whole_value(text) for text in texts if isinstance(text, str))
    return are_whole and all(map(has_arguments, reply.tool_calls))


def _ends_with_a_whole_value(text: str) -> bool:
    try:
        candidates = read_document(text).candidates
    except LimitError:
        return False
    return bool(candidates) and not (candidates[-1].unclosed or text[candidates[-1].end :].strip("` \t\r\n"))
