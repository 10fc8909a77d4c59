import asyncio
import json
from contextlib import aclosing
from typing import Annotated

import instructor
import pytest
from pydantic import AfterValidator

from atomic_schemas import (
    BaseIOSchema,
    CallEvent,
    ChatOutputSchema,
    DraftEvent,
    OrchestratorRequest,
    OrchestratorResponse,
    Reply,
    ResultEvent,
    Toolbox,
)
from tests.orchestration.scripts import answer, calls, collect, divide, make, results_in, send, together

KINDS = ["client", "async_client"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mode", ["TOOLS", "JSON"])
def test_each_call_each_result_the_drafts_and_last_the_response(kind, mode):
    _, bot = make([calls("divide", a=1, b=2), answer("It is one half.")], kind=kind, mode=instructor.Mode[mode])
    called, ended, *drafts, response = collect(bot.stream("Divide"))
    assert (type(called), called.call.function, called.call.arguments) == (CallEvent, "divide", {"a": 1, "b": 2})
    assert ended == ResultEvent(called.call, response.results[0]) and ended.result.id == called.call.id
    texts = [each.draft for each in drafts]
    assert len(texts) == len(set(texts)) > (2 if kind == "async_client" else 0)
    assert all(map("It is one half.".startswith, texts))
    assert (type(response), response.reply, texts[-1]) == (OrchestratorResponse, "It is one half.", response.reply)


def test_a_structured_answer_has_drafts_of_its_class():
    _, bot = make([answer({"response": "Ann Lee"})], output_schema=ChatOutputSchema)
    *drafts, response = collect(bot.stream("Who?"))
    assert drafts and all(type(each) is DraftEvent and type(each.draft) is ChatOutputSchema for each in drafts)
    assert response.unwrap().response == "Ann Lee"


def test_a_result_is_told_while_a_slower_call_still_runs():
    seen = asyncio.Event()

    async def slow() -> None:
        await seen.wait()

    async def main():
        tools = Toolbox([slow, divide], max_concurrency=2)
        _, bot = make([together(("slow", {}), ("divide", {"a": 1, "b": 2})), answer("Done")], tools=tools)
        ended = []
        async for event in bot.stream("Go"):
            if isinstance(event, ResultEvent):
                ended.append(event.call.function)
                seen.set()
        return ended, [each.function for each in event.results]

    assert asyncio.run(asyncio.wait_for(main(), 60)) == (["divide", "slow"], ["slow", "divide"])


def test_a_pending_call_has_its_result_when_it_is_resumed():
    _, bot = make([calls("divide", a=1, b=2), answer("Half")], tools=Toolbox([divide], needs_approval=["divide"]))
    called, waiting = collect(bot.stream("Divide"))
    assert [each.id for each in waiting.pending] == [called.call.id]
    _, ended, *_, response = collect(bot.stream_resume(None, {called.call.id: True}))
    assert (ended.call.id, ended.result.output, response.reply) == (called.call.id, 0.5, "Half")


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_stream_is_asked_again(kind):
    model, bot = make([answer("many"), answer(3)], kind=kind, output_schema=int)
    *_, last_draft, response = collect(bot.stream("How many?"))
    assert last_draft.draft == response.unwrap() == 3
    assert "many" in json.dumps(model.requests[1]["messages"][2:])


@pytest.mark.parametrize("retries", [0, 1, 2])
def test_a_stream_keeps_to_max_retries(retries):
    model, bot = make(lambda _: answer("many"), output_schema=int, model_api_parameters={"max_retries": retries})
    assert collect(bot.stream("How many?"))[-1].error
    assert len(model.requests) == retries + 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("failure", [RuntimeError("overloaded"), Reply('{"answer": "It is', cut_off=True)])
def test_a_failure_ends_in_a_response_too(kind, failure):
    _, bot = make(lambda _: failure, kind=kind)
    assert collect(bot.stream("Hi"))[-1].error


def test_closing_the_stream_cancels_the_request_and_frees_the_conversation():
    async def wait() -> None:
        await asyncio.Event().wait()

    async def main():
        async with aclosing(bot.stream(OrchestratorRequest(message="Go", conversation_id=1))) as events:
            await anext(events)
        return await asyncio.wait_for(send(bot, "Hello?", 1), 60)

    model, bot = make([calls("wait"), answer("Yes")], tools=[wait])
    assert asyncio.run(main()).reply == "Yes"
    assert results_in(model.requests[-1])[0]["error"]["code"] == "cancelled"


@pytest.mark.parametrize("kind", KINDS)
def test_a_slow_reader_gets_every_call_and_only_the_latest_draft(kind):
    async def main():
        events = bot.stream(OrchestratorRequest(message="Write", conversation_id=1))
        await anext(events)
        await send(bot, "This waits for its turn", 1)
        return [event async for event in events]

    _, bot = make([calls("divide", a=1, b=2), answer("word " * 100), answer("Next")], kind=kind)
    ended, draft, response = asyncio.run(main())
    assert (type(ended), draft.draft) == (ResultEvent, response.reply)


def test_drafts_of_a_sync_client_do_not_queue_up_in_a_busy_loop(monkeypatch):
    async def main():
        loop, handles = asyncio.get_running_loop(), []
        # The loop is woken for nothing but the end of the thread, as if it were busy until then.
        wake = loop.call_soon_threadsafe
        monkeypatch.setattr(
            loop,
            "call_soon_threadsafe",
            lambda work, *rest, **options: (
                wake(work, *rest, **options) if "asyncio" in work.__module__ else handles.append(work)
            ),
        )
        _, bot = make([answer("word " * 100)], kind="client")
        *_, draft, response = [event async for event in bot.stream("Write")]
        assert (len(handles), draft.draft) == (1, response.reply)

    asyncio.run(main())


def test_an_answer_is_validated_once_and_never_when_it_is_read_back():
    class Price(BaseIOSchema):
        """A price."""

        cents: Annotated[int, AfterValidator(lambda euros: euros * 100)]

    _, bot = make([answer({"cents": 5})], output_schema=Price)
    assert collect(bot.stream(OrchestratorRequest(message="Price?", conversation_id=1)))[-1].unwrap().cents == 500
    assert asyncio.run(bot.history(1)).turns[-1].text == '{"cents":500}'
