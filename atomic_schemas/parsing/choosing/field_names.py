"""The schema's own names, as a reply may spell them."""

import re

from atomic_schemas.shapes import Choice, Items, Record, Shape, is_scalar, per_shape, sole_member


@per_shape
def field_names(record: Record) -> re.Pattern[str]:
    """Return a pattern that finds the key of any field, in any case, and perhaps in the singular."""
    keys = (filter(str.isalnum, key.removesuffix("s")) for field in record.fields for key in field.keys)
    return re.compile("|".join(r"[\W_]?".join(letters) for letters in keys), re.IGNORECASE)


@per_shape
def names_in_any_answer(shape: Shape) -> re.Pattern[str] | None:
    """Return ``field_names`` for the target, unless a bare list or mapping could be an answer to it."""
    record = sole_member(shape)
    if not isinstance(record, Record) or (len(record.fields) == 1 and not is_scalar(record.fields[0].shape)):
        return None
    return field_names(record)


@per_shape
def own_names(shape: Shape) -> frozenset[str]:
    """Return what a lead-in may call the answer, in the singular: its class, that of its items, or its only field."""
    member = sole_member(shape)
    if isinstance(member, Items) and member.rest:
        member = sole_member(member.rest)
    if isinstance(member, Choice) and (enum := member.origin()):
        return frozenset({enum.__name__.lower().removesuffix("s")})
    if not isinstance(member, Record):
        return frozenset()
    names = [member.name.removesuffix("Schema"), *(field.key for field in member.fields if len(member.fields) == 1)]
    return frozenset(name.lower().removesuffix("s") for name in names)
