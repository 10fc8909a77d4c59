"""The calls in one JSON value that was found in text. An argument's content is never searched."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from atomic_schemas.reading.calls.call import ASK_FOR_NAMES, Call, Untyped, may_name_a_tool, misshapen_call
from atomic_schemas.reading.calls.objects import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    entries_of,
    is_definition,
    is_other_block,
    listed_calls,
    read_call,
    resembles_call,
)
from atomic_schemas.reading.syntax.values import Candidate
from atomic_schemas.repairs import Repair

_OPENS = r"""[\s\[{"']{1,80}+"""
_STARTS_AS_CALL = re.compile(rf"""{_OPENS}(?:function|tool|action|calls|arguments|name["']?\s*+:\s*+["'][\w.-]*+\Z)""")
_NAME_THEN_ARGUMENTS = re.compile(rf"""{_OPENS}name\b(?s:.){{0,200}}?["'](?:arguments|parameters|args)\b""")
_HOLDS_JSON = re.compile(r"""[\s`"']*+(?:json\s*+)?[{\[]""")


def calls_in_json(candidate: Candidate, offered: Container[str] | None, *, is_announced: bool) -> list[Call]:
    """Return the calls in a value. Where a marker has announced calls, each object is one, readable or not."""
    return list(_calls_in(candidate.value, candidate.repairs, offered, is_announced))


def starts_as_call(text: str, position: int) -> bool:
    """Say whether JSON that is too broken to read was going to be a call."""
    return any(pattern.match(text, position) for pattern in (_STARTS_AS_CALL, _NAME_THEN_ARGUMENTS))


def _calls_in(value: Any, repairs: list[Repair], offered: Container[str] | None, is_announced: bool) -> Iterator[Call]:
    if isinstance(value, list):
        yield from _calls_in_list(value, repairs, offered, is_announced)
    elif (listed := listed_calls(value)) is not None:
        yield from _calls_in_list(listed, repairs, offered, is_announced=True)
    elif named := _call_under_its_name(value, offered):
        yield named
    elif is_announced or resembles_call(entries_of(value) or {}, offered):
        yield _as_written(entries_of(value) or {}).repaired(map(_within_arguments, repairs))
    elif isinstance(value, dict) and (_names_a_tool(value, offered) or _hides_a_call(value, offered)):
        yield misshapen_call()


def _calls_in_list(
    items: list[Any], repairs: list[Repair], offered: Container[str] | None, is_announced: bool
) -> Iterator[Call]:
    by_item: dict[int | None, list[Repair]] = defaultdict(list)
    for repair in repairs:
        at = next((at for at, step in enumerate(repair.path) if isinstance(step, int)), None)
        index, path = (None, ()) if at is None else (int(repair.path[at]), repair.path[at + 1 :])
        by_item[index].append(replace(repair, path=path))
    shared = list(dict.fromkeys(by_item[None]))
    found = [list(_calls_in(item, shared + by_item[at], offered, is_announced)) for at, item in enumerate(items)]
    is_other = (is_other_block(entries_of(item) or {}) for item in items)
    if all(calls or is_passed_over for calls, is_passed_over in zip(found, is_other, strict=True)):
        yield from chain.from_iterable(found)
    elif any(found) or _lists_calls(items, offered):
        yield misshapen_call()


def _lists_calls(items: list[Any], offered: Container[str] | None) -> bool:
    """Recognise ``[{"search": {...}}]`` and ``["search", {...}]``."""
    is_pair = len(items) == 2 and may_name_a_tool(items[0], offered) and isinstance(items[1], dict)
    return is_pair or all(map(_is_under_one_key, items))


def _is_under_one_key(item: Any) -> bool:
    return isinstance(item, dict) and len(item) == 1 and all(isinstance(each, dict) for each in item.values())


def _hides_a_call(value: Any, offered: Container[str] | None) -> bool:
    """Say whether a value holds, at any depth, a tool's name with a key for arguments beside it."""
    if isinstance(value, list):
        return any(_hides_a_call(item, offered) for item in value)
    if not isinstance(value, dict) or is_definition(value):
        return False
    has_arguments = not value.keys().isdisjoint(ARGUMENT_KEYS)
    return any(
        (has_arguments and may_name_a_tool(item, offered)) or _hides_a_call(item, offered) for item in value.values()
    )


def _names_a_tool(value: dict[str, Any], offered: Container[str] | None) -> bool:
    """Recognise ``{"name": "web_search", "query": ...}`` and ``{"web_search": {...}}``."""
    names = [value.get(key) for key in NAME_KEYS]
    if offered is not None and len(value) == 1:
        names += value.keys()
    elif offered is not None or len(value) == 1:
        names += [key for key, item in value.items() if isinstance(item, dict) and not is_definition(item)]
    return not is_definition(value) and any(may_name_a_tool(name, offered) for name in names)


def _call_under_its_name(value: Any, offered: Container[str] | None) -> Call | None:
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
