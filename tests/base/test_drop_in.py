import datetime as dt
import logging
import pickle
from typing import Annotated, Literal

import instructor
import pytest
from atomic_agents import BaseTool
from instructor.core import IncompleteOutputException, InstructorRetryException
from pydantic import Field, PrivateAttr, ValidationError, field_validator, model_validator

from atomic_schemas import BaseIOSchema, ImageContent, ParseError, Priority, Reply, TextContent, ToolCall, repairs_of
from atomic_schemas.testing import ScriptedModel
from tests.base.agents import MODES, STREAM_CALLS, WHOLE_CALLS, make_agent, results

each_mode = pytest.mark.parametrize("mode", MODES)
each_mode_and_md_json = pytest.mark.parametrize("mode", [*MODES, instructor.Mode.MD_JSON])
each_call = pytest.mark.parametrize("call", WHOLE_CALLS + STREAM_CALLS)


class Booking(BaseIOSchema):
    """A booking, with everything that stops atomic-agents from streaming."""

    guest_name: str = Field(min_length=2)
    status: Literal["held", "confirmed"]
    priority: Priority
    start: dt.date
    end: dt.date
    nights: int
    note: Annotated[TextContent | ImageContent, Field(discriminator="type")]
    extra_beds: int = 0
    wishes: list[str] = Field(default_factory=list)
    _seen: bool = PrivateAttr(False)

    @field_validator("start", mode="before")
    @classmethod
    def unchanged(cls, value):
        return value

    @model_validator(mode="after")
    def in_order(self):
        if self.end < self.start:
            raise ValueError("end is before start")
        return self


MESSY = """Here:\n```json\n{guest_name: 'Ada', "status": "Held", "priority": "high", "start": "2026-05-01",
"end": "May 4, 2026", "nights": "3", "note": {"type": "text", "text": "Late"}, "extraBeds": 1,}\n```"""
BACKWARDS = MESSY.replace("May 4", "April 4")
BOOKING = Booking(
    guest_name="Ada",
    status="held",
    priority="high",
    start=dt.date(2026, 5, 1),
    end=dt.date(2026, 5, 4),
    nights=3,
    note=TextContent(text="Late"),
    extra_beds=1,
)


@each_mode
@each_call
def test_a_messy_reply_costs_one_request(mode, call):
    model = ScriptedModel([MESSY])
    agent = make_agent(model, Booking, mode, call)
    result = results(agent, call)[-1]
    assert (result, type(result), len(model.requests)) == (BOOKING, Booking, 1)
    assert pickle.loads(pickle.dumps(result)) == BOOKING
    assert result.model_dump() == BOOKING.model_dump()
    assert ("renamed_key", ("extra_beds",)) in [(repair.kind, repair.path) for repair in repairs_of(result)]
    assert agent.history.history[-1].content == BOOKING


@each_mode
@pytest.mark.parametrize("call", WHOLE_CALLS)
def test_what_cannot_be_repaired_is_asked_again_with_short_feedback(mode, call):
    model = ScriptedModel([BACKWARDS, MESSY])
    assert results(make_agent(model, Booking, mode, call), call) == [BOOKING]
    assert len(model.requests) == 2
    feedback = model.requests[1]["messages"][-1]["content"]
    assert "- end is before start\n" in feedback
    assert "http" not in feedback


def test_the_last_refusal_is_at_hand_when_the_retries_run_out():
    model = ScriptedModel(lambda request: "Sorry.")
    with pytest.raises(InstructorRetryException) as caught:
        results(make_agent(model, Booking), "run")
    assert isinstance(caught.value.__cause__, ParseError)
    assert (caught.value.__cause__.code, len(model.requests)) == ("no_answer", 4)


@each_mode_and_md_json
@pytest.mark.parametrize("call", STREAM_CALLS)
def test_a_stream_gives_live_drafts(mode, call):
    drafts = results(make_agent(ScriptedModel([MESSY], chunk_size=1), Booking, mode, call), call)
    assert list(dict.fromkeys(draft.guest_name for draft in drafts)) == [None, "A", "Ad", "Ada"]
    assert list(dict.fromkeys(draft.priority for draft in drafts)) == [None, Priority.HIGH]
    assert drafts[-1] == BOOKING


