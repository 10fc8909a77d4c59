import re

import pytest
from pydantic import Field, ValidationError, create_model

from atomic_schemas import DefinitionError, check_compatible, export_schema, from_json_schema
from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot

BACKTRACKING = r"^(?!-)(a|aa)+\1$"


def text_like(pattern):
    return from_json_schema({"properties": {"a": {"type": "string", "pattern": pattern}}, "required": ["a"]})


@pytest.mark.parametrize("look_ahead", ["", "(?=)"], ids=["linear", "backtracking"])
@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\<b\>$", "<b>", "b"),
        (r"^\d+$", "12", "١٢"),
        (r"^[\w-.]+$", "a-b.c", "é"),
        (r"^[^\W_]$", "a", "_"),
        (r"^\s$", "\ufeff", "\x85"),
        (r"\ba", "-a", "ba"),
        ("^a$", "a", "a\n"),
        ("^.$", "😀", "\r"),
        ("^[^]$", "\n", ""),
        ("^a[]|b", "b", "a"),
        ("^[[a&&]$", "&", "b"),
        ("^a{,2}$", "a{,2}", "aa"),
        (r"^\cJ\u00e9\ud83d\ude00$", "\né😀", "\né"),
        (r"^(?:(?<q>')|a)b\k<q>$", "ab", "'b"),
        (r"\A\p{Lu}[[:digit:]]\z", "É1", "é1"),
    ],
)
def test_ecmascripts_dialect(look_ahead, pattern, good, bad):
    model = text_like(look_ahead + pattern)
    assert model(a=good).a == good
    with pytest.raises(ValidationError, match=r"should match pattern|does not match"):
        model(a=bad)


def test_keys_are_matched_in_that_dialect_too():
    model = from_json_schema({"type": "object", "patternProperties": {r"^\d$": {}}, "unevaluatedProperties": False})
    assert model.model_validate({"1": 1}).model_dump() == {"1": 1}
    with pytest.raises(ValidationError):
        model.model_validate({"١": 1})


def test_models_and_snapshots_get_the_pattern_as_it_was_written():
    model = text_like(r"^\d.$")
    shown = (model.model_json_schema(), export_schema(model, "mcp"))
    assert [each["properties"]["a"]["pattern"] for each in shown] == [r"^\d.$"] * 2
    assert r'"^\\d.$"' in take_snapshot({"Model": model}).model_dump_json()


def test_proofs_get_the_pattern_that_is_run():
    any_digit = create_model("Producer", a=(str, Field(pattern=r"^\d$")))
    assert check_compatible(any_digit, text_like(r"^\d$")).verdict != "yes"


@pytest.mark.parametrize(
    "schema",
    [{"propertyNames": {"not": {"pattern": BACKTRACKING}}}, {"patternProperties": {BACKTRACKING: False}}],
    ids=["negated", "keys"],
)
def test_a_text_that_takes_too_long_is_refused(schema):
    model = from_json_schema({"type": "object", **schema})
    assert model.model_validate({"a!": 1}).model_dump() == {"a!": 1}
    with pytest.raises(ValidationError, match="backtracking"):
        model.model_validate({"a" * 80 + "!": 1})


def test_a_pattern_too_large_to_compile_is_an_error():
    with pytest.raises(DefinitionError, match="is not valid"):
        text_like("(?=a)((a{1000}){1000}){1000}")


def test_a_compatibility_check_ends_on_patterns_that_backtrack():
    pattern = r"^([a-z0-9]+[._-]?)+@(?!-)[a-z]+\.com$"
    long_text = create_model("Long", a=(str, Field(min_length=40)))
    compiled = create_model("Compiled", a=(str, Field(pattern=re.compile(pattern))))
    assert check_compatible(long_text, text_like(pattern)).verdict == "no"
    assert check_compatible(long_text, compiled).verdict != "yes"
    assert check_compatible(compiled, long_text).verdict == "no"
