"""The lines of OpenAI's and Anthropic's batch output files, as dicts or as SDK objects."""

from atomic_schemas.batches.records import record_error
from atomic_schemas.replies import Reply, read_reply
from atomic_schemas.replies.node import Node
from atomic_schemas.replies.stop_reasons import error_message, refusal

_ANTHROPIC_OUTCOMES = ("succeeded", "errored", "canceled", "expired")


def is_batch_line(record: object) -> bool:
    """Say whether ``record`` is a line of a provider's batch."""
    line = Node(record)
    return line.has("custom_id") and (_is_openai(line) or _is_anthropic(line) or _is_request(line))


def read_batch_line(record: object) -> Reply:
    """Return the reply on a line. A request that failed or never ran gives a refusal.

    Raises:
        ParseError: The line holds a malformed response, or a request.
    """
    line = Node(record)
    if _is_anthropic(line):
        return _read_anthropic(line.peek("result"))
    if _is_openai(line):
        return _read_openai(line.peek("response"), line.peek("error"))
    raise record_error("no_answer", "The record is a batch's request; its replies are in the batch's output file")


def _is_openai(line: Node) -> bool:
    response = line.peek("response")
    return response.has("status_code") if response.present else line.peek("error").has("message")


def _is_anthropic(line: Node) -> bool:
    return line.peek("result").tag("type") in _ANTHROPIC_OUTCOMES


def _is_request(line: Node) -> bool:
    return line.peek("body").has("model") or line.peek("params").has("model")


def _read_openai(response: Node, error: Node) -> Reply:
    status, body = response.peek("status_code").value, response.peek("body")
    if error.present:
        return _failure(error.tag("code"), error)
    if status not in (200, "200"):
        return _failure(f"HTTP {status}", body.peek("error"))
    return read_reply(body.record().value)


def _read_anthropic(result: Node) -> Reply:
    outcome = result.tag("type")
    if outcome == "succeeded":
        return read_reply(result.peek("message").record().value)
    error = result.peek("error").peek("error")
    return _failure(error.tag("type") or outcome, error)


def _failure(reason: str | None, error: Node) -> Reply:
    return refusal("the request failed", reason, error_message(error))
