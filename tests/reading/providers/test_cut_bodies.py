"""A body whose connection broke is never taken for the model's own text."""

import json

import pytest
from pydantic import BaseModel

from atomic_schemas import ParseError, Reply, read_reply, try_parse
from tests.base.providers.wires import WIRES, Said

ANSWER = '{"model": "Corolla"}'


class Car(BaseModel):
    model: str


def framed(wire_name):
    wire = WIRES[wire_name](Said(ANSWER), None)
    return [wire.frame(event).decode() for event in wire.events()]


def ollama(words, **ending):
    return json.dumps({"model": "m", "created_at": "now", "response": words, "done": bool(ending)} | ending) + "\n"


AZURES_FIRST = 'data: {"choices": [], "model": "m", "object": "", "prompt_filter_results": []}\n\n'
STREAMS = {name: framed(name) for name in ("chat", "responses", "anthropic", "gemini", "cohere", "coherev1")} | {
    "azure": [AZURES_FIRST, *framed("chat")],
    "done": [*framed("chat"), "data: [DONE]\n\n"],
    "ollama": [ollama(ANSWER[:9]), ollama(ANSWER[9:]), ollama("", done_reason="stop")],
}
each_stream = pytest.mark.parametrize("events", STREAMS.values(), ids=STREAMS)


@each_stream
def test_the_events_before_the_cut_stand(events):
    body = "".join(events)
    for end in range(len(events[0]) + 1, len(body) + 1):
        reply = read_reply(body[:end])
        assert ANSWER.startswith(reply.text), body[:end]
        assert reply.cut_off or reply.text == ANSWER, body[:end]
    assert reply == Reply(ANSWER)


@each_stream
def test_no_cut_gives_a_value_of_the_envelope(events):
    body = "".join(events)
    # Ollama's first keys are only `model` and `created_at`, which a model may have written as well.
    start = len(events[0]) if events is STREAMS["ollama"] else 0
    results = [try_parse(body[:end], Car) for end in range(start, len(body) + 1)]
    assert {each.value.model for each in results if each.ok} == {"Corolla"}


def test_a_cut_after_the_stop_reason_loses_nothing():
    assert read_reply("".join(framed("chat")) + 'data: {"choices": [], "usa') == Reply(ANSWER)


@pytest.mark.parametrize(
    "body",
    [
        framed("chat")[0][:90],
        framed("anthropic")[0][:140],
        json.dumps(WIRES["chat"](Said(ANSWER), None).whole())[:80],
        json.dumps(WIRES["anthropic"](Said(ANSWER), None).whole())[:64],
        json.dumps(list(WIRES["gemini"](Said(ANSWER), None).events()))[:-9],
    ],
    ids=["first chunk", "first event", "completion", "message", "list of chunks"],
)
def test_nothing_is_salvaged_from_an_envelope(body):
    assert read_reply(body) == Reply(cut_off=True)
    assert try_parse(body, Car, mode="salvage").error.code == "truncated"


def test_a_damaged_event_amid_others_is_an_error():
    first, second, last = framed("chat")
    with pytest.raises(ParseError, match="malformed"):
        read_reply(f"{first}{second[:30]}\n\n{last}")


@pytest.mark.parametrize("words", ['data: {"model": "Cor', '{"model": "Corolla", "choices": ["a', '{"a": 1}\n{"a'])
def test_a_models_own_cut_text_stays_text(words):
    assert read_reply(words) == Reply(words)
