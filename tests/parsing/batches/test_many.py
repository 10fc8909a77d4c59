import itertools
import json
from decimal import Decimal

import pytest
from pydantic import BaseModel

from atomic_schemas import DefinitionError, parse_many
from tests.parsing.batches.samples import ADA, Person, Treacherous, anthropic_line, cause, openai_line, outcome

PERSON = Person(name="Ada", age=36)


def only(record, target=Person, **options):
    (result,) = parse_many([record], target, **options)
    return result


def test_every_reply_gets_a_result_in_order():
    replies = [ADA, "Sure: {name: 'Ada', age: '36'}", "No idea.", json.loads(ADA), ADA.encode(), None, object()]
    results = list(parse_many(replies, Person))
    assert [result.ok for result in results] == [True, True, False, True, True, False, False]
    assert [result.number for result in results] == [1, 2, 3, 4, 5, 6, 7]
    assert [bool(result.repairs) for result in results[:2]] == [False, True]
    assert (results[0].input, results[2].input) == (None, "No idea.")


def test_an_endless_input_is_read_only_as_needed():
    numbers = itertools.count()
    assert next(parse_many(map(str, numbers), int)).value == 0
    assert next(numbers) == 1


@pytest.mark.parametrize("as_given", [dict, json.dumps, lambda record: json.dumps(record).encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("record", "field"),
    [
        ({"reply": ADA}, "reply"),
        ({"reply": json.loads(ADA)}, "reply"),
        ({"a.b": ADA, "a": {"b": "no"}}, "a.b"),
        ({"messages": [{"content": "Who?"}, {"content": ADA}]}, "messages.-1.content"),
        ({"response": openai_line("x", ADA)["response"]["body"]}, "response"),
    ],
)
def test_a_field_holds_the_reply(as_given, record, field):
    result = only(as_given({"id": 7, **record}), field=field)
    assert (result.id, result.value) == (7, PERSON)


@pytest.mark.parametrize("record", [json.loads(ADA), ADA, openai_line("x", ADA)["response"]["body"]])
def test_without_a_field_the_record_is_the_reply(record):
    assert only(json.dumps(record), records=True).value == PERSON


@pytest.mark.parametrize(
    ("keys", "id_field", "expected"),
    [
        ('"id": 0', None, 0),
        ('"id": "a", "custom_id": "b"', None, "b"),
        ('"id": 12345678901234567890123', None, 12345678901234567890123),
        ('"id": 1.50', None, "1.50"),
        ('"id": ["a", 1]', None, '["a", 1]'),
        ('"key": "a"', None, None),
        ('"id": 1, "meta": {"key": "a"}', "meta.key", "a"),
    ],
)
@pytest.mark.parametrize("reply", ["1", "one?"])
def test_ids(keys, id_field, expected, reply):
    assert only(f'{{{keys}, "reply": "{reply}"}}', int, field="reply", id_field=id_field).id == expected


@pytest.mark.parametrize(
    ("line", "code", "message", "record_id"),
    [
        ('{"id": "a", "Reply": "1"}', "no_answer", 'no field "reply"; it has "id", "Reply"', "a"),
        ('{"id": "a", "reply": null}', "no_answer", '"reply" is null', "a"),
        ("[1]", "no_answer", "it is not an object", None),
        ('{"id": "a", "reply": "1', "no_answer", "not valid JSON: Unterminated string", "a"),
        ('{"id": "a", reply: "1"}', "no_answer", "not valid JSON", "a"),
        ('{"reply": "1", "id": 12', "no_answer", "not valid JSON", None),
        ('{"id": "a", "reply": 1, "reply": true}', "ambiguous", '"reply" is given twice', "a"),
        ('{"reply": ' + "[" * 100_000, "too_large", "nested too deeply", None),
        ('{"reply": ' + "9" * 5000 + "}", "too_large", "number", None),
        ('{"reply": 1e' + "9" * 30 + "}", "too_large", "number", None),
        (b'{"reply": "\xeb"}', "no_answer", "byte 0xeb", None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_record_is_kept_with_its_cause(line, code, message, record_id):
    result = only(line, int, field="reply", mode="salvage")
    assert (outcome(result), result.id, result.input) == (code, record_id, line)
    assert message in cause(result)


def test_a_misspelt_id_field_is_not_passed_over():
    assert 'no field "kye"' in cause(only({"key": 1, "reply": ADA}, field="reply", id_field="kye"))


def test_numbers_in_a_record_stay_exact():
    class Price(BaseModel):
        amount: Decimal

    digits = "0.10000000000000000000000000010"
    assert str(only(f'{{"reply": {{"amount": {digits}}}}}', Price, field="reply").value.amount) == digits


def test_options_reach_the_parser():
    assert not only("[1,]", list[int], mode="exact").ok
    assert not only('{"Name": "Ada", "age": 1}', keys="exact").ok


def test_a_bug_in_a_validator_costs_one_record():
    crashed, fine = parse_many(["raise", "fine"], Treacherous)
    assert (cause(crashed), fine.ok) == ("Validation crashed: KeyError: 'raise'", True)


@pytest.mark.parametrize(
    ("replies", "target", "options", "error"),
    [
        ("replies.jsonl", int, {}, TypeError),
        (5, int, {}, TypeError),
        ([], int, {"jobs": 0}, ValueError),
        ([], int, {"mode": "guess"}, ValueError),
        ([], int, {"feild": "reply"}, TypeError),
        ([], itertools.count, {}, DefinitionError),
    ],
)
def test_a_mistake_in_the_call_raises_at_once(replies, target, options, error):
    with pytest.raises(error):
        parse_many(replies, target, **options)


RATE_LIMIT = {"status_code": 429, "request_id": "r", "body": {"error": {"message": "Slow down"}}}
EXPIRED = {"code": "batch_expired", "message": "Too late"}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}, "request_id": None}
TOOL_USE = {"type": "tool_use", "id": "toolu_1", "name": "Person", "input": json.loads(ADA)}
BATCH_LINES = [
    (openai_line("x", ADA), PERSON, None),
    (json.loads(json.dumps(openai_line("x", ADA)).replace("200", "200.0")), PERSON, None),
    (openai_line("x", ADA, "length"), "truncated", "stopped"),
    ({"id": "b", "custom_id": "x", "response": RATE_LIMIT, "error": None}, "refused", "(HTTP 429): Slow down"),
    ({"id": "b", "custom_id": "x", "response": None, "error": EXPIRED}, "refused", "(batch_expired): Too late"),
    ({"custom_id": "x", "response": {"status_code": 200, "body": None}}, "no_answer", "response.body is missing"),
    ({"custom_id": "x", "url": "/v1/responses", "body": {"model": "m"}}, "no_answer", "batch's request"),
    (anthropic_line("x", ADA), PERSON, None),
    (anthropic_line("x", TOOL_USE, "tool_use"), PERSON, None),
    (anthropic_line("x", ADA, "max_tokens"), "truncated", "stopped"),
    ({"custom_id": "x", "result": {"type": "errored", "error": OVERLOADED}}, "refused", "(overloaded_error): Busy"),
    ({"custom_id": "x", "result": {"type": "canceled"}}, "refused", "(canceled)"),
    ({"custom_id": "x", "result": {"type": "expired"}}, "refused", "(expired)"),
]


@pytest.mark.parametrize(("line", "expected", "message"), BATCH_LINES)
def test_lines_of_provider_batches(line, expected, message):
    for result in (only(line), only(json.dumps(line), records=True), only(line, field="reply", id_field="key")):
        assert (result.id, outcome(result)) == ("x", expected)
        assert result.ok or message in cause(result)


def test_the_objects_of_anthropics_sdk():
    from anthropic.types.messages import MessageBatchIndividualResponse

    cases = [case for case in BATCH_LINES if "result" in case[0]]
    results = parse_many((MessageBatchIndividualResponse.model_validate(line) for line, _, _ in cases), Person)
    assert [(result.id, outcome(result)) for result in results] == [("x", expected) for _, expected, _ in cases]


def test_a_custom_id_alone_does_not_make_a_providers_line():
    assert only({"custom_id": "x", "response": ADA, "error": None}, field="response").value == PERSON
