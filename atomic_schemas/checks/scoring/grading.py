"""One value against the expected one: a mark for each single value that either of them holds."""

import dataclasses
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, RootModel

from atomic_schemas.display import Path
from atomic_schemas.parsing.batches.summary import CountedField
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.words import comparable

type MarkKind = Literal["right", "wrong", "missing", "extra"]
type _Facts = frozenset[Hashable]


class Mark(NamedTuple):
    """What became of one value. A list position in ``path`` is the expected item's, or else the extra one's."""

    kind: MarkKind
    field: str
    path: Path
    expected: Any
    got: Any


@dataclasses.dataclass
class _Node:
    """A value that is not None: a single one, which has an ``identity``, or one that holds ``parts``."""

    field: str
    value: Any
    identity: Hashable = None
    parts: "dict[Any, _Node]" = dataclasses.field(default_factory=dict)
    is_list: bool = False

    @cached_property
    def whole(self) -> Hashable:
        """What is equal for two nodes if they hold the same, in any order."""
        return self.identity or self._bag((key, part.whole) for key, part in self.parts.items())

    @cached_property
    def facts(self) -> _Facts:
        """Every single value inside, with the keys that lead to it."""
        if self.identity is not None:
            return frozenset([self.identity])
        return self._bag((key, fact) for key, part in self.parts.items() for fact in part.facts)

    def _bag(self, entries: Iterable[tuple[Any, Hashable]]) -> _Facts:
        """Return the entries as a set, less list positions, and with their repeats numbered."""
        counts = Counter(entry if self.is_list else (key, entry) for key, entry in entries)
        return frozenset((entry, repeat) for entry, count in counts.items() for repeat in range(count))


class Grader:
    """Compares values of one type. With ``loose``, text is compared apart from case, spacing and punctuation."""

    def __init__(self, target: Any, *, loose: bool) -> None:
        self._root = CountedField(shape_of(target))
        self._loose = loose

    def marks(self, expected: Any, got: Any) -> list[Mark]:
        """Return the marks. None is no value, so a field that is None on both sides gets no mark."""
        return list(_marks(self._node(expected, self._root), self._node(got, self._root), ()))

    def _node(self, value: Any, place: CountedField) -> _Node | None:
        if isinstance(value, RootModel):
            return self._node(value.root, place)
        if value is None:
            return None
        if (entries := _entries(value)) is None:
            return _Node(place.name, value, identity=self._identity(value))
        is_list = isinstance(value, list | tuple | deque | Set) and not place.is_positional
        node = _Node(place.name, value, is_list=is_list)
        for step, item in entries.items():
            inner = place.at(step)
            if part := self._node(item, inner):
                node.parts[inner.key or step] = part
        return node

    def _identity(self, value: Any) -> Hashable:
        """Return what is equal for two single values if they mean the same."""
        match value:
            case Enum():
                return self._identity(value.value)
            case bool():
                return "boolean", value
            case int() | float() | Decimal():
                # By its digits, since the float 0.1 is not exactly the decimal 0.1.
                number = Decimal(repr(value) if isinstance(value, float) else value)
                return "number", "nan" if number.is_nan() else number
            case str() if self._loose:
                return "text", comparable(value)
        return "other", value if isinstance(value, Hashable) else repr(value)


def _entries(value: Any) -> Mapping[Any, Any] | None:
    """Return what ``value`` holds, by name, key or position; or None for a single value."""
    if isinstance(value, BaseModel):
        return {name: getattr(value, name, None) for name in type(value).model_fields} | (value.model_extra or {})
    if dataclasses.is_dataclass(value) and not isinstance(value, Enum):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, Set):
        return dict(enumerate(sorted(value, key=repr)))
    if isinstance(value, list | tuple | deque):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else None


def _marks(expected: _Node | None, got: _Node | None, path: Path) -> Iterator[Mark]:
    if expected is None or got is None or not _are_of_a_kind(expected, got):
        yield from _all_of(expected, "missing", path)
        yield from _all_of(got, "extra", path)
    elif expected.identity is not None:
        kind: MarkKind = "right" if expected.identity == got.identity else "wrong"
        yield Mark(kind, expected.field, path, expected.value, got.value)
    else:
        pairs = _counterparts(expected, got) if expected.is_list else {key: key for key in expected.parts}
        for key, part in expected.parts.items():
            yield from _marks(part, got.parts.get(pairs[key]) if key in pairs else None, _under(path, key))
        taken = set(pairs.values())
        for key, part in got.parts.items():
            if key not in taken:
                yield from _all_of(part, "extra", _under(path, key))


def _are_of_a_kind(first: _Node, second: _Node) -> bool:
    return (first.identity is None, first.is_list) == (second.identity is None, second.is_list)


def _all_of(node: _Node | None, kind: Literal["missing", "extra"], path: Path) -> Iterator[Mark]:
    if node is None:
        return
    if node.identity is not None:
        yield Mark(kind, node.field, path, *((node.value, None) if kind == "missing" else (None, node.value)))
    for key, part in node.parts.items():
        yield from _all_of(part, kind, _under(path, key))


def _under(path: Path, key: object) -> Path:
    step = key.value if isinstance(key, Enum) else key
    return *path, step if isinstance(step, str | int) else str(step)


def _counterparts(expected: _Node, got: _Node) -> dict[int, int]:
    """Pair the positions of two lists' items: equal items, then the most alike. Items that share nothing stay single.

    The best of all pairings would take cubic time to find; taking the best pair first takes quadratic time at worst.
    """
    unpaired: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, item in got.parts.items():
        unpaired[item.whole].append(position)
    pairs = {at: equal.popleft() for at, item in expected.parts.items() if (equal := unpaired.get(item.whole))}
    wanted = {at: item.facts for at, item in expected.parts.items() if at not in pairs}
    offered = {position: got.parts[position].facts for positions in unpaired.values() for position in positions}
    for at, position in _most_alike_first(wanted, offered):
        if at not in pairs and offered.pop(position, None) is not None:
            pairs[at] = position
    return pairs


def _most_alike_first(wanted: dict[int, _Facts], offered: dict[int, _Facts]) -> list[tuple[int, int]]:
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    for position, facts in offered.items():
        for fact in facts:
            holders[fact].append(position)
    ranks = []
    for at, facts in wanted.items():
        shared: Counter[int] = Counter()
        # A name that two items share says more than a currency that all of them have.
        commonness: Counter[int] = Counter()
        for fact in facts & holders.keys():
            shared.update(holders[fact])
            commonness.update(dict.fromkeys(holders[fact], len(holders[fact])))
        ranks += [(-count, commonness[other], abs(at - other), at, other) for other, count in shared.items()]
    return [(at, other) for *_, at, other in sorted(ranks)]
