"""Mistral, Cohere, Ollama and Bedrock."""

import pytest

from atomic_schemas import ParseError, Reply, ToolCall, Usage, read_reply
from atomic_schemas.reading.providers.formats import is_response

mistral = pytest.importorskip("mistralai.client.models")
cohere = pytest.importorskip("cohere")
ollama = pytest.importorskip("ollama")
botocore = pytest.importorskip("botocore.session")

TEXT = {"type": "text", "text": "hi"}
CALL = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": "{}"}}
ADD = ToolCall("add", "{}", "c1")


def read(response):
    assert is_response(response)
    return read_reply(response)


def mistral_response(**choice):
    head = {"id": "1", "object": "chat.completion", "model": "m", "created": 1}
    usage = {"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}
    choices = [{"index": 0, "finish_reason": "stop", **choice}]
    return mistral.ChatCompletionResponse.model_validate({**head, "usage": usage, "choices": choices})


def test_mistral_leaves_fields_unset(form):
    assert read(form(mistral_response(message={"content": "hi"}))) == Reply("hi")
    assert read(form(mistral_response(message={"tool_calls": [CALL]}))) == Reply(tool_calls=(ADD,))


def test_mistral_chunks(form):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hmm"}]}
    content = [thinking, TEXT, {"type": "reference", "reference_ids": [1]}, TEXT]
    reply = read(form(mistral_response(message={"content": content}, finish_reason="model_length")))
    assert (reply, reply.reasoning, reply.usage) == (Reply("hihi", cut_off=True), "hmm", Usage(5, 7))


def test_a_chunk_that_is_newer_than_mistrals_sdk():
    whole = mistral_response(message={"content": [TEXT]})
    whole.choices[0].message.content.append(mistral.UnknownContentChunk(raw={"type": "chart"}))
    assert read(whole) == Reply("hi")
    whole.choices[0].message.content.append(mistral.UnknownContentChunk(raw={"type": "verse", "text": "hi"}))
    with pytest.raises(ParseError, match="verse"):
        read(whole)


def test_mistral_with_its_own_tools(form):
    messages = [
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "2"},
        {"role": "assistant", "content": "hi"},
    ]
    assert read(form(mistral_response(messages=messages))) == Reply("hi")


def test_a_mistral_conversation(form):
    outputs = [
        {"type": "tool.execution", "name": "web_search", "arguments": "{}"},
        {"type": "message.output", "content": "hi"},
        {"type": "function.call", "id": "e", "tool_call_id": "c1", "name": "add", "arguments": "{}"},
    ]
    whole = mistral.ConversationResponse.model_validate({"conversation_id": "c", "outputs": outputs, "usage": {}})
    assert read(form(whole)) == Reply("hi", (ADD,))


def test_the_stream_of_a_mistral_conversation(form):
    call = {"type": "function.call.delta", "id": "e", "tool_call_id": "c1"}
    bodies = [
        {"type": "conversation.response.started", "conversation_id": "c"},
        {"type": "tool.execution.started", "id": "t", "name": "web_search", "arguments": "{}"},
        {"type": "message.output.delta", "id": "m", "content": "hi"},
        {"type": "message.output.delta", "id": "m", "content": TEXT},
        call | {"name": "add", "arguments": "{"},
        call | {"name": "add", "arguments": "}"},
        {"type": "conversation.response.done", "usage": {"prompt_tokens": 5, "completion_tokens": 7}},
        {"type": "conversation.response.error", "message": "Down", "code": 500},
    ]
    *events, done, error = (form(mistral.ConversationEvents(event=each["type"], data=each)) for each in bodies)
    reply = read([*events, done])
    assert (reply, reply.usage) == (Reply("hihi", (ADD,)), Usage(5, 7))
    assert read(events).cut_off
    assert read([*events, error]) == Reply("hihi", refusal="the provider failed: Down")


def test_coheres_first_api_is_known_without_a_finish_reason():
    said = {"text": "hi", "generation_id": "g"}
    assert read(said | {"meta": {"billed_units": {}}}) == Reply("hi")
    assert not is_response(said)


def cohere_response(finish_reason, **message):
    usage = {"billed_units": {"input_tokens": 1, "output_tokens": 2}, "tokens": {"input_tokens": 5, "output_tokens": 7}}
    body = {"id": "1", "finish_reason": finish_reason, "message": {"role": "assistant", **message}, "usage": usage}
    return cohere.V2ChatResponse.model_validate(body)


