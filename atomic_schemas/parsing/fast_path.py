"""JSON that is plain to find and needs at most a respelling, validated in Rust.

Pydantic in strict mode, with extras forbidden, notices nearly everything that would need a repair. The checks here
cover the rest, its blind spots, so that this path accepts a reply only when the slow one would give the same result.

The modules for prose, escapes, numbers and dates take milliseconds to import, so each is imported where it is needed.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, Literal, NamedTuple

from jiter import from_json
from pydantic_core import ValidationError

from atomic_schemas.display import Path
from atomic_schemas.parsing.damage import damage_in, may_be_damaged
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome
from atomic_schemas.parsing.union_cost import has_costly_union, is_too_costly
from atomic_schemas.reading.syntax.limits import MAX_LENGTH
from atomic_schemas.reading.syntax.values import same_value, value_at
from atomic_schemas.repairs import Repair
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
    is_container,
    is_scalar,
    is_text,
    knows_every_key,
    non_null_members,
    per_shape,
    resolve,
    sole_member,
    tag_of,
)

# With every digit made 0, a plain search finds the numbers that could overflow a float, far faster than a pattern.
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789+E", b"0000000000e")
_MANY_DIGITS = b"0" * 200
_FENCE_START, _FENCE_END = "```json\n", "\n```"
_FENCED_OPENERS = (_FENCE_START + "{", _FENCE_START + "[")
_INSIDE_FENCE = slice(len(_FENCE_START), -len(_FENCE_END))
_IN_PROSE = [Repair("surrounding_text")]
_AFTER_REASONING = [Repair("reasoning"), *_IN_PROSE]
_MOST_SAMPLES = 3
_END_OF_RESERVED_KEY = '__"'
_ESCAPED_UNDERSCORE = "\\u005"
# In some locales it marks thousands.
_POINT_IN_A_STRING = re.compile(r'\.[0-9]{3}"')
_INTEGER_KEY = re.compile(r"0|-?[1-9][0-9]*")


class _Plan(NamedTuple):
    """Which checks a shape needs."""

    extra: Literal["forbid"] | None
    has_floats: bool
    has_free_keys: bool
    has_blind_spot: bool
    has_costly_union: bool
    samples: list[tuple[Path, frozenset[str]]]
    """The known keys of the root and of the first item of its lists. A failed validation costs five good ones."""
    decimals: re.Pattern[bytes] | None
    """Splits where a quote belongs: before a key that only Decimals have, and on each side of its number."""


class Unfitted(NamedTuple):
    """The one value of a reply, found and read, which Pydantic does not take as it is. Fitting starts from here."""

    json: str
    data: Any
    repairs: list[Repair]
    error: ValidationError | None = None
    """Pydantic's objections, if nothing else in the value needs a repair."""


def parse_clean(text: str, target: Target) -> Outcome | Unfitted | None:
    """Return the outcome, or the value if it still needs fitting, or None if it is not plain to find and read."""
    if (plan := _plan_for(target.shape)) is None or len(text) > MAX_LENGTH:
        return None
    if text[:1] in "{[" or (found := _span_in_prose(text, target.shape)) is None:
        return _validate(text, target, plan)
    span, repairs = found
    if outcome := _validate(text[span], target, plan):
        outcome.repairs[:0] = repairs
    return outcome


def _span_in_prose(text: str, shape: Shape) -> tuple[slice, list[Repair]] | None:
    if is_scalar(shape):
        return None
    if text.startswith(_FENCED_OPENERS) and text.endswith(_FENCE_END):
        return _INSIDE_FENCE, _IN_PROSE
    from atomic_schemas.parsing.names import names_in_any_answer
    from atomic_schemas.reading.syntax.plain_prose import end_of_opening_reasoning, span_in_prose

    names = names_in_any_answer(shape)
    start = end_of_opening_reasoning(text, names) if text[0] == "<" else 0
    span = span_in_prose(text, start, names)
    return span and (span, _AFTER_REASONING if start else _IN_PROSE)


def _decode(text: str, plan: _Plan) -> tuple[bytes, Any]:
    encoded = b'"'.join(plan.decimals.split(text.encode())) if plan.decimals else text.encode()
    return encoded, from_json(encoded, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="keys")


