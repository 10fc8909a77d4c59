"""The rules for scalars and choices."""

import math
import operator
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind
from atomic_schemas.checks.compatibility.samples import Sampler, telling_values
from atomic_schemas.checks.compatibility.views import (
    BOUNDS,
    LOWER_BOUNDS,
    TEMPORAL,
    UPPER_BOUNDS,
    accepts,
    bound_value,
    integer_range,
    scalar_type,
)
from atomic_schemas.checks.compatibility.wording import Phrase, constraint_text, listed, phrase, type_text, value_text
from atomic_schemas.shapes import Scalar, Shape

# What else reads every value of a kind or format, as Pydantic writes that in JSON.
_ALSO_READ_AS = {"integer": ("number", "decimal"), "number": ("decimal",), "string": ("bytes",)}
_UNLESS_STRICT = {"decimal": ("number",), "date": ("date-time",)}
_TEXT_LENGTHS = {"date": (10, 10), "uuid": (36, 36), "bytes": (0, math.inf), "hex": (0, math.inf)}
_TEXT_LENGTHS["base64"] = _TEXT_LENGTHS["hex"]


def wrong_type(producer: Shape, consumer: Shape) -> Doubt:
    """Return the doubt about two shapes that no rule relates."""

    def examples(sampler: Sampler) -> Iterator[Any]:
        return chain(telling_values(producer, consumer), sampler.variants(producer))

    return Doubt(Kind.MISMATCH, not_taken(type_text(producer), consumer), examples)


def compare_values(values: Sequence[Any], producer: Shape, consumer: Shape) -> list[Doubt]:
    """Compare a type with few values by trying each."""
    verdicts = [(value, not isinstance(value, list | dict) and accepts(consumer, value)) for value in values]
    refused = [value for value, verdict in verdicts if not verdict]
    if not refused:
        return []
    is_certain = any(verdict is False for _, verdict in verdicts)
    message = not_taken(listed(map(value_text, refused)), consumer)
    return [Doubt(Kind.MISMATCH if is_certain else Kind.UNDECIDED, message, lambda sampler: refused)]


def compare_scalars(producer: Scalar, consumer: Scalar, *, as_input: bool) -> list[Doubt]:
    """Compare two scalars by their kinds and constraints."""
    if not _is_readable(producer, consumer, as_input=as_input):
        return [wrong_type(producer, consumer)]
    unmet = {name: value for name, value in consumer.constraints.items() if not _implies(producer, consumer, name)}
    if not _stays_finite(producer, consumer):
        unmet["finite"] = True
    if as_input:
        unmet |= _unmet_as_input(producer, consumer)
    if not unmet:
        return []
    needs = ", ".join(constraint_text(name, value) for name, value in unmet.items())
    undecidable = {"strict", "pattern", "patternFlags"} if _has_form(producer) else {"strict"}
    message = phrase("{consumer} requires {}, but {producer} gives {}", needs, type_text(producer))
    kind = Kind.UNDECIDED if unmet.keys() <= undecidable else Kind.MISMATCH
    return [Doubt(kind, message, lambda sampler: telling_values(producer, consumer))]


def not_taken(given: str, consumer: Shape) -> Phrase:
    """Say that ``consumer`` does not take what the text ``given`` stands for."""
    return phrase("{producer} can give {}, but {consumer} takes {}", given, type_text(consumer))


def _has_form(shape: Scalar) -> bool:
    """Say whether the text follows a pattern, which is not compared with other patterns."""
    return "pattern" in shape.constraints or scalar_type(shape) != "string"


def _is_readable(producer: Scalar, consumer: Scalar, *, as_input: bool) -> bool:
    given, taken = scalar_type(producer), scalar_type(consumer)
    if taken == given or taken in _ALSO_READ_AS.get(given, ()):
        return True
    if taken == "string":
        # A dump holds a Decimal as text, but others may well write a number.
        return producer.kind == "string" or (given == "decimal" and not as_input)
    is_coerced = "strict" not in consumer.constraints and taken in _UNLESS_STRICT.get(given, ())
    return is_coerced and not (given == "decimal" and producer.allows_nan)  # A float has no signalling NaN.


def _unmet_as_input(producer: Scalar, consumer: Scalar) -> dict[str, Any]:
    """Return what the consumer asks of input that the producer used to convert or trim first."""
    names = ["strict"] if "strict" not in producer.constraints else []
    if "trimmed" in producer.constraints and "trimmed" not in consumer.constraints:
        names += ["maxLength", "pattern"]
    return {name: consumer.constraints[name] for name in names if name in consumer.constraints}


