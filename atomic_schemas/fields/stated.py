"""How a document states the values of a field type, for ``Sourced`` and ``locate``."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

LETTERS = r"0-9A-Za-z_\u00c0-\u058f"
"""For a character class in a pattern: ``\\w`` less the scripts whose prose touches an address with no space between."""


@dataclass(frozen=True, kw_only=True)
class Stated:
    """Goes in a type's ``Annotated`` metadata, where Pydantic ignores it, and replaces the search by Python type.

    A value is stated wherever one of its spellings is, and wherever a match of the pattern has the value's key.
    """

    spellings: Callable[[Any], Iterable[object]] = lambda _value: ()
    """Gives the texts, numbers, dates or compiled patterns that state a value. Each is sought by its type."""
    not_within: Callable[[Any], str] | None = None
    """Gives a pattern for what holds a value's spelling and yet means something else, as "South Sudan" does."""
    pattern: str | None = None
    """Matches what may be a value of the type, for types in which case or punctuation matters."""
    key: Callable[[str], Hashable] = str
    """Gives what a match and a value are compared by. It raises ``ValueError`` for a match that is no value."""


OWN_WORDS = Stated()
"""Marks a field that the model writes itself, such as its reasoning, and that is therefore sought in no source."""


def longer_names(own: Iterable[str], others: Iterable[str]) -> str:
    """Return a pattern for those of the ``others`` that have one of a value's ``own`` names inside them."""
    names = {name.lower() for name in own if name}
    longer = {other for other in map(str.lower, others) if other not in names and any(name in other for name in names)}
    patterns = (r"[\s-]+".join(map(re.escape, re.split("[ -]", other))) for other in sorted(longer, reverse=True))
    return rf"(?i)(?<![a-z])(?:{'|'.join(patterns)})" if longer else ""
