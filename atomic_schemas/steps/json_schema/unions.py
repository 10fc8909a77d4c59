"""What can be told of a union's branches before any value is seen."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

from pydantic import BaseModel

from atomic_schemas.steps.json_schema.document import Document
from atomic_schemas.steps.json_schema.keywords import Schema, kinds_of
from atomic_schemas.steps.json_schema.merging import common_kinds, flatten


def assumed_kinds(flat: Schema) -> list[str]:
    """Return the kinds of value that a schema is for. One with properties or items and no type means that kind."""
    if "type" in flat:
        return kinds_of(flat)
    return [kind for keyword, kind in (("properties", "object"), ("items", "array")) if keyword in flat]


def are_disjoint(branches: list[Schema], document: Document) -> bool:
    """Say whether plainly no value fits two of the flat ``branches``, so that ``oneOf`` needs no check of its own."""
    return all(_differ(*pair) or find_tag(list(pair), document) for pair in combinations(branches, 2))


def find_tag(branches: list[Schema], document: Document) -> tuple[str, dict[str, int]] | None:
    """Return a required key whose text tells the flat ``branches`` apart, and the branch's position for each text."""
    if len(branches) < 2 or any(assumed_kinds(branch) != ["object"] for branch in branches):
        return None
    for key in branches[0].get("required", ()):
        choices = [_tags(branch, key, document) for branch in branches]
        positions = {tag: position for position, tags in enumerate(choices) for tag in tags}
        if all(choices) and len(positions) == sum(map(len, choices)):
            return key, positions
    return None


def tag_reader(key: str, labels: dict[str, str]) -> Callable[[Any], str | None]:
    """Return Pydantic's discriminator, which sees data when validating and an instance when dumping."""

    def branch_of(value: Any) -> str | None:
        if isinstance(value, BaseModel):
            value = {field.alias or name: getattr(value, name) for name, field in type(value).model_fields.items()}
        tag = value.get(key) if isinstance(value, dict) else None
        return labels.get(tag) if isinstance(tag, str) else None

    return branch_of


def listed_values(flat: Schema) -> list[Any] | None:
    return [flat["const"]] if "const" in flat else flat.get("enum")


def _tags(branch: Schema, key: str, document: Document) -> list[str]:
    if key not in branch.get("required", ()):
        return []
    values = listed_values(flatten(branch.get("properties", {}).get(key, {}), document)) or []
    return values if all(isinstance(value, str) for value in values) else []


def _differ(first: Schema, second: Schema) -> bool:
    if "type" in first and "type" in second and not common_kinds(kinds_of(first), kinds_of(second)):
        return True
    ours, theirs = listed_values(first), listed_values(second)
    return ours is not None and theirs is not None and not any(value in theirs for value in ours)
