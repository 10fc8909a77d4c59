"""Bytes to text, whichever Unicode encoding and line ends they were saved with."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

# The little-endian mark of UTF-32 begins with that of UTF-16, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_WIDE_ENCODINGS = ("UTF-32-LE", "UTF-32-BE", "UTF-16-LE", "UTF-16-BE")
# Nearly any bytes decode as UTF-16, but hardly ever to ASCII. A reply has some, if only in its punctuation.
_ASCII_EVIDENCE = re.compile(r"\A[\t\n\r -~]|[\t\n\r -~]{2}")
_SAMPLE_BYTES = 65536

_CONTAINERS = {
    b"\x1f\x8b": "a gzip file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"\xfd7zXZ": "an xz file",
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"PAR1\x15": "a Parquet file",
}

# No valid bytes decode to a lone surrogate, so one can stand for a bad byte until its record is known.
_MARKING = "atomic_schemas.mark_bad_bytes"
_FIRST_MARK = 0xDC00
_MARK = re.compile("[\udc00-\udcff]")


class UndecodableError(ValueError):
    """Some bytes are not Unicode text. The message names the cause."""


def decode_whole(data: bytes) -> str:
    """Return ``data`` as text with LF line ends. Legacy encodings are refused: one cannot be told from another."""
    encoding = detect_encoding(data)
    text = data.decode(encoding, _MARKING)
    if fault := bad_byte_in(text, encoding):
        raise UndecodableError(fault)
    if "\0" in text:
        raise UndecodableError("it holds NUL bytes, so it is binary or damaged; save it as UTF-8")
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
    return f"byte 0x{ord(mark[0]) - _FIRST_MARK:02x} on line {line} is not valid {encoding}; save it as UTF-8"


def spell_bad_bytes(text: str) -> str:
    """Return ``text`` with each marked byte written as an escape."""
    return _MARK.sub(lambda mark: f"\\x{ord(mark[0]) - _FIRST_MARK:02x}", text)


def detect_encoding(data: bytes) -> str:
    """Return the encoding of the text that begins with ``data``. Raises ``UndecodableError`` for an archive."""
    for signature, container in _CONTAINERS.items():
        if data.startswith(signature):
            raise UndecodableError(f"it is {container}, not text; unpack or convert it first")
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_BYTES]
    if b"\0" not in sample:
        return "UTF-8"
    evidence = {encoding: _count_ascii_evidence(sample, encoding) for encoding in _WIDE_ENCODINGS}
    return max(evidence, key=evidence.__getitem__) if any(evidence.values()) else "UTF-8"


def _count_ascii_evidence(sample: bytes, encoding: str) -> int:
    with suppress(UnicodeDecodeError):
        # An incremental decoder accepts a sample that ends in the middle of a character.
        return len(_ASCII_EVIDENCE.findall(codecs.getincrementaldecoder(encoding)().decode(sample)))
    return 0


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return "".join(chr(_FIRST_MARK + byte) for byte in error.object[error.start : error.end]), error.end


# Python's own "surrogateescape" gives up on bytes below 128, which damaged UTF-16 is full of.
codecs.register_error(_MARKING, _mark_bad_bytes)
