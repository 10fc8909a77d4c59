"""Bytes to text, so that a bad byte costs only its record, and the refusal says where it is."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_BLOCK_BYTES = 65536
_GZIP = b"\x1f\x8b"
_ARCHIVES = {
    _GZIP: "a gzip file",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or another Office file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"\xfd7zXZ": "an xz file",
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"PAR1\x15": "a Parquet file",
}

# No valid bytes decode to a lone surrogate, so one can stand for a bad byte until its record is known.
_MARKING = "atomic_schemas.mark_bad_bytes"
_FIRST_MARK = 0xDC00
_MARK = re.compile("[\udc00-\udcff]")

SAVE_OR_NAME = "save it as UTF-8, or name its encoding with --encoding (encoding= in parse_files)"
# For what no option applies to, such as a snapshot or a JSON Schema.
SAVE = "save it as UTF-8"


def read_blocks(stream: io.BufferedIOBase, on_read: Callable[[int], object] | None = None) -> Iterator[bytes]:
    """Yield the bytes of ``stream`` as they arrive, unpacked if they are gzip. ``on_read`` is told each raw count."""
    source = io.BufferedReader(_Arrivals(stream, on_read), _BLOCK_BYTES)
    unpacked = gzip.GzipFile(fileobj=source) if source.peek().startswith(_GZIP) else source
    try:
        yield from iter(lambda: unpacked.read1(_BLOCK_BYTES), b"")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise OSError(f"its gzip data is cut off or damaged ({error})") from error


class _Arrivals(io.RawIOBase):
    """Any stream as a raw one, which does not wait for a pipe to fill a buffer."""

    def __init__(self, stream: io.BufferedIOBase, on_read: Callable[[int], object] | None) -> None:
        self._stream = stream
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        if self._on_read:
            self._on_read(len(data))
        return len(data)


def require_encoding(name: str | None) -> None:
    """Raise ``ValueError`` if an encoding is named that Python does not have."""
    try:
        "".encode("utf-8" if name is None else name)
    except LookupError:
        raise ValueError(f"no text encoding is named {name!r}; examples are cp1252, gbk and utf-16-le") from None


def encoding_of(head: bytes, named: str | None) -> str:
    """Return the encoding of the text that begins with ``head``. Raises ``UnicodeError`` for an archive."""
    for signature, archive in _ARCHIVES.items():
        if head.startswith(signature):
            raise UnicodeError(f"it is {archive}, not text; unpack or convert it first")
    return named or json.detect_encoding(head)


def decode_whole(data: bytes, encoding: str | None = None, remedy: str = SAVE) -> str:
    """Return ``data`` as text with LF line ends, or raise a ``UnicodeError`` that names the cause."""
    encoding = encoding_of(data, encoding)
    text = data.decode(encoding, _MARKING)
    if fault := bad_byte_in(text, encoding):
        raise UnicodeError(f"{fault}; {remedy}")
    if "\0" in text:
        raise UnicodeError(f"it holds NUL bytes, so it is binary, damaged, or UTF-16 or -32 with no mark; {remedy}")
    # Beside LF line ends, a lone CR is content.
    return text.lstrip("\ufeff").replace("\r\n" if "\n" in text else "\r", "\n")


def decode_blocks(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Yield the text of ``blocks`` with LF line ends, and a mark in place of each bad byte."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(_MARKING), translate=True)
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)


def bad_byte_in(text: str, encoding: str, first_line: int = 1) -> str | None:
    """Describe the first bad byte that is marked in ``text``, if there is one."""
    if text.isascii() or not (mark := _MARK.search(text)):
        return None
    line = first_line + text.count("\n", 0, mark.start())
    name = encoding.upper().removesuffix("-SIG")
    return f"byte 0x{ord(mark[0]) - _FIRST_MARK:02x} on line {line} is not valid {name}"


def spell_bad_bytes(text: str) -> str:
    """Return ``text`` with each marked byte written as an escape."""
    return _MARK.sub(lambda mark: f"\\x{ord(mark[0]) - _FIRST_MARK:02x}", text)


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return "".join(chr(_FIRST_MARK + byte) for byte in error.object[error.start : error.end]), error.end


# Python's own "surrogateescape" gives up on bytes below 128, which damaged UTF-16 is full of.
codecs.register_error(_MARKING, _mark_bad_bytes)
