"""Shows that reading calls takes linear time on a megabyte of each marker: python -m tests.benchmarks.calls"""

from functools import partial

from tests.benchmarks.timing import print_table, seconds_a_call
from tests.reading.calls.tools import TOOLBOX
from tests.reading.calls.writers import WRITERS

SIZE = 1_000_000
MARKERS = [
    *("<tool_call>", "</tool_call>", "<tool_call>a", "<tool_call>{", "<function=", "<function=a>", "</function>"),
    *("<parameter=a>", "</parameter>", '<invoke name="a">', "<arg_key>a</arg_key><arg_value>", "</arg_value>"),
    *('<｜DSML｜invoke name="a">', "[TOOL_CALLS]", "[TOOL_CALLS]a[ARGS]", "[ARGS]", "<|python_tag|>", "<|call|>"),
    *("<|tool_call_begin|>", "<｜tool▁call▁begin｜>", "<|channel|>commentary to=a ", "<|channel|>final", "assistant"),
    *("<|tool_call>call:a{", '<|"|>', "<escape>", "Action: a\n", "Action: a\nAction Input: ", "Observation:\n"),
    *("<tool_response>", "<think>", "</think>", "```", "```tool_code\n", "<search>", "search\n", "search("),
    *("a(", "a(b=", "a(b='", "a() ", "[a(", "print(", "a <tool_call> ", "a <function=a> ", "a <parameter=a> "),
    *("<", "[", "{", '"', "'", "\\", "#", "a", "a.", "a ", " ", "\n", "- ", "*"),
]
SETTINGS = [
    "",
    "<tool_call>",
    "<function=search><parameter=query>",
    "search(query=",
    "search(query='",
    "search(query='a')",
]


def seconds(start, piece, size):
    return seconds_a_call(partial(TOOLBOX.run_all, start + piece * (size // len(piece))))


def report():
    whole_calls = [write([("no_such_tool", {"a": "b"})]) + "\n" for write in WRITERS.values()]
    inputs = [(start, piece) for start in SETTINGS for piece in MARKERS] + [("", call) for call in whole_calls]
    times = {each: (seconds(*each, SIZE // 4), seconds(*each, SIZE)) for each in inputs}
    slowest = sorted(times, key=lambda each: -times[each][1])[:10]
    rows = [(repr(start), repr(piece[:40]), f"{times[start, piece][1]:.2f}") for start, piece in slowest]
    print_table(["After", "A megabyte of", "CPU seconds"], rows)
    # Below a twentieth of a second, a ratio is mostly noise.
    growth, worst = max((large / small, each) for each, (small, large) in times.items() if small > 0.05)
    print(f"{len(inputs)} inputs. Four times the text takes at most {growth:.1f} times as long, on {worst!r}.")


if __name__ == "__main__":
    report()
