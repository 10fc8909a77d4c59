"""Seeded pairs of types, and values for them that owe nothing to the checker's own samples.

A type is first a recipe, a nested tuple; the consumer of a pair is the producer's recipe with a few edits.
"""

import enum
import itertools
import math
import random
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, NotRequired, Union
from uuid import UUID

from pydantic import ConfigDict, Field, create_model, with_config
from typing_extensions import TypedDict

NAMES = ["a", "b", "c", "d"]
OPTIONS = ["x", "y", "z", "", "1", 0, 1, 2, True]
PLAIN = {"bool": bool, "none": None, "date": date, "datetime": datetime, "uuid": UUID, "any": Any}
NUMBERS = {"int": int, "float": float, "decimal": Decimal}
VALUES = {
    "bool": [True, False],
    "none": [None],
    "date": ["2020-02-29", "1999-01-01"],
    "datetime": ["2020-02-29T10:00:00", "2020-02-29T00:00:00+02:00"],
    "uuid": ["0" * 32, "f" * 32],
    "any": [None, "q", 3, 2.5, [1], {"k": []}, True],
    "int": [*range(-7, 13), 10**20, -(10**20)],
    "float": [*(n / 2 for n in range(-12, 24)), 1e-9, -1e-9, 1e300, math.inf, -math.inf, math.nan],
    "decimal": [*(str(n / 4) for n in range(-24, 44)), "1E+50", "0.00001", "12345"],
    "str": ["", " ", "x", "y", "7", " b ", "abc", "true", "four", "seven!!", "q" * 40],
}


def some(rng, **options):
    return {name: rng.choice(values) for name, values in options.items() if rng.random() < 0.3}


def lengths(rng):
    return some(rng, min_length=[0, 1, 2], max_length=[2, 3, 5])


def leaf(rng):
    kind = rng.choice(["int", "int", "float", "decimal", "str", "str", "choice", "enum", *PLAIN])
    if kind in NUMBERS:
        limits = some(rng, **{rng.choice(["ge", "gt"]): [-3, 0, 1], rng.choice(["le", "lt"]): [5, 6, 10]})
        extra = {
            "int": {"multiple_of": [2, 3, 4]},
            "float": {"allow_inf_nan": [False]},
            "decimal": {"decimal_places": [0, 1, 2]},
        }
        return kind, limits | (some(rng, **extra[kind], strict=[True]) if rng.random() < 0.5 else {})
    if kind == "str":
        return kind, lengths(rng)
    if kind in ("choice", "enum"):
        return kind, tuple(rng.sample(OPTIONS if kind == "choice" else OPTIONS[:5], rng.randint(1, 3)))
    return kind, None


def field(rng, depth):
    options = some(rng, default=["valid", "valid", "valid", "null"])
    if rng.random() < 0.2:
        options[rng.choice(["alias", "alias", "validation_alias", "serialization_alias"])] = rng.choice(["p", "q"])
    return recipe(rng, depth), options


def record(rng, depth):
    fields = {name: field(rng, depth - 1) for name in rng.sample(NAMES, rng.randint(1, 3))}
    options = some(rng, extra=["forbid", "allow"], recursive=["list", "optional"], style=["typed_dict"])
    return "record", fields, options


def recipe(rng, depth):
    kind = rng.choice(["leaf"] * 4 + ["list", "set", "tuple", "map", "optional", "union", "tagged", "record", "record"])
    match kind if depth > 0 else "leaf":
        case "list":
            return "list", recipe(rng, depth - 1), lengths(rng)
        case "set":
            return "set", rng.choice([("int", {}), ("str", {}), ("choice", ("x", "y", "z"))]), lengths(rng)
        case "tuple":
            return "tuple", [recipe(rng, depth - 1) for _ in range(rng.randint(1, 3))]
        case "map":
            keys = rng.choice([("str", {}), ("str", {}), ("int", {}), ("choice", ("a", "b"))])
            return "map", keys, recipe(rng, depth - 1), lengths(rng)
        case "optional":
            return "union", [recipe(rng, depth - 1), ("none", None)]
        case "union":
            return "union", [recipe(rng, depth - 1) for _ in range(rng.randint(2, 3))]
        case "tagged":
            return "tagged", {tag: record(rng, depth - 1) for tag in rng.sample(["cat", "dog", "eel"], 2)}
        case "record":
            return record(rng, depth)
    return leaf(rng)


