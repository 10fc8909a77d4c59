"""A call as an object, under the keys that models, providers and frameworks give it."""

from collections.abc import Container, Mapping
from typing import Any

from pydantic import BaseModel

from atomic_schemas.display import excerpt
from atomic_schemas.reading.calls.call import Call, is_offered
from atomic_schemas.repairs import REMARK_KEYS

NAME_KEYS = (
    *("function", "name", "tool", "tool_name", "function_name", "recipient", "recipient_name"),
    *("action", "action_name", "action_function"),
)
_ARGUMENT_WORDS = ("arguments", "argument", "args", "arg", "parameters", "parameter", "params", "param", "input")
ARGUMENT_KEYS = (
    *(*_ARGUMENT_WORDS, *(f"action_{word}" for word in _ARGUMENT_WORDS)),
    *("tool_input", "tool_args", "tool_arguments", "function_args", "kwargs"),
)
# OpenAI's Responses API gives both, and wants call_id back.
ID_KEYS = ("call_id", "tool_call_id", "id")
INNER_KEYS = ("function", "custom", "function_call", "functionCall", "tool_call", "toolUse")
"""Under one of these, the call itself lies inside another object."""
LIST_KEYS = ("calls", "tool_calls", "function_calls", "action_requests", "tool_uses")
# Tools that the provider runs itself (server_tool_use, mcp_call, ...) must not be run again, so they are not here.
CALL_TYPES = (
    *("function", "function_call", "custom_tool_call", "tool_use"),
    *("tool_call", "tool_call_chunk", "invalid_tool_call"),
)

# Unlike "name", these are found in nothing but a call.
_TELLING_NAME_KEYS = ("function", "tool", "tool_name")
_CALL_KEYS = frozenset({*NAME_KEYS, *ARGUMENT_KEYS, *ID_KEYS, "type", "index", "meta", "_meta", "will_continue"})
_KNOWN_KEYS = _CALL_KEYS | REMARK_KEYS
# "custom" marks a call only in a provider's message, since data has that type too.
_BLOCK_TYPES = (*CALL_TYPES, "custom")
_RESULT_TYPES = ("tool_result", "function_call_output")
_NO_ARGUMENTS = ("", "null", "None", '""', "[]", "{}{}")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def entries_of(value: object) -> dict[Any, Any] | None:
    """Return what a mapping or a model holds, less the nulls that SDKs fill their unused fields with."""
    if not isinstance(value, Mapping | BaseModel):
        return None
    return {key: item for key, item in dict(value).items() if item is not None}


def listed_calls(content: object) -> Any:
    """Return the list of calls that a step or a record holds, if ``content`` is one."""
    entries = entries_of(content) or {}
    action = entries_of(entries.get("action")) or entries
    if action.get("type") == "final_answer" or action.get("action") == "Final Answer":
        return []
    return next((action[key] for key in LIST_KEYS if isinstance(action.get(key), list | tuple)), None)


def is_other_block(entries: Mapping[Any, Any]) -> bool:
    """Say whether this is a part of a provider's message that is no call for us: text, thinking, a server's tool."""
    if any(key in entries for key in _TELLING_NAME_KEYS):
        return False
    return entries.get("type", "function") not in _BLOCK_TYPES or ("text" in entries and not _names_a_tool(entries))


def is_result(entries: Mapping[Any, Any]) -> bool:
    return entries.get("role") in ("tool", "function") or entries.get("type") in _RESULT_TYPES


def resembles_call(entries: Mapping[Any, Any], offered: Container[str] | None = None) -> bool:
    """Say whether an object that was found in text is meant as a call. A person with a name and an age is not."""
    if is_other_block(entries) or not _names_a_tool(entries) or is_definition(_layers(entries)[-1]):
        return False
    if any(key in entries for key in ("arguments", "action_input", *INNER_KEYS, *_TELLING_NAME_KEYS)):
        return True
    has_arguments = any(key in entries for key in ARGUMENT_KEYS)
    if offered is None:
        return has_arguments or entries.keys() <= _CALL_KEYS
    # A configuration may have a name and parameters too, but it has more besides, and the name is no tool's.
    if has_arguments and entries.keys() <= _KNOWN_KEYS:
        return True
    return len(layers := _layers(entries)) > 1 or is_offered(_name(_values(layers, NAME_KEYS)), offered)


