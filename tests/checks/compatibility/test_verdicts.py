"""Types without the user's code, pair by pair."""

import enum
import json
import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NotRequired
from uuid import UUID

import pytest
from pydantic import (
    UUID4,
    AliasChoices,
    AliasPath,
    AnyUrl,
    AwareDatetime,
    Base64Bytes,
    BaseModel,
    ConfigDict,
    EmailStr,
    Field,
    FiniteFloat,
    HttpUrl,
    RootModel,
    StrictInt,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    computed_field,
    create_model,
)
from typing_extensions import TypedDict

from atomic_schemas import DefinitionError, check_compatible
from tests.checks.compatibility.versions import from_pydantic_2_14


def model(config=None, **fields):
    return create_model("Sample", __config__=ConfigDict(**config or {}), **fields)


def limited(base, **limits):
    return Annotated[base, Field(**limits)]


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: int
    y: int = 0


class Loose(TypedDict):
    a: NotRequired[int]


@dataclass
class Plain:
    a: int


class Computed(BaseModel):
    a: int

    @computed_field
    def double(self) -> int:
        return self.a * 2


class IntTree(BaseModel):
    value: int
    children: list["IntTree"] = []


class FloatTree(BaseModel):
    value: float
    children: list["FloatTree"] = []


type IntNest = int | list[IntNest]
type FloatNest = float | list[FloatNest]

Cat, Dog, Eel = (model(kind=(Literal[tag], tag), size=int) for tag in ("cat", "dog", "eel"))
Pet, Animal = limited(Cat | Dog, discriminator="kind"), limited(Cat | Dog | Eel, discriminator="kind")
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
FORBID, ALLOW = {"extra": "forbid"}, {"extra": "allow"}

