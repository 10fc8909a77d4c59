import random
import tracemalloc
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

import pytest
from hypothesis import given, strategies as st
from pydantic import AfterValidator, BaseModel, Field, HttpUrl, field_validator, model_validator

from atomic_schemas import DefinitionError, parse_many, score, try_parse


class Line(BaseModel):
    name: str
    price: Decimal
    currency: str = "EUR"


class Order(BaseModel):
    customer: str = Field(alias="Customer")
    day: date | None = None
    lines: list[Line] = []


@dataclass
class Point:
    x: float
    tags: set[str]


TEA, CAKE, JAM = ({"name": name, "price": price} for name, price in [("tea", 2), ("cake", 3), ("jam", 4)])


def counts(result):
    return {name: (each.right, each.wrong, each.missing, each.extra) for name, each in result.fields.items()}


def marks(reply, expected, target, **options):
    return counts(score([reply], [expected], target, **options))


@pytest.mark.parametrize(
    ("target", "expected", "same", "other"),
    [
        (Decimal, 12.5, '"12.50"', "12.51"),
        (float | Decimal, Decimal("0.1"), "0.1", "0.11"),
        (date, "2026-03-04", '"4 March 2026"', '"2026-04-03"'),
        (Any, 1, "1.0", "true"),
        (str, "Ada", '"Ada"', '"ada"'),
    ],
)
def test_equality_is_by_type(target, expected, same, other):
    assert marks(same, expected, target) == {"": (1, 0, 0, 0)}
    assert marks(other, expected, target) == {"": (0, 1, 0, 0)}


@pytest.mark.parametrize(
    ("first", "second", "are_same"),
    [
        ("Acme, Inc.", "ACME  inc", True),
        ("Acme", "Acne", False),
        ("1.5", "15", False),
        ("-5", "5", False),
        ("1.500", "1,500", False),
        ("9 - 5", "9–5", True),
    ],
)
def test_loose_text(first, second, are_same):
    assert score([[first]], [[second]], list[str], loose=True).exact == are_same


def test_each_field_is_counted_and_the_worst_comes_first():
    expected = [{"Customer": "Ada", "day": "2026-01-02"}, {"Customer": "Bo"}, {"Customer": "Cy"}]
    result = score([{"Customer": "Ada"}, {"Customer": "Bob", "day": "2026-01-03"}, {"Customer": "Cy"}], expected, Order)
    assert list(counts(result).items()) == [("day", (0, 0, 1, 1)), ("Customer", (2, 1, 0, 0))]
    assert (result.records, result.exact, result.refused, result.accuracy) == (3, 1, 0, 0.4)
    assert result.fields["Customer"].example == 'record 2: expected "Bo", got "Bob"'


def test_a_reply_without_an_answer_misses_every_field_and_costs_an_error_at_least():
    assert set(marks("Sorry.", {"Customer": "Ada", "lines": [TEA]}, Order).values()) == {(0, 0, 1, 0)}
    result = score(["Sorry.", "[1]"], [[], [1]], list[int])
    assert (result.exact, result.refused, result.accuracy) == (1, 1, 0.5)


def test_an_empty_extraction_scores_nothing():
    assert score(["[]"], [[TEA]], list[Line]).accuracy == 0


@pytest.mark.parametrize(
    ("got", "name", "price"),
    [
        ([JAM, TEA, CAKE], (3, 0, 0, 0), (3, 0, 0, 0)),
        ([CAKE, JAM], (2, 0, 1, 0), (2, 0, 1, 0)),
        ([TEA, TEA, CAKE, JAM], (3, 0, 0, 1), (3, 0, 0, 1)),
        ([JAM | {"price": 9}, CAKE | {"price": 8}], (2, 0, 1, 0), (0, 2, 1, 0)),
    ],
)
def test_items_are_matched_to_their_counterparts(got, name, price):
    found = marks(got, [TEA, CAKE, JAM], list[Line])
    assert (found["[].name"], found["[].price"]) == (name, price)


def test_other_containers():
    assert marks(["a", "x"], ["b", "a"], list[str]) == {"[]": (1, 0, 1, 1)}
    assert marks([2, 1], [1, 2], tuple[int, int]) == {"[]": (0, 2, 0, 0)}
    assert marks(["b", "a"], ["a", "b"], tuple[str, ...]) == {"[]": (2, 0, 0, 0)}
    assert marks({"a": 1, "b": 2, "d": 4}, {"a": 1, "b": 3, "c": 4}, dict[str, int]) == {"[]": (1, 1, 1, 1)}
    assert marks({"x": 1, "tags": ["b"]}, Point(1, {"a", "b"}), Point) == {"x": (1, 0, 0, 0), "tags[]": (1, 0, 1, 0)}
    assert marks({"a": [1]}, {"a": 1}, Any) == {"a": (0, 0, 1, 0), "a[]": (0, 0, 0, 1)}


