"""Responses built by the real SDK classes, in each form that a user may hand over."""

import pytest
from anthropic.types import Message
from google.genai.types import GenerateContentResponse
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

FORMS = {
    "object": lambda response: response,
    "dump": lambda response: response.model_dump(),
    "wire": lambda response: response.model_dump(mode="json", by_alias=True, exclude_none=True),
}


@pytest.fixture(params=FORMS)
def form(request):
    return FORMS[request.param]


@pytest.fixture
def completion():
    def build(finish_reason="stop", **message):
        choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
        return ChatCompletion.model_validate(
            {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
        )

    return build


@pytest.fixture
def response():
    def build(*output, **fields):
        settings = {"model": "m", "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        body = {"id": "r", "object": "response", "created_at": 1, "status": "completed", "output": list(output)}
        return Response.model_validate(body | settings | fields)

    return build


@pytest.fixture
def claude():
    def build(*content, **fields):
        body = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": list(content)}
        ending = {"stop_reason": "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1}}
        return Message.model_validate(body | ending | fields)

    return build


@pytest.fixture
def gemini():
    def build(*parts, **fields):
        candidate = {"content": {"role": "model", "parts": list(parts)}, "finish_reason": "STOP"}
        return GenerateContentResponse.model_validate({"candidates": [candidate | fields]})

    return build
