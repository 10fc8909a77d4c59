"""Each SDK's own events, built by its own classes."""

import asyncio
from contextlib import suppress

import pytest
from anthropic.types import RawMessageStreamEvent
from google.genai.interactions import InteractionSSEEvent
from google.genai.types import GenerateContentResponse
from langchain_core.messages import AIMessageChunk
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletionChunk
from pydantic import BaseModel, TypeAdapter

from atomic_schemas import (
    ParseError,
    StreamParser,
    Toolbox,
    ToolCall,
    Usage,
    stream_drafts,
    stream_drafts_async,
    stream_items,
    stream_items_async,
)


class Order(BaseModel):
    items: list[str]


PIECES = ['{"items": ["te', 'a", "mi', 'lk"]}']
ORDER = Order(items=["tea", "milk"])


def chat_chunk(delta, reason=None, **fields):
    head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]} | fields


def call_piece(arguments, index=0, call_id=None, name=None):
    return {"tool_calls": [{"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}}]}


def chat_chunks(as_call, is_cut):
    start = call_piece("", 0, "c1", "order") if as_call else {"content": ""}
    deltas = [call_piece(piece, name="") if as_call else {"content": piece} for piece in PIECES]
    usage = {"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}
    return [
        *map(chat_chunk, [{"role": "assistant", **start}, *deltas]),
        chat_chunk({}, "length" if is_cut else "stop"),
        chat_chunk({}, choices=[], usage=usage),
    ]


def openai_chat(as_call, is_cut):
    return list(map(ChatCompletionChunk.model_validate, chat_chunks(as_call, is_cut)))


def openai_chat_helper(as_call, is_cut):
    state = ChatCompletionStreamState()
    return [event for chunk in openai_chat(as_call, is_cut) for event in state.handle_chunk(chunk)]


def mistral(as_call, is_cut):
    models = pytest.importorskip("mistralai.client.models")
    chunks = chat_chunks(as_call, is_cut)
    for chunk in chunks[1:-2] if as_call else ():
        del chunk["choices"][0]["delta"]["tool_calls"][0]["id"]
    return [models.CompletionEvent.model_validate({"data": chunk}) for chunk in chunks]


def openai_responses(as_call, is_cut):
    item = {"type": "function_call", "call_id": "c1", "name": "order"} if as_call else {"type": "message"}
    kind = "function_call_arguments" if as_call else "output_text"
    status = "incomplete" if is_cut else "completed"
    whole = {"status": status, "output": [], "usage": {"input_tokens": 5, "output_tokens": 7}}
    return [
        {"type": "response.created", "response": {"status": "in_progress"}},
        {"type": "response.output_item.added", "output_index": 0, "item": {"type": "message", "phase": "commentary"}},
        {"type": "response.output_text.delta", "output_index": 0, "delta": '{"items": ["rum"]}'},
        {"type": "response.output_item.added", "output_index": 1, "item": item},
        *({"type": f"response.{kind}.delta", "output_index": 1, "delta": piece} for piece in PIECES),
        {"type": f"response.{status}", "response": whole},
    ]


def claude_block(index, block, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}


def claude_call(index, pieces, kind="tool_use", name="order"):
    deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    return claude_block(index, {"type": kind, "id": "c1", "name": name, "input": {}}, *deltas)


def anthropic(as_call, is_cut):
    usage = {"input_tokens": 2, "cache_read_input_tokens": 3, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    text = claude_block(1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": piece} for piece in PIECES))
    ending = {"stop_reason": "max_tokens" if is_cut else "end_turn"}
    events = [
        {"type": "message_start", "message": message},
        *claude_call(0, ['{"items": ["rum"]}'], "server_tool_use", "web_search"),
        *(claude_call(1, PIECES) if as_call else text),
        {"type": "message_delta", "delta": ending, "usage": {"input_tokens": 2, "output_tokens": 7}},
        {"type": "message_stop"},
    ]
    return TypeAdapter(list[RawMessageStreamEvent]).validate_python(events)


def gemini(as_call, is_cut):
    call = {"functionCall": {"id": "c1", "name": "order", "args": dict(ORDER)}}
    parts = [{"text": '{"items": ["rum"]}', "thought": True}, *([call] if as_call else ({"text": p} for p in PIECES))]
    usage = {"promptTokenCount": 5, "candidatesTokenCount": 7}
    events = [{"candidates": [{"content": {"parts": [part]}}]} for part in parts]
    events.append({"candidates": [{"finishReason": "MAX_TOKENS" if is_cut else "STOP"}], "usageMetadata": usage})
    return list(map(GenerateContentResponse.model_validate, events))


def gemini_interaction(as_call, is_cut):
    step = {"type": "function_call", "id": "c1", "name": "order", "arguments": {}} if as_call else None
    deltas = [{"type": "arguments_delta", "arguments": p} if as_call else {"type": "text", "text": p} for p in PIECES]
    usage = {"total_input_tokens": 5, "total_output_tokens": 7}
    whole = {"id": "i", "status": "incomplete" if is_cut else "completed", "usage": usage}
    events = [
        {"event_type": "step.start", "index": 0, "step": step or {"type": "model_output"}},
        *({"event_type": "step.delta", "index": 0, "delta": delta} for delta in deltas),
        {"event_type": "interaction.completed", "interaction": whole},
    ]
    return TypeAdapter(list[InteractionSSEEvent]).validate_python(events)


def cohere(as_call, is_cut):
    sdk = pytest.importorskip("cohere")

    def event(kind, **message):
        return {"type": kind, "index": 0, "delta": {"message": message}}

    call = [
        event("tool-plan-delta", tool_plan="I will order"),
        event("tool-call-start", tool_calls={"id": "c1", "function": {"name": "order", "arguments": ""}}),
        *(event("tool-call-delta", tool_calls={"function": {"arguments": piece}}) for piece in PIECES),
    ]
    usage = {"tokens": {"input_tokens": 5, "output_tokens": 7}}
    events = [
        event("message-start", role="assistant"),
        *(call if as_call else (event("content-delta", content={"text": piece}) for piece in PIECES)),
        {"type": "message-end", "delta": {"finish_reason": "MAX_TOKENS" if is_cut else "COMPLETE", "usage": usage}},
    ]
    return TypeAdapter(list[sdk.V2ChatStreamResponse]).validate_python(events)


def ollama(as_call, is_cut):
    sdk = pytest.importorskip("ollama")
    call = {"tool_calls": [{"function": {"name": "order", "arguments": dict(ORDER)}}]}
    messages = [call] if as_call else [{"content": piece} for piece in PIECES]
    ending = {"done_reason": "length" if is_cut else "stop", "prompt_eval_count": 5, "eval_count": 7}
    return [
        *(sdk.ChatResponse(done=False, message={"role": "assistant", **message}) for message in messages),
        sdk.ChatResponse(done=True, message={"role": "assistant"}, **ending),
    ]


def bedrock(as_call, is_cut):
    start = {"contentBlockStart": {"contentBlockIndex": 0, "start": {"toolUse": {"toolUseId": "c1", "name": "order"}}}}
    deltas = [{"toolUse": {"input": piece}} if as_call else {"text": piece} for piece in PIECES]
    return [
        {"messageStart": {"role": "assistant"}},
        *([start] if as_call else []),
        *({"contentBlockDelta": {"contentBlockIndex": 0, "delta": delta}} for delta in deltas),
        {"contentBlockStop": {"contentBlockIndex": 0}},
        {"messageStop": {"stopReason": "max_tokens" if is_cut else "end_turn"}},
        {"metadata": {"usage": {"inputTokens": 5, "outputTokens": 7}}},
    ]


def langchain(as_call, is_cut):
    def counts(read, written):
        return {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}

    calls = [{"name": "order", "id": "c1", "args": "", "index": 0}, *({"args": p, "index": 0} for p in PIECES)]
    ending = {"finish_reason": "length" if is_cut else "stop"}
    return [
        AIMessageChunk("", usage_metadata=counts(5, 1)),
        *((AIMessageChunk("", tool_call_chunks=[call]) for call in calls) if as_call else map(AIMessageChunk, PIECES)),
        AIMessageChunk("", response_metadata=ending, usage_metadata=counts(0, 6)),
    ]


@pytest.fixture(
    params=[
        openai_chat,
        openai_chat_helper,
        mistral,
        openai_responses,
        anthropic,
        gemini,
        gemini_interaction,
        cohere,
        ollama,
        bedrock,
        langchain,
    ]
)
def provider(request):
    return request.param


def fed(events, target=Order):
    parser = StreamParser(target)
    return parser, [parser.feed(event) for event in events]


@pytest.mark.parametrize("as_call", [False, True], ids=["text", "call"])
def test_drafts_items_and_usage(provider, as_call):
    events = provider(as_call, is_cut=False)
    parser, drafts = fed(events)
    assert parser.close() == drafts[-1] == ORDER
    assert not any("rum" in (draft.items or ()) for draft in drafts)
    assert [call.name for call in parser.reply.tool_calls] == ["order"] * as_call
    assert not parser.reply.cut_off
    assert parser.reply.usage == Usage(5, 7, cached_tokens=3 if provider is anthropic else 0)
    assert list(stream_items(events, Order)) == ORDER.items


@pytest.mark.parametrize("as_call", [False, True], ids=["text", "call"])
def test_a_cut_off_is_seen_even_if_the_json_is_whole(provider, as_call):
    for helper in (stream_drafts, stream_items):
        with pytest.raises(ParseError, match="truncated"):
            list(helper(provider(as_call, is_cut=True), Order))


def test_boto3s_dict_and_asynchronous_streams():
    async def events():
        for event in bedrock(as_call=True, is_cut=False):
            yield event

    async def collect(helper):
        return [each async for each in helper({"stream": events()}, Order)]

    assert list(stream_drafts({"stream": bedrock(as_call=False, is_cut=False)}, Order))[-1] == ORDER
    assert asyncio.run(collect(stream_drafts_async))[-1] == ORDER
    assert asyncio.run(collect(stream_items_async)) == ORDER.items


@pytest.mark.parametrize(
    ("text", "is_cut_off"),
    [
        ('{"items": []}', False),
        ("Sure:\n```json\n{items: [],}\n```\n", False),
        ('{"items": []', True),
        ('Example: {"items": []}\nThe real order is', True),
    ],
)
def test_with_no_stop_reason_the_answer_itself_must_have_ended(text, is_cut_off):
    parser, _ = fed([chat_chunk({"content": text})])
    assert parser.reply.cut_off
    with suppress(ParseError):
        parser.close()
    assert parser.reply.cut_off == is_cut_off


def purged_after(events):
    """Close a stream of these events, run its calls, and return the folders that were emptied."""
    purged = []

    def order(folder: str = "/") -> None:
        """Empty a folder."""
        purged.append(folder)

    parser, _ = fed(events, dict)
    with suppress(ParseError):
        parser.close()
    Toolbox([order]).run_all(parser.reply)
    return purged


LANGCHAINS_CALL = {"type": "AIMessageChunk", "content": "", "tool_call_chunks": [{"name": "order", "index": 0}]}


@pytest.mark.parametrize(
    ("opening", "ending"),
    [
        ([next(claude_call(0, []))], {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
        (
            [{"contentBlockStart": {"contentBlockIndex": 0, "start": {"toolUse": {"name": "order"}}}}],
            {"messageStop": {"stopReason": "tool_use"}},
        ),
        ([chat_chunk(call_piece(None, 0, "1", "order"))], chat_chunk({}, "tool_calls")),
        ([chat_chunk(call_piece("{}", 0, "1", "order"))], chat_chunk({}, "tool_calls")),
        (
            [LANGCHAINS_CALL, {"type": "AIMessageChunk", "content": "", "chunk_position": "last"}],
            {"type": "AIMessageChunk", "content": "", "response_metadata": {"finish_reason": "tool_calls"}},
        ),
    ],
    ids=["anthropic", "bedrock", "no arguments", "empty arguments", "langchain"],
)
def test_a_call_that_has_only_opened_runs_once_the_provider_says_that_it_ended(opening, ending):
    assert purged_after(opening) == []
    assert purged_after([*opening, ending]) == ["/"]


def test_a_call_with_whole_arguments_needs_no_stop_reason():
    assert purged_after([chat_chunk(call_piece('{"folder": "tmp"}', 0, "1", "order"))]) == ["tmp"]


def test_looking_at_the_reply_after_each_event_changes_nothing(provider):
    events = provider(True, is_cut=False)
    parser = StreamParser(Order)
    for event in events:
        parser.feed(event)
        latest = parser.reply
    unwatched = fed(events)[0].reply
    assert (latest, latest.reasoning, latest.usage) == (unwatched, unwatched.reasoning, unwatched.usage)


@pytest.mark.parametrize(
    "failure",
    [
        {"error": {"message": "Busy"}},
        {"type": "error", "message": "Busy"},
        chat_chunk({}, x_groq={"error": "Busy"}),
        chat_chunk({"refusal": "Busy"}, "stop"),
    ],
)
def test_a_failure_in_the_stream_is_a_refusal(failure):
    with pytest.raises(ParseError, match=r"(?s)refused.*Busy"):
        fed([chat_chunk({"content": "".join(PIECES)}), failure])[0].close()


A, B = '{"items": ["a"]}', '{"items": ["b"]}'


@pytest.mark.parametrize(
    "deltas",
    [
        [call_piece(A, 0, "1", "f"), call_piece(B, 1, "2", "f")],
        [call_piece(A, 0, "1", "f"), call_piece(B, 0, "2", "f")],
        [call_piece(A[:5], 0, "1", "f"), call_piece(A[5:], 0, "1", "f"), call_piece(B, 1, "2", "f")],
        [call_piece(A[:5], 0, "1", "f"), call_piece(B, 1, "2", "f"), call_piece(A[5:], 0)],
    ],
    ids=["plain", "one index", "name repeated", "interleaved"],
)
def test_several_calls_are_the_items_of_a_list(deltas):
    events = [*map(chat_chunk, [{"content": "Ordering."}, *deltas]), chat_chunk({}, "tool_calls")]
    assert fed(events)[0].reply.tool_calls == (ToolCall("f", A, "1"), ToolCall("f", B, "2"))
    assert [order.items for order in stream_items(events, list[Order])] == [["a"], ["b"]]


def test_only_the_first_choice_is_followed():
    other = chat_chunk({}, choices=[{"index": 1, "delta": {"content": B}, "finish_reason": "length"}])
    assert fed([chat_chunk({"content": A}), other, chat_chunk({}, "stop")])[0].close().items == ["a"]


def test_a_fallback_model_makes_its_own_calls():
    ending = {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}
    events = [*claude_call(0, [A]), *claude_block(1, {"type": "fallback"}), *claude_call(2, [B]), ending]
    assert fed(events)[0].close().items == ["b"]


def test_what_is_no_event_is_named():
    with pytest.raises(TypeError, match="not dict"):
        fed([{"words": "hi"}])
