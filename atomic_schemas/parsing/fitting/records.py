"""Fits models, dataclasses and TypedDicts."""

from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.errors import ErrorCode
from atomic_schemas.parsing.fitting.dropping import reason_to_keep
from atomic_schemas.parsing.fitting.keys import (
    KeyIndex,
    KeyPlan,
    key_index,
    known_keys,
    listed,
    plan_keys,
    renaming_repair,
    unfilled_fields,
)
from atomic_schemas.parsing.fitting.measures import field_measured_by
from atomic_schemas.parsing.fitting.walk import ABSENT, Fit
from atomic_schemas.parsing.fitting.wrappers import (
    NEUTRAL_KEYS,
    fit_wrong_kind,
    holds_data,
    is_schema,
    names_a_failure,
    unwrap,
    wrapper_key,
)
from atomic_schemas.parsing.names import fold, is_remark, is_variant, stems_of, words_of
from atomic_schemas.reading.syntax.values import is_blank, is_empty, same_value
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import (
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Shape,
    is_scalar,
    members_of,
    non_null_members,
    only_field_shape,
    ready_types,
)


def fit_record(fit: Fit, value: Any, record: Record, path: Path) -> Any:
    if type(value) is not dict:
        is_bare = _is_bare_list(value, record) if type(value) is list else _is_bare_value(fit, value, record, path)
        if is_bare:
            return _fit_only_field(fit, value, record, path)
        return fit_wrong_kind(fit, value, record, path, "an object")
    if len(value) == 1 and _wraps_itself(value, record):
        return unwrap(fit, value, next(iter(value)), record, path)
    index = key_index(record)
    if index.main_keys.issuperset(value):
        return _fit_members(fit, value, index, path)
    matches, renaming = fit.cached((record, *value), _plan, fit, value, index)
    if renaming and not fit.under_validator:
        fit.repairs += [Repair(each.kind, path + each.path, each.detail) for each in renaming.repairs]
        return _fit_members(fit, {key: value[written] for written, key in renaming.keys}, index, path)
    return _fit_odd_keys(fit, value, matches, index, path)


def _fit_odd_keys(fit: Fit, value: dict[str, Any], matches: dict[str, list[Field]], index: KeyIndex, path: Path) -> Any:
    """Fit an object whose keys are unknown, ambiguous or repeated, or are seen first by a validator."""
    record = index.record
    # Unknown keys go first to the user's validator, if there is one.
    offered = {
        key: value[key]
        for key in (value if fit.under_validator else ())
        if key not in index.by_key
        and fit.offer("similar_key" if matches.get(key) else "unknown_key", (*path, key), stand_in=ABSENT)
    }
    known = [key for key, fields in matches.items() if fields]
    has_unknown_keys = len(known) < len(matches) and not offered
    if has_unknown_keys and (whole := _fit_as_a_whole(fit, value, known, record, path)) is not None:
        return whole
    members, unknown = _sort_keys(fit, value, {k: v for k, v in matches.items() if k not in offered}, record, path)
    data = _fit_members(fit, members, index, path)
    data |= _fit_unknown(fit, unknown, members, record, path) | fit.plain(offered, path)
    # A validator gets the keys in the order in which they were written.
    return {key: data[key] for key in value if key in data} | data if offered else data


def _plan(fit: Fit, value: dict[str, Any], index: KeyIndex) -> KeyPlan:
    if not isinstance(index.record.extras, Shape):
        fit.count_odd_spellings(value.keys() - index.by_key.keys())
    return plan_keys(tuple(value), index, typos=fit.takes_typos)


def _fit_members(fit: Fit, members: dict[str, Any], index: KeyIndex, path: Path) -> dict[str, Any]:
    record, ready, by_key = index.record, index.ready_types, index.by_key
    repairs_before = len(fit.repairs)
    data = members.copy()
    fit.enclosing.append((record, members, path))
    for key, item in members.items():
        if type(item) in ready[key]:
            continue
        if item is None and _takes_default(fit, by_key[key], (*path, key)):
            del data[key]
        else:
            data[key] = fit.apply(item, by_key[key].shape, path + (key,))  # noqa: RUF005  Quicker.
    fit.enclosing.pop()
    if len(data) < len(members):
        _refuse_null_verdict(fit, data, record, path)
    if len(members) == len(record.fields):
        return data
    if not index.required_keys <= members.keys():
        for field in unfilled_fields(members, record):
            if field.required and not fit.offer("value", (*path, field.key)):
                fit.fail_as_missing(None, (*path, field.key))
    if len(fit.repairs) > repairs_before and not _drops_by_choice(fit, record):
        _reclaim_dropped(fit, repairs_before, members, record, path)
    return data


