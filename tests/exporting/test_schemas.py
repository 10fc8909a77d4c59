import datetime as dt
import enum
import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict

import pytest
from pydantic import (
    UUID4,
    AfterValidator,
    AliasPath,
    AnyHttpUrl,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
    Json,
    NaiveDatetime,
    PastDate,
    create_model,
)

from atomic_schemas import DefinitionError, ExportError, export_schema, from_json_schema, lint, parse, try_parse
from tests.exporting.provider_rules import PROVIDERS, check_rules, follows
from tests.exporting.test_reports import answer, exported, holding

type Nested = int | list[Nested]
Access = enum.Flag("Access", "READ WRITE")


class Node(BaseModel):
    children: list["Node"] = []


class Strict(BaseModel):
    children: list["Strict"]


class Patch(TypedDict):
    note: NotRequired[str | None]


class Point(NamedTuple):
    x: int
    label: str


def field_of(annotation, provider, default=...):
    return exported(holding(annotation, default), provider)["properties"]["field"]


@pytest.mark.parametrize(
    ("annotation", "provider", "keywords", "words", "breaks_it"),
    [
        (Annotated[int, Field(gt=0)], "anthropic", {}, "Greater than 0", 0),
        (Annotated[int, Field(gt=0, ge=-5)], "gemini", {"minimum": -5}, "Greater than 0", 0),
        (Annotated[float, Field(lt=1)], "gemini", {}, "Less than 1", 1),
        (Annotated[int, Field(multiple_of=5)], "gemini", {}, "A multiple of 5", 7),
        (Annotated[str, Field(max_length=1)], "openai", {}, "At most 1 character", "ab"),
        (Annotated[str, Field(pattern="(?i)^a")], "openai", {}, "Matches the regular expression (?i)^a", "b"),
        (
            Annotated[str, Field(pattern=re.compile("^a", re.I))],
            "openai",
            {},
            "Matches the regular expression (?i)^a",
            "b",
        ),
        (Annotated[str, Field(pattern=r"\ba")], "anthropic", {}, r"Matches the regular expression \ba", "b"),
        (Annotated[list[int], Field(min_length=2)], "anthropic", {"minItems": 1}, "At least 2 items", [1]),
        (Annotated[list[int], AfterValidator(sorted), Field(max_length=1)], "anthropic", {}, "At most 1 item", [1, 2]),
        (Annotated[dict[str, int], Field(min_length=1)], "gemini", {}, "At least 1 key", {}),
        (
            Annotated[dt.date, Field(ge=dt.date(2020, 1, 1))],
            "openai",
            {"format": "date"},
            "At least 2020-01-01",
            "2019-01-01",
        ),
        (PastDate, "mcp", {"format": "date"}, "In the past", "9999-01-01"),
        (AwareDatetime, "openai", {"format": "date-time"}, "With an offset from UTC", "2024-01-01T00:00:00"),
        (UUID4, "openai", {"format": "uuid"}, "Version 4", "00000000-0000-1000-8000-000000000000"),
        (AnyHttpUrl, "openai", {}, "the scheme is http or https", "ftp://example.com"),
        (Annotated[Decimal, Field(decimal_places=1)], "gemini", {}, "At most 1 decimal place", "1.25"),
        (Literal[True], "gemini", {}, "Exactly one of true", False),
        (Json[list[int]], "openai", {}, "JSON, written as a string", "["),
        (Access, "openai", {}, "The sum of any of 1 (READ), 2 (WRITE)", 8),
    ],
)
def test_a_moved_constraint_is_described_and_still_enforced(annotation, provider, keywords, words, breaks_it):
    field = field_of(annotation, provider)
    assert field.keys() - {"type", "description", "items", "additionalProperties"} == keywords.keys()
    assert field.items() >= keywords.items() and words.lower() in field["description"].lower()
    assert not try_parse({"field": breaks_it}, holding(annotation)).ok


def test_a_constraint_that_the_dialect_has_is_kept():
    assert field_of(Annotated[int, Field(gt=0, multiple_of=2)], "openai") == {
        "type": "integer",
        "exclusiveMinimum": 0,
        "multipleOf": 2,
    }
    assert field_of(Annotated[str, Field(pattern=r"^\(?(?:a|b)\\b")], "anthropic")["pattern"] == r"^\(?(?:a|b)\\b"
    assert field_of(Annotated[dict[str, int], Field(max_length=3)], "openai")["maxItems"] == 3


