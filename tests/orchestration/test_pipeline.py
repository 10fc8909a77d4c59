import asyncio
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from typing import Annotated

import pytest
from atomic_agents import AgentConfig, AtomicAgent, BaseTool, BaseToolConfig
from atomic_agents.context import BaseDynamicContextProvider, ChatHistory
from pydantic import AfterValidator, BaseModel, Field

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    ChatOutputSchema,
    DefinitionError,
    Joint,
    Pipeline,
    PipelineError,
    SearchInputSchema,
    Sourced,
    parse,
    using_sources,
)
from atomic_schemas.testing import ScriptedModel


class Found(BaseIOSchema):
    """What a search found."""

    results: list[str]
    took_ms: int = Field(default=3, ge=0)


class Reading(BaseIOSchema):
    """What to read."""

    documents: list[str] = Field(default_factory=list)
    language: str = "en"


class Search(BaseTool[SearchInputSchema, Found]):
    def run(self, params):
        return Found(results=[f"About {query}" for query in params.queries])


MENDED = Joint(rename={"results": "documents"}, drop=["took_ms"])


def agents(*replies, asynchronous=False):
    model = ScriptedModel(replies)
    config = AgentConfig(client=model.async_client() if asynchronous else model.client(), model="scripted")
    return (
        model,
        AtomicAgent[ChatInputSchema, SearchInputSchema](config),
        AtomicAgent[Reading, ChatOutputSchema](config),
    )


def find(count: int) -> Found:
    return Found(results=["a"] * count)


def read(reading: Reading) -> int:
    return len(reading.documents)


def refuse_417(number):
    assert number != 417
    return number


def picky(number: Annotated[int, AfterValidator(refuse_417)]) -> str:
    return str(number)


def double(number: int) -> int:
    return number * 2


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("run", [Pipeline.run, lambda *arguments: asyncio.run(Pipeline.run_async(*arguments))])
def test_agent_tool_agent(asynchronous, run):
    model, planner, writer = agents({"queries": ["Emma"]}, {"response": "Austen"}, asynchronous=asynchronous)
    assert run(Pipeline(planner, Search(), MENDED, writer), {"message": "Who?"}).response == "Austen"
    assert "About Emma" in model.requests[1]["messages"][-1]["content"]


def test_every_fault_is_listed_before_anything_runs():
    model, planner, writer = agents()
    with pytest.raises(DefinitionError) as caught:
        Pipeline(planner, Search(), writer, Search())
    for part in ("loss: results", "loss: took_ms", "stage 4 (Search_2)", "rejected: queries", "witness: {"):
        assert part in str(caught.value)
    assert not model.requests


def test_an_adapter_is_checked_on_both_sides():
    def adapt(found: Found) -> Reading:
        return Reading(documents=found.results)

    def wrong(found: Reading) -> Found: ...

    assert Pipeline(find, adapt, read).run(2) == 2
    with pytest.raises(DefinitionError, match=r"(?s)to stage 2 \(wrong\).*From stage 2 \(wrong\)"):
        Pipeline(find, wrong, read)


def test_several_parameters_take_the_fields():
    async def join(results: list[str], took_ms: int, separator: str) -> str:
        return separator.join([*results, str(took_ms)])

    assert Pipeline(find, partial(join, separator="+")).run(1) == "a+3"


def test_values_arrive_as_the_consumers_types():
    class Sent(BaseModel):
        first: date = Field(serialization_alias="day")
        second: float

    class Taken(BaseModel, strict=True):
        second: date
        day: float

    def send(size: float) -> Sent:
        return Sent(first=date(2024, 1, 2), second=size)

    def take(taken: Taken) -> Taken:
        return taken

    pipeline = Pipeline(send, Joint(rename={"day": "second", "second": "day"}), take)
    assert pipeline.run(float("inf")) == Taken(second=date(2024, 1, 2), day=float("inf"))


