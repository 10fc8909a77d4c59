"""Countries, as ISO 3166-1 codes."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from atomic_schemas.display import excerpt
from atomic_schemas.fields.stated import Stated, longer_names
from atomic_schemas.notation.locales import current_locale, load_locale

# Everyday names that the standard lacks. Each names a whole country, and only one.
# Dotted abbreviations are listed one by one: ignoring every dot would read "N.A." as Namibia.
_EVERYDAY_NAMES = {
    "AE": ("UAE", "U.A.E."),
    "BN": ("Brunei",),
    "CD": ("Democratic Republic of the Congo", "Democratic Republic of Congo", "DR Congo", "DRC", "Congo-Kinshasa"),
    "CG": ("Republic of Congo", "Congo-Brazzaville"),
    "CI": ("Ivory Coast",),
    "CV": ("Cape Verde",),
    "FK": ("Falkland Islands",),
    "GB": ("UK", "U.K.", "Great Britain", "Britain"),
    "IE": ("Republic of Ireland",),
    "KR": ("Republic of Korea",),
    "MM": ("Burma",),
    "MO": ("Macau",),
    "PS": ("Palestine",),
    "RU": ("Russia",),
    "SX": ("Sint Maarten",),
    "SZ": ("Swaziland",),
    "TL": ("East Timor",),
    "TR": ("Turkey",),
    "US": ("U.S.", "U.S.A."),
    "VA": ("Vatican", "Vatican City", "Holy See"),
    "VI": ("US Virgin Islands", "U.S. Virgin Islands"),
}

# Only before another word: ST alone is the code of Sao Tome and Principe.
_SAINT = re.compile(r"\bst\.? ")
# A code counts only in capitals, and not before more of them or a number, as in "IN STOCK" and "NO. 53".
_WRITTEN_CODE = r"\b(?:[A-Z]\.){2,3}|\b[A-Z]{2,3}\b(?![.:#]? ?\d{1,3}\b| [A-Z]{2}|:)"


def _lookup_key(name: str) -> str:
    """Return ``name`` without the differences that never tell two countries apart."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("’", "'").replace("-", " "))
    words = "".join(char for char in letters if not unicodedata.combining(char)).split()
    return _SAINT.sub("saint ", " ".join(words)).replace(" & ", " and ").removeprefix("the ")


@functools.cache
def _codes_by_key() -> dict[str, str]:
    import pycountry  # Slow to load, and most schemas have no country.

    codes = {_lookup_key(name): code for code, names in _EVERYDAY_NAMES.items() for name in names}
    for country in pycountry.countries:
        for attribute in ("alpha_2", "alpha_3", "name", "official_name", "common_name"):
            if name := getattr(country, attribute, None):
                codes[_lookup_key(name)] = country.alpha_2
    return codes


def _to_country_code(text: str) -> str:
    key = _lookup_key(text)
    # The standard gives this name to one of the two countries that go by it.
    if key != "congo" and (code := _codes_by_key().get(key)):
        return code
    raise ValueError(f"{excerpt(text)} is not a known country; write its two-letter ISO 3166-1 code, such as US or GB")


def _names_of(code: str) -> Iterator[str]:
    """Yield a country's names in English, in its own languages, and in that of the locale in use."""
    import pycountry
    from babel import localedata
    from babel.languages import get_official_languages

    country = pycountry.countries.get(alpha_2=code)
    yield from (getattr(country, attribute, "") for attribute in ("name", "official_name", "common_name"))
    # Abbreviations are left to the pattern: as words, "U.S." would be found in "us".
    yield from (name for name in _EVERYDAY_NAMES.get(code, ()) if not name.isupper())
    for language in ("en", *get_official_languages(code, de_facto=True)):
        if localedata.exists(language):
            yield load_locale(language).territories.get(code, "")
    if locale := current_locale():
        yield load_locale(locale).territories.get(code, "")


@functools.cache
def _other_places(code: str) -> str:
    """Return a pattern for the countries and regions that are named after this one: South Sudan, New Mexico."""
    import pycountry

    own = tuple(name for name, each in _codes_by_key().items() if each == code and len(name) > len("USA"))
    countries = [name for name, each in _codes_by_key().items() if each != code]
    regions = [region.name for region in pycountry.subdivisions if region.country_code != code]
    # A word before the name makes another place of it. A word after it, as in "Hong Kong SAR", does not.
    return longer_names(own, countries + [region for region in regions if region.lower().endswith(own)])


CountryCode = Annotated[
    str,
    Field(min_length=2, description="Two-letter ISO 3166-1 country code"),
    AfterValidator(_to_country_code),
    Stated(spellings=_names_of, not_within=_other_places, pattern=_WRITTEN_CODE, key=_to_country_code),
]
"""An upper-case alpha-2 code. Alpha-3 codes and English names are converted; a near miss is refused."""
