"""Telling whether a value is a provider's response or an event of its stream, and whose, and reading it."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import jiter

from atomic_schemas.reading.providers import anthropic, bedrock, chat, gemini, langchain, responses
from atomic_schemas.reading.providers.batch_lines import LINE_KEYS, is_batch_line, open_line
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import Reply, error_message, is_error, read_error, read_rejected
from atomic_schemas.reading.providers.turn import Piece, Turn

type _EventReader = Callable[[Node, Turn], None]

_SERVER_SENT = ("data:", "event:", "id:", "retry:", ":")
_decoder = json.JSONDecoder()


class _Events(list[object]):
    """Events whose framing shows that they are one stream, as a list alone does not."""


def _decode_body(text: str) -> object:
    """Return the JSON that ``text`` is, or the list of its events, or None. JSON that is broken stays text."""
    text = text.removeprefix("\ufeff").strip()
    if text.startswith(_SERVER_SENT):
        return _decode_events(line.removeprefix("data:") for line in text.split("\n") if line.startswith("data:"))
    if not text.startswith(("{", "[")):
        return None
    try:
        value, end = _decoder.raw_decode(text)
    except (ValueError, RecursionError):
        return text
    if end == len(text):
        return value
    return list(_decode_events(text.split("\n"))) if is_event(value) else None


def _decode_events(lines: Iterable[str]) -> _Events:
    events = _Events()
    for line in filter(None, map(str.strip, lines)):
        try:
            events += [] if line == "[DONE]" else [json.loads(line)]
        except (ValueError, RecursionError):
            events.append(line)
    return events


class _Format(NamedTuple):
    content: str
    """The top-level field that holds the content."""
    resembles: Callable[[Node], bool]
    """Enough of a likeness, for a value that is known to be some response."""
    is_certain: Callable[[Node], bool]
    """What else it takes for a signature that a user's own data would not have by chance."""
    read: Callable[[Node], Reply]


# The first match wins, so a format comes before any that asks for less.
_FORMATS = (
    _Format("choices", chat.resembles_completion, chat.is_completion, chat.read_completion),
    _Format("output", responses.resembles_response, responses.is_response, responses.read_response),
    _Format("output", bedrock.resembles_response, bedrock.is_response, bedrock.read_response),
    _Format("candidates", gemini.resembles_response, gemini.is_response, gemini.read_response),
    _Format("steps", gemini.resembles_interaction, gemini.is_interaction, gemini.read_interaction),
    _Format("outputs", responses.is_conversation, responses.is_conversation, responses.read_conversation),
    _Format("data", langchain.is_stored_message, langchain.is_stored_message, langchain.read_stored_message),
    _Format("content", langchain.resembles_message, langchain.is_message, langchain.read_message),
    _Format("content", responses.resembles_message, responses.is_message, responses.read_message),
    _Format("content", anthropic.resembles_message, anthropic.is_message, anthropic.read_message),
    _Format("response", chat.resembles_ollama, chat.is_ollama, chat.read_ollama),
    _Format("message", chat.resembles_choice, chat.is_choice, chat.read_choice),
    _Format("text", chat.resembles_cohere, chat.is_cohere, chat.read_cohere),
    _Format("content", gemini.is_candidate, gemini.is_candidate, gemini.read_candidate),
    _Format("parts", gemini.resembles_content, lambda _: False, gemini.read_content),
    _Format("content", chat.resembles_message, chat.is_message, chat.read_message),
)
# Every response has one of these keys, so that most of a user's dicts are let go after one look.
_TELLING_KEYS = frozenset(form.content for form in _FORMATS).union(
    LINE_KEYS, ("object", "error", "kwargs", "prompt_feedback", "promptFeedback", "usage_metadata", "usageMetadata")
)
_SDK_MODULE = re.compile(r"(?:openai|anthropic|google\.genai|mistralai|groq|cohere|ollama|litellm|langchain_core)\.")
_FIRST_EVENTS = (
    "message_start",
    "message-start",
    "stream-start",
    "interaction.created",
    "conversation.response.started",
    "response.created",
)
_OBJECTS = (*chat.OBJECTS, "response")
_FIRST_EVENT_FIELDS = ("response", "message", "delta", "generation_id", "interaction", "conversation_id")


