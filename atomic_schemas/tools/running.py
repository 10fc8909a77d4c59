"""Runs one tool on one call's arguments. Every failure becomes a ``ToolErrorSchema``; cancellation passes through."""

import asyncio
import inspect
import json
import logging
from collections.abc import Awaitable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic import BaseModel, RootModel

from atomic_schemas.base.callables import is_async
from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Record, descendants, shape_of
from atomic_schemas.sources.scope import unchecked
from atomic_schemas.tools import failures
from atomic_schemas.tools.actions import ActionResponseModel, parse_arguments, response_to
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.threads import in_thread, wait_for
from atomic_schemas.tools.tool import Tool, checked_output

_log = logging.getLogger("atomic_schemas.tools")

# A tool that wraps a command-line program may call sys.exit, which must not end the agent.
_TOOL_FAILURES = (Exception, SystemExit)


@dataclass(frozen=True, slots=True)
class Attempt:
    """One call of one tool.

    Attributes:
        approved: The validated arguments that a person has agreed to, if one has.
        ended: Is set as soon as the tool ends, since a cancellation may overtake what is on its way to the caller.
    """

    tool: Tool
    call: Call
    request: OrchestratorRequest | None
    hide_exceptions: bool
    approved: Mapping[str, Any] | None = None
    ended: Future[ActionResponseModel] = field(default_factory=Future)
    _repairs: list[Repair] = field(default_factory=list)

    def run_here(self) -> ActionResponseModel:
        """Run it in the caller's own thread."""
        started = self._start()
        return started if isinstance(started, ActionResponseModel) else wait_for(self._finish(started))

    async def run_within(self, seconds: float | None) -> ActionResponseModel:
        """Run it without blocking the event loop."""
        try:
            async with asyncio.timeout(seconds):
                started = self._start() if is_async(self.tool.function) else await in_thread(self._start)
                return started if isinstance(started, ActionResponseModel) else await self._finish(started)
        except TimeoutError:
            _log.warning("The tool %s gave no result within %s seconds", self.tool.name, seconds)
            return self._response(failures.worded("timeout", self.tool.name, seconds or 0))

    def _start(self) -> ActionResponseModel | Awaitable[Any]:
        """Return the result, or what an async tool left to await. The schema's validators are the user's code too."""
        tool = self.tool
        if tool.caller and not isinstance(self.request, tool.caller.accepts):
            return self._response(failures.worded("no_caller", tool.name))
        try:
            # Approved arguments were checked against their sources when the call was held.
            with nullcontext() if self.approved is None else unchecked():
                parsed = parse_arguments(self.call.arguments, tool)
            if not parsed.ok:
                return self._response(failures.not_parsed("invalid_arguments", tool.name, parsed.error))
            self._repairs.extend(parsed.repairs)
            if withheld := self._withheld(parsed.value):
                return withheld
            returned = tool.function(parsed.value, **({tool.caller.name: self.request} if tool.caller else {}))
        except (*_TOOL_FAILURES, asyncio.CancelledError) as error:
            # Nothing is awaited here, so a cancellation is the tool's own.
            return self._fail(error)
        return returned if inspect.isawaitable(returned) else self._end(_checked_outcome(tool, returned))

    def _withheld(self, arguments: BaseModel) -> ActionResponseModel | None:
        """Return None if the call may run."""
        name, rule = self.tool.name, self.tool.needs_approval
        try:
            if self.approved is None and (rule(arguments) if callable(rule) else rule) is False:
                return None
            # What a person is asked about is what the tool would get, and not how the model spelt it.
            shown = json.loads(arguments.model_dump_json(by_alias=True, exclude=_made_anew(arguments)))
        except (*_TOOL_FAILURES, asyncio.CancelledError) as error:
            _log.exception("The check of whether the tool %s needs approval failed", name)
            return self._response(failures.raised("approval_failed", name, error, hide_text=self.hide_exceptions))
        if _comparable(shown) == _comparable(self.approved):
            return None
        return self._response(failures.not_approved(name)).model_copy(update={"arguments": shown})

    async def _finish(self, pending: Awaitable[Any]) -> ActionResponseModel:
        """The tool gets a task of its own, so that its own cancellation can be told from the caller's."""
        caller = cast(asyncio.Task[Any], asyncio.current_task())
        requests_before = caller.cancelling()
        try:
            return await asyncio.create_task(self._result_of(pending))
        except asyncio.CancelledError as error:
            if caller.cancelling() > requests_before:
                raise
            return self.ended.result() if self.ended.done() else self._fail(error)
        finally:
            # Python would warn of one that was cancelled before it began.
            if inspect.iscoroutine(pending):
                pending.close()

    async def _result_of(self, pending: Awaitable[Any]) -> ActionResponseModel:
        try:
            returned = await pending
        except _TOOL_FAILURES as error:
            return self._fail(error)
        return self._end(_checked_outcome(self.tool, returned))

    def _fail(self, error: BaseException) -> ActionResponseModel:
        _log.error("The tool %s failed", self.tool.name, exc_info=error)
        return self._end(failures.raised("tool_failed", self.tool.name, error, hide_text=self.hide_exceptions))

    def _end(self, outcome: Any) -> ActionResponseModel:
        self.ended.set_result(self._response(outcome))
        return self.ended.result()

    def _response(self, outcome: Any) -> ActionResponseModel:
        return response_to(self.call, outcome, self._repairs, self.tool._output.as_data)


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


def _made_anew(value: Any) -> dict[Any, Any]:
    """Return the places of defaults that differ each time, such as a new UUID, which no approval could ever match."""
    places: dict[Any, Any] = {key: inner for key, member in members_in(value).items() if (inner := _made_anew(member))}
    if not isinstance(value, BaseModel):
        return places
    for name, info in type(value).model_fields.items():
        is_made = info.default_factory and name not in value.model_fields_set
        if is_made and info.get_default(call_default_factory=True, validated_data=vars(value)) != getattr(value, name):
            places[name] = True
    return places.get("root", {}) if isinstance(value, RootModel) else places


def _comparable(data: Any) -> Any:
    """Both sides come from one call, so the order of a list differs only for a set that another process dumped."""
    if isinstance(data, list):
        return sorted(map(_comparable, data), key=repr)
    if isinstance(data, Mapping):
        return {key: _comparable(item) for key, item in data.items()}
    return repr(data)
