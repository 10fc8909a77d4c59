import json

import pytest

from atomic_schemas import PersonSchema
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.exporting.requests import export_request
from atomic_schemas.exporting.schemas import export_schema

MODELS = '''
from pydantic import BaseModel
from atomic_schemas.tools.toolbox import Toolbox

class Node(BaseModel):
    children: list["Node"]

def ping() -> str:
    """Ping."""

toolbox = Toolbox([ping])
'''


@pytest.fixture(autouse=True)
def models(project, write):
    write("models.py", MODELS)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], export_schema(PersonSchema, "openai")),
        (["--as", "output"], export_request("openai", output=PersonSchema)),
        (["--as", "tools"], export_request("openai", tools=PersonSchema)),
    ],
)
def test_each_form(run, options, expected):
    status, out, err = run("export", "PersonSchema", "--provider", "openai", *options)
    assert (status, json.loads(out), err) == (0, expected, "")


def test_describe(run):
    assert run("export", "PersonSchema", "--provider", "describe") == (0, f"{describe(PersonSchema)}\n", "")


def test_a_toolbox(run):
    assert json.loads(run("export", "models.py:toolbox", "--provider", "mcp").out)["tools"][0]["name"] == "ping"


def test_a_schema_that_cannot_be_expressed_falls_short(run):
    status, out, err = run("export", "models.py:Node", "--provider", "anthropic")
    assert (status, out) == (1, "") and err.startswith("Cannot export Node for anthropic: children: ")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["PersonSchema", "--provider", "claude"], 'No provider is named "claude"'),
        (["PersonSchema", "--provider", "mcp", "--as", "output"], "no format for a reply"),
        (["PersonSchema", "--provider", "describe", "--as", "tools"], "leave out --as"),
        (["models.py:toolbox", "--provider", "describe"], "is a Toolbox"),
        (["models.py:Nod", "--provider", "openai"], "did you mean Node"),
    ],
)
def test_wrong_use(run, arguments, words):
    status, out, err = run("export", *arguments)
    assert (status, out) == (2, "") and words in err
