"""Writing results to standard output, and reports to standard error."""

import json
import os
import re
import sys
from typing import BinaryIO, TextIO

from atomic_schemas.cli.failures import PIPE_CLOSED, UsageError
from atomic_schemas.display import printable

# What json.dumps leaves raw although it is not safe to print: DEL and the C1 controls, line separators, the controls
# that reorder text, and lone surrogates, which UTF-8 cannot hold.
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def write_json(data: object, *, indent: int | None = None) -> None:
    """Write ``data`` to standard output as JSON that is safe for a terminal."""
    write_result(json_text(data, indent=indent))


def json_text(data: object, *, indent: int | None = None) -> str:
    """Return ``data`` as JSON that is safe for a terminal."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, indent=indent)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write_result(text: str) -> None:
    """Write ``text`` and a newline to standard output, as UTF-8 whatever the locale."""
    if sys.stdout is None:
        raise UsageError("cannot write the result: standard output is closed")
    try:
        write_line(sys.stdout.buffer, text)
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            sys.exit(PIPE_CLOSED)
        raise UsageError(f"cannot write the result: {error.strerror}") from error


def write_line(stream: BinaryIO, text: str) -> None:
    """Write all of ``text`` and a newline, and flush them."""
    rest = memoryview(f"{text}\n".encode())
    while rest:
        # An unbuffered stream stops short when a signal arrives.
        rest = rest[stream.write(rest) :]
    stream.flush()


def report(*lines: str) -> None:
    """Write ``lines`` to standard error, each as one line of inert text."""
    if sys.stderr is None:
        return
    try:
        sys.stderr.writelines(f"{printable(line)}\n" for line in lines)
        sys.stderr.flush()
    except OSError:
        # A report that nobody reads is no reason to withhold the result.
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere. Python flushes it on exit, and would complain of a second failure."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
