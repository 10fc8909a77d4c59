"""A stream is checked against the sources, and read in the locale, that it was made with."""

import asyncio
from collections.abc import AsyncIterator

import instructor
import pytest

from atomic_schemas import (
    DefinitionError,
    ParseError,
    Sourced,
    StreamParser,
    stream_drafts,
    stream_drafts_async,
    stream_items,
    stream_items_async,
    using_sources,
    with_repair,
)
from atomic_schemas.catalog import CitedAnswerSchema
from atomic_schemas.notation.locales import using_locale
from atomic_schemas.sources.scope import current_scope
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import answer, make

NAMES = list[Sourced[str]]


async def arriving(text):
    yield text


def through_parser(text, target):
    parser = StreamParser(target)
    parser.feed(text)
    return map(StreamParser.close, [parser])


def finish(stream):
    async def collect():
        return [each async for each in stream]

    last = (asyncio.run(collect()) if isinstance(stream, AsyncIterator) else list(stream))[-1]
    return last[-1] if isinstance(last, list) else last


each_way = pytest.mark.parametrize(
    "start",
    [
        through_parser,
        lambda text, target: stream_drafts([text], target),
        lambda text, target: stream_items([text], target),
        lambda text, target: stream_drafts_async(arriving(text), target),
        lambda text, target: stream_items_async(arriving(text), target),
    ],
    ids=["parser", "drafts", "items", "async drafts", "async items"],
)


@each_way
def test_a_stream_keeps_its_sources(start):
    with using_sources("Ada"):
        stated, invented = start('["Ada"]', NAMES), start('["Bob"]', NAMES)
    assert finish(stated) == "Ada"
    with using_sources("Bob"), pytest.raises(ParseError):
        finish(invented)


@each_way
def test_a_stream_that_was_made_with_none_takes_those_around_its_reading(start):
    stated, unchecked = start('["Ada"]', NAMES), start('["Ada"]', NAMES)
    with using_sources("Ada"):
        assert finish(stated) == "Ada"
    with pytest.raises(DefinitionError):
        finish(unchecked)


@each_way
def test_a_stream_keeps_its_locale(start):
    with using_locale("de_DE"):
        stream = start('["1.234,5", "1,234"]', list[float])
    assert finish(stream) == 1.234


def test_the_sources_do_not_reach_the_code_that_reads_the_stream():
    with using_sources("Ada and Bob"):
        items = stream_items(['["Ada", ', '"Bob"]'], NAMES)
    assert [current_scope() for _ in items] == [None, None]


@pytest.mark.parametrize("wrap", [with_repair, lambda client: client], ids=["with_repair", "base class"])
def test_a_clients_stream_keeps_its_sources(wrap):
    if wrap is not with_repair and instructor.__version__ < "1.18":
        pytest.skip("instructor 1.17 reads the whole stream before it returns")
    reply = {"answer": "In 90 days.", "citations": [{"source": "faq", "quote": "Refunds take 90 days."}]}
    client = wrap(ScriptedModel([reply]).client())
    with using_sources({"faq": "Orders ship in two days."}):
        drafts = client.create_partial(model="m", messages=[], response_model=CitedAnswerSchema)
    with pytest.raises(ParseError, match="citations"):
        list(drafts)


def test_an_orchestrators_stream_keeps_its_sources():
    _, bot = make([answer("Bob"), answer("Ada")], tools=(), output_schema=Sourced[str])
    with using_sources("Ada"):
        events = bot.stream("Who?")
    assert finish(events).unwrap() == "Ada"
