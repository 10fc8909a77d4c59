import asyncio
import json
import logging
import threading

import instructor
import pytest
from atomic_agents.context import SystemPromptGenerator
from pydantic import Field

from atomic_schemas import (
    BaseIOSchema,
    Confidence,
    DefinitionError,
    Orchestrator,
    OrchestratorRequest,
    OrchestratorResponse,
    Reply,
    StepLimitError,
    repairs_of,
)
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import ERROR_REPLY, answer, ask, calls, contents, make, recall, send

JSON = instructor.Mode.JSON


@pytest.mark.parametrize("kind", ["client", "async_client"])
@pytest.mark.parametrize("mode", ["TOOLS", "JSON", "JSON_SCHEMA", "MD_JSON"])
def test_the_loop_recovers_from_tool_errors(kind, mode):
    script = [calls("div"), calls("divide", a=1, b=0), calls("divide", a=1, b=2), f"Sure: {answer('Half')}"]
    model, orchestrator = make(script, kind=kind, mode=instructor.Mode[mode])
    response = ask(orchestrator, "What is {{ one }} over two?")
    records = [{"tool": "divide", "args": {"a": 1, "b": b}} for b in (0, 2)]
    assert response == OrchestratorResponse(reply="Half", tool_calls=records)
    assert [each.output or each.error.code for each in response.results] == ["unknown_tool", "tool_failed", 0.5]
    messages = model.requests[-1]["messages"]
    assert [each["role"] for each in messages[:8]] == ["system", "user", *["assistant", "user"] * 3]
    assert messages[7]["content"].startswith('{"tool_results":[{"function":"divide","output":0.5}]}')
    assert "divide(a, b): Divide a by b." in messages[0]["content"] and len(model.requests) == 4


def test_the_answer_has_the_chosen_schema():
    class Verdict(BaseIOSchema):
        """A verdict."""

        is_even: bool = Field(alias="isEven")

    model, orchestrator = make([answer({"isEven": "yes"})] * 2, output_schema=Verdict)
    assert ask(orchestrator, "4?", 1).reply == ask(orchestrator, "6?", 1).reply == Verdict(isEven=True)
    assert contents(model.requests[1])[1] == answer({"isEven": True})


def test_an_answer_that_may_be_null_allows_a_tool_only_response():
    _, orchestrator = make([calls("divide", a=1, b=2), answer(None)], output_schema=str | None)
    response = ask(orchestrator, "Quietly")
    assert (response.reply, response.error, len(response.tool_calls)) == (None, None, 1)


def test_the_standard_flow():
    _, orchestrator = make([calls("divide", a=4, b=2), answer("Two")])
    result = asyncio.run(orchestrator.process(OrchestratorRequest(object(), "Half of 4?", logging.getLogger())))
    assert OrchestratorResponse(reply=result.generated_text, tool_calls=result.tools_used) == result
    assert (result.generated_text, result.tools_used) == ("Two", [{"tool": "divide", "args": {"a": 4, "b": 2}}])


def test_the_step_limit():
    model, orchestrator = make(lambda _: calls("divide", a=1, b=1), max_steps=3)
    response = ask(orchestrator, "Go")
    assert (response.reply, type(response.error)) == (ERROR_REPLY, StepLimitError)
    assert len(model.requests) == len(response.tool_calls) == 3


@pytest.mark.parametrize("kind", ["client", "async_client"])
def test_a_provider_failure_keeps_the_tools_that_ran(kind, caplog):
    model, orchestrator = make([calls("divide", a=1, b=2), RuntimeError("overloaded"), answer("Back")], kind=kind)
    request = OrchestratorRequest(message="Go", logger=logging.getLogger("bot"), conversation_id=1)
    response = asyncio.run(orchestrator.process(request))
    assert (response.reply, response.tool_calls) == (ERROR_REPLY, [{"tool": "divide", "args": {"a": 1, "b": 2}}])
    assert "overloaded" in str(response.error) and "overloaded" not in response.model_dump_json()
    assert [each.exc_info[1] for each in caplog.records if each.name == "bot"] == [response.error]
    assert ask(orchestrator, "Again", 1).reply == "Back"
    assert "tool_results" in contents(model.requests[-1])[2]


