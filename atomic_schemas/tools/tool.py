"""One tool, whatever it was made from, and the check of what it returns."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from inspect import Parameter
from typing import TYPE_CHECKING, Any

import atomic_agents
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from atomic_schemas.base.callables import is_async
from atomic_schemas.display import legal_name
from atomic_schemas.errors import DefinitionError, defining
from atomic_schemas.reading.calls.reader import Offered
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.shapes import require_type, shape_of
from atomic_schemas.tools.caller import CallerParameter, caller_parameter, require_no_request_in
from atomic_schemas.tools.parts import Contract, Part, as_part, own_form
from atomic_schemas.tools.signatures import adapted, argument_in, further_parameters, input_schema, is_record
from atomic_schemas.tools.threads import wait_for

if TYPE_CHECKING:
    from atomic_schemas.tools.mcp_tools import McpServer


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool as a ``Toolbox`` holds it. ``dataclasses.replace`` gives one with another name or description.

    Attributes:
        name: What the model calls it.
        description: What the model is told about it.
        input_schema: The model that its arguments are parsed into.
        output_schema: The type that its result is checked against.
        function: Takes an instance of ``input_schema``; sync or async.
        needs_approval: Whether a call waits for a person: always, never, or unless a predicate gives False.
        caller: The parameter through which ``function`` also takes the ``OrchestratorRequest``, if it has one.
    """

    name: str
    description: str
    input_schema: type[BaseModel]
    output_schema: Any
    function: Callable[..., Any] = field(repr=False)
    needs_approval: bool | Callable[[Any], object] = field(default=False, repr=False, kw_only=True)
    caller: CallerParameter | None = field(default=None, repr=False, kw_only=True)
    _output: Contract = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if legal_name(self.name) != self.name:
            raise DefinitionError(
                f"{self.name!r} cannot name a tool: providers take up to 64 ASCII letters, digits, _ and -, "
                "starting with a letter or _"
            )
        if not (inspect.isclass(self.input_schema) and issubclass(self.input_schema, BaseModel)):
            raise DefinitionError(f"The input of the tool {self.name} must be a Pydantic model")
        require_type(self.input_schema, f"input of the tool {self.name}")
        require_type(self.output_schema, f"output of the tool {self.name}")
        with defining(f"The tool {self.name} takes or returns a type with no JSON form"):
            self.input_schema.model_json_schema()
            TypeAdapter(self.output_schema).json_schema(mode="serialization")
        rule, label = self.needs_approval, f"the tool {self.name}"
        if not (isinstance(rule, bool) or (callable(rule) and not is_async(rule))):
            raise DefinitionError(f"needs_approval for {label} must be True, False or a function that is not async")
        require_no_request_in(self.input_schema, label)
        object.__setattr__(self, "caller", self.caller or caller_parameter(further_parameters(self.function), label))
        object.__setattr__(self, "_output", Contract(self.output_schema, f"output of {label}"))

    def _as_part(self) -> Part:
        schemas = self.input_schema, self.output_schema
        return Part(self.name, self.description, *schemas, self.function, None, self.caller, bool(self.needs_approval))


@dataclass(frozen=True)
class UnlistedTool:
    """One of atomic-agents' MCP tools, which keep too little of their schemas, until its server has been asked.

    Attributes:
        listed_as: The server's name for it.
        stand_in: The input schema that atomic-agents made, of which a router may give an instance.
    """

    name: str
    description: str
    listed_as: str
    stand_in: type[BaseModel] = field(repr=False)
    server: "McpServer" = field(repr=False)
    needs_approval: bool | Callable[[Any], object] = field(default=False, repr=False)

    @property
    def _unknown(self) -> Any:
        raise DefinitionError(
            f"The schemas of the MCP tool {self.name} cannot be had at once inside its session's event loop. "
            "Get the tools with `await fetch_tools(session)`, from atomic_schemas.integrations.mcp"
        )

    input_schema = output_schema = function = _unknown

    def _as_part(self) -> Part:
        tool: Tool = self._unknown if self.server.is_blocked else wait_for(listed([self]))[0]
        return tool._as_part()


async def listed(unlisted: Sequence[UnlistedTool]) -> list[Tool]:
    """Return the tools with their schemas. Each server is asked once, since a connection may start a program."""
    tools = []
    for server in dict.fromkeys(each.server for each in unlisted):
        own = [each for each in unlisted if each.server == server]
        for each, tool in zip(own, await server.tools([each.listed_as for each in own]), strict=True):
            tools.append(
                replace(tool, name=each.name, description=each.description, needs_approval=each.needs_approval)
            )
    return tools


def as_tool(source: Any) -> Tool | UnlistedTool:
    """Return the tool for any part. Raises ``DefinitionError``."""
    source = own_form(source)
    if isinstance(source, Tool | UnlistedTool):
        return source
    part = as_part(source, "tool")
    name, description = part.name if callable(source) else legal_name(part.name), part.description
    if isinstance(source, atomic_agents.BaseTool):
        # A BaseTool's title is written for people, as in "Web Search".
        name = re.sub(r"[^\w-]+", "_", source.tool_name).strip("_")
    takes, function = part.takes, part.function
    if (lone := part.parameter) and not is_record(takes):
        takes = input_schema(name, description, [lone])
        # Not under its own name, which in a pipeline may also be that of the parameter for the request.
        by_position = Parameter("__input__", Parameter.POSITIONAL_ONLY)
        function = adapted(function, [by_position], lambda record, _: argument_in(record, lone))
    gives = Any if part.gives is Parameter.empty else part.gives
    return Tool(name, description, takes, gives, function, caller=part.caller)


def offered_by(tools: Iterable[Tool | UnlistedTool]) -> Offered:
    """Return what the reader of calls has to know of the tools."""
    return {tool.name: shape_of(tool.input_schema if isinstance(tool, Tool) else dict) for tool in tools}


def checked_output(tool: Tool, returned: Any) -> Any:
    """Return ``returned`` as a value of the output schema that can be sent as JSON. Raises ``ValueError``."""
    returned = _read_through(returned)
    # Validation makes an iterator of whatever is typed Iterable.
    output = _read_through(tool._output.checked(returned))
    if isinstance(returned, bool) and not isinstance(output, bool):
        raise ValueError(f"{returned} is not a number")
    to_json(tool._output.as_data(output))  # Raises for what cannot be sent.
    return output


class _Rewinding(list[Any]):
    """A list for what is typed ``Iterable``, which Pydantic serialises only from an iterator."""

    _position = 0

    def __next__(self) -> Any:
        if self._position == len(self):
            self._position = 0
            raise StopIteration
        self._position += 1
        return self[self._position - 1]


def _read_through(value: Any) -> Any:
    """Return ``value`` with a list in place of each iterator in it, which could be read only once."""
    if isinstance(value, Iterator) and not isinstance(value, _Rewinding):
        return _Rewinding(map(_read_through, value))
    is_plain = type(value) in (list, tuple, dict)
    members = members_in(value) if is_plain or isinstance(value, BaseModel) or is_dataclass(value) else {}
    changed = {key: read for key, item in members.items() if (read := _read_through(item)) is not item}
    if changed and is_plain:
        return members | changed if type(value) is dict else type(value)((members | changed).values())
    for name, read in changed.items():
        # The iterator that stood here is used up, so the record is of no use without this change.
        object.__setattr__(value, name, read)
    return value
