"""Text, tool calls and stop reason out of each provider's response. No SDK is imported."""

from atomic_schemas.replies.formats import read_reply, response_marker
from atomic_schemas.replies.reply import Reply, ToolCall

__all__ = ["Reply", "ToolCall", "read_reply", "response_marker"]
