"""Reading a file, or standard input, as text: whichever Unicode encoding and line ends it was saved with."""

import codecs
import re
import sys
from contextlib import suppress
from pathlib import Path

from atomic_schemas.cli.failures import UsageError
from atomic_schemas.cli.output import report

STANDARD_INPUT = "-"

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


def read_text(file: str) -> str:
    """Return the text of ``file``, or of standard input for ``-``, with LF line ends and no byte-order mark.

    Raises:
        UsageError: The file cannot be read, or is not Unicode text.
    """
    name = "standard input" if file == STANDARD_INPUT else file
    try:
        data = _read_standard_input() if file == STANDARD_INPUT else _read_file(file)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror or error}") from error
    return decode(data, name)


def decode(data: bytes, name: str) -> str:
    """Return ``data`` as text. Legacy encodings are refused, since they cannot be told from one another."""
    encoding = _detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        fault = f"byte 0x{data[error.start]:02x} on line {line} is not valid {encoding}"
        raise UsageError(f"cannot decode {name}: {fault}; save it as UTF-8") from error
    if "\0" in text:
        raise UsageError(f"cannot decode {name}: it holds NUL bytes, so it is binary or damaged; save it as UTF-8")
    # Beside LF line ends, a lone CR is content.
    return text.lstrip("\ufeff").replace("\r\n" if "\n" in text else "\r", "\n")


def _read_file(file: str) -> bytes:
    # Path("") is the current folder, which would make a puzzling message of an unset shell variable.
    if not file:
        raise UsageError("the file name is empty")
    return Path(file).read_bytes()


def _read_standard_input() -> bytes:
    if sys.stdin is None:
        raise UsageError("cannot read standard input: it is closed")
    if sys.stdin.isatty():
        report(f"Paste the reply, then press {'Ctrl-Z and Enter' if sys.platform == 'win32' else 'Ctrl-D'}.")
    return sys.stdin.buffer.read()


def _detect_encoding(data: bytes) -> str:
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
