"""Running a batch from start to summary."""

import json
import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Any, BinaryIO

from atomic_schemas.batches import BatchResult, BatchSummary
from atomic_schemas.batches.layout import Layout
from atomic_schemas.batches.reading import Reader
from atomic_schemas.cli.batch.checker import JsonChecker
from atomic_schemas.cli.batch.inputs import Inputs
from atomic_schemas.cli.batch.interrupts import Interrupts
from atomic_schemas.cli.batch.progress import ProgressBar
from atomic_schemas.cli.batch.results import open_rejects, write_batch_result
from atomic_schemas.cli.failures import FALLS_SHORT, UsageError
from atomic_schemas.cli.output import report
from atomic_schemas.errors import DefinitionError


def run_batch(checker: JsonChecker, names: Sequence[str], *, rejects: str | None, jobs: int, as_json: bool) -> int:
    """Write a line for every record, report the summary, and return the exit status."""
    inputs = Inputs(names)
    batch = _Batch(checker)
    with open_rejects(rejects) as rejects_file, batch.interrupts.handled():
        for output in (sys.stdout, sys.stderr, rejects_file):
            inputs.leave_out(output)
        is_complete = batch.run(inputs, rejects_file, jobs)
    summary = batch.summary
    if as_json:
        report(json.dumps(_describe_summary(summary) | {"complete": is_complete}))
    else:
        report(*str(summary).split("\n"), *_closing_remarks(batch, checker.layout, is_complete=is_complete))
    if not is_complete:
        return batch.interrupts.exit_status
    return FALLS_SHORT if summary.refused or not summary.total else 0


class _Batch:
    def __init__(self, checker: JsonChecker) -> None:
        self._checker = checker
        self.interrupts = Interrupts()
        self.summary = BatchSummary(checker.target)
        self.last: BatchResult[Any] | None = None

    def run(self, inputs: Inputs, rejects: BinaryIO | None, jobs: int) -> bool:
        """Write the results, and say whether the input was read to its end."""
        try:
            progress = ProgressBar(self.summary, inputs.size)
            records = Reader(self._checker.target, self._checker.layout, progress.advance).read(inputs.sources())
            with progress.shown(), closing(self._checker.check_all(records, jobs)) as results:
                for result in results:
                    with self.interrupts:
                        self._write(result, rejects, progress)
        except KeyboardInterrupt:
            return False
        except DefinitionError as error:
            raise UsageError(str(error)) from error
        except OSError as error:
            raise UsageError(f"cannot start {jobs} worker processes: {error.strerror}") from error
        return True

    def _write(self, result: BatchResult[Any], rejects: BinaryIO | None, progress: ProgressBar) -> None:
        progress.make_room()
        write_batch_result(result, rejects)
        self.summary.add(result)
        self.last = result
        progress.draw()


def _closing_remarks(batch: _Batch, layout: Layout, *, is_complete: bool) -> list[str]:
    last = batch.last
    if not is_complete:
        return [f"Interrupted after record {last.number:,} of {last.file}." if last else "Interrupted."]
    all_refused = batch.summary.refused == batch.summary.total
    if all_refused and layout.field is None and last and last.error and last.error.code == "no_answer":
        return ["If the replies are under a key of each record, name it with --field."]
    return []


def _describe_summary(summary: BatchSummary) -> dict[str, Any]:
    return {
        **{name: getattr(summary, name) for name in ("total", "clean", "repaired", "refused")},
        "faults": [{"field": field, "message": text, "count": count} for field, text, count in summary.faults],
        "repairs": [{"field": field, "kind": kind, "count": count} for field, kind, count in summary.repairs],
    }
