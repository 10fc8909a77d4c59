"""Naming the field of a schema that a path leads to, so that all its faults are counted together."""

from atomic_schemas.display import Path, format_path
from atomic_schemas.shapes import Items, Map, Record, Shape, members_of


def field_name(path: Path, shape: Shape) -> str:
    """Return a path as ``items[].name``: list positions and a mapping's keys are data, so they are left out."""
    name = ""
    shapes = [shape]
    for step in path:
        members = [member for each in shapes for member in members_of(each)]
        fields = [
            field.shape for each in members if isinstance(each, Record) for field in each.fields if step in field.keys
        ]
        if isinstance(step, int) or (not fields and any(isinstance(member, Map) for member in members)):
            name += "[]"
        else:
            written = format_path((step,))
            name += written if written.startswith("[") else f".{written}"
        shapes = fields or [inner for member in members for inner in _contents(member)]
    return name.removeprefix(".")


def _contents(shape: Shape) -> tuple[Shape, ...]:
    if isinstance(shape, Items):
        return (*shape.prefix, shape.rest) if shape.rest else shape.prefix
    return (shape.values,) if isinstance(shape, Map) else ()
