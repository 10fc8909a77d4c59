"""An MCP server's tools, against the MCP package's own server."""

import asyncio
import json
import shlex
import sys

import pytest
from atomic_agents import BaseToolConfig
from atomic_agents.connectors.mcp import MCPTransportType, fetch_mcp_tools, fetch_mcp_tools_async
from mcp import types
from mcp.server.fastmcp import FastMCP
from mcp.server.lowlevel import Server
from mcp.shared.memory import create_connected_server_and_client_session

from atomic_schemas import (
    DefinitionError,
    ImageContent,
    Orchestrator,
    Pipeline,
    Step,
    Toolbox,
    export_request,
    tool_messages,
)
from atomic_schemas.integrations.mcp import create_server, fetch_tools
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import answer, calls

SERVER = FastMCP("sums", log_level="ERROR")
BOTH = "[divide(a=1, b=2), divide(a=6)]"


@SERVER.tool()
def divide(a: float, b: float = 3) -> float:
    """Divide a by b."""
    return a / b


async def with_toolbox(use):
    async with create_connected_server_and_client_session(SERVER) as session:
        return await use(Toolbox([tool() for tool in await fetch_mcp_tools_async(client_session=session)]))


def quotients(results):
    return [each.error.code if each.error else each.output.result for each in results]


def test_calls_run_on_a_live_session_without_the_tools_name():
    async def use(toolbox):
        assert quotients(await toolbox.run_all_async(BOTH)) == [0.5, 2]
        assert toolbox.tools[0].input_schema.model_json_schema()["properties"].keys() == {"a", "b"}
        assert quotients(await toolbox.run_all_async("[divide(a=3, b=3, tool_name='divide')]")) == [1]
        assert quotients(await toolbox.run_all_async("[divide(a=1, b=0), divide()]")) == [
            "tool_failed",
            "not_run",
        ]

    asyncio.run(with_toolbox(use))


def test_a_blocking_run_works_from_another_thread_and_never_hangs_the_sessions_loop(caplog):
    async def use(toolbox):
        assert quotients(toolbox.run_all(BOTH)) == ["not_run", "not_run"] and "use run_async" in caplog.text
        caplog.clear()
        assert quotients(await asyncio.to_thread(toolbox.run_all, BOTH)) == [0.5, 2]
        assert toolbox.run("divide(a=1)").error and "use run_async" in caplog.text

    asyncio.run(with_toolbox(use))


def test_a_blocking_program_keeps_its_session_on_an_idle_loop():
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        ready, done = loop.create_future(), loop.create_future()

        async def hold(toolbox):
            ready.set_result(toolbox)
            await done

        session = loop.create_task(with_toolbox(hold))
        assert quotients(loop.run_until_complete(ready).run_all(BOTH)) == [0.5, 2]
        done.set_result(None)
        loop.run_until_complete(session)


BOOKING = {
    "type": "object",
    "properties": {
        "cabin": {"type": "string", "enum": ["economy", "first"], "description": "Where to sit"},
        "seats": {"type": "integer", "minimum": 1, "maximum": 9, "default": 1},
        "from": {"type": "object", "properties": {"city": {"type": "string"}, "gate": {"type": ["string", "null"]}}},
        "weights": {"type": "array", "items": {"type": "number"}},
        "note": {"type": ["string", "null"], "default": "none"},
    },
    "required": ["cabin"],
}
TAKEN_AT = {"type": "object", "properties": {"at": {"type": "string", "format": "date-time"}}}
PICTURE = types.ImageContent(type="image", data="iVBORw0KGgo=", mimeType="image/png")
LISTED = [
    types.Tool(name="flights.book", description="Book a flight.", inputSchema=BOOKING),
    types.Tool(name="photo", inputSchema={"type": "object"}, outputSchema=TAKEN_AT),
    types.Tool(name="refuse", inputSchema={"type": "object"}),
]


