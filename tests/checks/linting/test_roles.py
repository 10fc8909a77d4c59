"""A rule applies only to the schemas whose use makes it matter."""

import sys
from types import ModuleType

import pytest

from atomic_schemas import lint, using_sources

HEAD = '''
from atomic_agents import AtomicAgent, BaseTool
from pydantic import BaseModel, Field
from atomic_schemas import BaseIOSchema, Sourced, Toolbox

class Query(BaseIOSchema):
    """A query."""
    text: str = Field(description="What to look for")

class Hit(BaseModel):
    rating: float = Field(description="How well it matches")

class Found(BaseIOSchema):
    """What was found."""
    hits: list[Hit] = Field(description="The matches")
    extra: dict[str, BaseModel]
'''
TOOL = "class Search(BaseTool[Query, Found]):\n    def run(self, params): ...\n"
FUNCTION = "def search(query: Query) -> Found:\n    'Search.'\ntools = Toolbox([search])\n"
WHEN_ASKED = {"unbounded-score", "missing-description", "any-type"}


@pytest.fixture
def module(monkeypatch):
    def made_of(source):
        monkeypatch.setitem(sys.modules, "shop", made := ModuleType("shop"))
        exec(source, vars(made))
        return made

    return made_of


def rules(target, **options):
    return {finding.rule for finding in lint(target, ignore=[], **options)}


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("", WHEN_ASKED),
        (TOOL, set()),
        ("class Search(BaseTool):\n    input_schema, output_schema = Query, Found", set()),
        (FUNCTION, set()),
        ("class SearchToolOutputSchema(BaseIOSchema):\n    'Results.'\n    found: Found", set()),
        ("class Writer(AtomicAgent[Found, Query]): ...", set()),
        ("class Finder(AtomicAgent[Query, Found]): ...", WHEN_ASKED),
        (TOOL + "class Finder(AtomicAgent[Query, Found]): ...", WHEN_ASKED),
        (TOOL + "class Best(BaseIOSchema):\n    'Best.'\n    hit: Hit = Field(description='It')", {"unbounded-score"}),
    ],
)
def test_rules_about_filling_in_apply_only_where_a_model_does(module, use, expected):
    assert rules(module(HEAD + use)) == expected


def test_a_tools_output_is_known_however_it_is_named(module):
    shop = module(HEAD + FUNCTION)
    assert rules(shop.Found, providers=["openai"]) == rules(shop.tools, providers=["openai"]) == set()


@pytest.mark.parametrize(
    ("field", "rule"), [("size: int = None", "invalid-default"), ("size: 'Undefined'", "unreadable-schema")]
)
def test_a_tools_output_must_still_work(module, field, rule):
    findings = lint(module(f"{HEAD}    {field}\n{TOOL}"), ignore=[])
    assert [finding.rule for finding in findings if finding.schema == "Found"] == [rule]


@pytest.mark.parametrize(
    ("more", "warns"),
    [
        ("", False),
        ("class Check(BaseTool[Plain, Plain]): ...", True),
        ("class Finder(AtomicAgent[Query, Plain]): ...", True),
        ("def check(plain: Plain) -> Plain: ...\ntools = Toolbox([check])", False),
        ("class Outer(BaseIOSchema):\n    plain: Plain\nclass Finder(AtomicAgent[Query, Outer]): ...", False),
    ],
)
def test_a_plain_model_is_a_fault_only_where_an_agent_or_a_tool_is_given_it(module, more, warns):
    source = f"{HEAD}class Plain(BaseModel): ...\n{more}"
    assert ("plain-base-model" in rules(module(source))) is warns


def test_a_default_need_not_be_in_the_sources(module):
    shop = module(HEAD + "    city: Sourced[str] = 'Oslo'")
    with using_sources("Nothing of the kind"):
        assert "invalid-default" not in rules(shop)
