"""Time zones as offsets from UTC, and as the abbreviations that stand for those."""

import datetime as dt
import re
import zoneinfo
from functools import cache

WRITTEN_OFFSET = r"(?:UTC|GMT) ?[+−-]\d\d?(?::?\d\d)?(?!\d)|[+−-]\d\d:?\d\d(?!\d)"
_WINTER_AND_SUMMER = (dt.datetime(2025, 1, 15), dt.datetime(2025, 7, 15))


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
