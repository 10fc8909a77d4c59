"""Replies, read while they arrive."""

from atomic_schemas.streaming.iterators import stream_drafts, stream_drafts_async, stream_items, stream_items_async
from atomic_schemas.streaming.parser import StreamParser

__all__ = ["StreamParser", "stream_drafts", "stream_drafts_async", "stream_items", "stream_items_async"]
