"""Seeded sample instances of a schema."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import chain
from random import Random
from typing import Any

from typing_extensions import TypeForm

from atomic_schemas.building.json_schema.checking import Checker
from atomic_schemas.building.json_schema.dialects import plain_pattern
from atomic_schemas.building.json_schema.document import (
    IN_PLACE,
    KEYWORDS_OF_KIND,
    KINDS,
    Schema,
    kinds_of,
    listed,
    only,
    schema_for,
    without,
)
from atomic_schemas.building.json_schema.reading import read_document
from atomic_schemas.checks.compatibility.texts import COMMON_FORMATS, matching_text, text_in_format
from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError, one_line
from atomic_schemas.parsing import try_parse
from atomic_schemas.shapes import (
    Choice,
    Field,
    Items,
    Map,
    Record,
    Scalar,
    Shape,
    Union,
    is_container,
    is_null,
    per_shape,
    problems_with_default,
    resolve,
    shape_of,
)
from atomic_schemas.shapes.declarations import declared_fields
from atomic_schemas.shapes.exact.built import SchemaPart, source_of
from atomic_schemas.sources.scope import unchecked

# Validators cannot be read, only tried; a rule such as "exactly one of" passes every few draws.
_DRAWS = 300
_PROBLEMS_SHOWN = 5
# For each value of a JSON Schema, and for all of one sample. Tries inside tries would take exponential time.
_TRIES, _MOST_MISSES = 12, 5_000
# Deeper than this, whatever may be left out or left empty is, so that a recursive type ends.
_FULL_DEPTH = 4
_OPTIONAL_FIELD_CHANCE = 0.7
# By how many items a list may exceed its least size.
_SPREAD, _EASED_SPREAD = 3, 9
_EASED_LEAST_CHANCE = 0.25
_WORDS = (
    *("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbour", "island", "juniper", "kestrel"),
    *("lantern", "meadow", "north", "orchard"),
)
# Python's patterns have no Unicode properties, so one character stands for each.
_PROPERTIES = {"Lu": "A", "N": "1", "Nd": "1", "P": "!", "Z": " ", "Zs": " "}


def sample[T](target: TypeForm[T], *, seed: int = 0, **fields: Any) -> T:
    """Return a valid instance of ``target``; the same one for the same seed.

    Data is drawn within the type's constraints until its validators accept it. Give as ``fields`` the values that
    matter to a test, or that a validator wants and chance will not find.

    >>> sample(list[bool], seed=1) == sample(list[bool], seed=1)
    True

    Raises:
        DefinitionError: No draw was valid. The message says which fields to give.
    """
    draw = _RandomData(seed)
    for attempt in range(_DRAWS):
        draw.eases_lists = attempt >= _DRAWS // 2 and attempt % 4 > 0
        try:
            data = draw.value(shape_of(target), given=fields, source=source_of(target))
        except RecursionError:
            raise DefinitionError(f"{target!r} has no sample, since it must hold itself without end.") from None
        # Text would be read as a whole reply.
        reply = json.dumps(data) if isinstance(data, str) and source_of(target) else data
        with unchecked():
            result = try_parse(reply, target, keys="same", unknown_keys="refuse")
        if result.ok:
            value: T = result.value
            return value
        problems = result.error.problems
        draw.avoid(problem.path for problem in problems)
    shown = one_line(problems[:_PROBLEMS_SHOWN])
    raise DefinitionError(f"No valid sample of {target!r} was found ({shown}). Pass such fields by keyword.")


class _RandomData:
    """Draws random JSON data of a shape."""

    def __init__(self, seed: int) -> None:
        self.eases_lists = False
        """Chance seldom meets a rule across a list's items. An empty list may, or one with each choice in turn."""
        self._random = Random(seed)
        self._refusals: Counter[Path] = Counter()
        self._search_in = cache(lambda text: _Search(text, self._random))

    def avoid(self, paths: Iterable[Path]) -> None:
        """Draw another kind of text at these paths from now on."""
        self._refusals.update(set(map(_keys_of, paths)))

    def value(
        self, shape: Shape, path: Path = (), given: Mapping[str, Any] | None = None, source: SchemaPart | None = None
    ) -> Any:
        shape, is_deep = resolve(shape), len(path) > _FULL_DEPTH
        if source := source or (source_of(shape.origin()) if isinstance(shape, Record) else None):
            with suppress(_NoValueError):
                data = self._search_in(source.text).value(source.schema)
                named = {field.name: field.key for field in shape.fields} if isinstance(shape, Record) else {}
                return data | {named.get(name, name): each for name, each in given.items()} if given else data
        match shape:
            case Scalar():
                return self._scalar(shape, path)
            case Choice():
                return self._choice(shape, path)
            case Union():
                return self.value(self._random.choice(_members_to_draw(shape, is_deep, bool(given))), path, given)
            case Items():
                size = self._size(shape, "Items", is_deep) if shape.rest else 0
                rest = [shape.rest] * (size - len(shape.prefix)) if shape.rest else []
                return [self.value(item, (*path, index)) for index, item in enumerate([*shape.prefix, *rest])]
            case Map():
                keys = [self.value(shape.keys, path) for _ in range(self._size(shape, "Properties", is_deep))]
                return {key: self.value(shape.values, (*path, 0)) for key in keys} | dict(given or {})
            case Record():
                return self._record(shape, path, given or {}, is_deep)
        return self._random.choice(_WORDS)

    def _record(self, record: Record, path: Path, given: Mapping[str, Any], is_deep: bool) -> dict[str, Any]:
        def is_drawn(field: Field) -> bool:
            if field.name in given or field.key in given:
                return False
            is_needed = field.required or isinstance(field.shape, Choice) or field.name in _with_unfit_defaults(record)
            return is_needed or (not is_deep and self._random.random() < _OPTIONAL_FIELD_CHANCE)

        drawn = list(filter(is_drawn, record.fields))
        return {field.key: self.value(field.shape, (*path, field.key)) for field in drawn} | dict(given)

    def _choice(self, shape: Choice, path: Path) -> Any:
        positions = [step for step in path if isinstance(step, int)]
        if self.eases_lists and positions:
            return shape.values[positions[-1] % len(shape.values)]
        return self._random.choice(shape.values)

    def _size(self, shape: Shape, counted: str, is_deep: bool) -> int:
        least: int = shape.constraints.get(f"min{counted}", 0)
        spread = _EASED_SPREAD if self.eases_lists else _SPREAD
        most = min(shape.constraints.get(f"max{counted}", math.inf), least + spread)
        if is_deep or (self.eases_lists and self._random.random() < _EASED_LEAST_CHANCE):
            return least
        return self._random.randint(min(max(least, 1), most), most)

    def _scalar(self, shape: Scalar, path: Path) -> Any:
        if shape.kind in ("null", "boolean"):
            return None if shape.kind == "null" else self._random.random() < 0.5
        if shape.kind != "string":
            return _random_number(self._random, shape.kind, shape.constraints)
        refusals = self._refusals[_keys_of(path)]
        form = shape.format or ("", *COMMON_FORMATS)[refusals % (len(COMMON_FORMATS) + 1)]
        return _random_text(
            self._random, "partial-time" if form == "time" and not refusals else form, shape.constraints
        )


