"""What an orchestrator reports: its events, its response and its errors. Any reply can become text or JSON data."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, cast

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_serializer
from pydantic_core import from_json, to_json
from typing_extensions import TypeVar

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.errors import AtomicSchemasError, ParseError
from atomic_schemas.reading.providers.formats import is_response, read_reply
from atomic_schemas.reading.providers.reply import Reply, Usage
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.tools.actions import ActionRequestModel, ActionResponseModel
from atomic_schemas.tools.failures import NOT_RUN

ERROR_REPLY = "I encountered an error processing your request."

TEXT_KEYS = ("content", "response", "text", "chat_message", "answer", "reply", "message")
_MESSAGE_KEYS = frozenset({"role", "content", "tool_calls", "metadata"})
_TEXT_BLOCKS = ("text", "output_text")
_WORDLESS_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "tool_use", "tool_call", "function_call")
# Pydantic's serialiser gives up not far below this.
_MAX_DEPTH = 100

# Python 3.12 has no syntax for a default.
Answer = TypeVar("Answer", default=Any)


class StepLimitError(AtomicSchemasError, RuntimeError):
    """The model was still calling tools at its last step."""


class TokenLimitError(AtomicSchemasError, RuntimeError):
    """The request had used up its tokens before the model answered."""


class ApprovalError(AtomicSchemasError, RuntimeError):
    """A decision names a call that is not pending; or an answer was asked for while a call still is."""


class StoreError(AtomicSchemasError, RuntimeError):
    """A store cannot be opened, read or written, or is of a later format."""


@dataclass(frozen=True, slots=True)
class DraftEvent(Generic[Answer]):
    """The answer so far. It is for showing: it has not been validated, and a later draft replaces it."""

    draft: Answer


@dataclass(frozen=True, slots=True)
class CallEvent:
    """The model has asked for a call, or a person has decided on one. Its ``id`` is unique."""

    call: ActionRequestModel


@dataclass(frozen=True, slots=True)
class ResultEvent:
    """A call has ended. One that waits for approval has no result yet."""

    call: ActionRequestModel
    result: ActionResponseModel


type Event[T] = DraftEvent[T] | CallEvent | ResultEvent
type Listener = Callable[[Event[Any]], None]


@dataclass(frozen=True, slots=True)
class Details:
    """These are not serialised, so they have no part in equality either."""

    results: tuple[ActionResponseModel, ...] = field(default=(), compare=False)
    error: Exception | None = field(default=None, compare=False)
    pending: tuple[ActionRequestModel, ...] = field(default=(), compare=False)
    usage: Usage | None = field(default=None, compare=False)
    is_waiting: bool = field(default=False, compare=False)


class OrchestratorResponse(BaseIOSchema, Generic[Answer]):
    """The reply to one request, and the tools that were run for it."""

    model_config = ConfigDict(extra="forbid", validate_assignment=True)

    reply: Any | None = Field(default=None, description="The answer: text, or a structured value")
    tool_calls: list[dict[Any, Any]] | None = Field(
        default=None, description='A record of each tool that ran, with its name as "tool" and its arguments as "args"'
    )
    _details: Details = PrivateAttr(default_factory=Details)

    @property
    def text(self) -> str:
        """The reply as text, whatever its shape; empty if there is none."""
        if self.reply is None:
            return ""
        if (provided := provider_reply(self.reply)) is not None:
            return provided.refusal or provided.text
        data = as_json_data(self.reply)
        words = _words_in(data)
        return json.dumps(data, ensure_ascii=False, indent=2) if words is None else words

    @property
    def generated_text(self) -> str | None:
        """``text``, or None if there is no reply."""
        return None if self.reply is None else self.text

    @property
    def tools_used(self) -> list[dict[Any, Any]] | None:
        """Another name for ``tool_calls``."""
        return self.tool_calls

    @property
    def results(self) -> tuple[ActionResponseModel, ...]:
        """The output or error of every call that has ended, including those that could not be run."""
        return self._details.results

    @property
    def error(self) -> Exception | None:
        """Why the reply is the standard error reply, if it is."""
        return self._details.error

    @property
    def pending(self) -> list[ActionRequestModel]:
        """The calls that wait for approval, with their validated arguments. ``Orchestrator.resume`` takes their ids."""
        return list(self._details.pending)

    @property
    def usage(self) -> Usage | None:
        """The tokens of every reply that this response took, refused ones included; None if none were reported."""
        return self._details.usage

    def unwrap(self) -> Answer:
        """Return the final answer, with its type. If there is none, raise ``error``, or else ``ApprovalError``."""
        if self.error is not None:
            raise self.error
        if self._details.is_waiting:
            raise ApprovalError("There is no answer until every pending call has been decided; see Orchestrator.resume")
        return cast(Answer, self.reply)

    @field_serializer("reply", "tool_calls", when_used="json")
    def _always_serialise(self, value: Any) -> Any:
        return as_json_data(value)


def build_response(reply: Any, details: Details) -> OrchestratorResponse:
    ran = [each for each in details.results if each.error is None or each.error.code not in NOT_RUN]
    records = [{"tool": each.function, "args": each.arguments} for each in ran]
    response: OrchestratorResponse = OrchestratorResponse(reply=reply, tool_calls=records or None)
    response._details = details
    return response


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_json_data(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """Return ``value`` as JSON data, in which whatever has no JSON form is described by a string."""
    if isinstance(value, str):
        # Half of a surrogate pair cannot be sent as JSON.
        return value.encode(errors="replace").decode()
    may_never_end = id(value) in parents or len(parents) > _MAX_DEPTH or isinstance(value, Iterator)
    if may_never_end:
        return _type_name(value)
    parents = (*parents, id(value))
    if isinstance(value, Mapping):
        return {str(as_json_data(key, parents)): as_json_data(item, parents) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json_data(item, parents) for item in value]
    try:
        return from_json(to_json(value, inf_nan_mode="null", fallback=_type_name))
    except ValueError:
        if not isinstance(value, BaseModel):
            return _type_name(value)
    hidden = {name for name, field in type(value).model_fields.items() if field.exclude}
    return as_json_data({name: item for name, item in members_in(value).items() if name not in hidden}, parents)


def _type_name(value: Any) -> str:
    """The name of the type alone, since the repr of a client or a connection may hold a key."""
    return f"<{type(value).__name__}>"


def provider_reply(reply: Any) -> Reply | None:
    try:
        return read_reply(reply) if isinstance(reply, Reply) or is_response(reply) else None
    except ParseError:
        return None


def _words_in(data: Any) -> str | None:
    """Return None for data that is no message at all, and an empty string for a message that says nothing."""
    if isinstance(data, str):
        return data
    if isinstance(data, list) and data and all(map(_is_block, data)):
        return "".join(str(block.get("text", "")) for block in data if block["type"] in _TEXT_BLOCKS)
    if not isinstance(data, dict):
        return None
    found = [words for key in TEXT_KEYS if (words := _words_in(data.get(key))) is not None]
    is_silent = "content" in data and data["content"] in (None, []) and data.keys() <= _MESSAGE_KEYS
    return next(filter(None, found), "") if found or is_silent else None


def _is_block(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in (*_TEXT_BLOCKS, *_WORDLESS_BLOCKS)
