"""The date, time or zone that a text plainly says. No part is invented, and only a locale settles the order."""

import datetime as dt
import re
import zoneinfo
from functools import cache

from atomic_schemas.notation.locales import MONTH_LANGUAGES, date_order, load_locale, month_names, numbers_by_name

_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?:[Zz]|[+-][0-9]{2}:?[0-9]{2})?"
# 09:00-10:00 is ISO for nine o'clock in Hawaii, but a model means a range.
_TIME_RANGE = r"(?<![\dT:])\d\d?:\d\d\s?-\s?\d"
ISO_SPELLINGS = {
    "date": re.compile(_DATE),
    "time": re.compile(f"(?!{_TIME_RANGE}){_TIME}"),
    "date-time": re.compile(f"{_DATE}[Tt ](?!{_TIME_RANGE}){_TIME}"),
}
"""By JSON Schema format, what goes to Pydantic as it is, because Pydantic reads it as it is meant."""

_MAX_LENGTH = 80
_LARGEST_OFFSET = 15 * 3600
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\s?[-/.年년]\s?(\d{1,2})\s?[-/.月월]\s?(\d{1,2})(?!\d)[日일]?")
_COMPACT = re.compile(r"\A((?:19|20)\d\d)(\d\d)(\d\d)(?=\Z|T)")
TIMESTAMP = re.compile(r"-?(?:[1-9][0-9]{8,9}|(?!(?:19|20)[0-9]{10}\b)[1-9][0-9]{11,12})(?:\.[0-9]+)?")
"""Seconds or milliseconds from 1973 to 2286. Pydantic would also read 2024 and 202503041030 as timestamps."""
_CLOCK = re.compile(r"(?i)(?<![\d:+-])\d\d?(?:(?::\d\d){1,2}(?:\s?[ap]\.?m\b)?|\s?[ap]\.?m\b)|\dT\d{4}")
_ZONE_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT)\s?(?=[+-]\d)")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ORDINAL = re.compile(r"(?<=\d)(?:er|\.?[º°ª])(?= )")
_NAMED_MONTH = re.compile(r"\d(?:\.|er)? (?:de )?([^\W\d]{3,}+)\.? (?:de )?\d{4}")
_DAY_FIRST = {"dmy": (True, True), "mdy": (False, False)}
_WEEKDAY = re.compile(rf"(?i)\b({'|'.join(_WEEKDAYS)})")
# A part that differs under these two defaults was not in the text.
_DEFAULTS = (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 2))

WRITTEN_OFFSET = r"(?:UTC|GMT) ?[+−-]\d\d?(?::?\d\d)?(?!\d)|[+−-]\d\d:?\d\d(?!\d)"
_WINTER_AND_SUMMER = (dt.datetime(2025, 1, 15), dt.datetime(2025, 7, 15))


def read_date_or_time(text: str, format_name: str, locale: str | None = None) -> str | None:
    """Return ``text`` in the ISO spelling of a JSON Schema format, or None if it does not have one meaning."""
    if len(text) > _MAX_LENGTH or re.search(_TIME_RANGE, text) or len(_CLOCK.findall(text)) > 1:
        return None
    text = _in_english(text, locale) if locale and not _YEAR_FIRST.match(text) else text
    moments = _under_each_default(text, date_order(locale) if locale else "")
    if not moments:
        languages = () if locale else _languages_of_month(text)
        readings = {read_date_or_time(text, format_name, language) for language in languages} - {None}
        return readings.pop() if len(readings) == 1 else None
    moment, has_clock = moments[0], _CLOCK.search(text) is not None
    is_midnight = moment.time() == dt.time()
    if not (has_clock or is_midnight):
        return None
    if format_name == "time":
        names_no_day = all(each.date() in (day.date() for day in _DEFAULTS) for each in moments)
        return moment.timetz().isoformat() if has_clock and names_no_day and not _WEEKDAY.search(text) else None
    if len(set(moments)) > 1 or not _is_consistent(text, moment):
        return None
    if format_name == "date":
        return moment.date().isoformat() if is_midnight else None
    return moment.isoformat()


def is_day_order_in_doubt(text: str, format_name: str) -> bool:
    """Say whether ``text`` is one date with the day first, and another with the month first."""
    readings = {read_date_or_time(text, format_name, locale) for locale in ("en_GB", "en_US")}
    return len(readings - {None}) > 1


