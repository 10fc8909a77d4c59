"""Scores parsers on the labelled replies."""

from collections import Counter
from functools import cache, partial

from atomic_schemas import parse
from tests.benchmarks.peers import PEERS
from tests.benchmarks.timing import print_table
from tests.corpus.cases import TYPES_OF_FILE, load

OURS = "atomic_schemas"
PARSERS = {OURS: lambda target: partial(parse, target=target), **PEERS}


def tally(name, cases):
    parser_for = cache(PARSERS[name])
    counts = Counter(case.outcome for case in cases)
    for case in cases:
        parser = parser_for(case.target)
        try:
            value = parser(case.text)
        except Exception:  # noqa: BLE001  A peer refuses with any exception.
            continue
        counts[f"{case.outcome} recovered" if case.outcome != "refuse" and case.is_expected(value) else "wrong"] += 1
    return counts


def cells(counts):
    return [
        *(f"{counts[f'{outcome} recovered']} of {counts[outcome]}" for outcome in ("value", "either")),
        counts["wrong"],
    ]


def report():
    """Print the tables, and return each parser's counts on the replies whose types every peer can take."""
    columns = ["Must be recovered", "May be recovered", "Silently wrong"]
    cases = load("written") + load("recorded")
    counts = {name: tally(name, cases) for name in PARSERS}
    print_table([f"Parser, on {len(cases)} replies", *columns], [[name, *cells(each)] for name, each in counts.items()])
    by_file = [[f"`{name}.jsonl`", len(load(name)), *cells(tally(OURS, load(name)))] for name in TYPES_OF_FILE]
    print_table(["Ours, by file", "Replies", *columns], by_file)
    return counts
