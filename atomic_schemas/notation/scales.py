"""The words that multiply a number, such as "million", "Mrd." and "億"."""

import re
from functools import cache

from atomic_schemas.notation.locales import MONTH_LANGUAGES, load_locale, national_languages

SCALES_IN_WORDS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
EAST_ASIAN_SCALES = {"百": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8, "兆": 12}
_PLURALS = {f"{word}s": power for word, power in SCALES_IN_WORDS.items()}
_NOT_IN_BABEL = {"mn": 6, "mil": 3, "bn": 9, "bln": 9, "tn": 12, "百万": 6, "백만": 6, "千万": 7, "천만": 7}


@cache
def scale_words(locale: str | None) -> dict[str, int]:
    """Return each word's power of ten, by its lower case. Where languages differ, the locale's or English decides."""
    # In a text of an unknown language, a short word is more likely something else: "min" is a thousand in Azerbaijan.
    foreign = [each for language in national_languages() for each in _words_of(language, "long").items()]
    powers = {word: power for word, power in foreign if len(word) > 3 or (len(word) > 1 and not word.isascii())}
    for language in MONTH_LANGUAGES:
        powers |= {word: power for word, power in _words_of(language, "short").items() if len(word) > 2}
    powers |= _words_of("en", "short") | SCALES_IN_WORDS | _PLURALS | EAST_ASIAN_SCALES | _NOT_IN_BABEL
    return powers | _words_of(locale, "short") | _words_of(locale, "long") if locale else powers


def _words_of(locale: str, width: str) -> dict[str, int]:
    return {
        " ".join(word[1].lower().split()): len(magnitude) - 1
        for patterns in load_locale(locale).compact_decimal_formats.get(width, {}).values()
        for magnitude, pattern in patterns.items()
        if (word := re.fullmatch(r"0\s?([^0]+?)(?:'\.')?", pattern.pattern.strip("\u200f")))
    }
