"""Texts, numbers and dates, which need no library to check them. Free text is never changed."""

import re
import unicodedata
from collections import Counter
from datetime import date, time
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from atomic_schemas.display import excerpt

_ISO_DATE = re.compile(r"\d{4}-\d{2}-\d{2}", re.ASCII)
# Control and format characters: a zero-width space or a byte order mark is not white space, yet shows nothing.
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf"})


def _check_not_blank(text: str) -> str:
    for char in text:
        if not char.isspace() and unicodedata.category(char) not in _INVISIBLE_CATEGORIES:
            return text
    raise ValueError("must not be blank")


def _check_unique(tags: list[str]) -> list[str]:
    if repeated := [tag for tag, count in Counter(tags).items() if count > 1]:
        raise ValueError(f"list each tag once; repeated: {', '.join(map(excerpt, repeated))}")
    return tags


NonBlankText = Annotated[str, Field(min_length=1), AfterValidator(_check_not_blank)]
"""Text with at least one visible character. White space around it is kept."""

UniqueTags = Annotated[
    list[NonBlankText], Field(json_schema_extra={"uniqueItems": True}), AfterValidator(_check_unique)
]
"""A list of non-blank strings, in the order given, of which no two are equal."""

Confidence = Annotated[float, Field(ge=0, le=1)]
"""A number from 0 to 1, both included."""


def _read_date(value: object) -> object:
    if isinstance(value, date):
        return value
    if not isinstance(value, str) or not _ISO_DATE.match(value):
        raise ValueError("must be a full date written as YYYY-MM-DD")
    if not _ISO_DATE.fullmatch(value):
        return value  # Something follows the day; Pydantic takes it only if it is the time of midnight.
    # Strict validation rejects a string that has passed through a before-validator, so hand on a date.
    return date.fromisoformat(value)


# An after-validator would come too late: by then 0 or "86400" has been read as a Unix timestamp, even in strict mode.
CalendarDate = Annotated[date, BeforeValidator(_read_date)]
"""A ``date`` that was given as a date or as YYYY-MM-DD, never as a number."""

ClockTime = Annotated[time, GetPydanticSchema(lambda _type, _handler: core_schema.time_schema(tz_constraint="naive"))]
"""A time of day with no offset from UTC, for a schema that gives the time zone in a field of its own."""
