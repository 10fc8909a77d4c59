"""A core schema as plain data, without its prose and without the names that differ from one process to the next."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from atomic_schemas.shapes.builder import CoreSchema

WITHOUT_EFFECT = frozenset(
    {"ref", "metadata", "title", "cls_name", "cls_repr", "model_name", "dataclass_name", "generic_origin"}
    | {"custom_error_type", "custom_error_message", "custom_error_context", "json_schema_input_schema", "fail_fast"}
    | {"hide_input_in_errors", "validation_error_cause", "loc_by_alias", "cache_strings", "copy_default"}
    | {"frozen", "slots", "kw_only", "from_attributes", "revalidate_instances", "auto_collapse", "collect_init_only"}
)
"""The keys of a node or a config that have no bearing on which JSON is accepted, or on what becomes of it."""
_USERS_DATA = ("default", "expected", "members", "function")


def bare(
    schema: CoreSchema,
    definitions: Mapping[str, CoreSchema] | None = None,
    is_recorded: Callable[[CoreSchema], bool] = lambda node: False,
) -> Any:
    """Return ``schema`` with its references followed. A part that ``is_recorded`` elsewhere is left out."""
    known = dict(definitions or {})
    numbers: dict[str, int] = {}

    def strip(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return list(map(strip, part))
        if not isinstance(part, dict):
            return part
        if not is_node(part):
            return {key: strip(each) for key, each in part.items() if is_node(each) or key not in WITHOUT_EFFECT}
        if part["type"] == "definitions":
            known.update((each["ref"], each) for each in part["definitions"])
            return strip(part["schema"])
        if ref := part.get("ref"):
            if ref in numbers or is_recorded(part):
                return numbers.get(ref)
            numbers[ref] = len(numbers)
        if part["type"] == "definition-ref" and part.keys() <= {"type", "schema_ref", *WITHOUT_EFFECT}:
            return strip(known.get(part["schema_ref"]))
        options = {key: known.get(each) if key == "schema_ref" else each for key, each in sorted(part.items())}
        kept = {key: each for key, each in options.items() if key not in WITHOUT_EFFECT}
        return {key: each if key in _USERS_DATA else strip(each) for key, each in kept.items()}

    return strip(schema)


def is_node(part: Any) -> bool:
    """Tell a schema from a mapping of fields or tags, which may well have one named "type"."""
    return isinstance(part, dict) and isinstance(part.get("type"), str)


def nodes_in(part: Any) -> Iterator[CoreSchema]:
    """Yield the outermost schemas in the value of a node's key."""
    if is_node(part):
        yield part
    elif isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            yield from nodes_in(each)


def classes_in(schema: CoreSchema, definitions: Mapping[str, CoreSchema]) -> list[type]:
    """Return the classes whose instances a value of ``schema`` may hold."""
    nodes, seen = [schema], {id(schema)}
    for node in nodes:
        parts = [each for key, each in node.items() if key not in WITHOUT_EFFECT and key not in _USERS_DATA]
        for inner in nodes_in([*parts, definitions.get(node.get("schema_ref", ""))]):
            if id(inner) not in seen:
                seen.add(id(inner))
                nodes.append(inner)
    classes = (node.get("cls") for node in nodes if node["type"] not in ("is-instance", "is-subclass"))
    return list(dict.fromkeys(cls for cls in classes if isinstance(cls, type)))
