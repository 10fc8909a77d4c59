"""The lines of a provider's batch: each holds one response, or says why there is none."""

from collections.abc import Callable, Mapping

from atomic_schemas.reading.providers import gemini
from atomic_schemas.reading.providers.node import Node, unreadable
from atomic_schemas.reading.providers.reply import Reply, error_message, is_error, refusal

LINE_KEYS = frozenset({"custom_id", "key", "request", "response", "modelInput"})
"""Every line has one of these keys."""
_ANTHROPIC_OUTCOMES = ("succeeded", "errored", "canceled", "expired")
_GEMINI_FIELDS = frozenset({"key", "response", "error", "status", "metadata"})


def is_batch_line(record: object) -> bool:
    """Say whether ``record`` is a line of a batch's input or output, as a dict or as an SDK's object."""
    return _opener_for(Node(record)) is not None


def batch_line_id(record: object) -> object:
    """Return the id that the caller gave to the request on a line, if any."""
    line = Node(record)
    ids = (line.peek("custom_id"), line.peek("key"), line.peek("record_id"), line.peek("metadata").peek("key"))
    return next((each.value for each in ids if each.present), None)


def open_line(line: Node) -> Node | Reply | None:
    """Return the response on a line, or the refusal that stands for a failed request; None if this is no line.

    Raises:
        ParseError: The line holds a request.
    """
    opener = _opener_for(line)
    return opener(line) if opener else None


def _is_openai(line: Node) -> bool:
    response = line.peek("response")
    has_outcome = response.has("status_code") if response.present else line.peek("error").has("message")
    return line.has("custom_id") and has_outcome


def _open_openai(line: Node) -> Node | Reply:
    response, error = line["response"], line["error"]
    if is_error(error):
        return _failure(error.tag("code"), error)
    if (status := response["status_code"].value) not in (200, "200"):
        return _failure(f"HTTP {status}", response["body"].peek("error"))
    return response["body"].record()


def _is_anthropic(line: Node) -> bool:
    return line.has("custom_id") and line.peek("result").tag("type") in _ANTHROPIC_OUTCOMES


def _open_anthropic(line: Node) -> Node | Reply:
    result = line["result"]
    if (outcome := result.tag("type")) == "succeeded":
        return result["message"].record()
    error = result.peek("error").peek("error")
    return _failure(error.tag("type") or outcome, error)


def _is_gemini(line: Node) -> bool:
    if _has_vertex_request(line):
        # Vertex repeats the request beside its outcome, or for Claude perhaps only the id.
        return line.has("response") or line.has("status") or line.has("error")
    if line.has("custom_id") and line.has("processed_time"):
        return line.peek("response").is_record
    if type(line.value).__name__ == "InlinedResponse":
        return True
    error = _gemini_error(line)
    has_failed = line.has("key") and error.count("code") is not None and error.has("message")
    has_nothing_else = isinstance(line.value, Mapping) and _GEMINI_FIELDS.issuperset(line.value)
    return has_nothing_else and (has_failed or gemini.is_response(line.peek("response")))


def _open_gemini(line: Node) -> Node | Reply:
    error = _gemini_error(line)
    return _failure(error.tag("status"), error) if is_error(error) else line["response"].record()


def _has_vertex_request(line: Node) -> bool:
    request = line.peek("request")
    return request.peek("contents").first().has("parts") or request.has("anthropic_version")


def _gemini_error(line: Node) -> Node:
    return line.peek("error") if line.peek("error").present else line.peek("status")


def _is_bedrock(line: Node) -> bool:
    return line.has("model_input") and line.has("record_id") and (line.has("model_output") or line.has("error"))


def _open_bedrock(line: Node) -> Node | Reply:
    error = line["error"]
    return _failure(None, error.peek("error_message")) if is_error(error) else line["model_output"].record()


def _is_request(line: Node) -> bool:
    if line.has("custom_id") and (line.peek("body").has("model") or line.peek("params").has("model")):
        return True
    return _has_vertex_request(line) or (line.has("record_id") and line.has("model_input"))


def _open_request(line: Node) -> Node:
    raise unreadable("The record is a batch's request; its replies are in the batch's output file")


def _failure(reason: str | None, error: Node) -> Reply:
    return refusal("the request failed", reason, error_message(error))


_LAYOUTS = (
    (_is_anthropic, _open_anthropic),
    (_is_openai, _open_openai),
    (_is_gemini, _open_gemini),
    (_is_bedrock, _open_bedrock),
    (_is_request, _open_request),
)


def _opener_for(line: Node) -> Callable[[Node], Node | Reply] | None:
    if not line.is_record or (isinstance(line.value, Mapping) and LINE_KEYS.isdisjoint(line.value)):
        return None
    return next((opener for matches, opener in _LAYOUTS if matches(line)), None)
