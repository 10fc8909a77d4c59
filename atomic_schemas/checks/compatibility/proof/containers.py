"""The rules for lists, records and maps, and for data that goes missing between them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind, holds, variants_of
from atomic_schemas.checks.compatibility.samples import ANY_KEY, Sampler
from atomic_schemas.checks.compatibility.views import (
    accepts,
    constant,
    few_values,
    has_code,
    input_fields,
    is_anything,
    is_constant,
    is_constrained,
    item_at,
    key_text,
    length_range,
    scalar_type,
    signature,
)
from atomic_schemas.checks.compatibility.wording import Phrase, listed, phrase, type_text, value_text
from atomic_schemas.display import closest_name
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Scalar,
    Shape,
    Union,
    members_of,
    resolve,
)
from atomic_schemas.shapes.exact.built import LEFT_OUT

if TYPE_CHECKING:
    from atomic_schemas.checks.compatibility.proof.prover import Prover

_TEXT = Scalar(kind="string")


def compare_lists(prover: Prover, producer: Items, consumer: Items) -> list[Doubt]:
    """Compare the lengths, and the items at each position."""
    shortest, longest = _size_range(producer)
    doubts = list(_compare_sizes((shortest, longest), producer, consumer))
    for position in range(int(min(longest, max(len(producer.prefix), len(consumer.prefix)) + 1))):
        given, taken = item_at(producer, position), item_at(consumer, position)
        if given is not None and taken is not None:
            wrap = partial(Sampler.list_with, shape=producer, position=position)
            doubts += [doubt.inside(position, wrap) for doubt in prover.compare(given, taken)]
    if consumer.constraints.get("uniqueItems") and longest > 0:
        doubts += _as_set(producer, consumer)
    return doubts


def _size_range(shape: Items | Map) -> tuple[int, float]:
    """Return the fewest and the most entries, given that a set or a map cannot repeat its few values."""
    shortest, longest = length_range(shape)
    distinct = shape.keys if isinstance(shape, Map) else shape.rest if shape.constraints.get("uniqueItems") else None
    values = [few_values(member) for member in members_of(distinct)] if distinct else [None]
    return shortest, min(longest, sum(math.inf if each is None else len(each) for each in values))


def _compare_sizes(given: tuple[int, float], producer: Shape, consumer: Items | Map) -> Iterator[Doubt]:
    """Yield a doubt for each end at which the producer's number of entries can be outside the consumer's."""
    shortest, longest = length_range(consumer)
    if given[0] < shortest:
        message = phrase("{consumer} needs a length of at least {}, but {producer} can give {}", shortest, given[0])
        yield Doubt(Kind.MISMATCH, message, lambda sampler: sampler.sized(producer, given[0]))
    if given[1] > longest:
        message = phrase("{consumer} takes a length of at most {}, but {producer} can give more", longest)
        yield Doubt(Kind.MISMATCH, message, lambda sampler: sampler.sized(producer, max(int(longest) + 1, given[0])))


def _as_set(producer: Items, consumer: Items) -> Iterator[Doubt]:
    given, taken = producer.parts, consumer.rest or Opaque()
    is_set = producer.constraints.get("uniqueItems")
    if is_set and signature(given[0]) == signature(taken):
        return
    if not _is_scalar(taken) and not all(map(_is_scalar, given)):
        message = phrase("{consumer} is a set, and these items may not be hashable")
        yield Doubt(Kind.UNDECIDED, message, variants_of(producer))
    needed = consumer.constraints.get("minItems", 0)
    if 1 < needed <= length_range(producer)[0]:
        message = phrase("{consumer} needs {} different items, but may take {producer}'s as equal", needed)
        kind = Kind.UNDECIDED if is_set else Kind.MISMATCH
        yield Doubt(kind, message, lambda sampler: sampler.sized(producer, length_range(producer)[0]))


def _is_scalar(shape: Shape) -> bool:
    return all(isinstance(member, Scalar | Choice) and not member.written_as for member in members_of(shape))


@dataclass(frozen=True)
class Entry:
    """What the producer may give under one key."""

    owner: Record | Map
    key: str
    shape: Shape
    is_certain: bool = False
    field: Field | None = None
    input_key: str | None = None
    """Where the producer reads it; None for what is computed."""

    def put(self, sampler: Sampler, value: Any) -> Any:
        """Return an input for the producer that holds ``value`` here."""
        return sampler.object_with(self.owner, self.input_key, value, instead_of=self.field)

    def present(self, sampler: Sampler) -> Iterator[Any]:
        """Yield inputs for the producer that have the entry."""
        return (self.put(sampler, value) for value in sampler.variants(self.shape))

    def absent(self, sampler: Sampler) -> Iterator[Any]:
        """Yield an input for the producer that lacks the entry's field."""
        yield sampler.object_without(self.owner, self.field.keys if self.field else ())

    def compare(self, prover: Prover, taken: Shape) -> list[Doubt]:
        """Return the doubts that ``taken`` accepts what the entry holds, as seen from the object."""
        doubts = [doubt.inside(self.key, self.put) for doubt in prover.compare(self.shape, taken)]
        if self.field is not None and not prover.as_input and holds(doubts):
            about_default = _default_doubts(prover, self.field, taken)
            doubts += [replace(doubt, path=(self.key, *doubt.path), examples=self.absent) for doubt in about_default]
        return doubts