def may_be_a_range(text: str) -> bool:
    """Say whether ``text`` holds a span such as ``09:00-10:00``. After a date, an earlier end is a UTC offset."""
    span = re.search(r"(?<![\dT:])(\d\d:\d\d)-(\d\d:?\d\d)", text)
    return span is not None and (span.start() == 0 or span[1] < span[2])


def _languages_of_month(text: str) -> list[str]:
    """Return the languages that have the month which ``text`` names between its day and its year."""
    named = _NAMED_MONTH.search(text)
    return [each for each in MONTH_LANGUAGES if named[1].casefold() in month_names(each)] if named else []


def _in_english(text: str, locale: str) -> str:
    pattern, english = _vocabulary(locale)
    return pattern.sub(lambda word: f" {english.get(word[1].casefold(), word[1])} ", _ORDINAL.sub("", text)).strip()


@cache
def _vocabulary(locale: str) -> tuple[re.Pattern[str], dict[str, str]]:
    """Return the English for each word of a locale's dates. A word that only joins the parts has none."""
    facts = load_locale(locale)
    formats = " ".join([facts.date_formats["full"].pattern, str(facts.datetime_formats["long"])])
    english = {
        **{word.casefold().strip(" ."): "" for word in re.findall(r"'([^']+)'", formats)},
        **{name: _WEEKDAYS[number] for name, number in numbers_by_name(facts.days).items()},
        **{name: _MONTHS[number - 1] for name, number in month_names(locale).items()},
    }
    words = sorted((word for word in english if word[:1].isalpha()), key=len, reverse=True)
    return re.compile(rf"(?i)(?<![^\W\d])({'|'.join(map(re.escape, words))})(?![^\W\d])\.?"), english


def _under_each_default(text: str, order: str) -> list[dt.datetime]:
    from dateutil import parser, tz  # Few replies get this far.

    def zone(name: str | None, offset: int | None) -> dt.tzinfo | None:
        if name and offset is None:
            raise ValueError(f"{name} names several time zones")
        if offset and abs(offset) >= _LARGEST_OFFSET:
            raise ValueError("no time zone is so far off")
        return None if offset is None else tz.tzoffset(None, offset)

    text, year_first = _YEAR_FIRST.subn(r"\1-\2-\3", _COMPACT.sub(r"\1-\2-\3", text))
    # dateutil reads UTC+3 as POSIX does: three hours behind.
    text = _ZONE_BEFORE_OFFSET.sub("", text)
    day_orders = (False, False) if year_first else _DAY_FIRST.get(order, (False, True))
    try:
        return [
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone)
            for default, day_first in zip(_DEFAULTS, day_orders, strict=True)
        ]
    except (ValueError, ArithmeticError):
        return []


def _is_consistent(text: str, moment: dt.datetime) -> bool:
    weekday = _WEEKDAY.search(text)
    has_full_year = f"{moment.year:04}" in text
    # With a weekday and no day, dateutil picks the first such day; with "3-5 March" it takes an offset or a year.
    has_day = re.search(rf"(?<![\d:])0?{moment.day}(?![\d:])", text) or _COMPACT.match(text)
    return has_full_year and bool(has_day) and (weekday is None or weekday[1].lower() == _WEEKDAYS[moment.weekday()])


def read_offset(text: str) -> dt.timedelta | None:
    """Return the offset that ``UTC+2`` or ``-05:30`` spells."""
    if not re.fullmatch(WRITTEN_OFFSET, text):
        return None
    digits = re.sub(r"\D", "", text)
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    offset = dt.timedelta(hours=hours, minutes=minutes) * (1 if "+" in text else -1)
    return offset if hours < 15 and minutes < 60 else None


def seasons_in(zone: str) -> list[dt.datetime]:
    """Return a moment of winter and one of summer in the zone of that name."""
    return [moment.replace(tzinfo=zoneinfo.ZoneInfo(zone)) for moment in _WINTER_AND_SUMMER]


@cache
def offsets_by_abbreviation() -> dict[str, set[dt.timedelta]]:
    """Return the offsets that each abbreviation may stand for. ``ET`` stands for those of ``EST`` and ``EDT``."""
    offsets: dict[str, set[dt.timedelta]] = {"Z": {dt.timedelta()}}
    for moment in (each for zone in zoneinfo.available_timezones() for each in seasons_in(zone)):
        name = moment.tzname() or ""
        for spelling in (name, re.sub(r"^([ECMP])[SD]T$", r"\1T", name)):
            offsets.setdefault(spelling, set()).add(moment.utcoffset() or dt.timedelta())
    return offsets
