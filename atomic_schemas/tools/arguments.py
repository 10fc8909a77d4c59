"""A call's arguments, parsed: into its tool's schema, or into plain data where there is no tool."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from atomic_schemas.errors import ParseError, Problem
from atomic_schemas.parsing import parse, try_parse
from atomic_schemas.parsing.fitting.wrappers import NEUTRAL_KEYS, holds_data
from atomic_schemas.parsing.names import fold
from atomic_schemas.parsing.results import Parsed, ParseResult, Refused
from atomic_schemas.reading.calls.arguments import with_arguments
from atomic_schemas.reading.calls.call import ASK_FOR_NAMES, Call, unreadable
from atomic_schemas.reading.providers import Reply, ToolCall
from atomic_schemas.tools.tool import Tool


def parse_arguments(arguments: Any, tool: Tool) -> ParseResult[Any]:
    """Parse as a reply is parsed, except that the arguments need names, and a wrapper's key must say nothing."""
    if type(arguments) is tool.input_schema:
        return Parsed(arguments, ())
    parsed = try_parse(_as_reply(arguments), tool.input_schema)
    of_the_whole = {repair.kind for repair in parsed.repairs if not repair.path}
    if of_the_whole & {"wrapped", "split_list"} and not _as_data(arguments):
        return Refused(unreadable(ASK_FOR_NAMES))
    if "unwrapped" in of_the_whole and (key := _telling_wrapper(arguments, tool)) is not None:
        return Refused(ParseError("invalid", [Problem((key,), "Unknown key; give the arguments by themselves")]))
    return parsed


def decoded_arguments(call: Call) -> dict[str, Any]:
    """Return the arguments as a new dict. Raises ``ParseError``."""
    if call.fault:
        raise call.fault
    if isinstance(call.arguments, Mapping):
        return dict(call.arguments)
    return parse(_as_reply(call.arguments), dict[str, Any])


def recorded_arguments(call: Call) -> dict[str, Any]:
    """Return a copy of the arguments as JSON data, or nothing if they cannot be read."""
    if isinstance(call.arguments, BaseModel):
        return _as_data(call.arguments.model_dump_json(by_alias=True, fallback=repr))
    return _as_data(call.arguments) or _as_data(with_arguments(call, None).arguments)


def _as_data(arguments: Any) -> dict[str, Any]:
    return try_parse(_as_reply(arguments), dict[str, Any]).value or {}


def _as_reply(arguments: Any) -> Any:
    """Mark them as arguments, or an object with a role and content could be read as a provider's message."""
    return Reply(tool_calls=(ToolCall("", arguments),)) if isinstance(arguments, Mapping | str) else arguments


def _telling_wrapper(arguments: Any, tool: Tool) -> str | None:
    """Return a key around the arguments that may change their meaning, as ``exclude`` does."""
    names = {fold(tool.name), fold(tool.input_schema.__name__), fold(tool.input_schema.__name__.removesuffix("Schema"))}
    fields = {fold(field.alias or name) for name, field in tool.input_schema.model_fields.items()}
    data = _as_data(arguments)
    while len(holders := [key for key, item in data.items() if holds_data(item) and fold(key) not in fields]) == 1:
        if fold(key := holders[0]) not in NEUTRAL_KEYS | names:
            return key
        data = _as_data(data[key])
    return None
