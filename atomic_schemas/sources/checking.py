"""The checks that a ``Sourced`` field and a citation run, and what they tell the model."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic_core import InitErrorDetails, ValidationError, to_jsonable_python

from atomic_schemas.display import excerpt, printable
from atomic_schemas.sources.leaves import Leaf, leaves_of
from atomic_schemas.sources.numbers import scale_named
from atomic_schemas.sources.scope import SourceText
from atomic_schemas.sources.words import DASH, LINE_END_HYPHEN, Range, Words, fold, gaps_in, without_markdown

_WORDS = re.compile(r"\S{0,30}(?:\s+\S{1,30}(?=\s|\Z)){0,3}")
# Before a digit, the spaces tell a dash from a minus.
_DASH_IN_PROSE = re.compile(r" ?-{1,3}+ ?+(?!\d)")
_LONGEST_CONTEXT = 200
_LONGEST_PASSAGE = 300

_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"") | {
    ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"
}


def require_stated(value: object, annotation: Any, sources: Sequence[SourceText], field: str | None = None) -> None:
    """Raise a ``ValidationError`` with the path of each leaf that no source states."""
    errors = [
        InitErrorDetails(
            type="value_error", loc=leaf.reply_path, input=leaf.value, ctx={"error": ValueError(_advice(leaf, sources))}
        )
        for leaf in leaves_of(value, annotation)
        if leaf.is_sought
        and not leaf.is_default
        and not _is_stated(leaf._replace(path=(field or "", *leaf.path)), sources)
    ]
    if errors:
        raise ValidationError.from_exception_data("Sourced", errors)


def _is_stated(leaf: Leaf, sources: Sequence[SourceText]) -> bool:
    return any(any(passages(leaf, source)) for source in sources)


def passages(leaf: Leaf, source: SourceText) -> Iterator[Range]:
    """Yield the passages of ``source`` that state ``leaf``."""
    for way in leaf.ways:
        yield from source.search.find(leaf.value, way)
    if type(leaf.value) in (int, float, Decimal) and (power := scale_named(leaf.path)):
        with suppress(ArithmeticError):
            yield from source.search.find(Decimal(str(leaf.value)).scaleb(power))


def show_value(value: object) -> str:
    """Return a leaf's value as a reply would spell it."""
    return str(to_jsonable_python(value, fallback=str, bytes_mode="base64"))


def nearest_passage(value: object, sources: Sequence[SourceText]) -> str | None:
    """Return the passage that is most like ``value``, in its context and on one line."""
    found = [(nearest, source) for source in sources if (nearest := source.search.nearest(value))]
    if not found:
        return None
    (_, (start, end)), source = max(found, key=lambda each: each[0][0])
    text, end = source.text, min(end, start + _LONGEST_PASSAGE)
    # Context comes in whole words, since half a number would mislead.
    before = _WORDS.match(text[max(start - _LONGEST_CONTEXT, 0) : start][::-1])
    after = _WORDS.match(text[end : end + _LONGEST_CONTEXT])
    first, last = start - (before.end() if before else 0), end + (after.end() if after else 0)
    return " ".join(text[first:last].split())


def quoted(passage: str) -> str:
    """Return a passage in double quotes, safe to print. Unlike an excerpt it is whole, for a model to copy."""
    return printable(json.dumps(passage, ensure_ascii=False))


def _advice(leaf: Leaf, sources: Sequence[SourceText]) -> str:
    fault = f"{excerpt(show_value(leaf.value))} is not stated in the source{'' if len(sources) == 1 else 's'}"
    if passage := nearest_passage(leaf.value, sources):
        return f"{fault}; the nearest passage is {quoted(passage)}. Give only what is stated"
    return f"{fault}. Give only what is stated"


def is_quoted(quote: str, source: SourceText) -> bool:
    """Return whether ``quote`` is in ``source`` word for word, with its case and its punctuation.

    It is found as any words are, and then held to the letter. Only spacing, the style of quotation marks and dashes,
    Markdown, ligatures and words broken at a line's end may differ.
    """
    if not fold(quote):
        return False
    search = source.search
    return _has_quote(search.words, quote) or _has_quote(search.unmarked_words, without_markdown(quote))


def _has_quote(words: Words, quote: str) -> bool:
    quote = _without_typography(quote)
    opening, *_, closing = gaps_in(quote)
    core = quote[len(opening) : len(quote) - len(closing)]
    for start, end in words.find(core):
        before, after = map(_without_typography, words.surroundings(start, end))
        has_ends = before.endswith(opening.strip()) and after.startswith(closing.strip())
        # The search passes over a raised digit, which may be a footnote's, but "5 m" is no quotation of "5 m²".
        is_cut = not closing and words.text[end : end + 1].isnumeric() and not fold(words.text[end])
        if has_ends and not is_cut and core in _readings(words.text[start:end]):
            return True
    return False


def _readings(passage: str) -> list[str]:
    """A hyphen at a line's end may be the typesetter's, as in "inter-national", or the word's, as in "well-known"."""
    joined = [LINE_END_HYPHEN.sub(hyphen, passage) for hyphen in ("", "-")]
    return [_without_typography(each) for each in (passage, *joined)]


def _without_typography(text: str) -> str:
    # NFC and not NFKC, which would turn 10² into 102.
    plain = " ".join(DASH.sub("-", unicodedata.normalize("NFC", text)).translate(_TYPOGRAPHY).split())
    return _DASH_IN_PROSE.sub("-", plain)
