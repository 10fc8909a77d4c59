from typing import Literal, NotRequired, TypedDict

import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, computed_field, create_model, with_config
from pydantic.dataclasses import dataclass
from pydantic.json_schema import SkipJsonSchema

from atomic_schemas import BaseIOSchema, Toolbox, parse, try_parse
from tests.corpus.schemas import Action, Analysis, People, Person, Sentiment, Ticket
from tests.parsing.table import AMBIGUOUS, INVALID, field_value, recovers, refuses


def outcome(key, field, **options):
    target = create_model("Target", zzz=(int, ...), **{field: (int | None, None)})
    result = try_parse({"zzz": 0, key: 1}, target, **options)
    return "refused" if not result.ok else "matched" if getattr(result.value, field) else "dropped"


@pytest.mark.parametrize(
    ("key", "field"),
    [
        ("USER-ID", "user_id"),
        ("addressLine1", "address_line_1"),
        ("categories", "category"),
        ("address", "addresses"),
        ("status", "statuses"),
        ("name", "full_name"),
        ("urgent", "is_urgent"),
    ],
)
def test_a_key_that_is_plainly_the_field(key, field):
    assert outcome(key, field) == "matched"


@pytest.mark.parametrize(("key", "field"), [("titel", "title"), ("summery", "summary"), ("du_date", "due_date")])
def test_a_typo_is_repaired_only_on_request(key, field):
    assert outcome(key, field) == "refused"
    assert outcome(key, field, keys="similar") == "matched"
    assert outcome(key, field, unknown_keys="drop") == "dropped"


@pytest.mark.parametrize(
    ("key", "field"),
    [
        ("zip_code", "postal_code"),
        ("数量", "quantity"),
        ("invalid", "is_valid"),
        ("has_email", "email"),
        ("employer", "employee"),
        ("stats", "state"),
        ("uri", "url"),
        ("type", "kind"),
        ("room_2", "room_1"),
        ("delivery_note", "instructions"),
    ],
)
def test_any_other_key_is_refused_while_a_field_is_unfilled(key, field):
    assert outcome(key, field) == outcome(key, field, keys="similar") == "refused"
    assert outcome(key, field, unknown_keys="drop") == "dropped"


class Parcel(BaseModel):
    city: str
    region: str | None = None
    postal_code: str | None = None


def test_feedback_names_the_unfilled_fields():
    feedback = try_parse({"city": "Austin", "zip": "78701"}, Parcel).error.feedback()
    assert 'zip: Unknown key; if it means "region" or "postal_code", use that key' in feedback


@pytest.mark.parametrize(
    "beside",
    [
        {"zip": ""},
        {"zip": None},
        {"type": "parcel"},
        {"Reasoning": "It is on the label"},
        {"$schema": "https://example.com/parcel"},
        {"region": None, "postal_code": None, "carrier": "Post"},
    ],
)
def test_a_key_that_takes_nothing_from_a_field_is_dropped(beside):
    recovers({"city": "Austin"} | beside, Parcel, Parcel(city="Austin"), "dropped_key")


def test_a_remark_is_not_dropped_while_a_field_for_remarks_is_unfilled():
    Review = create_model("Review", passed=bool, rejection_reason=(str, ""))
    refuses({"passed": False, "explanation": "Too long"}, Review, "ambiguous")
    assert parse({"passed": False, "confidence": 0.9}, Review) == Review(passed=False)


@pytest.mark.parametrize("is_explicit", [True, False])
def test_only_a_config_that_says_ignore_drops_a_key_in_doubt(is_explicit):
    config = ConfigDict(extra="ignore") if is_explicit else ConfigDict()

    class Model(Parcel):
        model_config = config

    @dataclass(config=config)
    class Data:
        city: str
        region: str = ""

    @with_config(config)
    class Typed(TypedDict):
        city: str
        region: NotRequired[str]

    for target in (Model, Data, Typed):
        assert try_parse([{"city": "Austin", "state": "TX"}], list[target]).ok is is_explicit


def test_a_member_does_not_win_by_lacking_the_field_that_a_key_may_mean():
    Town = create_model("Town", city=str)
    for target in (Parcel | Town, Town | Parcel):
        refuses({"city": "Austin", "zip": "78701"}, target, "ambiguous")
    Capital = create_model("Capital", city=str, country=str)
    assert type(parse({"city": "Oslo", "country": "NO", "mood": "calm"}, Parcel | Capital)) is Capital


