"""Languages and time zones."""

import functools
import re
import zoneinfo
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from atomic_schemas.display import excerpt
from atomic_schemas.fields.stated import Stated
from atomic_schemas.notation.dates import WRITTEN_OFFSET, read_offset, seasons_in
from atomic_schemas.notation.locales import current_locale, load_locale

_TAG = re.compile(r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|[0-9]{3}))?")
# A bare code such as "it" or "no" is a word, unless it has a label.
_WRITTEN_TAG = r"\b[a-z]{2,3}[-_](?:[A-Z][a-z]{3}(?:[-_][A-Z]{2})?|[A-Z]{2})\b|(?i:(?<=language: )[a-z]{2,3}(?![\w-]))"
# The standard's codes for "undetermined", "several" and "none".
_NOT_LANGUAGES = ("und", "mul", "zxx")
# The database has the first three as fixed offsets, but people write them for zones that have summer time.
_NOT_ZONES = ("EST", "MST", "HST", "Factory", "localtime")
# Without its label, an offset could be the end of a range, as in "09:00-10:00".
_OFFSET_FROM_UTC = rf"(?:(?=UTC|GMT|\+\d\d:)|(?<=:\d\d:\d\d))(?:{WRITTEN_OFFSET})"


@functools.cache
def _languages_by_name() -> dict[str, str]:
    """Return each language's shortest tag by its English names and by its codes."""
    import pycountry

    names = {tag.replace("_", "-"): name for tag, name in load_locale("en").languages.items()}
    tags = {name.casefold(): tag for tag, name in names.items()} | {tag.casefold(): tag for tag in names}
    for language in pycountry.languages:
        if tag := getattr(language, "alpha_2", None):
            spellings = (tag, language.alpha_3, language.name, getattr(language, "bibliographic", tag))
            tags |= {spelling.casefold(): tag for spelling in spellings}
    return {spelling: tag for spelling, tag in tags.items() if tag not in _NOT_LANGUAGES}


def _to_language_code(text: str) -> str:
    key = " ".join(text.casefold().replace("_", "-").split())
    tags, english = _languages_by_name(), load_locale("en")
    if tag := tags.get(key):
        return tag
    if (parts := _TAG.fullmatch(key)) and parts["language"] in tags:
        script, region = (parts["script"] or "").title(), (parts["region"] or "").upper()
        if (not script or script in english.scripts) and (not region or region in english.territories):
            return "-".join(filter(None, (tags[parts["language"]], script, region)))
    raise ValueError(f"{excerpt(text)} is not a known language; write its ISO 639 code, such as en, or pt-BR")


def _language_names(tag: str) -> Iterator[str]:
    """Yield a language's names in English, in itself, and in the language of the locale in use."""
    from babel import localedata

    for language in ("en", tag.partition("-")[0], current_locale() or "en"):
        if localedata.exists(language.replace("-", "_")):
            yield load_locale(language).languages.get(tag.replace("-", "_"), "")


LanguageCode = Annotated[
    str,
    Field(description="ISO 639 language code, such as en, with a region only if it matters, as in pt-BR"),
    AfterValidator(_to_language_code),
    Stated(spellings=_language_names, pattern=_WRITTEN_TAG, key=_to_language_code),
]
"""A BCP 47 tag: a language, then any script and region. English names and three-letter codes are converted."""


@functools.cache
def _zones_by_key() -> dict[str, str]:
    return {name.casefold(): name for name in zoneinfo.available_timezones().difference(_NOT_ZONES)}


def _fixed_offset(text: str) -> object:
    """Return the offset that ``text`` spells, or that the zone of that name keeps all year; else the name."""
    if (offset := read_offset(text)) is not None:
        return offset
    winter, summer = (moment.utcoffset() for moment in seasons_in(_to_time_zone(text)))
    return winter if winter == summer else text


def _to_time_zone(text: str) -> str:
    if name := _zones_by_key().get("_".join(text.casefold().split())):
        return name
    if (offset := read_offset(text.strip().upper())) is not None:
        # Only whole hours have zones that name no place.
        zones = [zone for zone in sorted(_zones_by_key().values()) if _fixed_offset(zone) == offset]
        if zones:
            return min(zones, key=lambda zone: not zone.startswith("Etc/"))
    raise ValueError(f"{excerpt(text)} is not a time zone's IANA name; write one such as America/New_York or UTC")


def _zone_names(name: str) -> Iterator[str]:
    """Yield a zone's name, its city, and what its time is called, in full and abbreviated."""
    from babel.dates import get_timezone_name

    if name.startswith(("Etc/GMT+", "Etc/GMT-")):
        return  # The sign in these names is the opposite of the one that people write.
    zone, moments = zoneinfo.ZoneInfo(name), seasons_in(name)
    yield from (name.replace("_", " "), name, name.rpartition("/")[2].replace("_", " "))
    # Where a zone has no abbreviation, the database gives an offset such as "+04".
    yield from filter(str.isalpha, (moment.tzname() or "" for moment in moments))
    for language in ("en", current_locale() or "en"):
        yield get_timezone_name(zone, locale=load_locale(language))
        yield from (get_timezone_name(moment, locale=load_locale(language)) for moment in moments)


TimeZoneName = Annotated[
    str,
    Field(description="IANA time zone name, such as Europe/Paris"),
    AfterValidator(_to_time_zone),
    Stated(spellings=_zone_names, not_within=lambda _: WRITTEN_OFFSET, pattern=_OFFSET_FROM_UTC, key=_fixed_offset),
]
"""A name that ``zoneinfo.ZoneInfo`` takes. An offset becomes a zone that keeps it all year; ``PST`` is refused."""
