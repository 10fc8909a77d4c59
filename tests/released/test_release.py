"""What the last release's manual showed still works, and what users stored with any release still opens.

The folder of a release holds files that it wrote, which are never written again.
"""

import asyncio
import inspect
import json
import shutil
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
import typer
from atomic_agents.context import ChatHistory

import atomic_schemas
from atomic_schemas import Orchestrator, SqliteStore, Toolbox
from atomic_schemas.cli.app import app
from atomic_schemas.testing import ScriptedModel

HERE = Path(__file__).parent
SURFACE = (HERE / "surface.txt").read_text().splitlines()
RELEASES = ["0.1.0", "0.2.0"]
MODULES = ["testing", "integrations.discord", "integrations.langchain", "integrations.mcp"]


def facts_about(name):
    """Yield the lines of `surface.txt` that hold today for a dotted name."""
    thing = reduce(getattr, name.split(".")[1:], atomic_schemas)
    yield name
    if any(line.startswith(f"{name}(") for line in SURFACE):
        for position, each in enumerate(inspect.signature(thing).parameters.values()):
            yield f"{name}({each.name})"
            if each.kind != each.KEYWORD_ONLY:
                yield f"{name}({each.name}) at {position}"
            if each.default is not each.empty:
                yield f"{name}({each.name}) is optional"


def test_every_name_and_parameter_is_kept():
    for module in MODULES:
        import_module(f"atomic_schemas.{module}")
    released = {line for line in SURFACE if line.startswith("atomic_schemas.")}
    names = {line.partition("(")[0] for line in released}
    assert released - {fact for name in names for fact in facts_about(name)} == set()


def test_every_flag_is_kept():
    commands = typer.main.get_command(app).commands
    flags = {
        f"{name} {flag}"
        for name, command in commands.items()
        for each in command.params
        for flag in (*each.opts, *each.secondary_opts)
    }
    assert {line for line in SURFACE if " --" in line and not line.endswith("--help")} - flags == set()


@pytest.mark.parametrize("name", atomic_schemas.__all__)
def test_a_listed_name_loads(name):
    assert getattr(atomic_schemas, name) is not None


@pytest.mark.parametrize("stored_name", (HERE / "stored_classes.txt").read_text().split())
def test_a_class_is_found_where_a_history_names_it(stored_name):
    module, _, name = stored_name.rpartition(".")
    assert issubclass(getattr(import_module(module), name), atomic_schemas.BaseIOSchema)


def contents_of(dump):
    return [json.loads(each["content"]["data"]) for each in json.loads(dump)["history"]]


def holds(now, stored):
    """Say whether all that was stored is still there. A schema may have gained fields since."""
    if isinstance(stored, dict):
        return all(key in now and holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_history_opens_whole(release, monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    messages = import_module("user_schemas").messages()
    dump, history = (HERE / release / "history.json").read_text(), ChatHistory()
    history.load(dump)
    loaded = [each.content for each in history.history[: len(messages)]]
    assert [(type(each), each) for each in loaded] == [(type(each), each) for each in messages]
    assert holds(contents_of(history.dump()), contents_of(dump))


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_snapshot_shows_only_the_changes_that_the_changelog_gives(release):
    command = [Path(sys.executable).with_name("atomic-schemas"), "diff", f"{release}/snapshot.json", "user_schemas.py"]
    run = subprocess.run(command, cwd=HERE, capture_output=True, text=True)
    changed = {line.partition(":")[0] for line in run.stdout.splitlines() if not line.startswith(" ")}
    expected = {"SearchResultSchema.snippet", "SearchResultSchema.title", "SearchResultSchema.url"}
    expected |= {"CitedAnswerSchema", "ResultOfSearchOutputSchema"}
    # The first format holds no validator's version.
    expected |= set() if release == "0.1.0" else {"Booking", "Booking.site", "CitationSchema"}
    assert changed == expected


def refund(order: str) -> str:
    """Pay an order back."""
    return f"Paid {order} back."


@pytest.mark.parametrize(("position", "conversation"), [(0, "chat-7"), (1, ("discord", 5))])
def test_a_stored_conversation_opens_whole_and_its_pending_call_runs(position, conversation, tmp_path):
    store = SqliteStore(shutil.copyfile(HERE / "0.2.0" / "store.db", tmp_path / "store.db"))
    tools = Toolbox([refund], needs_approval=["refund"])
    bot = Orchestrator(client=ScriptedModel(["Done."]).client(), model="m", tools=tools, store=store)
    turns = json.loads((HERE / "0.2.0" / "turns.json").read_text())[position]
    assert holds(asyncio.run(bot.history(conversation)).model_dump(mode="json"), turns)
    [call] = asyncio.run(bot.pending(conversation))
    response = asyncio.run(bot.resume(conversation, {call.id: True}))
    assert (response.results[0].output, response.reply) == ("Paid A1 back.", "Done.")
