"""The record of what was changed between a reply and its result."""

from dataclasses import dataclass
from typing import Literal

from atomic_schemas.display import Path, at_path

type RepairKind = Literal[
    # Surroundings
    "surrounding_text",
    "reasoning",
    "repeated_answer",
    # Syntax
    "extra_comma",
    "missing_comma",
    "extra_closer",
    "missing_closer",
    "wrong_closer",
    "doubled_braces",
    "punctuation",
    "comment",
    "quote_style",
    "inner_quote",
    "unquoted_key",
    "unquoted_value",
    "python_literal",
    "control_character",
    "backslash",
    "repeated_key",
    "yaml",
    "tags",
    # Keys
    "renamed_key",
    "similar_key",
    "dropped_key",
    # Values
    "number",
    "boolean",
    "text",
    "choice",
    "date",
    "null",
    "default",
    "nested_json",
    # Shape
    "unwrapped",
    "wrapped",
    "split_list",
    "pairs",
    "tag",
    # Tool calls
    "tool_call",
    "tool_name",
    # Salvage
    "cut_off",
    "dropped_value",
    "prose",
]

REMARK_KEYS = frozenset(
    {
        *("reason", "reasons", "reasoning", "rationale", "explanation", "thought", "thoughts", "thinking"),
        *("note", "notes", "comment", "comments", "feedback", "confidence", "$schema"),
    }
)
"""Under these keys a model speaks about its answer, so leaving them out changes nothing in it."""


@dataclass(frozen=True, slots=True, init=False)
class Repair:
    """One change made to a reply. ``kind`` and ``path`` are stable; ``detail`` is for people and may be reworded."""

    kind: RepairKind
    path: Path = ()
    detail: str = ""

    def __init__(self, kind: RepairKind, path: Path = (), detail: str = "") -> None:
        # One reply can take hundreds of repairs, and a frozen dataclass's own __init__ takes twice as long as this.
        _set_kind(self, kind)
        _set_path(self, path)
        _set_detail(self, detail)

    def __str__(self) -> str:
        return at_path(self.path, f"{self.kind} ({self.detail})" if self.detail else self.kind)


_set_kind, _set_path, _set_detail = (vars(Repair)[name].__set__ for name in ("kind", "path", "detail"))
