"""The state of one export, with the exact reading of its type, which knows what JSON Schema has no keyword for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, Literal, NamedTuple

from atomic_schemas.display import Path, legal_name
from atomic_schemas.exporting.dialects import Dialect, ExportError
from atomic_schemas.exporting.json_schema import DEFINITIONS, Schema
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Field,
    Items,
    Map,
    Record,
    Shape,
    Union,
    children_of,
    descendants,
    is_null,
    members_of,
    non_null_members,
    tags_of,
)

type RemarkKind = Literal["re-encoded", "moved", "doubt"]


class Target(NamedTuple):
    """A type that has been read, with what errors and requests call it."""

    name: str
    shape: Shape
    exact: Shape


class Remark(NamedTuple):
    """A place where the export differs from the plain schema, or leans on a rule that is not confirmed."""

    kind: RemarkKind
    path: Path
    message: str


class Walk:
    def __init__(self, dialect: Dialect, target: Target, ration: Iterator[bool] | None) -> None:
        self._names: dict[Hashable, str] = {}
        self._twins = _twins(target.shape, target.exact)
        self.dialect = dialect
        self.name = target.name
        self.ration = ration
        """Has an item for each further property of the request that may be optional."""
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

    def exact[T: (Shape, Field)](self, given: T) -> T:
        """Return the counterpart of a shape or a field in the exact reading, or else itself."""
        twin: T = self._twins.get(given, given)
        return twin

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


def _twins(shape: Shape, exact: Shape) -> dict[Shape | Field, Any]:
    """Pair the shapes and fields of both readings of a type, for as long as they have one structure."""
    twins: dict[Shape | Field, Any] = {}
    pending = [(shape, exact)]
    for whole, exact_whole in pending:
        for ours, theirs in _side_by_side(members_of(whole), members_of(exact_whole)):
            if ours in twins:
                continue
            twins[ours] = theirs
            if isinstance(ours, Record) and isinstance(theirs, Record):
                by_name = {field.name: field for field in theirs.fields}
                for field in (each for each in ours.fields if each.name in by_name):
                    twins[field] = by_name[field.name]
                    pending.append((field.shape, twins[field].shape))
            elif type(ours) is type(theirs):
                pending += _side_by_side(children_of(ours), children_of(theirs))
    return twins


def _side_by_side(ours: Sequence[Shape], theirs: Sequence[Shape]) -> Iterable[tuple[Shape, Shape]]:
    return zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ()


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
