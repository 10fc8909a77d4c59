"""Times `parse` beside plain Pydantic and json_repair: python -m tests.benchmarks.speed

The contenders take turns, in CPU time, and each ratio is the median over the rounds of one run.
"""

import json
import re
import statistics
import time

import json_repair
from pydantic import BaseModel

from atomic_schemas import parse

ROUNDS = 31
SECONDS_A_TURN = 0.02


class Product(BaseModel):
    product_name: str
    quantity: int
    unit_price: float
    tags: list[str]
    in_stock: bool
    note: str | None = None


class Catalogue(BaseModel):
    title: str
    products: list[Product]


def catalogue(size):
    products = [
        Product(
            product_name=f"Walnut shelf, model {number}",
            quantity=number,
            unit_price=number * 1.25,
            tags=["wood", "living room"],
            in_stock=number % 3 > 0,
            note="Ships in two boxes" if number % 2 else None,
        )
        for number in range(size)
    ]
    return Catalogue(title="Spring range", products=products)


def with_broken_syntax(text):
    """Unquoted keys, single quotes and trailing commas."""
    return re.sub(r"(?=[}\]])", ",", re.sub(r'"(\w+)":', r"\1:", text).replace('"', "'"))


def seconds_a_call(function, calls):
    start = time.process_time()
    for _ in range(calls):
        function()
    return (time.process_time() - start) / calls


def compare(ours, theirs, expected):
    """Return our time, theirs, and the ratio of ours to theirs."""
    assert ours() == theirs() == expected
    calls = [max(1, int(SECONDS_A_TURN / seconds_a_call(function, 3))) for function in (ours, theirs)]
    rounds = [(seconds_a_call(ours, calls[0]), seconds_a_call(theirs, calls[1])) for _ in range(ROUNDS)]
    return *map(statistics.median, zip(*rounds, strict=True)), statistics.median(a / b for a, b in rounds)


def report(work, peer, ours, theirs, ratio):
    verdict = f"{ratio:.1f} times its time" if ratio >= 1 else f"{1 / ratio:.1f} times faster"
    print(f"| {work} | {ours * 1e6:,.0f} µs | {peer}, {theirs * 1e6:,.0f} µs | {verdict} |")


def main():
    expected = catalogue(32)
    clean = json.dumps(expected.model_dump())
    fenced = f"Here is the catalogue:\n\n```json\n{clean}\n```\n\nAnything else?"
    broken = with_broken_syntax(clean)
    loose = re.sub(r": (\d[\d.]*)", r': "\1"', re.sub(r"_(\w)", lambda match: match[1].upper(), clean))
    pydantic = "Pydantic on clean JSON", lambda: Catalogue.model_validate_json(clean)
    repairer = "json_repair and Pydantic", lambda: Catalogue.model_validate(json_repair.loads(broken))
    print(f"| Reply of {len(clean):,} characters | Ours | Compared with | Ratio |\n|---|---|---|---|")
    for work, text, (peer, theirs) in [
        ("clean", clean, pydantic),
        ("in a fence, with prose", fenced, pydantic),
        ("camelCase keys, numbers as strings", loose, pydantic),
        ("unquoted keys, single quotes, trailing commas", broken, repairer),
    ]:
        report(work, peer, *compare(lambda text=text: parse(text, Catalogue), theirs, expected))


if __name__ == "__main__":
    main()
