"""``Annotated`` field types and cross-field rules, for use in any Pydantic model.

The types are plain assignments, not ``type`` statements, which Pydantic would move out into ``$defs``.
"""

from atomic_schemas.fields.confidence import Confidence
from atomic_schemas.fields.country import CountryCode
from atomic_schemas.fields.dates import CalendarDate
from atomic_schemas.fields.email import Email
from atomic_schemas.fields.rules import exactly_one_of, ordered, required_if
from atomic_schemas.fields.text import NonBlankText, UniqueTags
from atomic_schemas.fields.urls import ImageUrl, WebUrl

__all__ = [
    "CalendarDate",
    "Confidence",
    "CountryCode",
    "Email",
    "ImageUrl",
    "NonBlankText",
    "UniqueTags",
    "WebUrl",
    "exactly_one_of",
    "ordered",
    "required_if",
]
