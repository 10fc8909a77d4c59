"""The two steps of instructor's work that ``with_repair`` takes over: writing the schema, and reading the response.

instructor looks up both steps in a registry, by provider and mode, and no hook or argument can change what they do.
So the entry for a wrapped client gets a branch, which only that client's own calls take. Everything else, from the
messages to the loop that asks again, remains instructor's.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock
from typing import Any

from instructor import Mode, Provider
from instructor.core.exceptions import IncompleteOutputException
from instructor.dsl.iterable import IterableBase
from instructor.dsl.simple_type import AdapterBase
from instructor.v2.core.registry import mode_registry
from pydantic import BaseModel, create_model

from atomic_schemas.base.calls import ClientCall, call_for
from atomic_schemas.base.results import reply_of, result_of
from atomic_schemas.base.streams import StreamedReply
from atomic_schemas.base.strict_modes import Request, exported, strict_mode
from atomic_schemas.errors import ParseError
from atomic_schemas.parsing import ParseResult
from atomic_schemas.reading.providers import Reply, Usage, is_response, read_reply

_lock = Lock()


@dataclass
class RepairingCall(ClientCall):
    """A call of a client that ``with_repair`` made."""

    strict: bool | None = None
    """instructor's own argument."""
    other_tools: frozenset[str] = frozenset()
    """The names of the tools that the request offers beside the schema."""
    usage: Usage | None = None
    """That of the latest response, noted before instructor adds the earlier ones to it."""

    @property
    def wants_plain_schema(self) -> bool:
        """It takes repairs to read an export's re-encodings, and a schema's own methods do not know them."""
        return self.options.get("mode") == "exact" or self.has_own_validation or self.overrides("model_json_schema")

    def read(self, reply: Reply) -> ParseResult[Any]:
        answers = tuple(call for call in reply.tool_calls if call.name not in self.other_tools)
        return super().read(replace(reply, tool_calls=answers))

    def note_usage(self, response: object) -> None:
        with suppress(ParseError):
            self.usage = read_reply(response).usage if is_response(response) else None


def take_over(provider: Provider, mode: Mode) -> None:
    """Add the branch for a provider and mode. A client that is not in the registry still has the schema's hooks."""
    with _lock:
        if not mode_registry.is_registered(provider, mode):
            return
        handlers = mode_registry.get_handlers(provider, mode)
        if not isinstance(handlers.request_handler, _RequestHandler):
            handlers.request_handler = _RequestHandler(handlers.request_handler, provider, mode)
            handlers.response_parser = _ResponseParser(handlers.response_parser, handlers)


@dataclass(frozen=True)
class _RequestHandler:
    original: Callable[..., tuple[Any, Request]]
    provider: Provider
    mode: Mode

    def __call__(self, response_model: Any, kwargs: Request) -> tuple[Any, Request]:
        if not isinstance(call := call_for(response_model), RepairingCall):
            return self.original(response_model, kwargs)
        return response_model, self._with_export(call, kwargs) or self.original(response_model, kwargs)[1]

    def _with_export(self, call: RepairingCall, arguments: Request) -> Request | None:
        # Only instructor's own choice counts for tools, since its version 1.17 passes strict=True by default.
        strict = arguments.get("strict") if self.mode is Mode.TOOLS else call.strict
        if call.wants_plain_schema or not (mode := strict_mode(self.provider, self.mode, strict)):
            return None
        if (schema := exported(call.target, mode.dialect)) is None:
            return None
        _, request = self.original(_stand_in(call.schema.__name__, call.schema.__doc__), dict(arguments))
        try:
            mode.put(request, schema)
        except LookupError:
            return None
        return request


@dataclass(frozen=True)
class _ResponseParser:
    original: Callable[..., Any]
    handlers: Any

    def __call__(self, response: Any, response_model: Any, *args: Any, **options: Any) -> Any:
        call = call_for(response_model)
        if isinstance(call, RepairingCall) and options.get("stream"):
            stream = StreamedReply(call)
            if options.get("is_async"):
                return stream.follow_async(response, self.handlers.stream_extractor_async)
            return stream.follow(response, self.handlers.stream_extractor)
        if isinstance(call, RepairingCall) and is_response(response):
            return _unwrapped(self._read(call, response))
        return self.original(response, response_model, *args, **options)

    def _read(self, call: RepairingCall, response: object) -> BaseModel:
        reply = reply_of(response)
        result = call.read(replace(reply, usage=call.usage))
        if not result.ok and reply.cut_off:
            self._raise_at_token_limit(response, result.error)
        return result_of(result)

    def _raise_at_token_limit(self, response: object, error: ParseError) -> None:
        """instructor does not ask again after the limit on tokens, which would only cut the next reply off too."""
        try:
            # These are its ways of failing on any other reply, with a schema that it was not meant for.
            with suppress(ValueError, AssertionError, AttributeError, LookupError, TypeError):
                self.original(response, _stand_in("Reply", None))
        except IncompleteOutputException as incomplete:
            raise incomplete from error


@lru_cache(maxsize=128)
def _stand_in(name: str, description: str | None) -> type[BaseModel]:
    """Return a schema that instructor can write for every provider. It refuses mappings, or silently empties them."""
    return create_model(name, __doc__=description, value=(str, ...))


def _unwrapped(value: Any) -> Any:
    """For ``list[X]`` and the like, instructor asks for a model of its own, which holds the value."""
    if isinstance(value, IterableBase):
        return [_unwrapped(item) for item in vars(value)["tasks"]]
    return vars(value)["content"] if isinstance(value, AdapterBase) else value
