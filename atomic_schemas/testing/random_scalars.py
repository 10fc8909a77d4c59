"""Random numbers and texts within constraints, which go by their names in JSON Schema."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from random import Random
from typing import Any

from atomic_schemas.building.json_schema.dialects import plain_pattern
from atomic_schemas.checks.compatibility.evidence.formats import text_in_format
from atomic_schemas.checks.compatibility.evidence.patterns import matching_text

WORDS = (
    *("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbour", "island", "juniper", "kestrel"),
    *("lantern", "meadow", "north", "orchard"),
)
# Python's patterns have no Unicode properties, so one character stands for each.
_PROPERTIES = {"Lu": "A", "N": "1", "Nd": "1", "P": "!", "Z": " ", "Zs": " "}


def random_number(random: Random, kind: str, limits: Mapping[str, Any]) -> int | float | Decimal:
    """Return a number of a kind that is likely to be within ``limits``; it may fall on a bound that is exclusive."""

    def given(*names: str) -> list[Decimal]:
        return [Decimal(str(limits[name])) for name in names if name in limits]

    low = max(given("minimum", "exclusiveMinimum"), default=None)
    high = min(given("maximum", "exclusiveMaximum"), default=None)
    span = 100 * max([Decimal(1), *given("multipleOf")])
    if low is None:
        low = Decimal(0) if high is None or high > 0 else high - span
    high = low + span if high is None else high
    fineness = min((high - low).adjusted() - 2, -2)
    [step] = given("multipleOf") or [Decimal(1) if kind == "integer" else Decimal(10) ** fineness]
    number = low if low == high else step * random.randint(*sorted((math.ceil(low / step), math.floor(high / step))))
    return int(number) if kind == "integer" else float(number) if kind == "number" else number


def random_text(random: Random, form: str, limits: Mapping[str, Any]) -> str:
    """Return a text that is likely to be within ``limits``: one for its pattern, or else in the format ``form``."""
    shortest, longest = limits.get("minLength", 0), limits.get("maxLength")
    text = _matching(random, limits["pattern"], shortest) if "pattern" in limits else _in_format(random, form)
    return text.ljust(shortest, text[-1:].strip() or "a")[:longest]


def _in_format(random: Random, form: str) -> str:
    return text_in_format(form, random.randrange(2_000_000), random.choice(WORDS)) or " ".join(random.sample(WORDS, 3))


def _matching(random: Random, pattern: str, shortest: int) -> str:
    with suppress(ValueError):
        pattern = plain_pattern(pattern)
    pattern = re.sub(r"\\p\{(\w+)\}", lambda found: _PROPERTIES.get(found[1], "a"), pattern)
    pattern = re.sub(r"\\k<(\w+)>", r"(?P=\1)", re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    # Python takes flags only at the start, and a text seldom needs them.
    pattern = re.sub(r"\(\?[a-z]+\)", "", pattern)
    return matching_text(pattern, random.choice, random.choice((2, 10, 2 * shortest + 10)))
