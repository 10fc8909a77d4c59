"""``Toolbox``: finds the tool for each call, and runs the calls in order."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.errors import DefinitionError, require_count
from atomic_schemas.fields import NonBlankText
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.reader import read_calls
from atomic_schemas.tools import failures
from atomic_schemas.tools.actions import ActionRequestModel, ActionResponseModel, response_to
from atomic_schemas.tools.approval import ApprovalRules, Held, with_rules
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.running import Terms, run_here, run_within
from atomic_schemas.tools.step_schema import AgentStep, Answer, build_step_schema
from atomic_schemas.tools.threads import run_blocking, side_by_side, wait_for
from atomic_schemas.tools.tool import Tool, as_tool, offered_by

if TYPE_CHECKING:
    from typing_extensions import TypeForm

_SECONDS_FOR_A_THREAD_TO_RETURN = 0.25


class Toolbox:
    """Tools that a model can call by name. A call that fails gives a result with an ``error``; nothing is raised.

    >>> def add(a: int, b: int) -> int:
    ...     "Add two numbers."
    ...     return a + b
    >>> Toolbox([add]).run({"tool": "add", "args": {"a": 1, "b": "2"}}).output
    3

    Args:
        tools: Typed functions, ``BaseTool`` instances, agents, pipelines, orchestrators, or another toolbox's tools.
        timeout: Seconds that one call may take.
        max_concurrency: Declares that the calls of one reply are independent, and lets this many run at a time. Without
            it they run in order, and none runs after one that did not succeed.
        needs_approval: The names of the tools that wait for a person, or a mapping of each name to a predicate on the
            tool's validated arguments. An ``Orchestrator`` asks for the approval; a toolbox alone refuses the call.
        hide_exceptions: With False, the model is told the text of a tool's exception, and not only its type.

    Raises:
        DefinitionError: Two tools have one name, or a tool cannot be described to a model.
    """

    def __init__(
        self,
        tools: Iterable[object],
        *,
        timeout: float | None = None,
        max_concurrency: int | None = None,
        needs_approval: ApprovalRules = (),
        hide_exceptions: bool = True,
    ) -> None:
        if not isinstance(tools, Iterable) or isinstance(tools, str):
            raise DefinitionError(f"A Toolbox takes a list of tools, not a {type(tools).__name__}")
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise DefinitionError(f"timeout must be a positive number of seconds or None, not {timeout!r}")
        if max_concurrency is not None:
            require_count("max_concurrency", max_concurrency, least=1)
        self._timeout = timeout
        self._max_concurrency = max_concurrency
        self._hide_exceptions = hide_exceptions
        self._by_name: dict[str, Tool] = {}
        for tool in map(as_tool, tools):
            if tool.name in self._by_name:
                raise DefinitionError(
                    f"Two tools are named {tool.name}. Rename a function, or set BaseToolConfig(title=...)"
                )
            self._by_name[tool.name] = tool
        self._by_name = with_rules(self._by_name, needs_approval)
        self._offered = offered_by(self.tools)

    def __repr__(self) -> str:
        return f"Toolbox([{', '.join(self._by_name)}])"

    @property
    def tools(self) -> tuple[Tool, ...]:
        """The tools, in the order given."""
        return tuple(self._by_name.values())

    def step_schema(self, answer: TypeForm[Answer] = NonBlankText) -> type[AgentStep[Answer]]:  # type: ignore[assignment]
        """Return a new output schema for an agent, whose instances hold either ``calls`` or an ``answer``.

        Raises:
            DefinitionError: ``answer`` is not a type, or has no JSON form.
        """
        return build_step_schema(self.tools, answer)

    def run(self, call: object, *, request: OrchestratorRequest | None = None) -> ActionResponseModel:
        """Run one call, in any spelling or as a tool's input. ``request`` goes to a tool that asks for it."""
        return self._run_calls([self._only_call(call)], request)[0]

    async def run_async(self, call: object, *, request: OrchestratorRequest | None = None) -> ActionResponseModel:
        """Do as ``run`` does without blocking the event loop."""
        return await self._run_call(self._only_call(call), request)

    def run_all(self, calls: object, *, request: OrchestratorRequest | None = None) -> list[ActionResponseModel]:
        """Run the calls of a list, a step, a provider's response or text. The results are in the calls' order."""
        return self._run_calls(self._calls_in(calls), request)

    async def run_all_async(
        self, calls: object, *, request: OrchestratorRequest | None = None
    ) -> list[ActionResponseModel]:
        """Do as ``run_all`` does without blocking the event loop."""
        return await self._run_each(self._calls_in(calls), partial(self._run_call, request=request))

    def _run_calls(self, calls: list[Call], request: OrchestratorRequest | None) -> list[ActionResponseModel]:
        can_overlap = len(calls) > 1 and (self._max_concurrency or 1) > 1
        if can_overlap or self._timeout is not None:
            return wait_for(self._run_each(calls, partial(self._run_call, request=request)))
        # Some tools, such as one that holds an SQLite connection, work only in the thread that made them.
        return run_blocking(self._run_each(calls, partial(self._run_here, request=request)))

    async def _run_each(
        self, calls: list[Call], run: Callable[[Call], Awaitable[ActionResponseModel]]
    ) -> list[ActionResponseModel]:
        if self._max_concurrency:
            return await side_by_side([partial(run, call) for call in calls], self._max_concurrency)
        results: list[ActionResponseModel] = []
        for call in calls:
            if results and results[-1].error:
                results.append(response_to(call, self._refusal(call) or failures.not_run(call.name)))
            else:
                results.append(await run(call))
        return results

    async def _run_here(self, call: Call, request: OrchestratorRequest | None) -> ActionResponseModel:
        if refusal := self._refusal(call):
            return response_to(call, refusal)
        tool, terms = self._by_name[call.name], Terms(request, self._hide_exceptions)
        return _result(call, tool, run_here(tool, call.arguments, terms), terms)

    async def _run_call(
        self,
        call: Call,
        request: OrchestratorRequest | None,
        approved: Mapping[str, Any] | None = None,
        if_cancelled: Callable[[ActionResponseModel], Awaitable[None]] | None = None,
    ) -> ActionResponseModel:
        """An orchestrator comes in here, since it alone can give an approval, or keep a result when cancelled."""
        if refusal := self._refusal(call):
            return response_to(call, refusal)
        tool, terms = self._by_name[call.name], Terms(request, self._hide_exceptions, approved)
        try:
            return _result(call, tool, await run_within(tool, call.arguments, terms, self._timeout), terms)
        except asyncio.CancelledError:
            if if_cancelled:
                await asyncio.wait([asyncio.wrap_future(terms.outcome)], timeout=_SECONDS_FOR_A_THREAD_TO_RETURN)
                if terms.outcome.done():
                    await if_cancelled(_result(call, tool, terms.outcome.result(), terms))
            raise

    def _calls_in(self, content: object) -> list[Call]:
        """An instance of a tool's input schema, such as a router gives, is a call of that tool."""
        if names := self._takers(content):
            fault = f"{' and '.join(names)} both take a {type(content).__name__}; name the tool"
            return [Call(names[0], content) if len(names) == 1 else Call().refused("ambiguous", fault)]
        if isinstance(content, list | tuple) and any(map(self._takers, content)):
            return [self._only_call(each) for each in content]
        return read_calls(content, self._offered)

    def _takers(self, value: object) -> list[str]:
        is_call = isinstance(value, ActionRequestModel)
        return [tool.name for tool in self.tools if type(value) is tool.input_schema and not is_call]

    def _only_call(self, content: object) -> Call:
        calls = self._calls_in(content)
        if len(calls) > 1 and not all(call.is_cut_off for call in calls):
            return Call().refused("ambiguous", f"There are {len(calls)} calls where one is wanted")
        return calls[0] if calls else Call().refused("no_answer", "There is no tool call in it")

    def _refusal(self, call: Call) -> ToolErrorSchema | None:
        if call.fault:
            return failures.unreadable_call(call.fault)
        return None if call.name in self._by_name else failures.unknown_tool(call.name, self._by_name)


def as_toolbox(tools: Toolbox | Iterable[object]) -> Toolbox:
    return tools if isinstance(tools, Toolbox) else Toolbox(tools)


def _result(call: Call, tool: Tool, outcome: Any, terms: Terms) -> ActionResponseModel:
    if not isinstance(outcome, Held):
        return response_to(call, outcome, terms.repairs, tool._output.serializer)
    # What a person is asked about is what the tool would get, and not how the model spelt it.
    held = response_to(call, failures.not_approved(call.name), terms.repairs)
    return held.model_copy(update={"arguments": outcome.arguments})
