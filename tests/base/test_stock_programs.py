"""Programs that work with atomic-agents' own base class, and so must work with ours."""

import asyncio
import json
import pickle

import atomic_agents
import instructor
import pytest
from instructor.core import InstructorRetryException
from pydantic import BaseModel, ValidationError, field_validator

from atomic_schemas import BaseIOSchema, ParseError, Reply, ToolCall, repairs_of
from atomic_schemas.testing import ScriptedModel
from tests.base.agents import STREAM_CALLS, WHOLE_CALLS, make_agent, results

each_call = pytest.mark.parametrize("call", WHOLE_CALLS + STREAM_CALLS)
each_client = pytest.mark.parametrize("wrap", [False, True])


class Count(BaseIOSchema):
    """A count."""

    item_count: int


class Cleaning(BaseModel):
    @classmethod
    def model_validate_json(cls, text, **options):
        return super().model_validate_json(text.replace("SOME", "1"), **options)


class CleanedFirst(Cleaning, Count):
    """The method comes before our base class."""


class CleanedLast(Count, Cleaning):
    """The method comes after our base class."""


@each_call
@each_client
@pytest.mark.parametrize("schema", [CleanedFirst, CleanedLast])
def test_a_schemas_own_model_validate_json_runs_and_then_the_repairs(schema, call, wrap):
    result = results(make_agent(ScriptedModel(['{"itemCount": SOME}']), schema, call=call, wrap=wrap), call)[-1]
    assert result == schema(item_count=1)
    assert [repair.kind for repair in repairs_of(result)] == ["renamed_key"]


@each_client
def test_an_own_method_catches_pydantics_error(wrap):
    class Forgiving(Count):
        """Zero if in doubt."""

        @classmethod
        def model_validate_json(cls, text, **options):
            try:
                return super().model_validate_json(text, **options)
            except ValidationError:
                return cls.model_validate({"item_count": 0})

    assert results(make_agent(ScriptedModel(["No idea"]), Forgiving, wrap=wrap), "run") == [Forgiving(item_count=0)]


@each_client
def test_an_own_model_validate_sees_a_streamed_reply(wrap):
    class Renaming(Count):
        """Has an older name for its field."""

        @classmethod
        def model_validate(cls, data, **options):
            return super().model_validate({"item_count": data["n"]} if "n" in data else data, **options)

    agent = make_agent(ScriptedModel(['{"n": 2}']), Renaming, wrap=wrap)
    assert results(agent, "run_stream")[-1] == Renaming(item_count=2)


def test_the_base_class_as_a_type_takes_any_of_upstreams_schemas():
    class Envelope(BaseIOSchema):
        """Holds any schema."""

        content: BaseIOSchema
        kind: type[BaseIOSchema]

    theirs = atomic_agents.BasicChatInputSchema(chat_message="Hi")
    assert Envelope(content=theirs, kind=type(theirs)).content is theirs
    assert not isinstance(theirs, Count) and not issubclass(type(theirs), Count)
    with pytest.raises(ValidationError) as caught:
        Envelope(content=Cleaning(), kind=Cleaning)
    assert caught.value.error_count() == 2


@each_client
def test_a_hook_that_was_written_for_pydantics_error(wrap):
    errors = []
    agent = make_agent(ScriptedModel(['{"item_count": "{many}"}', '{"item_count": 2}']), Count, wrap=wrap)
    agent.register_hook("parse:error", errors.append)
    results(agent, "run")
    for error in (*errors, pickle.loads(pickle.dumps(*errors))):
        assert isinstance(error, ValidationError) and isinstance(error, ParseError)
        [detail] = error.errors(include_url=False)
        assert (detail["type"], detail["loc"], detail["input"]) == ("int_parsing", ("item_count",), "{many}")
        assert (json.loads(error.json())[0]["msg"], error.error_count()) == (detail["msg"], 1)


@pytest.mark.parametrize(
    ("mode", "reply"),
    [
        ("TOOLS", Reply(tool_calls=(ToolCall("Count", '{"item_count": 2}'), ToolCall("Count", '{"item_count": 3}')))),
        ("MD_JSON", Reply('{"item_count": 1} or {"item_count": 2}')),
    ],
)
@each_call
@each_client
def test_of_several_answers_none_is_picked(mode, reply, call, wrap):
    agent = make_agent(ScriptedModel(lambda request: reply), Count, instructor.Mode[mode], call, wrap)
    with pytest.raises((InstructorRetryException, ParseError), match="more than one way"):
        results(agent, call)


@each_call
@pytest.mark.parametrize("mode", ["JSON", "JSON_SCHEMA", "MD_JSON"])
@pytest.mark.parametrize("schema", [Count, CleanedFirst, CleanedLast])
@pytest.mark.parametrize(
    "text",
    ['<think>Perhaps {"item_count": 1}.</think>I cannot tell.', '<think>Perhaps\n```json\n{"item_count": 1}\n```'],
)
def test_a_draft_in_the_reasoning_is_not_the_answer(text, schema, mode, call):
    agent = make_agent(ScriptedModel(lambda request: text), schema, instructor.Mode[mode], call)
    with pytest.raises((InstructorRetryException, ParseError)):
        results(agent, call)


def test_an_own_method_runs_once_on_the_whole_text():
    seen = []

    class Watching(Count):
        """Notes what it is given."""

        @classmethod
        def model_validate_json(cls, text, **options):
            seen.append(text)
            return super().model_validate_json(text, **options)

    text = '<think>{"item_count": 1}</think>{"item_count": 2}'
    assert results(make_agent(ScriptedModel([text]), Watching, instructor.Mode.MD_JSON), "run")[0].item_count == 2
    assert seen == [text]


def test_an_invalid_stream_that_comes_in_one_piece_is_asked_again():
    model = ScriptedModel(['{"item_count": "many"}', '{"item_count": 2}'], chunk_size=100)
    assert results(make_agent(model, Count), "run_stream")[-1] == Count(item_count=2)


def test_instructors_partial_class_still_reads_chunks():
    drafts = instructor.Partial[Count].model_from_chunks(['{"item_', 'count": 2}'])
    assert [draft.item_count for draft in drafts] == [None, 2]


@each_client
def test_an_own_method_may_give_a_context(wrap):
    class Scaled(Count):
        """Counts in dozens."""

        @field_validator("item_count")
        @classmethod
        def scaled(cls, count, info):
            return count * info.context

        @classmethod
        def model_validate_json(cls, text, **options):
            return super().model_validate_json(text, context=12)

    assert results(make_agent(ScriptedModel(['{"item_count": 2}']), Scaled, wrap=wrap), "run")[0].item_count == 24


def test_a_stream_of_an_unknown_format_is_read_with_instructors_extractor():
    events = [{"words": '{"itemCo'}, {"words": 'unt": 2,}'}]

    async def each_of(items):
        for item in items:
            yield item

    async def drafts_async():
        stream = partial.from_streaming_response_async(each_of(events), lambda some: (e["words"] async for e in some))
        return [draft async for draft in stream]

    partial = instructor.Partial[Count]
    drafts = list(partial.from_streaming_response(events, lambda some: (each["words"] for each in some)))
    assert drafts[-1] == asyncio.run(drafts_async())[-1] == Count(item_count=2)
