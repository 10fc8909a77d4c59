"""Calls as objects, under the keys that models, providers and frameworks give them, and those in one JSON value.

An argument's content is never searched.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from pydantic import BaseModel

from atomic_schemas.display import excerpt
from atomic_schemas.reading.calls.call import (
    ASK_FOR_NAMES,
    Call,
    Names,
    Untyped,
    is_offered,
    may_name_a_tool,
    misshapen_call,
)
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.repairs import REMARK_KEYS, Repair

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

_OPENS = r"""[\s\[{"']{1,80}+"""
_STARTS_AS_CALL = re.compile(rf"""{_OPENS}(?:function|tool|action|calls|arguments|name["']?\s*+:\s*+["'][\w.-]*+\Z)""")
_NAME_THEN_ARGUMENTS = re.compile(rf"""{_OPENS}name\b(?s:.){{0,200}}?["'](?:arguments|parameters|args)\b""")
_HOLDS_JSON = re.compile(r"""[\s`"']*+(?:json\s*+)?[{\[]""")


def entries_of(value: object) -> dict[Any, Any] | None:
    """Return what a mapping or a model holds, less the nulls that SDKs fill their unused fields with."""
    if not isinstance(value, Mapping | BaseModel):
        return None
    return {key: item for key, item in members_in(value).items() if item is not None}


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


def resembles_call(entries: Mapping[Any, Any], offered: Names = None) -> bool:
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


def starts_as_call(text: str, position: int) -> bool:
    """Say whether JSON that is too broken to read was going to be a call."""
    return any(pattern.match(text, position) for pattern in (_STARTS_AS_CALL, _NAME_THEN_ARGUMENTS))


def calls_in_json(value: Any, repairs: list[Repair], offered: Names, is_announced: bool) -> Iterator[Call]:
    """Yield the calls in a value. Where a marker has announced calls, each object is one, readable or not."""
    if isinstance(value, list):
        yield from _calls_in_list(value, repairs, offered, is_announced)
    elif (listed := listed_calls(value)) is not None:
        yield from _calls_in_list(listed, repairs, offered, is_announced=True)
    elif named := _call_under_its_name(value, offered):
        yield named
    elif is_announced or resembles_call(entries_of(value) or {}, offered):
        yield _as_written(entries_of(value) or {}).repaired(map(_within_arguments, repairs))
    elif isinstance(value, dict) and (_mentions_a_tool(value, offered) or _hides_a_call(value, offered)):
        yield misshapen_call()


def _calls_in_list(items: list[Any], repairs: list[Repair], offered: Names, is_announced: bool) -> Iterator[Call]:
    by_item: dict[int | None, list[Repair]] = defaultdict(list)
    for repair in repairs:
        at = next((at for at, step in enumerate(repair.path) if isinstance(step, int)), None)
        index, path = (None, ()) if at is None else (int(repair.path[at]), repair.path[at + 1 :])
        by_item[index].append(replace(repair, path=path))
    shared = list(dict.fromkeys(by_item[None]))
    found = [list(calls_in_json(item, shared + by_item[at], offered, is_announced)) for at, item in enumerate(items)]
    is_other = (is_other_block(entries_of(item) or {}) for item in items)
    if all(calls or is_passed_over for calls, is_passed_over in zip(found, is_other, strict=True)):
        yield from chain.from_iterable(found)
    elif any(found) or _lists_calls(items, offered):
        yield misshapen_call()


def _lists_calls(items: list[Any], offered: Names) -> bool:
    """Recognise ``[{"search": {...}}]`` and ``["search", {...}]``."""
    is_pair = len(items) == 2 and may_name_a_tool(items[0], offered) and isinstance(items[1], dict)
    return is_pair or all(map(_is_under_one_key, items))


def _is_under_one_key(item: Any) -> bool:
    return isinstance(item, dict) and len(item) == 1 and all(isinstance(each, dict) for each in item.values())


def _hides_a_call(value: Any, offered: Names) -> bool:
    """Say whether a value holds, at any depth, a tool's name with a key for arguments beside it."""
    if isinstance(value, list):
        return any(_hides_a_call(item, offered) for item in value)
    if not isinstance(value, dict) or is_definition(value):
        return False
    has_arguments = not value.keys().isdisjoint(ARGUMENT_KEYS)
    return any(
        (has_arguments and may_name_a_tool(item, offered)) or _hides_a_call(item, offered) for item in value.values()
    )


def _mentions_a_tool(value: dict[str, Any], offered: Names) -> bool:
    """Recognise ``{"name": "web_search", "query": ...}`` and ``{"web_search": {...}}``."""
    names = [value.get(key) for key in NAME_KEYS]
    if offered is not None and len(value) == 1:
        names += value.keys()
    elif offered is not None or len(value) == 1:
        names += [key for key, item in value.items() if isinstance(item, dict) and not is_definition(item)]
    return not is_definition(value) and any(may_name_a_tool(name, offered) for name in names)


def _call_under_its_name(value: Any, offered: Names) -> Call | None:
    """Read ``{"search": {"query": ...}}``, which only the name of an offered tool tells from data."""
    if not (offered and isinstance(value, dict) and len(value) == 1):
        return None
    [(name, arguments)] = value.items()
    is_call = name in offered and isinstance(arguments, dict) and not resembles_call(value, offered)
    return (
        Call(name, written=arguments, repairs=(Repair("unwrapped", (), "from the tool's name"),)) if is_call else None
    )


def _as_written(entries: dict[str, Any]) -> Call:
    call = read_call(entries)
    arguments = call.arguments
    if isinstance(arguments, dict):
        return replace(call, written=arguments)
    if type(arguments) is str and _HOLDS_JSON.match(arguments):
        return call
    # Only ReAct and OpenAI's custom tools give an argument no name.
    if type(arguments) is str and ("action_input" in entries or call.is_custom):
        return replace(call, written=Untyped(arguments))
    if arguments == []:
        return replace(call, written={})
    return call if call.fault else call.refused("invalid", ASK_FOR_NAMES)


def _within_arguments(repair: Repair) -> Repair:
    """A result's repairs have their paths in its arguments; any other concerns the call as a whole."""
    at = next((at for at, step in enumerate(repair.path) if step in ARGUMENT_KEYS), len(repair.path))
    return replace(repair, path=repair.path[at + 1 :])