# The first of each pair fits the second, and not the other way round.
NARROWER = [
    (int, float),
    (bool, int),
    (int, int | None),
    (int, Any),
    (limited(int, gt=0), limited(float, ge=1)),
    (limited(float, gt=0), limited(float, ge=0)),
    (limited(int, multiple_of=4), limited(int, multiple_of=2)),
    (limited(int, ge=1, le=3), Literal[1, 2, 3, 4]),
    (limited(float, ge=0, le=1), FiniteFloat),
    (FiniteFloat, float),
    (limited(Decimal, max_digits=4, decimal_places=1), limited(Decimal, max_digits=6, decimal_places=2)),
    (Decimal, str),
    (limited(str, min_length=2, max_length=3), limited(str, min_length=1, max_length=4)),
    (Trimmed, limited(str, min_length=1)),
    (limited(str, pattern=r"^[A-Z]{3}-\d+$"), str),
    (limited(str, pattern="^a+$"), limited(str, min_length=0)),
    (date, str),
    (date, datetime),
    (AwareDatetime, datetime),
    (limited(date, gt=date(2020, 1, 1)), limited(date, ge=date(2019, 1, 1))),
    (limited(timedelta, le=timedelta(hours=1)), limited(timedelta, le=timedelta(days=1))),
    (UUID4, UUID),
    (UUID, limited(str, max_length=36)),
    (HttpUrl, AnyUrl),
    (HttpUrl, str),
    (EmailStr, str),
    (IPv4Address, str),
    (Colour, Literal["red", "blue", "green"]),
    (Literal["red"], Colour),
    (model(a=Literal["red"]), model({"use_enum_values": True}, a=Colour)),
    (Literal["red"], limited(str, pattern="^r")),
    (Access, float),
    (limited(list[int], min_length=2), limited(Sequence[int], min_length=1)),
    (limited(set[int], min_length=2), limited(list[int], min_length=1)),
    *from_pydantic_2_14((set[bool], limited(deque[bool], max_length=2) | None)),
    (tuple[int, int], list[int]),
    *from_pydantic_2_14((Point, tuple[float, ...])),
    (dict[int, int], Mapping[str, int]),
    (dict[Colour, int], dict[str, int]),
    (model(a=int), dict[str, int]),
    (model(a=int), Loose),
    (Plain, model(a=float)),
    (RootModel[list[int]], list[float]),
    (model(a=int, b=int), model(a=int)),
    (model(a=(int, 1)), model(a=float)),
    (model(FORBID, a=int), model(ALLOW, a=int)),
    (model(b=int), model(a=limited(float, alias="b"))),
    (model({"str_max_length": 3}, a=str), model(a=limited(str, max_length=4))),
    (Computed, model(double=int)),
    (IntTree, FloatTree),
    (IntNest, FloatNest),
    (Pet, Animal),
    (model(kind=Literal["cat", "dog"], size=int), Animal),
    (model(ok=(bool, True)), model(ok=Literal[True]) | model(ok=Literal[False]) | None),
]
REFUSED = [
    (model(a=(int, None)), model(a=int), ("a",)),
    (model(a=(list[int], Field(default_factory=list, min_length=1))), model(a=limited(list, min_length=1)), ("a",)),
    (model(a=limited(int, serialization_alias="b")), model(a=int), ("a",)),
    (model(a=limited(int, exclude=True)), model(a=int), ("a",)),
    (model(a=limited(int, exclude_if=lambda a: a == 0)), model(a=int), ("a",)),
    (model(a=int, b=int), model(FORBID, a=limited(int, validation_alias=AliasChoices("a", "b"))), ("b",)),
    (model(a=int, b=str), model(a=limited(int, validation_alias=AliasChoices("b", "a"))), ("b",)),
    (model(a=int), model(a=limited(int, validation_alias=AliasPath("x", 0))), ()),
    (model(ALLOW, a=int), model(a=int, b=(int, 0)), ("b",)),
    (model(a=str), model({"str_max_length": 3}, a=str), ("a",)),
    (Computed, model(FORBID, a=int), ("double",)),
    (model(size=int), Pet, ()),
    (Eel, Pet, ()),
    (model(a=list[model(b=int | None)]), model(a=list[model(b=int)]), ("a", 0, "b")),
    (dict[str, str], dict[str, int], ("*",)),
    (dict[Literal["a"], int], dict[int, int], ("*",)),
    (limited(list[int], min_length=2), limited(set[int], min_length=2), ()),
    (list[list[int]], set[Any], ()),
    (list[int | str], list[int] | list[str], ()),
    (limited(int, json_schema_extra={"minimum": 0}), limited(int, ge=0), ()),
    (Annotated[str, WithJsonSchema({"type": "integer"})], int, ()),
    (limited(str, pattern=re.compile("^a$", re.IGNORECASE)), limited(str, min_length=2), ()),
    (limited(Decimal, gt=0), limited(float, gt=0), ()),
    (limited(int, gt=2**53), limited(float, gt=2**53), ()),
    (Access, Literal[1, 2], ()),
    (bool, StrictInt, ()),
    (dict[bool | int, int], dict[int, int], ("*",)),
    (model(a=(HttpUrl, None)), model(a=str), ("a",)),
    (model({"ser_json_timedelta": "float"}, a=timedelta), model(a=str), ("a",)),
    (Literal["red"], Literal[Colour.RED], ()),
]


def assert_refused(producer, consumer):
    result = check_compatible(producer, consumer)
    assert result.verdict == "no", result
    with pytest.raises(ValidationError):
        TypeAdapter(consumer).validate_json(json.dumps(result.witness))
    return result


@pytest.mark.parametrize(("narrow", "wide"), NARROWER)
def test_a_narrower_type_fits_a_wider_one_only(narrow, wide):
    assert check_compatible(narrow, wide).verdict == "yes"
    assert_refused(wide, narrow)


@pytest.mark.parametrize(("producer", "consumer", "path"), REFUSED)
def test_a_refusal_is_found_at_its_place(producer, consumer, path):
    assert [finding.path for finding in assert_refused(producer, consumer).findings] == [path]


