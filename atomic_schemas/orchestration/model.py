"""Asks the model for one move, through an instructor client that is sync or async, whole or streamed."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, closing
from typing import Any

import instructor
import openai
from atomic_agents.context import BaseSystemPromptGenerator

from atomic_schemas.base import with_repair
from atomic_schemas.base.calls import reading_replies
from atomic_schemas.base.clients import options_of
from atomic_schemas.errors import DefinitionError, ParseError
from atomic_schemas.orchestration.moves import Move, MoveReader
from atomic_schemas.orchestration.prompt import Prompt, Window
from atomic_schemas.orchestration.turns import Turns
from atomic_schemas.parsing import ParseOptions
from atomic_schemas.parsing.results import Parsed, ParseResult
from atomic_schemas.reading.providers import Reply, Usage
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.scope import Scope, using_scope
from atomic_schemas.tools import Toolbox
from atomic_schemas.tools.threads import in_thread

_JINJA_MARK = re.compile(r"\{[{%#]")


class Model:
    """A client, with all that is the same in each of its requests. It holds nothing of any one conversation."""

    def __init__(
        self,
        client: instructor.Instructor | instructor.AsyncInstructor,
        *,
        name: str,
        instructions: str | BaseSystemPromptGenerator,
        toolbox: Toolbox,
        answer_type: Any,
        parameters: Mapping[str, Any],
    ) -> None:
        self._client: Any = with_repair(client)
        self._starts = Turns()
        self._is_async = isinstance(client, instructor.AsyncInstructor)
        given = {**client.kwargs, **parameters}
        _refuse_unsupported(given, instructions)
        context = given.get("context")
        options = options_of(client) | (ParseOptions() if context is None else ParseOptions(context=context))
        self._reader = MoveReader(toolbox, answer_type, options)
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

        await self._wait_to_start()
        with reading_replies(read), using_scope(window.sources() or self._empty_scope):
            if on_draft:
                show = _without_repeats(on_draft)
                await self._stream(window, lambda step: show(getattr(step, "answer", None)))
                # A bare answer, or one that was asked for again, has had no draft yet.
                show(moves[-1].answer)
            else:
                await self._request(window)
        return moves[-1]

    async def _wait_to_start(self) -> None:
        """Writing a request takes instructor some milliseconds, so each round of the event loop starts only one."""
        async with self._starts.take(asyncio.get_running_loop()):
            await asyncio.sleep(0)

    async def _request(self, window: Window, feedback: Sequence[dict[str, Any]] = (), **options: Any) -> None:
        def send() -> Any:
            return self._client.create(messages=[*self._prompt.messages(window), *feedback], **self._options | options)

        await (send() if self._is_async else in_thread(send))

    async def _stream(self, window: Window, on_step: Callable[[Any], None]) -> None:
        """Ask again if the reply is refused, which instructor does not do for a stream."""
        try:
            await (self._follow_async if self._is_async else self._follow_in_thread)(window, on_step)
        except ParseError as error:
            if (retries := self._options.get("max_retries")) == 0:
                raise
            remaining = {"max_retries": retries - 1} if isinstance(retries, int) else {}
            await self._request(window, self._prompt.feedback(error), **remaining)

    async def _follow_async(self, window: Window, on_step: Callable[[Any], None]) -> None:
        async with aclosing(self._open_stream(window)) as steps:
            async for step in steps:
                on_step(step)
                # Chunks that are already buffered arrive without a pause, in which a reader could take this draft.
                await asyncio.sleep(0)

    async def _follow_in_thread(self, window: Window, on_step: Callable[[Any], None]) -> None:
        """Wake the loop for one step at a time. A flood of wake-ups would stall it, with every draft in its queue."""
        loop = asyncio.get_running_loop()
        latest, is_due, is_wanted = None, False, True

        def hand_over() -> None:
            nonlocal is_due
            is_due = False
            on_step(latest)

        def follow() -> None:
            nonlocal latest, is_due
            with closing(self._open_stream(window)) as steps:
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

    def _open_stream(self, window: Window) -> Any:
        return self._client.create_partial(messages=self._prompt.messages(window), **self._stream_options)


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


def _without_repeats(on_draft: Callable[[Any], None]) -> Callable[[Any], None]:
    """Return a function that passes on each draft that says something new."""
    latest = None

    def show(draft: Any) -> None:
        nonlocal latest
        if draft not in (None, "", latest):
            on_draft(latest := draft)

    return show


def _usage_options(client: instructor.Instructor | instructor.AsyncInstructor) -> dict[str, Any]:
    """In OpenAI's chat format, a stream reports its usage only if it is asked to."""
    # A LiteLLM client has no SDK's client in it, and names OpenAI as its provider.
    is_litellm = client.client is None and client.provider is instructor.Provider.OPENAI
    is_openai = is_litellm or isinstance(client.client, openai.OpenAI | openai.AsyncOpenAI)
    is_chat = is_openai and "RESPONSES" not in client.mode.name
    return {"stream_options": {"include_usage": True}} if is_chat else {}