def test_nested_items_that_swapped_their_parts_are_not_equal():
    expected, got = [[{"a": 1, "b": 1}, {"a": 2, "b": 2}]], [[{"a": 1, "b": 2}, {"a": 2, "b": 1}]]
    assert score([got], [expected], list[list[dict[str, int]]]).exact == 0
    assert score([got + expected], [expected + got], list[list[dict[str, int]]]).exact == 1


@given(st.lists(st.lists(st.dictionaries(st.sampled_from("ab"), st.integers(0, 2)), max_size=3), max_size=4), st.data())
def test_order_never_matters_and_every_value_is_counted_once(expected, data):
    target = list[list[dict[str, int]]]
    assert score([data.draw(st.permutations(expected))], [expected], target).exact == 1
    total = score([expected[1:]], [expected], target).fields.values()
    assert sum(each.right + each.missing for each in total) == sum(len(part) for item in expected for part in item)
    assert sum(each.wrong + each.extra for each in total) == 0


@pytest.mark.parametrize("bad", [{"Customer": ["a", "b"]}, {}, {"Customer": "Bo", "dai": None, "remark": "x"}, "Bo"])
def test_a_bad_expected_value_is_wrong_use(bad):
    with pytest.raises(DefinitionError, match='expected value of record "b" does not fit'):
        score({"a": "", "b": ""}, {"a": {"Customer": "Ada"}, "b": bad}, Order)


def test_results_and_instances_are_not_validated_again():
    class Price(BaseModel):
        cents: Annotated[int, AfterValidator(lambda euros: euros * 100)]

    replies = [Price(cents=2), try_parse('{"cents": 2}', Price), try_parse("No.", Price), try_parse("", Price).error]
    result = score(replies, [{"cents": 2}] * 4, Price)
    assert (result.exact, result.refused) == (2, 2)


def test_a_batch_is_paired_by_its_ids():
    results = parse_many([{"id": "b", "reply": "2"}, {"id": "a", "reply": "1"}], int, field="reply")
    assert score({each.id: each for each in results}, {"a": 1, "b": 2}, int).exact == 2


@pytest.mark.parametrize(
    ("replies", "expected", "cause"),
    [
        (["1"], [1, 2], "Record 2 has no reply"),
        (["1", "2"], [1], "Record 2 has no expected value"),
        ({"a": "1"}, {"a": 1, "b": 2}, 'Record "b" has no reply'),
        (["1"], {"a": 1}, "must be one too"),
        ("12", [1, 2], "as lists"),
    ],
)
def test_replies_that_do_not_pair_up(replies, expected, cause):
    with pytest.raises(DefinitionError, match=cause):
        score(replies, expected, int)


def compare(after, before):
    return score(after, [1] * len(after), int, against=before).against


def test_a_run_against_itself_is_no_change():
    same = compare([1, 0, "No."] * 30, [1, 0, "No."] * 30)
    assert (same.verdict, same.p_value, same.mended, same.broken, same.changes) == ("same", 1, (), (), {"": 0})


def test_the_paired_test_by_hand():
    assert (compare([1] * 5, [0] * 5).verdict, compare([1] * 5, [0] * 5).p_value) == ("same", 2 / 32)
    assert compare([1] * 6, [0] * 6).verdict == "better"
    worse = compare([0] * 9 + [1], [1] * 9 + [0])
    assert (worse.verdict, worse.p_value, worse.mended, len(worse.broken)) == ("worse", 22 / 1024, (10,), 9)
    # The binomial's own figure for 60 against 40 is 0.0569.
    assert compare([1] * 60 + [0] * 40, [0] * 60 + [1] * 40).p_value == pytest.approx(0.0569, abs=0.001)


@pytest.mark.parametrize("records", [12, 150])
def test_equal_runs_seldom_raise_an_alarm_and_unequal_ones_do(records):
    rng = random.Random(records)

    class Five(BaseModel):
        values: tuple[bool, bool, bool, bool, bool]

    def verdict(gain):
        # Records differ in difficulty, and the fields of one reply fail together.
        eases = [rng.uniform(0.2, 0.8) for _ in range(records)]
        after, before = (
            [Five(values=[rng.random() < chance for _ in range(5)]) for chance in chances]
            for chances in ([(ease + shift) * (rng.random() > 0.1) for ease in eases] for shift in (gain, 0))
        )
        return score(after, [Five(values=[True] * 5)] * records, Five, against=before).against.verdict

    trials = 400 if records < 100 else 60
    assert sum(verdict(0) != "same" for _ in range(trials)) <= 0.05 * trials + 2 * (0.05 * trials) ** 0.5
    assert sum(verdict(0.6) == "better" for _ in range(20)) >= 12


