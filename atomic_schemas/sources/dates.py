"""The dates, times of day and lengths of time that running text states."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain

from atomic_schemas.notation.dates import WRITTEN_OFFSET, offsets_by_abbreviation, read_offset
from atomic_schemas.notation.locales import MONTH_LANGUAGES, date_order, is_latin, month_names, national_languages
from atomic_schemas.notation.numbers import read_fraction
from atomic_schemas.notation.units import duration_of
from atomic_schemas.sources.numbers import Mention, numbers_in
from atomic_schemas.sources.words import fold

type _Parts = tuple[str, int, str]
"""A year as it is written, a month, and a day as it is written."""

# A year of two digits is in this century and, from this one on, in the last as well.
_FIRST_OF_LAST_CENTURY = 30

_FIRST_NINE = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
_TWENTIES = " ".join(f"twenty-{each}" for each in _FIRST_NINE.split())
_ORDINALS = f"{_FIRST_NINE} {_TEENS} twentieth {_TWENTIES} thirtieth thirty-first".split()
_DAYS_BY_WORD = {fold(word): day for day, word in enumerate(_ORDINALS, start=1)}

_DAY = rf"\d\d?(?!\d)|(?=[efnst])(?<!ty[- ])(?:{'|'.join(_ORDINALS).replace('-', '[- ]')})"
_SUFFIX = r"(?:\s{0,2}(?:st|nd|rd|th|er)\b|\.?[º°ª])?"
_DAYS = rf"(?P<day>{_DAY}){_SUFFIX}(?:\.?\s?(?:[-–—&]|to|and|bis)\s?(?P<last>\d\d?)(?!\d){_SUFFIX})?"
_MONTH = r"(?P<month>[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff]){2,14}+)"
_GAP = r"[\s,./_»-]{0,6}+"
_OF = rf"{_GAP}(?:(?:day\s+of|day|of|del?|the)\b{_GAP}|ב)?"
_YEAR = r"['’]?(?P<year>\d{4}(?!\d)|\d\d(?![:.,]?\d))"
# Each is a lookahead, so that a false start, as in "5 of 12 March 2026", does not use up the date.
_WITH_MONTH_NAME = [
    re.compile(rf"(?i){start}(?=(?P<date>{pattern}))")
    for start, pattern in [
        (r"(?:\b|(?=\d)(?<!\d))", rf"{_DAYS}{_OF}{_MONTH}{_OF}{_YEAR}"),
        (r"\b", rf"{_MONTH}{_OF}{_DAYS}{_GAP}(?:\d\d:\d\d:\d\d (?:[A-Z]{{3,4}} )?)?{_YEAR}"),
        (r"(?=\d)(?<!\d)", rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAYS}"),
    ]
]
_IN_DIGITS = re.compile(
    r"(?=\d)(?<!\d)(?=(?P<date>(\d{4}|\d\d?) ?(?P<mark>[-–/. ]) ?(\d\d?) ?(?P=mark) ?(\d{4}|\d\d?))(?![\d:]))"
)
_COMPACT = re.compile(r"\d(?<!\d\d)\d{7}(?!\d)")
_EAST_ASIAN = re.compile(r"(\d{4})\s?[年년]\s?(\d\d?)\s?[月월]\s?(\d\d?)\s?[日일号]?")
_WITHOUT_YEAR = re.compile(
    r"(?i)(?<![\w./])(?=(?P<date>\d\d?(?P<mark>/|\.(?=\d\d?\.)|(?<=0\d)-(?=\d\d)|-(?=0\d))\d\d?(?![/-]?\d|[.,:]\d)"
    rf"|\d\d?{_SUFFIX}\.?[ -]?(?:de |of )?[^\W\d]{{3,15}}+|[^\W\d]{{3,15}}+\.? {{0,3}}\d\d?{_SUFFIX}(?![.,:]?\d)))"
    r"|(?<!\d)(?P<east_asian>\d\d?\s?[月월]\s?\d\d?\s?[日일])"
)
_UNTIL = re.compile(r"(?i)\.?\s?(?:[-–—]|to|until|through|and|bis|au|al)\s?")
_YEAR_ALONE = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
_LEAP_YEAR = 2000

_HALF_OF_DAY = r"\s?(?P<half>[ap])\.?m\b\.?"
_HALF_BEFORE = "(?:(?P<afternoon>午後|下午|晚上|오후) ?|(?P<morning>午前|上午|凌晨|오전) ?)?"
_CLOCK = re.compile(
    rf"(?i){_HALF_BEFORE}(?=\d)(?<![\d:.])(?<!\d\+)(?P<hour>\d\d?)"
    r"(?:(?: ?: ?|[.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)"
    r"|(?P<unit>\s?(?:h|Uhr|o['’]clock)\b))?"
    rf"(?:{_HALF_OF_DAY}|(?=\s?(?:[-–]|to)\s?\d\d?(?::\d\d)?\s?(?P<later_half>[ap])\.?m\b))?"
)
_EAST_ASIAN_CLOCK = re.compile(
    rf"{_HALF_BEFORE}(?<!\d)(?P<hour>\d\d?)(?P<unit>[時时시点點])(?![間间간])"
    r"(?:(?P<minute>\d\d?| \d\d?(?=[分분]))|(?P<half_past>半| ?반))?"
)
_ZONE = re.compile(rf"(?:\.\d+)? ?\(?(?P<zone>{WRITTEN_OFFSET}|[A-Z]{{1,5}}\b)")
_NAMED_TIME = re.compile(r"(?i)\b(?:noon|midday|midnight)\b")

_NEXT_WORD = re.compile(r"\)?[\s-]?([^\W\d]+)")
_JOINT = re.compile(r"\s?(?:and\s)?")


def dates_in(text: str, locale: str | None) -> Iterator[Mention[dt.date | tuple[int, int] | int]]:
    """Yield every date that ``text`` states in full, the month and day of those that lack a year, and every year."""
    order = date_order(locale) if locale else _order_shown(text)
    dates = list(_whole_dates(text, locale, order))
    by_start: dict[int, list[dt.date]] = {}
    for date, start, _ in dates:
        by_start.setdefault(start, []).append(date)
    ends, covered = {end for _, _, end in dates}, {at for _, start, end in dates for at in range(start, end)}
    starts_of_periods = set()
    for day, start, end in _days_without_year(text, locale, order):
        until = _UNTIL.match(text, end)
        if until and until.end() in by_start and end not in ends:
            # The start of a period has the year of its end, or the one before, as in "Dec 15 to Jan 14, 2026".
            for last in by_start[until.end()]:
                with suppress(ValueError):
                    yield day.replace(year=last.year - (day > last.replace(year=_LEAP_YEAR))), start, end
            starts_of_periods.add(start)
        elif start not in covered and end - 1 not in covered:
            yield (day.month, day.day), start, end
    # The 10 in "28 February - 10 March 2026" is no year.
    for date, start, end in (each for each in dates if each[1] not in starts_of_periods):
        yield from ((date, start, end), (date.year, start, end))
    yield from ((int(year[0]), *year.span()) for year in _YEAR_ALONE.finditer(text))


def _order_shown(text: str) -> str | None:
    """Return the order that most of the dates in digits have, of those that have only one reading."""
    pairs = [match.group(2, 4) for match in _IN_DIGITS.finditer(text) if match["mark"] != " " and _stands_alone(match)]
    pairs += re.findall(r"(?<![\w/.])(\d\d)/(\d\d)(?![\w/])", text) if not pairs else []
    numbers = [(int(first), int(second)) for first, second in pairs]
    votes = Counter("dmy" if a > b else "mdy" for a, b in numbers if 0 < min(a, b) <= 12 < max(a, b) <= 31)
    return None if votes["dmy"] == votes["mdy"] else votes.most_common(1)[0][0]


def _days_without_year(text: str, locale: str | None, order: str | None) -> Iterator[Mention[dt.date]]:
    """Yield each day and month as a date of one leap year."""
    for match in _WITHOUT_YEAR.finditer(text):
        written, span = match[match.lastgroup or 0], match.span(match.lastgroup or 0)
        names = [fold(word) for word in re.findall(r"[^\W\d]{3,}", written)]
        if match["east_asian"]:
            dated = f"{_LEAP_YEAR}年{written}"
        elif (match["mark"] and not read_fraction(written)) or any(_month_of(name, locale) for name in names):
            dated = f"{written}{match['mark'] or ' '}{_LEAP_YEAR}"
        else:
            continue
        yield from ((day, *span) for day, _, _ in _whole_dates(dated, locale, order) if day.year == _LEAP_YEAR)


def _whole_dates(text: str, locale: str | None, order: str | None) -> Iterator[Mention[dt.date]]:
    for pattern in _WITH_MONTH_NAME:
        for match in pattern.finditer(text):
            if month := _month_of(fold(match["month"]), locale):
                days = filter(None, match.group("day", "last"))
                yield from _mentions([(match["year"], month, day) for day in days], match.span("date"))
    for match in _IN_DIGITS.finditer(text):
        if _stands_alone(match):
            yield from _in_likely_order(match[2], match[4], match[5], order, match.span("date"))
    for match in _COMPACT.finditer(text):
        digits = match[0]
        if digits.startswith(("19", "20")):
            yield from _in_likely_order(digits[:4], digits[4:6], digits[6:], order, match.span())
        if digits.startswith(("19", "20"), 4):
            yield from _in_likely_order(digits[:2], digits[2:4], digits[4:], order, match.span())
    for match in _EAST_ASIAN.finditer(text):
        yield from _mentions([(match[1], int(match[2]), match[3])], match.span())


def times_in(text: str, _locale: str | None) -> Iterator[Mention[dt.time | tuple[dt.time, None]]]:
    """Yield every time of day that ``text`` states, and then again with its zone, or paired with None."""
    for time, start, end in _clock_times(text):
        yield time, start, end
        offsets = _offsets_after(text, start, end)
        yield from ((time.replace(tzinfo=dt.timezone(offset)), start, end) for offset in offsets)
        if not offsets:
            yield (time, None), start, end


def _clock_times(text: str) -> Iterator[Mention[dt.time]]:
    """One with seconds states its minute too."""
    for match in chain(_CLOCK.finditer(text), _EAST_ASIAN_CLOCK.finditer(text)):
        if match.lastgroup != "hour":  # With nothing after it, that is only a number.
            clock = defaultdict(str, match.groupdict(""))
            minute, seconds = 30 if clock["half_past"] else int(clock["minute"] or 0), (int(clock["second"] or 0), 0)
            with suppress(ValueError):
                yield from ((dt.time(hour, minute, each), *match.span()) for hour in _hours(clock) for each in seconds)
    for match in _NAMED_TIME.finditer(text):
        yield dt.time(0 if match[0].lower() == "midnight" else 12), *match.span()


def _offsets_after(text: str, start: int, end: int) -> set[dt.timedelta]:
    """Return the offsets that the zone after the time of day at ``start`` may have; none if it has no zone."""
    zone = match["zone"] if (match := _ZONE.match(text, end)) else ""
    # After the minutes, a minus leads to the end of a range, unless the time is written as ISO.
    if not zone or (zone.startswith("-") and not text.endswith("T", 0, start) and text.count(":", start, end) < 2):
        return set()
    offset = read_offset(zone)
    return offsets_by_abbreviation().get(zone, set()) if offset is None else {offset}


def _hours(clock: dict[str, str]) -> list[int]:
    hour = int(clock["hour"])
    half = clock["half"] or ("p" if clock["afternoon"] else "a" if clock["morning"] else "")
    if half and hour <= 12:
        return [hour % 12 + (12 if half in "pP" else 0)]
    # "At 3:30" leaves the half of the day open, and "03:30" does not.
    is_open = 0 < hour < 12 and (len(clock["hour"]) == 1 or clock["later_half"])
    return [hour, hour + 12] if is_open else [hour]


def _month_of(name: str, locale: str | None) -> int | None:
    """Return the month of a folded name. That of another country counts if it is no short word."""
    if name in _months(locale) or (len(name) <= 3 and name.isascii()):
        return _months(locale).get(name)
    return _foreign_months(in_latin=is_latin(name)).get(name)


@cache
def _months(locale: str | None) -> dict[str, int]:
    languages = ("en", "en_GB", *MONTH_LANGUAGES, *([locale] if locale else []))
    return {fold(name): month for language in languages for name, month in month_names(language).items()}


@cache
def _foreign_months(*, in_latin: bool) -> dict[str, int]:
    """Return those whose name means one month, whatever the language."""
    tables = map(month_names, national_languages(in_latin=in_latin))
    foreign = {(fold(name), month) for table in tables for name, month in table.items()}
    meanings = Counter(name for name, _ in foreign)
    return {name: month for name, month in foreign if meanings[name] == 1}


def _stands_alone(match: re.Match[str]) -> bool:
    """Say whether three numbers are a date, and not columns of a table or a part of "10.1.12.26"."""
    if max(len(match[2]), len(match[5])) == 4:
        return True
    text, (start, end), mark = match.string, match.span("date"), match["mark"]
    goes_on = re.compile(rf"\d{re.escape(mark)}\d")
    return mark != " " and not goes_on.match(text, end - 1) and not (start > 1 and goes_on.match(text, start - 2))


def _in_likely_order(
    first: str, second: str, third: str, order: str | None, span: tuple[int, int]
) -> list[Mention[dt.date]]:
    """Read three numbers in the locale's order or, if that gives no date, in the next most likely one that does."""
    readings = {
        "dmy": (third, int(second), first),
        "mdy": (third, int(first), second),
        "ymd": (first, int(second), third),
    }
    for orders in ([order or ""], ["dmy", "mdy"], ["ymd"]):
        if dates := _mentions([readings[each] for each in orders if each in readings], span):
            return dates
    return []


