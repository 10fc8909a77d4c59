"""Drafts: what has arrived of a value, as the target's own types.

A drafter follows one container of the reader's tree. It converts each finished entry once, and each draft is a new
copy of only the containers that are still open; so a draft never changes, and shares what is finished with the next.
None of the user's code is run.
"""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any

from pydantic import BaseModel

from atomic_schemas.notation.locales import current_locale, using_locale
from atomic_schemas.parsing.fitting import fit_value
from atomic_schemas.parsing.fitting.keys import fields_named, key_index
from atomic_schemas.parsing.fitting.scalars import matching_members
from atomic_schemas.parsing.fitting.walk import Attempt, coercions
from atomic_schemas.parsing.fitting.wrappers import names_a_failure
from atomic_schemas.reading.syntax.limits import MAX_FAULTS, MAX_ODD_SPELLINGS, LimitError
from atomic_schemas.shapes import (
    Choice,
    Items,
    Map,
    Opaque,
    Record,
    Shape,
    Union,
    is_container,
    non_null_members,
    ready_types,
    resolve,
    sole_member,
    tag_of,
)
from atomic_schemas.shapes.declarations import bare_instance

_ANYTHING = Opaque()
_INNER = object()
"""The slot of an entry that is the value itself, inside a wrapper."""


@dataclass(slots=True)
class Progress:
    """Where the reply has got to."""

    open_ids: set[int]
    """The containers that are still open."""
    innermost: Any = None
    key: str | None = None
    text: str | None = None
    """What there is of the string that the innermost container is receiving under ``key``."""


class Drafter:
    """Follows one object or list."""

    def __init__(self, raw: Any, shape: Shape, make_scalar: "ScalarMaker") -> None:
        self.raw = raw
        self._make_scalar = make_scalar
        self._declared = resolve(shape)
        self._start(None)

    def _start(self, shape: Shape | None) -> None:
        self._shape = shape
        self._entries_read = 0
        self._finished: Any = [] if type(self.raw) is list else {}
        self._child: Drafter | None = None

    def draft(self, progress: Progress) -> Any:
        """Return the draft, or None while nothing shows that this is a value of the shape."""
        if self._shape is None or isinstance(self._declared, Union):
            if (member := _member_for(self.raw, self._declared)) is None:
                return None
            if member is not self._shape:
                self._start(member)
        shape = self._shape
        if isinstance(shape, Items) and type(self.raw) is dict and shape.rest and is_item(self.raw, shape):
            return [self._follow(self.raw, shape.rest, progress)]
        entries = self._entries(progress)
        wrapped = entries.pop(_INNER, None) if type(entries) is dict else None
        if wrapped is not None and not entries:
            return wrapped
        if isinstance(shape, Record):
            return _make_record(shape, entries) if entries or not self.raw else None
        if isinstance(shape, Items) and type(entries) is dict:
            return None
        return tuple(entries) if isinstance(shape, Items) and shape.prefix else entries

    def _entries(self, progress: Progress) -> Any:
        raw = self.raw
        unfinished = None
        if len(raw) > self._entries_read:
            new = _last(raw, len(raw) - self._entries_read)
            for key, item in new:
                entry = self._entry(key, item, progress)
                if id(item) in progress.open_ids:
                    unfinished = entry
                    break
                self._entries_read += 1
                _add(self._finished, entry)
        if raw is progress.innermost and progress.text is not None:
            slot, shape = self._slot(len(raw) if progress.key is None else progress.key)
            unfinished = (slot, progress.text) if slot is not None and str in ready_types(shape) else None
        entries = self._finished.copy()
        if unfinished and unfinished[1] is not None:
            _add(entries, unfinished)
        return entries

    def _entry(self, key: str | int, item: Any, progress: Progress) -> tuple[Any, Any] | None:
        slot, shape = self._slot(key)
        if slot is None:
            return None
        is_nested = type(item) in (dict, list)
        return slot, self._follow(item, shape, progress) if is_nested else self._make_scalar(item, shape)

    def _slot(self, key: Any) -> tuple[Any, Shape]:
        """Return where the entry under ``key`` goes in the draft, or None, and its shape."""
        match shape := self._shape:
            case Record() if len(fields := fields_named(key, key_index(shape))) == 1:
                return fields[0].name, fields[0].shape
            case Items() if isinstance(key, int):
                return key, shape.prefix[key] if key < len(shape.prefix) else shape.rest or _ANYTHING
            case Record() | Items():
                may_wrap = type(self.raw.get(key)) in (dict, list) and not names_a_failure(key)
                return _INNER if may_wrap else None, shape
            case Map():
                return self._make_scalar(key, shape.keys), shape.values
        return key, _ANYTHING

    def _follow(self, raw: Any, shape: Shape, progress: Progress) -> Any:
        if self._child is None or self._child.raw is not raw:
            self._child = Drafter(raw, shape, self._make_scalar)
        return self._child.draft(progress)


