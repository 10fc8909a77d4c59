"""One call of an instructor client: what it asks for, and what comes of each reply, whole or streamed.

That is a result that carries its repairs, or an error that instructor asks again after.
"""

import json
import logging
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import currentframe, isawaitable
from itertools import chain, islice
from traceback import walk_stack
from typing import Any, Self

from pydantic import BaseModel, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from atomic_schemas.context_vars import setting
from atomic_schemas.errors import ParseError
from atomic_schemas.parsing import ParseOptions, ParseResult, try_parse
from atomic_schemas.parsing.results import Parsed
from atomic_schemas.parsing.streaming.api import StreamParser
from atomic_schemas.reading.providers.formats import is_event, read_reply, reply_in_or_raise
from atomic_schemas.reading.providers.reply import Reply
from atomic_schemas.repairs import Repair
from atomic_schemas.sources.scope import answering

type ReplyParser = Callable[[Reply], ParseResult[Any]]

_LIBRARIES = ("pydantic.", "instructor.", "atomic_agents.", "atomic_schemas.base.")
_CREATORS = ("new_create_sync", "new_create_async")

_call: ContextVar["ClientCall | None"] = ContextVar("call", default=None)
making = partial(setting, _call)

_REPAIRS_KEY = "_reply_repairs"
_REPAIRS_LOGGED = 20

_log = logging.getLogger("atomic_schemas")


@dataclass
class ClientCall:
    schema: Any
    """instructor's subclass of the user's schema, with our hooks."""
    options: ParseOptions = field(default_factory=ParseOptions)
    reader: ReplyParser | None = None
    """Takes the place of ``try_parse``, once for each response or stream, and sees that request's own usage."""
    request: object = None
    """Kept for a stream, which ends after instructor's call has returned."""

    @property
    def target(self) -> type[BaseModel]:
        target: type[BaseModel] = self.schema.__reply_target__
        return target

    @property
    def has_own_validation(self) -> bool:
        return self.overrides("model_validate_json") or self.overrides("model_validate")

    def with_context(self, context: object) -> Self:
        return self if context is None else replace(self, options=self.options | ParseOptions(context=context))

    def parse(self, reply: object) -> ParseResult[Any]:
        read = partial(try_parse, target=self.target, **self.options)
        return answering(self.request or _request_under_way(), read, reply)

    def read(self, reply: Reply) -> ParseResult[Any]:
        """Parse a whole reply. A validation method of the schema's own is called first, and reaches ``parse``."""
        if self.reader:
            return self.reader(reply)
        if was_stopped(reply) or not self.has_own_validation:
            return self.parse(reply)
        with making(self):
            return Parsed(self._validate_its_own_way(reply), ())

    def _validate_its_own_way(self, reply: Reply) -> Any:
        context = self.options.get("context")
        said = [call.arguments for call in reply.tool_calls] or [reply.text]
        if not self.overrides("model_validate_json"):
            return self.schema.model_validate(value_of(try_parse(reply, dict[str, Any])), context=context)
        text = "\n".join(each if isinstance(each, str) else json.dumps(dict(each)) for each in said)
        return self.schema.model_validate_json(text, context=context)

    def overrides(self, method: str) -> bool:
        """Say whether the user's schema has a version of its own of one of Pydantic's methods."""
        return any(method in vars(cls) and not cls.__module__.startswith(_LIBRARIES) for cls in self.target.__mro__)


def _request_under_way() -> object:
    """Return what instructor first sent. When it asks again, it may repeat the model's words as the user's."""
    frames = (frame for frame, _ in walk_stack(currentframe()) if frame.f_code.co_name in _CREATORS)
    return next((frame.f_locals.get("new_kwargs") for frame in frames), None)


def was_stopped(reply: Reply) -> bool:
    return reply.cut_off or reply.refusal is not None


def current_call() -> ClientCall | None:
    return _call.get()


def call_for(schema: object) -> ClientCall | None:
    """Return the call that is being made, if it is for ``schema``. A validator may make other calls inside it."""
    call = _call.get()
    return call if call and call.schema is schema else None


