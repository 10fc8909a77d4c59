"""Keeps conversations in a store that other processes may be changing too, and settles each pending call once."""

import asyncio
import json
import threading
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Container, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.display import excerpt
from atomic_schemas.orchestration.exchanges import CallRecord, Exchange, failure
from atomic_schemas.orchestration.response import ApprovalError, StoreError, as_json_data
from atomic_schemas.orchestration.turns import Turns
from atomic_schemas.tools.actions import ActionRequestModel

_DECLINED = "A person declined this call, so it was not run. Do not repeat it."
_OVERTAKEN = ToolErrorSchema(code="declined", error="The call was not run: a new message came before it was approved.")


@runtime_checkable
class ConversationStore(Protocol):
    """Keeps, for each conversation, one record of text for each of its exchanges. It need not understand them."""

    async def load(self, conversation: str, last: int | None) -> list[str]:
        """Return the ``last`` records, or with None all of them, in the order in which they were first saved."""
        ...

    async def save(self, conversation: str, exchange: str, record: str, replacing: str | None) -> bool:
        """Write an exchange's record only if it now is ``replacing`` (None: there is none), and say whether it was.

        The comparison and the write must be one atomic step, for that is what makes an approval run at most once.
        """
        ...

    async def forget(self, conversation: str) -> None:
        """Delete all of a conversation's records, if it has any."""
        ...


def stored_name(conversation_id: Hashable) -> str:
    """Return an id as text that is the same in every process, and tells 5 from "5". Raises ``TypeError``."""

    def tagged(part: object) -> dict[str, str]:
        if isinstance(part, UUID):
            return {"uuid": str(part)}
        kind = type(part).__name__
        raise TypeError(f"A stored conversation's id is text, a number, a UUID or a tuple of these, not {kind}")

    return json.dumps(conversation_id, default=tagged)


class MemoryStore:
    """Keeps the latest exchanges of the conversations that were used last, and of all that are ``in_use``."""

    def __init__(self, *, max_exchanges: int, max_conversations: int, in_use: Container[Hashable]) -> None:
        self._max_exchanges = max_exchanges
        self._max_conversations = max_conversations
        self._in_use = in_use
        self._records: OrderedDict[Hashable, dict[str, str]] = OrderedDict()
        self._lock = threading.Lock()

    async def load(self, conversation: Hashable, last: int | None) -> list[str]:
        with self._lock:
            records = list(self._records.get(conversation, {}).values())
        return records[-last:] if last else records

    async def save(self, conversation: Hashable, exchange: str, record: str, replacing: str | None) -> bool:
        with self._lock:
            records = self._records.get(conversation, {})
            if records.get(exchange) != replacing:
                return False
            records[exchange] = record
            if len(records) > self._max_exchanges:
                del records[next(iter(records))]
            self._records[conversation] = records
            self._records.move_to_end(conversation)
            idle = (each for each in self._records if each not in self._in_use)
            for oldest in list(islice(idle, max(0, len(self._records) - self._max_conversations))):
                del self._records[oldest]
        return True

    async def forget(self, conversation: Hashable) -> None:
        with self._lock:
            self._records.pop(conversation, None)


@dataclass(frozen=True, slots=True)
class Conversation:
    """One conversation in a store.

    Attributes:
        key: Text, except in memory, where it can be any id.
        is_alone: It holds one request that has no conversation, and only from its first pending call to its last.
    """

    store: ConversationStore
    key: Any
    is_alone: bool = False

    async def load(self, last: int | None = None) -> list["Entry"]:
        records = await self.store.load(self.key, last)
        return [Entry(self, Exchange.from_record(record), record) for record in records]


