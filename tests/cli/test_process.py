"""What only a real process shows: imports, locales and pipes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-c", "from atomic_schemas.cli import main; main()"]


def run_process(*arguments, reply=b"", stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    command = [*COMMAND, *arguments]
    return subprocess.run(command, input=reply, stdout=stdout, stderr=stderr, env=os.environ | variables, timeout=60)


def imported(process):
    return {line.rpartition("|")[2].strip() for line in process.stderr.decode().splitlines()}


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_help_loads_no_parser():
    process = run_process("--help", PYTHONPROFILEIMPORTTIME="1")
    assert b"validate" in process.stdout and b"list" in process.stdout
    assert "typer" in imported(process)
    assert not {"atomic_agents", "atomic_schemas.parsing"} & imported(process)


def test_a_plain_model_loads_no_framework_and_writes_utf8_in_any_locale(write):
    write("models.py", "from pydantic import BaseModel\nclass Person(BaseModel):\n    name: str")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    reply = '{"name": "Zoë 😀", "größe": 1}'.encode()
    process = run_process("validate", "models.py:Person", reply=reply, PYTHONPROFILEIMPORTTIME="1", **locale)
    assert (process.returncode, process.stdout.decode()) == (0, '{\n  "name": "Zoë 😀"\n}\n')
    assert "atomic_schemas.parsing" in imported(process)
    assert not {"atomic_agents", "instructor", "openai"} & imported(process)


def test_a_closed_pipe_ends_the_command_quietly(closed_pipe):
    process = run_process("validate", "list[int]", reply=b"[1]", stdout=closed_pipe)
    assert (process.returncode, process.stderr) == (141, b"")


def test_the_result_does_not_depend_on_the_report_being_read(closed_pipe):
    process = run_process("validate", "list[int]", reply=b"[1,]", stderr=closed_pipe)
    assert (process.returncode, json.loads(process.stdout)) == (0, [1])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        process = run_process("validate", "list[int]", reply=b"[1]", stdout=full)
    assert (process.returncode, process.stderr) == (2, b"error: cannot write the result: No space left on device\n")
