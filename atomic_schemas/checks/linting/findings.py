"""What lint reports, and the rules by their ids."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from atomic_schemas.display import Path, format_path, printable

type Severity = Literal["error", "warning", "info"]

SEVERITIES: dict[str, Severity] = {
    "unreadable-schema": "error",
    "invalid-default": "error",
    "plain-base-model": "warning",
    "missing-docstring": "warning",
    "missing-description": "warning",
    "unbounded-score": "warning",
    "ambiguous-union": "warning",
    "any-type": "warning",
    "not-exportable": "error",
    "request-limit": "error",
    "provider-doubt": "warning",
    "reasoning-field": "warning",
    "re-encoded": "info",
    "moved-constraint": "info",
}


class Hit(NamedTuple):
    """What a check says, before it is given a schema and a place in a file."""

    rule: str
    path: Path
    message: str
    fix: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One weakness of a schema. ``rule`` and ``path`` are stable; ``message`` and ``fix`` may be reworded."""

    rule: str
    severity: Severity
    schema: str
    path: Path
    """The keys that lead from ``schema`` to the field; empty for the schema as a whole."""
    message: str
    fix: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = f"{self.severity} [{self.rule}] {subject_of(self)}: {self.message}. {self.fix}."
        return printable(f"{place}: {text}" if place else text)


def subject_of(finding: Finding) -> str:
    """Return what a finding is about, as in ``Order.lines``."""
    path = format_path(finding.path)
    return f"{finding.schema}.{path}" if path and not path.startswith("[") else finding.schema + path
