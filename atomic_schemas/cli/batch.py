"""The batch form of ``atomic-schemas validate``, from its start to its summary."""

import json
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, redirect_stdout
from dataclasses import dataclass, fields
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO, Self, cast

from atomic_schemas.cli.batch_files import open_output, read_inputs, write_output
from atomic_schemas.cli.console import (
    FALLS_SHORT,
    STANDARD_INPUT,
    UsageError,
    failing_as,
    input_name,
    json_text,
    open_input,
    report,
    write_result,
)
from atomic_schemas.cli.json_data import describe_outcome, json_dumper
from atomic_schemas.cli.pages import open_page_folder, page_of
from atomic_schemas.cli.reply_options import with_source_checks
from atomic_schemas.cli.schema_loader import load_schema
from atomic_schemas.cli.source_files import SourceFolder
from atomic_schemas.parsing import ParseOptions
from atomic_schemas.parsing.batches.api import check_all
from atomic_schemas.parsing.batches.files import Opener, RecordReader
from atomic_schemas.parsing.batches.records import BatchResult, Checker, Layout, Record
from atomic_schemas.parsing.batches.summary import BatchSummary
from atomic_schemas.reading.providers.node import unreadable
from atomic_schemas.sources.page import INDEX, Page, render_page
from atomic_schemas.sources.scope import using_scope


@dataclass(frozen=True, slots=True, kw_only=True)
class _Reviewed(BatchResult[Any]):
    page: Page | None


class JsonChecker(Checker):
    """Gives results that hold JSON data. A worker loads the schema by its name, so nothing of the user's is pickled."""

    def __init__(
        self, schema: str, layout: Layout, options: ParseOptions, folder: SourceFolder | None, has_pages: bool
    ) -> None:
        target = load_schema(schema)
        has_sources = folder is not None or layout.source_field is not None
        super().__init__(with_source_checks(target, has_sources=has_sources), layout, options)
        self._schema = schema
        self._folder = folder
        self._has_pages = has_pages
        self._dump = json_dumper(target)

    def __reduce__(self) -> tuple[Any, ...]:
        return JsonChecker, (self._schema, self.layout, self.options, self._folder, self._has_pages)

    def check(self, record: Record) -> BatchResult[Any]:
        # What a validator prints must stay out of the results.
        with redirect_stdout(sys.stderr):
            return super().check(record)

    def judge(self, record: Record, data: object, reply: object) -> BatchResult[Any]:
        with self._using_sources_of(record, data):
            result = super().judge(record, data, reply)
            title = _title(result)
            page = page_of(result, self.target, self.options, title, in_index=True) if self._has_pages else None
            dumped = {"value": self._dump(result.value)} if result.ok else {}
        return _Reviewed(page=page, **{each.name: getattr(result, each.name) for each in fields(result)} | dumped)

    def _using_sources_of(self, record: Record, data: object) -> AbstractContextManager[None]:
        if self._folder is None:
            return self.layout.using_sources_in(data)
        try:
            return using_scope(self._folder.sources_of(record.file or STANDARD_INPUT, self.layout.id_of(data)))
        except UsageError as error:
            raise unreadable(f"The record has no usable source: {error}") from None


def run_batch(
    checker: JsonChecker,
    names: Sequence[str],
    *,
    encoding: str | None,
    rejects: str | None,
    html: Path | None,
    jobs: int,
    as_json: bool,
) -> int:
    """Write a line for every record, report the summary, and return the exit status."""
    reader = RecordReader(checker.target, checker.layout, encoding, must_have_columns=True)
    summary = BatchSummary(checker.target)
    last: BatchResult[Any] | None = None
    with open_output(rejects, "rejects") as rejects_file, _Interrupts() as interrupts, open_page_folder(html) as pages:
        outputs = [rejects_file, *map(str, pages.earlier if pages else ())]
        with (
            _progress(names, summary) as opener,
            failing_as(f"cannot start {jobs} worker processes"),
            closing(check_all(checker, read_inputs(names, reader, outputs, opener), jobs)) as results,
        ):
            for last in results:
                interrupts.hold()
                _write(last, rejects_file)
                summary.add(last)
                interrupts.release()
                if pages:
                    pages.add(_page(last))
        if pages and summary.total:
            interrupts.hold()
            pages.publish()
    if as_json:
        report(json.dumps(_describe_summary(summary) | {"complete": not interrupts.received}))
    else:
        stopped = f"Interrupted after record {last.number:,} of {last.file}." if last else "Interrupted."
        report(*str(summary).split("\n"), *([stopped] if interrupts.received else _hints(summary, last, checker, html)))
    if interrupts.received:
        # What a shell reports for any other program that the signal ended.
        return 128 + interrupts.received
    return FALLS_SHORT if summary.refused or not summary.total else 0


