import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import AfterValidator, Field

from atomic_schemas import (
    ApprovalError,
    BaseIOSchema,
    ConversationSchema,
    OrchestratorRequest,
    Reply,
    SqliteStore,
    Toolbox,
    ToolCall,
)
from tests.orchestration.scripts import answer, ask, calls, contents, decide, divide, make, results_in, together


@pytest.fixture
def paid():
    return []


@pytest.fixture
def shop(paid):
    """Return a maker of orchestrators whose model first sends ``step``, and then reports what came of it."""

    def refund(amount: int, request: OrchestratorRequest) -> str:
        paid.append((request.deps, amount))
        return "paid"

    def start(step=None, tool=refund, max_concurrency=None, **options):
        def reply(request):
            last = contents(request)[-1]
            if last.get("message") == "Refund":
                return step or calls("refund", amount="5")
            ends = [each.get("output") or each["error"]["code"] for each in results_in(request)]
            return answer(" ".join(map(str, ends)) or "nothing")

        tools = Toolbox([tool, divide], needs_approval=["refund"], max_concurrency=max_concurrency)
        return make(reply, tools=tools, **options)[1]

    return start


@pytest.fixture(params=["memory", "file"])
def store(request, tmp_path):
    return SqliteStore(tmp_path / "bot.db") if request.param == "file" else None


@pytest.mark.parametrize("conversation", ["c", None])
def test_a_call_waits_and_then_runs_once(shop, paid, store, conversation):
    bot = shop(store=store)
    waiting = ask(bot, "Refund", conversation, deps="ann")
    [call] = waiting.pending
    assert (call.function, call.arguments) == ("refund", {"amount": 5})
    assert (waiting.reply, waiting.error, waiting.tool_calls, paid) == (None, None, None, [])
    with pytest.raises(ApprovalError):
        waiting.unwrap()

    done = decide(bot, conversation, {call.id: True}, deps="ann")
    assert (done.unwrap(), done.pending, done.results[0].id) == ("paid", [], call.id)
    assert [each["tool"] for each in done.tool_calls] == ["refund"]
    assert isinstance(decide(bot, conversation, {call.id: True}).error, ApprovalError)
    assert paid == [("ann", 5)]


def test_a_declined_call_never_runs(shop, paid, store):
    bot = shop(store=store)
    [call] = ask(bot, "Refund", 1).pending
    declined = decide(bot, 1, {call.id: False})
    assert (declined.reply, declined.tool_calls, declined.results[0].error.code) == ("declined", None, "declined")
    assert isinstance(decide(bot, 1, {call.id: True}).error, ApprovalError)
    assert paid == []


THREE_CALLS = together(("refund", {"amount": 1}), ("divide", {"a": 1, "b": 2}), ("refund", {"amount": 2}))


def test_later_calls_wait_behind_a_pending_one_even_over_a_restart(shop, paid, tmp_path):
    def restarted():
        return shop(THREE_CALLS, store=SqliteStore(tmp_path / "bot.db"))

    waiting = ask(restarted(), "Refund", 1)
    [first] = waiting.pending
    assert waiting.results == ()
    half_way = decide(restarted(), 1, {first.id: True})
    [second] = half_way.pending
    assert ([each.output for each in half_way.results], second.arguments) == (["paid", 0.5], {"amount": 2})
    assert (decide(restarted(), 1, {second.id: True}).reply, paid) == ("paid 0.5 paid", [(None, 1), (None, 2)])


def test_no_call_runs_behind_one_that_is_declined_overtaken_or_failed(shop, paid, store):
    bot = shop(THREE_CALLS, store=store)
    [call] = ask(bot, "Refund", 1).pending
    assert decide(bot, 1, {call.id: False}).reply == "declined not_run not_run"
    ask(bot, "Refund", 2)
    assert ask(bot, "Wait", 2).reply == "declined not_run not_run"
    failed = ask(shop(together(("divide", {"a": 1, "b": 0}), ("refund", {"amount": 1}))), "Refund")
    assert (failed.reply, failed.pending, paid) == ("tool_failed not_run", [], [])


