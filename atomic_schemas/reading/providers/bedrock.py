"""Amazon Bedrock's Converse API."""

from atomic_schemas.reading.providers.blocks import read_block, read_content
from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.reply import Reply, error_message, join_parts, read_stop, read_usage, refusal
from atomic_schemas.reading.providers.turn import Turn

_EVENTS = ("message_start", "content_block_start", "content_block_delta", "content_block_stop", "message_stop")
_FAILURES = ("internal_server", "model_stream_error", "validation", "throttling", "service_unavailable")
_EXCEPTIONS = tuple(f"{failure}_exception" for failure in _FAILURES)


def resembles_response(response: Node) -> bool:
    output = response.peek("output")
    return output.peek("message").is_record or (output.is_record and response.has("stop_reason"))


def is_response(response: Node) -> bool:
    message = response.peek("output").peek("message")
    is_models_turn = message.tag("role") == "assistant" and message.peek("content").is_list
    is_counted = response.peek("metrics").has("latency_ms") and response.has("usage")
    return is_models_turn or is_counted or (message.has("content") and response.has("stop_reason"))


def read_response(response: Node) -> Reply:
    content = read_content(response["output"]["message"]["content"])
    return join_parts([content, read_stop(response["stop_reason"].optional_text()), read_usage(response["usage"])])


def is_event(event: Node) -> bool:
    return any(event.peek(name).is_record for name in (*_EVENTS, *_EXCEPTIONS))


def read_event(event: Node, turn: Turn) -> None:
    if (start := event["content_block_start"]).present:
        turn.add(read_block(start["start"]), start.count("content_block_index"))
    elif (change := event["content_block_delta"]).present:
        key, delta = change.count("content_block_index"), change["delta"]
        if delta["tool_use"].present:
            turn.extend_call(key, delta["tool_use"]["input"].optional_text())
        else:
            turn.add(read_block(delta), key)
    elif event["message_stop"].present:
        turn.end(read_stop(event["message_stop"]["stop_reason"].optional_text()))
    elif failure := next(filter(event.has, _EXCEPTIONS), None):
        turn.end(refusal("the provider failed", failure, error_message(event[failure])))
    else:
        turn.add(read_usage(event["metadata"]["usage"]))
