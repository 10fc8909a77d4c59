"""Text, tool calls, stop reason and usage out of each provider's response or stream. No SDK is imported."""

from atomic_schemas.reading.providers.batch_lines import batch_line_id, is_batch_line
from atomic_schemas.reading.providers.formats import (
    StreamReader,
    events_of,
    is_event,
    is_response,
    read_body,
    read_reply,
    reply_in_or_raise,
)
from atomic_schemas.reading.providers.reply import Reply, ToolCall, Usage, has_arguments, total_usage

__all__ = [
    "Reply",
    "StreamReader",
    "ToolCall",
    "Usage",
    "batch_line_id",
    "events_of",
    "has_arguments",
    "is_batch_line",
    "is_event",
    "is_response",
    "read_body",
    "read_reply",
    "reply_in_or_raise",
    "total_usage",
]