def test_one_type_is_handed_over_as_it_is():
    found = find(1)

    def same(value: Found) -> Found:
        return value

    assert Pipeline(same, same).run(found) is found


def test_an_unknown_joint_is_left_to_run_time_unless_strict():
    def same(number: int) -> int:
        return number

    pipeline = Pipeline(same, picky)
    assert "Unknown after stage 1 (same): the consumer's function refuse_417" in str(pipeline)
    assert "stage1 -.->" in pipeline.mermaid()
    with pytest.raises(PipelineError, match=r"stage 2 \(picky\) cannot take its input") as caught:
        pipeline.run(417)
    assert caught.value.results == (417,)
    with pytest.raises(DefinitionError, match="refuse_417"):
        Pipeline(same, picky, strict=True)


@pytest.mark.parametrize("run", [Pipeline.run, lambda *arguments: asyncio.run(Pipeline.run_async(*arguments))])
def test_a_failure_names_its_stage_and_keeps_the_earlier_results(run):
    def fail(number: int) -> int:
        raise LookupError("no\x1b[2J luck")

    with pytest.raises(PipelineError) as caught:
        run(Pipeline(double, double, fail, double), 1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.stage, error.number, error.results) == ("fail", 3, (2, 4))
    assert str(error) == r"stage 3 (fail) failed: LookupError: no\x1b[2J luck"
    assert isinstance(caught.value.__cause__, LookupError)


@pytest.mark.parametrize("returned", ["text", Reading(), Found.model_construct(results=[], took_ms=-1)])
def test_an_output_is_validated(returned):
    def lie(number: int) -> Found:
        return returned

    with pytest.raises(PipelineError, match=r"stage 1 \(lie\) did not return a valid Found"):
        Pipeline(lie).run(1)


def test_the_input_is_validated_before_a_request_is_paid_for():
    model, planner, _ = agents()
    with pytest.raises(PipelineError, match="cannot take its input: message"):
        Pipeline(planner).run({"text": "Who?"})
    assert not model.requests


def test_a_sync_stage_does_not_block_the_loop():
    def thread(number: int) -> int:
        return threading.get_ident()

    assert asyncio.run(Pipeline(thread).run_async(1)) != threading.get_ident()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ((), "at least one stage"),
        ((Search,), "Search is a class"),
        ((3,), "not int"),
        ((find, MENDED, None), "not NoneType"),
        ((lambda: 1,), "needs a type annotation"),
        ((refuse_417,), "needs a type annotation"),
        ((MENDED, read), "between two stages"),
        ((find, MENDED), "between two stages"),
        ((find, MENDED, MENDED, read), "between two stages"),
        ((find, Joint(rename={"result": "documents"}), read), "did you mean results"),
        ((find, Joint(rename={"results": "took_ms"}), read), "both be called took_ms"),
        ((find, Joint(rename={"took_ms": "documents"}, drop="results"), read), "rejected: documents"),
        ((double, MENDED, double), "only a fixed set of fields"),
    ],
)
def test_a_wrong_definition(parts, cause):
    with pytest.raises(DefinitionError, match=cause):
        Pipeline(*parts)


def test_a_joint_cannot_rename_what_it_drops():
    with pytest.raises(DefinitionError, match="both rename and drop"):
        Joint(rename={"a": "b"}, drop=["a"])


def test_the_table_and_the_diagram():
    pipeline = Pipeline(find, MENDED, read)
    assert str(pipeline).splitlines() == [
        "#  Stage  Takes    Gives  Fits the next",
        "1  find   int      Found  yes, results as documents, drop took_ms",
        "2  read   Reading  int",
    ]
    assert '    stage1 -->|"Found, yes, results as documents, drop took_ms"| stage2' in pipeline.mermaid().splitlines()


def test_a_name_stays_text():
    pipeline = Pipeline(Search(BaseToolConfig(title='"]\n<b>`x`')))
    assert '    stage1["#34;#93;#92;n#60;b#62;#96;x#96;"]' in pipeline.mermaid().splitlines()
    assert len(str(pipeline).splitlines()) == 2


