"""``Toolbox``: finds the tool for each call, and runs the calls in order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from typing_extensions import TypeForm

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.display import did_you_mean
from atomic_schemas.errors import DefinitionError, require_count
from atomic_schemas.fields import NonBlankText
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.reader import read_calls
from atomic_schemas.tools import failures
from atomic_schemas.tools.actions import ActionRequestModel, ActionResponseModel, response_to
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.running import Attempt
from atomic_schemas.tools.step_schema import AgentStep, Answer, build_step_schema
from atomic_schemas.tools.threads import run_blocking, side_by_side, wait_for
from atomic_schemas.tools.tool import Tool, UnlistedTool, as_tool, listed, offered_by

type ApprovalRules = Iterable[str] | Mapping[str, bool | Callable[[Any], object]]

_log = logging.getLogger("atomic_schemas.tools")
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
        max_concurrency: Above 1, declares that the calls of one reply are independent, and lets this many run at a
            time. Otherwise they run in order, and none runs after one that did not succeed.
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
        self._max_concurrency = None if max_concurrency == 1 else max_concurrency
        self._hide_exceptions = hide_exceptions
        self._by_name: dict[str, Tool | UnlistedTool] = {}
        for tool in map(as_tool, tools):
            if tool.name in self._by_name:
                raise DefinitionError(
                    f"Two tools are named {tool.name}. Rename a function, or set BaseToolConfig(title=...)"
                )
            self._by_name[tool.name] = tool
        self._guard(needs_approval)
        self._stand_ins: dict[type, str] = {tool.stand_in: tool.name for tool in self._unlisted}
        self._offered = offered_by(self.tools)

    def __repr__(self) -> str:
        return f"Toolbox([{', '.join(self._by_name)}])"

    @property
    def tools(self) -> tuple[Tool, ...]:
        """The tools, in the order given."""
        if self._unlisted and not any(tool.server.is_blocked for tool in self._unlisted):
            wait_for(self._list_tools())
        return cast(tuple[Tool, ...], tuple(self._by_name.values()))

    def step_schema(self, answer: TypeForm[Answer] = NonBlankText) -> type[AgentStep[Answer]]:  # type: ignore[assignment]
        """Return a new output schema for an agent, whose instances hold either ``calls`` or an ``answer``.

        Raises:
            DefinitionError: ``answer`` is not a type, or has no JSON form.
        """
        return build_step_schema(self.tools, answer)

    def run(self, call: object, *, request: OrchestratorRequest | None = None) -> ActionResponseModel:
        """Run one call, in any spelling or as a tool's input. ``request`` goes to a tool that asks for it."""
        return self._run_blocking(lambda: [self._only_call(call)], request)[0]

    async def run_async(self, call: object, *, request: OrchestratorRequest | None = None) -> ActionResponseModel:
        """Do as ``run`` does without blocking the event loop."""
        await self._prepare()
        return await self._run_call(self._only_call(call), request)

    def run_all(self, calls: object, *, request: OrchestratorRequest | None = None) -> list[ActionResponseModel]:
        """Run the calls of a list, a step, a provider's response or text. The results are in the calls' order."""
        return self._run_blocking(lambda: self._calls_in(calls), request)

    async def run_all_async(
        self, calls: object, *, request: OrchestratorRequest | None = None
    ) -> list[ActionResponseModel]:
        """Do as ``run_all`` does without blocking the event loop."""
        await self._prepare()
        return await self._run_each(self._calls_in(calls), partial(self._run_call, request=request))

    def _guard(self, rules: ApprovalRules) -> None:
        """Give the tools their rules. Raises ``DefinitionError``: a misspelt name would guard nothing."""
        if not isinstance(rules, Iterable) or isinstance(rules, str):
            raise DefinitionError("needs_approval takes a list of tools' names, or a mapping of names to predicates")
        for name, rule in rules.items() if isinstance(rules, Mapping) else ((name, True) for name in rules):
            if not (isinstance(name, str) and name in self._by_name):
                hint = did_you_mean(name, self._by_name) if isinstance(name, str) else ""
                raise DefinitionError(f"needs_approval has {name!r}, which is not the name of a tool{hint}")
            self._by_name[name] = replace(self._by_name[name], needs_approval=rule)

    @property
    def _unlisted(self) -> list[UnlistedTool]:
        return [tool for tool in self._by_name.values() if isinstance(tool, UnlistedTool)]

    async def _list_tools(self) -> None:
        """Ask MCP servers for their tools' schemas. Inside a session's event loop, this has to wait for first use."""
        if tools := await listed(self._unlisted):
            self._by_name.update({tool.name: tool for tool in tools})
            self._offered = offered_by(self._by_name.values())

    async def _prepare(self) -> None:
        """A server that cannot be asked costs only the calls of MCP tools."""
        try:
            await self._list_tools()
        except DefinitionError:
            raise
        except Exception:  # noqa: BLE001 (each transport has exceptions of its own)
            _log.exception("An MCP server could not be asked for its tools")

    def _run_blocking(
        self, read: Callable[[], list[Call]], request: OrchestratorRequest | None
    ) -> list[ActionResponseModel]:
        if self._unlisted:
            wait_for(self._prepare())
        calls = read()
        if (self._max_concurrency and len(calls) > 1) or self._timeout is not None:
            return wait_for(self._run_each(calls, partial(self._run_call, request=request)))
        # Some tools, such as one that holds an SQLite connection, work only in the thread that made them.
        return run_blocking(self._run_each(calls, partial(self._run_call, request=request, is_blocking=True)))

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

    async def _run_call(
        self,
        call: Call,
        request: OrchestratorRequest | None,
        approved: Mapping[str, Any] | None = None,
        if_cancelled: Callable[[ActionResponseModel], Awaitable[None]] | None = None,
        *,
        is_blocking: bool = False,
    ) -> ActionResponseModel:
        """An orchestrator comes in here, since it alone can give an approval, or keep a result when cancelled."""
        if refusal := self._refusal(call):
            return response_to(call, refusal)
        attempt = Attempt(cast(Tool, self._by_name[call.name]), call, request, self._hide_exceptions, approved)
        try:
            return attempt.run_here() if is_blocking else await attempt.run_within(self._timeout)
        except asyncio.CancelledError:
            if if_cancelled:
                await asyncio.wait([asyncio.wrap_future(attempt.ended)], timeout=_SECONDS_FOR_A_THREAD_TO_RETURN)
                if attempt.ended.done():
                    await if_cancelled(attempt.ended.result())
            raise

    def _calls_in(self, content: object) -> list[Call]:
        if call := self._call_with(content):
            return [call]
        if isinstance(content, list | tuple) and any(map(self._call_with, content)):
            return [self._only_call(each) for each in content]
        return read_calls(content, self._offered)

    def _call_with(self, value: Any) -> Call | None:
        """An instance of a tool's input schema, such as a router gives, is a call of that tool."""
        if name := self._stand_ins.get(type(value)):
            # atomic-agents adds this field to tell its schemas apart in a union.
            return Call(name, value.model_dump(mode="json", exclude={"tool_name"}, exclude_unset=True))
        tools = () if isinstance(value, ActionRequestModel) else self._by_name.values()
        names = [tool.name for tool in tools if isinstance(tool, Tool) and type(value) is tool.input_schema]
        if len(names) > 1:
            fault = f"{' and '.join(names)} both take a {type(value).__name__}; name the tool"
            return Call().refused("ambiguous", fault)
        return Call(names[0], value) if names else None

    def _only_call(self, content: object) -> Call:
        calls = self._calls_in(content)
        if len(calls) > 1 and not all(call.is_cut_off for call in calls):
            return Call().refused("ambiguous", f"There are {len(calls)} calls where one is wanted")
        return calls[0] if calls else Call().refused("no_answer", "There is no tool call in it")

    def _refusal(self, call: Call) -> ToolErrorSchema | None:
        if call.fault:
            return failures.not_parsed("invalid_call", call.name, call.fault)
        if isinstance(self._by_name.get(call.name), UnlistedTool):
            return ToolErrorSchema(code="not_run", error=f"{call.name} was not run: its server could not be asked.")
        return None if call.name in self._by_name else failures.unknown_tool(call.name, self._by_name)


def as_toolbox(tools: Toolbox | Iterable[object]) -> Toolbox:
    return tools if isinstance(tools, Toolbox) else Toolbox(tools)
