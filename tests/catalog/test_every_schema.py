import json
import pickle
from decimal import Decimal
from typing import Literal, get_args

import atomic_agents
import jsonschema
import pytest
from atomic_agents.context import ChatHistory
from pydantic import TypeAdapter

from atomic_schemas import BaseIOSchema, Provider, catalog, export_schema, lint
from atomic_schemas.testing import sample

ADDRESS = {"street": "1 Rue Haute", "city": "Lyon", "country": "FR"}
PERSON = {"name": "Ann Lee", "address": ADDRESS}
IMAGE = {"type": "image", "url": "https://example.com/cat.png"}
TURN = {"role": "user", "content": [{"type": "text", "text": "What is this?"}, IMAGE]}
HIT = {"title": "Cats", "url": "https://example.com"}
CITATION = {"source": "cats.txt", "quote": "Cats purr."}
ENTITY = {"name": "Lyon", "type": "city"}
STEP = {"id": "pack", "description": "Pack a bag"}
NOON = {"start_time": "12:00:00", "time_zone": "Europe/Paris"}
POSTAL = {"street_lines": ["1 Rue Haute"], "city": "Lyon", "postal_code": "69001"}
PDF = {"type": "pdf", "url": "https://example.com/cats.pdf"}
PARTY = {"name": "Acme", "address_lines": ["1 Rue Haute"]}
LINE = {"description": "Chair", "amount": "100.00"}
ADJUSTMENT = {"description": "Shipping", "amount": "5"}
TAX = {"name": "VAT", "amount": "19"}
EDGE = {"source": "Ann", "relation": "knows", "target": "Ann"}
SCORE = {"criterion": "tone", "evidence": "Polite", "score": 4}

EXAMPLES = {
    catalog.ActionItemSchema: {"task": "Book a room", "due_date": "2026-03-03"},
    catalog.CalendarEventSchema: {"title": "Lunch", "when": NOON},
    catalog.EventTimeSchema: NOON,
    catalog.ContactSchema: {"name": "Ann Lee", "phones": ["+442079460958"], "address": POSTAL},
    catalog.CriterionScore: SCORE,
    catalog.EdgeSchema: EDGE,
    catalog.Evaluation: {"scores": [SCORE], "summary": "Good"},
    catalog.Evaluation[Literal["tone", "accuracy"]]: {
        "scores": [SCORE, SCORE | {"criterion": "accuracy"}],
        "summary": "Good",
    },
    catalog.GraphSchema: {"nodes": [{"id": "Ann"}], "edges": [EDGE]},
    catalog.InvoiceAdjustmentSchema: ADJUSTMENT,
    catalog.InvoiceLineSchema: LINE,
    catalog.InvoicePartySchema: PARTY,
    catalog.InvoiceSchema: {
        "seller": PARTY,
        "lines": [LINE],
        "adjustments": [ADJUSTMENT],
        "taxes": [TAX],
        "total": "124.00",
    },
    catalog.InvoiceTaxSchema: TAX,
    catalog.MaybeAnswer: {"question": "Which year?"},
    catalog.MaybeAnswer[int]: {"answer": 0},
    catalog.MeetingNotesSchema: {"summary": "We met.", "action_items": [{"task": "Book a room"}]},
    catalog.MoneySchema: {"amount": "12.500", "currency": "KWD"},
    catalog.MultipartMessageSchema: {"parts": [{"text": "Compare"}, IMAGE, PDF]},
    catalog.NodeSchema: {"id": "Ann"},
    catalog.PdfContent: PDF,
    catalog.PostalAddressSchema: POSTAL,
    catalog.TicketSchema: {"title": "Late", "description": "No parcel", "category": "order", "priority": "low"},
    catalog.AddressSchema: ADDRESS,
    catalog.AnalysisOutputSchema: {"summary": "Sales rose.", "findings": ["Up 4%"], "confidence": 0.8},
    catalog.ChatInputSchema: {"message": "  Hello\n"},
    catalog.ChatOutputSchema: {"response": "Hi"},
    catalog.ChatWithSuggestionsSchema: {"response": "Hi", "suggested_questions": ["Who are you?"]},
    catalog.CritiqueSchema: {"assessment": "Too long.", "required_changes": ["Halve it"], "approved": False},
    catalog.MultiLabelClassification: {"labels": [], "confidence": 0.5},
    catalog.MultiLabelClassification[Literal["spam", "ham"]]: {"labels": ["spam", "ham"], "confidence": 0.5},
    catalog.CitationSchema: CITATION,
    catalog.CitedAnswerSchema: {"answer": "Yes.", "citations": [CITATION]},
    catalog.Classification: {"label": "anything", "confidence": 0.5},
    catalog.Classification[Literal["spam", "ham"]]: {"label": "spam", "confidence": 0.5},
    catalog.ConversationSchema: {"turns": [TURN, {"role": "tool", "content": "", "name": "look"}]},
    catalog.DateRangeSchema: {"start": "2024-09-01", "end": "2024-10-01"},
    catalog.DecisionSchema: {"decision": False, "reasons": ["Too late"], "confidence": 1},
    catalog.DocumentSchema: {"source": "cats.txt", "content": "Cats purr.", "metadata": {"author": "Ann"}},
    catalog.EmailSchema: {"email": "ann@example.com"},
    catalog.EntityListSchema: {"entities": [ENTITY]},
    catalog.EntitySchema: ENTITY,
    catalog.ImageContent: IMAGE,
    catalog.MessageSchema: {"content": IMAGE},
    catalog.Page: {"items": []},
    catalog.Page[catalog.PersonSchema]: {"items": [PERSON], "total": 3, "next_cursor": "2"},
    catalog.PersonSchema: PERSON,
    catalog.PlanSchema: {"goal": "Travel", "steps": [STEP]},
    catalog.PlanStepSchema: STEP,
    catalog.Reasoned: {"reasoning": "Two and two.", "answer": 4},
    catalog.Reasoned[catalog.SearchInputSchema | catalog.ToolInputSchema]: {
        "reasoning": "It needs the web.",
        "answer": {"queries": ["cats"]},
    },
    catalog.Result: {"error": {"error": "Timed out"}},
    catalog.Result[catalog.Page[int]]: {"value": {"items": [1]}},
    catalog.SearchInputSchema: {"queries": ["cats"]},
    catalog.SearchOutputSchema: {"results": [HIT]},
    catalog.SearchResultSchema: HIT,
    catalog.SentimentSchema: {"sentiment": "mixed", "confidence": 0.6},
    catalog.SummarySchema: {"summary": "Cats purr.", "key_points": ["Purring"]},
    catalog.TextContent: {"text": "Hello"},
    catalog.ToolErrorSchema: {"error": "Timed out", "code": "timeout"},
    catalog.ToolInputSchema: {"query": "cats"},
    catalog.ToolOutputSchema: {"result": ""},
    catalog.TurnSchema: TURN,
}

