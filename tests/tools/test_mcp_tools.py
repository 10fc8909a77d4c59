"""atomic-agents' MCP tools, against the MCP package's own server."""

import asyncio

from atomic_agents.connectors.mcp import fetch_mcp_tools_async
from mcp.server.fastmcp import FastMCP
from mcp.shared.memory import create_connected_server_and_client_session

from atomic_schemas import Toolbox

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
        assert toolbox.tools[0].input_schema.model_json_schema()["properties"].keys() == {"a", "b"}
        assert quotients(await toolbox.run_all_async(BOTH)) == [0.5, 2]
        assert quotients(await toolbox.run_all_async("[divide(a=3, b=3, tool_name='divide')]")) == [1]
        assert quotients(await toolbox.run_all_async("[divide(a=1, b=0), divide()]")) == [
            "tool_failed",
            "not_run",
        ]

    asyncio.run(with_toolbox(use))


def test_a_blocking_run_works_from_another_thread_and_never_hangs_the_sessions_loop(caplog):
    async def use(toolbox):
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
