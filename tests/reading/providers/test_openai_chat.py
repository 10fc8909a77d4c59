import pytest
from openai.types.chat import ChatCompletionChunk

from atomic_schemas import ParseError, Reply, ToolCall, read_reply
from atomic_schemas.reading.providers.formats import is_response

CALL = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1'}}


def test_completion_choice_and_message_are_read_alike(completion, form):
    whole = completion(content="hi")
    parts = [whole, whole.choices[0], whole.choices[0].message]
    assert [read_reply(form(part)) for part in parts] == [Reply("hi")] * 3


def test_completion_and_choice_are_responses(completion, form):
    whole = completion(content="hi")
    assert is_response(form(whole))
    assert is_response(form(whole.choices[0]))


def test_a_bare_message_is_a_response_only_where_it_shows_its_origin(completion):
    message = completion(content="hi").choices[0].message
    assert is_response(message) and is_response(message.model_dump())
    assert not is_response(message.model_dump(exclude_none=True))


def test_arguments_stay_as_they_were_written(completion, form):
    custom = {"id": "c2", "type": "custom", "custom": {"name": "sql", "input": "select 1"}}
    reply = read_reply(form(completion("tool_calls", tool_calls=[CALL, custom])))
    assert reply == Reply(tool_calls=(ToolCall("add", '{"a": 1', "c1"), ToolCall("sql", "select 1", "c2")))


def test_old_function_call(completion, form):
    reply = read_reply(form(completion("function_call", function_call={"name": "add", "arguments": "{}"})))
    assert reply.tool_calls == (ToolCall("add", "{}"),)


def test_length_is_a_cut_off(completion, form):
    assert read_reply(form(completion("length", content="[1,"))) == Reply("[1,", cut_off=True)


@pytest.mark.parametrize(("refusal", "expected"), [("I can't.", "I can't."), ("", None)])
def test_refusal(completion, form, refusal, expected):
    assert read_reply(form(completion(refusal=refusal))).refusal == expected


def test_a_filtered_reply_keeps_its_text_but_no_tool_calls(completion, form):
    reply = read_reply(form(completion("content_filter", content="par", tool_calls=[CALL])))
    assert reply == Reply("par", refusal="the provider blocked the reply (content_filter)")


def test_the_first_choice_is_read(completion):
    whole = completion(content="first")
    whole.choices += completion("length", content="second").choices
    assert read_reply(whole) == Reply("first")


def test_a_stream_chunk_is_not_a_reply(form):
    choice = {"index": 0, "delta": {"role": "assistant", "content": "{}"}}
    body = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    chunk = form(ChatCompletionChunk.model_validate(body))
    assert is_response(chunk)
    with pytest.raises(ParseError, match="one chunk of a stream"):
        read_reply(chunk)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"finish_reason": "a_new_reason"}, Reply("hi", cut_off=True)),
        ({"finish_reason": "MAX_TOKENS"}, Reply("hi", cut_off=True)),
        ({"finish_reason": "eos_token", "error": {"code": 0, "message": ""}}, Reply("hi")),
        ({"finish_reason": "repetition"}, Reply("hi", cut_off=True)),
        ({"finish_reason": "time_limit"}, Reply("hi", cut_off=True)),
        ({"finish_reason": "stop", "native_finish_reason": "max_output_tokens"}, Reply("hi", cut_off=True)),
        ({"finish_reason": "network_error"}, Reply("hi", refusal="the provider failed (network_error)")),
        (
            {"finish_reason": "content_filter: OTHER"},
            Reply("hi", refusal="the provider blocked the reply (content_filter: OTHER)"),
        ),
        (
            {"finish_reason": "stop", "provider_specific_fields": {"native_finish_reason": "ERROR"}},
            Reply("hi", refusal="the provider failed (ERROR)"),
        ),
        ({"done_reason": "length"}, Reply("hi", cut_off=True)),
        ({"finish_reason": "stop", "stop_reason": 128009}, Reply("hi")),
        (
            {"finish_reason": "error", "error": {"code": 502, "message": "upstream died"}},
            Reply("hi", refusal="the provider failed: upstream died"),
        ),
    ],
)
def test_servers_that_copy_the_format(choice, expected):
    content = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "hi"}]
    message = {"role": "assistant", "content": content, "reasoning_content": "hmm"}
    assert read_reply({"message": message, **choice}) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"content": "hi", "function_call": {"name": "", "arguments": ""}}, Reply("hi")),
        ({"content": "hi", "tool_calls": [{"id": "", "function": {"name": None}}]}, Reply("hi")),
        ({"tool_calls": [{"function": {"name": "", "arguments": "{}"}}]}, Reply(tool_calls=(ToolCall("", "{}"),))),
        ({"tool_calls": [{"id": 0, "function": {"name": "f"}}]}, Reply(tool_calls=(ToolCall("f", {}, "0"),))),
        ({"tool_calls": [{"name": "f", "arguments": {"a": 1}}]}, Reply(tool_calls=(ToolCall("f", {"a": 1}),))),
        ({"content": "hi", "tool_calls": [CALL | {"id": "srvtoolu_1"}]}, Reply("hi")),
        ({"content": ["h", {"text": "i"}, {"type": "text"}, {"type": "image_url", "image_url": {}}]}, Reply("hi")),
        ({"content": None, "audio": {"id": "a", "data": "", "transcript": "hi"}}, Reply("hi")),
        ({"content": "hi", "audio": {"transcript": "hi"}, "executed_tools": [{"arguments": "{}"}]}, Reply("hi")),
    ],
)
def test_the_messages_of_servers_that_copy_the_format(message, expected):
    assert read_reply({"choices": [{"message": message, "finish_reason": "stop"}]}) == expected


def test_a_choice_that_was_stopped_needs_no_message():
    assert read_reply({"choices": [{"finish_reason": "length"}]}) == Reply(cut_off=True)
    assert read_reply({"choices": [{"finish_reason": "content_filter"}]}).refusal


def test_a_text_completion():
    body = {"object": "text_completion", "choices": [{"text": "hi", "finish_reason": "length"}]}
    assert is_response(body)
    assert read_reply(body) == Reply("hi", cut_off=True)


def test_a_choice_that_said_nothing_needs_no_message():
    assert read_reply({"choices": [{"index": 0, "finish_reason": "stop"}]}) == Reply()


@pytest.mark.parametrize(("reason", "names"), [("tool_calls", ["add"]), ("stop", [])])
def test_calls_that_were_split_off_into_another_choice(reason, names):
    messages = [{"content": "hi"}, {"tool_calls": [CALL]}]
    reply = read_reply({"choices": [{"message": each, "finish_reason": reason} for each in messages]})
    assert (reply.text, [call.name for call in reply.tool_calls]) == ("hi", names)