PROVIDERS = get_args(getattr(Provider, "__value__", Provider))

every_schema = pytest.mark.parametrize("schema", EXAMPLES, ids=lambda schema: schema.__name__)


def test_every_schema_has_an_example():
    assert set(catalog.__all__) - {schema.__name__ for schema in EXAMPLES} == {"Priority"}


@every_schema
def test_is_an_atomic_agents_schema(schema):
    assert issubclass(schema, BaseIOSchema)
    assert issubclass(schema, atomic_agents.BaseIOSchema)
    # An agent drops an input that is falsy.
    assert not hasattr(schema, "__len__")
    assert not hasattr(schema, "__bool__")


@every_schema
def test_is_described_for_the_model(schema):
    root = schema.model_json_schema()
    for definition in [root, *root.get("$defs", {}).values()]:
        assert definition["description"]
        assert all(field["description"] for field in definition.get("properties", {}).values())


@every_schema
def test_json_schema_is_portable_and_accepts_the_example(schema):
    root = schema.model_json_schema()
    jsonschema.validate(EXAMPLES[schema], root)
    # Before 2.14, Pydantic gives every Decimal a pattern of its own.
    has_own_pattern = "pattern" in json.dumps(TypeAdapter(Decimal).json_schema())
    assert has_own_pattern or '"pattern"' not in json.dumps(root)
    for unportable in ('"oneOf"', '"discriminator"', '"uniqueItems"', '"uri"'):
        assert unportable not in json.dumps(root)


@every_schema
def test_keeps_what_it_was_given(schema):
    instance = schema.model_validate(EXAMPLES[schema])
    assert instance.model_dump(mode="json", exclude_unset=True) == EXAMPLES[schema]


@every_schema
def test_survives_a_round_trip(schema):
    instance = schema.model_validate(EXAMPLES[schema])
    assert schema.model_validate(instance.model_dump()) == instance
    assert schema.model_validate_json(instance.model_dump_json(), strict=True) == instance
    assert pickle.loads(pickle.dumps(instance)) == instance


@every_schema
def test_an_unrelated_object_is_refused(schema):
    with pytest.raises(ValueError, match="validation error"):
        schema.model_validate({"unrelated": 1})


@every_schema
def test_has_a_sample_that_reloads_from_a_history(schema):
    history, loaded = ChatHistory(), ChatHistory()
    messages = [schema.model_validate(EXAMPLES[schema]), sample(schema, seed=1)]
    for message in messages:
        history.add_message("user", message)
    loaded.load(history.dump())
    assert [message.content for message in loaded.history] == messages


# Without its argument, such a generic holds any value, and strict modes have no form for that.
@pytest.mark.parametrize(
    "schema",
    [each for each in EXAMPLES if each not in (catalog.Page, catalog.Result, catalog.MaybeAnswer, catalog.Reasoned)],
    ids=lambda schema: schema.__name__,
)
def test_is_clean_and_fit_for_every_provider(schema):
    assert lint(schema) == []
    assert "reasoning-field" not in [each.rule for each in lint(schema, providers="anthropic")]
    assert {"openai", "anthropic", "gemini"} <= set(PROVIDERS)
    for provider in PROVIDERS:
        jsonschema.Draft202012Validator.check_schema(export_schema(schema, provider))