def _page(result: BatchResult[Any]) -> Page:
    if isinstance(result, _Reviewed) and result.page:
        return result.page
    # The record failed before its reply was parsed, or crashed.
    return render_page(None, (), _title(result), result.error, in_index=True)


def _title(result: BatchResult[Any]) -> str:
    file = input_name(result.file or STANDARD_INPUT)
    place = file if result.number == 1 else f"{file}, record {result.number:,}"
    return place if result.id is None else f"{result.id} ({place})"


def _write(result: BatchResult[Any], rejects: BinaryIO | None) -> None:
    place = {"id": result.id, "file": result.file, "number": result.number}
    evidence = {} if result.ok else {"line": result.line, "input": result.input}
    line = json_text(place | describe_outcome(result.value, result.repairs, result.error) | evidence)
    if result.ok or rejects is None:
        write_result(line)
    else:
        write_output(rejects, line)


def _hints(summary: BatchSummary, last: BatchResult[Any] | None, checker: Checker, html: Path | None) -> list[str]:
    last_held_no_answer = last and last.error and last.error.code == "no_answer"
    if summary.refused == summary.total and last_held_no_answer and checker.layout.field is None:
        if (source := checker.layout.source_field) is not None:
            return [f"There is no folder {source}, so --source was taken for a field, which needs --field beside it."]
        return ["If the replies are under a key of each record, name it with --field."]
    return [f"To review the records, open {html / INDEX}."] if html and summary.total else []


def _describe_summary(summary: BatchSummary) -> dict[str, Any]:
    return {
        **{name: getattr(summary, name) for name in ("total", "clean", "repaired", "refused")},
        "faults": [{"field": field, "message": text, "count": count} for field, text, count in summary.faults],
        "repairs": [{"field": field, "kind": kind, "count": count} for field, kind, count in summary.repairs],
    }


class _Interrupts:
    """Lets Ctrl-C or SIGTERM end a ``with`` block quietly, though not between ``hold`` and ``release``."""

    def __enter__(self) -> Self:
        self.received = 0
        self._is_held = False
        # A shell has its background jobs ignore Ctrl-C, and they should go on doing so.
        heeded = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
        self._handlers = {number: signal.signal(number, self._handle) for number in heeded}
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> bool:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        return failure is KeyboardInterrupt and bool(self.received)

    def hold(self) -> None:
        self._is_held = True

    def release(self) -> None:
        self._is_held = False
        if self.received:
            raise KeyboardInterrupt

    def _handle(self, number: int, _frame: object) -> None:
        # A write to a stalled reader never ends, so a second signal does not wait.
        is_repeated, self.received = bool(self.received), number
        if is_repeated or not self._is_held:
            raise KeyboardInterrupt


@contextmanager
def _progress(names: Sequence[str], summary: BatchSummary) -> Iterator[Opener]:
    """Give the function that opens an input. On a terminal that the results do not use, reading moves a bar."""
    if not (sys.stderr and sys.stderr.isatty()) or (sys.stdout and sys.stdout.isatty()):
        yield open_input
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    counts = "{task.fields[summary].total:,} records, {task.fields[summary].refused:,} refused"
    columns = (counts, BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    # Only plain files show how much there is to read.
    size = sum(map(os.path.getsize, names)) if all(map(os.path.isfile, names)) else None
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task("", total=size, summary=summary)

        def open_counted(file: str) -> BufferedReader:
            if size is None or file == STANDARD_INPUT:
                return open_input(file)
            return BufferedReader(cast(RawIOBase, bar.open(file, "rb", total=size, task_id=task)))

        yield open_counted
