"""Which of the passages that state a value is its own: the one among the other values of its record."""

import re
from bisect import bisect
from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Number
from typing import NamedTuple

from atomic_schemas.display import Path
from atomic_schemas.sources.checking import passages
from atomic_schemas.sources.leaves import Leaf
from atomic_schemas.sources.numbers import scale_named
from atomic_schemas.sources.scope import SourceText

# These keep the work and the result in proportion to the input, however often a value is repeated.
_MOST_COMPARED, _MOST_SHARING = 8, 10


@dataclass(frozen=True, slots=True)
class Span:
    """A passage that states a value.

    Attributes:
        source: The name of its source; empty if that was given as a text alone.
        start: The offset of its first character in the original text.
        end: The offset after its last.
        text: The passage as the source has it.
        chunk: Which text of that name the offsets are in, from 0, where several documents share a name.
    """

    source: str
    start: int
    end: int
    text: str
    chunk: int = 0


class _Position(NamedTuple):
    source: int
    line: int
    start: int


class _Passages:
    """All that state one value, in the order of the sources and of their texts."""

    def __init__(self, leaf: Leaf, sources: Sequence[SourceText], line_ends: list[list[int]]) -> None:
        self.spans: dict[_Position, Span] = {}
        for number, source in enumerate(sources):
            reached = 0
            # Of two that overlap, such as "Korea" and "South Korea", the earlier and then the longer is kept.
            for start, end in sorted(passages(leaf, source), key=lambda passage: (passage[0], -passage[1])):
                if start >= reached:
                    position = _Position(number, bisect(line_ends[number], start), start)
                    self.spans[position] = Span(source.name, start, end, source.text[start:end], source.chunk)
                    reached = end
        self.positions = list(self.spans)
        self.unclaimed = OrderedDict.fromkeys(self.positions)
        self.leaves = 0

    def around(self, position: _Position) -> list[_Position]:
        index = bisect(self.positions, position)
        return self.positions[max(index - 2, 0) : index + 2]


def places_of(leaves: Sequence[Leaf], sources: Sequence[SourceText]) -> list[list[Span]]:
    """Return the passages that state each leaf, its own first; only its own, if many leaves have that value."""
    line_ends = [[end.start() for end in re.finditer("\n", source.text)] for source in sources]
    by_value: dict[object, _Passages] = {}
    records: defaultdict[Path, dict[int, _Passages]] = defaultdict(dict)
    for index, leaf in enumerate(leaves):
        scale = scale_named(leaf.path) if isinstance(leaf.value, Number) else 0
        key = (type(leaf.value), leaf.value if isinstance(leaf.value, Hashable) else index, leaf.ways, scale)
        by_value[key] = found = by_value.get(key) or _Passages(leaf, sources, line_ends)
        found.leaves += 1
        if found.spans:
            records[leaf.path[:-1]][index] = found
    places: list[list[Span]] = [[] for _ in leaves]
    # Inner records claim first, so that a total leaves a line the amount that they share.
    for path in sorted(records, key=len, reverse=True):
        for index, own in _claim(records[path]).items():
            found = records[path][index]
            others = found.positions if found.leaves <= _MOST_SHARING else []
            places[index] = [found.spans[each] for each in dict.fromkeys([own, *others])]
    return places


def _claim(record: dict[int, _Passages]) -> dict[int, _Position]:
    """Place the rarest value where the others are nearest, and then each of those beside the ones that are placed."""
    rarest_first = sorted(record, key=lambda index: len(record[index].positions))
    compared = [record[index] for index in rarest_first[:_MOST_COMPARED]]
    claimed: dict[int, _Position] = {}
    for index in rarest_first:
        found, placed = record[index], list(islice(claimed.values(), _MOST_COMPARED))
        choices = [*islice(found.unclaimed, _MOST_COMPARED), *(each for at in placed for each in found.around(at))]
        if placed:
            claimed[index] = min(choices, key=lambda choice: _cost(choice, placed, found))
        else:
            claimed[index] = min(choices or found.positions[:1], key=lambda choice: _spread(choice, compared))
        found.unclaimed.pop(claimed[index], None)
    return claimed


def _spread(choice: _Position, record: list[_Passages]) -> list[int]:
    nearest = [min(_distance(choice, each) for each in found.around(choice)) for found in record]
    return [sum(each.source for each in nearest), sum(each.line for each in nearest)]


def _cost(choice: _Position, placed: list[_Position], found: _Passages) -> tuple[int, ...]:
    """A passage on the record's own line comes first, even if it is claimed; elsewhere, one that is not."""
    distance, is_claimed = min(_distance(choice, each) for each in placed), choice not in found.unclaimed
    return distance.source, is_claimed and distance.line > 0, distance.line, is_claimed, distance.start


def _distance(first: _Position, second: _Position) -> _Position:
    return _Position(first.source != second.source, abs(first.line - second.line), abs(first.start - second.start))