@pytest.mark.parametrize(
    "target",
    [
        Path,
        IPv4Address,
        HttpUrl,
        EmailStr,
        bytes,
        Base64Bytes,
        re.Pattern,
        Counter[str],
        *from_pydantic_2_14(Point),
        Access,
        Pet,
        IntNest,
        complex,
    ],
)
def test_a_type_fits_itself_inside_another_model(target):
    assert check_compatible(model(a=target), model(a=target)).verdict == "yes"


def test_a_failed_assumption_about_a_recursive_pair_proves_nothing():
    class Wide(BaseModel):
        child: "WideChild | None"
        size: float

    class WideChild(BaseModel):
        parent: Wide

    class Narrow(BaseModel):
        child: "NarrowChild | None"
        size: int

    class NarrowChild(BaseModel):
        parent: Narrow

    for each in (Wide, Narrow):
        each.model_rebuild()
    assert_refused(model(a=Wide, b=WideChild), model(a=Narrow | dict, b=NarrowChild))


def test_models_that_all_hold_each_other():
    def web(size):
        links = {f"to_{at}": (f"Node{at} | None", None) for at in range(9)}
        nodes = {f"Node{at}": create_model(f"Node{at}", size=size if at == 8 else int, **links) for at in range(9)}
        nodes["Node0"].model_rebuild(_types_namespace=nodes)
        return nodes["Node0"]

    assert check_compatible(web(int), web(float)).verdict == "yes"
    assert_refused(web(float), web(int))


def test_different_patterns_are_unknown_unless_a_sample_tells_them_apart():
    letters, words = limited(str, pattern="^[a-z]+$"), limited(str, pattern=r"^\w+$")
    result = check_compatible(letters, words)
    assert result.verdict == "unknown"
    assert r"pattern ^\w+$" in result.findings[0].message
    assert_refused(words, letters)


@pytest.mark.parametrize(
    ("producer", "consumer"),
    [
        (tuple[bool, int], tuple[Literal[True], float] | tuple[Literal[False], int]),
        (limited(int, ge=-500), limited(int, lt=0) | limited(int, ge=0)),
    ],
)
def test_a_pair_with_neither_proof_nor_witness_is_unknown(producer, consumer):
    assert check_compatible(producer, consumer).verdict == "unknown"


def test_every_finding_is_reported_in_words():
    result = check_compatible(model(score=limited(int, le=100), txt=str), model(score=limited(int, le=10), text=str))
    assert str(result).splitlines() == [
        "no",
        "- rejected: score: the consumer requires <= 10, but the producer gives int (<= 100)",
        "- rejected: text: the consumer requires this field, but the producer never gives it in Sample; "
        "if txt is meant, rename it",
        'witness: {"score": 11, "txt": "a"}',
    ]


def test_a_key_stays_text_in_a_finding():
    result = check_compatible(model(), model(a=limited(int, alias="\x1b[2J\n")))
    assert all(line.isprintable() for line in str(result).split("\n"))
    assert len(str(result).split("\n")) == 3


@pytest.mark.parametrize(
    ("producer", "consumer", "paths"),
    [
        (model(results=list[str]), model(documents=(list[str], [])), [("results",)]),
        (model(a=list[model(n=int)]), model(a=list[model(max_n=(int, 5))]), [("a", 0, "n")]),
        (model(a=limited(int, exclude=True)), model(a=(int, 0)), [("a",)]),
        (model(a=int, b=int), model(a=int), []),
        (model(a=int), model(a=int, b=(int, 0)), []),
        (model(size=int, note=str), Cat, []),
    ],
)
def test_silent_loss(producer, consumer, paths):
    result = check_compatible(producer, consumer)
    assert (result.verdict, bool(result)) == ("yes", not paths)
    assert [(finding.kind, finding.path) for finding in result.findings] == [("loss", path) for path in paths]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (Plain(1), "consumer must be a type, not a value of type Plain"),
        ("int", "type str"),
        (len, "must be a type"),
        (type("Odd", (), {}), "cannot validate Odd"),
    ],
)
def test_what_is_not_a_type_is_a_definition_error(target, cause):
    with pytest.raises(DefinitionError, match=cause):
        check_compatible(int, target)
