"""Each way in which a call can fail, in words that are fit to show the model."""

from collections.abc import Iterable
from functools import partial

from atomic_schemas.catalog import Result, ToolErrorSchema
from atomic_schemas.display import excerpt, printable, shortened
from atomic_schemas.errors import ParseError

_BEFORE_THE_START = {
    "invalid_call": "The call was not run. {detail}",
    "unknown_tool": "There is no tool named {name}. The tools: {detail}.",
    "invalid_arguments": "{name} was not run. Correct its arguments and call it again. {detail}",
    "truncated_arguments": "The call was cut off, so it was not run. Send it again in full, shorter if need be.",
    "no_caller": "{name} was not run: it has to know who is asking, and the program did not say.",
    "needs_approval": "{name} was not run: this call needs a person's approval.",
    "approval_failed": "{name} was not run: the check of whether it needs approval failed with {detail}",
    "not_run": "{name} was not run, because a call before it did not succeed. Call it again if it is still needed.",
}
_WORDS = _BEFORE_THE_START | {
    "tool_failed": "{name} failed with {detail}",
    "timeout": "{name} gave no result within {detail:g} seconds. It may still take effect.",
    "invalid_output": "{name} ran, but its result does not fit its output schema. "
    "The fault is the tool's, not the call's.",
}
NOT_RUN = frozenset({*_BEFORE_THE_START, "declined"})
"""The codes of the failures that come before the tool is started."""

# An exception can quote a whole web page, and the model needs only its gist.
_MESSAGE_LENGTH = 500
_PROBLEMS_SHOWN = 10


def error_in(returned: object) -> ToolErrorSchema | None:
    """Return the error if what a part returned is a failure: a ``ToolErrorSchema``, or a ``Result`` that holds one."""
    error = returned.error if isinstance(returned, Result) else returned
    return error if isinstance(error, ToolErrorSchema) else None


def worded(code: str, name: str, detail: object = "") -> ToolErrorSchema:
    """Return the failure of this ``code`` for a call of the tool ``name``."""
    return ToolErrorSchema(code=code, error=_WORDS[code].format(name=name, detail=detail))


not_approved = partial(worded, "needs_approval")
not_run = partial(worded, "not_run")
wrong_output = partial(worded, "invalid_output")


def unknown_tool(name: str, names: Iterable[str]) -> ToolErrorSchema:
    return worded("unknown_tool", excerpt(name), ", ".join(names) or "none")


def not_parsed(code: str, name: str, error: ParseError) -> ToolErrorSchema:
    problems = "; ".join(shortened(str(problem), _MESSAGE_LENGTH) for problem in error.problems[:_PROBLEMS_SHOWN])
    return worded("truncated_arguments" if error.code == "truncated" else code, name, problems)


def raised(code: str, name: str, error: BaseException, *, hide_text: bool) -> ToolErrorSchema:
    text = "" if hide_text else printable(shortened(str(error), _MESSAGE_LENGTH))
    return worded(code, name, ": ".join(filter(None, [type(error).__name__, text])))
