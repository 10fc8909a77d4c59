"""Replies, read while they arrive."""

from atomic_schemas.parsing.streaming.api import (
    StreamParser,
    stream_drafts,
    stream_drafts_async,
    stream_items,
    stream_items_async,
)

__all__ = ["StreamParser", "stream_drafts", "stream_drafts_async", "stream_items", "stream_items_async"]