class _NoValueError(Exception):
    """No valid value was found."""


class _Search:
    """Draws data for a built class, whose shape lacks its rules. Each value is checked as soon as it is made."""

    def __init__(self, text: str, random: Random) -> None:
        self._document = read_document(text)
        self._checker = Checker(self._document)
        self._random = random
        self._misses = 0

    def value(self, schema: Schema, depth: int = 0) -> Any:
        for attempt in range(_TRIES):
            if self._misses > _MOST_MISSES or depth > _FULL_DEPTH * 10:
                break
            chance = self._random.random() if depth < _FULL_DEPTH + attempt // 6 else 0
            with suppress(_NoValueError):
                value = self._draw(self._one_way(schema), depth + 1, chance)
                if self._checker.validator(schema).is_valid(value):
                    return value
            self._misses += 1
        raise _NoValueError

    def _one_way(self, schema: Schema) -> Schema:
        """Return a flat schema with one branch merged in wherever there is a choice."""
        flat, choose = self._document.flat(schema), self._random.choice
        taken: list[Schema] = []
        for part in (flat, *flat.get("allOf", ())):
            taken += map(choose, only(part, ("anyOf", "oneOf")).values())
            taken += only(part, choose([("if", "then"), ("else",)])).values()
            taken += (each for each in part.get("dependentSchemas", {}).values() if choose((True, False)))
        return self._one_way({"allOf": [without(flat, IN_PLACE), *taken]}) if taken else flat

    def _draw(self, flat: Schema, depth: int, chance: float) -> Any:
        random = self._random
        if values := listed(flat):
            return random.choice(values)
        hinted = [kind for kind, keywords in KEYWORDS_OF_KIND.items() if only(flat, keywords)]
        match kind := random.choice(kinds_of(flat) or [*hinted * len(KINDS), *KINDS]):
            case "object":
                return self._object(flat, depth, chance)
            case "array":
                prefix, contained = flat.get("prefixItems", []), flat.get("minContains", int("contains" in flat))
                size = max(flat.get("minItems", 0), contained) + round(chance * _SPREAD)
                parts = [*prefix, *[flat.get("items", {})] * size][: min(size, flat.get("maxItems", size))]
                items: list[Any] = []
                for at, part in enumerate(parts):
                    rules = [flat.get("contains", {})] if at >= len(parts) - contained else []
                    rules += [{"not": {"enum": items}}] if flat.get("uniqueItems") else []
                    with suppress(_NoValueError):
                        items.append(self.value({"allOf": [part, *rules]}, depth))
                return items
            case "string":
                is_by_format = "format" in flat and random.random() < 0.5
                return _random_text(
                    random, flat.get("format", ""), without(flat, ("pattern",)) if is_by_format else flat
                )
            case "integer" | "number":
                return _random_number(random, kind, flat)
        return None if kind == "null" else random.random() < 0.5

    def _object(self, flat: Schema, depth: int, chance: float) -> dict[str, Any]:
        patterns, fewest = flat.get("patternProperties", {}), flat.get("minProperties", 0)
        data = {key: self._under(key, flat, depth) for key in flat.get("required", ())}
        for key in dict.fromkeys(chain(flat.get("properties", ()), *flat.get("dependentRequired", {}).values())):
            if key not in data and self._random.random() < chance:
                with suppress(_NoValueError):
                    data[key] = self._under(key, flat, depth)
        for _ in range(max(fewest - len(data), 0 if data or "properties" in flat else round(chance))):
            pattern = self._random.choice([*patterns] or ["^[a-z]{5}$"])
            key = self.value({"type": "string"} | flat.get("propertyNames", {"pattern": pattern}), depth)
            data[key] = self._under(key, flat, depth)
        return data

    def _under(self, key: str, flat: Schema, depth: int) -> Any:
        patterns = flat.get("patternProperties", {}).items()
        parts = [part for pattern, part in patterns if self._checker.validator({"pattern": pattern}).is_valid(key)]
        return self.value({"allOf": [schema_for(key, flat), *parts]}, depth)


