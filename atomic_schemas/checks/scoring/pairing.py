"""Which item of one list stands for which of another, in time and memory that grow with the lists' length."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping

from atomic_schemas.checks.scoring.trees import Node

# An item is compared with about this many others, and its best few stand for a pairing in each round.
_COMPARED = 24
_KEPT = 4

type _Facts = dict[int, tuple[int, ...]]
"""The numbers of each item's facts, by its position."""


def counterparts[A, B](first: Mapping[A, Node], second: Mapping[B, Node]) -> dict[A, B]:
    """Pair the keys of equal items, and then of the most alike. Items that share nothing stay single."""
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
