"""Reads a model's reply as its next move: some calls, or the final answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from atomic_schemas.base.calls import was_stopped
from atomic_schemas.base.results import attach_repairs
from atomic_schemas.errors import ParseError, Problem
from atomic_schemas.orchestration.outcomes import as_text
from atomic_schemas.orchestration.response import TEXT_KEYS
from atomic_schemas.parsing import ParseOptions, try_parse
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.parsing.results import Parsed, ParseResult, Refused
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.providers import Reply
from atomic_schemas.repairs import Repair
from atomic_schemas.tools import AgentStep, Toolbox
from atomic_schemas.tools.step_schema import calls_of_step

_STEP_NAME = AgentStep.__name__
_MAX_CALLS = 500
_ANSWER_PATH = ("action", "answer")
_STEP_WORDS = re.compile(r"""call_tools|final_answer|["']action["']\s*:\s*\{""")
_STARTS_AS_OBJECT = re.compile(r"\s*(?:```(?:json)?\s*)?(?:\[\s*)?\{")
_KEY_OF_WORDS = re.compile(rf"""\b(?:{"|".join(TEXT_KEYS)})["']?\s*:""")


@dataclass(frozen=True, slots=True)
class Move:
    """If there are no calls, ``answer`` is the final answer."""

    calls: Sequence[Call] = ()
    answer: Any = None


class MoveReader:
    """Takes a step of ``step_schema``, and also what models send instead: calls in any form, and a bare answer."""

    def __init__(self, toolbox: Toolbox, answer_type: Any, options: ParseOptions) -> None:
        self.step_schema = toolbox.step_schema(answer_type)
        self._tools = toolbox.tools
        self._answer_type = answer_type
        self._options = declared_options(answer_type) | options

    def read(self, reply: Reply) -> ParseResult[Move]:
        reply = _with_steps_named(reply)
        is_whole = not was_stopped(reply)
        if is_whole and (calls := calls_of_step(reply, self._tools)):
            if len(calls) > _MAX_CALLS:
                problem = Problem((), f"None of the {len(calls)} calls was run. Make at most {_MAX_CALLS} in one step")
                return Refused(ParseError("too_large", [problem]))
            return self._answer_resembling(calls, reply) or Parsed(Move(calls), ())
        step = try_parse(reply, self.step_schema, **self._options)
        if step.ok and not step.value.calls:
            return _answered(step.value.answer, tuple(map(_within_answer, step.repairs)))
        bare = self._bare_answer(reply) if is_whole else None
        if bare is not None and (bare.ok or bare.error.code == "invalid"):
            return _answered(bare.value, bare.repairs) if bare.ok else bare
        # If the step holds calls, the reader of calls has passed them over, as it does an example.
        return Refused(step.error or ParseError("invalid", [Problem((), "Send the calls alone, or the final answer")]))

    def _answer_resembling(self, calls: Sequence[Call], reply: Reply) -> Parsed[Move] | None:
        """A bare answer with a name and parameters, such as a product, is no call of an unknown tool."""
        is_native = any(call.name != _STEP_NAME for call in reply.tool_calls)
        is_offered = {call.name for call in calls} & {tool.name for tool in self._tools}
        if is_native or is_offered or _STEP_WORDS.search(_written(reply)):
            return None
        answer = try_parse(reply, self._answer_type, **(self._options | ParseOptions(unknown_keys="refuse")))
        is_whole_record = isinstance(answer.value, BaseModel) and not _was_unwrapped(answer)
        return _answered(answer.value, answer.repairs) if is_whole_record else None

    def _bare_answer(self, reply: Reply) -> ParseResult[Any] | None:
        """Return None for a step that went wrong, which a text answer would take, and show to the user."""
        written = _written(reply)
        bare = try_parse(reply, self._answer_type, **self._options)
        if not isinstance(bare.value, str):
            return None if _STEP_WORDS.search(written) else bare
        is_data = _STARTS_AS_OBJECT.match(bare.value) or _STEP_WORDS.search(bare.value)
        # {"response": "Hello"} is an answer, and {"thought": "I need a tool"} is not.
        is_aside = _was_unwrapped(bare) and not _KEY_OF_WORDS.search(written)
        return None if is_data or is_aside else bare


def _with_steps_named(reply: Reply) -> Reply:
    """For a stream, instructor offers the step as a tool of another name."""
    calls = (
        replace(each, name=_STEP_NAME) if each.name == f"Partial{_STEP_NAME}" else each for each in reply.tool_calls
    )
    return replace(reply, tool_calls=tuple(calls))


def _was_unwrapped(result: ParseResult[Any]) -> bool:
    return any(each.kind == "unwrapped" for each in result.repairs)


def _written(reply: Reply) -> str:
    return "\n".join([reply.text, *(as_text(call.arguments) for call in reply.tool_calls)])


def _within_answer(repair: Repair) -> Repair:
    """A repair outside the answer concerns the reply as a whole."""
    return replace(repair, path=repair.path[2:] if repair.path[:2] == _ANSWER_PATH else ())


def _answered(answer: Any, repairs: tuple[Repair, ...]) -> Parsed[Move]:
    if repairs and isinstance(answer, BaseModel):
        attach_repairs(answer, repairs)
    return Parsed(Move(answer=answer), repairs)
