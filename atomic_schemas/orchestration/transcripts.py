"""Between a conversation's exchanges and a ``ConversationSchema``, in which users read and seed it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

from atomic_schemas.catalog import ConversationSchema, ImageContent, TextContent, TurnSchema
from atomic_schemas.orchestration.exchanges import Attachment, CallOutcome, CallRecord, Exchange, Message
from atomic_schemas.orchestration.response import as_json_data, as_text


def to_transcript(exchanges: Iterable[Exchange]) -> ConversationSchema:
    return ConversationSchema(turns=[turn for exchange in exchanges for turn in _turns_of(exchange)])


def from_transcript(transcript: ConversationSchema) -> list[Exchange]:
    """Raises ``ValueError`` for a system turn."""
    exchanges: list[Exchange] = []
    for turn in transcript.turns:
        if turn.role == "system":
            raise ValueError("A conversation cannot be seeded with a system turn; put it in the instructions")
        if turn.role == "user" or not exchanges or exchanges[-1].is_answered:
            exchanges.append(Exchange())
        _add(turn, exchanges[-1])
    return exchanges


def _turns_of(exchange: Exchange) -> Iterator[TurnSchema]:
    if exchange.message:
        yield TurnSchema(role="user", name=exchange.message.author, content=_content_of(exchange.message))
    for call in exchange.calls:
        mark = {"generated": True} if call.outcome and call.outcome.is_generated else {}
        report = {"arguments": call.arguments, **call.report(), **mark}
        yield TurnSchema(role="tool", name=call.function, content=as_text(report))
    if exchange.is_answered:
        yield TurnSchema(role="assistant", content=as_text(exchange.answer))


def _content_of(message: Message) -> str | list[TextContent | ImageContent]:
    # A turn has no part for a PDF, so it is only mentioned.
    text = "\n".join(
        [as_text(message.content), *("<attached pdf>" for each in message.attachments if each.type == "pdf")]
    )
    pictures = [ImageContent.model_construct(url=each.url) for each in message.attachments if each.type == "image"]
    return [*([TextContent(text=text)] if text.strip() else []), *pictures] if pictures else text


def _add(turn: TurnSchema, exchange: Exchange) -> None:
    text, name = as_json_data(turn.text), as_json_data(turn.name)
    attachments = [Attachment(type=each.type, url=each.url) for each in turn.content if isinstance(each, ImageContent)]
    if turn.role == "user":
        exchange.message = Message(content=text, author=name, attachments=attachments)
    elif turn.role == "assistant":
        exchange.finish(text)
    else:
        arguments, outcome = _read_report(text)
        outcome.attachments = attachments
        call = CallRecord(id=exchange.new_call_id(), function=name or "tool", arguments=arguments, outcome=outcome)
        exchange.steps.append([call])


def _read_report(text: str) -> tuple[dict[str, object], CallOutcome]:
    """Read a tool's turn as ``to_transcript`` writes it. Any other text is the tool's output."""
    with suppress(ValueError):
        match json.loads(text):
            case {"arguments": dict(arguments), "output": value, "generated": True, **rest}:
                return arguments, CallOutcome(kind="output", value=text if rest else value, is_generated=True)
            case {"arguments": dict(arguments), "output": value, **rest} if not rest:
                return arguments, CallOutcome(kind="output", value=value)
            case {"arguments": dict(arguments), "error": value, **rest} if not rest:
                return arguments, CallOutcome(kind="error", value=value)
    return {}, CallOutcome(kind="output", value=text)