@pytest.mark.parametrize(
    ("annotation", "written", "value"),
    [
        (dict[int, str], [{"key": 1, "value": "a"}], {1: "a"}),
        (dict[str, int], [], {}),
        (dict[str, int] | list[Any], {"__key_values__": []}, {}),
        (Annotated[dict[str, int], BeforeValidator(dict)], {"__key_values__": [{"key": "a", "value": 1}]}, {"a": 1}),
        (Point, {"__item_0__": 1, "__item_1__": "a"}, Point(1, "a")),
        (Any, {"__json_text__": '{"__json_text__": "[1]"}'}, {"__json_text__": "[1]"}),
        (NaiveDatetime, "2024-02-29T10:00:00", dt.datetime(2024, 2, 29, 10)),
        (Annotated[float, Field(allow_inf_nan=True)], "-Infinity", float("-inf")),
        (Access, 3, Access.READ | Access.WRITE),
        (Nested, [1, [[2]]], [1, [[2]]]),
    ],
)
def test_what_openai_lacks_is_re_encoded(annotation, written, value):
    assert answer(holding(annotation), "openai", {"field": written}).field == value


@pytest.mark.parametrize(("value", "listed"), [('12"', r'"12\""'), ("a\nb", r'"a\nb"')])
def test_an_enum_that_openai_refuses_is_put_into_words(value, listed):
    choice = Literal["plain", value]
    assert field_of(choice, "openai") == {"type": "string", "description": f'Exactly one of "plain", {listed}'}
    assert answer(holding(choice), "openai", {"field": value}).field == value
    assert field_of(choice, "anthropic")["enum"] == ["plain", value]
    assert field_of(Literal["it's", "é"], "openai")["enum"] == ["it's", "é"]


def test_a_value_along_an_alias_path_can_be_given():
    target = holding(int, Field(validation_alias=AliasPath("rows", 0)))
    assert answer(target, "openai", {"rows": {"__item_0__": 4, "__more_items__": []}}).field == 4


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(("target", "value"), [(list[int], [1]), (str, "[1]"), (int | None, None), (Any, "x")])
def test_a_root_that_is_no_object_is_wrapped(target, value, provider):
    assert answer(target, provider, json.loads(json.dumps({"__root_value__": value}))) == value


def test_null_never_stands_for_the_default_of_a_nullable_field():
    target = holding(int | None, 5)
    assert "write the default, 5; null means no value" in field_of(int | None, "openai", 5)["description"]
    assert [answer(target, "openai", {"field": each}).field for each in (5, None)] == [5, None]


def test_a_nullable_field_with_no_default_to_show_can_still_be_left_out():
    made = holding(int | None, Field(default_factory=lambda: 7))
    assert [answer(made, "openai", {"field": each}).field for each in ({"__left_out__": True}, None)] == [7, None]
    assert answer(Patch, "openai", {"note": {"__left_out__": True}}) == {}


def test_a_before_validator_is_never_given_null_for_a_default():
    assert not follows({"field": None}, exported(holding(Annotated[str, BeforeValidator(str)], "x"), "openai"))


def test_descriptions_examples_and_the_names_of_numbers_are_kept():
    level = enum.IntEnum("level", "LOW HIGH")
    field = field_of(level, "openai", Field(description="How much", examples=[2]))
    assert field["description"] == "How much. 1 is LOW, 2 is HIGH. For example: 2"


def test_two_models_of_one_name_stay_apart():
    first, second = create_model("Item", a=(int, ...)), create_model("Item", b=(str, ...))
    assert list(exported(holding(tuple[first, second]), "gemini")["$defs"]) == ["Item", "Item_2"]


def test_a_key_that_anthropic_may_refuse_is_sent_under_the_fields_name():
    assert answer(holding(int, Field(alias="unit price ($)")), "anthropic", {"field": 3}).field == 3


def test_an_export_is_the_callers_to_change():
    target = holding(list[int], [1])
    export_schema(target, "mcp")["properties"]["field"]["default"].append(2)
    assert export_schema(target, "mcp")["properties"]["field"]["default"] == [1]


