from typing import get_args

import pytest
from anthropic.types import StopReason
from anthropic.types.beta import BetaContentBlock, BetaStopReason

from atomic_schemas import Reply, ToolCall, read_reply
from atomic_schemas.reading.providers.formats import is_response

TEXT = {"type": "text", "text": "hi"}
CALL = {"type": "tool_use", "id": "t1", "name": "add", "input": {"a": 1}}


def test_text_blocks_are_joined_without_thinking(claude, form):
    thinking = {"type": "thinking", "thinking": "hmm", "signature": "s"}
    message = form(claude(thinking, {"type": "redacted_thinking", "data": "x"}, TEXT, TEXT))
    assert read_reply(message) == Reply("hihi")
    assert is_response(message)


def test_tools_that_the_server_ran_are_not_calls(claude, form):
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
    reply = read_reply(form(claude(search, CALL, stop_reason="tool_use")))
    assert reply == Reply(tool_calls=(ToolCall("add", {"a": 1}, "t1"),))


@pytest.mark.parametrize("reason", ["max_tokens", "model_context_window_exceeded", "pause_turn"])
def test_cut_off(claude, form, reason):
    assert read_reply(form(claude(TEXT, stop_reason=reason))) == Reply("hi", cut_off=True)


@pytest.mark.parametrize(
    ("details", "refusal"),
    [
        (None, "the model declined to answer"),
        ({"type": "refusal", "category": "bio"}, "bio"),
        ({"type": "refusal", "category": "bio", "explanation": "Too risky."}, "Too risky."),
    ],
)
def test_refusal(claude, form, details, refusal):
    assert read_reply(form(claude(stop_reason="refusal", stop_details=details))) == Reply(refusal=refusal)


def test_failed_schema_enforcement_is_a_refusal_with_no_calls(claude, form):
    reply = read_reply(form(claude(TEXT, CALL, stop_reason="schema_enforcement_failed")))
    assert reply == Reply("hi", refusal="the provider failed (schema_enforcement_failed)")


def test_only_the_normal_stop_reasons_of_the_sdk_give_a_good_reply(claude):
    body = claude(TEXT).model_dump()
    reasons = {*get_args(StopReason), *get_args(BetaStopReason)}
    good = {reason for reason in reasons if read_reply(body | {"stop_reason": reason}) == Reply("hi")}
    assert good == {"end_turn", "stop_sequence", "tool_use"}


def test_a_message_from_the_history():
    assert read_reply({"role": "assistant", "content": [TEXT, CALL]}) == Reply("hi", (ToolCall("add", {"a": 1}, "t1"),))


def test_a_fallback_model_goes_on_with_the_text_but_not_the_calls(claude):
    content = [
        TEXT,
        CALL,
        {"type": "fallback", "from": {"model": "a"}, "to": {"model": "b"}},
        TEXT,
        CALL | {"id": "t2"},
    ]
    reply = read_reply(claude(stop_reason="tool_use").model_dump() | {"content": content})
    assert reply == Reply("hihi", (ToolCall("add", {"a": 1}, "t2"),))


def test_what_else_the_sdk_has_adds_nothing(claude):
    union = get_args(BetaContentBlock)[0]
    kinds = {get_args(block.model_fields["type"].annotation)[0] for block in get_args(union)} - {"text", "tool_use"}
    blocks = [{"type": kind, "id": "s", "name": "search", "input": {}} for kind in kinds if kind.endswith("_use")]
    blocks += [{"type": kind, "content": "found"} for kind in kinds if not kind.endswith("_use")]
    assert read_reply(claude().model_dump() | {"content": [TEXT, *blocks]}) == Reply("hi")
