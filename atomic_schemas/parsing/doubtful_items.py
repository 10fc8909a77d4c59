"""Which items of a long list need fitting. Pydantic has found the others valid as they were written."""

from typing import Any

from pydantic_core import ValidationError

from atomic_schemas.parsing.fitting.keys import key_index
from atomic_schemas.parsing.options import DoubtfulItems
from atomic_schemas.shapes import Items, Record, Shape, sole_member


def mark_doubtful_items(value: Any, data: Any, shape: Shape, error: ValidationError) -> DoubtfulItems:
    """Find the items of ``value`` that ``error`` is about, and replace the others with their plain ``data``."""
    doubtful: DoubtfulItems = {}
    lists = {}
    for each in error.errors(include_url=False, include_context=False, include_input=False):
        spelled, plain, at = value, data, sole_member(shape)
        # A union's label ends the way, so every list below one is fitted whole.
        for step in each["loc"]:
            if isinstance(at, Items) and at.rest and not at.prefix and type(spelled) is list and type(step) is int:
                doubtful.setdefault((id(spelled), at), set()).add(step)
                lists[id(spelled), at] = spelled, plain
                at = sole_member(at.rest)
            elif isinstance(at, Record) and type(spelled) is dict and step in spelled and step in key_index(at).by_key:
                at = sole_member(key_index(at).by_key[str(step)].shape)
            else:
                break
            spelled, plain = spelled[step], plain[step]
    for key, (spelled, plain) in lists.items():
        kept = {index: spelled[index] for index in doubtful[key]}
        spelled[:] = plain
        for index, item in kept.items():
            spelled[index] = item
    return doubtful
