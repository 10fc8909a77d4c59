import base64
import json

import pytest
from anthropic.types import DocumentBlockParam, ImageBlockParam, TextBlockParam, ToolResultBlockParam
from google.genai.types import Content
from mcp.types import CallToolResult
from openai.types.chat import ChatCompletionContentPartParam, ChatCompletionToolMessageParam
from openai.types.responses.response_input_item_param import FunctionCallOutput
from pydantic import TypeAdapter

from atomic_schemas import (
    ActionResponseModel,
    ImageContent,
    PdfContent,
    Toolbox,
    ToolErrorSchema,
    ToolOutputSchema,
    tool_messages,
)
from atomic_schemas.tools.result_messages import _FORMS

ERROR = {"error": "No", "code": "tool_failed"}
RESULTS = [
    ActionResponseModel(function="a", output=ToolOutputSchema(result="é"), id="1"),
    ActionResponseModel(function="b", output="plain", id="2"),
    ActionResponseModel(function="c", error=ToolErrorSchema(**ERROR), id="3"),
]
TEXTS = [("1", '{"result":"é"}'), ("2", "plain"), ("3", json.dumps(ERROR, separators=(",", ":")))]


@pytest.mark.parametrize(
    ("provider", "sdk_type", "id_key", "text_key"),
    [
        ("openai", ChatCompletionToolMessageParam, "tool_call_id", "content"),
        ("openai_responses", FunctionCallOutput, "call_id", "output"),
    ],
)
def test_openai(provider, sdk_type, id_key, text_key):
    messages = tool_messages(RESULTS, provider)
    assert TypeAdapter(list[sdk_type]).validate_python(messages) == messages
    assert [(message[id_key], message[text_key]) for message in messages] == TEXTS


def test_anthropic():
    [message] = tool_messages(RESULTS, "anthropic")
    blocks = TypeAdapter(list[ToolResultBlockParam]).validate_python(message["content"])
    assert [(block["tool_use_id"], block["content"]) for block in blocks] == TEXTS
    assert (message["role"], [block["is_error"] for block in blocks]) == ("user", [False, False, True])
    assert tool_messages([], "anthropic") == []


def test_gemini():
    [message] = tool_messages([*RESULTS, ActionResponseModel(function="d")], "gemini")
    responses = [part.function_response for part in Content.model_validate(message).parts]
    assert [(each.name, each.id, each.response) for each in responses] == [
        ("a", "1", {"output": {"result": "é"}}),
        ("b", "2", {"output": "plain"}),
        ("c", "3", {"error": ERROR}),
        ("d", None, {"output": None}),
    ]


def test_mcp():
    results = [CallToolResult.model_validate(message) for message in tool_messages(RESULTS, "mcp")]
    assert [each.structuredContent for each in results] == [{"result": "é"}, {"result": "plain"}, None]
    assert [each.isError for each in results] == [False, False, True]


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="'a' had no id"):
        tool_messages(ActionResponseModel(function="a"), "openai")
    with pytest.raises(ValueError, match="'claude'"):
        tool_messages(RESULTS, "claude")


def test_a_custom_call_gets_its_own_type_of_output():
    def add(a: int, b: int) -> int:
        """Add."""
        return a + b

    output = [
        {"type": "custom_tool_call", "call_id": "1", "name": "add", "input": '{"a": 1, "b": 2}'},
        {"type": "custom_tool_call", "call_id": "2", "name": "absent", "input": "select 1"},
        {"type": "function_call", "call_id": "3", "name": "add", "arguments": '{"a": 1, "b": 2}'},
    ]
    results = Toolbox([add]).run_all({"object": "response", "status": "completed", "output": output})
    kinds = [item["type"] for item in tool_messages(results, "openai_responses")]
    assert kinds == ["custom_tool_call_output", "custom_tool_call_output", "function_call_output"]


@pytest.mark.parametrize(
    ("provider", "module", "sdk_type"),
    [("mistral", "mistralai.client.models", "ToolMessage"), ("cohere", "cohere", "ToolChatMessageV2")],
)
def test_mistral_and_cohere(provider, module, sdk_type):
    messages = map(getattr(pytest.importorskip(module), sdk_type).model_validate, tool_messages(RESULTS, provider))
    assert [(message.tool_call_id, message.content) for message in messages] == TEXTS


def test_ollama_needs_no_id():
    [message] = tool_messages(ActionResponseModel(function="a", output=3), "ollama")
    assert pytest.importorskip("ollama").Message(**message).model_dump(exclude_none=True) == message
    assert message == {"role": "tool", "tool_name": "a", "content": "3"}


def test_bedrock():
    shape = pytest.importorskip("botocore.session").Session().get_service_model("bedrock-runtime").shape_for("Message")
    [message] = tool_messages(RESULTS, "bedrock")
    pytest.importorskip("botocore.validate").validate_parameters(message, shape)
    results = [block["toolResult"] for block in message["content"]]
    assert [(each["toolUseId"], each["content"][0]["text"]) for each in results] == TEXTS
    assert [each.get("status") for each in results] == [None, None, "error"]


def result_of(output, call_id="1"):
    return ActionResponseModel(function="look", output=output, id=call_id)


def test_gemini_gets_data_with_a_ref_key_as_text():
    outputs = [{"pet": [{"$ref": "#/Pet"}]}, {"pet": "$ref"}]
    [message] = tool_messages(map(result_of, outputs), "gemini")
    sent = [part["functionResponse"]["response"]["output"] for part in message["parts"]]
    assert [json.loads(sent[0]), sent[1]] == outputs


