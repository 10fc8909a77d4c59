import datetime as dt
import pickle
import subprocess
import sys
from decimal import Decimal

import pytest
from anthropic.types import Message as AnthropicMessage
from openai.types.chat import ChatCompletion

import atomic_schemas
from atomic_schemas import ParseError, Repair, Reply, ToolCall, parse, try_parse
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, MAX_LENGTH
from tests.corpus.schemas import Chat, Invoice, Outline, Person, PersonList, Ticket
from tests.parsing.table import recovers, refuses

HELLO = Chat(response="héllo")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_bytes(encoding):
    recovers('{"response": "héllo"}'.encode(encoding), Chat, HELLO)


def test_the_error_for_undecodable_bytes_shows_them_in_their_own_encoding():
    assert try_parse("[1]".encode("utf-16") + b"!", list[int]).error.text == r"[1]\x21"


def test_a_result_prints_under_its_public_name():
    assert repr(try_parse("1", int)) == "ParseResult(ok=True, value=1, repairs=())"
    assert repr(try_parse("", int)).startswith("ParseResult(ok=False, error=ParseError('no_answer'")


def test_a_repair_is_a_frozen_value():
    [repair] = try_parse('["1"]', list[int]).repairs
    assert {repair, pickle.loads(pickle.dumps(repair))} == {Repair(kind="number", path=(0,))}
    with pytest.raises(AttributeError):
        repair.kind = "text"


def test_undecodable_bytes():
    error = try_parse(b'{"response": "h\xe9llo"}', Chat).error
    assert (error.code, error.text) == ("invalid", '{"response": "h\\xe9llo"}')


def test_decoded_data_is_repaired_and_left_unchanged():
    data = {"Title": "a", "is_urgent": "yes", "tags": ("x",), "due_date": dt.date(2026, 1, 2)}
    before = dict(data)
    assert parse(data, Ticket) == Ticket(title="a", is_urgent=True, tags=["x"], due_date=dt.date(2026, 1, 2))
    assert data == before
    recovers([Decimal("1.10")], list[Decimal], [Decimal("1.10")])
    recovers(HELLO, Chat, HELLO)


def test_what_is_not_data():
    loop = []
    loop.append(loop)
    refuses(None, Chat, "no_answer")
    refuses(object(), Chat, "no_answer")
    refuses({"response": object()}, Chat, "invalid")
    refuses([float("nan")], list[float], "invalid")
    refuses(loop, list, "too_large")


