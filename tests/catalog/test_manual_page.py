import re
from enum import Enum
from inspect import isfunction
from pathlib import Path

from atomic_schemas import catalog, fields

PAGE = (Path(__file__).parents[2] / "references" / "catalog.md").read_text(encoding="utf-8")


def table(heading):
    """Return the name in the first cell of each row under a heading, with the row's second cell."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| `(\w+)[^|]*\| ([^|]*) \|", section, re.MULTILINE))


def listed_fields(schema):
    if issubclass(schema, Enum):
        return ", ".join(f"`{member.value}`" for member in schema)
    return ", ".join(f"`{name}{'' if field.is_required() else '?'}`" for name, field in schema.model_fields.items())


def test_lists_every_schema_with_its_fields():
    assert table("Schemas") == {name: listed_fields(getattr(catalog, name)) for name in catalog.__all__}


def test_lists_every_field_type_and_rule():
    assert sorted(table("Field types")) == sorted(name for name in vars(fields) if name[0].isupper())
    assert sorted(table("Rules")) == sorted(name for name, each in vars(fields).items() if isfunction(each))