class Entries:
    """The named entries of a producer, and the shapes of the keys and values of any others."""

    def __init__(self, owner: Record | Map, *, as_input: bool) -> None:
        self.owner = owner
        self.as_input = as_input
        self.named: dict[str, list[Entry]] = {}
        self.others: tuple[Shape, Shape] | None = None
        if isinstance(owner, Map):
            self.others = (owner.keys, owner.values) if owner.constraints.get("maxProperties") != 0 else None
            return
        for field in owner.fields:
            for entry in _entries_of(owner, field, as_input=as_input):
                self.named.setdefault(entry.key, []).append(entry)
        if isinstance(owner.extras, Shape):
            self.others = _TEXT, owner.extras

    def under(self, key: str, absent: Sequence[str] = ()) -> list[Entry]:
        """Return all that may stand under ``key``, where the keys ``absent`` are not there."""
        entries = self.named.get(key, [])
        if self.others is None or not _may_be_key(self.others[0], key):
            return entries
        # An extra may take any key that no field is read from, even one that a field is written under.
        skipped = absent if self.as_input else ()
        fields = self.owner.fields if isinstance(self.owner, Record) else ()
        if any(next((each for each in field.keys if each not in skipped), None) == key for field in fields):
            return entries
        return [*entries, Entry(self.owner, key, self.others[1], input_key=key)]


def _few_keys(keys: Shape) -> list[str] | None:
    """Return every key of a map as it is written, if there are few."""
    values = [None if member.written_as else few_values(member) for member in members_of(keys)]
    return None if None in values else [key_text(value) for each in values for value in each or ()]


def _may_be_key(keys: Shape, key: str) -> bool:
    if (few := _few_keys(keys)) is not None:
        return key in few
    members = members_of(keys)
    is_plain = not resolve(keys).checks and all(isinstance(each, Scalar) and not has_code(each) for each in members)
    return not is_plain or any(accepts(each, key, as_key=True) is not False for each in members)


def _entries_of(owner: Record, field: Field, *, as_input: bool) -> Iterator[Entry]:
    if as_input:
        is_certain = field.required and len(field.keys) == 1
        yield from (Entry(owner, key, field.shape, is_certain, field, key) for key in field.keys)
    elif field.written_key is not None:
        yield Entry(owner, field.written_key, field.shape, not field.omissible, field, next(iter(field.keys), None))