def test_cohere(form):
    reply = read(form(cohere_response("COMPLETE", content=[{"type": "thinking", "thinking": "hmm"}, TEXT])))
    assert (reply, reply.reasoning, reply.usage) == (Reply("hi"), "hmm", Usage(5, 7))
    assert read(form(cohere_response("TOOL_CALL", tool_plan="I will add", tool_calls=[CALL]))) == Reply("", (ADD,))


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "TIMEOUT", "ERROR", "ERROR_TOXIC", "ERROR_LIMIT", "USER_CANCEL"])
def test_coheres_abnormal_stops(reason):
    reply = read(cohere_response(reason, content=[TEXT]))
    assert bool(reply.refusal) == (reason in ("ERROR", "ERROR_TOXIC")) != reply.cut_off


def test_coheres_first_api(form):
    whole = cohere.NonStreamedChatResponse(
        text="hi",
        generation_id="g",
        finish_reason="COMPLETE",
        tool_calls=[{"name": "add", "parameters": {"a": 1}}],
        meta={"billed_units": {"input_tokens": 5, "output_tokens": 7}},
    )
    reply = read(form(whole))
    assert (reply, reply.usage) == (Reply("hi", (ToolCall("add", {"a": 1}),)), Usage(5, 7))


def test_ollama_chat(form):
    calls = [{"function": {"name": "add", "arguments": {"a": 1}}}]
    message = {"role": "assistant", "content": "hi", "thinking": "hmm", "tool_calls": calls}
    reply = read(form(ollama.ChatResponse(model="m", done=True, message=message, prompt_eval_count=5, eval_count=7)))
    assert (reply, reply.reasoning, reply.usage) == (Reply("hi", (ToolCall("add", {"a": 1}),)), "hmm", Usage(5, 7))


@pytest.mark.parametrize(
    ("ending", "is_cut_off"),
    [({"done": True, "done_reason": "stop"}, False), ({"done_reason": "length"}, True), ({"done": False}, True)],
)
def test_ollama_generate(form, ending, is_cut_off):
    whole = ollama.GenerateResponse(model="m", created_at="now", response="hi", **ending)
    assert read(form(whole)) == Reply("hi", cut_off=is_cut_off)


def converse(*content, reason="end_turn"):
    usage = {"inputTokens": 2, "cacheReadInputTokens": 2, "cacheWriteInputTokens": 1, "outputTokens": 7}
    return {
        "output": {"message": {"role": "assistant", "content": list(content)}},
        "stopReason": reason,
        "usage": usage,
    }


def test_bedrock():
    use = {"toolUseId": "c1", "name": "add", "input": {"a": 1}}
    reply = read(
        converse(
            {"reasoningContent": {"reasoningText": {"text": "hmm", "signature": "s"}}},
            {"reasoningContent": {"redactedContent": b"x"}},
            {"toolUse": use | {"toolUseId": "s1", "type": "server_tool_use"}},
            {"toolUse": use | {"toolUseId": "s2"}},
            {"toolResult": {"toolUseId": "s2", "content": [{"text": "found"}]}},
            {"text": "h"},
            {"citationsContent": {"content": [{"text": "i"}], "citations": [{"title": "t"}]}},
            {"image": {"format": "png"}},
            {"toolUse": use},
        )
    )
    assert (reply, reply.reasoning, reply.usage) == (
        Reply("hi", (ToolCall("add", {"a": 1}, "c1"),)),
        "hmm",
        Usage(5, 7, cached_tokens=2, cache_write_tokens=1),
    )


def test_only_bedrocks_normal_stop_reasons_give_a_good_reply():
    reasons = botocore.Session().get_service_model("bedrock-runtime").shape_for("StopReason").enum
    good = {reason for reason in reasons if read(converse({"text": "hi"}, reason=reason)) == Reply("hi")}
    assert good == {"end_turn", "stop_sequence", "tool_use"}


def test_a_block_that_boto3_dropped():
    with pytest.raises(ParseError, match=r"content\[0\]"):
        read(converse({"SDK_UNKNOWN_MEMBER": {"name": "verse"}}))


CLAUDES = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "text", "text": "hi"}],
    "stop_reason": "end_turn",
}
CLAUDES_REQUEST = {"request": {"anthropic_version": "vertex-2023-10-16", "messages": []}}


@pytest.mark.parametrize("echo", [CLAUDES_REQUEST, {"processed_time": "2026-01-01T00:00:00Z"}])
def test_a_line_of_claudes_batch_on_vertex(echo):
    line = {"custom_id": "r1", **echo}
    assert read_reply(line | {"response": CLAUDES, "status": ""}) == Reply("hi")
    assert read_reply(line | {"response": {}, "status": "No quota"}).refusal == "the request failed: No quota"


def test_what_only_resembles_such_a_line():
    assert not is_response({"custom_id": "r1", "processed_time": "today", "response": "Yes", "status": "done"})
    with pytest.raises(ParseError, match="batch's request"):
        read_reply({"custom_id": "r1", **CLAUDES_REQUEST})
