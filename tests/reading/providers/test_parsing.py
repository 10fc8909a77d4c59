"""What ``parse`` makes of a response, in each form in which it may come."""

import json
from pathlib import Path

import pytest
from google.genai.types import InlinedResponse
from pydantic import BaseModel

from atomic_schemas import Reply, ToolCall, parse, read_reply, try_parse
from atomic_schemas.reading.providers.batch_lines import batch_line_id


class Place(BaseModel):
    town: str | None = None
    country: str | None = None


class Output(BaseModel):
    output: int


class Car(BaseModel):
    model: str


class Turn(BaseModel):
    role: str
    content: str


TARGETS = {"Place": Place, "Output": Output, "AnyObject": dict[str, object]}
CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text().splitlines()]
FORMS = ["decoded", "text", "bytes"]
COROLLA = '{"model": "Corolla"}'
GEMINI = {"candidates": [{"content": {"role": "model", "parts": [{"text": COROLLA}]}, "finishReason": "STOP"}]}


def chat(finish_reason="stop", **message):
    choice = {"finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    return {"object": "chat.completion", "model": "llama3", "choices": [choice]}


def ollama(text, **ending):
    return {"model": "llama3", "created_at": "now", "response": text, "done": False} | ending


@pytest.fixture(params=[lambda body: body, json.dumps, lambda body: json.dumps(body).encode()], ids=FORMS)
def sent(request):
    return request.param


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_labelled_cases(case, sent):
    value = try_parse(sent(case["body"]), TARGETS[case["schema"]]).value
    assert (value and dict(value)) == case["value"]


@pytest.mark.parametrize("body", [chat(content=COROLLA), GEMINI, [GEMINI], ollama(COROLLA, done=True)])
def test_the_envelope_is_never_the_answer(body, sent):
    assert parse(sent(body), Car).model == "Corolla"
    assert parse(sent(body), dict) == {"model": "Corolla"}
    assert read_reply(sent(body)) == Reply(COROLLA)


def test_the_body_of_a_stream():
    lines = [json.dumps(each) for each in (ollama(COROLLA[:9]), ollama(COROLLA[9:], done=True))]
    assert parse("\n".join(lines), Car).model == "Corolla"
    chunk = {"object": "chat.completion.chunk", "choices": [{"delta": {"content": COROLLA}, "finish_reason": "length"}]}
    assert try_parse(f"data: {json.dumps(chunk)}\r\n\r\ndata: [DONE]\r\n", Car).error.code == "truncated"


def test_what_a_model_wrote_is_not_read_as_a_response_again():
    inner = chat(content=COROLLA)
    assert parse(chat(content=json.dumps(inner)), dict) == inner


def test_an_error_body_is_no_data_unless_a_model_wrote_it():
    body = {"error": {"code": 429, "message": "Quota", "status": "RESOURCE_EXHAUSTED"}}
    assert "the provider returned an error: Quota" in str(try_parse(body, dict).error)
    assert parse(json.dumps(body), dict) == body


def test_a_bare_message_is_data_only_for_a_target_that_describes_one():
    message = {"role": "assistant", "content": COROLLA}
    assert parse(message, Car).model == "Corolla"
    assert parse(message, Turn).content == COROLLA
    assert parse(message, dict) == message


@pytest.mark.parametrize(
    "message",
    [
        {"content": "", "reasoning_content": COROLLA},
        {"content": None, "reasoning": f"```json\n{COROLLA}\n```"},
        {"content": "\n", "reasoning_details": [{"type": "reasoning.text", "text": COROLLA}]},
        {"reasoning": COROLLA, "reasoning_content": COROLLA},
    ],
)
def test_an_answer_that_was_filed_under_reasoning(message):
    result = try_parse(chat(**message), Car)
    assert (result.value.model, [repair.kind for repair in result.repairs]) == ("Corolla", ["reasoning"])
    assert not try_parse(chat(**message), Car, mode="exact")


@pytest.mark.parametrize("mode", ["repair", "salvage"])
@pytest.mark.parametrize(
    ("body", "code"),
    [
        (chat(reasoning=f"Perhaps {COROLLA}"), "no_answer"),
        (chat(reasoning=f"{COROLLA} No, wait."), "no_answer"),
        (chat("length", reasoning=COROLLA), "truncated"),
    ],
)
def test_other_reasoning_is_no_answer_and_the_error_says_so(body, code, mode):
    error = try_parse(body, Car, mode=mode).error
    assert error.code == code
    assert "reasoning" in str(error)


def test_reasoning_never_stands_in_for_content_that_is_there():
    assert not try_parse(chat(content="I do not know.", reasoning=COROLLA), Car)


@pytest.mark.parametrize("arguments", ["", "null", "{}", {}])
def test_a_call_without_arguments_does_not_hide_an_answer_in_the_text(arguments):
    calls = (ToolCall("f", arguments),)
    assert parse(Reply("One moment.", calls), Place) == Place()
    assert parse(Reply('{"town": "Oban"}', calls), Place) == Place(town="Oban")


@pytest.mark.parametrize(
    "line",
    [
        {"custom_id": "a", "response": {"status_code": 200, "body": chat(content=COROLLA)}, "error": None},
        {"key": "a", "response": GEMINI},
        {"key": "a", "request": {"contents": [{"parts": []}]}, "response": GEMINI, "status": ""},
        InlinedResponse.model_validate({"metadata": {"key": "a"}, "response": GEMINI}),
        {"recordId": "a", "modelInput": {}, "modelOutput": chat(content=COROLLA)},
    ],
)
def test_a_line_of_a_batch(line):
    assert (parse(line, Car).model, batch_line_id(line)) == ("Corolla", "a")


@pytest.mark.parametrize(
    "line",
    [
        {"key": "a", "error": {"code": 3, "message": "Bad request"}},
        {"request": {"contents": [{"parts": []}]}, "response": {}, "status": "Bad request"},
        InlinedResponse.model_validate({"error": {"message": "Bad request"}}),
        {"recordId": "a", "modelInput": {}, "error": {"errorCode": 400, "errorMessage": "Bad request"}},
    ],
)
def test_a_line_whose_request_failed(line):
    assert read_reply(line).refusal == "the request failed: Bad request"
    assert try_parse(line, dict).error.code == "refused"


def stopped(content, reason):
    return {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": reason}]}


@pytest.mark.parametrize("content", ['{"a": 1, "b": 20', '```json\n{"a": 1, "b": 20\n```'])
def test_the_last_brace_may_be_missing_only_if_the_model_stopped_by_itself(content):
    result = try_parse(stopped(content, "stop"), dict[str, int])
    assert result.value == {"a": 1, "b": 20}
    assert "missing_closer" in [repair.kind for repair in result.repairs]
    for reply in (content, stopped(content, None), stopped(content, "stop_sequence"), stopped(content, "length")):
        assert try_parse(reply, dict[str, int]).error.code == "truncated"


@pytest.mark.parametrize("content", ['{"a": 1,', '{"a": 1, "b"', '{"a": "x', '{"a": [1, 2', '{"a": {"b": 1'])
def test_more_than_the_last_brace_is_never_made_up(content):
    assert try_parse(stopped(content, "stop"), dict).error.code == "truncated"
