"""The schema of an agent's next move: call these tools, or give the final answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Generic, Literal, Union

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, create_model, model_validator
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypeVar

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.errors import defining
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.parsing.results import KeepsSpelling
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.objects import ARGUMENT_KEYS, resembles_call
from atomic_schemas.reading.calls.reader import Offered, read_calls
from atomic_schemas.reading.providers.reply import Reply
from atomic_schemas.shapes import require_type
from atomic_schemas.tools.actions import ActionRequestModel
from atomic_schemas.tools.tool import Tool, offered_by

# Python 3.12 has no syntax for a default.
Answer = TypeVar("Answer", default=str)


def _require_every_key(schema: dict[str, Any]) -> None:
    """A tag has a default, since a reply is plain without it; but the model should still be asked for it."""
    schema["required"] = list(schema["properties"])


class _StepPart(BaseIOSchema):
    """A part of a step. With no unknown keys allowed, a step cannot hold both calls and an answer."""

    model_config = ConfigDict(extra="forbid", json_schema_extra=_require_every_key)


class _OtherCall(_StepPart):
    """A call of a tool that is not listed, which fails."""

    function: str = Field(description="The tool's name")


class AgentStep(_StepPart, KeepsSpelling, Generic[Answer]):
    """Your next move: either call tools, or give the final answer."""

    action: Any

    @property
    def calls(self) -> list[ActionRequestModel]:
        """The tools to run; none if this is the final answer."""
        return getattr(self.action, "calls", [])

    @property
    def answer(self) -> Answer | None:
        """The final answer; None if there are tools to run."""
        return getattr(self.action, "answer", None)

    def _keep_spelling(self, reply: object) -> None:
        if self.calls:
            for request, call in zip(self.calls, _written_calls(reply, None), strict=False):
                # Prose around the step is for ``parse`` to judge, and it has taken the step.
                request._remember(replace(call, fault=None))

    @model_validator(mode="before")
    @classmethod
    def _take_bare_action(cls, value: Any) -> Any:
        """Models often leave out the outer object, and the tag with it, or send a lone call."""
        if not isinstance(value, dict) or "action" in value:
            return value
        if "calls" in value or "answer" in value:
            return {"action": value}
        is_call = resembles_call(value) and any(key in value for key in ARGUMENT_KEYS)
        return {"action": {"type": "call_tools", "calls": [value]}} if is_call else value


def calls_of_step(reply: object, tools: Sequence[Tool]) -> list[Call]:
    """Return the calls in a reply to a request for a step, whether they came in a step or by themselves.

    Their arguments are JSON text, as the model spelled them.
    """
    return [replace(call, arguments=raw_text(call.arguments)) for call in _written_calls(reply, offered_by(tools))]


def _written_calls(reply: object, offered: Offered | None) -> list[Call]:
    calls = []
    for call in read_calls(reply, offered):
        if call.name == AgentStep.__name__ and call.name not in (offered or ()) and not call.fault:
            calls += read_calls(Reply(raw_text(call.arguments)), offered)
        else:
            calls.append(call)
    return calls


def build_step_schema(tools: Sequence[Tool], answer: Any) -> type[AgentStep[Any]]:
    require_type(answer, "answer")
    with defining(f"The answer type {answer!r} has no JSON form"):
        final_answer = _final_answer(answer)
        # It is tried alone, since Pydantic silently leaves out a union's member that has no JSON form.
        final_answer.model_json_schema()
    # The unions are plain ones: a discriminator would emit oneOf, which providers refuse.
    actions: Any = _call_tools(tools) | final_answer if tools else final_answer
    action = (actions, Field(description="What to do next"))
    return create_model("AgentStep", __base__=AgentStep, __doc__=AgentStep.__doc__, action=action)


def _call_tools(tools: Sequence[Tool]) -> type[BaseIOSchema]:
    # The model is shown each tool's own schema, but names and arguments are checked only when the calls are run.
    # So a bad call gets its own error, the others still run, and a tool's validators see raw input just once.
    # The hidden members make the parser hand each call over as written, and never infer a name from its arguments.
    shown: Any = Union[*map(_call_of, tools), SkipJsonSchema[_OtherCall], SkipJsonSchema[dict[str, Any]]]
    call: Any = Annotated[
        ActionRequestModel,
        PlainValidator(_read_request, json_schema_input_type=shown),
        PlainSerializer(_as_shown),
    ]
    return create_model(
        "CallTools",
        __base__=_StepPart,
        __doc__="Call one or more tools. You then get their results.",
        type=_tag("call_tools", "Marks this action as tool calls"),
        calls=(list[call], Field(min_length=1, description="The calls to make now")),
    )


def _call_of(tool: Tool) -> type[BaseIOSchema]:
    return create_model(
        f"Call_{tool.name}",
        __base__=_StepPart,
        __doc__=tool.description.strip() or tool.name,
        function=_tag(tool.name, "The tool's name"),
        arguments=(tool.input_schema, ...),
    )


def _final_answer(answer: Any) -> type[BaseModel]:
    return create_model(
        "FinalAnswer",
        __base__=_StepPart,
        __doc__="Give the final answer, when no more tools are needed.",
        type=_tag("final_answer", "Marks this action as the final answer"),
        answer=(answer, Field(description="The answer for the user")),
    )


def _tag(value: str, description: str) -> Any:
    return Literal[value], Field(default_factory=lambda: value, description=description)


def _read_request(value: Any) -> ActionRequestModel:
    return ActionRequestModel.model_validate(value)


def _as_shown(request: ActionRequestModel) -> dict[str, Any]:
    """A model copies the form of its earlier steps, so they must match the schema that it is shown."""
    return request.model_dump(exclude=None if request.id else {"id"})