@pytest.mark.parametrize(
    "failure", [RuntimeError(), Reply(json.dumps(calls("divide", a=1, b=2)), cut_off=True), Reply(refusal="No"), "{}"]
)
def test_a_failure_before_any_tool_leaves_no_trace(failure):
    _, orchestrator = make(lambda body: failure if contents(body)[0]["message"] == "a" else recall(body), mode=JSON)
    assert ask(orchestrator, "a", 1) == OrchestratorResponse(reply=ERROR_REPLY, tool_calls=None)
    assert ask(orchestrator, "b", 1).reply == "b"


def test_history_is_bounded():
    _, orchestrator = make(recall, max_history=2, max_conversations=2)
    assert [ask(orchestrator, word, "x").reply for word in "abcd"] == ["a", "a b", "a b c", "b c d"]
    assert [ask(orchestrator, key, key).reply for key in "yxzxy"] == ["y", "c d x", "z", "d x x", "y"]


def test_a_message_without_a_conversation_stands_alone():
    _, orchestrator = make(recall)
    assert [asyncio.run(orchestrator.process(word)).reply for word in "ab"] == ["a", "b"]


@pytest.mark.parametrize("kind", ["client", "async_client"])
def test_concurrent_conversations_do_not_mix_and_are_not_forgotten_while_busy(kind):
    everyone = asyncio.Barrier(20)

    async def stamp(text: str) -> str:
        await everyone.wait()
        return text.upper()

    def reply(request):
        seen = contents(request)
        if seen[-1].get("message", "").startswith("first"):
            return calls("stamp", text=seen[-1]["message"])
        said = [each.get("message") or each["tool_results"][0]["output"] for each in seen[::2]]
        return answer(" ".join(said))

    async def main():
        _, orchestrator = make(reply, kind=kind, tools=[stamp], max_conversations=5)
        requests = [send(orchestrator, f"{word}{n}", n) for word in ("first", "second") for n in range(20)]
        return await asyncio.wait_for(asyncio.gather(*requests), 120)

    first = [f"first{n} FIRST{n}" for n in range(20)]
    assert [each.reply for each in asyncio.run(main())] == first + [f"{text} second{n}" for n, text in enumerate(first)]


def test_a_sync_client_leaves_the_loop_free():
    released = threading.Event()
    _, orchestrator = make(lambda _: answer(str(released.wait(10))), kind="client")

    async def main():
        asyncio.get_running_loop().call_soon(released.set)
        return await send(orchestrator, "Hi")

    assert asyncio.run(main()).reply == "True"


def test_a_burst_of_requests_leaves_the_loop_free_between_them():
    model, orchestrator = make(recall)

    async def main():
        everyone, counts = asyncio.gather(*(send(orchestrator, "Hi") for _ in range(10))), set()
        while not everyone.done():
            await asyncio.sleep(0)
            counts.add(len(model.requests))
        return counts

    # The first request of a client waits for a thread, and the others with it.
    ask(orchestrator, "Warm up")
    assert asyncio.run(main()) >= set(range(2, 12))


def test_a_cancelled_request_keeps_the_others_in_order():
    started, release = asyncio.Event(), asyncio.Event()

    async def wait() -> None:
        started.set()
        await release.wait()

    async def main():
        def reply(request):
            return calls("wait") if contents(request)[-1] == {"message": "a"} else recall(request)

        _, orchestrator = make(reply, tools=[wait])
        tasks = [asyncio.create_task(send(orchestrator, word, 1)) for word in "abc"]
        await started.wait()
        tasks[1].cancel()
        await asyncio.wait([tasks[1]])
        release.set()
        return tasks[1].cancelled(), (await tasks[2]).reply

    assert asyncio.run(main()) == (True, "a c")


