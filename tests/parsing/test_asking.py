import asyncio
import json
import subprocess
import sys
import threading

import groq
import httpx
import openai
import pytest
from pydantic import BaseModel

from atomic_schemas import (
    CitedAnswerSchema,
    DefinitionError,
    InvoiceSchema,
    ParseError,
    Sourced,
    Usage,
    ask,
    ask_async,
    describe,
    using_sources,
)


class Pet(BaseModel):
    name: str
    age: int


class Quote(BaseModel):
    name: Sourced[str]


GOOD = '{"name": "Rex", "age": 3}'
REX = Pet(name="Rex", age=3)


class Model:
    """Gives each reply in turn, and adds to the messages as some clients do."""

    def __init__(self, *replies):
        self.replies, self.requests = iter(replies), []

    def __call__(self, messages):
        self.requests.append(list(messages))
        messages.append("mine")
        return next(self.replies)


def response(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 5, "completion_tokens": 7}}


@pytest.fixture(params=[ask, lambda *args, **options: asyncio.run(ask_async(*args, **options))], ids=["sync", "async"])
def asking(request):
    return request.param


def test_a_reply_that_can_be_repaired_takes_one_request(asking):
    model = Model("{name: 'Rex', age: 3}")
    answer = asking(model, "Who?", Pet)
    assert (answer.value, answer.requests, answer.usage) == (REX, 1, None)
    assert "unquoted_key" in {repair.kind for repair in answer.repairs}
    [[system, user]] = model.requests
    assert (system["role"], user) == ("system", {"role": "user", "content": "Who?"})
    assert describe(Pet) in system["content"]


def test_each_retry_has_the_reply_and_its_feedback_and_usage_adds_up(asking):
    model = Model(response(GOOD, "length"), response('{"name": "Rex"}'), response(GOOD))
    answer = asking(model, "Who?", Pet)
    assert (answer.value, answer.requests, answer.usage, answer.repairs) == (REX, 3, Usage(15, 21), ())
    first, cut_off, second, missing = (message["content"] for message in model.requests[-1][2:])
    assert (first, second) == (GOOD, '{"name": "Rex"}')
    assert "cut off" in cut_off
    assert "age" in missing


@pytest.mark.parametrize(("options", "requests"), [({}, 3), ({"max_retries": 0}, 1)])
def test_the_last_error_is_raised(asking, options, requests):
    model = Model(*["no"] * (requests - 1), '{"name": "Rex"}')
    with pytest.raises(ParseError, match="age"):
        asking(model, "Who?", Pet, **options)
    assert len(model.requests) == requests


def test_null_is_an_answer_but_no_content_is_not(asking):
    answer = asking(Model(None, "null"), "Who?", Pet | None)
    assert (answer.value, answer.requests) == (None, 2)


def test_the_options_of_parse_apply(asking):
    assert asking(Model("[1,]", "[1]"), "Count", list[int], mode="exact").requests == 2


def test_the_prompts_own_system_message_is_the_only_one(asking):
    prompt = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Who?"}]
    asking(model := Model(GOOD), prompt, Pet)
    assert [message["role"] for message in model.requests[0]] == ["system", "user"]
    assert model.requests[0][0]["content"].startswith("Be brief.\n\n")
    assert prompt[0]["content"] == "Be brief."


@pytest.mark.parametrize(
    ("prompt", "target", "options"),
    [
        ([], Pet, {}),
        ("Who?", 3, {}),
        ("Who?", Quote, {}),
        ("Who?", Pet, {"max_retries": -1}),
        ("Who?", Pet, {"mode": "lenient"}),
    ],
)
def test_a_mistake_costs_no_request(asking, prompt, target, options):
    with pytest.raises(ValueError) as caught:
        asking(model := Model(GOOD), prompt, target, **options)
    assert (model.requests, isinstance(caught.value, ParseError)) == ([], False)


def test_a_value_that_is_not_in_the_sources_is_asked_for_again(asking):
    with using_sources("The dog is Rex."):
        assert asking(Model('{"name": "Max"}', '{"name": "Rex"}'), "Who?", Quote).requests == 2


def test_a_failure_of_send_passes_through(asking):
    with pytest.raises(ZeroDivisionError):
        asking(lambda messages: 1 / 0, "Who?", Pet)


def test_async_and_blocking_senders():
    async def send(messages):
        return GOOD

    def blocking(messages):
        return str(threading.current_thread() is threading.main_thread())

    assert asyncio.run(ask_async(send, "Who?", Pet)).value == REX
    assert asyncio.run(ask_async(lambda messages: send(messages), "Who?", Pet)).value == REX
    assert asyncio.run(ask_async(blocking, "On the loop's thread?", bool)).value is False
    with pytest.raises(DefinitionError, match="ask_async"):
        ask(send, "Who?", Pet)


