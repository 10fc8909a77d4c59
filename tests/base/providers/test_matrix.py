"""The promise, on every provider and mode: whole and streamed, sync and async. One file, so the SDKs load once."""

import json
from typing import Annotated, Literal

import atomic_agents
import instructor
import pytest
from instructor.core import IncompleteOutputException, InstructorRetryException
from jsonschema import validate
from pydantic import BaseModel, Field

from atomic_schemas import (
    BaseIOSchema,
    CitedAnswerSchema,
    ImageContent,
    MultipartMessageSchema,
    Orchestrator,
    OrchestratorRequest,
    ParseError,
    PdfContent,
    export_schema,
    repairs_of,
    try_parse,
    with_repair,
)
from atomic_schemas.base.clients import READER
from atomic_schemas.reading.providers.reply import Usage
from tests.base.agents import STREAM_CALLS, WHOLE_CALLS
from tests.base.providers.clients import ROWS, client_of
from tests.base.providers.wires import INPUT_TOKENS, OUTPUT_TOKENS, Rejected, Said
from tests.orchestration.scripts import answer, calls

DIALECTS = {
    ("openai", "JSON_SCHEMA"): "openai",
    ("openai", "RESPONSES_TOOLS"): "openai_responses",
    ("anthropic", "JSON_SCHEMA"): "anthropic",
    ("gemini", "TOOLS"): "gemini",
    ("gemini", "JSON"): "gemini",
    ("mistral", "JSON_SCHEMA"): "openai",
    ("groq", "JSON_SCHEMA"): "openai",
    ("cohere", "JSON_SCHEMA"): "cohere",
    ("bedrock", "TOOLS_STRICT"): "anthropic",
    ("bedrock", "JSON_SCHEMA"): "anthropic",
    ("ollama", "JSON_SCHEMA"): "openai",
    ("openrouter", "JSON_SCHEMA"): "openai",
    ("litellm", "JSON_SCHEMA"): "openai",
}
PICTURE, PDF = "iVBORw0KGgo=", "JVBERi0xLjQ="
IS_OLD_INSTRUCTOR = instructor.__version__.startswith("1.17")
REFUSALS = (ParseError, InstructorRetryException, IncompleteOutputException)


def works_in_stock(provider, mode, call):
    """instructor lacks some streams, and takes LiteLLM's synchronous one for asynchronous."""
    has_no_stream = provider == "bedrock" or (provider == "cohere" and mode != "TOOLS")
    has_no_stream |= IS_OLD_INSTRUCTOR and (provider, mode) == ("mistral", "JSON_SCHEMA")
    return call in WHOLE_CALLS or not (has_no_stream or (provider, call) == ("litellm", "run_stream"))


each_row = pytest.mark.parametrize(("provider", "mode"), ROWS)
each_call = pytest.mark.parametrize("call", WHOLE_CALLS + STREAM_CALLS)
each_stock_call = pytest.mark.parametrize(
    ("provider", "mode", "call"),
    [(*row, call) for row in ROWS for call in WHOLE_CALLS + STREAM_CALLS if works_in_stock(*row, call)],
)


class Stock(atomic_agents.BaseIOSchema):
    """An order."""

    box_count: int
    items: list[str]


class Order(BaseIOSchema):
    """An order."""

    box_count: int
    items: list[str]


ORDER = Order(box_count=3, items=["tea", "milk"])
CLEAN = ORDER.model_dump_json()
MISSPELT = '{"boxCount": "3", "Items": ["tea", "milk"]}'
INVALID = '{"box_count": "many", "items": []}'
# Each of these would be taken for the answer, but for the stop reason.
STOPPED_TEXT = '{"box_count": 3, "items": ["tea"]'
STOPPED_ARGUMENTS = '{"box_count": 3, "items": ["tea"]}'


def stopped(provider, mode, stop):
    decodes_arguments = provider in ("anthropic", "gemini", "bedrock") and "TOOLS" in mode
    return Said(STOPPED_ARGUMENTS if decodes_arguments else STOPPED_TEXT, stop)


