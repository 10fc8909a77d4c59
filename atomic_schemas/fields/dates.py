"""Calendar dates."""

import re
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator

_ISO_DATE = re.compile(r"\d{4}-\d{2}-\d{2}", re.ASCII)


def _read_date(value: object) -> object:
    if isinstance(value, date):
        return value
    if not isinstance(value, str) or not _ISO_DATE.match(value):
        raise ValueError("must be a full date written as YYYY-MM-DD")
    if not _ISO_DATE.fullmatch(value):
        return value  # Something follows the day; Pydantic takes it only if it is the time of midnight.
    # Strict validation rejects a string that has passed through a before-validator, so hand on a date.
    try:
        return date.fromisoformat(value)
    except ValueError as error:
        raise ValueError(f"{value} is not a date in the calendar: {error}") from None


# An after-validator would come too late: by then 0 or "86400" has been read as a Unix timestamp, even in strict mode.
CalendarDate = Annotated[date, BeforeValidator(_read_date)]
"""A ``date`` that was given as a date or as YYYY-MM-DD, never as a number."""
