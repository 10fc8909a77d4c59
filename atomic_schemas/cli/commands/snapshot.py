"""``atomic-schemas snapshot``: some schemas, written down for ``diff``."""

from pathlib import Path
from typing import Annotated

import typer

from atomic_schemas.cli.console import UsageError, failing_as, input_name, report, write_result

_SOURCE_HELP = (
    "package.module or path/to/file.py, for the models that it defines or lists in __all__; "
    "or a .json file, or - for standard input, with a JSON Schema or an MCP server's list of tools."
)
_OUTPUT_HELP = "Write to this file, not to standard output. It must be new or hold a snapshot."


def run(
    module: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE_HELP)],
    *,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help=_OUTPUT_HELP)] = None,
) -> None:
    """Record a module's schemas, a JSON Schema or an MCP server's tools, for a later diff."""
    from atomic_schemas.checks.compatibility.evolution.document import write_snapshot
    from atomic_schemas.cli.contract_files import is_data, replace_file, snapshot_of

    snapshot = snapshot_of(module)
    if not snapshot.schemas:
        lack = "lists no tool" if is_data(module) else "defines no Pydantic model, and lists none in __all__"
        raise UsageError(f"{input_name(module)} {lack}")
    if output is None or output == "-":
        write_result(write_snapshot(snapshot))
        return
    with failing_as(f"cannot write {output}"):
        replace_file(Path(output), write_snapshot(snapshot))
    report(f"Recorded {len(snapshot.schemas)} schema{'s' * (len(snapshot.schemas) != 1)} in {output}.")
