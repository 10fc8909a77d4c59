import pytest

from atomic_schemas import Reply, ToolCall, read_reply, try_parse
from atomic_schemas.reading.providers.formats import is_response

CALL = {"type": "function_call", "id": "item", "call_id": "c1", "name": "add", "arguments": '{"a": 1}'}


def message(*texts, **fields):
    content = [{"type": "output_text", "text": text, "annotations": []} for text in texts]
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content} | fields


def test_reasoning_and_commentary_are_not_text(response, form):
    reasoning = {"type": "reasoning", "id": "t", "summary": [{"type": "summary_text", "text": "hmm"}]}
    whole = form(response(reasoning, message("Looking", phase="commentary"), message("h", "i", phase="final_answer")))
    assert read_reply(whole) == Reply("hi")
    assert is_response(whole)


def test_separate_messages_do_not_run_together(response, form):
    assert read_reply(form(response(message("4"), message("2")))).text == "4\n2"


def test_a_bare_message(response, form):
    item = form(response(message("[1", status="incomplete")).output[0])
    assert read_reply(item) == Reply("[1", cut_off=True)
    assert is_response(item)


def test_tool_calls_carry_the_call_id(response, form):
    custom = {"type": "custom_tool_call", "call_id": "c2", "name": "sql", "input": "select 1"}
    calls = read_reply(form(response(CALL, custom))).tool_calls
    assert calls == (ToolCall("add", '{"a": 1}', "c1"), ToolCall("sql", "select 1", "c2"))


def test_a_failed_hosted_tool_does_not_spoil_the_answer(response, form):
    search = {"type": "file_search_call", "id": "s", "queries": [], "status": "failed"}
    assert read_reply(form(response(search, message("hi")))) == Reply("hi")


def test_an_unfinished_tool_call_is_a_cut_off(response, form):
    assert read_reply(form(response(CALL | {"status": "incomplete"}))).cut_off


@pytest.mark.parametrize(
    "ending",
    [
        {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
        {"status": None, "incomplete_details": {"reason": "max_output_tokens"}},
        {"status": "incomplete"},
        {"status": "in_progress"},
        {"status": "queued"},
        {"status": "cancelled"},
    ],
)
def test_cut_off(response, form, ending):
    assert read_reply(form(response(message("hi"), **ending))) == Reply("hi", cut_off=True)


@pytest.mark.parametrize(
    ("ending", "refusal"),
    [
        ({"status": "failed"}, "the provider failed (failed)"),
        (
            {"status": "failed", "error": {"code": "server_error", "message": "Oops."}},
            "the provider failed (server_error): Oops.",
        ),
        (
            {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}},
            "the provider blocked the reply (content_filter)",
        ),
    ],
)
def test_failures_are_refusals(response, form, ending, refusal):
    reply = read_reply(form(response(message("{}"), CALL, **ending)))
    assert (reply.refusal, reply.tool_calls) == (refusal, ())


def test_refusal(response, form):
    refused = message(content=[{"type": "refusal", "refusal": "No."}])
    assert read_reply(form(response(refused))) == Reply(refusal="No.")


def test_only_a_custom_call_is_marked_as_one(response, form):
    custom = {"type": "custom_tool_call", "call_id": "c2", "name": "sql", "input": "select 1"}
    assert [call.is_custom for call in read_reply(form(response(CALL, custom))).tool_calls] == [False, True]


def test_a_request_that_is_no_function_call_is_not_lost(response, form):
    shell = {"type": "shell_call", "id": "s", "call_id": "c", "status": "completed", "action": {"commands": ["ls"]}}
    approval = {"type": "mcp_approval_request", "id": "a", "name": "pay", "arguments": "{}", "server_label": "bank"}
    whole = form(response(message("[1]"), shell, approval))
    assert read_reply(whole) == Reply("[1]", other_calls=("shell_call", "mcp_approval_request"))
    assert "awaits the result of its shell_call" in str(try_parse(whole, list[int]).error)


@pytest.mark.parametrize(
    "items",
    [
        [message("hi"), {"type": "shell_call", "call_id": "c"}, {"type": "shell_call_output", "call_id": "c"}],
        [message("hi"), CALL, {"type": "function_call_output", "call_id": "c1", "output": "2"}],
        [message("hi"), {"type": "tool_search_call", "call_id": "c", "execution": "server"}],
        [{"type": "x_search_call", "name": "search", "arguments": "{}"}, message("hi")],
        [message("Hello", role="user"), message("hi", status="in_progress")],
    ],
)
def test_what_the_provider_has_dealt_with_is_left_out(items):
    body = {"object": "response", "status": "completed", "incomplete_details": {"reason": ""}, "output": items}
    assert read_reply(body) == Reply("hi")


@pytest.mark.parametrize(("call_id", "calls"), [("xs_call_1", 0), ("call_1", 1)])
def test_a_search_that_xai_ran_is_no_call(response, form, call_id, calls):
    search = {"type": "custom_tool_call", "call_id": call_id, "name": "x_keyword_search", "input": "{}"}
    assert len(read_reply(form(response(search, message("hi")))).tool_calls) == calls


def test_the_text_of_a_failed_response_is_not_the_models_words(response):
    failed = response(status="failed", error={"code": "server_error", "message": "Down", "type": "server_error"})
    assert read_reply(failed.model_dump_json()) == Reply(refusal="the provider failed (server_error): Down")
    written = failed.model_dump_json(include={"error"})
    assert read_reply(written) == Reply(written)


def test_an_approval_is_awaited_and_a_search_is_not_whichever_side_the_text_is_on():
    tool = {"name": "look", "arguments": "{}"}
    items = [tool | {"type": "mcp_approval_request"}, message("hi"), tool | {"type": "web_search_call"}]
    assert read_reply({"object": "response", "output": items}) == Reply("hi", other_calls=("mcp_approval_request",))


@pytest.mark.parametrize("pieces", [[], ["[1, ", "2]"]])
def test_a_streamed_message_is_read_once_whether_or_not_its_pieces_came_first(pieces):

    events = [
        {"type": "response.created", "response": {"status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", "output_index": 0, "delta": each} for each in pieces),
        {"type": "response.output_item.done", "output_index": 0, "item": message("[1, 2]")},
        {"type": "response.completed", "response": {"status": "completed", "output": []}},
    ]
    assert read_reply(events) == Reply("[1, 2]")
