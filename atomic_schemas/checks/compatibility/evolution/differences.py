"""What differs between two versions of a type or a field, in words.

Fingerprints show that something has changed, though never that the change is harmless.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from atomic_schemas.checks.compatibility.evolution.restoring import Restored
from atomic_schemas.checks.compatibility.fingerprints.remainder import Fingerprints
from atomic_schemas.checks.compatibility.wording import constraint_text, listed, type_text, value_text
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Check,
    Choice,
    Field,
    Items,
    Map,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
    descendants,
)

# The types themselves show one of these come or go, and are judged on that.
_SEEN_IN_TYPES = ("validator", "bound", "serializer", "default", "member")


def field_differences(old: Field, new: Field) -> Iterator[str]:
    """Yield a text for each way in which a field has changed."""
    yield from type_differences(old.shape, new.shape)
    if old.required != new.required:
        yield "now required" if new.required else "now optional"
    elif default_text(old) != default_text(new):
        yield f"default was {_short(old)}, now {_short(new)}"
    if old.keys != new.keys:
        yield f"read from {listed(new.keys) or 'nowhere'}, was {listed(old.keys) or 'nowhere'}"
    if old.written_key != new.written_key:
        yield f"written to {new.written_key or 'nowhere'}, was {old.written_key or 'nowhere'}"
    if old.omissible != new.omissible and old.required == new.required:
        yield "may now be left out of dumps" if new.omissible else "now always in dumps"


def default_text(field: Field) -> str:
    """Return a text that is equal for two fields if their defaults are."""
    value = field.factory or "none" if field.default is NO_DEFAULT else json.dumps(field.default, sort_keys=True)
    return f"{value} (validated)" if field.validates_default else value


def type_differences(old: Shape, new: Shape) -> Iterator[str]:
    """Yield a text for each way in which a type has changed, but for what is inside the definitions that it names."""
    yield from code_differences(old, new)
    if (parts := _matching_parts(old, new)) is None:
        yield from _replacement(old, new)
        return
    for name in dict.fromkeys([*old.constraints, *new.constraints]):
        before, after = (shape.constraints.get(name) for shape in (old, new))
        if before != after:
            yield _constraint_change(name, before, after)
    for old_part, new_part in parts:
        yield from type_differences(old_part, new_part)


def code_differences(old: Shape, new: Shape) -> Iterator[str]:
    """Yield a text for each change to the validators and the serializer of a shape itself."""
    before, after = ([check.identity for check in shape.checks] for shape in (old, new))
    removed = [check for check in old.checks if check.identity not in after]
    added = [check for check in new.checks if check.identity not in before]
    for check in added:
        yield f"{_code_name(check)} {'changed' if any(check.name == each.name for each in removed) else 'added'}"
    yield from (f"{_code_name(check)} removed" for check in removed if all(check.name != each.name for each in added))
    if before != after and not (added or removed):
        yield "validators reordered"
    if old.written_as is None or new.written_as is None:
        if old.written_as is not new.written_as:
            yield f"serializer {'removed' if new.written_as is None else 'added'}"
    elif any(type_differences(old.written_as, new.written_as)):
        yield "serializer changed"


def extras_text(record: Record) -> str:
    """Return what a record does with unknown keys."""
    if isinstance(record.extras, Shape):
        return f"allowed as {type_text(record.extras)}"
    return "ignored" if record.extras == "ignore" else "forbidden"


def extras_differences(old: Record, new: Record) -> Iterator[str]:
    """Yield a text if what a record does with unknown keys has changed."""
    if isinstance(old.extras, Shape) and isinstance(new.extras, Shape):
        yield from (f"extra fields: {text}" for text in type_differences(old.extras, new.extras))
    elif old.extras != new.extras:
        yield f"extra fields are now {extras_text(new)}, were {extras_text(old)}"


def _code_name(check: Check) -> str:
    return f"validator {check.name}" if check.is_function else check.name


def _short(field: Field) -> str:
    return default_text(field) if field.default is NO_DEFAULT or field.validates_default else value_text(field.default)


def _matching_parts(old: Shape, new: Shape) -> list[tuple[Shape, Shape]] | None:
    """Pair the parts of two shapes that have the same outline; None if they do not."""
    match old, new:
        case Scalar(), Scalar():
            return [] if (old.kind, old.format, old.allows_nan) == (new.kind, new.format, new.allows_nan) else None
        case Choice(), Choice():
            return [] if _values(old) == _values(new) else None
        case Items(), Items() if len(old.prefix) == len(new.prefix) and (old.rest is None) == (new.rest is None):
            return list(zip(old.parts, new.parts, strict=True))
        case Map(), Map():
            return [(old.keys, new.keys), (old.values, new.values)]
        case Union(), Union() if len(old.members) == len(new.members) and old.tag_keys == new.tag_keys:
            return list(zip(old.members, new.members, strict=True))
        case Reference(), Reference():
            return [] if old.name == new.name else None
        case Record(), Record():
            return [] if _is_same_record(old, new) else None
    return [] if type(old) is type(new) and not isinstance(old, Items | Union) else None


def _is_same_record(old: Record, new: Record) -> bool:
    has_same_names = [field.name for field in old.fields] == [field.name for field in new.fields]
    if not has_same_names or any(extras_differences(old, new)):
        return False
    return not any(any(field_differences(*pair)) for pair in zip(old.fields, new.fields, strict=True))


def _values(choice: Choice) -> dict[str, Any]:
    return {json.dumps(value): value for value in choice.values}


def _replacement(old: Shape, new: Shape) -> Iterator[str]:
    if isinstance(old, Choice) and isinstance(new, Choice):
        for verb, first, second in (("added", _values(new), _values(old)), ("removed", _values(old), _values(new))):
            if only := [value_text(value) for text, value in first.items() if text not in second]:
                yield f"choice {listed(only)} {verb}"
    elif isinstance(old, Union) and isinstance(new, Union) and old.tag_keys != new.tag_keys:
        yield f"tag was {listed(old.tag_keys) or 'none'}, now {listed(new.tag_keys) or 'none'}"
    else:
        yield f"type was {type_text(old)}, now {type_text(new)}"


def _constraint_change(name: str, before: Any, after: Any) -> str:
    if after is None:
        return f"no longer {constraint_text(name, before)}"
    was = "" if before is None else f", was {constraint_text(name, before)}"
    return f"now {constraint_text(name, after)}{was}"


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
