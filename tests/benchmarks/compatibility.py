"""Times `check_compatible` and counts its verdicts: python -m tests.benchmarks.compatibility

Each round makes its classes anew, so a first check includes reading both types.
"""

import statistics
import time
from collections import Counter
from datetime import date
from typing import Annotated, Literal

from pydantic import Field, create_model

from atomic_schemas import check_compatible
from tests.checks.compatibility.generated import pair

ROUNDS = 21
PAIRS = 10_000
RECORDS, FIELDS_A_RECORD = 10, 20


def field_types(limit):
    return [
        Annotated[int, Field(ge=0, le=limit)],
        Annotated[str, Field(min_length=1, max_length=limit)],
        Annotated[list[Annotated[float, Field(ge=-limit)]], Field(max_length=limit)],
        Literal["low", "medium", "high"],
        str | None,
        dict[str, tuple[int, bool]],
        date,
    ]


def nested_schema(limit, innermost_limit):
    """Ten models of twenty fields, each but the innermost holding the next."""
    inner = None
    for level in range(RECORDS):
        types = field_types(limit)
        fields = {f"field_{at}": (types[at % len(types)], ...) for at in range(FIELDS_A_RECORD - 1)}
        last = Annotated[int, Field(le=innermost_limit)] if inner is None else list[inner] if level % 2 else inner
        inner = create_model(f"Level{level}", **fields, last=(last, ...))
    return inner


def milliseconds(producer, consumer, expected):
    start = time.process_time()
    result = check_compatible(producer, consumer)
    elapsed = time.process_time() - start
    assert result.verdict == expected
    return elapsed * 1000


def main():
    print("| Two nested schemas of 200 fields | First check | Later checks |\n|---|---|---|")
    for case, limits, expected in [
        ("they fit", (200, 200), "yes"),
        ("the innermost field does not, with its witness", (200, 50), "no"),
        ("91 fields do not, with a witness for each fault", (50, 50), "no"),
    ]:
        schemas = ((nested_schema(100, 100), nested_schema(*limits)) for _ in range(ROUNDS))
        rounds = [[milliseconds(*each, expected) for _ in range(2)] for each in schemas]
        first, later = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {case} | {first:.0f} ms | {later:.0f} ms |")
    verdicts = Counter(check_compatible(*pair(seed)[1:]).verdict for seed in range(PAIRS))
    print(
        f"\nOf {PAIRS:,} generated pairs: " + ", ".join(f"{count:,} {name}" for name, count in verdicts.most_common())
    )


if __name__ == "__main__":
    main()
