"""Instances of varied types, and a writer that spells them with the faults that models make."""

import datetime as dt
import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal

from hypothesis import strategies as st
from pydantic import BaseModel, Field, TypeAdapter

from atomic_schemas.parsing.damage import damage_in
from atomic_schemas.shapes import shape_of
from tests.corpus.schemas import Image, Priority, Text


@dataclass
class Line:
    item_name: str
    unit_price: Decimal
    quantity: int


class Order(BaseModel):
    order_title: str
    priority: Priority
    is_paid: bool
    share: Annotated[float, Field(ge=0, le=1)]
    due_date: dt.date | None = None
    note: str | None = None
    tags: list[str] = []
    lines: list[Line] = []
    content: Text | Image | None = None
    scores: dict[str, int] = {}


class Node(BaseModel):
    heading: str
    level: Literal[1, 2, 3] = 1
    children: list["Node"] = []


AWKWARD = [
    *"\"'{}[],:\\/\n\t#“”，： ",
    "```",
    "</think>",
    "<think>",
    "//",
    "null",
    '": "',
    '", "',
    "é",
    "字",
    "a",
    "n",
    "7",
]
# Damaged text is refused on purpose.
# Text that looks damaged is on the closed list of valid JSON that is refused.
texts = (st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join) | st.text(max_size=12)).filter(
    lambda text: not any(damage_in(text, shape_of(str)))
)
numbers = st.floats(allow_nan=False, allow_infinity=False)
prices = st.decimals(-(10**9), 10**9, places=2)
orders = st.builds(
    Order,
    order_title=texts,
    share=st.integers(0, 100).map(lambda percent: percent / 100),
    due_date=st.none() | st.dates(dt.date(1900, 1, 1)),
    note=st.none() | texts,
    tags=st.lists(texts, max_size=3),
    lines=st.lists(st.builds(Line, item_name=texts, unit_price=prices), max_size=2),
    content=st.none() | st.builds(Text, text=texts) | st.builds(Image, url=texts),
    scores=st.dictionaries(texts, st.integers(), max_size=2),
)
nodes = st.recursive(
    st.builds(Node, heading=texts),
    lambda inner: st.builds(
        Node, heading=texts, level=st.sampled_from([1, 2, 3]), children=st.lists(inner, max_size=2)
    ),
    max_leaves=4,
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | numbers | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
typed_instances = st.one_of(
    st.tuples(st.just(Order), orders),
    st.tuples(st.just(Node), nodes),
    st.tuples(st.just(list[Node]), st.lists(nodes, max_size=2)),
    st.tuples(st.just(list[str]), st.lists(texts, max_size=3)),
    st.tuples(st.just(dict[str, Any]), st.dictionaries(texts, json_values, max_size=3)),
)
ADAPTERS = {target: TypeAdapter(target) for target in (Order, Node, list[Node], list[str], dict[str, Any])}


def dump(target, instance, indent=None):
    return ADAPTERS[target].dump_json(instance, indent=indent).decode()


class FaultyWriter:
    """Writes an instance as a careless model would, though never so that its meaning is in doubt."""

    def __init__(self, random):
        self.random = random

    def reply(self, instance):
        text = self.write(instance)
        if self.sometimes():
            text = self.pick('{"result": %s}', '{"name": "f", "arguments": %s}') % text
        surroundings = self.pick(
            "%s",
            "```json\n%s\n```",
            'Sure {name}! The 2" one [1] is the answer.\r\n%s\r\nAnything else?',
            '<think>{"heading": "draft"}</think>\n<answer>%s</answer><|im_end|>',
            "\ufeff```\n%s",
        )
        return surroundings % text

    def sometimes(self):
        return self.random.random() < 0.25

    def pick(self, *options):
        return self.random.choice(options)

    def write(self, value, field=""):
        if isinstance(value, BaseModel | Line):
            fields = [(name, item) for name, item in vars(value).items() if name != "type" or not self.sometimes()]
            members = [f"{self.key(name)}{self.pick(': ', ':', '：')}{self.write(item, name)}" for name, item in fields]
            return self.join("{%s}", members + ['"reasoning": "fine"'] * self.sometimes())
        if isinstance(value, dict):
            return self.join("{%s}", [f"{json.dumps(key)}: {self.write(item)}" for key, item in value.items()])
        if isinstance(value, list):
            return self.join("[%s]", [self.write(item) for item in value])
        return self.pick(*self.spellings(value, field))

    def join(self, brackets, entries):
        separators = (", ", ",\n", ",", "\n", ",, ", "，", ", // a note\n", " /* a note */, ")
        body = "".join(self.pick(*separators) * bool(index) + entry for index, entry in enumerate(entries))
        return brackets % (body + "," * (bool(entries) and self.sometimes()))

    def key(self, name):
        words = name.split("_")
        camel = words[0] + "".join(map(str.title, words[1:]))
        spelled = self.pick(name, name, camel, name.upper(), "-".join(words), "\\_".join(words))
        return self.pick('"%s"', '"%s"', "'%s'", "“%s”", "%s") % spelled

    def spellings(self, value, field):
        match value:
            case None:
                return ["null", "None", *(['"N/A"', '""'] if field == "due_date" else [])]
            case bool():
                return [json.dumps(value), str(value), '"yes"' if value else '"No"']
            case Priority():
                return [f'"{value.value}"', f'"{value.name}"', value.value]
            case str():
                raw_newlines = '"' + "\n".join(json.dumps(line)[1:-1] for line in value.split("\n")) + '"'
                # In double quotes, Python's \x00 is an invalid JSON escape, and so keeps its backslash.
                python = [repr(value)] if repr(value)[0] == "'" or value.isprintable() else []
                return [json.dumps(value), json.dumps(value, ensure_ascii=False), raw_newlines, *python]
            case int():
                return [str(value), f'"{value}"', f'"{value:,}"', f"{value:_}"]
            case float():
                return [str(value), f'"{value}"', f'"{round(value * 100)}%"']
            case Decimal():
                return [str(value), f'"{value}"', f'"${value:,}"']
            case dt.date():
                return [f'"{value}"', f'"{value:%B %d, %Y}"', f'"{value:%Y/%m/%d}"']
        raise TypeError(value)
