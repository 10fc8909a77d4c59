"""One answer against the expected one: a mark for each single value that either of them holds."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from atomic_schemas.checks.scoring.pairing import counterparts
from atomic_schemas.checks.scoring.trees import Node
from atomic_schemas.display import Path

type MarkKind = Literal["right", "wrong", "missing", "extra"]


class Mark(NamedTuple):
    """What became of one value. A list position in ``path`` is the expected item's, or else the extra one's."""

    kind: MarkKind
    field: str
    path: Path
    expected: Any
    got: Any


def marks_for(expected: Node, got: Node, *, only_labelled: bool = False, path: Path = ()) -> Iterator[Mark]:
    """Yield the marks. None is no value, so a field that is None on both sides gets no mark."""
    if (expected.identity is None, expected.is_list) != (got.identity is None, got.is_list) or expected.value is None:
        yield from _all_of(expected, "missing", path)
        yield from _all_of(got, "extra", path)
    elif expected.identity is not None:
        kind: MarkKind = "right" if expected.identity == got.identity and not got.problem else "wrong"
        yield Mark(kind, expected.field, path, expected.value, got.value)
    else:
        is_ordered = expected.is_ordered or got.is_ordered
        pairs = {key: key for key in expected.parts} if is_ordered else counterparts(expected.parts, got.parts)
        for key, part in expected.parts.items():
            twin = got.parts.get(pairs.get(key)) or Node()
            yield from marks_for(part, twin, only_labelled=only_labelled, path=(*path, key))
        if only_labelled and not expected.is_list:
            return
        taken = set(pairs.values())
        extras = [
            mark for key, part in got.parts.items() if key not in taken for mark in _all_of(part, "extra", (*path, key))
        ]
        if only_labelled and extras:
            labelled = {mark.field for mark in _all_of(expected, "missing", path)}
            extras = [mark for mark in extras if mark.field in labelled] or extras
        yield from extras


def _all_of(node: Node, kind: Literal["missing", "extra"], path: Path) -> Iterator[Mark]:
    if node.identity is not None:
        yield Mark(kind, node.field, path, *((node.value, None) if kind == "missing" else (None, node.value)))
    for key, part in node.parts.items():
        yield from _all_of(part, kind, (*path, key))
