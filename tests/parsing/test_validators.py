"""The user's own validators: they see raw values first, always run, and their bugs are not hidden."""

import datetime as dt
from decimal import Decimal
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    create_model,
    field_validator,
    model_validator,
)

from atomic_schemas import DefinitionError, parse, try_parse
from tests.parsing.table import INVALID, field_value, recovers, refuses

unchanged = BeforeValidator(lambda value: value)


@pytest.mark.parametrize(
    ("annotation", "written", "expected"),
    [
        (Annotated[list[str], BeforeValidator(lambda text: text.split("|"))], '"a|b"', ["a", "b"]),
        (Annotated[float, BeforeValidator(lambda text: text.rstrip("%"))], '"85%"', 85),
        (Annotated[int, BeforeValidator(lambda value: -1 if value is None else value)], "null", -1),
        (Annotated[int, unchanged], '"1,234"', 1234),
        (Annotated[dt.date, unchanged], '"2026-05-01"', dt.date(2026, 5, 1)),
        (Annotated[dt.date, unchanged], '"May 1, 2026"', dt.date(2026, 5, 1)),
        (Annotated[int, unchanged], "true", INVALID),
        (Annotated[float, unchanged], '"NaN"', INVALID),
        (Annotated[dt.datetime, unchanged], '"2026"', INVALID),
    ],
)
def test_the_raw_value_is_offered_first_and_repaired_if_declined(annotation, written, expected):
    assert field_value(annotation, written) == expected


class Legacy(BaseModel):
    id: UUID = Field(default_factory=uuid4)
    user_name: str
    city: str = ""
    page_size: int = 10

    @model_validator(mode="before")
    @classmethod
    def accept_town(cls, data):
        return {**data, "city": data["town"]} if "town" in data else data


def test_a_key_that_a_validator_reads_is_kept_and_the_others_are_repaired():
    result = try_parse('{"userName": "a", "town": "Oslo", "pageSize": "1,000", "note": "fine"}', Legacy)
    assert result.value.model_dump(exclude={"id"}) == {"user_name": "a", "city": "Oslo", "page_size": 1000}
    assert {(repair.kind, *repair.path) for repair in result.repairs} == {
        ("renamed_key", "user_name"),
        ("renamed_key", "page_size"),
        ("number", "page_size"),
        ("dropped_key", "note"),
    }


def test_a_validator_does_not_hide_a_lost_key_or_a_wrapper():
    refuses('{"user_name": "a", "size": 5}', Legacy, "ambiguous")
    assert parse('{"result": {"user_name": "a", "town": "Oslo"}}', Legacy).city == "Oslo"


def test_a_validator_sees_the_context():
    target = Annotated[int, AfterValidator(lambda value, info: value * info.context["by"])]
    assert parse("2", target, context={"by": 3}) == parse("Answer: 2", target, context={"by": 3}) == 6


@pytest.mark.parametrize("text", ['{"n": 1}', "{n: 1}"])
@pytest.mark.parametrize("bug", [KeyError, TypeError, RecursionError])
def test_a_bug_in_a_validator_is_not_hidden(text, bug):
    class Buggy(BaseModel):
        n: int

        @field_validator("n")
        @classmethod
        def fail(cls, value):
            raise bug("mine")

    with pytest.raises(bug, match="mine"):
        try_parse(text, Buggy)


def german(value):
    return value.replace(".", "").replace(",", ".") if isinstance(value, str) else value


@pytest.mark.parametrize(
    ("annotation", "function", "written", "expected"),
    [
        (Decimal, german, "12.5", "12.5"),
        (Decimal, german, "12.00", "12.0"),
        (Decimal, german, '"1.190,50"', "1190.50"),
        (Decimal, german, '"12,50 €"', "ambiguous"),
        (Decimal, abs, "-1.50", "1.5"),
        (Decimal, lambda value: value, "1.50", "1.50"),
        (Decimal, lambda value: value, '"12,50 €"', "12.50"),
        (Decimal, lambda value: value, "0.12345678901234567890123", "0.12345678901234567890123"),
        (int, lambda value: round(value * 100), "12.50", "1250"),
        (int, lambda value: -1 if value is True else value, "true", "-1"),
        (dt.datetime, lambda text: dt.datetime.strptime(text, "%Y%d%m"), '"20250304"', "2025-04-03 00:00:00"),
        (tuple[int, int], lambda items: items[:2], "[1, 2, 3]", "(1, 2)"),
        (dict[int, int], lambda items: {key[1:]: item for key, item in items.items()}, '{"q1": 2}', "{1: 2}"),
    ],
)
def test_a_validator_gets_what_pydantic_would_give_it(annotation, function, written, expected):
    assert str(field_value(Annotated[annotation, BeforeValidator(function)], written)) == expected


def test_a_validator_inside_an_optional_sees_a_blank_first():
    assert (
        field_value(Annotated[int, BeforeValidator(lambda value: 0 if value == "N/A" else value)] | None, '"N/A"') == 0
    )
    assert field_value(Annotated[int, unchanged] | None, '"N/A"') is None


class Done(BaseModel):
    message: str


class Failed(BaseModel):
    message: str


def test_a_discriminator_sees_every_key():
    by_error = Discriminator(lambda data: "failed" if data.get("error") else "done")
    target = Annotated[Annotated[Done, Tag("done")] | Annotated[Failed, Tag("failed")], by_error]
    recovers('{"message": "a", "error": true}', target, Failed(message="a"))
    recovers('{"Message": "a", "mood": 1}', target, Done(message="a"), "renamed_key", "dropped_key")


def test_a_validator_that_rejects_a_raw_value_is_heard():
    def refuse(value):
        raise ValueError("Say who did it")

    assert "Say who did it" in try_parse('["done"]', list[Annotated[Done, BeforeValidator(refuse)]]).error.feedback()


def test_an_async_validator_is_a_mistake_in_the_definition():
    async def is_known(code):
        return code

    for validator in (AfterValidator(is_known), BeforeValidator(is_known)):
        with pytest.raises(DefinitionError, match="is_known is async"):
            try_parse('{"code": "Z9"}', create_model("Part", code=Annotated[str, validator]))
