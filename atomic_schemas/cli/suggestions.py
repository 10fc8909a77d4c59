"""Finding the name that a misspelt one was meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return ``"; did you mean X?"`` for the closest known name, or an empty string if none is close."""
    by_stem = {_stem(candidate): candidate for candidate in sorted(known)}
    closest = get_close_matches(_stem(name), by_stem, n=1)
    return f"; did you mean {by_stem[closest[0]]}?" if closest else ""


def _stem(name: str) -> str:
    # An ending that all the names share would make any two of them look alike.
    return name.lower().removesuffix(".py").removesuffix("schema")
