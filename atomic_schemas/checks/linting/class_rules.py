"""The rules for a class as a whole: its base, its docstring, and its fields taken together."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from pydantic import BaseModel, RootModel

from atomic_schemas.checks.linting.classes import is_io_schema, written_class
from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import excerpt
from atomic_schemas.parsing.names import fold, is_variant
from atomic_schemas.shapes import Field, Items, Record, Scalar, is_null, members_of, non_null_members

MOST_OPTIONAL_FIELDS = 5
MOST_FLAT_FIELDS = 15
# Comparing every pair of names takes too long beyond this, and such a schema is reported for its size.
_MOST_NAMES_COMPARED = 200


def check_class(cls: type) -> Iterator[Hit]:
    """Check a model that is given to an agent or a tool. One that stands inside another needs none of this."""
    if not issubclass(cls, BaseModel) or issubclass(cls, RootModel):
        return
    if not is_io_schema(cls):
        message = "It is a plain BaseModel, which an AtomicAgent or a BaseTool does not take as its schema"
        yield Hit("plain-base-model", (), message, "Derive it from BaseIOSchema")
    if not (written_class(cls).__doc__ or "").strip():
        yield Hit("missing-docstring", (), "It has no docstring", "Write one that tells the model what the schema is")


def check_structure(record: Record) -> Iterator[Hit]:
    optional = sum(map(_is_optional, record.fields))
    if optional > MOST_OPTIONAL_FIELDS and optional * 2 > len(record.fields):
        message = f"{optional} of its {len(record.fields)} fields are optional, so an almost empty reply is valid"
        yield Hit("too-many-optionals", (), message, "Require what is always known, or split it into a union")
    if (flat := sum(not _is_nested(field) for field in record.fields)) > MOST_FLAT_FIELDS:
        message = f"It has {flat} fields side by side"
        yield Hit("large-flat-schema", (), message, "Group related fields into nested schemas")
    for first, second in _confusable(record):
        message = f"Its name is easily confused with {excerpt(first.key)}"
        yield Hit("confusable-names", (second.key,), message, "Rename one of the two by what sets it apart")


def _is_optional(field: Field) -> bool:
    return not field.required and any(map(is_null, members_of(field.shape)))


def _is_nested(field: Field) -> bool:
    members = non_null_members(field.shape)
    items = [item for each in members if isinstance(each, Items) and each.rest for item in members_of(each.rest)]
    return any(isinstance(each, Record) for each in (*members, *items))


def _confusable(record: Record) -> Iterator[tuple[Field, Field]]:
    """Yield the fields of which the parser, too, could take a misspelling of one for the other."""
    by_fold = defaultdict(list)
    for field in record.fields:
        by_fold[fold(field.key)].append(field)
    yield from ((fields[0], other) for fields in by_fold.values() for other in fields[1:])
    for first, second in combinations([fields[0] for fields in by_fold.values()][:_MOST_NAMES_COMPARED], 2):
        # has_discount beside discount is a flag beside a value, and their types keep them apart.
        is_flag_and_value = _is_flag(first) != _is_flag(second)
        if not is_flag_and_value and is_variant(first.key, second.key) and is_variant(second.key, first.key):
            yield first, second


def _is_flag(field: Field) -> bool:
    return any(isinstance(member, Scalar) and member.kind == "boolean" for member in members_of(field.shape))
