"""The eight kinds of shape, and the questions that several features ask of one.

Nodes compare by identity and do not keep the classes they describe alive.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from types import NoneType
from typing import Any, Literal

type ScalarKind = Literal["string", "integer", "number", "decimal", "boolean", "null"]

type CheckKind = Literal["code", "json_text", "python_only"]

type Origin = Callable[[], type | None]
"""A weak reference to the class that a shape was read from."""

NO_DEFAULT: Any = object()
BOUND_KEYWORDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
KEYWORDS_OF_TYPE = {
    **dict.fromkeys(("integer", "number"), (*BOUND_KEYWORDS.values(), "multipleOf")),
    "string": ("minLength", "maxLength", "pattern"),
    "array": ("minItems", "maxItems", "uniqueItems"),
    "object": ("minProperties", "maxProperties"),
}
"""The constraints that JSON Schema has for each of its types."""
MASKED_SECRETS = ("**********", "")
"""All that Pydantic ever writes for a secret."""
CASE_CHANGES = {"option to_lower": "to_lower", "option to_upper": "to_upper"}
"""The checks that change a text's case, and so refuse nothing: Pydantic's option for each, by the check's name."""
_FREE_TEXT_FORMATS = frozenset({"", "password", "binary", "base64", "base64url", "path", "regex"})
_TYPES_OF_KIND = {"integer": int, "boolean": bool, "null": NoneType}


def _no_class() -> None:
    return None


@dataclass(frozen=True, kw_only=True)
class Check:
    """Code that judges or changes a value where no shape can say how: a validator, mostly."""

    name: str
    identity: Hashable
    """Equal for two checks only if they behave alike. It holds for as long as both types are alive."""
    digest: str = ""
    """A digest of the code and its settings, which is the same in every process."""
    takes_raw: bool = False
    keeps_value: bool = False
    """It can be seen to leave the value as Pydantic validated it."""
    kind: CheckKind = "code"
    """Sets apart the types that read JSON from a string, and those that take only a Python object. Not in snapshots."""

    @property
    def is_function(self) -> bool:
        """A part of Pydantic's own is named in several words, which is all that a snapshot has to tell it by."""
        return " " not in self.name


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape:
    """What a type accepts as JSON."""

    description: str = ""
    constraints: Mapping[str, Any] = field(default_factory=dict)
    """Bounds, lengths and patterns, under their JSON Schema names."""
    is_native: bool = False
    """Of a whole target only: Pydantic validates decoded JSON for it just as it would the text."""
    runs_code: bool = False
    """Of a whole target only: it has a validator of some kind."""
    has_options: bool = False
    """Of a whole target only: some class in it has ``parse_options``."""
    needs_sources: bool = False
    """Of a whole target only: it has a ``Sourced`` field."""
    fails_fast: bool = False
    """Of a whole target only: Pydantic may stop at the first invalid item of a list."""
    is_hidden: bool = False
    """It is accepted, but left out of the JSON Schema and so not offered to a model."""
    takes_raw: bool = False
    """The user's code sees the value before Pydantic does, so more may be accepted than the shape says."""
    checks: tuple[Check, ...] = ()
    """Exact shapes only: the code that runs on the value, innermost first."""
    written_as: "Shape | None" = None
    """Exact shapes only: what a dump holds, where that is not what is read."""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scalar(Shape):
    """Text, a number, a boolean or null."""

    kind: ScalarKind
    format: str = ""
    allows_nan: bool = False
    has_time_unit: bool = False
    """The config says in which unit a number for this date or time counts."""
    written_pattern: str | None = None
    """Exact shapes only: a JSON Schema's own spelling of the pattern. The constraints hold the one that is run."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Shape):
    """An enum or a Literal."""

    values: tuple[Any, ...]
    names: Mapping[str, Any] = field(default_factory=dict)
    """The value of each enum member, by the member's name."""
    origin: Origin = field(default=_no_class, repr=False)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(value for value in self.values if isinstance(value, str))


@dataclass(frozen=True, eq=False, kw_only=True)
class Items(Shape):
    """A list, set or tuple: some items fixed by position, then any number of one shape."""

    prefix: tuple[Shape, ...] = ()
    rest: Shape | None = None
    names: tuple[str, ...] = ()
    """A NamedTuple's name for each item of the prefix."""

    @property
    def parts(self) -> tuple[Shape, ...]:
        return (*self.prefix, self.rest) if self.rest else self.prefix


@dataclass(frozen=True, eq=False, kw_only=True)
class Map(Shape):
    """A mapping, whose keys are data."""

    keys: Shape
    values: Shape


