"""Between blocking code and the event loop, in both directions."""

import asyncio
import contextvars
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future
from typing import Any, cast

from atomic_schemas.context_vars import setting

_held_up: contextvars.ContextVar[tuple[asyncio.AbstractEventLoop, ...]] = contextvars.ContextVar("held_up", default=())


async def in_thread[T](work: Callable[[], T]) -> T:
    """Await blocking work.

    It gets a daemon thread of its own, not one of a pool: work that was given up on cannot be stopped, and must
    neither starve later work nor keep the program from ending.
    """
    return await asyncio.wrap_future(_start_thread(work))


async def side_by_side[T](jobs: Iterable[Callable[[], Awaitable[T]]], limit: int) -> list[T]:
    """Run up to ``limit`` jobs at a time, and return their results in order. One at a time needs no event loop."""
    waiting = list(enumerate(jobs))
    queue, results = iter(waiting), {}

    async def work() -> None:
        for position, job in queue:
            results[position] = await job()

    if min(limit, len(waiting)) <= 1:
        await work()
    else:
        async with asyncio.TaskGroup() as group:
            for _ in waiting[:limit]:
                group.create_task(work())
    return [results[position] for position, _ in waiting]


def wait_for[T](pending: Awaitable[T]) -> T:
    """Await from blocking code, even where a loop is already running, as in a notebook."""

    def run() -> T:
        # With a factory, the thread's current event loop is left as it was.
        return asyncio.run(asyncio.wait_for(pending, None), loop_factory=asyncio.new_event_loop)

    if (loop := _running_loop()) is None:
        return run()
    with setting(_held_up, (*_held_up.get(), loop)):
        return _start_thread(run).result()


def run_blocking[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends, with no event loop: the functions that it calls may start their own."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    raise RuntimeError("A blocking run awaited something")


def is_held_up(loop: asyncio.AbstractEventLoop) -> bool:
    """Say whether ``loop`` stands still while this thread blocks, so that to wait for it would be a deadlock."""
    return loop is _running_loop() or loop in _held_up.get()


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _start_thread[T](work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except StopIteration as error:
                # An asyncio future cannot hold this one, and whoever awaited it would wait for ever.
                failure = RuntimeError("StopIteration was raised in a thread")
                failure.__cause__ = error
                future.set_exception(failure)
            except BaseException as error:  # noqa: BLE001 (raised again in whoever waits)
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future
