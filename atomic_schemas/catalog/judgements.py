"""A choice among fixed options: labels, a sentiment, yes or no, or a score.

The grounds come before each verdict, so that a model writes them first and judges by them.
"""

from enum import EnumType
from statistics import fmean
from typing import Annotated, Any, Generic, Literal, Self, get_args, get_origin

from pydantic import Field, model_validator
from pydantic_core import to_json
from typing_extensions import TypeVar

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import Confidence, NonBlankText, unique_by
from atomic_schemas.fields.stated import OWN_WORDS

# The default makes a bare Classification take any string, not any value. Python 3.12 has no syntax for it.
LabelT = TypeVar("LabelT", default=str)
CriterionT = TypeVar("CriterionT", default=str)

_Explanation = Annotated[str | None, OWN_WORDS]
_Confidence = Annotated[Confidence, OWN_WORDS]


class Classification(BaseIOSchema, Generic[LabelT]):
    """The label that best fits the input."""

    explanation: _Explanation = Field(default=None, description="One sentence on what in the input decides the label")
    label: LabelT = Field(description="The one label that fits best")
    confidence: _Confidence = Field(description="How sure the label is, from 0 (a guess) to 1 (certain)")


class MultiLabelClassification(BaseIOSchema, Generic[LabelT]):
    """All the labels that fit the input."""

    explanation: _Explanation = Field(default=None, description="One sentence on what in the input decides the labels")
    labels: list[LabelT] = Field(description="Each label that fits, once; empty if none does")
    confidence: _Confidence = Field(description="How sure the labels are, from 0 (a guess) to 1 (certain)")


class SentimentSchema(BaseIOSchema):
    """The feeling that a text expresses."""

    sentiment: Literal["positive", "negative", "neutral", "mixed"] = Field(
        description="The overall feeling; mixed if both good and bad"
    )
    confidence: _Confidence = Field(description="How sure, from 0 (a guess) to 1 (certain)")


class DecisionSchema(BaseIOSchema):
    """A yes or no decision, with the reasons for it."""

    reasons: list[NonBlankText] = Field(min_length=1, description="The main reasons, one short sentence each")
    decision: bool = Field(description="True for yes, false for no")
    confidence: _Confidence = Field(description="How sure the decision is, from 0 (a guess) to 1 (certain)")


class CritiqueSchema(BaseIOSchema):
    """A review of a draft, for its writer to revise by."""

    assessment: NonBlankText = Field(description="How well the draft does its task, in a few sentences")
    required_changes: list[NonBlankText] = Field(description="Each thing that must change, and how; empty if nothing")
    approved: bool = Field(description="True if no change is required, and otherwise false")

    @model_validator(mode="after")
    def _check_verdict(self) -> Self:
        if self.approved == bool(self.required_changes):
            raise ValueError("either approve the draft and leave required_changes empty, or list them and do not")
        return self


class CriterionScore(BaseIOSchema, Generic[CriterionT]):
    """How well a piece of work meets one criterion."""

    criterion: CriterionT = Field(description="The criterion, named as the rubric names it")
    evidence: NonBlankText = Field(description="What in the work bears on this criterion, in a sentence or two")
    score: int = Field(ge=1, le=5, description="From 1 (fails it) to 5 (meets it fully)")


class Evaluation(BaseIOSchema, Generic[CriterionT]):
    """A judge's scores for a piece of work, against a rubric."""

    scores: list[CriterionScore[CriterionT]] = Field(min_length=1, description="One for every criterion of the rubric")
    summary: NonBlankText = Field(description="The overall verdict, and what would improve the work most")

    _scored_once = unique_by("scores", "criterion")

    @model_validator(mode="after")
    def _check_all_scored(self) -> Self:
        [item] = get_args(type(self).model_fields["scores"].annotation)
        scored = [each.criterion for each in self.scores]
        if missing := [each for each in _choices_of(item.model_fields["criterion"].annotation) if each not in scored]:
            raise ValueError(f"score every criterion; missing: {', '.join(to_json(each).decode() for each in missing)}")
        return self

    @property
    def mean(self) -> float:
        """The mean of the scores, which the model is not asked to work out."""
        return fmean(each.score for each in self.scores)


def _choices_of(annotation: Any) -> tuple[object, ...]:
    annotation = getattr(annotation, "__value__", annotation)  # What a type statement stands for.
    if isinstance(annotation, EnumType):
        return tuple(annotation)
    return get_args(annotation) if get_origin(annotation) is Literal else ()