@dataclass(frozen=True, eq=False, kw_only=True)
class Field:
    """One field of a record."""

    name: str
    keys: tuple[str, ...]
    """The keys that Pydantic accepts for the field, the one shown to models first."""
    other_names: tuple[str, ...] = ()
    """Names that plainly mean the field although Pydantic does not accept them."""
    shape: Shape
    required: bool
    default: Any = NO_DEFAULT
    description: str = ""
    # The rest is filled in for exact shapes only. There, a field that is written but never read has no keys.
    written_key: str | None = None
    """The key in a dump by alias; None for a field that dumps leave out."""
    omissible: bool = False
    """A dump may lack the field."""
    factory: str = ""
    """The name of the function that makes the default."""
    validates_default: bool = False
    examples: tuple[Any, ...] = ()

    @property
    def key(self) -> str:
        return self.keys[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Record(Shape):
    """A model, dataclass or TypedDict."""

    name: str
    fields: tuple[Field, ...]
    extras: Shape | Literal["ignore", "forbid"] = "ignore"
    """The shape of the values under unknown keys, where those are allowed."""
    ignores_by_choice: bool = False
    """The config itself says ``extra="ignore"``, which is otherwise only Pydantic's default."""
    computed: frozenset[str] = frozenset()
    """Keys that a dump holds but that are not input."""
    origin: Origin = field(default=_no_class, repr=False)
    identity: Hashable = None
    """Exact shapes only: equal for two records of one class."""

    @cached_property
    def shown_fields(self) -> tuple[Field, ...]:
        """The fields that a model is told of. No repair fills another, and no feedback names one."""
        return tuple(each for each in self.fields if not each.shape.is_hidden)


@dataclass(frozen=True, eq=False, kw_only=True)
class Union(Shape):
    """One of several shapes."""

    members: tuple[Shape, ...]
    is_discriminated: bool = False
    """Pydantic tries only the member that the tag names."""
    tag_keys: tuple[str, ...] = ()
    """Exact shapes only: where a tagged union looks for the tag that picks the member."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Reference(Shape):
    """The place where a recursive type holds itself; in an exact shape, every use of a record too."""

    name: str
    definitions: Mapping[str, Shape] = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Opaque(Shape):
    """``Any``, or a type of which nothing can be read."""


def per_shape[S: Shape, T](derive: Callable[[S], T]) -> Callable[[S], T]:
    """Cache a function of a shape on the shape itself, so that the result lives exactly as long."""

    @wraps(derive)
    def cached(shape: S) -> T:
        try:
            result: T = shape._derived[derive]
        except KeyError:
            result = shape._derived[derive] = derive(shape)
        return result

    return cached


def resolve(shape: Shape) -> Shape:
    """Return what ``shape`` stands for: itself, unless it is a reference."""
    return _referred(shape) if isinstance(shape, Reference) else shape


@per_shape
def _referred(reference: Reference) -> Shape:
    """The code that is attached to a reference runs around that of its target."""
    target = resolve(reference.definitions[reference.name])
    if not reference.checks and reference.written_as is None:
        return target
    written_as = reference.written_as or target.written_as
    return replace(target, checks=target.checks + reference.checks, written_as=written_as)


@per_shape
def members_of(shape: Shape) -> tuple[Shape, ...]:
    """Return the alternatives that ``shape`` allows, with references followed and nested unions flattened."""
    shape = resolve(shape)
    if not isinstance(shape, Union):
        return (shape,)
    return tuple(leaf for member in shape.members for leaf in members_of(member))


def descendants(root: Shape) -> Iterator[Shape]:
    """Yield ``root`` and every shape inside it, each once."""
    seen = {root}
    pending = [root]
    while pending:
        shape = pending.pop()
        yield shape
        for child in children_of(shape):
            if child not in seen:
                seen.add(child)
                pending.append(child)


def children_of(shape: Shape) -> tuple[Shape, ...]:
    """Return the shapes directly inside ``shape``."""
    match shape:
        case Items():
            return shape.parts
        case Map():
            return shape.keys, shape.values
        case Record(fields=fields, extras=extras):
            return *(each.shape for each in fields), *([extras] if isinstance(extras, Shape) else [])
        case Union():
            return shape.members
        case Reference():
            return (shape.definitions[shape.name],)
    return ()


def is_text(shape: Shape) -> bool:
    """Say whether any string is a value of ``shape``, constraints aside."""
    return isinstance(shape, Scalar) and shape.kind == "string" and shape.format in _FREE_TEXT_FORMATS


def is_null(shape: Shape) -> bool:
    return isinstance(shape, Scalar) and shape.kind == "null"


def is_container(shape: Shape) -> bool:
    return isinstance(shape, Record | Map | Items)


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
    for key in (each.key for each in records[0].fields) if len(records) > 1 else ():
        fields = {record: each for record in records for each in record.fields if key in each.keys}
        choices = {record: tag for record, each in fields.items() if isinstance(tag := resolve(each.shape), Choice)}
        if len(choices) == len(records):
            tags.append(Tag(key, fields, choices))
    return tuple(tags)


@per_shape
def tag_of(union: Shape) -> Tag | None:
    """Return the first key that tells the records of a union apart."""
    return next((tag for tag in tags_of(union) if tag.is_distinct), None)
