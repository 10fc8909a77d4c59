"""Fits unions: the member that takes the value with least change, if that is plainly one member."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from atomic_schemas.display import Path
from atomic_schemas.parsing.fitting.dropping import may_mean
from atomic_schemas.parsing.fitting.keys import key_index, known_keys, match_keys
from atomic_schemas.parsing.fitting.scalars import matching_members
from atomic_schemas.parsing.fitting.walk import Attempt, Fit, coercions
from atomic_schemas.parsing.fitting.wrappers import fit_wrong_kind, holds_json, stated_name, unwrap, wrapper_key
from atomic_schemas.parsing.names import fold, is_remark
from atomic_schemas.reading.syntax.values import Number, is_blank, is_empty, show
from atomic_schemas.shapes import (
    Choice,
    Items,
    Map,
    Opaque,
    Record,
    Shape,
    Tag,
    Union,
    is_null,
    members_of,
    non_null_members,
    only_field_shape,
    per_shape,
    ready_types,
    tag_of,
)


class _Trial(NamedTuple):
    member: Shape
    attempt: Attempt

    def cost(self) -> tuple[int, int]:
        """A key that has no field weighs more than any number of other changes."""
        repairs, doubts = self.attempt.repairs, len(self.attempt.faults)
        dropped = sum(repair.kind == "dropped_key" for repair in repairs)
        return dropped + doubts, 0 if doubts else len(repairs) + len(self.attempt.offers)

    def fits_but_for_unknown_keys(self, path: Path) -> bool:
        """Such a member stays in the running, or another would win only by having no field that the key may mean."""
        faults = self.attempt.faults
        if not faults or not isinstance(self.member, Record):
            return not faults
        known = key_index(self.member).by_key
        own = [each for each in faults if each.kind == "ambiguous" and len(each.path) == len(path) + 1]
        return len(own) == len(faults) and all(each.path[-1] not in known for each in own)

    def strains_what_is_hidden(self) -> bool:
        return self.member.is_hidden and bool(self.attempt.repairs or self.attempt.faults)

    def fails_at(self, path: Path) -> bool:
        return any(fault.path == path for fault in self.attempt.faults)


def fit_union(fit: Fit, value: Any, union: Union, path: Path) -> Any:
    ready, members, tag, has_raw_member, list_member = _outline(union)
    if type(value) in ready:
        return value
    if has_raw_member and not fit.under_validator:
        return fit.apply_under_validator(value, union, path)
    if isinstance(value, str) and _stands_for_null(value, union):
        fit.repair("null", path)
        return None
    if len(members) == 1:
        return fit.apply(value, members[0], path)
    # A list of one item may be a wrapper around any member.
    if list_member and type(value) is list and len(value) != 1:
        return fit.apply(value, list_member, path)
    if tag and type(value) is dict and (record := tag.record_named(value.get(tag.key))):
        if len(tag.choices) == len(members):
            fit.chosen_records.append((path, record.name))
            return _fit_record_member(fit, value, record, union, path, fit.apply)
        members = record, *(each for each in members if isinstance(each, Map | Opaque))
    elif tag and len(tag.choices) == len(members):
        # The tag has to be seen, so the value is taken out of any wrapping first.
        if holds_json(value) or (type(value) is list and len(value) == 1):
            return fit_wrong_kind(fit, value, union, path, "an object")
        is_foreign = type(value) is dict and tag.key not in value and not any(known_keys(value, r) for r in tag.choices)
        if is_foreign and (key := wrapper_key(value, members[0], path)) is not None:
            return unwrap(fit, _tagged_by_wrapper(fit, value, key, tag, path), key, union, path)
    trials = [_Trial(each, _try_member(fit, value, each, union, path)) for each in members]
    trials = [trial for trial in trials if not trial.strains_what_is_hidden()] or trials
    if not isinstance(value, dict | list) and (coerced := _as_pydantic_would(fit, value, trials, path)):
        return _adopt(fit, coerced, path)
    if fitting := sorted((trial for trial in trials if trial.fits_but_for_unknown_keys(path)), key=_Trial.cost):
        return _take_best(fit, value, fitting, union, path)
    return _refuse(fit, value, trials, union, path)


@per_shape
def _outline(union: Union) -> tuple[frozenset[type], tuple[Shape, ...], Tag | None, bool, Shape | None]:
    """Return, in one look-up, what is asked of a union for every value."""
    # Such a member's validator must see the value before it is repaired for another member, or made null.
    has_raw_member = any(member.takes_raw for member in (*union.members, *members_of(union)))
    members = non_null_members(union)
    takers = [each for each in members if _may_take_a_list(each)]
    list_member = (
        takers[0]
        if len(takers) == 1 and isinstance(takers[0], Items) and not (has_raw_member or takers[0].is_hidden)
        else None
    )
    return ready_types(union), members, tag_of(union), has_raw_member, list_member


def _may_take_a_list(member: Shape) -> bool:
    if isinstance(member, Choice):
        return any(isinstance(value, list) for value in member.values)
    return isinstance(only_field_shape(member), Items) or isinstance(member, Items | Map | Opaque)


def _stands_for_null(text: str, union: Union) -> bool:
    members = members_of(union)
    return is_blank(text) and any(map(is_null, members)) and not _is_a_choice(text, members)


def _is_a_choice(value: str, members: tuple[Shape, ...]) -> bool:
    return any(isinstance(member, Choice) and matching_members(value, member) for member in members)


def _has_tag(fit: Fit, value: dict[str, Any], record: Record, tag: Tag) -> bool:
    """Say whether ``value`` has the tag, under any spelling."""
    matches = match_keys(value, record, typos=fit.takes_typos)
    return any(tag.fields[record] in fields and value[key] is not None for key, fields in matches.items())


def _tagged_by_wrapper(fit: Fit, wrapper: dict[str, Any], key: str, tag: Tag, path: Path) -> dict[str, Any]:
    """Where a wrapper names what it holds, as in ``{"click": {...}}``, that name is the missing tag."""
    inner, name = wrapper[key], stated_name(wrapper, key, path)
    if type(inner) is not dict or name is None or any(_has_tag(fit, inner, record, tag) for record in tag.choices):
        return wrapper
    by_class = [choice.values[0] for record, choice in tag.choices.items() if fold(record.name) == fold(name)]
    return wrapper if fold(name) == fold(tag.key) else {**wrapper, key: {**inner, tag.key: (*by_class, name)[0]}}


def _try_member(fit: Fit, value: Any, member: Shape, union: Union, path: Path) -> Attempt:
    if isinstance(member, Record) and type(value) is dict:
        return fit.isolate(lambda: _fit_record_member(fit, value, member, union, path, fit.apply_once))
    return fit.attempt(value, member, path)


def _fit_record_member(
    fit: Fit, value: dict[str, Any], record: Record, union: Union, path: Path, apply: Callable[[Any, Shape, Path], Any]
) -> Any:
    tag, repairs_before = tag_of(union), len(fit.repairs)
    is_untagged = tag is not None and value.get(tag.key) is None and not _has_tag(fit, value, record, tag)
    if tag and is_untagged:
        if not known_keys(value, record):
            return fit.fail_as_missing(value, (*path, tag.key))
        if len(names := tag.choices[record].values) == 1 and not fit.offer("value", (*path, tag.key)):
            fit.repair("tag", (*path, tag.key), "left out")
            value = {**value, tag.key: names[0]}
    data = apply(value, record, path)
    if len(fit.repairs) == repairs_before:
        return data
    for at in fit.dropped_since(repairs_before):
        if at[:-1] != path or is_empty(value.get(key := str(at[-1]))):
            continue
        others = (
            each for each in members_of(union) if isinstance(each, Record) and each is not record and not each.is_hidden
        )
        if owner := next((other for other in others if fold(key) in key_index(other).by_fold), None):
            message = f"{record.name} has no such key, but {owner.name} has; send only one of the two"
            fit.fail(None, at, message, "ambiguous")
        elif tag and is_untagged and _may_be_the_tag(key, value[key], record, tag):
            fit.fail(None, at, may_mean([tag.fields[record]]), "ambiguous")
    return data


def _may_be_the_tag(key: str, value: Any, record: Record, tag: Tag) -> bool:
    """Say whether an unknown key may be naming some other member than ``record``."""
    return isinstance(value, str) and not is_remark(key) and not matching_members(value, tag.choices[record])


def _as_pydantic_would(fit: Fit, value: Any, trials: list[_Trial], path: Path) -> _Trial | None:
    """Leave the choice to Pydantic, if it takes a single value as it is, and reads it for each member as we do."""
    written = fit.isolate(lambda: fit.plain(value, path))
    if written.faults or any(trial.cost() == (0, 0) and not trial.attempt.faults for trial in trials):
        return None
    takers = [(trial, taken) for trial in trials if (taken := coercions(written.data, trial.member))]
    if not takers or any(
        each.attempt.faults or taken != coercions(each.attempt.data, each.member) for each, taken in takers
    ):
        return None
    member, attempt = takers[0][0]
    return _Trial(member, attempt._replace(data=written.data))


def _take_best(fit: Fit, value: Any, fitting: list[_Trial], union: Union, path: Path) -> Any:
    member, best = fitting[0]
    rivals = [
        each.member for each in fitting[1:] if each.cost() == fitting[0].cost() and each.attempt.data != best.data
    ]
    if rivals and best.repairs and not (best.offers or best.faults):
        names = " and ".join(map(_name, (member, *rivals)))
        return fit.fail(value, path, f"This fits both {names}; say which is meant", "ambiguous")
    is_decimal = type(value) is Number and not best.repairs and isinstance(best.data, str)
    if is_decimal and str in ready_types(union):
        # A Decimal travels as a string, which Pydantic would give to the union's string member instead.
        if Decimal(repr(float(value))) == Decimal(value):
            return float(value)
        return fit.fail(value, path, "This number has too many digits to be told from text; write fewer")
    return _adopt(fit, fitting[0], path)


def _refuse(fit: Fit, value: Any, trials: list[_Trial], union: Union, path: Path) -> Any:
    """Report the faults of the member that was plainly meant, or else of the nearest."""
    if (tag := tag_of(union)) and type(value) is dict:
        trials = [trial for trial in trials if trial.member in tag.choices and not trial.fails_at((*path, tag.key))]
        if not trials:
            shown = (choice for record, choice in tag.choices.items() if not record.is_hidden)
            listed = ", ".join(show(name) for choice in shown for name in choice.values)
            is_related = path or any(known_keys(value, record) for record in tag.choices)
            message = f'"{tag.key}" must be one of {listed}'
            return fit.fail(value, path, message, "invalid" if is_related else "no_answer")
    return _adopt(fit, min(trials, key=lambda trial: (trial.fails_at(path), len(trial.attempt.faults))), path)


def _adopt(fit: Fit, trial: _Trial, path: Path) -> Any:
    member, attempt = trial
    if isinstance(member, Record):
        fit.chosen_records.append((path, member.name))
    return fit.adopt(attempt)


def _name(shape: Shape) -> str:
    return shape.name if isinstance(shape, Record) else getattr(shape, "kind", type(shape).__name__.lower())
