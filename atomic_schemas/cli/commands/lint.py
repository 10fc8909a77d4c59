"""``atomic-schemas lint``: a line for each weakness of some schemas, and a status for CI."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import asdict, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from atomic_schemas.cli.console import (
    FALLS_SHORT,
    WRONG_USE,
    UsageError,
    report,
    running_user_code,
    write_json,
    write_result,
)
from atomic_schemas.cli.module_loader import is_path, load_module
from atomic_schemas.cli.schema_loader import is_json_file, load_schema

if TYPE_CHECKING:
    from atomic_schemas.checks.linting.findings import Finding, Settings

Level = Literal["error", "warning", "info"]

_TARGET_HELP = "A .py file, a folder, a module, or a schema or Toolbox such as path/to/file.py:Name."
_PROVIDER_HELP = "Also check against this provider, as export names it, such as openai. May be repeated."
_IGNORE_HELP = "Leave out this rule, or rule:Schema.field. May be repeated."
_CONFIG_HELP = "Read the settings from this file instead of the nearest pyproject.toml."
_FAIL_HELP = "The mildest severity that gives exit status 1."
# Importing one of these would run a program, and not define schemas.
_SCRIPTS = ("__main__.py", "setup.py", "conftest.py")


def run(
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help=_TARGET_HELP)],
    *,
    providers: Annotated[list[str] | None, typer.Option("--provider", metavar="NAME", help=_PROVIDER_HELP)] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE", help=_IGNORE_HELP)] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help=_CONFIG_HELP)] = None,
    fail_on: Annotated[Level, typer.Option(help=_FAIL_HELP)] = "warning",
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as one JSON list.")] = False,
) -> None:
    """Find what makes schemas hard for a model to fill in, or for a provider to accept.

    Each target is imported, which runs its code.
    """
    from atomic_schemas.checks.linting.api import without_repeats
    from atomic_schemas.checks.linting.findings import checked_settings

    found: list[Finding] = []
    unusable = []
    given = checked_settings(ignore or (), providers or ())
    for name in (name for target in targets for name in _expand(target)):
        settings = _settings_for(name, config, given)
        try:
            found += _lint_target(name, settings)
        except UsageError as error:
            # One file that does not import should not hide the findings in the others.
            unusable.append(f"error: {error}")
    findings = list(map(_with_short_path, without_repeats(found)))
    if as_json:
        write_json([asdict(finding) for finding in findings])
    elif findings:
        write_result("\n".join(map(str, findings)))
        counts = Counter(finding.severity for finding in findings)
        report("Found " + ", ".join(f"{level}: {counts[level]}" for level in get_args(Level)))
    if unusable:
        report(*unusable)
        raise typer.Exit(WRONG_USE)
    levels = get_args(Level)
    if any(levels.index(each.severity) <= levels.index(fail_on) for each in findings):
        raise typer.Exit(FALLS_SHORT)


def load_schema_or_toolbox(name: str) -> Any:
    """Return the Toolbox that ``source:name`` stands for, or else the schema."""
    from atomic_schemas.checks.linting.classes import is_toolbox

    source, _, member = name.rpartition(":")
    if source and member.isidentifier():
        with running_user_code(f"cannot use {name}"):
            if is_toolbox(found := getattr(load_module(source), member, None)):
                return found
    return load_schema(name)


def _expand(target: str) -> list[str]:
    """Return a folder's Python files, or else the target itself."""
    # Unlike pathlib, these do not raise for a name that is too long, or for an unknown user's home.
    folder = os.path.expanduser(target)  # noqa: PTH111
    if not os.path.isdir(folder):  # noqa: PTH112
        return [target]
    found = []
    for parent, folders, files in Path(folder).walk():
        folders[:] = sorted(name for name in folders if not _is_foreign(parent / name))
        found += [str(parent / name) for name in sorted(files) if fnmatch(name, "[!.]*.py") and name not in _SCRIPTS]
    if not found:
        raise UsageError(f"the folder {target} has no Python file to lint")
    return found


def _is_foreign(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name == "node_modules" or (folder / "pyvenv.cfg").exists()


def _settings_for(name: str, config: Path | None, given: Settings) -> Settings:
    from atomic_schemas.checks.linting.findings import Settings, find_settings, read_settings

    if config is None:
        source = name if name.endswith(".py") else name.rpartition(":")[0]
        beside = [Path(os.path.realpath(os.path.expanduser(source))).parent] if is_path(source) else []  # noqa: PTH111
        stored = find_settings(*beside, Path.cwd())
    elif (in_file := read_settings(config)) is None:
        raise UsageError(f"{config} has no table [tool.atomic-schemas.lint]")
    else:
        stored = in_file
    return Settings((*stored.ignore, *given.ignore), given.providers or stored.providers)


def _lint_target(name: str, settings: Settings) -> list[Finding]:
    from atomic_schemas.checks.linting.api import lint

    target = load_module(name) if _names_a_module(name) else load_schema_or_toolbox(name)
    with running_user_code(f"cannot lint {name}"):
        return lint(target, providers=settings.providers, ignore=settings.ignore)


def _names_a_module(name: str) -> bool:
    if name.endswith(".py") or is_json_file(name) or ":" in name or "[" in name:
        return name.endswith(".py")
    # By convention a module's name starts in lower case, and a schema's does not.
    return is_path(name) or "." in name or not name[:1].isupper()


def _with_short_path(finding: Finding) -> Finding:
    if finding.file and (file := Path(finding.file)).is_relative_to(Path.cwd()):
        return replace(finding, file=str(file.relative_to(Path.cwd())))
    return finding
