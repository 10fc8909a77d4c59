"""A request to run a tool, its arguments, and what came of it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel, Field, SerializerFunctionWrapHandler, field_serializer, model_validator
from pydantic_core import to_jsonable_python

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.base.calls import attach_repairs, repairs_of
from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.errors import ParseError, Problem
from atomic_schemas.parsing import parse, try_parse
from atomic_schemas.parsing.fitting.wrappers import NEUTRAL_KEYS, holds_data
from atomic_schemas.parsing.names import fold
from atomic_schemas.parsing.results import Parsed, ParseResult, Refused
from atomic_schemas.reading.calls.arguments import with_arguments
from atomic_schemas.reading.calls.call import ASK_FOR_NAMES, Call, ReadFromCall, unreadable
from atomic_schemas.reading.calls.objects import entries_of, is_other_block, read_call
from atomic_schemas.reading.calls.reader import for_tool, read_calls
from atomic_schemas.reading.providers.reply import Reply, ToolCall
from atomic_schemas.repairs import Repair
from atomic_schemas.tools.tool import Tool

# Kept beside the fields, as repairs are, so that they have no part in equality or in a dump.
_ORIGIN_KEY = "_origin"
_ANSWERED_KEY = "_answered"
_SERIALIZER_KEY = "_output_serializer"


class ActionRequestModel(BaseIOSchema, ReadFromCall):
    """A request to run one tool."""

    function: str = Field(min_length=1, description="The tool's exact name")
    arguments: dict[str, Any] = Field(default_factory=dict, description="The tool's arguments, by name")
    id: str | None = Field(default=None, description="Identifier that the result will quote, if one is needed")

    @classmethod
    def create(cls, content: object) -> list[Self]:
        """Return every call in a dict, a model, a list, a provider's response or text; none if it holds none.

        >>> ActionRequestModel.create('{"tool": "add", "args": {"a": 1}}')
        [ActionRequestModel(function='add', arguments={'a': 1}, id=None)]

        Raises:
            ParseError: A call is cut off, has no name, or cannot be read.
        """
        return [cls._from_call(call) for call in read_calls(content)]

    @classmethod
    def _from_call(cls, call: Call) -> Self:
        request = cls(**_fields_of(call))
        attach_repairs(request, call.repairs)
        request._remember(call)
        return request

    def _remember(self, call: Call) -> None:
        """Remember ``call`` as the way in which this request was written. It counts while it reads as the same."""
        vars(self)[_ORIGIN_KEY] = call

    @property
    def _original_call(self) -> Call | None:
        call: Call | None = vars(self).get(_ORIGIN_KEY)
        with suppress(ParseError):
            if call and all(getattr(self, name) == value for name, value in _fields_of(call).items()):
                return call
        return None

    @model_validator(mode="before")
    @classmethod
    def _read_any_spelling(cls, value: Any) -> Any:
        entries = entries_of(value)
        if isinstance(value, ToolCall):
            entries = {"function": value.name, "arguments": value.arguments, "id": value.id}
        if entries is None:
            return value
        if is_other_block(entries):
            raise ValueError("This is not a call of one of the caller's tools")
        of_subclass = cls.model_fields.keys() - ActionRequestModel.model_fields.keys()
        added = {key: item for key, item in value.items() if key in of_subclass} if isinstance(value, Mapping) else {}
        call = read_call({key: item for key, item in entries.items() if key not in added and item is not None})
        try:
            return _fields_of(for_tool(call, None)) | added
        except ParseError as error:
            raise ValueError("; ".join(map(str, error.problems))) from None


class ActionResponseModel(BaseIOSchema):
    """What came of running one tool: its output, or an error."""

    function: str = Field(default="", description="Name of the tool that was called")
    arguments: dict[str, Any] = Field(default_factory=dict, description="The arguments that it was called with")
    output: Any = Field(default=None, description="What the tool returned, if it succeeded")
    error: ToolErrorSchema | None = Field(default=None, description="Why the call failed, if it did")
    id: str | None = Field(default=None, description="Identifier of the call, if it had one")

    @property
    def repairs(self) -> tuple[Repair, ...]:
        """What was changed between the call as it was written and the arguments that the tool got."""
        return repairs_of(self)

    @property
    def output_data(self) -> Any:
        """The output as JSON data of the tool's declared type, without what a subclass adds. Only this is sent."""
        return vars(self).get(_SERIALIZER_KEY, to_jsonable_python)(self.output)

    @field_serializer("output", mode="wrap")
    def _as_declared(self, output: Any, handler: SerializerFunctionWrapHandler) -> Any:
        return handler(self.output_data if vars(self).get(_SERIALIZER_KEY) else output)

    @property
    def _answered_call(self) -> Call:
        """What OpenAI wants repeated of the call, beside its id."""
        return vars(self).get(_ANSWERED_KEY) or Call()


