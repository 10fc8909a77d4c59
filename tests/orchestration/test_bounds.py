import json

import pytest

from atomic_schemas import Reply, SqliteStore, TokenLimitError, ToolErrorSchema
from atomic_schemas.reading.providers import Usage
from tests.orchestration.scripts import answer, ask, calls, collect, make, recall, results_in

TOO_LONG = [
    "This model's maximum context length is 8192 tokens",
    "Your input exceeds the context window of this model",
    "prompt is too long: 209353 tokens > 199999 maximum",
    "input length and `max_tokens` exceed context limit",
    "The input token count (1200000) exceeds the maximum number of tokens allowed",
    "Input is too long for requested model.",
    "the request exceeds the available context size",
    "too many tokens: total number of tokens in the prompt cannot exceed 4081",
    "Please reduce the length of the messages or completion.",
]


def costing(step):
    return Reply(json.dumps(step), usage=Usage(100, 10))


def test_usage_counts_every_reply_of_one_request():
    script = [costing(calls("divide", a=1, b=2)), costing(answer("")), costing(answer("Half"))]
    _, bot = make(script * 2)
    assert ask(bot, "Divide", 1).usage == collect(bot.stream("Divide"))[-1].usage == Usage(300, 30)


@pytest.mark.parametrize(("budget", "steps"), [(220, 2), (221, 3)])
def test_the_model_is_not_asked_once_the_budget_is_spent(budget, steps):
    model, bot = make(lambda _: costing(calls("divide", a=1, b=2)), token_budget=budget)
    response = ask(bot, "Go")
    assert (type(response.error), response.usage) == (TokenLimitError, Usage(100 * steps, 10 * steps))
    assert len(model.requests) == steps


@pytest.mark.parametrize(
    ("output", "told"),
    [
        ("x" * 10, {"output": "x" * 10}),
        ("x" * 11, {"output": "x" * 10, "truncated": "first 10 of its 11"}),
        ([1, 2], {"output": [1, 2]}),
        (list(range(9)), {"output": "[0,1,2,3,4", "truncated": "first 10 of its 19"}),
        (ToolErrorSchema(error="x" * 99), {"error": '{"error":"', "truncated": "first 10 of"}),
    ],
)
def test_a_long_result_is_cut_for_the_model_alone(output, told):
    def fetch():
        return output

    model, bot = make([calls("fetch"), answer("Done")], tools=[fetch], max_result_length=10)
    [result] = ask(bot, "Fetch").results
    assert result.output == output or result.error.error == output.error
    [sent] = results_in(model.requests[-1])
    assert sent.keys() == {"function", *told} and told.get("truncated", "") in sent.get("truncated", "")
    assert all(sent[key] == told[key] for key in told.keys() - {"truncated"})


def holding(words, error=TOO_LONG[0]):
    """Return a model whose context holds so many of the user's messages."""

    def reply(request):
        step = recall(request)
        return RuntimeError(error) if len(step["action"]["answer"].split()) > words else step

    return reply


@pytest.mark.parametrize("error", TOO_LONG)
def test_a_history_that_is_too_long_loses_its_oldest_part(error):
    _, bot = make(holding(2, error))
    assert [ask(bot, word, 1).reply for word in "abc"] == ["a", "a b", "b c"]


@pytest.mark.parametrize(
    "error", ["overloaded", "Too many tokens, please wait before trying again", "It took too long"]
)
def test_another_failure_shortens_nothing(error):
    model, bot = make(holding(1, error))
    ask(bot, "a", 1)
    assert ask(bot, "b", 1).error and len(model.requests) == 2


def test_what_fitted_is_remembered_and_nothing_is_deleted(tmp_path):
    _, bot = make(recall, store=(store := SqliteStore(tmp_path / "bot.db")))
    for word in "abcdefgh":
        ask(bot, word, 1)
    assert ask(make(holding(2), store=store)[1], "i", 1).reply == "h i"
    assert [ask(bot, word, 1).reply for word in "jk"] == ["h i j", "h i j k"]
    assert b'"content":"a"' in (tmp_path / "bot.db").read_bytes()


def test_a_message_that_is_itself_too_long_costs_no_history():
    _, bot = make(holding(2))
    ask(bot, "a", 1)
    assert "context length" in str(ask(bot, "b c d", 1).error)
    assert ask(bot, "e", 1).reply == "a e"


def test_a_result_that_is_too_long_for_the_provider_is_cut_further():
    def fetch() -> str:
        return "x" * 200_000

    def reply(request):
        if len(json.dumps(request["messages"])) > 8000:
            return RuntimeError("context length exceeded")
        return calls("fetch") if "Fetch" in request["messages"][-1]["content"] else answer("Done")

    model, bot = make(reply, tools=[fetch])
    assert ask(bot, "Fetch", 1).reply == "Done"
    assert "first 5000 of its 200000" in results_in(model.requests[-1])[0]["truncated"]
    assert ask(bot, "Hello", 1).reply == "Done"
