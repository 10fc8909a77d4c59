"""People, and where to reach them."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import CountryCode, Email, NonBlankText


class AddressSchema(BaseIOSchema):
    """A postal address."""

    street: NonBlankText = Field(description="Street and building number")
    city: NonBlankText = Field(description="City, town or village")
    country: CountryCode = Field(description="Two-letter ISO 3166-1 code")


class PersonSchema(BaseIOSchema):
    """A person and their postal address."""

    name: NonBlankText = Field(description="The person's full name")
    address: AddressSchema = Field(description="Where the person receives post")


class EmailSchema(BaseIOSchema):
    """One email address."""

    email: Email = Field(description="The address alone, without a name or angle brackets")
