"""A request to run a tool, and what came of it."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.errors import ParseError
from atomic_schemas.replies import ToolCall
from atomic_schemas.tools.calls import read_calls
from atomic_schemas.tools.spellings import Call, entries_of, is_other_block, read_call


class ActionRequestModel(BaseIOSchema):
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
        return [cls(**_fields_of(call)) for call in read_calls(content)]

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
        added = _added_by_subclass(cls, value)
        call = read_call({key: item for key, item in entries.items() if key not in added and item is not None})
        try:
            return _fields_of(call) | added
        except ParseError as error:
            raise ValueError("; ".join(map(str, error.problems))) from None


class ActionResponseModel(BaseIOSchema):
    """What came of running one tool: its output, or an error."""

    function: str = Field(default="", description="Name of the tool that was called")
    arguments: dict[str, Any] = Field(default_factory=dict, description="The arguments that it was called with")
    output: Any = Field(default=None, description="What the tool returned, if it succeeded")
    error: ToolErrorSchema | None = Field(default=None, description="Why the call failed, if it did")
    id: str | None = Field(default=None, description="Identifier of the call, if it had one")


def _fields_of(call: Call) -> dict[str, Any]:
    return {"function": call.name, "arguments": call.decoded_arguments(), "id": call.id}


def _added_by_subclass(cls: type[ActionRequestModel], value: Any) -> dict[str, Any]:
    names = cls.model_fields.keys() - ActionRequestModel.model_fields.keys()
    return {key: item for key, item in value.items() if key in names} if isinstance(value, Mapping) else {}
