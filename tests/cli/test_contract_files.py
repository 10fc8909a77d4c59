"""`snapshot` and `diff` on JSON Schemas, on the tools of an MCP server, and on code that spans modules."""

import asyncio
import json
from pathlib import Path

import pytest
from mcp.server.fastmcp import FastMCP
from mcp.shared.memory import create_connected_server_and_client_session

QUERY = {"type": "object", "properties": {"text": {"type": "string"}}, "additionalProperties": False}
HITS = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
SEARCH = {"name": "search", "inputSchema": QUERY, "outputSchema": HITS}
RESPONSE = json.dumps({"jsonrpc": "2.0", "id": 2, "result": {"tools": [SEARCH]}})


def having(schema, **properties):
    return schema | {"properties": schema["properties"] | properties}


@pytest.fixture
def diff(run):
    def compare(old, new):
        for name, data in (("old.json", old), ("new.json", new)):
            Path(name).write_text(data if isinstance(data, str) else json.dumps(data))
        assert run("snapshot", "old.json", "-o", "kept.json").status == 0
        result = run("diff", "kept.json", "new.json", "--json")
        assert run("diff", "old.json", "new.json", "--json").out == result.out
        changes = json.loads(result.out)["changes"]
        return [
            (each["schema"], each["field"], each["writers"]["verdict"], each["readers"]["verdict"]) for each in changes
        ]

    return compare


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (HITS | {"title": "Renamed", "description": "Reworded"}, []),
        (having(HITS, count={"type": "integer", "minimum": 0}), [("schema", "count", "breaking", "safe")]),
        (having(HITS, note={"type": ["string", "null"]}), [("schema", "note", "safe", "safe")]),
        (having(HITS, count={"type": "integer", "not": {"const": 3}}), [("schema", "count", "unknown", "safe")]),
        (HITS | {"maxProperties": 1}, [("schema", None, "unknown", "safe")]),
    ],
)
def test_a_json_schema(diff, new, expected):
    assert diff(HITS, new) == expected


@pytest.mark.parametrize(
    "holding",
    [
        lambda text: text,
        lambda text: {"type": "array", "items": text},
        lambda text: {"anyOf": [text, {"type": "null"}]},
    ],
    ids=["plain", "item", "branch"],
)
def test_a_changed_rule_names_its_own_property_and_no_other(diff, holding):
    old, new = (
        having(HITS, count={"const": 1}, part=having(HITS, **{"reply-to": holding({"type": "string", "format": form})}))
        for form in ("email", "uri")
    )
    assert diff(old, old) == []
    assert diff(old, new) == [("schema.Part", "reply_to", "unknown", "unknown")]


def test_a_property_is_not_known_by_its_name_in_python(diff):
    old, new = ({"properties": {key: {"type": "string"}}} for key in ("id", "_id"))
    assert diff(old, new) == diff(new, old) == [("schema", "id", "breaking", "breaking")]


@pytest.mark.parametrize(
    ("root", "edited", "expected"),
    [
        ({}, HITS | {"description": "Reworded"}, []),
        ({}, HITS | {"required": []}, [("schema", None, "unknown", "unknown")]),
        ({"$ref": "#/$defs/Hits"}, HITS | {"required": []}, [("schema", "count", "safe", "breaking")]),
    ],
)
def test_a_file_of_definitions(diff, root, edited, expected):
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    assert diff(*(dialect | root | {"$defs": {"Hits": each}} for each in (HITS, edited))) == expected


