"""What the model is told of each call, within a limit on its length."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.orchestration.attachments import split_attachments
from atomic_schemas.orchestration.exchanges import CallOutcome, CallRecord
from atomic_schemas.orchestration.response import as_json_data
from atomic_schemas.tools import ActionResponseModel

OVERTAKEN = ToolErrorSchema(code="declined", error="The call was not run: a new message came before it was approved.")
_WAITING = ToolErrorSchema(code="needs_approval", error="The call has not been run: it waits for a person's approval.")
_INTERRUPTED = ToolErrorSchema(
    code="cancelled",
    error="The call was interrupted, and may have taken effect. Do not repeat it unless the user asks you to.",
)


def declined(reason: str | None) -> ToolErrorSchema:
    message = "A person declined this call, so it was not run. Do not repeat it."
    return ToolErrorSchema(code="declined", error=f"{message} They said: {as_json_data(reason)}" if reason else message)


def outcome_of(result: ActionResponseModel, limit: int | None) -> CallOutcome:
    """Return a result as plain data, so that the history stays as it was if a tool later changes its output."""
    if result.error:
        return _cut(failure(result.error), limit)
    value, attachments = split_attachments(result.output, as_json_data(result.output_data))
    return _cut(CallOutcome(kind="output", value=value, attachments=attachments), limit)


def failure(error: ToolErrorSchema) -> CallOutcome:
    return CallOutcome(kind="error", value=as_json_data(error))


def report_of(call: CallRecord, limit: int | None = None) -> dict[str, Any]:
    """Return the call's ``output`` or ``error``, and a note if it was cut."""
    outcome = _cut(call.outcome or failure(_INTERRUPTED if call.pending is None else _WAITING), limit)
    if outcome.full_length is None:
        return {outcome.kind: outcome.value}
    note = f"The result was cut: these are the first {len(outcome.value)} of its {outcome.full_length} characters."
    return {outcome.kind: outcome.value, "truncated": note}


def sources_from(call: CallRecord, limit: int | None, *, or_whole: bool) -> list[tuple[str, str]]:
    """Return the name and text of each document in what the model is shown of a call's output.

    With ``or_whole``, an output that holds no documents is one itself, under the name of its tool.
    """
    if call.outcome is None or call.outcome.kind == "error":
        return []
    shown = _cut(call.outcome, limit)
    data = shown.value
    if shown.full_length is not None:
        with suppress(ValueError):
            data = from_json(data, allow_partial="trailing-strings")
    return list(documents_in(data)) or ([(call.function, as_text(shown.value))] if or_whole else [])


def documents_in(data: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and text of all that has the form of a ``DocumentSchema`` or a search result."""
    match data:
        case {"source": str(name), "content": str(text)}:
            yield name, text
        case {"url": str(name), "snippet": str(text)} | {"url": str(name), "content": str(text)}:
            yield name, text
        case dict() | list():
            for item in data.values() if isinstance(data, dict) else data:
                yield from documents_in(item)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _cut(outcome: CallOutcome, limit: int | None) -> CallOutcome:
    if limit is None or len(text := as_text(outcome.value)) <= limit:
        return outcome
    return outcome.model_copy(update={"value": text[:limit], "full_length": outcome.full_length or len(text)})
