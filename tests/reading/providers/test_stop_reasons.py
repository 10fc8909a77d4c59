"""Only a known normal end lets a reply through."""

import pytest
from langchain_core.messages import AIMessageChunk

from atomic_schemas import Reply, StreamParser, Toolbox, read_reply, try_parse


def completion(reason, **message):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": reason}
    return {"object": "chat.completion", "choices": [choice]}


@pytest.mark.parametrize(
    "reason",
    [
        *("stop", "STOP", "end_turn", "COMPLETE", "eos", "eos_token", "end", "stop_sequence", "REASON_STOP"),
        *("tool_calls", "tool-calls", "TOOL_CALL", "toolUse", "function_call", "FINISH_REASON_UNSPECIFIED", "", None),
    ],
)
def test_a_normal_end_lets_the_reply_through(reason):
    assert read_reply(completion(reason, content="[1]")) == Reply("[1]")


@pytest.mark.parametrize("reason", ["weird", "unknown", "stop_early", "not_finished", "7", "中断"])
def test_any_other_reason_is_a_cut_off(reason):
    assert try_parse(completion(reason, content="12"), int).error.code == "truncated"


@pytest.mark.parametrize(("reason", "runs"), [("tool_calls", 1), ("weird", 0)])
@pytest.mark.parametrize("is_through_litellm", [False, True])
def test_a_call_runs_only_after_a_normal_end(reason, runs, is_through_litellm):
    cleared = []

    def clear(folder: str = "all") -> None:
        """Clear a folder."""
        cleared.append(folder)

    response = completion(reason, tool_calls=[{"id": "a", "function": {"name": "clear", "arguments": ""}}])
    if is_through_litellm:
        native = {"native_finish_reason": reason}
        response["choices"][0].update(finish_reason="stop", provider_specific_fields=native)
    assert (len(Toolbox([clear]).run_all(response)), len(cleared)) == (1, runs)


@pytest.mark.parametrize(("first", "is_cut_off"), [("tool_calls", False), ("stop", False), ("length", True)])
def test_the_reasons_that_langchain_joins_each_count(first, is_cut_off):
    one, other = (AIMessageChunk("a", response_metadata={"finish_reason": each}) for each in (first, "stop"))
    assert read_reply(one + other) == Reply("aa", cut_off=is_cut_off)


def test_a_word_for_no_reason_yet_does_not_end_a_stream():
    parser = StreamParser(int)
    parser.feed({"choices": [{"index": 0, "delta": {"content": "1"}, "finish_reason": "null"}]})
    assert parser.reply.cut_off
    parser.feed({"choices": [{"index": 0, "delta": {"content": "2"}, "finish_reason": "stop"}]})
    assert parser.close() == 12


@pytest.mark.parametrize(("own_word", "is_cut_off"), [("eos", False), ("weird", True), (None, True)])
def test_langchains_word_for_an_unknown_reason_leaves_it_to_the_providers(own_word, is_cut_off):
    metadata = {"finish_reason": own_word, "normalized_finish_reason": "other"}
    assert read_reply(AIMessageChunk("a", response_metadata=metadata)).cut_off is is_cut_off
