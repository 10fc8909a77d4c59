"""The lines of a provider's batch: each holds one response, or says why there is none."""

from collections.abc import Mapping

from atomic_schemas.reading.providers import gemini
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import Reply, error_message, is_error, refusal

LINE_KEYS = frozenset({"custom_id", "key", "request", "response", "modelInput"})
"""Every line has one of these keys."""
_ANTHROPIC_OUTCOMES = ("succeeded", "errored", "canceled", "expired")
_GEMINI_FIELDS = frozenset({"key", "response", "error", "status", "metadata"})


def is_batch_line(record: object) -> bool:
    """Say whether ``record`` is a line of a batch's input or output, as a dict or as an SDK's object."""
    if isinstance(record, Mapping) and LINE_KEYS.isdisjoint(record):
        return False
    line = Node(record)
    return line.is_record and (_outcome_on(line) is not None or _is_request(line))


def batch_line_id(record: object) -> object:
    """Return the id that the caller gave to the request on a line, if any."""
    line = Node(record)
    ids = (line.peek("custom_id"), line.peek("key"), line.peek("record_id"), line.peek("metadata").peek("key"))
    return next((each.value for each in ids if each.present), None)


def open_line(line: Node) -> Node | Reply:
    """Return the response on a batch's line, or the refusal that stands for a failed request.

    Raises:
        ParseError: The line holds a request.
    """
    if (outcome := _outcome_on(line)) is None:
        raise unreadable("The record is a batch's request; its replies are in the batch's output file")
    return outcome if isinstance(outcome, Reply) else outcome.record()


def _outcome_on(line: Node) -> Node | Reply | None:
    return _anthropic(line) or _openai(line) or _gemini(line) or _bedrock(line)


def _anthropic(line: Node) -> Node | Reply | None:
    result = line.peek("result")
    if not line.has("custom_id") or (outcome := result.tag("type")) not in _ANTHROPIC_OUTCOMES:
        return None
    error = result.peek("error").peek("error")
    return result.peek("message") if outcome == "succeeded" else _failure(error.tag("type") or outcome, error)


def _openai(line: Node) -> Node | Reply | None:
    response, error = line.peek("response"), line.peek("error")
    has_outcome = response.has("status_code") if response.present else error.has("message")
    if not (line.has("custom_id") and has_outcome):
        return None
    if is_error(error):
        return _failure(error.tag("code"), error)
    status, body = response.peek("status_code").value, response.peek("body")
    return body if status in (200, "200") else _failure(f"HTTP {status}", body.peek("error"))


def _gemini(line: Node) -> Node | Reply | None:
    error = line.peek("error") if line.peek("error").present else line.peek("status")
    if not _is_geminis(line, error):
        return None
    return _failure(error.tag("status"), error) if is_error(error) else line.peek("response")


def _is_geminis(line: Node, error: Node) -> bool:
    if _has_vertex_request(line):
        # Vertex repeats the request beside its outcome, or for Claude perhaps only the id.
        return line.has("response") or line.has("status") or line.has("error")
    if line.has("custom_id") and line.has("processed_time"):
        return line.peek("response").is_record
    if type(line.value).__name__ == "InlinedResponse":
        return True
    has_failed = line.has("key") and error.count("code") is not None and error.has("message")
    has_nothing_else = isinstance(line.value, Mapping) and _GEMINI_FIELDS.issuperset(line.value)
    return has_nothing_else and (has_failed or gemini.is_response(line.peek("response")))


def _bedrock(line: Node) -> Node | Reply | None:
    if not (line.has("model_input") and line.has("record_id") and (line.has("model_output") or line.has("error"))):
        return None
    error = line.peek("error")
    return _failure(None, error.peek("error_message")) if is_error(error) else line.peek("model_output")


def _is_request(line: Node) -> bool:
    if line.has("custom_id") and (line.peek("body").has("model") or line.peek("params").has("model")):
        return True
    return _has_vertex_request(line) or (line.has("record_id") and line.has("model_input"))


def _has_vertex_request(line: Node) -> bool:
    request = line.peek("request")
    return request.peek("contents").first().has("parts") or request.has("anthropic_version")


def _failure(reason: str | None, error: Node) -> Reply:
    return refusal("the request failed", reason, error_message(error))
