import gc
import pickle
import subprocess
import sys
import weakref
from typing import Literal

import instructor
import pytest
from atomic_agents.context import ChatHistory
from pydantic import AliasPath, ConfigDict, Field, ValidationError, computed_field, create_model
from pydantic.alias_generators import to_camel

from atomic_schemas import (
    BaseIOSchema,
    ChatOutputSchema,
    Classification,
    ImageChatHistory,
    ImageContent,
    MessageSchema,
    Page,
    TextContent,
    TurnSchema,
    parse,
)
from atomic_schemas.testing import ScriptedModel
from tests.base.agents import make_agent


class Aliased(BaseIOSchema):
    """Aliased fields."""

    sender: str = Field(alias="from")
    first: int = Field(0, validation_alias=AliasPath("numbers", 0))


class Camel(BaseIOSchema):
    """Dumped by alias, with a computed field."""

    model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True, extra="forbid")
    item_count: int = 0

    @computed_field
    def twice(self) -> int:
        return 2 * self.item_count


class Outer:
    class Inner(BaseIOSchema):
        """A class in a class."""

        mail: Aliased


def form(name="My Form v1.2", **fields):
    return create_model(name, __base__=BaseIOSchema, __doc__="A form.", **fields)


def reloaded(*messages):
    history, again = ChatHistory(), ChatHistory()
    for message in messages:
        history.add_message("user", message)
    again.load(history.dump())
    return [message.content for message in again.history]


MAIL = Aliased.model_validate({"from": "a", "numbers": [7]})


@pytest.mark.parametrize(
    "message",
    [
        MAIL,
        Camel(itemCount=2),
        Outer.Inner(mail=MAIL),
        Page[Aliased](items=[MAIL]),
        Classification[Literal["a.b", "c"]](label="a.b", confidence=1),
        form(age=int)(age=3),
    ],
    ids=lambda message: type(message).__name__,
)
def test_a_saved_history_loads(message):
    assert reloaded(message) == [message]


def test_run_time_classes_that_share_a_name_are_told_apart():
    messages = [form("Form", a=(int, 0))(a=1), form("Form", b=(int, 0))(b=2), form("Camel", c=int)(c=3)]
    assert reloaded(*messages) == messages


def test_field_names_are_accepted_only_from_a_saved_history():
    with pytest.raises(ValidationError):
        Aliased.model_validate_json('{"sender": "a"}')


def test_a_history_and_a_pickle_load_in_another_process(tmp_path):
    (tmp_path / "program.py").write_text(
        "import pathlib, pickle, sys\n"
        "from atomic_agents.context import ChatHistory\n"
        "from pydantic import create_model\n"
        "from atomic_schemas import BaseIOSchema, Page\n"
        "def main():\n"
        "    Form = create_model('Form 1', __base__=BaseIOSchema, __doc__='A form.', age=int)\n"
        "    messages, history, saved = [Form(age=3), Page[Form](items=[])], ChatHistory(), pathlib.Path('saved')\n"
        "    if saved.exists():\n"
        "        history.load(saved.read_text())\n"
        "        print([m.content for m in history.history] == messages, pickle.load(sys.stdin.buffer).items)\n"
        "    for message in messages:\n"
        "        history.add_message('user', message)\n"
        "    saved.write_text(history.dump())\n"
        "main()\n"
    )
    page = pickle.dumps(Page[float](items=[1.5]))
    for _ in range(2):
        run = subprocess.run([sys.executable, "program.py"], cwd=tmp_path, input=page, capture_output=True)
    assert run.stdout == b"True [1.5]\n", run.stderr.decode()


def test_a_run_time_class_is_not_kept_alive():
    schema = form("Passing", age=int)
    assert parse("{age: 3}", schema).age == 3
    reference = weakref.ref(schema)
    del schema
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("mode", [instructor.Mode.TOOLS, instructor.Mode.JSON_SCHEMA])
def test_providers_get_legal_names(mode):
    model = ScriptedModel(['{"items": []}', "{}"])
    make_agent(model, Page[ChatOutputSchema], mode).run()
    make_agent(model, form(), mode).run()
    sent = [
        each.get("tool_choice", {}).get("function") or each["response_format"]["json_schema"] for each in model.requests
    ]
    assert [each["name"] for each in sent] == ["PageOfChatOutputSchema", "My_Form_v1_2"]


@pytest.mark.parametrize("url", ["https://example.com/cat", "data:image/png;base64,AAAA"])
def test_images_reach_the_model_as_pictures(url):
    image = ImageContent(url=url)
    messages = [image, MessageSchema(content=image), TurnSchema(role="user", content=[TextContent(text="Who?"), image])]
    model = ScriptedModel(lambda request: {"response": "A cat"})
    agent = make_agent(model, ChatOutputSchema, history=ImageChatHistory())
    for message in messages:
        agent.reset_history()
        agent.run(message)
        assert agent.history.history[0].content == message
    picture = {"type": "image_url", "image_url": {"url": url}}
    contents = [request["messages"][-1]["content"] for request in model.requests]
    assert contents[:2] == [[picture], [picture]]
    assert contents[2][1:] == [picture]
    assert "Who?" in contents[2][0]["text"]
    assert url not in contents[2][0]["text"]
