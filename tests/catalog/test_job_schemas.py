import base64
from enum import Enum
from typing import Literal

import pytest
from atomic_agents import AgentConfig, AtomicAgent
from pydantic import ValidationError

from atomic_schemas import (
    ChatOutputSchema,
    ContactSchema,
    Evaluation,
    EventTimeSchema,
    GraphSchema,
    ImageChatHistory,
    ImageContent,
    MaybeAnswer,
    MultipartMessageSchema,
    PdfContent,
    PostalAddressSchema,
    TextContent,
)
from atomic_schemas.testing import ScriptedModel, sample

PDF = "data:application/pdf;base64," + base64.b64encode(b"%PDF-1.7 ...").decode()
NIGHT = {"start_date": "2026-03-03", "start_time": "22:00", "end_time": "02:00"}
GRAPH = {"nodes": [{"id": "Ann"}, {"id": "Acme"}], "edges": [{"source": "Ann", "relation": "runs", "target": "Acme"}]}
Rubric = Evaluation[Literal["accuracy", "tone"]]


def scores(**by_criterion):
    listed = [{"criterion": name, "evidence": "See above", "score": score} for name, score in by_criterion.items()]
    return {"scores": listed, "summary": "Fair"}


@pytest.mark.parametrize(
    ("schema", "good", "change", "message"),
    [
        (ContactSchema, {"phones": ["+44 20 7946 0958"]}, {"phones": [], "job_title": "Chef"}, "at least one"),
        (PostalAddressSchema, {"city": "Lyon"}, {"city": None}, "at least one"),
        (EventTimeSchema, NIGHT | {"end_date": "2026-03-04"}, {"end_date": None}, "past midnight"),
        (EventTimeSchema, NIGHT | {"end_date": "2026-03-04"}, {"end_date": "2026-03-02"}, "not be below or before"),
        (EventTimeSchema, NIGHT | {"start_date": None}, {"start_time": "22:00+01:00"}, "timezone"),
        (GraphSchema, GRAPH, {"nodes": [{"id": "Ann"}]}, 'edges.target .* unknown: "Acme"'),
        (GraphSchema, GRAPH, {"nodes": [{"id": "Acme"}]}, 'edges.source .* unknown: "Ann"'),
        (GraphSchema, GRAPH, {"nodes": GRAPH["nodes"] * 2}, "repeated"),
        (Rubric, scores(accuracy=5, tone=1), scores(accuracy=5), 'missing: "tone"'),
        (Rubric, scores(accuracy=5, tone=1), scores(accuracy=6, tone=1), "less than or equal to 5"),
        (Evaluation[Enum("Aim", {"A": "a", "B": "b"})], scores(a=1, b=2), scores(b=2), 'missing: "a"'),
        (Evaluation, scores(any=3), {"scores": scores(any=3)["scores"] * 2}, "repeated"),
        (MaybeAnswer[int], {"answer": 0}, {"question": "Which year?"}, "exactly one"),
        (MaybeAnswer[int], {"abstention": "Not in the text"}, {"abstention": None}, "exactly one"),
        (PdfContent, {"url": PDF}, {"url": "data:application/pdf;base64,AAAA"}, "does not hold a PDF"),
        (PdfContent, {"url": PDF}, {"url": PDF[:-3]}, "valid base64"),
        (PdfContent, {"url": "https://example.com/a.pdf"}, {"url": "a.pdf"}, "full http"),
    ],
)
def test_each_side_of_a_check(schema, good, change, message):
    assert isinstance(schema.model_validate(good), schema)
    with pytest.raises(ValidationError, match=message):
        schema.model_validate(good | change)


def test_the_mean_score():
    assert Rubric.model_validate(scores(accuracy=5, tone=2)).mean == 3.5


def test_a_long_rubric_has_a_sample():
    assert [each.criterion for each in sample(Evaluation[Literal[*"abcdefg"]]).scores] == list("abcdefg")


def test_a_pdf_reaches_the_model_as_a_file():
    picture = "data:image/png;base64,AAAA"
    message = MultipartMessageSchema(
        parts=[TextContent(text="Compare"), PdfContent(url=PDF), ImageContent(url=picture)]
    )
    model = ScriptedModel([{"response": "Alike"}])
    config = AgentConfig(client=model.client(), model="scripted", history=ImageChatHistory())
    agent = AtomicAgent[MultipartMessageSchema, ChatOutputSchema](config)
    agent.run(message)

    text, *attached = model.requests[0]["messages"][-1]["content"]
    assert attached == [
        {"type": "text", "text": "parts[1].url:"},
        {"type": "file", "file": {"filename": "document.pdf", "file_data": PDF}},
        {"type": "text", "text": "parts[2].url:"},
        {"type": "image_url", "image_url": {"url": picture}},
    ]
    assert message.text == "Compare"
    assert "Compare" in text["text"]
    assert "base64" not in text["text"]
    assert agent.history.history[0].content == message
