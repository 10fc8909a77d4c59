"""A reply can be any object. These give it as text and as JSON data, and never fail."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from atomic_schemas.errors import ParseError
from atomic_schemas.replies import Reply, read_reply, response_marker

_TEXT_KEYS = ("content", "response", "text", "chat_message", "answer", "reply", "message")
_MESSAGE_KEYS = frozenset({"role", "content", "tool_calls", "metadata"})
_TEXT_BLOCKS = ("text", "output_text")
_WORDLESS_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "tool_use", "tool_call", "function_call")
# Pydantic's serialiser gives up not far below this.
_MAX_DEPTH = 100


def as_text(reply: Any) -> str:
    """Return the words that a reply holds; or, for data that is more than words, its JSON."""
    if reply is None:
        return ""
    if (provided := _read_provider(reply)) is not None:
        return provided.refusal or provided.text
    data = as_json_data(reply)
    words = _words_in(data)
    return json.dumps(data, ensure_ascii=False, indent=2) if words is None else words


def as_json_data(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """Return ``value`` as JSON data, in which whatever has no JSON form is described by a string."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if id(value) in parents or len(parents) > _MAX_DEPTH or isinstance(value, Iterator):
        return _described(value)
    parents = (*parents, id(value))
    if isinstance(value, Mapping):
        return {str(as_json_data(key, parents)): as_json_data(item, parents) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json_data(item, parents) for item in value]
    try:
        return from_json(to_json(value, inf_nan_mode="null", fallback=_described))
    except ValueError:
        return as_json_data(_visible_fields(value), parents) if isinstance(value, BaseModel) else _described(value)


def _described(value: Any) -> str:
    """The name of the type alone, since the repr of a client or a connection may hold a key."""
    return f"<{type(value).__name__}>"


def _visible_fields(model: BaseModel) -> dict[str, Any]:
    hidden = {name for name, field in type(model).model_fields.items() if field.exclude}
    return {name: item for name, item in model if name not in hidden}


def _read_provider(reply: Any) -> Reply | None:
    try:
        return read_reply(reply) if isinstance(reply, Reply) or response_marker(reply) else None
    except ParseError:
        return None


def _words_in(data: Any) -> str | None:
    """Return None for data that is no message at all, and an empty string for a message that says nothing."""
    if isinstance(data, str):
        return data
    if isinstance(data, list) and data and all(map(_is_block, data)):
        return "".join(str(block.get("text", "")) for block in data if block["type"] in _TEXT_BLOCKS)
    if not isinstance(data, dict):
        return None
    found = [words for key in _TEXT_KEYS if (words := _words_in(data.get(key))) is not None]
    is_silent = "content" in data and data["content"] in (None, []) and data.keys() <= _MESSAGE_KEYS
    return next(filter(None, found), "") if found or is_silent else None


def _is_block(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in (*_TEXT_BLOCKS, *_WORDLESS_BLOCKS)