@pytest.mark.parametrize(
    "saved",
    [
        RESPONSE,
        json.loads(RESPONSE),
        [SEARCH],
        SEARCH,
        [{"tools": [], "nextCursor": "2"}, {"tools": [SEARCH]}],
        {"tools": [{"name": "search", "input_schema": QUERY, "output_schema": HITS}], "next_cursor": None},
        f"event: message\r\ndata: {RESPONSE}\r\n\r\n",
        f'{{"jsonrpc": "2.0", "id": 1, "result": {{"capabilities": {{"tools": {{}}}}}}}}\n{RESPONSE}\n',
    ],
    ids=range(8),
)
def test_every_usual_form_of_a_list_of_tools_is_the_same(diff, saved):
    assert diff({"tools": [SEARCH]}, saved) == []


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"description": "Reworded"}, []),
        ({"inputSchema": having(QUERY, page={"type": "integer"})}, [("search.input", "page", "safe", "safe")]),
        ({"inputSchema": QUERY | {"required": ["text"]}}, [("search.input", "text", "breaking", "safe")]),
        ({"outputSchema": having(HITS, count={"type": "number"})}, [("search.output", "count", "safe", "breaking")]),
        ({"outputSchema": having(HITS, count={"const": 1})}, [("search.output", "count", "safe", "safe")]),
        ({"outputSchema": HITS | {"required": []}}, [("search.output", "count", "safe", "breaking")]),
        ({"outputSchema": None}, [("search.output", None, "safe", "breaking")]),
    ],
)
def test_a_client_writes_a_tools_input_and_reads_its_output(diff, edit, expected):
    assert diff([SEARCH], [SEARCH | edit]) == expected


def listed_by_a_server(kind):
    server = FastMCP("shop")

    @server.tool()
    def double(number: kind) -> kind:
        return number * 2

    async def ask():
        async with create_connected_server_and_client_session(server) as client:
            return (await client.list_tools()).model_dump_json()

    return asyncio.run(ask())


def test_the_list_of_a_real_server(diff):
    assert diff(listed_by_a_server(int), listed_by_a_server(float)) == [
        ("double.input", "number", "safe", "safe"),
        ("double.output", "result", "safe", "breaking"),
    ]


def test_a_tool_comes_or_goes_without_disturbing_the_others(diff):
    first, second = (
        {"name": name, "inputSchema": having(QUERY, part=part)} for name, part in (("a", HITS), ("b", QUERY))
    )
    assert diff([second], [first, second]) == [("a.input", None, "safe", "safe")]
    assert diff([first, second], [second]) == [("a.input", None, "breaking", "safe")]


def test_a_tool_whose_schema_cannot_be_read_is_still_watched(diff):
    old, new = ([{"name": "a", "inputSchema": {"$ref": f"#/{name}"}}] for name in ("gone", "lost"))
    assert (diff(old, old), diff(old, new)) == ([], [("a.input", None, "unknown", "safe")])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"name": "my-package", "version": "1.0"}, "not a snapshot, a JSON Schema or"),
        ({"tools": []}, "lists no tool"),
        ({"tools": [SEARCH], "nextCursor": "2"}, "has a next page"),
        ({"tools": [SEARCH, SEARCH]}, '"search" twice'),
        ({"tools": [SEARCH, {"name": "b"}]}, "tool number 2 lacks"),
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601}}, "the server's error"),
        ({"type": "string", "maxlength": 3}, "maxLength"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(run, data, cause):
    result = run("snapshot", "-", stdin=json.dumps(data))
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_an_unknown_keyword_is_one_plain_line(run, write):
    write("schema.json", json.dumps(HITS | {"flavour": "mint"}))
    [line] = run("snapshot", "schema.json").err.splitlines()
    assert line.startswith("warning: schema.json: ") and "flavour" in line


@pytest.mark.parametrize(
    ("above", "inside"),
    [("from .rules import TOP", "pass"), ("from . import rules", "TOP = rules.TOP"), ("", "from .rules import TOP")],
)
def test_a_constant_in_another_module_counts_and_its_neighbours_do_not(run, write, above, inside):
    models = f"""
        from pydantic import BaseModel, field_validator
        {above}
        class Order(BaseModel):
            size: int
            @field_validator("size")
            def _small(cls, size):
                {inside}
                return min(size, TOP)
    """
    for folder, rules in (("old", "TOP = 5"), ("same", "TOP = 5\nOTHER = 1"), ("new", "TOP = 4")):
        write(f"{folder}/shop/__init__.py")
        write(f"{folder}/shop/rules.py", rules)
        write(f"{folder}/shop/models.py", models)
    run("snapshot", "old/shop/models.py", "-o", "kept.json")
    assert run("diff", "kept.json", "same/shop/models.py").err == "No changes.\n"
    assert run("diff", "kept.json", "new/shop/models.py").out.startswith("Order.size: validator _small changed\n")
