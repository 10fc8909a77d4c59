"""``atomic-schemas snapshot``: some schemas, written down for ``diff``."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from atomic_schemas.cli.console import (
    STANDARD_INPUT,
    UsageError,
    input_name,
    read_text,
    report,
    running_user_code,
    write_result,
)
from atomic_schemas.cli.module_loader import load_module
from atomic_schemas.cli.schema_loader import is_json_file

if TYPE_CHECKING:
    from atomic_schemas.checks.compatibility.evolution.document import Snapshot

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

    snapshot = snapshot_of(module)
    if not snapshot.schemas:
        lack = "lists no tool" if _is_data(module) else "defines no Pydantic model, and lists none in __all__"
        raise UsageError(f"{input_name(module)} {lack}")
    if output is None or output == "-":
        write_result(write_snapshot(snapshot))
        return
    try:
        _replace_file(Path(output), write_snapshot(snapshot))
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror or error}") from error
    report(f"Recorded {len(snapshot.schemas)} schema{'s' * (len(snapshot.schemas) != 1)} in {output}.")


def snapshot_of(source: str) -> "Snapshot":
    """Return the snapshot of a JSON file, or of the models of a module, which this imports."""
    from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot
    from atomic_schemas.shapes import models_in

    if _is_data(source):
        return snapshot_in_file(source)
    module = load_module(source)
    with running_user_code(f"cannot record {source}"):
        return take_snapshot(models_in(module))


def snapshot_in_file(file: str) -> "Snapshot":
    """Return the snapshot that a file is, or that of the JSON Schema or the list of tools in it."""
    from atomic_schemas.checks.compatibility.evolution.document import SnapshotError
    from atomic_schemas.cli.contract_files import snapshot_in

    try:
        return snapshot_in(read_text(file), input_name(file))
    except SnapshotError as error:
        hint = "; the snapshot comes first, then the module" if file.endswith(".py") else ""
        raise UsageError(f"cannot use {input_name(file)}: {error}{hint}") from error


def _is_data(source: str) -> bool:
    return source == STANDARD_INPUT or is_json_file(source) or source.lower().endswith(".jsonl")


def _replace_file(file: Path, text: str) -> None:
    """Write ``file`` whole or not at all, and never over something else, such as the module itself."""
    from atomic_schemas.checks.compatibility.evolution.document import FORMAT

    file = file.resolve()
    # Without the NUL bytes, a snapshot that a shell saved as UTF-16 is known too.
    if file.exists() and (old := file.read_bytes().replace(b"\0", b"")).strip() and f'"{FORMAT}"'.encode() not in old:
        raise UsageError(f"{file} exists and is not a snapshot; remove it, or name another file")
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.write_bytes(f"{text}\n".encode())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
