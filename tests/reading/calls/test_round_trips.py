"""Random calls, written in each dialect and read back: whole, mixed, and cut off at every place."""

import asyncio
import json
import re
from typing import Any

import pytest
from hypothesis import given, settings, strategies as st

from atomic_schemas import Orchestrator, Toolbox
from atomic_schemas.testing import ScriptedModel
from tests.reading.calls.tools import outcomes
from tests.reading.calls.writers import WRITERS


def put(
    text: str = "unset",
    count: int | None = None,
    ratio: float | None = None,
    flag: bool | None = None,
    items: list[str] | None = None,
    table: dict[str, Any] | None = None,
) -> dict[str, Any]:
    return {key: value for key, value in locals().items() if value not in (None, "unset")}


def wipe() -> dict[str, Any]:
    return {}


TOOLBOX = Toolbox([put, wipe], max_concurrency=2)
PIECES = [
    *("a", "é😀", " ", "\n", "\t", '"', "'", "\\", ",", ":", "#", "{", "}", "[", "]", "(", ")", "<b>", "```", "&amp;"),
    *("007", "3.10", "true", "null", "C:\\new", "For example:", "\nObservation: 1", "a </think> tag", "<think>"),
    *('{"name": "wipe", "arguments": {}}', "[wipe()]", "\nAction: wipe\nAction Input: {}", " [TOOL_CALLS]wipe[ARGS]{}"),
    *('<tool_call>{"name": "wipe"}</tool_call>', "<function=wipe></function>"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
ARGUMENTS = st.fixed_dictionaries(
    {},
    optional={
        "text": TEXTS,
        "count": st.integers(),
        "ratio": st.floats(allow_nan=False, allow_infinity=False),
        "flag": st.booleans(),
        "items": st.lists(TEXTS, max_size=2),
        "table": st.dictionaries(st.sampled_from(["name", "k"]), TEXTS | st.none() | st.lists(st.integers())),
    },
)
CALLS = st.lists(st.tuples(st.just("put"), ARGUMENTS) | st.just(("wipe", {})), min_size=1, max_size=3)
FEW = settings(max_examples=settings().max_examples // 15)
SAMPLE = [("put", {"text": "it's [wipe()]", "count": 125, "items": ["a", "b"]}), ("wipe", {}), ("put", {"flag": True})]


def check_prefix(prefix, calls):
    """What runs is some of the first calls, unchanged; and nothing runs beside a call that is seen to be cut off."""
    results = outcomes(prefix, TOOLBOX)
    ran = [each for each in results if isinstance(each, tuple)]
    assert ran == calls[: len(ran)], prefix
    assert not (ran and "truncated_arguments" in results), prefix
    return results


@pytest.mark.parametrize("dialect", WRITERS)
@FEW
@given(
    calls=CALLS,
    prose=st.sampled_from(["", "I will look.\n", "<think>Not wipe().</think>\n\n"]),
    shares=st.lists(st.floats(0, 1), min_size=4, max_size=4),
)
def test_calls_are_read_back_and_no_prefix_runs_anything_different(dialect, calls, prose, shares):
    text = prose + WRITERS[dialect](calls)
    if prose.startswith("I will") and dialect in ("Python's list", "Python in quotes"):
        assert outcomes(text, TOOLBOX) == ["invalid_call"] * len(calls), text
        return
    assert outcomes(text, TOOLBOX) == calls, text
    for share in shares:
        check_prefix(text[: int(share * len(text))], calls)


@settings(max_examples=settings().max_examples // 3)
@given(st.lists(st.tuples(st.sampled_from(list(WRITERS)), CALLS), min_size=2, max_size=3))
def test_dialects_may_be_mixed(parts):
    text = "\n".join(WRITERS[dialect](calls) for dialect, calls in parts)
    assert outcomes(text, TOOLBOX) == [call for _, calls in parts for call in calls], text


@pytest.mark.parametrize("dialect", WRITERS)
def test_a_call_that_is_cut_off_after_its_name_is_an_error(dialect):
    text = WRITERS[dialect](SAMPLE)
    for length in range(len(text)):
        results = check_prefix(text[:length], SAMPLE)
        is_in_first = text.index("put") + 4 <= length <= text.index("125") + 3
        is_in_last = text.rindex("put") + 4 <= length <= text.index("flag") + 4
        if is_in_first or is_in_last:
            assert set(results) == {"truncated_arguments"}, text[:length]


@pytest.mark.parametrize("dialect", ["Qwen", "Gemma", "Python's list"])
def test_an_orchestrator_reads_the_dialects_and_keeps_each_spelling(dialect):
    step = '{"action": {"type": "call_tools", "calls": [{"function": "put", "arguments": {"text": 3.10}}]}}'
    model = ScriptedModel([WRITERS[dialect](SAMPLE), step, r'put(text="C:\Users\new")', {"answer": "Done."}])
    response = asyncio.run(Orchestrator(client=model.client(), model="m", tools=[put, wipe]).process("Go"))
    wanted = [*SAMPLE, ("put", {"text": "3.10"}), ("put", {"text": r"C:\Users\new"})]
    assert [(each.function, each.output) for each in response.results] == wanted


MARKUP = re.findall(r"<[^<>]*>|\[[A-Z_]+\]|\w+|\W", "".join(write(SAMPLE) for write in WRITERS.values()))


@given(st.lists(st.sampled_from(sorted({*MARKUP, *PIECES, "\ud800", "1e999"})), max_size=12).map("".join))
def test_no_jumble_of_markup_raises(text):
    for result in TOOLBOX.run_all(text):
        assert json.loads(result.model_dump_json())["function"] == result.function
