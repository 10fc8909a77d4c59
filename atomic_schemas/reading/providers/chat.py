"""OpenAI Chat Completions, and the many that copy its format: Mistral, Groq, OpenRouter, LiteLLM and local servers.

Ollama's and Cohere's own APIs put its messages and calls in other envelopes.
"""

from dataclasses import replace

from atomic_schemas.reading.providers.blocks import read_blocks, read_content, read_reasoning
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import (
    Reply,
    ToolCall,
    is_for_the_caller,
    is_given,
    join_parts,
    read_error,
    read_stop,
    read_usage,
)
from atomic_schemas.reading.providers.turn import Turn

OBJECTS = ("chat.completion", "chat.completion.chunk", "text_completion")
_ARGUMENTS = ("arguments", "input", "parameters")


def resembles_completion(response: Node) -> bool:
    return response.has("choices")


def is_completion(response: Node) -> bool:
    if response.tag("object") in OBJECTS or response.peek("usage").has("prompt_tokens"):
        return True
    choice = response.peek("choices").first()
    message = choice.peek("message")
    has_content = message.has("content") or message.has("tool_calls") or choice.peek("delta").is_record
    return resembles_message(message) or (choice.has("finish_reason") and (has_content or response.has("created")))


def read_completion(completion: Node) -> Reply:
    choices = completion["choices"].records()
    if not choices:
        raise unreadable("the response has no choices")
    said = read_choice(choices[0])
    if choices[0].tag("finish_reason") == "tool_calls" and not said.tool_calls:
        # Some gateways make a choice of each of Claude's blocks.
        said = join_parts(map(read_choice, choices))
    return join_parts([said, read_error(completion["error"]), read_usage(completion["usage"])])


def resembles_choice(choice: Node) -> bool:
    message = choice.peek("message")
    return resembles_message(message) or (choice.has("finish_reason") and (message.is_record or choice.has("delta")))


def is_choice(choice: Node) -> bool:
    return choice.has("finish_reason") and resembles_message(choice.peek("message"))


def read_choice(choice: Node) -> Reply:
    """Read one choice. Cohere's whole response is a choice with a usage."""
    if choice["delta"].present and not choice["message"].present:
        raise unreadable("this is one chunk of a stream, not a whole response")
    stop = _read_ending(choice)
    # A reply that was stopped, or that said nothing, may come with no message at all.
    needs_no_message = stop.refusal or stop.cut_off or choice.tag("finish_reason") == "stop"
    if not (needs_no_message or any(choice[name].present for name in ("message", "messages", "text"))):
        raise choice["message"].wrong("an object")
    return join_parts([_read_said(choice), stop, read_usage(choice["usage"])])


def resembles_message(message: Node) -> bool:
    return message.tag("role") == "assistant"


def is_message(message: Node) -> bool:
    # A role and content alone are also what a user's own chat schema holds.
    return resembles_message(message) and message.has("refusal") and message.has("annotations")


def read_message(message: Node) -> Reply:
    rest = Reply(tool_calls=read_calls(message), refusal=message["refusal"].optional_text())
    return join_parts([_read_words(message), rest])


def read_calls(message: Node) -> tuple[ToolCall, ...]:
    """Read a message's ``tool_calls``, or else the single ``function_call`` that came before them."""
    entries = message["tool_calls"].records()
    if unread := next((entry for entry in entries if not _function_in(entry).present), None):
        raise unread["function"]["name"].wrong("a string")
    calls = tuple(call for call in map(_read_entry, entries) if is_for_the_caller(call))
    return calls or tuple(filter(is_for_the_caller, [_read_function(message["function_call"])]))


def _read_entry(entry: Node) -> ToolCall:
    """Read one entry of ``tool_calls``. In a stream, it is a piece of a call, and any field may be missing."""
    function = _function_in(entry)
    return replace(_read_function(function), id=entry["id"].identifier(), is_custom=function.path[-1] == "custom")


def is_chunk(event: Node) -> bool:
    choice = event.peek("choices").first()
    # Perplexity gives a whole response an empty delta too.
    has_only_delta = choice.peek("delta").is_record and choice.has("index") and not choice.has("message")
    return event.tag("object") == "chat.completion.chunk" or has_only_delta


def read_event(chunk: Node, turn: Turn) -> None:
    for choice in chunk["choices"].records():
        if not choice.count("index"):
            _read_streamed_choice(choice, turn)
    groq = chunk["x_groq"]
    turn.add(read_usage(chunk["usage"] if chunk["usage"].present else groq["usage"]))
    if groq.tag("error"):
        turn.end(read_error(groq["error"]))


