"""What `diff` says of each kind of change."""

import typing
from typing import Annotated, Literal

import pytest
import typing_extensions
from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, create_model, model_validator

from atomic_schemas import Email, NonBlankText, ordered
from atomic_schemas.checks.compatibility.evolution.changes import changes_between
from atomic_schemas.checks.compatibility.evolution.document import Restored, read_snapshot, write_snapshot
from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot


def order(extra="ignore", name="Order", **fields):
    return create_model(name, __config__=ConfigDict(extra=extra), **fields)


def limited(base, **limits):
    return Annotated[base, Field(**limits)]


def changes(old, new):
    snapshots = (Restored(read_snapshot(write_snapshot(take_snapshot({"Order": each})))) for each in (old, new))
    return changes_between(*snapshots)


def summary(old, new):
    return [(each.field, each.description, each.writers.verdict, each.readers.verdict) for each in changes(old, new)]


def checked(is_fussy):
    def check(size):
        assert size > 0
        return size

    lenient = check

    def check(size):
        assert size > 1
        return size

    return Annotated[int, AfterValidator(check if is_fussy else lenient)]


def pets(*tags):
    cat, *others = (order(name=tag.title(), kind=(Literal[tag], tag)) for tag in tags)
    for other in others:
        cat |= other
    return limited(cat, discriminator="kind")


SAFE, BREAKING, UNKNOWN = "safe", "breaking", "unknown"
FIELD_CHANGES = [
    (int, float, "type was int, now float", SAFE, BREAKING),
    (int | None, int, "type was int | None, now int", BREAKING, SAFE),
    (int, str, "type was int, now str", BREAKING, BREAKING),
    (limited(int, le=5), limited(int, le=9), "type was int (<= 5), now int (<= 9)", SAFE, BREAKING),
    (list[str], list[limited(str, min_length=1)], "type was str, now str (length >= 1)", BREAKING, SAFE),
    (Literal["a", "b"], Literal["b", "c"], 'choice "c" added; choice "a" removed', BREAKING, BREAKING),
    (
        limited(str, pattern="a"),
        limited(str, pattern="b"),
        "type was str (pattern a), now str (pattern b)",
        UNKNOWN,
        UNKNOWN,
    ),
    (int, limited(int, strict=True), "type was int, now int (strict)", UNKNOWN, SAFE),
    ((int, 1), int, "now required", BREAKING, SAFE),
    (int, (int, 1), "now optional", SAFE, SAFE),
    ((Email, "a@b.org"), Email, "now required", BREAKING, SAFE),
    ((int, 1), (int, 2), "default was 1, now 2", SAFE, SAFE),
    ((int, 1), (int, None), "default was 1, now null", SAFE, BREAKING),
    (int, limited(int, alias="b"), "read from b, was a; written to b, was a", BREAKING, BREAKING),
    (int, limited(int, validation_alias=AliasChoices("a", "b")), "read from a, b, was a", SAFE, SAFE),
    (int, checked(False), "validator check added", UNKNOWN, SAFE),
    (checked(False), int, "validator check removed", SAFE, UNKNOWN),
    (checked(False), checked(True), "validator check changed", UNKNOWN, UNKNOWN),
    (
        limited(NonBlankText, max_length=5),
        NonBlankText,
        "type was str (length >= 1, length <= 5), now str (length >= 1)",
        SAFE,
        BREAKING,
    ),
    (pets("cat", "dog"), pets("cat", "dog", "eel"), "type was Cat | Dog, now Cat | Dog | Eel", SAFE, BREAKING),
    (order(name="Item", b=int), order(name="Line", b=int), "type was Item, now Line", SAFE, SAFE),
]


@pytest.mark.parametrize(("old", "new", "description", "writers", "readers"), FIELD_CHANGES)
def test_a_changed_field(old, new, description, writers, readers):
    assert summary(order(a=old), order(a=new)) == [("a", description, writers, readers)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (order(), order(a=int), [("a", BREAKING, SAFE)]),
        (order(), order(a=(int, 0)), [("a", SAFE, SAFE)]),
        (order("forbid"), order("forbid", a=(int, 0)), [("a", SAFE, BREAKING)]),
        (order("allow"), order("allow", a=(int, 0)), [("a", BREAKING, SAFE)]),
        (order(a=int), order(), [("a", SAFE, BREAKING)]),
        (order(a=(int, 0)), order(b=(int, 0)), [("a", BREAKING, SAFE), ("b", SAFE, BREAKING)]),
        (order(a=int), order(b=limited(int, alias="a")), [("a", SAFE, SAFE), ("b", SAFE, SAFE)]),
        (order(a=int), order("forbid", a=int), [(None, BREAKING, SAFE)]),
        (order("forbid", a=int), order("allow", a=int), [(None, SAFE, BREAKING)]),
        (order(a=int, b=Literal[1, 2]), order(b=Literal[2, 1], a=limited(int, description="Reworded")), []),
    ],
)
def test_fields_that_come_and_go(old, new, expected):
    assert [(field, *verdicts) for field, _, *verdicts in summary(old, new)] == expected


