"""The blocks, chunks, items and steps from which a reply is put together.

One reader serves every provider, because gateways and LangChain pass one provider's blocks on in another's format.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from atomic_schemas.display import excerpt, format_path
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import DECLINED, Reply, ToolCall, is_for_the_caller, join_parts

_TEXT = frozenset({"text", "output_text", "input_text"})
_REASONING = re.compile("think|thought|reason|summary_text")
# For each type of call, the field that holds its arguments.
_CALLS = {"tool_use": "input", "function_call": "arguments", "function.call": "arguments", "custom_tool_call": "input"}
# An item of OpenAI's has an id of its own as well, which a result must not quote.
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "id")
# The tools that the provider runs itself, which the caller must not run again; what they gave; and attachments.
_ASIDES = re.compile(
    r"server_tool|mcp_call|mcp_tool|tool\.execution|^(web|file|x)_search_call|_results?$|_output$|connector_text|text-plain"
)
# Where a message or a block keeps its reasoning. Some hold it twice, so only the first that has words is read.
_MESSAGE_REASONING = ("reasoning_content", "reasoning", "reasoning_text", "thinking", "reasoning_details", "tool_plan")
_BLOCK_REASONING = ("text", "content", "summary", *_MESSAGE_REASONING)
_REASONING_DEPTH = 4


def read_block(block: Node) -> Reply:
    """Read any provider's block. Commentary, media, citations and the provider's own tools add nothing.

    Raises:
        ParseError: The block is of an unknown type, and holds text.
    """
    if isinstance(block.value, str):
        return Reply(block.value)
    kind = block.record()["type"].optional_text()
    if not kind:
        return _read_untyped(block)
    if kind == "UNKNOWN" and block.peek("raw").tag("type") not in (None, kind):
        # The SDKs of Mistral and Gemini wrap a block that is newer than they are.
        return read_block(block["raw"])
    if kind in _TEXT:
        return Reply() if is_commentary(block) else Reply(block["text"].optional_text() or block.tag("content") or "")
    if kind == "refusal":
        return Reply(refusal=block["refusal"].optional_text() or DECLINED)
    if kind in _CALLS:
        return Reply(tool_calls=(_read_call(block, _CALLS[kind]),))
    if _REASONING.search(kind):
        return Reply(reasoning=_words_in(block, _BLOCK_REASONING))
    return _read_other(block, kind)


def read_content(content: Node, read: Callable[[Node], Reply] = read_block) -> Reply:
    """Read a message's content: a string, a list of blocks, or nothing."""
    if isinstance(content.value, str):
        return Reply(content.value)
    return read_blocks(content.items(), read) if content.present else Reply()


def read_blocks(blocks: Sequence[Node], read: Callable[[Node], Reply] = read_block, *, separator: str = "") -> Reply:
    """Read blocks in order, leaving out the calls that no longer await the caller."""
    answered = set(map(_call_answered_by, blocks)) - {None}
    parts: list[Reply] = []
    calls: list[ToolCall] = []
    other_calls: list[str] = []
    for block in blocks:
        if block.tag("type") == "fallback":
            # Claude declined here and another model took over. It goes on with the text, but makes its own calls.
            calls.clear()
        parts.append(part := read(block))
        if part.text:
            # The model went on to answer, so the provider has dealt with these. Only the caller can give an approval.
            other_calls = [kind for kind in other_calls if kind == "mcp_approval_request"]
        calls += (call for call in part.tool_calls if call.id not in answered and is_for_the_caller(call))
        if part.other_calls and block.tag("call_id") not in answered:
            other_calls += part.other_calls
    reply = join_parts(parts, separator=separator)
    return reply if reply.refusal else replace(reply, tool_calls=tuple(calls), other_calls=tuple(other_calls))


def read_reasoning(message: Node) -> Reply:
    """Read the field in which a message keeps its reasoning, however it is spelled. This never raises."""
    return Reply(reasoning=_words_in(message, _MESSAGE_REASONING))


def is_commentary(part: Node) -> bool:
    """Return whether OpenAI marked a message as remarks on the way to the answer. LangChain may move the mark."""
    return "commentary" in (part.tag("phase"), part.peek("extras").tag("phase"))


def _read_call(call: Node, arguments: str) -> ToolCall:
    call_id = next((call[name].identifier() for name in _CALL_IDS if call[name].present), None)
    is_custom = call.tag("type") == "custom_tool_call"
    caller_id = call.peek("caller").tag("caller_id")
    return ToolCall(call["name"].text(), call[arguments].arguments(), call_id, is_custom, caller_id)


def _read_untyped(block: Node) -> Reply:
    """Read a block that is named by its one field, as Bedrock's are."""
    if (use := block["tool_use"]).present:
        return Reply() if use.tag("type") == "server_tool_use" else Reply(tool_calls=(_read_call(use, "input"),))
    if (cited := block["citations_content"]).present:
        return Reply("".join(part["text"].optional_text() or "" for part in cited["content"].records()))
    if block.has("SDK_UNKNOWN_MEMBER"):
        raise unreadable(f"boto3 has dropped {format_path(block.path)}, a block that is newer than it is")
    return Reply(block["text"].optional_text() or "", reasoning=read_reasoning(block).reasoning)


def _read_other(block: Node, kind: str) -> Reply:
    if _ASIDES.search(kind) or block.tag("execution") == "server":
        return Reply()
    if block.tag("text"):
        raise unreadable(f"{format_path(block.path)} holds text, but its type {excerpt(kind)} is not known")
    names_a_tool = block.tag("name") and (block.has("arguments") or block.has("input"))
    if names_a_tool or block.has("function") or (kind.endswith("_call") and block.tag("call_id")):
        return Reply(other_calls=(kind,))
    return Reply(block.tag("transcript") or "")


def _call_answered_by(block: Node) -> str | None:
    if (block.tag("type") or "").endswith(("_output", "_result")):
        return block.tag("call_id") or block.tag("tool_use_id")
    return block.tag("tool_call_id") if block.tag("role") == "tool" else block.peek("tool_result").tag("tool_use_id")


def _words_in(node: Node, fields: Sequence[str], depth: int = _REASONING_DEPTH) -> str:
    if isinstance(node.value, str):
        return node.value
    if not (node.present and depth):
        return ""
    if node.is_list:
        return "".join(_words_in(item, _BLOCK_REASONING, depth - 1) for item in node.items())
    found = (_words_in(node.peek(name), _BLOCK_REASONING, depth - 1) for name in fields if node.has(name))
    return next(filter(None, found), "")
