"""``atomic-schemas diff``: what has changed since a snapshot, and whom that breaks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from atomic_schemas.cli.console import FALLS_SHORT, UsageError, input_name, report, write_json, write_result
from atomic_schemas.display import printable

if TYPE_CHECKING:
    from atomic_schemas.checks.compatibility.evolution.changes import Change

_SIDES = ("writers", "readers")
_SNAPSHOT_HELP = "A snapshot, the earlier JSON Schema or list of tools, or - for standard input."
_CURRENT_HELP = "Today's schemas: whatever 'atomic-schemas snapshot' takes, or a later snapshot in a .json file."
_SIDE_HELP = "Whose breakage decides the exit status: writers send the old data, readers still use the old schemas."
_UNKNOWN_HELP = "Exit with 0 where the effect of a change, such as a new validator, is unknown."
_JSON_HELP = "Print one JSON object with ok and changes."


def run(
    snapshot: Annotated[str, typer.Argument(metavar="SNAPSHOT", help=_SNAPSHOT_HELP)],
    module: Annotated[str, typer.Argument(metavar="SOURCE", help=_CURRENT_HELP)],
    *,
    side: Annotated[Literal["writers", "readers", "both"], typer.Option("--for", help=_SIDE_HELP)] = "both",
    allow_unknown: Annotated[bool, typer.Option("--allow-unknown", help=_UNKNOWN_HELP)] = False,
    as_json: Annotated[bool, typer.Option("--json", help=_JSON_HELP)] = False,
) -> None:
    """List the changes since a snapshot, and fail on a breaking one."""
    from atomic_schemas.checks.compatibility.evolution.changes import changes_between
    from atomic_schemas.checks.compatibility.evolution.document import Restored, SnapshotError
    from atomic_schemas.cli.contract_files import snapshot_in_file, snapshot_of

    versions = []
    for name, read in ((snapshot, snapshot_in_file), (module, snapshot_of)):
        try:
            versions.append(Restored(read(name)))
        except SnapshotError as error:
            raise UsageError(f"cannot use {input_name(name)}: {error}") from error
    changes = changes_between(*versions)
    counts = Counter(_worst(change, side) for change in changes)
    is_fine = not counts["breaking"] and (allow_unknown or not counts["unknown"])
    if as_json:
        write_json({"ok": is_fine, "changes": list(map(asdict, changes))})
    elif changes:
        write_result("\n".join(printable(line) for change in changes for line in _lines(change)))
    report(_summary(counts, side))
    if not is_fine:
        raise typer.Exit(FALLS_SHORT)


def _worst(change: "Change", side: str) -> str:
    verdicts = {getattr(change, name).verdict for name in _SIDES if side in (name, "both")}
    return next(verdict for verdict in ("breaking", "unknown", "safe") if verdict in verdicts)


def _lines(change: "Change") -> Iterator[str]:
    yield f"{change.schema}{'' if change.field is None else f'.{change.field}'}: {change.description}"
    for name in _SIDES:
        effect = getattr(change, name)
        yield f"  {name}: {effect.verdict}{effect.reason and f' ({effect.reason})'}"


def _summary(counts: Counter[str], side: str) -> str:
    if not counts:
        return "No changes."
    whom = "" if side == "both" else f" for {side}"
    return f"Changes{whom}: {counts['breaking']} breaking, {counts['unknown']} unknown, {counts['safe']} safe."
