"""The key that tells the records of a union apart."""

from dataclasses import dataclass
from typing import Any

from atomic_schemas.parsing.keys import index_of, match_keys
from atomic_schemas.shapes import Choice, Record, Union, members_of, per_shape, resolve


@dataclass(frozen=True, slots=True)
class Tag:
    key: str
    choices: dict[Record, Choice]
    """The values that name each record."""
    by_name: dict[str, Record]

    @property
    def is_optional(self) -> bool:
        """Say whether Pydantic would take some member without its tag."""
        return not all(index_of(record).by_key[self.key].required for record in self.choices)

    def record_named(self, value: Any) -> Record | None:
        return self.by_name.get(value) if type(value) is str else None

    def is_given(self, value: dict[str, Any], record: Record) -> bool:
        """Say whether ``value`` has the tag, under any spelling."""
        field = index_of(record).by_key[self.key]
        return any(field in fields and value[key] is not None for key, fields in match_keys(value, record).items())


@per_shape
def tag_of(union: Union) -> Tag | None:
    records = [member for member in members_of(union) if isinstance(member, Record)]
    for field in records[0].fields if len(records) > 1 else ():
        choices = {record: choice for record in records if (choice := _choice_under(field.key, record))}
        values = [repr(value) for choice in choices.values() for value in choice.values]
        if len(choices) == len(records) and len(set(values)) == len(values):
            by_name = {name: record for record in records for name in choices[record].values if isinstance(name, str)}
            return Tag(field.key, choices, by_name)
    return None


def _choice_under(key: str, record: Record) -> Choice | None:
    field = index_of(record).by_key.get(key)
    return shape if field and isinstance(shape := resolve(field.shape), Choice) else None