@per_shape
def _with_unfit_defaults(record: Record) -> set[str]:
    """Return the fields whose defaults, which Pydantic does not check, are invalid or cannot be tried alone."""
    cls = record.origin()
    with unchecked():
        return {
            name
            for name, field in (declared_fields(cls) if cls else {}).items()
            if field.default_factory_takes_validated_data
            or (not field.is_required() and problems_with_default(field.get_default(call_default_factory=True), field))
        }


def _members_to_draw(union: Union, is_deep: bool, has_given_fields: bool) -> list[Shape]:
    simple = [member for member in union.members if not is_container(resolve(member))]
    if is_deep and simple:
        return simple
    return [member for member in union.members if not (has_given_fields and is_null(member))]


def _keys_of(path: Path) -> Path:
    return tuple(step for step in path if isinstance(step, str))


def _random_number(random: Random, kind: str, limits: Mapping[str, Any]) -> int | float | Decimal:
    """Return a number of a kind that is likely to be within ``limits``; it may fall on a bound that is exclusive."""

    def given(*names: str) -> list[Decimal]:
        return [Decimal(str(limits[name])) for name in names if name in limits]

    low = max(given("minimum", "exclusiveMinimum"), default=None)
    high = min(given("maximum", "exclusiveMaximum"), default=None)
    span = 100 * max([Decimal(1), *given("multipleOf")])
    if low is None:
        low = Decimal(0) if high is None or high > 0 else high - span
    high = low + span if high is None else high
    fineness = min((high - low).adjusted() - 2, -2)
    [step] = given("multipleOf") or [Decimal(1) if kind == "integer" else Decimal(10) ** fineness]
    number = low if low == high else step * random.randint(*sorted((math.ceil(low / step), math.floor(high / step))))
    return int(number) if kind == "integer" else float(number) if kind == "number" else number


def _random_text(random: Random, form: str, limits: Mapping[str, Any]) -> str:
    """Return a text that is likely to be within ``limits``: one for its pattern, or else in the format ``form``."""
    shortest, longest = limits.get("minLength", 0), limits.get("maxLength")
    text = _matching(random, limits["pattern"], shortest) if "pattern" in limits else _in_format(random, form)
    return text.ljust(shortest, text[-1:].strip() or "a")[:longest]


def _in_format(random: Random, form: str) -> str:
    return text_in_format(form, random.randrange(2_000_000), random.choice(_WORDS)) or " ".join(
        random.sample(_WORDS, 3)
    )


def _matching(random: Random, pattern: str, shortest: int) -> str:
    with suppress(ValueError):
        pattern = plain_pattern(pattern)
    pattern = re.sub(r"\\p\{(\w+)\}", lambda found: _PROPERTIES.get(found[1], "a"), pattern)
    pattern = re.sub(r"\\k<(\w+)>", r"(?P=\1)", re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    # Python takes flags only at the start, and a text seldom needs them.
    pattern = re.sub(r"\(\?[a-z]+\)", "", pattern)
    return matching_text(pattern, random.choice, random.choice((2, 10, 2 * shortest + 10)))
