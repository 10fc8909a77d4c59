"""The files that a batch reads and those that it writes, which are never the same."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any, BinaryIO

from atomic_schemas.cli.console import STANDARD_INPUT, UsageError, failing_as, input_name, open_input, write_line
from atomic_schemas.parsing.batches.files import Opener, RecordReader, find_files, require_path
from atomic_schemas.parsing.batches.records import Record


class Inputs:
    """The files and folders named on the command line. Raises ``UsageError`` for one that cannot be used."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._outputs: set[tuple[int, int]] = set()
        if names.count(STANDARD_INPUT) > 1:
            raise UsageError("standard input is named more than once")
        for name in names:
            if name != STANDARD_INPUT:
                with failing_as(f"cannot read {name or "''"}"):
                    require_path(name)

    def leave_out(self, *outputs: str | IO[Any] | None) -> None:
        """Pass over the run's own output where a folder holds it. Reading one's own results would never end."""
        statuses = filter(None, map(_status, (sys.stdout, sys.stderr, *outputs)))
        self._outputs = {(status.st_dev, status.st_ino) for status in statuses}
        if clash := next(filter(self._is_output, self._names), None):
            raise UsageError(f"{input_name(clash)} is both read and written")

    def records(self, reader: RecordReader, opener: Opener = open_input) -> Iterator[Record]:
        named = set(self._names)
        for file in self._files():
            yield from reader.read(file, opener, is_named=file in named)

    def size(self) -> int | None:
        """Return the number of bytes to read, unless some come through a pipe."""
        total = 0
        for status in map(_status, self._files()):
            if status is None:
                return None
            total += status.st_size
        return total

    def _files(self) -> Iterator[str]:
        for name in self._names:
            yield from [name] if name == STANDARD_INPUT else filterfalse(self._is_output, find_files(name))

    def _is_output(self, name: str) -> bool:
        status = _status(name) if self._outputs else None
        return status is not None and (status.st_dev, status.st_ino) in self._outputs


@contextmanager
def open_output(name: str | None, subject: str) -> Iterator[BinaryIO | None]:
    """Open the file for the ``subject``, if one is named. One that holds anything is refused, and left as it is."""
    if name is None:
        yield None
        return
    with failing_as(f"cannot write {name}"):
        file = Path(name).open("ab", buffering=0)  # noqa: SIM115 - Only a failure to open is caught here.
    with file:
        status, results = _status(file), _status(sys.stdout)
        if status and status.st_size:
            raise UsageError(f"{name} is not empty; remove it, or name another file for the {subject}")
        if status and results and os.path.samestat(status, results):
            raise UsageError(f"the results go to {name} too; leave out --{subject}, or name another file")
        yield file


def write_output(file: BinaryIO, line: str) -> None:
    with failing_as(f"cannot write {file.name}"):
        write_line(file, line)


def _status(file: str | IO[Any] | None) -> os.stat_result | None:
    """Return the status of a name or a stream, if it is that of a regular file."""
    file = sys.stdin if file == STANDARD_INPUT else file
    with suppress(OSError):
        if file is not None:
            status = Path(file).stat() if isinstance(file, str) else os.fstat(file.fileno())
            return status if stat.S_ISREG(status.st_mode) else None
    return None
