"""A program that is killed at each point of one conversation in turn, in a new folder each time.

It imports the library once, and forks for each point.
"""

import asyncio
import os
import signal
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from atomic_schemas import SqliteStore, Toolbox
from tests.orchestration.scripts import answer, calls, contents, make, send


def note(folder, word):
    with (folder / "happened").open("a") as file:
        print(word, file=file)


def start(folder, store, point=lambda: None):
    def act(name):
        point()
        note(folder, name)
        point()
        return f"{name} is done"

    def reserve() -> str:
        return act("reserve")

    def refund() -> str:
        return act("refund")

    def reply(request):
        point()
        last = contents(request)[-1]
        if last.get("message") == "Refund":
            return calls("reserve")
        is_reserved = "tool_results" in last and last["tool_results"][0]["function"] == "reserve"
        return calls("refund") if is_reserved else answer("Fine")

    return make(reply, tools=Toolbox([reserve, refund], needs_approval=["refund"]), store=store)


async def converse(bot, folder):
    (await send(bot, "Hello", "c")).unwrap()
    note(folder, "greeted")
    [call] = (await send(bot, "Refund", "c")).pending
    note(folder, call.id)
    (await bot.resume("c", {call.id: True})).unwrap()
    note(folder, "answered")


class DyingStore(SqliteStore):
    def __init__(self, path, point):
        self.point = point
        super().__init__(path)

    @contextmanager
    def _connected(self):
        with super()._connected() as connection:
            connection.set_trace_callback(lambda sql: sql.startswith(("CREATE INDEX", "COMMIT")) and self.point())
            # These die inside a write, when its journal has been begun.
            connection.create_function("point", 0, self.point)
            for change in ("INSERT", "UPDATE") if connection.execute("SELECT 1 FROM sqlite_master").fetchall() else ():
                connection.execute(
                    f"CREATE TEMP TRIGGER on_{change} AFTER {change} ON exchanges BEGIN SELECT point(); END"
                )
            yield connection

    async def save(self, *arguments):
        is_saved = await super().save(*arguments)
        self.point()
        return is_saved


def die_at(number, folder):
    points = count()

    def point():
        if next(points) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    asyncio.run(converse(start(folder, DyingStore(folder / "bot.db", point), point)[1], folder))


if __name__ == "__main__":
    root = Path(sys.argv[1])
    # Once in memory, so that all that is imported on first use is there before the forks.
    asyncio.run(converse(start(root, None)[1], root))
    for number in count():
        (folder := root / f"{number:02}").mkdir()
        (folder / "happened").touch()
        if not (child := os.fork()):
            die_at(number, folder)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)