@each_stock_call
def test_the_base_class_sends_what_stock_sends_and_repairs_the_reply(run, server, call):
    assert run(Stock, [CLEAN], call)[-1].model_dump() == ORDER.model_dump()
    stock_request = json.dumps(server.requests).replace("Stock", "Order")
    result = run(Order, [MISSPELT], call)[-1]
    assert (result, type(result)) == (ORDER, Order)
    assert "renamed_key" in [repair.kind for repair in repairs_of(result)]
    assert json.dumps(server.requests) == stock_request


@each_stock_call
def test_the_base_class_refuses_a_stopped_reply_even_if_it_is_valid(run, call):
    with pytest.raises(REFUSALS):
        run(Order, [Said(CLEAN, "early")], call, max_retries=0)


@each_row
@pytest.mark.parametrize("wrap", [False, True])
def test_an_invalid_reply_is_asked_again_with_the_feedback(run, server, wrap):
    assert run(Order, [INVALID, CLEAN], wrap=wrap) == [ORDER]
    assert ["Correct this and send" in json.dumps(request) for request in server.requests] == [False, True]


@each_row
@each_call
def test_with_repair_takes_messy_plain_content_for_any_schema(run, server, call):
    said = Said("Sure:\n```json\n{boxCount: 3, items: ['tea', 'milk',],}\n```", as_content=True)
    *drafts, result = run(Stock, [said], call, wrap=True)
    assert (result, len(server.requests)) == (Stock(**dict(ORDER)), 1)
    assert any(draft.box_count == 3 and draft.items != ORDER.items for draft in drafts) == ("stream" in call)


@each_row
@each_call
def test_with_repair_refuses_a_stopped_reply(run, provider, mode, call):
    with pytest.raises(REFUSALS, match=r"cut off|blocked|failed \("):
        run(Order, [stopped(provider, mode, "early")], call, wrap=True, max_retries=0)


@each_row
def test_with_repair_asks_again_after_the_token_limit_only_where_stock_does(run, server, provider, mode):
    replies = [stopped(provider, mode, "limit"), CLEAN]
    try:
        run(Stock, replies)
    except IncompleteOutputException:
        with pytest.raises(IncompleteOutputException) as caught:
            run(Order, replies, wrap=True)
        assert (caught.value.__cause__.code, len(server.requests)) == ("truncated", 1)
    else:
        assert (run(Order, replies, wrap=True), len(server.requests)) == ([ORDER], 2)


POLICY = 'Returns are\n"free" for 30 days.'


def skip_if_stock_refuses_lengths(provider, mode, wrap):
    if not wrap and provider == "bedrock" and (provider, mode) in DIALECTS:
        pytest.skip("instructor's own strict schema for Bedrock takes no minLength")


def citing(quote):
    return json.dumps({"citations": [{"source": "policy", "quote": quote}], "answer": "They are free."})


@each_stock_call
@pytest.mark.parametrize("wrap", [False, True])
def test_a_citation_must_quote_the_request(run, provider, mode, call, wrap):
    skip_if_stock_refuses_lengths(provider, mode, wrap)
    assert run(CitedAnswerSchema, [citing('are "free" for 30')], call, wrap, POLICY)[-1].answer == "They are free."
    with pytest.raises(REFUSALS, match="the quote is not in"):
        run(CitedAnswerSchema, [citing("free for a year")], call, wrap, POLICY, max_retries=0)


@each_row
def test_a_refused_quote_is_no_source_when_it_is_asked_for_again(run, server, provider, mode):
    skip_if_stock_refuses_lengths(provider, mode, wrap=False)
    with pytest.raises(InstructorRetryException, match="the quote is not in"):
        run(CitedAnswerSchema, [citing("free for a year")] * 2, message=POLICY, max_retries=1)
    assert len(server.requests) == 2


class Tree(BaseIOSchema):
    """A tree."""

    name: str
    child: "Tree | None" = None


@pytest.mark.parametrize(
    ("provider", "mode"), [row for row in ROWS if row[1] == "MD_JSON"] + [("anthropic", "JSON"), ("cohere", "TOOLS")]
)
@pytest.mark.parametrize(("call", "wrap"), [("run", False), ("run", True), ("run_stream", True)])
def test_an_inner_object_is_not_the_answer(run, call, wrap):
    reply = '{"name": "root", "child": {"name": "leaf"},}'
    assert run(Tree, [reply], call, wrap)[-1] == Tree(name="root", child=Tree(name="leaf"))


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(ge=1, le=9)


