import dataclasses
import datetime as dt
import enum
import importlib
import inspect
import pkgutil
import re
from typing import Annotated, Any, Literal, TypedDict

import atomic_agents
import pytest
from pydantic import BaseModel, Field, JsonValue, RootModel, create_model

from atomic_schemas import BaseIOSchema, Confidence, DefinitionError, Toolbox, catalog, lint
from atomic_schemas.checks.linting.findings import SEVERITIES
from tests.test_manual import ROOT


def schema(name="Sample", /, **fields):
    """Return a schema with no fault but those that its fields bring: a type, or a type and Field's options."""
    pairs = {key: each if isinstance(each, tuple) else (each, {}) for key, each in fields.items()}
    declared = {key: (kind, Field(**{"description": "Some words", **more})) for key, (kind, more) in pairs.items()}
    return create_model(name, __base__=BaseIOSchema, __doc__="A sample.", **declared)


def found(target, **options):
    return [(finding.rule, *finding.path) for finding in lint(target, **{"ignore": [], **options})]


def text(description):
    return schema(x=(str, {"description": description}))


Cat, Dog = schema("Cat", name=str), schema("Dog", name=str, breed=(str, {"default": ""}))
TaggedCat, TaggedDog = (schema(tag, kind=(Literal[tag], {"default": tag}), name=str) for tag in ("cat", "dog"))
type Loose = list[BaseModel]


@pytest.mark.parametrize(
    ("target", "rule", "path"),
    [
        (schema(x=(int, {"description": " "})), "missing-description", "x"),
        (schema(confidence=float), "unbounded-score", "confidence"),
        (schema(confidenceScore=Annotated[int, Field(ge=0)] | None), "unbounded-score", "confidenceScore"),
        (schema(x=(int, {"default": 0, "ge": 1})), "invalid-default", "x"),
        (schema(x=(str, {"default": None})), "invalid-default", "x"),
        (schema(x=(Literal["a"], {"default": "b"})), "invalid-default", "x"),
        (schema(x=(list[int], {"default_factory": list, "min_length": 1})), "invalid-default", "x"),
        (schema(x=Cat | Dog), "ambiguous-union", "x"),
        (schema(x=list[Cat] | list[Dog]), "ambiguous-union", "x"),
        (schema(x=dict[str, list[Cat | dict[str, str]]]), "ambiguous-union", "x"),
        (schema(x=dt.date | str), "ambiguous-union", "x"),
        (schema(x=enum.Enum("A", {"X": "x"}) | enum.Enum("B", {"Y": "x"})), "ambiguous-union", "x"),
        (schema(x=list[BaseIOSchema]), "any-type", "x"),
        (schema(x=BaseModel | None), "any-type", "x"),
        (schema(x=Loose), "any-type", "x"),
        (schema(x=(BaseModel, {"alias": "y"})), "any-type", "y"),
    ],
)
def test_a_fault_in_a_field(target, rule, path):
    assert found(target) == [(rule, path)]


@pytest.mark.parametrize(
    ("target", "rules"),
    [
        (create_model("Bare", __base__=BaseIOSchema), ["missing-docstring"]),
        (schema(x=create_model("Inner", __base__=BaseIOSchema)), ["missing-docstring"]),
        (schema(x="Undefined"), ["unreadable-schema"]),
        (Cat | Dog, ["ambiguous-union"]),
        (RootModel[Loose], ["any-type"]),
    ],
)
def test_a_fault_in_a_whole_schema(target, rules):
    assert found(target) == [(rule,) for rule in rules]


@pytest.mark.parametrize(
    "target",
    [
        schema(confidence=Confidence, score_count=int, num_ratings=int, rating=Literal[1, 2, 3]),
        text("A path on disk (absolute or relative) or a web address"),
        schema(score=float, metadata=dict[str, Any], published_date=str),
        schema(x=(Annotated[str, "What it is"], {"description": None})),
        create_model("Plain"),
        schema(x=(int | None, {"default": None, "ge": 1}), y=(Cat, {"default": Cat(name="Tom")})),
        schema(x=(int, {"default_factory": lambda: 1 / 0})),
        schema(x=TaggedCat | TaggedDog, y=Cat | schema("Fish", fins=int), z=int | float | Literal["all"] | str),
        schema(x=Cat | schema("Robot", name=int), y=list[int] | list[str], z=Cat | dict[str, int]),
        schema(x=JsonValue, y=tuple[()], kind=(Literal["a"], {"description": None})),
        schema(x=atomic_agents.VideoURL),
    ],
)
def test_no_false_alarm(target):
    assert found(target) == []


@dataclasses.dataclass
class Stamp:
    rating: Annotated[int, Field(description="How fine it is")]
    copies: Annotated[int, Field(ge=1, description="How many")] = 0


class Label(TypedDict):
    text: str


