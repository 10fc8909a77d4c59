"""A number with what is written around it: a sign, and a currency or a unit."""

import re
from decimal import Decimal
from typing import NamedTuple

from atomic_schemas.notation.currencies import currencies_of
from atomic_schemas.notation.numbers import ONE_SEPARATOR, number_readings, read_fraction
from atomic_schemas.notation.units import unit_of

_AMOUNT = re.compile(
    r"(?P<sign>[-+−]?)(?P<before>[^\d\s.,+−-]{1,4}(?:(?<=[a-z])\.)?)?\s?(?P<inner_sign>[-−]?)"
    r"(?:(?P<fraction>(?:[0-9]{1,9} )?[0-9]{1,2}[/⁄][0-9]{1,2}(?![0-9])|[0-9]{0,9} ?[¼-¾⅐-⅞])"
    r"|(?P<digits>[.,]?[0-9](?:[0-9.,_'’]|[ \u00a0\u202f](?=[0-9]))*+)(?P<exponent>[eE][+-]?[0-9]{1,9})?)"
    r"\s?(?P<after>[^\d\s.,+−-][^0-9]{0,30}[23]?)?"
)
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_IN_BRACKETS = re.compile(r"([^\d(]{0,5})\(([^()+−-]+)\)(\D{0,5})")
# On a price, a dash stands for no cents: "49,- €".
_NO_CENTS = re.compile(r"(?<=[0-9][.,])[-–—]{1,2}+(?=\D{0,9}\Z)")
# Wherever these are the money, a point comes before the decimals.
_WRITTEN_WITH_A_POINT = frozenset({"USD", "GBP", "JPY", "INR"})


class Amount(NamedTuple):
    """What a text says of an amount."""

    readings: tuple[Decimal, ...]
    """One number or, where the separator is in doubt, the one with decimals and the one without."""
    currencies: frozenset[str]
    """The codes that its currency can stand for; none if it has no currency."""
    currency: str
    """The currency as it was written."""
    unit: str
    """Whatever else follows the number, such as ``kg`` or ``%``."""


def read_amount(text: str, locale: str | None = None, *, is_money: bool = False) -> Amount | None:
    """Return the amount that the whole of ``text`` spells, or None.

    Brackets make an amount negative, as in accounts, if it has a currency or ``is_money``.

    >>> read_amount("€1.190,00")
    Amount(readings=(Decimal('1190.00'),), currencies=frozenset({'EUR'}), currency='€', unit='')
    """
    text = _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text.strip())
    text = _NO_CENTS.sub("00", text)
    if bracketed := _IN_BRACKETS.fullmatch(text):
        amount = _read_unbracketed("-" + "".join(bracketed.groups()), locale)
        return amount if amount and not amount.unit and (is_money or amount.currency) else None
    return _read_unbracketed(text, locale)


def may_be_thousands(amount: Decimal, currency: str | None) -> bool:
    """Say whether an amount has more decimals than its currency, and is spelled as grouped thousands would be.

    As a JSON number, ``18.500`` has lost its zeros, which shows only in a currency that has no decimals.
    """
    from babel.numbers import get_currency_precision

    decimals, size = get_currency_precision(currency or ""), amount.copy_abs()
    is_grouped = ONE_SEPARATOR.fullmatch(str(size)) is not None
    return (is_grouped and decimals < 3) or (decimals == 0 and 1 < size < 1000 and size % 1 != 0)


def require_no_thousands(amount: Decimal, currency: str | None) -> None:
    """Raise ``ValueError`` for an amount that may have been copied with a point between its thousands."""
    if amount.is_finite() and may_be_thousands(amount, currency):
        raise ValueError(f"{amount} has more decimals than its currency; write any thousands with no separator")


def _read_unbracketed(text: str, locale: str | None) -> Amount | None:
    match = _AMOUNT.fullmatch(text)
    if match is None or (match["sign"] and match["inner_sign"]):
        return None
    before, after = match["before"] or "", match["after"] or ""
    marks = [before] if before else []
    # KGS is a currency too, and so is CUP.
    if currencies_of(after, locale) and not unit_of(after):
        marks, after = [*marks, after], ""
    possible = [currencies_of(mark) or currencies_of(mark, locale) for mark in marks]
    currencies = frozenset.intersection(*possible) if marks else frozenset()
    readings = _unsigned_readings(match, locale)
    if not readings or (marks and not currencies):
        return None
    if len(readings) > 1 and currencies & _WRITTEN_WITH_A_POINT:
        readings = _unsigned_readings(match, "en_US") if locale is None else readings
    if match["inner_sign"] or match["sign"] in ("-", "−"):
        readings = tuple(number.copy_negate() for number in readings)
    if len(marks) == 1:
        currencies = currencies_of(marks[0], locale)
    return Amount(readings, currencies, " ".join(marks), after)


def _unsigned_readings(match: re.Match[str], locale: str | None) -> tuple[Decimal, ...]:
    if match["fraction"]:
        fraction = read_fraction(match["fraction"])
        return (Decimal(fraction.numerator) / fraction.denominator,) if fraction else ()
    return tuple(Decimal(f"{number:f}{match['exponent'] or ''}") for number in number_readings(match["digits"], locale))
