"""Every number that a spelling in digits can mean, and the words that multiply one, such as "Mrd." and "億"."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cache
from unicodedata import normalize

from atomic_schemas.notation.locales import MONTH_LANGUAGES, is_distinctive, load_locale, national_languages, separators

PLAIN_DECIMAL = re.compile(r"-?[0-9]++(?:\.[0-9]++)?(?:[eE][+-]?[0-9]{1,9})?")
"""What goes to a Decimal as it is."""
ONE_SEPARATOR = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
"""The only spelling with two readings: its separator marks thousands in one country, and decimals in the next."""

_UNGROUPED = re.compile(r"[0-9]++(?:_[0-9]++)*+(?:\.[0-9]*+)?|\.[0-9]++")
_DECIMAL_COMMA = re.compile(r"[0-9]++,[0-9]++")
# Groups of three, or of two before the last, as in India.
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<separator>[.,'’ \u00a0\u202f])"
    r"(?:(?:[0-9]{3}(?P=separator))*|(?:[0-9]{2},)+)[0-9]{3})"
    r"(?:(?!(?P=separator))[.,](?P<fraction>[0-9]++))?"
)
_FRACTION_SIGN = re.compile(r"\s?([¼-¾⅐-⅞])")
_FRACTION = re.compile(r"(?:([0-9]{1,9}) )?([1-9][0-9]?)[/⁄]([1-9][0-9]?)")
# Other pairs, such as 8/10, 3/5 and 9/11, are as often scores or dates.
_COMMON_DENOMINATORS = frozenset({2, 3, 4, 8, 16, 32, 64})

SCALES_IN_WORDS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
EAST_ASIAN_SCALES = {"百": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8, "兆": 12}
_PLURALS = {f"{word}s": power for word, power in SCALES_IN_WORDS.items()}
_ABBREVIATIONS = {"k": 3, "mil": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "bln": 9, "tn": 12}
_COMPOUNDS = {"百万": 6, "백만": 6, "千万": 7, "천만": 7}


def number_readings(digits: str, locale: str | None = None) -> tuple[Decimal, ...]:
    """Return the numbers that unsigned ``digits`` can mean: none, one, or the one with decimals and the one without.

    A locale only chooses between two readings, so ``12.5`` is twelve and a half in Germany too.

    >>> number_readings("1.190"), number_readings("1.190", "de_DE"), number_readings("1.190,00")
    ((Decimal('1.190'), Decimal('1190')), (Decimal('1190'),), (Decimal('1190.00'),))
    """
    if match := ONE_SEPARATOR.fullmatch(digits):
        readings = Decimal(digits.replace(match[1], ".")), Decimal(digits.replace(match[1], ""))
        signs = separators(locale) if locale else ()
        return (readings[signs.index(match[1])],) if match[1] in signs else readings
    if _UNGROUPED.fullmatch(digits) or _DECIMAL_COMMA.fullmatch(digits):
        return (Decimal(digits.replace(",", ".")),)
    if grouped := _GROUPED.fullmatch(digits):
        return (Decimal(f"{grouped['whole'].replace(grouped['separator'], '')}.{grouped['fraction'] or ''}"),)
    return ()


def groups_with_a_point(locale: str | None) -> bool:
    """Say whether ``12.500`` is twelve and a half thousand in ``locale``."""
    return locale is not None and separators(locale)[1] == "."


def read_fraction(text: str) -> Fraction | None:
    """Return the value of ``3/4``, ``1 1/2`` or ``1½``, or None if ``text`` is not plainly a fraction."""
    spelled_out = _FRACTION_SIGN.sub(lambda sign: " " + normalize("NFKC", sign[1]), text).strip()
    if (match := _FRACTION.fullmatch(spelled_out)) is None:
        return None
    part = Fraction(int(match[2]), int(match[3]))
    is_in_lowest_terms = part < 1 and part.denominator == int(match[3])
    is_plain = match[1] or "⁄" in spelled_out or part.denominator in _COMMON_DENOMINATORS
    return int(match[1] or 0) + part if is_in_lowest_terms and is_plain else None


@cache
def scale_words(locale: str | None) -> dict[str, int]:
    """Return each word's power of ten, by its lower case. Where languages differ, the locale's or English decides."""
    powers: dict[str, int] = {}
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
