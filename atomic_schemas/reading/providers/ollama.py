"""Ollama's own chat and generate. An event of a stream has the form of a whole response."""

from dataclasses import replace

from atomic_schemas.reading.providers.blocks import read_reasoning
from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.openai_chat import read_message
from atomic_schemas.reading.providers.reply import Reply, join_parts, read_usage
from atomic_schemas.reading.providers.stop_reasons import read_stop
from atomic_schemas.reading.providers.turn import Turn


def resembles_response(response: Node) -> bool:
    has_content = response.peek("message").is_record or response.tag("response") is not None
    return has_content and (response.has("done") or response.has("done_reason"))


def is_response(response: Node) -> bool:
    is_models_turn = response.peek("message").tag("role") == "assistant"
    is_stamped = response.has("model") and response.has("created_at")
    return is_models_turn or is_stamped or any(map(response.has, ("done_reason", "eval_count", "total_duration")))


def read_response(response: Node) -> Reply:
    reply = _read(response)
    return replace(reply, cut_off=True) if response["done"].value is False else reply


def read_event(event: Node, turn: Turn) -> None:
    if event["done"].value or event["done_reason"].value:
        turn.end(_read(event))
    else:
        turn.add(_read(event))


def _read(response: Node) -> Reply:
    if response["message"].present:
        said = read_message(response["message"].record())
    else:
        said = Reply(response["response"].optional_text() or "", reasoning=read_reasoning(response).reasoning)
    return join_parts([said, read_stop(response["done_reason"].optional_text()), read_usage(response)])
