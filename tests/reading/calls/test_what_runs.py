"""Calls that stand alone, in markers or amid prose; and what else keeps one from running."""

import asyncio

import pytest

from atomic_schemas import Orchestrator, ParseError, Reply, ToolCall, parse
from atomic_schemas.testing import ScriptedModel
from tests.reading.calls.tools import TOOLBOX, created, outcomes

CALL = '{"name": "search", "arguments": {"query": "x"}}'
TAGGED = f"<tool_call>{CALL}</tool_call>"
RAN = ("search", {"query": "x"})


@pytest.mark.parametrize(
    "text",
    [
        f"<think>Hm.</think>\n```json\n{CALL}\n```<|im_end|>",
        "```python\n# Look it up\nsearch(query='x')  # once\n```",
        f"Thought: Look.\nAction:\n```\n{CALL}\n```\nObservation:",
        f"```xml\n{TAGGED}\n```",
        f"I will use search(query='x').\n{TAGGED}",
        'I must look.\nAction: search\nAction Input: {"query": "x"}\nObservation: 3\nFinal Answer: 3',
        'Sure.\n```tool_code\nsearch(query="x")\n```\nOne moment.',
        '[{"search": {"query": "x"}}]',
        f"You could use a map\n{TAGGED}",
        f"{TAGGED} searching now",
        f"Not {CALL.replace('x', 'y')}, I think.</think>{CALL}",
        f"<tool_call>\n{CALL[:-1]}\n</tool_call>",
        f"<tool_call>\n{CALL}}}\n</tool_call>",
        f"<tool_call>\n```json\n{CALL}\n```",
        'Thought: I could use search\n**Action:** `search`\n**Action Input:** {"query": "x"}',
        "Action: search\nAction Input: x\nObservation:",
        '{"action": "search", "action_input": "x"}',
        '{"thought": "Look.", "action": {"name": "search", "args": {"query": "x"}}}',
        'analysisWe need it.assistantcommentary to=functions.search json{"query": "x"}',
        '<|start|>assistant to=functions.search<|channel|>commentary json<|message|>{"query": "x"}<|call|>',
        '<|python_tag|>search.call(query="x")<|eom_id|>',
        '<function=search({"query": "x"})</function>',
        'functions.search:0{"query": "x"}',
        '<|tool_call>call:search(query="x")<tool_call|>',
        "<tool_call>\n<function=search>\n<parameter=query>\nx\n</function>\n</tool_call>",
        'Thought: Look. Action: search\nAction Input: {"query": "x"}',
        '```\nThought: Look.\nAction: search\nAction Input: {"query": "x"}\nObservation:\n```',
        'Action 1: search\nAction 1 Input: {"query": "x"}',
        'Action: search\nInput: {"query": "x"}',
        'search({query: "x"})',
        '<tool_call>search({"query": "x"})</tool_call>',
        'tool_code\nprint(search(query="x"))',
        f"&lt;tool_call&gt;{CALL}&lt;/tool_call&gt;",
        TAGGED.replace("_", r"\_"),
        f"<tool-request>{CALL}</tool-request>",
        Reply(tool_calls=(ToolCall("search", "x", is_custom=True),)),
    ],
)
def test_a_call_that_is_made_runs(text):
    assert outcomes(text) == [RAN]


@pytest.mark.parametrize(
    "text",
    [
        *(f"Calling: {CALL}", f"{CALL}\nShall I go ahead?", f"Ich werde das nicht ausführen:\n{CALL}", f"好的{CALL}"),
        *(f"> {CALL}", f"# Example\n```\n{CALL}\n```", f"{CALL} # or not", f"{CALL}?", f"Observation: 3\n{CALL}"),
        *(f"No. <think>Hm.</think>{CALL}", f"Thought: not {CALL}", f"<example>{CALL}</example>"),
        *(f'{CALL}\n{{"confirm": false}}', f'[{CALL}, "not yet"]', f"```output\n{CALL}\n```"),
        *(f"Like this:\n```\n{TAGGED}\n```", f"> {TAGGED}", f"Send `{TAGGED}`", f"I saw {TAGGED} in the log"),
        'Action: search\nAction Input: {"query": "x"}\nShall I go ahead?',
        "Take <search><query>x</query></search>",
        "Done.\n(search(query='x'))",
        "Here:\nweb_serch(query='x')",
        'await search(query="x")',
        'I will call search(query="x")',
        "```python\ndef main():\n    list_rooms()\n```",
        're.search(query="x")',
    ],
)
def test_a_call_amid_other_text_is_an_error(text):
    assert outcomes(text) == ["invalid_call"]


