"""The tables of the manual's page on parsing say what the code does."""

import json
from typing import get_args

import pytest
from pydantic import TypeAdapter

from atomic_schemas import try_parse
from atomic_schemas.errors import ErrorCode
from atomic_schemas.reading.syntax import limits
from atomic_schemas.repairs import RepairKind
from tests.parsing.manual import example, table

REPAIRS = {kind.strip("`"): row for kind, *row in table("Kind")}


def as_json(value, target):
    return TypeAdapter(target).dump_python(value, mode="json", exclude_defaults=True)


def test_every_repair_code_and_limit_is_listed():
    assert list(REPAIRS) == list(get_args(RepairKind.__value__))
    assert [code.strip("`") for code, _ in table("Code")] == list(get_args(ErrorCode.__value__))
    stated = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [value for _, value in table("Limit")] == [f"{limit:,}" for limit in stated]


# A tool's name is repaired by the Toolbox, not by parse.
@pytest.mark.parametrize("kind", [kind for kind in REPAIRS if kind != "tool_name"])
def test_a_repair_before_and_after(kind):
    what, before, after = REPAIRS[kind]
    reply, target = example(before)
    mode = "salvage" if what.startswith("In salvage") else "repair"
    result = try_parse(reply, target, mode=mode, keys="similar" if kind == "similar_key" else "same")
    assert kind in [repair.kind for repair in result.repairs], result
    assert as_json(result.value, target) == json.loads(after.strip("`"))


@pytest.mark.parametrize(("cell", "stated"), [row[1:] for row in table("Exception")])
def test_an_exception_departs_from_pydantic(cell, stated):
    reply, target = example(cell)
    of_pydantic = as_json(TypeAdapter(target).validate_json(reply), target)
    result = try_parse(reply, target)
    if result:
        assert of_pydantic != as_json(result.value, target) == json.loads(stated.strip("`"))
    else:
        assert result.error.code == stated.strip("`")
