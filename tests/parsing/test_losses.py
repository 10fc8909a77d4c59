"""What looks like something that the schema wants is not dropped, and damaged text is not passed on."""

import json
from typing import Annotated, Any

import pytest
from pydantic import AfterValidator, BaseModel, create_model

from atomic_schemas import parse, try_parse
from tests.corpus.field_schemas import Verdict
from tests.parsing.table import refuses


class Line(BaseModel):
    sku: str
    qty: int


class Order(BaseModel):
    lines: list[Line]
    tags: list[str] = []


A, B = {"sku": "A", "qty": 1}, {"sku": "B", "qty": 2}


@pytest.mark.parametrize(
    ("beside", "is_dropped"),
    [
        ({"item": B}, False),
        ({"second": [B]}, False),
        ({"1": B}, False),
        ({"second": json.dumps(B)}, False),
        ({"second": "{sic}"}, True),
        (B, False),
        ({"tags_2": ["b"]}, False),
        ({"more_tags": ["b"]}, False),
        ({"tag": "b"}, False),
        ({"item": "b"}, False),
        ({"tags": [], "key_tags": ["b"]}, False),
        ({"extra": {"sku": "B"}}, False),
        ({"values": ["b"]}, False),
        ({"then add the flour": "and stir"}, False),
        ({"extra": {"item": B}}, False),
        ({"sku_2": "B", "qty_2": 2}, False),
        ({"corrected_tags": ["b"]}, False),
        ({"corrected_tags": ["a"]}, True),
        ({"sku_2": "B"}, False),
        ({"extra": {"mood": "calm"}}, True),
        ({"tags": [], "results": [{"year": 2003}]}, False),
        ({"cheapest": A}, True),
        ({"tag": "a"}, True),
        ({"sku": "B"}, False),
        ({"items": 1}, True),
        ({"tag_count": 1}, True),
        ({"customer": {"name": "Ada", "qty": 1}}, True),
        ({"keywords": ["b"]}, False),
        ({"years": [2003]}, True),
        ({"备注": "b"}, True),
    ],
)
def test_items_that_fell_out_of_their_list(beside, is_dropped):
    assert try_parse({"lines": [A], "tags": ["a"]} | beside, Order).ok is is_dropped


@pytest.mark.parametrize(
    ("beside", "is_dropped"),
    [
        ({"status": "ok", "request_id": "7", "error": None}, True),
        ({"count": 2, "has_more": False}, True),
        ({"explanation": "Both are in stock."}, True),
        ({"status": "draft"}, False),
        ({"code": 404}, False),
        ({"total": 40}, False),
        ({"has_more": True}, False),
        ({"next_page": 2}, False),
        ({"unit": "dozen"}, False),
        ({"valid": False}, False),
        ({"answer": "none of these"}, False),
    ],
)
def test_the_siblings_of_a_wrapper(beside, is_dropped):
    reply = {"data": [A, B]} | beside
    assert try_parse(reply, list[Line]).ok is is_dropped


def test_items_that_fell_out_of_a_nested_object():
    Sale = create_model("Sale", order=Order)
    assert not try_parse({"order": {"lines": [A]}, "item": B}, Sale).ok
    assert try_parse({"order": {"lines": [A]}, "cheapest": A}, Sale).ok


def test_an_item_inside_the_one_before_it():
    assert not try_parse({"lines": [A | {"line": B}]}, Order).ok
    assert try_parse({"lines": [A | {"maker": {"name": "Ada"}}]}, Order).ok


def test_a_field_inside_the_last_item():
    tags = {"tags": ["b"]}
    assert not try_parse({"lines": [A, B | tags]}, Order).ok
    assert try_parse({"lines": [A, B | tags], "tags": []}, Order).ok


def test_an_input_that_is_repeated_is_not_the_answer():
    assert not try_parse({"input": A, "reasoning": "This cannot be right."}, Line).ok


class Named(BaseModel):
    name: str


@pytest.mark.parametrize("key", ["properties", "params"])
def test_an_inner_value_does_not_replace_an_outer_one(key):
    refuses(json.dumps({"name": "Acme", key: {"name": "HQ"}}), Named, "ambiguous")


@pytest.mark.parametrize(
    ("members", "is_read"),
    [
        ({"passed": False}, False),
        ({"error": "timeout"}, False),
        ({"invalid": True}, False),
        ({"is_valid": None}, False),
        ({"confidence": 0.9}, True),
        ({"is_valid": False, "passed": False}, True),
    ],
)
def test_a_reason_alone_does_not_leave_a_verdict_to_its_default(members, is_read):
    assert try_parse({"reason": "It is spam."} | members, Verdict).ok is is_read


