"""Gemini's ``generateContent`` and Interactions: the SDK's objects, their dumps, and the camelCase REST form."""

from atomic_schemas.reading.providers.blocks import read_block
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import Reply, ToolCall, is_given, join_parts, read_stop, read_usage, refusal
from atomic_schemas.reading.providers.responses import read_items
from atomic_schemas.reading.providers.turn import Turn

_NOT_BLOCKED = (None, "", "BLOCKED_REASON_UNSPECIFIED", "BLOCK_REASON_UNSPECIFIED")
# Clients built on protocol buffers get reasons as numbers. Vertex numbers the rest differently, and none is normal.
_NUMBERED_REASONS = {0: None, 1: "STOP", 2: "MAX_TOKENS", 3: "SAFETY", 4: "RECITATION", 5: "OTHER"}
_UNREFUSED_REASONS = ("STOP", "MAX_TOKENS", "CONTINUATION", "TOO_MANY_TOOL_CALLS", "OTHER")
_CALLERS_STEPS = ("user_input", "function_result")


def resembles_response(response: Node) -> bool:
    return response.has("candidates") or response.has("prompt_feedback") or is_response(response)


def is_response(response: Node) -> bool:
    candidate = response.peek("candidates").first()
    part = candidate.peek("content").peek("parts").first()
    return (
        is_candidate(candidate)
        or part.has("text")
        or part.has("function_call")
        or _is_finish_reason(candidate.tag("finish_reason") or "")
        or response.peek("prompt_feedback").has("block_reason")
        or response.peek("usage_metadata").has("prompt_token_count")
        or (response.has("usage_metadata") and response.has("model_version"))
    )


def read_response(response: Node) -> Reply:
    blocked, usage = read_prompt_feedback(response["prompt_feedback"]), read_usage(response["usage_metadata"])
    if blocked.refusal:
        return join_parts([blocked, usage])
    candidates = response["candidates"].records()
    if not candidates:
        raise unreadable("the response has no candidates")
    return join_parts([read_candidate(candidates[0]), usage])


def is_candidate(candidate: Node) -> bool:
    content = candidate.peek("content")
    return content.tag("role") == "model" and (content.has("parts") or candidate.has("finish_reason"))


def read_candidate(candidate: Node) -> Reply:
    if not (candidate["finish_reason"].present or candidate["content"].present):
        raise unreadable("the response's candidate has neither content nor a finish reason")
    return join_parts([read_content(candidate["content"]), _read_finish(candidate) or Reply()])


def resembles_content(content: Node) -> bool:
    return content.tag("role") == "model" and content.has("parts")


def read_content(content: Node) -> Reply:
    return join_parts(map(_read_part, content["parts"].records()))


def read_prompt_feedback(feedback: Node) -> Reply:
    """Read whether the prompt was blocked. LangChain keeps the same field in a message's metadata."""
    reason = feedback["block_reason"]
    # As a number, zero stands for none.
    word = (str(reason.value) if reason.value else None) if type(reason.value) is int else reason.optional_text()
    if word in _NOT_BLOCKED:
        return Reply()
    return refusal("the provider blocked the prompt", word, feedback["block_reason_message"].optional_text())


def is_one_stream(responses: list[Node]) -> bool:
    """A chunk has the form of a whole response. Those of one stream share an id, or have no ending but the last."""
    ids = {each.tag("response_id") for each in responses}
    endings = (each.peek("candidates").first().peek("finish_reason") for each in responses[:-1])
    if len(ids) == 1 and all(ids):
        return True
    return responses[0].has("candidates") and not any(ending.present for ending in endings)


def read_event(event: Node, turn: Turn) -> None:
    for candidate in event["candidates"].records():
        if not candidate.count("index"):
            turn.add(read_content(candidate["content"]))
            if stop := _read_finish(candidate):
                turn.end(stop)
    if (blocked := read_prompt_feedback(event["prompt_feedback"])).refusal:
        turn.end(blocked)
    turn.add(read_usage(event["usage_metadata"]))


def resembles_interaction(interaction: Node) -> bool:
    return interaction.has("status") and (interaction.has("steps") or interaction.tag("object") == "interaction")


def is_interaction(interaction: Node) -> bool:
    steps = interaction.peek("steps")
    has_output = steps.is_list and any(step.tag("type") == "model_output" for step in steps.items())
    return (
        has_output or interaction.tag("object") == "interaction" or interaction.peek("usage").has("total_input_tokens")
    )


def read_interaction(interaction: Node) -> Reply:
    # The API's first version had "outputs". A stored interaction begins with what the caller sent.
    steps = interaction["steps"].records() or interaction["outputs"].records()
    start = max((index + 1 for index, step in enumerate(steps) if step.tag("type") in _CALLERS_STEPS), default=0)
    stop = read_stop(interaction["status"].optional_text(), interaction.peek("errors").first().tag("message"))
    return join_parts([read_items(steps[start:]), stop, read_usage(interaction["usage"])])


def read_interaction_event(event: Node, turn: Turn) -> None:
    key, delta = event.count("index"), event["delta"]
    match event.tag("event_type"):
        case "step.start":
            turn.add(read_items([event["step"]]), key)
        case "step.delta" if delta.tag("type") == "arguments_delta":
            turn.extend_call(key, delta["arguments"].optional_text())
        case "step.delta":
            turn.add(read_block(delta), key)
        case "interaction.completed":
            turn.end_with(read_interaction(event["interaction"]))


def _read_finish(candidate: Node) -> Reply | None:
    reason, explanation = candidate["finish_reason"], candidate.tag("finish_message")
    if type(number := reason.value) is not int:
        word = reason.optional_text()
    elif number in _NUMBERED_REASONS:
        word = _NUMBERED_REASONS[number]
    else:
        return refusal("the provider stopped the reply", str(number), explanation)
    return read_stop(word, explanation) if is_given(word) else None


def _is_finish_reason(word: str) -> bool:
    return word in _UNREFUSED_REASONS or (word.isupper() and read_stop(word).refusal is not None)


def _read_part(part: Node) -> Reply:
    """Code that Gemini ran, its searches, and media add nothing."""
    function = part["function_call"]
    if function["partial_args"].value:
        raise unreadable("arguments that are streamed by path are not read; leave stream_function_call_arguments off")
    if function.present:
        call = ToolCall(function["name"].text(), function["args"].arguments(), function["id"].identifier())
        return Reply(tool_calls=(call,), cut_off=function["will_continue"].flag())
    text = part["text"].optional_text() or part["audio_transcription"].tag("text") or ""
    return Reply(reasoning=text) if part["thought"].flag() else Reply(text)