def test_memory_does_not_grow_with_the_records():
    def peak(count):
        tracemalloc.start()
        try:
            assert score((f"[{n}]" for n in range(count)), ([-n] for n in range(count)), list[int]).records == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    # Python keeps about 100 KB of freed tuples for reuse.
    assert peak(10_000) < peak(100) + 150_000


class Bill(BaseModel):
    code: str = ""
    links: list[HttpUrl] = []
    day: date | None = None
    lines: list[Line] = []
    total: Decimal = Field(ge=0)

    @field_validator("code")
    @classmethod
    def _in_capitals(cls, code):
        return code.upper()

    @model_validator(mode="after")
    def _adds_up(self):
        if self.lines and sum(line.price for line in self.lines) != self.total:
            raise ValueError("The lines do not add up")
        return self


BILL = {"code": "ab", "links": ["https://example.com"], "day": "2026-03-04", "lines": [TEA, CAKE], "total": 5}


def errors(reply, expected, target, **options):
    return {name: each for name, each in marks(reply, expected, target, **options).items() if any(each[1:])}


def test_a_refused_reply_loses_only_its_faulty_values():
    reply = BILL | {"code": "Ab", "day": "4 March 2026", "lines": [CAKE, TEA | {"price": "cheap"}], "total": "5.00"}
    assert errors(reply, BILL, Bill) == {"lines[].price": (1, 1, 0, 0)}
    result = score([reply], [BILL], Bill)
    assert (result.refused, result.exact, result.accuracy) == (1, 0, 0.9)


def test_a_broken_rule_costs_the_value_that_broke_it_or_else_one_error():
    assert errors(BILL | {"total": 6}, BILL, Bill) == {"total": (0, 1, 0, 0)}
    result = score([BILL | {"total": 6}], [BILL | {"total": 6}], Bill)
    assert result.fields[""].example == "record 1: expected a valid answer, got a refusal (invalid)"
    assert result.accuracy == 10 / 11


def test_an_expected_value_may_break_a_rule_but_a_reply_may_not():
    assert errors({"total": 5}, {"total": -5}, Bill) == {"total": (0, 1, 0, 0)}
    assert errors({"total": -5}, {"total": -5}, Bill) == {"total": (0, 1, 0, 0)}


def test_a_cut_off_reply_earns_what_came():
    assert marks('["a", "b", "c', ["a", "b", "c"], list[str]) == {"[]": (2, 0, 1, 0)}


def test_only_what_is_labelled_is_graded():
    label = {"code": "aB", "day": None, "lines": [{"name": "tea"}]}
    found = marks(BILL, label, Bill, only_labelled=True)
    assert found == {"day": (0, 0, 0, 1), "lines[].name": (1, 0, 0, 1), "code": (1, 0, 0, 0)}
    assert marks(BILL, Bill(total=5), Bill, only_labelled=True) == {"total": (1, 0, 0, 0)}
    assert score([BILL], [{"lines": []}], Bill, only_labelled=True).accuracy == 0


def test_the_default_of_a_dataclass_is_no_label():
    @dataclass
    class Size:
        width: int
        depth: int = 1

    assert marks({"width": 2, "depth": 3}, {"width": 2}, Size, only_labelled=True) == {"width": (1, 0, 0, 0)}


@pytest.mark.parametrize("label", [{"totl": 5}, {"lines": [{"name": "tea", "remark": "x"}]}, {"total": "many"}])
def test_a_partial_label_still_needs_known_keys_and_the_right_kinds(label):
    with pytest.raises(DefinitionError, match="does not fit"):
        score([BILL], [label], Bill, only_labelled=True)


def test_numbers_are_compared_by_position_unless_they_are_a_set():
    assert marks([2, 1, 3], [1, 2, 3, 4], list[int]) == {"[]": (1, 2, 1, 0)}
    assert marks([1, "x", 3], [1, 2, 3], list[int]) == {"[]": (2, 1, 0, 0)}
    assert marks([2, 3], [1, 2], set[int]) == {"[]": (1, 0, 1, 1)}


def test_a_long_list_of_similar_items_is_paired_in_linear_memory():
    def peak(count):
        expected = [{"name": f"Item {n}", "unit": "kg", "price": n} for n in range(count)]
        got = random.Random(0).sample([item | {"price": -1} for item in expected], count)
        tracemalloc.start()
        try:
            assert errors(got, expected, list[dict]) == {"[][]": (2 * count, count, 0, 0)}
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(400) < 6 * peak(100)


def test_items_that_share_only_what_all_have_are_all_paired():
    expected, got = ([{"unit": "kg", "n": sign * n} for n in range(1, 201)] for sign in (1, -1))
    assert marks(got, expected, list[dict]) == {"[][]": (200, 200, 0, 0)}
