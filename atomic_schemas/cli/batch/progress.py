"""A progress bar, where standard error is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, TextIO

from atomic_schemas.batches import BatchSummary

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_DRAWINGS = 0.1


class ProgressBar:
    """Shows the share of the input's bytes that has been read, and the counts so far. Elsewhere it does nothing."""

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
