"""The files that a batch reads and those that it writes, which are never the same."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, BinaryIO

from atomic_schemas.cli.console import STANDARD_INPUT, UsageError, failing_as, input_name, open_input, write_line
from atomic_schemas.parsing.batches.files import Opener, RecordReader, find_files
from atomic_schemas.parsing.batches.records import Record

type _File = str | IO[Any] | None


def read_inputs(
    names: Sequence[str], reader: RecordReader, outputs: Iterable[_File], opener: Opener = open_input
) -> Iterator[Record]:
    """Return the records of the files and folders that are named. Raises ``UsageError`` for one that cannot be used.

    The run's own output is passed over where a folder holds it, since reading one's own results would never end.
    """
    written = set(filter(None, map(_identity, (sys.stdout, sys.stderr, *outputs))))
    for name in names:
        if name != STANDARD_INPUT:
            with failing_as(f"cannot read {input_name(name)}"):
                os.stat(name)  # noqa: PTH116 - Path("") is the current folder.
        if _identity(name) in written:
            raise UsageError(f"{input_name(name)} is both read and written")
    return chain.from_iterable(
        reader.read(file, opener, is_named=file == name)
        for name in names
        for file in ([name] if name == STANDARD_INPUT else find_files(name))
        if _identity(file) not in written
    )


@contextmanager
def open_output(name: str | None, subject: str) -> Iterator[BinaryIO | None]:
    """Open the file for the ``subject``, if one is named. One that holds anything is refused, and left as it is."""
    if name is None:
        yield None
        return
    with failing_as(f"cannot write {name}"):
        file = Path(name).open("ab", buffering=0)  # noqa: SIM115 - Only a failure to open is caught here.
    with file:
        identity = _identity(file)
        if identity and file.tell():
            raise UsageError(f"{name} is not empty; remove it, or name another file for the {subject}")
        if identity and identity == _identity(sys.stdout):
            raise UsageError(f"the results go to {name} too; leave out --{subject}, or name another file")
        yield file


def write_output(file: BinaryIO, line: str) -> None:
    with failing_as(f"cannot write {file.name}"):
        write_line(file, line)


def _identity(file: _File) -> tuple[int, int] | None:
    """Return the device and the number of a name's or a stream's file, if that is a regular one."""
    file = sys.stdin if file == STANDARD_INPUT else file
    with suppress(OSError, ValueError):
        if file is not None:
            status = Path(file).stat() if isinstance(file, str) else os.fstat(file.fileno())
            return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None
