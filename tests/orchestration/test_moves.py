import json
from typing import Annotated

import instructor
import pytest
from atomic_agents.context import BaseDynamicContextProvider, SystemPromptGenerator
from instructor.cache import AutoCache
from pydantic import AfterValidator

from atomic_schemas import (
    BaseIOSchema,
    DefinitionError,
    Orchestrator,
    Reply,
    Sourced,
    Toolbox,
    ToolCall,
    repairs_of,
    using_sources,
    with_repair,
)
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import answer, ask, calls, collect, contents, decide, make


def echo(text: str) -> str:
    return text


def whole(bot):
    return ask(bot, "Go")


def streamed(bot):
    return collect(bot.stream("Go"))[-1]


class Product(BaseIOSchema):
    """A product, which has the keys of a call."""

    name: str
    parameters: dict[str, int]


@pytest.mark.parametrize("run", [whole, streamed])
@pytest.mark.parametrize(
    "step",
    [
        '{"action": {"type": "call_tools", "calls": [{"function": "echo", "arguments": {"text": 3.10}}]}}',
        Reply(tool_calls=(ToolCall("echo", '{"text": 3.10}'),)),
        Reply("One moment.", (ToolCall("echo", '{"text": "3.10"}'),)),
        Reply('<tool_call>{"name": "echo", "arguments": {"text": 3.10}}</tool_call>'),
        Reply("<tool_call><function=echo><parameter=text>3.10</parameter></function></tool_call>"),
    ],
)
def test_a_call_in_any_form_runs_with_its_spelling(step, run):
    model, bot = make([step, answer("Done")], tools=[echo])
    assert [each.output for each in run(bot).results] == ["3.10"]
    assert len(model.requests) == 2
    assert contents(model.requests[1])[1]["action"]["calls"][0]["function"] == "echo"


@pytest.mark.parametrize("run", [whole, streamed])
@pytest.mark.parametrize(
    ("text", "schema", "expected"),
    [
        ("It is 3.", str, "It is 3."),
        ("<think>Easy.</think>Hello", str, "Hello"),
        ('{"response": "Hello"}', str, "Hello"),
        ('Put this in the file:\n```json\n{"port": 80}\n```', str, 'Put this in the file:\n```json\n{"port": 80}\n```'),
        ("42", int, 42),
        ('{"name": "Lamp", "parameters": {"watts": 9}}', Product, Product(name="Lamp", parameters={"watts": 9})),
    ],
)
def test_a_bare_answer_is_taken(text, schema, expected, run):
    model, bot = make([Reply(text)], output_schema=schema)
    assert (run(bot).reply, len(model.requests)) == (expected, 1)


@pytest.mark.parametrize(
    "text",
    [
        '{"action": {"type": "final_answer", "answer": ""}}',
        'Here: {"action": {"type": "final_answer", "answer": ',
        '{"thought": "I need a tool"}',
        '{"properties": {}, "type": "object"}',
        '<tool_call>{"name": "divide", "arguments": {"a": ',
        '{"action": {"type": "call_tools", "calls": []}}',
        " ",
    ],
)
def test_a_step_that_went_wrong_is_not_shown_as_the_answer(text):
    _, bot = make([Reply(text), answer("Right")], mode=instructor.Mode.JSON)
    assert whole(bot).reply == "Right"


def test_an_answer_that_quotes_a_call_runs_nothing():
    quoted = f"Send <tool_call>{json.dumps({'name': 'echo', 'arguments': {'text': 'a'}})}</tool_call>"
    response = whole(make([answer(quoted)], tools=[echo])[1])
    assert (response.reply, response.results) == (quoted, ())


def test_a_bare_answer_keeps_its_repairs():
    _, bot = make([{"name": "Lamp", "parameters": {"watts": 9}} | {"Name": "Lamp"}], output_schema=Product)
    assert repairs_of(whole(bot).unwrap())


