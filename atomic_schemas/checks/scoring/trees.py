"""Answers as trees of comparable values, and which item of one list stands for which of another."""

import dataclasses
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from decimal import Decimal
from enum import Enum
from types import NoneType
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_json, to_jsonable_python

from atomic_schemas.errors import Problem
from atomic_schemas.notation.locales import using_locale
from atomic_schemas.parsing.batches.summary import CountedField
from atomic_schemas.parsing.fitting.walk import ABSENT
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.refused_values import typed
from atomic_schemas.parsing.results import breaks_a_rule, place_of
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.shapes import Items
from atomic_schemas.sources.scope import unchecked
from atomic_schemas.sources.words import comparable

# Most values are of these, and asking each whether it is a model or a mapping would take longer than all else.
_SINGLE = frozenset({str, int, float, bool, Decimal, NoneType, object})
_NO_PARTS: "dict[Any, Node]" = {}

# An item is compared with about this many others, and its best few stand for a pairing in each round.
_COMPARED = 24
_KEPT = 4

type _Facts = dict[int, tuple[int, ...]]
"""The numbers of each item's facts, by its position."""


@dataclasses.dataclass(slots=True)
class Node:
    """A single value, which has an ``identity``; or one that holds ``parts``; or None, which has neither."""

    field: str = ""
    value: Any = None
    written: Any = ABSENT
    """What the data holds here, if the tree was made from data."""
    identity: Hashable = None
    parts: "dict[Any, Node]" = dataclasses.field(default_factory=dict)
    is_list: bool = False
    is_ordered: bool = True
    problem: Problem | None = None

    @property
    def whole(self) -> Hashable:
        """What is equal for two nodes if they hold the same."""
        if self.identity is not None:
            return self.identity
        wholes = ((key, part.whole) for key, part in self.parts.items())
        return self._bag((key, whole) for key, whole in wholes if whole != frozenset())

    @property
    def facts(self) -> frozenset[Hashable]:
        """Every single value inside, with the keys that lead to it."""
        if self.identity is not None:
            return frozenset([self.identity])
        return self._bag((key, fact) for key, part in self.parts.items() for fact in part.facts)

    def _bag(self, entries: Iterable[tuple[Any, Hashable]]) -> frozenset[Hashable]:
        """Return the entries as a set: where order does not count, less positions and with their repeats numbered."""
        if self.is_ordered:
            return frozenset(entries)
        counts = Counter(entry for _, entry in entries)
        return frozenset((entry, repeat) for entry, count in counts.items() for repeat in range(count))


class TreeMaker:
    """Makes the trees of one target's answers. With ``loose``, text is apart from case, spacing and punctuation."""

    def __init__(self, target: Target, *, loose: bool = False, with_defaults: bool = True) -> None:
        self.root = CountedField(target.shape)
        self._target = target
        self._loose = loose
        self._with_defaults = with_defaults

    def of_value(self, value: Any) -> Node:
        return self._node(value, self.root, ABSENT)

    def of_data(self, data: Any, problems: Iterable[Problem] = ()) -> Node:
        """Return the tree of fitted data, with each problem on the value that it puts in doubt."""
        with unchecked(), using_locale(self._target.locale):
            value = typed(data, self._target.shape, lambda each: self._target.validator.validate_json(to_json(each)))
        tree = self._node(value, self.root, data)
        for problem in problems:
            node, place = tree, self.root
            for step in place_of(problem):
                place = place.at(step)
                if node.identity is None:
                    node = node.parts.setdefault(place.key or step, Node(place.name))
            # Each value in an object that breaks a rule may be right.
            if not (isinstance(node.written, dict | list) and breaks_a_rule(problem)):
                node.problem = problem
        return tree

    def _node(self, value: Any, place: CountedField, written: Any) -> Node:
        if isinstance(value, RootModel):
            return self._node(value.root, place, written)
        if (entries := self._entries(value)) is None:
            if value is None:
                return Node(place.name, value, written)
            return Node(place.name, value, written, self._identity(value), _NO_PARTS)
        node = Node(place.name, value, written)
        given = _by_key(self._entries(written) or {}, place)
        # A key that is no field may yet be one that the user's validator reads.
        for key, item in (given | _by_key(entries, place)).items():
            node.parts[key] = self._node(item, place.at(key), given.get(key, ABSENT))
        if isinstance(value, list | tuple | deque | Set) and not place.is_positional:
            is_set = any(isinstance(each, Items) and each.constraints.get("uniqueItems") for each in place.members)
            kinds = {type(item) for item in value if item is not None}
            node.is_list = True
            node.is_ordered = bool(kinds) and kinds <= {int, float, Decimal} and not is_set
        return node

    def _entries(self, value: Any) -> Mapping[Any, Any] | None:
        """Return what ``value`` holds, by name, key or position; or None for a single value."""
        if type(value) in _SINGLE:
            return None
        if isinstance(value, BaseModel):
            members = members_in(value).items()
            return {name: item for name, item in members if self._with_defaults or name in value.model_fields_set}
        if isinstance(value, Set):
            return dict(enumerate(sorted(value, key=repr)))
        if isinstance(value, Mapping):
            # The keys as JSON spells them, which is how data has them.
            return dict(zip(to_jsonable_python(dict.fromkeys(value), fallback=str), value.values(), strict=False))
        is_record = dataclasses.is_dataclass(value) and not isinstance(value, Enum)
        return members_in(value) if is_record or isinstance(value, list | tuple | deque) else None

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
                return ("number", "nan") if number.is_nan() else number
            case str():
                return comparable(value) if self._loose else value
        return "other", value if isinstance(value, Hashable) else repr(value)


