"""What can be told of a union's branches before any value is seen."""

from itertools import combinations
from typing import Any, NamedTuple

from atomic_schemas.steps.json_schema.document import Document
from atomic_schemas.steps.json_schema.keywords import NOTES, Schema, kinds_of, without
from atomic_schemas.steps.json_schema.merging import common_kinds, flatten
from atomic_schemas.steps.json_schema.records import field_names


class Tag(NamedTuple):
    """A required key whose text says which branch an object is of."""

    key: str
    labels: list[str]
    """The first text of each branch."""


def assumed_kinds(flat: Schema) -> list[str]:
    """Return the kinds of value that a schema is for. One with properties or items and no type means that kind."""
    if "type" in flat:
        return kinds_of(flat)
    return [kind for keyword, kind in (("properties", "object"), ("items", "array")) if keyword in flat]


def are_disjoint(branches: list[Schema], document: Document) -> bool:
    """Say whether plainly no value fits two of the flat ``branches``, so that ``oneOf`` needs no check of its own."""
    return all(_differ(*pair) or find_tag(list(pair), document) for pair in combinations(branches, 2))


def find_tag(branches: list[Schema], document: Document) -> Tag | None:
    """Return what tells the flat ``branches`` apart, if they are objects and one key does."""
    if len(branches) < 2 or any(assumed_kinds(branch) != ["object"] for branch in branches):
        return None
    for key in branches[0].get("required", ()):
        choices = [_tags(branch, key, document) for branch in branches]
        if all(choices) and len(set().union(*choices)) == sum(map(len, choices)):
            return Tag(key, [texts[0] for texts in choices])
    return None


def tag_field(tag: Tag, branches: list[Schema]) -> str | None:
    """Return the name of the tag's field, if it is the same in the class of every branch."""
    names = {field_names([*branch["properties"], *branch["required"]])[tag.key] for branch in branches}
    return names.pop() if len(names) == 1 else None


def listed_values(flat: Schema) -> list[Any] | None:
    return [flat["const"]] if "const" in flat else flat.get("enum")


def _tags(branch: Schema, key: str, document: Document) -> list[str]:
    if key not in branch.get("required", ()):
        return []
    flat = flatten(branch.get("properties", {}).get(key, {}), document)
    values = listed_values(flat) or []
    is_plain = (
        without(flat, (*NOTES, "enum", "const")) in ({}, {"type": "string"}) and not {"enum", "const"} <= flat.keys()
    )
    return values if is_plain and all(isinstance(value, str) for value in values) else []


def _differ(first: Schema, second: Schema) -> bool:
    if "type" in first and "type" in second and not common_kinds(kinds_of(first), kinds_of(second)):
        return True
    ours, theirs = listed_values(first), listed_values(second)
    return ours is not None and theirs is not None and not any(value in theirs for value in ours)
