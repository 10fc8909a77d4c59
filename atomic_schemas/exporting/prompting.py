"""A type in TypeScript's notation, which small models follow where they would echo a JSON Schema."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from atomic_schemas.exporting.json_schema import as_json
from atomic_schemas.exporting.scalars import demands, in_words
from atomic_schemas.fields.attaching import statements_of
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
    children_of,
    is_null,
    members_of,
    non_null_members,
    resolve,
    shape_of,
)
from atomic_schemas.shapes.declarations import description_in

_SCALARS = {"decimal": "number"}
_FILLER = frozenset({"a", "an", "the", "its", "of"})
_FORMATS = {"date": "YYYY-MM-DD", "date-time": "ISO date-time", "time": "HH:MM:SS", "duration": "ISO duration"}
_NON_EMPTY = (("minLength", 1), ("minItems", 1), ("minProperties", 1))


def describe(target: Any) -> str:
    """Return a compact description of ``target`` for a prompt, with its fields' descriptions and constraints.

    >>> print(describe(dict[str, list[int]]))
    {[key: string]: integer[]}

    Raises:
        DefinitionError: ``target`` is not a type that Pydantic validates.
    """
    return _Writer(shape_of(target)).document(description_in(target))


class _Writer:
    """Writes each shape in place, except that one which is recursive or used twice is written once, under a name."""

    def __init__(self, root: Shape) -> None:
        self._root = resolve(root)
        self._uses: Counter[Shape] = Counter()
        self._names: dict[Shape, str] = {}
        self._alternatives: set[Shape] = set()
        self._count_uses(self._root)

    def document(self, description: str) -> str:
        text = self._body(self._root, "") + _comment([description, *_limits_of(self._root)])
        written = {self._root}
        while pending := [shape for shape in self._names if shape not in written]:
            written.update(pending)
            text += "".join(f"\n{self._names[shape]} = {self._body(shape, '')}" for shape in pending)
        return f"{self._names[self._root]} = {text}" if self._root in self._names else text

    def _count_uses(self, shape: Shape) -> None:
        self._uses[shape := resolve(shape)] += 1
        if self._uses[shape] == 1:
            if len(members := non_null_members(shape)) > 1:
                self._alternatives.update(members)
            for child in children_of(shape):
                self._count_uses(child)

    def _type(self, shape: Shape, indent: str) -> str:
        actual = resolve(shape)
        if isinstance(shape, Reference) or (self._uses[actual] > 1 and isinstance(actual, Record)):
            return self._name(actual)
        return self._names.get(actual) or self._body(actual, indent)

    def _name(self, shape: Shape) -> str:
        if shape not in self._names:
            name = re.sub(r"\W+", "", shape.name if isinstance(shape, Record) else "") or "Value"
            is_taken = name in self._names.values()
            self._names[shape] = f"{name}{len(self._names) + 1}" if is_taken else name
        return self._names[shape]

    def _body(self, shape: Shape, indent: str) -> str:
        match shape:
            case Scalar(kind=kind):
                return _SCALARS.get(kind, kind)
            case Choice(values=values):
                return "|".join(map(as_json, values))
            case Union(members=members):
                return "|".join(dict.fromkeys(self._type(each, indent) for each in members if not each.is_hidden))
            case Items(prefix=(), rest=Shape() as rest):
                return self._list(rest, indent)
            case Items(prefix=prefix, rest=rest):
                items = [self._type(item, indent) for item in prefix]
                return f"[{', '.join([*items, f'...{self._list(rest, indent)}'] if rest else items)}]"
            case Map(keys=keys, values=values):
                key = "string" if isinstance(keys, Opaque) else self._type(keys, indent)
                return f"{{[key: {key}]: {self._type(values, indent)}}}"
            case Record():
                return self._record(shape, indent)
        return "any"

    def _list(self, item: Shape, indent: str) -> str:
        text = self._type(item, indent)
        has_alternatives = isinstance(item, Union) or (isinstance(item, Choice) and len(item.values) > 1)
        return f"({text})[]" if has_alternatives else f"{text}[]"

    def _record(self, record: Record, indent: str) -> str:
        inner = indent + " "
        # A model chooses among a union's members by what they mean. A description holds the rules' sentences too.
        heading = ": ".join(filter(None, (record.name, " ".join(record.description.split()))))
        sentences = [heading] if record in self._alternatives else statements_of(record.origin())
        lines = [f"//{sentence}" for sentence in sentences]
        lines += [self._field(field, inner) for field in record.shown_fields]
        if isinstance(record.extras, Shape):
            lines.append(f"[key: string]: {self._type(record.extras, inner)}")
        return "{" + "".join(f"\n{indent}{line}" for line in lines) + f"\n{indent}}}"

    def _field(self, field: Field, indent: str) -> str:
        shape = field.shape
        if field.default is None and isinstance(shape, Union):
            # Leaving the field out says null, and a model would copy "|null" after its value.
            shape = Union(members=tuple(each for each in shape.members if not is_null(each)))
        # A union's tag has a default, but a reply without it may fit several members.
        is_tag = isinstance(shape, Choice) and len(shape.values) == 1
        notes = [] if _only_repeats_name(field) else [field.description]
        notes += [limit for limit in _limits_of(field.shape) if not _says(field.description, limit)]
        if not is_tag and field.default not in (NO_DEFAULT, None, [], {}):
            notes.append(f"default {as_json(field.default)}")
        key = field.key if field.key.isidentifier() else as_json(field.key)
        mark = "" if field.required or is_tag else "?"
        first, newline, rest = f"{key}{mark}: {self._type(shape, indent)}".partition("\n")
        return first + _comment(notes) + newline + rest


def _comment(notes: list[str]) -> str:
    text = re.sub(r"\s*\n\s*", " ", ", ".join(filter(None, notes)).strip())
    return f" //{text}" if text else ""


def _says(description: str, limit: str) -> bool:
    """Say whether a description gives a limit already, as "from 0 (a guess) to 1" gives "0 to 1"."""
    words = re.sub(r" ?\([^()]*\)", "", description).lower()
    return re.search(rf"(?<![\w.-]){re.escape(limit.lower())}(?!\w|\.\d)", words) is not None


def _only_repeats_name(field: Field) -> bool:
    return set(re.findall(r"[^\W_]+", field.description.lower())) - _FILLER <= set(field.key.lower().split("_"))


def _limits_of(shape: Shape) -> list[str]:
    """Return what limits a value of ``shape``, or each of its items, beyond its type, and what enums' values mean."""
    limits = [limit for member in members_of(shape) for limit in _limits(member, ())]
    return list(dict.fromkeys([*limits, *_meanings(shape, ())]))


