"""The rules for a class as a whole, and for each field: its default, its type, its name and its description."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, get_origin

from pydantic import BaseModel, RootModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from atomic_schemas.checks.linting.classes import is_bare_base, is_io_schema, parts_of, written_class
from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import Path, excerpt
from atomic_schemas.parsing.names import fold, is_variant, words_of
from atomic_schemas.shapes import (
    Choice,
    Field,
    Items,
    Map,
    Record,
    Scalar,
    Shape,
    is_flag,
    is_null,
    is_text,
    members_of,
    non_null_members,
    problems_with_default,
    sole_member,
)

MOST_OPTIONAL_FIELDS = 5
MOST_FLAT_FIELDS = 15
# Comparing every pair of names takes too long beyond this, and such a schema is reported for its size.
_MOST_NAMES_COMPARED = 200

_SCORES = frozenset({"score", "confidence", "probability", "likelihood", "certainty", "rating"})
_DATES = frozenset({"date", "datetime", "timestamp", "deadline", "birthday", "birthdate", "dob"})
# The word before "at" or "on", less any final s: created_at and starts_on are times, but located_at is a place.
_EVENT = re.compile(r"(?!based|located|hosted|stored|focused)\w+ed|sent|paid|seen|born|due|start|end|expire")
_DATE_FORM = re.compile(r"(?i)\b(?:YYYY.MM.DD|DD.MM.YYYY|MM.DD.YYYY|ISO(?:.?8601)? (?:date|timestamp|datetime))\b")
_DATE_PHRASE = re.compile(r"(?i)(?:the )?(?:[\w']+ )?date\.?")
# A date that is to be copied, not worked out, is text on purpose.
_VERBATIM = re.compile(r"(?i)\b(?:as (?:written|given|it appears)|verbatim|free.?form|natural language|relative)\b")

_OPTION = r"""(?:'[^'\n]{1,30}'|"[^"\n]{1,30}"|`[^`\n]{1,30}`|[\w+#-]+)"""
_QUOTED = r"""(?:'[^'\n]{1,30}'|"[^"\n]{1,30}"|`[^`\n]{1,30}`)"""
_END = r"(?=\s*(?:[.;)\]\n]|\Z))"
_LISTS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:one of|either|options?|choices?|values?)(?: the following| are| is)?:?\s*[(\[]?"
        rf"(?P<options>{_OPTION}(?:(?:\s*[,|/]\s*(?:or |and )?| or ){_OPTION})+){_END}",
        rf"(?P<options>{_QUOTED}(?:,\s*{_QUOTED})*,? or {_QUOTED})",
        rf"(?:[:(]|\bbe|\s-)\s*(?P<options>{_OPTION}(?:,\s*{_OPTION})+,? or {_OPTION}){_END}",
        rf"[:(]\s*(?P<options>{_OPTION}(?:,\s*{_OPTION}){{2,}}|{_OPTION} or {_OPTION}){_END}",
        rf"(?:\A|[:(])\s*(?P<options>{_OPTION}(?:\s*\|\s*{_OPTION})+|[a-z]+(?:/[a-z]+){{2,}}){_END}",
    )
)
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:e\.?g\b|such as|examples?|for instance|like|etc|including|separated|format)|\.\.\.|…"
)
_OPTION_ALONE = re.compile(_OPTION)
_BARE_CONTAINERS = (list, dict, set, frozenset, tuple)
_LONGEST_DEFAULT_SHOWN = 40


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
        is_flag_and_value = is_flag(first.shape) != is_flag(second.shape)
        if not is_flag_and_value and is_variant(first.key, second.key) and is_variant(second.key, first.key):
            yield first, second


def check_description(field: Field, path: Path) -> Iterator[Hit]:
    is_tag = isinstance(field.shape, Choice) and len(field.shape.values) == 1
    if not field.description.strip() and not is_tag:
        yield Hit("missing-description", path, "It has no description", "Add Field(description=...)")


