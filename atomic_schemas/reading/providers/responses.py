"""OpenAI's Responses API, and Mistral's Conversations. Both give a list of items, as Gemini's Interactions do."""

from collections.abc import Sequence
from dataclasses import replace

from atomic_schemas.reading.providers.blocks import is_commentary, read_block, read_blocks, read_content
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import Reply, ToolCall, join_parts, read_error, read_stop, read_usage
from atomic_schemas.reading.providers.turn import Turn

_MESSAGES = ("message", "model_output", "message.output")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "response.done")


def resembles_response(response: Node) -> bool:
    return response.tag("object") == "response" or response.peek("output").is_list


def is_response(response: Node) -> bool:
    if response.tag("object") in ("response", "response.compaction"):
        return response.has("output") or response.has("status")
    is_counted = response.peek("usage").has("input_tokens") and response.has("status")
    items = response.peek("output").items()
    return any(map(is_message, items)) or (is_counted and all(item.has("type") for item in items))


def read_response(response: Node) -> Reply:
    status = read_status(response)
    if not (status.refusal or status.cut_off or response["output"].present):
        raise unreadable("the response has no output")
    return join_parts([read_items(response["output"].records()), status, read_usage(response["usage"])])


def read_status(response: Node) -> Reply:
    """Read how a response ended. LangChain keeps the same fields in a message's metadata."""
    reason = response["incomplete_details"]["reason"].optional_text()
    status = read_stop(response["status"].optional_text())
    return join_parts([read_error(response["error"]), read_stop(reason), status])


def resembles_message(item: Node) -> bool:
    return _is_assistants(item) and item.has("status") and not item.has("stop_reason")


def is_message(item: Node) -> bool:
    return _is_assistants(item) and item.peek("content").first().tag("type") in ("output_text", "refusal")


def read_message(item: Node) -> Reply:
    return join_parts([_read_item(item), read_stop(item["status"].optional_text())])


def read_items(items: Sequence[Node]) -> Reply:
    # Separate messages are separate utterances: "4" and "2" must not become "42".
    return read_blocks(items, _read_item, separator="\n")


def read_event(event: Node, turn: Turn) -> None:
    key = event.count("output_index")
    match event.tag("type"):
        case "response.output_item.added":
            _begin_item(event["item"], key, turn)
        case "response.output_item.done":
            turn.finish(key, _read_item(event["item"]))
        case "response.output_text.delta":
            turn.add(Reply(event["delta"].text()), key)
        case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
            turn.add(Reply(reasoning=event.tag("delta") or ""))
        case "response.refusal.delta":
            turn.add_refusal(event["delta"].text())
        case "response.function_call_arguments.delta" | "response.custom_tool_call_input.delta":
            turn.extend_call(key, event["delta"].text())
        case kind if kind in _LAST_EVENTS:
            response = event["response"]
            endings = [read_status(response), read_stop(kind.removeprefix("response.")), read_usage(response["usage"])]
            turn.end_with(join_parts([read_items(response["output"].records()), *endings]))


def _is_assistants(item: Node) -> bool:
    return item.tag("type") == "message" and item.tag("role") == "assistant"


def _begin_item(item: Node, key: int | None, turn: Turn) -> None:
    if is_commentary(item):
        turn.hidden.add(key)
    for call in _read_item(item).tool_calls:
        turn.begin_call(key, replace(call, arguments=""))


def _read_item(item: Node) -> Reply:
    is_speech = item.tag("type") in _MESSAGES or (item.has("role") and not item["type"].present)
    if is_speech and item.tag("role") not in ("assistant", None):
        return Reply()
    reply = join_parts([read_content(item["content"]), read_error(item["error"])]) if is_speech else read_block(item)
    if is_commentary(item):
        return Reply(refusal=reply.refusal)
    # The status of any other item is that of a tool the provider ran, and the model may have answered all the same.
    # Some servers leave an item "in_progress" for good, so there the response's own status decides.
    is_unfinished = item.tag("status") == "incomplete" and (is_speech or bool(reply.tool_calls))
    return replace(reply, cut_off=True) if is_unfinished else reply


def is_conversation(response: Node) -> bool:
    is_entry = response.peek("outputs").first().tag("object") == "entry"
    return response.tag("object") == "conversation.response" or (is_entry and response.has("conversation_id"))


def read_conversation(response: Node) -> Reply:
    return join_parts([read_items(response["outputs"].records()), read_usage(response["usage"])])


def read_conversation_event(event: Node, turn: Turn) -> None:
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
