"""The steps of instructor's work that ``with_repair`` takes over: the schema, sending, reading and asking again.

No hook or argument can change what they do. So each gets a branch, which only the calls of a wrapped client take. The
loop around them, with its hooks and its limits, remains instructor's.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib import import_module
from threading import Lock
from typing import Any

from instructor import Mode, Provider
from instructor.core.exceptions import IncompleteOutputException
from instructor.dsl.iterable import IterableBase
from instructor.dsl.simple_type import AdapterBase
from instructor.v2.core.registry import mode_registry
from pydantic import BaseModel, create_model

from atomic_schemas.base.calls import ClientCall, call_for, current_call
from atomic_schemas.base.results import reply_of, result_of
from atomic_schemas.base.streams import StreamedReply
from atomic_schemas.base.strict_modes import Request, exported, strict_mode
from atomic_schemas.errors import ParseError
from atomic_schemas.parsing import ParseResult
from atomic_schemas.parsing.asking import Message, asking_again
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.reading.providers import Reply, is_response, read_reply, reply_in_or_raise

_lock = Lock()
_patching: Any = import_module("instructor.v2.core.patch")


@dataclass
class RepairingCall(ClientCall):
    """A call of a client that ``with_repair`` made."""

    strict: bool | None = None
    """instructor's own argument."""
    other_tools: frozenset[str] = frozenset()
    """The names of the tools that the request offers beside the schema."""
    open_stream: Callable[..., Any] | None = None
    """Takes the place of the SDK's function for a stream, where instructor does not know the right one."""
    response: object = None
    reply: Reply = field(default_factory=Reply)
    """What the latest response says, noted before instructor adds the usage of the earlier ones to it."""

    @property
    def wants_plain_schema(self) -> bool:
        """It takes repairs to read an export's re-encodings, and a schema's own methods do not know them."""
        return self.options.get("mode") == "exact" or self.has_own_validation or self.overrides("model_json_schema")

    def read(self, reply: Reply) -> ParseResult[Any]:
        self.reply = reply
        answers = tuple(call for call in reply.tool_calls if call.name not in self.other_tools)
        return super().read(replace(reply, tool_calls=answers))

    def send(self, create: Callable[..., Any], /, *args: Any, **request: Any) -> object:
        try:
            return self._noted(create(*args, **request))
        except Exception as error:  # noqa: BLE001
            return self._noted(reply_in_or_raise(error))

    async def send_async(self, create: Callable[..., Any], /, *args: Any, **request: Any) -> object:
        try:
            return self._noted(await create(*args, **request))
        except Exception as error:  # noqa: BLE001
            return self._noted(reply_in_or_raise(error))

    def _noted(self, response: object) -> object:
        self.reply = Reply()
        with suppress(ParseError):
            self.reply = read_reply(response) if is_response(response) else self.reply
        return response


def take_over(provider: Provider, mode: Mode) -> None:
    """Add the branch for a provider and mode. A client that is not in the registry still has the schema's hooks."""
    with _lock:
        if not mode_registry.is_registered(provider, mode):
            return
        handlers = mode_registry.get_handlers(provider, mode)
        if not isinstance(handlers.request_handler, _RequestHandler):
            handlers.request_handler = _RequestHandler(handlers.request_handler, provider, mode)
            handlers.response_parser = _ResponseParser(handlers.response_parser, handlers)
            handlers.reask_handler = _ReaskHandler(handlers.reask_handler, provider)
        if not isinstance(_patching.retry_sync_v2, _Loop):
            _patching.retry_sync_v2 = _Loop(_patching.retry_sync_v2, RepairingCall.send)
            _patching.retry_async_v2 = _Loop(_patching.retry_async_v2, RepairingCall.send_async)


@dataclass(frozen=True)
class _Loop:
    """Has a call send its requests itself, inside instructor's loop."""

    original: Callable[..., Any]
    send: Callable[..., Any]

    def __call__(self, *, func: Callable[..., Any], **arguments: Any) -> Any:
        if isinstance(call := call_for(arguments["response_model"]), RepairingCall):
            func = (call.open_stream or func) if arguments["kwargs"].get("stream") else partial(self.send, call, func)
        return self.original(func=func, **arguments)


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
        if not isinstance(call := call_for(response_model), RepairingCall):
            return self.original(response, response_model, *args, **options)
        call.response = response
        if options.get("stream"):
            stream = StreamedReply(call)
            if options.get("is_async"):
                return stream.follow_async(response, self.handlers.stream_extractor_async)
            return stream.follow(response, self.handlers.stream_extractor)
        if is_response(response):
            return _unwrapped(self._read(call, response))
        return self.original(response, response_model, *args, **options)

    def _read(self, call: RepairingCall, response: object) -> BaseModel:
        reply = reply_of(response)
        result = call.read(replace(reply, usage=call.reply.usage))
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


@dataclass(frozen=True)
class _ReaskHandler:
    """Asks again with our own turns. instructor's would replay a call with no result."""

    original: Callable[..., Request]
    provider: Provider

    def __call__(self, kwargs: Request, response: Any, exception: Exception) -> Request:
        call = current_call()
        key = "contents" if self.provider is Provider.GENAI else "messages"
        # A validator may make a call of its own, with another client.
        if not (isinstance(call, RepairingCall) and call.response is response and key in kwargs):
            return self.original(kwargs, response, exception)
        said = raw_text(replace(call.reply, refusal=None))
        # A schema's own validation method may raise Pydantic's error.
        feedback = exception.feedback() if isinstance(exception, ParseError) else str(exception)
        return kwargs | {key: [*kwargs[key], *map(self._in_native_form, asking_again(said, feedback))]}

    def _in_native_form(self, message: Message) -> Message:
        role, text = message["role"], message["content"]
        if self.provider is Provider.GENAI:
            return {"role": "model" if role == "assistant" else role, "parts": [{"text": text}]}
        return {"role": role, "content": [{"text": text}]} if self.provider is Provider.BEDROCK else message


@lru_cache(maxsize=128)
def _stand_in(name: str, description: str | None) -> type[BaseModel]:
    """Return a schema that instructor can write for every provider. It refuses mappings, or silently empties them."""
    return create_model(name, __doc__=description, value=(str, ...))


def _unwrapped(value: Any) -> Any:
    """For ``list[X]`` and the like, instructor asks for a model of its own, which holds the value."""
    if isinstance(value, IterableBase):
        return [_unwrapped(item) for item in vars(value)["tasks"]]
    return vars(value)["content"] if isinstance(value, AdapterBase) else value
