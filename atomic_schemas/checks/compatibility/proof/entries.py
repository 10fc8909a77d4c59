"""A producer's record or map, seen as the entries of the JSON object that it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from atomic_schemas.checks.compatibility.evidence.samples import Sampler
from atomic_schemas.checks.compatibility.proof.doubts import Comparer, Doubt, Kind, holds
from atomic_schemas.checks.compatibility.values import accepts, few_values, key_text
from atomic_schemas.checks.compatibility.views import alternatives, constant, followed, has_code, is_constrained
from atomic_schemas.checks.compatibility.wording import phrase, value_text
from atomic_schemas.shapes import NO_DEFAULT, Field, Map, Record, Scalar, Shape
from atomic_schemas.shapes.exact.built import LEFT_OUT

TEXT = Scalar(kind="string")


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

    def compare(self, comparer: Comparer, taken: Shape) -> list[Doubt]:
        """Return the doubts that ``taken`` accepts what the entry holds, as seen from the object."""
        doubts = [doubt.inside(self.key, self.put) for doubt in comparer.compare(self.shape, taken)]
        if self.field is not None and not comparer.as_input and holds(doubts):
            left_out = partial(_left_out, self.owner, self.field)
            about_default = _default_doubts(comparer, self.field, taken)
            doubts += [replace(doubt, path=(self.key, *doubt.path), examples=left_out) for doubt in about_default]
        return doubts


class Entries:
    """The named entries of a producer, and the shapes of the keys and values of any others."""

    def __init__(self, owner: Record | Map, *, as_input: bool) -> None:
        self.owner = owner
        self._as_input = as_input
        self.named: dict[str, list[Entry]] = {}
        self.others: tuple[Shape, Shape] | None = None
        if isinstance(owner, Map):
            self.others = (owner.keys, owner.values) if owner.constraints.get("maxProperties") != 0 else None
            return
        for field in owner.fields:
            for entry in _read_entries(owner, field) if as_input else _written_entries(owner, field):
                self.named.setdefault(entry.key, []).append(entry)
        if isinstance(owner.extras, Shape):
            self.others = TEXT, owner.extras

    def under(self, key: str, absent: Sequence[str] = ()) -> list[Entry]:
        """Return all that may stand under ``key``, where the keys ``absent`` are not there."""
        entries = self.named.get(key, [])
        if self.others is None or not _may_be_key(self.others[0], key):
            return entries
        # An extra may take any key that no field is read from, even one that a field is written under.
        skipped = absent if self._as_input else ()
        fields = self.owner.fields if isinstance(self.owner, Record) else ()
        if any(next((each for each in field.keys if each not in skipped), None) == key for field in fields):
            return entries
        return [*entries, Entry(self.owner, key, self.others[1], input_key=key)]


def few_keys(keys: Shape) -> list[str] | None:
    """Return every key of a map as it is written, if there are few."""
    values = [None if member.written_as else few_values(member) for member in alternatives(keys)]
    return None if None in values else [key_text(value) for each in values for value in each or ()]


def _may_be_key(keys: Shape, key: str) -> bool:
    if (few := few_keys(keys)) is not None:
        return key in few
    members = alternatives(keys)
    is_plain = not followed(keys).checks and all(isinstance(each, Scalar) and not has_code(each) for each in members)
    return not is_plain or any(accepts(each, key, as_key=True) is not False for each in members)


def _written_entries(owner: Record, field: Field) -> Iterator[Entry]:
    if field.written_key is not None:
        input_key = field.key if field.keys else None
        yield Entry(owner, field.written_key, field.shape, not field.omissible, field, input_key)


def _read_entries(owner: Record, field: Field) -> Iterator[Entry]:
    for key in field.keys:
        yield Entry(owner, key, field.shape, field.required and len(field.keys) == 1, field, key)


def _left_out(owner: Record | Map, field: Field, sampler: Sampler) -> list[Any]:
    return [sampler.object_without(owner, field.keys)]


def _default_doubts(comparer: Comparer, field: Field, taken: Shape) -> Iterator[Doubt]:
    """Pydantic does not validate a default, so ``count: int = None`` gives null."""
    if field.validates_default or (field.omissible and field.factory == LEFT_OUT):
        return
    if field.factory:
        kind = Kind.UNDECIDED if is_constrained(taken) else Kind.PRESUMED
        yield Doubt(kind, phrase("{producer}'s default comes from {}, and is not validated", field.factory))
    elif field.default is not NO_DEFAULT and any(each.written_as for each in (field.shape, *alternatives(field.shape))):
        yield Doubt(Kind.UNTESTED, phrase("{producer}'s default is not validated before it is serialized"))
    elif field.default is not NO_DEFAULT:
        for doubt in comparer.compare(constant(field.default), taken):
            if doubt.kind is not Kind.LOSS:
                shown = value_text(field.default)
                message = phrase("{producer}'s default {} is not validated: {}", shown, doubt.message)
                kind = Kind.MISMATCH if doubt.kind is Kind.MISMATCH else Kind.UNTESTED
                yield replace(doubt, kind=kind, message=message)