@pytest.mark.parametrize("run", [whole, streamed])
def test_a_context_reaches_validators_and_no_message(run):
    stamped = Annotated[str, AfterValidator(lambda text, info: f"{text} from {info.context['shop']}")]
    model, bot = make(
        [calls("echo", text="{{ secret }} {%"), answer("Hello")],
        tools=[echo],
        output_schema=stamped,
        instructions="You work at Ann's.",
        model_api_parameters={"context": {"shop": "Ann's", "secret": "S3"}},
    )
    assert run(bot).reply == "Hello from Ann's"
    assert model.requests[0]["messages"][0]["content"].startswith("You work at Ann's.")
    assert "S3" not in json.dumps(model.requests)


@pytest.mark.parametrize("kind", ["client", "async_client"])
@pytest.mark.parametrize("run", [whole, streamed])
def test_sources_reach_the_tools_and_the_answer(kind, run):
    def look_up(city: Sourced[str]) -> str:
        return city

    script = [calls("look_up", city="Paris"), calls("look_up", city="Oslo"), answer("Paris"), answer("Oslo")]
    _, bot = make(script, kind=kind, tools=[look_up], output_schema=Sourced[str])
    with using_sources("We met in Oslo."):
        response = run(bot)
    assert [each.output or each.error.code for each in response.results] == ["invalid_arguments", "Oslo"]
    assert response.reply == "Oslo"


def test_the_options_of_with_repair_apply_to_the_answer():
    client = with_repair(ScriptedModel([answer("12.500")]).client(), locale="de_DE")
    assert whole(Orchestrator(client=client, model="m", output_schema=float)).reply == 12500


def test_a_cache_is_refused():
    with pytest.raises(DefinitionError, match="takes no cache"):
        make([], model_api_parameters={"cache": AutoCache()})


def test_a_clients_own_cache_is_refused_unless_it_is_turned_off():
    client = ScriptedModel([answer("One"), answer("Two")]).client()
    client.kwargs["cache"] = AutoCache()
    with pytest.raises(DefinitionError, match="takes no cache"):
        Orchestrator(client=client, model="m")
    bot = Orchestrator(client=client, model="m", model_api_parameters={"cache": None})
    assert [whole(bot).reply, whole(bot).reply] == ["One", "Two"]


class Notes(BaseDynamicContextProvider):
    def get_info(self):
        return "The user said {{ secret }} {%"


@pytest.mark.parametrize(
    "instructions",
    [
        "You work at {{ shop }}.",
        "{% if shop %}Sell.{% endif %}",
        *(
            SystemPromptGenerator(**{part: ["At {{ shop }}."]})
            for part in ("background", "steps", "output_instructions")
        ),
    ],
)
def test_a_template_is_refused_beside_a_context(instructions):
    with pytest.raises(DefinitionError, match="Jinja template"):
        make([], instructions=instructions, model_api_parameters={"context": {"shop": "Ann's"}})


def test_a_context_provider_may_quote_braces_beside_a_context():
    instructions = SystemPromptGenerator(background=['Like {"a": {"b": 1}}'], context_providers={"n": Notes("Notes")})
    model, bot = make([answer("Hello")], instructions=instructions, model_api_parameters={"context": {"secret": "S3"}})
    assert whole(bot).reply == "Hello"
    assert model.requests[0]["messages"][0]["content"].startswith(instructions.generate_prompt())


def test_braces_are_sent_as_they_stand_with_the_context_of_with_repair():
    stamped = Annotated[str, AfterValidator(lambda text, info: f"{text} from {info.context['shop']}")]
    model = ScriptedModel([answer("Hello")])
    client = with_repair(model.client(), context={"shop": "Ann's"})
    bot = Orchestrator(client=client, model="m", instructions="Explain {{ shop }}.", output_schema=stamped)
    assert whole(bot).reply == "Hello from Ann's"
    assert model.requests[0]["messages"][0]["content"].startswith("Explain {{ shop }}.")


def test_an_approved_call_needs_its_sources_no_more():
    def book(city: Sourced[str]) -> str:
        return city

    _, bot = make([calls("book", city="Oslo"), answer("Booked")], tools=Toolbox([book], needs_approval=["book"]))
    with using_sources("Oslo, please."):
        [call] = whole(bot).pending
    assert decide(bot, None, {call.id: True}).results[0].output == "Oslo"
