"""``export_request``: the parts of a request that name a reply's format and the tools."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol, runtime_checkable

from pydantic import TypeAdapter

from atomic_schemas.display import legal_name
from atomic_schemas.errors import DefinitionError, defining
from atomic_schemas.exporting.dialects import PLAIN, Provider, dialect_of
from atomic_schemas.exporting.json_schema import Schema, with_object_root
from atomic_schemas.exporting.schemas import export_alone, export_together, find_excess, read_target
from atomic_schemas.exporting.walk import Target
from atomic_schemas.shapes import resolve

type Fragment = dict[str, Any]

# None is a type that a tool may return.
_NO_OUTPUT = object()


@runtime_checkable
class ToolLike(Protocol):
    name: str
    description: str
    input_schema: Any
    output_schema: Any


@runtime_checkable
class ToolboxLike(Protocol):
    tools: Sequence[ToolLike]


class _Tool(NamedTuple):
    arguments: Target
    description: str
    output: Any = _NO_OUTPUT


class McpOutput(NamedTuple):
    """How MCP declares what a tool returns. Most of its versions want an object, so others go under "result"."""

    schema: Schema
    is_wrapped: bool


class _Layout(NamedTuple):
    """Where an API wants each part."""

    reply: Callable[[str, Schema], Fragment] | None
    tool: Callable[[Fragment, Schema, bool], Fragment]
    tools: Callable[[list[Fragment], bool], Fragment] = lambda tools, _: {"tools": tools}
    whole: Callable[[Fragment], Fragment] = lambda request: request
    has_strict_tools: bool = True
    has_tool_outputs: bool = False


_LAYOUTS = {
    "openai": _Layout(
        lambda name, schema: {
            "response_format": {"type": "json_schema", "json_schema": {"name": name, "schema": schema, "strict": True}}
        },
        lambda head, schema, strict: {"type": "function", "function": {**head, "parameters": schema, "strict": strict}},
    ),
    "openai_responses": _Layout(
        lambda name, schema: {
            "text": {"format": {"type": "json_schema", "name": name, "schema": schema, "strict": True}}
        },
        lambda head, schema, strict: {"type": "function", **head, "parameters": schema, "strict": strict},
    ),
    "anthropic": _Layout(
        lambda _, schema: {"output_config": {"format": {"type": "json_schema", "schema": schema}}},
        lambda head, schema, strict: {**head, "input_schema": schema, "strict": strict},
    ),
    "gemini": _Layout(
        lambda _, schema: {"response_mime_type": "application/json", "response_json_schema": schema},
        lambda head, schema, _: {**head, "parameters_json_schema": schema},
        tools=lambda tools, _: {"tools": [{"function_declarations": tools}]},
        whole=lambda request: {"config": request},
        has_strict_tools=False,
    ),
    "cohere": _Layout(
        lambda _, schema: {"response_format": {"type": "json_object", "json_schema": schema}},
        lambda head, schema, _: {"type": "function", "function": {**head, "parameters": schema}},
        tools=lambda tools, strict: {"tools": tools, "strict_tools": strict},
    ),
    "mcp": _Layout(
        None, lambda head, schema, _: {**head, "inputSchema": schema}, has_strict_tools=False, has_tool_outputs=True
    ),
}


def export_request(provider: Provider, *, output: Any = None, tools: Any = (), strict: bool = True) -> dict[str, Any]:
    """Return the keyword arguments that ask a provider's SDK for a reply of type ``output``, or offer ``tools``.

    >>> list(export_request("anthropic", output=list[int]))
    ['output_config']

    Args:
        provider: As for ``export_schema``; ``"openai"`` is Chat Completions, and ``"openai_responses"`` Responses.
        output: The type of the reply.
        tools: A ``Toolbox``; or a schema, or a list of schemas and a toolbox's tools. A schema is a tool of that name.
        strict: False sends the tools as plain JSON Schema, which has no limits but which the provider does not enforce.

    Raises:
        ExportError: A schema cannot be expressed, or the request is beyond a limit.
        DefinitionError: The provider is unknown or has no reply format, or two tools have one name.
    """
    dialect = dialect_of(provider)
    layout = _LAYOUTS[provider]
    if output is not None and layout.reply is None:
        raise DefinitionError(f"{provider} has no format for a reply; export the schema as a tool, or by itself")
    offered = _read_tools(tools)
    replies = [] if output is None else [read_target(output)]
    enforced = offered if strict or not layout.has_strict_tools else []
    exports = export_together([*replies, *(tool.arguments for tool in enforced)], dialect)
    request = layout.reply(legal_name(replies[0].name), exports.pop(0).schema) if replies and layout.reply else {}
    sent = exports or [export_alone(tool.arguments, PLAIN) for tool in offered]
    if excess := find_excess(sent, dialect, dialect.offer_limits) or find_excess(exports, dialect, dialect.tool_limits):
        raise excess
    if offered:
        defined = [_define(tool, export.schema, layout, strict) for tool, export in zip(offered, sent, strict=True)]
        request |= layout.tools(defined, strict)
    return layout.whole(request)


def _read_tools(tools: Any) -> list[_Tool]:
    if isinstance(tools, ToolboxLike) and not isinstance(tools, type):
        tools = tools.tools
    # list[int] can be iterated over too.
    is_several = isinstance(tools, Iterable) and not isinstance(tools, type | str) and not hasattr(tools, "__origin__")
    found = [_read_tool(each) for each in (tools if is_several else [tools])]
    if repeated := [name for name, count in Counter(tool.arguments.name for tool in found).items() if count > 1]:
        raise DefinitionError(f"Two tools are named {repeated[0]}; rename one of them")
    return found


def _read_tool(tool: Any) -> _Tool:
    # An atomic-agents tool has schemas but no name; a Toolbox gives it one.
    if isinstance(tool, ToolLike) and not isinstance(tool, type):
        arguments = read_target(tool.input_schema)._replace(name=legal_name(tool.name))
        return _Tool(arguments, tool.description, tool.output_schema)
    is_runnable = hasattr(tool, "run") or hasattr(tool, "__code__")
    if is_runnable and not isinstance(tool, type):
        raise DefinitionError("Put functions and atomic-agents tools in a Toolbox, and pass that as tools")
    target = read_target(tool)
    return _Tool(target._replace(name=legal_name(target.name)), resolve(target.shape).description)


def _define(tool: _Tool, schema: Schema, layout: _Layout, strict: bool) -> Fragment:
    head = {"name": tool.arguments.name} | ({"description": tool.description} if tool.description else {})
    if schema.get("description") == tool.description:
        schema = {keyword: value for keyword, value in schema.items() if keyword != "description"}
    declares_output = layout.has_tool_outputs and tool.output is not _NO_OUTPUT
    output = {"outputSchema": mcp_output(tool.output).schema} if declares_output else {}
    return layout.tool(head, schema, strict) | output


def mcp_output(output: Any) -> McpOutput:
    """Return the schema of the dumped results of a tool that returns the type ``output``."""
    with defining(f"The result {output!r} has no JSON Schema"):
        dumped = TypeAdapter(output).json_schema(mode="serialization")
    if (root := with_object_root(dumped)).get("type") == "object":
        return McpOutput(root, is_wrapped=False)
    definitions = {"$defs": dumped.pop("$defs")} if "$defs" in dumped else {}
    schema: Schema = {"type": "object", "properties": {"result": dumped}, "required": ["result"]}
    may_be_object = any(member.get("type", "object") == "object" for member in root.get("anyOf", [root]))
    if may_be_object:
        # tool_messages sees only the value, and does not wrap one that is an object.
        schema = {"type": "object", "properties": {"result": {}}, "anyOf": [schema, deepcopy(dumped)]}
    return McpOutput(schema | definitions, is_wrapped=True)
