"""What two versions' fingerprints show: that something has changed, though never that the change is harmless."""

from collections.abc import Iterator
from typing import NamedTuple

from atomic_schemas.checks.compatibility.evolution.restoring import Restored
from atomic_schemas.checks.compatibility.fingerprints.remainder import Fingerprints
from atomic_schemas.checks.compatibility.wording import type_text
from atomic_schemas.shapes import Items, Map, Record, Reference, Shape, Union, descendants

# The types themselves show one of these come or go, and are judged on that.
_SEEN_IN_TYPES = ("validator", "bound", "serializer", "default", "member")


class Unknown(NamedTuple):
    """A change whose effect cannot be worked out."""

    description: str
    is_in_dumps_only: bool


def unknowns_between(old: Restored, before: Shape, new: Restored, after: Shape) -> Iterator[Unknown]:
    """Yield the changes to the fingerprints of a schema, a definition or a field's type."""
    yield from _compare(old.fingerprints_of(before), new.fingerprints_of(after), after)
    if "option mode" in new.fingerprints_of(after) and type_text(before) != type_text(after):
        yield Unknown("another member of the union may be the first to fit", is_in_dumps_only=False)
    held, holds = list(_names_in(before)), list(_names_in(after))
    if [name for name in held if name in holds] != [name for name in holds if name in held] or (
        set(held) - set(holds) and set(holds) - set(held)
    ):
        # One class stands in for another, so the two are not compared as namesakes.
        yield from _compare(_all_inside(old, before), _all_inside(new, after), after)


def _compare(old: Fingerprints, new: Fingerprints, shape: Shape) -> Iterator[Unknown]:
    for label in sorted(old.keys() | new.keys()):
        kind, _, name = label.partition(" ")
        verb = "added" if label not in old else "removed" if label not in new else "changed"
        is_seen = (verb != "changed" and kind in _SEEN_IN_TYPES) or (kind == "bound" and not _runs(shape, name))
        if old.get(label) != new.get(label) and not is_seen:
            yield Unknown(f"{label} {verb}", is_in_dumps_only=kind == "serializer")


def _runs(shape: Shape, name: str) -> bool:
    """Pydantic checks a bound that follows a validator with a function, which a snapshot shows as a bound if it can."""
    return any(check.name == name for part in descendants(shape) for check in part.checks)


def _names_in(shape: Shape) -> Iterator[str]:
    match shape:
        case Reference():
            yield shape.name
        case Items(parts=parts) | Union(members=parts):
            yield from (name for part in parts for name in _names_in(part))
        case Map():
            yield from _names_in(shape.values)
        case Record(extras=Shape() as extras):
            yield from _names_in(extras)


def _all_inside(snapshot: Restored, shape: Shape) -> Fingerprints:
    merged: Fingerprints = {}
    for part in descendants(shape):
        for label, digest in snapshot.fingerprints_of(part).items():
            merged[label] = f"{merged.get(label, '')} {digest}"
    return merged
