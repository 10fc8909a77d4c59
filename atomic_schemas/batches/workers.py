"""Applying a function in worker processes: in order, with bounded memory, and past an item that kills its worker.

The standard library's pools read all their input at once, and hang or give up when a worker dies.
"""

import multiprocessing
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

from atomic_schemas.batches.pickling import pickled
from atomic_schemas.errors import DefinitionError

# Enough work to outweigh the trip to a worker, and little enough that results keep flowing.
_CHUNK_ITEMS = 200
_CHUNK_SIZE = 250_000


def map_in_workers[T, R](
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    jobs: int,
    size_of: Callable[[T], int],
    on_failure: Callable[[T, str], R],
) -> Generator[R]:
    """Yield ``function(item)`` for each item; or ``on_failure(item, cause)`` where a worker could not give that.

    Raises:
        DefinitionError: ``function`` cannot be sent to another process.
    """
    try:
        task = pickled(function)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise DefinitionError(f"with several jobs, the target and the context must pickle: {error}") from error
    chunks = _chunks(items, size_of)
    with ExitStack() as stack:
        # All are started before any is waited for, since each may take seconds over its imports.
        busy = deque((stack.enter_context(closing(_Worker(task))), chunk) for chunk in islice(chunks, jobs))
        for worker, chunk in busy:
            worker.send(chunk)
        while busy:
            worker, chunk = busy.popleft()
            results = worker.receive()
            if isinstance(results, str):
                results = [_try_alone(worker, item, on_failure) for item in chunk]
            if following := next(chunks, None):
                worker.send(following)
                busy.append((worker, following))
            yield from results


def _chunks[T](items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    chunk: list[T] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) == _CHUNK_ITEMS or size >= _CHUNK_SIZE:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _try_alone[T, R](worker: "_Worker", item: T, on_failure: Callable[[T, str], R]) -> R:
    worker.send([item])
    results = worker.receive()
    return on_failure(item, results) if isinstance(results, str) else results[0]


class _Worker:
    """A process that is sent a list of items, and answers with their results or with the cause of a failure.

    The two sides take strict turns, so neither can block the other with a full pipe.
    """

    def __init__(self, task: bytes) -> None:
        self._task = task
        self._unsent: str | None = None
        self._start()

    def send(self, chunk: list[Any]) -> None:
        if not self._is_ready:
            self._introduce_task()
        self._unsent = _send(self._connection, chunk)

    def receive(self) -> list[Any] | str:
        if self._unsent:
            return self._unsent
        try:
            answer: list[Any] | str = _receive(self._connection)
        except (EOFError, OSError):
            self.close()
            answer = f"the worker process ended with status {self._process.exitcode}"
            self._start()
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _start(self) -> None:
        # Forking is unsafe in a program that has threads, and the caller's may.
        context = multiprocessing.get_context("spawn")
        self._connection, their_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(their_end,), daemon=True)
        self._is_ready = False
        with their_end, _interrupts_blocked():
            self._process.start()

    def _introduce_task(self) -> None:
        try:
            self._connection.send_bytes(self._task)
            failure = self._connection.recv()
        except (EOFError, OSError):
            failure = "it ended at once; a script must start the batch under `if __name__ == '__main__':`"
        if failure:
            raise DefinitionError(f"a worker process cannot load the target: {failure}")
        self._is_ready = True


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process that starts in here inherits the block, so Ctrl-C during its imports prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    # Started with the first worker, the tracker would lift the block.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(connection: Connection) -> None:
    """Run a worker, until its parent ends it or goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        function = _receive(connection)
        connection.send(function if isinstance(function, str) else None)
        while True:
            chunk = _receive(connection)
            failure = chunk if isinstance(chunk, str) else _send(connection, list(map(function, chunk)))
            if failure:
                connection.send(failure)


def _send(connection: Connection, values: list[Any]) -> str | None:
    """Send ``values``, or return why they do not pickle."""
    try:
        message = pickled(values)
    except Exception as error:  # noqa: BLE001 - Pickling runs the user's code.
        return f"it does not pickle: {type(error).__name__}: {error}"
    # That the other side has gone comes to light on receiving.
    with suppress(OSError):
        connection.send_bytes(message)
    return None


def _receive(connection: Connection) -> Any:
    """Return the next message, or why it does not unpickle."""
    message = connection.recv_bytes()
    try:
        return pickle.loads(message)
    except Exception as error:  # noqa: BLE001 - Unpickling runs the user's code.
        return f"it does not unpickle: {type(error).__name__}: {error}"
