import copy
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from atomic_schemas import ParseError, Reply, read_reply
from atomic_schemas.reading.providers.formats import is_response


class Turn(BaseModel):
    role: str = "assistant"
    content: str = "hi"


def test_text_and_replies_pass_through():
    reply = Reply("hi", cut_off=True)
    assert read_reply(reply) is reply
    assert read_reply("hi") == Reply("hi")


def test_a_hand_made_stand_in_for_an_sdk_object():
    stand_in = SimpleNamespace(choices=[SimpleNamespace(message=SimpleNamespace(content="hi"), finish_reason="stop")])
    assert (is_response(stand_in), read_reply(stand_in)) == (True, Reply("hi"))


@pytest.mark.parametrize(
    "data",
    [
        {"choices": ["a", "b"]},
        {"choices": [{"message": "Go left", "index": 0}]},
        {"content": "hi"},
        {"role": "assistant", "content": "hi"},
        {"role": "assistant", "content": [{"type": "text", "text": "hi"}]},
        {"type": "message", "role": "assistant", "content": "hi", "status": "sent"},
        {"type": "ai", "content": "hi"},
        {"type": "ai", "data": {"content": "hi"}},
        {"message": {"role": "assistant", "content": "hi"}},
        {"candidates": [{"name": "x"}]},
        {"candidates": [{"content": "x"}]},
        {"candidates": [{"content": {"parts": ["wheel"]}}]},
        {"candidates": [{"name": "x", "finish_reason": "DNF"}]},
        {"candidates": []},
        {"prompt_feedback": "too vague"},
        {"output": [{"type": "message"}], "status": "completed"},
        {"error": {"code": "E1", "message": "no"}},
        {"model": "Corolla", "response": "Sold", "done": True},
        {"text": "hi", "finish_reason": "stop", "response_id": "r1"},
        {"output": {"total": 3}, "stop_reason": "done", "usage": {"input_tokens": 1}},
        {"id": "1", "status": "open", "steps": [{"type": "thought", "text": "hmm"}]},
        {"request": {"contents": ["tea"]}, "status": "shipped"},
        {"key": "a", "name": "b", "error": {"code": 404, "message": "gone"}},
        [{"type": "message_start"}],
        {1: 2},
        [{"object": "chat.completion", "choices": []}],
        Turn(),
        Turn,
        "text",
        None,
        object(),
    ],
    ids=lambda data: type(data).__name__,
)
def test_user_data_is_no_response(data):
    assert not is_response(data)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "this NoneType is not a model's response"),
        (b"hi", "this bytes is not"),
        ({}, "this dict is not"),
        ({"role": "user", "content": "hi"}, "this dict is not"),
        ({"error": {"message": "Bad key", "code": "invalid_api_key"}}, "the provider returned an error: Bad key"),
        ({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}, "returned an error: Busy"),
        ([{"error": {"code": 429, "message": "Quota"}}], "returned an error: Quota"),
        ({"error": "no such model", "choices": None}, "returned an error: no such model"),
        ({"choices": []}, "no choices"),
        ({"choices": ["a"]}, "choices[0] should be an object, not str"),
        ({"choices": [{}]}, "choices[0].message is missing"),
        ({"choices": [{"message": {"content": 5}}]}, "choices[0].message.content should be a list, not int"),
        ({"role": "assistant", "tool_calls": [{"id": "1"}]}, "tool_calls[0].function.name is missing"),
        ({"object": "response", "status": "completed"}, "no output"),
        ({"type": "message", "role": "assistant"}, "no content"),
        ({"type": "message", "content": [{"type": "verse", "text": "hi"}]}, "content[0] holds text, but its type"),
        ({"type": "ai"}, "no content"),
        ({"candidates": [{"name": "x"}]}, "neither content nor a finish reason"),
        ({"candidates": [{"finishReason": []}]}, "candidates[0].finishReason should be a string, not list"),
        ({"candidates": [{"content": {"parts": [{"text": "x", "thought": "no"}]}}]}, "should be true or false"),
    ],
)
def test_what_cannot_be_read_has_no_answer(value, cause):
    with pytest.raises(ParseError) as caught:
        read_reply(value)
    (problem,) = caught.value.problems
    assert (caught.value.code, problem.path) == ("no_answer", ())
    assert cause in problem.message


