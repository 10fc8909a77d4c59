"""Writing each result as a line of JSON: to standard output, or to the rejects file."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from atomic_schemas.batches import BatchResult
from atomic_schemas.cli.failures import UsageError
from atomic_schemas.cli.outcomes import describe_outcome
from atomic_schemas.cli.output import json_text, write_line, write_result


@contextmanager
def open_rejects(name: str | None) -> Iterator[BinaryIO | None]:
    """Open the rejects file, if one is named. One that holds anything is refused, and left as it is."""
    if name is None:
        yield None
        return
    try:
        file = Path(name).open("ab", buffering=0)  # noqa: SIM115 - Only a failure to open is caught here.
    except OSError as error:
        raise UsageError(f"cannot write {name}: {error.strerror}") from error
    with file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size:
            raise UsageError(f"{name} is not empty; remove it, or name another file for the rejects")
        if stat.S_ISREG(status.st_mode) and _is_standard_output(status):
            raise UsageError(f"the results go to {name} too; leave out --rejects to have everything in one file")
        yield file


def write_batch_result(result: BatchResult[Any], rejects: BinaryIO | None) -> None:
    line = json_text(_describe(result))
    if result.ok or rejects is None:
        write_result(line)
        return
    try:
        write_line(rejects, line)
    except OSError as error:
        raise UsageError(f"cannot write {rejects.name}: {error.strerror}") from error


def _describe(result: BatchResult[Any]) -> dict[str, Any]:
    place = {"id": result.id, "file": result.file, "number": result.number}
    evidence = {} if result.ok else {"line": result.line, "input": result.input}
    return place | describe_outcome(result.value, result.repairs, result.error) | evidence


def _is_standard_output(status: os.stat_result) -> bool:
    with suppress(OSError):
        return sys.stdout is not None and os.path.samestat(status, os.fstat(sys.stdout.fileno()))
    return False
