"""Which item of one list stands for which of another, in time and memory that grow with the lists' length."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping
from heapq import nsmallest

from atomic_schemas.checks.scoring.trees import Node

# An item is compared with about this many others, and its best few stand for a pairing in each round.
_COMPARED = 24
_KEPT = 4


def counterparts[A, B](first: Mapping[A, Node], second: Mapping[B, Node]) -> dict[A, B]:
    """Pair the keys of equal items, and then of the most alike. Items that share nothing stay single."""
    ours, theirs = list(first.values()), list(second.values())
    unpaired: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, item in enumerate(theirs):
        unpaired[item.whole].append(position)
    pairs = {at: equal.popleft() for at, item in enumerate(ours) if (equal := unpaired.get(item.whole))}
    # Numbers are far quicker to compare than the facts that they stand for.
    numbers: defaultdict[Hashable, int] = defaultdict(lambda: len(numbers))
    taken = set(pairs.values())
    wanted = {at: {numbers[fact] for fact in item.facts} for at, item in enumerate(ours) if at not in pairs}
    offered = {at: {numbers[fact] for fact in item.facts} for at, item in enumerate(theirs) if at not in taken}
    while ranks := sorted(_likely_pairs(wanted, offered)):
        for *_, at, other in ranks:
            if at in wanted and other in offered:
                pairs[at] = other
                del wanted[at], offered[other]
    our_keys, their_keys = list(first), list(second)
    return {our_keys[at]: their_keys[other] for at, other in pairs.items()}


def _likely_pairs(wanted: dict[int, set[int]], offered: dict[int, set[int]]) -> Iterator[tuple[int, ...]]:
    """Yield each wanted item's best pairs, as tuples that sort the most alike first and end in the two positions."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for position, facts in offered.items():
        for fact in facts:
            holders[fact].append(position)
    commonness = {fact: len(positions) for fact, positions in holders.items()}
    seekers = Counter(fact for facts in wanted.values() for fact in facts)
    seen: Counter[int] = Counter()
    for at, facts in wanted.items():
        others: set[int] = set()
        # A name that two items share says more than a currency that all of them have.
        for fact in sorted(facts & commonness.keys(), key=lambda fact: (commonness[fact], fact)):
            if len(others) < _COMPARED:
                # Of many that hold a fact, those are tried that stand as far along their list as this item does.
                middle = seen[fact] * commonness[fact] // seekers[fact]
                start = max(min(middle - _COMPARED // 2, commonness[fact] - _COMPARED), 0)
                others.update(holders[fact][start : start + _COMPARED])
        seen.update(facts)
        shared = ((other, facts & offered[other]) for other in others)
        ranks = ((-len(both), sum(map(commonness.__getitem__, both)), abs(at - to), at, to) for to, both in shared)
        yield from nsmallest(_KEPT, ranks)
