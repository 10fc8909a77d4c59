"""Finds the loops in a type that a dialect does not take."""

from collections.abc import Iterator
from typing import Literal

from atomic_schemas.display import Path
from atomic_schemas.exporting.walk import Walk, is_null
from atomic_schemas.shapes import Items, Map, Record, Shape, Union, members_of, resolve

type _Exit = Literal["none", "left out", "null or empty"]
"""How a value can avoid taking one step further down."""


def check_recursion(walk: Walk, root: Shape) -> None:
    """Raise ``ExportError`` for a loop that the dialect refuses."""
    if walk.dialect.recursion == "none" and (path := _find_loop(root, ())) is not None:
        reason = "the type holds itself here, and recursion is not supported"
        raise walk.error(path, reason, "Use a flat list whose items name their parent, or a fixed number of levels")
    if walk.dialect.recursion != "escapable":
        return
    if (path := _find_loop(root, ("left out", "null or empty"))) is not None:
        reason = "the type holds itself here through required fields only"
        raise walk.error(path, reason, "Give one field on the loop a default")
    if (path := _find_loop(root, ("left out",))) is not None:
        walk.remark("doubt", path, "recursion is documented only through a field that has a default")


def _find_loop(root: Shape, exits: tuple[_Exit, ...]) -> Path | None:
    """Return the path at which a loop closes without passing any of ``exits``."""
    starts: list[tuple[Shape, Path]] = [(resolve(root), ())]
    open_shapes: set[Shape] = set()
    finished: set[Shape] = set()

    def visit(shape: Shape, path: Path) -> Path | None:
        if shape in open_shapes or shape in finished:
            return path if shape in open_shapes else None
        open_shapes.add(shape)
        for inner, inner_path, way_out in _steps(shape, path):
            if way_out in exits:
                starts.append((resolve(inner), inner_path))
            elif (found := visit(resolve(inner), inner_path)) is not None:
                return found
        open_shapes.remove(shape)
        finished.add(shape)
        return None

    return next((found for start in starts if (found := visit(*start)) is not None), None)


def _steps(shape: Shape, path: Path) -> Iterator[tuple[Shape, Path, _Exit]]:
    match shape:
        case Record():
            for field in shape.fields:
                yield field.shape, (*path, field.key), "none" if field.required else "left out"
            if isinstance(shape.extras, Shape):
                yield shape.extras, path, "left out"
        case Map():
            yield shape.values, path, "left out"
        case Items():
            yield from ((item, (*path, index), "none") for index, item in enumerate(shape.prefix))
            if shape.rest:
                may_be_empty = shape.constraints.get("minItems", 0) <= len(shape.prefix)
                yield shape.rest, path, "null or empty" if may_be_empty else "none"
        case Union():
            is_nullable = any(map(is_null, members_of(shape)))
            yield from ((member, path, "null or empty" if is_nullable else "none") for member in shape.members)
