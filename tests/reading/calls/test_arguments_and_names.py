from decimal import Decimal
from typing import Any, Literal

import pytest
from pydantic import BaseModel

from atomic_schemas import ActionRequestModel, ParseError, Repair, Toolbox, ToolCall, parse, repairs_of, try_parse
from tests.reading.calls.tools import TOOLBOX, created, outcomes


def tagged(name, **arguments):
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>" for key, value in arguments.items())
    return f"<function={name}>{parameters}</function>"


@pytest.mark.parametrize(
    ("annotation", "written", "value"),
    [
        *((str, text, text) for text in ("007", "3.10", "true", "null", '{"a": 1}', '"quoted"', "  indented\n", "")),
        (int, "007", 7),
        (Decimal, "3.10", Decimal("3.10")),
        (bool, "True", True),
        (str | None, "None", None),
        (int | str, "3", 3),
        (int | str, "true", "true"),
        (list[str] | str, '["a"]', ["a"]),
        (list[str], "['a', 'b']", ["a", "b"]),
        (list[int], "<item>1</item>\n<item>2</item>", [1, 2]),
        (list[str], "<tag>007</tag><tag>b</tag>", ["007", "b"]),
        (list[str], "<b>1</b> and <b>2</b>", ["<b>1</b> and <b>2</b>"]),
        (str, "<item>1</item>", "<item>1</item>"),
        (Literal["1", "2"], "1", "1"),
        (Any, "2.5", 2.5),
        (Any, "3.10", "3.10"),
    ],
)
def test_the_schema_types_a_value_in_tags(annotation, written, value):
    def echo(given: annotation) -> Any:
        return repr(given)

    assert Toolbox([echo]).run(tagged("echo", given=written)).output == repr(value)


@pytest.mark.parametrize("number", ["007", "3.10", "1e5"])
@pytest.mark.parametrize("form", ["search(query=%s)", "call:search{query:%s}", '[TOOL_CALLS]search{"query": %s}'])
def test_a_number_keeps_its_spelling_for_text(form, number):
    text = form % number
    assert outcomes(text) == outcomes(ActionRequestModel.create(text)) == [("search", {"query": number})]


def test_a_request_that_was_changed_runs_as_it_now_is():
    [request] = ActionRequestModel.create("search(query=3.10)")
    request.arguments["query"] = "other"
    assert outcomes(request) == [("search", {"query": "other"})]


def test_with_no_schema_a_value_in_tags_is_json_if_nothing_is_lost():
    assert created(tagged("f", a=3, b=True, c="007", d='["x"]')) == [("f", {"a": 3, "b": True, "c": "007", "d": ["x"]})]


def test_a_value_may_hold_a_whole_call_in_its_own_dialect():
    content = f"Write {tagged('search', query='x')} to search."
    assert outcomes(tagged("write_file", path="a", content=content)) == [
        ("write_file", {"path": "a", "content": content})
    ]


def test_qwen_may_leave_out_a_closing_tag_before_the_next_argument():
    result = TOOLBOX.run(tagged("get_weather", city="Porto", days=3).replace("</parameter>", "", 1))
    assert (result.output, result.repairs) == ({"city": "Porto", "days": 3}, (Repair("missing_closer", ("city",)),))


@pytest.mark.parametrize("nothing", ["", "None", '""', "[]", "{}{}"])
def test_the_ways_to_give_no_arguments(nothing):
    assert outcomes(ToolCall("list_rooms", nothing)) == [("list_rooms", {})]
    assert outcomes(ToolCall("search", nothing)) == ["invalid_arguments"]


def test_only_a_key_that_says_nothing_is_unwrapped():
    def wrapped(*keys):
        arguments = {"query": "x"}
        for key in keys:
            arguments = {key: arguments}
        return outcomes(ToolCall("search", arguments))

    assert wrapped("input") == [("search", {"query": "x"})]
    assert wrapped("exclude") == wrapped("exclude", "input") == ["invalid_arguments"]


@pytest.mark.parametrize(
    "name",
    [
        "functions.search:0",
        "default_api:search",
        "web.search",
        "search<|channel|>commentary",
        "<|tool_call>call:search",
    ],
)
def test_a_namespace_or_a_token_is_removed_and_reported(name):
    result = TOOLBOX.run(ToolCall(name, '{"query": "x"}'))
    assert (result.function, result.error, [each.kind for each in result.repairs]) == ("search", None, ["tool_name"])


@pytest.mark.parametrize(
    "name", ["Search", "serch", "web_search", "search.delete", "search<|x|>list_rooms", "search or"]
)
def test_no_other_name_is_guessed(name):
    assert outcomes(ToolCall(name, '{"query": "x"}')) == ["unknown_tool"]


def test_each_result_shows_its_own_repairs():
    text = """[{"tool": "get_weather", "args": {"city": 'Porto', "days": "3"}}, {"tool": "list_rooms"}]"""
    first, second = TOOLBOX.run_all(text)
    assert first.repairs == repairs_of(first) == (Repair("quote_style"), Repair("number", ("days",)))
    assert second.repairs == ()
    assert first.model_dump().keys() == {"function", "arguments", "output", "error", "id"}


class Release(BaseModel):
    version: str
    downloads: int = 0


def test_an_answer_may_arrive_as_a_call():
    result = try_parse("Here it is.\n" + tagged("Release", version="3.10", downloads=5), Release)
    assert (result.value, [each.kind for each in result.repairs]) == (
        Release(version="3.10", downloads=5),
        ["tool_call"],
    )
    both = tagged("Release", version=1) + tagged("Release", version=2)
    assert parse(both, list[Release]) == [Release(version="1"), Release(version="2")]


def test_an_answer_beside_another_tools_call_is_in_doubt():
    reply = tagged("search", query='{"version": "1"}') + '\n{"version": "2"}'
    assert try_parse(reply, Release).error.code == "ambiguous"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (tagged("search", query='{"version": "1"}'), "no_answer"),
        (tagged("Release", version=1).removesuffix("</function>"), "truncated"),
        (tagged("Release", version=1) + '\n{"version": "2"}', "ambiguous"),
    ],
)
def test_a_call_that_is_not_plainly_the_answer_is_refused(text, code):
    with pytest.raises(ParseError) as raised:
        parse(text, Release)
    assert raised.value.code == code


@pytest.mark.parametrize(("amount", "code"), [("1.10", "3.10"), ("12345678901234567.891", "007")])
def test_a_parsed_step_keeps_the_spelling_until_it_is_changed(amount, code):
    def pay(amount: Decimal, code: str) -> str:
        """Pay."""
        return f"{amount} {code}"

    toolbox = Toolbox([pay])
    call = f'{{"function": "pay", "arguments": {{"amount": {amount}, "code": {code}}}}}'
    step = parse(f'{{"action": {{"type": "call_tools", "calls": [{call}]}}}}', toolbox.step_schema())
    assert toolbox.run(step).output == f"{amount} {code}"
    step.calls[0].arguments.update(amount=2, code="x")
    assert toolbox.run(step).output == "2 x"