def test_a_client_in_place_of_send_is_named_as_the_mistake(asking):
    with pytest.raises(DefinitionError, match="a function from messages"):
        asking(object(), "Who?", Pet)


def test_no_framework_is_imported():
    script = "import sys; from atomic_schemas import ask; ask(lambda m: '[1,]', 'Count', list); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "atomic_schemas.parsing.asking" in loaded
    assert not {"atomic_agents", "instructor", "openai"}.intersection(loaded)


def test_a_stream_is_refused_at_once_and_the_list_of_its_events_is_read():
    events = [{"choices": [{"index": 0, "delta": {"content": "[2]"}, "finish_reason": "stop"}]}]
    assert ask(lambda _: events, "Name a prime.", list[int]).value == [2]
    with pytest.raises(DefinitionError, match="stream"):
        ask(lambda _: iter(events), "Name a prime.", list[int])


def test_a_system_message_of_blocks_stays_one_message(asking):
    block = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    asking(model := Model(GOOD), [{"role": "system", "content": [block]}, {"role": "user", "content": "Who?"}], Pet)
    system, _ = model.requests[0]
    assert system["content"][0] == block
    assert describe(Pet) in system["content"][1]["text"]


def cited(quote):
    return {"answer": "Soon.", "citations": [{"source": "faq", "quote": quote}]}


def test_a_citation_is_checked_against_the_prompt_but_not_the_models_own_words(asking):
    prompt = [
        {"role": "user", "content": [{"type": "text", "text": "faq: Orders ship in two days."}]},
        {"role": "assistant", "content": "Orders ship at once."},
        {"role": "user", "content": "When?"},
    ]
    model = Model(cited("Orders ship at once"), cited("ship in two days"))
    assert asking(model, prompt, CitedAnswerSchema).requests == 2


def test_sources_that_are_given_come_before_the_prompt(asking):
    model = Model(cited("ship at once"), cited("ship in two days"))
    with using_sources({"faq": "Orders ship in two days."}):
        assert asking(model, "Do orders ship at once?", CitedAnswerSchema).requests == 2


def test_the_prompt_is_no_source_for_an_invoice_which_may_be_in_a_picture(asking):
    invoice = {"lines": [{"description": "Pen", "amount": 10}], "adjustments": [], "taxes": [], "total": 10}
    assert asking(Model(invoice), "Read the picture.", InvoiceSchema).value.total == 10


def rejecting(sdk, *errors):
    """Return a ``send`` whose server gives each error with the status 400 and then a good reply, and its requests."""
    error = {"message": "Failed to generate JSON.", "type": "invalid_request_error"}
    replies = [httpx.Response(400, json={"error": error | each}) for each in errors]
    model = Model(*replies, httpx.Response(200, json=response(GOOD)))
    transport = httpx.MockTransport(lambda request: model(json.loads(request.content)["messages"]))
    client = sdk(api_key="none", base_url="http://127.0.0.1:9", http_client=httpx.Client(transport=transport))
    return lambda messages: client.chat.completions.create(model="m", messages=messages), model.requests


each_sdk = pytest.mark.parametrize("sdk", [groq.Groq, openai.OpenAI])
each_ask = pytest.mark.parametrize("asker", [ask, lambda *args: asyncio.run(ask_async(*args))], ids=["sync", "async"])


@each_sdk
@each_ask
@pytest.mark.parametrize(("generation", "count"), [("{name: 'Rex', age: 3,}", 1), ('{"name": "Re', 2), ("", 2)])
def test_a_reply_inside_groqs_error_is_repaired_or_asked_for_again(sdk, asker, generation, count):
    send, requests = rejecting(sdk, {"failed_generation": generation})
    answer = asker(send, "A pet?", Pet)
    assert (answer.value, answer.requests, len(requests)) == (REX, count, count)
    assert all(message["content"] for message in requests[-1])


@each_sdk
@each_ask
def test_any_other_rejection_is_raised(sdk, asker):
    send, requests = rejecting(sdk, {})
    with pytest.raises((groq.BadRequestError, openai.BadRequestError)):
        asker(send, "A pet?", Pet)
    assert len(requests) == 1


def test_half_a_surrogate_pair_is_not_sent_back():
    model = Model("No \ud83d", GOOD)
    assert ask(model, "A pet?", Pet).value == REX
    assert model.requests[1][-2]["content"] == "No ?"
