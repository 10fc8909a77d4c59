"""Finds the tool calls in a call, a list, a step, a provider's response or text, and judges which may run.

In text, those are the calls in a template's markers, and those of a reply that holds nothing but calls. No word of the
prose is read. Any other attempt is refused, so that the model can make it plainly or leave it out.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from atomic_schemas.display import excerpt
from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.arguments import with_arguments, without_markdown
from atomic_schemas.reading.calls.call import Call, ReadFromCall, Untyped, is_offered, tool_name
from atomic_schemas.reading.calls.dialects import REACT
from atomic_schemas.reading.calls.markers import ANNOUNCEMENT, OBSERVATION
from atomic_schemas.reading.calls.objects import entries_of, given_or_empty, is_other_block, listed_calls, read_call
from atomic_schemas.reading.calls.scanner import CallScanner, Passage, has_prose
from atomic_schemas.reading.providers.formats import is_response, read_reply
from atomic_schemas.reading.providers.reply import Reply, ToolCall
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, MAX_LENGTH, LimitError, TooDeepError
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Shape

type Offered = Mapping[str, Shape]
"""The shape of each tool's arguments, by the tool's name."""

_AMID_PROSE = "It has other text around it. To make this call, send it by itself. If you only speak of it, leave it out"
_AFTER_RESULT = "It follows what you wrote after another call. Wait for the real result, then make the call if need be"
_ANNOUNCEMENT = re.compile(ANNOUNCEMENT)
_OBSERVATION = re.compile(OBSERVATION)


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
    if isinstance(content, Call):
        yield content
    elif isinstance(content, ReadFromCall) and (call := content._original_call):
        yield call
    elif isinstance(content, ToolCall):
        yield _native_call(content)
    elif _is_reply(content):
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


def _is_reply(content: object) -> bool:
    is_message = (entries_of(content) or {}).get("role") == "assistant"
    return isinstance(content, str | Reply) or is_message or is_response(content)


def _calls_in_reply(reply: Reply, offered: frozenset[str] | None) -> list[Call]:
    if reply.refusal is not None:
        return []
    calls = list(map(_native_call, reply.tool_calls))
    calls = calls or [call for passage in passages_in(reply.text, offered) for call in passage.calls]
    calls += [Call(kind).refused("invalid", f"{excerpt(kind)} is no call of a function") for kind in reply.other_calls]
    # Even a finished call may make sense only with those that were still to come.
    return [call.cut_off() for call in calls] if reply.cut_off else calls


def _native_call(given: ToolCall) -> Call:
    call = Call(
        given.name, given_or_empty(given.arguments), given.id, is_custom=given.is_custom, caller_id=given.caller_id
    )
    is_free_text = given.is_custom and isinstance(call.arguments, str) and not call.arguments.lstrip().startswith("{")
    return replace(call, written=Untyped(call.arguments)) if is_free_text else call


def passages_in(text: str, offered: frozenset[str] | None) -> list[Passage]:
    """Return the passages that attempt calls, with a fault on each call that must not be run."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"It has more than {MAX_LENGTH:,} characters")
    found = CallScanner(text, offered).scan()
    if not (passages := found.passages):
        return []
    is_all_calls = not (any(each.follows_prose for each in passages) or passages[-1].precedes_prose)
    attempts = [each for each in passages if is_all_calls or _is_an_attempt(each, text, offered)]
    made = [each for each in attempts if is_all_calls or _is_in_markers(each)]
    # Templates write calls side by side. Prose between two may be a result that the model has made up.
    sequels = [each.start for each in passages if made and each.start > made[0].start and each.follows_prose]
    first_result = min(found.results + sequels, default=len(text))
    # Even a finished call may make sense only with those that were still to come.
    is_cut_off = any(call.is_cut_off for each in attempts if each.start <= first_result for call in each.calls)
    made_at = {each.start for each in made}
    # An error for prose that repeats a call would have the model make that call twice.
    made_calls = {_gist(call) for each in made for call in each.calls if call.written is not None}
    echoes_at = {each.start for each in attempts if each.form != "marked" and made_calls >= set(map(_gist, each.calls))}
    attempts = [each for each in attempts if each.start in made_at or each.start not in echoes_at]
    for passage in attempts:
        calls = list(map(without_markdown, passage.calls))
        if is_cut_off:
            calls = [call.cut_off() for call in calls]
        elif passage.start not in made_at:
            calls = [call if call.fault else call.refused("ambiguous", _AMID_PROSE) for call in calls]
        elif passage.start >= first_result:
            calls = [call.refused("invalid", _AFTER_RESULT) for call in calls]
        passage.calls = calls
    return attempts


def _is_in_markers(passage: Passage) -> bool:
    """A template puts its markers in no code, no quotation and no sentence."""
    if passage.form != "marked" or passage.is_amid_code or (passage.is_fenced and not passage.owns_fence):
        return False
    line_before, line_after = _rest_of_line(passage)
    is_quoted = line_before.lstrip().startswith(">") or line_before.count("`") % 2 == 1
    if is_quoted or (has_prose(line_before) and has_prose(line_after)):
        return False
    # ReAct's labels are ordinary words, which mark a call only where the model then waits for its result.
    return passage.calls[-1].dialect != REACT or not has_prose(_OBSERVATION.split(passage.after, maxsplit=1)[0])


def _is_an_attempt(passage: Passage, text: str, offered: frozenset[str] | None) -> bool:
    """Tell calls from the programs and formulas that an answer may hold, which name no tool."""
    if passage.form != "code" or any(is_offered(call.name, offered) for call in passage.calls):
        return True
    first = passage.calls[0]
    if first.fault and _ANNOUNCEMENT.search(text, passage.start, passage.end):
        # What is broken has run on into a call.
        return True
    if passage.is_amid_code:
        return False
    has_own_line = not any(map(has_prose, _rest_of_line(passage)))
    if offered is not None:
        return has_own_line and not passage.is_fenced
    # With no tools to go by, a name with a capital is taken for a class.
    return has_own_line or not (first.fault or first.name[:1].isupper())


def _rest_of_line(passage: Passage) -> tuple[str, str]:
    return passage.before.rpartition("\n")[2], passage.after.partition("\n")[0]


def _gist(call: Call) -> str:
    return repr((call.name, call.written))
