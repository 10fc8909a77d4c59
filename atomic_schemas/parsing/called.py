"""An answer that arrives as a tool call in a chat template's markup, because no server has read the call."""

from collections.abc import Callable

from atomic_schemas.parsing.choosing.selection import agree, find_answer
from atomic_schemas.parsing.fitting.wrappers import NEUTRAL_KEYS
from atomic_schemas.parsing.names import fold
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome, refusal
from atomic_schemas.reading.calls.arguments import with_arguments
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.text import passages_in
from atomic_schemas.reading.providers import ToolCall
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Items, sole_member

type ParseCalls = Callable[[tuple[ToolCall, ...], Target], Outcome]


def parse_call_markup(text: str, target: Target, parse_calls: ParseCalls) -> Outcome | None:
    """Parse the calls in ``text`` as a provider's own would be. None is for a text with no call in such markup.

    A call that names its tool inside JSON is not one of these: it is a wrapper like any other.
    """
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
    outcome = parse_calls(tuple(ToolCall(call.name, call.arguments) for call in calls), target)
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
