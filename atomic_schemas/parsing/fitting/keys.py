"""Which field each key of an object means."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from atomic_schemas.display import Path
from atomic_schemas.parsing.names import MAX_NAME_LENGTH, fold, is_same_name, is_variant
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Field, Record, Shape, per_shape, ready_types

# Among so many unknown keys, one that is a letter from a field is no likelier a typo than chance.
_MOST_TYPOS = 100
_PLANS_KEPT = 32
_LONGEST_PLAN = 2_000
_KEYS_SHOWN = 12


@dataclass(frozen=True, slots=True)
class KeyIndex:
    """A record's fields, arranged for looking up."""

    record: Record
    by_key: dict[str, Field]
    by_fold: dict[str, list[Field]]
    ready_types: dict[str, frozenset[type]]
    main_keys: frozenset[str]
    required_keys: frozenset[str]
    plans: dict[tuple[tuple[str, ...], bool], "KeyPlan"]
    """By the keys of an object. A model spells its keys alike in reply after reply."""


@per_shape
def key_index(record: Record) -> KeyIndex:
    by_fold = defaultdict(list)
    for field in record.shown_fields:
        for folded in dict.fromkeys(map(fold, names_of(field))):
            by_fold[folded].append(field)
    by_key = {key: field for field in record.fields for key in field.keys}
    return KeyIndex(
        record=record,
        by_key=by_key,
        by_fold=dict(by_fold),
        ready_types={key: ready_types(field.shape) for key, field in by_key.items()},
        main_keys=frozenset(field.key for field in record.fields),
        required_keys=frozenset(field.key for field in record.fields if field.required),
        plans={},
    )


def names_of(field: Field) -> tuple[str, ...]:
    return *field.keys, *field.other_names


def match_keys(keys: Collection[str], record: Record, *, typos: bool = False) -> dict[str, list[Field]]:
    """Return the fields that each key plainly names: one, none, or several if the key is ambiguous."""
    index = key_index(record)
    matches = {key: fields_named(key, index) for key in keys if key not in record.computed}
    unmatched = [key for key, fields in matches.items() if not fields and len(key) <= MAX_NAME_LENGTH]
    if 0 < len(unmatched) <= _MOST_TYPOS:
        # Where the field's own key is absent, "username" and "user_names" are rivals for "user_name".
        filled = {index.by_key[key] for key in keys if key in index.by_key}
        # Where extras are kept, a key that is merely similar is one of them, unless the object is invalid without it.
        keeps_extras = isinstance(record.extras, Shape)
        unfilled = [each for each in record.shown_fields if each not in filled and (each.required or not keeps_extras)]
        is_alike = is_variant if typos else is_same_name
        for key in unmatched:
            matches[key] = [field for field in unfilled if any(is_alike(key, name) for name in names_of(field))]
    return matches


class Renaming(NamedTuple):
    """How to read an object each of whose keys names another field."""

    keys: list[tuple[str, str]]
    """Each key as it is written, and as Pydantic takes it."""
    repairs: list[Repair]
    """Their paths start at the object."""


class KeyPlan(NamedTuple):
    matches: dict[str, list[Field]]
    renaming: Renaming | None


def plan_keys(keys: tuple[str, ...], index: KeyIndex, *, typos: bool) -> KeyPlan:
    """Return how to read an object that has these keys."""
    if plan := index.plans.get((keys, typos)):
        return plan
    matches = match_keys(keys, index.record, typos=typos)
    plan = KeyPlan(matches, _renaming_for(matches, index.record) if len(matches) == len(keys) else None)
    if sum(map(len, keys)) <= _LONGEST_PLAN:
        if len(index.plans) >= _PLANS_KEPT:
            index.plans.clear()
        index.plans[keys, typos] = plan
    return plan


def _renaming_for(matches: dict[str, list[Field]], record: Record) -> Renaming | None:
    """Return the renaming that ``matches`` amount to, or None if a key is unknown, ambiguous or repeated."""
    fields = {key: found[0] for key, found in matches.items() if len(found) == 1}
    if len(set(fields.values())) < len(matches):
        return None
    renamed = {key: renaming_repair(key, field, record) for key, field in fields.items() if key not in field.keys}
    keys = [(key, field.key if key in renamed else key) for key, field in fields.items()]
    return Renaming(keys, list(renamed.values()))


def renaming_repair(key: str, field: Field, record: Record, path: Path = ()) -> Repair:
    """Return the repair that takes ``key`` for ``field``, in the object at ``path``."""
    is_same = field in fields_named(key, key_index(record)) or any(is_same_name(key, name) for name in names_of(field))
    return Repair("renamed_key" if is_same else "similar_key", (*path, field.key), f'from "{key}"')


def known_keys(value: dict[str, Any], record: Record) -> list[str]:
    """Return the keys of ``value`` that name a field."""
    return [key for key, fields in match_keys(value, record).items() if fields]


def fields_named(key: str, index: KeyIndex) -> list[Field]:
    """Return the fields whose name ``key`` is, in any case and with any separator."""
    if key in index.by_key:
        return [index.by_key[key]]
    fields = index.by_fold.get(fold(key.strip("*:?")), [])
    return [field for field in fields if key in field.other_names] or fields if len(fields) > 1 else fields


def unfilled_fields(keys: Collection[str], record: Record) -> list[Field]:
    given = set(keys)
    return [field for field in record.fields if given.isdisjoint(field.keys)]


def listed(fields: Sequence[Field], separator: str = ", ") -> str:
    """Name some fields, for a message."""
    names = [f'"{field.key}"' for field in fields[:_KEYS_SHOWN]]
    return separator.join([*names, "..."] if fields[_KEYS_SHOWN:] else names)
