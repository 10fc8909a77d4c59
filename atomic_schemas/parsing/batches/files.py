"""Finding the files of a batch and reading their records. What cannot be read becomes a record with an error."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from atomic_schemas.errors import ParseError
from atomic_schemas.parsing.batches.decoding import (
    SAVE_OR_NAME,
    bad_byte_in,
    decode_blocks,
    decode_whole,
    encoding_of,
    read_blocks,
    spell_bad_bytes,
)
from atomic_schemas.parsing.batches.records import Layout, Record, decode_start, record_error
from atomic_schemas.parsing.batches.splitting import Span, split_records
from atomic_schemas.parsing.batches.tables import ColumnError, Header, begins_as_json, find_header, split_rows
from atomic_schemas.reading.providers import is_batch_line
from atomic_schemas.reading.syntax.limits import MAX_LENGTH
from atomic_schemas.shapes import Items, members_of, shape_of

_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
# Enough for the longest byte-order mark, and for the signature of an archive.
_TELLING_BYTES = 5
# Enough for a title and a header, which a pipe may send line by line.
_BYTES_SEARCHED_FOR_HEADER = 65536
_MOST_BYTES_IN_A_CHARACTER = 4
_START_OF_HUGE_RECORD = 1000


class Source(NamedTuple):
    """A file to read."""

    name: str
    stream: BufferedIOBase | None = None
    """What to read in place of the path of that name."""
    fault: str | None = None
    """Why it cannot be read."""
    must_have_columns: bool = False
    """Whether a table without the columns that were named raises ``ColumnError``, and is not just refused."""


def require_path(path: str) -> None:
    """Raise ``OSError`` unless there is something at ``path``."""
    # Path("") is the current folder, which is not what an unset variable means.
    if not path:
        raise FileNotFoundError(errno.ENOENT, "the file name is empty", path)
    Path(path).stat()


def find_sources(path: str) -> Iterable[Source]:
    """Return a file; or those in a folder and its subfolders, in the order of their names, less the hidden ones."""
    return _walk(Path(path), ()) if Path(path).is_dir() else [Source(path)]


def _walk(path: Path, outer_folders: tuple[Path, ...]) -> Iterator[Source]:
    try:
        if not path.is_dir():
            # Opening a named pipe would wait for ever.
            yield Source(str(path), fault=None if path.is_file() else "it is a broken link, a pipe or a device")
            return
        names = sorted(os.listdir(path))  # noqa: PTH208 - A million names are far smaller than a million paths.
    except OSError as error:
        yield Source(str(path), fault=error.strerror)
        return
    # A link may lead back to a folder that is being read already.
    if (folder := path.resolve()) not in outer_folders:
        for name in names:
            if not name.startswith("."):
                yield from _walk(path / name, (*outer_folders, folder))


class Reader:
    """Reads files, as one reply each or as records. ``on_read`` is told the size of each block of bytes."""

    def __init__(
        self, target: Any, layout: Layout, encoding: str | None, on_read: Callable[[int], object] | None = None
    ) -> None:
        self._layout = layout
        self._encoding = encoding
        self._on_read = on_read
        takes_list = any(isinstance(member, Items) for member in members_of(shape_of(target)))
        self._lists_are_replies = takes_list and layout.field is None

    def read(self, sources: Iterable[Source]) -> Iterator[Record]:
        for source in sources:
            number = 0
            try:
                for number, record in enumerate(self._read_source(source), 1):
                    yield record._replace(file=source.name, number=number)
            except (OSError, UnicodeError, ColumnError) as error:
                if source.must_have_columns and isinstance(error, ColumnError):
                    raise ColumnError(f"cannot read {source.name}: {error}") from None
                cause = f"The file cannot be read: {getattr(error, 'strerror', None) or error}"
                yield Record(None, source.name, number + 1, error=record_error("no_answer", cause))

    def _read_source(self, source: Source) -> Iterator[Record]:
        if source.fault:
            raise OSError(source.fault)
        with nullcontext(source.stream) if source.stream else Path(source.name).open("rb") as stream:
            rest = read_blocks(stream, self._on_read)
            head = _read_head(rest, _TELLING_BYTES)
            encoding = encoding_of(head, self._encoding)
            if not begins_as_json(head.decode(encoding, "replace")):
                head += _read_head(rest, _BYTES_SEARCHED_FOR_HEADER - len(head))
            spans = self._split(source.name, head, rest, encoding)
            if spans is None:
                yield _whole_reply(chain([head], rest), encoding)
            else:
                yield from (_record_of(span, encoding) for span in spans)

    def _split(self, file: str, head: bytes, rest: Iterable[bytes], encoding: str) -> Iterable[Span] | None:
        """Return the records of a file, or None if it is one reply."""
        text = decode_blocks(chain([head], rest), encoding)
        if header := self._header(file, "".join(decode_blocks([head], encoding))):
            return split_rows(text, header, self._layout)
        from_provider = _begins_with_batch_line(head, encoding)
        if self._layout.has_records or from_provider or _has_suffix(file, _RECORD_SUFFIXES):
            return split_records(text, lists_are_replies=self._lists_are_replies and not from_provider)
        return None

    def _header(self, file: str, start: str) -> Header | None:
        if _has_suffix(file, _RECORD_SUFFIXES):
            return None
        return find_header(start, self._layout, is_named_as_table=_has_suffix(file, _TABLE_SUFFIXES))


def holds_records(file: str, encoding: str | None) -> bool:
    """Say whether a file shows by its name, or by a provider's batch line at its start, that it holds records."""
    if _has_suffix(file, (*_RECORD_SUFFIXES, *_TABLE_SUFFIXES)):
        return True
    with suppress(OSError, UnicodeError):
        # Looking into a pipe would use up what was seen.
        if Path(file).is_file():
            with Path(file).open("rb") as stream:
                head = _read_head(read_blocks(stream), _BYTES_SEARCHED_FOR_HEADER)
            return _begins_with_batch_line(head, encoding_of(head, encoding))
    return False


def _has_suffix(file: str, suffixes: tuple[str, ...]) -> bool:
    return file.lower().removesuffix(".gz").endswith(suffixes)


def _read_head(blocks: Iterator[bytes], size: int) -> bytes:
    head = b""
    while len(head) < size and (block := next(blocks, b"")):
        head += block
    return head


def _begins_with_batch_line(head: bytes, encoding: str) -> bool:
    return is_batch_line(decode_start(head.decode(encoding, "replace").lstrip("\ufeff[ \t\r\n")))


def _whole_reply(blocks: Iterable[bytes], encoding: str) -> Record:
    data = bytearray()
    for block in blocks:
        data += block
        if len(data) > _MOST_BYTES_IN_A_CHARACTER * (MAX_LENGTH + 1):
            return Record(None, line=1, error=_too_large())
    return Record(decode_whole(bytes(data), encoding, SAVE_OR_NAME), line=1)


def _record_of(span: Span, encoding: str) -> Record:
    text, error = span.text, None
    if len(text) > MAX_LENGTH:
        text, error = spell_bad_bytes(text[:_START_OF_HUGE_RECORD]), _too_large()
    elif bad_byte := bad_byte_in(text, encoding, span.line):
        error = record_error("no_answer", f"The record cannot be read: {bad_byte}; {SAVE_OR_NAME}")
        text = spell_bad_bytes(text)
    elif span.fault:
        error = record_error("no_answer", span.fault)
    return Record(text, line=span.line, is_json=True, error=error)


def _too_large() -> ParseError:
    return record_error("too_large", f"The record has more than {MAX_LENGTH:,} characters")
