import copy
import json
from decimal import Decimal

import pytest
from anthropic.types import Message, ToolUseBlock
from google.genai import types as gemini
from hypothesis import given, strategies as st
from langchain_core.messages import AIMessage
from mcp.types import CallToolRequestParams
from openai.types.chat import ChatCompletion, ChatCompletionMessageFunctionToolCall
from openai.types.responses import ResponseFunctionToolCall

from atomic_schemas import ActionRequestModel, ParseError, Reply, Toolbox, ToolCall, parse

ARGS = {"a": 1, "b": 2}
TEXT = json.dumps(ARGS)
CALL = json.dumps({"name": "add", "arguments": ARGS})
OPENAI = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": TEXT}}
ANTHROPIC = {"type": "tool_use", "id": "c1", "name": "add", "input": ARGS}
GEMINI = gemini.Part(function_call=gemini.FunctionCall(id="c1", name="add", args=ARGS), thought_signature=b"\xff")


def add(a: int, b: int = 0) -> int:
    return a + b


def echo(n: int, text: str) -> str:
    return text


TOOLBOX = Toolbox([add])
ECHO = Toolbox([echo])


def completion(finish_reason, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    return ChatCompletion(id="r", object="chat.completion", created=0, model="m", choices=[choice])


@pytest.mark.parametrize(
    "name", ["function", "name", "recipient", "recipient_name", "action_name", "action_function", "tool"]
)
def test_every_pair_of_keys_works_everywhere(name):
    words = ["arguments", "args", "params", "parameters", "argument", "arg", "param", "parameter", "input"]
    for key in [*words, *(f"action_{word}" for word in words)]:
        call, expected = {name: "add", key: ARGS}, ActionRequestModel(function="add", arguments=ARGS)
        assert ActionRequestModel.create(call) == ActionRequestModel.create(json.dumps(call)) == [expected]
        assert ActionRequestModel.model_validate(call) == expected
        assert parse(json.dumps([call]), list[ActionRequestModel]) == [expected]


@pytest.mark.parametrize(
    "call",
    [
        ActionRequestModel(function="add", arguments=ARGS, id="c1"),
        ToolCall("add", TEXT, "c1"),
        OPENAI,
        json.dumps(OPENAI),
        ChatCompletionMessageFunctionToolCall(**OPENAI),
        completion("tool_calls", tool_calls=[OPENAI]),
        {"role": "assistant", "tool_calls": [OPENAI]},
        ResponseFunctionToolCall(type="function_call", id="fc_9", call_id="c1", name="add", arguments=TEXT),
        ToolUseBlock(**ANTHROPIC),
        [{"type": "text", "text": "Adding"}, {**ANTHROPIC, "type": "server_tool_use"}, ANTHROPIC],
        Message(
            id="m",
            type="message",
            role="assistant",
            model="m",
            content=[ANTHROPIC],
            stop_reason="tool_use",
            usage={"input_tokens": 1, "output_tokens": 1},
        ),
        GEMINI,
        [gemini.Part(text="Adding"), GEMINI],
        GEMINI.function_call,
        GEMINI.model_dump(mode="json", by_alias=True, exclude_none=True),
        AIMessage("", tool_calls=[{"name": "add", "args": ARGS, "id": "c1"}]),
        {"name": "add", "args": ARGS, "id": "c1", "type": "tool_call"},
    ],
)
def test_each_providers_call_keeps_its_id(call):
    before = copy.deepcopy(call)
    assert ActionRequestModel.create(call) == [ActionRequestModel(function="add", arguments=ARGS, id="c1")]
    result = TOOLBOX.run(call)
    assert (result.output, result.id, result.arguments) == (3, "c1", ARGS)
    assert call == before


@pytest.mark.parametrize(
    "call",
    [
        CallToolRequestParams(name="add", arguments=ARGS),
        {"function": {"name": "add"}, "arguments": TEXT},
        {"recipient_name": "functions.add", "parameters": ARGS},
        {"action": "add", "action_input": ARGS, "thought": "I should add"},
        {"action_required": True, "action_requests": [{"function": "add", "arguments": ARGS}]},
        f"```json\n{CALL}\n```",
        f"<tool_call>{CALL}</tool_call>",
        f'<think>{{"name": "erase", "arguments": {{}}}}</think>{CALL}',
        "```python\n[{'tool': 'add', 'args': {'a': 1, 'b': 2,}}]\n```",
        "{name: add, args: {a: 1, b: '2'}}",
        "```python\nadd(a=1, b=2)\n```",
        "[add(a=1, b=2)]",
        {"type": "action", "tool": "add", "args": ARGS},
        iter([CALL]),
        completion("stop", content=CALL),
    ],
)
def test_other_spellings(call):
    assert TOOLBOX.run(call).output == 3


@pytest.mark.parametrize(
    "call", [{"name": "now"}, {"function": "now", "arguments": None}, ToolCall("now", ""), '{"tool": "now"}', "now()"]
)
def test_a_call_needs_no_arguments(call):
    assert ActionRequestModel.create(call) == [ActionRequestModel(function="now")]


@pytest.mark.parametrize(
    "content",
    [
        "Hello",
        "",
        None,
        [],
        '{"name": "Ann", "age": 3}',
        'I made Person(name="add") for you',
        Reply(CALL, refusal="no"),
    ],
)
def test_what_holds_no_call(content):
    assert ActionRequestModel.create(content) == TOOLBOX.run_all(content) == []
    assert TOOLBOX.run(content).error.code == "invalid_call"


@pytest.mark.parametrize(
    "call",
    [
        {"arguments": ARGS},
        {"function": " ", "arguments": ARGS},
        {"function": 3},
        {"function": "add", "name": "subtract", "arguments": ARGS},
        {"function": "add", "args": ARGS, "params": {"a": 5}},
        {"function": "add", "arguments": {"a": 1}, "b": 2},
        {"tool": "add", "a": 1},
        '{"name": "add", "arguments": {"a": 1, "a": 2}}',
        "add(1, 2)",
        "add(a=1 + len('x'))",
        42,
        "[" * 500,
    ],
)
def test_an_unreadable_call_is_never_silent(call):
    with pytest.raises(ParseError):
        ActionRequestModel.create(call)
    assert TOOLBOX.run(call).error.code == "invalid_call"


@pytest.mark.parametrize(
    "call",
    [
        ToolCall("add", '{"a": 1, "b": 2'),
        '{"name": "add", "arguments": {"a": 1, "b": 2',
        '{"tool": "ad',
        "add(a=1, b=",
        f'[{CALL}, {{"name": "add", "argu',
        completion("length", tool_calls=[OPENAI]),
        {"type": "function_call", "name": "add", "arguments": TEXT, "status": "incomplete"},
        gemini.FunctionCall(name="add", args={"a": 1}, will_continue=True),
        AIMessage("", invalid_tool_calls=[{"name": "add", "args": '{"a": 1', "id": "c1", "error": None}]),
    ],
)
def test_a_cut_off_call_does_not_run(call):
    assert {result.error.code for result in TOOLBOX.run_all(call)} == {"truncated_arguments"}
    with pytest.raises(ParseError, match="cut off"):
        ActionRequestModel.create(call)


def test_the_tools_schema_decides_the_types():
    def pay(amount: Decimal, code: str, note: str) -> list[str]:
        return [str(amount), code, note]

    text = '{"tool": "pay", "args": {"amount": 1.10, "code": 02134, "note": "null"}}'
    assert Toolbox([pay]).run(text).output == ["1.10", "02134", "null"]
    arguments = {"zip": "12345", "n": "null"}
    assert ActionRequestModel.create({"name": "f", "args": arguments})[0].arguments == arguments


@given(st.text(alphabet="a\\\"'{}\né😀 :,`<>"))
def test_text_reaches_the_tool_unchanged(text):
    call = {"tool": "echo", "args": {"n": 1, "text": text}}
    assert ECHO.run(call).output == ECHO.run(json.dumps(call)).output == text


KEYS = st.sampled_from(["function", "name", "args", "arguments", "id", "type", "calls", "action", "role", "a"])
LEAVES = st.sampled_from([None, True, 1, 1.5, "add", "", "assistant", "function", '{"a": 1', "\ud800"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3)))
def test_no_data_makes_a_run_raise(data):
    for content in (data, json.dumps(data)):
        result = TOOLBOX.run(content)
        assert (result.error is None) != (result.output is None)
        assert json.loads(result.model_dump_json())["output"] == result.output


