"""What lint reports, and the table ``[tool.atomic-schemas.lint]`` of ``pyproject.toml``, which chooses among that."""

import json
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path as FilePath
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from atomic_schemas.display import Path, did_you_mean, excerpt, format_path, printable
from atomic_schemas.errors import DefinitionError, one_line, problems_of
from atomic_schemas.exporting.dialects import Provider, dialect_of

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

type _Table = dict[Literal["lint"], dict[Literal["ignore", "providers"], list[str]]]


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


class Settings(NamedTuple):
    ignore: tuple[str, ...] = ()
    providers: tuple[Provider, ...] = ()

    def hides(self, finding: Finding) -> bool:
        """An entry is a rule, or ``rule:Schema`` or ``rule:Schema.field``, where ``*`` stands for any text."""
        for entry in self.ignore:
            rule, _, place = (part.strip() for part in entry.partition(":"))
            # Brackets belong to names such as Page[int], and are no pattern.
            pattern = place.replace("[", "[[]") or "*"
            is_there = fnmatchcase(finding.schema, pattern) or fnmatchcase(subject_of(finding), pattern)
            if rule == finding.rule and is_there:
                return True
        return False


def checked_settings(ignore: Iterable[str] = (), providers: Iterable[str] = ()) -> Settings:
    """Return settings whose every rule and provider exists. Raises ``DefinitionError`` otherwise."""
    entries = _names(ignore)
    for entry in entries:
        if (rule := entry.partition(":")[0].strip()) not in SEVERITIES:
            hint = did_you_mean(rule, SEVERITIES) or f"; the rules are {', '.join(SEVERITIES)}"
            raise DefinitionError(f"No lint rule is named {excerpt(rule)}{hint}")
    return Settings(entries, tuple(dialect_of(name).name for name in _names(providers)))


def find_settings(*folders: FilePath) -> Settings:
    """Return the settings of the nearest ``pyproject.toml`` that has any, above the first folder that leads to one."""
    for folder in folders:
        for file in (each / "pyproject.toml" for each in (folder, *folder.parents)):
            if file.is_file() and (settings := read_settings(file)) is not None:
                return settings
    return Settings()


def read_settings(file: FilePath) -> Settings | None:
    """Return the settings in a TOML file, or None if it has none. Raises ``DefinitionError`` for a faulty file."""
    try:
        encoded = file.read_bytes()
        # Editors on Windows add a byte-order mark or write UTF-16, and tomllib reads neither.
        tools = tomllib.loads(encoded.decode(json.detect_encoding(encoded))).get("tool")
        return _settings_in(tools) if isinstance(tools, dict) else None
    except OSError as error:
        cause = error.strerror or str(error)
    except UnicodeDecodeError as error:
        cause = f"Line {encoded.count(b'\n', 0, error.start) + 1} is not {error.encoding}; save the file as UTF-8"
    except ValidationError as error:
        cause = one_line(problems_of(error))
    except (tomllib.TOMLDecodeError, DefinitionError) as error:
        cause = str(error)
    raise DefinitionError(printable(f"Cannot read the lint settings in {file}: {cause}"))


def _settings_in(tools: dict[str, Any]) -> Settings | None:
    if "atomic_schemas" in tools:
        raise DefinitionError("Write [tool.atomic-schemas.lint], with a hyphen")
    table = TypeAdapter(_Table).validate_python(tools.get("atomic-schemas", {}))
    return checked_settings(**table["lint"]) if table else None


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
