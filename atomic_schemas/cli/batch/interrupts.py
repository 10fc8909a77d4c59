"""Stopping on Ctrl-C, or on a request to terminate, but never in the middle of a line."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    """Turns either signal into ``KeyboardInterrupt``. Within ``with interrupts:`` it waits for the block's end."""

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
