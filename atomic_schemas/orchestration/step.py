"""Runs the calls of one step, and leaves the store saying what became of each, however the step ends."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.orchestration.conversations import Entry, Refusals, uninterrupted
from atomic_schemas.orchestration.exchanges import CallRecord, Exchange
from atomic_schemas.orchestration.outcomes import failure, outcome_of
from atomic_schemas.orchestration.response import CallEvent, Listener, ResultEvent
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.tools import ActionResponseModel, Toolbox, failures
from atomic_schemas.tools.actions import response_to
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.threads import in_thread, side_by_side

# A save writes the whole exchange, so one for each call of a huge step would take quadratic time.
_MAX_SAVES = 32


class Step:
    """Calls that the store already shows as started. They run in order, unless the toolbox says they are independent.

    Attributes:
        results: By id, those of the calls that have ended.
    """

    def __init__(
        self, toolbox: Toolbox, request: OrchestratorRequest, entry: Entry, limit: int | None, listener: Listener | None
    ) -> None:
        self.results: dict[str, ActionResponseModel] = {}
        self._toolbox = toolbox
        self._request = request
        self._entry = entry
        self._result_length = limit
        self._tell: Listener = listener or (lambda _: None)
        self._unstarted: dict[str, tuple[CallRecord, Call]] = {}
        self._held: dict[str, CallRecord] = {}
        self._unsaved: dict[str, CallRecord] = {}
        self._is_halted = False
        self._failed_save: Exception | None = None

    async def run(self, records: Sequence[CallRecord], calls: Sequence[Call], refusals: Refusals) -> None:
        """Raises what the store does, once the calls that are running have ended."""
        for record, call in zip(records, calls, strict=True):
            self._unstarted[record.id] = record, replace(call, id=record.id)
        per_save = math.ceil(len(records) / _MAX_SAVES)
        jobs = [partial(self._run, record.id, refusals.get(record.id), per_save) for record in records]
        try:
            await side_by_side(jobs, self._toolbox._max_concurrency or 1)
        finally:
            await uninterrupted(self._close())
        if self._failed_save:
            raise self._failed_save

    async def _run(self, call_id: str, refusal: ToolErrorSchema | None, per_save: int) -> None:
        if not refusal and (self._is_halted or self._failed_save):
            return
        record, call = self._unstarted.pop(call_id)
        self._tell(CallEvent(record.as_request()))
        if refusal:
            result = response_to(call, refusal)
        else:
            keep = partial(self._end, record)
            result = await self._toolbox._run_call(call, self._request, record.pending, if_cancelled=keep)
        self._is_halted |= result.error is not None and self._toolbox._max_concurrency is None
        await uninterrupted(self._end(record, result))
        if len(self._unsaved) >= per_save:
            await self._save()

    async def _end(self, record: CallRecord, result: ActionResponseModel) -> None:
        if result.error == failures.not_approved(result.function):
            # An approved call comes back if its arguments now validate differently. That takes a new approval.
            new_id = record.id if record.pending is None else self._entry.exchange.new_call_id()
            self._held[record.id] = record.model_copy(
                update={"id": new_id, "pending": result.arguments, "outcome": None}
            )
            return
        outcome = await in_thread(partial(outcome_of, result, self._result_length))
        self._unsaved[record.id] = record.model_copy()
        self._unsaved[record.id].end(outcome)
        self.results[record.id] = result
        self._tell(ResultEvent(record.as_request(), result))

    async def _close(self) -> None:
        """Queue the calls behind one that is held, and report as not run all others that did not start."""
        # A call's fault is not stored, so one that was cut off would pass for whole when its turn came.
        for record, _ in takewhile(lambda each: self._held and not each[1].fault, list(self._unstarted.values())):
            self._unsaved[record.id] = record.model_copy(update={"outcome": failure(failures.not_run(record.function))})
            del self._unstarted[record.id]
        for record, call in self._unstarted.values():
            self._tell(CallEvent(record.as_request()))
            await self._end(record, response_to(call, failures.not_run(record.function)))
        self._unsaved |= self._held
        if self._unsaved:
            await self._save()

    async def _save(self) -> None:
        """Keep a failure for later, since raising it now would cancel the step's other tools half way."""
        changed, self._unsaved = self._unsaved, {}

        def change(exchange: Exchange) -> None:
            exchange.steps = [[changed.get(call.id, call) for call in step] for step in exchange.steps]

        try:
            await self._entry.update(change)
        except Exception as error:  # noqa: BLE001 (a store may be the user's code)
            self._failed_save = error
            self._unsaved |= changed