class Parent(BaseIOSchema):
    """A base."""

    undescribed: int


class Child(Parent):
    """It inherits one fault, and holds others."""

    stamps: list[Stamp] = Field(description="The stamps")
    label: Label | Parent = Field(description="The label")
    children: list["Child"] = Field(description="The children")


def test_a_fault_is_reported_once_on_the_line_that_declares_it():
    lines = inspect.getsource(inspect.getmodule(Child)).split("\n")
    findings = lint(Child, ignore=[])
    assert {finding.file for finding in findings} == {__file__}
    assert [(each.rule, lines[each.line - 1].split(":")[0].strip()) for each in findings] == [
        ("unbounded-score", "rating"),
        ("invalid-default", "copies"),
        ("missing-description", "text"),
        ("missing-description", "undescribed"),
    ]


class Tree(BaseIOSchema):
    """A tree."""

    branches: list["Tree"] = Field(description="What grows from it")


@pytest.mark.parametrize(
    ("target", "provider", "expected"),
    [
        (schema(tree=Tree), "anthropic", [("not-exportable", "tree", "branches")]),
        (Tree, "gemini", [("provider-doubt", "branches")]),
        (Tree, "openai", []),
        (schema(größe=int), "anthropic", [("provider-doubt", "größe")]),
        (schema(x=dict[str, int]), "openai", [("re-encoded", "x")]),
        (schema(x=dict[str, int]), "gemini", []),
        (schema(x=Confidence), "anthropic", [("moved-constraint", "x")]),
        (schema(chain_of_thought=str), "anthropic", [("reasoning-field", "chain_of_thought")]),
        (text("Reason step by step"), "anthropic", [("reasoning-field", "x")]),
        (text("Step-by-step cooking instructions"), "anthropic", []),
        (schema(chain_of_thought=str), "openai", []),
    ],
)
def test_portability(target, provider, expected):
    assert (found(target), found(target, providers=[provider])) == ([], expected)


def test_a_toolbox_is_checked_as_one_request():
    def tool(number):
        def run(arguments: schema(f"Input{number}", **{f"f{index}": int | str for index in range(6)})):
            """Do something."""

        run.__name__ = f"tool{number}"
        return run

    tools = [tool(number) for number in range(3)]
    assert found(Toolbox(tools[:2]), providers=["anthropic"]) == []
    [finding] = lint(Toolbox(tools), providers=["anthropic", "openai"], ignore=[])
    assert finding.rule == "request-limit" and "18 unions" in finding.message and "tool2" in finding.message


def test_a_function_is_checked_by_its_parameters_and_not_by_its_result():
    def search(query: str) -> dict:
        """Search."""

    [finding] = lint(Toolbox([search]), ignore=[])
    assert (finding.rule, finding.path) == ("missing-description", ("query",))


def test_the_catalogue_passes():
    assert found(catalog) == []
    findings = lint(catalog, providers=["openai", "anthropic", "gemini", "mcp"], ignore=[])
    assert {finding.severity for finding in findings} == {"info"}


def test_atomic_agents_own_schemas_raise_no_false_alarm():
    names = (each.name for each in pkgutil.walk_packages(atomic_agents.__path__, "atomic_agents."))
    findings = [each for name in names for each in lint(importlib.import_module(name), ignore=[])]
    assert findings == []


@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ("any-type", []),
        ("any-type:Sample", []),
        ("any-type:Sample.a", ["b"]),
        ("any-type:*.b", ["a"]),
        ("any-type:X", ["a", "b"]),
    ],
)
def test_a_rule_can_be_left_out_everywhere_or_in_one_place(entry, left):
    assert found(schema(a=BaseModel, b=BaseModel), ignore=[entry]) == [("any-type", key) for key in left]


def test_the_nearest_settings_apply_unless_ignore_is_given(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(
        '[tool.atomic-schemas.lint]\nignore = ["any-type"]\nproviders = ["openai"]'
    )
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "pyproject.toml").write_text("[project]")
    monkeypatch.chdir(tmp_path / "inner")
    assert found(schema(a=Loose, b=dict[str, int]), ignore=None) == [("re-encoded", "b")]
    assert found(schema(a=Loose, b=dict[str, int])) == [("any-type", "a")]


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        (Cat, {"ignore": ["any_type"]}, "did you mean any-type"),
        (Cat, {"providers": ["claude"]}, 'No provider is named "claude"'),
        (Cat(name="Tom"), {}, "not a value of type Cat"),
        (BaseModel.__init__, {}, "must be a type"),
    ],
)
def test_wrong_use_names_its_cause(target, options, words):
    with pytest.raises(DefinitionError, match=words):
        lint(target, **options)


def test_the_manual_lists_every_rule_with_its_severity():
    page = (ROOT / "references" / "testing.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([\w-]+)` \| (error|warning|info) \|", page, re.MULTILINE) == list(SEVERITIES.items())
