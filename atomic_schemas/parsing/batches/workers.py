"""Checking records in worker processes: in order, with bounded memory, and past a record that kills its worker."""

import os
import pickle
import re
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any

import loky

from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing.batches.records import Record
from atomic_schemas.parsing.batches.results import BatchResult, Checker
from atomic_schemas.parsing.batches.transport import TransportError, dumps, loads, pack, unpack

# Enough work to outweigh the trip to a worker, and little enough that results keep flowing.
_CHUNK_RECORDS = 200
_CHUNK_CHARACTERS = 250_000
_CHUNKS_PER_WORKER = 2
# How loky's message lists the fates of its workers, as in {SIGSEGV(-11)}.
_EXIT_CODES = re.compile(r"\{(.+)\}")


def check_in_workers(checker: Checker, records: Iterable[Record], jobs: int) -> Generator[BatchResult[Any]]:
    """Yield the result of each record. Raises ``DefinitionError`` if the checker cannot reach another process."""
    chunks = _chunks(records)
    first = list(islice(chunks, jobs * _CHUNKS_PER_WORKER))
    with closing(_Pool(checker, min(jobs, len(first)))) as pool:
        pending = deque((chunk, pool.submit(chunk)) for chunk in first)
        while pending:
            chunk, future = pending.popleft()
            try:
                results = pool.results_of(future)
            except TransportError:
                # A death fails every chunk that is under way, so only a record that runs alone can be blamed for one.
                wait([other for _, other in pending])
                pool.require_working()
                results = [pool.check_alone(record) for record in chunk]
            if following := next(chunks, None):
                pending.append((following, pool.submit(following)))
            yield from results


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk: list[Record] = []
    size = 0
    for record in records:
        chunk.append(record)
        size += len(record.content) if isinstance(record.content, str | bytes) else 0
        if len(chunk) == _CHUNK_RECORDS or size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


class _Pool:
    """Worker processes that each hold the checker, and are started afresh when one has died."""

    def __init__(self, checker: Checker, size: int) -> None:
        self._checker = checker
        self._size = size
        self._executor: Any = None
        try:
            self._packed = pack(checker)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise DefinitionError(f"with several jobs, the target and the context must pickle: {error}") from error

    def submit(self, chunk: list[Record]) -> Future[bytes]:
        try:
            message = dumps(chunk, self._packed.classes)
        except TransportError as error:
            failed: Future[bytes] = Future()
            failed.set_exception(error)
            return failed
        with _interrupts_blocked():
            if self._executor is not None:
                with suppress(loky.BrokenProcessPool):
                    return self._send(message)
            self._restart()
            return self._send(message)

    def results_of(self, future: Future[bytes]) -> list[BatchResult[Any]]:
        try:
            return loads(future.result(), self._packed.classes)
        except loky.BrokenProcessPool as error:
            codes = _EXIT_CODES.search(str(error))
            raise TransportError(f"the worker process ended{f' with {codes[1]}' if codes else ''}") from error

    def require_working(self) -> None:
        """Raise ``DefinitionError`` if the workers die with no record at all, rather than blame every record."""
        try:
            self.results_of(self.submit([]))
        except TransportError as error:
            advice = "a script may need to start the batch under `if __name__ == '__main__':`"
            raise DefinitionError(f"a worker process cannot load the target: {error}; {advice}") from error

    def check_alone(self, record: Record) -> BatchResult[Any]:
        try:
            return self.results_of(self.submit([record]))[0]
        except TransportError as error:
            return self._checker.crashed(record, str(error))

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)

    def _send(self, message: bytes) -> Future[bytes]:
        future: Future[bytes] = self._executor.submit(_check_chunk, message)
        return future

    def _restart(self) -> None:
        self.close()
        # Python's own way to start a process imports the main script; loky's does not, and needs one process more.
        context = loky.backend.get_context("spawn" if self._packed.needs_main else "loky")
        self._executor = loky.ProcessPoolExecutor(
            self._size, context=context, initializer=_start_worker, initargs=(self._packed.task, os.getpid())
        )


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


_task = b""
"""In a worker, the pickled checker."""


def _start_worker(task: bytes, parent: int) -> None:
    global _task
    _task = task
    # These reach the whole process group, and it is for the parent to end its workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """End this worker once its parent has been killed, after which loky would leave it waiting for ever."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _check_chunk(message: bytes) -> bytes:
    checker, classes = _load_task()
    return dumps([checker.check(record) for record in loads(message, classes)], classes)


@cache
def _load_task() -> tuple[Checker, list[type]]:
    try:
        return unpack(_task)
    except Exception as error:
        raise DefinitionError(f"a worker process cannot load the target: {type(error).__name__}: {error}") from error
