"""The batch form of ``atomic-schemas validate``, from its start to its summary."""

import json
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from io import BufferedReader, RawIOBase
from typing import Any, BinaryIO, Self, cast

from atomic_schemas.cli.batch_files import Inputs, open_output, write_output
from atomic_schemas.cli.console import (
    FALLS_SHORT,
    STANDARD_INPUT,
    UsageError,
    failing_as,
    json_text,
    open_input,
    report,
    write_result,
)
from atomic_schemas.cli.json_data import describe_outcome, json_dumper
from atomic_schemas.cli.reply_options import require_source_option
from atomic_schemas.cli.schema_loader import load_schema
from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing import ParseOptions
from atomic_schemas.parsing.batches import BatchResult, BatchSummary
from atomic_schemas.parsing.batches.api import check_all
from atomic_schemas.parsing.batches.files import Opener, RecordReader
from atomic_schemas.parsing.batches.records import Checker, Layout, Record
from atomic_schemas.shapes import shape_of


class JsonChecker(Checker):
    """Gives results that hold JSON data. A worker loads the schema by its name, so nothing of the user's is pickled."""

    def __init__(self, schema: str, layout: Layout, options: ParseOptions) -> None:
        target = load_schema(schema)
        require_source_option(target, is_given=layout.source_field is not None)
        super().__init__(target, layout, options)
        self._schema = schema
        self._dump = json_dumper(self.target)

    def __reduce__(self) -> tuple[Any, ...]:
        return JsonChecker, (self._schema, self.layout, self.options)

    def check(self, record: Record) -> BatchResult[Any]:
        # What a validator prints must stay out of the results.
        with redirect_stdout(sys.stderr):
            return super().check(record)

    def finish(self, value: Any) -> Any:
        return self._dump(value)


def run_batch(
    checker: JsonChecker, names: Sequence[str], *, encoding: str | None, rejects: str | None, jobs: int, as_json: bool
) -> int:
    """Write a line for every record, report the summary, and return the exit status."""
    inputs = Inputs(names)
    reader = RecordReader(checker.target, checker.layout, encoding, must_have_columns=True)
    summary = BatchSummary(checker.target)
    last: BatchResult[Any] | None = None
    with open_output(rejects, "rejects") as rejects_file, _Interrupts() as interrupts:
        inputs.leave_out(rejects_file)
        with _progress(inputs, summary) as opener, failing_as(f"cannot start {jobs} worker processes"):
            results = check_all(checker, inputs.records(reader, opener), jobs)
            try:
                for last in results:
                    interrupts.hold()
                    _write(last, rejects_file)
                    summary.add(last)
                    interrupts.release()
            except DefinitionError as error:
                raise UsageError(str(error)) from error
            finally:
                results.close()
    if as_json:
        report(json.dumps(_describe_summary(summary) | {"complete": not interrupts.received}))
    else:
        stopped = f"Interrupted after record {last.number:,} of {last.file}." if last else "Interrupted."
        report(*str(summary).split("\n"), *([stopped] if interrupts.received else _hints(summary, last, checker)))
    if interrupts.received:
        # What a shell reports for any other program that the signal ended.
        return 128 + interrupts.received
    return FALLS_SHORT if summary.refused or not summary.total else 0


def _write(result: BatchResult[Any], rejects: BinaryIO | None) -> None:
    place = {"id": result.id, "file": result.file, "number": result.number}
    evidence = {} if result.ok else {"line": result.line, "input": result.input}
    line = json_text(place | describe_outcome(result.value, result.repairs, result.error) | evidence)
    if result.ok or rejects is None:
        write_result(line)
    else:
        write_output(rejects, line)


def _hints(summary: BatchSummary, last: BatchResult[Any] | None, checker: Checker) -> list[str]:
    last_held_no_answer = last and last.error and last.error.code == "no_answer"
    if summary.refused == summary.total and last_held_no_answer and checker.layout.field is None:
        return ["If the replies are under a key of each record, name it with --field."]
    if checker.layout.source_field is not None and not shape_of(checker.target).needs_sources:
        return ["The schema has no Sourced field, so only invoices and citations, if any, were checked in the sources."]
    return []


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
def _progress(inputs: Inputs, summary: BatchSummary) -> Iterator[Opener]:
    """Give the function that opens an input. On a terminal that the results do not use, reading moves a bar."""
    if not (sys.stderr and sys.stderr.isatty()) or (sys.stdout and sys.stdout.isatty()):
        yield open_input
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    counts = "{task.fields[summary].total:,} records, {task.fields[summary].refused:,} refused"
    columns = (counts, BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    size = inputs.size()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task("", total=size, summary=summary)

        def open_counted(file: str) -> BufferedReader:
            if size is None or file == STANDARD_INPUT:
                return open_input(file)
            return BufferedReader(cast(RawIOBase, bar.open(file, "rb", total=size, task_id=task)))

        yield open_counted
