"""Whether a quotation really occurs in a text. It is found as any words are, and then held to the letter."""

import unicodedata

from atomic_schemas.sources.scope import SourceText
from atomic_schemas.sources.words import LINE_END_HYPHEN, fold, gaps_in

_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"") | {
    ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"
}


def is_quoted(quote: str, source: SourceText) -> bool:
    """Return whether ``quote`` is in ``source`` word for word, with its case and its punctuation.

    Spacing, the style of quotation marks, ligatures and words broken at a line's end may differ.
    """
    quote = _without_typography(quote)
    if not fold(quote):
        return quote in _without_typography(source.text)
    opening, *_, closing = gaps_in(quote)
    core = quote[len(opening) : len(quote) - len(closing)]
    words = source.search.words
    for start, end in words.find(core):
        before, after = map(_without_typography, words.surroundings(start, end))
        has_ends = before.endswith(opening.strip()) and after.startswith(closing.strip())
        # The search passes over a raised digit, which may be a footnote's, but "5 m" is no quotation of "5 m²".
        is_cut = not closing and source.text[end : end + 1].isnumeric() and not fold(source.text[end])
        if has_ends and not is_cut and core in _readings(source.text[start:end]):
            return True
    return False


def _readings(passage: str) -> list[str]:
    """A hyphen at a line's end may be the typesetter's, as in "inter-national", or the word's, as in "well-known"."""
    joined = [LINE_END_HYPHEN.sub(hyphen, passage) for hyphen in ("", "-")]
    return [_without_typography(each) for each in (passage, *joined)]


def _without_typography(text: str) -> str:
    # NFC and not NFKC, which would turn 10² into 102.
    return " ".join(unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).split())
