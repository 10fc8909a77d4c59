"""The numbers that running text states. ``notation`` reads each spelling; this module finds where one ends."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, lru_cache

from atomic_schemas.notation.amounts import may_be_thousands
from atomic_schemas.notation.currencies import currencies_of
from atomic_schemas.notation.locales import is_distinctive, is_latin, separators
from atomic_schemas.notation.numbers import (
    EAST_ASIAN_SCALES,
    SCALES_IN_WORDS,
    foreign_scale_words,
    number_readings,
    read_fraction,
    scale_words,
)

type Mention[T] = tuple[T, int, int]
"""A value, and where the passage that states it starts and ends."""

_POWERS_OF_TEN = SCALES_IN_WORDS | EAST_ASIAN_SCALES
_PERCENT = dict.fromkeys(("%", "％", "percent", "per cent"), -2)
_NUMERAL = re.compile(r"\d+(?:[.,'’，．\u066b\u066c]\d+|[\u00a0\u2009\u202f]\d{3}(?!\d))*")
_SPACED_NUMERAL = re.compile(r"\d(?<![\d.,:/]\d)\d{0,2}(?: \d{3}(?!\d))+(?:[.,]\d+)?")
# In "1億2000万", each group of digits has a smaller scale than the last.
_GROUP, _MYRIADS = r"(?:\d,\d{3}|\d{1,4})(?![.,]?\d)", f"[{''.join(EAST_ASIAN_SCALES)}]{{1,2}}"
_IN_MYRIADS = re.compile(rf"(?=\d)(?<![\d.,])(?:{_GROUP}{_MYRIADS}(?:(?<=[만억]) )?){{1,4}}{_GROUP}(?:{_MYRIADS})?")
# A scale that is written in full belongs to its number across markup and spacing, as in "**7** million".
_TO_SCALE = r"(?:[\s-]?|[+*_]{0,3}\s{0,2}(?=[^\W\d_]{4}))"
_AFTER_NUMBER = re.compile(rf"[\d¼-¾⅐-⅞]{_TO_SCALE}((?=[^\W\d_])[^\s\d]+(?: [^\W\d]{{4,}})?)")
_FRACTION = re.compile(r"(?<![\d/.,])(?:(?:\d{1,9} )?\d\d?[/⁄]\d\d?(?![\d/])|(?:\d{1,9} ?)?[¼-¾⅐-⅞])")
_FRACTION_SIGN = re.compile(r" ?[¼-¾⅐-⅞]")
_EXPONENT = re.compile(r"[eE][+-]?\d{1,3}(?!\w)")
_SIGN_BEFORE = re.compile(r"([^\s\d.,;:(-]+)\.? *-?\Z")
_SIGN_AFTER = re.compile(r"\.?[^\S\n]?([$€£¥円元원]|[^\s\d.,;:()/]{1,9})")
# "3.1" at the start of a line numbers a section, and "15.01." is a day.
_NO_QUANTITY = re.compile(r"(?<![^\n])\d\d?\.\d\d?\.? [^\W\d]|[0-3]\d\.(?:0[1-9]|1[0-2])\.")
_RANGE_END = re.compile(
    r"(?i)(?: ?[-–—~〜] ?| to | (?P<and>and) )(?P<currency>[^\s\d.,-]{1,3} ?)?(?P<numeral>\d+(?:[.,]\d+)*)"
)
_BETWEEN = re.compile(r"(?i)\bbetween [^\d]{0,4}\Z")
_BETWEEN_LENGTH = len("between USD ")
_PLAIN_SEPARATORS = str.maketrans("，．\u066c\u066b\u2009", ",.,. ")

# What comes before a number is matched on the text reversed, so that the match starts at the number.
_LEAD = re.compile(r"(?P<inner>[-−–])?(?: ?(?P<currency>[^\s\d().,:;=|−–-]{1,3}))?(?P<outer>[-−–(])?")
_LEAD_LENGTH = 8
_CLOSING_BRACKET = re.compile(r" ?[^\s\d()]{0,3}\)")
_WORD_AFTER_BRACKET = re.compile(r"\) [^\W\d]")
_TRAILING_MINUS = re.compile(r"[-−](?!\S)| ?CR\b")

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL_WORDS = {word: number for number, word in enumerate(_UNITS.split())}
_SMALL_WORDS |= {word: 10 * number for number, word in enumerate(_TENS.split(), start=2)}
_BELOW_HUNDRED = rf"(?:(?:{_TENS})(?:[-\s](?:{'|'.join(_UNITS.split()[1:10])})\b)?|{_UNITS})\b".replace(" ", "|")
_SCALED = rf"(?:\s(?:{'|'.join(SCALES_IN_WORDS)})\b)+"
_IN_WORDS = re.compile(
    rf"(?i)\b(?=[aefnostz])(?:{_BELOW_HUNDRED}|a(?={_SCALED}))(?:{_SCALED}(?:(?:\sand)?\s{_BELOW_HUNDRED})?){{0,8}}"
)
_NUMBER_IN_WORDS = re.compile(rf"(?i)\b{_BELOW_HUNDRED}\s?\(\Z")
# No quantity is longer, and Decimal would take its time over a page of digits.
_LONGEST_NUMERAL = 100


def numbers_in(text: str, locale: str | None) -> Iterator[Mention[Decimal]]:
    """Yield every number that ``text`` states. A spelling gives two readings only if nothing shows which is meant."""
    words = filter(is_distinctive, _AFTER_NUMBER.findall(text))
    pattern, powers = _scales(locale, frozenset(map(is_latin, words)))
    notation = _notation_of(text, locale)
    for number, start, end in _unsigned_numbers(text, notation):
        scale = pattern.match(text, end) or _scale_of_range(number, text, start, end, notation, pattern)
        power = powers.get(" ".join(scale[1].lower().split()), 0) if scale else 0
        for sign in _signs(text, start, end):
            signed = number.copy_negate() if sign < 0 else number
            if scale:
                yield signed.scaleb(power), start, scale.end()
            if not (scale and power > 0 and _is_surely_a_scale(scale, power, start)):
                yield signed, start, end


def scale_named(names: Iterable[object]) -> int:
    """Return the power of ten that a field's name counts in: 6 for ``revenue_millions``."""
    words = [word.lower() for name in names for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))]
    # Where no currency is named, "m" and "mm" are lengths.
    scales = [word for word in words if word not in ("m", "mm", "b", "t") or any(map(currencies_of, words))]
    return max((scale_words(None).get(word, 0) for word in scales), default=0)


