"""Keeps conversations in an SQLite file."""

import asyncio
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from atomic_schemas.orchestration.exchanges import FORMAT, require_format
from atomic_schemas.orchestration.response import StoreError

_APPLICATION_ID = int.from_bytes(b"AtSc")
_SECONDS_TO_WAIT_FOR_A_LOCK = 30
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
        # SQLite gives its side files the same permissions. If the file cannot be made, opening it says so.
        with suppress(OSError):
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
        try:
            connection = sqlite3.connect(address, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK, isolation_level=None, uri=True)
            with closing(connection):
                connection.executescript(_SETTINGS)
                yield connection
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise StoreError(f"The store {self._path} cannot be used: {error}") from error
