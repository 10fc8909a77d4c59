"""Inputs that a producer is likely to accept. None is trusted before the producer has validated it.

The scalars are those that tell two types apart: the ones at the bounds, and a few of every sort.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from atomic_schemas.checks.compatibility.texts import COMMON_FORMATS, matching_texts, text_in_format
from atomic_schemas.checks.compatibility.views import (
    BOUNDS,
    TEMPORAL,
    accepts,
    few_values,
    input_fields,
    is_constant,
    item_at,
    key_text,
    length_range,
    scalar_type,
)
from atomic_schemas.shapes import Field, Items, Map, Record, Scalar, Shape, Union, members_of, resolve

ANY_KEY = "*"
"""The step of a path that stands for every key of a map."""

_VARIANTS_A_PART = 6
_VARIANT_DEPTH = 3
_LONGEST_SAMPLE = 100_000
COMMON_TEXTS = ("a", *map(text_in_format, COMMON_FORMATS), "1", "A", "Some words here.")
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


class _Endless(Exception):
    """The sample would have to hold itself."""


class Sampler:
    """Makes samples that give the first ``optional_fields`` optional fields of each record, and all required ones.

    A validator may ask for none, one or all of a record's optional fields, so a search tries several samplers.
    """

    def __init__(self, optional_fields: float = 0) -> None:
        self._optional_fields = optional_fields
        self._made: dict[Shape, Any] = {}
        self._open: set[Shape] = set()

    def one(self, shape: Shape) -> Any:
        """Return a plain sample. It is shared, so it must not be changed."""
        try:
            return self._one(shape)
        except _Endless:
            return None

    def variants(self, shape: Shape, depth: int = _VARIANT_DEPTH) -> Iterator[Any]:
        """Yield samples that each differ from the plain one in one place."""
        shape = resolve(shape)
        if isinstance(shape, Union):
            yield from map(self.one, shape.members)
            yield from (value for member in shape.members for value in islice(self.variants(member, depth), 1, None))
        elif isinstance(shape, Record | Items | Map):
            yield self.one(shape)
            yield from self._varied_parts(shape, depth - 1) if depth else ()
        else:
            yield from _values_of(shape)

    def sized(self, shape: Shape, length: int) -> Iterator[Any]:
        """Yield lists, maps or records that may have ``length`` entries."""
        if length > _LONGEST_SAMPLE:
            return
        if isinstance(shape, Items):
            yield self._list(shape, length, self.one)
            if shape.rest is not None and not shape.prefix:
                yield self._distinct(shape.rest, length)  # For a set, which counts equal items once.
        elif isinstance(shape, Map):
            yield dict.fromkeys(self._keys(shape, length), self.one(shape.values))
        else:
            yield from self.variants(shape)

    def list_with(self, item: Any, shape: Items, position: int) -> Any:
        """Return a list that has ``item`` at ``position``."""
        items = self._list(shape, max(length_range(shape)[0], position + 1), self.one)
        if shape.constraints.get("uniqueItems") and item in items:
            return items
        return [*items[:position], item, *items[position + 1 :]]

    def object_with(self, shape: Record | Map, key: str | None, value: Any, *, instead_of: Field | None = None) -> Any:
        """Return an object that has ``value`` under ``key``, in place of any other key of that field."""
        if key == ANY_KEY and instead_of is None:
            key = next(iter(self._keys(shape, 1)), "extra") if isinstance(shape, Map) else "extra"
        if key is None:
            return self.one(shape)
        other_keys = set(instead_of.keys if instead_of else ()) - {key}
        return {**self.object_without(shape, other_keys), key: value}

    def object_without(self, shape: Record | Map, keys: Collection[str]) -> dict[str, Any]:
        """Return an object that has none of ``keys``."""
        return {key: value for key, value in (self.one(shape) or {}).items() if key not in keys}

    def _one(self, shape: Shape) -> Any:
        shape = resolve(shape)
        if shape in self._made:
            return self._made[shape]
        if shape in self._open:
            raise _Endless
        self._open.add(shape)
        try:
            made = self._made[shape] = self._make(shape)
        finally:
            self._open.remove(shape)
        return made

    def _make(self, shape: Shape) -> Any:
        match shape:
            case Record():
                return self._record(shape)
            case Items():
                return self._list(shape, min(length_range(shape)[0], _LONGEST_SAMPLE), self._one)
            case Map():
                keys = self._keys(shape, min(length_range(shape)[0], _LONGEST_SAMPLE))
                return {key: self._one(shape.values) for key in keys}
            case Union():
                return self._member(shape)
        return next(iter(_values_of(shape)), None)

    def _record(self, shape: Record) -> dict[str, Any]:
        fields = input_fields(shape)
        sample = {field.key: self._field(field) for field in fields if field.required}
        for count, field in enumerate(field for field in fields if not field.required):
            # A tag may have a default, yet a tagged union demands it.
            if count < self._optional_fields or is_constant(field.shape):
                with suppress(_Endless):
                    sample[field.key] = self._field(field)
        return sample

    def _field(self, field: Field) -> Any:
        return field.examples[0] if field.examples else self._one(field.shape)

    def _member(self, shape: Union) -> Any:
        for member in shape.members:
            with suppress(_Endless):
                return self._one(member)
        raise _Endless

    def _list(self, shape: Items, length: int, make: Callable[[Shape], Any]) -> list[Any]:
        if shape.constraints.get("uniqueItems") and shape.rest is not None:
            return self._distinct(shape.rest, length)
        return [make(item) for position in range(length) if (item := item_at(shape, position)) is not None]

    def _keys(self, shape: Map, count: int) -> list[str]:
        return [key_text(key) for key in self._distinct(shape.keys, count)]

    def _distinct(self, shape: Shape, count: int) -> list[Any]:
        found: dict[object, Any] = {}
        for value in self.variants(shape) if count else ():
            # As members of a set, 1, 1.0 and True are one value.
            found.setdefault(repr(value) if isinstance(value, list | dict) else value, value)
            if len(found) == count:
                break
        return list(found.values())

    def _varied_parts(self, shape: Record | Items | Map, depth: int) -> Iterator[Any]:
        def few(part: Shape) -> Iterator[Any]:
            return islice(self.variants(part, depth), _VARIANTS_A_PART)

        if isinstance(shape, Record):
            yield from (
                self.object_with(shape, each.key, value) for each in input_fields(shape) for value in few(each.shape)
            )
            return
        if isinstance(shape, Map):
            yield from (self.object_with(shape, ANY_KEY, value) for value in few(shape.values))
            yield from (self.object_with(shape, key_text(key), self.one(shape.values)) for key in few(shape.keys))
        else:
            parts = enumerate(shape.parts)
            yield from (self.list_with(value, shape, position) for position, part in parts for value in few(part))
        yield from self.sized(shape, length_range(shape)[0] + 2)


def _values_of(shape: Shape) -> Iterable[Any]:
    """Return values of a shape that is not a container, the plainest first."""
    if (few := few_values(shape)) is not None:
        return few
    return _admitted(shape) if isinstance(shape, Scalar) else _ANYTHING


def telling_values(producer: Shape, consumer: Shape) -> Iterator[Any]:
    """Yield values of a scalar ``producer``, those that ``consumer`` seems to refuse first."""
    if not isinstance(producer, Scalar):
        return
    takers = members_of(consumer)
    accepted = []
    for value in _admitted(producer, *takers):
        if any(accepts(taker, value) for taker in takers):
            accepted.append(value)
        else:
            yield value
    yield from accepted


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
        yield from bounds if is_temporal else ()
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
        yield from (char * length for char in "a " for length in lengths if 0 <= length <= _LONGEST_SAMPLE)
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
        yield from map(str if kind == "decimal" else float, nearby)
