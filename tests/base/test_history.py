import asyncio
import gc
import json
import pickle
import subprocess
import sys
import weakref
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import instructor
import pytest
from atomic_agents import AgentConfig, AtomicAgent
from atomic_agents.context import ChatHistory
from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    Base64Bytes,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    Json,
    PlainSerializer,
    PlainValidator,
    RootModel,
    ValidationError,
    computed_field,
    create_model,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import core_schema
from typing_extensions import TypedDict

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    ChatOutputSchema,
    Classification,
    ImageChatHistory,
    ImageContent,
    MessageSchema,
    Page,
    Priority,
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


def in_cents(euros):
    return euros * 100


Cents = Annotated[int, AfterValidator(in_cents)]


@dataclass
class Fee:
    amount: Cents

    def __post_init__(self):
        self.amount += 1


class Tip(TypedDict):
    type: Cents


class Pair(NamedTuple):
    amount: Cents
    day: date


class Code(str):
    @classmethod
    def __get_pydantic_core_schema__(cls, source, handler):
        return core_schema.no_info_after_validator_function(lambda text: cls(text), handler(str))


class Configured(BaseIOSchema):
    model_config = ConfigDict(use_enum_values=True, ser_json_bytes="base64", ser_json_temporal="milliseconds")
    priority: Priority
    data: bytes
    day: datetime


class Tree(BaseIOSchema):
    """A recursive type with a validator around it."""

    amount: int
    parts: list["Tree"] = Field(default_factory=list)

    @model_validator(mode="after")
    def _convert(self):
        self.amount *= 100
        return self


