"""What a model makes of a text: an analysis or a summary."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import Confidence, NonBlankText


class AnalysisOutputSchema(BaseIOSchema):
    """What an analysis found, and what to do about it."""

    findings: list[str] = Field(default_factory=list, description="What was found, one point per item")
    summary: NonBlankText = Field(description="The main conclusion, in a few sentences")
    confidence: Confidence = Field(description="How sure, from 0 (a guess) to 1 (certain)")
    recommendations: list[str] = Field(default_factory=list, description="What to do next, one action per item")


class SummarySchema(BaseIOSchema):
    """A short version of a longer text."""

    summary: NonBlankText = Field(description="What the text says, in brief, with nothing added")
    key_points: list[str] = Field(default_factory=list, description="The most important points, one per item")
