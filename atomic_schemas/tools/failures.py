"""Each way in which a call can fail, in words that are fit to show the model."""

from collections.abc import Iterable

from atomic_schemas.catalog import Result, ToolErrorSchema
from atomic_schemas.display import excerpt, printable, shortened
from atomic_schemas.errors import ParseError

NOT_RUN = frozenset(
    {
        "invalid_call",
        "unknown_tool",
        "invalid_arguments",
        "truncated_arguments",
        "no_caller",
        "needs_approval",
        "approval_failed",
        "declined",
        "not_run",
    }
)
"""The codes of the failures that come before the tool is started."""

# An exception can quote a whole web page, and the model needs only its gist.
_MESSAGE_LENGTH = 500
_PROBLEMS_SHOWN = 10


def error_in(returned: object) -> ToolErrorSchema | None:
    """Return the error if what a part returned is a failure: a ``ToolErrorSchema``, or a ``Result`` that holds one."""
    error = returned.error if isinstance(returned, Result) else returned
    return error if isinstance(error, ToolErrorSchema) else None


def unreadable_call(error: ParseError) -> ToolErrorSchema:
    return _not_parsed(error, "invalid_call", "The call was not run.")


def unknown_tool(name: str, names: Iterable[str]) -> ToolErrorSchema:
    known = ", ".join(names) or "none"
    return ToolErrorSchema(code="unknown_tool", error=f"There is no tool named {excerpt(name)}. The tools: {known}.")


def bad_arguments(name: str, error: ParseError) -> ToolErrorSchema:
    return _not_parsed(error, "invalid_arguments", f"{name} was not run. Correct its arguments and call it again.")


def no_caller(name: str) -> ToolErrorSchema:
    message = f"{name} was not run: it has to know who is asking, and the program did not say."
    return ToolErrorSchema(code="no_caller", error=message)


def not_listed(name: str) -> ToolErrorSchema:
    return ToolErrorSchema(code="not_run", error=f"{name} was not run: its server could not be asked.")


def not_approved(name: str) -> ToolErrorSchema:
    return ToolErrorSchema(code="needs_approval", error=f"{name} was not run: this call needs a person's approval.")


def not_run(name: str) -> ToolErrorSchema:
    message = f"{name} was not run, because a call before it did not succeed. Call it again if it is still needed."
    return ToolErrorSchema(code="not_run", error=message)


def approval_failed(name: str, error: BaseException, *, hide_text: bool) -> ToolErrorSchema:
    message = f"{name} was not run: the check of whether it needs approval failed with {_cause(error, hide_text)}"
    return ToolErrorSchema(code="approval_failed", error=message)


def raised(name: str, error: BaseException, *, hide_text: bool) -> ToolErrorSchema:
    return ToolErrorSchema(code="tool_failed", error=f"{name} failed with {_cause(error, hide_text)}")


def timed_out(name: str, seconds: float) -> ToolErrorSchema:
    message = f"{name} gave no result within {seconds:g} seconds. It may still take effect."
    return ToolErrorSchema(code="timeout", error=message)


def wrong_output(name: str) -> ToolErrorSchema:
    message = f"{name} ran, but its result does not fit its output schema. The fault is the tool's, not the call's."
    return ToolErrorSchema(code="invalid_output", error=message)


def _not_parsed(error: ParseError, code: str, opening: str) -> ToolErrorSchema:
    if error.code == "truncated":
        message = "The call was cut off, so it was not run. Send it again in full, shorter if need be."
        return ToolErrorSchema(code="truncated_arguments", error=message)
    problems = "; ".join(shortened(str(problem), _MESSAGE_LENGTH) for problem in error.problems[:_PROBLEMS_SHOWN])
    return ToolErrorSchema(code=code, error=f"{opening} {problems}")


def _cause(error: BaseException, hide_text: bool) -> str:
    text = "" if hide_text else printable(shortened(str(error), _MESSAGE_LENGTH))
    return ": ".join(filter(None, [type(error).__name__, text]))
