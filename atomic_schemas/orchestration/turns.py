"""Lends each of many things, such as conversations, to one user at a time."""

import asyncio
import threading
from collections.abc import AsyncIterator, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import ContextVar

_lock = threading.RLock()
_held: ContextVar[tuple["_Turn", ...]] = ContextVar("held_turns", default=())


class _Turn(Future[None]):
    """A place in a queue, which is done once it is the first. ``awaited`` has the queues that its work has joined."""

    def __init__(self) -> None:
        super().__init__()
        self.awaited: list[list[_Turn]] = []
        # A running future cannot be cancelled by the task that waits for it.
        self.set_running_or_notify_cancel()


class Turns:
    """A queue for each key, in the order of arrival. Unlike an asyncio lock, it serves any thread and event loop.

    Taking a turn that could never come raises ``RuntimeError``.
    """

    def __init__(self) -> None:
        self._queues: dict[Hashable, list[_Turn]] = {}

    def __contains__(self, key: object) -> bool:
        return key in self._queues

    @asynccontextmanager
    async def take(self, key: Hashable) -> AsyncIterator[None]:
        turn, held = _Turn(), _held.get()
        with _lock:
            queue = self._queues.setdefault(key, [])
            if _waits_for(queue, held):
                raise RuntimeError(
                    "A tool asked a conversation that is waiting for that tool. Ask another conversation"
                )
            queue.append(turn)
            for outer in held:
                outer.awaited.append(queue)
            self._admit_first(key)
        token = _held.set((*held, turn))
        try:
            if not turn.done():
                await asyncio.wrap_future(turn)
            yield
        finally:
            with _lock:
                for outer in held:
                    outer.awaited.remove(queue)
                queue.remove(turn)
                self._admit_first(key)
            _held.reset(token)

    def _admit_first(self, key: Hashable) -> None:
        if not (queue := self._queues[key]):
            del self._queues[key]
        elif not queue[0].done():
            queue[0].set_result(None)


def _waits_for(queue: list[_Turn], held: tuple[_Turn, ...]) -> bool:
    """Say whether a queue cannot move until one of the ``held`` turns has ended."""
    return bool(queue) and (queue[0] in held or any(_waits_for(each, held) for each in queue[0].awaited))
