"""What a model said, in the same form for every provider."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's request to run a tool.

    Attributes:
        name: The tool, as the model named it.
        arguments: As the provider gave them. A JSON string stays a string, and may be invalid or cut off.
        id: What the tool's result must quote, where the provider gives one.
    """

    name: str
    arguments: str | Mapping[str, Any]
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """One turn of a model. Check ``refusal`` and ``cut_off`` before using the text or running a tool.

    Attributes:
        text: The answer, without thinking or commentary.
        tool_calls: The tools that the caller is asked to run, in order.
        cut_off: Whether the model was stopped before it had finished.
        refusal: Why the reply must not be used: the model declined, a filter blocked it, or the provider failed.
    """

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    refusal: str | None = None


def join_parts(parts: Iterable[Reply], *, separator: str = "") -> Reply:
    """Return the reply that ``parts`` make together. The first refusal stands, and cancels every tool call."""
    parts = list(parts)
    refusal = next((part.refusal for part in parts if part.refusal), None)
    return Reply(
        text=separator.join(part.text for part in parts if part.text),
        tool_calls=() if refusal else tuple(call for part in parts for call in part.tool_calls),
        cut_off=any(part.cut_off for part in parts),
        refusal=refusal,
    )