def test_a_tool_does_not_run_on_a_default_that_a_key_may_have_meant_to_change():
    class Purge(BaseIOSchema):
        """Empty a folder."""

        folder: str
        dry_run: bool = False

    ran = []

    def purge(arguments: Purge) -> None:
        """Empty a folder."""
        ran.append(arguments)

    result = Toolbox([purge]).run({"name": "purge", "arguments": {"folder": "logs", "preview": True}})
    assert not ran
    assert "dry_run" in result.model_dump_json()


def test_a_field_with_no_letter_in_its_name():
    Odd = create_model("Odd", name=str, every=(int | None, Field(None, alias="*")))
    for keys in ("same", "similar"):
        assert not try_parse({"name": "x", "key1": 1}, Odd, keys=keys).ok
        assert not try_parse({"name": "x", "-": 1}, Odd, keys=keys).ok
    assert parse('{name: "x", "*": "1"}', Odd).every == 1


class Claim(BaseModel):
    title: str
    approved: SkipJsonSchema[bool] = False


@pytest.mark.parametrize("key", ["Approved", "is_approved", "aproved"])
def test_a_hidden_field_is_not_filled_by_a_repair(key):
    assert parse({"title": "Taxi", key: True}, Claim, keys="similar") == Claim(title="Taxi")
    assert parse({"title": "Taxi", "approved": True}, Claim).approved


def test_what_is_hidden_is_not_named_in_feedback():
    assert "approved" not in try_parse({"subject": "Taxi"}, Claim).error.feedback()
    Status = Literal["open"] | SkipJsonSchema[Literal["waived"]]
    for written in ("WAIVED", "other"):
        assert "waived" not in try_parse([written], list[Status]).error.feedback()
    assert parse("['waived']", list[Status]) == ["waived"]


def test_two_keys_that_are_both_near_one_field():
    refuses('{"username": "a", "user_names": "b"}', create_model("User", user_name=(str, ...)), "ambiguous")


class Aliased(BaseModel):
    sender: str = Field(alias="from")
    count: int = Field(0, validation_alias=AliasChoices("n", "amount"))
    first: int = Field(0, validation_alias=AliasPath("numbers", 0))

    @computed_field
    def twice(self) -> int:
        return self.count * 2


def test_aliases():
    expected = Aliased.model_validate({"from": "a", "n": 2, "numbers": [7]})
    recovers('{"from": "a", "amount": 2, "numbers": [7], "twice": 4}', Aliased, expected)
    recovers('{"sender": "a", "Count": 2, "numbers": [7]}', Aliased, expected, "renamed_key")
    refuses('{"from": "a", "n": 1, "amount": 2}', Aliased, "ambiguous")


def test_extras_follow_the_schema():
    Open = create_model("Open", __config__=ConfigDict(extra="allow"), user_name=(str, ""))
    Closed = create_model("Closed", __config__=ConfigDict(extra="forbid"), user_name=(str, ""))
    recovers('{"userName": "a", "user": 1.5}', Open, Open(user_name="a", user=1.5), "renamed_key")
    recovers('{"user_name": "a", "userName": "b"}', Open, Open(user_name="a", userName="b"))
    recovers('{"x": {"user_name": "a"}}', Open, Open(x={"user_name": "a"}))
    recovers('{"result": {"user_name": "a"}}', Open, Open(user_name="a"), "unwrapped")
    recovers('{"user_names": "a"}', Open, Open(user_names="a"))
    recovers('{"userName": "a"}', Closed, Closed(user_name="a"), "renamed_key")
    refuses('{"user_name": "a", "other": 1}', Closed, "invalid")


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ('{"title": "a", "is_urgent": true, "details": {"priority": "high", "by": "me"}}', Ticket),
        ('{"full_name": "a", "street": "b", "city": "c", "country": "d"}', Person),
        ('{"full_name": "a", "address": {"street": "b", "city": "c", "country": "d"}, "postal_code": "1"}', Person),
        ('{"full_name": "a", "address": {"street": "b", "city": "c", "country": "d", "age": 3}}', Person),
    ],
)
def test_a_field_at_the_wrong_level_is_not_dropped(text, target):
    refuses(text, target, "ambiguous")