def test_a_call_that_could_not_be_read_does_not_wait_for_its_turn(shop):
    written = [("refund", '{"amount": 1}'), ("divide", '{"a": 1, "b": 2'), ("divide", '{"a": 1, "b": 2}')]
    bot = shop(Reply(tool_calls=tuple(ToolCall(*each) for each in written)))
    [call] = ask(bot, "Refund", 1).pending
    paid, *others = decide(bot, 1, {call.id: True}).reply.split()
    assert paid == "paid" and "0.5" not in others


def test_the_model_is_told_why_a_call_was_declined(shop):
    bot = shop()
    [call] = ask(bot, "Refund", 1).pending
    with pytest.raises(ValueError, match="declined"):
        decide(bot, 1, {call.id: True}, reason="At most 3")
    decide(bot, 1, {call.id: False}, reason="At most 3")
    assert "They said: At most 3" in asyncio.run(bot.history(1)).turns[1].text


def test_a_pending_call_shows_its_defaults_but_for_one_that_is_made_anew(shop, paid):
    class Line(BaseIOSchema):
        """A line."""

        key: UUID = Field(default_factory=uuid4)
        tags: list[str] = Field(default_factory=list)

    def refund(lines: list[Line], everything: bool = True) -> str:
        return "paid"

    bot = shop(calls("refund", lines=[{}]), refund)
    [call] = ask(bot, "Refund", 1).pending
    assert call.arguments == {"lines": [{"tags": []}], "everything": True}
    assert decide(bot, 1, {call.id: True}).reply == "paid"


def test_a_default_that_has_changed_needs_a_new_approval(shop, tmp_path):
    def with_default(default):
        def refund(amount: int = default) -> None: ...

        return shop(calls("refund"), refund, store=SqliteStore(tmp_path / "bot.db"))

    [call] = ask(with_default(5), "Refund", 1).pending
    [again] = decide(with_default(500), 1, {call.id: True}).pending
    assert again.arguments == {"amount": 500}


def test_independent_calls_do_not_wait_but_the_model_waits_for_the_last_decision(shop, paid):
    bot = shop(THREE_CALLS, max_concurrency=2)
    waiting = ask(bot, "Refund", 1)
    first, second = waiting.pending
    assert [each.output for each in waiting.results] == [0.5]
    half_way = decide(bot, 1, {second.id: True})
    assert (half_way.reply, half_way.pending, paid) == (None, [first], [(None, 2)])
    assert asyncio.run(bot.pending(1)) == [first]
    assert decide(bot, 1, {first.id: False}).reply == "declined 0.5 paid"


def test_a_new_message_declines_what_is_pending(shop, paid, store):
    bot = shop(store=store)
    [call] = ask(bot, "Refund", 1).pending
    assert ask(bot, " ", 1).error and asyncio.run(bot.pending(1)) == [call]
    assert ask(bot, "Wait", 1).reply == "declined"
    assert isinstance(decide(bot, 1, {call.id: True}).error, ApprovalError)
    assert paid == []


def test_seeded_turns_decline_what_is_pending(shop, store):
    bot = shop(store=store)
    [call] = ask(bot, "Refund", 1).pending
    asyncio.run(bot.seed(1, ConversationSchema(turns=[])))
    assert asyncio.run(bot.pending(1)) == [call]
    asyncio.run(bot.seed(1, ConversationSchema(turns=[{"role": "user", "content": "Wait"}])))
    assert asyncio.run(bot.pending(1)) == []