@pytest.mark.parametrize(("output", "text"), [("", '""'), (" \n", '" \\n"'), (" a", " a")])
def test_bedrock_gets_no_blank_text(output, text):
    [message] = tool_messages(result_of(output), "bedrock")
    assert message["content"][0]["toolResult"]["content"] == [{"text": text}]


@pytest.mark.parametrize(
    "wrap", [lambda calls: calls, lambda calls: {"object": "response", "status": "completed", "output": calls}]
)
def test_a_programs_call_is_answered_with_its_caller(wrap):
    def look() -> int:
        return 1

    callers = [{"type": "program", "caller_id": "p"}, {"type": "direct"}, None]
    call = {"type": "function_call", "name": "look", "arguments": "{}"}
    calls = [call | {"call_id": str(number), "caller": caller} for number, caller in enumerate(callers)]
    items = tool_messages(Toolbox([look]).run_all(wrap(calls)), "openai_responses")
    assert TypeAdapter(list[FunctionCallOutput]).validate_python(items) == items
    assert [(item["output"], item.get("caller")) for item in items] == [("1", callers[0]), ("1", None), ("1", None)]


BEFORE, AFTER, PDF, SOUND = (base64.b64encode(each).decode() for each in (b"before", b"after!", b"%PDF-1", b"sounds"))
WITH_FILES = [
    result_of({"before": ImageContent(url=f"data:image/png;base64,{BEFORE}")}),
    result_of({"after": ImageContent(url=f"data:image/png;base64,{AFTER}")}, "2"),
    result_of([PdfContent(url=f"data:application/pdf;base64,{PDF}"), f"data:audio/wav;base64,{SOUND}"], "3"),
    result_of(ImageContent(url="https://example.com/oak.png"), "4"),
]


def strings_in(value, key=None):
    """Yield each piece of text or bytes with its key, apart from what MCP keeps for programs."""
    if isinstance(value, dict):
        yield from (each for key, item in value.items() if key != "structuredContent" for each in strings_in(item, key))
    elif isinstance(value, list):
        yield from (each for item in value for each in strings_in(item, key))
    else:
        yield key, base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


@pytest.mark.parametrize("provider", _FORMS)
def test_each_file_is_sent_as_such_or_said_to_be_left_out(provider):
    strings = list(strings_in(tool_messages(WITH_FILES, provider)))
    words = " ".join(text for key, text in strings if key in ("text", "content", "output", "before", "after"))
    files = " ".join(
        text for key, text in strings if key in ("url", "image_url", "file_data", "data", "bytes", "images")
    )
    assert not any(each in words for each in (BEFORE, AFTER, PDF, SOUND))
    assert words.index("<attached image 1>") < words.index("<attached image 2>")
    assert files.index(BEFORE) < files.index(AFTER)
    assert (PDF in files) != ("<application/pdf left out" in words)
    assert (SOUND in files) != ("<audio/wav left out" in words)
    assert "https://example.com/oak.png" in words


def assert_fits(sdk_type, parts):
    """The SDK's type drops the keys that it does not know."""
    assert TypeAdapter(list[sdk_type]).validate_python(parts) == parts


def test_chat_completions_takes_files_in_a_message_after_all_the_results():
    *results, files = tool_messages(WITH_FILES, "openai")
    assert_fits(ChatCompletionToolMessageParam, results)
    assert_fits(ChatCompletionContentPartParam, files["content"])
    assert results[1]["content"] == '{"after":"<attached image 2>"}'
    assert files["content"][2:4] == [
        {"type": "text", "text": "<attached image 2>"},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{AFTER}"}},
    ]


def test_files_fit_the_types_of_openai_anthropic_gemini_and_mcp():
    assert_fits(FunctionCallOutput, tool_messages(WITH_FILES, "openai_responses"))
    for result in tool_messages(WITH_FILES, "anthropic")[0]["content"]:
        assert_fits(TextBlockParam | ImageBlockParam | DocumentBlockParam, result["content"])
    _, files = map(Content.model_validate, tool_messages(WITH_FILES, "gemini"))
    held = [part.inline_data.data for part in files.parts if part.inline_data]
    assert held == [b"before", b"after!", b"%PDF-1", b"sounds"]
    results = map(CallToolResult.model_validate, tool_messages(WITH_FILES, "mcp"))
    assert [each.content[-1].type for each in results] == ["image", "image", "audio", "text"]


def test_files_fit_the_types_of_bedrock_mistral_cohere_and_ollama():
    shape = pytest.importorskip("botocore.session").Session().get_service_model("bedrock-runtime").shape_for("Message")
    pytest.importorskip("botocore.validate").validate_parameters(tool_messages(WITH_FILES, "bedrock")[0], shape)
    mistral = pytest.importorskip("mistralai.client.models").ToolMessage(**tool_messages(WITH_FILES, "mistral")[0])
    assert mistral.content[-1].image_url.url.endswith(BEFORE)
    cohere = pytest.importorskip("cohere").UserChatMessageV2(**tool_messages(WITH_FILES, "cohere")[-1])
    assert cohere.content[1].image_url.url.endswith(BEFORE)
    assert (
        pytest.importorskip("ollama").Image(value=tool_messages(WITH_FILES, "ollama")[0]["images"][0]).model_dump()
        == BEFORE
    )