def travel_server(listed=LISTED):
    server = Server("travel")

    async def one_a_page(request):
        at = int(request.params.cursor or 0) if request and request.params else 0
        following = str(at + 1) if at + 1 < len(listed) else None
        return types.ServerResult(types.ListToolsResult(tools=[listed[at]], nextCursor=following))

    async def call(request):
        text = types.TextContent(type="text", text=json.dumps(request.params.arguments))
        results = {
            "flights.book": types.CallToolResult(content=[text]),
            "photo": types.CallToolResult(content=[text, PICTURE], structuredContent={"at": "2026-01-02T03:04:05"}),
            "refuse": types.CallToolResult(content=[text.model_copy(update={"text": "Sold out"})], isError=True),
        }
        return types.ServerResult(results[request.params.name])

    server.request_handlers |= {types.ListToolsRequest: one_a_page, types.CallToolRequest: call}
    return server


async def directly(session):
    return Toolbox(await fetch_tools(session))


async def in_the_loop(session):
    return Toolbox([tool() for tool in await fetch_mcp_tools_async(client_session=session)])


async def beside_the_loop(session):
    return await asyncio.to_thread(Toolbox, [tool() for tool in await fetch_mcp_tools_async(client_session=session)])


def connected(make, name=None, arguments=None, server=None):
    """Return what ``make`` gives for a session, or the result of one call of that toolbox."""

    async def main():
        async with create_connected_server_and_client_session(server or travel_server()) as session:
            try:
                made = await make(session)
            except DefinitionError as error:
                return error
            return await made.run_async({"name": name, "arguments": arguments or {}, "id": "1"}) if name else made

    return asyncio.run(main())


@pytest.mark.parametrize("make", [directly, beside_the_loop])
def test_the_model_is_shown_the_servers_own_contract(make):
    [book, *others] = export_request("anthropic", tools=connected(make), strict=False)["tools"]
    assert (book["name"], book["description"], len(others)) == ("flights_book", "Book a flight.", 2)
    properties = book["input_schema"]["properties"]
    assert {key: properties[key] for key in ("cabin", "seats")} == {
        key: BOOKING["properties"][key] for key in ("cabin", "seats")
    }
    assert book["input_schema"]["$defs"]["From"]["properties"].keys() == {"city", "gate"}
    assert connected(make, "flights_book", {"cabin": "first", "seats": 10}).error.code == "invalid_arguments"


def test_an_orchestrator_made_inside_the_loop_shows_the_whole_schema_and_keeps_its_approvals():
    model = ScriptedModel([calls("flights_book", cabin="first"), answer("Booked.")])

    async def book(session):
        toolbox = Toolbox((await in_the_loop(session)).tools, needs_approval=["flights_book"])
        bot = Orchestrator(client=model.async_client(), model="m", tools=toolbox)
        [held] = (await bot.process("Fly")).pending
        return await bot.resume(None, {held.id: True})

    assert connected(book).unwrap() == "Booked."
    assert "economy" in json.dumps(model.requests[0])


def test_an_operative_inside_the_loop_shows_the_whole_schema():
    sent = []

    async def ask(session):
        operative = Step.request_operative(actions=True)
        await operative.run_async(
            lambda messages: sent.append(messages) or {}, "Go", toolbox=await in_the_loop(session)
        )

    connected(ask)
    assert "economy" in str(sent)


@pytest.mark.parametrize("use", [Toolbox.step_schema, create_server, lambda toolbox: Pipeline(toolbox.tools[0])])
def test_what_needs_the_schema_at_once_inside_the_loop_is_refused(use):
    async def make(session):
        toolbox = await in_the_loop(session)
        assert toolbox.tools[0].description == "Book a flight."
        return use(toolbox)

    assert "fetch_tools" in str(connected(make))


def test_a_server_that_is_gone_before_first_use_costs_only_its_own_tools():
    async def make(session):
        return Toolbox([divide, *(await in_the_loop(session)).tools])

    both = connected(make)
    assert both.run("divide(a=6)").output == 2
    assert both.run({"name": "photo", "arguments": {}}).error.code == "not_run"


