"""Anthropic's own SDK and stream format, which instructor reads by other code than OpenAI's."""

import json
from importlib import import_module

import anthropic
import instructor
import pytest
from instructor.core import InstructorRetryException

from atomic_schemas import ChatOutputSchema

http = import_module(anthropic.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0])
MESSAGE = {
    "id": "1",
    "type": "message",
    "role": "assistant",
    "model": "m",
    "usage": {"input_tokens": 1, "output_tokens": 1},
}
CALL = {"type": "tool_use", "id": "1", "name": "ChatOutputSchema"}
OPTIONS = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Go"}]}


def client_that_gets(**response):
    transport = http.MockTransport(lambda request: http.Response(200, **response))
    provider = anthropic.Anthropic(
        base_url="http://127.0.0.1:9", api_key="none", http_client=http.Client(transport=transport)
    )
    return instructor.from_anthropic(provider)


def stream(stop_reason):
    deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ('{"Response": "H', 'i",}')]
    events = [
        {"type": "message_start", "message": {**MESSAGE, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {**CALL, "input": {}}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    client = client_that_gets(text=text, headers={"content-type": "text/event-stream"})
    return list(client.create_partial(response_model=ChatOutputSchema, **OPTIONS))


def test_a_tool_call_is_repaired():
    body = {**MESSAGE, "content": [{**CALL, "input": {"Response": "Hi"}}], "stop_reason": "tool_use"}
    assert client_that_gets(json=body).create(response_model=ChatOutputSchema, **OPTIONS).response == "Hi"


def test_a_stream_and_its_stop_reason():
    assert [draft.response for draft in stream("tool_use")] == ["H", "Hi", "Hi"]
    with pytest.raises(InstructorRetryException, match="truncated"):
        stream("max_tokens")
