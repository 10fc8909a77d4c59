"""Checking records in worker processes: in order, with bounded memory, and past a record that kills its worker."""

import copyreg
import inspect
import io
import operator
import os
import pickle
import re
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
import loky
import psutil
from pydantic import BaseModel

from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing.batches.records import BatchResult, Checker, Record

# Enough work to outweigh the trip to a worker, and little enough that results keep flowing.
_CHUNK_RECORDS = 200
_CHUNK_CHARACTERS = 250_000
_CHUNKS_PER_WORKER = 2
_MAIN_GUARD = re.compile(r"^if .*__name__\b.*__main__", re.MULTILINE)
_ADVICE = "define the schema in a module, and start a script's batch under `if __name__ == '__main__':`"

_sent: WeakValueDictionary[int, type] = WeakValueDictionary()
"""In the parent, the classes that it has sent to workers, by their ids."""


def check_in_workers(checker: Checker, records: Iterable[Record], jobs: int) -> Generator[BatchResult[Any]]:
    """Yield the result of each record. Raises ``DefinitionError`` if the checker cannot reach another process."""
    chunks = _chunks(records)
    first = list(islice(chunks, jobs * _CHUNKS_PER_WORKER))
    with closing(_Pool(checker, min(jobs, len(first)))) as pool:
        pending = deque((chunk, pool.submit(chunk)) for chunk in first)
        while pending:
            chunk, future = pending.popleft()
            results = pool.results_of(future)
            if isinstance(results, str):
                # A death fails every chunk that is under way, so only a record that runs alone can be blamed for one.
                wait([other for _, other in pending])
                results = pool.check_each_alone(chunk)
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
        task = io.BytesIO()
        pickler = _Pickler(task, {})
        try:
            pickler.dump(checker)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise DefinitionError(f"the target and the context must pickle ({error}); {_ADVICE}") from error
        pickler.dump(pickler.classes_met.copy())
        _sent.update((key, cls) for cls, key in pickler.classes_met.items())
        self._task = task.getvalue()

    def submit(self, chunk: list[Record]) -> Any:
        """Return the future of a chunk's results."""
        with _interrupts_blocked():
            if self._executor is not None:
                with suppress(loky.BrokenProcessPool):
                    return self._executor.submit(_check_chunk, chunk)
            self.close()
            # Python's own way to start a process imports the main script, and loky's does not.
            context = loky.backend.get_context("spawn" if _script_is_guarded() else "loky")
            self._executor = loky.ProcessPoolExecutor(
                self._size, context=context, initializer=_start_worker, initargs=(self._task, os.getpid())
            )
            return self._executor.submit(_check_chunk, chunk)

    def results_of(self, future: Future[bytes]) -> list[BatchResult[Any]] | str:
        """Return the results of a chunk, or why there are none."""
        try:
            return list(pickle.loads(future.result()))
        except loky.BrokenProcessPool:
            return "the worker process ended"
        except Exception as error:  # noqa: BLE001 - Pickling runs the user's code, which may raise anything.
            return f"{type(error).__name__}: {error}"

    def check_each_alone(self, chunk: list[Record]) -> list[BatchResult[Any]]:
        # If the workers fail with no record at all, no record is to blame.
        if failure := self.results_of(self.submit([])):
            raise DefinitionError(f"a worker process cannot load the target: {failure}; {_ADVICE}")
        results = []
        for record in chunk:
            result = self.results_of(self.submit([record]))
            results += [self._checker.crashed(record, result)] if isinstance(result, str) else result
        return results

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)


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


def _script_is_guarded() -> bool:
    """Say whether the main script expects to be imported, in which case its validators may rely on what it sets up."""
    try:
        return _MAIN_GUARD.search(inspect.getsource(sys.modules["__main__"])) is not None
    except (OSError, TypeError):
        return False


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
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _check_chunk(chunk: list[Record]) -> bytes:
    checker, classes = _load_task()
    results = io.BytesIO()
    _Pickler(results, classes).dump([checker.check(record) for record in chunk])
    return results.getvalue()


@cache
def _load_task() -> tuple[Checker, dict[type, int]]:
    unpickler = pickle.Unpickler(io.BytesIO(_task))
    return unpickler.load(), unpickler.load()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a class that the parent already has as its key, which ``shared`` gives.

    Left to itself, cloudpickle would send a notebook's class back with every chunk, and would overwrite the methods of
    the original with copies that no longer see the notebook's variables.
    """

    def __init__(self, file: io.BytesIO, shared: Mapping[type, int]) -> None:
        super().__init__(file)
        self._shared = shared
        self.classes_met: dict[type, int] = {}

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, type):
            return super().reducer_override(value)
        if value in self._shared:
            return _sent_class, (self._shared[value],)
        self.classes_met[value] = id(value)
        if value is BaseModel or not issubclass(value, BaseModel):
            return super().reducer_override(value)
        generic = value.__pydantic_generic_metadata__
        if generic["origin"]:
            return operator.getitem, (generic["origin"], generic["args"])
        # A class that was built at run time says how to build it again.
        rebuild = copyreg.dispatch_table.get(type(value))
        if rebuild and isinstance(recipe := rebuild(value), tuple):
            return recipe
        reduced = super().reducer_override(value)
        if reduced is not NotImplemented:
            # cloudpickle makes an empty class and then fills it, but atomic-agents refuses one with no docstring.
            next(argument for argument in reduced[1] if isinstance(argument, dict))["__doc__"] = value.__doc__
        return reduced


def _sent_class(key: int) -> type:
    return _sent[key]
