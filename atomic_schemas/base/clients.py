"""``with_repair``, and the steps of instructor's that it takes over: the schema, sending, reading and asking again.

No hook or argument can change what those steps do. So each gets a branch, which only the calls of a wrapped client
take. The loop around them, with its hooks and its limits, remains instructor's.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, wraps
from importlib import import_module
from threading import Lock
from typing import Any, Unpack, get_origin

import instructor
from instructor import Mode, Provider
from instructor.core.exceptions import IncompleteOutputException, InstructorRetryException
from instructor.dsl.iterable import IterableBase
from instructor.dsl.simple_type import AdapterBase
from instructor.utils.core import prepare_response_model
from instructor.v2.core.registry import mode_registry
from pydantic import BaseModel, create_model

from atomic_schemas.base.calls import ClientCall, StreamedReply, call_for, current_call, making, reply_of, result_of
from atomic_schemas.base.strict_modes import Request, exported_json, strict_mode
from atomic_schemas.base.subclasses import install_hooks, users_class
from atomic_schemas.errors import DefinitionError, ParseError
from atomic_schemas.parsing import ParseOptions, ParseResult, check_options
from atomic_schemas.parsing.asking import Message, asking_again
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.reading.providers.formats import is_response, read_reply, reply_in_or_raise
from atomic_schemas.reading.providers.reply import Reply
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.scope import require_sources

type _Client = instructor.Instructor | instructor.AsyncInstructor

# The attribute of a ``create_fn`` that holds its options. ``functools.wraps`` copies it to any wrapper around that.
_OPTIONS = "__parse_options__"
READER = "__reply_reader__"
"""The argument by which a call of a wrapped client is given its ``reader``."""

_lock = Lock()
_patching: Any = import_module("instructor.v2.core.patch")


@dataclass
class _RepairingCall(ClientCall):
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


def with_repair[C: instructor.Instructor | instructor.AsyncInstructor](client: C, **options: Unpack[ParseOptions]) -> C:
    """Return a copy of an instructor client that hands the provider's whole response to ``parse``.

    It does what ``BaseIOSchema`` alone cannot: it takes any schema, accepts plain content where a tool call was asked
    for, and sends a strict mode the schema that ``export_schema`` gives. The copy shares the client's connection and
    hooks.

    Args:
        client: Sync or async, for any provider.
        **options: Those of ``parse``; they come before a schema's ``parse_options``. Unlike instructor's own
            ``context``, this one does not make Jinja templates of the messages.

    Raises:
        DefinitionError: ``client`` is not an instructor client.
        ValueError: An option has a value that ``parse`` lacks.
    """
    if not isinstance(client, instructor.Instructor):
        raise DefinitionError("with_repair takes an instructor client, such as instructor.from_openai(OpenAI())")
    check_options(options)
    create = client.create_fn
    if client.mode not in instructor.Mode.parallel_modes():
        _take_over(client.provider, client.mode)
        given: Any = {name: value for name, value in options.items() if value is not None}
        merged = options_of(client) | given
        create = _wrap(client, merged)
        setattr(create, _OPTIONS, merged)
    return type(client)(client.client, create, client.mode, client.provider, client.hooks, **client.kwargs)


def options_of(client: _Client) -> ParseOptions:
    """Return the options that ``with_repair`` gave a client."""
    return getattr(client.create_fn, _OPTIONS, ParseOptions())


def _wrap(client: _Client, options: ParseOptions) -> Callable[..., Any]:
    def create(*args: Any, **arguments: Any) -> Any:
        with _repairing(client, arguments, options):
            return client.create_fn(*args, **arguments)

    async def create_async(*args: Any, **arguments: Any) -> Any:
        with _repairing(client, arguments, options):
            return await client.create_fn(*args, **arguments)

    return wraps(client.create_fn)(create_async if isinstance(client, instructor.AsyncInstructor) else create)


@contextmanager
def _repairing(client: _Client, arguments: dict[str, Any], options: ParseOptions) -> Iterator[None]:
    """Put a hooked schema in the ``arguments`` of a call, and make it the call that our handlers take."""
    wanted = arguments.get("response_model")
    is_stream_of_items = arguments.get("stream") and get_origin(wanted) in (Iterable, list)
    if wanted is None or is_stream_of_items or call_for(wanted):
        yield
        return
    call = _call_with(arguments, options)
    arguments["response_model"] = call.schema
    if client.provider is instructor.Provider.BEDROCK:
        is_async = isinstance(client, instructor.AsyncInstructor)
        call.open_stream = partial(_stream_from_bedrock_async if is_async else _stream_from_bedrock, client.client)
    try:
        with making(call):
            yield
    except InstructorRetryException as wrapped:
        # A stream that fails before its first draft does so inside instructor's loop, and must end as any other does.
        if type(wrapped.__cause__) is ParseError:
            raise wrapped.__cause__ from None
        raise


def _call_with(arguments: dict[str, Any], options: ParseOptions) -> _RepairingCall:
    wanted = arguments["response_model"]
    # Only with OpenAI's Responses does instructor send the caller's tools too.
    tools = (tool for tool in arguments.get("tools") or () if isinstance(tool, Mapping))
    call = _RepairingCall(
        _hooked(wanted),
        declared_options(wanted) | options,
        reader=arguments.pop(READER, None),
        strict=arguments.get("strict"),
        other_tools=frozenset(tool["name"] for tool in tools if "name" in tool),
    ).with_context(arguments.get("context"))
    if shape_of(call.target).needs_sources and not call.reader:
        require_sources(call.options.get("context"))
    return call


def _hooked(wanted: Any) -> type[BaseModel]:
    prepared: Any = prepare_response_model(wanted)
    # For list[X] and the like, instructor makes a model of its own, and takes the value out of it afterwards.
    is_model = isinstance(wanted, type) and issubclass(wanted, BaseModel)
    return _hooked_subclass(prepared, users_class(wanted) if is_model else prepared)


@lru_cache(maxsize=64)
def _hooked_subclass(prepared: type[BaseModel], target: type[BaseModel]) -> type[BaseModel]:
    """instructor shares ``prepared`` with clients that are not wrapped, so the hooks go on a subclass."""
    cls: type[BaseModel] = instructor.openai_schema(prepared)
    install_hooks(cls, target)
    return cls


def _stream_from_bedrock(runtime: Any, *, stream: bool, **request: Any) -> Any:
    return runtime.converse_stream(**request)["stream"]


async def _stream_from_bedrock_async(runtime: Any, **request: Any) -> AsyncIterator[Any]:
    return _in_threads(await asyncio.to_thread(_stream_from_bedrock, runtime, **request))


async def _in_threads(stream: Any) -> AsyncIterator[Any]:
    """boto3 blocks while it waits for an event."""
    with closing(stream):
        events = iter(stream)
        while (event := await asyncio.to_thread(next, events, None)) is not None:
            yield event


def _take_over(provider: Provider, mode: Mode) -> None:
    """Add the branch for a provider and mode. A client that is not in the registry still has the schema's hooks."""
    with _lock:
        if not mode_registry.is_registered(provider, mode):
            return
        handlers = mode_registry.get_handlers(provider, mode)
        if not isinstance(getattr(handlers.request_handler, "__self__", None), _Handlers):
            ours = _Handlers(copy(handlers), provider, mode)
            handlers.request_handler = ours.request
            handlers.response_parser = ours.parse
            handlers.reask_handler = ours.ask_again
        if not isinstance(_patching.retry_sync_v2, _Loop):
            _patching.retry_sync_v2 = _Loop(_patching.retry_sync_v2, _RepairingCall.send)
            _patching.retry_async_v2 = _Loop(_patching.retry_async_v2, _RepairingCall.send_async)


