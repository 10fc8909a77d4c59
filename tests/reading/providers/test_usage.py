import pytest
from langchain_core.messages import AIMessage

from atomic_schemas import Reply, Usage, read_reply

SAID = {"choices": [{"message": {"content": "hi"}}]}


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}, Usage(5, 7)),
        ({"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 12}, Usage(5, 7, reasoning_tokens=4)),
        ({"prompt_tokens": 5, "completion_tokens": 7, "cache_read_input_tokens": 4}, Usage(5, 7, cached_tokens=4)),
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
    assert read_reply({"object": "response", "output": [], "usage": counts}).usage == Usage(5, 7, cached_tokens=4)


def test_anthropics_cache_is_counted_in(claude, form):
    counts = {"input_tokens": 1, "cache_read_input_tokens": 3, "cache_creation_input_tokens": 1, "output_tokens": 7}
    assert read_reply(form(claude(usage=counts))).usage == Usage(5, 7, cached_tokens=3, cache_write_tokens=1)


def test_geminis_thoughts_are_counted_in(gemini):
    counts = {"promptTokenCount": 4, "toolUsePromptTokenCount": 1, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}
    assert read_reply(gemini().model_dump() | {"usage_metadata": counts}).usage == Usage(5, 7, reasoning_tokens=4)


@pytest.mark.parametrize("written", [3, 7])
def test_geminis_thoughts_are_counted_once(gemini, written):
    counts = {"promptTokenCount": 5, "candidatesTokenCount": written, "thoughtsTokenCount": 4, "totalTokenCount": 12}
    assert read_reply(gemini().model_dump() | {"usage_metadata": counts}).usage == Usage(5, 7, reasoning_tokens=4)


def test_a_streamed_choice_may_hold_the_usage():
    choice = {"index": 0, "delta": {}, "finish_reason": "stop", "usage": {"prompt_tokens": 5, "completion_tokens": 7}}
    assert read_reply([{"choices": [choice]}]).usage == Usage(5, 7)


def test_langchain():
    message = AIMessage("hi", usage_metadata={"input_tokens": 5, "output_tokens": 7, "total_tokens": 12})
    assert read_reply(message).usage == Usage(5, 7)


def test_usage_has_no_part_in_equality():
    assert Reply("hi", usage=Usage(5, 7)) == Reply("hi")


CACHE = {"cached_tokens": 3, "cache_write_tokens": 1}
FULL = Usage(9, 7, cached_tokens=3, cache_write_tokens=1, reasoning_tokens=2)


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        (
            {"prompt_tokens": 9, "prompt_tokens_details": CACHE}
            | {"completion_tokens": 7, "completion_tokens_details": {"reasoning_tokens": 2}},
            FULL,
        ),
        (
            {"input_tokens": 9, "input_tokens_details": CACHE}
            | {"output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 2}},
            FULL,
        ),
        (
            {"input_tokens": 5, "cache_read_input_tokens": 3, "cache_creation_input_tokens": 1}
            | {"output_tokens": 7, "output_tokens_details": {"thinking_tokens": 2}},
            FULL,
        ),
        (
            {"input_tokens": 9, "input_token_details": {"cache_read": 3, "cache_creation": 1}}
            | {"output_tokens": 7, "output_token_details": {"reasoning": 2}},
            FULL,
        ),
        ({"inputTokens": 5, "cacheReadInputTokens": 3, "cacheWriteInputTokens": 1}, Usage(9, **CACHE)),
        ({"promptTokenCount": 9, "cachedContentTokenCount": 3}, Usage(9, cached_tokens=3)),
        (
            {"total_input_tokens": 9, "total_cached_tokens": 3, "total_thought_tokens": 2},
            Usage(9, 2, cached_tokens=3, reasoning_tokens=2),
        ),
        ({"tokens": {"input_tokens": 9.0}, "cached_tokens": 3.0}, Usage(9, cached_tokens=3)),
        ({"prompt_tokens": 9, "prompt_tokens_details": "none"}, Usage(9)),
    ],
    ids=["chat", "responses", "anthropic", "langchain", "bedrock", "gemini", "interactions", "cohere", "malformed"],
)
def test_cached_and_reasoning_tokens_are_parts_of_the_totals(counts, usage):
    assert read_reply(SAID | {"usage": counts}).usage == usage


def test_every_count_adds_up():
    assert Usage(18, 14, cached_tokens=6, cache_write_tokens=2, reasoning_tokens=4) == FULL + FULL


@pytest.mark.parametrize(
    ("last", "usage"),
    [
        ({"prompt_tokens": 4, "completion_tokens": 1}, Usage(4, 1)),
        ({"prompt_tokens": 0, "completion_tokens": 8}, Usage(9, 8, **CACHE)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, Usage(9, 2, **CACHE)),
    ],
    ids=["lower", "only the output", "blank"],
)
def test_the_last_count_of_a_stream_stands(last, usage):
    first = {"prompt_tokens": 9, "prompt_tokens_details": CACHE, "completion_tokens": 2}
    events = [{"object": "chat.completion.chunk", "choices": [], "usage": each} for each in (first, last)]
    assert read_reply(events).usage == usage


@pytest.mark.parametrize(
    ("last", "usage"),
    [
        ({"input_tokens": 4, "cache_read_input_tokens": 0}, Usage(4, 8)),
        ({"input_tokens": 4, "cache_read_input_tokens": None}, Usage(54, 8, cached_tokens=50)),
        ({}, Usage(51, 8, cached_tokens=50)),
    ],
)
def test_anthropic_overwrites_only_the_counts_that_it_gives_again(last, usage):
    start = {"content": [], "usage": {"input_tokens": 1, "cache_read_input_tokens": 50, "output_tokens": 1}}
    end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": last | {"output_tokens": 8}}
    assert read_reply([{"type": "message_start", "message": start}, end]).usage == usage
