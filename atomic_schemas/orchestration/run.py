"""The work on one request: ask the model, run its calls, and save each thing before anything depends on it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from atomic_schemas.errors import require_count
from atomic_schemas.orchestration.conversations import Entry, Refusals, claim
from atomic_schemas.orchestration.errors import ApprovalError, StepLimitError, TokenLimitError
from atomic_schemas.orchestration.exchanges import CallRecord, Exchange
from atomic_schemas.orchestration.model import Model
from atomic_schemas.orchestration.moves import Move
from atomic_schemas.orchestration.prompt import Window
from atomic_schemas.orchestration.response import (
    ERROR_REPLY,
    Details,
    DraftEvent,
    Listener,
    OrchestratorResponse,
    as_json_data,
    build_response,
)
from atomic_schemas.orchestration.step import Step
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.providers import Usage, total_usage
from atomic_schemas.tools import ActionResponseModel, Toolbox
from atomic_schemas.tools.actions import recorded_arguments
from atomic_schemas.tools.caller import OrchestratorRequest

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
        self._window = _window_on(earlier, entry.exchange, setup.max_history)
        self._is_shortened = bool(earlier) and earlier[-1].lookback is not None
        self._results: list[ActionResponseModel] = []
        self._usages: list[Usage | None] = []

    async def respond(self, refusals: Refusals | None = None) -> OrchestratorResponse:
        """Act on a person's decisions, if there are any, and go on. A failure gives the standard error reply."""
        try:
            goes_on = refusals is None or await self._carry_out(refusals)
            final = await self._converse() if goes_on else None
            if final is None and self._entry.is_forgotten:
                raise ApprovalError("The conversation was forgotten, so its call cannot wait for approval")
        except Exception as error:  # noqa: BLE001 (each provider's SDK has exceptions of its own)
            return failed(self._request, error, self._details())
        return build_response(final and final.answer, replace(self._details(), is_waiting=final is None))

    def _details(self) -> Details:
        pending = tuple(self._entry.pending)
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
            if not await self._run_step(records, move.calls, {}):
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
        """If the provider rejects the request, send less of the conversation. Failing that, raise its first error."""
        window = replace(self._window, current=self._entry.exchange)
        try:
            return await self._ask_with(window)
        except Exception as first:
            for narrower in window.narrowed_after(first):
                self._log.warning("The provider refused the conversation, so less of it is sent: %s", first)
                try:
                    return await self._ask_with(narrower)
                except Exception as error:
                    if not window.narrowed_after(error):
                        raise
            raise

    async def _ask_with(self, window: Window) -> Move:
        listener = self._listener
        on_draft = (lambda draft: listener(DraftEvent(draft))) if listener else None
        move = await self._setup.model.ask(window, on_usage=self._usages.append, on_draft=on_draft)
        self._is_shortened |= len(window.earlier) < len(self._window.earlier)
        self._window = window
        return move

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

    async def _carry_out(self, refusals: Refusals) -> bool:
        """Run or decline pending calls. Return True if they were the last, so that just one process asks the model."""
        records = await claim(self._entry, refusals)
        were_the_last = not self._entry.exchange.pending
        calls = [Call(each.function, each.spelled) for each in records]
        goes_on = await self._run_step(records, calls, refusals) and were_the_last
        if goes_on and self._entry.is_alone:
            await self._entry.let_go()
        return goes_on

    async def _run_step(self, records: Sequence[CallRecord], calls: Sequence[Call], refusals: Refusals) -> bool:
        """Return whether every call has ended."""
        step = Step(self._setup.toolbox, self._request, self._entry, self._setup.max_result_length, self._listener)
        try:
            await step.run(records, calls, refusals)
        finally:
            self._results += (step.results[each.id] for each in records if each.id in step.results)
        return len(step.results) == len(records)


def failed(request: OrchestratorRequest | None, error: Exception, details: Details) -> OrchestratorResponse:
    """Log an error, and return the standard error reply."""
    ((request and request.logger) or _log).error("The request got no answer", exc_info=error)
    return build_response(ERROR_REPLY, replace(details, error=error))


def _window_on(earlier: Sequence[Exchange], current: Exchange, max_history: int) -> Window:
    lookback = earlier[-1].lookback if earlier else None
    count = max_history if lookback is None else min(max_history, lookback + 1)
    shown = tuple(earlier[-count:]) if count else ()
    return Window(shown, current, leaves_out=len(shown) < len(earlier) or (*shown, current)[0].has_earlier)


def _record_of(call: Call, call_id: str) -> CallRecord:
    return CallRecord(
        id=call_id,
        function=as_json_data(call.name),
        arguments=as_json_data(recorded_arguments(call)),
        given_id=as_json_data(call.id),
        spelled=call.arguments,
    )
