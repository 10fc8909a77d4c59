import asyncio

import atomic_agents
import instructor
import pytest
from instructor.core import InstructorRetryException

from atomic_schemas import BaseIOSchema, Reply, ToolCall, repairs_of, with_repair
from atomic_schemas.testing import ScriptedModel
from tests.base.agents import MODES, STREAM_CALLS, WHOLE_CALLS, make_agent, results
from tests.corpus.schemas import Chat, Person

each_call = pytest.mark.parametrize("call", WHOLE_CALLS + STREAM_CALLS)


class Tree(BaseIOSchema):
    """A tree."""

    name: str
    children: list["Tree"] = []  # noqa: RUF012


class Theirs(atomic_agents.BaseIOSchema):
    """A schema from another package."""

    item_count: int = 0


def ask(client, target, **options):
    return client.create(model="m", messages=[{"role": "user", "content": "Go"}], response_model=target, **options)


@each_call
def test_md_json_gives_the_outer_object(call):
    model = ScriptedModel(['```json\n{"name": "root", "children": [{"name": "leaf"},]}\n```'])
    agent = make_agent(model, Tree, instructor.Mode.MD_JSON, call, wrap=True)
    assert results(agent, call)[-1] == Tree(name="root", children=[Tree(name="leaf")])
    assert len(model.requests) == 1


@each_call
def test_plain_content_where_a_tool_call_was_asked_for(call):
    model = ScriptedModel([Reply("Sure: {name: 'root'}")])
    assert results(make_agent(model, Tree, call=call, wrap=True), call)[-1] == Tree(name="root")
    assert len(model.requests) == 1


def test_the_response_is_left_as_it_came():
    model = ScriptedModel([Reply("Sorry."), Reply("{name: 'root'}")])
    result = ask(with_repair(model.client()), Tree)
    assert result._raw_response.choices[0].message.tool_calls is None
    assert [message["role"] for message in model.requests[1]["messages"]] == ["user", "assistant", "user"]


@each_call
@pytest.mark.parametrize("mode", [*MODES, instructor.Mode.MD_JSON])
def test_a_schema_with_another_base_class(mode, call):
    model = ScriptedModel(["{itemCount: '3',}"])
    result = results(make_agent(model, Theirs, mode, call, wrap=True), call)[-1]
    assert (result, type(result), len(model.requests)) == (Theirs(item_count=3), Theirs, 1)
    assert repairs_of(result)


@pytest.mark.parametrize(
    ("target", "reply", "expected"),
    [
        (list[Person], "[{fullName: 'Ana'},]", [Person(full_name="Ana")]),
        (int, "{content: '1,200'}", 1200),
        (list[int], "[1, 2,]", [1, 2]),
    ],
)
def test_targets_that_are_not_models(target, reply, expected):
    assert ask(with_repair(ScriptedModel([reply]).client()), target) == expected


def test_a_second_tool_call_is_not_ignored():
    calls = (ToolCall("Tree", '{"name": "a"}'), ToolCall("Tree", '{"name": "b"}'))
    with pytest.raises(InstructorRetryException, match="several tool calls"):
        ask(with_repair(ScriptedModel([Reply(tool_calls=calls)]).client()), Tree, max_retries=0)


def test_the_request_and_the_original_client_are_unchanged():
    model = ScriptedModel(lambda request: "{response: 'hi'}")
    client = model.client()
    assert ask(with_repair(with_repair(client)), Chat) == Chat(response="hi")
    with pytest.raises(InstructorRetryException):
        ask(client, Chat, max_retries=0)
    assert model.requests[0] == model.requests[1]
    assert ask(with_repair(client), None).choices[0].message.content == "{response: 'hi'}"


def test_concurrent_calls_each_get_their_own_response():
    client = with_repair(ScriptedModel(lambda request: Reply(f"{{name: '{request['user']}'}}")).async_client())

    async def ask_all():
        return await asyncio.gather(*(ask(client, Tree, user=str(number)) for number in range(20)))

    assert [tree.name for tree in asyncio.run(ask_all())] == [str(number) for number in range(20)]
