"""Generic wrappers around any other type."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.catalog.tools import ToolErrorSchema
from atomic_schemas.fields import NonBlankText, exactly_one_of
from atomic_schemas.fields.stated import OWN_WORDS

_Remark = Annotated[NonBlankText, OWN_WORDS]


class Page[T](BaseIOSchema):
    """One page of a longer list."""

    items: list[T] = Field(description="The items on this page")
    total: int | None = Field(default=None, ge=0, description="How many items all pages hold together, if known")
    next_cursor: str | None = Field(default=None, description="What to send to get the next page; null on the last")

    @model_validator(mode="after")
    def _check_total(self) -> Self:
        if self.total is not None and self.total < len(self.items):
            raise ValueError(f"total ({self.total}) must be at least the number of items here ({len(self.items)})")
        return self


class Result[T](BaseIOSchema):
    """The outcome of a task: either a value or an error, never both."""

    value: T | None = Field(default=None, description="What the task produced; null if it failed")
    error: ToolErrorSchema | None = Field(default=None, description="Why the task failed; null if it succeeded")

    # Not exactly_one_of, since empty text is a task's result like any other.
    @model_validator(mode="after")
    def _check_outcome(self) -> Self:
        if (self.value is None) == (self.error is None):
            raise ValueError("give exactly one of value, error and leave the other null")
        return self

    @property
    def ok(self) -> bool:
        """Whether there is a value, and so no error."""
        return self.error is None

    def unwrap(self) -> T:
        """Return the value.

        Raises:
            ValueError: with the error's text, if the task failed.
        """
        if self.value is None:
            raise ValueError(self.error.error if self.error else "the result has no value")
        return self.value


class Reasoned[T](BaseIOSchema):
    """An answer, after the grounds for it."""

    # It asks for grounds and not for thoughts, which Anthropic's models may refuse to hand over.
    reasoning: _Remark = Field(description="The facts that decide the answer, in a few sentences")
    answer: T = Field(description="The answer that follows from them")


class MaybeAnswer[T](BaseIOSchema):
    """An answer, or the reason that there is none, or a question back. Never guess."""

    answer: T | None = Field(default=None, description="The answer, if what you were given is enough for it")
    abstention: _Remark | None = Field(default=None, description="Why you cannot answer, if asking would not help")
    question: _Remark | None = Field(default=None, description="What the user must tell you before you can answer")

    _one_outcome = exactly_one_of("answer", "abstention", "question")
