from typing import Any

import pytest

from atomic_schemas import ParseError, parse, try_parse
from tests.corpus.schemas import Chat, Outline, Person
from tests.parsing.table import INVALID, field_value, recovers, refuses

Data = dict[str, Any]


@pytest.mark.parametrize(
    ("text", "expected", "kinds"),
    [
        ('{"a": [1, 2,],}', {"a": [1, 2]}, "extra_comma"),
        ('{,"a": 1,, "b": 2}', {"a": 1, "b": 2}, "extra_comma"),
        ('{"a": 1 "b": "x" "c": [1 2 "y" "z"]}', {"a": 1, "b": "x", "c": [1, 2, "y", "z"]}, "missing_comma"),
        ("{a: true b: 'x'\n c: null}", {"a": True, "b": "x", "c": None}, "missing_comma unquoted_key quote_style"),
        ('{a: "x"\nb-c: Low}', {"a": "x", "b-c": "Low"}, "missing_comma unquoted_key unquoted_value"),
        ("{'a': 'the dogs' bowls'}", {"a": "the dogs' bowls"}, "quote_style inner_quote"),
        ("{'a': 'rock 'n' roll'}", {"a": "rock 'n' roll"}, "quote_style inner_quote"),
        ("{'a': 'caf\\xe9 \"x\"'}", {"a": 'café "x"'}, "quote_style"),
        ("{‘a’: ‘it’s’}", {"a": "it’s"}, "quote_style inner_quote"),
        ("{“a”: “he said “no” twice”}", {"a": "he said “no” twice"}, "quote_style inner_quote"),
        ('{"a": `x "y"`}', {"a": 'x "y"'}, "quote_style"),
        ('{"a": """say "x""""}', {"a": 'say "x"'}, "quote_style"),
        ('{"a"：1，"b"：2}', {"a": 1, "b": 2}, "punctuation"),
        ('{"a": (1, None), "b": r"\\n"}', {"a": [1, None], "b": "\\n"}, "python_literal"),
        ('{"a": 1/* x */, // y "z"\n "b": "c" # d\n}', {"a": 1, "b": "c"}, "comment"),
        ('{"a": "<a href="#top">up</a>",\n"b": 1}', {"a": '<a href="#top">up</a>', "b": 1}, "inner_quote"),
        ('{"a": "d = {"k": "v", "l": "w"}", "b": 1}', {"a": 'd = {"k": "v", "l": "w"}', "b": 1}, "inner_quote"),
        ('{"a": "He said "hi", note: this"}', {"a": 'He said "hi", note: this'}, "inner_quote"),
        ('{"a": ""Go" means go"}', {"a": '"Go" means go'}, "inner_quote"),
        ('{"a": "print("x")"}', {"a": 'print("x")'}, "inner_quote"),
        ('{"a": [1]], "b": 2}', {"a": [1], "b": 2}, "extra_closer"),
        ('{"a": {"b": 1}}, "c": 2}', {"a": {"b": 1}, "c": 2}, "extra_closer"),
        ('{{"a": {"b": 1}}}', {"a": {"b": 1}}, "doubled_braces"),
        ('{"a": "Use `" ".join(x)` here", "b": 1}', {"a": 'Use `" ".join(x)` here', "b": 1}, "inner_quote"),
        ('{"a": "Call split(", ") on it", "b": 1}', {"a": 'Call split(", ") on it', "b": 1}, "inner_quote"),
        ('{"a": """", "b": [""""]\n}', {"a": "", "b": [""]}, "quote_style"),
        ('{"a": """"Go" means go"""}', {"a": '"Go" means go'}, "quote_style"),
        ('{"a": "It is `"elm`.", "b": 1}', {"a": 'It is `"elm`.', "b": 1}, "inner_quote"),
        ('{"a": "It starts "so and ends.",\n "b": 1}', {"a": 'It starts "so and ends.', "b": 1}, "inner_quote"),
        ('{"b": 1,\n "a": "Pad "  x  " out"\n}', {"a": 'Pad "  x  " out', "b": 1}, "inner_quote"),
        ('{"a": "x = d["k"]", "b": 1}', {"a": 'x = d["k"]', "b": 1}, "inner_quote"),
        ('{"a": \\"pool\\", "b": 1}', {"a": "pool", "b": 1}, "quote_style"),
        ('{\\"a\\": [\\"x\\"]}', {"a": ["x"]}, "nested_json"),
        ('{"a": [1, 2}', {"a": [1, 2]}, "wrong_closer"),
        ('{"a": ["x"}}', {"a": ["x"]}, "wrong_closer"),
        ('{"a": [{"b": "x"]}}', {"a": [{"b": "x"}]}, "wrong_closer"),
        ('{"a": [{"b": 1], {"b": 2]]}', {"a": [{"b": 1}, {"b": 2}]}, "wrong_closer"),
        ('{"a": [{"b": ["x"]], "c": 2}', {"a": [{"b": ["x"]}], "c": 2}, "wrong_closer"),
        ('{"a": {"b": ["x"}, "c": 2}}', {"a": {"b": ["x"], "c": 2}}, "wrong_closer"),
        ('{"a": {"b": ["x"}, "c": 2}', {"a": {"b": ["x"]}, "c": 2}, "wrong_closer"),
        ('{"a": [1}, "b": "}}"}', {"a": [1], "b": "}}"}, "wrong_closer"),
        ('{"a": [{"b": "x"], "y"]}', {"a": [{"b": "x"}, "y"]}, "wrong_closer"),
        ('{"a": ["x"}\nHope it helps.', {"a": ["x"]}, "wrong_closer surrounding_text"),
        ('{"a": "See `{"k": 1}` or "x".",\n"b": 1}', {"a": 'See `{"k": 1}` or "x".', "b": 1}, "inner_quote"),
        ('{"a": "x"]', {"a": "x"}, "wrong_closer"),
        ('{{"a": 1}', {"a": 1}, "doubled_braces"),
        ('{"a": 2.10.1}', {"a": "2.10.1"}, "unquoted_value"),
        ('{"a": 1 // one\r}', {"a": 1}, "comment"),
        ('{"a": (7,)}', {"a": [7]}, "python_literal extra_comma"),
        ('{"a": +1, "b": 2., "c": 1_0}', {"a": 1, "b": 2.0, "c": 10}, "number"),
        ('{"a": 1, "a": 1}', {"a": 1}, "repeated_key"),
        ("{city: New York, n: 2}", {"city": "New York", "n": 2}, "unquoted_key unquoted_value"),
    ],
)
def test_broken_syntax_with_one_reading(text, expected, kinds):
    recovers(text, Data, expected, *kinds.split())


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"a": "x, "b": "y"}', "invalid"),
        ('{"a": "x" junk, "b": " y"}', "ambiguous"),
        ('{"a": "He said "x", "b": "y" to me"}', "ambiguous"),
        ('{"a": ["the "best", "worst" cases"]}', "ambiguous"),
        ('{"a": "use 5"} here", "b": 1}', "ambiguous"),
        ('{"a": "x" + "y"}', "invalid"),
        ('{"a": 1 + 2}', "invalid"),
        ('{"a": , "b": 1}', "invalid"),
        ('{"a": 1, ...}', "invalid"),
        ('{"a": [1, 2, // 38 more\n]}', "invalid"),
        ('{"a": [1,000, 2,500]}', "ambiguous"),
        ('{"a": "x,\n "b": "y",\n "c": "z"\n}', "ambiguous"),
        ('{a: "x,\n b: "y",\n "c": 1\n}', "ambiguous"),
        ('{"a": "Ada", NOTE "b": "wrote "notes", mostly." }', "ambiguous"),
        ('{"a": {"b": 1], "c": 2}, "d": 3}', "invalid"),
        ('{"a": [1}, 2]}', "invalid"),
        ('{"a": ["x"]}, "y"]}', "ambiguous"),
        ('{"a": [1]}, 2, 3]}', "ambiguous"),
        ('{"a": [{"b": {"c": 1, "d": 2}]}', "invalid"),
        ('{"a": ["x " " y"]}', "invalid"),
        ('{"a": [{"b": "x", "y", "z"], "c": 1}', "invalid"),
        ('{"a": (7)}', "ambiguous"),
        ('{"a": ("x")}', "ambiguous"),
        ("{mask: 0x1F}", "invalid"),
        ('{"a": some_variable}', "invalid"),
        ("{a: Issue #12 is open\n}", "invalid"),
        ('{"a": NaN}', "invalid"),
        ('{"a": 007}', "invalid"),
        ('{"a": 1, "a": true}', "ambiguous"),
        ('{"a": {"b": 1}, "a": {"b": 2}}', "ambiguous"),
        ('{"a": "\\ud800"}', "invalid"),
        ('{"a": "x"', "truncated"),
    ],
)
def test_broken_syntax_without_one(text, code):
    refuses(text, Data, code)


