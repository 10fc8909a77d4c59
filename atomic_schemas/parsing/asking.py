"""``ask``, and the loop behind it: describe the target, send, parse, and ask again with the feedback."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Unpack, overload

from atomic_schemas.errors import DefinitionError, ParseError, require_count
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.parsing import ParseOptions, ParseResult, check_options
from atomic_schemas.parsing.patching import Patcher
from atomic_schemas.reading.providers import Usage, read_reply, total_usage
from atomic_schemas.repairs import Repair
from atomic_schemas.sources.scope import answering

if TYPE_CHECKING:
    from typing_extensions import TypeForm

type Message = dict[str, Any]
type Prompt = str | Sequence[Mapping[str, Any]]
# Each SDK has its own types for messages, and a list of Any can be handed to all of them without a cast.
type Send = Callable[[list[Any]], object]


@dataclass(frozen=True, slots=True)
class Answer[T]:
    """What ``ask`` returns.

    Attributes:
        value: The validated answer.
        repairs: What was changed in the replies that gave it.
        requests: How many times the model was asked.
        usage: The tokens of all those requests, or None if no response gave a count.
    """

    value: T
    repairs: tuple[Repair, ...]
    requests: int
    usage: Usage | None


@overload
def ask[T](
    send: Send, prompt: Prompt, target: TypeForm[T], *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[T]: ...
@overload
def ask(
    send: Send, prompt: Prompt, target: Any, *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[Any]: ...
def ask(
    send: Send, prompt: Prompt, target: Any, *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[Any]:
    """Ask a model for a value of type ``target``, and ask again with feedback while its reply cannot be used.

    Where a small part of a long answer is wrong, only a patch of that part is asked for.

    >>> replies = iter(["Two and three", "[2, 3,]"])
    >>> answer = ask(lambda messages: next(replies), "Name two primes.", list[int])
    >>> answer.value, answer.requests
    ([2, 3], 2)

    Args:
        send: Takes a list of ``{"role": ..., "content": ...}``, and returns text or a provider's response.
        prompt: The user's message, or a list of messages. A system message that describes the target comes first.
        max_retries: How many more times the model may be asked.
        options: Those of ``parse``.

    Raises:
        ParseError: The last reply allowed could not be used.
        DefinitionError: An argument is wrong, and nothing has been sent; or ``send`` returned a stream.
    """
    exchange = _exchange_for(prompt, target, max_retries, options)
    return _answer(exchange.run(send, if_async="send is asynchronous; use ask_async"), exchange)


@overload
async def ask_async[T](
    send: Send, prompt: Prompt, target: TypeForm[T], *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[T]: ...
@overload
async def ask_async(
    send: Send, prompt: Prompt, target: Any, *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[Any]: ...
async def ask_async(
    send: Send, prompt: Prompt, target: Any, *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[Any]:
    """Do as ``ask`` does without blocking the event loop. A ``send`` that is not async runs in a thread."""
    exchange = _exchange_for(prompt, target, max_retries, options)
    return _answer(await exchange.run_async(send), exchange)


class Attempt(Protocol):
    """What came of reading one reply."""

    @property
    def error(self) -> ParseError | None: ...


class Exchange[A: Attempt]:
    """The messages between a program and a model, up to a reply that ``read`` accepts or the last one allowed.

    ``follow_up`` gives what the model is to see as its refused reply, and the request after it.
    """

    def __init__(
        self,
        messages: list[Message],
        read: Callable[[object], A],
        *,
        max_retries: int,
        follow_up: Callable[[ParseError], tuple[str, str]] = lambda error: (error.text, error.feedback()),
    ) -> None:
        self.requests = 0
        self.usage: Usage | None = None
        self._messages = messages
        self._read = read
        self._follow_up = follow_up
        self._max_retries = max_retries

    def run(self, send: Send, *, if_async: str) -> A:
        """Return the last attempt. Raises ``DefinitionError``, in the words ``if_async``, for an async ``send``."""
        while True:
            if inspect.iscoroutine(reply := send(self._copy_of_messages())):
                reply.close()
                raise DefinitionError(if_async)
            if self._is_last(attempt := self._receive(reply)):
                return attempt

    async def run_async(self, send: Send) -> A:
        while True:
            messages = self._copy_of_messages()
            reply = send(messages) if inspect.iscoroutinefunction(send) else await asyncio.to_thread(send, messages)
            if self._is_last(attempt := self._receive(await reply if inspect.isawaitable(reply) else reply)):
                return attempt

    def _copy_of_messages(self) -> list[Message]:
        """Clients add to the list that they are given."""
        return [dict(message) for message in self._messages]

    def _receive(self, reply: object) -> A:
        if isinstance(reply, Iterator | AsyncIterator):
            raise DefinitionError("a stream was returned where a reply is needed; return a list of its events")
        self.requests += 1
        # Decoded data has no usage, and what else is wrong with a response is for ``read`` to report.
        with suppress(ParseError):
            self.usage = total_usage([self.usage, read_reply(reply).usage])
        # An SDK gives None for a message without content, which is not the answer "null".
        attempt = self._read("" if reply is None else reply)
        if attempt.error and not self._is_last(attempt):
            said, request = self._follow_up(attempt.error)
            # Providers reject an empty message.
            self._messages.append({"role": "assistant", "content": said.strip() or "(no text)"})
            self._messages.append({"role": "user", "content": request})
        return attempt

    def _is_last(self, attempt: A) -> bool:
        return attempt.error is None or self.requests > self._max_retries


def opening_messages(prompt: Prompt, target: Any, *more_instructions: str) -> list[Message]:
    """Return the prompt's messages, with the target described in one system message."""
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
    if not (isinstance(messages, Sequence) and messages and all(isinstance(each, Mapping) for each in messages)):
        raise DefinitionError('the prompt must be text, or a list of messages such as {"role": ..., "content": ...}')
    first, *rest = map(dict, messages)
    request = f"Reply with JSON of this type, and nothing else:\n{describe(target)}"
    instructions = "\n\n".join([request, *more_instructions])
    # Some providers and chat templates allow only one system message.
    match first:
        case {"role": "system", "content": str(text)}:
            return [{**first, "content": f"{text}\n\n{instructions}"}, *rest]
        case {"role": "system", "content": [*blocks]}:
            return [{**first, "content": [*blocks, {"type": "text", "text": instructions}]}, *rest]
    return [{"role": "system", "content": instructions}, first, *rest]


def _exchange_for(prompt: Prompt, target: Any, max_retries: int, options: ParseOptions) -> Exchange[ParseResult[Any]]:
    require_count("max_retries", max_retries, least=0)
    # A mistaken target or option, or missing sources, must come to light before a request is paid for.
    check_options(options)
    patcher = Patcher(target, options)
    messages = opening_messages(prompt, target)
    read = partial(answering, "\n\n".join(_texts_in(prompt)), patcher.read)
    return Exchange(messages, read, max_retries=max_retries, follow_up=patcher.follow_up)


def _texts_in(content: Any) -> Iterator[str]:
    """Yield the texts of a prompt, its messages or their blocks. What the model itself said supports no citation."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, Mapping) and content.get("role") != "assistant":
        yield from _texts_in([content.get("content"), content.get("text")])
    elif isinstance(content, Sequence):
        for part in content:
            yield from _texts_in(part)


def _answer[T](result: ParseResult[T], exchange: Exchange[Any]) -> Answer[T]:
    if not result.ok:
        raise result.error
    return Answer(result.value, result.repairs, exchange.requests, exchange.usage)
