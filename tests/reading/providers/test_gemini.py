import pytest
from google.genai.interactions import Interaction
from google.genai.types import FinishReason, GenerateContentResponse

from atomic_schemas import ParseError, Reply, ToolCall, Usage, read_reply
from atomic_schemas.reading.providers.formats import is_response


def test_thoughts_are_not_text(gemini, form):
    whole = form(gemini({"text": "hmm", "thought": True}, {"text": "h", "thought_signature": b"\xff"}, {"text": "i"}))
    assert read_reply(whole) == Reply("hi")
    assert is_response(whole)


def test_calls_may_lack_an_id_and_arguments(gemini, form):
    add = {"function_call": {"name": "add", "id": "g1", "args": {"firstNumber": 1}}}
    calls = read_reply(form(gemini(add, {"function_call": {"name": "now"}}))).tool_calls
    assert calls == (ToolCall("add", {"firstNumber": 1}, "g1"), ToolCall("now", {}))


def test_a_call_that_will_continue_is_a_cut_off(gemini, form):
    assert read_reply(form(gemini({"function_call": {"name": "add", "will_continue": True}}))).cut_off


def test_thinking_may_use_up_every_token(gemini, form):
    whole = form(gemini(content=None, finish_reason="MAX_TOKENS"))
    assert read_reply(whole) == Reply(cut_off=True)
    assert is_response(whole)


@pytest.mark.parametrize(
    ("reason", "refusal"),
    [
        ("SAFETY", "the provider blocked the reply (SAFETY): Why."),
        ("MALFORMED_FUNCTION_CALL", "the provider failed (MALFORMED_FUNCTION_CALL): Why."),
        ("MALFORMED_RESPONSE", "the provider failed (MALFORMED_RESPONSE): Why."),
    ],
)
def test_refusals(gemini, form, reason, refusal):
    whole = gemini({"function_call": {"name": "add"}}, finish_reason=reason, finish_message="Why.")
    assert read_reply(form(whole)) == Reply(refusal=refusal)


def test_only_the_normal_finish_reasons_of_the_sdk_give_a_good_reply(gemini, form):
    replies = {reason.name: read_reply(form(gemini({"text": "hi"}, finish_reason=reason))) for reason in FinishReason}
    assert {name for name, reply in replies.items() if reply == Reply("hi")} == {"STOP", "FINISH_REASON_UNSPECIFIED"}


def test_a_blocked_prompt(form):
    whole = form(GenerateContentResponse.model_validate({"promptFeedback": {"blockReason": "OTHER"}}))
    assert read_reply(whole) == Reply(refusal="the provider blocked the prompt (OTHER)")
    assert is_response(whole)


def test_a_response_with_only_usage_has_no_answer(form):
    whole = form(GenerateContentResponse.model_validate({"usageMetadata": {"promptTokenCount": 3}}))
    assert is_response(whole)
    with pytest.raises(ParseError, match="no candidates"):
        read_reply(whole)


@pytest.mark.parametrize(
    ("number", "is_cut_off", "is_refused"), [(1, False, False), (2, True, False), (9, False, True)]
)
def test_a_finish_reason_as_a_number(number, is_cut_off, is_refused):
    reply = read_reply({"candidates": [{"content": {"parts": [{"text": "hi"}]}, "finishReason": number}]})
    assert (reply.text, reply.cut_off, bool(reply.refusal)) == ("hi", is_cut_off, is_refused)


def test_code_and_media_add_nothing(gemini, form):
    others = [
        {"executable_code": {"code": "print(1)"}},
        {"code_execution_result": {"output": "1"}},
        {"inline_data": {"data": b"x"}},
        {"tool_call": {"id": "s", "args": {}}},
    ]
    whole = gemini(*others, {"text": "hi"})
    for part in (whole, whole.candidates[0], whole.candidates[0].content):
        assert read_reply(form(part)) == Reply("hi")


def test_an_interaction(form):
    said = {"type": "model_output", "content": [{"type": "text", "text": "hi"}]}
    steps = [
        said,
        {"type": "user_input", "content": [{"type": "text", "text": "Go on"}]},
        {"type": "thought", "summary": [{"type": "text", "text": "hmm"}]},
        said,
        {"type": "function_call", "id": "g1", "name": "add", "arguments": {"a": 1}},
    ]
    usage = {"total_input_tokens": 5, "total_output_tokens": 3, "total_thought_tokens": 4}
    whole = form(Interaction.model_validate({"id": "i", "status": "requires_action", "steps": steps, "usage": usage}))
    reply = read_reply(whole)
    assert is_response(whole)
    assert (reply, reply.usage, reply.reasoning) == (
        Reply("hi", (ToolCall("add", {"a": 1}, "g1"),)),
        Usage(5, 7, reasoning_tokens=4),
        "hmm",
    )
