import json
from pathlib import Path

import pytest

MODELS = '''
from typing import Any
from pydantic import BaseModel, Field
from atomic_schemas import BaseIOSchema
from atomic_schemas.tools.toolbox import Toolbox

class Review(BaseIOSchema):
    """A review."""
    rating: float = Field(description="How good")

class Counts(BaseIOSchema):
    """Counts."""
    by_word: dict[str, int] = Field(description="How often")

class AppConfig(BaseModel):
    anything: Any

def count(words: Counts) -> int:
    """Count."""

toolbox = Toolbox([count])
'''
SETTINGS = '[tool.atomic-schemas.lint]\nignore = ["unbounded-score"] # für später\n'


@pytest.fixture(autouse=True)
def models(project, write):
    write("app/models.py", MODELS)


@pytest.mark.parametrize("targets", [["app/models.py"], ["app"], ["app.models"], ["app.models:Review", "."]])
def test_a_finding_is_one_line_that_starts_with_its_place(run, targets):
    status, out, err = run("lint", *targets)
    assert (status, out.count("\n"), err) == (1, 1, "Found error: 0, warning: 1, info: 0\n")
    assert out.startswith("app/models.py:9: warning [unbounded-score] Review.rating: ")


def test_json(run):
    [finding] = json.loads(run("lint", "app/models.py", "--json").out)
    assert finding.keys() == {"rule", "severity", "schema", "path", "message", "fix", "file", "line"}
    assert (finding["path"], finding["line"]) == (["rating"], 9)
    assert run("lint", "PersonSchema", "--json") == (0, "[]\n", "")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["app", "--fail-on", "error"], 0),
        (["app", "--ignore", "unbounded-score:Review.rating"], 0),
        (["app/models.py:toolbox", "--provider", "openai"], 0),
        (["app/models.py:toolbox", "--provider", "openai", "--fail-on", "info"], 1),
    ],
)
def test_the_exit_status(run, arguments, status):
    assert run("lint", *arguments).status == status


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("place", ["pyproject.toml", "app/pyproject.toml"])
def test_settings_are_found_above_the_file(run, place, encoding):
    Path(place).write_text(SETTINGS, encoding=encoding, newline="\r\n")
    assert run("lint", "app/models.py") == (0, "", "")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (SETTINGS.encode("cp1252"), "Line 2 is not utf-8"),
        (b"[tool.atomic-schemas.lint]\nignore = [", "end of document"),
        (b"[tool.atomic-schemas.lint]\ndisable = []", "Input should be 'ignore' or 'providers'"),
        (b"[tool.atomic-schemas]\nignore = []", "Input should be 'lint'"),
        (b"[tool.atomic-schemas.lint]\nignore = [1]", "lint.ignore[0]: Input should be a valid string"),
        (b"[tool.atomic_schemas.lint]\nignore = []", "with a hyphen"),
        (b'[tool.atomic-schemas.lint]\nignore = ["unbound-score"]', "did you mean unbounded-score"),
    ],
)
def test_faulty_settings_are_wrong_use(run, settings, words):
    Path("pyproject.toml").write_bytes(settings)
    status, out, err = run("lint", "app")
    assert (status, out) == (2, "") and words in err and "pyproject.toml" in err


def test_a_named_settings_file(run, write):
    write("lint.toml", SETTINGS)
    assert run("lint", "app", "--config", "lint.toml").status == 0
    assert "No such file" in run("lint", "app", "--config", "other.toml").err


def test_a_file_that_does_not_import_hides_no_finding(run, write):
    write("app/broken.py", "1 / 0")
    write("app/__main__.py", "raise SystemExit('This is a program')")
    status, out, err = run("lint", "app")
    assert status == 2 and "unbounded-score" in out and "ZeroDivisionError" in err and "program" not in err


def test_a_schemas_own_text_stays_text(run, write):
    write(
        "odd.py", 'from pydantic import *\nOdd = create_model("Odd", __module__=__name__, **{"a\\x1b[2J\\n": (int, 1)})'
    )
    out = run("lint", "odd.py").out
    assert "\x1b" not in out and out.count("\n") == 1


def test_a_function_tools_finding_is_placed_at_the_function(run, write):
    write("agent.py", "from atomic_schemas import Toolbox\n\ndef find(query: str): ...\n\ntools = Toolbox([find])")
    assert run("lint", "agent.py").out.startswith("agent.py:3: warning [missing-description] FindInput.query")


@pytest.mark.parametrize(
    ("target", "words"), [("empty", "no Python file"), ("app/model.py", "models.py?"), ("", "name")]
)
def test_a_target_that_leads_nowhere_is_wrong_use(run, target, words):
    Path("empty").mkdir()
    status, out, err = run("lint", target)
    assert (status, out) == (2, "") and words in err