def _meanings(shape: Shape, enclosing: tuple[Shape, ...]) -> Iterator[str]:
    """Yield each enum member's name that says more than its value does."""
    shape = resolve(shape)
    if isinstance(shape, Choice):
        told = (name for name, value in shape.names.items() if _letters(name) != _letters(str(value)))
        yield from (f"{as_json(shape.names[name])} is {name}" for name in told)
    elif not isinstance(shape, Record) and shape not in enclosing:
        for part in children_of(shape):
            yield from _meanings(part, (*enclosing, shape))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _limits(shape: Shape, enclosing: tuple[Shape, ...]) -> Iterator[str]:
    is_fixed_tuple = isinstance(shape, Items) and shape.rest is None
    given = demands(shape.constraints) if shape.constraints and not is_fixed_tuple else {}
    if isinstance(shape, Scalar) and shape.format:
        yield _FORMATS.get(shape.format, shape.format)
    if "minimum" in given and "maximum" in given:
        yield " to ".join(str(given.pop(bound)).removesuffix(".0") for bound in ("minimum", "maximum"))
    yield from ("non-empty" if demand in _NON_EMPTY else in_words(*demand) for demand in given.items())
    if isinstance(shape, Items) and shape not in enclosing:
        for member in (each for item in shape.parts for each in members_of(item)):
            yield from (f"each {limit}" for limit in _limits(member, (*enclosing, shape)))
