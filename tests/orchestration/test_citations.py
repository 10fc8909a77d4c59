import asyncio

import pytest
from atomic_agents import AgentConfig, AtomicAgent

from atomic_schemas import (
    ChatInputSchema,
    CitedAnswerSchema,
    DocumentSchema,
    Joint,
    Pipeline,
    SearchResultSchema,
    Sourced,
    SqliteStore,
    Toolbox,
    using_sources,
)
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import answer, ask, calls, collect, make

TEXT = "Orders ship\nwithin two days. " + "More follows. " * 20 + "Returns are free."
PAGE = DocumentSchema(source="shipping", content=TEXT)
URL = "https://example.com/shipping"


def citing(source, quote):
    return answer({"answer": "So it is.", "citations": [{"source": source, "quote": quote}]})


def bot_finding(found, *answers, **options):
    def search():
        return found

    options |= {"output_schema": CitedAnswerSchema, "model_api_parameters": {"max_retries": 0}}
    return make([calls("search"), *answers], tools=[search], **options)[1]


@pytest.mark.parametrize(
    ("found", "name"),
    [
        ({"pages": [PAGE]}, "shipping"),
        ([SearchResultSchema(title="Shipping", url=URL, snippet=TEXT)], URL),
        (TEXT, "search"),
    ],
)
@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_citation_is_checked_against_what_a_tool_returned(found, name, is_streamed):
    def error_for(*citation):
        bot = bot_finding(found, citing(*citation))
        return (collect(bot.stream("When?"))[-1] if is_streamed else ask(bot, "When?")).error

    assert error_for(name, "ship within two days") is None
    assert "the quote is not in" in str(error_for(name, "ship the same day"))
    assert "not one of the sources" in str(error_for("faq", "ship within two days"))


def test_documents_hold_for_their_own_conversation_alone(tmp_path):
    store, true = SqliteStore(tmp_path / "bot.db"), citing("shipping", "within two days")
    assert ask(bot_finding(PAGE, true, store=store), "When?", "ann").error is None
    _, restarted = make(lambda _: true, output_schema=CitedAnswerSchema, store=store)
    assert ask(restarted, "Sure?", "ann").error is None
    assert ask(restarted, "When?", "bob").error


@pytest.mark.parametrize(("quote", "is_shown"), [("within two days", True), ("Returns are free", False)])
def test_only_the_part_that_the_model_saw_can_be_cited(quote, is_shown):
    bot = bot_finding([PAGE], citing("shipping", quote), max_result_length=100)
    assert (ask(bot, "When?").error is None) == is_shown


@pytest.mark.parametrize(
    ("found", "source", "passes"), [(PAGE, "terms", True), (PAGE, "shipping", True), (TEXT, "search", False)]
)
def test_given_sources_stand_beside_documents_and_no_other_result_does(found, source, passes):
    with using_sources({"terms": "Pay within two days."}):
        assert (ask(bot_finding(found, citing(source, "within two days")), "When?").error is None) == passes


@pytest.mark.parametrize("kind", ["text", "document", "agent", "picked"])
def test_another_agents_words_are_no_source(kind):
    client = ScriptedModel([PAGE.model_dump()]).client()
    agents = {
        "text": make([answer(TEXT)], name="shipping")[1],
        "document": make([answer(PAGE.model_dump())], output_schema=DocumentSchema)[1],
        "agent": AtomicAgent[ChatInputSchema, DocumentSchema](AgentConfig(client=client, model="m")),
    }
    agents["picked"] = Pipeline(agents["agent"], Joint(pick="content"), name="shipping")
    tools, claim = Toolbox([agents[kind]]), citing("shipping", "within two days")
    options = {"output_schema": CitedAnswerSchema, "model_api_parameters": {"max_retries": 0}}
    _, bot = make([calls(tools.tools[0].name, message="When?"), claim, claim, claim], tools=tools, **options)
    first, later = ask(bot, "When?", 1), ask(bot, "Sure?", 1)
    asyncio.run(bot.seed(2, asyncio.run(bot.history(1))))
    assert first.results[0].error is None
    assert all("source" in str(each.error) for each in (first, later, ask(bot, "And now?", 2)))


def test_documents_that_a_tool_found_with_an_agents_help_are_sources():
    async def search() -> DocumentSchema:
        await make([answer("shipping")])[1].process("What shall I search for?")
        return PAGE

    _, bot = make([calls("search"), citing("shipping", "two days")], tools=[search], output_schema=CitedAnswerSchema)
    assert ask(bot, "When?").error is None


def test_a_sourced_answer_with_no_tools_needs_a_document_in_the_message():
    model, bot = make(lambda _: answer("two days"), tools=[], output_schema=Sourced[str])
    assert ask(bot, PAGE).reply == "two days"
    assert "no sources to check" in str(ask(bot, "When?").error) and len(model.requests) == 2
