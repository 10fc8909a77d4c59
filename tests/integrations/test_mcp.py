import asyncio
import json
import re
import sys
from enum import Enum
from typing import Annotated

import jsonschema
import pytest
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client
from mcp.shared.memory import create_connected_server_and_client_session
from pydantic import BaseModel, Field, computed_field

from atomic_schemas import ExportError, Toolbox, export_request, tool_messages
from atomic_schemas.integrations.mcp import create_server


class Node(BaseModel):
    node_name: str = Field(alias="nodeName")
    children: list["Node"] = []

    @computed_field
    def size(self) -> int:
        return 1 + len(self.children)


def divide(a: float, b: float) -> float:
    """Divide a by b."""
    return a / b


async def same(node: Node) -> Node:
    return node


def children(node: Node) -> list[Node]:
    return node.children


def untyped(value: int):
    return {"value": value}


def nothing() -> None: ...


def not_a_number() -> float:
    return float("nan")


def first_child(node: Node) -> Node | None:
    return next(iter(node.children), None)


def code() -> Annotated[str, Field(pattern=re.compile(r"(?i)a\Z"))]:
    return "A"


class Corner(Enum):
    ORIGIN = (0, 0)


def move(steps: int, to: Corner | None = None) -> int:
    return steps


TOOLBOX = Toolbox([divide, same, children, untyped, nothing, not_a_number, first_child, code])
SERVER = create_server([*TOOLBOX.tools, move])
LEAF = {"nodeName": "b", "children": [], "size": 1}


def through_client(method, *arguments):
    async def main():
        async with create_connected_server_and_client_session(SERVER) as session:
            try:
                return await getattr(session, method)(*arguments)
            except McpError as error:
                return error.error

    return asyncio.run(main())


def test_tools_are_listed_with_both_schemas():
    tools = through_client("list_tools").tools
    assert all(tool.inputSchema["type"] == tool.outputSchema["type"] == "object" for tool in tools)
    assert (tools[0].name, tools[0].description, tools[0].inputSchema["required"]) == (
        "divide",
        "Divide a by b.",
        ["a", "b"],
    )
    assert tools[0].outputSchema["properties"] == {"result": {"type": "number"}}


@pytest.mark.parametrize(
    ("name", "arguments", "structured"),
    [
        ("divide", {"a": "1", "b": 2}, {"result": 0.5}),
        ("same", {"nodeName": "b"}, LEAF),
        ("children", {"nodeName": "a", "children": [{"nodeName": "b"}]}, {"result": [LEAF]}),
        ("untyped", {"value": 1}, {"result": {"value": 1}}),
        ("nothing", None, {"result": None}),
        ("first_child", {"nodeName": "a", "children": [{"nodeName": "b"}]}, {"result": LEAF}),
    ],
)
def test_a_result_passes_the_clients_check(name, arguments, structured):
    result = through_client("call_tool", name, arguments)
    assert (result.isError, result.structuredContent) == (False, structured)
    assert json.loads(result.content[0].text) == structured.get("result", structured)


@pytest.mark.parametrize(
    ("name", "arguments", "code"),
    [
        ("divide", {"a": 1}, "invalid_arguments"),
        ("divide", {"a": 1, "b": 0}, "tool_failed"),
        ("not_a_number", {}, "invalid_output"),
    ],
)
def test_a_failure_is_a_result(name, arguments, code):
    result = through_client("call_tool", name, arguments)
    assert (result.isError, json.loads(result.content[0].text)["code"]) == (True, code)


def test_the_server_lists_what_the_exporter_gives():
    listed = [tool.model_dump(exclude_none=True) for tool in through_client("list_tools").tools]
    assert listed[:-1] == export_request("mcp", tools=TOOLBOX)["tools"]


def test_a_tool_that_cannot_be_exported_is_still_served():
    with pytest.raises(ExportError):
        export_request("mcp", tools=Toolbox([move]))
    assert through_client("call_tool", "move", {"steps": 2}).structuredContent == {"result": 2}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("divide", {"a": 1, "b": 2}),
        ("untyped", {"value": 1}),
        ("nothing", {}),
        ("first_child", {"nodeName": "a"}),
        ("first_child", {"nodeName": "a", "children": [{"nodeName": "b"}]}),
    ],
)
def test_tool_messages_fit_the_declared_output(name, arguments):
    declared = {tool["name"]: tool["outputSchema"] for tool in export_request("mcp", tools=TOOLBOX)["tools"]}
    [message] = tool_messages(TOOLBOX.run({"name": name, "arguments": arguments}), "mcp")
    assert not message["isError"]
    jsonschema.validate(message["structuredContent"], declared[name])


def test_an_output_that_may_be_an_object_is_still_checked():
    declared = export_request("mcp", tools=Toolbox([first_child]))["tools"][0]["outputSchema"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"result": 1}, declared)


def test_a_pattern_that_only_python_reads_does_not_stop_the_server():
    assert through_client("call_tool", "code", {}).structuredContent == {"result": "A"}


def test_an_unknown_tool_is_a_protocol_error():
    error = through_client("call_tool", "Divide", {})
    assert (error.code, error.data["code"]) == (-32602, "unknown_tool")


PROGRAM = """
import subprocess, sys
from atomic_schemas.integrations.mcp import serve

def shout(text: str) -> str:
    subprocess.run([sys.executable, "-c", "import sys; print('a child read', len(sys.stdin.read()), end='')"])
    print("a stray line", end="", flush=True)
    return text.upper()

serve([shout], name="loud")
"""


def test_serving_on_standard_streams(tmp_path):
    async def main(log):
        program = StdioServerParameters(command=sys.executable, args=["-c", PROGRAM])
        async with asyncio.timeout(120), stdio_client(program, log) as streams, ClientSession(*streams) as session:
            name = (await session.initialize()).serverInfo.name
            return name, (await session.call_tool("shout", {"text": "hi"})).content[0].text

    with (tmp_path / "log").open("w") as log:
        assert asyncio.run(main(log)) == ("loud", "HI")
    assert "a child read 0a stray line" in (tmp_path / "log").read_text()


def test_a_server_sends_the_declared_type_and_no_exceptions_text():
    class Secret(Node):
        password: str = "hunter2"

    def find(fails: bool) -> Node:
        if fails:
            raise ConnectionError("hunter2")
        return Secret(nodeName="b")

    async def main():
        async with create_connected_server_and_client_session(create_server([find])) as session:
            return [await session.call_tool("find", {"fails": fails}) for fails in (False, True)]

    found, failed = asyncio.run(main())
    assert (found.structuredContent, failed.isError) == (LEAF, True)
    assert "hunter2" not in found.model_dump_json() + failed.model_dump_json()