def test_an_approval_covers_no_other_call(shop, paid):
    bot = shop(Reply(tool_calls=(ToolCall("refund", '{"amount": 5}', "call_1"),)))
    [old], [other] = ask(bot, "Refund", 1).pending, ask(bot, "Refund", 2).pending
    [new] = ask(bot, "Refund", 1).pending
    for decisions in [{old.id: True}, {other.id: True}, {"call_1": True}, {new.id: True, old.id: True}, {}]:
        refused = decide(bot, 1, decisions)
        assert (type(refused.error), refused.pending) == (ApprovalError, [new])
    assert isinstance(decide(bot, None, {new.id: True}).error, ApprovalError)
    new.arguments["amount"] = 5000
    decide(bot, 1, {new.id: True})
    assert paid == [(None, 5)]


@pytest.mark.parametrize("decision", ["no", 1, None])
def test_a_decision_is_true_or_false(shop, paid, decision):
    bot = shop()
    [call] = ask(bot, "Refund", 1).pending
    with pytest.raises(TypeError, match="True or False"):
        decide(bot, 1, {call.id: decision})
    assert paid == []


def test_the_tool_gets_the_arguments_that_were_shown(shop, paid):
    class Refund(BaseIOSchema):
        """A refund."""

        cents: Annotated[int, AfterValidator(lambda euros: euros * 100)] = Field(alias="euros")
        version: str
        key: UUID = Field(default_factory=uuid4)

    def refund(details: Refund) -> str:
        paid.append((details.cents, details.version))
        return "paid"

    bot = shop(json.dumps(calls("refund", euros=5, version=0)).replace("0}", "3.10}"), refund)
    [call] = ask(bot, "Refund", 1).pending
    assert call.arguments == {"euros": 500, "version": "3.10"}
    assert (decide(bot, 1, {call.id: True}).reply, paid) == ("paid", [(500, "3.10")])


def test_arguments_that_now_mean_something_else_need_a_new_approval(shop, paid):
    rates = count(1)

    def refund(amount: Annotated[int, AfterValidator(lambda amount: amount * next(rates))]) -> None:
        paid.append(amount)

    bot = shop(tool=refund)
    [call] = ask(bot, "Refund", 1).pending
    [again] = decide(bot, 1, {call.id: True}).pending
    assert (again.arguments, again.id != call.id, paid) == ({"amount": 10}, True, [])


def test_a_forgotten_call_cannot_be_approved(shop, paid, store):
    bot = shop(store=store)
    [call] = ask(bot, "Refund", 1).pending
    asyncio.run(bot.forget(1))
    assert isinstance(decide(bot, 1, {call.id: True}).error, ApprovalError) and paid == []


def test_rivals_on_one_file_run_each_call_once_and_answer_once(shop, paid, tmp_path):
    step = together(("refund", {"amount": 1}), ("refund", {"amount": 2}))
    bots = [shop(step, max_concurrency=2, store=SqliteStore(tmp_path / "bot.db")) for _ in range(4)]
    for conversation in range(5):
        paid.clear()
        decisions = [{call.id: True} for call in ask(bots[0], "Refund", conversation).pending]
        with ThreadPoolExecutor(4) as threads:
            responses = list(threads.map(decide, bots, [conversation] * 4, decisions * 2))
        assert sorted(paid) == [(None, 1), (None, 2)]
        assert [type(each.error) for each in responses].count(ApprovalError) == 2
        assert sum(each.error is None and each.reply is not None for each in responses) == 1
        turns = asyncio.run(bots[0].history(conversation)).turns
        assert [json.loads(each.text)["output"] for each in turns if each.role == "tool"] == ["paid", "paid"]


def test_a_call_whose_predicate_raises_is_not_recorded_as_run(paid):
    def refund(amount: int) -> None:
        paid.append(amount)

    toolbox = Toolbox([refund], needs_approval={"refund": lambda arguments: 1 / arguments.amount > 1})
    bot = make(lambda request: answer("no") if results_in(request) else calls("refund", amount=0), tools=toolbox)[1]
    response = ask(bot, "Refund")
    assert [each.error.code for each in response.results] == ["approval_failed"]
    assert (response.tool_calls, response.pending, paid) == (None, [], [])
