import asyncio
import json
import sys
from typing import Annotated

import pytest
from atomic_agents import AgentConfig, AtomicAgent, BaseTool, BaseToolConfig
from pydantic import BaseModel, Field, create_model, field_validator
from typing_extensions import Doc

from atomic_schemas import (
    ChatInputSchema,
    DefinitionError,
    Each,
    Orchestrator,
    OrchestratorRequest,
    Pipeline,
    Result,
    Toolbox,
    ToolErrorSchema,
    ToolInputSchema,
    ToolOutputSchema,
)
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import answer, calls

OFFLINE = ToolErrorSchema(error="The index is offline", code="offline")
OAK = ToolInputSchema(query="oak")


def shout(request: ToolInputSchema) -> ToolOutputSchema:
    """Put a query in capitals."""
    return ToolOutputSchema(result=request.query.upper())


def text_of(output: ToolOutputSchema) -> str:
    return output.result


class Shout(BaseTool[ToolInputSchema, ToolOutputSchema]):
    def run(self, params):
        return shout(params)


class AsyncShout(Shout):
    def run(self, params):
        raise NotImplementedError

    async def run_async(self, params):
        return shout(params)


def shouting_agent(kind="client", cls=AtomicAgent[ToolInputSchema, ToolOutputSchema], **options):
    model = ScriptedModel(lambda request: {"result": json.loads(request["messages"][-1]["content"])["query"].upper()})
    return model, cls(AgentConfig(client=getattr(model, kind)(), model="m", **options))


@pytest.mark.parametrize(
    "part",
    [
        shout,
        Shout(),
        AsyncShout(),
        shouting_agent()[1],
        shouting_agent("async_client")[1],
        Pipeline(shout),
        Pipeline(AsyncShout()),
        Toolbox([shout]).tools[0],
    ],
)
def test_any_part_is_a_tool_and_a_stage(part):
    toolbox = Toolbox([part])
    call = {"tool": toolbox.tools[0].name, "args": {"query": "oak"}}
    assert toolbox.run(call).output.result == asyncio.run(toolbox.run_async(OAK)).output.result == "OAK"
    assert Pipeline(part, text_of).run(OAK) == "OAK"


def test_an_agent_that_is_a_tool_remembers_nothing():
    model, agent = shouting_agent()
    Toolbox([agent]).run_all([ToolInputSchema(query="secret"), OAK])
    assert len(model.requests) == 2 and "secret" not in json.dumps(model.requests[1])


def test_parts_have_names_and_descriptions_that_tell_them_apart():
    class Crier(AtomicAgent[ToolInputSchema, ToolOutputSchema]):
        """Shouts."""

    agents = [shouting_agent()[1], shouting_agent(cls=Crier)[1], shouting_agent(name="town crier")[1]]
    tools = Toolbox([*agents, Pipeline(shout, text_of), Pipeline(shout, name="loud", description="Is loud.")]).tools
    names = ["ToolInput_to_ToolOutput", "Crier", "town_crier", "shout_then_text_of", "loud"]
    assert [each.name for each in tools] == names
    assert (tools[1].description, tools[4].description) == ("Shouts.", "Is loud.")
    assert ToolInputSchema.__doc__ in tools[0].description and shout.__doc__ in tools[3].description


def test_a_pipeline_that_is_a_tool_names_its_argument_and_reports_its_failure():
    def halve(number: int) -> int | ToolErrorSchema:
        assert number, "password=hunter2"
        return OFFLINE if number % 2 else number // 2

    toolbox = Toolbox([Pipeline(halve, halve, name="quarter"), Pipeline(Each(halve), name="halves")])
    assert (toolbox.run("quarter(number=8)").output, toolbox.run("halves(value=[2, 4])").output) == (2, [1, 2])
    assert toolbox.run("quarter(number=6)").error == OFFLINE
    assert toolbox.run("quarter(number=0)").error.error == "quarter failed with PipelineError"


def test_an_orchestrator_is_a_tool_that_knows_the_caller_and_no_conversation():
    def whoami(request: OrchestratorRequest) -> str:
        return request.deps

    model = ScriptedModel([calls("whoami"), answer("You are Ann."), answer("Hello.")])
    toolbox = Toolbox([Orchestrator(client=model.client(), model="m", tools=[whoami], name="desk")])
    request = OrchestratorRequest(message="Go", conversation_id="c", deps="ann-42")
    assert toolbox.run("desk(message='Who am I?')", request=request).output == "You are Ann."
    assert toolbox.run("desk(message='Hi')", request=request).output == "Hello."
    assert "ann-42" in json.dumps(model.requests[1]) and "Who am I" not in json.dumps(model.requests[2])


def test_a_pipeline_that_is_a_tool_hands_on_the_callers_request():
    def whoami(greeting: str, request: OrchestratorRequest | None) -> str:
        return f"{greeting} {request.deps if request else 'stranger'}"

    pipeline = Pipeline(Each(whoami), name="greet")
    request = OrchestratorRequest(message="Go", deps="Ann")
    assert Toolbox([pipeline]).run("greet(value=['Hi'])", request=request).output == ["Hi Ann"]
    assert pipeline.run(["Hi"]) == ["Hi stranger"]


def test_a_pipelines_argument_may_be_called_request():
    def repeat(request: str) -> str:
        return request

    assert Toolbox([Pipeline(repeat)]).run("repeat(request='tea')").output == "tea"


