"""The snapshot format. Version 2 is version 1 with ``fingerprints`` and ``sides``.

Users keep snapshots for good. Every later release must read these versions as they are read here, so a new key, a new
kind of type or a new meaning needs a new version. So does any change to how a fingerprint is made.
The format has words of its own, and does not follow the shapes' names.
"""

import json
import re
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, JsonValue, NonNegativeInt, ValidationError
from pydantic.alias_generators import to_camel

from atomic_schemas.checks.compatibility.views import BOUNDS, TEMPORAL, bound_value
from atomic_schemas.display import excerpt
from atomic_schemas.errors import AtomicSchemasError, problems_of
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Check,
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
    members_of,
)
from atomic_schemas.stored_json import RepeatedKeyError, json_decoder

FORMAT = "atomic-schemas snapshot"
VERSION = 2

type Bound = int | float | str
type Side = Literal["writers", "readers"]


class SnapshotError(AtomicSchemasError, ValueError):
    """A text is not a snapshot that this release can read."""


class _Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, alias_generator=to_camel, allow_inf_nan=False, defer_build=True
    )


class Constraints(_Part):
    minimum: Bound | None = None
    exclusive_minimum: Bound | None = None
    maximum: Bound | None = None
    exclusive_maximum: Bound | None = None
    multiple_of: Bound | None = None
    max_digits: NonNegativeInt | None = None
    decimal_places: NonNegativeInt | None = None
    min_length: NonNegativeInt | None = None
    max_length: NonNegativeInt | None = None
    pattern: str | None = None
    pattern_flags: NonNegativeInt | None = None
    trimmed: bool = False
    min_items: NonNegativeInt | None = None
    max_items: NonNegativeInt | None = None
    unique_items: bool = False
    min_properties: NonNegativeInt | None = None
    max_properties: NonNegativeInt | None = None
    time_zone: Literal["aware", "naive"] | int | None = None
    tense: Literal["past", "future"] | None = None
    version: int | None = None
    schemes: list[str] | None = None
    host_required: bool = False
    strict: bool = False


class Code(_Part):
    """A validator; a type lists them innermost first. ``raw`` is for one that sees unvalidated data.

    From version 2 on, ``digest`` serves only for comparing with a file of version 1.
    """

    name: str
    digest: str = ""
    raw: bool = False
    keeps_value: bool = False


class _Type(_Part):
    type: str
    constraints: Constraints | None = None
    code: list[Code] = []
    written_as: "Type | None" = None
    fingerprints: dict[str, str] = {}


class AnyType(_Type):
    type: Literal["any"]


class ScalarType(_Type):
    type: Literal["string", "integer", "number", "decimal", "boolean", "null"]
    format: str = ""
    non_finite: bool = False


class ChoiceType(_Type):
    type: Literal["choice"]
    values: list[JsonValue]


class ListType(_Type):
    type: Literal["list"]
    prefix: "list[Type]" = []
    items: "Type | None" = None


class MapType(_Type):
    type: Literal["map"]
    keys: "Type"
    values: "Type"


class UnionType(_Type):
    type: Literal["union"]
    members: "list[Type]" = pydantic.Field(min_length=1)
    tag_keys: list[str] = []


class NamedType(_Type):
    type: Literal["named"]
    name: str


class Default(_Part):
    """A value, which may be null, or the name of what makes one."""

    value: JsonValue = None
    factory: str = ""
    validated: bool = False


class RecordField(_Part):
    read_from: list[str]
    written_to: str | None
    required: bool
    omissible: bool = False
    default: Default | None = None
    holds: "Type"


class RecordType(_Type):
    type: Literal["record"]
    fields: dict[str, RecordField]
    extras: "Literal['ignore', 'forbid'] | Type"


type Type = Annotated[
    AnyType | ScalarType | ChoiceType | ListType | MapType | UnionType | NamedType | RecordType,
    pydantic.Field(discriminator="type"),
]


class Snapshot(_Part):
    """``definitions`` holds each record and recursive alias by name; a second class of one name is ``Name#2``.

    For a list of tools, ``sides`` says whom each schema and definition concerns.
    """

    format: str
    version: int
    schemas: dict[str, Type]
    definitions: dict[str, Type]
    sides: dict[str, Side] = {}


def write_snapshot(snapshot: Snapshot) -> str:
    """Return the text of a snapshot. It is ASCII, and has a line for each fact so that it diffs well."""
    return json.dumps(snapshot.model_dump(mode="json", by_alias=True, exclude_unset=True), indent=2)


def read_snapshot(text: str) -> Snapshot:
    """Return the snapshot that ``text`` holds.

    Raises:
        SnapshotError: It is not JSON, not a snapshot, of another version, or damaged.
    """
    data = decode(text)
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise SnapshotError(f'it is not a snapshot, which is a JSON object with "format": "{FORMAT}"')
    if type(version := data.get("version")) is not int or not 1 <= version <= VERSION:
        advice = "; upgrade atomic-schemas" if type(version) is int and version > VERSION else ""
        raise SnapshotError(f"its version is {json.dumps(version)}, and this release reads 1 to {VERSION}{advice}")
    try:
        return Snapshot.model_validate(data)
    except ValidationError as error:
        raise _damaged(problems_of(error)[0]) from error


