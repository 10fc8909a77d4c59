"""The values that are timed, of about 5 KB for a size of 1, and the ways in which a reply spells them."""

import json
import re
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel


class Product(BaseModel):
    product_name: str
    quantity: int
    unit_price: float
    tags: list[str]
    in_stock: bool
    note: str | None = None


class Catalogue(BaseModel):
    title: str
    products: list[Product]


class Click(BaseModel):
    action: Literal["click"]
    target_id: str
    wait_ms: int


class Write(BaseModel):
    action: Literal["write"]
    field_name: str
    text: str


class Script(BaseModel):
    steps: list[Click | Write]


class Entry(BaseModel):
    account_name: str
    entry_number: int
    amount: Decimal


class Ledger(BaseModel):
    entries: list[Entry]


class Section(BaseModel):
    section_number: int
    body_text: str


class Article(BaseModel):
    sections: list[Section]


def records(size=1):
    products = [
        Product(
            product_name=f"Walnut shelf, model {n}",
            quantity=n,
            unit_price=n * 1.25,
            tags=["wood", "living room"],
            in_stock=n % 3 > 0,
            note="Ships in two boxes" if n % 2 else None,
        )
        for n in range(32 * size)
    ]
    return Catalogue(title="Spring range", products=products)


def unions(size=1):
    click = Click(action="click", target_id="submit-order", wait_ms=250)
    write = Write(action="write", field_name="address", text="14 Larkspur Row, Dunmere")
    return Script(steps=[click, write] * 33 * size)


def decimals(size=1):
    amounts = (Decimal(100_005 + 370 * n) / 100 for n in range(65 * size))
    return Ledger(
        entries=[Entry(account_name="Office supplies", entry_number=n, amount=a) for n, a in enumerate(amounts)]
    )


def long_strings(size=1):
    paragraph = "The tide turned at four, and the boats came in one by one under a low grey sky. " * 5
    return Article(
        sections=[Section(section_number=n, body_text="\n\n".join([paragraph] * 3)) for n in range(4 * size)]
    )


VALUES = {"records": records, "unions": unions, "Decimals": decimals, "long strings": long_strings}


class Worked(BaseModel):
    reasoning: str
    answer: str


_SUM = """The baker fills 14 trays, and each tray holds 12 rolls, which makes 168 rolls before the shop opens.

1. The cafe next door takes a quarter of them, so 42 rolls go out at once and 126 stay on the shelves.
2. By noon two thirds of those are sold, which is 84 rolls, and 42 are left.
3. In the afternoon the baker adds 3 more trays, or 36 rolls, so the shelves hold 78.
4. Another 51 are sold before closing time.

That leaves 78 - 51 = 27 rolls. As a check, 42 + 84 + 51 + 27 = 204, which is all that was baked."""
_PROOF = r"""Let \( r \) be the radius, so that the area is \( \pi r^2 \) and the square's side is \( r\sqrt{2} \).

The part of the circle outside the square has the area
\[ \pi r^2 - \left( r\sqrt{2} \right)^2 = (\pi - 2) \times r^2. \]
We are told that this equals \( 9\pi - 18 \), and since \( \pi \neq 2 \) we may divide:
\begin{align*} r^2 &= \frac{9\pi - 18}{\pi - 2} \\ &= 9. \end{align*}
A radius is positive, so \( r = 3 \) and the diameter is \( 2 \cdot 3 = \boxed{6} \)."""
_UNESCAPED = '```json\n{\n    "reasoning": "%s",\n    "answer": "%s"\n}\n```'

# A short piece of reasoning and its answer, as large models write them.
USUAL_REPLIES = {
    "valid, in a fence": (_UNESCAPED % (_SUM.replace("\n", r"\n"), 27), Worked(reasoning=_SUM, answer="27")),
    "raw newlines": (_UNESCAPED % (_SUM, 27), Worked(reasoning=_SUM, answer="27")),
    "raw newlines, with prose": (
        f"Let me work through this.\n\n{_UNESCAPED % (_SUM, 27)}\n\nSo, 27 rolls are left.",
        Worked(reasoning=_SUM, answer="27"),
    ),
    "raw newlines and TeX": (_UNESCAPED % (_PROOF, 6), Worked(reasoning=_PROOF, answer="6")),
}


def clean(value):
    """Decimals are JSON numbers, as models write them."""
    return re.sub(r'"(\d+\.\d+)"', r"\1", json.dumps(value.model_dump(mode="json")))


def fenced(value):
    return f"Here is the result:\n\n```json\n{clean(value)}\n```\n\nAnything else?"


def broken(value):
    return re.sub(r"(?=[}\]])", ",", re.sub(r'"(\w+)":', r"\1:", clean(value)).replace('"', "'"))


def loose(value):
    return re.sub(r": (\d[\d.]*)", r': "\1"', re.sub(r"_(\w)", lambda match: match[1].upper(), clean(value)))


SPELLINGS = {
    "clean": clean,
    "in a fence, with prose": fenced,
    "unquoted keys, single quotes, trailing commas": broken,
    "camelCase keys, numbers as strings": loose,
}
