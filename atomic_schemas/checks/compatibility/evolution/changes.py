"""The changes between two snapshots, each judged for those who write the data and those who read it.

Writers keep sending what the old schema accepted, and the new one must accept it. Readers keep validating with the old
schema what the new one dumps. A definition is compared with its namesake once; its uses are assumed to fit.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from typing import Any, Literal

from atomic_schemas.checks.compatibility.evolution.document import Restored
from atomic_schemas.checks.compatibility.fingerprints.remainder import Fingerprints
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind
from atomic_schemas.checks.compatibility.proof.prover import Pair, Prover
from atomic_schemas.checks.compatibility.views import is_anything, without_code
from atomic_schemas.checks.compatibility.wording import listed, type_text, value_text
from atomic_schemas.display import at_path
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
    children_of,
    descendants,
    resolve,
)

_ABOUT_CODE = (Kind.UNDECIDED, Kind.RAW_CODE)
# The types themselves show one of these come or go, and are judged on that.
_SEEN_IN_TYPES = ("validator", "bound", "serializer", "default", "member")


@dataclass(frozen=True, slots=True)
class Effect:
    """What a change means for one side."""

    verdict: Literal["safe", "breaking", "unknown"]
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Change:
    """One schema, or one field of it, that is not as it was."""

    schema: str
    field: str | None
    description: str
    writers: Effect
    readers: Effect


_SAFE = Effect("safe")
_UNKNOWN = Effect("unknown", "a snapshot shows that this has changed, but not how")


def changes_between(old: Restored, new: Restored) -> list[Change]:
    """Return every change from ``old`` to ``new``, sorted by schema. The earlier format sets what can be seen."""
    if old.version != new.version:
        old, new = (Restored(each.snapshot, min(old.version, new.version)) for each in (old, new))
    names = old.definitions.keys() & new.definitions.keys()
    namesakes = {name: (resolve(old.definitions[name]), resolve(new.definitions[name])) for name in sorted(names)}
    comparison = _Comparison(list(namesakes.values()))
    changes = [change for name, pair in namesakes.items() for change in comparison.definition(name, *pair)]
    for name in namesakes:
        changes += _hidden_changes(name, old, old.definitions[name], new, new.definitions[name])
    for name in sorted(old.schemas.keys() | new.schemas.keys()):
        if name not in new.schemas:
            gone = Effect("breaking", "the schema is gone")
            changes.append(Change(name, None, "schema removed", gone, gone))
        elif name not in old.schemas:
            changes.append(Change(name, None, "schema added", _SAFE, _SAFE))
        else:
            changes += comparison.whole(name, old.schemas[name], new.schemas[name])
            changes += _hidden_changes(name, old, old.schemas[name], new, new.schemas[name])
    sides = old.snapshot.sides | new.snapshot.sides
    # A client only writes a tool's input, and only reads its output.
    changes = [replace(each, readers=_SAFE) if sides.get(each.schema) == "writers" else each for each in changes]
    changes = [replace(each, writers=_SAFE) if sides.get(each.schema) == "readers" else each for each in changes]
    return [reduce(_merged, group) for _, group in groupby(sorted(changes, key=_place), key=_place)]


def _place(change: Change) -> tuple[str, str]:
    return change.schema, change.field or ""


def _hidden_changes(name: str, old: Restored, before: Shape, new: Restored, after: Shape) -> Iterator[Change]:
    """Yield what comparing the types cannot show: other fingerprints, and keys that have gone to another field."""
    yield from _unknown_changes(name, None, old, before, new, after)
    if not isinstance(before, Record) or not isinstance(after, Record):
        return
    earlier_fields = {field.name: field for field in before.fields}
    kept = earlier_fields.keys() & {field.name for field in after.fields}
    for was, now in _related_fields(before, after):
        is_read = not set(was.keys).isdisjoint(now.keys)
        is_written = was.written_key is not None and was.written_key == now.written_key
        if was.name == now.name or (kept.isdisjoint((was.name, now.name)) and (is_read or is_written)):
            yield from _unknown_changes(name, was.name, old, was.shape, new, now.shape)
            continue
        # Two fields may have shared a key all along.
        if (is_read or is_written) and (earlier := earlier_fields.get(now.name)):
            is_read &= not set(was.keys) & set(now.keys) <= set(earlier.keys)
            is_written &= now.written_key != earlier.written_key
        if is_read or is_written:
            moved = Effect("breaking", f"the key of {was.name} now stands for {now.name}")
            writers, readers = moved if is_read else _SAFE, moved if is_written else _SAFE
            yield Change(name, was.name, f"key given to {now.name}", writers, readers)


def _related_fields(old: Record, new: Record) -> Iterator[tuple[Field, Field]]:
    """Yield the pairs of fields that share a name or a key."""
    holders: dict[str, list[Field]] = {}
    for now in new.fields:
        for key in (now.name, *_keys([now])):
            holders.setdefault(key, []).append(now)
    for was in old.fields:
        yield from dict.fromkeys((was, now) for key in (was.name, *_keys([was])) for now in holders.get(key, ()))


def _merged(first: Change, second: Change) -> Change:
    """Return one change for two at the same place, with the worse verdict for each side."""
    description = _joined([*first.description.split("; "), second.description])
    writers, readers = _worse(first.writers, second.writers), _worse(first.readers, second.readers)
    return replace(first, description=description, writers=writers, readers=readers)


def _worse(first: Effect, second: Effect) -> Effect:
    return max(first, second, key=lambda effect: ("safe", "unknown", "breaking").index(effect.verdict))


@dataclass(frozen=True)
class _Doubts:
    writers: list[Doubt]
    readers: list[Doubt]

    def at(self, steps: Iterable[str | int | None]) -> "_Doubts":
        """Return those under the given keys; None stands for the record itself."""
        wanted = set(steps)
        return _Doubts(*([each for each in side if _step(each) in wanted] for side in (self.writers, self.readers)))

    def effects(self, *, skip: int = 0) -> tuple[Effect, Effect]:
        return _effect(self.writers, "old", "new", skip), _effect(self.readers, "new", "old", skip)


class _Comparison:
    def __init__(self, namesakes: list[Pair]) -> None:
        self._writers = Prover(as_input=True, assumed=namesakes)
        self._readers = Prover(assumed=[(new, old) for old, new in namesakes])
        self._unchanged = Prover(assumed=[(old, old) for old, _ in namesakes])

    def definition(self, name: str, old: Shape, new: Shape) -> Iterator[Change]:
        if isinstance(old, Record) and isinstance(new, Record):
            yield from self._record(name, old, new)
        else:
            yield from self.whole(name, old, new)

    def whole(self, name: str, old: Shape, new: Shape) -> Iterator[Change]:
        if differences := list(_type_differences(old, new)):
            yield Change(name, None, _joined(differences), *self._doubts(resolve(old), resolve(new)).effects())

    def _doubts(self, old: Shape, new: Shape) -> _Doubts:
        # What the old schema could not read of its own dumps is no fault of the change.
        known = {(doubt.path, doubt.message) for doubt in self._unchanged.examine(old, old)}
        found = self._readers.examine(new, old)
        readers = [doubt for doubt in found if doubt.kind in _ABOUT_CODE or (doubt.path, doubt.message) not in known]
        return _Doubts(self._writers.examine(old, new), readers)

    def _record(self, name: str, old: Record, new: Record) -> Iterator[Change]:
        if differences := list(_code_differences(old, new)):
            doubts = self._doubts(old, new)
            is_serialized = old.written_as is not None or new.written_as is not None
            yield Change(name, None, _joined(differences), *(doubts if is_serialized else doubts.at([None])).effects())
        fields, extras = list(_changed_fields(old, new)), list(_extras_differences(old, new))
        if not fields and not extras:
            return
        # With another identity, the validators of its fields are not presumed to be the same.
        doubts = self._doubts(without_code(old), replace(new, checks=(), written_as=None, identity=object()))
        claimed = {key for *versions, _ in fields for key in _keys(versions)}
        unclaimed = {
            _step(doubt) for doubt in (*doubts.writers, *doubts.readers) if doubt.kind is Kind.MISMATCH
        } - claimed
        for before, after, description in fields:
            writers, readers = doubts.at([*_keys([before, after]), *(() if extras else unclaimed)]).effects(skip=1)
            if writers == _SAFE and _moves_default(before, after) and new.checks:
                writers = Effect("unknown", "the model's validators have not seen the new default")
            yield Change(name, next(filter(None, (before, after))).name, description, writers, readers)
        if extras:
            known = claimed | set(_keys([*old.fields, *new.fields]))
            others = {_step(doubt) for doubt in (*doubts.writers, *doubts.readers)} - known
            writers, readers = doubts.at(unclaimed | others).effects()
            yield Change(name, None, _joined(extras), _for_unknown_keys(old, new) or writers, readers)


def _changed_fields(old: Record, new: Record) -> Iterator[tuple[Field | None, Field | None, str]]:
    before, after = ({field.name: field for field in record.fields} for record in (old, new))
    for name, field in before.items():
        if name not in after:
            yield field, None, "field removed"
        elif differences := list(_field_differences(field, after[name])):
            yield field, after[name], _joined(differences)
    for name, field in after.items():
        if name not in before:
            sort = "required" if field.required else "optional" if field.keys else "computed"
            yield None, field, f"{sort} field added, of type {type_text(field.shape)}"


def _keys(fields: Iterable[Field | None]) -> list[str]:
    return [key for field in fields if field for key in (*field.keys, field.written_key) if key is not None]


def _moves_default(before: Field | None, after: Field | None) -> bool:
    return bool(before and after and not before.required and _default_text(before) != _default_text(after))


def _for_unknown_keys(old: Record, new: Record) -> Effect | None:
    """Writers are otherwise taken to send only the fields that the old schema declared."""
    takes_all = new.extras == "ignore" or (isinstance(new.extras, Shape) and is_anything(new.extras))
    return Effect("breaking", "unknown keys used to be accepted") if old.extras == "ignore" and not takes_all else None


def _step(doubt: Doubt) -> str | int | None:
    return doubt.path[0] if doubt.path else None


def _effect(doubts: list[Doubt], giver: str, taker: str, skip: int) -> Effect:
    breaking = [doubt for doubt in doubts if doubt.kind in (Kind.MISMATCH, Kind.LOSS)]
    unknown = [doubt for doubt in doubts if doubt.kind is not Kind.PRESUMED]
    if not unknown:
        return _SAFE
    first = (breaking or unknown)[0]
    reason = first.message.text(f"the {giver} schema", f"the {taker} schema")
    return Effect("breaking" if breaking else "unknown", at_path(first.path if len(first.path) > skip else (), reason))


def _joined(differences: list[str]) -> str:
    return "; ".join(dict.fromkeys(differences))


def _field_differences(old: Field, new: Field) -> Iterator[str]:
    """Yield a text for each way in which a field has changed."""
    yield from _type_differences(old.shape, new.shape)
    if old.required != new.required:
        yield "now required" if new.required else "now optional"
    elif _default_text(old) != _default_text(new):
        yield f"default was {_short(old)}, now {_short(new)}"
    if old.keys != new.keys:
        yield f"read from {listed(new.keys) or 'nowhere'}, was {listed(old.keys) or 'nowhere'}"
    if old.written_key != new.written_key:
        yield f"written to {new.written_key or 'nowhere'}, was {old.written_key or 'nowhere'}"
    if old.omissible != new.omissible and old.required == new.required:
        yield "may now be left out of dumps" if new.omissible else "now always in dumps"


def _default_text(field: Field) -> str:
    """Return a text that is equal for two fields if their defaults are."""
    value = field.factory or "none" if field.default is NO_DEFAULT else json.dumps(field.default, sort_keys=True)
    return f"{value} (validated)" if field.validates_default else value


def _type_differences(old: Shape, new: Shape) -> Iterator[str]:
    """Yield a text for each way in which a type has changed, but for what is inside the definitions that it names."""
    yield from _code_differences(old, new)
    if not _have_one_outline(old, new):
        yield from _replacement(old, new)
        return
    if old.constraints != new.constraints:
        yield f"type was {type_text(old)}, now {type_text(new)}"
    if isinstance(old, Items | Map | Union):
        for old_part, new_part in zip(children_of(old), children_of(new), strict=True):
            yield from _type_differences(old_part, new_part)


def _code_differences(old: Shape, new: Shape) -> Iterator[str]:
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
    elif any(_type_differences(old.written_as, new.written_as)):
        yield "serializer changed"


def _extras_text(record: Record) -> str:
    """Return what a record does with unknown keys."""
    if isinstance(record.extras, Shape):
        return f"allowed as {type_text(record.extras)}"
    return "ignored" if record.extras == "ignore" else "forbidden"


def _extras_differences(old: Record, new: Record) -> Iterator[str]:
    """Yield a text if what a record does with unknown keys has changed."""
    if isinstance(old.extras, Shape) and isinstance(new.extras, Shape):
        yield from (f"extra fields: {text}" for text in _type_differences(old.extras, new.extras))
    elif old.extras != new.extras:
        yield f"extra fields are now {_extras_text(new)}, were {_extras_text(old)}"


def _code_name(check: Check) -> str:
    return f"validator {check.name}" if check.is_function else check.name


def _short(field: Field) -> str:
    return _default_text(field) if field.default is NO_DEFAULT or field.validates_default else value_text(field.default)


def _have_one_outline(old: Shape, new: Shape) -> bool:
    match old, new:
        case Scalar(), Scalar():
            return (old.kind, old.format, old.allows_nan) == (new.kind, new.format, new.allows_nan)
        case Choice(), Choice():
            return _values(old) == _values(new)
        case Items(), Items():
            return len(old.prefix) == len(new.prefix) and (old.rest is None) == (new.rest is None)
        case Union(), Union():
            return len(old.members) == len(new.members) and old.tag_keys == new.tag_keys
        case Reference(), Reference():
            return old.name == new.name
        case Record(), Record():
            return not any(_changed_fields(old, new)) and not any(_extras_differences(old, new))
    return type(old) is type(new)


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


def _unknown_changes(
    name: str, field: str | None, old: Restored, before: Shape, new: Restored, after: Shape
) -> Iterator[Change]:
    """Yield the changes to the fingerprints of a type. They show that it has changed, never that this is harmless."""
    found = list(_compare(old.fingerprints_of(before), new.fingerprints_of(after), after))
    if "option mode" in new.fingerprints_of(after) and type_text(before) != type_text(after):
        found.append("another member of the union may be the first to fit")
    held, holds = _names_in(before), _names_in(after)
    is_reordered = [each for each in held if each in holds] != [each for each in holds if each in held]
    if is_reordered or (set(held) - set(holds) and set(holds) - set(held)):
        # One class stands in for another, so the two are not compared as namesakes.
        found += _compare(_all_inside(old, before), _all_inside(new, after), after)
    for text in found:
        yield Change(name, field, text, _SAFE if text.startswith("serializer ") else _UNKNOWN, _UNKNOWN)


def _compare(old: Fingerprints, new: Fingerprints, shape: Shape) -> Iterator[str]:
    for label in sorted(old.keys() | new.keys()):
        kind, _, name = label.partition(" ")
        verb = "added" if label not in old else "removed" if label not in new else "changed"
        is_seen = (verb != "changed" and kind in _SEEN_IN_TYPES) or (kind == "bound" and not _runs(shape, name))
        if old.get(label) != new.get(label) and not is_seen:
            yield f"{label} {verb}"


def _runs(shape: Shape, name: str) -> bool:
    """Pydantic checks a bound that follows a validator with a function, which a snapshot shows as a bound if it can."""
    return any(check.name == name for part in descendants(shape) for check in part.checks)


def _names_in(shape: Shape) -> list[str]:
    """Return the definitions that a type uses. A record's fields answer for their own."""
    if isinstance(shape, Record):
        return _names_in(shape.extras) if isinstance(shape.extras, Shape) else []
    if isinstance(shape, Reference):
        return [shape.name]
    return [name for part in children_of(shape) for name in _names_in(part)]


def _all_inside(snapshot: Restored, shape: Shape) -> Fingerprints:
    merged: Fingerprints = {}
    for part in descendants(shape):
        for label, digest in snapshot.fingerprints_of(part).items():
            merged[label] = f"{merged.get(label, '')} {digest}"
    return merged
