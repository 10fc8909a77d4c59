"""The documents that ``--source`` names: texts and PDFs, alone or in a folder."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from atomic_schemas.cli.console import UsageError, decode, input_name, read_bytes
from atomic_schemas.cli.templates.pdfs import is_pdf, read_pdf
from atomic_schemas.display import excerpt, first_few
from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing.batches.files import find_files
from atomic_schemas.reading.syntax.limits import MAX_LENGTH
from atomic_schemas.sources.scope import SourceText, read_sources

# The records of one file may all be about one document.
_read_pdf = lru_cache(maxsize=1)(read_pdf)


def read_documents(files: Sequence[str], encoding: str | None) -> tuple[SourceText, ...]:
    """Return the sources of one reply. Raises ``UsageError``."""
    texts = {file: _read_document(file, encoding) for file in files}
    try:
        # One file is a text alone, so that a citation need not call it by its path.
        return read_sources(texts[files[0]] if len(texts) == 1 else texts)
    except DefinitionError as error:
        raise UsageError(f"cannot use {first_few(files)}: {error}") from error


def _read_document(file: str, encoding: str | None) -> str:
    """A text is unpacked only as far as a length that is well past the limit on sources, which then refuses it."""
    content = read_bytes(file, "source")
    try:
        # A page that is only a picture states nothing, which can cost a refusal but lets no value through.
        text = _read_pdf(content)[0] if is_pdf(content) else decode(content, file, encoding, most=MAX_LENGTH)
    except ValueError as error:
        raise UsageError(f"cannot read {input_name(file)}: {error}") from error
    if not text.strip():
        raise UsageError(f"the source is empty: {input_name(file)}")
    return text


class SourceFolder:
    """A folder of documents, each of which is named as its reply's file or its record's id is."""

    def __init__(self, folder: str, inputs: Sequence[str], encoding: str | None) -> None:
        self._folder = folder
        self._reply_folders = list(filter(os.path.isdir, inputs))
        self._encoding = encoding
        # Names are looked up and never opened, so no id leads out of the folder.
        self._files: defaultdict[str, set[str]] = defaultdict(set)
        for file in find_files(folder):
            path = Path(file).relative_to(folder)
            if path.name and Path(file).is_file():
                self._files[_normal(path.as_posix())].add(file)
                self._files[_normal(_without_suffix(path))].add(file)
        if not self._files:
            raise UsageError(f"there are no sources in {folder}")

    def sources_of(self, reply_file: str, record_id: str | int | None = None) -> tuple[SourceText, ...]:
        """Return the one document of a reply. Raises ``UsageError``."""
        reply = Path(reply_file)
        folder = next(filter(reply.is_relative_to, self._reply_folders), reply.parent)
        names = [*([] if record_id is None else [str(record_id)]), _without_suffix(reply.relative_to(folder))]
        named = {file for name in names for file in self._files.get(_normal(name), ())}
        # A reply that lies beside its document states all of its own values.
        files = sorted(file for file in named if not (reply.exists() and reply.samefile(file)))
        if not files:
            raise UsageError(f"{self._folder} has no source named {' or '.join(map(excerpt, names))}")
        if len(files) > 1:
            raise UsageError(f"the source could be any of {first_few(files)}; keep only one of them there")
        return read_documents(files, self._encoding)


def _without_suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix == ".gz" else path).with_suffix("").as_posix()


def _normal(name: str) -> str:
    # macOS stores a file's accents apart from their letters.
    return unicodedata.normalize("NFC", name)
