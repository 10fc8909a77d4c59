"""The dialects that the manual shows or names, and an example of every other."""

import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from atomic_schemas import parse
from atomic_schemas.reading.calls.dialects import DIALECTS
from atomic_schemas.reading.calls.objects import ID_KEYS, LIST_KEYS, NAME_KEYS
from atomic_schemas.reading.calls.reader import read_calls
from tests.reading.calls.tools import TOOLBOX, created, outcomes

PAGE = (Path(__file__).parents[3] / "references" / "tools.md").read_text(encoding="utf-8")
ROWS = [row[2:-2].split(" | ") for row in PAGE.split("| Dialect | Example |")[1].split("\n\n")[0].split("\n")[2:]]
NOT_SHOWN = {
    "Qwen3-Coder": "<tool_call><function=get_weather><parameter=city>\nPorto\n</parameter></function></tool_call>",
    "Anthropic, with elements": (
        "<invoke><tool_name>get_weather</tool_name><parameters><city>Porto</city></parameters></invoke>"
    ),
    "DeepSeek's DSML": (
        '<｜DSML｜invoke name="get_weather"><｜DSML｜parameter name="city" string="true">'
        "Porto</｜DSML｜parameter></｜DSML｜invoke>"
    ),
    "GLM": "<tool_call>get_weather<arg_key>city</arg_key><arg_value>Porto</arg_value></tool_call>",
    "GLM, without its first token": "get_weather<arg_key>city</arg_key><arg_value>Porto</arg_value></tool_call>",
    "Mistral's list": '[TOOL_CALLS][{"name": "get_weather", "arguments": {"city": "Porto"}}]',
    "Llama's tag": '<function=get_weather>{"city": "Porto"}</function>',
    "Llama's JSON": '<|python_tag|>{"name": "get_weather", "parameters": {"city": "Porto"}}<|eom_id|>',
    "Kimi": (
        '<|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>{"city": "Porto"}<|tool_call_end|>'
    ),
    "DeepSeek V3": (
        '<｜tool▁call▁begin｜>function<｜tool▁sep｜>get_weather\n```json\n{"city": "Porto"}\n```<｜tool▁call▁end｜>'
    ),
    "DeepSeek V3.1": '<｜tool▁call▁begin｜>get_weather<｜tool▁sep｜>{"city": "Porto"}<｜tool▁call▁end｜>',
    "Harmony": '<|channel|>commentary to=functions.get_weather<|message|>{"city": "Porto"}<|call|>',
    "Gemma 4": '<|tool_call>call:get_weather{city:<|"|>Porto<|"|>}<tool_call|>',
    "Gemma, without its tokens": "call:get_weather{city:Porto}",
    "FunctionGemma": "<start_function_call>call:get_weather{city:<escape>Porto<escape>}<end_function_call>",
    "Qwen-Agent": '✿FUNCTION✿: get_weather\n✿ARGS✿: {"city": "Porto"}',
    "ReAct": 'Action: get_weather\nAction Input: {"city": "Porto"}',
    "Labelled lines": 'Tool: get_weather\nArguments: {"city": "Porto"}',
    "Python for Markdown, in quotes": "[\"get\\_weather(city='Porto')\"]",
    "Python in a block": '```tool_code\nprint(default_api.get_weather(city="Porto"))\n```',
    "An offered tool's name as a tag": "<get_weather><city>Porto</city></get_weather>",
    "An offered tool's name before JSON": 'get_weather\n{"city": "Porto"}',
    "An offered tool's name, with JSON in parentheses": 'get_weather({"city": "Porto"})',
    "An offered tool's name as a key": '{"get_weather": {"city": "Porto"}}',
}
EXAMPLES = {name: cell.strip("`") for name, cell in ROWS} | NOT_SHOWN
CALL = ("get_weather", {"city": "Porto"})


class Place(BaseModel):
    city: str


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_read(name):
    assert outcomes(EXAMPLES[name]) == [CALL]
    if "offered" not in name:
        assert created(EXAMPLES[name]) == [CALL]
    if "Python" not in name and not EXAMPLES[name].startswith("get_weather"):
        assert parse(EXAMPLES[name], Place) == Place(city="Porto")


def test_each_dialect_has_an_example():
    shown = {call.dialect for example in EXAMPLES.values() for call in read_calls(example, TOOLBOX._offered)}
    assert shown - {""} == {dialect.name for dialect in DIALECTS}


def test_each_family_that_the_page_names_has_an_example():
    families = re.search(r"The dialects of (.*?) are read", PAGE, re.DOTALL)[1]
    for family in re.split(r",\s|\sand\s", families):
        assert any(name.startswith(family) for name in EXAMPLES), family


@pytest.mark.parametrize("key", NAME_KEYS)
def test_each_key_for_a_name(key):
    assert created({key: "get_weather", "arguments": {"city": "Porto"}}) == [CALL]


@pytest.mark.parametrize("key", ID_KEYS)
def test_each_key_for_an_id(key):
    assert [call.id for call in read_calls({"name": "get_weather", key: "c1"})] == ["c1"]


@pytest.mark.parametrize("key", LIST_KEYS)
def test_each_key_for_several_calls(key):
    assert created({key: [{"name": "get_weather", "arguments": {"city": "Porto"}}] * 2}) == [CALL, CALL]
