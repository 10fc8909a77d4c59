import pytest
from langchain_core.messages import AIMessage

from atomic_schemas import Reply, Usage, read_reply

SAID = {"choices": [{"message": {"content": "hi"}}]}


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}, Usage(5, 7)),
        ({"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 12}, Usage(5, 7)),
        ({"prompt_tokens": 5, "completion_tokens": 7, "cache_read_input_tokens": 4}, Usage(5, 7)),
        ({"prompt_tokens": 1, "completion_tokens": 7, "connector_tokens": 4, "total_tokens": 12}, Usage(5, 7)),
        ({"inputTokens": 1, "outputTokens": 7, "cacheReadInputTokenCount": 4, "totalTokens": 12}, Usage(5, 7)),
        ({"prompt_tokens": 5, "completion_tokens": None}, Usage(5, 0)),
        ({"prompt_tokens": "many"}, None),
        ({}, None),
        (None, None),
    ],
)
def test_openai_chat(counts, usage):
    assert read_reply(SAID | {"usage": counts}).usage == usage


def test_openai_responses():
    counts = {"input_tokens": 5, "input_tokens_details": {"cached_tokens": 4}, "output_tokens": 7}
    assert read_reply({"object": "response", "output": [], "usage": counts}).usage == Usage(5, 7)


def test_anthropics_cache_is_counted_in(claude, form):
    counts = {"input_tokens": 1, "cache_read_input_tokens": 3, "cache_creation_input_tokens": 1, "output_tokens": 7}
    assert read_reply(form(claude(usage=counts))).usage == Usage(5, 7)


def test_geminis_thoughts_are_counted_in(gemini):
    counts = {"promptTokenCount": 4, "toolUsePromptTokenCount": 1, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}
    assert read_reply(gemini().model_dump() | {"usage_metadata": counts}).usage == Usage(5, 7)


@pytest.mark.parametrize("written", [3, 7])
def test_geminis_thoughts_are_counted_once(gemini, written):
    counts = {"promptTokenCount": 5, "candidatesTokenCount": written, "thoughtsTokenCount": 4, "totalTokenCount": 12}
    assert read_reply(gemini().model_dump() | {"usage_metadata": counts}).usage == Usage(5, 7)


def test_a_streamed_choice_may_hold_the_usage():
    choice = {"index": 0, "delta": {}, "finish_reason": "stop", "usage": {"prompt_tokens": 5, "completion_tokens": 7}}
    assert read_reply([{"choices": [choice]}]).usage == Usage(5, 7)


def test_langchain():
    message = AIMessage("hi", usage_metadata={"input_tokens": 5, "output_tokens": 7, "total_tokens": 12})
    assert read_reply(message).usage == Usage(5, 7)


def test_usage_has_no_part_in_equality():
    assert Reply("hi", usage=Usage(5, 7)) == Reply("hi")