class Dog(BaseModel):
    kind: Literal["dog"]


class Survey(BaseIOSchema):
    """All that instructor's own strict schemas refuse or lose."""

    votes: dict[str, int]
    place: tuple[int, str]
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]


SURVEY = Survey(votes={"FR": 12}, place=(4, "Rue Cler"), pet=Cat(kind="cat", lives=9))
RE_ENCODED = {
    "votes": [{"key": "FR", "value": 12}],
    "place": {"__item_0__": 4, "__item_1__": "Rue Cler"},
    "pet": {"kind": "cat", "lives": 9},
}


def schemas_in(value):
    """Every schema of a survey in a request. Bedrock takes one as JSON text."""
    if isinstance(value, str) and '"votes"' in value:
        value = json.loads(value)
    if isinstance(value, dict) and "votes" in value.get("properties", ()):
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [schema for each in inner for schema in schemas_in(each)]


@pytest.mark.parametrize(("provider", "mode"), DIALECTS)
@each_call
def test_a_strict_mode_is_sent_the_export_and_the_answer_comes_back_whole(run, server, provider, mode, call):
    if IS_OLD_INSTRUCTOR and provider == "anthropic":
        pytest.skip("instructor 1.17 does not know this SDK's strict mode, and describes the schema in the prompt")
    schema = export_schema(Survey, DIALECTS[provider, mode])
    answer = SURVEY.model_dump(mode="json") if provider == "gemini" else RE_ENCODED
    validate(answer, schema)
    assert run(Survey, [json.dumps(answer)], call, wrap=True)[-1] == SURVEY
    [request] = server.requests
    assert schemas_in(request) == [schema] * (2 if mode == "RESPONSES_TOOLS" else 1)


@pytest.mark.parametrize(("provider", "mode"), [row for row in ROWS if row not in DIALECTS])
def test_any_other_mode_is_sent_instructors_own_request(run, server):
    run(Order, [CLEAN])
    unwrapped = server.requests
    run(Order, [CLEAN], wrap=True)
    assert server.requests == unwrapped


@pytest.mark.parametrize(("provider", "mode"), [row for row in ROWS if row[1].endswith("TOOLS")])
def test_a_reader_gets_each_reply_with_its_calls_and_its_own_usage(run, provider):
    replies = []
    with_usage = {"stream_options": {"include_usage": True}} if provider == "litellm" else {}

    def read(reply):
        replies.append(reply)
        return try_parse(reply, Order)

    run(Order, [Said(INVALID, tool="other"), CLEAN], wrap=True, **{READER: read})
    run(Order, [Said(CLEAN, tool="other")], "run_stream", wrap=True, **{READER: read}, **with_usage)
    assert [reply.usage for reply in replies] == [Usage(INPUT_TOKENS, OUTPUT_TOKENS)] * 3
    if provider != "cohere":
        assert [call.name for reply in replies for call in reply.tool_calls] == ["other", "Order", "other"]


def count_labels(labels: dict[str, str]) -> int:
    """Count the labels."""
    return len(labels)


@each_row
def test_the_orchestrator_runs_a_tool_that_takes_a_mapping(server, finish, provider, mode):
    is_re_encoded = DIALECTS.get((provider, mode), "gemini") != "gemini"
    labels = [{"key": "size", "value": "L"}] if is_re_encoded else {"size": "L"}
    server.script(map(json.dumps, [calls("count_labels", labels=labels), answer("One")]))
    orchestrator = Orchestrator(client=client_of(provider, mode, server.url, False), model="m", tools=[count_labels])
    response = finish(orchestrator.process("How many?"))
    assert (response.error, [result.output for result in response.results], len(server.requests)) == (None, [1], 2)
    if not (IS_OLD_INSTRUCTOR and provider == "anthropic"):
        assert ("Each key once" in json.dumps(server.requests[0])) == is_re_encoded


def echo(text: str) -> str:
    return text