def read_reply(response: object) -> Reply:
    """Return the text, tool calls, refusal, cut-off and usage of a provider's response.

    Reads OpenAI (Chat and Responses) and the servers that copy it, Anthropic, Gemini, Mistral, Cohere, Bedrock,
    Ollama and LangChain: as SDK objects, as dicts, or as the text or bytes of a body. Any other string is taken as
    the text, and a ``Reply`` is returned as it is. Of several choices or candidates, the first is read.

    Raises:
        ParseError: With the code ``no_answer``, for an error body or an unknown or malformed response.

    Example:
        >>> read_reply({"choices": [{"message": {"content": "[1, 2"}, "finish_reason": "length"}]})
        Reply(text='[1, 2', tool_calls=(), cut_off=True, refusal=None)
    """
    if isinstance(response, Reply):
        return response
    if isinstance(response, str):
        return read_body(response) or Reply(response)
    if isinstance(response, bytes | bytearray):
        response = _decode_body(response.decode(errors="surrogateescape")) or response
    node = Node(response)
    if _is_stream(node):
        return _read_stream(node)
    held = open_line(node) if is_batch_line(response) else node
    return held if isinstance(held, Reply) else _read_whole(held)


def read_body(text: str) -> Reply | None:
    """Return the reply, if ``text`` is surely the body of a response, and not something that a model wrote."""
    body = _decode_body(text)
    # Not is_response, since a model may well be asked to write an error.
    if _holds_a_turn(body):
        return read_reply(body)
    return Reply(cut_off=True) if _begins_a_response(body) else None


def is_response(value: object) -> bool:
    """Say whether ``value`` is surely a provider's response, as SDK objects or decoded JSON, and not a user's data."""
    return _holds_a_turn(value) or _is_error_body(Node(value))


def reply_in_or_raise(error: Exception) -> object:
    """Return the body of an SDK's error if it holds the model's reply, as Groq's may. Raise any other error again."""
    body = getattr(error, "body", None)
    # Only Groq's own SDK keeps the outer object, and not in a stream.
    inner = body.get("error", body) if isinstance(body, dict) else {}
    if not (is_response({"error": inner}) and "failed_generation" in inner):
        raise error
    return {"error": inner}


def _holds_a_turn(value: object) -> bool:
    if isinstance(value, Mapping) and _TELLING_KEYS.isdisjoint(value):
        return False
    node = Node(value)
    return (_is_whole(node) or is_batch_line(value)) if node.is_record else _is_stream(node)


def _begins_a_response(body: object) -> bool:
    """Say whether this is a body that was cut before even its first event, or its one object, had ended."""
    is_framed = isinstance(body, _Events)
    broken = Node(body).first().value if is_framed else body
    if not isinstance(broken, str):
        return False
    try:
        start = jiter.from_json(broken.encode(errors="replace"), partial_mode=True)
    except ValueError:
        return False
    head = Node(start)
    is_named = head.tag("object") in _OBJECTS or (head.tag("type"), head.tag("role")) == ("message", "assistant")
    return is_named or _holds_a_turn(start) or (is_framed and is_event(start))


def _is_whole(node: Node) -> bool:
    from_sdk = any(_SDK_MODULE.match(str(base.__module__)) for base in type(node.value).__mro__)
    return any(form.resembles(node) and (from_sdk or form.is_certain(node)) for form in _FORMATS)


def _read_whole(node: Node) -> Reply:
    if rejected := read_rejected(node.peek("error")):
        return rejected
    form = next((form for form in _FORMATS if form.resembles(node)), None)
    if form is None or (is_error(node.peek("error")) and not _has_content(node, form)):
        raise unreadable(_why_unread(node))
    return form.read(node)


def _has_content(node: Node, form: _Format) -> bool:
    # An empty output with a status is a response that failed. No choices with an error is only the error.
    content = node.peek(form.content)
    return content.present and (bool(content.value) or node.has("status"))


def _is_stream(events: Node) -> bool:
    """Say whether this is a list of the events of one stream, and not one of separate responses or a user's data."""
    if not (first := events.first()).is_record:
        return False
    if isinstance(events.value, _Events) and len(events.value) > 1:
        return is_event(first.value)
    if (first.tag("type") or first.tag("event_type") or first.tag("event")) in _FIRST_EVENTS:
        return any(first.has(name) or first.peek("data").has(name) for name in _FIRST_EVENT_FIELDS)
    if first.has("choices"):
        # Azure begins with a chunk that has no choices.
        is_azures = first.peek("choices").value == [] and first.has("prompt_filter_results")
        return is_azures or any(map(chat.is_chunk, events.items()[:2]))
    if gemini.is_response(first):
        return gemini.is_one_stream(events.items())
    is_ollamas = first.peek("done").value is False and chat.resembles_ollama(first) and chat.is_ollama(first)
    return is_ollamas or first.peek("message_start").has("role")