def decode(text: str) -> Any:
    """Return the JSON in a stored file, or raise a `SnapshotError` that says why there is none."""
    if not text.strip():
        raise SnapshotError("it is empty")
    try:
        return json_decoder().decode(text)
    except json.JSONDecodeError as error:
        is_conflict = text.startswith("<<<<<<<", error.pos)
        fault = "it has a merge conflict" if is_conflict else f"it is not JSON: {error.msg}"
        raise SnapshotError(f"{fault} on line {error.lineno}") from error
    except RepeatedKeyError as error:
        raise _damaged(error) from error
    except RecursionError as error:
        raise SnapshotError("it is nested too deeply") from error


class Restored:
    """The shapes of a snapshot's schemas and definitions, as far as ``version`` of the format tells of them.

    Raises:
        SnapshotError: Its parts do not make sense together.
    """

    def __init__(self, snapshot: Snapshot, version: int | None = None) -> None:
        self.snapshot = snapshot
        self.version = version or snapshot.version
        self._fingerprints: dict[Shape, dict[str, str]] = {}
        self.definitions: dict[str, Shape] = {}
        self.definitions |= {name: self._shape(part, name) for name, part in snapshot.definitions.items()}
        self.schemas = {name: self._shape(part, name) for name, part in snapshot.schemas.items()}
        for name, shape in self.definitions.items():
            try:
                members_of(shape)
            except RecursionError:
                raise _damaged(f"{excerpt(name)} is defined as itself") from None

    def fingerprints_of(self, shape: Shape) -> dict[str, str]:
        """Return those of a schema, a definition or a field's type."""
        return self._fingerprints.get(shape, {})

    def _shape(self, part: Type, owner: str) -> Shape:
        shape = self._described(part, owner)
        if self.version > 1:
            self._fingerprints[shape] = part.fingerprints
        return shape

    def _described(self, part: Type, owner: str) -> Shape:
        common: dict[str, Any] = {
            "constraints": _constraints(part, owner),
            "checks": tuple(_check(code, self.version) for code in part.code),
            "written_as": part.written_as and self._shape(part.written_as, owner),
        }
        match part:
            case ScalarType():
                return Scalar(kind=part.type, format=part.format, allows_nan=part.non_finite, **common)
            case ChoiceType():
                return Choice(values=tuple(part.values), **common)
            case ListType():
                rest = None if part.items is None else self._shape(part.items, owner)
                return Items(prefix=self._each(part.prefix, owner), rest=rest, **common)
            case MapType():
                return Map(keys=self._shape(part.keys, owner), values=self._shape(part.values, owner), **common)
            case UnionType():
                return Union(members=self._each(part.members, owner), tag_keys=tuple(part.tag_keys), **common)
            case NamedType():
                if part.name not in self.snapshot.definitions:
                    raise _damaged(f"{excerpt(owner)} uses {excerpt(part.name)}, which is not defined")
                return Reference(name=part.name, definitions=self.definitions, **common)
            case RecordType(extras=extras):
                fields = tuple(self._field(name, field, owner) for name, field in part.fields.items())
                # Only a definition is compared with its namesake, so no other record may pass for the same class.
                identity = owner if part is self.snapshot.definitions.get(owner) else object()
                extras_shape = extras if isinstance(extras, str) else self._shape(extras, owner)
                return Record(name=owner, identity=identity, fields=fields, extras=extras_shape, **common)
        return Opaque(**common)

    def _each(self, parts: list[Type], owner: str) -> tuple[Shape, ...]:
        return tuple(self._shape(part, owner) for part in parts)

    def _field(self, name: str, field: RecordField, owner: str) -> Field:
        default = field.default or Default()
        return Field(
            name=name,
            keys=tuple(field.read_from),
            written_key=field.written_to,
            shape=self._shape(field.holds, owner),
            required=field.required,
            omissible=field.omissible,
            default=default.value if "value" in default.model_fields_set else NO_DEFAULT,
            factory=default.factory,
            validates_default=default.validated,
        )


def _damaged(cause: object) -> SnapshotError:
    return SnapshotError(f"it is damaged: {cause}")


def _check(code: Code, version: int) -> Check:
    # From version 2 on, the fingerprints tell whether code has changed.
    identity = code.name, code.digest if version == 1 else "", code.raw
    return Check(name=code.name, identity=identity, takes_raw=code.raw, keeps_value=code.keeps_value)


def _constraints(part: Type, owner: str) -> dict[str, Any]:
    limits = part.constraints.model_dump(by_alias=True, exclude_defaults=True) if part.constraints else {}
    kind = (part.format or part.type) if isinstance(part, ScalarType) else part.type
    try:
        if "patternFlags" in limits:
            re.compile(limits["pattern"], limits["patternFlags"])
        return limits | {name: _bound(kind, name, limits[name]) for name in (*BOUNDS, "multipleOf") if name in limits}
    except (ValueError, ArithmeticError, KeyError, re.error) as error:
        raise _damaged(f"a constraint in {excerpt(owner)} does not suit its type, {kind}") from error


def _bound(kind: str, name: str, bound: Any) -> Any:
    value = bound_value(kind, bound)
    if kind in TEMPORAL:
        return bound
    is_zero_step = name == "multipleOf" and value.is_zero()
    if value.is_nan() or is_zero_step or (kind == "integer" and value != int(value)):
        raise ValueError(bound)
    return {"integer": int, "number": float, "decimal": str}[kind](value)
