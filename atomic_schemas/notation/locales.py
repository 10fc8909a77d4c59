"""The locale in use, and what a locale says about writing. Babel has the facts, and is loaded on first use."""

import re
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from atomic_schemas.context_vars import setting

if TYPE_CHECKING:
    from babel import Locale

MONTH_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt", "ru", "sv")
"""Beside English, those whose months are known without a locale. No name means different months in two of them."""

_LATIN = re.compile("[a-zA-Z\u00c0-\u02ff\u1e00-\u1eff]")
_locale: ContextVar[str | None] = ContextVar("locale", default=None)
using_locale = partial(setting, _locale)


def current_locale() -> str | None:
    """Return the locale of the running parse, if it has one."""
    return _locale.get()


@cache
def load_locale(locale: str) -> "Locale":
    """Return Babel's locale for ``de_DE`` or ``de-DE``. Raises ``ValueError`` if there is none."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(str(locale).replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise ValueError(f"locale must name a known locale, such as 'de_DE', not {locale!r}") from None


def is_distinctive(word: str) -> bool:
    """In a text of an unknown language, a short word is more likely something else: "min" is 1,000 in Azerbaijan."""
    return len(word) > (3 if word.isascii() else 1)


def is_latin(word: str) -> bool:
    """Say whether a word starts with a letter of the Latin script."""
    return _LATIN.match(word) is not None


@cache
def national_languages(*, in_latin: bool) -> list[str]:
    """Return the official languages that much of some country speaks: those in the Latin script, or the others.

    Loading either half takes a tenth of a second and 30 MB, so it is left until a word calls for it.
    """
    from babel import localedata
    from babel.core import get_global

    spoken = (each for country in get_global("territory_languages").values() for each in country.items())
    national = {name for name, use in spoken if use["official_status"] and use["population_percent"] > 30}
    scripts = get_global("likely_subtags")
    return [
        name for name in sorted(filter(localedata.exists, national)) if ("Latn" in scripts.get(name, name)) == in_latin
    ]


@cache
def separators(locale: str) -> tuple[str, str]:
    """Return the signs that ``locale`` writes before decimals and between thousands."""
    symbols = load_locale(locale).number_symbols["latn"]
    return symbols["decimal"], symbols["group"]


@cache
def date_order(locale: str) -> str:
    """Return the order in which ``locale`` writes a date in digits, such as ``"dmy"``."""
    pattern = load_locale(locale).date_formats["short"].pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))


@cache
def month_names(locale: str) -> dict[str, int]:
    """Return each month's number by its names."""
    return numbers_by_name(load_locale(locale).months)


def numbers_by_name(names: Mapping[str, Any]) -> dict[str, int]:
    """Turn Babel's months or weekdays round. The names are full and abbreviated, case-folded and without a stop."""
    return {
        name.casefold().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in names[context][width].items()
    }


@cache
def local_currencies(locale: str) -> frozenset[str]:
    """Return the codes of the money that is used in the locale's country; none if it names no country."""
    from babel.numbers import get_territory_currencies

    territory = load_locale(locale).territory
    return frozenset(get_territory_currencies(territory) if territory else ())