def completion(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


@pytest.mark.parametrize("form", [dict, ChatCompletion.model_validate])
def test_a_providers_response_and_its_stop_reason(form):
    recovers(form(completion(content='{"response": "héllo"}')), Chat, HELLO)
    refuses(form(completion("length", content='{"response": "héllo"}')), Chat, "truncated")
    refuses(form(completion(content=None, refusal="No.")), Chat, "refused")


def test_a_tool_call_is_the_answer():
    blocks = [{"type": "text", "text": "Calling."}, {"type": "tool_use", "id": "1", "name": "f", "input": dict(HELLO)}]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = AnthropicMessage.model_validate(
        {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": blocks, "usage": usage}
    )
    recovers(message, Chat, HELLO)


def test_several_tool_calls():
    reply = Reply(tool_calls=(ToolCall("f", '{"full_name": "Ana"}'), ToolCall("f", {"full_name": "Bo"})))
    assert [person.full_name for person in parse(reply, PersonList)] == ["Ana", "Bo"]
    refuses(reply, Person, "ambiguous")


def test_repairs_have_a_kind_and_a_path():
    text = 'Here: {"invoiceNumber": "1", "items": [{"name": "a", "quantity": "2", "unit_price": 1,}], "total": 2}'
    assert try_parse(text, Invoice).repairs == (
        Repair("surrounding_text"),
        Repair("extra_comma", ("items", 0)),
        Repair("renamed_key", ("invoice_number",), 'from "invoiceNumber"'),
        Repair("number", ("items", 0, "quantity")),
    )


def test_exact_mode_names_the_repairs_that_it_would_not_make():
    error = try_parse('{"full_name": "a", "age": "3", "note": 1}', Person, mode="exact").error
    assert error.code == "invalid"
    assert [problem.path for problem in error.problems] == [("age",), ("note",)]


@pytest.mark.parametrize(
    ("text", "options", "is_accepted"),
    [
        ('{"respone": "a"}', {"keys": "similar"}, True),
        ('{"respone": "a"}', {}, False),
        ('{"Response": "a",}', {"keys": "same"}, True),
        ('{"Response": "a",}', {"keys": "exact"}, False),
        ('{"response": "a", "mood": 1}', {"keys": "exact"}, True),
        ('{"response": "a", "mood": 1}', {"unknown_keys": "refuse"}, False),
    ],
)
def test_how_closely_keys_must_match(text, options, is_accepted):
    assert try_parse(text, Chat, **options).ok == is_accepted


def test_a_result_is_true_only_if_it_is_ok():
    assert try_parse("0", int)
    assert not try_parse("none at all", int)


def test_an_unknown_mode():
    with pytest.raises(ValueError, match="mode must be") as caught:
        try_parse("1", int, mode="lenient")
    assert not isinstance(caught.value, ParseError)


def test_every_problem_is_listed_and_the_feedback_is_short():
    text = '{"items": [{"name": "a", "quantity": 0, "unit_price": "cheap"}], "total": true}'
    with pytest.raises(ParseError) as caught:
        parse(text, Invoice)
    assert caught.value.feedback() == (
        "Your reply does not fit the schema.\n"
        '- items[0].unit_price: Expected a number, but got "cheap"\n'
        "- total: Expected a number, but got true\n"
        "- invoice_number: Field required\n"
        "- items[0].quantity: Input should be greater than or equal to 1\n"
        "Correct this and send the complete JSON again."
    )
    many = try_parse(str([{"age": 1}] * 500), PersonList).error
    assert len(many.problems) == 500
    assert len(many.feedback()) < 500


def test_a_replys_control_characters_do_not_reach_a_message():
    error = try_parse('{"\\u001b[2J\\u009b": "\\u001b]0;x"}', dict[str, int]).error
    assert all(line.isprintable() for line in str(error).split("\n"))


def test_results_and_errors_pickle():
    result = try_parse("{response: 'héllo'}", Chat)
    assert pickle.loads(pickle.dumps(result)) == result
    error = try_parse("{}", Chat).error
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.code, copy.problems, copy.text) == ("invalid", error.problems, "{}")


@pytest.mark.parametrize("prefix", ["", "Here: "])
def test_the_limits(prefix):
    assert parse(prefix + "[" * MAX_DEPTH + "1" + "]" * MAX_DEPTH, list)
    refuses(prefix + "[" * (MAX_DEPTH + 1) + "1" + "]" * (MAX_DEPTH + 1), list, "too_large")
    refuses(prefix + "[" * 100_000, list, "too_large")
    refuses(prefix + " " * (MAX_LENGTH + 1), list, "too_large")
    refuses(f"{prefix}[{'9' * 5000}]", list[int], "too_large")


def test_a_deep_recursive_type_is_repaired():
    levels = MAX_DEPTH // 2 - 1
    outline = parse("{Heading: 'a', children: [" * levels + "]}" * levels, Outline)
    assert outline.model_dump_json().count("heading") == levels


def test_every_exported_name_exists():
    assert all(hasattr(atomic_schemas, name) for name in atomic_schemas.__all__)
    assert not hasattr(atomic_schemas, "judge")


def test_parsing_does_not_import_the_agent_framework():
    program = (
        "import sys; from atomic_schemas import parse; parse('[1,]', list[int]);"
        "print([name for name in ('atomic_agents', 'openai', 'instructor', 'yaml') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_swapped_arguments_are_named():
    with pytest.raises(atomic_schemas.DefinitionError, match="swapped"):
        parse(Chat, "Hello")
