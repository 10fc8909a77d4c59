"""One call of an instructor client: what it asks for, and how each of its replies becomes a result or an error."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import BaseModel

from atomic_schemas.base.results import value_of
from atomic_schemas.parsing import ParseOptions, ParseResult, try_parse
from atomic_schemas.parsing.results import Parsed
from atomic_schemas.reading.providers import Reply

type ReplyParser = Callable[[Reply], ParseResult[Any]]

_LIBRARIES = ("pydantic.", "instructor.", "atomic_agents.", "atomic_schemas.base.")

_call: ContextVar["ClientCall | None"] = ContextVar("call", default=None)
_reader: ContextVar[ReplyParser | None] = ContextVar("reader", default=None)


@dataclass
class ClientCall:
    schema: Any
    """instructor's subclass of the user's schema, with our hooks."""
    options: ParseOptions = field(default_factory=ParseOptions)
    reader: ReplyParser | None = None
    """Takes the place of ``try_parse``."""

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
        return try_parse(reply, self.target, **self.options)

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


def was_stopped(reply: Reply) -> bool:
    return reply.cut_off or reply.refusal is not None


def current_call() -> ClientCall | None:
    return _call.get()


def call_for(schema: object) -> ClientCall | None:
    """Return the call that is being made, if it is for ``schema``. A validator may make other calls inside it."""
    call = _call.get()
    return call if call and call.schema is schema else None


@contextmanager
def making(call: ClientCall) -> Iterator[None]:
    with _holding(_call, call), _holding(_reader, None):
        yield


def reading_replies(reader: ReplyParser) -> AbstractContextManager[None]:
    """Have ``reader`` parse the replies to the calls of ``with_repair`` clients that start in a ``with`` block.

    It is called once for each response, or at the end of each stream, with that request's own usage.
    """
    return _holding(_reader, reader)


def current_reader() -> ReplyParser | None:
    return _reader.get()


@contextmanager
def _holding[T](variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
