"""The words that multiply a number, such as "million", "Mrd." and "億"."""

import re
from functools import cache

from atomic_schemas.notation.locales import MONTH_LANGUAGES, is_distinctive, load_locale, national_languages

SCALES_IN_WORDS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
EAST_ASIAN_SCALES = {"百": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8, "兆": 12}
_PLURALS = {f"{word}s": power for word, power in SCALES_IN_WORDS.items()}
_ABBREVIATIONS = {"k": 3, "mil": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "bln": 9, "tn": 12}
_COMPOUNDS = {"百万": 6, "백만": 6, "千万": 7, "천만": 7}


@cache
def scale_words(locale: str | None) -> dict[str, int]:
    """Return each word's power of ten, by its lower case. Where languages differ, the locale's or English decides."""
    powers = {}
    for language in MONTH_LANGUAGES:
        words = _words_in(language, "long") | _words_in(language, "short")
        powers |= {word: power for word, power in words.items() if len(word) > 2}
    ours = SCALES_IN_WORDS | _PLURALS | EAST_ASIAN_SCALES | _COMPOUNDS | _ABBREVIATIONS
    return powers | ours | _words_in(locale or "en", "short") | _words_in(locale or "en", "long")


@cache
def foreign_scale_words(*, in_latin: bool) -> dict[str, int]:
    """Do as ``scale_words`` does, for the words in full of all national languages in the Latin script, or in others."""
    tables = (_words_in(language, "long") for language in national_languages(in_latin=in_latin))
    return {word: power for table in tables for word, power in table.items() if is_distinctive(word)}


def _words_in(language: str, width: str) -> dict[str, int]:
    return {
        " ".join(word[1].lower().split()): len(magnitude) - 1
        for patterns in load_locale(language).compact_decimal_formats.get(width, {}).values()
        for magnitude, pattern in patterns.items()
        if (word := re.fullmatch(r"0\s?([^0]+?)(?:'\.')?", pattern.pattern.strip("\u200f")))
    }
