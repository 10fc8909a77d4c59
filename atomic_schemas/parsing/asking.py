"""``ask``: describe the target, send, parse, and ask again, for a JSON Patch (RFC 6902) where little is wrong."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack

from jsonpatch import JsonPatchException, apply_patch
from jsonpointer import JsonPointer, JsonPointerException
from typing_extensions import TypeForm

from atomic_schemas.display import Path, printable
from atomic_schemas.errors import DefinitionError, ParseError, require_count
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.parsing import ParseOptions, ParseResult, check_options
from atomic_schemas.parsing.api import try_parse
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.parsing.offers import prefixes
from atomic_schemas.parsing.options import target_for
from atomic_schemas.parsing.results import Refused, place_of
from atomic_schemas.reading.providers.formats import read_reply, reply_in_or_raise
from atomic_schemas.reading.providers.reply import Usage, total_usage
from atomic_schemas.reading.syntax.limits import LimitError
from atomic_schemas.reading.syntax.scanner import read_document
from atomic_schemas.reading.syntax.values import value_at
from atomic_schemas.repairs import Repair
from atomic_schemas.sources.scope import answering

type Message = dict[str, Any]
type Prompt = str | Sequence[Mapping[str, Any]]
# Each SDK has its own types for messages, and a list of Any can be handed to all of them without a cast.
type Send = Callable[[list[Any]], object]

# In characters. A short answer costs little more to write again than a patch does, and small models do that better.
_SHORTEST_ANSWER = 500
_LENGTH_OF_AN_OPERATION = 80
_LARGEST_SHARE = 1 / 3
_REQUEST = (
    "Your answer does not fit the schema at these places, each named by its JSON Pointer:\n%s\n"
    "Do not send the whole answer again. Reply with only a JSON Patch (RFC 6902) that changes those places and no "
    'others:\n{"patch": [{"op": "replace", "path": "<pointer>", "value": <new value>}]}\n'
    'Use "add" for what is missing, and "remove" for what must go, removing the later items of a list first.'
)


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


def ask[T](
    send: Send, prompt: Prompt, target: TypeForm[T], *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[T]:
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
    return _exchange_for(prompt, target, max_retries, options).run(send, if_async="send is asynchronous; use ask_async")


async def ask_async[T](
    send: Send, prompt: Prompt, target: TypeForm[T], *, max_retries: int = 2, **options: Unpack[ParseOptions]
) -> Answer[T]:
    """Do as ``ask`` does without blocking the event loop. A ``send`` that is not async runs in a thread."""
    return await _exchange_for(prompt, target, max_retries, options).run_async(send)


@dataclass
class Exchange[T]:
    """The messages between a program and a model, up to a reply that ``read`` accepts or the last one allowed.

    ``follow_up`` gives what the model is to see as its refused reply, and the request after it.
    """

    messages: list[Message]
    read: Callable[[object], ParseResult[T]]
    max_retries: int
    follow_up: Callable[[ParseError], tuple[str, str]] = lambda error: (error.text, error.feedback())
    requests: int = 0
    usage: Usage | None = None

    def run(self, send: Send, *, if_async: str) -> Answer[T]:
        """Raises the last ``ParseError``, or for an async ``send`` a ``DefinitionError`` that says ``if_async``."""
        while True:
            try:
                reply = send(self._messages_for(send))
            except Exception as error:  # noqa: BLE001
                reply = reply_in_or_raise(error)
            if inspect.iscoroutine(reply):
                reply.close()
                raise DefinitionError(if_async)
            if answer := self._receive(reply):
                return answer

    async def run_async(self, send: Send) -> Answer[T]:
        while True:
            messages = self._messages_for(send)
            try:
                sent = send(messages) if inspect.iscoroutinefunction(send) else await asyncio.to_thread(send, messages)
                reply = await sent if inspect.isawaitable(sent) else sent
            except Exception as error:  # noqa: BLE001
                reply = reply_in_or_raise(error)
            if answer := self._receive(reply):
                return answer

    def _messages_for(self, send: Send) -> list[Message]:
        """Return a copy, since clients add to the list that they are given."""
        if not callable(send):
            raise DefinitionError(f"a function from messages to a reply is needed, not {type(send).__name__}")
        return [dict(message) for message in self.messages]

    def _receive(self, reply: object) -> Answer[T] | None:
        """Return the answer, or else prepare the next request if one is allowed."""
        if isinstance(reply, Iterator | AsyncIterator):
            raise DefinitionError("a stream was returned where a reply is needed; return a list of its events")
        self.requests += 1
        # Decoded data has no usage, and what else is wrong with a response is for ``read`` to report.
        with suppress(ParseError):
            self.usage = total_usage([self.usage, read_reply(reply).usage])
        # An SDK gives None for a message without content, which is not the answer "null".
        result = self.read("" if reply is None else reply)
        if result.ok:
            return Answer(result.value, result.repairs, self.requests, self.usage)
        if self.requests > self.max_retries:
            raise result.error
        self.messages += asking_again(*self.follow_up(result.error))
        return None


def asking_again(said: str, request: str, *, assistant: str = "assistant") -> list[Message]:
    """Return the turns that show a model its refused reply, as plain text, and what to do about it."""
    # Providers reject an empty turn, and half of a surrogate pair cannot be sent as JSON.
    turns = ((assistant, said.strip() or "(no text)"), ("user", request))
    return [{"role": role, "content": text.encode(errors="replace").decode()} for role, text in turns]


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


def _exchange_for(prompt: Prompt, target: Any, max_retries: int, options: ParseOptions) -> Exchange[Any]:
    require_count("max_retries", max_retries, least=0)
    # A mistaken target or option, or missing sources, must come to light before a request is paid for.
    check_options(options)
    patcher = Patcher(target, options)
    messages = opening_messages(prompt, target)
    read = partial(answering, prompt, patcher.read)
    return Exchange(messages, read, max_retries=max_retries, follow_up=patcher.follow_up)


class Patcher:
    """Reads the replies of one exchange, each of which is a whole answer or a patch of the one before."""

    def __init__(self, target: Any, options: ParseOptions) -> None:
        self._target = target
        self._options = options
        self._forbidden = target_for(target, **options).forbidden
        self._awaiting: ParseError | None = None
        """The refusal whose data a patch has been asked for."""
        self._may_ask = True

    def read(self, reply: object) -> ParseResult[Any]:
        """Return the answer as it stands after ``reply``. A patch that cannot be used leaves it as it was."""
        earlier, self._awaiting = self._awaiting, None
        self._may_ask = earlier is None
        patches = _patches_in(reply) if earlier else []
        if not (earlier and patches):
            return try_parse(reply, self._target, **self._options)
        # The parser judges the words around a patch, but would make floats of its numbers.
        said = try_parse(reply, dict[str, Any] | list[Any], mode="repair")
        if not said.ok or self._has_forbidden(said.repairs) or (data := _patched(earlier, patches[-1])) is None:
            return Refused(earlier)
        result = try_parse(data, self._target, **self._options)
        if result.ok:
            return replace(result, repairs=earlier._repairs + said.repairs + result.repairs)
        result.error._repairs = earlier._repairs + said.repairs + result.error._repairs
        self._may_ask = not _places(earlier) <= _places(result.error)
        return result

    def follow_up(self, error: ParseError) -> tuple[str, str]:
        """Return what the model is to see as its answer so far, and the next request."""
        if not (self._may_ask and _is_small_part(error) and self._can_be_patched(error)):
            return error.text, error.feedback()
        self._awaiting = error
        lines = [f"- {_pointer(each.path) or 'the whole answer'}: {each.message}" for each in error.problems]
        # The pointers lead into the repaired data, so that is what the model must see.
        return raw_text(error.data), _REQUEST % "\n".join(lines)

    def _has_forbidden(self, repairs: Iterable[Repair]) -> bool:
        return any(repair.kind in self._forbidden for repair in repairs)

    def _can_be_patched(self, error: ParseError) -> bool:
        """The data must show all that is wrong, as that of a cut-off reply does not, and read the same again."""
        if _looks_like_patch(error.data) or self._has_forbidden(error._repairs):
            return False
        again = try_parse(error.data, self._target, **self._options).error
        return again is not None and again.data == error.data and set(again.problems) == set(error.problems)


def _is_small_part(error: ParseError) -> bool:
    values = (value_at(error.data, path) for path in _places(error))
    # A rule about an object is met by changing a value or two in it.
    cost = sum(_LENGTH_OF_AN_OPERATION + (len(value) if isinstance(value, str) else 0) for value in values)
    length = len(raw_text(error.data))
    return isinstance(error.data, dict | list) and length >= _SHORTEST_ANSWER and cost <= length * _LARGEST_SHARE


def _places(error: ParseError) -> set[Path]:
    return set(map(place_of, error.problems))


def _pointer(path: Path) -> str:
    return printable(JsonPointer.from_parts(list(map(str, path))).path)


def _looks_like_patch(data: Any) -> bool:
    """Even a faulty patch must not pass for the answer of a target that takes any keys."""
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict) and ("patch" in first or {"op", "path"} <= first.keys())


def _patches_in(reply: object) -> list[Any]:
    with suppress(ParseError):
        reply = read_reply(reply)
    with suppress(LimitError):
        return [each.value for each in read_document(raw_text(reply)).candidates if _looks_like_patch(each.value)]
    return []


def _patched(error: ParseError, patch: Any) -> Any:
    """Return the error's data with the patch applied, or None if it is faulty or reaches beyond the error's places."""
    operations = patch["patch"] if isinstance(patch, dict) and patch.keys() == {"patch"} else patch
    places = {tuple(map(str, path)): path for path in _places(error)}
    try:
        for operation in operations:
            for name in ("from", "path") if operation["op"] == "move" else ("path",):
                steps = tuple(JsonPointer(operation[name]).parts)
                if places.keys().isdisjoint(prefixes(steps)):
                    return None
                if operation["op"] != "replace" and (place := places.get(steps)):
                    places = {key: path for key, path in places.items() if not _is_shifted(path, by=place)}
        return apply_patch(error.data, operations)
    except (JsonPatchException, JsonPointerException, LookupError, TypeError, ValueError):
        return None


def _is_shifted(path: Path, *, by: Path) -> bool:
    """Say whether ``path`` leads to another item once one has been added or removed at ``by``."""
    position, own = by[-1], path[len(by) - 1] if len(path) >= len(by) else None
    return isinstance(position, int) and isinstance(own, int) and own >= position and path[: len(by) - 1] == by[:-1]