@pytest.mark.parametrize(
    "text",
    [
        "Wrap calls in <tool_call> tags, with <function=search> inside.",
        "Use the <search> element.",
        'Output of search:\n{"hits": 3}',
        "search results: none",
        "Sort it:\n```python\nitems.sort(reverse=True)\n```",
        '```xml\n<job>\n<parameter name="retries">3</parameter>\n</job>\n```',
        '{"name": "list_rooms", "description": "Lists rooms", "parameters": {}}',
        '{"name": "list_rooms", "parameters": {"type": "object", "properties": {}}}',
        '{"name": "Ann"}',
        '{"action": "Final Answer", "action_input": "x"}',
        "Action: None\nAction Input: None",
    ],
)
def test_what_attempts_no_call_is_none(text):
    assert outcomes(text) == []


@pytest.mark.parametrize(
    "text",
    [
        f'<call name="write_file"><arg name="content">{CALL}</arg></call>',
        f"<register>{CALL}</register>",
        f"register({CALL})",
        f"register_tool{CALL}",
        f"[TOOL_CALLS]register[ARGS]{CALL}",
        f"<tool_call>register this {TAGGED} and {TAGGED}</tool_call>",
        f"<function=write_file><parameter=path>a<parameter=content>{CALL}</parameter></function>",
        "<function=search><parameter=query>x</parameter></function> y</parameter></function>",
        f"write_file(path=name, content='''\n{CALL}\n''')",
        "<|python_tag|>import os\nlist_rooms()<|eom_id|>",
        f"<think>Perhaps {TAGGED}",
        '{"name": "search", "query": "x"}',
        '{"name": "search", "parameters": {}, "query": "x"}',
        '{"name": "serch", "arguments": {}, "query": "x"}',
        '{"name": "serch", "parameters": {"query": "x"}}',
        '{"command": "search", "args": {"query": "x"}}',
        f'{{"actions": [{CALL}]}}',
        '```tool_code\nsearch(query="x")\nfor each in rooms: list_rooms()\n```',
        '[Tool call: search(query="x")]',
        f"I used search(query='it, and\n{TAGGED}",
        f'The data is {{"rows": "a\n{TAGGED}',
        "Action: list_rooms",
        'web_serch\n{"query": "x"}',
        'search({"query": "x"}, limit=2)',
        "<use_tool><tool_name>list_rooms</tool_name></use_tool>",
        "<tool>list_rooms</tool>",
        "&lt;function=list_rooms&gt;&lt;/function&gt;",
        "(search(query='x') is how I found it.)",
        "✿FUNCTION✿: list_rooms",
        "call:search{query:trams, then buses}",
        "call:search{query:a} b}",
        "call:search{query:a,query:b}",
        "search<arg_key>query</arg_key><arg_value>x</arg_value>",
        "Action: search\nAction Input: tram ti",
        "[search, query='x']",
        Reply(other_calls=("computer_call",)),
    ],
)
def test_an_unreadable_call_is_an_error_and_nothing_inside_it_runs(text):
    results = outcomes(text)
    assert results
    assert all(isinstance(each, str) for each in results)


@pytest.mark.parametrize("call", ["call:search{query:x}", 'search<｜tool▁sep｜>{"query": "x"}', 'search{"query": "x"}'])
def test_calls_without_their_opening_tokens_run_side_by_side(call):
    assert outcomes(call * 2) == [RAN, RAN]


