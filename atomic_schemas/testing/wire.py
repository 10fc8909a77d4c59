"""A reply, as OpenAI's chat API sends it."""

import json
from collections.abc import Iterator
from typing import Any

from atomic_schemas.replies import Reply

type Body = dict[str, Any]


def completion(reply: Reply, model: str) -> Body:
    """Return the body of a whole response."""
    message = {
        "role": "assistant",
        "content": None if reply.tool_calls and not reply.text else reply.text,
        "tool_calls": _tool_calls(reply) or None,
        "refusal": reply.refusal,
    }
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    return _body("chat.completion", model, message=message, finish_reason=_finish_reason(reply)) | {"usage": usage}


def completion_events(reply: Reply, model: str, chunk_size: int) -> str:
    """Return the server-sent events of a streamed response."""
    choices: list[Body] = [{"delta": delta, "finish_reason": None} for delta in _deltas(reply, chunk_size)]
    choices.append({"delta": {}, "finish_reason": _finish_reason(reply)})
    events = [json.dumps(_body("chat.completion.chunk", model, **choice)) for choice in choices]
    return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])


def _body(kind: str, model: str, **choice: Any) -> Body:
    return {"id": "scripted", "object": kind, "created": 0, "model": model, "choices": [{"index": 0, **choice}]}


def _finish_reason(reply: Reply) -> str:
    return "length" if reply.cut_off else "tool_calls" if reply.tool_calls else "stop"


def _tool_calls(reply: Reply) -> list[Body]:
    calls = []
    for number, call in enumerate(reply.tool_calls, 1):
        arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(dict(call.arguments))
        function = {"name": call.name, "arguments": arguments}
        calls.append({"id": call.id or f"call_{number}", "type": "function", "function": function})
    return calls


def _deltas(reply: Reply, size: int) -> Iterator[Body]:
    yield {"role": "assistant", "refusal": reply.refusal}
    yield from ({"content": piece} for piece in _pieces(reply.text, size))
    for index, call in enumerate(_tool_calls(reply)):
        function = call["function"]
        yield {"tool_calls": [{**call, "index": index, "function": {**function, "arguments": ""}}]}
        for piece in _pieces(function["arguments"], size):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _pieces(text: str, size: int) -> Iterator[str]:
    return (text[start : start + size] for start in range(0, len(text), size))