@pytest.mark.parametrize(
    ("annotation", "given"),
    [
        (Cents, 5),
        (Annotated[int, BeforeValidator(in_cents)], 5),
        (Annotated[int, PlainValidator(in_cents)], 5),
        (Annotated[int, Field(le=10), AfterValidator(in_cents)], 5),
        (Annotated[Cents, PlainSerializer(lambda cents: cents // 100)], 5),
        (Annotated[Cents, PlainSerializer(lambda cents: f"{cents}")], 5),
        (dict[Cents, list[Cents | None]], {1: [2, None]}),
        (deque[Cents], [5]),
        (defaultdict[str, list[Cents]], {"a": [5]}),
        (RootModel[set[Cents]], [5]),
        (Code, "a"),
        (Json[list[Cents]], "[5]"),
        (Configured, {"priority": "low", "data": b"\xff", "day": "1970-01-02T00:00:00Z"}),
        (Fee, {"amount": 5}),
        (Tip, {"type": 5}),
        (Pair, [5, "2026-03-01"]),
        (Tree | Aliased, {"amount": 1, "parts": [{"amount": 2}]}),
        (
            tuple[Path, HttpUrl, IPv4Address, Decimal, Base64Bytes],
            ["a", "https://a.example", "10.0.0.1", "1.50", "YQ=="],
        ),
    ],
)
def test_a_stored_value_is_not_converted_again(annotation, given):
    message = form(value=annotation, other=Cents)(value=given, other=1)
    [again] = reloaded(message)
    assert (again, type(again.value), repr(again)) == (message, type(message.value), repr(message))


def test_a_serializers_inverse_runs_beside_a_validator_that_must_not():
    tags = Annotated[list[str], BeforeValidator(str.split), PlainSerializer(" ".join)]
    message = form(tags=tags, price=Cents)(tags="a b", price=5)
    assert reloaded(message) == [message]


def test_loading_calls_no_validator():
    seen = []
    message = form(room=Annotated[str, AfterValidator(lambda room: seen.append(room) or room)])(room="Oak")
    assert (reloaded(message), seen) == ([message], ["Oak"])


def loaded_as(schema, saved):
    history = ChatHistory()
    history.add_message("user", schema.model_construct())
    dump = json.loads(history.dump())
    dump["history"][0]["content"]["data"] = json.dumps(saved)
    history.load(json.dumps(dump))
    return history.history[0].content


def test_a_history_opens_under_a_class_that_has_changed():
    price = (Cents, Field(le=10, validation_alias=AliasChoices("price", "cost")))
    schema = form("Changed", price=price, tip=Cents, new=(bool, False))
    assert dict(loaded_as(schema, {"cost": 500, "tip": 100, "gone": 1})) == {"price": 500, "tip": 100, "new": False}
    with pytest.raises(ValidationError, match="price"):
        loaded_as(schema, {"price": "dear", "tip": 100})


def test_a_class_still_converts_its_former_shape():
    class Name(BaseIOSchema):
        """A name that was one text."""

        words: list[str] = Field(default_factory=list)

        @model_validator(mode="before")
        @classmethod
        def _split(cls, data):
            return {"words": data["name"].split()} if "name" in data else data

    assert loaded_as(Name, {"name": "Ann Lee"}).words == ["Ann", "Lee"]


def test_what_only_validation_knows_is_found_again():
    class Counted(BaseIOSchema):
        """A text that knows its length."""

        text: str
        _length: int = 0

        @model_validator(mode="after")
        def _count(self):
            self._length = len(self.text)
            return self

    small, large = form("Small", size=(int, Field(le=9))), form("Large", size=(int, Field(gt=9)))
    messages = [Counted(text="abc"), form(box=small | large)(box={"size": 10})]
    assert reloaded(*messages) == messages


class Verdict(BaseIOSchema):
    """It converts, and dumps other keys than it reads."""

    model_config = ConfigDict(extra="forbid")
    scratch: str = Field(exclude=True)
    fine: Cents

    @computed_field
    def is_large(self) -> bool:
        return self.fine > 100

    @classmethod
    def model_validate(cls, obj, **options):
        return super().model_validate(obj, **options)


def test_an_excluded_field_stays_unset_and_other_keys_are_kept():
    opened = create_model("Open", __base__=Camel, __doc__="Open.", __cls_kwargs__={"extra": "allow"})(itemCount=1, x=2)
    verdict, again = reloaded(Verdict(scratch="Hm", fine=5), opened)
    assert (verdict.model_dump(), hasattr(verdict, "scratch")) == ({"fine": 500, "is_large": True}, False)
    assert again == opened


def test_a_streamed_answer_enters_the_history_as_it_is():
    model = ScriptedModel(lambda _: {"scratch": "Hm", "fine": 5})
    agents = [
        AtomicAgent[ChatInputSchema, Verdict](AgentConfig(client=client, model="any"))
        for client in (model.client(), model.async_client())
    ]

    async def follow():
        return [each async for each in agents[1].run_async_stream()]

    answers = [list(agents[0].run_stream())[-1], asyncio.run(follow())[-1]]
    assert [agent.history.history[-1].content for agent in agents] == answers == [Verdict(scratch="Hm", fine=5)] * 2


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
    contents = [request["messages"][-1]["content"] for request in model.requests]
    assert [each[1:] for each in contents] == [[{"type": "image_url", "image_url": {"url": url}}]] * 3
    assert "Who?" in contents[2][0]["text"]
    assert not any(url in each[0]["text"] for each in contents)


def test_several_pictures_are_told_apart():
    class Photo(ImageContent):
        caption: str

    urls = [f"https://example.com/{name}.png" for name in "abc"]
    photos = {"bonnet": Photo(url=urls[0], caption="After the hail"), "boot": Photo(url=urls[1], caption="Shut")}
    scan = instructor.Image(source=urls[2], media_type="image/png")
    model = ScriptedModel([{"response": "A dent"}])
    agent = make_agent(model, ChatOutputSchema, history=ImageChatHistory())
    agent.run(form(photos=dict[str, Photo], scans=list[instructor.Image])(photos=photos, scans=[scan]))
    text, *rest = [
        part.get("text") or part["image_url"]["url"] for part in model.requests[0]["messages"][-1]["content"]
    ]
    assert json.loads(text)["photos"]["bonnet"] == {"type": "image", "caption": "After the hail"}
    assert rest == ["photos.bonnet.url:", urls[0], "photos.boot.url:", urls[1], "scans[0]:", urls[2]]