def _read_stream(events: Node) -> Reply:
    reader = StreamReader()
    *earlier, last = events.items()
    # The connection may have broken inside the last event. Those before it show whether the reply had ended.
    for event in earlier if isinstance(last.value, str) else [*earlier, last]:
        reader.feed(event.record().value)
    return reader.reply()


def _is_error_body(body: Node) -> bool:
    error = body.peek("error")
    if error.tag("message") is None:
        return body.tag("object") == "error" and body.has("message")
    is_numbered = error.count("code") is not None
    signs = (
        error.has("type") and error.has("param"),  # OpenAI
        (error.tag("type") or "").endswith("_error"),  # Anthropic, Groq
        is_numbered and (error.tag("status") or "").isupper(),  # Gemini
        is_numbered and (error.has("metadata") or body.has("user_id")),  # OpenRouter
    )
    return any(signs)


def _why_unread(node: Node) -> str:
    # Gemini's streaming endpoint puts its error body in a list. Bedrock, Cohere and Mistral give a bare message.
    for error in (node.peek("error"), node.first().peek("error")):
        if is_error(error):
            return f"the provider returned an error: {error_message(error) or 'no message was given'}"
    unknown = f"this {type(node.value).__name__} is not a model's response in any format that is known"
    return f"{unknown}; it says: {words}" if (words := node.tag("message") or node.tag("detail")) else unknown


def _named(*prefixes: str) -> Callable[[Node], bool]:
    return lambda event: (event.tag("type") or event.tag("event_type") or "").startswith(prefixes)


_STREAM_FORMATS = (
    (chat.resembles_completion, chat.read_event),
    (_named("response."), responses.read_event),
    (_named("message_", "content_block_", "ping"), anthropic.read_event),
    (langchain.resembles_message, langchain.read_event),
    (gemini.resembles_response, gemini.read_event),
    (_named("interaction.", "step."), gemini.read_interaction_event),
    (_named("conversation.response."), responses.read_conversation_event),
    (_named("message-", "content-", "tool-plan-", "tool-call-", "citation-"), chat.read_cohere_event),
    (_named("stream-start", "text-generation", "tool-calls-", "stream-end"), chat.read_cohere_event),
    (chat.resembles_ollama, chat.read_ollama_event),
    (bedrock.is_event, bedrock.read_event),
)


class StreamReader(Turn):
    """Puts a ``Reply`` together from the events of any provider's stream, as SDK objects or as dicts."""

    _read: _EventReader | None = None

    def feed(self, event: object) -> list[Piece]:
        """Return what an event adds to the text and to the arguments of calls.

        Raises:
            TypeError: This is not an event of a stream that is known.
            ParseError: The event is malformed.
        """
        node = _unwrapped(Node(event))
        if rejected := read_rejected(node.peek("error")):
            self.end_with(rejected)
            return []
        if failure := _failure_in(node):
            self.end(failure)
        # Providers keep adding events, so once the stream is known, its reader may pass over one that it does not know.
        self._read = self._read or _reader_for(node)
        if self._read and node.is_record:
            self._read(node, self)
        elif not failure:
            raise TypeError(f"a chunk must be text, or an event of a provider's stream, not {type(event).__name__}")
        pieces, self.new_pieces = self.new_pieces, []
        return pieces


def events_of(stream: Any) -> Any:
    """Return what to iterate over. boto3 gives its stream inside a dict."""
    return stream["stream"] if isinstance(stream, Mapping) and "stream" in stream else stream


def is_event(value: object) -> bool:
    """Say whether a stream that begins with ``value`` is one that ``StreamReader`` reads."""
    return _reader_for(_unwrapped(Node(value))) is not None


def _unwrapped(event: Node) -> Node:
    """Mistral's SDK and OpenAI's stream helper each put an object of their own around an event."""
    inner = event.peek("chunk" if event.has("chunk") else "data")
    is_wrapped = inner.is_record and (inner.has("choices") or event.has("event")) and not event.has("choices")
    return inner if is_wrapped else event


def _reader_for(event: Node) -> _EventReader | None:
    return next((read for matches, read in _STREAM_FORMATS if matches(event)), None)


def _failure_in(event: Node) -> Reply | None:
    if is_error(error := event.peek("error")):
        return read_error(error)
    return read_error(event) if event.tag("type") == "error" else None
