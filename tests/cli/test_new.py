import errno
import io
import json
import re
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import repeat
from pathlib import Path

import pytest
from instructor.core import InstructorError

from atomic_schemas import Reply
from atomic_schemas.cli import commands
from atomic_schemas.cli.templates import KINDS
from atomic_schemas.testing.scripted import completion
from tests.cli.pdfs import PICTURE, pdf

ANSWERS = {
    "script": '"minutes": 45',
    "extract": '"total": "107.10"',
    "chat": "Agent: I say this to every message",
    "analysis": '"sentiment": "mixed"',
    "tool": "Yes, we have 12 kettles.",
    "router": "Refund requested for order 1042",
    "pipeline": "Delivery takes two working days.",
}


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Handler(BaseHTTPRequestHandler):
    """Sends the server's next reply, and refuses the key once there is none."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "key": self.headers["Authorization"]})
        reply = next(self.server.replies, None)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        body = completion(Reply(text), request["model"]) if reply else {"error": {"message": "Wrong key"}}
        self.send_response(200 if reply else 401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_MODEL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], iter([])
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_MODEL", "small")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def start(run, monkeypatch, capsys):
    """Write a starter, and run it as a program."""

    def start_program(kind, *arguments, typed=None):
        assert run("new", kind, "program.py").status == 0
        monkeypatch.setattr(sys, "argv", ["program.py", *arguments])
        monkeypatch.setattr(sys, "stdin", io.StringIO() if typed is None else Terminal(typed))
        runpy.run_path("program.py", run_name="__main__")
        return capsys.readouterr()

    return start_program


@pytest.mark.parametrize("kind", KINDS)
def test_a_starter_runs_offline_and_says_so(start, kind):
    printed = start(kind)
    assert ANSWERS[kind] in printed.out
    assert "scripted" in printed.err


@pytest.mark.parametrize("kind", KINDS)
def test_a_starter_passes_lint_and_imports_only_public_names(run, kind):
    written = run("new", kind)
    assert (written.status, written.out) == (0, "")
    assert written.err.startswith(f"Wrote {kind}.py.")
    lint = ["lint", f"{kind}.py"]
    assert run(*lint) == (0, "", "")
    assert run(*lint, "--provider", "openai", "--provider", "anthropic").status == 0
    assert set(re.findall(r"atomic_schemas\S*(?= import)", Path(f"{kind}.py").read_text())) <= {
        "atomic_schemas",
        "atomic_schemas.testing",
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_starter_asks_the_server_that_is_named(run, start, server, monkeypatch, kind):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    run("new", kind)
    server.replies = iter(runpy.run_path(f"{kind}.py")["SCRIPT"])
    if kind == "extract":
        Path("bill.txt").write_text(runpy.run_path("extract.py")["SAMPLE"] + "\nmy own words", encoding="utf-8-sig")
    printed = start(kind, "bill.txt") if kind == "extract" else start(kind, "my own", "words")
    assert ANSWERS[kind] in printed.out
    assert "scripted" not in printed.err
    first = server.requests[0]
    assert (first["model"], first["key"]) == ("small", "Bearer made-up")
    assert "my own words" in first["messages"][-1]["content"]


def test_extract_reads_a_pdf_unless_the_model_would_miss_a_page(run, start, server):
    run("new", "extract")
    starter = runpy.run_path("extract.py")
    server.replies = iter(starter["SCRIPT"])
    Path("bill.pdf").write_bytes(pdf(*starter["SAMPLE"].splitlines(), "my own words"))
    assert ANSWERS["extract"] in start("extract", "bill.pdf").out
    assert "my own words" in server.requests[0]["messages"][-1]["content"]
    Path("bill.pdf").write_bytes(pdf("Invoice", "", PICTURE))
    Path("program.py").unlink()
    with pytest.raises(SystemExit, match="page 3 of bill"):
        start("extract", "bill.pdf")


@pytest.mark.parametrize("kind", KINDS)
def test_a_failing_server_gets_one_line(start, server, kind):
    with pytest.raises(SystemExit, match=r"\Aerror: [^\n]*Wrong key[^\n]*\Z"):
        start(kind)


@pytest.mark.parametrize(
    ("variable", "value"), [("OPENAI_MODEL", ""), ("OPENAI_BASE_URL", "127.0.0.1")], ids=["no model", "no scheme"]
)
def test_a_wrong_setting_is_named(start, server, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(SystemExit, match=variable):
        start("chat")


def test_replies_that_never_fit_get_one_line(start, server):
    server.replies = repeat({"response": " "})
    with pytest.raises(SystemExit, match=r"\Aerror: [^\n]*response: must not be blank[^\n]*\Z"):
        start("chat")


def test_a_bug_keeps_its_traceback_even_if_instructor_wraps_it(run):
    run("new", "chat")
    guard = runpy.run_path("chat.py")["exit_if_the_model_fails"]
    with pytest.raises(KeyError), guard():
        raise KeyError("mine")
    with pytest.raises(InstructorError), guard():
        raise InstructorError("gave up") from KeyError("mine")


@pytest.mark.parametrize("ending", ["\nunread\n", ""], ids=["empty line", "end of input"])
def test_a_chat_on_a_terminal_goes_on_and_remembers(start, server, ending):
    server.replies = iter([{"response": "Hello, Ada"}, {"response": "Ada"}])
    assert start("chat", "I am Ada", typed=f"Who am I?\n{ending}").out.count("Agent: ") == 2
    assert [message["role"] for message in server.requests[1]["messages"]] == ["system", "user", "assistant", "user"]


def test_standard_output_gets_the_same_text(run, project):
    printed = run("new", "router", "-")
    assert list(project.iterdir()) == []
    run("new", "router")
    assert printed == (0, Path("router.py").read_text(), "")


def test_nothing_is_overwritten(run, write):
    write("chat.py", "mine")
    Path("link.py").symlink_to("absent.py")
    Path("folder.py").mkdir()
    for name in ("chat.py", "link.py", "folder.py"):
        assert run("new", "chat", name) == (2, "", f"error: {name} exists already; name another file after chat\n")
    assert Path("chat.py").read_text() == "mine"
    assert not Path("absent.py").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bot"], "no starter is named bot; use script, extract, chat, analysis, tool, router or pipeline"),
        (["connection"], "no starter is named connection"),
        (["chat", "bot"], "must end in .py"),
        (["chat", ""], "must end in .py"),
        (["chat", "absent/bot.py"], "cannot write absent/bot.py: No such file or directory"),
        (["chat", "email.py"], "would hide the module email"),
        (["tool", "openai.py"], "would hide the module openai"),
        (["tool", "atomic_agents.py"], "would hide the module atomic_agents"),
    ],
)
def test_wrong_use_gets_one_line_and_writes_nothing(run, project, arguments, cause):
    result = run("new", *arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert cause in result.err
    assert list(project.iterdir()) == []


def test_a_full_disk_leaves_no_half_file(run, project, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert run("new", "chat") == (2, "", "error: cannot write chat.py: No space left on device\n")
    assert list(project.iterdir()) == []


def test_the_manual_lists_every_command_and_starter():
    page = (Path(__file__).parents[2] / "references" / "command.md").read_text(encoding="utf-8")
    names = {file.stem for file in Path(commands.__file__).parent.glob("[a-z]*.py")}
    assert set(re.findall(r"^\| \[`(\w+)`\]", page, re.MULTILINE)) == names
    table = page.split("\n| Kind |")[1].split("\n\n")[0]
    assert tuple(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)) == KINDS