class Entry:
    """An exchange, with its place in a conversation. Once that is forgotten, nothing more is saved."""

    def __init__(self, conversation: Conversation, exchange: Exchange, record: str | None = None) -> None:
        self.conversation = conversation
        self.exchange = exchange
        self.is_forgotten = False
        self._record = record
        self._saves = Turns()

    @property
    def pending(self) -> list[ActionRequestModel]:
        """The calls that wait for approval, as the store has them."""
        is_stored = self._record is not None and not self.is_forgotten
        return [call.as_request() for call in self.exchange.pending] if is_stored else []

    async def update(self, change: Callable[[Exchange], object] = lambda _: None) -> None:
        """Make a change and save it. If another process has saved first, make it again on what that one left.

        A change that cannot be saved is taken back.
        """
        await uninterrupted(self._update(change))

    async def stop_saving(self) -> None:
        """Return once a save that is under way has landed."""
        async with self._saves.take(None):
            self.is_forgotten = True

    async def let_go(self) -> None:
        """Delete an exchange that is alone, until another of its calls is pending."""
        await self.conversation.store.forget(self.conversation.key)
        self._record = None

    async def _update(self, change: Callable[[Exchange], object]) -> None:
        async with self._saves.take(None):
            try:
                change(self.exchange)
                while not await self._save() and await self._reload():
                    change(self.exchange)
            except Exception:
                if self._record is not None:
                    self.exchange = Exchange.from_record(self._record)
                raise

    async def _save(self) -> bool:
        """Return False if the store has another record than the one that was last seen."""
        store, key = self.conversation.store, self.conversation.key
        if self._record is None and self.exchange.has_earlier:
            # Another process may have been told to forget what this exchange follows, and perhaps repeats.
            self.is_forgotten |= not await store.load(key, 1)
        if self.is_forgotten or (self.conversation.is_alone and self._record is None and not self.exchange.pending):
            return True
        record = self.exchange.to_record()
        if not await store.save(key, self.exchange.id, record, self._record):
            return False
        self._record = record
        return True

    async def _reload(self) -> bool:
        latest = next((each for each in await self.conversation.load() if each.exchange.id == self.exchange.id), None)
        if (latest and latest._record) == self._record:
            raise StoreError("The store's save did not return True, though nobody else had changed the record")
        if latest:
            self.exchange, self._record = latest.exchange, latest._record
        self.is_forgotten |= latest is None
        return not self.is_forgotten


async def uninterrupted(work: Awaitable[None]) -> None:
    """Await work that a cancellation has to wait for."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.shield(task)
        raise


def pending_in(entries: Iterable[Entry]) -> list[ActionRequestModel]:
    return [call for entry in entries for call in entry.pending]


type Refusals = Mapping[str, ToolErrorSchema | None]
type Decisions = Mapping[Any, bool]
"""By the id of each call. A pending call always has one, though the type of its ``id`` allows None."""


def refusals_in(decisions: Decisions, reason: str | None) -> Refusals:
    """Return None for each call that is approved, and for each other one what the model is told.

    Raises:
        TypeError: A decision is no bool. The text "no" is true to Python, and must not approve a call.
        ValueError: There is a reason, but no call that it could be the reason for.
    """
    if not isinstance(decisions, Mapping) or not all(
        isinstance(call_id, str) and isinstance(decision, bool) for call_id, decision in decisions.items()
    ):
        raise TypeError("decisions must map the id of each pending call to True or False")
    if reason and all(decisions.values()):
        raise ValueError("A reason goes with a call that is declined, and there is none")
    told = f"{_DECLINED} They said: {as_json_data(reason)}" if reason else _DECLINED
    declined = ToolErrorSchema(code="declined", error=told)
    return {call_id: None if is_approved else declined for call_id, is_approved in decisions.items()}


def awaiting(call_id: str, entries: Sequence[Entry]) -> Entry:
    """Return the entry in which a call is pending. Raises ``ApprovalError``."""
    by_call = {call.id: entry for entry in entries for call in entry.exchange.pending}
    _require_pending([call_id], by_call)
    return by_call[call_id]


async def claim(entry: Entry, refusals: Refusals) -> list[CallRecord]:
    """Save the decisions. Return their calls as they were, and those queued behind. Nobody else is ever given them.

    Raises:
        ApprovalError: One of them is not pending, or has just ceased to be. None is claimed.
    """
    claimed: list[CallRecord] = []

    def decide(exchange: Exchange) -> None:
        _require_pending(refusals, {call.id for call in exchange.pending})
        calls = [call for call in exchange.calls if call.id in refusals or call.is_queued]
        claimed[:] = [call.model_copy() for call in calls]
        for call in calls:
            call.pending = call.outcome = None
            if refusal := refusals.get(call.id):
                call.end(failure(refusal))

    await entry.update(decide)
    _require_pending(refusals, () if entry.is_forgotten else refusals)
    return claimed


async def decline_pending(entries: Iterable[Entry]) -> None:
    """Decline all that waits, because the conversation has moved on."""

    def decline(exchange: Exchange) -> None:
        for call in exchange.pending:
            call.end(failure(_OVERTAKEN))

    for entry in entries:
        if entry.exchange.pending:
            await entry.update(decline)


def _require_pending(call_ids: Iterable[str], pending: Container[str]) -> None:
    if others := [each for each in call_ids if each not in pending]:
        raise ApprovalError(
            f"No call {excerpt(others[0])} is pending in this conversation, so nothing was done. "
            "It may have been decided already, or declined by a later message"
        )
