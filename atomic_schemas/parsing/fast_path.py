"""Clean replies, validated in Rust.

Pydantic in strict mode, with extras forbidden, notices nearly everything that would need a repair. The checks here
cover the rest, so that this path accepts a reply only when the slow one would give the same result.
"""

import re
from collections.abc import Callable
from typing import Any

from jiter import from_json
from pydantic_core import ValidationError

from atomic_schemas.parsing.dates import ISO_FORMS
from atomic_schemas.parsing.job import Job, Verdict
from atomic_schemas.parsing.reserved_keys import may_hold_reserved_key
from atomic_schemas.parsing.scalars import PLAIN_DECIMAL
from atomic_schemas.parsing.tags import tag_of
from atomic_schemas.parsing.traits import is_text
from atomic_schemas.parsing.unions import plausible_members
from atomic_schemas.parsing.validation import knows_every_key
from atomic_schemas.shapes import (
    Choice,
    Items,
    Map,
    Opaque,
    Record,
    Scalar,
    Shape,
    Union,
    descendants,
    per_shape,
    resolve,
)
from atomic_schemas.syntax.escapes import RAW_LOOKING
from atomic_schemas.syntax.values import same_value

# With every digit made 0, a plain search finds the numbers that could overflow a float, far faster than a pattern.
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789+E", b"0000000000e")
_INTEGER_KEY = re.compile(r"0|-?[1-9][0-9]*")


def judge_clean(text: str, job: Job) -> Verdict | None:
    """Return the verdict on a reply that needs no repair, and None for any other."""
    if not knows_every_key(job.shape) or may_hold_reserved_key(text):
        return None
    try:
        encoded = text.encode()
        data = from_json(encoded, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError:
        return None
    if "\\" in text and RAW_LOOKING.search(text):
        return None
    zeroed = encoded.translate(_DIGITS_TO_ZERO)
    if b"0e000" in zeroed or b"0" * 200 in zeroed or (_needs_a_look(job.shape) and not _looks_clean(data, job.shape)):
        return None
    try:
        return Verdict(job.validator.validate_json(encoded, strict=True, extra="forbid", context=job.context), data)
    except ValidationError:
        return None


@per_shape
def _needs_a_look(shape: Shape) -> bool:
    return any(_check_of(each) is not None for each in descendants(shape))


@per_shape
def _check_of(shape: Shape) -> Callable[[Any], object] | None:
    """Return a test for a value of ``shape``, if strict Pydantic takes something there that fitting would not."""
    match shape:
        case Scalar(kind="decimal"):
            # A JSON number would pass through a float.
            return lambda value: PLAIN_DECIMAL.fullmatch(value) if type(value) is str else type(value) is not float
        case Scalar(format=form) if form in ISO_FORMS:
            # "86400" would be a timestamp.
            return lambda value: type(value) is not str or ISO_FORMS[form].fullmatch(value)
        case Choice(values=members) if not all(isinstance(member, str) for member in members):
            # true would be 1.
            return lambda value: value is None or any(same_value(value, member) for member in members)
        case Map(keys=Scalar(kind="integer")):
            # "1" and "01" would be one key.
            return lambda value: type(value) is not dict or all(map(_INTEGER_KEY.fullmatch, value))
        case Map(keys=keys) if not (is_text(keys) or isinstance(keys, Opaque)):
            return lambda value: type(value) is not dict or not value
        case Items(names=names) if names:
            return lambda value: type(value) is not dict
        case Union() if tag := tag_of(shape):
            # Of two members that fit, the first would be taken.
            return lambda value: type(value) is not dict or tag.key in value
    return None


@per_shape
def _watched_fields(record: Record) -> list[tuple[str, Shape]]:
    return [(key, field.shape) for field in record.fields if _needs_a_look(field.shape) for key in field.keys]


def _looks_clean(value: Any, shape: Shape) -> bool:
    shape = resolve(shape)
    if (check := _check_of(shape)) and not check(value):
        return False
    match shape:
        case Record() if type(value) is dict:
            return all(_looks_clean(value[key], inner) for key, inner in _watched_fields(shape) if key in value)
        case Items(prefix=prefix, rest=rest) if type(value) is list:
            others = value[len(prefix) :] if rest else ()
            return all(map(_looks_clean, value, prefix)) and all(_looks_clean(item, rest or shape) for item in others)
        case Map() if type(value) is dict:
            return all(_looks_clean(item, shape.values) for item in value.values())
        case Union():
            return _union_looks_clean(value, shape)
    return True


def _union_looks_clean(value: Any, union: Union) -> bool:
    watched = [member for member in plausible_members(value, union) if _needs_a_look(member)]
    # Looking into a container once for each member would take exponential time in nested unions.
    if len(watched) > 1 and type(value) in (dict, list):
        return False
    return all(_looks_clean(value, member) for member in watched)