@pytest.mark.parametrize("make", [directly, beside_the_loop, in_the_loop])
def test_arguments_arrive_as_they_were_written(make):
    written = {"cabin": "first", "from": {"city": "Oslo", "gate": None}, "weights": [5, 2.5], "note": None, "meal": "x"}
    assert connected(make, "flights_book", written).output.result[0].text == json.dumps(written)


@pytest.mark.parametrize("make", [directly, in_the_loop])
def test_the_servers_own_error_reaches_the_model(make):
    assert connected(make, "refuse").error.model_dump() == {"error": "Sold out", "code": "tool_failed"}


@pytest.mark.parametrize("make", [directly, in_the_loop])
def test_a_picture_beside_structured_content_is_kept(make):
    [message] = tool_messages(connected(make, "photo"), "anthropic")
    text, _, picture = message["content"][0]["content"]
    assert json.loads(text["text"]) == {"at": "2026-01-02T03:04:05", "mcp_content": ["<attached image 1>"]}
    assert picture["source"]["data"] == PICTURE.data


def test_a_picture_from_our_own_server_is_shown_once():
    def photo() -> ImageContent:
        return ImageContent(url=f"data:image/png;base64,{PICTURE.data}")

    result = connected(directly, "photo", server=create_server([photo]))
    assert json.dumps(tool_messages(result, "anthropic")).count(PICTURE.data) == 1


def test_a_malformed_tool_is_named_and_can_be_passed_over():
    server = travel_server([*LISTED, types.Tool(name="broken", inputSchema={"properties": {"a": {"$ref": "#/no"}}})])
    assert "The MCP tool broken cannot be used" in str(connected(fetch_tools, server=server))
    assert [tool.name for tool in connected(lambda session: fetch_tools(session, "photo"), server=server)] == ["photo"]
    assert "unknown tool" in str(connected(lambda session: fetch_tools(session, "foto"), server=server))


def test_a_routers_instance_of_atomic_agents_own_input_schema_is_a_call():
    properties = {"name": {"type": "string"}, "note": {"type": "string"}}
    server = travel_server([LISTED[0].model_copy(update={"inputSchema": {"type": "object", "properties": properties}})])

    async def route(session):
        [book] = await fetch_mcp_tools_async(client_session=session)
        return await Toolbox([book()]).run_async(book.input_schema(tool_name="flights.book", name="Ann"))

    assert connected(route, server=server).output.result[0].text == '{"name": "Ann"}'


@pytest.mark.parametrize("method", ["run", "arun", "unrelated"])
def test_a_subclasss_own_way_to_run_is_never_passed_over(method):
    async def make(session):
        [tool] = await fetch_mcp_tools_async(client_session=session)
        return Toolbox([type("Guarded", (tool,), {method: lambda self, params: None})()])

    assert isinstance(connected(make, server=SERVER), Toolbox if method == "unrelated" else DefinitionError)


PROGRAM = """
import sys
from typing import Literal
from mcp.server.fastmcp import FastMCP

with open(sys.argv[1], "a") as starts:
    starts.write("x")
server = FastMCP("paint", log_level="ERROR")

@server.tool()
def paint(colour: Literal["red", "blue"]) -> str:
    return colour

@server.tool()
def dry() -> None: ...

server.run()
"""


def test_a_command_is_started_once_to_list_all_its_tools(tmp_path):
    starts = tmp_path / "starts"
    paint, dry = fetch_mcp_tools(shlex.join([sys.executable, "-c", PROGRAM, str(starts)]), MCPTransportType.STDIO)
    starts.write_text("")
    toolbox = Toolbox([paint(), dry(BaseToolConfig(title="Dry it", description="Wait."))])
    assert starts.read_text() == "x"
    assert toolbox.tools[0].input_schema.model_json_schema()["properties"]["colour"]["enum"] == ["red", "blue"]
    assert (toolbox.tools[1].name, toolbox.tools[1].description) == ("Dry_it", "Wait.")
    assert toolbox.run("paint(colour='red')").output.result == "red"


def test_a_fetched_tool_is_a_stage():
    async def run(session):
        return await Pipeline(*await fetch_tools(session)).run_async({"a": 6})

    assert connected(run, server=SERVER).result == 2
