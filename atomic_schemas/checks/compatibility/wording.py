"""Shapes and values in words."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from atomic_schemas.display import first_few, printable, shortened
from atomic_schemas.shapes import Choice, Items, Map, Record, Reference, Scalar, Shape, Union, resolve

_LISTED = 6
_VALUE_LENGTH = 80
_KINDS = {"string": "str", "integer": "int", "number": "float", "decimal": "Decimal", "boolean": "bool", "null": "None"}
# What Pydantic does unless it is told otherwise, which goes without saying.
_ALLOWS_NAN = {"number": True, "decimal": False}
_CONSTRAINTS = {
    "minimum": ">= {}",
    "exclusiveMinimum": "> {}",
    "maximum": "<= {}",
    "exclusiveMaximum": "< {}",
    "multipleOf": "a multiple of {}",
    "maxDigits": "at most {} digits",
    "decimalPlaces": "at most {} decimal places",
    **{f"min{unit}": "length >= {}" for unit in ("Length", "Items", "Properties")},
    **{f"max{unit}": "length <= {}" for unit in ("Length", "Items", "Properties")},
    "pattern": "pattern {}",
    "patternFlags": "regular expression flags {}",
    "trimmed": "trimmed",
    "strict": "strict",
    "uniqueItems": "unique items",
    "timeZone": "time zone {}",
    "tense": "in the {}",
    "version": "version {}",
    "schemes": "scheme in {}",
    "hostRequired": "with a host",
    "finite": "finite",
}


class Phrase(NamedTuple):
    """Words about two types that leave open what to call them. The user's own text is only ever among the values."""

    template: str
    values: tuple[object, ...]

    def text(self, producer: str = "the producer", consumer: str = "the consumer") -> str:
        values = (each.text(producer, consumer) if isinstance(each, Phrase) else each for each in self.values)
        return self.template.format(*values, producer=producer, consumer=consumer)


def phrase(template: str, *values: object) -> Phrase:
    """In ``template``, ``{producer}`` and ``{consumer}`` stand for the two types, and each ``{}`` for a value."""
    return Phrase(template, values)


def type_text(shape: Shape) -> str:
    """Return a short text for a type, with its constraints: ``list[int (>= 0)]``. A record is only named."""
    if isinstance(shape, Reference) and not isinstance(resolve(shape), Record):
        return alias_name(shape.name)
    shape = resolve(shape)
    goes_without_saying = ("minItems", len(shape.prefix)) if isinstance(shape, Items) else None
    limits = [constraint_text(*each) for each in shape.constraints.items() if each != goes_without_saying]
    if isinstance(shape, Scalar) and shape.allows_nan != _ALLOWS_NAN.get(shape.kind, shape.allows_nan):
        limits.append("NaN allowed" if shape.allows_nan else "finite")
    return f"{_bare_text(shape)} ({', '.join(limits)})" if limits else _bare_text(shape)


def alias_name(ref: str) -> str:
    """Return the name of a recursive alias, out of the ref that Pydantic gave it."""
    return ref.partition("[")[0].partition(":")[0].rpartition(".")[2]


def constraint_text(name: str, value: Any) -> str:
    """Return a constraint as it reads after "requires"."""
    return _CONSTRAINTS[name].format(value)


def value_text(value: Any, length: int = _VALUE_LENGTH) -> str:
    """Return the start of ``value`` as JSON, safe to print."""
    return printable(shortened(json.dumps(value, ensure_ascii=False), length))


def listed(texts: Iterable[str], separator: str = ", ") -> str:
    """Join the first few of ``texts``, and count the rest."""
    return first_few(list(dict.fromkeys(texts)), separator, most=_LISTED)


def _bare_text(shape: Shape) -> str:
    match shape:
        case Scalar():
            return shape.format or _KINDS[shape.kind]
        case Choice():
            return listed(map(value_text, shape.values), " | ")
        case Items(prefix=(), rest=Shape() as rest):
            return f"list[{type_text(rest)}]"
        case Items():
            rest_text = [f"*{type_text(shape.rest)}"] if shape.rest else []
            return f"tuple[{', '.join([*map(type_text, shape.prefix), *rest_text])}]"
        case Map():
            return f"dict[{type_text(shape.keys)}, {type_text(shape.values)}]"
        case Union():
            return listed(map(type_text, shape.members), " | ")
        case Record():
            return shape.name or "an object"
    return "Any"
