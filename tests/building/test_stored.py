"""Release 1f5bc8d wrote the history and the snapshot in stored/. They are never written again."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from atomic_agents.context import ChatHistory

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("dumped_again", [False, True])
def test_a_stored_history_opens_whole(monkeypatch, dumped_again):
    monkeypatch.syspath_prepend(STORED)
    messages = import_module("built_classes").messages()
    history = ChatHistory()
    history.load((STORED / "history.json").read_text())
    if dumped_again:
        history.load(history.dump())
    assert [(type(each.content), each.content) for each in history.history] == [(type(each), each) for each in messages]


def test_a_stored_snapshot_shows_only_that_rules_are_now_checked_at_the_root():
    command = [Path(sys.executable).with_name("atomic-schemas"), "diff", "snapshot.json", "built_classes.py"]
    run = subprocess.run(command, cwd=STORED, capture_output=True, text=True)
    changes = [line.split(": ") for line in run.stdout.splitlines() if not line.startswith(" ")]
    assert {place.partition(".")[0] for place, _ in changes} == {"Label", "Scores", "Ticket"}
    assert all(each.startswith("validator json_schema_rule") for _, what in changes for each in what.split("; "))
    assert "breaking" not in run.stdout
