"""Many replies at once: from files or any iterable, in order and in constant memory."""

from atomic_schemas.parsing.batches.api import parse_files, parse_many
from atomic_schemas.parsing.batches.records import BatchResult
from atomic_schemas.parsing.batches.summary import BatchSummary

__all__ = ["BatchResult", "BatchSummary", "parse_files", "parse_many"]