def _validate(text: str, target: Target, plan: _Plan) -> Outcome | Unfitted | None:
    try:
        encoded, data = _decode(text, plan)
    except ValueError:
        return _validate_respelled(text, target, plan)
    if "\\" in text and _may_be_misread(text):
        return _validate_respelled(text, target, plan)
    return _validate_decoded(text, encoded, data, target, plan)


def _validate_respelled(text: str, target: Target, plan: _Plan) -> Outcome | Unfitted | None:
    from atomic_schemas.reading.syntax.respelling import respell

    if (respelled := respell(text)) is None:
        return None
    text, data, repairs = respelled
    try:
        encoded, data = _decode(text, plan) if plan.decimals else (text.encode(), data)
    except ValueError:
        return None
    outcome = _validate_decoded(text, encoded, data, target, plan)
    outcome.repairs.extend(repairs)
    return outcome


def _validate_decoded(text: str, encoded: bytes, data: Any, target: Target, plan: _Plan) -> Outcome | Unfitted:
    needs_fitting = (
        _shows_unknown_key(data, plan)
        or (plan.has_free_keys and (_END_OF_RESERVED_KEY in text or _ESCAPED_UNDERSCORE in text))
        or (may_be_damaged(encoded) and any(damage_in(data, target.shape)))
        or (target.locale and _POINT_IN_A_STRING.search(text))
        or (plan.has_floats and _may_overflow(encoded))
        or (plan.has_blind_spot and not _are_clean([data], target.shape))
        or (plan.has_costly_union and is_too_costly(data, target.shape, len(text)))
    )
    if needs_fitting:
        return Unfitted(text, data, [])
    validator, context = target.validator, target.context
    try:
        if target.shape.is_native:
            return Outcome(validator.validate_python(data, strict=True, extra=plan.extra, context=context), data)
        return Outcome(validator.validate_json(encoded, strict=True, extra=plan.extra, context=context), data)
    except ValidationError as error:
        return Unfitted(text, data, [], None if target.shape.fails_fast or not plan.extra else error)


def _shows_unknown_key(data: Any, plan: _Plan) -> bool:
    for path, keys in plan.samples:
        sample = value_at(data, path)
        if type(sample) is dict and not keys.issuperset(sample):
            return True
    return False


def _may_overflow(encoded: bytes) -> bool:
    zeroed = encoded.translate(_DIGITS_TO_ZERO)
    return b"0e000" in zeroed or _MANY_DIGITS in zeroed


def _may_be_misread(text: str) -> bool:
    from atomic_schemas.reading.syntax.escapes import may_be_misread

    return may_be_misread(text)


@per_shape
def _plan_for(shape: Shape) -> _Plan | None:
    shapes = list(descendants(shape))
    # Where no record ignores a key, the types' own config notices all that "forbid" would.
    has_open_records = not knows_every_key(shape)
    if has_open_records and any(each.takes_raw or getattr(each, "extras", None) == "ignore" for each in shapes):
        return None
    has_free_keys = any(isinstance(each, Map | Opaque) for each in shapes)
    return _Plan(
        extra=None if has_open_records else "forbid",
        has_floats=any(isinstance(each, Opaque) or _is_of_kind(each, "number") for each in shapes),
        has_free_keys=has_free_keys,
        has_blind_spot=_has_blind_spot(shape),
        has_costly_union=has_costly_union(shape),
        samples=list(_samples(shape, ()))[:_MOST_SAMPLES],
        decimals=None if has_free_keys else _decimal_members([each for each in shapes if isinstance(each, Record)]),
    )


def _is_of_kind(shape: Shape | None, kind: str) -> bool:
    return isinstance(shape, Scalar) and shape.kind == kind


def _samples(shape: Shape, path: Path) -> Iterator[tuple[Path, frozenset[str]]]:
    members = non_null_members(shape)
    if records := [member for member in members if isinstance(member, Record)]:
        if len(records) == len(members):
            yield path, frozenset(key for record in records for field in record.fields for key in field.keys)
        for field in records[0].fields if len(members) == 1 and not path else ():
            yield from _samples(field.shape, (field.key,))
    elif isinstance(items := sole_member(shape), Items) and items.rest and not items.prefix and len(path) < 2:
        yield from _samples(items.rest, (*path, 0))


