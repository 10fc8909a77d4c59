"""A reply that is arriving, as text or as a provider's events, and the part of it in which the answer is."""

from dataclasses import replace
from typing import Any

from atomic_schemas.parsing.streaming.follower import Follower
from atomic_schemas.reading.providers import Reply, StreamReader
from atomic_schemas.reading.syntax.limits import LimitError
from atomic_schemas.reading.syntax.scanner import read_document
from atomic_schemas.shapes import Shape


class Arrival:
    """Follows the text until a tool call begins, and from then on the arguments of each call in turn."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._events: StreamReader | None = None
        self._call: int | None = None
        self._is_in_order = True
        self.follower = Follower(shape)
        self.was_reset = False
        """All that came before the latest chunk has proved not to be the answer."""
        self.has_grown = False
        """The latest chunk added to the text that is followed."""

    def feed(self, chunk: object) -> list[Any]:
        """Return the values that this chunk may have added to, in order. Raises ``ParseError`` beyond a limit."""
        follower = self.follower
        text = chunk if chunk is None or isinstance(chunk, str) else self._text_in(chunk)
        values = self.follower.feed(text)
        self.has_grown = bool(text)
        self.was_reset = self.follower.was_reset or self.follower is not follower
        return values

    def reply(self) -> Reply:
        """Return all that has arrived."""
        if self._events is None:
            return Reply(self.follower.text())
        reply = self._events.reply()
        # Some servers never give a stop reason. Then only the answer's own end tells them from a broken connection.
        return reply if self._events.has_ended else replace(reply, cut_off=not _looks_finished(reply))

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
    return all(not isinstance(text, str) or _ends_with_a_whole_value(text) for text in texts)


def _ends_with_a_whole_value(text: str) -> bool:
    try:
        candidates = read_document(text).candidates
    except LimitError:
        return False
    return bool(candidates) and not (candidates[-1].unclosed or text[candidates[-1].end :].strip("` \t\r\n"))
