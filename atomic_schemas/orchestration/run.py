"""The work on one request: ask the model, run its calls, and save each thing before anything depends on it."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.context_vars import setting
from atomic_schemas.errors import require_count
from atomic_schemas.orchestration.conversations import Entry, Refusals, claim, uninterrupted
from atomic_schemas.orchestration.exchanges import CallOutcome, CallRecord, Exchange, failure
from atomic_schemas.orchestration.model import Model, Move
from atomic_schemas.orchestration.prompt import Window, may_be_from
from atomic_schemas.orchestration.request import split_attachments
from atomic_schemas.orchestration.response import (
    ERROR_REPLY,
    ApprovalError,
    CallEvent,
    Details,
    DraftEvent,
    Event,
    Listener,
    OrchestratorResponse,
    ResultEvent,
    StepLimitError,
    TokenLimitError,
    as_json_data,
    build_response,
    provider_reply,
)
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.providers.reply import Reply, Usage, total_usage
from atomic_schemas.tools import failures
from atomic_schemas.tools.actions import ActionResponseModel, recorded_arguments, response_to
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.parts import inner_answers, report_answer
from atomic_schemas.tools.threads import in_thread, side_by_side
from atomic_schemas.tools.toolbox import Toolbox

# A save writes the whole exchange, so one for each call of a huge step would take quadratic time.
_MAX_SAVES = 32

_log = logging.getLogger("atomic_schemas.orchestration")


@dataclass(frozen=True, slots=True)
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
        earlier: Sequence[Entry],
        listener: Listener | None,
    ) -> None:
        self.setup = setup
        self.request = request
        self.entry = entry
        self._listener = listener
        self._log = request.logger or _log
        shown = tuple(each.exchange for each in earlier[-setup.max_history :]) if setup.max_history else ()
        leaves_out = len(shown) < len(earlier) or (*shown, entry.exchange)[0].has_earlier
        self._window = Window(shown, entry.exchange, leaves_out)
        self._draft: Any = None
        self._results: list[ActionResponseModel] = []
        self._usages: list[Usage | None] = []

    async def respond(self, refusals: Refusals | None = None) -> OrchestratorResponse:
        """Act on a person's decisions, if there are any, and go on. A failure gives the standard error reply."""
        final = None
        try:
            goes_on = refusals is None or await self._carry_out(refusals)
            final = await self._converse() if goes_on else None
            if final is None and self.entry.is_forgotten:
                raise ApprovalError("The conversation was forgotten, so its call cannot wait for approval")
        except Exception as error:  # noqa: BLE001 (each provider's SDK has exceptions of its own)
            return failed(self.request, error, self._details())
        finally:
            response = build_response(final and final.answer, replace(self._details(), is_waiting=final is None))
            # If a tool asked for this work, its caller pays for it, however it ended.
            report_answer(response)
        return response

    def tell(self, event: Event[Any]) -> None:
        if self._listener:
            self._listener(event)

    def count_agents(self, answers: Iterable[Any]) -> None:
        for answer in answers:
            costed = answer if isinstance(answer, OrchestratorResponse) else _reply_behind(answer)
            if costed:
                self._usages.append(costed.usage)

    def _details(self) -> Details:
        return Details(tuple(self._results), pending=tuple(self.entry.pending), usage=total_usage(self._usages))

    async def _converse(self) -> Move | None:
        """Return the move that holds the final answer, or None if a call waits for approval."""
        for _ in range(self.setup.max_steps):
            self._require_tokens()
            move = await self._ask()
            if not move.calls:
                await self.entry.update(partial(Exchange.finish, answer=as_json_data(move.answer)))
                return move
            if not await self._start(move.calls):
                return None
        raise StepLimitError(f"The model gave no final answer in {self.setup.max_steps} steps")

    def _require_tokens(self) -> None:
        if (budget := self.setup.token_budget) is None:
            return
        if None in self._usages:
            self._log.warning("The provider did not report its usage, so the token budget misses that reply")
        usage = total_usage(self._usages) or Usage()
        if (spent := usage.input_tokens + usage.output_tokens) >= budget:
            raise TokenLimitError(f"The model gave no final answer in {spent} tokens, with a budget of {budget}")

    async def _ask(self) -> Move:
        """If the provider rejects the request, send less of the conversation. Failing that, raise its first error."""
        window, errors = replace(self._window, current=self.entry.exchange), []
        on_draft = self._show if self._listener else None
        while True:
            try:
                move = await self.setup.model.ask(window, on_usage=self._usages.append, on_draft=on_draft)
            except Exception as error:  # noqa: BLE001 (each provider's SDK has exceptions of its own)
                errors.append(error)
                if (narrower := window.narrowed_after(error)) is None:
                    raise errors[0]  # noqa: B904 (its cause is the provider's own error)
                self._log.warning("The provider refused the conversation, so less of it is sent: %s", error)
                window = narrower
            else:
                self._window, self._draft = window, None
                return move

    def _show(self, draft: Any) -> None:
        if draft not in (None, "", self._draft):
            self._draft = draft
            self.tell(DraftEvent(draft))

    async def _start(self, calls: Sequence[Call]) -> bool:
        """Run the calls of a new step, and return whether every one has ended."""
        records = [
            CallRecord(
                id=self.entry.exchange.new_call_id(),
                function=as_json_data(call.name),
                arguments=as_json_data(recorded_arguments(call)),
                given_id=as_json_data(call.id),
                spelled=call.arguments,
            )
            for call in calls
        ]
        # From here on the store says that they may have taken effect, whatever happens to this process.
        await self.entry.update(lambda exchange: exchange.steps.append(records))
        return await _Step(self, records, calls).run({}, self._results)

    async def _carry_out(self, refusals: Refusals) -> bool:
        """Run or decline pending calls. Return True if they were the last, so that just one process asks the model."""
        records = await claim(self.entry, refusals)
        were_the_last = not self.entry.exchange.pending
        calls = [Call(each.function, each.spelled) for each in records]
        goes_on = await _Step(self, records, calls).run(refusals, self._results) and were_the_last
        if goes_on and self.entry.conversation.is_alone:
            await self.entry.let_go()
        return goes_on


