"""A model whose replies are given in advance, behind the real openai and instructor clients."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import httpx2
import instructor
import openai
from pydantic_core import to_json

from atomic_schemas.errors import require_count
from atomic_schemas.reading.providers.reply import Reply, ToolCall, Usage

type Body = dict[str, Any]
"""The JSON of a request or a response, in OpenAI's chat format."""

# Never contacted: the transport answers in the same process.
_BASE_URL = "http://127.0.0.1:9/v1"


class ScriptedModel:
    """Answers each request with the next of its replies, and records the requests.

    >>> model = ScriptedModel(["{response: 'Hello',}"])
    >>> client = model.client()

    A reply is one of these:

    - text, or data to be written as JSON, such as a dict or a model. It goes where the request asks for it: as the
      arguments of the tool that the request forces, and otherwise as content;
    - a ``Reply``, sent exactly as it is, for plain content, several tool calls, a cut-off, a refusal or usage;
    - an exception, which makes the request fail with status 500.

    Args:
        replies: The replies in order, or a function from a request's body to its reply.
        chunk_size: The number of characters in each chunk of a streamed reply.
    """

    def __init__(self, replies: Iterable[object] | Callable[[Body], object], *, chunk_size: int = 4) -> None:
        if isinstance(replies, str | dict):
            raise TypeError("replies must be a list of replies or a function; put a single reply in a list")
        require_count("chunk_size", chunk_size, least=1)
        self.requests: list[Body] = []
        """The body of each request so far."""
        self._reply_to = replies if callable(replies) else _in_order(replies)
        self._chunk_size = chunk_size

    def client(self, mode: instructor.Mode = instructor.Mode.TOOLS) -> instructor.Instructor:
        """Return an instructor client that this model answers."""
        http_client = httpx2.Client(transport=httpx2.MockTransport(self._respond))
        provider = openai.OpenAI(base_url=_BASE_URL, api_key="none", max_retries=0, http_client=http_client)
        return instructor.from_openai(provider, mode=mode)

    def async_client(self, mode: instructor.Mode = instructor.Mode.TOOLS) -> instructor.AsyncInstructor:
        """Return an asynchronous instructor client that this model answers."""
        http_client = httpx2.AsyncClient(transport=httpx2.MockTransport(self._respond))
        provider = openai.AsyncOpenAI(base_url=_BASE_URL, api_key="none", max_retries=0, http_client=http_client)
        return instructor.from_openai(provider, mode=mode)

    def _respond(self, http_request: httpx2.Request) -> httpx2.Response:
        request: Body = json.loads(http_request.content)
        self.requests.append(request)
        scripted = self._reply_to(request)
        if isinstance(scripted, Exception):
            return httpx2.Response(500, json={"error": {"type": type(scripted).__name__, "message": str(scripted)}})
        reply = _as_reply(scripted, request)
        if request.get("stream"):
            events = _completion_events(reply, request, self._chunk_size)
            return httpx2.Response(200, text=events, headers={"content-type": "text/event-stream"})
        body = json.dumps(completion(reply, request["model"]))
        return httpx2.Response(200, text=body, headers={"content-type": "application/json"})


def _in_order(replies: Iterable[object]) -> Callable[[Body], object]:
    remaining = iter(replies)
    return lambda _: next(remaining, LookupError("The scripted model was asked again after its last reply"))


def _as_reply(scripted: object, request: Body) -> Reply:
    if isinstance(scripted, Reply):
        return scripted
    text = scripted if isinstance(scripted, str) else to_json(scripted, by_alias=True).decode()
    if isinstance(forced := request.get("tool_choice"), dict):
        return Reply(tool_calls=(ToolCall(forced["function"]["name"], text),))
    return Reply(text)


def completion(reply: Reply, model: str) -> Body:
    """Return the body of a whole response."""
    message = {
        "role": "assistant",
        "content": None if reply.tool_calls and not reply.text else reply.text,
        "tool_calls": _tool_calls(reply) or None,
        "refusal": reply.refusal,
    }
    return _body("chat.completion", model, message=message, finish_reason=_finish_reason(reply)) | _usage(reply)


def _completion_events(reply: Reply, request: Body, chunk_size: int) -> str:
    """Return the server-sent events of a streamed response."""
    choices: list[Body] = [{"delta": delta, "finish_reason": None} for delta in _deltas(reply, chunk_size)]
    choices.append({"delta": {}, "finish_reason": _finish_reason(reply)})
    events = [_body("chat.completion.chunk", request["model"], **choice) for choice in choices]
    if (request.get("stream_options") or {}).get("include_usage"):
        events.append(events[-1] | {"choices": []} | _usage(reply))
    return "".join(f"data: {event}\n\n" for event in [*map(json.dumps, events), "[DONE]"])


def _usage(reply: Reply) -> Body:
    usage = reply.usage or Usage()
    counts = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
    }
    return {"usage": counts}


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
