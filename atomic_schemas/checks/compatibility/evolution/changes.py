"""The changes between two snapshots, each judged for those who write the data and those who read it.

Writers keep sending what the old schema accepted, and the new one must accept it. Readers keep validating with the old
schema what the new one dumps. A definition is compared with its namesake once; its uses are assumed to fit.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from atomic_schemas.checks.compatibility.evolution.differences import (
    Unknown,
    code_differences,
    default_text,
    extras_differences,
    field_differences,
    type_differences,
    unknowns_between,
)
from atomic_schemas.checks.compatibility.evolution.document import Side
from atomic_schemas.checks.compatibility.evolution.restoring import Restored
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind
from atomic_schemas.checks.compatibility.proof.prover import Pair, Prover
from atomic_schemas.checks.compatibility.views import followed, is_anything, without_code
from atomic_schemas.checks.compatibility.wording import type_text
from atomic_schemas.display import at_path
from atomic_schemas.shapes import Field, Record, Shape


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


def changes_between(old: Restored, new: Restored) -> list[Change]:
    """Return every change from ``old`` to ``new``, sorted by schema. The earlier format sets what can be seen."""
    if old.version != new.version:
        old, new = (Restored(each.snapshot, min(old.version, new.version)) for each in (old, new))
    names = old.definitions.keys() & new.definitions.keys()
    namesakes = {name: (followed(old.definitions[name]), followed(new.definitions[name])) for name in sorted(names)}
    comparison = _Comparison(list(namesakes.values()))
    changes = [change for name, pair in namesakes.items() for change in comparison.definition(name, *pair)]
    for name in namesakes:
        changes = _with_hidden(changes, _hidden_changes(name, old, old.definitions[name], new, new.definitions[name]))
    for name in sorted(old.schemas.keys() | new.schemas.keys()):
        if name not in new.schemas:
            gone = Effect("breaking", "the schema is gone")
            changes.append(Change(name, None, "schema removed", gone, gone))
        elif name not in old.schemas:
            changes.append(Change(name, None, "schema added", _SAFE, _SAFE))
        else:
            changes += comparison.whole(name, old.schemas[name], new.schemas[name])
            changes = _with_hidden(changes, _hidden_changes(name, old, old.schemas[name], new, new.schemas[name]))
    sides = old.snapshot.sides | new.snapshot.sides
    changes = [_for_side(change, sides.get(change.schema)) for change in changes]
    return sorted(changes, key=lambda change: (change.schema, change.field or ""))


def _hidden_changes(name: str, old: Restored, before: Shape, new: Restored, after: Shape) -> Iterator[Change]:
    """Yield what comparing the types cannot show: other fingerprints, and keys that have gone to another field."""
    yield from (_unknown(name, None, each) for each in unknowns_between(old, before, new, after))
    if not isinstance(before, Record) or not isinstance(after, Record):
        return
    kept = {field.name for field in before.fields} & {field.name for field in after.fields}
    for was, now in product(before.fields, after.fields):
        is_read = not set(was.keys).isdisjoint(now.keys)
        is_written = was.written_key is not None and was.written_key == now.written_key
        if was.name == now.name or (kept.isdisjoint((was.name, now.name)) and (is_read or is_written)):
            yield from (_unknown(name, was.name, each) for each in unknowns_between(old, was.shape, new, now.shape))
            continue
        # Two fields may have shared a key all along.
        is_read &= any(key not in _keys_of(before, now.name) for key in set(was.keys) & set(now.keys))
        is_written &= now.written_key not in _keys_of(before, now.name, written=True)
        if is_read or is_written:
            moved = Effect("breaking", f"the key of {was.name} now stands for {now.name}")
            writers, readers = moved if is_read else _SAFE, moved if is_written else _SAFE
            yield Change(name, was.name, f"key given to {now.name}", writers, readers)


def _keys_of(record: Record, name: str, *, written: bool = False) -> list[str | None]:
    fields = (field for field in record.fields if field.name == name)
    return [key for field in fields for key in ([field.written_key] if written else field.keys)]


def _unknown(schema: str, field: str | None, unknown: Unknown) -> Change:
    effect = Effect("unknown", "a snapshot shows that this has changed, but not how")
    return Change(schema, field, unknown.description, _SAFE if unknown.is_in_dumps_only else effect, effect)


def _with_hidden(changes: list[Change], hidden: Iterable[Change]) -> list[Change]:
    """Merge each hidden change into the one that is listed for its place, whose verdicts it can only make worse."""
    for extra in hidden:
        listed = next((each for each in changes if (each.schema, each.field) == (extra.schema, extra.field)), extra)
        description = _joined([*listed.description.split("; "), extra.description])
        writers, readers = _worse(listed.writers, extra.writers), _worse(listed.readers, extra.readers)
        merged = replace(listed, description=description, writers=writers, readers=readers)
        changes = [*(each for each in changes if each is not listed), merged]
    return changes


def _worse(first: Effect, second: Effect) -> Effect:
    return max(first, second, key=lambda effect: ("safe", "unknown", "breaking").index(effect.verdict))


def _for_side(change: Change, side: Side | None) -> Change:
    """A client only writes a tool's input, and only reads its output."""
    if side is None:
        return change
    return replace(change, readers=_SAFE) if side == "writers" else replace(change, writers=_SAFE)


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
        if differences := list(type_differences(old, new)):
            yield Change(name, None, _joined(differences), *self._doubts(followed(old), followed(new)).effects())

    def _doubts(self, old: Shape, new: Shape) -> _Doubts:
        # What the old schema could not read of its own dumps is no fault of the change.
        known = {(doubt.path, doubt.message) for doubt in self._unchanged.examine(old, old)}
        found = self._readers.examine(new, old)
        readers = [doubt for doubt in found if _depends_on_code(doubt) or (doubt.path, doubt.message) not in known]
        return _Doubts(self._writers.examine(old, new), readers)

    def _record(self, name: str, old: Record, new: Record) -> Iterator[Change]:
        if differences := list(code_differences(old, new)):
            doubts = self._doubts(old, new)
            is_serialized = old.written_as is not None or new.written_as is not None
            yield Change(name, None, _joined(differences), *(doubts if is_serialized else doubts.at([None])).effects())
        fields, extras = list(_changed_fields(old, new)), list(extras_differences(old, new))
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
        elif differences := list(field_differences(field, after[name])):
            yield field, after[name], _joined(differences)
    for name, field in after.items():
        if name not in before:
            sort = "required" if field.required else "optional" if field.keys else "computed"
            yield None, field, f"{sort} field added, of type {type_text(field.shape)}"


def _keys(fields: Iterable[Field | None]) -> list[str]:
    return [key for field in fields if field for key in (*field.keys, field.written_key) if key is not None]


def _moves_default(before: Field | None, after: Field | None) -> bool:
    return bool(before and after and not before.required and default_text(before) != default_text(after))


def _for_unknown_keys(old: Record, new: Record) -> Effect | None:
    """Writers are otherwise taken to send only the fields that the old schema declared."""
    takes_all = new.extras == "ignore" or (isinstance(new.extras, Shape) and is_anything(new.extras))
    return Effect("breaking", "unknown keys used to be accepted") if old.extras == "ignore" and not takes_all else None


def _step(doubt: Doubt) -> str | int | None:
    return doubt.path[0] if doubt.path else None


def _depends_on_code(doubt: Doubt) -> bool:
    return doubt.kind in (Kind.UNDECIDED, Kind.RAW_CODE)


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
