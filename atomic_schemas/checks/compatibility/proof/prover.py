"""The walk over two shapes: recursion, validators, serializers and unions. Other shapes have their rules elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from atomic_schemas.checks.compatibility.proof.containers import Entries, compare_lists, compare_objects
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind, holds, variants_of
from atomic_schemas.checks.compatibility.proof.scalars import compare_scalars, compare_values, not_taken, wrong_type
from atomic_schemas.checks.compatibility.samples import Sampler
from atomic_schemas.checks.compatibility.views import (
    few_values,
    has_code,
    input_fields,
    is_anything,
    outline,
    rests_on_bounds,
    signature,
    without_code,
)
from atomic_schemas.checks.compatibility.wording import listed, phrase, type_text, value_text
from atomic_schemas.shapes import (
    CASE_CHANGES,
    MASKED_SECRETS,
    Check,
    Choice,
    Items,
    Map,
    Opaque,
    Record,
    Scalar,
    Shape,
    Union,
    members_of,
    non_null_members,
    per_shape,
    resolve,
)
from atomic_schemas.shapes.exact.built import SchemaPart

type Pair = tuple[Shape, Shape]

# A record that is used in many places repeats its doubts for each, which can multiply with every level.
_DOUBTS_KEPT = 500
_WITHIN_ONE_TYPE = {Kind.UNDECIDED: Kind.PRESUMED, Kind.RAW_CODE: Kind.UNTESTED}
_EXAMPLES_A_DOUBT = 8


class Prover:
    """Compares shapes, each pair once. The pairs in ``assumed`` are taken to fit.

    With ``as_input``, the producer's values are what its schema accepts, not what its dumps hold.
    """

    def __init__(self, *, as_input: bool = False, assumed: Iterable[Pair] = ()) -> None:
        self.as_input = as_input
        self._results: dict[Pair, list[Doubt]] = {pair: [] for pair in assumed}
        self._reentered: set[Pair] = set()

    def compare(self, producer: Shape, consumer: Shape) -> list[Doubt]:
        """Return every doubt that ``consumer`` accepts all the values of ``producer``."""
        pair = resolve(producer), resolve(consumer)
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
        """Compare two resolved shapes, even if they are assumed to fit."""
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
            return self._into_union(producer, consumer)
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
            members = _tagged_members(producer) if self.as_input else producer.members
            return [doubt for member in members for doubt in self.compare(member, consumer)]
        if isinstance(consumer, Union):
            return self._into_union(producer, consumer)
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

    def _into_union(self, producer: Shape, consumer: Union) -> list[Doubt]:
        hides_tag = producer.written_as is not None or isinstance(producer, Union)
        if consumer.tag_keys and hides_tag:
            return self._with_code(producer, consumer)
        entries = Entries(producer, as_input=self.as_input) if isinstance(producer, Record | Map) else None
        tag_doubts = _tag_doubts(entries, consumer) if entries and consumer.tag_keys else []
        results = {member: self.compare(producer, member) for member in _plausible_members(entries, consumer)}
        if not tag_doubts and (fitting := [doubts for doubts in results.values() if holds(doubts)]):
            return min(fitting, key=len)
        if has_code(producer):
            return self._with_code(producer, consumer)
        if tag_doubts:
            return tag_doubts
        if len(values := _options(producer)) > 1:
            return self._value_by_value(values, consumer)
        if isinstance(producer, Record) and (cases := _cases(producer, consumer, results)):
            return [doubt for case in cases for doubt in self.compare(case, consumer)]
        return _blame(producer, consumer, results)

    def _value_by_value(self, values: Sequence[Any], consumer: Union) -> list[Doubt]:
        """Each value may fit another member. Those that fit none make one doubt."""
        results = [self.compare(Choice(values=(value,)), consumer) for value in values]
        refused = [value for value, found in zip(values, results, strict=True) if not holds(found)]
        doubts = list(chain.from_iterable(results))
        if not refused:
            return doubts
        kind = Kind.MISMATCH if any(doubt.kind is Kind.MISMATCH for doubt in doubts) else Kind.UNDECIDED
        return [Doubt(kind, not_taken(listed(map(value_text, refused)), consumer), lambda sampler: refused)]

    def _as_written(self, producer: Shape, written: Shape, consumer: Shape) -> list[Doubt]:
        """Compare what a serializer writes. Which input makes it write a given value is not known."""
        doubts = self.compare(written, consumer)
        if resolve(written).checks:
            doubts = [_softened(doubt, resolve(written).checks) for doubt in doubts]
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


@per_shape
def _tagged_members(union: Union) -> tuple[Shape, ...]:
    """Return the members as input for the union must look: with the tag, even where that has a default."""

    def with_tag(member: Shape) -> Shape:
        if isinstance(member, Union):
            return replace(member, members=tuple(with_tag(resolve(inner)) for inner in member.members))
        if not isinstance(member, Record):
            return member
        defaulted = [field for field in member.fields if not field.required and set(field.keys) & set(union.tag_keys)]
        fields = tuple(replace(field, required=field.required or field in defaulted) for field in member.fields)
        return replace(member, fields=fields) if defaulted else member

    return tuple(with_tag(resolve(member)) for member in union.members)


def _tag_doubts(entries: Entries, consumer: Union) -> list[Doubt]:
    """A tagged union demands its tag, even where every member has a default for it."""
    given = [key for key in consumer.tag_keys if entries.under(key)]
    tags = [entry for key in given for entry in entries.under(key)]
    # The members look for the tag on their own, and must find the one by which they were picked.
    is_shared = all(_reads_key(member, given[0]) for member in members_of(consumer)) if given else False
    was_tagged = entries.as_input and any(entry.field and entry.field.required for entry in tags)
    is_certain = was_tagged or any(entry.is_certain for entry in tags)
    has_one_source = len({entry.field for entry in tags}) == 1
    if is_certain and is_shared and has_one_source:
        return []
    key = consumer.tag_keys[-1]
    message = phrase("{consumer} picks a member by the tag {}, which {producer} does not always give", key)
    owner = entries.owner
    return [Doubt(Kind.MISMATCH, message, lambda sampler: [sampler.object_without(owner, given), sampler.one(owner)])]


def _reads_key(member: Shape, key: str) -> bool:
    return isinstance(member, Record) and any(key in field.keys for field in member.fields)


def _plausible_members(entries: Entries | None, consumer: Union) -> list[Shape]:
    """Return the members but for those whose tag plainly is another, which saves comparing all with all."""
    if entries is None or isinstance(entries.owner, Map) or has_code(entries.owner):
        return list(consumer.members)
    shapes = {key: resolve(entry.shape) for key, (entry, *_) in entries.named.items()}
    tags = {key: few_values(shape) for key, shape in shapes.items() if _is_plain_choice(shape)}
    members = [member for member in consumer.members if not _has_other_tag(resolve(member), tags)]
    return members or ([] if consumer.tag_keys else list(consumer.members))


def _is_plain_choice(shape: Shape) -> bool:
    return isinstance(resolve(shape), Choice) and not has_code(resolve(shape))


def _has_other_tag(member: Shape, tags: dict[str, Any]) -> bool:
    fields = input_fields(member) if isinstance(member, Record) else []
    taken = {field.key: few_values(resolve(field.shape)) or () for field in fields if _is_plain_choice(field.shape)}
    return any(all(value not in taken[key] for value in tags[key]) for key in taken.keys() & tags.keys())


def _cases(producer: Record, consumer: Union, results: dict[Shape, list[Doubt]]) -> list[Record]:
    """Split a record by the values of its tag: the one field with few values that the members have doubts about."""
    blamed = {doubt.path[0] for doubts in results.values() for doubt in doubts if doubt.is_open and doubt.path}
    tags = [field for field in producer.fields if field.written_key in blamed and len(_options(field.shape)) > 1]
    # Splitting by one field after another would multiply the cases.
    if len(tags) != 1 or sum(isinstance(member, Record) for member in members_of(consumer)) < 2:
        return []
    tag, values = tags[0], _options(tags[0].shape)
    # A default that is one of the values belongs to that case, and to no other.
    is_covered = tag.validates_default or tag.default in values
    narrowed = (replace(tag, shape=Choice(values=(value,)), validates_default=is_covered) for value in values)
    return [replace(producer, fields=tuple(new if old is tag else old for old in producer.fields)) for new in narrowed]


def _options(shape: Shape) -> tuple[Any, ...]:
    """Return every value of a type that has few of them, and no code."""
    return () if has_code(resolve(shape)) else few_values(resolve(shape)) or ()


def _blame(producer: Shape, consumer: Union, results: dict[Shape, list[Doubt]]) -> list[Doubt]:
    """Explain why no member fits: by the member that was evidently meant, if there is one."""
    if not results:
        message = phrase(
            "the tag {} of {} picks none of {}", consumer.tag_keys[-1], type_text(producer), type_text(consumer)
        )
        return [Doubt(Kind.MISMATCH, message, variants_of(producer))]
    rivals = {member: doubts for member, doubts in results.items() if _is_rival(producer, member)}
    if len(rivals) == 1 and not isinstance(producer, Scalar | Choice):
        return next(iter(rivals.values()))
    opened = [[doubt for doubt in doubts if doubt.is_open] for doubts in (rivals or results).values()]
    nearest = min(opened, key=lambda doubts: (any(doubt.kind is Kind.MISMATCH for doubt in doubts), len(doubts)))
    kind = Kind.MISMATCH if any(doubt.kind is Kind.MISMATCH for doubt in nearest) else nearest[0].kind
    message = wrong_type(producer, consumer).message
    if len(rivals) == 1:
        message = nearest[0].message
    elif rivals:
        place = f" at {'.'.join(map(str, nearest[0].path))}" if nearest[0].path else ""
        message = phrase("{}; for the nearest of these{}, {}", message, place, nearest[0].message)
    everyone = [doubt for doubts in results.values() for doubt in doubts if doubt.is_open]
    return [Doubt(kind, message, partial(_against_each, producer, everyone))]


def _is_rival(producer: Shape, member: Shape) -> bool:
    """Say whether two shapes may be both objects, both arrays, or both scalars other than null."""
    sort = next((each for each in (Record | Map, Items, Scalar | Choice) if isinstance(producer, each)), Opaque)
    return _options(producer) != (None,) and any(isinstance(each, sort | Opaque) for each in non_null_members(member))


def _against_each(producer: Shape, doubts: list[Doubt], sampler: Sampler) -> Iterator[Any]:
    """Yield a few values against each member, in the hope that no other takes them, and then any."""
    for doubt in doubts:
        yield from islice(doubt.examples(sampler), _EXAMPLES_A_DOUBT)
    yield from sampler.variants(producer)
