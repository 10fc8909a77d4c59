"""What an orchestrator answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, cast

from pydantic import ConfigDict, Field, PrivateAttr, field_serializer
from typing_extensions import TypeVar

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.orchestration.reply_forms import as_json_data, as_text
from atomic_schemas.tools import ActionResponseModel
from atomic_schemas.tools.failures import NOT_RUN

ERROR_REPLY = "I encountered an error processing your request."

# Python 3.12 has no syntax for a default.
Answer = TypeVar("Answer", default=Any)


@dataclass(frozen=True, slots=True)
class _Details:
    """These are not serialised, so they have no part in equality either."""

    results: tuple[ActionResponseModel, ...] = field(default=(), compare=False)
    error: Exception | None = field(default=None, compare=False)


class OrchestratorResponse(BaseIOSchema, Generic[Answer]):
    """The reply to one request, and the tools that were run for it."""

    model_config = ConfigDict(extra="forbid", validate_assignment=True)

    reply: Any | None = Field(default=None, description="The answer: text, or a structured value")
    tool_calls: list[dict[Any, Any]] | None = Field(
        default=None, description='A record of each tool that ran, with its name as "tool" and its arguments as "args"'
    )
    _details: _Details = PrivateAttr(default_factory=_Details)

    @property
    def text(self) -> str:
        """The reply as text, whatever its shape; empty if there is none."""
        return as_text(self.reply)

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
        """The output or error of every call that the model made, including those that could not be run."""
        return self._details.results

    @property
    def error(self) -> Exception | None:
        """Why the reply is the standard error reply, if it is."""
        return self._details.error

    def unwrap(self) -> Answer:
        """Return the final answer, with its type; or raise ``error``, where ``reply`` would be the error reply."""
        if self.error is not None:
            raise self.error
        return cast(Answer, self.reply)

    @field_serializer("reply", "tool_calls", when_used="json")
    def _always_serialise(self, value: Any) -> Any:
        return as_json_data(value)


def respond(reply: Any, results: Sequence[ActionResponseModel], error: Exception | None = None) -> OrchestratorResponse:
    ran = [each for each in results if each.error is None or each.error.code not in NOT_RUN]
    records = [{"tool": each.function, "args": each.arguments} for each in ran]
    response: OrchestratorResponse = OrchestratorResponse(reply=reply, tool_calls=records or None)
    response._details = _Details(tuple(results), error)
    return response
