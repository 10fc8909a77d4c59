"""From a snapshot back to shapes, which can be compared but have no validators to run."""

import re
from typing import Any

from atomic_schemas.checks.compatibility.evolution import document
from atomic_schemas.checks.compatibility.evolution.document import Snapshot, SnapshotError
from atomic_schemas.checks.compatibility.values import BOUNDS, TEMPORAL, bound_value
from atomic_schemas.checks.compatibility.views import alternatives
from atomic_schemas.display import excerpt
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
)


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
                alternatives(shape)
            except RecursionError:
                raise _damaged(f"{excerpt(name)} is defined as itself") from None

    def fingerprints_of(self, shape: Shape) -> dict[str, str]:
        """Return those of a schema, a definition or a field's type."""
        return self._fingerprints.get(shape, {})

    def _shape(self, part: document.Type, owner: str) -> Shape:
        shape = self._described(part, owner)
        if self.version > 1:
            self._fingerprints[shape] = part.fingerprints
        return shape

    def _described(self, part: document.Type, owner: str) -> Shape:
        common: dict[str, Any] = {
            "constraints": _constraints(part, owner),
            "checks": tuple(_check(code, self.version) for code in part.code),
            "written_as": part.written_as and self._shape(part.written_as, owner),
        }
        match part:
            case document.ScalarType():
                return Scalar(kind=part.type, format=part.format, allows_nan=part.non_finite, **common)
            case document.ChoiceType():
                return Choice(values=tuple(part.values), **common)
            case document.ListType():
                rest = None if part.items is None else self._shape(part.items, owner)
                return Items(prefix=self._each(part.prefix, owner), rest=rest, **common)
            case document.MapType():
                return Map(keys=self._shape(part.keys, owner), values=self._shape(part.values, owner), **common)
            case document.UnionType():
                return Union(members=self._each(part.members, owner), tag_keys=tuple(part.tag_keys), **common)
            case document.NamedType():
                if part.name not in self.snapshot.definitions:
                    raise _damaged(f"{excerpt(owner)} uses {excerpt(part.name)}, which is not defined")
                return Reference(name=part.name, definitions=self.definitions, **common)
            case document.RecordType(extras=extras):
                fields = tuple(self._field(name, field, owner) for name, field in part.fields.items())
                # Only a definition is compared with its namesake, so no other record may pass for the same class.
                identity = owner if part is self.snapshot.definitions.get(owner) else object()
                extras_shape = extras if isinstance(extras, str) else self._shape(extras, owner)
                return Record(name=owner, identity=identity, fields=fields, extras=extras_shape, **common)
        return Opaque(**common)

    def _each(self, parts: list[document.Type], owner: str) -> tuple[Shape, ...]:
        return tuple(self._shape(part, owner) for part in parts)

    def _field(self, name: str, field: document.RecordField, owner: str) -> Field:
        default = field.default or document.Default()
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


def _damaged(cause: str) -> SnapshotError:
    return SnapshotError(f"it is damaged: {cause}")


def _check(code: document.Code, version: int) -> Check:
    # From version 2 on, the fingerprints tell whether code has changed.
    identity = code.name, code.digest if version == 1 else "", code.raw
    return Check(name=code.name, identity=identity, takes_raw=code.raw, keeps_value=code.keeps_value)


def _constraints(part: document.Type, owner: str) -> dict[str, Any]:
    limits = part.constraints.model_dump(by_alias=True, exclude_defaults=True) if part.constraints else {}
    kind = (part.format or part.type) if isinstance(part, document.ScalarType) else part.type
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
