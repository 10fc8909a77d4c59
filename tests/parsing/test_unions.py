from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from atomic_schemas import from_json_schema, parse, try_parse
from tests.corpus.schemas import Message
from tests.parsing.table import recovers, refuses


class Web(BaseModel):
    tool: Literal["web"] = "web"
    query: str


class Wiki(BaseModel):
    tool: Literal["wiki"] = "wiki"
    query: str


class Sum(BaseModel):
    tool: Literal["sum"]
    numbers: list[int] = Field(min_length=1)


Plain = Web | Wiki | Sum
each_union = pytest.mark.parametrize("union", [Plain, Annotated[Plain, Field(discriminator="tool")]])


@each_union
def test_the_tag_decides(union):
    recovers('{"tool": "wiki", "query": "q"}', union, Wiki(query="q"))
    recovers('{"Tool": "WIKI", "query": "q"}', union, Wiki(query="q"), "renamed_key", "choice")
    recovers('{"result": {"tool": "wiki", "query": "q"}}', union, Wiki(query="q"), "unwrapped")


@each_union
def test_a_missing_tag_is_supplied_only_if_one_member_fits(union):
    recovers('{"numbers": [1]}', union, Sum(tool="sum", numbers=[1]), "tag")
    refuses('{"query": "q"}', union, "ambiguous")


@each_union
def test_a_tag_that_is_unknown_or_contradicted(union):
    refuses('{"tool": "news", "query": "q"}', union, "invalid")
    refuses('{"tool": "sum", "query": "q"}', union, "invalid")
    refuses('{"tool": "web", "query": "q", "numbers": [1]}', union, "ambiguous")


@each_union
def test_only_the_problems_of_the_meant_member_are_reported(union):
    error = try_parse('{"tool": "sum", "numbers": []}', union).error
    assert [problem.path for problem in error.problems] == [("numbers",)]


def test_no_field_is_lost_to_the_choice_of_a_member():
    refuses('{"content": {"text": "a", "url": "b"}}', Message, "ambiguous")

    class Short(BaseModel):
        name: str

    class Long(BaseModel):
        name: str
        page_count: int = 0

    assert parse('{"name": "a", "pageCount": "3"}', Short | Long) == Long(name="a", page_count=3)
    assert parse('{"name": "a", "x": 1}', Short | dict[str, str | int]) == {"name": "a", "x": 1}


def test_the_order_of_a_union_is_kept_apart_in_the_cache():
    class First(BaseModel):
        n: int

    class Second(BaseModel):
        n: int

    assert type(parse('[{"n": 1}]', list[First | Second])[0]) is First
    assert type(parse('[{"n": 1}]', list[Second | First])[0]) is Second


def test_an_object_that_is_valid_under_a_json_schema_is_not_unwrapped():
    member = {"type": ["object", "string"], "properties": {"a": {"type": "integer"}}}
    assert parse('{"value": "q"}', from_json_schema(member), unknown_keys="drop").root.a is None
    assert parse('{"value": "q"}', from_json_schema(member)).model_dump() == {"value": "q"}
    assert parse('{"value": "q"}', from_json_schema(member | {"required": ["a"]})).root == "q"
