"""One step of a flow, and the reason that a model gives for it.

Stored histories name this module, and stored snapshots name its validators.
"""

import re

from pydantic import Field, field_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import Confidence
from atomic_schemas.parsing import try_parse
from atomic_schemas.tools.actions import ActionRequestModel, ActionResponseModel

# Every score is an estimate, so these words add nothing to the number. "Below" or "at least" would.
_HEDGE = re.compile(r"\A\s*(?:about|around|roughly|approx(?:imately|\.)?|[~≈])\s*", re.IGNORECASE)


class Reason(BaseIOSchema):
    """Why an answer was given, and how sure it is."""

    title: str | None = Field(default=None, description="The reason in a few words")
    content: str | None = Field(default=None, description="The reasoning that led to the answer")
    confidence_score: Confidence | None = Field(default=None, description="From 0, a guess, to 1, certain")

    @field_validator("confidence_score", mode="before")
    @classmethod
    def _read_score(cls, value: object) -> object:
        if not isinstance(value, str | bool):
            return value
        score = try_parse([_HEDGE.sub("", value) if isinstance(value, str) else value], tuple[Confidence])
        if not score.ok:
            raise ValueError("must be a number from 0 to 1")
        return score.value[0]

    @field_validator("confidence_score")
    @classmethod
    def _round_score(cls, value: float | None) -> float | None:
        return None if value is None else round(value, 3)


class StepModel(BaseIOSchema):
    """One step of a task, with the tool calls that it needs and their results."""

    title: str = Field(description="A short name for the step")
    description: str = Field(description="What the step does")
    reason: Reason | None = Field(default=None, description="Why this answer was given")
    action_requests: list[ActionRequestModel] = Field(default_factory=list, description="The tools to call, if any")
    action_required: bool = Field(default=False, description="Whether the tools in action_requests must be called")
    action_responses: list[ActionResponseModel] = Field(
        default_factory=list, description="The results of the tool calls, which the program fills in"
    )
