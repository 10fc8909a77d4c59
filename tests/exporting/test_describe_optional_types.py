from pydantic import BaseModel, Field

from atomic_schemas import PhoneNumber, Sourced, describe, export_schema


class Advert(BaseModel):
    phone: PhoneNumber | None = None
    mobile: Sourced[PhoneNumber | None] = None
    fax: PhoneNumber | None = Field(None, description="Rarely given")
    either: PhoneNumber | int | None = None


def test_an_optional_field_keeps_the_description_of_its_type():
    described = [line.partition("?")[0] for line in describe(Advert).splitlines() if "calling code" in line]
    assert described == ["phone", "mobile"]
    assert "calling code" in str(export_schema(Advert, "openai"))
