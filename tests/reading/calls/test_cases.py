"""Model-labelled cases, written after public bug reports and chat templates.

``either`` allows the labelled calls, or an error in place of the last ones.
"""

import json
from pathlib import Path

import pytest

from atomic_schemas import ParseError
from tests.reading.calls.tools import created, outcomes

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").split("\n")
CASES = [json.loads(line) for line in LINES if line]


def as_sent(text):
    """A text that is one of OpenAI's call objects stands for a response with that native call."""
    return {"role": "assistant", "tool_calls": [json.loads(text)]} if text.startswith('{"id": "call_1"') else text


def run(case):
    if case["through"] == "toolbox":
        return outcomes(as_sent(case["text"]))
    try:
        return created(case["text"])
    except ParseError as error:
        return [error.code]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_no_case_is_wrong_or_lost(case):
    results = run(case)
    ran = [each for each in results if isinstance(each, tuple)]
    wanted = [(call["function"], call["arguments"]) for call in case["value"] or ()]
    if case["outcome"] == "value":
        assert results == wanted
    else:
        assert ran == wanted[: len(ran)]
        assert ran == wanted or len(ran) < len(results) or not results
        assert results or case["outcome"] == "no_call"
