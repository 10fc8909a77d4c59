from datetime import date
from enum import Enum
from typing import Literal

import pytest
from pydantic import ValidationError

from atomic_schemas import catalog

URL = "https://example.com/cat.png"


class Topic(Enum):
    BILLING = "billing"
    OTHER = "other"


@pytest.mark.parametrize(
    ("schema", "data", "path"),
    [
        (catalog.ChatInputSchema, {"message": " \n"}, ("message",)),
        (catalog.ChatOutputSchema, {"response": ""}, ("response",)),
        (catalog.AnalysisOutputSchema, {"summary": "Fine", "confidence": 85}, ("confidence",)),
        (catalog.ToolInputSchema, {"query": " "}, ("query",)),
        (catalog.ToolErrorSchema, {"error": ""}, ("error",)),
        (catalog.EmailSchema, {"email": "@"}, ("email",)),
        (catalog.AddressSchema, {"street": "1 Main St", "city": "Oz", "country": "Oz"}, ("country",)),
        (catalog.DateRangeSchema, {"start": "2025-01-01", "end": "2024-12-31"}, ()),
        (catalog.DateRangeSchema, {"start": 0, "end": "2024-12-31"}, ("start",)),
        (catalog.DateRangeSchema, {"start": "2024-01-01", "end": "banana"}, ("end",)),
        (catalog.ImageContent, {"url": "cat.png"}, ("url",)),
        (catalog.TurnSchema, {"role": "narrator", "content": "Hi"}, ("role",)),
        (catalog.SearchInputSchema, {"queries": []}, ("queries",)),
        (catalog.SearchResultSchema, {"title": "Cats", "url": "cats"}, ("url",)),
        (catalog.DecisionSchema, {"decision": True, "reasons": [], "confidence": 1}, ("reasons",)),
        (catalog.Classification, {"label": ["a"], "confidence": 1}, ("label",)),
        (catalog.Classification[Topic], {"label": "sales", "confidence": 1}, ("label",)),
        (catalog.Classification[Literal["spam", "ham"]], {"label": "eggs", "confidence": 1}, ("label",)),
        (catalog.Page[int], {"items": [1, "two"]}, ("items", 1)),
        (catalog.Page[int], {"items": [1, 2], "total": 1}, ()),
        (catalog.Result[int], {}, ()),
        (catalog.Result[int], {"value": 1, "error": {"error": "Timed out"}}, ()),
        (catalog.Result[int], {"value": "one"}, ("value",)),
    ],
)
def test_refuses_at_the_right_path(schema, data, path):
    with pytest.raises(ValidationError) as caught:
        schema.model_validate(data)
    assert [error["loc"] for error in caught.value.errors()] == [path]


def test_contact_details_are_normalized():
    assert catalog.EmailSchema(email="Ann@Example.com").email == "ann@example.com"
    assert catalog.AddressSchema(street="1 Rue Haute", city="Lyon", country="France").country == "FR"


def test_a_range_may_be_one_day():
    days = catalog.DateRangeSchema(start="2024-03-01", end=date(2024, 3, 1))
    assert days.start == days.end == date(2024, 3, 1)


def test_priorities_are_strings():
    assert list(catalog.Priority) == ["low", "medium", "high"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"text": "Hi"}, catalog.TextContent(text="Hi")),
        ({"type": "text", "text": URL}, catalog.TextContent(text=URL)),
        ({"url": URL}, catalog.ImageContent(url=URL)),
    ],
)
def test_the_fields_decide_the_kind_of_content(content, expected):
    assert catalog.MessageSchema(content=content).content == expected


@pytest.mark.parametrize(
    "content",
    [
        {"text": "Hi", "url": URL},
        {"type": "text", "text": "Hi", "url": URL},
        {"type": "image", "text": "Hi"},
        {"type": "video", "url": URL},
        {"url": URL, "caption": "A cat"},
        {},
    ],
)
def test_content_is_refused_rather_than_trimmed(content):
    with pytest.raises(ValidationError):
        catalog.MessageSchema(content=content)
    with pytest.raises(ValidationError):
        catalog.TurnSchema(role="user", content=[content])


@pytest.mark.parametrize("content", ["One\nTwo", [{"text": "One"}, {"url": URL}, {"text": "Two"}]])
def test_the_text_of_a_turn(content):
    assert catalog.TurnSchema(role="user", content=content).text == "One\nTwo"


def test_classification_offers_and_returns_the_users_labels():
    schema = catalog.Classification[Topic]
    assert schema.model_json_schema()["$defs"]["Topic"]["enum"] == ["billing", "other"]
    assert schema(label="billing", confidence=1).label is Topic.BILLING


def test_a_generic_schema_keeps_its_description():
    assert catalog.Page[catalog.PersonSchema].model_json_schema()["description"] == catalog.Page.__doc__


def test_a_falsy_value_is_still_a_success():
    result = catalog.Result[int](value=0)
    assert result.ok
    assert result.unwrap() == 0


def test_unwrapping_a_failure_raises_its_text():
    result = catalog.Result[int](error={"error": "Timed out"})
    assert not result.ok
    with pytest.raises(ValueError, match=r"^Timed out$"):
        result.unwrap()