@pytest.mark.parametrize("head", ["", ":wait\n\n", "id: 1\n", "retry: 5\n", "data:\n\n"])
def test_server_sent_events_are_one_stream_where_a_list_of_them_may_not_be(head):
    events = [
        {"object": "text_completion", "choices": [{"text": "hi", "finish_reason": end}]} for end in (None, "stop")
    ]
    assert read_reply("".join(f"{head}data: {json.dumps(event)}\n\n" for event in events)) == Reply("hihi")
    assert not is_response(events)
    words = f'{head}data: {{"choices": ["a"]}}'
    assert read_reply(words) == Reply(words)


def test_geminis_chunks_are_told_from_separate_responses_by_their_id(gemini):
    first, second = (gemini({"text": "hi"}).model_dump() | {"response_id": each} for each in "ab")
    assert read_reply([first, first]) == Reply("hihi")
    assert not is_response([first, second])


def damaged(value):
    """Yield copies of ``value`` with one part, at any depth, removed or replaced by something else."""
    yield from (None, 0, 1.5, True, "", "x", b"x", [], [None], [[]], ["x"], {}, {1: 2}, {"type": []}, object())
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        without = copy.copy(value)
        del without[key]
        yield without
        for replacement in damaged(value[key]):
            changed = copy.copy(value)
            changed[key] = replacement
            yield changed


def test_damage_at_any_depth_gives_a_well_typed_reply_or_no_answer(completion, response, claude, gemini):
    text = {"type": "output_text", "text": "hi", "annotations": []}
    call = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    use = {"type": "tool_use", "id": "c", "name": "f", "input": {}}
    samples = [
        completion(content="hi", tool_calls=[call]).model_dump(),
        response(
            {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]},
            {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"},
            incomplete_details={"reason": "max_output_tokens"},
        ).model_dump(),
        claude({"type": "text", "text": "hi"}, use, stop_details={"type": "refusal"}).model_dump(),
        gemini({"text": "hi"}, {"function_call": {"name": "f"}}).model_dump(),
        {"output": {"message": {"content": [{"text": "hi"}, {"toolUse": use}]}}, "stopReason": "tool_use"},
        {"model": "m", "done": True, "message": {"content": "hi", "thinking": "hmm", "tool_calls": [call]}},
        {"text": "hi", "finish_reason": "COMPLETE", "meta": {"tokens": {"input_tokens": 1.0}}},
        {"object": "interaction", "status": "completed", "steps": [{"type": "model_output", "content": [text]}]},
        {"key": "a", "response": {"candidates": [{"finishReason": "STOP"}]}, "error": None},
        {"custom_id": "a", "response": {"status_code": 200, "body": {"choices": []}}, "error": None},
        {
            "type": "ai",
            "content": ["hi", use | {"partial_json": "{"}],
            "tool_calls": [{"name": "f", "args": {}, "id": "c"}],
            "tool_call_chunks": [{"name": "f", "args": "{", "id": "c"}],
            "additional_kwargs": {"tool_calls": [call], "refusal": None},
            "response_metadata": {"finish_reason": "stop", "error": None, "prompt_feedback": {"block_reason": 0}},
        },
    ]
    codes = set()
    for value in (value for sample in samples for value in damaged(sample)):
        assert isinstance(is_response(value), bool)
        try:
            reply = read_reply(value)
        except ParseError as error:
            codes.add(error.code)
            continue
        assert isinstance(reply.text, str) and isinstance(reply.cut_off, bool)
        assert isinstance(reply.refusal, str | None)
        for found in reply.tool_calls:
            assert isinstance(found.name, str) and isinstance(found.id, str | None)
            assert isinstance(found.arguments, str | dict)
    assert codes == {"no_answer"}


def test_no_sdk_is_imported():
    script = "import sys, atomic_schemas.reading.providers.formats; print(*filter(sys.modules.get, sys.modules))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "atomic_schemas" in loaded
    assert not {"openai", "anthropic", "langchain_core", "atomic_agents"}.intersection(loaded)
