"""The state of one export, with the exact reading of its type, which knows what JSON Schema has no keyword for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, Literal, NamedTuple

from atomic_schemas.display import Path, legal_name
from atomic_schemas.exporting.dialects import Dialect, ExportError
from atomic_schemas.exporting.json_schema import DEFINITIONS, Schema
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Choice,
    Field,
    Items,
    Map,
    Record,
    Scalar,
    Shape,
    Union,
    children_of,
    descendants,
    is_null,
    members_of,
    non_null_members,
    tags_of,
)

# These change the value or how it is coerced, and so ask nothing of the model.
_NOT_CONSTRAINTS = ("trimmed", "strict", "hostRequired")

type RemarkKind = Literal["re-encoded", "moved", "doubt"]


class Details:
    """The exact counterpart of each shape and field, for as long as both readings of a type have one structure."""

    def __init__(self, shape: Shape, exact: Shape) -> None:
        self.shapes: dict[Shape, Shape] = {}
        self.fields: dict[Field, Field] = {}
        pending = [(shape, exact)]
        for whole, exact_whole in pending:
            members, twins = members_of(whole), members_of(exact_whole)
            for ours, theirs in zip(members, twins, strict=True) if len(members) == len(twins) else ():
                if ours not in self.shapes:
                    self.shapes[ours] = theirs
                    pending += self._inner_pairs(ours, theirs)

    def _inner_pairs(self, ours: Shape, theirs: Shape) -> Iterator[tuple[Shape, Shape]]:
        match ours, theirs:
            case Record(), Record():
                by_name = {each.name: each for each in theirs.fields}
                for own in (each for each in ours.fields if each.name in by_name):
                    self.fields[own] = by_name[own.name]
                    yield own.shape, by_name[own.name].shape
            case Items(), Items():
                yield from zip(ours.prefix, theirs.prefix, strict=False)
                if ours.rest and theirs.rest:
                    yield ours.rest, theirs.rest
            case Map(), Map():
                yield from ((ours.keys, theirs.keys), (ours.values, theirs.values))

    def constraints_of(self, shape: Scalar) -> dict[str, Any]:
        """Return a scalar's constraints, with the bounds of a date, the digits of a decimal and the like."""
        exact = self.shapes.get(shape, shape).constraints
        return {name: value for name, value in exact.items() if name not in _NOT_CONSTRAINTS} | dict(shape.constraints)

    def completed(self, given: Field) -> Field:
        """Return a field with its examples, and with the default that a factory such as ``list`` makes."""
        exact = self.fields.get(given, given)
        return replace(
            given, examples=exact.examples, default=exact.default if given.default is NO_DEFAULT else given.default
        )

    def is_flag(self, shape: Choice) -> bool:
        """Any sum of a Flag's members is a value, so its exact shape is a number and not a choice."""
        exact = self.shapes.get(shape)
        return isinstance(exact, Scalar) and exact.kind == "integer"

    def is_json_text(self, shape: Shape) -> bool:
        return any(check.kind == "json_text" for check in self.shapes.get(shape, shape).checks)

    def python_only_type(self, shape: Shape) -> str | None:
        """Name the type if only a Python object will do, and no validator of the user's makes one from JSON."""
        checks = self.shapes.get(shape, shape).checks
        is_python = checks and checks[0].kind == "python_only"
        return checks[0].name if is_python and not any(check.takes_raw for check in checks[1:]) else None


class Target(NamedTuple):
    """A type that has been read, with what errors and requests call it."""

    name: str
    shape: Shape
    details: Details


class Remark(NamedTuple):
    """A place where the export differs from the plain schema, or leans on a rule that is not confirmed."""

    kind: RemarkKind
    path: Path
    message: str


@dataclass(slots=True)
class Ration:
    """How many more properties of a request may be optional."""

    left: int

    def take(self) -> bool:
        self.left -= 1
        return self.left >= 0


class Walk:
    def __init__(self, dialect: Dialect, target: Target, ration: Ration | None) -> None:
        self._names: dict[Hashable, str] = {}
        self.dialect = dialect
        self.name = target.name
        self.details = target.details
        self.ration = ration
        self.definitions: dict[str, Schema] = {}
        self.remarks: list[Remark] = []
        shapes = list(descendants(target.shape))
        unions = [each for each in shapes if isinstance(each, Union) and len(non_null_members(each)) > 1]
        self.under_validator = _all_inside(each for each in shapes if each.takes_raw)
        """The user's code reads these values first, and knows only their plain form."""
        self.in_union = _all_inside(union for union in unions if not _is_tagged(union))
        """A re-encoding of these values could be taken for another member, since no tag says which is meant."""
        self.tags = {field for union in unions for tag in tags_of(union) for field in tag.fields.values()}
        """A default does not make these safe to leave out."""
        checked = shapes if dialect.recursion == "escapable" else ()
        self.required_loop = _find_loop({shape: _required_parts(shape) for shape in checked})
        self.endless_loop = _find_loop({shape: _unavoidable_parts(shape) for shape in checked})

    def is_exposed(self, shape: Shape) -> bool:
        """Say whether something may misread a re-encoding here that uses no reserved key."""
        return shape in self.under_validator or shape in self.in_union

    def define(self, identity: Hashable, name: str, write: Callable[[], Schema]) -> Schema:
        """Return a reference to a definition, which is written the first time that it is asked for."""
        if identity not in self._names:
            numbered = (legal_name(name) + (f"_{number}" if number > 1 else "") for number in count(1))
            free = self._names[identity] = next(each for each in numbered if each not in self.definitions)
            self.definitions[free] = {}
            self.definitions[free] = write()
        return {"$ref": DEFINITIONS + self._names[identity]}

    def remark(self, kind: RemarkKind, path: Path, message: str) -> None:
        self.remarks.append(Remark(kind, path, message))

    def error(self, path: Path, reason: str, fix: str) -> ExportError:
        return ExportError(self.dialect.name, self.name, path, reason, fix)


def _all_inside(roots: Iterable[Shape]) -> set[Shape]:
    found: set[Shape] = set()
    for root in roots:
        if root not in found:
            found.update(descendants(root))
    return found


def _find_loop(parts: Mapping[Shape, Iterable[Shape]]) -> set[Shape]:
    try:
        TopologicalSorter(parts).prepare()
    except CycleError as error:
        return set(error.args[1])
    return set()


def _required_parts(shape: Shape) -> Iterable[Shape]:
    """Return the shapes directly inside ``shape``, less those whose keys can be left out."""
    if isinstance(shape, Record):
        return [field.shape for field in shape.fields if field.required]
    return () if isinstance(shape, Map) else children_of(shape)


def _unavoidable_parts(shape: Shape) -> Iterable[Shape]:
    """Return the required parts, less those that a null or a short list does without."""
    if isinstance(shape, Items) and shape.constraints.get("minItems", 0) <= len(shape.prefix):
        return shape.prefix
    return () if any(map(is_null, members_of(shape))) else _required_parts(shape)


def _is_tagged(union: Union) -> bool:
    """Say whether every member has a tag of its own that a model is asked to write."""
    return any(
        tag.is_distinct
        and len(tag.fields) == len(non_null_members(union))
        and all(each.required or each.default is not NO_DEFAULT for each in tag.fields.values())
        for tag in tags_of(union)
    )
