"""Spans of days."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import CalendarDate, ordered


class DateRangeSchema(BaseIOSchema):
    """A span of days that includes its first and its last."""

    start: CalendarDate = Field(description="First day, as YYYY-MM-DD")
    end: CalendarDate = Field(description="Last day, as YYYY-MM-DD; the same as start or later")

    _start_not_after_end = ordered("start", "end")
