"""Where conversations are kept: the protocol, memory, which is the default, and an SQLite file."""

import asyncio
import json
import os
import sqlite3
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Container, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

from atomic_schemas.orchestration.errors import StoreError
from atomic_schemas.orchestration.exchanges import FORMAT, require_format

_APPLICATION_ID = int.from_bytes(b"AtSc")
_SECONDS_TO_WAIT = 30
# An approval that was used must stay used after a power cut, on macOS too, and what is forgotten must leave the file.
_SETTINGS = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
_CREATE = (
    """CREATE TABLE exchanges (
        position INTEGER PRIMARY KEY,
        conversation TEXT NOT NULL,
        exchange TEXT NOT NULL,
        record TEXT NOT NULL,
        UNIQUE (exchange, conversation)
    )""",
    "CREATE INDEX exchanges_in_order ON exchanges (conversation, position)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


@runtime_checkable
class ConversationStore(Protocol):
    """Keeps, for each conversation, one record of text for each of its exchanges. It need not understand them."""

    async def load(self, conversation: str, last: int | None) -> list[str]:
        """Return the ``last`` records, or with None all of them, in the order in which they were first saved."""
        ...

    async def save(self, conversation: str, exchange: str, record: str, replacing: str | None) -> bool:
        """Write an exchange's record only if it now is ``replacing`` (None: there is none), and say whether it was.

        The comparison and the write must be one atomic step, for that is what makes an approval run at most once.
        """
        ...

    async def forget(self, conversation: str) -> None:
        """Delete all of a conversation's records, if it has any."""
        ...


def stored_name(conversation_id: Hashable) -> str:
    """Return an id as text that is the same in every process, and tells 5 from "5". Raises ``TypeError``."""

    def tagged(part: object) -> dict[str, str]:
        if isinstance(part, UUID):
            return {"uuid": str(part)}
        kind = type(part).__name__
        raise TypeError(f"A stored conversation's id is text, a number, a UUID or a tuple of these, not {kind}")

    return json.dumps(conversation_id, default=tagged)


class MemoryStore:
    """Keeps the latest exchanges of the conversations that were used last, and of all that are ``in_use``."""

    def __init__(self, *, max_exchanges: int, max_conversations: int, in_use: Container[Hashable]) -> None:
        self._max_exchanges = max_exchanges
        self._max_conversations = max_conversations
        self._in_use = in_use
        self._records: OrderedDict[Hashable, dict[str, str]] = OrderedDict()
        self._lock = threading.Lock()

    async def load(self, conversation: Hashable, last: int | None) -> list[str]:
        with self._lock:
            records = list(self._records.get(conversation, {}).values())
        return records[-last:] if last else records

    async def save(self, conversation: Hashable, exchange: str, record: str, replacing: str | None) -> bool:
        with self._lock:
            records = self._records.get(conversation, {})
            if records.get(exchange) != replacing:
                return False
            records[exchange] = record
            if len(records) > self._max_exchanges:
                del records[next(iter(records))]
            self._records[conversation] = records
            self._records.move_to_end(conversation)
            self._forget_oldest()
        return True

    async def forget(self, conversation: Hashable) -> None:
        with self._lock:
            self._records.pop(conversation, None)

    def _forget_oldest(self) -> None:
        if (excess := len(self._records) - self._max_conversations) > 0:
            idle = (each for each in self._records if each not in self._in_use)
            for conversation in list(islice(idle, excess)):
                del self._records[conversation]


class SqliteStore:
    """Keeps conversations in an SQLite file, which several processes on one machine may share.

    Every exchange stays until its conversation is forgotten.

    Args:
        path: The file. If there is none, it is made, and only its owner can read it.

    Raises:
        StoreError: The file cannot be opened, is something else, or is of a later format.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if path == ":memory:":
            raise StoreError("A SqliteStore needs a file. To keep conversations in memory, give no store")
        self._path = Path(path).resolve()
        # One thread does all the waiting for the disk, so writes land in the order in which they were asked for.
        # Each process has its own, since no thread survives a fork.
        self._threads: defaultdict[int, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1, "SqliteStore"))
        # SQLite gives its side files the same permissions.
        with self._reporting_failures(), suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)
        self._prepare()

    def __repr__(self) -> str:
        return f"SqliteStore({str(self._path)!r})"

    async def load(self, conversation: str, last: int | None) -> list[str]:
        query = "SELECT record FROM exchanges WHERE conversation = ? ORDER BY position DESC LIMIT ?"
        rows, _ = await self._execute(query, conversation, -1 if last is None else last)
        return [record for (record,) in reversed(rows)]

    async def save(self, conversation: str, exchange: str, record: str, replacing: str | None) -> bool:
        if replacing is None:
            insert = "INSERT OR IGNORE INTO exchanges (record, conversation, exchange) VALUES (?, ?, ?)"
            _, changed = await self._execute(insert, record, conversation, exchange)
        else:
            update = "UPDATE exchanges SET record = ? WHERE conversation = ? AND exchange = ? AND record = ?"
            _, changed = await self._execute(update, record, conversation, exchange, replacing)
        return changed == 1

    async def forget(self, conversation: str) -> None:
        await self._execute("DELETE FROM exchanges WHERE conversation = ?", conversation)

    def close(self) -> None:
        """Finish the writes that are under way, and take no more. Nothing is lost if this is never called."""
        self._threads[os.getpid()].shutdown()

    def _prepare(self) -> None:
        with self._connected() as connection:
            execute = connection.execute
            execute("BEGIN IMMEDIATE")
            if execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                for statement in _CREATE:
                    execute(statement)
            elif execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise StoreError(f"{self._path} is another program's database. Give the store a file of its own")
            require_format(execute("PRAGMA user_version").fetchone()[0], str(self._path))
            execute("COMMIT")
            # In this mode a reader blocks no writer. If another process is opening the file too, that one sets it.
            with suppress(sqlite3.OperationalError):
                execute("PRAGMA journal_mode = WAL")

    async def _execute(self, statement: str, *values: object) -> tuple[list[Any], int]:
        """Return the rows that a statement found, and how many it changed."""

        def execute() -> tuple[list[Any], int]:
            with self._connected() as connection:
                cursor = connection.execute(statement, values)
                return cursor.fetchall(), cursor.rowcount

        try:
            work = self._threads[os.getpid()].submit(execute)
        except RuntimeError as error:
            raise StoreError(f"The store {self._path} has been closed") from error
        return await asyncio.wrap_future(work)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """A connection is never kept: it must not cross a fork, and closing it leaves the file whole and alone."""
        address = f"{self._path.as_uri()}?mode=rw"
        with (
            self._reporting_failures(),
            closing(sqlite3.connect(address, timeout=_SECONDS_TO_WAIT, isolation_level=None, uri=True)) as connection,
        ):
            connection.executescript(_SETTINGS)
            yield connection

    @contextmanager
    def _reporting_failures(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise StoreError(f"The store {self._path} cannot be used: {error}") from error
