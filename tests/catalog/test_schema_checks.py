from datetime import date
from enum import Enum
from typing import Literal

import pytest
from pydantic import ValidationError, create_model

from atomic_schemas import Pipeline, catalog, parse, try_parse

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
        (catalog.SearchResultSchema, {"title": "Cats"}, ("url",)),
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


@pytest.mark.parametrize(
    ("schema", "grounds", "verdict"),
    [
        (catalog.AnalysisOutputSchema, "findings", "summary"),
        (catalog.CitedAnswerSchema, "citations", "answer"),
        (catalog.Classification, "explanation", "label"),
        (catalog.CriterionScore, "evidence", "score"),
        (catalog.CritiqueSchema, "required_changes", "approved"),
        (catalog.DecisionSchema, "reasons", "decision"),
        (catalog.MultiLabelClassification, "explanation", "labels"),
        (catalog.Reasoned, "reasoning", "answer"),
    ],
)
def test_the_grounds_come_before_the_verdict(schema, grounds, verdict):
    order = list(schema.model_json_schema()["properties"])
    assert order.index(grounds) < order.index(verdict)


@pytest.mark.parametrize("changes", [[], ["Halve it"]])
@pytest.mark.parametrize("approved", [True, False])
def test_a_critique_approves_just_when_it_requires_nothing(changes, approved):
    reply = {"assessment": "Long.", "required_changes": changes, "approved": approved}
    assert try_parse(reply, catalog.CritiqueSchema).ok == (approved == (changes == []))


def test_the_chat_schemas_read_atomic_agents_names_and_write_their_own():
    said = {"chat_message": "Hi"}
    assert parse(said, catalog.ChatInputSchema).model_dump(by_alias=True) == {"message": "Hi"}
    assert list(catalog.ChatOutputSchema.model_json_schema()["properties"]) == ["response"]
    reply = parse(said | {"suggested_user_questions": ["Why?"]}, catalog.ChatWithSuggestionsSchema)
    assert reply.model_dump() == {"response": "Hi", "suggested_questions": ["Why?"]}


@pytest.mark.parametrize(
    "hit",
    [
        {"title": "Oak", "content": "A tree", "score": 0.5},
        {"title": "Oak", "description": "A tree", "position": 1},
        {"title": "Oak", "description": "A tree", "content": "The whole page"},
        {"name": "Oak", "snippet": "A tree"},
    ],
)
def test_a_usual_search_tool_fits_with_no_joint(hit):
    hit = hit | {"url": URL, "query": "oak"}
    found = create_model("Found", results=list[create_model("Hit", **{key: type(each) for key, each in hit.items()})])

    def search(request: catalog.SearchInputSchema) -> found:
        return found(results=[hit])

    def first(output: catalog.SearchOutputSchema) -> catalog.SearchResultSchema:
        return output.results[0]

    expected = catalog.SearchResultSchema(title="Oak", url=URL, snippet="A tree", query="oak")
    assert Pipeline(search, first).run({"queries": ["oak"]}) == expected
