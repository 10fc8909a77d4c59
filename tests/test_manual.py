"""The README and the manual say what the code does."""

import re
import sys
from pathlib import Path
from types import ModuleType
from typing import get_args

import pytest

from atomic_schemas.errors import ErrorCode
from atomic_schemas.repairs import RepairKind
from atomic_schemas.syntax import limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "references").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def table_column(page, heading, column=0):
    table = (ROOT / "references" / page).read_text(encoding="utf-8").split(f"\n| {heading} |")[1].split("\n\n")[0]
    return [row.split(" | ")[column].strip("|` ") for row in table.split("\n")[2:]]


@pytest.mark.parametrize("page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, monkeypatch, tmp_path):
    module = ModuleType("manual_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
    for block in python_blocks(page):
        exec(compile(block, page.name, "exec"), vars(module))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_listed_and_its_links_lead_somewhere(page):
    assert page == PAGES[0] or f"(references/{page.name})" in PAGES[0].read_text(encoding="utf-8")
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:|#)([\w./-]+)[#)]", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_tables_of_the_parser():
    assert table_column("parsing.md", "Kind") == list(get_args(RepairKind.__value__))
    assert table_column("parsing.md", "Code") == list(get_args(ErrorCode.__value__))
    stated = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert table_column("parsing.md", "Limit", 1) == [f"{limit:,}" for limit in stated]