def test_feedback_on_a_key_in_doubt():
    feedback = try_parse({"lines": [], "key_tags": ["b"]}, Order).error.feedback()
    assert 'if it means "tags", use that key, and otherwise remove it' in feedback


class Note(BaseModel):
    content: str
    folder: str = "inbox"


DAMAGED = [
    "Pay rent</content>",
    "Pay rent. </content>",
    'Say "hi"</arg_value>',
    "Pay rent</content>\n<folder>bills</folder>",
    'Pay rent\n<parameter name="folder">bills',
    "Pay rent\n</parameter>\n<parameter=folder>\nbills",
    "Pay rent</｜DSML｜parameter>",
    "Pay rent<|im_end|>",
    "Pay rent <|eot_id|>",
    "Pay rent<|im_end|>\n<|im_start|>user\nThanks",
    "Pay rent<｜tool▁call▁end｜>",
    "Pay rent<end_of_turn>",
    "Pay rent<turn|>",
    "<|begin_of_box|>Pay rent<|end_of_box|>",
    "Pay rent</s>",
    "Pay rent</think>",
    "Pay rent<|tool_call_end|> Done",
    'Pay rent<tool_call>{"name": "f"',
    "<arg_value>Pay rent",
    "<arg_value>Pay rent</arg_value>",
    'Pay rent\n<parameter name="folder">bills</parameter>',
    "<|channel|>final<|message|>Pay rent",
    "Pay rent[TOOL_CALLS]",
    "Pay rent[TOOL_CALLS]save[ARGS]{}",
    '<|"|>Pay rent<|"|>',
    'Pay rent<|"|>,folder:bills',
    "caf\x00e9",
    "\x00c9cole",
    "d\x00\x00j\x00\x00 vu",
]
MEANT = [
    "<content>Pay rent</content>",
    "<p>Pay <s>rent</s></p>",
    "rent</b> now</p>",
    "The stop token is <|im_end|>",
    "GLM closes a value with </arg_value>",
    "Never print `</invoke>` or `<|im_end|>`",
    'stop = ["<|im_end|>"]',
    "<|im_start|>user\nHi<|im_end|>",
    "<|im_end|>",
    "<arg_value> opens a value",
    "echo <tool_call> </think> done",
    "[TOOL_CALLS]save[ARGS]{}",
    "<|channel|> names the channel",
    "Gemma ends a turn with <turn|>",
    "<|begin_of_box|> marks the answer",
    "Mistral starts a call with [TOOL_CALLS]",
    "A value is written as <arg_value>5</arg_value>",
    '<parameter name="depth">3</parameter>',
    "<b>x</b></answer>",
    '<job><parameter name="folder">3</parameter></job>',
    'x = {"a": "b", "folder": "c"}',
    'Keys such as "content", "folder": both are text',
    "\x1b[31mred",
    "a.txt\x00/b.txt\x00",
]


@pytest.mark.parametrize("target", [Note, dict[str, Any]])
@pytest.mark.parametrize("text", DAMAGED + MEANT)
def test_text_that_has_swallowed_markup(text, target):
    reply = {"content": text, "folder": "a"}
    for form in (reply, json.dumps(reply), json.dumps(reply, ensure_ascii=False)):
        assert try_parse(form, target).ok is (text in MEANT)


@pytest.mark.parametrize("is_ascii", [True, False])
@pytest.mark.parametrize(
    "tail", ['", "folder": "a', "', 'folder': 'a", '",\n  "folder": "a', "”, “folder”: “a", "', folder='a"]
)
def test_text_that_has_swallowed_the_next_argument(tail, is_ascii):
    refuses(json.dumps({"content": "Ada's rent" + tail}, ensure_ascii=is_ascii), Note, "invalid")
    quotation = f"Write {tail[0].replace('”', '“')}rent{tail}"
    assert parse(json.dumps({"content": quotation}, ensure_ascii=is_ascii), Note).content == quotation


def test_a_validator_may_mend_the_damage():
    cleaned = Annotated[str, AfterValidator(lambda text: text.removesuffix("</arg_value>"))]
    assert parse('["Pay rent</arg_value>"]', list[cleaned]) == ["Pay rent"]
    assert not try_parse('["Pay rent</invoke>"]', list[cleaned]).ok


def test_salvage_drops_damaged_text():
    assert parse('["a", "b</invoke>"]', list[str], mode="salvage") == ["a"]