@pytest.mark.parametrize(
    ("old", "new", "writers"),
    [
        ({"a": ["a", "b"]}, {"a": ["a"]}, BREAKING),
        ({"a": ["a", "b"]}, {"a": ["a", "c"]}, BREAKING),
        ({"a": ["a", "b"]}, {"c": ["a"]}, BREAKING),
        ({"a": ["a", "b"]}, {"a": ["c", "b", "a"]}, SAFE),
    ],
)
def test_an_optional_field_that_loses_an_alias(old, new, writers):
    def aliased(fields):
        aliases = {name: AliasChoices(*keys) for name, keys in fields.items()}
        return order(**{name: (int, Field(0, validation_alias=alias)) for name, alias in aliases.items()})

    assert changes(aliased(old), aliased(new))[0].writers.verdict == writers


@pytest.mark.parametrize(("mode", "verdict"), [("smart", SAFE), ("left_to_right", UNKNOWN)])
def test_the_order_of_a_union(mode, verdict):
    [change] = changes(*(order(a=(kind, Field(union_mode=mode))) for kind in (int | str, str | int)))
    assert change.writers.verdict == verdict


def test_a_shared_record_is_reported_once():
    old, new = (order(name="Item", size=kind) for kind in (int, float))
    (change,) = changes(order(a=old, b=list[old]), order(a=new, b=list[new]))
    assert (change.schema, change.field) == ("Item", "size")
    assert change.readers.reason == "the new schema can give float, but the old schema takes int"


def test_two_classes_of_one_name_are_kept_apart():
    old, new = (order(a=order(name="Item", b=int), c=order(name="Item", d=kind)) for kind in (int, str))
    assert [(change.schema, change.field) for change in changes(old, new)] == [("Item#2", "d")]


def test_rules_of_a_model():
    def span(allow_equal, high=9):
        class Order(BaseModel):
            low: int
            top: int = high
            _in_order = ordered("low", "top", allow_equal=allow_equal)

        return Order

    assert summary(span(True), span(False)) == [(None, "validator ordered changed", UNKNOWN, UNKNOWN)]
    assert summary(span(True), span(True, 0)) == [("top", "default was 9, now 0", UNKNOWN, SAFE)]


def test_comments_in_a_validator_are_no_change():
    class Order(BaseModel):
        @model_validator(mode="after")
        def _check(self):
            return self

    old = Order

    class Order(BaseModel):
        @model_validator(mode="after")
        def _check(self):
            """Accept all."""
            return self  # As before.

    assert not changes(old, Order)


def test_a_form_of_typing_is_known_by_its_name_and_not_by_its_module():
    def reaching(form):
        return order(size=(Annotated[int, AfterValidator(lambda size: size if form else 0)], ...))

    assert not changes(reaching(typing.Protocol), reaching(typing_extensions.Protocol))
    assert changes(reaching(typing.Required), reaching(typing.NotRequired))


@pytest.mark.parametrize("value", ["the producer", "{consumer} {} {0}"])
def test_a_value_is_quoted_as_it_is_whatever_it_says(value):
    [change] = changes(order(role=(Literal[value, "buyer"], ...)), order(role=(Literal["buyer"], ...)))
    assert change.writers.reason == f'the old schema can give "{value}", but the new schema takes "buyer"'


@pytest.mark.parametrize(("keys", "writers"), [(("a", "b"), "safe"), (("b", "a"), "breaking")])
def test_an_extra_stands_under_a_second_key_only_beside_the_first(keys, writers):
    old = order("allow", n=(int, Field(0, ge=0, validation_alias=AliasChoices("a", "b"))))
    new = order("allow", n=(int, Field(0, validation_alias=AliasChoices(*keys))))
    assert {each.writers.verdict for each in changes(old, new)} == {writers}
