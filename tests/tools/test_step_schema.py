import json
import re
from decimal import Decimal

import instructor
import jsonschema
import pytest
from atomic_agents import AgentConfig, AtomicAgent

from atomic_schemas import ChatInputSchema, ChatOutputSchema, DefinitionError, Toolbox, try_parse
from atomic_schemas.testing import ScriptedModel


def web(query: str) -> str:
    """Search the web."""
    return f"web: {query}"


def wiki(query: str) -> str:
    """Search the wiki."""
    return f"wiki: {query}"


def pay(amount: Decimal) -> str:
    """Pay."""
    return str(amount)


TOOLBOX = Toolbox([web, wiki, pay])
STEP = TOOLBOX.step_schema(ChatOutputSchema)
ANSWER = {"action": {"type": "final_answer", "answer": {"response": "Done"}}}


def calls(*listed):
    return {"action": {"type": "call_tools", "calls": list(listed)}}


@pytest.mark.parametrize("mode", [instructor.Mode.TOOLS, instructor.Mode.JSON, instructor.Mode.JSON_SCHEMA])
def test_a_plain_agent_calls_the_tool_that_it_names(mode):
    step = calls({"function": "wiki", "arguments": {"query": "x"}})
    model = ScriptedModel([step, ANSWER])
    agent = AtomicAgent[ChatInputSchema, STEP](AgentConfig(client=model.client(mode), model="m", mode=mode))
    first = agent.run(ChatInputSchema(message="Look"))
    assert (first.answer, TOOLBOX.run(first).output) == (None, "wiki: x")
    last = agent.run(ChatInputSchema(message="And?"))
    assert (last.calls, TOOLBOX.run_all(last), last.answer) == ([], [], ChatOutputSchema(response="Done"))
    assert json.loads(model.requests[1]["messages"][-2]["content"]) == step
    assert "Search the wiki." in json.dumps(model.requests[0])


def test_the_json_schema_is_tagged_and_portable():
    schema = STEP.model_json_schema()
    assert re.fullmatch(r"[A-Za-z_][\w-]{0,63}", schema["title"]) and schema["type"] == "object"
    assert not re.search('"oneOf"|"discriminator"|"additionalProperties": true', json.dumps(schema))
    is_valid = jsonschema.Draft202012Validator(schema).is_valid
    assert is_valid(ANSWER) and is_valid(calls({"function": "web", "arguments": {"query": "x"}}))
    assert not is_valid(calls())
    assert not is_valid(calls({"arguments": {"query": "x"}}))
    assert not is_valid(calls({"function": "pay", "arguments": {"query": "x"}}))


def test_each_call_of_a_step_succeeds_or_fails_alone():
    independent = Toolbox(TOOLBOX.tools, max_concurrency=2)
    listed = '{"function": "Wiki"}, {"tool": "web"}, {"function": "pay", "arguments": {"amount": 1.10}}'
    text = f'{{"action": {{"type": "call_tools", "calls": [{listed}]}}}}'
    for step in (try_parse(text, STEP).value, text):
        outcomes = [result.output or result.error.code for result in independent.run_all(step)]
        assert outcomes == ["unknown_tool", "invalid_arguments", "1.10"]


@pytest.mark.parametrize(
    "action",
    [
        '{"type": "call_tools", "calls": [{"arguments": {"amount": 1}}]}',
        '{"type": "call_tools", "calls": [{"arguments": {"amount": 007}}]}',
        '{"type": "call_tools", "calls": []}',
        '{"type": "final_answer", "answer": {"response": "x"}, "calls": [{"function": "web"}]}',
    ],
)
def test_a_step_without_one_meaning_is_refused(action):
    assert not try_parse(f'{{"action": {action}}}', STEP).ok


@pytest.mark.parametrize("reply", ['{"calls": [%s]}', '{"type": "call_tools", "calls": [%s]}', "%s"])
def test_the_outer_objects_may_be_left_out(reply):
    step = try_parse(reply % '{"tool": "wiki", "args": {"query": "x"}}', STEP).value
    assert TOOLBOX.run(step).output == "wiki: x"


def test_calls_beside_an_answer_are_not_dropped():
    assert not try_parse({**ANSWER, "calls": [{"function": "web"}]}, STEP).ok
    assert not try_parse({"answer": {"response": "Done"}, "calls": [{"function": "web"}]}, STEP).ok


def test_an_empty_toolbox_offers_only_the_answer():
    assert "call_tools" not in json.dumps(Toolbox([]).step_schema().model_json_schema())


def test_an_answer_type_without_json_is_a_mistake():
    with pytest.raises(DefinitionError, match="Toolbox"):
        TOOLBOX.step_schema(Toolbox)
