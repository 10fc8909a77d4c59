"""What a command reads and writes, and how it fails: results go to standard output, reports to standard error."""

import json
import os
import re
import shutil
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from atomic_schemas.display import printable

FALLS_SHORT = 1
WRONG_USE = 2
# What a shell reports for any other program whose reader went away: 128 + SIGPIPE.
PIPE_CLOSED = 141

STANDARD_INPUT = "-"

# What json.dumps leaves raw although it is not safe to print: DEL and the C1 controls, line separators, the controls
# that reorder text, and lone surrogates, which UTF-8 cannot hold.
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class UsageError(Exception):
    """The command cannot work with what it was given. The message is one line, and names the cause."""


@contextmanager
def failing_as(failure: str) -> Iterator[None]:
    """Report an ``OSError`` as ``failure: cause``."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{failure}: {error.strerror or error}") from error


def read_text(file: str) -> str:
    """Return the text of a schema's ``file``, or of standard input for ``-``. Raises ``UsageError``."""
    return decode(read_bytes(file, "schema"), file, None, can_name_encoding=False)


def read_bytes(file: str, subject: str) -> bytes:
    with failing_as(f"cannot read {input_name(file)}"), open_input(file, subject) as stream:
        return stream.read()


def decode(content: bytes, file: str, encoding: str | None, *, most: int = -1, can_name_encoding: bool = True) -> str:
    # This loads the parser, which --help need not wait for.
    from atomic_schemas.parsing.batches.files import SAVE_OR_NAME, open_text, whole_text

    stream = cast(BufferedReader, BufferedReader(BytesIO(content)))
    try:
        with failing_as(f"cannot read {input_name(file)}"), open_text(stream, encoding) as text:
            return whole_text(text.read(most), text.encoding, SAVE_OR_NAME if can_name_encoding else "save it as UTF-8")
    except UnicodeError as error:
        raise UsageError(f"cannot decode {input_name(file)}: {error}") from error


def input_name(file: str) -> str:
    return "standard input" if file == STANDARD_INPUT else file or "''"


def open_input(file: str, subject: str = "records") -> BufferedReader:
    """Open a file, or standard input for ``-``. Someone at a terminal is told to paste the ``subject``."""
    if file != STANDARD_INPUT:
        return open(file, "rb")  # noqa: PTH123 - Path("") is the current folder.
    if sys.stdin is None or sys.stdin.closed:
        raise UsageError("cannot read standard input: it is closed, or is named more than once")
    if sys.stdin.isatty():
        report(f"Paste the {subject}, then press {'Ctrl-Z and Enter' if sys.platform == 'win32' else 'Ctrl-D'}.")
    return cast(BufferedReader, sys.stdin.buffer)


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


def write_whole(file: Path, text: str) -> None:
    """Write ``file`` whole or not at all. One that it replaces keeps its permissions. Raises ``OSError``."""
    file = file.resolve()
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.touch()
        if file.exists():
            if not file.is_file():
                raise OSError("it is not a regular file")
            shutil.copymode(file, draft)
        draft.write_bytes(text.encode())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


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


@contextmanager
def running_user_code(failure: str) -> Iterator[None]:
    """Keep what the code prints out of the results, and report what it raises as ``failure: cause``."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        # Pydantic follows its first paragraph with advice and a link.
        message = " ".join(str(error).strip().partition("\n\n")[0].split())
        raise UsageError(f"{failure}: {type(error).__name__}{message and ': '}{message}{_place(error)}") from error


def _place(error: BaseException) -> str:
    """Return the last line of the user's own that the error passed through, if there is one."""
    libraries = [str(Path(__file__).parents[1]), *(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib"))]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith("<") and not any(map(Path(frame.filename).is_relative_to, libraries)):
            return f" ({frame.filename}, line {frame.lineno})"
    return ""
