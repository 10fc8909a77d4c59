"""The Model Context Protocol, both ways: a server's tools for a toolbox, and a toolbox as a server."""

import asyncio
import logging
import os
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Any

import jsonschema_rs
from pydantic_core import from_json, to_json

from atomic_schemas.exporting.dialects import ExportError
from atomic_schemas.exporting.json_schema import with_object_root
from atomic_schemas.exporting.requests import McpOutput, export_request, mcp_output
from atomic_schemas.integrations import _importing_extra
from atomic_schemas.reading.providers.reply import ToolCall
from atomic_schemas.tools import failures
from atomic_schemas.tools.actions import ActionResponseModel
from atomic_schemas.tools.result_messages import tool_messages
from atomic_schemas.tools.tool import Tool
from atomic_schemas.tools.toolbox import Toolbox, as_toolbox

with _importing_extra("mcp", "mcp"):
    import anyio
    from mcp import ClientSession, McpError, types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    from atomic_schemas.tools.mcp_tools import OpenSession

__all__ = ["create_server", "fetch_tools", "serve"]

_log = logging.getLogger("atomic_schemas.tools")


async def fetch_tools(session: ClientSession, *names: str) -> list[Tool]:
    """Return the tools of an initialised session's server, or those with these ``names``, for a ``Toolbox``.

    Raises:
        DefinitionError: The server has no tool of such a name, or a tool's JSON Schema is malformed.
    """
    return await OpenSession(session, asyncio.get_running_loop()).tools(names)


def create_server(tools: Toolbox | Iterable[object], *, name: str = "atomic-schemas") -> Server:
    """Return an MCP server for the tools, to be run on any of the ``mcp`` package's transports."""
    toolbox = as_toolbox(tools)
    served = {tool.name: _ServedTool(tool) for tool in toolbox.tools}

    async def list_tools(_: types.ListToolsRequest) -> types.ServerResult:
        return types.ServerResult(types.ListToolsResult(tools=[each.definition for each in served.values()]))

    async def call_tool(request: types.CallToolRequest) -> types.ServerResult:
        call = ToolCall(request.params.name, request.params.arguments or {})
        if call.name not in served:
            error = failures.unknown_tool(call.name, served)
            raise McpError(types.ErrorData(code=types.INVALID_PARAMS, message=error.error, data=error.model_dump()))
        return types.ServerResult(served[call.name].present(await toolbox.run_async(call)))

    server = Server(name)
    # The package's decorators would refuse arguments that parse repairs, and hide the protocol error above.
    server.request_handlers[types.ListToolsRequest] = list_tools
    server.request_handlers[types.CallToolRequest] = call_tool
    return server


def serve(tools: Toolbox | Iterable[object], *, name: str = "atomic-schemas") -> None:
    """Serve the tools on standard input and output until the client leaves. What they print goes to standard error."""
    asyncio.run(_serve(create_server(tools, name=name)))


async def _serve(server: Server) -> None:
    # A child process inherits descriptors 0 and 1, so the wire moves to copies, which it does not.
    incoming = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    outgoing = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    async with stdio_server(anyio.wrap_file(incoming), anyio.wrap_file(outgoing)) as (requests, responses):
        with redirect_stdout(sys.stderr):
            await server.run(requests, responses, server.create_initialization_options())


class _ServedTool:
    def __init__(self, tool: Tool) -> None:
        self._output = mcp_output(tool.output_schema)
        self._validator = _validator(self._output.schema)
        self.definition = _definition(tool, self._output)

    def present(self, result: ActionResponseModel) -> types.CallToolResult:
        if result.error:
            return _call_result(result)
        data = from_json(to_json(result.output_data, inf_nan_mode="null"))
        structured = {"result": data} if self._output.is_wrapped else data
        # A client raises if the data and the schema disagree, as they do for NaN.
        if problem := next(self._validator.iter_errors(structured), None):
            _log.error("The result of the tool %s does not fit its JSON Schema: %s", result.function, problem.message)
            return _call_result(ActionResponseModel(error=failures.wrong_output(result.function)))
        return _call_result(result, structuredContent=structured)


def _validator(schema: dict[str, Any]) -> jsonschema_rs.Validator:
    try:
        return jsonschema_rs.Draft202012Validator(schema, offline=True, validate_formats=False)
    except jsonschema_rs.ValidationError:
        # A pattern that only Python reads must not stop the server. Pydantic still checks each result.
        return jsonschema_rs.Draft202012Validator({})


def _call_result(result: ActionResponseModel, **changes: Any) -> types.CallToolResult:
    return types.CallToolResult.model_validate(tool_messages(result, "mcp")[0] | changes)


def _definition(tool: Tool, output: McpOutput) -> types.Tool:
    try:
        return types.Tool(**export_request("mcp", tools=[tool])["tools"][0])
    except ExportError:
        # Most calls may still be valid, so a server does not refuse to start for one member that has no JSON form.
        arguments = with_object_root(tool.input_schema.model_json_schema())
        return types.Tool(
            name=tool.name, description=tool.description, inputSchema=arguments, outputSchema=output.schema
        )