def edited(rng, old):
    """Return the recipe with one edit somewhere inside."""
    kind, roll = old[0], rng.random()
    if roll < 0.08:
        return recipe(rng, 1)
    if roll < 0.2:
        return "union", [old, recipe(rng, 1)]
    match old:
        case ("list" | "set", item, limits):
            if roll < 0.45:
                return rng.choice(["list", kind]), item, rng.choice([{}, lengths(rng)])
            return "list", edited(rng, item), limits
        case ("tuple", items) if roll < 0.35:
            return "list", ("union", items), lengths(rng)
        case ("tuple" | "union", items):
            at = rng.randrange(len(items))
            return kind, [edited(rng, item) if index == at else item for index, item in enumerate(items)]
        case ("map", keys, values, limits):
            if roll < 0.4:
                return "map", rng.choice([keys, ("str", {})]), values, lengths(rng)
            return "map", keys, edited(rng, values), limits
        case ("tagged", members):
            tag = rng.choice(["cat", "dog", "eel"])
            member = edited_record(rng, members[tag]) if tag in members else record(rng, 1)
            return "tagged", members | {tag: member}
        case ("record", _, _):
            return ("map", ("str", {}), recipe(rng, 0), {}) if roll < 0.24 else edited_record(rng, old)
        case ("choice" | "enum", options) if roll < 0.7:
            return "choice", (*options[rng.randint(0, 1) :], rng.choice(OPTIONS))
        case (_, dict() as limits) if roll < 0.6:
            return kind, dict(list(limits.items())[1:])
    return next(new for new in iter(lambda: leaf(rng), None) if new[0] == kind or rng.random() < 0.05)


def edited_record(rng, old):
    _, fields, options = old
    name, roll = rng.choice(NAMES), rng.random()
    if roll < 0.15:
        return "record", fields, options | {"extra": rng.choice(["ignore", "forbid", "allow"])}
    if name not in fields:
        return "record", fields | {name: field(rng, 1)}, options
    if roll < 0.3:
        return "record", {key: value for key, value in fields.items() if key != name}, options
    inner, settings = fields[name]
    return (
        "record",
        fields | {name: (inner, field(rng, 0)[1]) if roll < 0.45 else (edited(rng, inner), settings)},
        options,
    )


def build(plan, serial):
    """Return the type that a recipe describes; ``serial`` numbers its classes."""
    match plan:
        case ("list" | "set" as kind, item, limits):
            return Annotated[{"list": list, "set": set}[kind][build(item, serial)], Field(**limits)]
        case ("tuple", items):
            return tuple[*(build(item, serial) for item in items)]
        case ("map", keys, values, limits):
            return Annotated[dict[build(keys, serial), build(values, serial)], Field(**limits)]
        case ("union", members):
            return Union[*(build(member, serial) for member in members)]
        case ("tagged", members):
            models = (build_record(member, serial, tag) for tag, member in members.items())
            return Annotated[Union[*models], Field(discriminator="kind")]
        case ("record", _, _):
            return build_record(plan, serial)
        case ("choice", options):
            return Literal[options]
        case ("enum", options):
            return enum.Enum("Option", {f"n{index}": option for index, option in enumerate(options)})
        case (kind, dict() as limits):
            return Annotated[NUMBERS.get(kind, str), Field(**limits)]
    return PLAIN[plan[0]]


