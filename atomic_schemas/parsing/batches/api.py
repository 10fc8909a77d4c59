"""``parse_many`` and ``parse_files``."""

from __future__ import annotations

import json
import os
from collections.abc import Generator, Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

from atomic_schemas.errors import require_count
from atomic_schemas.parsing import ParseOptions, check_options
from atomic_schemas.parsing.batches.files import RecordReader, find_files, require_encoding
from atomic_schemas.parsing.batches.records import Checker, Layout, Record
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.reading.providers.node import unreadable
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.scope import require_sources

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from atomic_schemas.parsing.batches.records import AcceptedRecord, RefusedRecord

type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def parse_many[T](
    replies: Iterable[object],
    target: TypeForm[T],
    *,
    records: bool = False,
    field: str | None = None,
    id_field: str | None = None,
    jobs: int = 1,
    **options: Unpack[ParseOptions],
) -> Generator[AcceptedRecord[T] | RefusedRecord[T]]:
    """Yield one result for each reply, lazily and in order. No reply, however bad, raises.

    >>> [result.value for result in parse_many(["[1, 2,]", "No idea."], list[int])]
    [[1, 2], None]

    Args:
        replies: Whatever ``parse`` takes, lines of a provider's batch, or records that hold a reply.
        target: Any type that Pydantic validates.
        records: Whether each string is a line of JSON Lines, and not a reply. Naming a field implies it.
        field: The key, or dotted path, under which a record holds its reply. By default the record is the reply.
        id_field: The same for its id. By default it is ``custom_id`` or ``id``, if there is one.
        jobs: The number of processes that parse. With more than one, the target and its values go through cloudpickle.
        options: Those of ``parse``.

    Raises:
        DefinitionError: With several jobs, the target cannot be sent to another process.
    """
    if isinstance(replies, str | bytes | os.PathLike | Mapping):
        raise TypeError("parse_many takes an iterable of replies; use parse for one, or parse_files for a file")
    checker = _checker(target, Layout(records, field, id_field), options, jobs)
    read = _json_record if checker.layout.has_records else Record
    return check_all(checker, (read(reply, number=number) for number, reply in enumerate(replies, 1)), jobs)


def parse_files[T](
    paths: Paths,
    target: TypeForm[T],
    *,
    encoding: str | None = None,
    records: bool = False,
    field: str | None = None,
    id_field: str | None = None,
    jobs: int = 1,
    **options: Unpack[ParseOptions],
) -> Generator[AcceptedRecord[T] | RefusedRecord[T]]:
    """Do as ``parse_many`` does for one or more files and folders, reading them a little at a time.

    A file is one reply, unless it is named ``.jsonl``, ``.ndjson`` or ``.jsonlines``, is a provider's batch output,
    or ``records`` or a field is given. In a CSV or TSV table, ``field`` names the column of replies. A file that cannot
    be read gives a refused result. Files may be gzipped, and are UTF-8, -16 or -32,
    unless ``encoding`` names another, such as ``"cp1252"``.

    Raises:
        OSError: A path does not exist. This is raised by the call, before anything is read.
        ValueError: There is no such encoding.
    """
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for name in names:
        os.stat(name)  # noqa: PTH116 - Path("") is the current folder, which is not what an unset variable means.
    require_encoding(encoding)
    checker = _checker(target, Layout(records, field, id_field), options, jobs)
    reader = RecordReader(target, checker.layout, encoding)
    files = (reader.read(file, is_named=file == name) for name in names for file in find_files(name))
    return check_all(checker, chain.from_iterable(files), jobs)


def check_all(checker: Checker, records: Iterable[Record], jobs: int) -> Generator[Any]:
    """Yield a ``BatchResult`` for each record, in order. Closing the generator ends its worker processes."""
    if jobs == 1:
        return (checker.check(record) for record in records)
    # A batch in one process need not wait for the import of loky.
    from atomic_schemas.parsing.batches.workers import check_in_workers

    return check_in_workers(checker, records, jobs)


def _checker(target: Any, layout: Layout, options: ParseOptions, jobs: int) -> Checker:
    require_count("jobs", jobs, least=1)
    # A bad target or option should raise now, and not be blamed on every record.
    check_options(options)
    if shape_of(target).needs_sources:
        require_sources(options.get("context", declared_options(target).get("context")))
    return Checker(target, layout, options)


def _json_record(line: object, number: int) -> Record:
    try:
        text = line.decode(json.detect_encoding(line)) if isinstance(line, bytes) else line
    except UnicodeError as error:
        return Record(line, number=number, error=unreadable(f"The record cannot be read: {error}"))
    return Record(text.removeprefix("\ufeff") if isinstance(text, str) else text, number=number, is_json=True)
