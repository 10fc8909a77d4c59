"""``Sourced`` fields in schemas, agents and batches, and ``locate``."""

import asyncio
import datetime as dt
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from threading import Barrier
from typing import Annotated, ClassVar, Literal, NotRequired, TypedDict, get_args
from uuid import UUID, uuid4

import pytest
from atomic_agents import AgentConfig, AtomicAgent
from atomic_agents.context import ChatHistory
from pydantic import BaseModel, Field, RootModel, create_model

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    CitationSchema,
    CountryCode,
    DefinitionError,
    DocumentSchema,
    Pipeline,
    Provider,
    Sourced,
    Span,
    ask,
    export_schema,
    lint,
    locate,
    parse,
    parse_many,
    try_parse,
    using_sources,
)
from atomic_schemas.testing import ScriptedModel, sample

TEXT = "Acme GmbH, Germany {{ 7 * 7 }}\nBolts 2 x €595,00\nTotal: €1.190,00"
RIGHT = {"seller": "ACME GmbH", "total": 1190}
INVENTED = {"seller": "ACME GmbH", "total": 1790}


class Bill(BaseIOSchema):
    """A bill."""

    seller: Sourced[str] = Field(description="Who sent it")
    total: Sourced[Decimal] = Field(description="What is due")


def problems(reply, target, sources=TEXT):
    with using_sources(sources):
        result = try_parse(reply, target)
    return {} if result.ok else {problem.path: problem.message for problem in result.error.problems}


def agent_replying(*replies):
    model = ScriptedModel(list(replies))
    return model, AtomicAgent[ChatInputSchema, Bill](AgentConfig(client=model.client(), model="test"))


def test_a_stated_value_is_a_plain_value():
    with using_sources(TEXT):
        bill = parse(RIGHT, Bill)
    assert (bill.seller, type(bill.total)) == ("ACME GmbH", Decimal)


def test_a_refusal_shows_the_nearest_passage():
    found = problems({"seller": "Acne GmbH", "total": 1790}, Bill, f"Shipping €190,00{' and so on' * 9}\n{TEXT}")
    assert "Acme GmbH, Germany" in found["seller",]
    assert found["total",].startswith('"1790" is not stated in the source; the nearest passage is "')
    assert "Total: €1.190,00" in found["total",]
    assert "nearest" not in problems(RIGHT | {"seller": "Zyxwv"}, Bill)["seller",]


@pytest.mark.parametrize(
    "sources",
    [
        TEXT,
        {"a": "Acme GmbH", "b": "1190"},
        DocumentSchema(source="a", content=TEXT),
        [DocumentSchema(source="a", content="Acme GmbH"), DocumentSchema(source="a", content="1190")],
    ],
)
def test_sources_of_every_form_in_a_block_or_a_context(sources):
    assert not problems(RIGHT, Bill, sources)
    assert list(problems(INVENTED, Bill, sources)) == [("total",)]
    assert [try_parse(reply, Bill, context={"sources": sources}).ok for reply in (RIGHT, INVENTED)] == [True, False]


def test_a_value_may_not_straddle_two_sources():
    assert list(problems(RIGHT, Bill, {"a": "1190 Acme", "b": "GmbH"})) == [("seller",)]


@pytest.mark.parametrize("sources", [None, b"text", ["text"], {"a": None}])
def test_malformed_sources_are_refused_at_once(sources):
    with pytest.raises(TypeError, match="sources must be"):
        using_sources(sources)


def test_the_innermost_sources_hold_and_a_context_comes_first():
    with using_sources(TEXT):
        assert problems(RIGHT, Bill, "other")
        assert not try_parse(RIGHT, Bill, context={"sources": "other"}).ok
        assert try_parse(RIGHT, Bill, context={"user": "ann"}).ok


@pytest.mark.parametrize("target", [Bill, list[Bill], Sourced[int] | None])
def test_parsing_without_sources_is_the_programmers_mistake(target):
    with pytest.raises(DefinitionError, match="using_sources"):
        try_parse("null", target)
    with pytest.raises(DefinitionError, match="using_sources"):
        parse_many(["null"], target)


def test_sourced_needs_a_type():
    with pytest.raises(DefinitionError, match=r"Sourced\[str\]"):
        create_model("Form", value=(Sourced, ...))


def test_building_reloading_and_sampling_need_no_sources_and_heed_none():
    history = ChatHistory()
    history.add_message("assistant", Bill.model_validate_json(Bill(**INVENTED).model_dump_json()))
    outside = history.copy(), sample(Bill)
    with using_sources("something else"):
        inside = history.copy(), sample(Bill)
    assert outside[0].dump() == inside[0].dump() == history.dump()
    assert outside[1] == inside[1]


class Line(BaseModel):
    kind: Literal["line"]
    id: UUID = Field(default_factory=uuid4)
    name: str = Field(alias="itemName")
    origin: list[CountryCode | None] = []
    unit: str = "piece"
    is_taxed: bool = False


@dataclass
class Place:
    country: CountryCode


class Route(TypedDict):
    start: NotRequired[CountryCode]


def test_nested_schemas_are_checked_by_the_leaves_that_the_model_chose():
    line = {"kind": "line", "itemName": "bolts", "origin": ["DE", None], "unit": "piece", "is_taxed": True}
    wrong = line | {"itemName": "nuts", "origin": ["FR"], "unit": "box"}
    assert list(problems([line, wrong], Sourced[list[Line]])) == [(1, "itemName"), (1, "origin", 0), (1, "unit")]


