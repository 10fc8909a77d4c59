"""Finding, decoding and reading the files of a batch. What cannot be read becomes a record with an error."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, StringIO
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from atomic_schemas.parsing.batches.records import Layout, Record, decode_start
from atomic_schemas.parsing.batches.splitting import RecordText, split_records
from atomic_schemas.parsing.batches.tables import ColumnError, begins_as_json, find_header, split_rows
from atomic_schemas.reading.providers.batch_lines import is_batch_line
from atomic_schemas.reading.providers.node import unreadable
from atomic_schemas.reading.syntax.limits import MAX_LENGTH
from atomic_schemas.shapes import Items, members_of, shape_of

_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
# Enough for a title and a header.
_START_LENGTH = 65536
_START_OF_HUGE_RECORD = 1000

type Opener = Callable[[str], BufferedReader]

_ARCHIVES = {
    b"\x1f\x8b": "a gzip file",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or another Office file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"\xfd7zXZ": "an xz file",
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"PAR1\x15": "a Parquet file",
}
# What "surrogateescape" puts in place of a bad byte.
_BAD_BYTE = re.compile("[\udc80-\udcff]")

SAVE_OR_NAME = "save it as UTF-8, or name its encoding with --encoding (encoding= in parse_files)"


def find_files(path: str, outer_folders: tuple[Path, ...] = ()) -> Iterator[str]:
    """Yield a file; or those in a folder and its subfolders, in the order of their names, less the hidden ones."""
    try:
        names = sorted(os.listdir(path))  # noqa: PTH208 - A million names are far smaller than a million paths.
    except OSError:
        # It is a file, or else opening it will show what is wrong.
        yield path
        return
    # A link may lead back to a folder that is being read already.
    if (folder := Path(path).resolve()) not in outer_folders:
        for name in names:
            if not name.startswith("."):
                yield from find_files(str(Path(path, name)), (*outer_folders, folder))


def _open_file(file: str) -> BufferedReader:
    return Path(file).open("rb")


class RecordReader:
    """Reads files, as one reply each or as records.

    With ``must_have_columns``, a table that the user named raises ``ColumnError`` if it lacks a column that was asked
    for. One that a folder merely holds costs one record, like any other stray file.
    """

    def __init__(self, target: Any, layout: Layout, encoding: str | None, *, must_have_columns: bool = False) -> None:
        self._must_have_columns = must_have_columns
        self._layout = layout
        self._encoding = encoding
        takes_list = any(isinstance(member, Items) for member in members_of(shape_of(target)))
        self._lists_are_replies = takes_list and layout.field is None

    def read(self, file: str, opener: Opener = _open_file, *, is_named: bool) -> Iterator[Record]:
        """Yield the records of a file, which the user named or a folder holds."""
        number = 0
        try:
            # Opening a pipe that nobody meant would wait for ever.
            if not (is_named or Path(file).is_file() or Path(file).is_dir()):
                raise OSError("it is a broken link, a pipe or a device")
            with open_text(opener(file), self._encoding) as text:
                for number, record in enumerate(self._records(file, text), 1):
                    yield record._replace(file=file, number=number)
        except (OSError, UnicodeError, ColumnError) as error:
            if self._must_have_columns and is_named and isinstance(error, ColumnError):
                raise ColumnError(f"cannot read {file}: {error}") from None
            cause = f"The file cannot be read: {getattr(error, 'strerror', None) or error}"
            yield Record(None, file, number + 1, error=unreadable(cause))

    def _records(self, file: str, text: TextIO) -> Iterator[Record]:
        start = _read_start(text)
        from_provider = _begins_with_batch_line(start)
        is_named_as_records = _has_suffix(file, _RECORD_SUFFIXES)
        is_named_as_table = _has_suffix(file, _TABLE_SUFFIXES)
        header = None if is_named_as_records else find_header(start, self._layout, is_named_as_table=is_named_as_table)
        if header:
            parts = split_rows(chain(StringIO(start + text.readline()), text), header, self._layout)
        elif self._layout.has_records or from_provider or is_named_as_records:
            parts = split_records(start, text, lists_are_replies=self._lists_are_replies and not from_provider)
        else:
            reply = whole_text(start + text.read(MAX_LENGTH), text.encoding)
            return iter([_too_large(reply, 1) if len(reply) > MAX_LENGTH else Record(reply, line=1)])
        return (_record_of(part, text.encoding) for part in parts)


def holds_records(file: str, encoding: str | None) -> bool:
    """Say whether a file shows by its name, or by a provider's batch line at its start, that it holds records."""
    if _has_suffix(file, (*_RECORD_SUFFIXES, *_TABLE_SUFFIXES)):
        return True
    with suppress(OSError, UnicodeError):
        # Looking into a pipe would use up what was seen.
        if Path(file).is_file():
            with open_text(_open_file(file), encoding) as text:
                return _begins_with_batch_line(_read_start(text))
    return False