@each_row
def test_the_orchestrators_stream_takes_a_step_a_native_call_and_a_bare_answer(server, finish, provider, mode):
    async def collect(events):
        return [each async for each in events]

    # The scripted Cohere makes no native calls.
    native = json.dumps(calls("echo", text="b")) if provider == "cohere" else Said('{"text": "b"}', tool="echo")
    server.script([json.dumps(calls("echo", text="a")), native, Said("All done", as_content=True)])
    orchestrator = Orchestrator(client=client_of(provider, mode, server.url, True), model="m", tools=[echo])
    response = finish(collect(orchestrator.stream("Go")))[-1]
    assert (response.unwrap(), [each.output for each in response.results]) == ("All done", ["a", "b"])
    assert response.usage == Usage(3 * INPUT_TOKENS, 3 * OUTPUT_TOKENS)


@each_row
def test_the_orchestrator_sends_less_after_a_rejection_in_any_words(server, finish, provider, mode):
    server.script([json.dumps(answer("One")), Rejected({"message": "Nein", "code": 400}), json.dumps(answer("Two"))])
    orchestrator = Orchestrator(client=client_of(provider, mode, server.url, False), model="m")
    requests = [OrchestratorRequest(message=word, conversation_id=1) for word in ("oak", "elm")]
    assert [finish(orchestrator.process(each)).unwrap() for each in requests] == ["One", "Two"]
    assert ["oak" in json.dumps(each) for each in server.requests] == [True, True, False]


@each_row
def test_the_orchestrator_sends_a_picture_and_a_pdf_once_and_not_as_text(server, finish, provider, mode):
    parts = [ImageContent(url=f"data:image/png;base64,{PICTURE}"), PdfContent(url=f"data:application/pdf;base64,{PDF}")]
    server.script([json.dumps(answer("Seen"))])
    orchestrator = Orchestrator(client=client_of(provider, mode, server.url, False), model="m")
    assert finish(orchestrator.process(MultipartMessageSchema(parts=parts))).unwrap() == "Seen"
    sent = json.dumps(server.requests)
    # In a part of its own, the data ends its string. Inside a text, that quote would be escaped.
    assert (sent.count(f'{PICTURE}"'), sent.count(f'{PDF}"')) == (1, provider != "cohere")
    assert (sent.count(PICTURE), "unreadable_attachments" in sent) == (1, provider == "cohere")


@pytest.mark.parametrize(("provider", "mode"), [("openai", "RESPONSES_TOOLS")])
def test_a_call_of_the_callers_own_tool_is_not_the_answer(run, server):
    tools = [{"type": "function", "name": "reorder", "parameters": {"type": "object"}}]
    replies = [Said(STOPPED_ARGUMENTS, tool="reorder"), Said(CLEAN, tool="Order")]
    assert (run(Order, replies, wrap=True, tools=tools), len(server.requests)) == ([ORDER], 2)


@pytest.mark.parametrize(("provider", "mode"), [("cohere_v1", "TOOLS")])
@each_call
@pytest.mark.parametrize("wrap", [False, True])
def test_coheres_older_client(run, call, wrap):
    assert run(Order, [MISSPELT], call, wrap)[-1] == ORDER
    with pytest.raises(REFUSALS, match="cut off"):
        run(Order, [Said(STOPPED_TEXT, "limit")], call, wrap, max_retries=0)


def turns_of(request):
    return request.get("contents") or request.get("input") or request["messages"]


def words_of(turn):
    content = turn.get("parts") or turn["content"]
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


@each_row
@pytest.mark.parametrize("call", WHOLE_CALLS)
def test_asking_again_adds_two_turns_of_plain_text(run, server, provider, call):
    """Providers reject a call that has no result, and a turn that is empty."""
    assert run(Order, [INVALID, Said("", as_content=True), CLEAN], call, wrap=True, max_retries=2) == [ORDER]
    first, _, last = map(turns_of, server.requests)
    added = last[len(first) :]
    assert last[: len(first)] == first
    assert [turn["role"] for turn in added] == ["model" if provider == "gemini" else "assistant", "user"] * 2
    said, feedback, silence, _ = map(words_of, added)
    assert (json.loads(said), "box_count" in feedback, silence) == (json.loads(INVALID), True, "(no text)")


@pytest.mark.parametrize(("provider", "mode"), [("openai", "TOOLS")])
def test_the_error_of_a_schemas_own_method_is_shown_with_the_reply(run, server):
    class Careful(BaseModel):
        box_count: int

        @classmethod
        def model_validate_json(cls, text, **_):
            return Order.model_validate_json(text)

    assert run(Careful, [INVALID, CLEAN], wrap=True) == [ORDER]
    said, feedback = map(words_of, server.requests[1]["messages"][-2:])
    assert (said, "valid integer" in feedback) == (INVALID, True)


