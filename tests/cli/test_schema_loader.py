import json
import sys
from typing import get_args

import pytest
from pydantic import TypeAdapter

from atomic_schemas.cli.console import UsageError
from atomic_schemas.cli.schema_loader import load_schema

MODELS = """
    from __future__ import annotations
    from dataclasses import dataclass
    from typing import Literal, NewType
    from pydantic import BaseModel

    @dataclass
    class Order:
        item: Item

    class Basket(BaseModel):
        item: Item

    class Item(BaseModel):
        size: int

        class Tag(BaseModel):
            size: int

    class Box[T](BaseModel):
        item: T

    class Broken(BaseModel):
        item: Missing

    class Plain: ...

    type Items = list[Item]
    Answer = Literal["yes", "no"]
    Size = NewType("Size", int)
    Either = int | None

    def helper(size: int): ...
"""
ITEM = {"size": 1}
ITEM_SCHEMA = '{"properties": {"size": {"type": "integer", "minimum": 1}, "note": {"type": "string"}}}'


def read_back(name, data):
    adapter = TypeAdapter(load_schema(name))
    return adapter.dump_python(adapter.validate_python(data))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("models.py:Order", {"item": ITEM}),
        ("models.py:Basket", {"item": ITEM}),
        ("models:Order", {"item": ITEM}),
        ("models.py:Item.Tag", ITEM),
        ("models.py:Items", [ITEM]),
        ("models.py:Answer", "yes"),
        ("models.py:Size", 1),
        ("models.py:Either", None),
        ("models.py:Box[Item]", {"item": ITEM}),
        ("models.py:Box[list[int]]", {"item": [1]}),
        ("list[models.py:Item]", [ITEM]),
        ("dict[str, tuple[models.py:Item, bool]]", {"a": (ITEM, True)}),
    ],
)
def test_kinds_of_type(write, name, data):
    write("models.py", MODELS)
    assert read_back(name, data) == data


@pytest.mark.parametrize(
    "file", ["my-models.py", "v1.2.py", "json.py", "email.py", "__main__.py", "[a], b:c/models.py"]
)
def test_awkward_file_names(write, file):
    write(file, MODELS)
    assert read_back(f"{file}:Order", {"item": ITEM}) == {"item": ITEM}
    assert load_schema(f"{file}:Item") is load_schema(f"./{file}:Item")


def test_a_file_does_not_shadow_the_standard_library(write, monkeypatch):
    write("colorsys.py", "class Colour(int): ...\nName = str")
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    assert load_schema("colorsys.py:Name") is str
    assert hasattr(__import__("colorsys"), "rgb_to_hsv")


def test_a_module_inside_a_package_does_not_shadow_an_installed_one(write, project):
    write("site/vendor.py", "Name = int")
    sys.path.append(str(project / "site"))
    write("shop/__init__.py")
    write("shop/vendor.py", "Name = str")
    write("shop/models.py", "from vendor import Name")
    assert load_schema("shop/models.py:Name") is int


def test_a_file_may_import_from_the_current_folder(write):
    write("common.py", "Name = int")
    write("scripts/models.py", "from common import Name")
    assert load_schema("scripts/models.py:Name") is int


def test_two_files_of_the_same_name(write):
    write("old/models.py", "Name = int")
    write("new/models.py", "Name = str")
    assert load_schema("dict[old/models.py:Name, new/models.py:Name]") == dict[int, str]


def test_siblings_share_their_classes(write):
    write("app/models.py", MODELS)
    write("app/lists.py", "from models import Item\nItems = list[Item]")
    item = load_schema("app/models.py:Item")
    assert get_args(load_schema("app/lists.py:Items")) == (item,)


@pytest.mark.parametrize("source", ["shop/api/lists.py", "shop.api.lists", "shop/api/__init__.py"])
def test_relative_imports(write, source):
    write("shop/__init__.py")
    write("shop/models.py", MODELS)
    write("shop/api/__init__.py", "from .lists import Items")
    write("shop/api/lists.py", "from ..models import Item\nItems = list[Item]")
    assert load_schema(f"{source}:Items") == list[load_schema("shop.models:Item")]


