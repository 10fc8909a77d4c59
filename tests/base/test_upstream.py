"""What `base/` relies on in instructor and atomic-agents. A failure here means that upstream has moved it."""

import inspect
from importlib import import_module

import instructor
import pytest
from atomic_agents.context import ChatHistory
from instructor.dsl.partial import PartialBase
from instructor.utils.core import prepare_response_model
from instructor.v2.core.registry import mode_registry
from pydantic import BaseModel

from atomic_schemas.base.subclasses import original_of
from atomic_schemas.testing import ScriptedModel
from tests.base.agents import MODES

REQUEST = {"model": "m", "messages": []}


class Plain(BaseModel):
    text: str


def instructors_handlers(mode):
    """Return instructor's own, even after ``with_repair`` has put its handlers before them."""
    handlers = mode_registry.get_handlers(instructor.Provider.OPENAI, mode)
    return getattr(handlers.request_handler.__self__, "original", handlers)


@pytest.mark.parametrize("make", [prepare_response_model, instructor.Partial.__class_getitem__])
def test_instructor_adds_one_base_class_of_its_own(make):
    subclass = make(Plain)
    assert subclass.__bases__[0] is Plain
    assert subclass.__bases__[1].__module__.startswith("instructor.")
    assert original_of(subclass) is Plain


@pytest.mark.parametrize("mode", MODES)
def test_instructor_calls_model_validate_json_and_asks_again_after_a_validation_error(mode):
    seen = []

    class Watching(Plain):
        @classmethod
        def model_validate_json(cls, text, **options):
            seen.append((cls is not Watching, text))
            return Plain(text=None if len(seen) == 1 else text)

    model = ScriptedModel(["first,", "second,"])
    assert model.client(mode).create(response_model=Watching, **REQUEST).text == "second,"
    assert seen == [(True, "first,"), (True, "second,")]
    assert "valid string" in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("name", ["from_streaming_response", "from_streaming_response_async"])
def test_instructor_hands_a_stream_to_the_partial_class(name):
    assert list(inspect.signature(getattr(PartialBase, name)).parameters)[:2] == ["completion", "stream_extractor"]


@pytest.mark.parametrize("mode", MODES)
def test_the_registry_holds_the_two_steps_under_these_names(mode):
    writer, reader = instructors_handlers(mode).request_handler, instructors_handlers(mode).response_parser
    assert list(inspect.signature(writer).parameters) == ["response_model", "kwargs"]
    assert reader.__name__ == "parse_response"
    assert list(inspect.signature(reader).parameters)[:2] == ["response", "response_model"]


def test_a_client_sends_every_request_through_create_fn():
    client = ScriptedModel([]).client()
    client.create_fn = lambda **options: options
    for create in (client.create, client.create_partial):
        assert {"response_model", "hooks"} <= create(response_model=Plain, **REQUEST).keys()


def test_a_history_loads_its_messages_itself():
    assert "model_validate_json" in ChatHistory.load.__code__.co_names


@pytest.mark.parametrize("name", ["retry_sync_v2", "retry_async_v2"])
def test_a_client_looks_its_loop_up_under_this_name(name):
    loop = getattr(import_module("instructor.v2.core.patch"), name)
    assert {"func", "response_model", "kwargs"} <= set(inspect.signature(getattr(loop, "original", loop)).parameters)


@pytest.mark.parametrize("mode", MODES)
def test_the_registry_holds_the_step_that_asks_again(mode):
    asker = instructors_handlers(mode).reask_handler
    assert list(inspect.signature(asker).parameters) == ["kwargs", "response", "exception"]
