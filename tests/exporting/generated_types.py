"""Random types, each with a way to make random values of it."""

import datetime as dt
from decimal import Decimal
from enum import Enum
from itertools import count
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import BeforeValidator, ConfigDict, Field, create_model

from tests.exporting.instances import TEXTS

Colour = Enum("Colour", {"RED": "red", "GREEN": "green"})
Level = Enum("Level", {"LOW": 1, "HIGH": 2})
FREE_FORM = [None, 1, 1.5, True, "[1]", [], {}, {"a": {"b": [None]}}, [{"key": "a", "value": 1}], {"value": "x"}]
LEAVES = [
    (str, TEXTS),
    (int, [0, -5, 10**20]),
    (float, [0.5, -1e300]),
    (bool, [True, False]),
    (Decimal, [Decimal("1.10"), Decimal("-123456789012345678901234.5")]),
    (dt.date, [dt.date(2024, 2, 29)]),
    (dt.datetime, [dt.datetime(2024, 2, 29, 10), dt.datetime(2024, 2, 29, 10, tzinfo=dt.UTC)]),
    (dt.time, [dt.time(10, 30, 0, 5)]),
    (Colour, list(Colour)),
    (Level, list(Level)),
    (Literal["a", 1, None], ["a", 1, None]),
    (Any, FREE_FORM),
]
KEYS = [(str, [*TEXTS, "key"]), (int, [0, -5]), (Colour, list(Colour)), (bool, [True, False]), (float, [0.5])]
NAMES = ["key", "value", "items", "name", "type", "result"]
_numbers = count()


def random_type(random, depth=3):
    """Return a type, and a function that makes a value of it."""
    if depth == 0 or random.random() < 0.15:
        leaf, values = random.choice(LEAVES)
        return leaf, lambda: random.choice(values)
    kinds = [
        a_list,
        a_map,
        a_tuple,
        an_optional,
        a_list_or_map,
        a_validated_map,
        a_model,
        a_model,
        a_typed_dict,
        tagged,
    ]
    return random.choice(kinds)(random, lambda: random_type(random, depth - 1))


def a_list(random, inner):
    item, make = inner()
    return list[item], lambda: [make() for _ in range(random.randint(0, 2))]


def a_map(random, inner):
    (key, keys), (item, make) = random.choice(KEYS), inner()
    return dict[key, item], lambda: {random.choice(keys): make() for _ in range(random.randint(0, 2))}


def a_tuple(random, inner):
    (first, make_first), (second, make_second) = inner(), inner()
    return tuple[first, second], lambda: (make_first(), make_second())


def an_optional(random, inner):
    item, make = inner()
    return item | None, lambda: random.choice([None, make()])


def a_list_or_map(random, inner):
    (first, make_first), (second, make_second) = a_list(random, inner), a_map(random, inner)
    return first | second, lambda: random.choice([make_first, make_second])()


def a_validated_map(random, inner):
    mapping, make = a_map(random, inner)
    # It would quietly turn a list of pairs into nothing.
    return Annotated[mapping, BeforeValidator(lambda value: value if isinstance(value, dict) else {})], make


def a_model(random, inner, **tag):
    fields = {name: inner() for name in random.sample(NAMES, random.randint(1, 3))}
    defaults = {
        name: random.choice([..., ..., make(), Field(default_factory=make)]) for name, (_, make) in fields.items()
    }
    extra = random.choice(["ignore", "forbid", "allow"])
    declared = {name: (kind, defaults[name]) for name, (kind, _) in fields.items()}
    model = create_model(f"Model{next(_numbers)}", __config__=ConfigDict(extra=extra), **tag, **declared)
    extras = {"zone": random.choice(FREE_FORM)} if extra == "allow" else {}
    return model, lambda: model(**{name: make() for name, (_, make) in fields.items()}, **extras)


def a_typed_dict(random, inner):
    (needed, make_first), (optional, make_second) = inner(), inner()

    class Typed(TypedDict):
        first: needed
        second: NotRequired[optional]

    return Typed, lambda: {"first": make_first()} | random.choice([{}, {"second": make_second()}])


def tagged(random, inner):
    (first, make_first), (second, make_second) = (a_model(random, inner, tag=(Literal[tag], tag)) for tag in "ab")
    return Annotated[first | second, Field(discriminator="tag")], lambda: random.choice([make_first, make_second])()