class InvalidReplyError(ParseError, ValidationError):
    """A ``ParseError`` for all that expects Pydantic's error of an agent: instructor, the SDKs, and users' hooks."""

    def __init__(self, *_: Any) -> None:
        """Pydantic has taken its arguments in ``__new__``, and ``of`` adds the rest."""

    @classmethod
    def of(cls, error: ParseError) -> Self:
        details = [
            InitErrorDetails(type=PydanticCustomError(each["type"], each["msg"]), loc=each["loc"], input=each["input"])
            for each in error.errors()
        ]
        invalid = cls.from_exception_data("the reply", details)
        invalid.code, invalid.problems, invalid.text, invalid.args = error.code, error.problems, error.text, error.args
        invalid.data = error.data
        return invalid

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (ParseError(self.code, self.problems, self.text, self.data),)


class AskAgainError(InvalidReplyError):
    """instructor shows the model an error's text, so this one's text is the feedback."""

    def __str__(self) -> str:
        return self.feedback()


def reply_of(response: object) -> Reply:
    try:
        return read_reply(response)
    except ParseError as error:
        raise AskAgainError.of(error) from None


def value_of[T](result: ParseResult[T], error_type: type[InvalidReplyError] = AskAgainError) -> T:
    if not result.ok:
        raise error_type.of(result.error)
    return result.value


def result_of(result: ParseResult[Any], error_type: type[InvalidReplyError] = AskAgainError) -> BaseModel:
    """Return the value with its repairs, which are also logged."""
    value: BaseModel = value_of(result, error_type)
    if repairs := result.repairs:
        attach_repairs(value, repairs)
        listed = "; ".join(map(str, repairs[:_REPAIRS_LOGGED]))
        _log.info("Repaired a reply for %s: %s", type(value).__name__, listed, extra={"repairs": repairs})
    return value


def attach_repairs(result: BaseModel, repairs: tuple[Repair, ...]) -> None:
    # Not a field or a private attribute, so it has no part in equality or in a dump.
    vars(result)[_REPAIRS_KEY] = repairs


def repairs_of(result: BaseModel) -> tuple[Repair, ...]:
    """Return the repairs by which an agent, an orchestrator or an instructor client got ``result`` from a reply.

    No other instance carries any. For a reply that you parse yourself, ``try_parse`` gives them.
    """
    repairs: tuple[Repair, ...] = vars(result).get(_REPAIRS_KEY, ())
    return repairs


class StreamedReply(StreamParser[Any]):
    """Follows one stream. ``extract`` is instructor's way to the text, for events of a format that we do not read."""

    def __init__(self, call: ClientCall) -> None:
        super().__init__(call.target, **call.options)
        self._call = call
        call.request = _request_under_way()
        self._held: list[Any] = []
        self._pieces = 0

    def follow(self, events: Iterable[Any], extract: Callable[..., Iterable[str]] | None) -> Iterator[Any]:
        try:
            rest = iter(events)
            first = list(islice(rest, 1))
            chunks: Iterable[Any] = chain(first, rest)
            for chunk in extract(chunks) if extract and not all(map(is_event, first)) else chunks:
                yield from self._drafts_after(chunk)
        except Exception as error:  # noqa: BLE001
            self.feed(reply_in_or_raise(error))
        finally:
            getattr(events, "close", lambda: None)()
        yield from self._last()

    async def follow_async(
        self, events: AsyncIterable[Any], extract: Callable[..., AsyncIterable[str]] | None
    ) -> AsyncIterator[Any]:
        try:
            rest = aiter(events)
            if (first := await anext(rest, None)) is not None:
                chunks = _chain_async(first, rest)
                async for chunk in extract(chunks) if extract and not is_event(first) else chunks:
                    for draft in self._drafts_after(chunk):
                        yield draft
        except Exception as error:  # noqa: BLE001
            self.feed(reply_in_or_raise(error))
        finally:
            if isawaitable(closing := getattr(events, "aclose", getattr(events, "close", lambda: None))()):
                await closing
        for each in self._last():
            yield each

    def _drafts_after(self, chunk: object) -> list[Any]:
        draft = self.feed(chunk)
        if not self._arrival.has_grown:
            return []
        self._pieces += 1
        # Some servers send the reply in one piece, and instructor can ask again only while no draft is out.
        if self._pieces == 1:
            self._held = [draft]
            return []
        drafts, self._held = [*self._held, draft], []
        return drafts

    def _last(self) -> list[Any]:
        with self._arrival.as_it_began():
            result = self._call.read(self._arrival.close())
        if not result.ok and result.error.code != "invalid":
            raise result.error
        return [*self._held, result_of(result, InvalidReplyError)]


async def _chain_async(first: Any, rest: AsyncIterator[Any]) -> AsyncIterator[Any]:
    yield first
    async for event in rest:
        yield event
