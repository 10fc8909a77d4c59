"""The questions that several features ask of a shape."""

from dataclasses import dataclass
from functools import cached_property
from types import NoneType
from typing import Any

from atomic_schemas.shapes.nodes import (
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Scalar,
    Shape,
    descendants,
    members_of,
    per_shape,
    resolve,
)

_FREE_TEXT_FORMATS = frozenset({"", "password", "binary", "base64", "base64url", "path", "regex"})
_TYPES_OF_KIND = {"integer": int, "boolean": bool, "null": NoneType}


def is_text(shape: Shape) -> bool:
    """Say whether any string is a value of ``shape``, constraints aside."""
    return isinstance(shape, Scalar) and shape.kind == "string" and shape.format in _FREE_TEXT_FORMATS


def is_null(shape: Shape) -> bool:
    return isinstance(shape, Scalar) and shape.kind == "null"


def is_container(shape: Shape) -> bool:
    return isinstance(shape, Record | Map | Items)


@per_shape
@per_shape
def is_scalar(shape: Shape) -> bool:
    """Say whether ``shape`` takes nothing but single values."""
    return not any(is_container(member) or isinstance(member, Opaque) for member in members_of(shape))


@per_shape
def non_null_members(shape: Shape) -> tuple[Shape, ...]:
    return tuple(member for member in members_of(shape) if not is_null(member))


def sole_member(shape: Shape) -> Shape | None:
    """Return ``X`` for both ``X`` and ``X | None``, and None for a wider union."""
    members = non_null_members(shape)
    return members[0] if len(members) == 1 else None


def only_field_shape(shape: Shape) -> Shape | None:
    """Return what a record takes if it shows one field, of one type; and None for any other shape."""
    fields = shape.shown_fields if isinstance(shape, Record) else ()
    return sole_member(fields[0].shape) if len(fields) == 1 else None


@per_shape
def ready_types(shape: Shape) -> frozenset[type]:
    """Return the types whose every value goes to Pydantic as it is, so that fitting can pass over them."""
    types: set[type] = set()
    for member in members_of(shape):
        if isinstance(member, Opaque):
            types |= {str, int, bool, NoneType}
        elif is_text(member):
            types.add(str)
        elif isinstance(member, Scalar) and member.kind in _TYPES_OF_KIND:
            types.add(_TYPES_OF_KIND[member.kind])
    return frozenset(types)


@per_shape
def knows_every_key(shape: Shape) -> bool:
    """Say whether the shape lists every key that its records can use."""
    return not any(
        each.takes_raw or (isinstance(each, Record) and isinstance(each.extras, Shape)) for each in descendants(shape)
    )


@dataclass(frozen=True)
class Tag:
    """A key under which every record of a union has a choice."""

    key: str
    fields: dict[Record, Field]
    choices: dict[Record, Choice]

    @property
    def is_distinct(self) -> bool:
        """Say whether no two records share a value, so that the key tells them apart."""
        values = [repr(value) for choice in self.choices.values() for value in choice.values]
        return len(set(values)) == len(values)

    @property
    def is_optional(self) -> bool:
        """Say whether Pydantic would take some record without its tag."""
        return not all(field.required for field in self.fields.values())

    def record_named(self, value: Any) -> Record | None:
        return self._by_text.get(value) if type(value) is str else None

    @cached_property
    def _by_text(self) -> dict[str, Record]:
        return {text: each for each, choice in self.choices.items() for text in choice.values if isinstance(text, str)}


@per_shape
def tags_of(union: Shape) -> tuple[Tag, ...]:
    """Return the choices that all the records of a union have, whether or not they tell them apart."""
    records = [member for member in members_of(union) if isinstance(member, Record)]
    tags = []
    for key in (field.key for field in records[0].fields) if len(records) > 1 else ():
        fields = {record: field for record in records for field in record.fields if key in field.keys}
        choices = {each: shape for each, field in fields.items() if isinstance(shape := resolve(field.shape), Choice)}
        if len(choices) == len(records):
            tags.append(Tag(key, fields, choices))
    return tuple(tags)


@per_shape
def tag_of(union: Shape) -> Tag | None:
    """Return the first key that tells the records of a union apart."""
    return next((tag for tag in tags_of(union) if tag.is_distinct), None)
