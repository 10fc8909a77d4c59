"""The work on one request: ask the model, run its calls, and save each thing before anything depends on it."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from atomic_schemas.errors import require_count
from atomic_schemas.orchestration.conversations import Entry, claim, pending_in
from atomic_schemas.orchestration.errors import StepLimitError, TokenLimitError
from atomic_schemas.orchestration.exchanges import CallRecord, Exchange
from atomic_schemas.orchestration.model import Model
from atomic_schemas.orchestration.moves import Move
from atomic_schemas.orchestration.outcomes import DECLINED, outcome_of
from atomic_schemas.orchestration.prompt import Window
from atomic_schemas.orchestration.response import (
    ERROR_REPLY,
    CallEvent,
    Details,
    DraftEvent,
    Event,
    OrchestratorResponse,
    ResultEvent,
    as_json_data,
    build_response,
)
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.providers import Usage, total_usage
from atomic_schemas.tools import ActionResponseModel, Toolbox, failures
from atomic_schemas.tools.arguments import recorded_arguments
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.threads import in_thread, side_by_side

type Listener = Callable[[Event[Any]], None]

_log = logging.getLogger("atomic_schemas.orchestration")


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """What all of an orchestrator's requests share."""

    model: Model
    toolbox: Toolbox
    max_steps: int
    max_history: int
    max_result_length: int | None
    token_budget: int | None

    def __post_init__(self) -> None:
        require_count("max_steps", self.max_steps, least=1)
        require_count("max_history", self.max_history, least=0)
        for name in ("max_result_length", "token_budget"):
            if (limit := getattr(self, name)) is not None:
                require_count(name, limit, least=1)


