"""``with_repair``."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache, partial, wraps
from typing import Any, Unpack, get_origin

import instructor
from instructor.core.exceptions import InstructorRetryException
from instructor.utils.core import prepare_response_model
from pydantic import BaseModel

from atomic_schemas.base.calls import call_for, current_reader, making
from atomic_schemas.base.handlers import RepairingCall, take_over
from atomic_schemas.base.subclasses import install_hooks, users_class
from atomic_schemas.errors import DefinitionError, ParseError
from atomic_schemas.parsing import ParseOptions, check_options
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.scope import require_sources

type _Client = instructor.Instructor | instructor.AsyncInstructor

# The attribute of a ``create_fn`` that holds its options. ``functools.wraps`` copies it to any wrapper around that.
_OPTIONS = "__parse_options__"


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
        take_over(client.provider, client.mode)
        given: Any = {name: value for name, value in options.items() if value is not None}
        merged = options_of(client) | given
        create = (_wrap_async if isinstance(client, instructor.AsyncInstructor) else _wrap)(client, merged)
        setattr(create, _OPTIONS, merged)
    return type(client)(client.client, create, client.mode, client.provider, client.hooks, **client.kwargs)


def options_of(client: _Client) -> ParseOptions:
    """Return the options that ``with_repair`` gave a client."""
    return getattr(client.create_fn, _OPTIONS, ParseOptions())


def _wrap(client: _Client, options: ParseOptions) -> Callable[..., Any]:
    @wraps(client.create_fn)
    def create_with_repair(*args: Any, **arguments: Any) -> Any:
        with _repairing(client, arguments, options):
            return client.create_fn(*args, **arguments)

    return create_with_repair


def _wrap_async(client: _Client, options: ParseOptions) -> Callable[..., Any]:
    @wraps(client.create_fn)
    async def create_with_repair(*args: Any, **arguments: Any) -> Any:
        with _repairing(client, arguments, options):
            return await client.create_fn(*args, **arguments)

    return create_with_repair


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


def _call_with(arguments: dict[str, Any], options: ParseOptions) -> RepairingCall:
    wanted = arguments["response_model"]
    # Only with OpenAI's Responses does instructor send the caller's tools too.
    tools = (tool for tool in arguments.get("tools") or () if isinstance(tool, Mapping))
    call = RepairingCall(
        _hooked(wanted),
        declared_options(wanted) | options,
        reader=current_reader(),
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
