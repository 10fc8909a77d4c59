"""The schema of an agent's next move: call these tools, or give the final answer."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Union

from pydantic import ConfigDict, Field, PlainSerializer, PlainValidator, create_model, model_validator
from pydantic.json_schema import SkipJsonSchema

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.tools.actions import ActionRequestModel
from atomic_schemas.tools.tool import Tool

_TAG_OF_KEY = {"calls": "call_tools", "answer": "final_answer"}


class _Closed(BaseIOSchema):
    """A part of a step. With no unknown keys allowed, a step cannot hold both calls and an answer."""

    model_config = ConfigDict(extra="forbid")


class AgentStep(_Closed):
    """Your next move: either call tools, or give the final answer."""

    action: Any

    @property
    def calls(self) -> list[ActionRequestModel]:
        """The tools to run; none if this is the final answer."""
        return getattr(self.action, "calls", [])

    @property
    def answer(self) -> Any:
        """The final answer; None if there are tools to run."""
        return getattr(self.action, "answer", None)

    @model_validator(mode="before")
    @classmethod
    def _take_bare_action(cls, value: Any) -> Any:
        """Models often leave out the outer object, and the tag with it."""
        keys = [key for key in _TAG_OF_KEY if key in value] if isinstance(value, dict) else []
        return {"action": {"type": _TAG_OF_KEY[keys[0]], **value}} if keys and "action" not in value else value


def build_step_schema(tools: Sequence[Tool], answer: Any) -> type[AgentStep]:
    # The unions are plain ones: a discriminator would emit oneOf, which providers refuse.
    actions = [_call_tools(tools), _final_answer(answer)] if tools else [_final_answer(answer)]
    return create_model(
        "AgentStep",
        __base__=AgentStep,
        __doc__=AgentStep.__doc__,
        action=(_any_of(actions), Field(description="What to do next")),
    )


def _call_tools(tools: Sequence[Tool]) -> type[BaseIOSchema]:
    # The model is shown each tool's own schema, but names and arguments are checked only when the calls are run.
    # So a bad call gets its own error, the others still run, and a tool's validators see raw input just once.
    # The hidden last member is what makes the parser hand over each call as it was written.
    shown = _any_of([*map(_call_of, tools), SkipJsonSchema[dict[str, Any]]])
    call: Any = Annotated[
        ActionRequestModel,
        PlainValidator(_read_request, json_schema_input_type=shown),
        PlainSerializer(_as_shown),
    ]
    return create_model(
        "CallTools",
        __base__=_Closed,
        __doc__="Call one or more tools. They run side by side, and you then get their results.",
        type=_tag("call_tools", "Marks this action as tool calls"),
        calls=(list[call], Field(min_length=1, description="The calls to make now")),
    )


def _call_of(tool: Tool) -> type[BaseIOSchema]:
    return create_model(
        f"Call_{tool.name}",
        __base__=_Closed,
        __doc__=tool.description.strip() or tool.name,
        function=_tag(tool.name, "The tool's name"),
        arguments=(tool.input_schema, ...),
    )


def _final_answer(answer: Any) -> type[BaseIOSchema]:
    return create_model(
        "FinalAnswer",
        __base__=_Closed,
        __doc__="Give the final answer, when no more tools are needed.",
        type=_tag("final_answer", "Marks this action as the final answer"),
        answer=(answer, Field(description="The answer for the user")),
    )


def _tag(value: str, description: str) -> Any:
    """A tag has no default, which would make it optional in the JSON Schema."""
    return Literal[value], Field(description=description)


def _any_of(members: Sequence[Any]) -> Any:
    return Union[tuple(members)]  # noqa: UP007 (the members are known only at run time)


def _read_request(value: Any) -> ActionRequestModel:
    return ActionRequestModel.model_validate(value)


def _as_shown(request: ActionRequestModel) -> dict[str, Any]:
    """A model copies the form of its earlier steps, so they must match the schema that it is shown."""
    return request.model_dump(exclude=None if request.id else {"id"})
