"""LangChain's messages to and from ``ConversationSchema``.

A turn has no field for tool calls, so an assistant's calls travel as JSON in the last text part of its turn, and the
tool turns that answer them follow in the order of the calls.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    FunctionMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from pydantic import BaseModel, ConfigDict, ValidationError

from atomic_schemas.catalog import ConversationSchema, ImageContent, TextContent, TurnSchema

type Part = TextContent | ImageContent

_ROLES = {SystemMessage: "system", HumanMessage: "user", AIMessage: "assistant"}
_ROLE_NAMES = {"human": "user", "ai": "assistant", "developer": "system"}
# Thinking is not part of what was said, and calls are read from the message itself.
_SKIPPED_BLOCKS = ("reasoning", "thinking", "redacted_thinking", "tool_call", "tool_call_chunk", "tool_use")


class _Call(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    args: dict[str, Any]
    id: str | None


class _Calls(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tool_calls: list[_Call]


def to_conversation(messages: Iterable[Any]) -> ConversationSchema:
    """Return LangChain messages, or anything that LangChain takes for them, as a conversation.

    Raises:
        ValueError: A message holds something that a turn cannot, such as audio or a file.
    """
    turns: list[TurnSchema] = []
    names_by_id: dict[str | None, str] = {}
    for are_results, group in groupby(convert_to_messages(messages), key=lambda each: isinstance(each, ToolMessage)):
        for message in _in_call_order(group, list(names_by_id)) if are_results else group:
            if isinstance(message, AIMessage):
                names_by_id = {call["id"]: call["name"] for call in message.tool_calls}
            called = names_by_id.get(message.tool_call_id) if isinstance(message, ToolMessage) else None
            turn = {"role": _role(message), "content": _content(message), "name": called or message.name}
            turns.append(TurnSchema.model_validate(turn))
    return ConversationSchema(turns=turns)


def to_messages(conversation: ConversationSchema) -> list[BaseMessage]:
    """Return a conversation as LangChain messages.

    A tool turn that answers no call becomes a human message that names the tool, since providers reject it otherwise.
    """
    messages: list[BaseMessage] = []
    unanswered: list[_Call] = []
    for turn in conversation.turns:
        if turn.role == "tool":
            messages.append(_tool_message(turn, unanswered))
            continue
        content, unanswered = _without_calls(turn)
        kind = next(kind for kind, role in _ROLES.items() if role == turn.role)
        calls: dict[str, Any] = {"tool_calls": [call.model_dump() for call in unanswered]} if unanswered else {}
        messages.append(kind(content=_blocks(content), name=turn.name, **calls))
    return messages


def _in_call_order(results: Iterable[Any], ids: list[str | None]) -> list[Any]:
    return sorted(results, key=lambda each: ids.index(each.tool_call_id) if each.tool_call_id in ids else len(ids))


def _role(message: BaseMessage) -> str:
    if isinstance(message, ToolMessage | FunctionMessage):
        return "tool"
    if isinstance(message, ChatMessage):
        return _ROLE_NAMES.get(message.role, message.role)
    return next((role for kind, role in _ROLES.items() if isinstance(message, kind)), message.type)


def _content(message: BaseMessage) -> str | list[Part]:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    if isinstance(message.content, str) and not calls:
        return message.content
    parts = [part for block in message.content_blocks for part in _parts(block)]
    if calls:
        listed = _Calls(tool_calls=[_Call(name=call["name"], args=call["args"], id=call["id"]) for call in calls])
        parts.append(TextContent(text=listed.model_dump_json()))
    return parts


def _parts(block: Mapping[str, Any]) -> Iterator[Part]:
    if block["type"] == "non_standard":
        block = block["value"]
    kind = block.get("type")
    if kind == "text":
        if block["text"].strip():
            yield TextContent(text=block["text"])
    elif kind == "image" and ("url" in block or "base64" in block):
        yield ImageContent(url=block.get("url") or f"data:{block.get('mime_type')};base64,{block['base64']}")
    elif kind not in _SKIPPED_BLOCKS:
        raise ValueError(f"A turn holds text, and images by URL or as data; it cannot hold this {kind!r} block")


def _without_calls(turn: TurnSchema) -> tuple[str | list[Part], list[_Call]]:
    if turn.role != "assistant" or isinstance(turn.content, str) or not turn.content:
        return turn.content, []
    *rest, last = turn.content
    try:
        calls = _Calls.model_validate_json(last.text if isinstance(last, TextContent) else "").tool_calls
    except ValidationError:
        return turn.content, []
    is_plain = len(rest) < 2 and all(isinstance(part, TextContent) for part in rest)
    return turn.model_copy(update={"content": rest}).text if is_plain else rest, calls


def _tool_message(turn: TurnSchema, unanswered: list[_Call]) -> BaseMessage:
    call = next((call for call in unanswered if call.id and turn.name in (call.name, None)), None)
    if call is not None:
        unanswered.remove(call)
        return ToolMessage(content=_blocks(turn.content), name=call.name, tool_call_id=call.id)
    label = f"Result of the tool {json.dumps(turn.name)}:" if turn.name else "Result of a tool:"
    if isinstance(turn.content, str):
        return HumanMessage(content=f"{label}\n{turn.content}")
    return HumanMessage(content=_blocks([TextContent(text=label), *turn.content]))


def _blocks(content: str | list[Part]) -> str | list[str | dict[Any, Any]]:
    if isinstance(content, str):
        return content
    # Every LangChain provider reads this form of an image, data URLs included.
    return [
        {"type": "text", "text": part.text}
        if isinstance(part, TextContent)
        else {"type": "image_url", "image_url": {"url": part.url}}
        for part in content
    ]