@pytest.mark.parametrize("provider", ["openai", "gemini", "mcp"])
@pytest.mark.parametrize("target", [Node, Strict])
def test_recursion_where_it_is_allowed(target, provider):
    reply = {"children": [{"children": []}]}
    check_rules(schema := export_schema(target, provider), provider)
    assert follows(reply, schema) and parse(reply, target).model_dump() == reply


@pytest.mark.parametrize(("target", "paths"), [(Node, []), (Strict, [("children",)])])
def test_a_loop_with_no_default_is_one_doubt_for_gemini(target, paths):
    assert [each.path for each in lint(target, providers=["gemini"]) if each.rule == "provider-doubt"] == paths


def nested(levels):
    return holding(nested(levels - 1)) if levels else int


def options(count, width=1):
    return Literal[tuple(str(index).zfill(width) for index in range(count))]


@pytest.mark.parametrize(
    ("target", "provider", "path", "words"),
    [
        (holding(Node), "anthropic", ("field", "children"), "recursion is not supported"),
        (holding(Nested), "anthropic", ("field",), "recursion is not supported"),
        (nested(11), "openai", ("field",) * 10, "11 levels of nested objects, and the limit is 10"),
        (holding(options(1001)), "openai", ("field",), "1,001 enum values"),
        (holding(options(251, 60)), "openai", ("field",), "15,060 characters in one enum"),
        (holding(options(100, 1200)), "openai", ("field",), "characters of names and enum values"),
        (holding(tuple[(int,) * 5000]), "openai", ("field",), "5,001 properties"),
        (holding(dict[tuple[int, int], str]), "mcp", ("field",), "keys of this mapping"),
        (holding(Callable[[], int]), "mcp", ("field",), "no JSON is a value of the type callable"),
        (holding(re.Match, arbitrary_types_allowed=True), "openai", ("field",), "Python type Match"),
        (holding(enum.Enum("Pair", {"A": (1, 2)})), "openai", ("field",), "[1, 2] is no scalar"),
    ],
)
def test_what_cannot_be_expressed_is_an_error_with_its_path(target, provider, path, words):
    with pytest.raises(ExportError, match=re.escape(words)) as refused:
        export_schema(target, provider)
    assert (refused.value.provider, refused.value.schema, refused.value.path) == (provider, "Holder", path)


def test_extreme_nesting_is_a_clear_error():
    with pytest.raises(DefinitionError, match="nested too deeply"):
        export_schema(nested(150), "mcp")


def test_a_schema_at_the_limits_passes():
    shared = options(1000)
    for target in (nested(10), holding(tuple[shared, shared])):
        check_rules(export_schema(target, "openai"), "openai")


@pytest.mark.parametrize(
    ("target", "provider", "words"),
    [
        (int, "OpenAI", 'No provider is named "OpenAI"; did you mean openai'),
        (Node(), "openai", "not a value of type Node"),
        ("Node", "openai", "not a value of type str"),
        (print, "openai", "must be a type"),
        (holding("Missing"), "openai", "'Missing' is not defined"),
    ],
)
def test_wrong_use_names_its_cause(target, provider, words):
    with pytest.raises(DefinitionError, match=words):
        export_schema(target, provider)


def test_mcp_leaves_an_object_open_if_its_json_schema_did():
    source = {"type": "object", "properties": {"name": {"type": "string"}}}
    assert export_schema(from_json_schema(source), "mcp")["additionalProperties"] is True
    for closed in (from_json_schema(source | {"additionalProperties": False}), holding(str)):
        assert export_schema(closed, "mcp")["additionalProperties"] is False


@pytest.mark.parametrize("provider", ["openai", "anthropic", "cohere"])
@pytest.mark.parametrize(
    ("stated", "is_asked"),
    [
        ({}, False),
        ({"additionalProperties": False}, False),
        ({"additionalProperties": True}, True),
        ({"additionalProperties": {"type": "integer"}}, True),
        ({"patternProperties": {"^x-": {"type": "string"}}}, True),
        ({"anyOf": [{"required": ["name"]}, {"required": ["id"]}]}, True),
    ],
)
def test_a_built_class_asks_for_other_keys_only_if_its_schema_does(provider, stated, is_asked):
    inner = {"type": "object", "properties": {"name": {"type": "string"}}} | stated
    for source in (inner, {"type": "object", "properties": {"pet": inner}}):
        assert ("__key_values__" in str(export_schema(from_json_schema(source), provider))) is is_asked
