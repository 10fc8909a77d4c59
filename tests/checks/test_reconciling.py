from decimal import Decimal
from typing import Annotated, Literal

import pytest
from hypothesis import given, strategies as st
from pydantic import AfterValidator, BaseModel, Field, model_validator

from atomic_schemas import DefinitionError, ParseError, reconcile, try_parse


class Line(BaseModel):
    name: str
    price: Decimal = Field(gt=0)
    unit: str = "each"


class Order(BaseModel):
    customer: str = Field(alias="Customer")
    note: str | None = None
    lines: list[Line] = []


def order(*lines, customer="Ada", **more):
    return {"Customer": customer, "lines": [{"name": name, "price": price} for name, price in lines]} | more


def lines_of(result):
    return [(line.name, line.price) for line in result.value.lines]


def test_each_value_goes_by_majority_although_no_reply_is_all_right():
    replies = [
        order(("tea", 2), ("jam", 9)),
        order(("jam", 4), ("tea", 7)),
        order(("tea", "2.0"), ("jam", 4), customer="Bo"),
    ]
    result = reconcile(replies, Order)
    assert (result.value.customer, lines_of(result), result.voters) == ("Ada", [("tea", 2), ("jam", 4)], 3)
    assert result.disputed == {
        ("Customer",): ("Ada", "Ada", "Bo"),
        ("lines", 0, "price"): (2, 7, 2),
        ("lines", 1, "price"): (9, 4, 4),
    }


def test_a_tie_is_disputed_and_goes_to_the_earlier_reply():
    result = reconcile([order(), order(customer="Bo", note="rush")], Order)
    assert (result.value.customer, result.value.note) == ("Ada", None)
    assert result.disputed == {("Customer",): ("Ada", "Bo"), ("note",): (None, "rush")}


def test_a_default_that_is_written_out_is_no_dispute():
    spelled = {"Customer": "Ada", "note": None, "lines": [{"name": "tea", "price": 2, "unit": "each"}]}
    assert reconcile([order(("tea", 2)), spelled], Order).disputed == {}


def test_an_item_needs_a_majority_and_keeps_its_place():
    result = reconcile([["a", "x", "c"], ["a", "b", "c"], ["a", "b", "c"]], list[str])
    assert result.value == ["a", "b", "c"]
    assert result.disputed == {(1,): (None, "b", "b"), (3,): ("x", None, None)}


def test_no_list_is_a_vote_against_its_items():
    assert reconcile([["a"], [], "null"], list[str] | None).value == []


def test_numbers_keep_their_positions():
    assert reconcile([[1, 2, 5], [1, 3, 5], [1], [1]], list[int]).value == [1]
    assert reconcile([[1, None, 3], [1, None, 4], [2, 2, 4]], list[int | None]).value == [1, None, 4]


def test_a_refused_reply_votes_with_its_valid_values():
    refused = order(("tea", -2), customer="Bo")
    result = reconcile([order(("tea", 3)), refused, try_parse(refused, Order), "No idea."], Order)
    assert (result.value.customer, lines_of(result), result.voters) == ("Bo", [("tea", 3)], 3)
    assert result.disputed["lines", 0, "price"] == (3, -2, -2)


def test_refused_replies_mend_each_other():
    result = reconcile([{"name": "tea"}, {"name": "tea", "price": "cheap"}, {"price": 2}], Line)
    assert result.value == Line(name="tea", price=2)


def test_a_value_that_no_reply_has_right_is_refused_though_pydantic_would_take_it():
    with pytest.raises(ParseError) as caught:
        reconcile([order(("jam", 4), ("tea", "1,234")), order(("tea", "1,234"), ("jam", 4))], Order)
    assert [problem.path for problem in caught.value.problems] == [("lines", 1, "price")]
    assert caught.value.data["lines"][0]["name"] == "jam"


def test_a_number_with_a_key_for_its_scale_has_no_vote():
    scaled = {"name": "ship", "price": 5, "unit": "each", "price_scale": "million"}
    assert reconcile([scaled, scaled, {"name": "ship", "price": 5_000_000}], Line).value.price == 5_000_000


def test_a_cut_off_reply_has_no_vote():
    assert reconcile(['["a", ', '["a", ', '["a", "b"]'], list[str]).value == ["a", "b"]
    with pytest.raises(ParseError, match="cut off"):
        reconcile(['["a", '], list[str])


def test_the_winners_must_keep_the_rules_together():
    class Span(BaseModel):
        start: int
        end: int

        @model_validator(mode="after")
        def _in_order(self):
            assert self.start < self.end, "It ends before it starts"
            return self

    def spans(*pairs):
        return [{"start": start, "end": end} for start, end in pairs]

    assert reconcile(spans((9, 4), (1, 4), (1, 0)), Span).value == Span(start=1, end=4)
    with pytest.raises(ParseError, match="ends before"):
        reconcile(spans((5, 6), (5, 7), (1, 2), (0, 2)), Span)


def test_the_members_of_a_union_are_not_mixed():
    class Cat(BaseModel):
        kind: Literal["cat"]
        age: int

    class Dog(BaseModel):
        kind: Literal["dog"]
        age: int

    replies = [{"kind": "dog", "age": 2}, {"kind": "cat", "age": 1}, {"kind": "cat", "age": 2}]
    result = reconcile(replies, Cat | Dog)
    assert (result.value, set(result.disputed)) == (Cat(kind="cat", age=1), {(), ("age",)})


def test_a_key_that_only_a_validator_reads_is_kept():
    class Note(BaseModel):
        text: str = ""

        @model_validator(mode="before")
        @classmethod
        def _take_body(cls, data):
            return {"text": data["body"]} if "body" in data else data

    assert reconcile([{"body": "hi"}] * 2, Note).value.text == "hi"


def test_a_value_is_read_and_changed_only_once():
    class Price(BaseModel):
        cents: Annotated[Decimal, AfterValidator(lambda euros: euros * 100)]

    assert reconcile(['{"cents": "1,500"}'] * 2, Price, locale="de_DE").value.cents == 150
    with pytest.raises(DefinitionError, match="again"):
        reconcile([Price(cents=2)], Price)


@pytest.mark.parametrize("replies", [[], "[1]"])
def test_the_replies_are_a_list(replies):
    with pytest.raises(DefinitionError, match="at least one"):
        reconcile(replies, list[int])


VALUES = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from("xy"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_two_equal_replies_outvote_any_third(value, other):
    result = reconcile([{"v": value}, {"v": other}, {"v": value}], dict)
    assert result.value == {"v": value}


def test_a_reply_that_leaves_a_set_at_its_default_votes_against_its_items():
    class Post(BaseModel):
        tags: set[str] = set()

    assert reconcile(["{}", '{"tags": ["a", "b"]}', '{"tags": ["b"]}'], Post).value.tags == {"b"}
