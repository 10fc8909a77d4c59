import asyncio
import copy
import dataclasses
import datetime as dt
import enum
import json
import random
from decimal import Decimal
from typing import TypedDict

import pytest
from hypothesis import given, strategies as st
from pydantic import BaseModel, Field, field_validator

from atomic_schemas import ParseError, StreamParser, stream_drafts, stream_drafts_async, try_parse
from atomic_schemas.reading.syntax.limits import MAX_DEPTH
from atomic_schemas.reading.syntax.scanner import Scanner
from atomic_schemas.reading.syntax.source import LOOKAHEAD, Source
from tests.corpus.cases import CASES
from tests.corpus.schemas import Chat, Image, Message, People, Person, PersonList, Sentiment
from tests.parsing.samples import FaultyWriter, nodes, orders


class Colour(enum.Enum):
    RED = "red"
    REDDISH = "reddish"


class Paint(BaseModel):
    name: str = Field(min_length=5)
    colour: Colour
    litres: int = 7
    price: Decimal
    made: dt.date

    @field_validator("name")
    @classmethod
    def shout(cls, name):
        return name.upper()


PAINT = '{"name": "Brick", "colour": "reddish", "litres": 125, "price": 10.50, "made": "2026-01-02"}'


def drafts(text, target, size=1):
    parser = StreamParser(target)
    return [parser.feed(text[start : start + size]) for start in range(0, len(text), size)]


def changes(values):
    return [value for index, value in enumerate(values) if not index or value != values[index - 1]]


def test_text_grows_and_other_values_appear_whole_and_unvalidated():
    seen = drafts(PAINT, Paint)
    assert all(type(draft) is Paint for draft in seen)
    assert changes([draft.name for draft in seen]) == [None, "B", "Br", "Bri", "Bric", "Brick"]
    assert changes([draft.colour for draft in seen]) == [None, Colour.REDDISH]
    assert changes([draft.litres for draft in seen]) == [None, 125]
    assert changes([draft.price for draft in seen]) == [None, Decimal("10.50")]


@pytest.mark.filterwarnings("error")
def test_a_draft_can_be_dumped():
    assert drafts(PAINT + "\n", Paint)[-1].model_dump(mode="json") == {**json.loads(PAINT), "price": "10.50"}
    assert set(drafts("{", Paint)[-1].model_dump().values()) == {None}


def test_an_escape_is_never_shown_in_part():
    text = 'a\n"é😀\\b'
    assert changes([draft.response for draft in drafts(json.dumps({"response": text}), Chat)])[1:] == [
        # The newline waits for what follows it, since it might have been the start of \neq.
        text[:end]
        for end in range(1, len(text) + 1)
        if text[end - 1] != "\n"
    ]


@pytest.mark.parametrize("reasoning", ["<think>%s</think>", "[THINK]%s[/THINK]"])
def test_reasoning_prose_and_fences_are_passed_over_live(reasoning):
    text = reasoning % '{"response": "no"}' + 'See {this} [1].\n```json\n{Response: "yes'
    assert changes([draft.response for draft in drafts(text, Chat)]) == [None, "y", "ye", "yes"]


def test_a_lone_closing_tag_withdraws_the_draft():
    seen = drafts('{"response": "a"}\n</think>\n{"response": "b', Chat)
    assert changes([draft.response for draft in seen]) == [None, "a", None, "b"]


@dataclasses.dataclass(frozen=True, slots=True)
class Point:
    x: int
    y: int


class Path(TypedDict):
    name: str
    points: list[Point]


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        (
            '{"points": [{"x": 1, "y": 2}, {"x": "3", "y": 4',
            Path,
            {"name": None, "points": [Point(1, 2), Point(3, None)]},
        ),
        ('{"result": {"fullName": "An', Person, Person(full_name="An")),
        ('[{"full_name": "An', People, People.model_construct(people=None)),
        ('{"people": [{"full_name": "An', PersonList, [Person(full_name="An")]),
        ('{"full_name": "A"}\n{"full_name": "B', PersonList, [Person(full_name="A"), Person(full_name="B")]),
        ('{"content": {"type": "image", "url": "ht', Message, Message(content=Image(url="ht"))),
        ('{"content": {"type": "im', Message, Message.model_construct(content=None)),
        ('{"1": [1, 2], "2": [3, 4', dict[int, list[int]], {1: [1, 2], 2: [3]}),
        ("From [1] and [2], we get: [30, 4", list[int], [30]),
        ("12", int, None),
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_drafts_of_other_shapes(text, target, expected, size):
    assert drafts(text, target, size)[-1] == expected


