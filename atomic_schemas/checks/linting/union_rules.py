"""The rule for a union whose members one reply can fit equally well."""

from collections.abc import Iterator
from itertools import combinations, product

from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import Path
from atomic_schemas.reading.syntax.values import same_value
from atomic_schemas.shapes import (
    Choice,
    Items,
    Map,
    Opaque,
    Record,
    Scalar,
    Shape,
    Union,
    is_text,
    members_of,
    non_null_members,
    resolve,
)

type _Pairs = set[tuple[Shape, Shape]]

_ADD_TAGS = 'Give each a tag such as kind: Literal["..."]'
_KEEP_ONE = "Keep one, or use tagged schemas"
_JSON_KINDS = {"string": (str,), "integer": (int,), "number": (int, float), "decimal": (int, float, str)}


def check_unions(shape: Shape, path: Path) -> Iterator[Hit]:
    """Check the unions in a field's type, short of the records in it, which are checked by themselves."""
    for union in _unions_in(shape, set()):
        for first, second in combinations(non_null_members(union), 2):
            if _are_confused(first, second):
                are_records = isinstance(first, Record) and isinstance(second, Record)
                message = f"One reply can fit both {_name(first)} and {_name(second)}"
                yield Hit("ambiguous-union", path, message, _ADD_TAGS if are_records else _KEEP_ONE)


def _unions_in(shape: Shape, seen: set[Shape]) -> Iterator[Union]:
    if (shape := resolve(shape)) in seen:
        return
    seen.add(shape)
    if isinstance(shape, Union):
        yield shape
    for member in members_of(shape):
        for inner in _contents(member):
            yield from _unions_in(inner, seen)


def _contents(shape: Shape) -> tuple[Shape, ...]:
    if isinstance(shape, Items):
        return shape.parts
    return (shape.values,) if isinstance(shape, Map) else ()


def _are_confused(first: Shape, second: Shape) -> bool:
    """Overlap does no harm where both members give the same value, as int and float do, or a Literal and str."""
    if isinstance(first, Opaque) or isinstance(second, Opaque):
        return False
    if isinstance(first, Scalar | Choice) and isinstance(second, Scalar | Choice):
        is_enum = [isinstance(each, Choice) and bool(each.names) for each in (first, second)]
        is_swallowed = any(
            is_text(text) and not text.constraints and _is_typed_text(other)
            for text, other in ((first, second), (second, first))
        )
        return is_swallowed or (all(is_enum) and _overlap(first, second, set()))
    if isinstance(first, Items) and isinstance(second, Items) and first.rest and second.rest:
        items = product(non_null_members(first.rest), non_null_members(second.rest))
        return any(a is not b and not isinstance(a, Items) and _are_confused(a, b) for a, b in items)
    return (isinstance(first, Record) or isinstance(second, Record)) and _overlap(first, second, set())


def _is_typed_text(shape: Shape) -> bool:
    return isinstance(shape, Scalar) and shape.kind == "string" and not is_text(shape)


def _overlap(first: Shape, second: Shape, assumed: _Pairs) -> bool:
    """Say whether some JSON value fits both, constraints aside."""
    if (first, second) in assumed:
        return True
    pairs = product(members_of(first), members_of(second))
    inner = assumed | {(first, second)}
    return any(a is b or _members_overlap(a, b, inner) or _members_overlap(b, a, inner) for a, b in pairs)


def _members_overlap(first: Shape, second: Shape, assumed: _Pairs) -> bool:
    match first, second:
        case Opaque(), _:
            return True
        case Choice(), Choice():
            return any(same_value(a, b) for a, b in product(first.values, second.values))
        case Choice(), Scalar():
            return any(type(value) in _JSON_KINDS.get(second.kind, ()) for value in first.values)
        case Scalar(), Scalar():
            shared = set(_JSON_KINDS.get(first.kind, ())) & set(_JSON_KINDS.get(second.kind, ()))
            return first.kind == second.kind or bool(shared)
        case (Items(), Items()) | (Map(), Map()):
            return any(_overlap(a, b, assumed) for a, b in product(_contents(first), _contents(second)))
        case Record(), Map():
            return all(_overlap(field.shape, second.values, assumed) for field in first.fields if field.required)
        case Record(), Record():
            return _records_overlap(first, second, assumed)
    return False


def _records_overlap(first: Record, second: Record, assumed: _Pairs) -> bool:
    ours, theirs = ({field.key: field for field in record.fields} for record in (first, second))
    shared = ours.keys() & theirs.keys()
    needed = {field.key for field in (*first.fields, *second.fields) if field.required}
    # A tag tells them apart even if it has a default, since models are asked to write it.
    tags = {key for key in shared if all(isinstance(each[key].shape, Choice) for each in (ours, theirs))}
    have_nothing_in_common = not shared and bool(ours or theirs)
    if have_nothing_in_common or not needed <= shared:
        return False
    return all(_overlap(ours[key].shape, theirs[key].shape, assumed) for key in needed | tags)


def _name(shape: Shape) -> str:
    if isinstance(shape, Record):
        return shape.name
    if isinstance(shape, Items) and shape.rest:
        return f"a list of {' or '.join(_name(each) for each in non_null_members(shape.rest) if each is not shape)}"
    if isinstance(shape, Scalar):
        return shape.format or shape.kind
    return "an enum" if isinstance(shape, Choice) else "a mapping" if isinstance(shape, Map) else "a list"
