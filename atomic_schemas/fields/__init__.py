"""``Annotated`` field types and cross-field rules, for use in any Pydantic model.

The types are plain assignments, not ``type`` statements, which Pydantic would move out into ``$defs``.
"""

# ruff: noqa: F401
# mypy: implicit-reexport

from atomic_schemas.fields.contact import Email, PhoneNumber
from atomic_schemas.fields.country import CountryCode
from atomic_schemas.fields.finance import CurrencyCode, Iban, VatNumber
from atomic_schemas.fields.plain import CalendarDate, Confidence, NonBlankText, UniqueTags
from atomic_schemas.fields.regional import LanguageCode, TimeZoneName
from atomic_schemas.fields.rules import (
    at_least_one_of,
    exactly_one_of,
    ordered,
    product_of,
    refers_to,
    required_if,
    sum_of,
    unique_by,
)
from atomic_schemas.fields.urls import ImageUrl, WebUrl
