"""Inputs that a producer is likely to accept. None is trusted before the producer has validated it."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice
from typing import Any

from atomic_schemas.checks.compatibility.evidence.scalars import LONGEST_SAMPLE, first_value, spread, values_of
from atomic_schemas.checks.compatibility.values import few_values, key_text
from atomic_schemas.checks.compatibility.views import followed, input_fields, item_at, length_range
from atomic_schemas.shapes import Field, Items, Map, Record, Shape, Union

ANY_KEY = "*"
"""The step of a path that stands for every key of a map."""

_VARIANTS_A_PART = 6
_VARIANT_DEPTH = 3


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
        shape = followed(shape)
        if isinstance(shape, Union):
            yield from map(self.one, shape.members)
            yield from (value for member in shape.members for value in islice(self.variants(member, depth), 1, None))
        elif isinstance(shape, Record | Items | Map):
            yield self.one(shape)
            yield from self._varied_parts(shape, depth - 1) if depth else ()
        else:
            yield from values_of(shape)

    def sized(self, shape: Shape, length: int) -> Iterator[Any]:
        """Yield a list, map or record with ``length`` entries, if one can be made."""
        if length > LONGEST_SAMPLE:
            return
        if isinstance(shape, Items):
            yield self._list(shape, length, self.one)
            if shape.rest is not None and not shape.prefix:
                yield self._distinct(shape.rest, length)  # For a set, which counts equal items once.
        elif isinstance(shape, Map):
            yield dict.fromkeys(self._keys(shape, length), self.one(shape.values))
        elif isinstance(shape, Record):
            yield self.one(shape)
            extras = {f"extra{at}": self.one(shape.extras) for at in range(length) if isinstance(shape.extras, Shape)}
            yield {field.key: self.one(field.shape) for field in input_fields(shape)} | extras

    def repetitive(self, shape: Items) -> Iterator[Any]:
        """Yield a shortest list whose items are equal wherever they can be."""
        items = (item_at(shape, position) for position in range(length_range(shape)[0]))
        yield [self.one(item) for item in items if item is not None]

    def list_with(self, shape: Items, position: int, item: Any) -> Any:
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
        others = self.object_without(shape, instead_of.keys if instead_of else (key,))
        if isinstance(shape, Map) and len(others) >= length_range(shape)[1]:
            others = dict(list(others.items())[1:])
        return {**self.one(shape), key: value} if key in (self.one(shape) or ()) else {**others, key: value}

    def object_with_key(self, shape: Record | Map, key: Any, value: Any) -> Any:
        """Like `object_with`, for a key that is a value of the map's key type."""
        return self.object_with(shape, key_text(key), value)

    def object_without(self, shape: Record | Map, keys: Collection[str]) -> dict[str, Any]:
        """Return an object that has none of ``keys``."""
        if isinstance(shape, Map):
            fewest = length_range(shape)[0]
            others = [key for key in self._keys(shape, fewest + len(keys)) if key not in keys]
            return dict.fromkeys(others[:fewest], self.one(shape.values))
        return {key: value for key, value in (self.one(shape) or {}).items() if key not in keys}

    def _one(self, shape: Shape) -> Any:
        shape = followed(shape)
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
                return self._list(shape, min(length_range(shape)[0], LONGEST_SAMPLE), self._one)
            case Map():
                keys = self._keys(shape, min(length_range(shape)[0], LONGEST_SAMPLE))
                return {key: self._one(shape.values) for key in keys}
            case Union():
                return self._member(shape)
        return first_value(shape)

    def _record(self, shape: Record) -> dict[str, Any]:
        fields = input_fields(shape)
        sample = {field.key: self._field(field) for field in fields if field.required}
        for count, field in enumerate(field for field in fields if not field.required):
            # A tag may have a default, yet a tagged union demands it.
            if count < self._optional_fields or len(few_values(followed(field.shape)) or ()) == 1:
                try:
                    sample[field.key] = self._field(field)
                except _Endless:
                    continue
        return sample

    def _field(self, field: Field) -> Any:
        return field.examples[0] if field.examples else self._one(field.shape)

    def _member(self, shape: Union) -> Any:
        for member in shape.members:
            try:
                return self._one(member)
            except _Endless:
                continue
        raise _Endless

    def _list(self, shape: Items, length: int, make: Callable[[Shape], Any]) -> list[Any]:
        if shape.constraints.get("uniqueItems") and shape.rest is not None:
            return self._distinct(shape.rest, length)
        return [make(item) for position in range(length) if (item := item_at(shape, position)) is not None]

    def _keys(self, shape: Map, count: int) -> list[str]:
        return [key_text(key) for key in self._distinct(shape.keys, count)]

    def _distinct(self, shape: Shape, count: int) -> list[Any]:
        found: dict[object, Any] = {}
        for value in chain(self.variants(shape), spread(followed(shape), count)) if count else ():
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
            yield from (self.object_with_key(shape, key, self.one(shape.values)) for key in few(shape.keys))
        else:
            parts = enumerate(shape.parts)
            yield from (self.list_with(shape, position, value) for position, part in parts for value in few(part))
        yield from self.sized(shape, length_range(shape)[0] + 2)
