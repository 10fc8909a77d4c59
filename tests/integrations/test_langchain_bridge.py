import asyncio
import json
from typing import ClassVar

import pytest
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import Generation
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field

from atomic_schemas import ConversationSchema, DefinitionError, ImageContent, Sourced, TurnSchema
from atomic_schemas.integrations.langchain import SchemaOutputParser, to_conversation, to_messages, to_tools

IMAGE = "data:image/png;base64,AAAA"


class Pet(BaseModel):
    name: str
    age: int


REX = Pet(name="Rex", age=3)
PARSER = SchemaOutputParser(Pet)


def test_the_parser_works_in_a_chain():
    model = GenericFakeChatModel(messages=iter(["Sure: {name: 'Rex', age: '3',}"] * 4))
    chain = ChatPromptTemplate([("human", "{format}")]) | model | PARSER
    given = {"format": PARSER.get_format_instructions()}
    assert "age" in given["format"] and chain.OutputType is Pet
    assert [chain.invoke(given), asyncio.run(chain.ainvoke(given)), *chain.stream(given), *chain.batch([given])] == [
        REX
    ] * 4


def test_the_parser_reads_text_and_tool_calls():
    message = AIMessage("", tool_calls=[{"name": "Pet", "args": REX.model_dump(), "id": "1"}])
    assert PARSER.invoke(message) == PARSER.invoke(REX.model_dump_json()) == REX
    assert SchemaOutputParser(list[int], mode="salvage").invoke("[1, 2, 3") == [1, 2]


def test_the_parser_takes_every_option_of_parse():
    assert SchemaOutputParser(list[float], locale="de_DE").invoke('["1.500"]') == [1500]
    assert SchemaOutputParser(list[Sourced[int]], context={"sources": "Only 7"}).invoke("[7]") == [7]
    for options, reply in [
        ({"keys": "exact"}, '{"Name": "Rex", "age": 3}'),
        ({"unknown_keys": "refuse"}, '{"name": "Rex", "age": 3, "colour": "red"}'),
    ]:
        assert PARSER.invoke(reply) == REX
        with pytest.raises(OutputParserException):
            SchemaOutputParser(Pet, **options).invoke(reply)


def test_the_parser_follows_a_schemas_options_unless_it_is_given_others():
    class ExactPet(Pet):
        """A pet."""

        parse_options: ClassVar = {"mode": "exact"}

    with pytest.raises(OutputParserException):
        SchemaOutputParser(ExactPet).invoke("{name: 'Rex', age: 3}")
    assert SchemaOutputParser(ExactPet, mode="repair").invoke("{name: 'Rex', age: 3}").age == 3


def test_the_parser_refuses_a_mistaken_option_at_once():
    with pytest.raises(DefinitionError, match="did you mean locale"):
        SchemaOutputParser(Pet, locle="de_DE")
    with pytest.raises(ValueError, match="known locale"):
        SchemaOutputParser(Pet, locale="xx")
    assert SchemaOutputParser(Pet, name="pets").get_name() == "pets"


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ('{"age": 3, "name": "Re', "truncated"),
        (AIMessage(REX.model_dump_json(), response_metadata={"finish_reason": "length"}), "truncated"),
        (
            AIMessageChunk("", tool_call_chunks=[{"name": "Pet", "args": '{"age": 3, "name": "Re', "id": "1"}]),
            "truncated",
        ),
        (AIMessage("", additional_kwargs={"refusal": "No"}), "refused"),
        ('{"name": "Rex"}', "invalid"),
    ],
)
def test_the_parser_refuses_in_langchains_way(reply, code):
    with pytest.raises(OutputParserException) as caught:
        PARSER.invoke(reply)
    assert caught.value.__cause__.code == code
    assert caught.value.observation == caught.value.__cause__.feedback()


def test_a_cut_off_beside_the_text_counts():
    generation = Generation(text=REX.model_dump_json(), generation_info={"finish_reason": "length"})
    assert PARSER.parse_result([generation], partial=True) is None
    with pytest.raises(OutputParserException, match="cut off"):
        PARSER.parse_result([generation])


