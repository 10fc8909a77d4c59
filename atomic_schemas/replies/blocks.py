"""The typed content blocks of OpenAI, Anthropic and LangChain, whose type names do not clash."""

from atomic_schemas.replies.node import Node
from atomic_schemas.replies.reply import Reply, ToolCall, join_parts
from atomic_schemas.replies.stop_reasons import DECLINED

# For each type of tool call, the fields that hold its arguments and its id. Tools that the provider runs itself
# (server_tool_use, web_search_call, ...) are left out on purpose: the caller must not run them again.
_CALL_FIELDS = {
    "tool_use": ("input", "id"),
    "function_call": ("arguments", "call_id"),
    "custom_tool_call": ("input", "call_id"),
}


def read_content(content: Node) -> Reply:
    """Read a message's content: a string, a list of blocks, or nothing."""
    if isinstance(content.value, str):
        return Reply(content.value)
    return join_parts(map(read_block, content.records()))


def read_block(block: Node) -> Reply:
    """Read one block. Thinking, commentary, media and unknown types add nothing to a reply."""
    kind = block["type"].text()
    if kind in ("text", "output_text"):
        return Reply() if is_commentary(block) else Reply(block["text"].text())
    if kind == "refusal":
        return Reply(refusal=block["refusal"].optional_text() or DECLINED)
    if kind in _CALL_FIELDS:
        arguments, call_id = _CALL_FIELDS[kind]
        call = ToolCall(block["name"].text(), block[arguments].arguments(), block[call_id].optional_text())
        return Reply(tool_calls=(call,))
    return Reply()


def is_commentary(part: Node) -> bool:
    """Return whether OpenAI marked a message as remarks on the way to the answer. LangChain may move the mark."""
    return "commentary" in (part.tag("phase"), part.peek("extras").tag("phase"))
