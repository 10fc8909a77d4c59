import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from atomic_schemas import parse
from atomic_schemas.reading.calls.dialects import DIALECTS
from atomic_schemas.reading.calls.objects import ID_KEYS, LIST_KEYS, NAME_KEYS
from atomic_schemas.reading.calls.reader import read_calls
from tests.reading.calls.tools import TOOLBOX, created, outcomes

PAGE = (Path(__file__).parents[3] / "references" / "calls.md").read_text(encoding="utf-8")
ROWS = [row[2:-2].split(" | ") for row in PAGE.split("| Dialect | Example |")[1].split("\n\n")[0].split("\n")[2:]]
EXAMPLES = {
    name: re.fullmatch(r"(`+) ?(.*?) ?\1", cell)[2].replace("\\|", "|").replace("↵", "\n") for name, cell in ROWS
}
CALL = ("get_weather", {"city": "Porto"})


class Place(BaseModel):
    city: str


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_read(name):
    assert outcomes(EXAMPLES[name]) == [CALL]
    if "offered" not in name:
        assert created(EXAMPLES[name]) == [CALL]
    if "Python" not in name and not EXAMPLES[name].startswith("get_weather"):
        assert parse(EXAMPLES[name], Place) == Place(city="Porto")


def test_each_dialect_has_an_example():
    shown = {call.dialect for example in EXAMPLES.values() for call in read_calls(example, TOOLBOX._offered)}
    assert shown - {""} == {dialect.name for dialect in DIALECTS}


@pytest.mark.parametrize(("part", "keys"), [("Name", NAME_KEYS), ("Id", ID_KEYS), ("Several", LIST_KEYS)])
def test_the_keys_of_an_object(part, keys):
    row = PAGE.split(f"\n| {part} |")[1].split("\n")[0]
    assert tuple(re.findall(r"`(\w+)`", row)) == keys
