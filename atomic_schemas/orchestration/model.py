"""Asks the model for its next move, some calls or the final answer, through a sync or async instructor client."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, replace
from typing import Any

import instructor
import openai
from atomic_agents.context import BaseSystemPromptGenerator
from pydantic import BaseModel

from atomic_schemas.base import with_repair
from atomic_schemas.base.calls import attach_repairs, was_stopped
from atomic_schemas.base.clients import READER, options_of
from atomic_schemas.errors import DefinitionError, ParseError, Problem
from atomic_schemas.orchestration.prompt import Prompt, Window
from atomic_schemas.orchestration.response import TEXT_KEYS, as_text
from atomic_schemas.orchestration.turns import Turns
from atomic_schemas.parsing import ParseOptions, try_parse
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.parsing.results import Parsed, ParseResult, Refused
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.providers.reply import Reply, Usage
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.scope import Scope, using_scope
from atomic_schemas.tools.step_schema import AgentStep, calls_of_step
from atomic_schemas.tools.threads import in_thread
from atomic_schemas.tools.toolbox import Toolbox

type _Arguments = Callable[..., dict[str, Any]]
"""Gives those of a request. A sync client calls it in its thread, since a prompt generator may block."""

_JINJA_MARK = re.compile(r"\{[{%#]")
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


class Model:
    """A client, with all that is the same in each of its requests. It holds nothing of any one conversation."""

    def __init__(
        self,
        client: instructor.Instructor | instructor.AsyncInstructor,
        name: str,
        instructions: str | BaseSystemPromptGenerator,
        answer_type: Any,
        parameters: Mapping[str, Any],
        toolbox: Toolbox,
    ) -> None:
        self._client: Any = with_repair(client)
        self._starts = Turns()
        self._is_async = isinstance(client, instructor.AsyncInstructor)
        given = {**client.kwargs, **parameters}
        _refuse_unsupported(given, instructions)
        context = given.get("context")
        options = options_of(client) | (ParseOptions() if context is None else ParseOptions(context=context))
        self._reader = _MoveReader(toolbox, answer_type, options)
        # With no tool to find any, a ``Sourced`` answer that lacks sources is the program's mistake.
        self._empty_scope: Scope = None if shape_of(answer_type).needs_sources and not toolbox.tools else ()
        self._prompt = Prompt(instructions, toolbox.tools, client.provider)
        # Given a context, instructor would run every message as a Jinja template.
        fixed = {"model": name, "response_model": self._reader.step_schema, "context": None}
        self._options = {"strict": None, **parameters, **fixed}
        self._stream_options = _usage_options(client) | self._options

    async def ask(
        self, window: Window, *, on_usage: Callable[[Usage | None], None], on_draft: Callable[[Any], None] | None
    ) -> Move:
        """Return the next move, streamed if there is an ``on_draft``. ``on_usage`` is called for each reply."""
        moves: list[Move] = []

        def read(reply: Reply) -> ParseResult[Any]:
            on_usage(reply.usage)
            if not (move := self._reader.read(reply)).ok:
                return move
            moves.append(move.value)
            # instructor expects an instance of the schema, which a move need not fit.
            return Parsed(self._reader.step_schema.model_construct(action=None), move.repairs)

        def arguments(*feedback: dict[str, Any]) -> dict[str, Any]:
            return {"messages": [*self._prompt.messages(window), *feedback], READER: read}

        # Writing a request takes instructor some milliseconds, so each round of the event loop starts only one.
        async with self._starts.take(asyncio.get_running_loop()):
            await asyncio.sleep(0)
        with using_scope(window.sources() or self._empty_scope):
            if on_draft:
                await self._stream(arguments, lambda step: on_draft(getattr(step, "answer", None)))
                # A bare answer, or one that was asked for again, has had no draft yet.
                on_draft(moves[-1].answer)
            else:
                await self._request(arguments)
        return moves[-1]

    async def _request(self, arguments: _Arguments, *feedback: dict[str, Any], **options: Any) -> None:
        def send() -> Any:
            return self._client.create(**arguments(*feedback), **self._options | options)

        await (send() if self._is_async else in_thread(send))

    async def _stream(self, arguments: _Arguments, on_step: Callable[[Any], None]) -> None:
        """Ask again if the reply is refused, which instructor does not do for a stream."""
        try:
            await (self._follow_async if self._is_async else self._follow_in_thread)(arguments, on_step)
        except ParseError as error:
            if (retries := self._options.get("max_retries")) == 0:
                raise
            remaining = {"max_retries": retries - 1} if isinstance(retries, int) else {}
            await self._request(arguments, *self._prompt.feedback(error), **remaining)

    async def _follow_async(self, arguments: _Arguments, on_step: Callable[[Any], None]) -> None:
        async with aclosing(self._client.create_partial(**arguments(), **self._stream_options)) as steps:
            async for step in steps:
                on_step(step)
                # Chunks that are already buffered arrive without a pause, in which a reader could take this draft.
                await asyncio.sleep(0)

    async def _follow_in_thread(self, arguments: _Arguments, on_step: Callable[[Any], None]) -> None:
        """Wake the loop for one step at a time. A flood of wake-ups would stall it, with every draft in its queue."""
        loop = asyncio.get_running_loop()
        latest, is_due, is_wanted = None, False, True

        def hand_over() -> None:
            nonlocal is_due
            is_due = False
            on_step(latest)

        def follow() -> None:
            nonlocal latest, is_due
            with closing(self._client.create_partial(**arguments(), **self._stream_options)) as steps:
                for latest in steps:  # noqa: B007 (hand_over reads it)
                    if not is_wanted:
                        return
                    if not is_due:
                        is_due = True
                        loop.call_soon_threadsafe(hand_over)

        try:
            await in_thread(follow)
        finally:
            is_wanted = False


def _refuse_unsupported(parameters: Mapping[str, Any], instructions: str | BaseSystemPromptGenerator) -> None:
    """Raise ``DefinitionError`` for what instructor would act on, and an orchestrator would silently pass over."""
    if parameters.get("cache") is not None:
        raise DefinitionError(
            "An Orchestrator takes no cache, since a cached reply would run its tools again. "
            'Remove it, or turn off a client\'s own with model_api_parameters={"cache": None}'
        )
    # Only the program's own words: a context provider may quote anyone.
    sections = [getattr(instructions, name, None) or () for name in ("background", "steps", "output_instructions")]
    written = instructions if isinstance(instructions, str) else str(sections)
    if parameters.get("context") and _JINJA_MARK.search(written):
        raise DefinitionError(
            "An Orchestrator does not fill in its instructions as a Jinja template. Fill them in first; "
            "or, if the braces are meant as they stand, give the context with with_repair(client, context=...)"
        )


def _usage_options(client: instructor.Instructor | instructor.AsyncInstructor) -> dict[str, Any]:
    """In OpenAI's chat format, a stream reports its usage only if it is asked to."""
    # A LiteLLM client has no SDK's client in it, and names OpenAI as its provider.
    is_litellm = client.client is None and client.provider is instructor.Provider.OPENAI
    is_openai = is_litellm or isinstance(client.client, openai.OpenAI | openai.AsyncOpenAI)
    is_chat = is_openai and "RESPONSES" not in client.mode.name
    return {"stream_options": {"include_usage": True}} if is_chat else {}


class _MoveReader:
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