def _implies(producer: Scalar, consumer: Scalar, name: str) -> bool:
    needed, given = consumer.constraints[name], producer.constraints.get(name)
    is_alike = scalar_type(producer) == scalar_type(consumer)
    if name in ("strict", "trimmed"):
        return True
    if name in BOUNDS:
        return _is_within(producer, consumer, name)
    if scalar_type(consumer) == "string":
        return _text_implies(producer, consumer, name)
    match name:
        case "multipleOf" if producer.kind == consumer.kind == "integer":
            return bool(producer.constraints.get(name, 1) % needed == 0)
        case "maxDigits" | "decimalPlaces":
            return all(map(operator.le, _digits(producer), _digits(consumer)))
        case "minLength" | "maxLength" if is_alike and given is not None:
            return bool(given >= needed if name == "minLength" else given <= needed)
        case "schemes" if is_alike and given is not None:
            return set(given) <= set(needed)
    return is_alike and bool(given == needed)


def _text_implies(producer: Scalar, consumer: Scalar, name: str) -> bool:
    given, needed = producer.constraints, consumer.constraints
    is_text = scalar_type(producer) == "string"
    if is_text:
        shortest, longest = given.get("minLength", 0), given.get("maxLength", math.inf)
    else:
        shortest, longest = _TEXT_LENGTHS.get(scalar_type(producer), (1, math.inf))
    # Trimming may leave nothing of a text whose length and pattern were right.
    survives = "trimmed" not in needed or "trimmed" in given or (not is_text and shortest > 0)
    if name == "maxLength":
        return bool(longest <= needed[name])
    if name == "minLength":
        return bool(needed[name] <= (shortest if survives else 0))
    return survives and all(given.get(part) == needed.get(part) for part in ("pattern", "patternFlags"))


def _is_within(producer: Scalar, consumer: Scalar, name: str) -> bool:
    is_lower = name in LOWER_BOUNDS
    if consumer.format in TEMPORAL and producer.format != consumer.format:
        return False
    limit = bound_value(scalar_type(consumer), consumer.constraints[name])
    for end, is_open in _ends(producer, consumer, is_lower=is_lower):
        if _offset(end) == _offset(limit):
            is_inside = end > limit if is_lower else end < limit
            may_touch = is_open or not name.startswith("exclusive")
            if is_inside or (end == limit and may_touch):
                return True
    return False


def _offset(value: Any) -> object:
    # A naive time is compared by its clock and an aware one by its instant, so bounds in two zones are not ordered.
    return value.utcoffset() if hasattr(value, "utcoffset") else None


def _ends(producer: Scalar, consumer: Scalar, *, is_lower: bool) -> Iterator[tuple[Any, bool]]:
    """Yield the producer's bounds on one side, as the consumer sees them, and whether each is out of reach."""
    for end, is_open in _own_ends(producer, is_lower=is_lower):
        if consumer.kind == "number" and producer.kind != "number":
            yield Decimal(repr(float(end))), False  # Rounding can carry a value onto its bound.
        else:
            yield end, is_open


def _own_ends(shape: Scalar, *, is_lower: bool) -> Iterator[tuple[Any, bool]]:
    if shape.kind == "integer":
        if (end := integer_range(shape)[not is_lower]) is not None:
            yield Decimal(end), False
        return
    for name in LOWER_BOUNDS if is_lower else UPPER_BOUNDS:
        if name in shape.constraints:
            yield bound_value(scalar_type(shape), shape.constraints[name]), name.startswith("exclusive")


def _magnitude(shape: Scalar) -> float:
    """Return a bound on the size of the numbers of ``shape``."""
    sides = ([abs(float(end)) for end, _ in _own_ends(shape, is_lower=side)] for side in (True, False))
    by_bounds = max(min(ends, default=math.inf) for ends in sides)
    return min(by_bounds, float(Decimal(1).scaleb(shape.constraints.get("maxDigits", 999))))


def _stays_finite(producer: Scalar, consumer: Scalar) -> bool:
    if consumer.kind not in ("number", "decimal") or consumer.allows_nan:
        return True
    may_overflow = consumer.kind == "number" and producer.kind != "number"
    return not (producer.allows_nan or may_overflow) or _magnitude(producer) < math.inf


def _digits(shape: Scalar) -> tuple[float, float, float]:
    """Return the most digits that a value can have: in all, after the point, and before it."""
    if shape.kind == "integer":
        low, high = integer_range(shape)
        count = math.inf if low is None or high is None else len(str(max(abs(low), abs(high))))
        return count, 0, count
    total, places = (shape.constraints.get(name, math.inf) for name in ("maxDigits", "decimalPlaces"))
    return total, min(total, places), total - places if places < math.inf else total
