"""From types to a snapshot. Order that means nothing is sorted away, and prose is left out."""

import json
import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from atomic_schemas.checks.compatibility.evolution.document import FORMAT, VERSION, Side, Snapshot
from atomic_schemas.checks.compatibility.fingerprints.digest import Digest
from atomic_schemas.checks.compatibility.fingerprints.ownership import Project
from atomic_schemas.checks.compatibility.fingerprints.remainder import Remainder
from atomic_schemas.checks.compatibility.handover import read_shape
from atomic_schemas.checks.compatibility.wording import alias_name, type_text
from atomic_schemas.shapes import NO_DEFAULT, Check, Choice, Field, Items, Map, Record, Reference, Scalar, Shape, Union
from atomic_schemas.shapes.exact.built import SchemaPart, source_of
from atomic_schemas.shapes.exact.checks import check_of
from atomic_schemas.shapes.exact.reader import ExactReader

type Data = dict[str, Any]

_RULE = "validator json_schema_rule"


def take_snapshot(schemas: Mapping[str, Any]) -> Snapshot:
    """Return the snapshot of some types, by their names.

    Raises:
        DefinitionError: One of them is not a type that Pydantic validates.
    """
    recorder = _Recorder(Project(schemas.values()))
    return _snapshot({name: recorder.schema(name, schemas[name]) for name in sorted(schemas)}, recorder.definitions, {})


def take_snapshot_of_documents(schemas: Mapping[str, Any], sides: Mapping[str, Side]) -> Snapshot:
    """Return the snapshot of classes that were built from JSON Schemas. ``sides`` says whom each one concerns."""
    recorders = {name: _DocumentRecorder(name) for name in sorted(schemas)}
    recorded = {name: recorder.schema(name, schemas[name]) for name, recorder in recorders.items()}
    definitions = {name: part for recorder in recorders.values() for name, part in recorder.definitions.items()}
    all_sides = {each: sides[name] for name in sorted(sides) for each in (name, *recorders[name].definitions)}
    return _snapshot(recorded, definitions, all_sides)


def _snapshot(schemas: Data, definitions: Data, sides: Mapping[str, Side]) -> Snapshot:
    parts = {"schemas": schemas, "definitions": dict(sorted(definitions.items())), **_given(sides=sides)}
    return Snapshot.model_validate({"format": FORMAT, "version": VERSION, **parts})


class _Recorder:
    def __init__(self, project: Project) -> None:
        self.definitions: dict[str, Data] = {}
        self._names: dict[Hashable, str] = {}
        self._project = project
        self._reader = ExactReader()

    def schema(self, name: str, target: Any) -> Data:
        read_shape(target, f"schema {name}")  # For its errors; the fingerprints need a reader's own knowledge.
        core_schema = TypeAdapter(target).core_schema
        self._reader = ExactReader()
        recorded = self.type_of(self._reader.read(core_schema))
        remainder = Remainder(core_schema, self._reader, self._project, is_definition=False)
        return recorded | _given(fingerprints=remainder.of(None))

    def type_of(self, shape: Shape) -> Data:
        written = _given(pattern=shape.written_pattern) if isinstance(shape, Scalar) else {}
        return self._structure(shape) | _given(
            constraints={name: _finite(value) for name, value in shape.constraints.items()} | written,
            code=list(map(_code, shape.checks)),
            writtenAs=shape.written_as and self.type_of(shape.written_as),
        )

    def _structure(self, shape: Shape) -> Data:
        match shape:
            case Scalar():
                return {"type": shape.kind, **_given(format=shape.format, nonFinite=shape.allows_nan)}
            case Choice():
                return {"type": "choice", "values": sorted(map(_finite, shape.values), key=json.dumps)}
            case Items(rest=rest):
                return {"type": "list", **_given(prefix=self._each(shape.prefix), items=rest and self.type_of(rest))}
            case Map():
                return {"type": "map", "keys": self.type_of(shape.keys), "values": self.type_of(shape.values)}
            case Union():
                return {"type": "union", "members": self._each(shape.members), **_given(tagKeys=list(shape.tag_keys))}
            case Reference():
                return {"type": "named", "name": self._define(shape)}
            case Record(extras=extras):
                fields = {field.name: self._field(field) for field in sorted(shape.fields, key=lambda each: each.name)}
                extras_type = self.type_of(extras) if isinstance(extras, Shape) else extras
                return {"type": "record", "fields": fields, "extras": extras_type}
        return {"type": "any"}

    def _each(self, shapes: tuple[Shape, ...]) -> list[Data]:
        return list(map(self.type_of, shapes))

    def _define(self, reference: Reference) -> str:
        target = reference.definitions[reference.name]
        key = reference.name, _inherited_config(target)
        if key not in self._names:
            name = stem = self._name((target.name if isinstance(target, Record) else "") or alias_name(reference.name))
            count = 1
            while name in self.definitions:
                name = f"{stem}#{(count := count + 1)}"
            self._names[key], self.definitions[name] = name, {}
            self.definitions[name] = self._definition(target, reference.name)
        return self._names[key]

    def _name(self, class_name: str) -> str:
        return class_name

    def _definition(self, target: Shape, ref: str) -> Data:
        recorded = self.type_of(target)
        remainder = Remainder(self._reader.schemas[ref], self._reader, self._project, is_definition=True)
        for name, field in recorded.get("fields", {}).items():
            field["holds"] |= _given(fingerprints=remainder.of(name))
        return recorded | _given(fingerprints=remainder.of(None))

    def _field(self, field: Field) -> Data:
        return {
            "readFrom": list(field.keys),
            "writtenTo": field.written_key,
            "required": field.required,
            "holds": self.type_of(field.shape),
            **_given(omissible=field.omissible, default=_default(field)),
        }


