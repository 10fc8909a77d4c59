"""The walk over two shapes: recursion, validators and serializers. Each kind of shape has its rules elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from atomic_schemas.checks.compatibility.proof.containers import compare_lists, compare_objects
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind, holds, variants_of
from atomic_schemas.checks.compatibility.proof.scalars import compare_scalars, compare_values, wrong_type
from atomic_schemas.checks.compatibility.proof.unions import compare_with_union, tagged_members
from atomic_schemas.checks.compatibility.values import few_values
from atomic_schemas.checks.compatibility.views import (
    followed,
    has_code,
    is_anything,
    outline,
    rests_on_bounds,
    signature,
    without_code,
)
from atomic_schemas.checks.compatibility.wording import listed, phrase
from atomic_schemas.shapes import CASE_CHANGES, MASKED_SECRETS, Check, Choice, Items, Map, Record, Scalar, Shape, Union
from atomic_schemas.shapes.exact.built import SchemaPart

type Pair = tuple[Shape, Shape]

# A record that is used in many places repeats its doubts for each, which can multiply with every level.
_DOUBTS_KEPT = 500
_WITHIN_ONE_TYPE = {Kind.UNDECIDED: Kind.PRESUMED, Kind.RAW_CODE: Kind.UNTESTED}


class Prover:
    """Compares shapes, each pair once. The pairs in ``assumed`` are taken to fit."""

    def __init__(self, *, as_input: bool = False, assumed: Iterable[Pair] = ()) -> None:
        self.as_input = as_input
        self._results: dict[Pair, list[Doubt]] = {pair: [] for pair in assumed}
        self._reentered: set[Pair] = set()

    def compare(self, producer: Shape, consumer: Shape) -> list[Doubt]:
        """Return every doubt that ``consumer`` accepts all the values of ``producer``."""
        pair = followed(producer), followed(consumer)
        if (known := self._results.get(pair)) is not None:
            self._reentered.add(pair)
            return known
        # A pair that is met again inside itself is assumed to fit: any value that does not, fails nearer the top.
        settled = len(self._results)
        self._results[pair] = []
        self._reentered.discard(pair)
        doubts = self.examine(*pair)
        if len(doubts) > _DOUBTS_KEPT:
            doubts = sorted(doubts, key=lambda doubt: (not doubt.is_open, doubt.kind is Kind.PRESUMED))[:_DOUBTS_KEPT]
        if pair in self._reentered and not holds(doubts):
            # Whatever was found to fit in the meantime may rest on that assumption.
            for later in [later for later, found in islice(self._results.items(), settled, None) if holds(found)]:
                del self._results[later]
        self._results[pair] = doubts
        return doubts

    def examine(self, producer: Shape, consumer: Shape) -> list[Doubt]:
        """Compare two followed shapes, even if they are assumed to fit."""
        if is_anything(consumer):
            return list(self._masked_secret(producer))
        if signature(producer) == signature(consumer):
            if isinstance(producer, Record) and isinstance(producer.identity, SchemaPart):
                return []
            doubts = self._with_code(producer, consumer)
            return [replace(doubt, kind=_WITHIN_ONE_TYPE.get(doubt.kind, doubt.kind)) for doubt in doubts]
        if isinstance(producer, Union) and not has_code(producer):
            return self._by_structure(producer, consumer)
        if isinstance(consumer, Union) and not consumer.checks:
            return compare_with_union(self, producer, consumer, lambda: self._with_code(producer, consumer))
        return self._with_code(producer, consumer)

    def _with_code(self, producer: Shape, consumer: Shape) -> list[Doubt]:
        if not has_code(producer) and not has_code(consumer):
            return self._by_structure(producer, consumer)
        if producer.written_as is None or self.as_input:
            doubts = self.compare(without_code(producer), without_code(consumer))
        else:
            doubts = self._as_written(producer, producer.written_as, without_code(consumer))
        if any(check.takes_raw for check in consumer.checks):
            doubts = [_softened(doubt, consumer.checks) for doubt in doubts]
        if any(doubt.kind is Kind.MISMATCH and not doubt.path for doubt in doubts):
            return doubts
        is_settled = all(doubt.kind is Kind.MISMATCH for doubt in doubts)
        about_consumer = self._consumer_code(producer, consumer, is_settled=is_settled)
        lost = self._lost_coercions(producer, consumer)
        return [*doubts, *self._producer_code(producer, consumer), *about_consumer, *lost]

    def _by_structure(self, producer: Shape, consumer: Shape) -> list[Doubt]:
        if isinstance(producer, Union):
            members = tagged_members(producer) if self.as_input else producer.members
            return [doubt for member in members for doubt in self.compare(member, consumer)]
        if isinstance(consumer, Union):
            return compare_with_union(self, producer, consumer, None)
        if (values := few_values(producer)) is not None:
            return compare_values(values, producer, consumer)
        match producer, consumer:
            case Scalar(), Scalar():
                return compare_scalars(producer, consumer, as_input=self.as_input)
            case Items(), Items():
                return compare_lists(self, producer, consumer)
            case Record() | Map(), Record() | Map():
                return compare_objects(self, producer, consumer)
        return [wrong_type(producer, consumer)]

    def _as_written(self, producer: Shape, written: Shape, consumer: Shape) -> list[Doubt]:
        """Compare what a serializer writes. Which input makes it write a given value is not known."""
        doubts = self.compare(written, consumer)
        if followed(written).checks:
            doubts = [_softened(doubt, followed(written).checks) for doubt in doubts]
        return [*(replace(doubt, examples=variants_of(producer)) for doubt in doubts), *self._masked_secret(producer)]

    def _masked_secret(self, producer: Shape) -> Iterator[Doubt]:
        written = producer.written_as
        if isinstance(written, Choice) and written.values == MASKED_SECRETS and not self.as_input:
            yield Doubt(Kind.LOSS, phrase("the secret is written as asterisks, so its value never arrives"))

    def _producer_code(self, producer: Shape, consumer: Shape) -> Iterator[Doubt]:
        """A validator is trusted to keep to the declared type, but not to the bounds, which were checked before it."""
        changing = [check for check in producer.checks if not check.keeps_value]
        if changing and not self.as_input:
            message = phrase("{producer}'s {} may change the value after its bounds were checked", _named(changing))
            kind = Kind.UNDECIDED if rests_on_bounds(producer, consumer) else Kind.PRESUMED
            yield Doubt(kind, message, variants_of(producer))

    def _lost_coercions(self, producer: Shape, consumer: Shape) -> Iterator[Doubt]:
        """Code that sees the raw data may accept more than the shape says."""
        kept = {check.identity for check in consumer.checks}
        lost = [check for check in producer.checks if check.takes_raw and check.identity not in kept]
        if lost and self.as_input:
            yield Doubt(Kind.RAW_CODE, phrase("{producer}'s {} may have accepted other values too", _named(lost)))

    def _consumer_code(self, producer: Shape, consumer: Shape, *, is_settled: bool) -> Iterator[Doubt]:
        if all(check.name in CASE_CHANGES for check in consumer.checks):
            return
        passed, awaited = ([check.identity for check in shape.checks] for shape in (producer, consumer))
        if self.as_input:
            is_passed = passed[: len(awaited)] == awaited
        else:
            keeps_value = all(check.keeps_value and not check.takes_raw for check in producer.checks)
            arrives_as_checked = is_settled and keeps_value and producer.written_as is None
            is_passed = arrives_as_checked and set(awaited) <= set(passed)
        if not (is_passed and outline(producer) == outline(consumer)):
            kind = Kind.RAW_CODE if any(check.takes_raw for check in consumer.checks) else Kind.UNDECIDED
            message = phrase("{consumer}'s {} may refuse the value", _named(consumer.checks))
            yield Doubt(kind, message, variants_of(producer))


def _softened(doubt: Doubt, checks: Sequence[Check]) -> Doubt:
    """Code that handles the raw data may make up for a mismatch."""
    if doubt.kind is not Kind.MISMATCH:
        return doubt
    message = phrase("{}, unless {} makes up for it", doubt.message, _named(checks))
    return replace(doubt, kind=Kind.RAW_CODE, message=message)


def _named(checks: Sequence[Check]) -> str:
    names = listed(check.name for check in checks)
    return f"function {names}" if checks[0].is_function else names