def _read_streamed_choice(choice: Node, turn: Turn) -> None:
    if not (delta := choice["delta"]).present:
        turn.add(_read_said(choice))
    elif delta.tag("role") != "tool":
        turn.add(_read_words(delta))
        turn.add_refusal(delta["refusal"].optional_text())
        for call in delta["tool_calls"].records():
            turn.add_to_call(call.count("index"), _read_entry(call))
        if delta["function_call"].present:
            turn.add_to_call("function_call", _read_function(delta["function_call"]))
    if is_given(choice["finish_reason"].optional_text()) or choice["error"].value:
        turn.end(join_parts([_read_ending(choice), read_usage(choice["usage"])]))


def _read_said(choice: Node) -> Reply:
    if choice["message"].present:
        return read_message(choice["message"].record())
    if messages := choice["messages"].records():
        # Mistral gives the whole exchange with the tools that it ran itself.
        return read_blocks(messages, _read_if_assistant, separator="\n")
    # A text completion, and Ollama's generate, have no message.
    text = choice["text"].optional_text() or choice["response"].optional_text() or ""
    return Reply(text, reasoning=read_reasoning(choice).reasoning)


def _read_if_assistant(message: Node) -> Reply:
    return read_message(message) if message.tag("role") in ("assistant", None) else Reply()


def _read_words(message: Node) -> Reply:
    content, reasoning = read_content(message["content"]), read_reasoning(message)
    spoken = Reply("" if content.text else message.peek("audio").tag("transcript") or "")
    return join_parts([content, spoken, Reply() if content.reasoning else reasoning])


def _read_ending(choice: Node) -> Reply:
    reasons = (
        choice["finish_reason"].optional_text(),
        choice.tag("done_reason"),
        # OpenRouter and LiteLLM may call it a normal stop where the provider behind them did not.
        choice.tag("native_finish_reason"),
        choice.peek("provider_specific_fields").tag("native_finish_reason"),
    )
    return join_parts([read_error(choice["error"]), *map(read_stop, filter(None, reasons))])


def _function_in(entry: Node) -> Node:
    if entry["custom"].present and (entry.tag("type") == "custom" or not entry["function"].present):
        return entry["custom"]
    # Cohere's first API, and some servers, have no object around the name and the arguments.
    return entry if entry.tag("name") and not entry["function"].present else entry["function"]


def _read_function(function: Node) -> ToolCall:
    arguments = next((function[name] for name in _ARGUMENTS if function[name].present), function["arguments"])
    return ToolCall(function["name"].optional_text() or "", arguments.arguments())


def resembles_ollama(response: Node) -> bool:
    has_content = response.peek("message").is_record or response.tag("response") is not None
    return has_content and (response.has("done") or response.has("done_reason"))


def is_ollama(response: Node) -> bool:
    is_models_turn = response.peek("message").tag("role") == "assistant"
    is_stamped = response.has("model") and response.has("created_at")
    return is_models_turn or is_stamped or any(map(response.has, ("done_reason", "eval_count", "total_duration")))


def read_ollama(response: Node) -> Reply:
    unfinished = Reply(cut_off=response["done"].value is False)
    return join_parts([_read_said(response), unfinished, _read_ending(response), read_usage(response)])


def read_ollama_event(event: Node, turn: Turn) -> None:
    """An event has the form of a whole response."""
    turn.add(join_parts([_read_said(event), read_usage(event)]))
    if event["done"].value or event["done_reason"].value:
        turn.end(_read_ending(event))


def resembles_cohere(response: Node) -> bool:
    return (response.has("generation_id") or response.has("finish_reason")) and response.has("text")


def is_cohere(response: Node) -> bool:
    is_stamped = response.has("generation_id") or response.has("chat_history")
    return response.peek("meta").has("billed_units") or (is_stamped and response.has("finish_reason"))


def read_cohere(response: Node) -> Reply:
    """Read a response of the first API. One of the second is a choice, and ``read_cohere_event`` serves both."""
    said = Reply(response["text"].optional_text() or "", read_calls(response))
    return join_parts([said, read_stop(response["finish_reason"].optional_text()), read_usage(response["meta"])])


def read_cohere_event(event: Node, turn: Turn) -> None:
    key, delta = event.count("index"), event["delta"]
    match event.tag("type") or event.tag("event_type"):
        case "content-start" | "content-delta":
            content = delta["message"]["content"]
            turn.add(Reply(content["text"].optional_text() or "", reasoning=read_reasoning(content).reasoning))
        case "tool-plan-delta":
            turn.add(read_reasoning(delta["message"]))
        case "tool-call-start" | "tool-call-delta":
            turn.add_to_call(key, _read_entry(delta["message"]["tool_calls"]))
        case "message-end":
            stop = read_stop(delta["finish_reason"].optional_text())
            turn.end(join_parts([read_error(delta["error"]), stop, read_usage(delta["usage"])]))
        case "text-generation":
            turn.add(Reply(event["text"].text()))
        case "tool-calls-generation":
            turn.add(Reply(tool_calls=read_calls(event)))
        case "stream-end":
            stop = read_stop(event["finish_reason"].optional_text())
            turn.end_with(join_parts([read_cohere(event["response"]), stop]))