@dataclass(frozen=True)
class _Loop:
    """Has a call send its requests itself, inside instructor's loop."""

    original: Callable[..., Any]
    send: Callable[..., Any]

    def __call__(self, *, func: Callable[..., Any], **arguments: Any) -> Any:
        if isinstance(call := call_for(arguments["response_model"]), _RepairingCall):
            func = (call.open_stream or func) if arguments["kwargs"].get("stream") else partial(self.send, call, func)
        return self.original(func=func, **arguments)


@dataclass(frozen=True)
class _Handlers:
    """Stands before instructor's ``original`` handlers for one provider and mode."""

    original: Any
    provider: Provider
    mode: Mode

    def request(self, response_model: Any, kwargs: Request) -> Any:
        if not isinstance(call := call_for(response_model), _RepairingCall):
            return self.original.request_handler(response_model, kwargs)
        request = self._with_export(call, kwargs) or self.original.request_handler(response_model, kwargs)[1]
        return response_model, request

    def _with_export(self, call: _RepairingCall, arguments: Request) -> Request | None:
        # Only instructor's own choice counts for tools, since its version 1.17 passes strict=True by default.
        strict = arguments.get("strict") if self.mode is Mode.TOOLS else call.strict
        if call.wants_plain_schema or not (mode := strict_mode(self.provider, self.mode, strict)):
            return None
        if (schema := exported_json(call.target, mode.dialect)) is None:
            return None
        stand_in = _stand_in(call.schema.__name__, call.schema.__doc__)
        request: Request = self.original.request_handler(stand_in, dict(arguments))[1]
        try:
            mode.put(request, json.loads(schema))
        except LookupError:
            return None
        return request

    def parse(self, response: Any, response_model: Any, *args: Any, **options: Any) -> Any:
        if isinstance(call := call_for(response_model), _RepairingCall):
            call.response = response
            if options.get("stream") and options.get("is_async"):
                return StreamedReply(call).follow_async(response, self.original.stream_extractor_async)
            if options.get("stream"):
                return StreamedReply(call).follow(response, self.original.stream_extractor)
            if is_response(response):
                return _unwrapped(self._read(call, response))
        return self.original.response_parser(response, response_model, *args, **options)

    def _read(self, call: _RepairingCall, response: object) -> BaseModel:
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
                self.original.response_parser(response, _stand_in("Reply", None))
        except IncompleteOutputException as incomplete:
            raise incomplete from error

    def ask_again(self, kwargs: Request, response: Any, exception: Exception) -> Any:
        """Add our own turns. instructor's would replay a call with no result."""
        call = current_call()
        key = "contents" if self.provider is Provider.GENAI else "messages"
        # A validator may make a call of its own, with another client.
        if not (isinstance(call, _RepairingCall) and call.response is response and key in kwargs):
            return self.original.reask_handler(kwargs, response, exception)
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