class Run:
    """Takes an exchange as far as it can go: to its answer, or to calls that wait for approval.

    Args:
        earlier: The conversation's exchanges before this one.
        listener: Is told each event. Only if there is one are the model's replies streamed.
    """

    def __init__(
        self,
        setup: Setup,
        request: OrchestratorRequest,
        entry: Entry,
        earlier: Sequence[Exchange],
        listener: Listener | None,
    ) -> None:
        self._setup = setup
        self._request = request
        self._entry = entry
        self._listener = listener
        self._log = request.logger or _log
        self._window = Window(_in_view(earlier, setup.max_history), entry.exchange)
        self._is_shortened = bool(earlier) and earlier[-1].lookback is not None
        self._results: list[ActionResponseModel] = []
        self._usages: list[Usage | None] = []
        self._failed_save: Exception | None = None

    async def respond(
        self, decisions: Mapping[str, bool] | None = None, *, is_alone: bool = False
    ) -> OrchestratorResponse:
        """Act on the decisions, if there are any, and go on. A failure gives the standard error reply.

        Args:
            is_alone: The exchange was kept only for its pending calls, and goes when they have been decided.
        """
        try:
            goes_on = decisions is None or await self._carry_out(decisions)
            if goes_on and is_alone:
                await self._entry.discard()
            final = await self._converse() if goes_on else None
        except Exception as error:  # noqa: BLE001 (each provider's SDK has exceptions of its own)
            return failed(self._request, error, self._details())
        return build_response(final and final.answer, replace(self._details(), is_waiting=final is None))

    def _details(self) -> Details:
        pending = tuple(pending_in(self._entry.exchange))
        return Details(results=tuple(self._results), pending=pending, usage=total_usage(self._usages))

    async def _converse(self) -> Move | None:
        """Return the move that holds the final answer, or None if a call waits for approval."""
        for _ in range(self._setup.max_steps):
            self._require_tokens()
            move = await self._ask()
            if not move.calls:
                await self._entry.update(partial(self._finish, as_json_data(move.answer)))
                return move
            records = [_record_of(call, self._entry.exchange.new_call_id()) for call in move.calls]
            # From here on the store says that they may have taken effect, whatever happens to this process.
            await self._entry.update(partial(self._start, records))
            if not await self._run_all([partial(self._run, *each) for each in zip(records, move.calls, strict=True)]):
                return None
        raise StepLimitError(f"The model gave no final answer in {self._setup.max_steps} steps")

    def _require_tokens(self) -> None:
        if (budget := self._setup.token_budget) is None:
            return
        if None in self._usages:
            self._log.warning("The provider did not report its usage, so the token budget misses that reply")
        usage = total_usage(self._usages) or Usage()
        if (spent := usage.input_tokens + usage.output_tokens) >= budget:
            raise TokenLimitError(f"The model gave no final answer in {spent} tokens, with a budget of {budget}")

    async def _ask(self) -> Move:
        on_draft = (lambda draft: self._tell(DraftEvent(draft))) if self._listener else None
        window = replace(self._window, current=self._entry.exchange)
        while True:
            try:
                return await self._setup.model.ask(window, on_usage=self._usages.append, on_draft=on_draft)
            except Exception as error:
                if (narrower := window.narrowed_after(error)) is None:
                    raise
                self._log.warning("The provider refused the conversation, so less of it is sent: %s", error)
                self._is_shortened |= len(narrower.earlier) < len(window.earlier)
                self._window = window = narrower

    def _start(self, records: list[CallRecord], exchange: Exchange) -> None:
        exchange.steps.append(records)
        self._note_lookback(exchange)

    def _finish(self, answer: Any, exchange: Exchange) -> None:
        exchange.answer, exchange.is_answered = answer, True
        self._note_lookback(exchange)

    def _note_lookback(self, exchange: Exchange) -> None:
        """Spare later requests the refusals by which this one found what fits."""
        if self._is_shortened and len(self._window.earlier) < self._setup.max_history:
            exchange.lookback = len(self._window.earlier)

    async def _carry_out(self, decisions: Mapping[str, bool]) -> bool:
        """Run or decline pending calls. Return True if they were the last, so that just one process asks the model."""
        claimed = await claim(self._entry, decisions)
        were_the_last = not self._entry.exchange.pending
        jobs = [partial(self._run_approved if decisions[call.id] else self._decline, call) for call in claimed]
        return await self._run_all(jobs) and were_the_last

    async def _run_all(self, jobs: Sequence[Callable[[], Awaitable[ActionResponseModel | None]]]) -> bool:
        """Return whether every call has ended."""
        results = await side_by_side(jobs, self._setup.toolbox._max_concurrency or 1)
        self._results += filter(None, results)
        if self._failed_save:
            raise self._failed_save
        return all(results)

    async def _run_approved(self, record: CallRecord) -> ActionResponseModel | None:
        return await self._run(record, Call(record.function, record.spelled, record.id), approved=record.pending)

    async def _decline(self, record: CallRecord) -> ActionResponseModel:
        result = ActionResponseModel(function=record.function, arguments=record.arguments, error=DECLINED, id=record.id)
        self._tell(CallEvent(record.as_request()))
        self._tell(ResultEvent(record.as_request(), result))
        return result

    async def _run(self, record: CallRecord, call: Call, approved: Any = None) -> ActionResponseModel | None:
        """Return None if the call has to wait for approval."""
        request = record.as_request()
        self._tell(CallEvent(request))
        result = await self._setup.toolbox._run_call(call, self._request, approved)
        if result.error == failures.not_approved(result.function):
            # An approved call comes back if its arguments now validate differently. That takes a new approval.
            new_id = record.id if approved is None else self._entry.exchange.new_call_id()
            self._entry.keep()
            await self._save(partial(_hold, record.id, new_id, result.arguments))
            return None
        outcome = await in_thread(partial(outcome_of, result, self._setup.max_result_length))
        await self._save(lambda exchange: exchange.call(record.id).end(outcome))
        self._tell(ResultEvent(request, result))
        return result

    async def _save(self, change: Callable[[Exchange], None]) -> None:
        """Keep a failure for later, since raising it now would cancel the step's other tools half way."""
        try:
            await self._entry.update(change)
        except Exception as error:  # noqa: BLE001 (a store may be the user's code)
            self._failed_save = error

    def _tell(self, event: Event[Any]) -> None:
        if self._listener:
            self._listener(event)


def failed(request: OrchestratorRequest | None, error: Exception, details: Details) -> OrchestratorResponse:
    """Log an error, and return the standard error reply."""
    ((request and request.logger) or _log).error("The request got no answer", exc_info=error)
    return build_response(ERROR_REPLY, replace(details, error=error))


def _in_view(earlier: Sequence[Exchange], max_history: int) -> tuple[Exchange, ...]:
    lookback = earlier[-1].lookback if earlier else None
    count = max_history if lookback is None else min(max_history, lookback + 1)
    return tuple(earlier[-count:]) if count else ()


def _record_of(call: Call, call_id: str) -> CallRecord:
    return CallRecord(
        id=call_id,
        function=as_json_data(call.name),
        arguments=as_json_data(recorded_arguments(call)),
        given_id=as_json_data(call.id),
        spelled=call.arguments,
    )


def _hold(call_id: str, new_id: str, arguments: Any, exchange: Exchange) -> None:
    call = exchange.call(call_id)
    call.id, call.pending = new_id, arguments
