"""What ``snapshot`` and ``diff`` take: a module, a snapshot, a JSON Schema, or an MCP server's list of tools."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from atomic_schemas.checks.compatibility.evolution.document import (
    FORMAT,
    Side,
    Snapshot,
    SnapshotError,
    decode,
    read_snapshot,
)
from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot, take_snapshot_of_documents
from atomic_schemas.cli.console import (
    STANDARD_INPUT,
    UsageError,
    input_name,
    read_text,
    report,
    running_user_code,
    write_whole,
)
from atomic_schemas.cli.module_loader import load_module
from atomic_schemas.cli.schema_loader import build_reporting, is_json_file
from atomic_schemas.display import excerpt
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import models_in

_SIDES: dict[str, Side] = {"input": "writers", "output": "readers"}
_SCHEMA_KEYWORDS = ("$schema", "$ref", "type", "properties", "items", "enum", "const", "allOf", "anyOf", "oneOf")
# A message on a line of its own, as a server writes it to standard output, or as an event over HTTP.
_MESSAGE = re.compile(r'^(?:data: ?)?(\{.*"jsonrpc".*\})\s*$', re.MULTILINE)


def snapshot_of(source: str) -> Snapshot:
    """Return the snapshot of a JSON file, or of the models of a module, which this imports."""
    if is_data(source):
        return snapshot_in_file(source)
    module = load_module(source)
    with running_user_code(f"cannot record {source}"):
        return take_snapshot(models_in(module))


def snapshot_in_file(file: str) -> Snapshot:
    """Return the snapshot that a file is, or that of the JSON Schema or the list of tools in it."""
    try:
        return _snapshot_in(read_text(file), input_name(file))
    except SnapshotError as error:
        hint = "; the snapshot comes first, then the module" if file.endswith(".py") else ""
        raise UsageError(f"cannot use {input_name(file)}: {error}{hint}") from error


def is_data(source: str) -> bool:
    return source == STANDARD_INPUT or is_json_file(source) or source.lower().endswith(".jsonl")


def replace_file(file: Path, text: str) -> None:
    """Write ``file`` whole or not at all, and never over something else, such as the module itself."""
    # Without the NUL bytes, a snapshot that a shell saved as UTF-16 is known too.
    if file.exists() and (old := file.read_bytes().replace(b"\0", b"")).strip() and f'"{FORMAT}"'.encode() not in old:
        raise UsageError(f"{file} exists and is not a snapshot; remove it, or name another file")
    write_whole(file, f"{text}\n")


def _snapshot_in(text: str, file: str) -> Snapshot:
    messages = _MESSAGE.findall(text)
    data = list(map(decode, messages)) if messages and not text.lstrip().startswith("[") else decode(text)
    if isinstance(data, dict) and data.get("format") == FORMAT:
        return read_snapshot(text)
    if _is_schema(data):
        try:
            return take_snapshot_of_documents({"schema": build_reporting(text, file, name="Schema")}, {})
        except DefinitionError as error:
            raise SnapshotError(str(error)) from error
    return _snapshot_of_tools(_tools_in(data))


def _is_schema(data: Any) -> bool:
    return isinstance(data, dict) and not data.keys().isdisjoint(_SCHEMA_KEYWORDS) and _schema_of(data, "input") is None


def _tools_in(data: Any) -> list[Any]:
    """Take the tools out of a result, a JSON-RPC response, a list of either, or a bare list."""
    parts = data if isinstance(data, list) else [data]
    results = [part.get("result", part) if isinstance(part, dict) else part for part in parts]
    objects = [result for result in results if isinstance(result, dict)]
    if failure := next((each["error"] for each in objects if "jsonrpc" in each and each.get("error")), None):
        raise SnapshotError(f"it holds the server's error, not its tools: {excerpt(json.dumps(failure))}")
    if pages := [each for each in objects if isinstance(each.get("tools"), list)]:
        if pages[-1].get("nextCursor") or pages[-1].get("next_cursor"):
            raise SnapshotError("its list of tools has a next page; save all the pages, as one JSON list")
        return [tool for page in pages for tool in page["tools"]]
    if any(_schema_of(each, "input") is not None for each in objects):
        return results
    raise SnapshotError("it is not a snapshot, a JSON Schema or an MCP server's list of tools")


def _snapshot_of_tools(tools: list[Any]) -> Snapshot:
    types: dict[str, Any] = {}
    sides: dict[str, Side] = {}
    for number, tool in enumerate(tools, 1):
        if not isinstance(tool, dict) or not isinstance(tool.get("name"), str) or _schema_of(tool, "input") is None:
            raise SnapshotError(f"its tool number {number} lacks a name or an inputSchema")
        if f"{tool['name']}.input" in types:
            raise SnapshotError(f"it lists the tool {excerpt(tool['name'])} twice")
        for part, side in _SIDES.items():
            if (schema := _schema_of(tool, part)) is not None:
                name = f"{tool['name']}.{part}"
                types[name], sides[name] = _type_of(schema, name), side
    return take_snapshot_of_documents(types, sides)


def _schema_of(tool: dict[str, Any], part: str) -> Any:
    # Python's SDK dumps the names of its attributes.
    return tool.get(f"{part}Schema", tool.get(f"{part}_schema"))


def _type_of(schema: Any, name: str) -> Any:
    try:
        return build_reporting(json.dumps(schema), name, name="Schema")
    except DefinitionError as error:
        # The user cannot mend another's server, and one faulty tool should not keep the rest from being watched.
        report(f"warning: {name}: any change to it will be unknown, since it cannot be read: {error}")
        return Annotated[Any, AfterValidator(partial(unread_schema, json.dumps(schema, sort_keys=True)))]


def unread_schema(_text: str, value: Any) -> Any:
    """Stand in a snapshot for a schema that cannot be built, by its text."""
    return value
