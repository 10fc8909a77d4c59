"""Changes exchanges in a store that other processes may be changing too, and settles each pending call once."""

import asyncio
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from atomic_schemas.display import excerpt
from atomic_schemas.orchestration.errors import ApprovalError, StoreError
from atomic_schemas.orchestration.exchanges import CallRecord, Exchange
from atomic_schemas.orchestration.outcomes import DECLINED, OVERTAKEN, failure
from atomic_schemas.orchestration.stores import ConversationStore
from atomic_schemas.tools import ActionRequestModel


@dataclass(frozen=True, slots=True)
class Conversation:
    """One conversation in a store. Its key is text, except in memory, where it can be any id."""

    store: ConversationStore
    key: Any

    async def load(self, last: int | None = None) -> list["Entry"]:
        records = await self.store.load(self.key, last)
        return [Entry(self, Exchange.from_record(record), record) for record in records]

    async def forget(self) -> None:
        await self.store.forget(self.key)


class Entry:
    """An exchange, with its place in a conversation.

    Attributes:
        is_kept: Whether changes are saved. They are not outside a conversation, or once it has been forgotten.
    """

    def __init__(self, conversation: Conversation, exchange: Exchange, record: str | None = None) -> None:
        self.conversation = conversation
        self.exchange = exchange
        self.is_kept = True
        self._record = record
        self._lock = asyncio.Lock()

    async def update(self, change: Callable[[Exchange], object] = lambda _: None) -> None:
        """Make a change and save it. If another process has saved first, make it again on what that one left."""
        async with self._lock:
            change(self.exchange)
            while self.is_kept and not await self._save():
                if await self._reload():
                    change(self.exchange)

    def keep(self) -> None:
        """Begin to save an exchange that is not in the store yet."""
        self.is_kept |= self._record is None

    async def discard(self) -> None:
        """Forget the conversation, and save no more until ``keep`` is called."""
        await self.conversation.forget()
        self.is_kept, self._record = False, None

    async def _save(self) -> bool:
        record = self.exchange.to_record()
        is_saved = await self.conversation.store.save(self.conversation.key, self.exchange.id, record, self._record)
        if is_saved:
            self._record = record
        return is_saved

    async def _reload(self) -> bool:
        latest = next((each for each in await self.conversation.load() if each.exchange.id == self.exchange.id), None)
        if (latest and latest._record) == self._record:
            raise StoreError("The store's save did not return True, though nobody else had changed the record")
        if latest:
            self.exchange, self._record = latest.exchange, latest._record
        self.is_kept = latest is not None
        return self.is_kept


def pending_in(*exchanges: Exchange) -> list[ActionRequestModel]:
    return [call.as_request() for exchange in exchanges for call in exchange.pending]


type Decisions = Mapping[Any, bool]
"""By the id of each call. A pending call always has one, though the type of its ``id`` allows None."""


def checked_decisions(decisions: Decisions) -> dict[str, bool]:
    """Raises ``TypeError``: the text "no" is true to Python, and must not approve a call."""
    if not isinstance(decisions, Mapping) or not all(
        isinstance(call_id, str) and isinstance(decision, bool) for call_id, decision in decisions.items()
    ):
        raise TypeError("decisions must map the id of each pending call to True or False")
    return dict(decisions)


def awaiting(call_id: str, entries: Sequence[Entry]) -> Entry:
    """Return the entry in which a call is pending. Raises ``ApprovalError``."""
    if not call_id:
        raise ApprovalError("No call was named, so nothing was done")
    by_call = {call.id: entry for entry in entries for call in entry.exchange.pending}
    _require_pending([call_id], by_call)
    return by_call[call_id]


async def claim(entry: Entry, decisions: Decisions) -> list[CallRecord]:
    """Save the decisions, and return their calls as they were while pending. Nobody else is ever given them.

    Raises:
        ApprovalError: One of them is not pending, or has just ceased to be. None is claimed.
    """
    claimed: dict[str, CallRecord] = {}

    def decide(exchange: Exchange) -> None:
        waiting = {call.id: call for call in exchange.pending if call.id in decisions}
        _require_pending(decisions, waiting)
        for call in waiting.values():
            claimed[call.id] = call.model_copy()
            call.pending = None
            if not decisions[call.id]:
                call.end(failure(DECLINED))

    await entry.update(decide)
    # An entry that is no longer kept was forgotten in the meantime.
    _require_pending(decisions, claimed if entry.is_kept else ())
    return list(claimed.values())


async def decline_pending(entries: Iterable[Entry]) -> None:
    """Decline all that waits, because the conversation has moved on."""

    def decline(exchange: Exchange) -> None:
        for call in exchange.pending:
            call.end(failure(OVERTAKEN))

    for entry in entries:
        if entry.exchange.pending:
            await entry.update(decline)


def _require_pending(call_ids: Iterable[str], pending: Container[str]) -> None:
    if others := [each for each in call_ids if each not in pending]:
        raise ApprovalError(
            f"No call {excerpt(others[0])} is pending in this conversation, so nothing was done. "
            "It may have been decided already, or declined by a later message"
        )
