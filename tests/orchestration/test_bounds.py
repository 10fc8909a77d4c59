import asyncio
import json

import httpx2
import instructor
import openai
import pytest
from atomic_agents import AgentConfig, AtomicAgent
from langchain_core.messages import HumanMessage

from atomic_schemas import (
    ChatInputSchema,
    ChatOutputSchema,
    Orchestrator,
    Reply,
    SqliteStore,
    TokenLimitError,
    Toolbox,
    ToolErrorSchema,
    with_repair,
)
from atomic_schemas.reading.providers.reply import Usage
from atomic_schemas.testing import ScriptedModel
from atomic_schemas.testing.scripted import completion
from tests.orchestration.scripts import (
    ERROR_REPLY,
    answer,
    ask,
    calls,
    collect,
    decide,
    divide,
    make,
    recall,
    results_in,
    together,
)


def costing(step):
    return Reply(json.dumps(step), usage=Usage(100, 10))


def test_usage_counts_every_reply_of_one_request():
    script = [costing(calls("divide", a=1, b=2)), costing(answer("")), costing(answer("Half"))]
    _, bot = make(script * 2)
    assert ask(bot, "Divide", 1).usage == collect(bot.stream("Divide"))[-1].usage == Usage(300, 30)


@pytest.mark.parametrize(("budget", "steps"), [(220, 2), (221, 3)])
def test_the_model_is_not_asked_once_the_budget_is_spent(budget, steps):
    model, bot = make(lambda _: costing(calls("divide", a=1, b=2)), token_budget=budget)
    response = ask(bot, "Go")
    assert (type(response.error), response.usage) == (TokenLimitError, Usage(100 * steps, 10 * steps))
    assert len(model.requests) == steps


@pytest.mark.parametrize("kind", ["orchestrator", "agent"])
def test_the_tokens_of_an_agent_that_is_a_tool_count(kind):
    client = with_repair(ScriptedModel(lambda _: costing({"response": "Oak"})).client())
    agents = {
        "orchestrator": Orchestrator(client=client, model="m", output_schema=ChatOutputSchema),
        "agent": AtomicAgent[ChatInputSchema, ChatOutputSchema](AgentConfig(client=client, model="m")),
    }
    tools = Toolbox([agents[kind]])
    model, bot = make(lambda _: costing(calls(tools.tools[0].name, message="Which?")), tools=tools, token_budget=220)
    response = ask(bot, "Go")
    assert (type(response.error), response.usage, len(model.requests)) == (TokenLimitError, Usage(200, 20), 1)


def test_the_tokens_of_an_inner_orchestrator_that_fails_or_times_out_count():
    async def wait() -> None:
        await asyncio.Event().wait()

    for tool, steps in [("missing", 2), ("wait", 1)]:
        _, inner = make([costing(calls(tool))] * 2, tools=[wait], token_budget=220)
        _, bot = make([costing(calls("assistant", message="Go"))], tools=Toolbox([inner], timeout=2), token_budget=220)
        response = ask(bot, "Go")
        assert (type(response.error), response.usage) == (TokenLimitError, Usage(100 + 100 * steps, 10 + 10 * steps))


def test_a_follow_up_that_outlives_a_request_has_a_budget_of_its_own():
    async def remind() -> None:
        async def later():
            await has_ended.wait()
            return await bot.process("Reminder")

        tasks.append(asyncio.create_task(later()))

    async def main():
        await bot.process("Remind me")
        has_ended.set()
        return await tasks[0]

    tasks, has_ended = [], asyncio.Event()
    _, bot = make([costing(calls("remind")), costing(answer("Now"))], tools=[remind], token_budget=110)
    assert asyncio.run(main()).reply == "Now"


@pytest.mark.parametrize(
    ("output", "told"),
    [
        ("x" * 10, {"output": "x" * 10}),
        ("x" * 11, {"output": "x" * 10, "truncated": "first 10 of its 11"}),
        ([1, 2], {"output": [1, 2]}),
        (list(range(9)), {"output": "[0,1,2,3,4", "truncated": "first 10 of its 19"}),
        (ToolErrorSchema(error="x" * 99), {"error": '{"error":"', "truncated": "first 10 of"}),
    ],
)
def test_a_long_result_is_cut_for_the_model_alone(output, told):
    def fetch():
        return output

    model, bot = make([calls("fetch"), answer("Done")], tools=[fetch], max_result_length=10)
    [result] = ask(bot, "Fetch").results
    assert result.output == output or result.error.error == output.error
    [sent] = results_in(model.requests[-1])
    assert sent.keys() == {"function", *told} and told.get("truncated", "") in sent.get("truncated", "")
    assert all(sent[key] == told[key] for key in told.keys() - {"truncated"})


def holding(words):
    """Return a model whose context holds so many of the user's messages."""

    def reply(request):
        step = recall(request)
        return RuntimeError("over the context length") if len(step["action"]["answer"].split()) > words else step

    return reply


