import asyncio
from itertools import count

import pytest

from atomic_schemas import SqliteStore, Toolbox
from tests.orchestration.scripts import answer, ask, contents, decide, make, results_in, send, together


class CancellingLoop(asyncio.SelectorEventLoop):
    """Cancels a task at one of the points at which any task or future hands over to the loop."""

    victim = None

    def __init__(self, point):
        super().__init__()
        self.points_left = point

    def call_soon(self, *arguments, **options):
        if self.victim and not self.victim.done():
            self.points_left -= 1
            if self.points_left == -1:
                super().call_soon(self.victim.cancel)
        return super().call_soon(*arguments, **options)


def cancel_at(point, work):
    """Return whether the work lasted until the point."""

    async def main():
        loop = asyncio.get_running_loop()
        loop.victim = task = asyncio.ensure_future(work)
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
        return loop.points_left < 0

    return asyncio.run(main(), loop_factory=lambda: CancellingLoop(point))


@pytest.mark.parametrize("max_concurrency", [None, 2])
def test_a_cancellation_at_any_await_loses_nothing_finished_and_repeats_nothing(tmp_path, max_concurrency):
    async def reserve() -> str:
        await asyncio.sleep(0)
        finished.append("reserve")
        return "done"

    def refund() -> str:
        finished.append("refund")
        return "done"

    async def notify() -> str:
        finished.append("notify")
        return "done"

    def reply(request):
        is_asked = contents(request)[-1] == {"message": "Refund"}
        return together(("reserve", {}), ("refund", {}), ("notify", {})) if is_asked else answer("Fine")

    async def converse(conversation):
        [call] = (await send(bot, "Refund", conversation)).pending
        offered.append(call.id)
        (await bot.resume(conversation, {call.id: True})).unwrap()

    tools = Toolbox([reserve, refund, notify], needs_approval=["refund"], max_concurrency=max_concurrency)
    model, bot = make(reply, tools=tools, store=SqliteStore(tmp_path / "bot.db"))
    for point in count():
        finished, offered = [], []
        if not cancel_at(point, converse(point)):
            break
        for call_id in offered:
            decide(bot, point, {call_id: True})
        assert ask(bot, "Still there?", point).reply == "Fine"
        told = [each["function"] for each in results_in(model.requests[-1]) if each.get("output") == "done"]
        assert sorted(told) == sorted(finished), point
    assert point > 50


def test_a_cancellation_stops_an_async_tool_and_the_calls_behind_it_are_not_run():
    started = asyncio.Event()

    async def wait() -> None:
        started.set()
        await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(send(bot, "Go", 1))
        await started.wait()
        task.cancel()
        await send(bot, "Well?", 1)
        assert task.cancelled()

    model, bot = make([together(("wait", {}), ("wait", {})), answer("Stopped")], tools=[wait])
    asyncio.run(main())
    assert [each["error"]["code"] for each in results_in(model.requests[-1])] == ["cancelled", "not_run"]
