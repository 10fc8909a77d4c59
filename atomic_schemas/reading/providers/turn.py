"""A model's turn, put together from the events of a stream."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic_core import to_json

from atomic_schemas.reading.providers.reply import DECLINED, Reply, ToolCall, Usage, is_for_the_caller, join_parts


class Piece(NamedTuple):
    """What an event added to the text, or to the arguments of a call."""

    text: str
    call: int | None = None
    """Which call, counting from zero in the order in which they began."""


@dataclass(slots=True)
class _GrowingCall:
    start: ToolCall
    number: int
    pieces: list[str] = field(default_factory=list)

    def so_far(self) -> ToolCall:
        if not self.pieces:
            return self.start
        self.pieces = ["".join(self.pieces)]
        return replace(self.start, arguments=self.pieces[0])


class Turn:
    """Each provider's reader of events tells this what happened. A ``key`` is the provider's name for a block."""

    def __init__(self) -> None:
        self._has_ended = False
        self.usage: Usage | None = None
        self.counts: dict[str, object] = {}
        """The latest of each count, where a stream gives them apart."""
        self.new_pieces: list[Piece] = []
        self.hidden: set[Hashable] = set()
        """The keys of the blocks whose text is no part of the answer."""
        self._parts: list[tuple[Hashable, Reply]] = []
        self._joined = Reply()
        self._parts_joined = 0
        self._whole_texts: list[str] = []
        self._refusal: list[str] = []
        self._calls: list[_GrowingCall] = []
        self._calls_begun = 0
        self._open_calls: dict[Hashable, _GrowingCall] = {}
        self._whole: Reply | None = None

    def add(self, part: Reply, key: Hashable = None) -> None:
        """Add text, reasoning, whole calls or the like. Counts of tokens are running totals."""
        if key in self.hidden:
            return
        if part.text:
            self.new_pieces.append(Piece(part.text))
        for call in part.tool_calls:
            self.begin_call(key, call)
        if part.usage:
            self.usage = _updated(self.usage or part.usage, part.usage)
        self._parts.append((key, part))

    def add_refusal(self, words: str | None) -> None:
        if words:
            self._refusal.append(words)

    def begin_call(self, key: Hashable, call: ToolCall) -> None:
        """Begin a call. Arguments that are text may go on; others stand unless text follows."""
        self._open_calls[key] = growing = _GrowingCall(call, self._calls_begun)
        self._calls.append(growing)
        self._calls_begun += 1
        if isinstance(call.arguments, str):
            self.extend_call(key, call.arguments)
        elif call.arguments:
            self.new_pieces.append(Piece(_as_text(call.arguments), growing.number))

    def extend_call(self, key: Hashable, arguments: str | None) -> None:
        """Add to a call. With no call under ``key``, these are the arguments of one of the provider's own tools."""
        if arguments and (growing := self._open_calls.get(key)):
            growing.pieces.append(arguments)
            self.new_pieces.append(Piece(arguments, growing.number))

    def add_to_call(self, key: Hashable, piece: ToolCall) -> None:
        """Add a piece from a stream that does not mark where a call begins."""
        growing = self._open_calls.get(key)
        if growing is None or _begins_another(piece, growing.start, key):
            self.begin_call(key, piece)
            return
        growing.start = replace(growing.start, name=growing.start.name or piece.name, id=growing.start.id or piece.id)
        self.extend_call(key, _as_text(piece.arguments))

    def finish(self, key: Hashable, block: Reply) -> None:
        """Take a block that is given whole, whether or not its pieces came first."""
        if block.text:
            self._whole_texts.append(block.text)
        for call in block.tool_calls:
            if (growing := self._open_calls.get(key)) is None:
                self.begin_call(key, call)
            else:
                growing.start, growing.pieces = call, []

    def hand_over(self, key: Hashable) -> None:
        """Forget the calls so far, and the unfinished block under ``key``, since another model takes over."""
        self._calls, self._open_calls = [], {}
        self._parts = [(each, part) for each, part in self._parts if each != key]
        self._joined, self._parts_joined = Reply(), 0

    def end(self, stop: Reply) -> None:
        """Take the stream as finished. A cut-off that was reported before stands."""
        self.add(stop)
        self._has_ended = True

    def end_with(self, whole: Reply) -> None:
        """End with the provider's own account of the whole turn, which stands for all that came before."""
        self.end(replace(whole, text="", tool_calls=(), reasoning=""))
        # Some servers leave the content out of it.
        if whole.text or whole.tool_calls:
            self._whole = whole

    def reply(self) -> Reply:
        """Return the reply so far. Until the provider has said that it ended, it is cut off."""
        if self._whole:
            return self._whole
        # A caller may look at the reply after every event, so each part is joined only once.
        said = join_parts([self._joined, *(part for _, part in self._parts[self._parts_joined :])])
        self._joined, self._parts_joined = said, len(self._parts)
        refusal = "".join(self._refusal) if self._refusal and said.refusal in (None, DECLINED) else said.refusal
        calls = (growing.so_far() for growing in self._calls)
        return replace(
            said,
            text=said.text or "\n".join(self._whole_texts),
            tool_calls=() if refusal else tuple(filter(is_for_the_caller, calls)),
            cut_off=said.cut_off or not self._has_ended,
            refusal=refusal,
            usage=self.usage,
        )


def _updated(known: Usage, latest: Usage) -> Usage:
    """The latest count stands, even if it is lower. No input or no output means that the event does not count it."""
    written = latest if latest.output_tokens else known
    read = latest if latest.input_tokens else known
    return replace(read, output_tokens=written.output_tokens, reasoning_tokens=written.reasoning_tokens)


def _begins_another(piece: ToolCall, current: ToolCall, key: Hashable) -> bool:
    """Some servers give every call the same index, or none; others repeat the name in each piece of one call."""
    if not (piece.name and current.name):
        return False
    return piece.id != current.id if piece.id else key is None or piece.name != current.name


def _as_text(arguments: str | Mapping[str, Any]) -> str:
    if isinstance(arguments, str):
        return arguments
    return to_json(arguments, fallback=str).decode() if arguments else ""
