"""Free text, which is checked and never changed."""

import unicodedata
from collections import Counter
from typing import Annotated

from pydantic import AfterValidator, Field

from atomic_schemas.display import excerpt

# Control and format characters: a zero-width space or a byte order mark is not white space, yet shows nothing.
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf"})


def _check_not_blank(text: str) -> str:
    for char in text:
        if not char.isspace() and unicodedata.category(char) not in _INVISIBLE_CATEGORIES:
            return text
    raise ValueError("must not be blank")


def _check_unique(tags: list[str]) -> list[str]:
    if repeated := [tag for tag, count in Counter(tags).items() if count > 1]:
        raise ValueError(f"list each tag once; repeated: {', '.join(map(excerpt, repeated))}")
    return tags


NonBlankText = Annotated[str, Field(min_length=1), AfterValidator(_check_not_blank)]
"""Text with at least one visible character. White space around it is kept."""

UniqueTags = Annotated[
    list[NonBlankText], Field(json_schema_extra={"uniqueItems": True}), AfterValidator(_check_unique)
]
"""A list of non-blank strings, in the order given, of which no two are equal."""
