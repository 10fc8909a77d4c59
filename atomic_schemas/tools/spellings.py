"""One tool call, in any of the ways that models, providers and frameworks spell it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import BaseModel

from atomic_schemas.display import excerpt
from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.parsing import parse, try_parse

NAME_KEYS = (
    *("function", "name", "tool", "tool_name", "recipient", "recipient_name"),
    *("action", "action_name", "action_function"),
)
# Unlike "name", these are found in nothing but a call.
_TELLING_NAME_KEYS = ("function", "tool", "tool_name")
_ARGUMENT_WORDS = ("arguments", "argument", "args", "arg", "parameters", "parameter", "params", "param", "input")
ARGUMENT_KEYS = (*_ARGUMENT_WORDS, *(f"action_{word}" for word in _ARGUMENT_WORDS), "tool_input")
# OpenAI's Responses API gives both, and wants call_id back.
_ID_KEYS = ("call_id", "tool_call_id", "id")
_INNER_KEYS = ("function", "custom", "function_call", "functionCall", "tool_call", "toolUse")
_REMARK_KEYS = ("reason", "reasoning", "thought", "explanation", "index", "meta", "_meta", "will_continue")
_KNOWN_KEYS = frozenset({*NAME_KEYS, *ARGUMENT_KEYS, *_ID_KEYS, *_REMARK_KEYS, "type"})
# Tools that the provider runs itself (server_tool_use, mcp_call, ...) must not be run again, so they are not here.
_CALL_TYPES = (
    *("function", "custom", "function_call", "custom_tool_call", "tool_use"),
    *("tool_call", "tool_call_chunk", "invalid_tool_call"),
)


@dataclass(frozen=True, slots=True)
class Call:
    """A call as it was made. Its arguments stay as they came, so that the tool's schema decides their types."""

    name: str = ""
    arguments: Any = field(default_factory=dict)
    id: str | None = None
    fault: ParseError | None = None
    """Why the call must not be run."""

    def refused(self, code: ErrorCode, message: str) -> Self:
        return replace(self, fault=ParseError(code, [Problem((), message)]))

    def cut_off(self) -> Self:
        return self.refused("truncated", "The call stops before its end")

    def decoded_arguments(self) -> dict[str, Any]:
        """Return the arguments as a new dict. Raises ``ParseError``."""
        if self.fault:
            raise self.fault
        return dict(self.arguments) if isinstance(self.arguments, Mapping) else parse(self.arguments, dict[str, Any])

    def recorded_arguments(self) -> dict[str, Any]:
        """Return a copy of the arguments as JSON data, or nothing if they cannot be read."""
        return try_parse(self.arguments, dict[str, Any]).value or {}


def entries_of(value: object) -> dict[Any, Any] | None:
    """Return what a mapping or a model holds, less the nulls that SDKs fill their unused fields with."""
    if not isinstance(value, Mapping | BaseModel):
        return None
    return {key: item for key, item in dict(value).items() if item is not None}


def is_other_block(entries: Mapping[Any, Any]) -> bool:
    """Say whether this is a part of a provider's message that is no call for us: text, thinking, a server's tool."""
    if any(key in entries for key in _TELLING_NAME_KEYS):
        return False
    return entries.get("type", "function") not in _CALL_TYPES or ("text" in entries and not _names_a_tool(entries))


def _names_a_tool(entries: Mapping[Any, Any]) -> bool:
    return any(key in entries for key in (*NAME_KEYS, *_INNER_KEYS))


def resembles_call(entries: Mapping[Any, Any]) -> bool:
    """Say whether an object that was found in text is meant as a call. A person with a name and an age is not."""
    if is_other_block(entries) or not _names_a_tool(entries):
        return False
    is_telling = any(key in entries for key in (*ARGUMENT_KEYS, *_INNER_KEYS, *_TELLING_NAME_KEYS))
    return is_telling or entries.keys() <= _KNOWN_KEYS


def read_call(entries: Mapping[Any, Any]) -> Call:
    """Read one call. What cannot be read gives a call with a fault, which keeps its id so that it can be answered."""
    inner = next((key for key in _INNER_KEYS if entries_of(entries.get(key)) is not None), None)
    layers = [entries]
    if inner:
        layers = [{key: item for key, item in entries.items() if key != inner}, entries_of(entries[inner]) or {}]
    names, arguments, ids = (_values(layers, keys) for keys in (NAME_KEYS, ARGUMENT_KEYS, _ID_KEYS))
    call = Call(_name(names), _arguments(arguments), str(ids[0]) if ids else None)
    if any(map(_is_unfinished, layers)):
        return call.cut_off()
    if len(names) > 1 or len(arguments) > 1:
        return call.refused("ambiguous", "The call has more than one tool name or set of arguments")
    if not call.name:
        return call.refused("invalid", 'The call needs the name of a tool, under "function"')
    # Providers keep adding fields to their own calls. Anywhere else, an unknown key may be a misplaced argument.
    is_providers = (inner or entries.get("type") in _CALL_TYPES) and (arguments or ids)
    if not is_providers and (strays := [key for layer in layers for key in layer if key not in _KNOWN_KEYS]):
        return call.refused("invalid", f'Unknown key {excerpt(str(strays[0]))}; arguments go under "arguments"')
    return call


def given_or_empty(arguments: Any) -> Any:
    """Providers send an empty string for a call without arguments."""
    return {} if isinstance(arguments, str) and arguments.strip() in ("", "null") else arguments


def _values(layers: list[Mapping[Any, Any]], keys: tuple[str, ...]) -> list[Any]:
    """Return the different values under ``keys``, in the order of the keys."""
    found = [layer[key] for key in keys for layer in layers if key in layer]
    return [value for index, value in enumerate(found) if value not in found[:index]]


def _name(names: list[Any]) -> str:
    # OpenAI's models know their tools as members of a namespace.
    return names[0].strip().removeprefix("functions.") if names and isinstance(names[0], str) else ""


def _arguments(given: list[Any]) -> Any:
    return given_or_empty(given[0]) if given else {}


def _is_unfinished(entries: Mapping[Any, Any]) -> bool:
    continues = entries.get("will_continue") or entries.get("willContinue")
    return bool(continues) or entries.get("status") in ("incomplete", "in_progress")