@cache
def _scales(locale: str | None, scripts: frozenset[bool]) -> tuple[re.Pattern[str], dict[str, int]]:
    powers = {word: power for each in scripts for word, power in foreign_scale_words(in_latin=each).items()}
    powers |= scale_words(locale) | _PERCENT
    words = (r"\s".join(map(re.escape, word.split())) for word in sorted(powers, key=len, reverse=True))
    return re.compile(rf"(?i){_TO_SCALE}(?=[^\W\d]|[%％])({'|'.join(words)})(?![a-zà-öø-ɏά-ԯא-ۓ²³])"), powers


def _is_surely_a_scale(scale: re.Match[str], power: int, start: int) -> bool:
    """Say whether the bare digits are no reading. "5m" may be a length, unlike "$5m" and "5 M€"."""
    word, is_apart = scale[1], scale[0] != scale[1]
    if "\n" in scale[0] and word.istitle():
        return False  # It may open the next line.
    if len(word) == 1 and is_apart:
        # On a receipt, the letter in "$3.50 T" is a class of tax.
        return bool(currencies_of(scale.string[scale.end() : scale.end() + 1]))
    # "2 Bio Äpfel" are no trillions.
    is_short = word.isascii() and len(word) <= (3 if power >= SCALES_IN_WORDS["trillion"] else 2)
    return not is_short or bool(_currencies_beside(scale.string, start, scale.end()))


def _currencies_beside(text: str, start: int, end: int) -> frozenset[str]:
    before, after = _SIGN_BEFORE.search(text, max(start - _LEAD_LENGTH, 0), start), _SIGN_AFTER.match(text, end)
    return currencies_of(before[1] if before else "") or currencies_of(after[1] if after else "")


def _notation_of(text: str, locale: str | None) -> str | None:
    """Return a locale that has the decimal mark of most of the figures in ``text``, unless one is given."""
    if locale is not None:
        return locale
    votes: Counter[str] = Counter()
    for match in _NUMERAL.finditer(text):
        numeral = match[0]
        if numeral.isdecimal() or _is_among_cells(text, *match.span()) or _NO_QUANTITY.match(text, match.start()):
            continue
        readings, marks = _readings(numeral, None), re.findall("[.,]", numeral)
        if marks and len(readings) == 1:
            has_decimals = readings[0].as_tuple().exponent != 0
            votes["en" if (marks[-1] == ".") == has_decimals else "de"] += 2 * len(marks)
        elif marks and readings and (currencies := _currencies_beside(text, *match.span())):
            # Money seldom has a third decimal, but fuel's price does: so this counts less, and "$3.459" not at all.
            is_in_doubt = marks == ["."] and "USD" in currencies
            if not is_in_doubt and may_be_thousands(readings[0], min(currencies)):
                votes["en" if marks == [","] else "de"] += 1
    return None if votes["en"] == votes["de"] else votes.most_common(1)[0][0]


def _scale_of_range(
    low: Decimal, text: str, start: int, end: int, locale: str | None, scale: re.Pattern[str]
) -> re.Match[str] | None:
    """Return the scale that the start of a range shares with its end, as in "£55-70k" but not in "£900-2k"."""
    high = _RANGE_END.match(text, end)
    if high is None:
        return None
    # "$2 - $5 million" is a range, and "Item 2 - $5 million" is not.
    if high["currency"] and not text.endswith(high["currency"], 0, start):
        return None
    if high["and"] and not _BETWEEN.search(text, max(start - _BETWEEN_LENGTH, 0), start):
        return None
    rises = any(low < number for number in _readings(high["numeral"], locale))
    return scale.match(text, high.end()) if rises else None