def _mentions(readings: list[_Parts], span: tuple[int, int]) -> list[Mention[dt.date]]:
    dates = []
    for written_year, month, day in readings:
        for year in _years(written_year):
            with suppress(ValueError):
                dates.append(dt.date(year, month, _DAYS_BY_WORD.get(fold(day)) or int(day)))
    return [(date, *span) for date in dates]


def _years(written: str) -> list[int]:
    year = int(written)
    if len(written) != 2:
        return [year] if len(written) == 4 else []
    return [2000 + year, 1900 + year] if year >= _FIRST_OF_LAST_CENTURY else [2000 + year]


def durations_in(text: str, locale: str | None) -> Iterator[Mention[dt.timedelta]]:
    """Yield every number that has a unit of time. "1 hour 30 minutes" is one length, and states neither part."""
    lengths: list[Mention[dt.timedelta]] = []
    last_unit = dt.timedelta()
    for number, start, end in sorted(numbers_in(text, locale), key=lambda mention: mention[1]):
        if (word := _NEXT_WORD.match(text, end)) and (unit := duration_of(word[1])):
            with suppress(OverflowError):
                length = unit * float(number)
                if unit < last_unit and _JOINT.fullmatch(text, lengths[-1][2], start):
                    earlier, start, _ = lengths[-1]
                    lengths[-1] = (earlier + length, start, word.end())
                else:
                    lengths.append((length, start, word.end()))
                last_unit = unit
    yield from lengths
