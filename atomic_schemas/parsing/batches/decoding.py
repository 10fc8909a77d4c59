"""Bytes to text, so that a bad byte costs only its record, and the refusal says where it is."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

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