@pytest.mark.parametrize(
    "template",
    [
        '{"status": "ok", "data": %s}',
        '{"a": {"b": [%s]}}',
        '{"label": %s}',
        '{"tool_calls": [{"id": "1", "type": "function", "function": {"name": "f", "arguments": %s}}]}',
        '{"type": "tool_use", "id": "1", "name": "f", "input": %s}',
    ],
)
def test_wrappers(template):
    assert parse(template % '{"label": "neutral", "score": 0.5}', Sentiment) == Sentiment(label="neutral", score=0.5)


def test_an_envelope_whose_keys_are_also_fields():
    Pet = create_model("Pet", name=(str, ...))
    assert parse('{"name": "make_pet", "arguments": {"name": "Rex"}}', Pet).name == "Rex"
    assert parse('{"name": "Action", "arguments": {"function": "f"}}', Action) == Action(function="f")


def test_values_filled_into_the_skeleton():
    text = '{"type": "object", "properties": {"summary": {"type": "string", "value": "s"}, "confidence": 1}}'
    assert parse(text, Analysis) == Analysis(summary="s", confidence=1)


def test_values_in_a_skeleton_that_names_its_dialect():
    reply = {"$schema": "https://example.com/draft", "type": "object", "properties": {"city": "Oslo"}}
    recovers(reply, Parcel, Parcel(city="Oslo"), "unwrapped", "dropped_key")


class Channel(BaseModel):
    kind: Literal["web", "news"]


class Author(BaseModel):
    name: str


def test_a_bare_value_for_an_object_of_one_field():
    web, news = Channel(kind="web"), Channel(kind="news")
    recovers('["web", "news"]', list[Channel], [web, news], "wrapped")
    recovers("web", Channel, web, "wrapped")
    assert field_value(Channel, '"web"') == web
    assert field_value(Author, '"Ada"') == Author(name="Ada")


@pytest.mark.parametrize(
    ("annotation", "written"),
    [(Channel, '"radio"'), (Author, "7"), (Author, '"N/A"'), (Parcel, '"Oslo"'), (list[Author], '"Ada, Bob"')],
)
def test_a_bare_value_that_is_not_plainly_the_only_field(annotation, written):
    assert field_value(annotation, written) in (INVALID, AMBIGUOUS)


@pytest.mark.parametrize("text", ["I cannot say.", "Ada", '"Ada"'])
def test_prose_is_not_the_text_of_an_only_field(text):
    assert not try_parse(text, Author).ok


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("billing, bug", ["billing", "bug"]),
        ("Billing,\nbug.", ["billing", "bug"]),
        ("bug", ["bug"]),
        ("billing, not bug", None),
        ("Skip: billing, bug", None),
        ("billing, bug,", None),
    ],
)
def test_bare_labels_for_a_list_of_choices(text, labels):
    assert try_parse(text, list[Literal["billing", "bug"]]).value == labels


def test_a_list_of_one_null_has_no_items_unless_null_is_an_item():
    assert field_value(list[str], "[null]") == field_value(list[Author] | None, "[null]") == []
    assert field_value(list[str | None], "[null,]") == [None]
    assert field_value(list[str], '["a", null]') == INVALID


def test_a_list_of_one_for_a_schema_with_one_list():
    expected = People(people=[Person(full_name="a")])
    recovers('[{"full_name": "a"}]', People, expected, "wrapped")
    recovers('[{"people": [{"full_name": "a"}]}]', People, expected, "unwrapped")


class Card(BaseModel):
    person: Person | None


def test_a_bare_object_goes_into_the_only_field_if_that_knows_every_key():
    recovers('{"fullName": "a"}', Card, Card(person=Person(full_name="a")), "wrapped", "renamed_key")
    refuses('{"full_name": "a", "error": "not found"}', Card, "no_answer")
    assert not try_parse("{}", Card).ok


@pytest.mark.parametrize("remark", ["description", "explanation", "reason", "reasoning", "note", "notes", "comment"])
def test_a_remark_may_stand_beside_an_unnamed_wrapper(remark):
    recovers(f'{{"primes": [2, 3], "{remark}": "Both are small"}}', list[int], [2, 3], "unwrapped", "dropped_key")


def test_other_data_may_not_stand_beside_an_unnamed_wrapper():
    assert not try_parse('{"primes": [2, 3], "unit": "kg"}', list[int]).ok


class Negation(BaseModel):
    negate: "Person | Negation"


def test_a_schema_whose_only_field_may_hold_itself():
    recovers('{"negate": {"full_name": "a"},}', Negation, Negation(negate=Person(full_name="a")), "extra_comma")