def _by_key(entries: Mapping[Any, Any], place: CountedField) -> dict[Any, Any]:
    return {place.at(step).key or step: item for step, item in entries.items()}


def counterparts[A, B](first: Mapping[A, Node], second: Mapping[B, Node]) -> dict[A, B]:
    """Pair the keys of equal items, and then of the most alike. Items that share nothing stay single.

    Time and memory grow with the lists' length, and not with its square.
    """
    ours, theirs = list(first.values()), list(second.values())
    # Numbers are far quicker to compare than the facts that they stand for, and spare the garbage collector.
    numbers: defaultdict[Hashable, int] = defaultdict(lambda: len(numbers))
    wanted, offered = (
        {at: tuple(sorted(map(numbers.__getitem__, item.facts))) for at, item in enumerate(side)}
        for side in (ours, theirs)
    )
    numbers.clear()
    in_both = set(wanted.values()).intersection(offered.values())
    unpaired: defaultdict[Hashable, list[int]] = defaultdict(list)
    for other in reversed(offered):
        if offered[other] in in_both:
            unpaired[theirs[other].whole].append(other)
    pairs = {}
    for at, item in enumerate(ours):
        if wanted[at] in in_both and (equal := unpaired.get(item.whole)):
            pairs[at] = equal.pop()
            del wanted[at], offered[pairs[at]]
    while ranks := sorted(_likely_pairs(wanted, offered)):
        for *_, at, other in ranks:
            if at in wanted and other in offered:
                pairs[at] = other
                del wanted[at], offered[other]
    our_keys, their_keys = list(first), list(second)
    return {our_keys[at]: their_keys[other] for at, other in pairs.items()}


def _likely_pairs(wanted: _Facts, offered: _Facts) -> Iterator[tuple[int, ...]]:
    """Yield each wanted item's best pairs, as tuples that sort the most alike first and end in the two positions."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for position, facts in offered.items():
        for fact in facts:
            holders[fact].append(position)
    commonness = {fact: len(positions) for fact, positions in holders.items()}
    seekers = Counter(fact for facts in wanted.values() for fact in facts)
    seen: Counter[int] = Counter()
    for at, facts in wanted.items():
        own = set(facts)
        shared: dict[int, tuple[int, int]] = {}
        # A name that two items share says more than a currency that all of them have.
        rarest_first = sorted(own & commonness.keys(), key=lambda fact: (commonness[fact], fact))
        for tried, fact in enumerate(rarest_first):
            # An item that has not been met yet can share only the facts that are left.
            if len(shared) >= _COMPARED or any(-rank[0] > len(rarest_first) - tried for rank in shared.values()):
                break
            # Of many that hold a fact, those are tried that stand as far along their list as this item does.
            middle = seen[fact] * commonness[fact] // seekers[fact]
            start = max(min(middle - _COMPARED // 2, commonness[fact] - _COMPARED), 0)
            for other in holders[fact][start : start + _COMPARED]:
                both = own.intersection(offered[other])
                shared[other] = -len(both), sum(map(commonness.__getitem__, both))
        seen.update(facts)
        yield from sorted((*rank, abs(at - other), at, other) for other, rank in shared.items())[:_KEPT]