def build_record(plan, serial, tag=None):
    _, fields, options = plan
    name, config = f"Model{next(serial)}", ConfigDict(extra=options.get("extra", "ignore"))
    if is_typed_dict(plan, tag):
        types = {key: build(inner, serial) for key, (inner, _) in fields.items()}
        declared = {key: NotRequired[each] if "default" in fields[key][1] else each for key, each in types.items()}
        return with_config(config)(TypedDict(name, declared))
    declared = {"kind": (Literal[tag], tag)} if tag else {}
    for key, (inner, settings) in fields.items():
        arguments = {option: key + value for option, value in settings.items() if option != "default"}
        if "default" in settings:
            is_valid = settings["default"] == "valid" and inner[0] in ("int", "str", "bool", "choice")
            arguments["default"] = value_for(inner, random.Random(repr(inner)), 0) if is_valid else None
            inner = inner if is_valid or settings["default"] == "null" else ("union", [inner, ("none", None)])
        declared[key] = (build(inner, serial), Field(**arguments))
    if recursion := options.get("recursive"):
        declared["next"] = (f"list[{name}]", []) if recursion == "list" else (f"{name} | None", None)
    return create_model(name, __config__=config, **declared)


def is_typed_dict(plan, tag):
    return plan[2].get("style") == "typed_dict" and tag is None


def value_for(plan, rng, depth=2, tag=None):
    """Return JSON data of the recipe's outline, which its bounds may still refuse."""
    match plan:
        case ("list" | "set", item, limits):
            return [value_for(item, rng, depth) for _ in range(size(rng, limits))]
        case ("tuple", items):
            return [value_for(item, rng, depth) for item in items]
        case ("map", keys, values, limits):
            names = [
                rng.choice([*NAMES, "kind"]) if keys[0] == "str" else value_for(keys, rng)
                for _ in range(size(rng, limits))
            ]
            return {str(key): value_for(values, rng, depth) for key in names}
        case ("union", members):
            return value_for(rng.choice(members), rng, depth)
        case ("tagged", members):
            tag = rng.choice(list(members))
            return {**value_for(members[tag], rng, depth, tag), "kind": tag}
        case ("record", _, _):
            return record_value(plan, rng, depth, tag)
        case ("choice" | "enum", options):
            return rng.choice(options)
    limits = plan[1] or {}
    return rng.choice([value for value in VALUES[plan[0]] if seems_within(value, plan[0], limits)] or VALUES[plan[0]])


def record_value(plan, rng, depth, tag):
    _, fields, options = plan
    data = {rng.choice([*NAMES, "z"]): rng.choice(VALUES["any"])} if options.get("extra") == "allow" else {}
    for key, (inner, settings) in fields.items():
        data.pop(key, None)
        if "default" not in settings or rng.random() < 0.6:
            suffix = "" if is_typed_dict(plan, tag) else settings.get("alias") or settings.get("validation_alias") or ""
            data[key + suffix] = value_for(inner, rng, depth)
    if "recursive" in options and not is_typed_dict(plan, tag) and depth and rng.random() < 0.5:
        child = record_value(plan, rng, depth - 1, tag)
        data["next"] = [child] if options["recursive"] == "list" else child
    return data


def size(rng, limits):
    return rng.randint(limits.get("min_length", 0), limits.get("max_length", 6))


def seems_within(value, kind, limits):
    if kind == "str":
        return limits.get("min_length", 0) <= len(value) <= limits.get("max_length", 99)
    if kind not in NUMBERS or not limits:
        return True
    low, high = limits.get("ge", limits.get("gt", -math.inf)), limits.get("le", limits.get("lt", math.inf))
    return low <= float(value) <= high and (kind != "int" or value % limits.get("multiple_of", 1) == 0)


def pair(seed):
    """Return a producer's recipe, the producer and a consumer. Half the time the edits run the other way."""
    rng = random.Random(seed)
    first = second = record(rng, 3) if seed % 3 else recipe(rng, 3)
    for _ in range(rng.randint(1, 2)):
        second = edited(rng, second)
    if seed % 2:
        first, second = second, first
    return first, build(first, itertools.count()), build(second, itertools.count())
