"""The snapshot format. Version 2 is version 1 with ``fingerprints`` and ``sides``.

Users keep snapshots for good. Every later release must read these versions as they are read here, so a new key, a new
kind of type or a new meaning needs a new version. So does any change to how a fingerprint is made.
The format has words of its own, and does not follow the shapes' names.
"""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, NonNegativeInt, ValidationError
from pydantic.alias_generators import to_camel

from atomic_schemas.errors import AtomicSchemasError, problems_of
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
    members: "list[Type]" = Field(min_length=1)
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
    Field(discriminator="type"),
]


class Snapshot(_Part):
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
        raise SnapshotError(f"it is damaged: {problems_of(error)[0]}") from error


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
        raise SnapshotError(f"it is damaged: {error}") from error
    except RecursionError as error:
        raise SnapshotError("it is nested too deeply") from error
