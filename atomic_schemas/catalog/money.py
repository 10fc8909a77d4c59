"""Amounts of money."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from pydantic import Field, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.display import excerpt
from atomic_schemas.fields import CurrencyCode
from atomic_schemas.notation.amounts import Amount, read_amount, require_no_thousands
from atomic_schemas.notation.currencies import currencies_of, home_of, sign_of
from atomic_schemas.notation.locales import current_locale

_AS_DUMPED = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:E[+-][0-9]{1,9})?")


class MoneySchema(BaseIOSchema):
    """An amount of money in one currency."""

    # Not strict, since what has passed through a before-validator no longer counts as JSON.
    amount: Decimal = Field(strict=False, description="How much, such as 12.50")
    currency: CurrencyCode = Field(description="Three-letter ISO 4217 code")

    @model_validator(mode="before")
    @classmethod
    def _read_written_amount(cls, data: Any) -> Any:
        """Read ``"€1.190,00"``, whether it stands for the whole or for the amount."""
        fields = {"amount": data} if isinstance(data, str) else data
        if not isinstance(fields, Mapping) or not isinstance(written := fields.get("amount"), str | float):
            return data
        text, given = str(written), fields.get("currency")
        if isinstance(written, float) or (current_locale() is None and _AS_DUMPED.fullmatch(text)):
            number, currency = Decimal(text), given
        else:
            amount = _read(text, given)
            number, currency = amount.readings[0], _currency(amount, given) if amount.currencies else given
        require_no_thousands(number, min(currencies_of(str(currency).upper()), default=None))
        return {**fields, "amount": number} | ({} if currency is None else {"currency": currency})


def _read(text: str, currency: object) -> Amount:
    if isinstance(currency, str) and currencies_of(currency) == {currency}:
        sign = sign_of(currency, home_of(currency))
        text = text if currencies_of(sign) else re.sub(rf"{re.escape(sign)}\.?(?![^\W\d])", currency, text, count=1)
    amount = read_amount(text, current_locale(), is_money=True)
    if amount and len(amount.readings) > 1 and not amount.currency and currencies_of(str(currency)):
        # The currency may settle it: "1,190" in dollars has no decimals.
        amount = read_amount(f"{text} {currency}", current_locale(), is_money=True)
    if amount is None or amount.unit:
        raise ValueError(f"{excerpt(text)} is not one amount of money; give a plain number and a currency code")
    if len(amount.readings) > 1:
        raise ValueError(f"{excerpt(text)} could be {' or '.join(map(str, amount.readings))}; write a plain number")
    return amount


def _currency(amount: Amount, given: object) -> object:
    """Return the currency that was given beside an amount, which must agree with it, or else the amount's own."""
    if given is None:
        return next(iter(amount.currencies)) if len(amount.currencies) == 1 else amount.currency
    # A currency that is named outright comes before the locale's guess at a sign.
    possible = currencies_of(amount.currency) or amount.currencies
    if possible.isdisjoint(currencies_of(str(given).upper())):
        raise ValueError(f"the amount is in {excerpt(amount.currency)}, but the currency is {excerpt(str(given))}")
    return given
