"""An MCP server's tools, with the descriptions and JSON Schemas that the server itself gives."""

import asyncio
import json
import shlex
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from operator import not_
from typing import Any
from weakref import WeakKeyDictionary

from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.client import sse, streamable_http
from pydantic import BaseModel, Field, RootModel, create_model

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.building.definition import require_known
from atomic_schemas.building.json_schema.builder import from_json_schema
from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.display import legal_name
from atomic_schemas.errors import DefinitionError
from atomic_schemas.tools.threads import in_thread, is_held_up
from atomic_schemas.tools.tool import Tool, UnlistedTool

type Request[T] = Callable[[ClientSession], Coroutine[Any, Any, T]]

_locks: WeakKeyDictionary[asyncio.AbstractEventLoop, threading.Lock] = WeakKeyDictionary()


class McpOutputSchema(BaseIOSchema):
    """What a tool returned whose server does not describe it."""

    result: list[Any] = Field(description="The blocks of content, and then any structured content")


class McpServer(ABC):
    @abstractmethod
    async def ask[T](self, request: Request[T]) -> T: ...

    @property
    def is_blocked(self) -> bool:
        return False

    async def tools(self, names: Sequence[str]) -> list[Tool]:
        """Return the tools of these names, or all. Raises ``DefinitionError`` if one is unknown or malformed."""
        definitions = await self.ask(_definitions_in)
        require_known(names, definitions, "tool")
        return [_tool_of(definitions[name], self) for name in names or definitions]


@dataclass(frozen=True)
class OpenSession(McpServer):
    """A session, which works only on the loop that opened it."""

    session: ClientSession
    loop: asyncio.AbstractEventLoop

    @property
    def is_blocked(self) -> bool:
        return is_held_up(self.loop)

    async def ask[T](self, request: Request[T]) -> T:
        if self.loop is asyncio.get_running_loop():
            return await request(self.session)
        if self.is_blocked:
            raise RuntimeError("The MCP session's event loop is blocked by this very call; use run_async")
        return await in_thread(partial(self._ask_from_thread, request))

    def _ask_from_thread[T](self, request: Request[T]) -> T:
        if self.loop.is_closed():
            raise RuntimeError("The MCP session's event loop is closed")
        # A blocking program's loop is idle between calls, and only one thread at a time can drive it.
        with _locks.setdefault(self.loop, threading.Lock()):
            if not self.loop.is_running():
                return self.loop.run_until_complete(request(self.session))
        return asyncio.run_coroutine_threadsafe(request(self.session), self.loop).result()


@dataclass(frozen=True)
class _Endpoint(McpServer):
    """A command or an address, as atomic-agents writes it, which gets a new session for each request."""

    transport: str
    address: str
    folder: str | None

    async def ask[T](self, request: Request[T]) -> T:
        connection: Any
        if self.transport == "stdio":
            command, *arguments = shlex.split(self.address)
            connection = stdio_client(StdioServerParameters(command=command, args=arguments, cwd=self.folder))
        elif self.transport == "sse":
            connection = sse.sse_client(f"{self.address}/sse")
        else:
            connection = streamable_http.streamablehttp_client(f"{self.address}/mcp/")
        async with connection as streams, ClientSession(*streams[:2]) as session:
            await session.initialize()
            return await request(session)


def unlisted_tool(tool: Any) -> UnlistedTool:
    """Return what is certain of a tool that atomic-agents has made. Raises ``DefinitionError``."""
    made = next(each for each in type(tool).__mro__ if "_has_typed_output_schema" in vars(each))
    if any(getattr(getattr(tool, name), "__func__", None) is not getattr(made, name) for name in ("run", "arun")):
        raise DefinitionError(
            f"The MCP tool {tool.mcp_tool_name} has a run or arun of your own, which a call to its server would "
            "pass over. Wrap it in a typed function"
        )
    server: McpServer = OpenSession(tool._client_session, tool._event_loop)
    if tool._client_session is None:
        server = _Endpoint(tool.transport_type.value, tool.mcp_endpoint, tool.working_directory)
    name, description = tool.config.title or tool.mcp_tool_name, tool.config.description or tool.__doc__
    return UnlistedTool(legal_name(name), description, tool.mcp_tool_name, tool.input_schema, server)


async def _definitions_in(session: ClientSession) -> dict[str, types.Tool]:
    pages = [await session.list_tools()]
    while cursor := pages[-1].nextCursor:
        pages.append(await session.list_tools(cursor))
    return {tool.name: tool for page in pages for tool in page.tools}


def _tool_of(definition: types.Tool, server: McpServer) -> Tool:
    name, description = legal_name(definition.name), definition.description or definition.name
    arguments = {"type": "object", "description": description} | definition.inputSchema
    try:
        input_schema = from_json_schema(arguments, name=f"{name}InputSchema")
        output_schema = _output_schema(definition.outputSchema, f"{name}OutputSchema")
    except DefinitionError as error:
        raise DefinitionError(f"The MCP tool {name} cannot be used: {error}") from error

    async def call(record: BaseModel) -> Any:
        written = json.loads(record.model_dump_json(by_alias=True, exclude_unset=True), parse_float=_number)
        return _outcome(await server.ask(lambda session: session.call_tool(definition.name, written)), output_schema)

    return Tool(name, description, input_schema, output_schema, call)


def _number(text: str) -> int | float:
    """Validation makes 5.0 of the number 5, and a server that counts with it wants 5."""
    return int(text.removesuffix(".0")) if text.endswith(".0") else float(text)


def _output_schema(schema: dict[str, Any] | None, name: str) -> type[BaseModel]:
    typed = from_json_schema(json.loads(json.dumps(schema), object_hook=_without_format), name=name) if schema else None
    if typed is None or issubclass(typed, RootModel):
        return McpOutputSchema
    beside: Any = Field(default_factory=list, exclude_if=not_, description="Pictures and other files")
    return create_model(name, __base__=typed, __doc__=typed.__doc__, mcp_content=(list[Any], beside))


def _without_format(schema: dict[str, Any]) -> dict[str, Any]:
    """Servers do not check the formats of their results, and often give a date-time with no offset."""
    return {key: value for key, value in schema.items() if key != "format" or not isinstance(value, str)}


def _outcome(result: types.CallToolResult, output_schema: type[BaseModel]) -> Any:
    if result.isError:
        # MCP means these words for the model.
        words = "\n".join(block.text for block in result.content if block.type == "text")
        return ToolErrorSchema(error=words.strip() or "The server gave no reason")
    if output_schema is McpOutputSchema:
        return McpOutputSchema(result=[*result.content, *filter(None, [result.structuredContent])])
    # The text repeats the structured content.
    files = [block for block in result.content if block.type != "text"]
    return output_schema.model_validate((result.structuredContent or {}) | {"mcp_content": files})
