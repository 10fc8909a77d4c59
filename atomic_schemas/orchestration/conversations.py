"""The recent history of each conversation."""

import asyncio
import threading
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from itertools import islice

from atomic_schemas.base import BaseIOSchema

type Exchange = list[tuple[str, BaseIOSchema]]
"""One request and all that followed it, as roles and messages. It is kept or dropped whole."""


class _Conversation:
    def __init__(self, max_exchanges: int) -> None:
        self.exchanges: deque[Exchange] = deque(maxlen=max_exchanges)
        # Not an asyncio lock, which would tie the conversation to one event loop.
        self.last_turn: Future[None] = Future()
        self.last_turn.set_result(None)


class Conversations:
    """Lends each conversation's history to one request at a time, in the order of arrival."""

    def __init__(self, *, max_exchanges: int, max_conversations: int) -> None:
        self._max_exchanges = max_exchanges
        self._max_conversations = max_conversations
        self._by_key: OrderedDict[Hashable, _Conversation] = OrderedDict()
        self._lock = threading.Lock()

    @asynccontextmanager
    async def take_turn(self, key: Hashable | None) -> AsyncIterator[deque[Exchange]]:
        """Wait for the conversation's earlier requests, and yield its exchanges. Without a key, nothing is kept."""
        if key is None:
            yield deque()
            return
        turn: Future[None] = Future()
        # A running future cannot be cancelled by the request that waits for it.
        turn.set_running_or_notify_cancel()
        with self._lock:
            conversation = self._by_key.setdefault(key, _Conversation(self._max_exchanges))
            self._by_key.move_to_end(key)
            previous, conversation.last_turn = conversation.last_turn, turn
        try:
            await asyncio.wrap_future(previous)
            yield conversation.exchanges
        finally:
            # A request that is cancelled while it waits must not let the next one overtake.
            previous.add_done_callback(lambda _: turn.set_result(None))
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        with self._lock:
            if (excess := len(self._by_key) - self._max_conversations) > 0:
                idle = (key for key, each in self._by_key.items() if each.last_turn.done())
                for key in list(islice(idle, excess)):
                    del self._by_key[key]