def _takes_default(fit: Fit, field: Field, path: Path) -> bool:
    """Say whether a null that the field does not accept stands for its default."""
    if field.required or any(isinstance(each, Choice) and None in each.values for each in members_of(field.shape)):
        return False
    if fit.offer("value", path, field.shape):
        return False
    fit.repair("default", path)
    return True


def _refuse_null_verdict(fit: Fit, data: dict[str, Any], record: Record, path: Path) -> None:
    """Where an object gives nothing but remarks, such as a reason, null is not taken for a verdict of true."""
    if data and all(any(map(is_remark, words_of(key))) for key in data):
        for field in unfilled_fields(data, record):
            if field.default is True:
                fit.fail(None, (*path, field.key), "Expected true or false, but got null")


def _drops_by_choice(fit: Fit, record: Record) -> bool:
    return fit.drops_unknown_keys or record.ignores_by_choice


def _reclaim_dropped(fit: Fit, repairs_before: int, members: dict[str, Any], record: Record, path: Path) -> None:
    """Refuse a key that a nested object dropped, if it is an unfilled field of this one."""
    unfilled = {fold(field.key) for field in unfilled_fields(members, record) if not field.shape.is_hidden}
    for at in fit.dropped_since(repairs_before):
        if fold(str(at[-1])) in unfilled and len(at) > len(path) + 1:
            fit.fail(None, at, "Unknown key; give it in the enclosing object, or else remove it", "ambiguous")