@pytest.mark.parametrize("limit", [1, 2])
@pytest.mark.parametrize("error", [SystemExit, asyncio.CancelledError])
def test_an_item_that_exits_or_is_cancelled_fails_only_its_call(error, limit):
    async def stop(number: int) -> int:
        raise error

    result = Toolbox([Pipeline(Each(stop, max_concurrency=limit), name="each")]).run("each(value=[1, 2])")
    assert result.error.error == f"each failed with {error.__name__}"


def test_an_input_instance_may_hold_what_json_cannot():
    Holder = create_model("Holder", thing=object)

    def look(holder: Holder) -> bool:
        return holder.thing is sys

    assert Toolbox([look]).run(Holder(thing=sys)).output is True


def test_an_orchestrator_is_a_stage():
    model = ScriptedModel([answer({"result": "One"}), answer({"result": "Two"})])
    bot = Orchestrator(client=model.async_client(), model="m", output_schema=ToolOutputSchema)
    assert Pipeline(shout, text_of, bot, text_of).run(OAK) == "One"
    assert Pipeline(bot).run(ChatInputSchema(message="Go")).result == "Two"


def test_an_orchestrator_whose_calls_need_approval_is_no_part():
    bot = Orchestrator(client=ScriptedModel([]).client(), model="m", tools=Toolbox([shout], needs_approval=["shout"]))
    with pytest.raises(DefinitionError, match="approve"):
        Toolbox([bot])


def test_a_time_out_stops_a_base_tool_that_has_run_async():
    stopped = []

    class Slow(Shout):
        async def run_async(self, params):
            try:
                await asyncio.Event().wait()
            finally:
                stopped.append(params)

    assert (Toolbox([Slow()], timeout=0.05).run(OAK).error.code, stopped) == ("timeout", [OAK])


def test_an_inherited_run_async_does_not_pass_over_a_subclasss_run():
    class Guarded(AsyncShout):
        def run(self, params):
            return OFFLINE

    assert Toolbox([Guarded()]).run(OAK).error == OFFLINE


def test_a_base_tool_needs_no_docstring():
    Bare = create_model("Bare", query=str)

    class Lookup(BaseTool[Bare, ToolOutputSchema]):
        """Looks it up."""

        run = Shout.run

    assert Toolbox([Lookup()]).run(Bare(query="oak")).output.result == "OAK"


def test_an_input_instance_is_not_validated_again_and_must_name_one_tool():
    class Price(BaseModel):
        cents: int
        _from_euros = field_validator("cents")(lambda euros: euros * 100)

    def charge(price: Price) -> int:
        return price.cents

    result = Toolbox([charge, shout]).run(Price(cents=5))
    assert (result.function, result.arguments, result.output) == ("charge", {"cents": 500}, 500)
    assert "both take" in Toolbox([shout, Shout()]).run(OAK).error.error
    assert [each.error.code for each in Toolbox([charge]).run_all([OAK])] == ["invalid_call"]
    assert Toolbox([charge], needs_approval=["charge"]).run(Price(cents=5)).error.code == "needs_approval"


@pytest.mark.parametrize("failure", [Result[int](error=OFFLINE), {"error": OFFLINE.model_dump()}])
def test_a_failed_result_is_a_failed_call(failure):
    def count(fails: bool) -> Result[int]:
        return failure if fails else Result[int](value=0)

    good, bad = Toolbox([count]).run_all("[count(fails=False), count(fails=True)]")
    assert (good.error, good.output.value, bad.error, bad.output) == (None, 0, OFFLINE, None)


@pytest.mark.parametrize("note", ["Where to go", Doc("Where to go"), Field(description="Where to go")])
def test_a_parameter_is_described_in_its_annotation(note):
    def lone(city: Annotated[str, note]) -> None: ...

    def several(city: Annotated[str, note], days: Annotated[int, Field(ge=1)]) -> None:
        """Travel.

        Args:
            city: A city.
            days: How long to stay.
        """

    first, second = (each.input_schema.model_fields for each in Toolbox([lone, several]).tools)
    assert first["city"].description == second["city"].description == "Where to go"
    assert second["days"].description == "How long to stay."


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated late only from Python 3.14")
def test_an_undefined_annotation_matters_only_where_it_is_needed():
    def look(where: Undefined) -> int: ...  # noqa: F821

    class Typed(Shout):
        def run(self, params: Undefined):  # noqa: F821
            return shout(params)

    with pytest.raises(DefinitionError, match="Undefined"):
        Toolbox([look])
    assert Toolbox([Typed()]).run(OAK).output.result == "OAK"


class Word(ToolInputSchema):
    """Spell a word."""


@pytest.mark.parametrize(
    ("takes", "given", "expected"),
    [(ToolInputSchema, None, "Look it up."), (ToolInputSchema, "Given.", "Given."), (Word, None, "Spell a word.")],
)
def test_a_ready_input_schema_does_not_hide_what_a_base_tool_does(takes, given, expected):
    class Lookup(BaseTool[takes, ToolOutputSchema]):
        """Look it up."""

        def run(self, params):
            return shout(params)

    lookup = Lookup(BaseToolConfig(description=given))
    assert Toolbox([lookup]).tools[0].description == Pipeline(lookup).description == expected
