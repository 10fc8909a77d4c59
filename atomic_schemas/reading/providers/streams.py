"""Telling which provider's stream an event is from, and following that stream."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from atomic_schemas.reading.providers import (
    anthropic,
    bedrock,
    cohere,
    gemini,
    langchain,
    mistral,
    ollama,
    openai_chat,
    openai_responses,
)
from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.reply import Reply
from atomic_schemas.reading.providers.stop_reasons import is_error, read_error, read_rejected
from atomic_schemas.reading.providers.turn import Piece, Turn


class _Format(NamedTuple):
    is_event: Callable[[Node], bool]
    read: Callable[[Node, Turn], None]


_FORMATS = (
    _Format(openai_chat.is_event, openai_chat.read_event),
    _Format(openai_responses.is_event, openai_responses.read_event),
    _Format(anthropic.is_event, anthropic.read_event),
    _Format(langchain.resembles_message, langchain.read_event),
    _Format(gemini.resembles_response, gemini.read_event),
    _Format(gemini.is_interaction_event, gemini.read_interaction_event),
    _Format(mistral.is_event, mistral.read_event),
    _Format(cohere.is_event, cohere.read_event),
    _Format(ollama.resembles_response, ollama.read_event),
    _Format(bedrock.is_event, bedrock.read_event),
)


class StreamReader:
    """Puts a ``Reply`` together from the events of any provider's stream, as SDK objects or as dicts."""

    def __init__(self) -> None:
        self._turn = Turn()
        self._format: _Format | None = None

    def feed(self, event: object) -> list[Piece]:
        """Return what an event adds to the text and to the arguments of calls.

        Raises:
            TypeError: This is not an event of a stream that is known.
            ParseError: The event is malformed.
        """
        node, turn = Node(event), self._turn
        if rejected := read_rejected(node.peek("error")):
            turn.end_with(rejected)
            return []
        if failure := _failure_in(node):
            turn.end(failure)
        # Providers keep adding events, so once the stream is known, its reader may pass over one that it does not know.
        self._format = self._format or _format_of(node)
        if self._format and node.is_record:
            self._format.read(node, turn)
        elif not failure:
            raise TypeError(f"a chunk must be text, or an event of a provider's stream, not {type(event).__name__}")
        pieces, turn.new_pieces = turn.new_pieces, []
        return pieces

    def end(self) -> None:
        """Take the stream as finished. A cut-off that the provider has reported stands."""
        self._turn.end(Reply())

    def reply(self) -> Reply:
        """Return the reply so far. It counts as cut off until the provider has said how it ended."""
        return self._turn.reply()


def events_of(stream: Any) -> Any:
    """Return what to iterate over. boto3 gives its stream inside a dict."""
    return stream["stream"] if isinstance(stream, Mapping) and "stream" in stream else stream


def is_event(value: object) -> bool:
    """Say whether a stream that begins with ``value`` is one that ``StreamReader`` reads."""
    return _format_of(Node(value)) is not None


def _format_of(event: Node) -> _Format | None:
    return next((form for form in _FORMATS if form.is_event(event)), None)


def _failure_in(event: Node) -> Reply | None:
    if is_error(error := event.peek("error")):
        return read_error(error)
    return read_error(event) if event.tag("type") == "error" else None