def test_cancelled_waiters_do_not_block_a_conversation():
    started, release = asyncio.Event(), asyncio.Event()

    async def wait() -> None:
        started.set()
        await release.wait()

    async def main():
        _, orchestrator = make([calls("wait"), answer("First"), answer("Last")], tools=[wait])
        first, *waiters, last = [asyncio.create_task(send(orchestrator, "Hi", 1)) for _ in range(2000)]
        await started.wait()
        for each in waiters:
            each.cancel()
        await asyncio.wait(waiters)
        release.set()
        return [each.reply for each in await asyncio.wait_for(asyncio.gather(first, last), 60)]

    assert asyncio.run(main()) == ["First", "Last"]


@pytest.mark.parametrize("asked", [{"a": "a"}, {"a": "b", "b": "a"}])
def test_a_tool_that_asks_a_conversation_that_waits_for_it_gets_an_error(asked):
    everyone = asyncio.Barrier(len(asked))

    async def consult(request: OrchestratorRequest) -> str:
        await everyone.wait()
        return str((await send(bot, "Aside", asked[request.conversation_id])).error)

    async def main():
        return await asyncio.wait_for(asyncio.gather(*(send(bot, "Go", each) for each in asked)), 60)

    _, bot = make(
        lambda body: calls("consult") if contents(body)[-1] == {"message": "Go"} else answer("Fine"), tools=[consult]
    )
    errors = [each.results[0].output for each in asyncio.run(main())]
    assert sum("waiting for that tool" in each for each in errors) == 1


def test_unfit_messages_cost_no_request():
    model, orchestrator = make([])
    assert "empty" in str(ask(orchestrator, " ").error)
    with pytest.raises(TypeError, match="not int"):
        ask(orchestrator, 3)
    with pytest.raises(TypeError, match="needs a message"):
        OrchestratorRequest("Hello")
    assert model.requests == []


def test_instructions_and_parameters_reach_the_model():
    instructions = SystemPromptGenerator(background=["Speak like a pirate."])
    model, orchestrator = make(recall, instructions=instructions, model_api_parameters={"temperature": 0.25})
    ask(orchestrator, "Hi")
    assert "pirate" in model.requests[0]["messages"][0]["content"] and model.requests[0]["temperature"] == 0.25


@pytest.mark.parametrize(
    "options",
    [
        {"client": object()},
        {"max_steps": 0},
        {"max_history": -1},
        {"instructions": ["x"]},
        {"store": "bot.db"},
        {"token_budget": 0},
        {"max_result_length": 0},
    ],
)
def test_mistakes_fail_at_construction(options):
    with pytest.raises(DefinitionError, match=next(iter(options))):
        Orchestrator(**{"client": ScriptedModel([]).client(), "model": "m", **options})


class Letter(BaseIOSchema):
    """A letter, with the attributes by which chat messages are recognised."""

    channel: str
    author: str
    content: str


class Guess(BaseIOSchema):
    """A guess."""

    topic: str
    confidence: Confidence


def test_a_schema_goes_in_whole_and_a_repaired_one_comes_out():
    letter = Letter(channel="post", author="Ann", content="Where is my tea?")
    bare_action = {"type": "final_answer", "answer": {"topic": "tea", "confidence": "90%"}}
    model, orchestrator = make([bare_action], output_schema=Guess)
    guess = ask(orchestrator, letter).unwrap()
    assert guess == Guess(topic="tea", confidence=0.9)
    assert [repair.path for repair in repairs_of(guess)] == [(), ("confidence",)]
    assert [contents(request) for request in model.requests] == [[{"message": letter.model_dump()}]]


def test_unwrap_raises_the_failure():
    _, orchestrator = make([calls("divide", a=1, b=2)], max_steps=1)
    with pytest.raises(StepLimitError):
        ask(orchestrator, "Half of one?").unwrap()