def _sort_keys(
    fit: Fit, value: dict[str, Any], matches: dict[str, list[Field]], record: Record, path: Path
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the members under keys that Pydantic accepts, and the members that no field takes."""
    members: dict[str, Any] = {}
    unknown = {}
    taken: dict[Field, str] = {}
    for key, fields in matches.items():
        is_extra = isinstance(record.extras, Shape) and fields and key not in fields[0].keys and fields[0].key in value
        if not fields or is_extra:
            unknown[key] = value[key]
        elif len(fields) > 1:
            names = " or ".join(f'"{field.key}"' for field in fields)
            fit.fail(None, (*path, key), f"This key could mean {names}", "ambiguous")
        elif (field := fields[0]) in taken:
            if same_value(value[taken[field]], value[key]):
                fit.repair("repeated_key", (*path, field.key))
            else:
                message = f"Given twice, as {excerpt(taken[field])} and {excerpt(key)}, with different values"
                fit.fail(None, (*path, field.key), message, "ambiguous")
        else:
            taken[field] = key
            members[key if key in field.keys else field.key] = value[key]
            if key not in field.keys:
                fit.repairs.append(renaming_repair(key, field, record, path))
    return members, unknown


def _fit_unknown(
    fit: Fit, unknown: dict[str, Any], members: dict[str, Any], record: Record, path: Path
) -> dict[str, Any]:
    if isinstance(record.extras, Shape):
        return {key: fit.apply(item, record.extras, (*path, key)) for key, item in unknown.items()}
    is_guarded = not _drops_by_choice(fit, record)
    kept = dict(unknown)  # A key that is refused stays in the refusal's data.
    for key, item in unknown.items():
        at = (*path, key)
        if not is_empty(item) and (field := field_measured_by(key, item, members, record)):
            # Salvage gives up what is at fault, and the number is worth nothing without its scale.
            message = f'Unknown key; give "{field.key}" in the unit and on the scale that the schema has for it'
            fit.fail(None, (*path, field.key) if fit.salvage else at, message, "ambiguous")
        elif is_guarded and not is_empty(item) and (reason := reason_to_keep(key, item, members, record)):
            fit.fail(None, at, reason, "ambiguous")
        elif record.extras == "forbid" and not fit.salvage:
            fit.fail(None, at, "Unknown key")
        else:
            fit.repair("dropped_key", at)
            del kept[key]
    return {} if fit.salvage else kept


def _fit_as_a_whole(fit: Fit, value: dict[str, Any], known: list[str], record: Record, path: Path) -> Any:
    """Fit or refuse an object that is not the record itself. Return None if it is."""
    allows_extras = isinstance(record.extras, Shape)
    is_complete = not any(field.required for field in unfilled_fields(value, record))
    if is_complete and allows_extras and known:
        return None
    if is_schema(value) and not (known and (allows_extras or _could_be_data(value, known, record))):
        return fit.fail(value, path, "This is a schema, not data that follows it", "invalid" if path else "no_answer")
    key = wrapper_key(value, record, path, known)
    is_an_extra = key is not None and is_complete and allows_extras and fold(key) not in NEUTRAL_KEYS
    if key is not None and not is_an_extra:
        inner = fit.isolate(lambda: unwrap(fit, value, key, record, path))
        fills_a_field = isinstance(inner.data, dict) and not key_index(record).by_key.keys().isdisjoint(inner.data)
        has_other_reading = known or allows_extras or (not fills_a_field and _is_bare_record(value, record))
        if (fills_a_field and not inner.faults) or not has_other_reading:
            return fit.adopt(inner) or {}
    takes_any_object = not record.fields or (is_complete and allows_extras)
    if known or takes_any_object:
        return None
    # A record that holds itself could be wrapped around the same value for ever.
    is_inside_itself = any(
        outer is record and id(value) in map(id, members.values()) for outer, members, _ in fit.enclosing
    )
    if _is_bare_mapping(value, record) or (_is_bare_record(value, record) and not is_inside_itself):
        return _fit_only_field(fit, value, record, path)
    if sum(type(item) is dict and bool(known_keys(item, record)) for item in value.values()) > 1:
        return fit.fail(value, path, "This holds several objects where one is wanted", "ambiguous")
    is_near = all(any(_resembles(key, field) for field in record.shown_fields) for key in value)
    code: ErrorCode = "ambiguous" if is_near else "invalid" if path else "no_answer"
    return fit.fail(value, path, f"None of the expected keys is here: {listed(record.shown_fields)}", code)


def _resembles(key: str, field: Field) -> bool:
    """Say whether one name only adds words to the other, or misspells it."""
    ours, theirs = set(stems_of(key)), set(stems_of(field.key))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours or is_variant(key, field.key))


def _could_be_data(value: dict[str, Any], known: list[str], record: Record) -> bool:
    """Say whether an object whose keys are all JSON Schema keywords may still be the record."""
    if "properties" in value and "properties" not in known:
        return False
    return "type" in known or (value.keys() - known == {"type"} and value.get("title") != record.name)


def _wraps_itself(value: dict[str, Any], record: Record) -> bool:
    """Say whether the one key is both a field and a wrapper, as in ``{"label": {"label": ..., "score": ...}}``."""
    [(key, inner)] = value.items()
    field = key_index(record).by_key.get(key)
    holds_itself_and_more = type(inner) is dict and key in inner and len(inner) > 1
    if field is None or field.shape.takes_raw or not holds_itself_and_more:
        return False
    return not any(isinstance(member, Record | Map | Opaque) for member in non_null_members(field.shape))


def _is_bare_value(fit: Fit, value: Any, record: Record, path: Path) -> bool:
    """Say whether a single value, standing where the record should, is plainly that of its only field."""
    if not path or len(record.shown_fields) != 1 or value is None or is_blank(value) or holds_data(value):
        return False
    field = record.shown_fields[0]
    if not is_scalar(field.shape):
        return False
    attempt = fit.isolate(lambda: _fit_only_field(fit, value, record, path))
    # A number in place of an object of text is more likely its id.
    return not attempt.faults and all(repair.kind != "text" for repair in attempt.repairs)


def _is_bare_list(value: list[Any], record: Record) -> bool:
    if not isinstance(shape := only_field_shape(record), Items):
        return False
    if len(value) != 1 or type(value[0]) is not dict or not (known := known_keys(value[0], record)):
        return True
    # The one item names the field, so it is the record itself, unless an item can have that key too.
    items = non_null_members(shape.rest) if shape.rest else ()
    is_item_key = any(isinstance(item, Record) and known[0] in known_keys(value[0], item) for item in items)
    return is_item_key and type(value[0][known[0]]) is not list


def _is_bare_mapping(value: dict[str, Any], record: Record) -> bool:
    """Only typed values show that an object is the mapping: any object is a mapping of strings to anything."""
    shape = only_field_shape(record)
    if not isinstance(shape, Map) or str in ready_types(shape.values) or len(value) < 2:
        return False
    return not any(names_a_failure(key) or _resembles(key, record.shown_fields[0]) for key in value)


def _is_bare_record(value: dict[str, Any], record: Record) -> bool:
    """Say whether the record's only field takes an object with all of these keys."""
    members = members_of(record.shown_fields[0].shape) if len(record.shown_fields) == 1 else ()
    return any(isinstance(each, Record) and 0 < len(value) == len(known_keys(value, each)) for each in members)


def _fit_only_field(fit: Fit, value: Any, record: Record, path: Path) -> dict[str, Any]:
    field = record.shown_fields[0]
    fit.repair("wrapped", path, f'in "{field.key}"')
    return _fit_members(fit, {field.key: value}, key_index(record), path)