def _default_doubts(prover: Prover, field: Field, taken: Shape) -> Iterator[Doubt]:
    """Pydantic does not validate a default, so ``count: int = None`` gives null."""
    if field.validates_default or (field.omissible and field.factory == LEFT_OUT):
        return
    if field.factory:
        kind = Kind.UNDECIDED if is_constrained(taken) else Kind.PRESUMED
        yield Doubt(kind, phrase("{producer}'s default comes from {}, and is not validated", field.factory))
    elif field.default is not NO_DEFAULT and any(each.written_as for each in (field.shape, *members_of(field.shape))):
        yield Doubt(Kind.UNTESTED, phrase("{producer}'s default is not validated before it is serialized"))
    elif field.default is not NO_DEFAULT:
        for doubt in prover.compare(constant(field.default), taken):
            if doubt.kind is not Kind.LOSS:
                shown = value_text(field.default)
                message = phrase("{producer}'s default {} is not validated: {}", shown, doubt.message)
                kind = Kind.MISMATCH if doubt.kind is Kind.MISMATCH else Kind.UNTESTED
                yield replace(doubt, kind=kind, message=message)


def compare_objects(prover: Prover, producer: Record | Map, consumer: Record | Map) -> list[Doubt]:
    """Compare two shapes that are JSON objects."""
    entries = Entries(producer, as_input=prover.as_input)
    if isinstance(consumer, Map):
        return list(_into_map(prover, entries, consumer))
    fields = input_fields(consumer)
    sources = {field: _sources(entries, field) for field in fields}
    unread = _unread_entries(entries, sources)
    doubts = [doubt for field in fields for doubt in _into_field(prover, entries, field, sources[field], unread)]
    doubts += _into_extras(prover, entries, consumer, unread)
    doubts += _losses(entries, consumer, unread, [field for field in fields if not sources[field]])
    return [*doubts, *_lost_aliases(sources)] if prover.as_input else doubts


def _sources(entries: Entries, field: Field) -> list[Entry]:
    """Return the entries that a field may be read from; Pydantic takes the first of its keys that is there."""
    sources: list[Entry] = []
    for position, key in enumerate(field.keys):
        sources += entries.under(key, absent=field.keys[:position])
        if any(entry.is_certain for entry in sources):
            break
    return sources


def _unread_entries(entries: Entries, sources: dict[Field, list[Entry]]) -> list[Entry]:
    """Return the named entries that may be left over, as a field's second key is when its first is there too."""
    read = set()
    for found in filter(None, sources.values()):
        first = found[0]
        same_field = [entry for entry in found if first.field is not None and entry.field is first.field]
        read |= {entry.key for entry in (first, *same_field)}
    return [entry for key, named in entries.named.items() if key not in read for entry in named]


def _into_field(
    prover: Prover, entries: Entries, field: Field, sources: list[Entry], unread: list[Entry]
) -> Iterator[Doubt]:
    for entry in sources:
        yield from entry.compare(prover, field.shape)
    if any(entry.is_certain for entry in sources) or (prover.as_input and _is_always_sent(field, sources)):
        return
    absent = partial(_without, entries.owner, field, sources)
    if field.required:
        yield Doubt(Kind.MISMATCH, _missing_field(entries.owner, field, sources, unread), absent, (field.key,))
    elif field.validates_default:
        yield Doubt(Kind.UNTESTED, phrase("{consumer} validates its default, which may fail"), absent, (field.key,))


def _is_always_sent(field: Field, sources: list[Entry]) -> bool:
    """Say whether a required field of the producer has no key that ``field`` is not read from."""
    return any(entry.field and entry.field.required and set(entry.field.keys) <= set(field.keys) for entry in sources)


def _without(owner: Record | Map, field: Field, sources: list[Entry], sampler: Sampler) -> Iterator[Any]:
    givers = [entry.field for entry in sources if entry.field]
    keys = [key for giver in givers if not giver.required for key in giver.keys] if givers else field.keys
    yield sampler.object_without(owner, keys if sources else ())
    # What `exclude_if` leaves out depends on the value.
    yield from (example for entry in sources if entry.field for example in entry.present(sampler))