@pytest.mark.parametrize("reply", ['{"a": %s}', '{\n "a": %s\n}', '{"a": %s, "b": 1}', '{"a": %s\n'])
@pytest.mark.parametrize("quote", ['"', "'"])
@pytest.mark.parametrize("between", [", ", ",", " ", "\n", ",\n "])
@pytest.mark.parametrize("strings", [("woods", "banks"), ("wet ", "(dry)"), ("", "-1"), ("a.", "b", "c"), ("x=", " y")])
def test_strings_after_one_key_are_not_glued_together(reply, quote, between, strings):
    assert not try_parse(reply % between.join(f"{quote}{each}{quote}" for each in strings), Data).ok


def test_a_path_that_ends_in_a_backslash_is_not_run_into_the_next_field():
    assert field_value(Data, r'{"a": "C:\dir\", "b": "x"}') == INVALID


@pytest.mark.parametrize(
    "text",
    [
        '{"heading": "a", oops "children": [{"heading": "b"}]}',
        '{"heading" "a", "children": [{"heading": "b"}]}',
        '"heading": "a", "children": [{"heading": "b"}]}',
    ],
)
def test_the_inside_of_a_broken_object_does_not_stand_in_for_it(text):
    refuses(text, Outline, "invalid")


def test_only_the_last_brace_is_missing():
    recovers('{"response": "hi"', Chat, Chat(response="hi"), "missing_closer")
    refuses('{"response": "Click "', Chat, "truncated")
    refuses('{"full_name": "Ana"', Person, "truncated")


def test_a_tuple_may_be_the_whole_answer():
    recovers("```python\n(3, 4)\n```", tuple[int, int], (3, 4), "python_literal")
    recovers("('a', [1])", tuple[str, list[int]], ("a", [1]), "python_literal", "quote_style")
    refuses("(3, 4) or (5, 6)", tuple[int, int], "no_answer")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": ["x", "b": ["y"]}', 'expected "]" before the next key'),
        ('{"a": ["x"), "b": 1}', 'expected a comma or "]"'),
        ('{"a": [1}, "b": [2}, "c": 3}\n}}', 'expected a comma or "]"'),
        ('{"a": {"b": [1}, "c": 2', "of the wrong kind"),
        ('{"a": "x.\n"b": "y"}', "never ends"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(ParseError, match=cause) as refused:
        parse(text, Data)
    assert refused.value.code == "invalid"
