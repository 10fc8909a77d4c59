"""The words that multiply a number, such as "million", "Mrd." and "億"."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from atomic_schemas.notation.locales import MONTH_LANGUAGES, load_locale, national_words

SCALES_IN_WORDS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
EAST_ASIAN_SCALES = {"百": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8, "兆": 12}
_PLURALS = {f"{word}s": power for word, power in SCALES_IN_WORDS.items()}
_ABBREVIATIONS = {"k": 3, "mil": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "bln": 9, "tn": 12}
_COMPOUNDS = {"百万": 6, "백만": 6, "千万": 7, "천만": 7}


@cache
def scale_words(locale: str | None) -> dict[str, int]:
    """Return each word's power of ten, by its lower case. Where languages differ, the locale's or English decides."""
    # In a text of an unknown language, a short word is more likely something else: "min" is a thousand in Azerbaijan.
    foreign = [
        each for words in national_words() for each in _words_in(words["compact_decimal_formats"], "long").items()
    ]
    powers = {word: power for word, power in foreign if len(word) > (3 if word.isascii() else 1)}
    for language in MONTH_LANGUAGES:
        short = _words_in(load_locale(language).compact_decimal_formats, "short")
        powers |= {word: power for word, power in short.items() if len(word) > 2}
    own = load_locale(locale or "en").compact_decimal_formats
    ours = SCALES_IN_WORDS | _PLURALS | EAST_ASIAN_SCALES | _COMPOUNDS | _ABBREVIATIONS
    return powers | ours | _words_in(own, "short") | _words_in(own, "long")


def _words_in(formats: Mapping[str, Any], width: str) -> dict[str, int]:
    return {
        " ".join(word[1].lower().split()): len(magnitude) - 1
        for patterns in formats.get(width, {}).values()
        for magnitude, pattern in patterns.items()
        if (word := re.fullmatch(r"0\s?([^0]+?)(?:'\.')?", pattern.pattern.strip("\u200f")))
    }
