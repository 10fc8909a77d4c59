"""Fits unions: the member that takes the value with least change, if that is plainly one member."""

from decimal import Decimal
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.parsing.choices import matching_members
from atomic_schemas.parsing.fit import Attempt, Fit
from atomic_schemas.parsing.keys import index_of, known_keys, match_keys
from atomic_schemas.parsing.names import fold
from atomic_schemas.parsing.traits import is_blank, is_empty, is_null, non_null_members, ready_types, show
from atomic_schemas.parsing.wrappers import fit_misshapen, holds_json, unwrap, wrapper_key
from atomic_schemas.shapes import Choice, Field, Map, Opaque, Record, Shape, Union, members_of, per_shape, resolve
from atomic_schemas.syntax.values import Number

type Trial = tuple[Shape, Attempt]


def fit_union(fit: Fit, value: Any, union: Union, path: Path) -> Any:
    if type(value) in ready_types(union):
        return value
    members = non_null_members(union)
    if is_blank(value) and any(map(is_null, members_of(union))) and not _is_member(value, members):
        fit.note("null", path)
        return None
    if len(members) == 1:
        return fit.apply(value, members[0], path)
    if all(isinstance(member, Record) for member in members) and _is_wrapped(value, union, path):
        key = wrapper_key(value, members[0], path) if type(value) is dict else None
        if key is None:
            return fit_misshapen(fit, value, union, path, "an object")
        return unwrap(fit, value, key, union, path)
    trials = [(member, _try_member(fit, value, member, union, path)) for member in plausible_members(value, union)]
    fitting = sorted((trial for trial in trials if not trial[1].faults), key=_cost)
    if not fitting:
        return _refuse(fit, value, trials, union, path)
    member, best = fitting[0]
    rivals = [
        other
        for other, attempt in fitting[1:]
        if _cost((other, attempt)) == _cost(fitting[0]) and attempt.data != best.data
    ]
    if rivals and best.notes and not best.offers:
        names = " and ".join(_name(each) for each in (member, *rivals))
        return fit.fail(value, path, f"This fits both {names}; say which is meant", "ambiguous")
    if isinstance(member, Record):
        fit.members.append((path, member.name))
    if type(value) is Number and not best.notes and isinstance(best.data, str) and str in ready_types(union):
        return _as_number(fit, value, path)
    return fit.adopt(best)


@per_shape
def tag_of(union: Union) -> str | None:
    """Return the key whose value tells the union's records apart, if there is one."""
    records = [member for member in members_of(union) if isinstance(member, Record)]
    for key in (field.key for field in records[0].fields) if len(records) > 1 else ():
        choices = [_tag_choice(record, key) for record in records]
        values = [repr(value) for choice in choices if choice for value in choice.values]
        if all(choices) and len(set(values)) == len(values):
            return key
    return None


def _tag_choice(record: Record, tag: str) -> Choice | None:
    field = index_of(record).by_key.get(tag)
    return shape if field and isinstance(shape := resolve(field.shape), Choice) else None


def _is_member(value: str, members: tuple[Shape, ...]) -> bool:
    return any(isinstance(member, Choice) and matching_members(value, member) for member in members)


def _is_wrapped(value: Any, union: Union, path: Path) -> bool:
    """Say whether the value must first be taken out of something, so that its tag can be seen."""
    records = [member for member in members_of(union) if isinstance(member, Record)]
    if type(value) is not dict:
        return holds_json(value) or (type(value) is list and len(value) == 1 and tag_of(union) is not None)
    if tag_of(union) is None or any(known_keys(value, record) for record in records):
        return False
    key = wrapper_key(value, records[0], path)
    return key is not None


def plausible_members(value: Any, union: Union) -> list[Shape]:
    """Return the members worth trying: the record that the tag names exactly, or else all."""
    members = list(non_null_members(union))
    if type(value) is not dict or (tag := tag_of(union)) is None or type(written := value.get(tag)) is not str:
        return members
    named = [
        each
        for each in members
        if isinstance(each, Record) and written in (_tag_choice(each, tag) or Choice(values=())).values
    ]
    return [*named, *(each for each in members if isinstance(each, Map | Opaque))] if named else members


def _try_member(fit: Fit, value: Any, member: Shape, union: Union, path: Path) -> Attempt:
    if not isinstance(member, Record) or type(value) is not dict:
        return fit.attempt(value, member, path)
    return fit.aside(lambda: _fit_record_member(fit, value, member, union, path))


def _fit_record_member(fit: Fit, value: dict[str, Any], record: Record, union: Union, path: Path) -> Any:
    tag = tag_of(union)
    choice = _tag_choice(record, tag) if tag else None
    is_untagged = tag and value.get(tag) is None and not _has_key(value, record, tag)
    if tag and choice and is_untagged and len(choice.values) == 1 and not fit.offer("value", (*path, tag)):
        fit.note("tag", (*path, tag), "left out")
        value = {**value, tag: choice.values[0]}
    data = fit.adopt(fit.attempt(value, record, path))
    others = [each for each in members_of(union) if isinstance(each, Record) and each is not record]
    for kind, at, _ in fit.notes:
        if kind != "dropped_key" or at[:-1] != path or is_empty(value.get(key := str(at[-1]))):
            continue
        if owner := next((other for other in others if fold(key) in index_of(other).by_fold), None):
            fit.fail(
                None, at, f"{record.name} has no such key, but {owner.name} has; send only one of the two", "ambiguous"
            )
    return data


def _has_key(value: dict[str, Any], record: Record, tag: str) -> bool:
    """Say whether the tag is there under another spelling."""
    field: Field = index_of(record).by_key[tag]
    return any(field in fields for key, fields in match_keys(value, record).items() if key != tag)


def _cost(trial: Trial) -> tuple[int, int]:
    attempt = trial[1]
    dropped = sum(kind == "dropped_key" for kind, _, _ in attempt.notes)
    return dropped, len(attempt.notes) + len(attempt.offers)


def _as_number(fit: Fit, value: Number, path: Path) -> Any:
    """Decimals travel as strings, which Pydantic would give to the union's string member instead."""
    if Decimal(repr(float(value))) == Decimal(value):
        return float(value)
    return fit.fail(value, path, "This number has too many digits to be told from text; write fewer")


def _refuse(fit: Fit, value: Any, trials: list[Trial], union: Union, path: Path) -> Any:
    """Report the faults of the member that was plainly meant, or else of the nearest."""
    tag = tag_of(union)
    if tag and type(value) is dict:
        tagged = [trial for trial in trials if not any(at == (*path, tag) for _, at, _ in trial[1].faults)]
        trials = [trial for trial in tagged if isinstance(trial[0], Record)]
        if not trials:
            choices = (_tag_choice(each, tag) for each in members_of(union) if isinstance(each, Record))
            listed = ", ".join(show(name) for choice in choices if choice for name in choice.values)
            return fit.fail(value, path, f'"{tag}" must be one of {listed}')
    member, nearest = min(
        trials, key=lambda trial: (any(at == path for _, at, _ in trial[1].faults), len(trial[1].faults))
    )
    if isinstance(member, Record):
        fit.members.append((path, member.name))
    return fit.adopt(nearest)


def _name(shape: Shape) -> str:
    return shape.name if isinstance(shape, Record) else getattr(shape, "kind", type(shape).__name__.lower())
