"""Everything that reads a type before the run refuses the same things, in the same way."""

from functools import partial

import pytest
from pydantic import BaseModel

from atomic_schemas import DefinitionError, check_compatible, describe, export_request, export_schema, lint


class Odd:
    pass


class Point(BaseModel):
    x: int


def shout(text: str) -> str:
    raise AssertionError("A function that is given for a type must not be called")


READERS = {
    "producer": lambda target: check_compatible(target, int),
    "consumer": partial(check_compatible, int),
    "describe": describe,
    "export_schema": lambda target: export_schema(target, "openai"),
    "output": lambda target: export_request("openai", output=target),
    "tools": lambda target: export_request("mcp", tools=[target]),
    "lint": partial(lint, ignore=[]),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("target", [Odd, list[Odd], list["Missing"], shout, "Point", Point(x=1), 3, [int], {"x": int}])  # noqa: F821
def test_an_unsupported_type_is_a_definition_error(reader, target):
    with pytest.raises(DefinitionError):
        READERS[reader](target)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("target", [Point, list[Point], Point | None])
def test_a_supported_type_is_read(reader, target):
    assert READERS[reader](target) is not None