def test_the_catalogue(write):
    from atomic_schemas.catalog import Page, PersonSchema

    write("models.py", MODELS)
    assert load_schema("PersonSchema") is PersonSchema
    assert load_schema("Page[PersonSchema]") is Page[PersonSchema]
    assert load_schema("Page[models.py:Item]") is Page[load_schema("models.py:Item")]
    assert read_back("models.py:Box[Priority]", {"item": "high"}) == {"item": "high"}


@pytest.mark.parametrize("file", ["item.json", "v1.2/[a]:Item.JSON", "~/item.json"])
def test_a_json_schema(write, project, monkeypatch, file):
    monkeypatch.setenv("HOME", str(project))
    write(file.removeprefix("~/"), ITEM_SCHEMA)
    assert read_back(file, ITEM) == ITEM
    assert read_back(f"list[{file}]", [ITEM]) == [ITEM]


def test_validating_against_a_json_schema(run, project):
    (project / "item.json").write_text(ITEM_SCHEMA, encoding="utf-16")
    status, out, _ = run("validate", "item.json", stdin="{Size: '1'}")
    assert (status, json.loads(out)) == (0, ITEM)
    status, _, err = run("validate", "item.json", stdin='{"size": 0}')
    assert (status, "size: Input should be greater than or equal to 1" in err) == (1, True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("AnalysisOuputSchema", "no schema is named AnalysisOuputSchema; did you mean AnalysisOutputSchema?"),
        ("person", "did you mean PersonSchema?"),
        ("Page[PersnSchema]", "did you mean PersonSchema?"),
        ("XyzzySchema", "'atomic-schemas list' shows the catalogue"),
        ("models.py:Itme", "models.py has no schema named Itme; did you mean Item?"),
        ("models.py:Box[Itme]", "did you mean Item?"),
        ("modles.py:Item", "cannot import modles.py: no such .py file; did you mean models.py?"),
        ("modles.inner:Item", "No module named 'modles'"),
        (".models:Item", "cannot import .models"),
        ("models.py", "write models.py:Name"),
        ("models.Item", "does not say which schema to use"),
        ("./:Item", "no such .py file"),
        ("./notes.txt:Item", "no such .py file"),
        ("models.py:", "is not a schema's name"),
        ("", "is not a schema's name"),
        ("list[int", "is not a schema's name"),
        ("list[]", "is not a schema's name"),
        ("list[print(1)]", "is not a schema's name"),
        ("models.py:helper", "must be a type, not a value of type function"),
        ("models.py:Plain", "cannot use models.py:Plain as a schema: PydanticSchemaGenerationError"),
        ("models.py:Broken", "name 'Missing' is not defined"),
        ("gone.json", "cannot read gone.json: No such file"),
        ("data.json:Item", "takes neither :Name"),
        ("data.json[int]", "nor arguments"),
        ("models.py:Item[int]", "cannot use models.py:Item[int] as a schema: TypeError"),
    ],
)
def test_a_bad_name_gets_one_line(write, name, message):
    write("models.py", MODELS)
    write("notes.txt")
    write("data.json", json.dumps(ITEM))
    with pytest.raises(UsageError) as caught:
        load_schema(name)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("source", ["broken.py", "broken"])
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("\n1 / 0", r"ZeroDivisionError: division by zero \(.*broken.py, line 2\)"),
        ("def (", r"SyntaxError: .*\(broken.py, line 1\)"),
        ("import no_such_dependency", "ModuleNotFoundError: No module named 'no_such_dependency'"),
        ("raise SystemExit(0)", "SystemExit: 0"),
    ],
)
def test_a_module_that_fails_is_reported_with_the_place(write, source, code, cause):
    write("broken.py", code)
    with pytest.raises(UsageError, match=f"^cannot import {source}: {cause}"):
        load_schema(f"{source}:Name")