def _has_suffix(file: str, suffixes: tuple[str, ...]) -> bool:
    return file.lower().removesuffix(".gz").endswith(suffixes)


def _read_start(text: TextIO) -> str:
    """Read enough to tell the kind of file. A line of JSON is enough, so its result need not wait for the next."""
    line = text.readline(_START_LENGTH)
    if begins_as_json(line) and line.strip() != "{":
        return line
    return line + text.read(_START_LENGTH) + text.readline(_START_LENGTH)


def _begins_with_batch_line(start: str) -> bool:
    return is_batch_line(decode_start(start.lstrip("\ufeff[ \t\n")))


def _record_of(part: RecordText, encoding: str) -> Record:
    text, line, fault = part
    if len(text) > MAX_LENGTH:
        return _too_large(text, line)
    if bad_byte := bad_byte_in(text, encoding, line):
        text, fault = spell_bad_bytes(text), f"The record cannot be read: {bad_byte}; {SAVE_OR_NAME}"
    return Record(text, line=line, is_json=True, error=unreadable(fault) if fault else None)


def _too_large(text: str, line: int) -> Record:
    error = unreadable(f"The record has more than {MAX_LENGTH:,} characters", "too_large")
    return Record(spell_bad_bytes(text[:_START_OF_HUGE_RECORD]), line=line, is_json=True, error=error)


@contextmanager
def open_text(stream: io.BufferedReader, encoding: str | None) -> Iterator[TextIO]:
    """Give the text of a stream, gzipped or not, and then close it. Raises ``OSError`` or ``UnicodeError``."""
    try:
        unpacked = gzip.GzipFile(fileobj=stream) if stream.peek().startswith(b"\x1f\x8b") else stream
        head = unpacked.peek(8)
        for signature, archive in _ARCHIVES.items():
            if head.startswith(signature):
                raise UnicodeError(f"it is {archive}, not text; unpack or convert it first")
        with io.TextIOWrapper(unpacked, encoding or json.detect_encoding(head), "surrogateescape") as text:
            yield text
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise OSError(f"its gzip data is cut off or damaged ({error})") from error
    except UnicodeDecodeError as error:
        raise UnicodeError(f"it is not valid {error.encoding.upper()} ({error.reason}); {SAVE_OR_NAME}") from error
    finally:
        stream.close()


def require_encoding(name: str | None) -> None:
    """Raise ``ValueError`` if an encoding is named that Python does not have."""
    try:
        "".encode("utf-8" if name is None else name)
    except LookupError:
        raise ValueError(f"no text encoding is named {name!r}; examples are cp1252, gbk and utf-16-le") from None


def whole_text(text: str, encoding: str, remedy: str = SAVE_OR_NAME) -> str:
    """Return all that was read from ``open_text``, or raise a ``UnicodeError`` that says why it is no text."""
    if fault := bad_byte_in(text, encoding):
        raise UnicodeError(f"{fault}; {remedy}")
    if "\0" in text:
        raise UnicodeError(f"it holds NUL bytes, so it is binary, damaged, or UTF-16 or -32 with no mark; {remedy}")
    return text.lstrip("\ufeff")


def bad_byte_in(text: str, encoding: str, first_line: int = 1) -> str | None:
    """Describe the first bad byte in ``text``, if there is one."""
    if text.isascii() or not (bad := _BAD_BYTE.search(text)):
        return None
    line = first_line + text.count("\n", 0, bad.start())
    return f"byte 0x{ord(bad[0]) & 0xFF:02x} on line {line} is not valid {encoding.upper().removesuffix('-SIG')}"


def spell_bad_bytes(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
