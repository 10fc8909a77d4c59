"""The currencies that a sign, a code or a word can stand for."""

from contextlib import suppress
from functools import cache

from atomic_schemas.notation.locales import load_locale, local_currencies

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"
_PESOS = "MXN ARS CLP COP CUP DOP UYU"
# Lower-case spellings, by the codes that they can stand for. An underscore stands for a space.
_SPELLINGS = {
    f"{_DOLLARS} {_PESOS} BRL": "$ ＄",
    _DOLLARS: "dollar dollars",
    f"{_PESOS} PHP": "peso pesos",
    "JPY CNY": "¥ ￥",
    "CNY TWD": "元",
    "SEK NOK DKK ISK": "kr kr. krona kronor krone kroner",
    "INR PKR LKR NPR MUR SCR": "rs rs. ₨ rupee rupees",
    "CHF XAF XOF XPF": "fr. franc francs",
    "CHF": "swiss_francs",
    "USD": "us$ $us u$s us_dollars american_dollars",
    "CAD": "c$ ca$ can$ canadian_dollars",
    "AUD": "a$ au$ australian_dollars",
    "NZD": "nz$ nz_dollars",
    "HKD": "hk$",
    "SGD": "s$ singapore_dollars",
    "TWD": "nt$",
    "MXN": "mx$ mexican_pesos",
    "BRL": "r$ reais",
    "EUR": "€ euro euros",
    "GBP": "£ ￡ sterling pounds_sterling british_pounds",
    "JPY": "円 yen jp¥",
    "CNY": "yuan rmb cn¥",
    "INR": "₹",
    "KRW": "₩ 원",
    "RUB": "₽ руб руб. ruble rubles rouble roubles",
    "TRY": "₺ tl",
    "RON": "lei",
    "ILS": '₪ nis ש"ח',
    "UAH": "₴ грн",
    "PLN": "zł",
    "CZK": "kč",
    "THB": "฿ baht",
    "VND": "₫",
    "PHP": "₱",
    "NGN": "₦",
    "IDR": "rp",
}
_CODES_BY_SPELLING = {
    spelling.replace("_", " "): frozenset(codes.split())
    for codes, spellings in _SPELLINGS.items()
    for spelling in spellings.split()
}
# In lower case these are words, not codes.
_CODES_THAT_ARE_WORDS = frozenset({"all", "bam", "bob", "cop", "cup", "gel", "mad", "mop", "pen", "sos", "top", "try"})


def currencies_of(spelling: str, locale: str | None = None) -> frozenset[str]:
    """Return the ISO 4217 codes that a sign, a code or a word can stand for; none if it is no currency.

    A locale decides for its own country's money, if that is among them, and adds its sign for that.

    >>> sorted(currencies_of("¥")), sorted(currencies_of("$", "en_CA")), sorted(currencies_of("kg"))
    (['CNY', 'JPY'], ['CAD'], [])
    """
    if codes := _CODES_BY_SPELLING.get(spelling.lower()):
        return (codes & local_currencies(locale) or codes) if locale else codes
    if locale and spelling:
        own = frozenset(code for code in local_currencies(locale) if sign_of(code, locale) == spelling.rstrip("."))
        if own:
            return own
    may_be_code = len(spelling) == 3 and (spelling.isupper() or spelling.lower() not in _CODES_THAT_ARE_WORDS)
    return frozenset({spelling.upper()}) & _iso_codes() if may_be_code else frozenset()


def spellings_of(code: str, locale: str | None = None) -> list[str]:
    """Return the signs and words, in lower case, that can stand for the currency ``code``."""
    return [spelling for spelling in _CODES_BY_SPELLING if code in currencies_of(spelling, locale)]


def sign_of(code: str, locale: str) -> str:
    """Return what ``locale`` writes for a currency, without a full stop; its code if nothing else."""
    return str(load_locale(locale).currency_symbols.get(code, code)).rstrip(".\u200f")


def home_of(code: str) -> str:
    """Return the locale of a currency's own country, with whose code its own starts."""
    with suppress(ValueError):
        return str(load_locale(f"und_{code[:2]}"))
    return "en"


@cache
def _iso_codes() -> frozenset[str]:
    import pycountry

    return frozenset(currency.alpha_3 for currency in pycountry.currencies)
