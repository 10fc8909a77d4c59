"""The number that a piece of text plainly says, where its currency, unit or scale agrees with the field."""

import re
from decimal import Decimal

from atomic_schemas.display import Path
from atomic_schemas.notation.amounts import Amount, read_amount
from atomic_schemas.notation.locales import current_locale
from atomic_schemas.notation.units import unit_of
from atomic_schemas.parsing.fitting import measures
from atomic_schemas.parsing.fitting.measures import NumberPlace
from atomic_schemas.parsing.fitting.walk import Fit
from atomic_schemas.shapes import Scalar

_OUT_OF = re.compile(r"(?P<part>[-+−]?[0-9.,]++)\s?(?:/|out of)\s?(?P<whole>[1-9][0-9]{0,5})")
_POINT_AND_THREE_DIGITS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9.,eE])")
_SCORE_WORDS = frozenset({"score", "rating", "grade", "stars", "points", "marks"})


class UnclearNumberError(ValueError):
    """The text is a number, but which one is in doubt."""


class OtherMeasureError(ValueError):
    """The text is a number, but of something that the field is not shown to count."""


def read_quantity(fit: Fit, text: str, shape: Scalar, path: Path) -> tuple[Decimal, str] | None:
    """Return the exact number in ``text`` with the currency or unit that is left out, or None if it is no number."""
    places = measures.places_of(path, fit.enclosing)
    if (share := _OUT_OF.fullmatch(text.strip())) and not _is_a_fraction(text, shape, places[0]):
        part = read_amount(share["part"], current_locale())
        return part and (_on_the_scale(_one_reading(part, text, shape), int(share["whole"]), shape), "")
    is_money = "(" in text and shape.kind != "integer" and measures.is_money(places)
    if (amount := read_amount(text, current_locale(), is_money=is_money)) is None:
        return None
    if amount.currency:
        amount = _in_agreed_currency(fit, amount, text, places)
    number = _one_reading(amount, text, shape)
    if amount.unit and not amount.currency and unit_of(amount.unit) == unit_of("%"):
        return _percentage(number, shape, places), amount.unit
    if amount.unit and not measures.agrees_on_unit(amount.unit, places, has_currency=bool(amount.currency)):
        raise OtherMeasureError("the field is not shown to count in that unit")
    return number, f"{amount.currency} {amount.unit}".strip()


def _is_a_fraction(text: str, shape: Scalar, place: NumberPlace) -> bool:
    """Say whether ``3/4`` is three quarters, and not three points out of four."""
    could_be_score = measures.top_of(shape) is not None or not place.words.isdisjoint(_SCORE_WORDS)
    return not could_be_score and shape.kind != "integer" and read_amount(text) is not None


def _in_agreed_currency(fit: Fit, amount: Amount, text: str, places: list[NumberPlace]) -> Amount:
    if conflict := measures.currency_conflict(amount.currencies, places, has_scale=bool(amount.unit)):
        raise OtherMeasureError(f"it is in {amount.currency}, but {conflict}")
    if (stated := measures.stated_currency(places)) is None:
        # The result cannot show a currency, so its numbers are comparable only if they all have the same one.
        if fit.unstated_currencies and fit.unstated_currencies.isdisjoint(amount.currencies):
            raise OtherMeasureError(f"it is in {amount.currency}, but other amounts are in another currency")
        fit.unstated_currencies = fit.unstated_currencies & amount.currencies or amount.currencies
    elif len(codes := amount.currencies & (stated.currencies or set())) == 1:
        # The code may settle the separator otherwise than the sign did: "$1.500" is a thousand and a half pesos.
        exact = read_amount(text.replace(amount.currency, min(codes)), current_locale())
        return amount._replace(readings=exact.readings) if exact else amount
    return amount


def _one_reading(amount: Amount, text: str, shape: Scalar) -> Decimal:
    """Settle ``1,234`` or ``1.234``, whose separator marks thousands in one country and decimals in the next."""
    has_point, is_integer = _POINT_AND_THREE_DIGITS.search(text), shape.kind == "integer"
    if len(amount.readings) == 1 and not (has_point and is_integer and not current_locale()):
        return amount.readings[0]
    if is_integer and not has_point:
        return amount.readings[-1]
    if has_point and not (is_integer or amount.currency or amount.unit.strip("%")):
        return amount.readings[0]
    raise UnclearNumberError("its separator could mark thousands or decimals")


def _percentage(number: Decimal, shape: Scalar, places: list[NumberPlace]) -> Decimal:
    top = measures.top_of(shape)
    is_in_percent = measures.is_percentage(places[0]) and top != 1 and "0." not in places[0].description
    return number if is_in_percent else _on_the_scale(number, 100, shape)


def _on_the_scale(number: Decimal, whole: int, shape: Scalar) -> Decimal:
    """Read ``85%`` or ``8/10`` on the scale that the field's bounds give."""
    top = measures.top_of(shape)
    if top == whole:
        return number
    if top == 1 and shape.kind != "integer" and number.adjusted() < 100:
        return number / whole
    raise UnclearNumberError("the field's bounds do not say on which scale")