def test_arguments_that_resemble_a_providers_message_are_arguments():
    def post(role: str, content: str, refusal: str, annotations: list[str]) -> str:
        return content

    arguments = {"role": "assistant", "content": "Hi", "refusal": "", "annotations": []}
    assert Toolbox([post]).run({"tool": "post", "args": arguments}).output == "Hi"


def test_a_subclass_keeps_its_own_fields():
    class Urgent(ActionRequestModel):
        """A call with a priority."""

        priority: int = 0

    assert Urgent.model_validate({"tool": "add", "priority": 2}).priority == 2


def purge(days: int) -> int:
    return days


def refund(order: int = 0, note: str = "") -> str:
    return f"{order} {note}".strip()


@pytest.mark.parametrize("arguments", ["5", '"5"', "**5**"])
def test_a_value_without_a_name_runs_nothing(arguments):
    toolbox = Toolbox([purge])
    assert toolbox.run(ToolCall("purge", arguments)).error.code == "invalid_arguments"
    assert toolbox.run(json.dumps({"tool": "purge", "args": arguments})).error.code == "invalid_call"


def test_the_input_of_a_react_action_needs_no_name():
    assert Toolbox([purge]).run('{"action": "purge", "action_input": "5"}').output == 5


@pytest.mark.parametrize(
    "call",
    [
        {"tool": "refund", "args": {"order": 1}, "note": "torn"},
        {"type": "tool_use", "id": "c1", "name": "refund", "order": 1},
    ],
)
def test_an_argument_beside_the_arguments_is_not_lost(call):
    for content in (call, json.dumps(call), ActionRequestModel.create(call)):
        assert Toolbox([refund]).run(content).error.code == "invalid_call"


def test_a_remark_is_passed_over_only_beside_the_arguments():
    assert Toolbox([refund]).run({"tool": "refund", "comment": "torn"}).error.code == "invalid_call"
    assert Toolbox([refund]).run({"tool": "refund", "args": {"order": 1}, "rationale": "torn"}).output == "1"


def test_a_request_is_a_target_like_any_other():
    assert parse({"tool": "add", "args": ARGS}, ActionRequestModel) == ActionRequestModel(
        function="add", arguments=ARGS
    )
