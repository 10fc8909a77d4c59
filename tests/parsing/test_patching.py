"""``ask`` asks only for what was wrong."""

import json
from decimal import Decimal
from typing import Any

import pytest
from pydantic import BaseModel, Field, model_validator

from atomic_schemas import ParseError, ask


class Row(BaseModel):
    name: str
    count: int = Field(ge=0)
    price: Decimal | None = None


class Stock(BaseModel):
    rows: list[Row]
    total: int

    @model_validator(mode="after")
    def _adds_up(self):
        # Not an assert, to whose message pytest would add an address that differs between two readings.
        if sum(row.count for row in self.rows) != self.total:
            raise ValueError("The counts do not add up")
        return self


def stock(changes=None, *, length=40, total=None):
    rows = [{"name": f"Part {n}", "count": 1} | (changes or {}).get(n, {}) for n in range(length)]
    return json.dumps({"rows": rows, "total": total or length})


def patch(*operations):
    return json.dumps({"patch": [dict(zip(("op", "path", "value"), each, strict=False)) for each in operations]})


def asked(*replies, target=Stock, **options):
    """Return the answer, and whether each later request was for a patch."""
    answer, messages = conversation(*replies, target=target, **options)
    return answer.value, ["JSON Patch" in each["content"] for each in messages[3::2]]


def conversation(*replies, target=Stock, **options):
    sent = []
    answer = ask(lambda messages: sent.append(messages) or replies[len(sent) - 1], "Count.", target, **options)
    return answer, sent[-1]


GOOD = Stock.model_validate_json(stock())
ONE_BAD = stock({7: {"count": -1}})
MEND = ("replace", "/rows/7/count", 1)


def test_the_request_names_the_place_in_the_repaired_answer():
    answer, messages = conversation(f'{{"result": {ONE_BAD}}}', f"Here it is: {patch(MEND)}")
    assert (answer.value, answer.requests) == (GOOD, 2)
    assert json.loads(messages[2]["content"]) == json.loads(ONE_BAD)
    assert "- /rows/7/count: Input should be greater than or equal to 0" in messages[3]["content"]
    assert {"unwrapped", "surrounding_text"} <= {repair.kind for repair in answer.repairs}


@pytest.mark.parametrize("reply", [stock(), json.dumps(json.loads(patch(MEND))["patch"])], ids=["whole", "bare list"])
def test_other_replies_to_it_are_taken(reply):
    assert asked(ONE_BAD, reply) == (GOOD, [True])


@pytest.mark.parametrize(
    "useless",
    [
        patch(MEND, ("replace", "/rows/8/name", "Other")),
        patch(("replace", "/rows/7", {"name": "Other", "count": 1})),
        patch(("replace", "/rows/7/count", -2)),
        patch(("mend", "/rows/7/count", 1)),
        patch(("replace", "rows.7.count", 1)),
        patch(("replace", 7, 1)),
        patch(("replace", "/rows/7/count")),
        patch(),
        patch(MEND)[:-2] + ", ",
        '{"patch": [{"op": "move", "from": "/rows/8/count", "path": "/rows/7/count"}]}',
        '{"patch": "none"}',
        '{"patch": ""}',
        '{"patch": null}',
        "I cannot.",
        ONE_BAD,
    ],
    ids=lambda reply: reply[:70],
)
def test_after_a_useless_patch_the_whole_is_asked_for(useless):
    assert asked(ONE_BAD, useless, stock()) == (GOOD, [True, False])


def test_the_last_error_is_about_the_answer_and_not_the_patch():
    with pytest.raises(ParseError) as caught:
        asked(ONE_BAD, patch(), max_retries=1)
    assert caught.value.data == json.loads(ONE_BAD)


def test_the_result_is_validated_whole_and_a_rule_opens_its_object():
    replies = ONE_BAD, patch(("replace", "/rows/7/count", 3)), patch(("replace", "/total", 42))
    value, requests = asked(*replies)
    assert (value.total, requests) == (42, [True, True])


@pytest.mark.parametrize(
    "first",
    [
        stock({1: {"count": -1}}, length=3),
        stock({n: {"count": -1} for n in range(20)}),
        ONE_BAD[:-30],
        stock().replace('"total"', '"total": 3, "total"'),
    ],
    ids=["short", "mostly wrong", "cut off", "a key twice"],
)
def test_otherwise_the_whole_is_asked_for(first):
    assert asked(first, stock()) == (GOOD, [False])


def test_a_patch_lets_no_forbidden_repair_through():
    assert asked(stock({7: {"count": -1}, 8: {"count": "1"}}), stock(), mode="exact") == (GOOD, [False])
    assert asked(ONE_BAD, f"Sure: {patch(MEND)}", stock(), mode="exact") == (GOOD, [True, False])


def test_a_removal_cannot_shift_a_good_item_into_a_faulty_place():
    items = json.dumps([*range(3), "x", 4, "y", *range(6, 200)])
    first, second = ("remove", "/3"), ("remove", "/5")
    assert asked(items, patch(second, first), target=list[int])[0][:5] == [0, 1, 2, 4, 6]
    assert asked(items, patch(first, second, ("remove", "/4")), "[]", target=list[int]) == ([], [True, False])


def test_a_key_that_may_mean_a_field_opens_its_object():
    move = '{"patch": [{"op": "move", "from": "/rows/7/cost", "path": "/rows/7/price"}]}'
    assert asked(stock({7: {"cost": 2}}), move)[0].rows[7].price == 2


def test_a_decimal_keeps_its_digits():
    mend = '{"patch": [{"op": "replace", "path": "/rows/7/price", "value": 0.12345678901234567890}]}'
    assert str(asked(stock({7: {"price": "low"}}), mend)[0].rows[7].price) == "0.12345678901234567890"


def test_a_repaired_number_is_not_read_again_in_the_locale():
    assert asked(stock({7: {"count": -1}, 8: {"price": "1,500"}}), stock(), locale="de_DE") == (GOOD, [False])


def test_keys_are_escaped_and_a_faulty_patch_is_no_answer_for_an_open_target():
    first = json.dumps({"a/b": 1} | {f"key {n}": [] for n in range(60)})
    target = dict[str, list[Any]]
    answer, messages = conversation(first.replace("1,", "null,", 1), patch(("x", "/y")), '{"a": []}', target=target)
    assert "- /a~1b: " in messages[3]["content"]
    assert answer.value == {"a": []}
