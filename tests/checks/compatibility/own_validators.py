"""Users' snapshots know our validators by name and version, so `own-validators.json` records the code behind each.

Never rename one. If it now treats some value differently, raise its number in `VERSIONS`, in
atomic_schemas/checks/compatibility/fingerprints/ownership.py.
Then run `python -m tests.checks.compatibility.own_validators`.
"""

import json
from functools import cache, partial
from pathlib import Path
from types import FunctionType, UnionType
from typing import Union, get_origin

from pydantic import TypeAdapter

import atomic_schemas
from atomic_schemas import BaseIOSchema, Sourced, catalog, fields, from_json_schema
from atomic_schemas.checks.compatibility.fingerprints.digest import Digest
from atomic_schemas.checks.compatibility.fingerprints.ownership import OURS, VERSIONS, Project, module_of, package_of
from atomic_schemas.shapes import models_in

RECORD = Path(__file__).with_name("own-validators.json")


class Subpackage(Project):
    """Reads the code of one of our subpackages as a snapshot would read the user's."""

    def __init__(self, function):
        super().__init__(())
        self._prefix = module_of(function).split(".")[:2]

    def owns(self, thing):
        return module_of(thing).split(".")[:2] == self._prefix


class OnAnyPython(Digest):
    """From Python 3.14, the two kinds of union are one object."""

    def _spell(self, value):
        return super()._spell(Union if value is UnionType else value)


def functions_in(part):
    if isinstance(part, dict | list | tuple):
        inner = [each for key, each in part.items() if key != "metadata"] if isinstance(part, dict) else part
        return [function for each in inner for function in functions_in(each)]
    function = part.func if isinstance(part, partial) else getattr(part, "__func__", part)
    return [function] if isinstance(function, FunctionType) and package_of(function) == OURS else []


@cache
def current():
    """Find the validators of every public type, and the functions that make rules, with no list to keep up."""
    in_fields = [each for name, each in vars(fields).items() if name[0] != "_"]
    public = [getattr(atomic_schemas, name) for name in atomic_schemas.__all__]
    models = [each for each in public if isinstance(each, type) and issubclass(each, BaseIOSchema)]
    built = from_json_schema({"properties": {"a": {"type": ["array", "null"], "uniqueItems": True}}})
    types = [*filter(get_origin, in_fields), *models, *models_in(catalog).values(), Sourced[str], built]
    found = functions_in([in_fields, *(TypeAdapter(each).core_schema for each in types)])
    return {
        f"{module_of(each).removeprefix(OURS + '.')}.{each.__qualname__}": {
            "version": VERSIONS.get(each.__name__, 1),
            "code": OnAnyPython([without_marks(each)], Subpackage(each)).text,
        }
        for each in found
    }


def without_marks(function):
    return FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)


if __name__ == "__main__":
    RECORD.write_text(json.dumps(current(), indent=2, sort_keys=True) + "\n")
