"""Anthropic's Messages API."""

from atomic_schemas.reading.providers.blocks import read_block, read_content, read_reasoning
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import Reply, join_parts, read_stop, read_usage
from atomic_schemas.reading.providers.turn import Turn

_INPUTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_COUNTS = (*_INPUTS, "output_tokens", "output_tokens_details")


def resembles_message(message: Node) -> bool:
    if message.tag("role") not in ("assistant", None):
        return False
    return message.tag("type") == "message" or (message.has("stop_reason") and message.has("content"))


def is_message(message: Node) -> bool:
    signs = (
        message.tag("role") == "assistant",
        message.tag("type") == "message",
        message.peek("content").is_list,
        message.has("stop_reason"),
        message.peek("usage").has("input_tokens"),
    )
    # A user's own message may well have the first three.
    return sum(signs) >= (3 if message.has("stop_reason") and message.peek("content").is_list else 4)


def read_message(message: Node) -> Reply:
    if not (message["content"].present or message["stop_reason"].present):
        raise unreadable("the response has no content")
    return join_parts([read_content(message["content"]), read_stop_reason(message), read_usage(message["usage"])])


def read_stop_reason(message: Node) -> Reply:
    """Read how a message ended. LangChain keeps the same fields in a message's metadata."""
    details = message["stop_details"]
    return read_stop(message["stop_reason"].optional_text(), details.tag("explanation") or details.tag("category"))


def read_event(event: Node, turn: Turn) -> None:
    """Read a raw event. Those that the SDK's stream helper adds only repeat them."""
    key, delta = event.count("index"), event.peek("delta")
    match event.tag("type"):
        case "message_start":
            message = event["message"]
            turn.add(read_content(message["content"]))
            _read_state(message, message["usage"], turn)
        case "content_block_start" if event["content_block"].tag("type") == "fallback":
            turn.hand_over(key)
        case "content_block_start":
            turn.add(read_block(event["content_block"]), key)
        case "content_block_delta":
            text = delta["text"].text() if delta.tag("type") == "text_delta" else ""
            turn.add(Reply(text, reasoning=read_reasoning(delta).reasoning), key)
            turn.extend_call(key, delta["partial_json"].optional_text())
        case "message_delta":
            _read_state(delta, event["usage"], turn)


def _read_state(message: Node, counts: Node, turn: Turn) -> None:
    # An event gives only some of the counts, and the others stand.
    turn.counts |= {name: counts.peek(name).value for name in _COUNTS if counts.peek(name).present}
    turn.add(read_usage(Node(turn.counts)))
    if message["stop_reason"].present:
        turn.end(read_stop_reason(message))
