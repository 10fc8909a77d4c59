"""What the model is told of each call, within a limit on its length."""

import json
from typing import Any

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.orchestration.attachments import split_attachments
from atomic_schemas.orchestration.exchanges import CallOutcome, CallRecord
from atomic_schemas.orchestration.response import as_json_data
from atomic_schemas.tools import ActionResponseModel

DECLINED = ToolErrorSchema(code="declined", error="A person declined this call, so it was not run. Do not repeat it.")
OVERTAKEN = ToolErrorSchema(code="declined", error="The call was not run: a new message came before it was approved.")
_WAITING = ToolErrorSchema(code="needs_approval", error="The call has not been run: it waits for a person's approval.")
_INTERRUPTED = ToolErrorSchema(
    code="cancelled",
    error="The call was interrupted, and may have taken effect. Do not repeat it unless the user asks you to.",
)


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


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _cut(outcome: CallOutcome, limit: int | None) -> CallOutcome:
    if limit is None or len(text := as_text(outcome.value)) <= limit:
        return outcome
    return outcome.model_copy(update={"value": text[:limit], "full_length": outcome.full_length or len(text)})