def behind_a_gate(is_rejected, status=400, code=400, headers=None):
    """Return the bodies of all requests, and a bot whose provider rejects some in words that nobody knows."""

    def respond(request):
        bodies.append(body := json.loads(request.content))
        if not is_rejected(json.dumps(body["messages"][1:])):
            return httpx2.Response(200, json=completion(Reply(json.dumps(recall(body))), "m"))
        return httpx2.Response(
            status, json={"error": {"code": code, "message": f"Nein {len(bodies)}"}}, headers=headers
        )

    bodies, http = [], httpx2.Client(transport=httpx2.MockTransport(respond))
    provider = openai.OpenAI(base_url="http://127.0.0.1:9/v1", api_key="none", max_retries=0, http_client=http)
    return bodies, Orchestrator(client=instructor.from_openai(provider), model="m")


@pytest.mark.parametrize("status", [400, 413, 422, 429, 200])
def test_any_rejection_of_the_request_costs_the_oldest_history_and_the_model_is_told(status):
    bodies, bot = behind_a_gate(lambda sent: sent.count("user") > 2, status)
    assert [ask(bot, word, 1).reply for word in ("one", "two", "three")] == ["one", "one two", "two three"]
    assert ["left out" in each["messages"][0]["content"] for each in (bodies[1], bodies[-1])] == [False, True]


@pytest.mark.parametrize(("status", "headers"), [(401, None), (500, None), (429, {"Retry-After": "3"})])
def test_another_failure_shortens_nothing(status, headers):
    bodies, bot = behind_a_gate(lambda sent: "two" in sent, status, status, headers)
    ask(bot, "one", 1)
    assert ask(bot, "two", 1).error and len(bodies) == 2


def test_the_first_rejection_is_reported_if_nothing_helps():
    bodies, bot = behind_a_gate(lambda sent: "bad" in sent)
    for _ in range(10):
        ask(bot, "fine", 1)
    assert "Nein 11" in str(ask(bot, "bad", 1).error) and len(bodies) == 15


def test_a_picture_that_is_rejected_in_unknown_words_costs_later_requests_no_history():
    _, bot = behind_a_gate(lambda sent: "image_url" in sent)
    ask(bot, "one", 1)
    picture = HumanMessage(["two", {"type": "image_url", "image_url": "data:image/png;base64,iVBORw0KGgo="}])
    assert [ask(bot, each, 1).reply for each in (picture, "three")] == ["two", "one two three"]


@pytest.mark.parametrize(("max_history", "told"), [(0, [False, True, True]), (1, [False, False, True])])
def test_the_model_is_told_that_earlier_messages_are_left_out_also_after_an_approval(max_history, told):
    tools = Toolbox([divide], needs_approval=["divide"])
    model, bot = make([calls("divide", a=1, b=2), answer("Half")] * 3, tools=tools, max_history=max_history)
    for _ in range(3):
        decide(bot, 1, {ask(bot, "Divide", 1).pending[0].id: True})
    notes = ["left out" in each["messages"][0]["content"] for each in model.requests]
    assert notes[::2] == notes[1::2] == told


def test_a_message_past_the_limit_costs_no_request():
    model, bot = make([answer("Long")])
    assert "the limit is 4,000,000" in str(ask(bot, "x" * 4_000_001).error) and model.requests == []
    assert ask(bot, "x" * 4_000_000).reply == "Long"


@pytest.mark.parametrize(("count", "ran"), [(500, 500), (501, 0)])
def test_a_step_past_the_limit_runs_nothing(count, ran):
    model, bot = make([together(*[("divide", {"a": 1, "b": 2})] * count), answer("Done")])
    assert len(ask(bot, "Go", 1).results) == ran
    assert ("at most 500" in json.dumps(model.requests[-1])) == (not ran)


def test_a_rejection_costs_later_requests_nothing(tmp_path):
    _, bot = make(recall, store=(store := SqliteStore(tmp_path / "bot.db")))
    for word in "abcd":
        ask(bot, word, 1)
    assert ask(make(holding(2), store=store)[1], "e", 1).reply == "d e"
    assert ask(bot, "f", 1).reply == "a b c d e f"


@pytest.mark.parametrize(("refusals", "reply"), [(1, "f g h i j busy"), (4, "busy"), (99, ERROR_REPLY)])
def test_a_rate_limit_halves_the_history_and_costs_later_requests_nothing(refusals, reply):
    bodies, bot = behind_a_gate(lambda sent: 10 < len(bodies) <= 10 + refusals and "later" not in sent, 429, 429)
    for word in "abcdefghij":
        ask(bot, word, 1)
    assert ask(bot, "busy", 1).reply == reply and len(bodies) == 10 + min(refusals + 1, 5)
    assert "b c d e f g h i j" in ask(bot, "later", 1).reply


def test_a_message_that_is_itself_too_long_costs_no_history():
    _, bot = make(holding(2))
    ask(bot, "a", 1)
    assert "context length" in str(ask(bot, "b c d", 1).error)
    assert ask(bot, "e", 1).reply == "a e"


def test_a_result_that_is_too_long_for_the_provider_is_cut_further():
    def fetch() -> str:
        return "x" * 200_000

    def reply(request):
        if len(json.dumps(request["messages"])) > 8000:
            return RuntimeError("context length exceeded")
        return calls("fetch") if "Fetch" in request["messages"][-1]["content"] else answer("Done")

    model, bot = make(reply, tools=[fetch])
    assert ask(bot, "Fetch", 1).reply == "Done"
    assert "first 5000 of its 200000" in results_in(model.requests[-1])[0]["truncated"]
    assert ask(bot, "Hello", 1).reply == "Done"
