"""The rules: for a class and its fields, for unions whose members one reply can fit, and for providers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from atomic_schemas.checks.linting.classes import is_bare_base, is_io_schema, parts_of
from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import Path
from atomic_schemas.exporting import ExportError, export_request
from atomic_schemas.exporting.dialects import Dialect
from atomic_schemas.exporting.requests import ToolboxLike
from atomic_schemas.exporting.schemas import export_together, read_target
from atomic_schemas.exporting.walk import Target
from atomic_schemas.parsing.names import fold, words_of
from atomic_schemas.reading.syntax.values import same_value
from atomic_schemas.shapes import (
    Choice,
    Field,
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
    problems_with_default,
    resolve,
)

# Not "score" alone, which is as often a search engine's or a game's, and has no end.
_SCORES = frozenset({"confidence", "probability", "likelihood", "certainty", "rating"})
_PLAIN_FACTORIES = (list, dict, set, frozenset, tuple, str, int)
_LONGEST_DEFAULT_SHOWN = 40
type _Pairs = set[tuple[Shape, Shape]]

_ADD_TAGS = 'Give each a tag such as kind: Literal["..."]'
_KEEP_ONE = "Keep one, or use tagged schemas"
_JSON_KINDS = {"string": (str,), "integer": (int,), "number": (int, float), "decimal": (int, float, str)}
_REMARKS = {
    "re-encoded": ("re-encoded", "Send the exported schema, and read the reply with parse"),
    "moved": ("moved-constraint", "Be ready to ask again: parse enforces it, and the provider does not"),
    "doubt": ("provider-doubt", "Try it against the provider, or change the schema"),
}
_REASONING = ("chainofthought", "stepbystep", "scratchpad", "reasoningsteps", "thoughtprocess", "innermonologue")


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


def check_export(target: Target, dialect: Dialect) -> Iterator[Hit]:
    try:
        [export] = export_together([target], dialect)
    except ExportError as error:
        yield Hit("not-exportable", error.path, f"For {dialect.name}, {error.reason}", error.fix)
        return
    grouped: dict[tuple[str, Path], list[str]] = defaultdict(list)
    for kind, path, message in export.remarks:
        grouped[kind, path].append(message)
    for (remark_kind, path), messages in grouped.items():
        rule, fix = _REMARKS[remark_kind]
        lead = "only the description says: " * (remark_kind == "moved")
        yield Hit(rule, path, f"For {dialect.name}, {lead}{'; '.join(messages)}", fix)


def check_request(toolbox: ToolboxLike, dialect: Dialect) -> Iterator[Hit]:
    try:
        export_request(dialect.name, tools=toolbox)
    except ExportError as error:
        alone = (hit for tool in toolbox.tools for hit in check_export(read_target(tool.input_schema), dialect))
        # One tool that cannot be exported is reason enough, and is reported by itself.
        if not any(hit.rule == "not-exportable" for hit in alone):
            message = f"For {dialect.name}, {error.reason}; it is passed at the tool {error.schema}"
            yield Hit("request-limit", (), message, error.fix)


def check_reasoning(field: Field, path: Path, dialect: Dialect) -> Iterator[Hit]:
    description = "".join(map(fold, field.description.split()))
    name = fold(field.key)
    # Instructions may be step by step too; it is the model's own thinking that it will not hand over.
    is_named_so = any(word in name for word in _REASONING) or name in ("thinking", "thoughts")
    is_stepwise = "stepbystep" in description and any(word in name + description for word in ("reason", "think"))
    if dialect.refuses_reasoning_fields and (is_named_so or is_stepwise or "chainofthought" in description):
        message = f"For {dialect.name}, a field that asks for step-by-step reasoning can make the model refuse"
        yield Hit("reasoning-field", path, message, "Ask for a short explanation")