def _reply_behind(answer: Any) -> Reply | None:
    """instructor leaves the provider's response on each of its results, an AtomicAgent's among them."""
    return provider_reply(getattr(answer, "_raw_response", None))


class _Step:
    """Calls that the store shows as started. However the step ends, it leaves there what became of each.

    They run in order, unless the toolbox says that they are independent.
    """

    def __init__(self, run: Run, records: Sequence[CallRecord], calls: Sequence[Call]) -> None:
        self._run = run
        self._toolbox = run.setup.toolbox
        self._per_save = math.ceil(len(records) / _MAX_SAVES)
        self._unstarted = {
            each.id: (each, replace(call, id=each.id)) for each, call in zip(records, calls, strict=True)
        }
        self._held: dict[str, CallRecord] = {}
        self._unsaved: dict[str, CallRecord] = {}
        self._ended: dict[str, ActionResponseModel] = {}
        self._is_halted = False
        self._failed_save: Exception | None = None

    async def run(self, refusals: Refusals, results: list[ActionResponseModel]) -> bool:
        """Add to ``results``, and return whether every call has ended. A store's error waits for the running calls."""
        ids = list(self._unstarted)
        jobs = [partial(self._call, each, refusals.get(each)) for each in ids]
        try:
            await side_by_side(jobs, self._toolbox._max_concurrency or 1)
        finally:
            await uninterrupted(self._close())
            results += (self._ended[each] for each in ids if each in self._ended)
        if self._failed_save:
            raise self._failed_save
        return len(self._ended) == len(ids)

    async def _call(self, call_id: str, refusal: ToolErrorSchema | None) -> None:
        if not refusal and (self._is_halted or self._failed_save):
            return
        record, call = self._unstarted.pop(call_id)
        self._run.tell(CallEvent(record.as_request()))
        answers: list[Any] = []
        if refusal:
            result = response_to(call, refusal)
        else:
            keep = partial(self._end, record, answers=answers)
            with setting(inner_answers, answers):
                result = await self._toolbox._run_call(call, self._run.request, record.pending, if_cancelled=keep)
        self._is_halted |= result.error is not None and self._toolbox._max_concurrency is None
        await uninterrupted(self._end(record, result, answers))
        if len(self._unsaved) >= self._per_save:
            await self._save()

    async def _end(self, record: CallRecord, result: ActionResponseModel, answers: Sequence[Any] = ()) -> None:
        if result.error == failures.not_approved(result.function):
            # An approved call comes back if its arguments now validate differently. That takes a new approval.
            new_id = record.id if record.pending is None else self._run.entry.exchange.new_call_id()
            self._held[record.id] = record.model_copy(
                update={"id": new_id, "pending": result.arguments, "outcome": None}
            )
            return
        # A tool may have run an agent by itself, and returned its answer.
        answers = answers or ([result.output] if _reply_behind(result.output) else [])
        outcome = await in_thread(lambda: _outcome_of(result, answers).cut(self._run.setup.max_result_length))
        self._run.count_agents(answers)
        self._unsaved[record.id] = record.model_copy()
        self._unsaved[record.id].end(outcome)
        self._ended[record.id] = result
        self._run.tell(ResultEvent(record.as_request(), result))

    async def _close(self) -> None:
        """Queue the calls behind one that is held, and report as not run all others that did not start."""
        # A call's fault is not stored, so one that was cut off would pass for whole when its turn came.
        for record, _ in takewhile(lambda each: self._held and not each[1].fault, list(self._unstarted.values())):
            self._unsaved[record.id] = record.model_copy(update={"outcome": failure(failures.not_run(record.function))})
            del self._unstarted[record.id]
        for record, call in self._unstarted.values():
            self._run.tell(CallEvent(record.as_request()))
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
            await self._run.entry.update(change)
        except Exception as error:  # noqa: BLE001 (a store may be the user's code)
            self._failed_save = error
            self._unsaved |= changed


def _outcome_of(result: ActionResponseModel, answers: Sequence[Any]) -> CallOutcome:
    """Return a result as plain data, so that the history stays as it was if a tool later changes its output."""
    if result.error:
        return failure(result.error)
    data = result.output_data
    value, attachments = split_attachments(result.output, as_json_data(data))
    is_generated = bool(answers) and may_be_from(answers, data)
    return CallOutcome(kind="output", value=value, is_generated=is_generated, attachments=attachments)


def failed(request: OrchestratorRequest | None, error: Exception, details: Details) -> OrchestratorResponse:
    """Log an error, and return the standard error reply."""
    ((request and request.logger) or _log).error("The request got no answer", exc_info=error)
    return build_response(ERROR_REPLY, replace(details, error=error))
