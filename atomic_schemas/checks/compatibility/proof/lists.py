"""The rules for lists, sets and tuples."""

import math
from collections.abc import Iterator
from functools import partial

from atomic_schemas.checks.compatibility.evidence.samples import Sampler
from atomic_schemas.checks.compatibility.proof.doubts import Comparer, Doubt, Kind, variants_of
from atomic_schemas.checks.compatibility.values import few_values, scalar_type
from atomic_schemas.checks.compatibility.views import alternatives, followed, item_at, length_range, signature
from atomic_schemas.checks.compatibility.wording import phrase
from atomic_schemas.shapes import Choice, Items, Map, Opaque, Scalar, Shape


def compare_lists(comparer: Comparer, producer: Items, consumer: Items) -> list[Doubt]:
    """Compare the lengths, and the items at each position."""
    shortest, longest = size_range(producer)
    doubts = list(compare_sizes((shortest, longest), producer, consumer))
    for position in range(int(min(longest, max(len(producer.prefix), len(consumer.prefix)) + 1))):
        given, taken = item_at(producer, position), item_at(consumer, position)
        if given is not None and taken is not None:
            wrap = partial(_with_item, producer, position)
            doubts += [doubt.inside(position, wrap) for doubt in comparer.compare(given, taken)]
    if consumer.constraints.get("uniqueItems") and longest > 0:
        doubts += _as_set(producer, consumer)
    return doubts


def size_range(shape: Items | Map) -> tuple[int, float]:
    """Return the fewest and the most entries, given that a set or a map cannot repeat its few values."""
    shortest, longest = length_range(shape)
    distinct = shape.keys if isinstance(shape, Map) else shape.rest if shape.constraints.get("uniqueItems") else None
    values = [few_values(member) for member in alternatives(distinct)] if distinct else [None]
    return shortest, min(longest, sum(math.inf if each is None else len(each) for each in values))


def compare_sizes(given: tuple[int, float], producer: Shape, consumer: Items | Map) -> Iterator[Doubt]:
    """Yield a doubt for each end at which the producer's number of entries can be outside the consumer's."""
    shortest, longest = length_range(consumer)
    if given[0] < shortest:
        message = phrase("{consumer} needs a length of at least {}, but {producer} can give {}", shortest, given[0])
        yield Doubt(Kind.MISMATCH, message, lambda sampler: sampler.sized(producer, given[0]))
    if given[1] > longest:
        message = phrase("{consumer} takes a length of at most {}, but {producer} can give more", longest)
        yield Doubt(Kind.MISMATCH, message, lambda sampler: sampler.sized(producer, max(int(longest) + 1, given[0])))


def _with_item(shape: Items, position: int, sampler: Sampler, item: object) -> object:
    return sampler.list_with(shape, position, item)


def _as_set(producer: Items, consumer: Items) -> Iterator[Doubt]:
    given, taken = producer.parts, consumer.rest or Opaque()
    is_same_set = bool(producer.constraints.get("uniqueItems")) and signature(given[0]) == signature(taken)
    if is_same_set:
        return
    if not _is_hashable(taken) and not all(map(_is_scalar, given)):
        message = phrase("{consumer} is a set, and these items may not be hashable")
        yield Doubt(Kind.UNDECIDED, message, variants_of(producer))
    needed = consumer.constraints.get("minItems", 0)
    if 1 < needed <= length_range(producer)[0] and not _stay_distinct(producer, taken):
        message = phrase("{consumer} needs {} different items, but {producer}'s can be equal", needed)
        yield Doubt(Kind.MISMATCH, message, lambda sampler: sampler.repetitive(producer))


def _stay_distinct(producer: Items, taken: Shape) -> bool:
    given, taken = followed(producer.rest or Opaque()), followed(taken)
    if not producer.constraints.get("uniqueItems") or taken.checks or "trimmed" in taken.constraints:
        return False
    return isinstance(given, Scalar) and isinstance(taken, Scalar) and scalar_type(given) == scalar_type(taken)


def _is_scalar(shape: Shape) -> bool:
    return all(isinstance(member, Scalar | Choice) and not member.written_as for member in alternatives(shape))


def _is_hashable(shape: Shape) -> bool:
    return all(_is_scalar(member) or _is_flat_tuple(member) for member in alternatives(shape))


def _is_flat_tuple(shape: Shape) -> bool:
    return isinstance(shape, Items) and shape.rest is None and all(map(_is_scalar, shape.prefix))
