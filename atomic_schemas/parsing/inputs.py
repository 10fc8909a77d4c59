"""The slow path's way in: text, bytes, decoded data or a provider's response, each to its outcome."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from atomic_schemas.display import printable
from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.parsing.choosing.candidates import ParsedCandidate, parse_candidate
from atomic_schemas.parsing.choosing.selection import agree, find_answer
from atomic_schemas.parsing.choosing.unstructured import wants_text
from atomic_schemas.parsing.decoded import to_json_values, to_plain_data
from atomic_schemas.parsing.fast_path import Unfitted, parse_clean
from atomic_schemas.parsing.fitting.keys import key_index
from atomic_schemas.parsing.fitting.wrappers import NEUTRAL_KEYS
from atomic_schemas.parsing.names import fold
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome, refusal
from atomic_schemas.parsing.validation import mark_doubtful_items
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.markers import may_hold_call
from atomic_schemas.reading.providers.formats import is_response, read_body, read_reply
from atomic_schemas.reading.providers.reply import Reply, ToolCall, has_arguments
from atomic_schemas.reading.syntax.limits import MAX_LENGTH, LimitError
from atomic_schemas.reading.syntax.shortcuts import read_clean, read_spelled
from atomic_schemas.reading.syntax.values import Candidate, Fault
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Items, Map, Opaque, Record, is_scalar, members_of, sole_member

# Where a reply has faults of several kinds, the first of these names the refusal.
_CODES: tuple[ErrorCode, ...] = ("refused", "too_large", "no_answer", "truncated", "invalid", "ambiguous")
_FENCED = re.compile(r"(?s)```(?:json)?(.*)```")
_ENDS_WITH_A_VALUE = re.compile(r"""(?:[\d"'\]}]|true|false|null)\Z""")
# Following up one of Pydantic's errors takes about as long as fitting this much JSON.
_LENGTH_WORTH_AN_ERROR = 500


def parse_slowly(reply: object, target: Target, unfitted: Unfitted | None = None) -> Outcome:
    """Return the outcome of a reply, or raise its ``ParseError``. For a ``str``, the fast path has had its turn."""
    try:
        normalised = reply if unfitted and not is_response(unfitted.data) else _normalise(reply, target)
    except UnicodeDecodeError as error:
        problem = Problem((), f"The bytes are not valid {error.encoding} (at byte {error.start})")
        raise ParseError("invalid", [problem], raw_text(reply)) from None
    try:
        if type(reply) is type(normalised) is str:
            outcome = _parse_messy_text(normalised, target, unfitted)
        else:
            outcome = _parse_input(normalised, target)
    except LimitError as error:
        outcome = refusal("too_large", str(error))
    except ParseError as error:
        raise ParseError(error.code, error.problems, raw_text(normalised)) from None
    forbidden = (_fault_for(repair) for repair in outcome.repairs if repair.kind in target.forbidden)
    if faults := outcome.faults or list(forbidden):
        code = min((fault.code for fault in faults), key=_CODES.index)
        problems = dict.fromkeys(map(outcome.problem_for, faults))
        data = None if outcome.is_no_answer else to_plain_data(outcome.data)
        refused = ParseError(code, problems, raw_text(normalised), data)
        refused._repairs = tuple(dict.fromkeys(outcome.repairs))
        raise refused
    return outcome


def raw_text(reply: Any) -> str:
    """Return what a ``ParseError`` shows as the reply's text."""
    if isinstance(reply, str):
        return reply
    if isinstance(reply, bytes | bytearray | memoryview):
        return _decode(bytes(reply), errors="backslashreplace")
    if isinstance(reply, Reply):
        parts = [reply.text, *(raw_text(call.arguments) for call in reply.tool_calls)]
        return "\n".join(filter(None, parts)) or reply.refusal or ""
    try:
        return json.dumps(reply, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError):
        return f"<{type(reply).__name__}>"


def _decode(encoded: bytes, errors: str = "strict") -> str:
    return encoded.decode(json.detect_encoding(encoded), errors)


def _fault_for(forbidden: Repair) -> Fault:
    if forbidden.kind == "dropped_key":
        return Fault("invalid", forbidden.path, "Unknown key")
    return Fault("invalid", forbidden.path, f"This needs a repair: {replace(forbidden, path=())}")


def _normalise(reply: Any, target: Target) -> Any:
    """Return ``reply`` as text, a ``Reply``, or decoded data. Raises ``UnicodeDecodeError`` for bytes."""
    if isinstance(reply, bytes | bytearray | memoryview):
        reply = _decode(bytes(reply))
    if isinstance(reply, str):
        return reply if len(reply) > MAX_LENGTH else read_body(reply) or reply
    is_said = isinstance(reply, Reply) or is_response(reply) or _is_a_bare_message(reply, target)
    return read_reply(reply) if is_said else reply


def _is_a_bare_message(data: Any, target: Target) -> bool:
    """A role and content alone are also what a user's own chat schema holds, so there the target decides."""
    if not (isinstance(data, Mapping) and data.get("role") == "assistant" and data.keys() & {"content", "tool_calls"}):
        return False
    return not any(
        isinstance(member, Opaque | Map)
        or (isinstance(member, Record) and key_index(member).by_key.keys() & {"role", "content"})
        for member in members_of(target.shape)
    )


def _parse_input(reply: Any, target: Target) -> Outcome:
    """Parse what ``_normalise`` returned."""
    if isinstance(reply, str):
        found = parse_clean(reply, target)
        return found if isinstance(found, Outcome) else _parse_messy_text(reply, target, found)
    if isinstance(reply, Reply):
        return _parse_response(reply, target)
    return parse_candidate(Candidate(to_json_values(reply)), target)


def _parse_messy_text(text: Any, target: Target, unfitted: Unfitted | None) -> Outcome:
    if len(text) > MAX_LENGTH:
        return refusal("too_large", f"It has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    if may_hold_call(text) and not is_scalar(target.shape) and (outcome := _parse_call_markup(text, target)):
        return outcome
    return (unfitted and _fit_found(unfitted, target)) or find_answer(text, target)


def _fit_found(found: Unfitted, target: Target) -> Outcome | None:
    """Fit the value that the fast path has found. None is for one that does not settle what the reply says."""
    if is_scalar(target.shape) or wants_text(target.shape) or type(found.data) not in (dict, list):
        return None
    if (value := read_spelled(found.json)) is None:
        return None
    if found.error and len(found.json) > _LENGTH_WORTH_AN_ERROR * found.error.error_count():
        target = replace(target, doubtful_items=mark_doubtful_items(value, found.data, target.shape, found.error))
    candidate = Candidate(value, repairs=found.repairs)
    outcome = parse_candidate(candidate, target)
    return outcome if ParsedCandidate(candidate, outcome).is_meant_as_answer else None


def _parse_response(reply: Reply, target: Target) -> Outcome:
    if reply.refusal is not None:
        return refusal("refused", reply.refusal or "The provider gave no reason")
    when = "while the model was still reasoning" if _is_all_reasoning(reply) else "before its end"
    cut_off = refusal("truncated", f"The provider stopped the reply {when}")
    outcome = _parse_said(reply, target)
    if not reply.cut_off:
        return _with_last_brace(reply, target, outcome) if reply.stopped_normally else outcome
    # A bare value or prose has no complete part to keep.
    has_complete_parts = isinstance(outcome.data, dict | list) and not outcome.has_repair("prose", "yaml")
    if outcome.is_no_answer or not has_complete_parts:
        return cut_off
    if outcome.faults or not target.salvage:
        return replace(cut_off, data=outcome.data)
    if not outcome.has_repair("cut_off"):
        outcome.repairs.append(Repair("cut_off", (), "more may have followed"))
    return outcome


def _with_last_brace(reply: Reply, target: Target, outcome: Outcome) -> Outcome:
    """A model that stopped by itself had no more to say, so an object that it left open lacks only its brace."""
    is_open = any(fault.kind == "truncated" for fault in outcome.faults) or outcome.has_repair("cut_off")
    if not is_open or len(reply.tool_calls) > 1:
        return outcome
    said = reply.tool_calls[0].arguments if reply.tool_calls else reply.text
    text = said.rstrip().removesuffix("```").rstrip() if isinstance(said, str) else ""
    if not _ENDS_WITH_A_VALUE.search(text[-5:]):
        return outcome
    closed = _parse_input(text + "}", target)
    if closed.faults or closed.has_repair("cut_off", "missing_closer", "wrong_closer"):
        return outcome
    closed.repairs.append(Repair("missing_closer"))
    return closed


def _parse_said(reply: Reply, target: Target) -> Outcome:
    """The answer is in the calls, or else in the text, or as a last resort in the reasoning."""
    has_text = bool(reply.text.strip())
    if reply.tool_calls:
        outcome = _parse_calls(reply.tool_calls, target)
        are_empty = not any(map(has_arguments, reply.tool_calls))
        if not (has_text and (outcome.is_no_answer or are_empty)):
            return outcome
        in_text = _parse_input(reply.text, target)
        return outcome if in_text.is_no_answer and not outcome.is_no_answer else in_text
    if reply.other_calls:
        return refusal("no_answer", f"The model awaits the result of its {printable(reply.other_calls[0])}")
    return _parse_reasoning(reply, target) if _is_all_reasoning(reply) else _parse_input(reply.text, target)


def _is_all_reasoning(reply: Reply) -> bool:
    return bool(reply.reasoning.strip()) and not (reply.text.strip() or reply.tool_calls)


def _parse_reasoning(reply: Reply, target: Target) -> Outcome:
    """A server that looks in vain for the end of the thinking files the whole reply under reasoning."""
    text = reply.reasoning.strip()
    text = fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
    clean = read_clean(text, 0) if text.startswith(("{", "[")) else None
    if reply.cut_off or clean is None or clean[1] < len(text):
        return refusal("no_answer", "The content is empty: all of the text is in the reasoning, which is not an answer")
    outcome = _parse_input(text, target)
    outcome.repairs.append(Repair("reasoning", (), "the content was empty, and the reasoning was the answer"))
    return outcome


def _parse_calls(calls: tuple[ToolCall, ...], target: Target) -> Outcome:
    """The arguments of a tool call are the answer; those of several calls are the items, where a list is wanted."""
    arguments = [call.arguments if has_arguments(call) else {} for call in calls]
    if len(calls) > 1 and isinstance(sole_member(target.shape), Items):
        items = [each if isinstance(each, str) else to_json_values(each) for each in arguments]
        return parse_candidate(Candidate(items), target)
    outcomes = [_parse_input(each, target) for each in arguments]
    related = [each for each in outcomes if not each.is_no_answer] or outcomes
    if failed := next((each for each in related if each.faults), None):
        return failed
    if all(agree(related[0], other) for other in related[1:]):
        return related[0]
    return refusal("ambiguous", "There are several tool calls with different arguments")


def _parse_call_markup(text: str, target: Target) -> Outcome | None:
    """Parse the calls that a server has left in a chat template's markup. None is for a text that has none.

    A call that names its tool inside JSON is not one of these: it is a wrapper like any other.
    """
    # Their patterns take long to compile, and most programs never meet such a reply.
    from atomic_schemas.reading.calls.arguments import with_arguments
    from atomic_schemas.reading.calls.reader import passages_in

    passages = [each for each in passages_in(text, None) if any(call.dialect for call in each.calls)]
    calls = [call for passage in passages for call in passage.calls]
    if not calls:
        return None
    edges = [0, *(edge for passage in passages for edge in (passage.start, passage.end)), len(text)]
    beside = find_answer("\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)), target)
    is_answered_beside = not beside.faults and not beside.has_repair("prose")
    shape = sole_member(target.shape)
    shape = shape.rest if isinstance(shape, Items) and shape.rest else target.shape
    calls = [with_arguments(call, shape) for call in calls]
    if fault := next((call.fault for call in calls if call.fault), None):
        return refusal(fault.code, fault.problems[0].message)
    outcome = _parse_calls(tuple(ToolCall(call.name, call.arguments) for call in calls), target)
    if _was_in_one_argument(outcome, calls):
        outcome = refusal("no_answer", "What fits the schema is only an argument of some other tool")
    if is_answered_beside and (outcome.faults or not agree(outcome, beside)):
        return refusal("ambiguous", "There is a tool call, and a different answer beside it")
    outcome.repairs[:0] = [Repair("tool_call", (), calls[0].dialect), *(calls[0].repairs if len(calls) == 1 else ())]
    return outcome


def _was_in_one_argument(outcome: Outcome, calls: list[Call]) -> bool:
    """Under ``query`` or ``content``, JSON is what a tool is to search for or to write."""
    keys = {fold(key) for call in calls if isinstance(call.written, dict) for key in call.written}
    return keys.isdisjoint(NEUTRAL_KEYS) and any(each.kind == "unwrapped" and not each.path for each in outcome.repairs)
