"""Reading a file, or standard input, as text: whichever Unicode encoding and line ends it was saved with."""

import sys
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from atomic_schemas.cli.failures import UsageError
from atomic_schemas.cli.output import report

STANDARD_INPUT = "-"


def read_text(file: str) -> str:
    """Return the text of ``file``, or of standard input for ``-``, with LF line ends and no byte-order mark.

    Raises:
        UsageError: The file cannot be read, or is not Unicode text.
    """
    name = "standard input" if file == STANDARD_INPUT else file
    try:
        data = open_standard_input("reply").read() if file == STANDARD_INPUT else _read_file(file)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror or error}") from error
    return decode(data, name)


def decode(data: bytes, name: str) -> str:
    """Return ``data`` as text, or raise ``UsageError``."""
    # This loads the parser, which --help need not wait for.
    from atomic_schemas.batches.decoding import UndecodableError, decode_whole

    try:
        return decode_whole(data)
    except UndecodableError as error:
        raise UsageError(f"cannot decode {name}: {error}") from error


def open_standard_input(subject: str) -> BufferedIOBase:
    """Return the bytes of standard input. Someone at a terminal is told to paste the ``subject``."""
    if sys.stdin is None:
        raise UsageError("cannot read standard input: it is closed")
    if sys.stdin.isatty():
        report(f"Paste the {subject}, then press {'Ctrl-Z and Enter' if sys.platform == 'win32' else 'Ctrl-D'}.")
    return cast(BufferedIOBase, sys.stdin.buffer)


def _read_file(file: str) -> bytes:
    # Path("") is the current folder, which would make a puzzling message of an unset shell variable.
    if not file:
        raise UsageError("the file name is empty")
    return Path(file).read_bytes()