def response_to(
    call: Call, outcome: Any, repairs: Iterable[Repair] = (), as_data: Callable[[Any], Any] | None = None
) -> ActionResponseModel:
    """Return the result of a call, whose ``outcome`` is an error or else the tool's output."""
    output, error = (None, outcome) if isinstance(outcome, ToolErrorSchema) else (outcome, None)
    response = ActionResponseModel(
        function=_encodable(call.name),
        arguments=recorded_arguments(call),
        output=output,
        error=error,
        id=call.id and _encodable(call.id),
    )
    attach_repairs(response, tuple(dict.fromkeys([*call.repairs, *repairs])))
    vars(response)[_ANSWERED_KEY] = Call(is_custom=call.is_custom, caller_id=call.caller_id)
    if as_data and error is None:
        vars(response)[_SERIALIZER_KEY] = as_data
    return response


def _encodable(text: str) -> str:
    """Half of a surrogate pair could not be serialised."""
    return text.encode(errors="backslashreplace").decode()


def _fields_of(call: Call) -> dict[str, Any]:
    """Raises ``ParseError`` if the call or its arguments cannot be read."""
    if call.fault:
        raise call.fault
    given = call.arguments
    arguments = dict(given) if isinstance(given, Mapping) else parse(_as_reply(given), dict[str, Any])
    return {"function": call.name, "arguments": arguments, "id": call.id}


def parse_arguments(arguments: Any, tool: Tool) -> ParseResult[Any]:
    """Parse as a reply is parsed, except that the arguments need names, and a wrapper's key must say nothing."""
    if type(arguments) is tool.input_schema:
        return Parsed(arguments, ())
    parsed = try_parse(_as_reply(arguments), tool.input_schema)
    of_the_whole = {repair.kind for repair in parsed.repairs if not repair.path}
    if of_the_whole & {"wrapped", "split_list"} and not _as_data(arguments):
        return Refused(unreadable(ASK_FOR_NAMES))
    if "unwrapped" in of_the_whole and (key := _telling_wrapper(arguments, tool)) is not None:
        return Refused(ParseError("invalid", [Problem((key,), "Unknown key; give the arguments by themselves")]))
    return parsed


def recorded_arguments(call: Call) -> dict[str, Any]:
    """Return a copy of the arguments as JSON data, or nothing if they cannot be read."""
    if isinstance(call.arguments, BaseModel):
        return _as_data(call.arguments.model_dump_json(by_alias=True, fallback=repr))
    return _as_data(call.arguments) or _as_data(with_arguments(call, None).arguments)


def _as_data(arguments: Any) -> dict[str, Any]:
    return try_parse(_as_reply(arguments), dict[str, Any]).value or {}


def _as_reply(arguments: Any) -> Any:
    """Mark them as arguments, or an object with a role and content could be read as a provider's message."""
    return Reply(tool_calls=(ToolCall("", arguments),)) if isinstance(arguments, Mapping | str) else arguments


def _telling_wrapper(arguments: Any, tool: Tool) -> str | None:
    """Return a key around the arguments that may change their meaning, as ``exclude`` does."""
    names = {fold(tool.name), fold(tool.input_schema.__name__), fold(tool.input_schema.__name__.removesuffix("Schema"))}
    fields = {fold(field.alias or name) for name, field in tool.input_schema.model_fields.items()}
    data = _as_data(arguments)
    while len(holders := [key for key, item in data.items() if holds_data(item) and fold(key) not in fields]) == 1:
        if fold(key := holders[0]) not in NEUTRAL_KEYS | names:
            return key
        data = _as_data(data[key])
    return None