@each_mode
@pytest.mark.parametrize("call", STREAM_CALLS)
def test_an_invalid_stream_raises_at_its_end_and_is_not_kept(mode, call):
    agent = make_agent(ScriptedModel([BACKWARDS]), Booking, mode, call)
    with pytest.raises((ParseError, InstructorRetryException), match="end is before start"):
        results(agent, call)
    assert [message.role for message in agent.history.history] == ["user"]


class Note(BaseIOSchema):
    """A note."""

    text: str


@each_mode
@each_call
@pytest.mark.parametrize(
    ("text", "is_flagged"), [('{"text": "Do no', False), ('{"text": "Do"', True), ('{"text": "Do"}', True)]
)
def test_a_cut_off_reply_is_never_accepted(mode, call, text, is_flagged):
    parts = {"tool_calls": (ToolCall("Note", text),)} if mode is instructor.Mode.TOOLS else {"text": text}
    model = ScriptedModel(lambda request: Reply(**parts, cut_off=is_flagged))
    with pytest.raises((ParseError, InstructorRetryException, IncompleteOutputException), match=r"cut off|incomplete"):
        results(make_agent(model, Note, mode, call), call)


def test_a_streamed_refusal():
    with pytest.raises(InstructorRetryException, match="Not that"):
        results(make_agent(ScriptedModel([Reply(refusal="Not that.")]), Note), "run_stream")


def test_a_plain_instructor_client_and_its_validation_context():
    class Greeting(BaseIOSchema):
        """A greeting."""

        text: str

        @field_validator("text")
        @classmethod
        def signed(cls, text, info):
            return text + info.context["name"]

    client = ScriptedModel(["{text: 'Hi '}"] * 2).client()
    options = {"model": "m", "messages": [], "response_model": Greeting, "context": {"name": "Bo"}}
    result, completion = client.create_with_completion(**options)
    assert (result.text, completion.id) == ("Hi Bo", "scripted")
    assert list(client.create_partial(**options))[-1].text == "Hi Bo"


def test_repairs_are_logged_and_a_clean_reply_has_none(caplog):
    agent = make_agent(ScriptedModel(['{"text": "a"}', '{"Text": "a"}']), Note)
    with caplog.at_level(logging.INFO, "atomic_schemas"):
        assert repairs_of(results(agent, "run")[0]) == ()
        results(agent, "run")
    assert caplog.messages == ['Repaired a reply for Note: text: renamed_key (from "Text")']


def test_direct_calls_keep_pydantics_meaning():
    results(make_agent(ScriptedModel([MESSY]), Booking), "run")
    for validate, data in [(Note.model_validate_json, '{"text": "a",}'), (Note.model_validate, {"Text": "a"})]:
        with pytest.raises(ValidationError):
            validate(data)
    with pytest.raises(ValidationError):
        Booking.model_validate_json(BOOKING.model_dump_json().replace(":3", ':"3"'), strict=True)


def test_a_local_class_may_refer_to_another_by_name():
    class Inner(BaseIOSchema):
        """Inside."""

    class Outer(BaseIOSchema):
        """Outside."""

        inner: "Inner"

    assert Outer(inner={}).inner == Inner()


class Bare(BaseIOSchema):
    count: int


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("call", [*WHOLE_CALLS, *STREAM_CALLS])
def test_a_schema_needs_no_docstring(call, mode):
    assert results(make_agent(ScriptedModel(["{count: '2',}"]), Bare, mode, call), call)[-1] == Bare(count=2)


def test_a_tool_whose_input_has_no_docstring_has_a_description():
    class Count(BaseTool[Bare, Bare]):
        def run(self, params):
            return params

    assert Count().tool_description == "Bare"


def test_a_users_own_class_with_instructors_base_is_not_taken_for_instructors():
    class Own(Bare, instructor.OpenAISchema):
        pass

    with pytest.raises(ValidationError):
        Own.model_validate_json("{count: 2}")
