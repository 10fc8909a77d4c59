"""The rules for a class as a whole, and for each field: its default, its type and its description."""

from collections.abc import Iterator
from typing import Any

from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from atomic_schemas.checks.linting.classes import is_bare_base, is_io_schema, parts_of
from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import Path
from atomic_schemas.parsing.names import words_of
from atomic_schemas.shapes import Choice, Field, Scalar, non_null_members, problems_with_default

# Not "score" alone, which is as often a search engine's or a game's, and has no end.
_SCORES = frozenset({"confidence", "probability", "likelihood", "certainty", "rating"})
_PLAIN_FACTORIES = (list, dict, set, frozenset, tuple, str, int)
_LONGEST_DEFAULT_SHOWN = 40


def check_docstring(cls: type) -> Iterator[Hit]:
    if is_io_schema(cls) and not (cls.__doc__ or "").strip():
        yield Hit("missing-docstring", (), "It has no docstring", "Write one that tells the model what the schema is")


def check_description(field: Field, path: Path) -> Iterator[Hit]:
    is_tag = isinstance(field.shape, Choice) and len(field.shape.values) == 1
    if not field.description.strip() and not is_tag:
        yield Hit("missing-description", path, "It has no description", "Add Field(description=...)")


def check_score(field: Field, path: Path) -> Iterator[Hit]:
    words = [word for word in words_of(field.name) if word not in ("score", "level")]
    if not words or words[-1] not in _SCORES or field.shape.takes_raw:
        return
    for value in non_null_members(field.shape):
        is_number = isinstance(value, Scalar) and value.kind in ("integer", "number", "decimal")
        if is_number and not value.takes_raw and value.constraints.keys().isdisjoint(("maximum", "exclusiveMaximum")):
            message = "This score has no upper bound, so a model may answer 0.8, 8 or 80"
            yield Hit("unbounded-score", path, message, "Add Field(ge=..., le=...), or use Confidence")


def check_annotation(annotation: Any, path: Path) -> Iterator[Hit]:
    if any(map(is_bare_base, parts_of(annotation))):
        message = "A bare base class has no fields, so any object is accepted here and all its data is dropped"
        yield Hit("any-type", path, message, "Name the schema, or a union of the schemas that may stand here")


def check_default(field: FieldInfo, path: Path) -> Iterator[Hit]:
    # Another factory is the user's code, which may count, or open a connection.
    is_plain_factory = field.default_factory in _PLAIN_FACTORIES
    default = field.get_default(call_default_factory=True) if is_plain_factory else field.default
    if default is not PydanticUndefined and (problems := problems_with_default(default, field)):
        shown = repr(default)
        named = f"The default {shown}" if len(shown) <= _LONGEST_DEFAULT_SHOWN else "The default"
        fix = "Add | None to the type" if default is None else "Change the default, or the constraint"
        yield Hit("invalid-default", path, f"{named} is not valid here: {problems[0].message.rstrip('.')}", fix)
