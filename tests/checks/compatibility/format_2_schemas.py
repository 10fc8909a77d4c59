"""Schemas with every kind of fingerprint. `format-2.json` is their snapshot, and is never rewritten."""

import enum
import logging
import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, ClassVar

from annotated_types import Predicate
from pydantic import (
    AfterValidator,
    AliasPath,
    BaseModel,
    BeforeValidator,
    Field,
    HttpUrl,
    Json,
    OnErrorOmit,
    SecretStr,
    computed_field,
    field_serializer,
    field_validator,
)

from atomic_schemas import NonBlankText, ordered

# The snapshot's digests cover this name and this path.
LOG = logging.getLogger("tests.compatibility.format_2_schemas")
HERE = Path(__file__).parents[2] / "compatibility"
COLOURS = {"red", "green", "blue", ("light", "grey")}
CODE = re.compile(r"[a-z]+", re.IGNORECASE)


@dataclass(frozen=True)
class Limits:
    price: Decimal = Decimal("9.50")
    since: date = date(2020, 1, 1)
    span: timedelta = timedelta(days=3)

    def allow(self, price):
        return price <= self.price


LIMITS = Limits()


class Size(enum.IntEnum):
    SMALL = 1
    LARGE = 2

    @classmethod
    def _missing_(cls, value):
        return cls.SMALL


@lru_cache
def is_known(colour):
    return any(colour == each for each in COLOURS) or (HERE / colour).exists()


def check_colour(colour, *, width):
    if not is_known(colour) and not CODE.fullmatch(colour):
        LOG.info("refused")
        raise ValueError(f"{colour!r:>{width}} is no colour")
    return colour


class Inner(BaseModel):
    count: int = Field(description="How many")


class Order(BaseModel, coerce_numbers_to_str=True):
    LONGEST: ClassVar[int] = 8

    colour: Annotated[str, AfterValidator(partial(check_colour, width=9))]
    word: Annotated[str, BeforeValidator(lambda text: text or "a"), AfterValidator(lambda text: text.strip())]
    lower: Annotated[str, Predicate(str.islower)]
    inner: Json[list[Inner]]
    sizes: list[OnErrorOmit[Size]] = Field(default_factory=lambda: [Size.LARGE])
    either: int | str = Field(union_mode="left_to_right", validation_alias=AliasPath("pair", 0))
    note: NonBlankText
    link: HttpUrl
    secret: SecretStr
    low: int
    high: int

    _in_order = ordered("low", "high")

    @field_validator("high")
    @classmethod
    def _affordable(cls, high, info):
        if not LIMITS.allow(high) or len(info.data["word"]) > cls.LONGEST:
            raise ValueError("too much")
        return high

    @field_serializer("low")
    def _as_text(self, low) -> str:
        return str(low)

    @computed_field
    def width(self) -> int:
        return self.high - self.low