def check_meaning(field: Field, path: Path) -> Iterator[Hit]:
    """Find a type that is looser than the field's name or description shows that it should be."""
    value = _value_of(field.shape)
    if not isinstance(value, Scalar) or value.takes_raw or field.shape.takes_raw:
        return
    words = [word.removesuffix("s") for word in words_of(field.name)]
    if value.kind in ("integer", "number", "decimal") and _is_score(words) and (side := _open_side(value)):
        message = f"This score has no {side}, so a model may answer 0.8, 8 or 80"
        yield Hit("unbounded-score", path, message, "Add Field(ge=..., le=...), or use Confidence")
    if not is_text(value) or value.format:
        return
    if _is_date(words, field.description):
        yield Hit("date-as-string", path, "This date is kept as text", "Use date, datetime or CalendarDate")
    elif "pattern" not in value.constraints and (options := _options_in(field.description)):
        message = "The description lists the options, but the type is plain text"
        yield Hit("options-in-description", path, message, f"Use Literal[{', '.join(map(repr, options))}] or an enum")


def _value_of(shape: Shape) -> Shape | None:
    """Return the one shape that a field holds, whether alone, in a list or in a mapping."""
    members = non_null_members(shape)
    if members and all(isinstance(each, Scalar) and each.kind in ("integer", "number") for each in members):
        return members[0]
    match member := sole_member(shape):
        case Items(prefix=(), rest=Shape() as inner) | Map(values=inner):
            return sole_member(inner)
    return member


def _is_score(words: list[str]) -> bool:
    if not words or words[0] in ("num", "n"):
        return False
    return words[-1] in _SCORES or words[-2:] == ["confidence", "level"]


def _open_side(number: Scalar) -> str:
    has_lower = not number.constraints.keys().isdisjoint(("minimum", "exclusiveMinimum"))
    has_upper = not number.constraints.keys().isdisjoint(("maximum", "exclusiveMaximum"))
    if has_lower:
        return "" if has_upper else "upper bound"
    return "lower bound" if has_upper else "bounds"


def _is_date(words: list[str], description: str) -> bool:
    if not words or _VERBATIM.search(description) or words[-1] in ("format", "pattern", "text", "label"):
        return False
    is_event = len(words) > 1 and words[-1] in ("at", "on") and _EVENT.fullmatch(words[-2])
    is_named = words[-1] in _DATES or is_event or words[:2] == ["date", "of"]
    return bool(is_named or _DATE_FORM.search(description) or _DATE_PHRASE.fullmatch(description))


def _options_in(description: str) -> list[str]:
    if _OPEN_ENDED.search(description):
        return []
    listed = next((match["options"] for pattern in _LISTS if (match := pattern.search(description))), "")
    return [option.strip("'\"`") for option in _OPTION_ALONE.findall(listed) if option.lower() not in ("or", "and")]


def check_annotation(annotation: Any, path: Path) -> Iterator[Hit]:
    """A type variable is not ``Any``, and ``JsonValue`` says that a free-form value is meant."""
    if any(part is Any or part is object or _is_bare_container(part) for part in parts_of(annotation)):
        message = "Any value is accepted here, so the model is told nothing and nothing is checked"
        yield Hit("any-type", path, message, "Name the type, or write pydantic.JsonValue if it really is free-form")
    elif any(map(is_bare_base, parts_of(annotation))):
        message = "A bare base class has no fields, so any object is accepted here and all its data is dropped"
        yield Hit("any-type", path, message, "Name the schema, or a union of the schemas that may stand here")


def _is_bare_container(part: Any) -> bool:
    return (get_origin(part) or part) in _BARE_CONTAINERS and not hasattr(part, "__args__")


def check_default(field: FieldInfo, path: Path) -> Iterator[Hit]:
    # Another factory is the user's code, which may count, or open a connection.
    is_plain_factory = field.default_factory in (*_BARE_CONTAINERS, str, int)
    default = field.get_default(call_default_factory=True) if is_plain_factory else field.default
    if default is not PydanticUndefined and (problems := problems_with_default(default, field)):
        shown = repr(default)
        named = f"The default {shown}" if len(shown) <= _LONGEST_DEFAULT_SHOWN else "The default"
        fix = "Add | None to the type" if default is None else "Change the default, or the constraint"
        yield Hit("invalid-default", path, f"{named} is not valid here: {problems[0].message.rstrip('.')}", fix)
