"""Finds the tool calls in a call, a list, a step, a provider's response or text."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from atomic_schemas.display import excerpt
from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.arguments import with_arguments
from atomic_schemas.reading.calls.call import Call, ReadFromCall, Untyped, tool_name
from atomic_schemas.reading.calls.objects import entries_of, given_or_empty, is_other_block, listed_calls, read_call
from atomic_schemas.reading.calls.text import calls_in_text
from atomic_schemas.reading.providers import Reply, ToolCall, is_response, read_body, read_reply
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, LimitError, TooDeepError
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Shape

type Offered = Mapping[str, Shape]
"""The shape of each tool's arguments, by the tool's name."""


def read_calls(content: object, offered: Offered | None = None) -> list[Call]:
    """Return every call in ``content``, in order. One that cannot be read has a fault; nothing is raised."""
    names = None if offered is None else frozenset(offered)
    try:
        return [for_tool(call, offered) for call in _calls_in(content, names, 0)]
    except LimitError as error:
        return [Call().refused("too_large", str(error))]
    except ParseError as error:
        return [Call(fault=error)]


def for_tool(call: Call, offered: Offered | None) -> Call:
    """Return the call under its tool's own name, with its arguments as the tool's schema reads them."""
    if (name := tool_name(call.name, offered)) != call.name:
        call = replace(call, name=name).repaired([Repair("tool_name", (), f"from {excerpt(call.name)}")])
    return with_arguments(call, offered.get(name) if offered else None)


def _calls_in(content: object, offered: frozenset[str] | None, depth: int) -> Iterator[Call]:
    if depth > MAX_DEPTH:
        raise TooDeepError
    if isinstance(content, str):
        body = read_body(content)
        yield from _calls_in_reply(body, offered) if body else calls_in_text(content, offered)
    elif isinstance(content, Call):
        yield content
    elif isinstance(content, ReadFromCall) and (call := content._original_call):
        yield call
    elif isinstance(content, ToolCall):
        yield _native_call(content)
    elif _is_response(content):
        yield from _calls_in_reply(read_reply(content), offered)
    elif isinstance(content, list | tuple | Iterator):
        for item in content:
            yield from _calls_in(item, offered, depth + 1)
    elif (listed := listed_calls(content)) is not None:
        yield from _calls_in(listed, offered, depth + 1)
    elif (entries := entries_of(content)) is not None:
        if not is_other_block(entries):
            yield read_call(entries)
    elif content is not None:
        yield Call().refused("no_answer", f"A value of type {type(content).__name__} is not a tool call")


def _is_response(content: object) -> bool:
    is_message = (entries_of(content) or {}).get("role") == "assistant"
    return isinstance(content, Reply) or is_message or is_response(content)


def _calls_in_reply(reply: Reply, offered: frozenset[str] | None) -> list[Call]:
    if reply.refusal is not None:
        return []
    calls = list(map(_native_call, reply.tool_calls)) or calls_in_text(reply.text, offered)
    calls += [Call(kind).refused("invalid", f"{excerpt(kind)} is no call of a function") for kind in reply.other_calls]
    # Even a finished call may make sense only with those that were still to come.
    return [call.cut_off() for call in calls] if reply.cut_off else calls


def _native_call(given: ToolCall) -> Call:
    call = Call(
        given.name, given_or_empty(given.arguments), given.id, is_custom=given.is_custom, caller_id=given.caller_id
    )
    is_free_text = given.is_custom and isinstance(call.arguments, str) and not call.arguments.lstrip().startswith("{")
    return replace(call, written=Untyped(call.arguments)) if is_free_text else call
