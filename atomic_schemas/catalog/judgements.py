"""A choice among fixed options: a label, a sentiment, or yes or no."""

from typing import Generic, Literal

from pydantic import Field
from typing_extensions import TypeVar

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import Confidence, NonBlankText

# The default makes a bare Classification take any string, not any value. Python 3.12 has no syntax for it.
LabelT = TypeVar("LabelT", default=str)


class Classification(BaseIOSchema, Generic[LabelT]):
    """The label that best fits the input."""

    label: LabelT = Field(description="The one label that fits best")
    confidence: Confidence = Field(description="How sure the label is, from 0 (a guess) to 1 (certain)")
    explanation: str | None = Field(default=None, description="One sentence on what in the input supports the label")


class SentimentSchema(BaseIOSchema):
    """The feeling that a text expresses."""

    sentiment: Literal["positive", "negative", "neutral", "mixed"] = Field(
        description="The overall feeling; mixed if both good and bad"
    )
    confidence: Confidence = Field(description="How sure, from 0 (a guess) to 1 (certain)")


class DecisionSchema(BaseIOSchema):
    """A yes or no decision, with the reasons for it."""

    decision: bool = Field(description="True for yes, false for no")
    reasons: list[NonBlankText] = Field(min_length=1, description="The main reasons, one short sentence each")
    confidence: Confidence = Field(description="How sure the decision is, from 0 (a guess) to 1 (certain)")