def _unsigned_numbers(text: str, locale: str | None) -> Iterator[Mention[Decimal]]:
    grouped: set[int] = set()
    for match in _IN_MYRIADS.finditer(text):
        yield Decimal(_read_words(match[0].replace(",", ""))), *match.span()
        grouped.update(range(*match.span()))
    for match in _SPACED_NUMERAL.finditer(text):
        yield from ((number, *match.span()) for number in _readings(match[0], locale))
        if _is_one_number(match, locale):
            grouped.update(range(*match.span()))
    for match in _NUMERAL.finditer(text):
        if match.start() not in grouped and not _FRACTION_SIGN.match(text, match.end()):
            yield from _read_numeral(match, locale)
    for match in _FRACTION.finditer(text):
        if fraction := read_fraction(match[0]):
            yield Decimal(fraction.numerator) / fraction.denominator, *match.span()
    for match in _IN_WORDS.finditer(text):
        yield Decimal(_read_words(match[0])), *match.span()


def _is_one_number(match: re.Match[str], locale: str | None) -> bool:
    """Say whether the spaces only group thousands. In a table, "2 150.00" is as likely a quantity and a price."""
    sign_before = match.string[max(match.start() - 2, 0) : match.start()].strip()[-1:]
    groups_by_spaces = locale is not None and separators(locale)[1].isspace()
    return groups_by_spaces or " 0" in match[0] or bool(currencies_of(sign_before))


def _read_numeral(match: re.Match[str], locale: str | None) -> Iterator[Mention[Decimal]]:
    text, (start, end) = match.string, match.span()
    # ".5" is a half, but "No.5" and "...5" are five.
    if text[start - 1 : start] == "." and text[max(start - 2, 0) : start - 1] in ("", *" \t\n$€£(-"):
        start -= 1
    readings = _readings(text[start:end], locale)
    if exponent := _EXPONENT.match(text, end):
        yield from ((Decimal(f"{number:f}{exponent[0]}"), start, exponent.end()) for number in readings)
        return
    yield from ((number, start, end) for number in readings)
    if "," in match[0] and (not readings or _is_among_cells(text, start, end)):
        for part in re.compile("[^,]+").finditer(text, start, end):
            yield from ((number, *part.span()) for number in _readings(part[0], locale))


def _is_among_cells(text: str, start: int, end: int) -> bool:
    """Say whether commas part the values here, as in the row "Bolt,2,15"."""
    return text[start - 1 : start] == "," or (text[end : end + 1] == "," and bool(text[end + 1 : end + 2].strip()))


@lru_cache(maxsize=4096)
def _readings(numeral: str, locale: str | None) -> tuple[Decimal, ...]:
    if len(numeral) > _LONGEST_NUMERAL:
        return ()
    if not numeral.isascii():
        numeral = re.sub(r"\d", lambda digit: str(int(digit[0])), numeral).translate(_PLAIN_SEPARATORS)
    return number_readings(numeral, locale)


def _signs(text: str, start: int, end: int) -> tuple[int, ...]:
    """Return the signs that a number can have. Brackets and a minus behind it are negative only in accounts."""
    before = text[max(start - _LEAD_LENGTH, 0) : start][::-1]
    lead = _LEAD.match(before)
    assert lead is not None  # Every part of the pattern is optional.
    has_currency = bool(lead["currency"] and currencies_of(lead["currency"][::-1]))
    mark = "outer" if not lead["inner"] and (has_currency or not lead["currency"]) else "inner"
    if lead[mark] == "(":
        # In "two (2) years" and "(3) The buyer", the brackets hold a count.
        is_in_prose = _WORD_AFTER_BRACKET.match(text, end) or _NUMBER_IN_WORDS.search(text, max(start - 12, 0), start)
        is_count = is_in_prose and text[start:end].isdecimal() and not has_currency
        return (1, -1) if _CLOSING_BRACKET.match(text, end) and not is_count else (1,)
    if not lead[mark]:
        return (1, -1) if _TRAILING_MINUS.match(text, end) else (1,)
    beyond = before[lead.end(mark) :]
    if has_currency and mark == "inner" and not lead["currency"].isalpha():
        return (-1,)
    if beyond[:1].isalnum() or beyond[:1] in ("-", "%"):
        # A hyphen, as in "10-20" and "A-4", unless it follows a currency's code.
        return (1, -1) if has_currency and mark == "inner" else (1,)
    may_be_range = beyond.lstrip(" ")[:1].isdecimal() or lead[mark] == "–"
    return (1, -1) if may_be_range else (-1,)


def _read_words(words: str) -> int:
    parts = [0]
    for word in re.findall(r"[a-z]+|\d+|\w", words.casefold()):
        if word not in _POWERS_OF_TEN:
            parts[-1] += int(word) if word.isdecimal() else _SMALL_WORDS.get(word, 0)
            continue
        # A scale multiplies all that is smaller before it: "two hundred and five thousand".
        scale, smaller = 10 ** _POWERS_OF_TEN[word], 0
        while parts and parts[-1] < scale:
            smaller += parts.pop()
        parts += [(smaller or 1) * scale, 0]
    return sum(parts)