def chunked(text, generator):
    cuts = sorted(generator.sample(range(len(text) + 1), generator.randint(0, len(text) // 2)))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def closed(chunks, target):
    """What the parser gives at the end, having checked that no draft changed on the way."""
    parser = StreamParser(target)
    kept = [(draft, repr(draft)) for draft in map(parser.feed, chunks)]
    assert all(repr(draft) == before for draft, before in kept)
    try:
        return parser.close(), parser.repairs
    except ParseError as error:
        return error.code, error.problems


def parsed(text, target):
    result = try_parse(text, target)
    return (result.value, result.repairs) if result.ok else (result.error.code, result.error.problems)


def test_the_options_of_parse_apply_to_the_result():
    chunks = ['{"response": "a", ', '"mood": "calm"}']
    assert list(stream_drafts(chunks, Chat))[-1] == Chat(response="a")
    with pytest.raises(ParseError, match="Unknown key"):
        list(stream_drafts(chunks, Chat, unknown_keys="refuse"))
    with pytest.raises(ValueError, match="keys must be one of"):
        StreamParser(Chat, keys="close")


def test_close_agrees_with_parse_on_the_corpus_however_it_is_chunked():
    generator = random.Random(0)
    for case in CASES:
        assert closed(chunked(case.text, generator), case.target) == parsed(case.text, case.target), case.id


@given(orders | nodes, st.integers())
def test_the_last_draft_and_the_result_are_the_instance_whatever_its_faults(instance, seed):
    generator = random.Random(seed)
    chunks = chunked(FaultyWriter(generator).reply(instance) + "\n", generator)
    *_, last_draft, result = stream_drafts(chunks, type(instance))
    assert result == instance
    # A tag that was left out is supplied only at the end.
    untagged = {"content": {"type"}}
    assert last_draft.model_dump(exclude=untagged) == instance.model_dump(exclude=untagged)


@pytest.mark.parametrize("start", ["Prose", "<think>", '{"response": "', '{"a": 1 // ', "[", '{"response": "a "b'])
def test_earlier_text_is_not_kept_to_be_read_again(start):
    source = Source(start)
    scanning = Scanner(source).scan()
    for _ in range(2000):
        source.append("12, ")
        next(scanning)
        assert len(source.text) < 2 * LOOKAHEAD


def test_the_providers_word_that_the_reply_was_cut_off():
    parser = StreamParser(Chat)
    parser.feed('{"response": "a"}')
    assert copy.copy(parser).close() == Chat(response="a")
    with pytest.raises(ParseError, match="truncated"):
        parser.close(cut_off=True)


def test_misuse_and_limits():
    parser = StreamParser(list)
    assert parser.feed(None) == []
    with pytest.raises(TypeError, match="bytes"):
        parser.feed(b"[")
    with pytest.raises(ParseError, match="too_large"):
        parser.feed("[" * (MAX_DEPTH + 1) + "1")
    with pytest.raises(ParseError, match="too_large"):
        parser.close()
    with pytest.raises(ValueError, match="closed"):
        parser.feed("]")


def test_the_async_iterator_ends_in_the_validated_value():
    async def chunks():
        for chunk in ('{"label": "neutral",', ' "score": "5%"}'):
            yield chunk

    async def collect():
        return [draft async for draft in stream_drafts_async(chunks(), Sentiment)]

    assert [draft.score for draft in asyncio.run(collect())] == [None, 0.05, 0.05]


@pytest.mark.parametrize(("locale", "number"), [("de_DE", 1500), (None, 1.5)])
def test_a_draft_follows_the_locale(locale, number):
    assert StreamParser(list[float], locale=locale).feed('["1.500", "2", 3') == [number, 2]
