"""A model may iterate over its items. What we read of it is still its fields."""

import pytest
from pydantic import BaseModel

from atomic_schemas import Sourced, locate, score, try_parse


class Tags(BaseModel):
    items: list[str]

    def __iter__(self):
        return iter(self.items)


@pytest.mark.parametrize(("source", "is_stated"), [("ab", True), ("b", False)])
def test_its_values_are_checked_against_the_source(source, is_stated):
    assert try_parse('{"items": ["ab"]}', Sourced[Tags], context={"sources": source}).ok is is_stated


def test_its_values_are_located():
    assert list(locate(Tags(items=["oak", "elm"]), "oak and elm")) == [("items", 0), ("items", 1)]


def test_its_values_are_scored():
    field = score(['{"items": ["oak", "ash"]}'], [{"items": ["oak"]}], Tags).fields["items[]"]
    assert (field.right, field.extra) == (1, 1)
