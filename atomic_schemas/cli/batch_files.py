"""The files that a batch reads and those that it writes, which are never the same."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

from atomic_schemas.cli.console import (
    STANDARD_INPUT,
    UsageError,
    input_name,
    json_text,
    open_standard_input,
    write_line,
    write_result,
)
from atomic_schemas.cli.json_data import describe_outcome
from atomic_schemas.parsing.batches import BatchResult
from atomic_schemas.parsing.batches.files import Source, find_sources, require_path


class Inputs:
    """The files and folders named on the command line. Raises ``UsageError`` for one that cannot be used."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._outputs: list[os.stat_result] = []
        if names.count(STANDARD_INPUT) > 1:
            raise UsageError("standard input is named more than once")
        for name in names:
            try:
                if name != STANDARD_INPUT:
                    require_path(name)
            except OSError as error:
                raise UsageError(f"cannot read {name or "''"}: {error.strerror}") from error
        self._standard_input = open_standard_input("records") if STANDARD_INPUT in names else None

    def leave_out(self, output: IO[Any] | None) -> None:
        """Pass over an output file where a folder holds it. Reading one's own results would never end."""
        if status := _status_of_stream(output):
            self._outputs.append(status)
        if clash := next((name for name in self._names if self._is_output(name)), None):
            raise UsageError(f"{input_name(clash)} is both read and written")

    def sources(self) -> Iterator[Source]:
        for name in self._names:
            if name == STANDARD_INPUT:
                yield Source(name, self._standard_input, must_have_columns=True)
                continue
            for source in find_sources(name):
                if not self._is_output(source.name):
                    # A table that a folder merely holds costs one record, like any other stray file.
                    yield source._replace(must_have_columns=source.name == name)

    def size(self) -> int | None:
        """Return the number of bytes to read, unless some come through a pipe."""
        total = 0
        for source in self.sources():
            if status := _status_of(source.name):
                total += status.st_size
            elif not source.fault:
                return None
        return total

    def _is_output(self, name: str) -> bool:
        status = _status_of(name) if self._outputs else None
        return status is not None and any(os.path.samestat(status, output) for output in self._outputs)


@contextmanager
def open_output(name: str | None, subject: str) -> Iterator[BinaryIO | None]:
    """Open the file for the ``subject``, if one is named. One that holds anything is refused, and left as it is."""
    if name is None:
        yield None
        return
    try:
        file = Path(name).open("ab", buffering=0)  # noqa: SIM115 - Only a failure to open is caught here.
    except OSError as error:
        raise UsageError(f"cannot write {name}: {error.strerror}") from error
    with file:
        status, results = _status_of_stream(file), _status_of_stream(sys.stdout)
        if status and status.st_size:
            raise UsageError(f"{name} is not empty; remove it, or name another file for the {subject}")
        if status and results and os.path.samestat(status, results):
            raise UsageError(f"the results go to {name} too; leave out --{subject}, or name another file")
        yield file


def write_batch_result(result: BatchResult[Any], rejects: BinaryIO | None) -> None:
    line = json_text(_describe(result))
    if result.ok or rejects is None:
        write_result(line)
    else:
        write_output(rejects, line)


def write_output(file: BinaryIO, line: str) -> None:
    try:
        write_line(file, line)
    except OSError as error:
        raise UsageError(f"cannot write {file.name}: {error.strerror}") from error


def _describe(result: BatchResult[Any]) -> dict[str, Any]:
    place = {"id": result.id, "file": result.file, "number": result.number}
    evidence = {} if result.ok else {"line": result.line, "input": result.input}
    return place | describe_outcome(result.value, result.repairs, result.error) | evidence


def _status_of(name: str) -> os.stat_result | None:
    if name == STANDARD_INPUT:
        return _status_of_stream(sys.stdin)
    with suppress(OSError):
        return _if_regular(Path(name).stat())
    return None


def _status_of_stream(stream: IO[Any] | None) -> os.stat_result | None:
    with suppress(OSError):
        return _if_regular(os.fstat(stream.fileno())) if stream else None
    return None


def _if_regular(status: os.stat_result) -> os.stat_result | None:
    return status if stat.S_ISREG(status.st_mode) else None
