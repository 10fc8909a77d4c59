"""Runs one tool on one call's arguments. Every failure becomes a ``ToolErrorSchema``; cancellation passes through."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import BaseModel

from atomic_schemas.base.callables import is_async
from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Record, descendants, shape_of
from atomic_schemas.sources.scope import unchecked
from atomic_schemas.tools import failures
from atomic_schemas.tools.approval import Held, hold
from atomic_schemas.tools.arguments import parse_arguments
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.threads import in_thread, wait_for
from atomic_schemas.tools.tool import Tool, checked_output

_log = logging.getLogger("atomic_schemas.tools")

# A tool that wraps a command-line program may call sys.exit, which must not end the agent.
_TOOL_FAILURES = (Exception, SystemExit)


@dataclass(frozen=True, slots=True)
class Terms:
    """What a call runs under, beside its arguments.

    Attributes:
        approved: The validated arguments that a person has agreed to, if one has.
        repairs: Filled in with those that the arguments take, whatever then comes of the call.
        outcome: Is set as soon as the tool ends, since a cancellation may overtake what is on its way to the caller.
    """

    request: OrchestratorRequest | None
    hide_exceptions: bool
    approved: Mapping[str, Any] | None = None
    repairs: list[Repair] = field(default_factory=list)
    outcome: Future[Any] = field(default_factory=Future)

    def ended[T](self, outcome: T) -> T:
        self.outcome.set_result(outcome)
        return outcome


def run_here(tool: Tool, arguments: Any, terms: Terms) -> Any:
    """Return the tool's output, a ``ToolErrorSchema`` or ``Held``, from the caller's own thread."""
    outcome = _parse_and_call(tool, arguments, terms)
    return wait_for(_awaited_outcome(tool, outcome, terms)) if inspect.isawaitable(outcome) else outcome


async def run_within(tool: Tool, arguments: Any, terms: Terms, seconds: float | None) -> Any:
    """Return the tool's output, a ``ToolErrorSchema`` or ``Held``, without blocking the loop."""
    try:
        async with asyncio.timeout(seconds):
            start = partial(_parse_and_call, tool, arguments, terms)
            outcome = start() if is_async(tool.function) else await in_thread(start)
            return await _awaited_outcome(tool, outcome, terms) if inspect.isawaitable(outcome) else outcome
    except TimeoutError:
        _log.warning("The tool %s gave no result within %s seconds", tool.name, seconds)
        return failures.timed_out(tool.name, seconds or 0)


def _parse_and_call(tool: Tool, arguments: Any, terms: Terms) -> Any:
    """Return the outcome, or what an async tool left to await. The schema's validators are the user's code too."""
    if tool.caller and not isinstance(terms.request, tool.caller.accepts):
        return failures.no_caller(tool.name)
    try:
        # Approved arguments were checked against their sources when the call was held.
        with nullcontext() if terms.approved is None else unchecked():
            parsed = parse_arguments(arguments, tool)
        if not parsed.ok:
            return failures.bad_arguments(tool.name, parsed.error)
        terms.repairs.extend(parsed.repairs)
        if withheld := _withheld(tool, parsed.value, terms):
            return withheld
        returned = tool.function(parsed.value, **({tool.caller.name: terms.request} if tool.caller else {}))
    except (*_TOOL_FAILURES, asyncio.CancelledError) as error:
        # Nothing is awaited here, so a cancellation is the tool's own.
        return _logged_failure(tool, error, terms)
    return returned if inspect.isawaitable(returned) else terms.ended(_checked_outcome(tool, returned))


def _withheld(tool: Tool, arguments: BaseModel, terms: Terms) -> Held | ToolErrorSchema | None:
    """Return None if the call may run."""
    try:
        return hold(tool, arguments, terms.approved)
    except (*_TOOL_FAILURES, asyncio.CancelledError) as error:
        _log.exception("The check of whether the tool %s needs approval failed", tool.name)
        return failures.approval_failed(tool.name, error, hide_text=terms.hide_exceptions)


async def _awaited_outcome(tool: Tool, pending: Awaitable[Any], terms: Terms) -> Any:
    """The tool gets a task of its own, so that its own cancellation can be told from the caller's."""
    requests_before = _cancellation_requests()
    try:
        return await asyncio.create_task(_outcome_of(tool, pending, terms))
    except asyncio.CancelledError as error:
        if _cancellation_requests() > requests_before:
            raise
        return _logged_failure(tool, error, terms)
    finally:
        # Python would warn of one that was cancelled before it began.
        if inspect.iscoroutine(pending):
            pending.close()


def _cancellation_requests() -> int:
    task = asyncio.current_task()
    return task.cancelling() if task else 0


async def _outcome_of(tool: Tool, pending: Awaitable[Any], terms: Terms) -> Any:
    try:
        returned = await pending
    except _TOOL_FAILURES as error:
        return _logged_failure(tool, error, terms)
    return terms.ended(_checked_outcome(tool, returned))


def _checked_outcome(tool: Tool, returned: Any) -> Any:
    try:
        output = failures.error_in(returned) or checked_output(tool, returned)
    except Exception:  # noqa: BLE001 (the schema's validators are the user's code)
        _log.exception("The result of the tool %s does not fit its output schema", tool.name)
        return failures.wrong_output(tool.name)
    # Plain data, too, can turn out to be a failure.
    error = failures.error_in(output)
    return _as_declared(error, tool) if error else output


def _as_declared(error: ToolErrorSchema, tool: Tool) -> ToolErrorSchema:
    """The model is sent the fields that a subclass adds only if the tool's output type names that subclass."""
    declared = (each.origin() for each in descendants(shape_of(tool.output_schema)) if isinstance(each, Record))
    sent = error if type(error) in declared else ToolErrorSchema.model_construct(error=error.error, code=error.code)
    return sent.model_copy(update={"code": error.code or "tool_failed"})


def _logged_failure(tool: Tool, error: BaseException, terms: Terms) -> ToolErrorSchema:
    _log.error("The tool %s failed", tool.name, exc_info=error)
    return terms.ended(failures.raised(tool.name, error, hide_text=terms.hide_exceptions))
