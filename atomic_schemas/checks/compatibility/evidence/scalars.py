"""Values of scalars that tell two types apart: those at the bounds, and a few of every sort."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

from pydantic_core import to_jsonable_python

from atomic_schemas.checks.compatibility.evidence.formats import text_in_format
from atomic_schemas.checks.compatibility.evidence.patterns import matching_texts
from atomic_schemas.checks.compatibility.values import BOUNDS, TEMPORAL, accepts, bound_value, few_values, scalar_type
from atomic_schemas.checks.compatibility.views import alternatives
from atomic_schemas.shapes import Opaque, Scalar, Shape, per_shape

LONGEST_SAMPLE = 100_000
_COMMON_FORMATS = ("uri", "email", "date", "country", "ipv4", "date-time", "phone", "base64")
COMMON_TEXTS = ("a", *map(text_in_format, _COMMON_FORMATS), "1", "A", "Some words here.")
"""Between them, these pass most validators that people write for text."""

_UUIDS = [text_in_format(f"uuid{version}") for version in (4, 1, 3, 5, 6, 7, 8)]
_URLS = [f"{scheme}://example.com/a" for scheme in ("https", "http", "ftp", "ws", "postgres", "redis", "other")]
_USUAL: dict[str, list[Any]] = {
    "string": ["a", "", " ", " a ", *COMMON_TEXTS[1:], "!", "a" * 300],
    "integer": [1, 0, -1, 2, 3, 7, 100, -100, 10**6 + 1, -(10**6) - 1, 10**30, -(10**30), 10**400],
    "number": [0.5, 1.0, 0.0, -1.0, -0.5, 0.123456789, 2.0, 100.0, 1e6 + 0.5, 1e30, math.inf, -math.inf, math.nan],
    "decimal": [
        "0.5",
        "1",
        "0",
        "-1",
        "-0.5",
        "0.123456789",
        "1000000.5",
        "-1000000",
        "1E+30",
        "1E+400",
        "1E-400",
        "NaN",
        "sNaN",
    ],
    "date": [text_in_format("date"), "2999-12-31", "0001-01-01"],
    "time": [text_in_format("partial-time"), text_in_format("time"), "23:59:59.999999", "00:00:00"],
    "date-time": [f"{day}T03:04:05{zone}" for day in ("2024-01-02", "2999-12-31", "0001-01-02") for zone in ("Z", "")],
    "duration": [text_in_format("duration"), "PT0S", "-P1D", "P9999D"],
    "uuid": _UUIDS,
    "url": [*_URLS, "file:///a", "mailto:name@example.com", f"https://example.com/{'a' * 3000}"],
    "multi-host-url": _URLS,
    "bytes": ["a", "", "é"],
    "base64": [text_in_format("base64"), ""],
    "hex": ["61", ""],
}
_ANYTHING: tuple[Any, ...] = ("a", None, 1, 0.5, True, [], {}, [[]], {"a": {}}, "", -1, *COMMON_TEXTS[1:])


@per_shape
def values_of(shape: Shape) -> tuple[Any, ...]:
    """Return values of a shape that is not a container, the plainest first."""
    if isinstance(shape, Opaque):
        return _ANYTHING
    if (few := few_values(shape)) is not None:
        return few
    return tuple(_admitted(shape)) if isinstance(shape, Scalar) else ()


@per_shape
def first_value(shape: Shape) -> Any:
    """Return one value of a shape that is not a container, without working out the others."""
    if isinstance(shape, Scalar) and few_values(shape) is None:
        return next(_admitted(shape), None)
    return next(iter(values_of(shape)), None)


def telling_values(producer: Shape, consumer: Shape) -> Iterator[Any]:
    """Yield values of a scalar ``producer``, those that ``consumer`` seems to refuse first."""
    if not isinstance(producer, Scalar):
        return
    takers = alternatives(consumer)
    accepted = []
    for value in _admitted(producer, *takers):
        if any(accepts(taker, value) for taker in takers):
            accepted.append(value)
        else:
            yield value
    yield from accepted


def spread(shape: Shape, count: int) -> Iterator[Any]:
    """Yield up to ``count`` further values of a number or a text, to fill a set or the keys of a map."""
    start = first_value(shape)
    for index in range(1, count + 1) if isinstance(shape, Scalar) else ():
        if type(start) in (int, float):
            step = index * shape.constraints.get("multipleOf", 1 if type(start) is int else 1 / (count + 1))
            candidates = [start + step, start - step]
        else:
            candidates = [f"{start}{index}", f"{str(start)[:-1]}{chr(ord('a') + index % 26)}"]
        yield from (value for value in candidates if accepts(shape, value))


def _admitted(shape: Scalar, *others: Shape) -> Iterator[Any]:
    kind = scalar_type(shape)
    usual = _USUAL.get(kind, [])
    seen = set()
    near = (value for source in dict.fromkeys((*others, shape)) for value in _near_limits(shape, source))
    for group in (usual[:1], near, usual[1:]):
        for value in group:
            if repr(value) not in seen and accepts(shape, value) is not False:
                seen.add(repr(value))
                yield value


def _near_limits(shape: Scalar, source: Shape) -> Iterator[Any]:
    """Yield values of the kind of ``shape`` around the constraints of ``source``."""
    limits = source.constraints
    kind = scalar_type(shape)
    is_temporal = isinstance(source, Scalar) and source.format in TEMPORAL
    bounds = [limits[name] for name in BOUNDS if name in limits]
    if kind in TEMPORAL:
        for bound in bounds if isinstance(source, Scalar) and source.format == kind else ():
            yield from _moments_around(bound_value(kind, bound), kind)
    elif kind in ("integer", "number", "decimal"):
        step = Decimal(str(shape.constraints.get("multipleOf", 1)))
        points = [Decimal(str(bound)) for bound in bounds if not is_temporal]
        points += [Decimal(value) for value in few_values(source) or () if type(value) in (int, float)][-2:]
        for point in [*filter(Decimal.is_finite, points), *_digit_limits(limits), step]:
            yield from _numbers_around(point, kind, step)
    elif kind in ("string", "bytes"):
        yield from matching_texts(limits["pattern"]) if "pattern" in limits else ()
        lengths = [
            limits[name] + shift for name in ("minLength", "maxLength") if name in limits for shift in (0, -1, 1)
        ]
        yield from (char * length for char in "a " for length in lengths if 0 <= length <= LONGEST_SAMPLE)
    elif "schemes" in limits:
        yield from (f"{scheme}://example.com/a" for scheme in limits["schemes"])


def _digit_limits(limits: Any) -> Iterator[Decimal]:
    for count in (limits[name] for name in ("maxDigits", "decimalPlaces") if name in limits):
        whole = limits.get("maxDigits", count) - limits.get("decimalPlaces", 0)
        yield from (Decimal(1).scaleb(power) for power in (count, count - 1, -count, -count - 1, whole, whole - 1))


def _numbers_around(point: Decimal, kind: str, step: Decimal) -> Iterator[Any]:
    with suppress(ArithmeticError):
        multiples = [(point // step + shift) * step for shift in (0, -1, 1, -2, 2)]
        if kind == "integer":
            yield from map(int, multiples)
            return
        nearby = [point, *multiples, *(point + Decimal(shift) for shift in ("0.5", "-0.5", "0.001", "-0.001"))]
        if kind == "decimal":
            yield from map(str, [*nearby, point + Decimal("1E-20"), point - Decimal("1E-20")])
        else:
            yield from map(float, nearby)
            yield from (math.nextafter(float(point), toward) for toward in (math.inf, -math.inf))


def _moments_around(moment: Any, kind: str) -> Iterator[Any]:
    yield to_jsonable_python(moment)
    unit = timedelta(days=1) if kind == "date" else timedelta(seconds=1)
    for shift in (unit, -unit) if kind != "time" else ():
        with suppress(OverflowError):
            yield to_jsonable_python(moment + shift)
