import pickle
from datetime import datetime
from enum import Enum

import pytest
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.dataclasses import dataclass

from atomic_schemas import exactly_one_of, ordered, refers_to, required_if, sum_of, try_parse, unique_by


class Budget(BaseModel):
    low: float | None = None
    high: float | None = None
    _in_order = ordered("low", "high")


class Meeting(BaseModel):
    start: datetime = Field(alias="from")
    end: datetime = Field(alias="to")
    _in_order = ordered("start", "end", allow_equal=False)


class Target(BaseModel):
    id: int | None = None
    name: str | None = None
    everyone: bool | None = None
    _one = exactly_one_of("id", "name", "everyone")


class Status(Enum):
    APPROVED = "approved"
    REJECTED = "rejected"


def refusal(model, data):
    with pytest.raises(ValidationError) as caught:
        model.model_validate(data)
    [error] = caught.value.errors()
    return str(error["ctx"]["error"])


@pytest.mark.parametrize(("low", "high"), [(1, 2), (2, 2), (None, 2), (1, None)])
def test_ordered_accepts(low, high):
    assert Budget(low=low, high=high).model_dump() == {"low": low, "high": high}


def test_ordered_shows_both_values():
    assert refusal(Budget, {"low": 2, "high": 0}) == "high (0.0) must not be below or before low (2.0)"


def test_nan_is_never_in_order():
    assert "must not be below or before" in refusal(Budget, {"low": float("nan"), "high": 0})


def test_ordered_can_refuse_equal_values_and_speaks_of_aliases():
    message = refusal(Meeting, {"from": "2024-01-01T09:00", "to": "2024-01-01T09:00"})
    assert message == 'to ("2024-01-01T09:00:00") must be above or after from ("2024-01-01T09:00:00")'


def test_ordered_compares_instants_across_time_zones():
    meeting = Meeting.model_validate({"from": "2024-01-01T10:00+02:00", "to": "2024-01-01T09:00Z"})
    assert (meeting.end - meeting.start).seconds == 3600


def test_one_time_zone_is_a_validation_error():
    message = refusal(Meeting, {"from": "2024-01-01T09:00Z", "to": "2024-01-01T10:00"})
    assert message == "give a time zone for both from and to, or for neither"


@pytest.mark.parametrize("data", [{"id": 0}, {"everyone": False}])
def test_a_falsy_value_counts_as_given(data):
    assert Target(**data).model_dump(exclude_none=True) == data


@pytest.mark.parametrize(
    ("data", "found"), [({}, "none"), ({"id": None}, "none"), ({"id": 1, "name": "a"}, "id and name")]
)
def test_exactly_one_of_says_what_it_got(data, found):
    assert refusal(Target, data) == f"give exactly one of id, name, everyone and leave the rest null; got {found}"


@pytest.mark.parametrize("use_enum_values", [False, True])
@pytest.mark.parametrize("equals", [Status.REJECTED, "rejected"])
def test_required_if(equals, use_enum_values):
    class Review(BaseModel):
        model_config = ConfigDict(use_enum_values=use_enum_values)
        status: Status
        reason: str | None = None
        _explained = required_if("reason", when="status", equals=equals)

    assert Review(status="approved").reason is None
    assert Review(status="rejected", reason="late").reason == "late"
    assert refusal(Review, {"status": "rejected"}) == 'reason is required when status is "rejected"'


@pytest.mark.parametrize(
    "rule", [ordered("low", "hihg"), exactly_one_of("low", "hihg"), required_if("low", when="hihg", equals=1)]
)
def test_an_unknown_field_fails_when_the_class_is_defined(rule):
    with pytest.raises(TypeError, match="'hihg', which is not a field of Broken; its fields are: low, high"):

        class Broken(Budget):
            _typo = rule


def test_a_repeated_field_fails_at_once():
    with pytest.raises(TypeError, match="names a field twice"):
        ordered("low", "low")


def test_a_subclass_inherits_rules_and_adds_its_own():
    class Capped(Budget):
        cap: float
        _capped = ordered("high", "cap")

    assert refusal(Capped, {"low": 2, "high": 1, "cap": 5}).startswith("high")
    assert refusal(Capped, {"low": 1, "high": 9, "cap": 5}).startswith("cap")


def test_a_subclass_replaces_a_rule_by_its_attribute_name():
    class Reversed(Budget):
        _in_order = ordered("high", "low")

    assert Reversed(low=2, high=1).low == 2
    assert refusal(Budget, {"low": 2, "high": 1}).startswith("high")


def test_a_rule_allows_forward_references():
    class Node(BaseModel):
        leaf: int | None = None
        child: "Node | None" = None
        _one = exactly_one_of("leaf", "child")

    assert refusal(Node, {"child": {}}).endswith("got none")


def test_a_rule_works_in_a_run_time_model():
    model = create_model("Span", a=int, b=int, __validators__={"_in_order": ordered("a", "b")})
    assert refusal(model, {"a": 2, "b": 1}) == "b (1) must not be below or before a (2)"


def test_a_rule_works_in_a_pydantic_dataclass():
    @dataclass
    class Span:
        a: int
        b: int
        _in_order = ordered("a", "b")

    with pytest.raises(ValidationError, match="must not be below or before"):
        Span(2, 1)


def test_a_rule_leaves_no_trace_on_instances():
    budget = Budget(low=1, high=2)
    assert pickle.loads(pickle.dumps(budget)) == budget
    assert pickle.loads(pickle.dumps(Budget)) is Budget
    assert budget.__pydantic_private__ is None


def test_blank_text_is_missing_in_every_rule():
    class Form(BaseModel):
        kind: str = "other"
        reason: str = "Why"
        email: str = "a"
        phone: str = " "
        tags: list[dict[str, str]] = [{"id": ""}, {"id": ""}, {"id": "a", "parent": " "}]
        _explained = required_if("reason", when="kind", equals="other")
        _one = exactly_one_of("email", "phone")
        _sorted = ordered("email", "phone")
        _unique = unique_by("tags", "id")
        _known = refers_to("tags.parent", "tags.id")

    Form()
    with pytest.raises(ValidationError, match="reason is required"):
        Form(reason=" ")


@pytest.mark.parametrize(
    ("parts", "total", "adds_up"),
    [
        ([0.001, 0.002], 0.003, True),
        ([0.001, 0.002], 0.007, False),
        ([0.001, 0.002], 0, False),
        ([3.333, 6.666], 10, True),
        ([0.1, 0.2], 0.1 + 0.2, True),
        ([0.1 + 0.2, -0.3], 0, True),
    ],
)
def test_the_default_tolerance_allows_rounding_and_swallows_no_small_number(parts, total, adds_up):
    class Bill(BaseModel):
        parts: list[float]
        total: float
        _adds_up = sum_of("parts", equals="total")

    assert try_parse({"parts": parts, "total": total}, Bill).ok is adds_up
