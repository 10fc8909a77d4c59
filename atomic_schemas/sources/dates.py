"""The dates, times of day and lengths of time that running text states."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from atomic_schemas.notation.locales import MONTH_LANGUAGES, date_order, month_names
from atomic_schemas.notation.units import duration_of
from atomic_schemas.sources.numbers import Mention, numbers_in
from atomic_schemas.sources.words import fold

type _Parts = tuple[str, int, str]
"""A year as it is written, a month, and a day as it is written."""

# A year of two digits is in this century and, from this one on, in the last as well.
_FIRST_OF_LAST_CENTURY = 30

_FIRST_NINE = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_ORDINALS = [
    *_FIRST_NINE,
    *("tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth"),
    *(
        "eighteenth",
        "nineteenth",
        "twentieth",
        *(f"twenty-{each}" for each in _FIRST_NINE),
        "thirtieth",
        "thirty-first",
    ),
]
_DAYS_BY_WORD = {fold(word): day for day, word in enumerate(_ORDINALS, start=1)}

_DAY = rf"\d\d?(?!\d)|(?=[efnst])(?<!ty[- ])(?:{'|'.join(_ORDINALS).replace('-', '[- ]')})"
_SUFFIX = r"(?:\s{0,2}(?:st|nd|rd|th|er)\b|\.?[º°ª])?"
_DAYS = rf"(?P<day>{_DAY}){_SUFFIX}(?:\.?\s?(?:[-–—&]|to|and|bis)\s?(?P<last>\d\d?)(?!\d){_SUFFIX})?"
_MONTH = r"(?P<month>[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff]){2,14}+)"
_GAP = r"[\s,./_»-]{0,6}+"
_OF = rf"{_GAP}(?:(?:day\s+of|day|of|del?|the)\b{_GAP})?"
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
_START_OF_PERIOD = re.compile(
    r"(?i)(?<![\w./-])(?P<start>\d\d?(?P<mark>/|\.(?=\d\d?\.))\d\d?"
    rf"|\d\d?{_SUFFIX}\.? (?:de |of )?[^\W\d]+|[^\W\d]+\.? \d\d?{_SUFFIX})"
    r"\.?\s?(?:[-–—]|to|until|through|and|bis|au|al)\s?\Z"
)
_LONGEST_START = len("28th September through ") + 1

_HALF_OF_DAY = r"\s?(?P<half>[ap])\.?m\b\.?"
_CLOCK = re.compile(
    r"(?i)(?=\d)(?<![\d:.])(?<!\d\+)(?P<hour>\d\d?)"
    r"(?:(?: ?: ?|[.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)"
    r"|(?P<unit>\s?(?:h|Uhr|o['’]clock)\b))?"
    rf"(?:{_HALF_OF_DAY}|(?=\s?(?:[-–]|to)\s?\d\d?(?::\d\d)?\s?(?P<later_half>[ap])\.?m\b))?"
)
_EAST_ASIAN_CLOCK = re.compile(
    r"(?P<afternoon>(?:午後|下午|晚上|오후) ?)?(?<!\d)(?P<hour>\d\d?)[時时시点點](?![間间간])"
    r"(?:(?P<minute>\d\d?| \d\d?(?=[分분]))|(?P<half_past>半| ?반))?"
)
_NAMED_TIME = re.compile(r"(?i)\b(?:noon|midday|midnight)\b")

_NEXT_WORD = re.compile(r"\)?[\s-]?([^\W\d]+)")
_JOINT = re.compile(r"\s?(?:and\s)?")


def dates_in(text: str, locale: str | None) -> Iterator[Mention[dt.date]]:
    """Yield every date that ``text`` can be read to state in full. Only a locale settles the order of the digits."""
    dates = list(_whole_dates(text, locale))
    ends = {end for _, _, end in dates}
    starts_of_periods = set()
    for last, position, _ in dates:
        period = _START_OF_PERIOD.search(text, max(position - _LONGEST_START, 0), position)
        if period and period.end("start") not in ends:
            for first in _first_days(period, last, locale):
                starts_of_periods.add(period.start())
                yield first, *period.span("start")
    # The 10 in "28 February - 10 March 2026" is no year.
    yield from (mention for mention in dates if mention[1] not in starts_of_periods)


def _first_days(period: re.Match[str], last: dt.date, locale: str | None) -> Iterator[dt.date]:
    """Give the start of a period the year of its end, or the year before, as in "Dec 15 to Jan 14, 2026"."""
    for year in (last.year, last.year - 1):
        dates = _whole_dates(f"{period['start']}{period['mark'] or ' '}{year}", locale)
        yield from (first for first, _, _ in dates if 0 <= (last - first).days < 365)


def _whole_dates(text: str, locale: str | None) -> Iterator[Mention[dt.date]]:
    order = date_order(locale) if locale else None
    for pattern in _WITH_MONTH_NAME:
        for match in pattern.finditer(text):
            if month := _months(locale).get(fold(match["month"])):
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


def times_in(text: str, _locale: str | None) -> Iterator[Mention[dt.time]]:
    """Yield every time of day that ``text`` states. One with seconds states its minute too."""
    for match in _CLOCK.finditer(text):
        if any(match.group("minute", "unit", "half", "later_half")):
            hours = _hours(match["hour"], match["half"], may_be_later=bool(match["later_half"]))
            yield from _times(hours, int(match["minute"] or 0), int(match["second"] or 0), match.span())
    for match in _EAST_ASIAN_CLOCK.finditer(text):
        hours = _hours(match["hour"], "p" if match["afternoon"] else None)
        yield from _times(hours, 30 if match["half_past"] else int(match["minute"] or 0), 0, match.span())
    for match in _NAMED_TIME.finditer(text):
        yield dt.time(0 if match[0].lower() == "midnight" else 12), *match.span()


def _times(hours: list[int], minute: int, second: int, span: tuple[int, int]) -> Iterator[Mention[dt.time]]:
    with suppress(ValueError):
        yield from ((dt.time(hour, minute, each), *span) for hour in hours for each in (second, 0))


def _hours(written: str, half: str | None, *, may_be_later: bool = False) -> list[int]:
    hour = int(written)
    if half and hour <= 12:
        return [hour % 12 + (12 if half in "pP" else 0)]
    # "At 3:30" leaves the half of the day open, and "03:30" does not.
    is_open = 0 < hour < 12 and (len(written) == 1 or may_be_later)
    return [hour, hour + 12] if is_open else [hour]


@cache
def _months(locale: str | None) -> dict[str, int]:
    languages = ("en", "en_GB", *MONTH_LANGUAGES, *([locale] if locale else []))
    return {fold(name): month for language in languages for name, month in month_names(language).items()}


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