def test_messages_round_trip_with_images_and_calls():
    calls = [{"name": "weigh", "args": {"pet": pet}, "id": pet} for pet in "ab"]
    messages = [
        SystemMessage("Be brief"),
        HumanMessage(
            [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": IMAGE}}], name="ann"
        ),
        AIMessage("Weighing", tool_calls=calls),
        ToolMessage("1 kg", tool_call_id="a", name="weigh"),
        ToolMessage("2 kg", tool_call_id="b", name="weigh"),
        AIMessage("Done"),
    ]
    conversation = ConversationSchema.model_validate_json(to_conversation(messages).model_dump_json())
    assert [turn.role for turn in conversation.turns] == ["system", "user", "assistant", "tool", "tool", "assistant"]
    assert to_messages(conversation) == messages
    assert to_messages(to_conversation([*messages[:3], messages[4], messages[3], messages[5]])) == messages


def test_thinking_is_left_out_and_what_cannot_be_held_is_refused():
    thought = AIMessage([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hi"}])
    assert [turn.text for turn in to_conversation([("human", "Hello"), thought]).turns] == ["Hello", "Hi"]
    with pytest.raises(ValueError, match="'audio' block"):
        to_conversation([HumanMessage([{"type": "audio", "base64": "AAAA", "mime_type": "audio/wav"}])])


def test_a_tool_turn_without_a_call_names_its_tool():
    conversation = ConversationSchema(turns=[TurnSchema(role="tool", name="weigh", content="1 kg")])
    assert to_messages(conversation) == [HumanMessage('Result of the tool "weigh":\n1 kg')]


class Trip(BaseModel):
    from_: str = Field(alias="from")
    config: int
    self: int = 0


async def adopt(trip: Trip) -> Pet:
    """Adopt a pet."""
    return Pet(name=trip.from_, age=6 // trip.config + trip.self)


@pytest.mark.parametrize(
    "invoke", [lambda tool, call: tool.invoke(call), lambda tool, call: asyncio.run(tool.ainvoke(call))]
)
def test_a_toolbox_as_tools(invoke):
    [tool] = to_tools([adopt])
    function = convert_to_openai_tool(tool)["function"]
    assert (function["name"], function["description"]) == ("adopt", "Adopt a pet.")
    assert function["parameters"]["required"] == ["from", "config"]

    def call(**arguments):
        return invoke(tool, {"type": "tool_call", "name": "adopt", "id": "c1", "args": {"from": "Rex", **arguments}})

    message = call(config="3", self=1)
    assert (message.tool_call_id, message.content, message.artifact) == ("c1", REX.model_dump_json(), REX)
    failures = [(each.status, json.loads(each.content)["code"]) for each in (call(), call(config=0))]
    assert failures == [("error", "invalid_arguments"), ("error", "tool_failed")]
    assert invoke(tool, '{"from": "Rex", "config": 2}') == REX.model_dump_json()


def message_from(function):
    return to_tools([function])[0].invoke({"type": "tool_call", "name": function.__name__, "id": "1", "args": {}})


def test_a_message_holds_the_declared_type_and_no_exceptions_text():
    class Chipped(Pet):
        chip: str = "hunter2"

    def find() -> Pet:
        return Chipped(name="Rex", age=3)

    def fail() -> Pet:
        raise ConnectionError("hunter2")

    assert message_from(find).artifact == REX.model_dump()
    assert "hunter2" not in repr([message_from(find), message_from(fail)])


def test_a_tools_picture_is_a_block_of_its_message():
    def photo() -> dict[str, ImageContent]:
        return {"rex": ImageContent(url=IMAGE)}

    [turn] = to_conversation([message_from(photo)]).turns
    assert turn.text == '{"rex":"<attached image 1>"}\n<attached image 1>'
    assert turn.content[-1] == ImageContent(url=IMAGE)


@pytest.mark.parametrize("status", ["success", "error"])
@pytest.mark.parametrize("content", ["No such pet", "", [{"type": "image_url", "image_url": {"url": IMAGE}}]])
def test_a_results_status_survives_a_stored_conversation(status, content):
    messages = [
        AIMessage("", tool_calls=[{"name": "find", "args": {}, "id": "1"}]),
        ToolMessage(content, name="find", tool_call_id="1", status=status),
    ]
    stored = to_conversation(messages).model_dump_json()
    assert to_messages(ConversationSchema.model_validate_json(stored)) == messages


def test_a_result_is_never_given_to_another_call_of_its_tool():
    names = {"1": "pay", "2": "pay", "3": "look"}
    asking = AIMessage("", tool_calls=[{"name": name, "args": {}, "id": key} for key, name in names.items()])
    for key in ("1", "3"):
        assert to_messages(to_conversation([asking, ToolMessage("Done", tool_call_id=key)]))[1].tool_call_id == key
    with pytest.raises(ValueError, match="earlier call of 'pay'"):
        to_conversation([asking, ToolMessage("Done", tool_call_id="2")])
