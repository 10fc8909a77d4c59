"""Every example runs with no server and no key. With OPENAI_BASE_URL and OPENAI_MODEL set, one also runs live."""

import os
import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "examples"
EXAMPLES = [path for path in sorted(FOLDER.glob("*.py")) if path.name != "model_client.py"]


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    def run_example(path):
        monkeypatch.syspath_prepend(FOLDER)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [str(path)])
        try:
            runpy.run_path(str(path), run_name="__main__")
        except SystemExit as stop:
            assert not stop.code
        return capsys.readouterr()

    return run_example


# What an example must print, where running to its end would not show its point.
PRINTED = {"router.py": "no part takes Product", "research_agent.py": "Oak, which lasts twenty years."}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_offline(path, run, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "DISCORD_", "INSTRUCTOR_")):
            monkeypatch.delenv(name)
    printed = run(path)
    assert printed.out or printed.err
    assert PRINTED.get(path.name, "") in printed.out


@pytest.mark.skipif(not {"OPENAI_BASE_URL", "OPENAI_MODEL"} <= os.environ.keys(), reason="no server is named")
def test_live(run):
    printed = run(FOLDER / "ticket_agent.py")
    assert "scripted" not in printed.err
    assert printed.out.count("Ticket(title=") > 2
