"""LangChain's AI messages: the objects, and what ``model_dump``, ``message_to_dict`` and ``dumpd`` make of them."""

from collections.abc import Sequence
from dataclasses import replace

from atomic_schemas.reading.providers import anthropic, chat, gemini, responses
from atomic_schemas.reading.providers.blocks import read_block, read_content, read_reasoning
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import (
    Reply,
    ToolCall,
    has_arguments,
    is_given,
    join_parts,
    read_stop,
    read_usage,
    total_usage,
)
from atomic_schemas.reading.providers.turn import Turn

_AI_TYPES = ("ai", "AIMessageChunk")
_OWN_FIELDS = ("response_metadata", "additional_kwargs", "invalid_tool_calls")
_REASON_FIELDS = ("finish_reason", "done_reason", "finish_state", "normalized_finish_reason")
_LAST_STATUSES = ("completed", "incomplete", "failed")


def resembles_message(message: Node) -> bool:
    return message.tag("type") in _AI_TYPES


def is_message(message: Node) -> bool:
    return resembles_message(message) and message.has("content") and any(map(message.has, _OWN_FIELDS))


def read_message(message: Node) -> Reply:
    if not message["content"].present:
        raise unreadable("the message has no content")
    content = read_content(message["content"], _read_block)
    return join_parts(
        [
            replace(content, tool_calls=tuple(_read_calls(message, content.tool_calls))),
            Reply(refusal=message["additional_kwargs"]["refusal"].optional_text()),
            Reply() if content.reasoning else read_reasoning(message["additional_kwargs"]),
            _read_metadata(message["response_metadata"]),
            read_usage(message["usage_metadata"]),
        ]
    )


def is_stored_message(stored: Node) -> bool:
    if stored.tag("type") == "constructor":
        return stored.has("lc") and resembles_message(stored.peek("kwargs"))
    return resembles_message(stored) and is_message(stored.peek("data"))


def read_stored_message(stored: Node) -> Reply:
    return read_message(stored["kwargs" if stored.tag("type") == "constructor" else "data"])


def read_event(chunk: Node, turn: Turn) -> None:
    if chunk.tag("type") == "ai":
        # A model that cannot stream gives its whole message as the only chunk.
        turn.end(read_message(chunk))
        return
    extras, metadata = chunk["additional_kwargs"], chunk["response_metadata"]
    turn.add(join_parts([read_content(chunk["content"], _read_unless_call), read_reasoning(extras)]))
    turn.add_refusal(extras["refusal"].optional_text())
    for piece in chunk["tool_call_chunks"].records():
        turn.add_to_call(piece.count("index"), _read_call(piece))
    # Unlike the providers' own, these counts are meant to be added up.
    turn.usage = total_usage([turn.usage, read_usage(chunk["usage_metadata"]).usage])
    gives_reason = any(is_given(metadata.tag(field)) for field in ("stop_reason", *_REASON_FIELDS))
    if gives_reason or metadata.tag("status") in _LAST_STATUSES:
        turn.end(_read_metadata(metadata))
    elif chunk.tag("chunk_position") == "last" and all(map(has_arguments, turn.reply().tool_calls)):
        # LangChain marks a last chunk even if the connection has broken.
        turn.end(_read_metadata(metadata))


def _read_unless_call(block: Node) -> Reply:
    """A chunk's ``tool_call_chunks`` has every piece of a call, and its content may repeat some."""
    kind = block.tag("type") or ""
    return Reply() if "call" in kind or "tool_use" in kind else read_block(block)


def _read_block(block: Node) -> Reply:
    kind = block.tag("type")
    if kind in ("tool_call", "tool_call_chunk", "invalid_tool_call"):
        return Reply(tool_calls=(_read_call(block),))
    if kind == "tool_use" and (streamed := block["partial_json"].optional_text()):
        return Reply(tool_calls=(ToolCall(block["name"].text(), streamed, block["id"].optional_text()),))
    return read_block(block)


def _read_calls(message: Node, content_calls: Sequence[ToolCall]) -> Sequence[ToolCall]:
    raw_calls = (
        [_read_call(chunk) for chunk in message["tool_call_chunks"].records()]
        or chat.read_calls(message["additional_kwargs"])
        or content_calls
    )
    calls = [_read_call(call) for field in ("tool_calls", "invalid_tool_calls") for call in message[field].records()]
    if calls:
        return _with_raw_arguments(calls, raw_calls)
    # LangChain never copies the old function_call, which has no id, into tool_calls; and old dumps lack that field.
    return [call for call in raw_calls if call.id is None or not message.has("tool_calls")]


def _read_call(call: Node) -> ToolCall:
    # An invalid or streamed call may lack its name and its arguments.
    arguments = call["args"].arguments() if call["args"].present else ""
    return ToolCall(call["name"].optional_text() or "", arguments, call["id"].optional_text())


def _with_raw_arguments(calls: list[ToolCall], raw_calls: Sequence[ToolCall]) -> list[ToolCall]:
    """Return ``calls`` in the model's order, with the model's own argument strings where they were kept.

    LangChain closes cut-off JSON without a word, so that ``{"amount": 10`` passes for a finished call. It also
    leaves the raw form behind when an application removes a call, so a raw call with no twin is not brought back.
    """
    unmatched = list(calls)
    matched = []
    for raw in raw_calls:
        twin = next((call for call in unmatched if (call.name, call.id) == (raw.name, raw.id)), None)
        if twin is not None:
            unmatched.remove(twin)
            matched.append(raw if isinstance(raw.arguments, str) and raw.arguments else twin)
    return matched + unmatched


def _read_metadata(metadata: Node) -> Reply:
    reasons = {field: metadata[field].optional_text() for field in _REASON_FIELDS}
    # LangChain's "other" stands for any reason that it does not know, so there the provider's own word decides.
    if reasons["normalized_finish_reason"] == "other" and (reasons["finish_reason"] or metadata.tag("stop_reason")):
        del reasons["normalized_finish_reason"]
    return join_parts(
        [
            anthropic.read_stop_reason(metadata),
            responses.read_status(metadata),
            gemini.read_prompt_feedback(metadata["prompt_feedback"]),
            *map(read_stop, reasons.values()),
        ]
    )
