"""Schemas that use every part of the snapshot format. `format-1.json` is their snapshot, and is never rewritten."""

import math
import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, NotRequired
from uuid import UUID, uuid4

from pydantic import (
    UUID4,
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    PastDate,
    PlainSerializer,
    RootModel,
    SecretStr,
    StringConstraints,
    computed_field,
)
from typing_extensions import TypedDict

type Nest = int | list[Nest]


def check_even(number):
    if number % 2:
        raise ValueError("must be even")
    return number


class Note(TypedDict):
    text: NotRequired[str]


class Cat(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["cat"] = "cat"


class Dog(BaseModel):
    model_config = ConfigDict(extra="allow")
    kind: Literal["dog"]


class Scores(RootModel[Annotated[dict[str, float], Field(min_length=1, max_length=9)]]):
    pass


class Everything(BaseModel):
    count: int = Field(gt=0, le=10, multiple_of=2, strict=True, validation_alias=AliasChoices("n", "count"))
    ratio: float = Field(default=math.inf, ge=0, lt=math.inf)
    price: Decimal = Field(default=Decimal("1.50"), max_digits=5, decimal_places=2, ge=Decimal("0.1"))
    code: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=8)]
    word: str = Field(pattern=re.compile("^é+$", re.IGNORECASE), serialization_alias="Word")
    day: date = Field(default="2024-01-02", ge=date(2020, 1, 1), validate_default=True)
    born: PastDate
    seen: AwareDatetime | None = None
    key: UUID4
    ticket: UUID = Field(default_factory=uuid4, exclude=True)
    link: HttpUrl
    secret: SecretStr
    even: Annotated[int, BeforeValidator(int), AfterValidator(check_even), PlainSerializer(str, return_type=str)]
    tags: set[str] = Field(default={"b", "a"}, max_length=3)
    pair: tuple[bool, Any]
    pet: Cat | Dog = Field(discriminator="kind")
    nest: Nest
    note: Note

    @computed_field
    def double(self) -> int:
        return self.count * 2