@pytest.mark.parametrize(
    ("annotation", "wrap"),
    [
        (Place, lambda code: {"country": code}),
        (Route, lambda code: {"start": code}),
        (dict[str, CountryCode], lambda code: {"any key": code}),
        (tuple[int, CountryCode], lambda code: [2, code]),
        (RootModel[set[CountryCode]], lambda code: [code]),
        (list[Sourced[CountryCode]], lambda code: [code]),
    ],
)
def test_a_field_type_keeps_its_meaning_in_any_container(annotation, wrap):
    assert not problems(wrap("DE"), Sourced[annotation])
    assert problems(wrap("FR"), Sourced[annotation])


def test_null_and_booleans_pass_and_constraints_still_hold():
    class Order(BaseModel):
        count: Sourced[int] | None = Field(default=None, le=5)
        is_paid: Sourced[bool | None] = None

    assert not problems({"count": None, "is_paid": True}, Order)
    assert not problems({"count": 2}, Order)
    assert "not stated" in problems({"count": 3}, Order)["count",]
    assert "less than or equal to 5" in problems({"count": 595}, Order)["count",]


@pytest.mark.parametrize(
    "annotation", [str, Decimal, dt.date | None, bool, CountryCode, Annotated[int, Field(ge=1)], list[Place]]
)
def test_a_provider_and_lint_see_the_plain_type(annotation):
    plain, sourced = (
        create_model("Form", __base__=BaseIOSchema, __doc__="A form.", value=(each, Field(description="The value")))
        for each in (annotation, Sourced[annotation])
    )
    assert sourced.model_json_schema() == plain.model_json_schema()
    assert lint(sourced) == lint(plain)
    for provider in get_args(Provider.__value__):
        assert export_schema(sourced, provider) == export_schema(plain, provider)


def test_an_unchanged_agent_is_asked_again_and_its_document_is_no_template():
    model, agent = agent_replying(INVENTED, RIGHT)
    with using_sources(TEXT):
        assert agent.run(ChatInputSchema(message=TEXT)).total == 1190
    first, second = map(str, model.requests)
    assert "{{ 7 * 7 }}" in first
    assert "is not stated in the source" in second


def test_a_pipeline_checks_its_agents_whether_or_not_it_is_awaited():
    def pipeline():
        return Pipeline(agent_replying(INVENTED, RIGHT)[1])

    with using_sources(TEXT):
        assert pipeline().run(ChatInputSchema(message=TEXT)).total == 1190
        assert asyncio.run(pipeline().run_async(ChatInputSchema(message=TEXT))).total == 1190


def test_ask_asks_again():
    replies = iter(map(str, [INVENTED, RIGHT]))
    with using_sources(TEXT):
        assert ask(lambda _: next(replies), TEXT, Bill).value.total == 1190


def accepted_numbers():
    return [number for number in range(4) if try_parse(str(number), Sourced[int]).ok]


def test_threads_keep_their_own_sources():
    all_inside = Barrier(4)

    def work(number):
        with using_sources(str(number)):
            all_inside.wait(10)
            return accepted_numbers()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [[0], [1], [2], [3]]


def test_tasks_keep_their_own_sources():
    async def work(number):
        with using_sources(str(number)):
            await asyncio.sleep(0)
            return await asyncio.to_thread(accepted_numbers)

    async def work_together():
        return await asyncio.gather(*map(work, range(4)))

    assert asyncio.run(work_together()) == [[0], [1], [2], [3]]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_keeps_the_sources_that_it_was_asked_for_under(jobs):
    with using_sources(TEXT):
        results = parse_many(["1190", "1790"], Sourced[int], jobs=jobs)
    assert [result.ok for result in results] == [True, False]


@pytest.mark.parametrize(
    ("quote", "is_accepted"),
    [
        ("The international office", True),
        ("is well-known.", True),
        ("the international office", False),
        ("office, is", False),
        ("is well-known!", False),
        ("national office", False),
        ("It has 5 m²", True),
        ("It has 5 m", False),
    ],
)
def test_a_citation_is_held_to_the_letter_in_the_same_sources(quote, is_accepted):
    text = "The inter-\nnational oﬃce is well-\nknown. It has 5 m²."
    for sources in (text, {"memo": text}):
        assert (not problems({"source": "memo", "quote": quote}, CitationSchema, sources)) == is_accepted


def test_locate_gives_every_leaf_of_any_schema():
    line = Line(kind="line", itemName="Bolts", origin=["DE"])
    documents = [DocumentSchema(source="a", content="bolts, BOLTS"), DocumentSchema(source="a", content="In Germany")]
    assert locate([line], documents) == {
        (0, "id"): [],
        (0, "name"): [Span("a", 0, 5, "bolts"), Span("a", 7, 12, "BOLTS")],
        (0, "origin", 0): [Span("a", 3, 10, "Germany", chunk=1)],
        (0, "unit"): [],
    }


def test_a_schemas_own_locale_holds_for_parsing_and_locating():
    class Weight(BaseModel):
        parse_options: ClassVar = {"locale": "de_DE"}
        kilos: Sourced[float]

    assert problems({"kilos": 12.5}, Weight, "12.500 kg")
    assert locate(Weight(kilos=12.5), "12.500 kg") == {("kilos",): []}
    assert locate(Weight(kilos=12.5), "12.500 kg", locale="en_US")["kilos",]


def test_a_source_past_the_limit_is_refused_at_once():
    with pytest.raises(DefinitionError, match="over 10,000,000 characters"):
        try_parse('"a"', Sourced[str], context={"sources": "a" * 10_000_001})


def test_a_context_that_changes_between_calls_is_read_again():
    context = {"sources": {"memo": "Ann"}}
    assert try_parse('"Ann"', Sourced[str], context=context).ok
    context["sources"]["memo"] = "Bob"
    assert not try_parse('"Ann"', Sourced[str], context=context).ok
