"""One event of a provider's stream."""

from atomic_schemas.replies.blocks import read_content
from atomic_schemas.replies.node import Node
from atomic_schemas.replies.reply import Reply, join_parts
from atomic_schemas.replies.stop_reasons import read_stop

_LAST_RESPONSE_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def read_event_stop(event: object) -> Reply | None:
    """Return how the reply ended, if this event says so: normally, cut off, or refused."""
    node = Node(event)
    response = node.peek("response")
    reasons = (
        node.peek("choices").first().peek("finish_reason"),
        node.peek("delta").peek("stop_reason"),
        node.peek("candidates").first().peek("finish_reason"),
        response.peek("status") if node.tag("type") in _LAST_RESPONSE_EVENTS else Node(None),
    )
    reason = next((each for each in reasons if isinstance(getattr(each.value, "value", each.value), str)), None)
    return read_stop(reason.text()) if reason and reason.text() else None


def read_chat_delta(event: object) -> tuple[Reply, dict[int, str]] | None:
    """Return what a chunk of OpenAI's chat format adds: content or refusal, and arguments by tool call. Else None."""
    delta = Node(event).peek("choices").first().peek("delta")
    if not delta.present:
        return None
    said = join_parts([read_content(delta["content"]), Reply(refusal=delta["refusal"].optional_text() or None)])
    arguments = {}
    for position, call in enumerate(delta["tool_calls"].records()):
        index = call["index"].value
        arguments[index if isinstance(index, int) else position] = call["function"]["arguments"].optional_text() or ""
    return said, arguments
