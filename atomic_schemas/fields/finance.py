"""Currencies, bank accounts and VAT numbers. Check digits catch most misreadings of the last two."""

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, Field

from atomic_schemas.display import excerpt
from atomic_schemas.fields.stated import Stated, longer_names
from atomic_schemas.notation.currencies import currencies_of, home_of, sign_of, spellings_of
from atomic_schemas.notation.locales import current_locale, load_locale

# The standard's codes for "no currency" and for tests.
_PLACEHOLDERS = ("XXX", "XTS")
_WRITTEN_CODE = r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])"
_IBAN_FORM = r"[A-Z]{2}[0-9]{2}[A-Z0-9]+"
_LONGEST_NUMBER = 64


@functools.cache
def _currencies_by_name() -> dict[str, str]:
    """Return each code by itself and by its English name. Withdrawn ones count, since old documents have them."""
    names = {code: name for code, name in load_locale("en").currencies.items() if code not in _PLACEHOLDERS}
    return {spelling.casefold(): code for code, name in names.items() for spelling in (code, name, f"{name}s")}


def _to_currency_code(text: str) -> str:
    written = " ".join(text.split())
    codes = currencies_of(written, current_locale()).difference(_PLACEHOLDERS)
    if len(codes) > 1:
        raise ValueError(f"{excerpt(text)} could be several currencies; write the three-letter ISO 4217 code of one")
    if code := next(iter(codes), None) or _currencies_by_name().get(written.casefold()):
        return code
    raise ValueError(f"{excerpt(text)} is not a known currency; write its three-letter ISO 4217 code, such as EUR")


def _signs_and_names(code: str) -> Iterator[str | re.Pattern[str]]:
    from babel.numbers import get_currency_name

    locale = current_locale()
    spellings = spellings_of(code, locale)
    yield from spellings
    # In lower case, a code such as TRY is a word.
    if currencies_of(code.lower()):
        yield code
    for language in ("en", locale or "en", home_of(code)):
        names = (get_currency_name(code, count, load_locale(language)) for count in (None, 1, 5))
        yield from (name for name in names if name != code)
    # A sign made of letters may touch its figure, as in "100kr", and means little away from one.
    signs = [f"(?i:{re.escape(each)})" for each in spellings if each.isalpha()]
    at_home = sign_of(code, home_of(code))
    if not currencies_of(at_home):
        # One letter, such as the rand's, is a sign only before a price.
        signs.append(
            re.escape(at_home) + (r"(?= ?\d[\d ,.]{0,15}[.,]\d\d\b)" if len(at_home) == 1 and at_home.isalpha() else "")
        )
    if sign := "|".join(signs):
        yield re.compile(rf"(?<!\w)(?:{sign})(?=\.? ?\d)|(?:(?<=\d)|(?<=\d\s))(?:{sign})(?!\w)")


@functools.cache
def _other_currencies(code: str) -> str:
    """Return a pattern for the signs and names that narrow this one's down to another: HK$, Canadian dollars."""
    names = [name for name, other in _currencies_by_name().items() if other != code]
    signs = [sign for other in set(_currencies_by_name().values()) for sign in spellings_of(other)]
    return longer_names(spellings_of(code), names + signs)


STATED_AS_CURRENCY = Stated(spellings=_signs_and_names, not_within=_other_currencies, pattern=_WRITTEN_CODE)

CurrencyCode = Annotated[
    str, Field(description="Three-letter ISO 4217 currency code"), AfterValidator(_to_currency_code), STATED_AS_CURRENCY
]
"""An upper-case ISO 4217 code. A sign or a name is converted if it, or the locale, leaves only one currency."""


def _checked(validate: Callable[[str], str], text: str, what: str) -> str:
    from stdnum.exceptions import InvalidChecksum, ValidationError

    try:
        return validate("".join(text.split()))
    except InvalidChecksum:
        raise ValueError(f"{excerpt(text)} fails its check digits; copy it again, character by character") from None
    except ValidationError:
        raise ValueError(f"{excerpt(text)} is not {what}; give all of it, from its two-letter country code") from None


def _validate_iban(text: str) -> str:
    """Check the form before the check digits. stdnum does the reverse, and so blames the digits of any text."""
    from stdnum import iban
    from stdnum.exceptions import InvalidComponent, InvalidFormat

    number = iban.compact(re.sub(r"(?i)^IBAN:?", "", text))
    if not re.fullmatch(_IBAN_FORM, number):
        raise InvalidFormat
    with_right_digits = number[:2] + iban.calc_check_digits(number) + number[4:]
    iban.validate(with_right_digits, check_country=False)
    # Some countries have check digits of their own. Their lists of banks go out of date, and so do not count.
    with suppress(InvalidComponent):
        iban.validate(number)
    return number


def _to_iban(text: str) -> str:
    return _checked(_validate_iban, text, "an IBAN")


def _to_vat_number(text: str) -> str:
    from stdnum import vatin

    return _checked(vatin.validate, text, "a VAT number")


Iban = Annotated[
    str, Field(max_length=_LONGEST_NUMBER, description="International bank account number"), AfterValidator(_to_iban)
]
"""An IBAN in capitals and without spaces, whose length, form and check digits are right for its country."""

VatNumber = Annotated[
    str,
    Field(max_length=_LONGEST_NUMBER, description="VAT number, starting with its two-letter country code"),
    AfterValidator(_to_vat_number),
    Stated(spellings=lambda number: (number, number[2:])),
]
"""A VAT number with its country's prefix and without separators. Whether it is registered is not looked up."""
