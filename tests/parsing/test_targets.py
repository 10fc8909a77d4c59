import dataclasses
import datetime as dt
import gc
import weakref
from collections import deque
from decimal import Decimal
from enum import Flag
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict
from uuid import UUID

import pytest
from pydantic import BaseModel, ConfigDict, Field, RootModel, SecretStr, WithJsonSchema, create_model
from pydantic.json_schema import SkipJsonSchema

from atomic_schemas import DefinitionError, parse, try_parse
from tests.corpus.schemas import Priority


@dataclasses.dataclass
class Point:
    x_pos: int
    tags: list[str] = dataclasses.field(default_factory=list)


class Row(TypedDict):
    row_id: int
    note: NotRequired[str]


class Pair(NamedTuple):
    left: int
    right: str = ""


class Box[T](BaseModel):
    content: T


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)
    day: dt.date
    size: tuple[int, int]
    level: Priority
    price: Decimal


class Access(Flag):
    READ = 1
    WRITE = 2


class Hidden(BaseModel):
    secret_id: SkipJsonSchema[int] = 0
    size: Annotated[int, WithJsonSchema({"type": "string"})] = 0


type Nested = int | list[Nested]


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("{xPos: '1', tags: null}", Point, Point(1)),
        ("{rowId: '1', note: null}", Row, {"row_id": 1}),
        ("['1', 2,]", Pair, Pair(1, "2")),
        ("{left: 1}", Pair, Pair(1)),
        ("{Content: {xPos: 1}}", Box[Point], Box[Point](content=Point(1))),
        ("['1', [2, ['3']]]", Nested, [1, [2, [3]]]),
        ("['1', 2]", RootModel[list[int]], RootModel[list[int]]([1, 2])),
        ("['1', 2]", frozenset[int], frozenset({1, 2})),
        ("['1', 2]", deque[int], deque([1, 2])),
        ("['1', 2]", tuple[int, ...], (1, 2)),
        ("{'HIGH': '1'}", dict[Priority, int], {Priority.HIGH: 1}),
        ("['a/b']", list[Path], [Path("a/b")]),
        (f"['{UUID(int=1)}']", list[UUID], [UUID(int=1)]),
        ("[90, 'PT1M']", list[dt.timedelta], [dt.timedelta(seconds=90), dt.timedelta(minutes=1)]),
        ("[3,]", list[Access], [Access.READ | Access.WRITE]),
        ("{secret_id: 1, size: 2}", Hidden, Hidden(secret_id=1, size=2)),
        ("Here: {'a': [1.5, None]}", Any, {"a": [1.5, None]}),
        ("['1']", Annotated[list[int], Field(min_length=1), {"not": "hashable"}], [1]),
        (
            "{day: 'May 1, 2026', size: ['1', 2], level: 'LOW', price: 1.10}",
            Strict,
            Strict(day=dt.date(2026, 5, 1), size=(1, 2), level=Priority.LOW, price=Decimal("1.10")),
        ),
    ],
)
def test_any_type_that_pydantic_validates(text, target, expected):
    assert parse(text, target) == expected


def test_a_type_that_pydantic_rejects_is_the_programmers_error():
    class Unknown:
        pass

    with pytest.raises(DefinitionError, match="cannot validate Unknown"):
        parse("1", Unknown)


def test_a_function_is_no_target_and_is_not_called():
    calls = []

    def record(a: int):
        calls.append(a)

    for function in (parse, try_parse):
        with pytest.raises(DefinitionError, match="must be a type"):
            function('{"a": 1}', record)
    assert calls == []


def test_a_secret_in_decoded_data_is_not_masked():
    assert parse([SecretStr("s3")], list[SecretStr])[0].get_secret_value() == "s3"


def test_a_class_made_at_run_time_can_be_collected():
    target = create_model("Passing", level=(Priority, ...), others=(list["Passing"], []))  # noqa: F821
    assert parse("{Level: 'low', others: [{level: high}]}", target).others[0].level is Priority.HIGH
    reference = weakref.ref(target)
    del target
    gc.collect()
    assert reference() is None