def test_good_calls_run_beside_an_unreadable_one():
    assert outcomes(f"{TAGGED}\n<tool_call>no idea what goes in here</tool_call>\n{TAGGED}") == [
        RAN,
        "invalid_call",
        RAN,
    ]


@pytest.mark.parametrize("rest", ["<tool_c", "<tool_call>", '\n{"argu', "\n[list_ro", "\nAction: sea"])
def test_no_call_runs_before_one_that_is_cut_off(rest):
    assert set(outcomes(TAGGED + rest)) == {"truncated_arguments"}


@pytest.mark.parametrize(
    "result",
    [
        *("Observation: 3", "### Result:", "<tool_response></tool_response>", "<|observation|>", "<result>3</result>"),
        *(
            "✿RESULT✿: 3",
            "[TOOL_RESULTS]3[/TOOL_RESULTS]",
            "```tool_output\n3\n```",
            '{"role": "tool", "content": "3"}',
        ),
        *(
            '{"hits": 3}',
            '["a.txt"]',
            "=> 3",
            "<hits>3</hits>",
            "Tool: 3",
            "观察：3",
            "User: go on",
            "[INST] go [/INST]",
        ),
        *("Search results:\n1. a", "```output\n3\n```", "That returned 3.", "Das ergab 3.", "Observation:"),
    ],
)
def test_a_call_after_an_invented_result_does_not_run(result):
    assert outcomes(f"{TAGGED}\n{result}\n{TAGGED}") == [RAN, "invalid_call"]


@pytest.mark.parametrize("between", ["Thought: once more", "<think>Hits: 3, I hope.</think>", "<|im_end|>"])
def test_reasoning_between_two_calls_is_no_result(between):
    assert outcomes(f"So.\n{TAGGED}\n{between}\n{TAGGED}") == [RAN, RAN]


def test_markers_cover_only_the_calls_inside_them():
    other = '{"name": "list_rooms", "arguments": {}}'
    assert outcomes(f"So.\n<tool_call>{CALL}\n{other}</tool_call>") == [RAN, ("list_rooms", {})]
    assert outcomes(f"So.\n{TAGGED}\n{other}") == [RAN, "invalid_call"]


@pytest.mark.parametrize(
    "text",
    [
        '[{"serch": {"query": "x"}}]',
        '{"name": "get_weather", "city": "Oslo"}',
        '[{"name": "search", "query": "x"}]',
        '["search", {"query": "x"}]',
        'get_weather: {"city": "Oslo"}',
        '**get_weather**\n```json\n{"city": "Oslo"}\n```',
        f'{{"plan": {{"first": {CALL}}}}}',
    ],
)
def test_a_name_with_its_arguments_beside_it_is_an_error_with_tools_or_without(text):
    assert outcomes(text) == ["invalid_call"]
    with pytest.raises(ParseError):
        created(text)


@pytest.mark.parametrize("text", ['get_weather city="Oslo"', "get_weather\ncity: Oslo", '{"search": "x"}'])
def test_an_offered_name_with_a_value_beside_it_is_an_error(text):
    assert outcomes(text) == ["invalid_call"]


def test_a_step_that_parse_takes_from_prose_keeps_its_spelling():
    reply = 'Here is the JSON:\n{"action": {"calls": [{"function": "search", "arguments": {"query": 3.10}}]}}'
    assert outcomes(parse(reply, TOOLBOX.step_schema())) == [("search", {"query": "3.10"})]


def test_an_orchestrator_asks_for_a_call_amid_prose_by_itself():
    model = ScriptedModel([Reply(f"{CALL}\nShall I go ahead?"), Reply(CALL), {"answer": "Done."}])
    response = asyncio.run(Orchestrator(client=model.client(), model="m", tools=TOOLBOX).process("Go"))
    assert [each.error and each.error.code for each in response.results] == ["invalid_call", None]
    assert "send it by itself" in str(model.requests[1]["messages"])
