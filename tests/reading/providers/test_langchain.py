import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage, message_to_dict

from atomic_schemas import ParseError, Reply, ToolCall, read_reply
from atomic_schemas.reading.providers.formats import is_response

CUT = '{"amount": 10'
COMPLETED = {"name": "pay", "args": {"amount": 10}, "id": "c1"}


@pytest.fixture(params=[lambda message: message, lambda message: message.model_dump(), message_to_dict, dumpd])
def form(request):
    return request.param


def raw_call(call_id, arguments):
    return {"id": call_id, "type": "function", "function": {"name": "pay", "arguments": arguments}}


@pytest.mark.parametrize("kind", [AIMessage, AIMessageChunk])
def test_text(form, kind):
    assert read_reply(form(kind("hi"))) == Reply("hi")


def test_every_form_is_a_response():
    message = AIMessage("hi")
    forms = [message, message.model_dump(), message_to_dict(message), dumpd(message)]
    assert all(map(is_response, forms))


def test_only_answer_blocks_are_text(form):
    content = [
        {"type": "reasoning", "reasoning": "hmm"},
        {"type": "text", "text": "Looking", "phase": "commentary"},
        {"type": "text", "text": "Still looking", "extras": {"phase": "commentary"}},
        {"cachePoint": {}},
        "h",
        {"type": "text", "text": "i"},
    ]
    assert read_reply(form(AIMessage(content))) == Reply("hi")


def test_invalid_calls_are_included(form):
    invalid = [{"name": "pay", "args": "{oops", "id": "c2"}, {"name": None, "args": None, "id": None}]
    calls = read_reply(form(AIMessage("", tool_calls=[COMPLETED], invalid_tool_calls=invalid))).tool_calls
    assert calls == (ToolCall("pay", {"amount": 10}, "c1"), ToolCall("pay", "{oops", "c2"), ToolCall("", ""))


@pytest.mark.parametrize(
    "message",
    [
        AIMessageChunk("", tool_call_chunks=[{"name": "pay", "args": CUT, "id": "c1", "index": 0}]),
        AIMessage("", tool_calls=[COMPLETED], additional_kwargs={"tool_calls": [raw_call("c1", CUT)]}),
        AIMessage(
            [{"type": "function_call", "name": "pay", "arguments": CUT, "call_id": "c1"}], tool_calls=[COMPLETED]
        ),
        AIMessage(
            [{"type": "tool_use", "name": "pay", "input": {}, "partial_json": CUT, "id": "c1"}], tool_calls=[COMPLETED]
        ),
    ],
)
def test_cut_off_arguments_are_not_completed(form, message):
    assert message.tool_calls[0]["args"] == {"amount": 10}
    assert read_reply(form(message)).tool_calls == (ToolCall("pay", CUT, "c1"),)


def test_valid_and_invalid_calls_keep_the_models_order(form):
    message = AIMessage("", additional_kwargs={"tool_calls": [raw_call("bad", "{oops"), raw_call("good", "{}")]})
    assert [call.id for call in read_reply(form(message)).tool_calls] == ["bad", "good"]


def test_a_streamed_call_without_arguments(form):
    chunk = AIMessageChunk("", tool_call_chunks=[{"name": "now", "args": "", "id": "c1", "index": 0}])
    assert read_reply(form(chunk)).tool_calls == (ToolCall("now", {}, "c1"),)


def test_a_call_that_the_application_removed_stays_removed(form):
    raw = [raw_call("c1", "{}"), raw_call("c2", "{}")]
    message = AIMessage("", additional_kwargs={"tool_calls": raw})
    del message.tool_calls[0]
    assert read_reply(form(message)).tool_calls == (ToolCall("pay", "{}", "c2"),)
    message.tool_calls.clear()
    assert read_reply(form(message)).tool_calls == ()


def test_an_old_dump_with_only_raw_calls():
    dump = {"type": "ai", "content": "", "additional_kwargs": {"tool_calls": [raw_call("c1", "{}")]}}
    assert read_reply(dump).tool_calls == (ToolCall("pay", "{}", "c1"),)


def test_old_function_call(form):
    message = AIMessage("", additional_kwargs={"function_call": {"name": "pay", "arguments": CUT}})
    assert read_reply(form(message)).tool_calls == (ToolCall("pay", CUT),)


@pytest.mark.parametrize(
    "metadata",
    [
        {"normalized_finish_reason": "length"},
        {"normalized_finish_reason": "context_exceeded"},
        {"finish_state": "suspended"},
        {"finish_reason": "length"},
        {"finish_reason": "lengthlength"},
        {"finish_reason": "MAX_TOKENS"},
        {"stop_reason": "max_tokens"},
        {"stopReason": "max_tokens"},
        {"done_reason": "length"},
        {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
    ],
)
def test_cut_off(form, metadata):
    assert read_reply(form(AIMessage("hi", response_metadata=metadata))) == Reply("hi", cut_off=True)


@pytest.mark.parametrize(
    "metadata",
    [
        {"finish_reason": "STOP", "prompt_feedback": {"block_reason": 0, "safety_ratings": []}},
        {"finish_reason": "eos", "normalized_finish_reason": "other"},
        {"status": "completed", "error": None, "incomplete_details": None},
    ],
)
def test_normal_endings(form, metadata):
    assert read_reply(form(AIMessage("hi", response_metadata=metadata))) == Reply("hi")


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (AIMessage([{"type": "refusal", "refusal": "No."}]), "No."),
        (AIMessage([{"type": "refusal", "refusal": ""}]), "declined"),
        (AIMessage("", additional_kwargs={"refusal": "No."}), "No."),
        (AIMessage("", response_metadata={"stop_reason": "refusal", "stop_details": {"explanation": "No."}}), "No."),
        (AIMessage("", response_metadata={"stop_reason": "schema_enforcement_failed"}), "schema_enforcement_failed"),
        (AIMessage("", response_metadata={"finish_reason": "SAFETY"}), "SAFETY"),
        (AIMessage("", response_metadata={"normalized_finish_reason": "error"}), "failed"),
        (AIMessage("", response_metadata={"prompt_feedback": {"block_reason": "SAFETY"}}), "blocked the prompt"),
    ],
)
def test_refusals(form, message, reason):
    assert reason in read_reply(form(message)).refusal


@pytest.mark.parametrize("message", [HumanMessage("hi"), ToolMessage("hi", tool_call_id="c1")])
def test_other_speakers_are_not_replies(form, message):
    assert not is_response(form(message))
    with pytest.raises(ParseError, match="not a model's response"):
        read_reply(form(message))
