"""Cohere's first chat API, and the streams of both. A whole response of the second is read as OpenAI's choice."""

from atomic_schemas.reading.providers.blocks import read_reasoning
from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.openai_chat import read_call, read_calls
from atomic_schemas.reading.providers.reply import Reply, join_parts, read_usage
from atomic_schemas.reading.providers.stop_reasons import read_error, read_stop
from atomic_schemas.reading.providers.turn import Turn

_EVENTS = ("message-", "content-", "tool-plan-", "tool-call-", "citation-")
_FIRST_API_EVENTS = ("stream-start", "text-generation", "tool-calls-chunk", "tool-calls-generation", "stream-end")


def resembles_response(response: Node) -> bool:
    return (response.has("generation_id") or response.has("finish_reason")) and response.has("text")


def is_response(response: Node) -> bool:
    is_stamped = response.has("generation_id") or response.has("chat_history")
    return response.peek("meta").has("billed_units") or (is_stamped and response.has("finish_reason"))


def read_response(response: Node) -> Reply:
    said = Reply(response["text"].optional_text() or "", read_calls(response))
    return join_parts([said, read_stop(response["finish_reason"].optional_text()), read_usage(response["meta"])])


def is_event(event: Node) -> bool:
    return (event.tag("type") or "").startswith(_EVENTS) or event.tag("event_type") in _FIRST_API_EVENTS


def read_event(event: Node, turn: Turn) -> None:
    key, delta = event.count("index"), event["delta"]
    match event.tag("type") or event.tag("event_type"):
        case "content-start" | "content-delta":
            content = delta["message"]["content"]
            turn.add(Reply(content["text"].optional_text() or "", reasoning=read_reasoning(content).reasoning))
        case "tool-plan-delta":
            turn.add(read_reasoning(delta["message"]))
        case "tool-call-start" | "tool-call-delta":
            turn.add_to_call(key, read_call(delta["message"]["tool_calls"]))
        case "message-end":
            stop = read_stop(delta["finish_reason"].optional_text())
            turn.end(join_parts([read_error(delta["error"]), stop, read_usage(delta["usage"])]))
        case "text-generation":
            turn.add(Reply(event["text"].text()))
        case "tool-calls-generation":
            turn.add(Reply(tool_calls=read_calls(event)))
        case "stream-end":
            stop = read_stop(event["finish_reason"].optional_text())
            turn.end_with(join_parts([read_response(event["response"]), stop]))
