"""The templates work wherever they are copied to, and stay in step with the catalogue."""

import re
import runpy
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import atomic_schemas
from atomic_schemas import BaseIOSchema, lint, parse, try_parse

FILE = Path(__file__).parents[1] / "examples" / "common-schemas.py"
HEADER, *SECTIONS, DEMONSTRATION = re.split(r"^(?=# --- )", FILE.read_text(encoding="utf-8"), flags=re.MULTILINE)


def load(source, monkeypatch):
    module = ModuleType("copied_schemas")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(source, vars(module))
    return module


def schemas_of(module):
    classes = [value for value in vars(module).values() if isinstance(value, type) and value is not BaseIOSchema]
    return {cls.__name__: cls for cls in classes if issubclass(cls, BaseIOSchema)}


def without_prose(schema):
    if isinstance(schema, dict):
        return {key: without_prose(value) for key, value in schema.items() if key != "description"}
    return schema


@pytest.fixture
def templates(monkeypatch):
    return load(FILE.read_text(encoding="utf-8"), monkeypatch)


def test_a_copy_of_the_file_runs_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(shutil.copy(FILE, tmp_path / "schemas.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "country='GB'" in printed
    assert "must not be below or before start" in printed


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.split()[2].strip(":"))
def test_a_section_needs_only_the_imports_and_passes_lint(section, monkeypatch):
    module = load(HEADER + section, monkeypatch)
    assert schemas_of(module)
    assert lint(module, ignore=[]) == []


def test_a_template_with_a_catalogue_name_is_the_same_contract(templates):
    schemas = schemas_of(templates)
    shared = schemas.keys() & set(atomic_schemas.__all__)
    assert schemas.keys() - shared == {"TaskSchema", "UsernameSchema"}
    for name in shared:
        theirs = getattr(atomic_schemas, name)
        assert without_prose(schemas[name].model_json_schema()) == without_prose(theirs.model_json_schema())
        if reply := templates.REPLIES.get(schemas[name]):
            assert parse(reply, schemas[name]).model_dump() == parse(reply, theirs).model_dump()


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("TaskSchema", {"title": "Rest", "status": "open", "hours": 41}),
        ("EmailSchema", {"email": "ada@"}),
        ("UsernameSchema", {"username": "ada l"}),
        ("DateRangeSchema", {"start": "2025-10-01", "end": "2025-09-01"}),
        ("ChatInputSchema", {"message": "  "}),
        ("AnalysisOutputSchema", {"summary": "Fine", "confidence": 2}),
        ("PersonSchema", {"name": "Ada", "address": {"street": "1 Way", "city": "Ys", "country": "Atlantis"}}),
        ("MessageSchema", {"content": {"text": "A cat", "url": "https://example.com/cat.png"}}),
    ],
)
def test_what_breaks_a_rule_is_refused(templates, name, reply):
    assert not try_parse(reply, getattr(templates, name)).ok