def _decimal_members(records: list[Record]) -> re.Pattern[bytes] | None:
    fields = [(key, sole_member(field.shape)) for record in records for field in record.fields for key in field.keys]
    others = {key for key, shape in fields if not _is_of_kind(shape, "decimal")}
    if keys := "|".join(sorted({re.escape(key) for key, _ in fields if key not in others})):
        return re.compile(rf'"((?:{keys})":\s*+)(-?(?:0|[1-9][0-9]*+)\.[0-9]++)(?=\s*+[,}}])'.encode())
    return None


@per_shape
def _has_blind_spot(shape: Shape) -> bool:
    return any(_check_of(each) is not None for each in descendants(shape))


def _are_clean(values: list[Any], shape: Shape) -> bool:
    """Say whether none of ``values``, decoded JSON for ``shape``, is in a blind spot.

    Each check takes all the values that stand at one place of the shape, so that a long list costs one pass in C.
    """
    if not values or not _has_blind_spot(shape):
        return True
    shape = resolve(shape)
    if (check := _check_of(shape)) and not check(values):
        return False
    match shape:
        case Record():
            objects = _only(dict, values)
            watched = [(key, each.shape) for each in shape.fields if _has_blind_spot(each.shape) for key in each.keys]
            return all(_are_clean([each[key] for each in objects if key in each], at) for key, at in watched)
        case Items(prefix=prefix, rest=rest):
            lists = _only(list, values)
            columns = [([each[n] for each in lists if len(each) > n], item) for n, item in enumerate(prefix)]
            others = list(chain.from_iterable(each[len(prefix) :] for each in lists))
            return all(_are_clean(*column) for column in columns) and (rest is None or _are_clean(others, rest))
        case Map():
            return _are_clean([item for each in _only(dict, values) for item in each.values()], shape.values)
        case Union():
            return _members_are_clean(values, shape)
    return True


def _only(kind: type, values: list[Any]) -> list[Any]:
    return [value for value in values if type(value) is kind]


@per_shape
def _check_of(shape: Shape) -> Callable[[list[Any]], bool] | None:
    match shape:
        case Record(extras=Shape()):
            # Another key may be a misspelt field.
            known = frozenset(field.key for field in shape.fields)
            return lambda values: known.issuperset(chain.from_iterable(_only(dict, values)))
        case Scalar(kind="decimal"):
            from atomic_schemas.notation.numbers import PLAIN_DECIMAL

            # A JSON number would pass through a float.
            return lambda values: (
                float not in map(type, values) and all(map(PLAIN_DECIMAL.fullmatch, _only(str, values)))
            )
        case Scalar(format=name) if name:
            from atomic_schemas.notation.dates import ISO_SPELLINGS

            if iso := ISO_SPELLINGS.get(name):
                # "86400" would be a timestamp.
                return lambda values: all(map(iso.fullmatch, _only(str, values)))
        case Choice(values=members) if not all(isinstance(member, str) for member in members):
            # true would be 1.
            return lambda values: all(v is None or any(same_value(v, member) for member in members) for v in values)
        case Map(keys=Scalar(kind="integer")):
            # "1" and "01" would be one key.
            return lambda values: all(map(_INTEGER_KEY.fullmatch, chain.from_iterable(_only(dict, values))))
        case Map(keys=keys) if not (is_text(keys) or isinstance(keys, Opaque)):
            return lambda values: not any(_only(dict, values))
        case Items(names=names) if names:
            return lambda values: dict not in map(type, values)
        case Union() if (tag := tag_of(shape)) and tag.is_optional:
            # Of two members that fit, the first would be taken.
            return lambda values: all(tag.key in each for each in _only(dict, values))
    return None


def _members_are_clean(values: list[Any], union: Union) -> bool:
    watched = [member for member in non_null_members(union) if _has_blind_spot(member)]
    tag = tag_of(union)
    # Looking into a container once for each member would take exponential time in nested unions.
    if sum(is_container(member) and not (tag and member in tag.choices) for member in watched) > 1:
        return False
    for member in watched:
        own = values
        if tag and isinstance(member, Record):
            own = [each for each in _only(dict, values) if each.get(tag.key) in tag.choices[member].values]
        if not _are_clean(own, member):
            return False
    return True