class _DocumentRecorder(_Recorder):
    """A JSON Schema describes what another program reads and writes, so how our class would dump it is left out."""

    def __init__(self, name: str) -> None:
        super().__init__(Project(()))
        self._document = name

    def schema(self, name: str, target: Any) -> Data:
        recorded, source = super().schema(name, target), source_of(target)
        offered = {
            f"definition {key}": Digest(json.dumps(each, sort_keys=True), self._project).text
            for key, each in sorted(_offered_definitions(source.text).items() if source else ())
        }
        return recorded | _given(fingerprints=recorded.get("fingerprints", {}) | offered)

    def type_of(self, shape: Shape) -> Data:
        if isinstance(shape, Scalar) and shape.kind == "number":
            # JSON Schema's numbers have no greatest one, and so take in every integer.
            shape = replace(shape, allows_nan=True)
        if isinstance(shape, Record) and isinstance(shape.identity, SchemaPart) and shape.fields:
            # Where the document says nothing of other keys, no program relies on them.
            shape = shape if "additionalProperties" in shape.identity.schema else replace(shape, extras="ignore")
        return super().type_of(replace(shape, written_as=None))

    def _definition(self, target: Shape, ref: str) -> Data:
        """The root checks all rules at once. Each is recorded where it stands, so that a change names its property."""
        recorded = super()._definition(target, ref)
        if not isinstance(target, Record) or not isinstance(target.identity, SchemaPart):
            return recorded
        recorded.pop("code", None)
        recorded.get("fingerprints", {}).pop(_RULE, None)
        holders = {field.key: recorded["fields"][field.name]["holds"] for field in target.fields}
        for key, rule in target.identity.rules.items():
            holder = recorded if key is None else holders[key]
            holder["code"] = [_code(check_of(rule, takes_raw=False))]
            holder.setdefault("fingerprints", {})[_RULE] = f"after:{Digest(rule, self._project).text}"
        return recorded

    def _name(self, class_name: str) -> str:
        # Two documents may use one title, and neither's names may shift when the other comes or goes.
        return f"{self._document}.{class_name}" if self.definitions else self._document

    def _field(self, field: Field) -> Data:
        # Only our class also reads a property under its name in Python.
        return super()._field(replace(field, keys=field.keys[:1], omissible=not field.required))


def _offered_definitions(text: str) -> Data:
    """Return the definitions of a document whose root uses none, and so holds them for other documents."""
    root = json.loads(text.removeprefix("\ufeff"), object_hook=_without_prose)
    if not isinstance(root, dict):
        return {}
    groups = [root.pop(keyword) for keyword in ("definitions", "$defs") if isinstance(root.get(keyword), dict)]
    return {} if '"$ref"' in json.dumps(root) else {name: each for group in groups for name, each in group.items()}


def _without_prose(part: Data) -> Data:
    return {key: each for key, each in part.items() if not (key in ("title", "description") and isinstance(each, str))}


def _inherited_config(target: Shape) -> Hashable:
    """Tell apart the readings of one TypedDict or dataclass, which takes on the config of the model that holds it."""
    if not isinstance(target, Record):
        return None
    fields = tuple((field.keys, type_text(field.shape)) for field in target.fields)
    return fields, isinstance(target.extras, Shape) or target.extras


def _default(field: Field) -> Data:
    validated = _given(validated=field.validates_default)
    if field.default is NO_DEFAULT:
        return _given(factory=field.factory) | validated
    try:
        return {"value": json.loads(json.dumps(field.default, allow_nan=False)), **validated}
    except (ValueError, TypeError):
        return {"factory": "non-JSON value", **validated}


def _code(check: Check) -> Data:
    return {"name": check.name, **_given(digest=check.digest, raw=check.takes_raw, keepsValue=check.keeps_value)}


def _finite(value: Any) -> Any:
    """JSON has no infinity, so that is written as text."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def _given(**parts: Any) -> Data:
    return {name: part for name, part in parts.items() if part}
