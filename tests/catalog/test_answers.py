import pytest
from pydantic import ValidationError

from atomic_schemas import CitedAnswerSchema, DocumentSchema

SOURCES = {
    "report": "The bridge is unsafe.\n  Costs rose 1.5% to 12,000 euros. It’s a “safe bet” for the cafe\u0301.",
    "memo": "東京は日本の首都です。",
}


def answer_citing(*citations):
    return {"answer": "See below.", "citations": [{"source": source, "quote": quote} for source, quote in citations]}


def faults(data, sources):
    with pytest.raises(ValidationError) as caught:
        CitedAnswerSchema.model_validate(data, context={"sources": sources})
    return {error["loc"]: error["msg"] for error in caught.value.errors()}


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("report", "The bridge is unsafe"),
        ("report", " unsafe. Costs  rose 1.5% "),
        ("report", 'It\'s a "safe bet"'),
        ("report", "safe"),
        ("report", "the café."),
        ("memo", "日本の首都"),
    ],
)
def test_a_real_quote_passes_unchanged(source, quote):
    answer = CitedAnswerSchema.model_validate(answer_citing((source, quote)), context={"sources": SOURCES})
    assert answer.citations[0].quote == quote
    assert answer.unsupported_citations(SOURCES) == []


@pytest.mark.parametrize(
    "quote",
    [
        "The bridge is safe",
        "safe. Costs",
        "The bridge is un",
        "5%",
        "rose 1",
        "000 euros",
        "The ... unsafe",
        ".",
        "東京",
    ],
)
def test_a_quote_that_the_source_lacks_fails_both_ways(quote):
    data = answer_citing(("report", "Costs rose"), ("report", quote))
    answer = CitedAnswerSchema.model_validate(data)
    assert answer.unsupported_citations(SOURCES) == [answer.citations[1]]
    [(path, message)] = faults(data, SOURCES).items()
    assert path == ("citations", 1)
    assert 'the quote is not in "report"' in message


@pytest.mark.parametrize(
    ("sources", "advice"),
    [
        (SOURCES, 'use one of "report", "memo"'),
        ({str(number): "text" for number in range(50)}, '"9" and 40 more'),
        ({}, "leave the citations empty"),
    ],
)
def test_an_unknown_source_gets_advice(sources, advice):
    assert faults(answer_citing(("blog", "text")), sources)["citations", 0].endswith(advice)


@pytest.mark.parametrize(
    ("text", "quote", "other"),
    [
        ("a long\u2011term lease", "a long-term lease", "a long term lease"),
        ("It rained—hard", "rained - hard", "rained, hard"),
        ("down by −5", "by -5", "by - 5"),
        ("They leave **within _two_ days** of it", "leave within two days of", "leave within days"),
        ("See [the terms](https://example.com/t) first", "See the terms first", "See first"),
        ("> It is 2*3*4\n> in all", "is 2*3*4 in all", "is 234"),
    ],
)
def test_a_quote_may_differ_in_dashes_and_markdown(text, quote, other):
    answer = CitedAnswerSchema.model_validate(answer_citing(("faq", quote), ("faq", other)))
    assert answer.unsupported_citations({"faq": text}) == answer.citations[1:]


def test_only_the_caller_can_let_an_answer_cite_none_of_the_sources():
    class Chatty(CitedAnswerSchema):
        """An answer that may need no source."""

        allows_no_citations = True

    assert "cite at least one" in faults(answer_citing(), SOURCES)[()]
    assert Chatty.model_validate(answer_citing(), context={"sources": SOURCES}).citations == []
    assert CitedAnswerSchema.model_validate(answer_citing(), context={"sources": {}}).citations == []


def test_documents_that_share_a_name_are_all_searched():
    chunks = [DocumentSchema(source="book", content=text) for text in ("Page one.", "Page two.")]
    data = answer_citing(("book", "one"), ("book", "two"), ("book", "one. Page two"))
    assert list(faults(data, chunks)) == [("citations", 2)]


def test_citations_built_earlier_are_checked_too():
    answer = CitedAnswerSchema.model_validate(answer_citing(("report", "invented")))
    assert list(faults({"answer": "Yes.", "citations": answer.citations}, SOURCES)) == [("citations", 0)]


@pytest.mark.parametrize("context", [None, {}, {"user": "ann"}, "not a mapping"])
def test_without_sources_nothing_is_checked(context):
    answer = CitedAnswerSchema.model_validate(answer_citing(("blog", "invented")), context=context)
    assert answer.citations[0].quote == "invented"


@pytest.mark.parametrize("sources", ["text", ["text"], {1: "text"}, {"report": None}, iter([])])
def test_malformed_sources_are_the_callers_fault(sources):
    with pytest.raises(TypeError, match="sources must be"):
        CitedAnswerSchema.model_validate(answer_citing(("report", "text")), context={"sources": sources})
