"""Scores `parse` on the labelled replies: python -m tests.benchmarks.accuracy"""

from collections import Counter

from atomic_schemas import try_parse
from tests.corpus.cases import TYPES_OF_FILE, load


def tally(cases):
    counts = Counter(case.outcome for case in cases)
    for case in cases:
        if (result := try_parse(case.text, case.target)).ok:
            is_right = case.outcome != "refuse" and case.is_expected(result.value)
            counts[f"{case.outcome} recovered" if is_right else "wrong"] += 1
    return counts


def main():
    print("| File | Replies | Must be recovered | May be recovered | Silently wrong |\n|---|---|---|---|---|")
    for name in TYPES_OF_FILE:
        counts = tally(cases := load(name))
        must, may = (f"{counts[f'{outcome} recovered']} of {counts[outcome]}" for outcome in ("value", "either"))
        print(f"| `{name}.jsonl` | {len(cases)} | {must} | {may} | {counts['wrong']} |")


if __name__ == "__main__":
    main()
