"""Schemas and records for the tests of batches. Worker processes import this module too."""

import os
import threading
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field


class Person(BaseModel):
    name: str
    age: int = Field(ge=0)


class Box[T](BaseModel):
    content: T


def _misbehave(word):
    if word == "raise":
        raise KeyError(word)
    if word == "die":
        os._exit(9)
    return threading.Lock() if word == "unpicklable" else f"{word} {os.getpid()}"


Treacherous = Annotated[str, AfterValidator(_misbehave)]

ADA = '{"name": "Ada", "age": 36}'


def openai_line(custom_id, text, finish_reason="stop"):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    response = {"status_code": 200, "request_id": "req_1", "body": body}
    return {"id": "batch_req_1", "custom_id": custom_id, "response": response, "error": None}


def anthropic_line(custom_id, block, stop_reason="end_turn"):
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [{"type": "text", "text": block} if isinstance(block, str) else block],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    return {"custom_id": custom_id, "result": {"type": "succeeded", "message": message}}


def outcome(result):
    return result.value if result.ok else result.error.code


def cause(result):
    return result.error.problems[0].message
