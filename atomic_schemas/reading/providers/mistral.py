"""Mistral's Conversations. Its chat completions are read as OpenAI's."""

from atomic_schemas.reading.providers.blocks import read_block
from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.openai_responses import read_items
from atomic_schemas.reading.providers.reply import Reply, ToolCall, join_parts, read_usage
from atomic_schemas.reading.providers.stop_reasons import read_error
from atomic_schemas.reading.providers.turn import Turn


def is_conversation(response: Node) -> bool:
    is_entry = response.peek("outputs").first().tag("object") == "entry"
    return response.tag("object") == "conversation.response" or (is_entry and response.has("conversation_id"))


def read_conversation(response: Node) -> Reply:
    return join_parts([read_items(response["outputs"].records()), read_usage(response["usage"])])


def is_event(event: Node) -> bool:
    return (_unwrapped(event).tag("type") or "").startswith("conversation.response.")


def read_event(event: Node, turn: Turn) -> None:
    event = _unwrapped(event)
    match event.tag("type"):
        case "message.output.delta":
            turn.add(read_block(event["content"]))
        case "function.call.delta":
            piece = ToolCall(event.tag("name") or "", event["arguments"].arguments(), event.tag("tool_call_id"))
            turn.add_to_call(event.tag("id"), piece)
        case "conversation.response.done":
            turn.end(read_usage(event["usage"]))
        case "conversation.response.error":
            turn.end(read_error(event))


def _unwrapped(event: Node) -> Node:
    """The SDK gives an event as its name and its data."""
    return event.peek("data") if event.has("event") else event
