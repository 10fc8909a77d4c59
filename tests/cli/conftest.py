import io
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

from atomic_schemas.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Work in an empty folder, and forget afterwards whatever was imported from it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = set(sys.modules)
    yield tmp_path
    added = {name: vars(sys.modules[name]) for name in set(sys.modules) - before if sys.modules[name]}
    local = {name for name, members in added.items() if str(members.get("__file__")).startswith(str(tmp_path))}
    for name in local | {name.partition(".")[0] for name in local}:
        sys.modules.pop(name, None)


@pytest.fixture
def write():
    def write_file(name, source=""):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source), encoding="utf-8")

    return write_file


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command in this process, which spares each test the seconds that its imports take."""

    def run_command(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["atomic-schemas", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer installs its own.
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, *capsys.readouterr())

    return run_command