def _missing_field(owner: Record | Map, field: Field, sources: list[Entry], unread: list[Entry]) -> Phrase:
    if sources:
        return phrase("{consumer} requires this field, but {producer} may leave it out")
    likely = _likely_sources(field, unread)
    hint = f"; if {likely[0]} is meant, rename it" if likely else ""
    # The producer may be a union, whose other members do give it.
    where = f" in {owner.name}" if isinstance(owner, Record) else ""
    return phrase("{consumer} requires this field, but {producer} never gives it{}{}", where, hint)


def _likely_sources(field: Field, unread: list[Entry]) -> list[str]:
    same_name = [entry.key for entry in unread if entry.field and entry.field.name == field.name]
    same_type = [entry.key for entry in unread if type_text(entry.shape) == type_text(field.shape)]
    # That two fields are both text says little; that both are the same list or model says a lot.
    is_telling = len(same_type) == 1 and not all(isinstance(each, Scalar) for each in members_of(field.shape))
    similar = closest_name(field.key, [entry.key for entry in unread])
    return same_name or ([similar] if similar else same_type if is_telling else [])


def _into_extras(prover: Prover, entries: Entries, consumer: Record, unread: list[Entry]) -> Iterator[Doubt]:
    if consumer.extras == "ignore":
        return
    unnamed = [Entry(entries.owner, ANY_KEY, entries.others[1], input_key=ANY_KEY)] if entries.others else []
    for entry in [*unread, *unnamed]:
        if isinstance(consumer.extras, Shape):
            yield from entry.compare(prover, consumer.extras)
        else:
            what = "any key" if entry.key == ANY_KEY else "this field"
            message = phrase("{producer} can give {}, but {consumer} forbids extra fields", what)
            yield Doubt(Kind.MISMATCH, message, entry.present, (entry.key,))


def _losses(entries: Entries, consumer: Record, unread: list[Entry], unfed: list[Field]) -> Iterator[Doubt]:
    # A field with one possible value, such as a tag, has nothing to lose.
    defaulted = [field for field in unfed if not field.required and not is_constant(field.shape)]
    if not defaulted or not isinstance(entries.owner, Record):
        return
    kept_back = {field.name for field in entries.owner.fields if field.written_key is None}
    for field in defaulted:
        if field.name in kept_back:
            message = phrase("{producer} leaves this field out of its dumps, so {}", _falls_back([field]))
            yield Doubt(Kind.LOSS, message, path=(field.key,))
    # Among extras the data survives, but the field that was meant to have it stays empty all the same.
    fate = "is dropped" if consumer.extras == "ignore" else "is kept only as an extra"
    for entry in unread if consumer.extras != "forbid" else ():
        if not is_constant(entry.shape):
            likely = [field for field in defaulted if entry.key in _likely_sources(field, [entry])]
            message = phrase("{producer}'s field {}, while {}", fate, _falls_back([*likely, *defaulted]))
            yield Doubt(Kind.LOSS, message, path=(entry.key,))


def _lost_aliases(sources: dict[Field, list[Entry]]) -> Iterator[Doubt]:
    """A field that is still read under one of its keys gets nothing from those who send it under another."""
    read = {key for field in sources for key in field.keys}
    for field, found in sources.items():
        for key in (key for entry in found if entry.field for key in entry.field.keys if key not in read):
            yield Doubt(Kind.LOSS, phrase("{consumer} does not read {} from the key {}", field.name, key), path=(key,))


def _falls_back(fields: Sequence[Field]) -> Phrase:
    if len(set(fields)) > 1:
        return phrase("{consumer}'s {} fall back to their defaults", listed(field.key for field in fields))
    default = "" if fields[0].default is NO_DEFAULT else f" {value_text(fields[0].default)}"
    return phrase("{consumer}'s {} falls back to its default{}", fields[0].key, default)


