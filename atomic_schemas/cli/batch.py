"""The batch form of ``atomic-schemas validate``, from its start to its summary."""

import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from time import monotonic
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

from atomic_schemas.cli.batch_files import Inputs, open_output, write_batch_result
from atomic_schemas.cli.console import FALLS_SHORT, UsageError, report
from atomic_schemas.cli.json_data import json_dumper
from atomic_schemas.cli.reply_options import require_source_option
from atomic_schemas.cli.schema_loader import load_schema
from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing import ParseOptions
from atomic_schemas.parsing.batches import BatchResult, BatchSummary
from atomic_schemas.parsing.batches.api import check_all
from atomic_schemas.parsing.batches.files import Reader
from atomic_schemas.parsing.batches.records import Layout, Record
from atomic_schemas.parsing.batches.results import Checker
from atomic_schemas.parsing.batches.tables import ColumnError
from atomic_schemas.shapes import shape_of

if TYPE_CHECKING:
    from rich.progress import Progress

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SECONDS_BETWEEN_DRAWINGS = 0.1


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
    batch = _Batch(checker)
    with open_output(rejects, "rejects") as rejects_file, batch.interrupts.handled():
        for output in (sys.stdout, sys.stderr, rejects_file):
            inputs.leave_out(output)
        is_complete = batch.run(inputs, encoding, rejects_file, jobs)
    summary = batch.summary
    if as_json:
        report(json.dumps(_describe_summary(summary) | {"complete": is_complete}))
    else:
        report(*str(summary).split("\n"), *_closing_remarks(batch, checker, is_complete=is_complete))
    if not is_complete:
        return batch.interrupts.exit_status
    return FALLS_SHORT if summary.refused or not summary.total else 0


class _Batch:
    def __init__(self, checker: JsonChecker) -> None:
        self._checker = checker
        self.interrupts = _Interrupts()
        self.summary = BatchSummary(checker.target)
        self.last: BatchResult[Any] | None = None

    def run(self, inputs: Inputs, encoding: str | None, rejects: BinaryIO | None, jobs: int) -> bool:
        """Write the results, and say whether the input was read to its end."""
        try:
            progress = _ProgressBar(self.summary, inputs.size)
            reader = Reader(self._checker.target, self._checker.layout, encoding, progress.advance)
            with progress.shown(), closing(check_all(self._checker, reader.read(inputs.sources()), jobs)) as results:
                for result in results:
                    with self.interrupts:
                        self._write(result, rejects, progress)
        except KeyboardInterrupt:
            return False
        except (DefinitionError, ColumnError) as error:
            raise UsageError(str(error)) from error
        except OSError as error:
            raise UsageError(f"cannot start {jobs} worker processes: {error.strerror}") from error
        return True

    def _write(self, result: BatchResult[Any], rejects: BinaryIO | None, progress: "_ProgressBar") -> None:
        progress.make_room()
        write_batch_result(result, rejects)
        self.summary.add(result)
        self.last = result
        progress.draw()


def _closing_remarks(batch: _Batch, checker: Checker, *, is_complete: bool) -> list[str]:
    last, layout = batch.last, checker.layout
    if not is_complete:
        return [f"Interrupted after record {last.number:,} of {last.file}." if last else "Interrupted."]
    all_refused = batch.summary.refused == batch.summary.total
    last_held_no_answer = last and last.error and last.error.code == "no_answer"
    if all_refused and last_held_no_answer and layout.field is None:
        return ["If the replies are under a key of each record, name it with --field."]
    if layout.source_field is not None and not shape_of(checker.target).needs_sources:
        return ["The schema has no Sourced field, so only invoices and citations, if any, were checked in the sources."]
    return []


def _describe_summary(summary: BatchSummary) -> dict[str, Any]:
    return {
        **{name: getattr(summary, name) for name in ("total", "clean", "repaired", "refused")},
        "faults": [{"field": field, "message": text, "count": count} for field, text, count in summary.faults],
        "repairs": [{"field": field, "kind": kind, "count": count} for field, kind, count in summary.repairs],
    }


class _Interrupts:
    """Turns Ctrl-C and SIGTERM into ``KeyboardInterrupt``, which waits for the end of a ``with interrupts:`` block."""

    def __init__(self) -> None:
        self._signal: int | None = None
        self._is_held = False

    @property
    def exit_status(self) -> int:
        """What a shell reports for any other program that the signal ended."""
        return 128 + (self._signal or signal.SIGINT)

    @contextmanager
    def handled(self) -> Iterator[None]:
        # A shell has its background jobs ignore Ctrl-C, and they should go on doing so.
        heeded = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        before = {number: signal.signal(number, self._handle) for number in heeded}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def __enter__(self) -> None:
        self._is_held = True

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._is_held = False
        if self._signal and not failure:
            raise KeyboardInterrupt

    def _handle(self, number: int, _frame: object) -> None:
        # A write to a stalled reader never ends, so a second signal does not wait.
        is_repeated, self._signal = self._signal is not None, number
        if is_repeated or not self._is_held:
            raise KeyboardInterrupt


class _ProgressBar:
    """Shows the share of the input's bytes that has been read, and the counts, if standard error is a terminal."""

    def __init__(self, summary: BatchSummary, measure_input: Callable[[], int | None]) -> None:
        self._summary = summary
        self._bar = _new_bar(measure_input()) if _is_terminal(sys.stderr) else None
        self._shares_terminal = _is_terminal(sys.stdout)
        self._bytes_read = 0
        self._next_drawing = 0.0

    def advance(self, byte_count: int) -> None:
        self._bytes_read += byte_count

    @contextmanager
    def shown(self) -> Iterator[None]:
        try:
            self.draw()
            yield
        finally:
            self._hide()

    def make_room(self) -> None:
        """Take the bar away until its next drawing, if a result is about to be written where it is."""
        if self._shares_terminal:
            self._hide()

    def draw(self) -> None:
        if self._bar is None or monotonic() < self._next_drawing:
            return
        self._next_drawing = monotonic() + _SECONDS_BETWEEN_DRAWINGS
        counts = f"{self._summary.total:,} records, {self._summary.refused:,} refused"
        self._bar.update(self._bar.task_ids[0], completed=self._bytes_read, description=counts)
        self._bar.start()
        self._bar.refresh()

    def _hide(self) -> None:
        if self._bar is not None and self._bar.live.is_started:
            self._bar.stop()


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _new_bar(total: int | None) -> "Progress | None":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_interactive:
        return None
    # Left to itself, rich would take over both streams, and draw from a thread while a result is being written.
    bar = Progress(console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False)
    bar.add_task("", total=total)
    return bar
