"""Validators and serializers: what is proven of them, and what is left unknown."""

import gc
import weakref
from typing import Annotated, Any

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    PlainSerializer,
    SecretStr,
    create_model,
    field_validator,
    model_serializer,
    model_validator,
)

from atomic_schemas import CalendarDate, Email, NonBlankText, Sourced, WebUrl, catalog, check_compatible, using_sources
from atomic_schemas.shapes import models_in
from tests.checks.compatibility.versions import from_pydantic_2_14


def model(**fields):
    return create_model("Sample", **fields)


def not_equal(unwanted):
    def check(value):
        if value == unwanted:
            raise ValueError(f"{unwanted} is not welcome")
        return value

    return AfterValidator(check)


def nudge(value):
    return value + 1000 * (value == 417)


class Parent(BaseModel):
    size: int

    @field_validator("size")
    @classmethod
    def _check(cls, size):
        if size == 417:
            raise ValueError("not that")
        return size


class Child(Parent):
    note: str


class Capped(BaseModel):
    size: int

    @classmethod
    def unwanted(cls):
        return 417

    @field_validator("size")
    @classmethod
    def _check(cls, size):
        if size == cls.unwanted():
            raise ValueError("not that")
        return size


class OtherwiseCapped(Capped):
    @classmethod
    def unwanted(cls):
        return 418


class Tampering(BaseModel):
    size: int = Field(le=500)

    @model_validator(mode="after")
    def _grow(self):
        self.size = nudge(self.size)
        return self


class Flattened(BaseModel):
    size: int

    @model_serializer
    def _write(self) -> str:
        return str(self.size)


class Holder(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)
    size: int
    lock: type("Lock", (), {})


Small = Annotated[int, Field(le=500)]
Rare = not_equal(417)
Split = Annotated[list[str], BeforeValidator(lambda text: text.split(","))]
FromTheFuture = GetPydanticSchema(lambda source, handler: {**handler(source), "prime": True})

CASES = [
    ("yes", Annotated[Small, Rare], Small),
    ("yes", Annotated[Small, Rare], Annotated[int, Rare] | None),
    ("yes", Annotated[int, not_equal(417)], Annotated[int, not_equal(417)]),
    ("yes", Annotated[int, AfterValidator(nudge)], float),
    ("yes", Annotated[NonBlankText, Field(max_length=5)], Annotated[NonBlankText, Field(max_length=6)]),
    ("yes", Child, Parent),
    ("yes", model(a=Tampering, b=int), model(a=Tampering)),
    ("yes", model(a=Email, b=CalendarDate, c=WebUrl), model(a=Email | None, b=CalendarDate, c=WebUrl)),
    ("yes", model(a=str), create_model("Lower", __config__=ConfigDict(str_to_lower=True), a=str)),
    ("yes", Flattened, str),
    ("yes", Annotated[int, PlainSerializer(str)], Any),
    ("yes", Holder, Holder),
    ("unknown", int, Annotated[int, Rare]),
    ("unknown", Annotated[int, not_equal(418)], Annotated[int, Rare]),
    ("unknown", Annotated[Small, AfterValidator(nudge)], Small),
    ("unknown", Annotated[int, Rare, AfterValidator(lambda value: value - (value == 418))], Annotated[int, Rare]),
    ("unknown", OtherwiseCapped, Capped),
    ("unknown", Tampering, model(size=Small)),
    ("unknown", Annotated[int, PlainSerializer(lambda value: None if value == 417 else value)], int),
    ("unknown", int, Annotated[int, FromTheFuture]),
    ("unknown", model(a=(Small, Field(default_factory=lambda: 1))), model(a=Small)),
    ("unknown", Holder, model(size=int)),
    ("no", int, Annotated[int, not_equal(0)]),
    ("no", str, NonBlankText),
    *from_pydantic_2_14(("no", model(a=(SecretStr, None)), model(a=str))),
    ("no", Annotated[str, AfterValidator(lambda text: text or None)], str),
    ("no", Annotated[Small, AfterValidator(lambda value: value * 2)], Small),
    ("no", model(a=(NonBlankText, " ")), model(a=NonBlankText)),
    ("no", Flattened, model(size=int)),
    ("no", Annotated[int, PlainSerializer(hex, return_type=str)], int),
    ("no", int, Annotated[int, AfterValidator(lambda value: 1 // value)]),
    ("no", model(a=Email, b=WebUrl, c=CalendarDate, d=str), model(d=int)),
    ("no", catalog.Result[str], catalog.Result[int]),
]


@pytest.mark.parametrize(("verdict", "producer", "consumer"), CASES)
def test_verdicts(verdict, producer, consumer):
    assert check_compatible(producer, consumer).verdict == verdict


def test_a_validator_that_cannot_read_its_own_output_is_not_presumed_to():
    assert check_compatible(model(a=Split), model(a=Split)).verdict != "yes"


def test_unknown_names_the_place_and_the_validator():
    (finding,) = check_compatible(model(size=int), Parent).findings
    assert (finding.kind, finding.path) == ("unknown", ("size",))
    assert "_check" in finding.message


def test_a_refusal_by_a_validator_quotes_it():
    (finding,) = check_compatible(int, Annotated[int, not_equal(0)]).findings
    assert finding.witness == 0
    assert finding.message.endswith("0 is not welcome")


def test_examples_help_to_find_a_witness():
    def check(code):
        assert code == "open sesame"
        return code

    Code = Annotated[str, AfterValidator(check)]
    assert check_compatible(model(code=Code, a=str), model(a=int)).verdict == "unknown"
    helped = model(code=Annotated[Code, Field(examples=["open sesame"])], a=str)
    assert check_compatible(helped, model(a=int)).witness == {"code": "open sesame", "a": "a"}


@pytest.mark.parametrize("taken", [SecretStr, str])
def test_a_secret_is_lost(taken):
    result = check_compatible(model(key=SecretStr), model(key=taken))
    assert [(finding.kind, finding.path) for finding in result.findings] == [("loss", ("key",))]


@pytest.mark.parametrize("schema", models_in(catalog).values())
def test_a_catalogue_schema_fits_itself_inside_other_models(schema):
    assert check_compatible(model(a=list[schema], b=int), model(a=list[schema] | None)).findings == ()


def test_a_check_keeps_no_class_alive():
    class Passing(BaseModel):
        size: int

        @model_validator(mode="after")
        def _check(self):
            assert __class__
            return self

    assert check_compatible(Passing, Parent).verdict == "unknown"
    reference = weakref.ref(Passing)
    del Passing
    gc.collect()
    assert reference() is None


def test_made_up_samples_are_not_held_to_the_sources():
    with using_sources("Nothing of the kind"):
        assert check_compatible(model(city=str), model(city=Sourced[str])).verdict == "unknown"
