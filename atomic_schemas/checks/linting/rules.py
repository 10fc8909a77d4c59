"""The rules: for a class and its fields, for unions whose members one reply can fit, and for providers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from atomic_schemas.checks.linting.classes import is_bare_base, is_io_schema, parts_of
from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import Path, shortened
from atomic_schemas.exporting.dialects import Dialect, ExportError
from atomic_schemas.exporting.requests import ToolboxLike, export_request
from atomic_schemas.exporting.schemas import export_together, read_target
from atomic_schemas.exporting.walk import Target
from atomic_schemas.parsing.names import fold, words_of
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
    is_null,
    is_text,
    non_null_members,
    problems_with_default,
)

# Not "score" alone, which is as often a search engine's or a game's, and has no end.
_SCORES = frozenset({"confidence", "probability", "likelihood", "certainty", "rating"})
_PLAIN_FACTORIES = (list, dict, set, frozenset, tuple, str, int)
_LONGEST_DEFAULT_SHOWN = 40

_ADD_TAGS = 'Give each a tag such as kind: Literal["..."]'
_KEEP_ONE = "Keep one, or use tagged schemas"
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


def check_default(field: FieldInfo, path: Path) -> Iterator[Hit]:
    # Another factory is the user's code, which may count, or open a connection.
    is_plain_factory = field.default_factory in _PLAIN_FACTORIES
    default = field.get_default(call_default_factory=True) if is_plain_factory else field.default
    if default is not PydanticUndefined and (problems := problems_with_default(default, field)):
        named = f"The default {shortened(repr(default), _LONGEST_DEFAULT_SHOWN)}"
        fix = "Add | None to the type" if default is None else "Change the default, or the constraint"
        yield Hit("invalid-default", path, f"{named} is not valid here: {problems[0].message.rstrip('.')}", fix)


def check_type(shape: Shape, path: Path) -> Iterator[Hit]:
    """Check a field's type, short of the records in it, which are checked by themselves."""
    for part in parts_of(shape):
        if is_bare_base(part):
            message = "A bare base class has no fields, so any object is accepted here and all its data is dropped"
            yield Hit("any-type", path, message, "Name the schema, or a union of the schemas that may stand here")
        members = non_null_members(part)
        items = [each.rest for each in members if isinstance(each, Items) and each.rest]
        for first, second in (*combinations(members, 2), *combinations(items, 2)):
            if _is_taken_for(first, second) or _is_taken_for(second, first):
                are_records = isinstance(first, Record) and isinstance(second, Record)
                message = f"One reply can fit both {_name(first)} and {_name(second)}"
                yield Hit("ambiguous-union", path, message, _ADD_TAGS if are_records else _KEEP_ONE)


def _is_taken_for(first: Shape, second: Shape) -> bool:
    """Overlap does no harm where both members give the same value, as int and float do, or a Literal and str."""
    match first, second:
        case Scalar(kind="string"), Scalar():
            return not is_text(first) and is_text(second) and not second.constraints
        case Choice(), Choice():
            return bool(first.names and second.names) and _overlap(first, second)
        case Record(), Map():
            return all(_overlap(field.shape, second.values) for field in first.fields if field.required)
        case Record(), Record():
            return _records_overlap(first, second)
    return False


def _records_overlap(first: Record, second: Record) -> bool:
    ours, theirs = ({field.key: field for field in record.fields} for record in (first, second))
    shared = ours.keys() & theirs.keys()
    needed = {field.key for field in (*first.fields, *second.fields) if field.required}
    # A tag tells them apart even if it has a default, since models are asked to write it.
    tags = {key for key in shared if all(isinstance(each[key].shape, Choice) for each in (ours, theirs))}
    have_nothing_in_common = not shared and bool(ours or theirs)
    if have_nothing_in_common or not needed <= shared:
        return False
    return all(_overlap(ours[key].shape, theirs[key].shape) for key in needed | tags)


def _overlap(first: Shape, second: Shape) -> bool:
    """Say whether some value plainly fits both: one takes anything, or they are made of the same types and choices."""
    if isinstance(first, Choice) and isinstance(second, Choice):
        return any(value in second.values for value in first.values)
    return isinstance(first, Opaque) or isinstance(second, Opaque) or _outline(first) == _outline(second)


def _outline(shape: Shape) -> list[object]:
    parts = (each for each in parts_of(shape) if not (isinstance(each, Union) or is_null(each)))
    return [each.values if isinstance(each, Choice) else _name(each) for each in parts]


def _name(shape: Shape) -> str:
    if isinstance(shape, Record):
        return shape.name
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