def _into_map(prover: Prover, entries: Entries, consumer: Map) -> Iterator[Doubt]:
    for entry in (entry for named in entries.named.values() for entry in named):
        yield from entry.compare(prover, consumer.values)
        for doubt in _key_doubts(prover, Choice(values=(entry.key,)), consumer.keys):
            yield replace(doubt, path=(entry.key,), examples=entry.present)
    if entries.others is not None:
        keys, values = entries.others
        yield from Entry(entries.owner, ANY_KEY, values, input_key=ANY_KEY).compare(prover, consumer.values)
        for doubt in _key_doubts(prover, keys, consumer.keys):
            yield doubt.inside(
                ANY_KEY, lambda sampler, key: sampler.object_with(entries.owner, key_text(key), sampler.one(values))
            )
    yield from _compare_sizes(_size(entries, consumer), entries.owner, consumer)


def _size(entries: Entries, consumer: Map) -> tuple[int, float]:
    if isinstance(entries.owner, Map):
        keys, (fewest, most) = entries.owner.keys, _size_range(entries.owner)
    else:
        keys, most = _TEXT, math.inf if entries.others else len(entries.named)
        fewest = sum(any(entry.is_certain for entry in named) for named in entries.named.values())
    taken = resolve(consumer.keys)
    is_text = isinstance(taken, Scalar) and scalar_type(taken) == "string" and not taken.checks
    stay_distinct = signature(keys) == signature(taken) or (is_text and "trimmed" not in taken.constraints)
    return fewest if stay_distinct or is_anything(taken) else min(fewest, 1), most


def _key_doubts(prover: Prover, given: Shape, taken: Shape) -> list[Doubt]:
    """Compare the keys of maps, which are text in JSON whatever their type."""
    few = _few_keys(given)
    if few is None and isinstance(union := resolve(given), Union) and not has_code(union):
        return [doubt for member in union.members for doubt in _key_doubts(prover, member, taken)]
    givers, takers = members_of(given), members_of(taken)
    if few is not None and not any(each.checks for each in (resolve(taken), *takers)):
        return list(_refused_keys(few, given, taken))
    takes_text = all(isinstance(each, Scalar) and scalar_type(each) == "string" for each in takers)
    gives_numbers = all(isinstance(each, Scalar) and each.kind in ("integer", "number") for each in givers)
    gives_scalars = all(isinstance(each, Scalar | Choice) for each in givers)
    if takes_text and (gives_numbers or is_anything(resolve(given))):
        given = replace(_TEXT, constraints={"minLength": 1} if gives_numbers else {})
    elif not gives_scalars and not is_anything(resolve(taken)):
        message = phrase("keys of type {} may not be read back from text", type_text(given))
        return [Doubt(Kind.RAW_CODE, message, variants_of(given))]
    doubts = prover.compare(Choice(values=tuple(few)) if few is not None else given, taken)
    return [replace(doubt, message=phrase("for a key, {}", doubt.message)) for doubt in doubts]


def _refused_keys(keys: list[str], given: Shape, taken: Shape) -> Iterator[Doubt]:
    takers = members_of(taken)
    refused = [key for key in keys if not any(is_anything(each) or accepts(each, key, as_key=True) for each in takers)]
    if refused and isinstance(takers[0], Choice) and signature(given) == signature(taken):
        # An enum of numbers reads its keys back, but a Literal does not.
        yield Doubt(Kind.UNTESTED, phrase("keys that are not text may not be read back"), lambda sampler: refused)
    elif refused:
        shown = listed(map(value_text, refused))
        message = phrase("{producer} can give the key {}, but {consumer}'s keys are {}", shown, type_text(taken))
        yield Doubt(Kind.MISMATCH, message, lambda sampler: refused)
