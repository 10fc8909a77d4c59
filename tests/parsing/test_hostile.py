"""Replies made to hang or crash a parser. The benchmark times them; here each must end in a value or a refusal."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from atomic_schemas import ParseError, parse, stream_drafts, try_parse
from atomic_schemas.reading.syntax.limits import MAX_CANDIDATES, MAX_FAULTS, MAX_IRREGULARITIES, MAX_ODD_SPELLINGS
from tests.benchmarks import workloads
from tests.benchmarks.hostile_replies import HOSTILE
from tests.corpus.schemas import Chat, SearchFilter
from tests.parsing.table import refuses


@pytest.mark.parametrize("name", HOSTILE, ids=ascii)
def test_whole_and_streamed_end_alike(name):
    text, target = HOSTILE[name](3000)
    result = try_parse(text, target)
    try:
        *_, streamed = stream_drafts((text[start : start + 500] for start in range(0, len(text), 500)), target)
    except ParseError as error:
        assert error.code == result.error.code
    else:
        assert streamed == result.value


@pytest.mark.parametrize(
    ("make", "target", "limit"),
    [
        (lambda count: "[x] " * (count - 1) + '{"response": "a"}', Chat, MAX_CANDIDATES),
        (lambda count: '{"response": "a"' + "," * count + "}", Chat, MAX_IRREGULARITIES - 2),
        (
            lambda count: json.dumps({"query": "a", **{f"k{n}": None for n in range(count)}}),
            SearchFilter,
            MAX_ODD_SPELLINGS,
        ),
    ],
    ids=["candidates", "irregularities", "unknown keys"],
)
def test_slow_work_has_a_limit(make, target, limit):
    assert try_parse(make(limit), target).ok
    refuses(make(limit + 5), target, "too_large")


def test_problems_have_a_limit():
    assert len(try_parse([True] * MAX_FAULTS, list[int]).error.problems) == MAX_FAULTS
    refuses([True] * (MAX_FAULTS + 1), list[int], "too_large")


def nested(is_discriminated):
    marker = Field(discriminator="op" if is_discriminated else None)

    class Not(BaseModel):
        op: Literal["not"]
        of: "Annotated[Not | Maybe, marker] | None"

    class Maybe(BaseModel):
        op: Literal["maybe"]
        of: Annotated["Not | Maybe", marker] | None

    Not.model_rebuild()
    return Not


@pytest.mark.parametrize("tail", ["", ","])
def test_deeply_nested_unions_need_a_discriminator(tail):
    def reply(depth):
        return '{"op": "not", "of": ' * depth + "null" + tail + "}" * depth

    assert try_parse(reply(60), nested(is_discriminated=True)).ok
    assert try_parse(reply(10), nested(is_discriminated=False)).ok
    refuses(reply(60), nested(is_discriminated=False), "too_large")


def test_a_valid_reply_of_ten_megabytes():
    value = workloads.long_strings(2100)
    text = workloads.fenced(value)
    assert len(text) > 10_000_000
    assert parse(text, type(value)) == parse(f"<think>.</think>{text}", type(value)) == value


def test_threads_share_the_caches_safely():
    targets = [create_model("Shared", item_count=(list[int], ...)) for _ in range(20)]
    with ThreadPoolExecutor(8) as pool:
        counts = pool.map(lambda n: parse(f"{{itemCount: '{n}'}}", targets[n // 20]).item_count, range(400))
    assert list(counts) == [[n] for n in range(400)]