def read_call(entries: Mapping[Any, Any]) -> Call:
    """Read one call. What cannot be read gives a call with a fault, which keeps its id so that it can be answered."""
    layers = _layers(entries)
    names, arguments, ids = (_values(layers, keys) for keys in (NAME_KEYS, ARGUMENT_KEYS, ID_KEYS))
    call = Call(
        _name(names),
        given_or_empty(arguments[0]) if arguments else {},
        str(ids[0]) if ids else None,
        is_custom=entries.get("type") == "custom_tool_call",
        caller_id=(entries_of(entries.get("caller")) or {}).get("caller_id"),
        other_keys=tuple(key for layer in layers for key in layer if key not in _CALL_KEYS),
    )
    if any(map(_is_unfinished, layers)):
        return call.cut_off()
    if len(names) > 1 or len(arguments) > 1:
        return call.refused("ambiguous", "The call has more than one tool name or set of arguments")
    if not call.name:
        return call.refused("invalid", 'The call needs the name of a tool, under "function"')
    if is_definition(layers[-1]):
        return call.refused("invalid", "This is the definition of a tool; a call gives the values of its arguments")
    # Providers keep adding fields to their own calls. Anywhere else, an unknown key may be a misplaced argument.
    is_providers = (len(layers) > 1 or entries.get("type") in _BLOCK_TYPES) and (arguments or ids)
    unknown = [key for key in call.other_keys if not (arguments and key in REMARK_KEYS)]
    if unknown and not is_providers:
        return call.refused("invalid", f'Unknown key {excerpt(str(unknown[0]))}; arguments go under "arguments"')
    return call


def given_or_empty(arguments: Any) -> Any:
    """Providers and models have many ways to say that a call has no arguments."""
    return {} if isinstance(arguments, str) and arguments.strip() in _NO_ARGUMENTS else arguments


def _names_a_tool(entries: Mapping[Any, Any]) -> bool:
    return any(key in entries for key in (*NAME_KEYS, *INNER_KEYS))


def _layers(entries: Mapping[Any, Any]) -> list[Mapping[Any, Any]]:
    """Return the object, and the call inside it if it holds one."""
    for key in (*INNER_KEYS, "tool", "action"):
        inner = entries_of(entries.get(key))
        if inner is not None and (key in INNER_KEYS or (_names_a_tool(inner) and inner.keys() <= _KNOWN_KEYS)):
            return [{other: item for other, item in entries.items() if other != key}, inner]
    return [entries]


def is_definition(entries: Mapping[Any, Any]) -> bool:
    """Say whether this describes a tool, as the model was shown it."""
    schema = next((entries[key] for key in _SCHEMA_KEYS if key in entries), None)
    if not isinstance(schema, Mapping):
        return "description" in entries and not any(key in entries for key in (*ARGUMENT_KEYS, *ID_KEYS))
    properties = schema.get("properties")
    if schema.get("type") in ("object", "dict") and isinstance(properties, Mapping):
        return all(isinstance(each, Mapping) for each in properties.values())
    return "description" in entries and all(isinstance(each, Mapping) or each == "object" for each in schema.values())


def _values(layers: list[Mapping[Any, Any]], keys: tuple[str, ...]) -> list[Any]:
    """Return the different values under ``keys``, in the order of the keys."""
    found = [layer[key] for key in keys for layer in layers if key in layer]
    return [value for index, value in enumerate(found) if value not in found[:index]]


def _name(names: list[Any]) -> str:
    return names[0].strip() if names and isinstance(names[0], str) else ""


def _is_unfinished(entries: Mapping[Any, Any]) -> bool:
    continues = entries.get("will_continue") or entries.get("willContinue")
    return bool(continues) or entries.get("status") in ("incomplete", "in_progress")