def test_an_agent_that_runs_out_of_retries_is_reported_in_a_line():
    _, planner, _ = agents(*['{"queries": []}'] * 5)
    with pytest.raises(PipelineError, match="refused as invalid: queries: ") as caught:
        Pipeline(planner).run({"message": "Tea?"})
    assert len(str(caught.value)) < 200


def echoing_agent(*, asynchronous=False, history=None):
    model = ScriptedModel(lambda request: {"response": json.loads(request["messages"][-1]["content"])["message"]})
    config = AgentConfig(client=model.async_client() if asynchronous else model.client(), model="m", history=history)
    return model, AtomicAgent[ChatInputSchema, ChatOutputSchema](config)


class Calling(BaseDynamicContextProvider):
    """Runs between an agent's adding a message to its history and its sending that history."""

    def __init__(self, function):
        super().__init__("Documents")
        self.function = function

    def get_info(self):
        self.function()
        return "None."


@pytest.mark.parametrize("asynchronous", [False, True])
def test_concurrent_runs_overlap_and_each_answers_its_own_message(asynchronous):
    model, agent = echoing_agent(asynchronous=asynchronous)
    agent.register_context_provider("documents", Calling(threading.Barrier(4, timeout=60).wait))
    with ThreadPoolExecutor(4) as threads:
        outputs = threads.map(Pipeline(agent).run, [{"message": each} for each in "abcd"])
    assert [each.response for each in outputs] == list("abcd")
    assert [len(each["messages"]) for each in model.requests] == [2] * 4


def test_each_run_starts_from_the_agents_initial_history():
    history = ChatHistory()
    history.add_message("user", ChatInputSchema(message="example"))
    model, agent = echoing_agent(history=history)
    for word in "ab":
        Pipeline(agent).run({"message": word})
    said = [[json.loads(each["content"])["message"] for each in request["messages"][1:]] for request in model.requests]
    assert said == [["example", "a"], ["example", "b"]]
    assert agent.history.get_message_count() == 1


def test_a_history_whose_copy_loses_its_class_is_refused():
    class Redacting(ChatHistory):
        pass

    with pytest.raises(DefinitionError, match="no Redacting"):
        Pipeline(echoing_agent(history=Redacting())[1])


def test_an_agent_is_not_sent_what_a_subclass_adds():
    class Private(ChatInputSchema):
        """Not for the model."""

        password: str

    def look_up(name: str) -> ChatInputSchema:
        return Private(message=name, password="hunter2")

    model, agent = echoing_agent()
    assert Pipeline(look_up, agent).run("Ann").response == "Ann"
    assert "hunter2" not in json.dumps(model.requests)


def in_a_loop(pipeline, value):
    return asyncio.run(asyncio.wait_for(pipeline.run_async(value), 60))


@pytest.mark.parametrize("run", [Pipeline.run, in_a_loop])
def test_stop_iteration_is_a_failure_like_any_other(run):
    def first(items: list[int]) -> int:
        return next(iter(items))

    with pytest.raises(PipelineError, match="StopIteration"):
        run(Pipeline(first), [])


@pytest.mark.parametrize("run", [Pipeline.run, in_a_loop])
@pytest.mark.parametrize("asynchronous", [False, True])
def test_sources_reach_every_stage(run, asynchronous):
    class Place(BaseIOSchema):
        """A place."""

        city: Sourced[str]

    def again(place: Place) -> str:
        return parse({"city": place.city}, Place).city

    model = ScriptedModel([{"city": "Paris"}, {"city": "Oslo"}])
    config = AgentConfig(client=model.async_client() if asynchronous else model.client(), model="m")
    with using_sources("We met in Oslo."):
        assert run(Pipeline(AtomicAgent[ChatInputSchema, Place](config), again), {"message": "Where?"}) == "Oslo"
