"""What can be told of a union's branches before any value is seen."""

from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any, Union

from pydantic import BaseModel, Discriminator, Tag

from atomic_schemas.display import excerpt
from atomic_schemas.steps.json_schema.document import Document
from atomic_schemas.steps.json_schema.keywords import Schema, kinds_of
from atomic_schemas.steps.json_schema.merging import common_kinds, flatten


@dataclass(frozen=True, eq=False)
class UnionTag:
    """A required key whose text says which branch an object is of."""

    key: str
    labels: list[str]
    """The first text of each branch."""
    label_of: dict[str, str]

    def union_of(self, members: list[Any]) -> Any:
        """Without a tag Pydantic tries every member, which takes exponential time in a union that holds itself."""
        message = f"{excerpt(self.key)} must be one of {', '.join(map(excerpt, self.label_of))}"
        discriminator = Discriminator(self._read, custom_error_type="json_schema", custom_error_message=message)
        labelled = [Annotated[member, Tag(label)] for member, label in zip(members, self.labels, strict=True)]
        return Annotated[Union[*labelled], discriminator]

    def _read(self, value: Any) -> str | None:
        # Pydantic passes data when it validates, and an instance when it dumps.
        if isinstance(value, BaseModel):
            value = {field.alias or name: getattr(value, name) for name, field in type(value).model_fields.items()}
        text = value.get(self.key) if isinstance(value, dict) else None
        return self.label_of.get(text) if isinstance(text, str) else None


def assumed_kinds(flat: Schema) -> list[str]:
    """Return the kinds of value that a schema is for. One with properties or items and no type means that kind."""
    if "type" in flat:
        return kinds_of(flat)
    return [kind for keyword, kind in (("properties", "object"), ("items", "array")) if keyword in flat]


def are_disjoint(branches: list[Schema], document: Document) -> bool:
    """Say whether plainly no value fits two of the flat ``branches``, so that ``oneOf`` needs no check of its own."""
    return all(_differ(*pair) or find_tag(list(pair), document) for pair in combinations(branches, 2))


def find_tag(branches: list[Schema], document: Document) -> UnionTag | None:
    """Return what tells the flat ``branches`` apart, if they are objects and one key does."""
    if len(branches) < 2 or any(assumed_kinds(branch) != ["object"] for branch in branches):
        return None
    for key in branches[0].get("required", ()):
        choices = [_tags(branch, key, document) for branch in branches]
        label_of = {text: texts[0] for texts in choices for text in texts}
        if all(choices) and len(label_of) == sum(map(len, choices)):
            return UnionTag(key, [texts[0] for texts in choices], label_of)
    return None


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