def empty_draft(shape: Shape) -> Any:
    """Return the draft of a reply of which nothing has arrived."""
    match member := sole_member(shape):
        case Record():
            return _make_record(member, {})
        case Items():
            return []
        case Map():
            return {}
    return None


def is_item(keys: Iterable[str], shape: Items) -> bool:
    """Say whether an object is an item of a list, to judge by its first key."""
    records = [each for each in non_null_members(shape.rest or _ANYTHING) if isinstance(each, Record)]
    return any(fields_named(key, key_index(record)) for key in islice(keys, 1) for record in records)


def _last(raw: Any, count: int) -> list[tuple[Any, Any]]:
    if type(raw) is list:
        return list(enumerate(raw[-count:], len(raw) - count))
    return list(islice(reversed(raw.items()), count))[::-1]


def _add(entries: Any, entry: tuple[Any, Any] | None) -> None:
    if entry and type(entries) is list:
        entries.append(entry[1])
    elif entry:
        entries[entry[0]] = entry[1]


def _member_for(raw: Any, shape: Shape) -> Shape | None:
    """Return the member of ``shape`` that ``raw`` is a value of, once that is plain."""
    members = non_null_members(shape)
    if len(members) > 1:
        kinds = (Items, Opaque) if type(raw) is list else (Record, Map, Opaque)
        members = tuple(member for member in members if isinstance(member, kinds))
    if len(members) > 1 and type(raw) is dict and isinstance(shape, Union):
        if (tag := tag_of(shape)) and tag.key in raw:
            members = tuple(record for record, names in tag.choices.items() if matching_members(raw[tag.key], names))
        else:
            members = _knowing_most(raw, members)
    holders = (Record, Items, Opaque, Map) if type(raw) is dict else (Items, Opaque)
    return members[0] if len(members) == 1 and isinstance(members[0], holders) else None


def _knowing_most(raw: dict[str, Any], members: tuple[Shape, ...]) -> tuple[Shape, ...]:
    known = [
        sum(bool(fields_named(key, key_index(each))) for key in raw) if isinstance(each, Record) else len(raw)
        for each in members
    ]
    return tuple(each for each, count in zip(members, known, strict=True) if count == max(known))


def _make_record(record: Record, fields: dict[str, Any]) -> Any:
    """Return an instance of the record's class that holds ``fields``, and None in its other fields."""
    cls = record.origin()
    if cls and issubclass(cls, BaseModel):
        names = list(cls.__pydantic_fields__)
    elif cls and dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        return {field.name: fields.get(field.name) for field in record.fields}
    extras: dict[str, Any] | None = {} if isinstance(record.extras, Shape) else None
    return bare_instance(cls, {name: fields.get(name) for name in names}, set(fields), extras)


class ScalarMaker:
    """Makes one reply's single values. It gives up after so many bad or slow ones that the reply will be refused."""

    def __init__(self, locale: str | None) -> None:
        self._locale = locale
        self._slow_values = 0

    def __call__(self, value: Any, shape: Shape) -> Any:
        """Return a finished value as the type that ``shape`` stands for, or None if it is not one."""
        if type(value) in ready_types(shape):
            return value
        if self._slow_values > max(MAX_FAULTS, MAX_ODD_SPELLINGS):
            raise LimitError
        with using_locale(self._locale or current_locale()):
            fitting = _fits(value, shape)
        if not fitting:
            self._slow_values += 1
            return None
        member, attempt = min(fitting, key=lambda each: len(each[1].repairs))
        self._slow_values += any(repair.kind == "date" for repair in attempt.repairs)
        return _typed(attempt.data, member)


def _fits(value: Any, shape: Shape) -> list[tuple[Shape, Attempt]]:
    members = [member for member in non_null_members(shape) if not is_container(member)]
    attempts = [(member, fit_value(value, member, declined=None)) for member in members]
    return [(member, attempt) for member, attempt in attempts if not attempt.faults]


def _typed(data: Any, shape: Shape) -> Any:
    if not isinstance(shape, Choice):
        return (*coercions(data, shape), data)[0]
    enum = shape.origin()
    if enum and issubclass(enum, Enum):
        return enum[next(name for name, value in shape.names.items() if value == data)]
    return data