@pytest.mark.parametrize(("provider", "mode"), [("openai", "TOOLS")])
def test_a_client_that_is_not_wrapped_asks_again_in_its_own_way(run, server):
    run(Order, [CLEAN], wrap=True)
    run(Order, [INVALID, CLEAN])
    assert server.requests[1]["messages"][-1]["role"] == "tool"


def by_groq(generation):
    error = {"message": "Failed to call a function.", "type": "invalid_request_error", "code": "tool_use_failed"}
    return Rejected(error | {"failed_generation": generation})


each_way_to_groq = pytest.mark.parametrize(
    ("provider", "mode"), [("groq", "TOOLS"), ("openai", "TOOLS"), ("litellm", "TOOLS")]
)


@each_way_to_groq
@each_call
@pytest.mark.parametrize(
    "generation",
    [MISSPELT, f'{{"name": "Order", "arguments": {MISSPELT}}}', f"<function=Order>{CLEAN}</function>"],
    ids=["text", "call", "markup"],
)
def test_a_reply_inside_groqs_error_is_repaired(run, server, provider, call, generation):
    if provider == "litellm" and call in STREAM_CALLS:
        pytest.skip("LiteLLM's error for a stream does not keep the body")
    assert (run(Order, [by_groq(generation)], call, wrap=True)[-1], len(server.requests)) == (ORDER, 1)


@each_way_to_groq
@pytest.mark.parametrize("call", WHOLE_CALLS)
@pytest.mark.parametrize("generation", [INVALID, STOPPED_TEXT, f"Example: {CLEAN} The real order is", ""])
def test_a_bad_reply_inside_groqs_error_is_asked_for_again(run, server, call, generation):
    assert run(Order, [by_groq(generation), CLEAN], call, wrap=True) == [ORDER]
    assert server.requests[1]["messages"][-2]["content"] == (generation or "(no text)")
    with pytest.raises(InstructorRetryException):
        run(Order, [by_groq(generation)], call, wrap=True, max_retries=2)
    assert len(server.requests) == 3


@each_way_to_groq
@each_call
def test_any_other_error_is_not_asked_about(run, server, call):
    with pytest.raises(Exception, match="No such model"):
        run(Order, [Rejected({"message": "No such model", "type": "invalid_request_error"})], call, wrap=True)
    assert len(server.requests) == 1


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("is_streamed", [False, True])
def test_groqs_own_words_are_not_the_orchestrators_answer(server, finish, is_async, is_streamed):
    async def last(events):
        return [each async for each in events][-1]

    server.script(
        [by_groq("max completion tokens reached before generating a valid document"), json.dumps(answer("3"))]
    )
    orchestrator = Orchestrator(client=client_of("groq", "TOOLS", server.url, is_async), model="m")
    assert finish(last(orchestrator.stream("Go")) if is_streamed else orchestrator.process("Go")).unwrap() == "3"


@pytest.mark.parametrize(("provider", "mode"), [("openai", "TOOLS")])
def test_a_call_inside_a_validator_is_not_shown_the_outer_reply(run, server):
    class Checked(BaseIOSchema):
        """A secret that another model checks."""

        secret: str

        def model_post_init(self, _):
            client_of("openai", "TOOLS", server.url, False).create(model="m", messages=[], response_model=Order)

    run(Checked, ['{"secret": "swordfish"}', INVALID, CLEAN], wrap=True)
    assert "many" in json.dumps(server.requests[2])
    assert "swordfish" not in json.dumps(server.requests)


@pytest.mark.parametrize(("provider", "mode"), [("bedrock", "TOOLS")])
def test_a_bedrock_stream_takes_the_clients_own_model(server, provider, mode):
    sdk = client_of(provider, mode, server.url, False).client
    client = with_repair(instructor.from_bedrock(sdk, mode=instructor.Mode[mode], model="m"))
    server.script([CLEAN])
    assert list(client.create_partial(messages=[{"role": "user", "content": "Go"}], response_model=Order))[-1] == ORDER
