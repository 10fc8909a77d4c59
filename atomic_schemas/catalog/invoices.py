"""Invoices, receipts and credit notes, with their arithmetic in each of the ways that businesses do it.

Anthropic's strict mode takes 24 optional fields in a request. Some lists are required, to leave room for a subclass.
"""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import CalendarDate, CurrencyCode, Iban, NonBlankText
from atomic_schemas.fields.stated import Stated
from atomic_schemas.sources.checking import require_stated
from atomic_schemas.sources.scope import sources_in_use

# Far outside these powers of ten, decimal arithmetic raises errors of its own.
_MAGNITUDES = range(-20, 20)

_CENT = Decimal("0.01")
# Each adjustment doubles the ways to reach a subtotal. With more, nearly any subtotal would be reached.
_MOST_ADJUSTMENTS_TRIED = 12


def _check_size(number: Decimal) -> Decimal:
    if number.adjusted() not in _MAGNITUDES:
        raise ValueError("is too large or too small for a figure on an invoice")
    return number


# Documents print a discount or a credit with or without a minus, so it is the sums that check a sign.
_Figure = Annotated[Decimal, AfterValidator(_check_size), Stated(spellings=lambda number: (number, -number))]


class InvoicePartySchema(BaseIOSchema):
    """The seller or the buyer on an invoice."""

    name: NonBlankText = Field(description="The name of the business or the person")
    address_lines: list[NonBlankText] = Field(description="Each line of the address; empty if there is none")
    tax_id: NonBlankText | None = Field(default=None, description="The VAT number or other tax number")


class InvoiceLineSchema(BaseIOSchema):
    """One product or service on an invoice."""

    description: NonBlankText = Field(description="What was sold, word for word; only its first line if it wraps")
    quantity: _Figure | None = Field(default=None, description="How many units, if that is printed")
    unit_price: _Figure | None = Field(
        default=None, description="The price of one unit; null if the amount is not worked out from it and the quantity"
    )
    discount_percents: list[_Figure] = Field(default_factory=list, description="Each percentage taken off this line")
    discount_amount: _Figure | None = Field(default=None, description="Money taken off this line")
    tax_percent: _Figure | None = Field(default=None, description="The line's rate of tax, such as 19 for 19%")
    amount: _Figure | None = Field(default=None, description="The line's total; negative for a credit")


class InvoiceAdjustmentSchema(BaseIOSchema):
    """A charge or a reduction on a whole invoice that is neither a line nor a tax."""

    description: NonBlankText = Field(description="Its label, word for word")
    amount: _Figure = Field(description="Negative if it lowers the total, as a discount does")


class InvoiceTaxSchema(BaseIOSchema):
    """The tax at one rate."""

    name: NonBlankText = Field(description="Its label, word for word")
    percent: _Figure | None = Field(default=None, description="The rate, such as 19 for 19%")
    amount: _Figure = Field(description="The tax at this rate; negative if it is withheld")
    is_included: bool = Field(default=False, description="True if the lines' amounts include this tax already")


class InvoiceSchema(BaseIOSchema):
    """An invoice, a receipt or a credit note. Give only what it prints; work nothing out. Use null for the rest."""

    number: NonBlankText | None = Field(default=None, description="The document's own number")
    issue_date: CalendarDate | None = Field(default=None, description="When it was issued")
    due_date: CalendarDate | None = Field(default=None, description="When payment is due, if a day is printed")
    references: list[NonBlankText] = Field(
        default_factory=list, description="The number alone of each order, contract or earlier invoice that it names"
    )
    seller: InvoicePartySchema | None = Field(default=None, description="Who issued it")
    buyer: InvoicePartySchema | None = Field(default=None, description="Who is billed")
    currency: CurrencyCode | None = Field(default=None, description="Three-letter ISO 4217 code of the amounts")
    lines: list[InvoiceLineSchema] = Field(description="What was sold, in order; empty if nothing is listed")
    subtotal: _Figure | None = Field(default=None, description="The sum before tax is added, if it is printed")
    adjustments: list[InvoiceAdjustmentSchema] = Field(
        description="Each discount, shipping charge, fee, tip or rounding that leads to the total; empty if none"
    )
    taxes: list[InvoiceTaxSchema] = Field(description="One for each rate whose amount is printed; empty if none")
    total: _Figure = Field(
        description="The grand total before any payment; the lines, adjustments and taxes not included add up to it"
    )
    amount_due: _Figure | None = Field(default=None, description="What is left to pay, if that is printed separately")
    ibans: list[Iban] = Field(default_factory=list, description="The IBAN of each account to pay into")
    is_credit_note: bool = Field(default=False, description="True if the total is owed to the buyer")
    lacks_lines: bool = Field(default=False, description="True only if the document shows just some of its lines")

    # This comes first: an invented figure breaks the sums too, but the nearest passage is the better hint.
    @model_validator(mode="after")
    def _check_against_sources(self, info: ValidationInfo) -> Self:
        if (sources := sources_in_use(info.context)) is not None:
            # A field that a subclass adds may hold a judgement, so it is checked only if it is Sourced.
            printed = InvoiceSchema.model_construct(
                **{name: getattr(self, name) for name in InvoiceSchema.model_fields}
            )
            require_stated(printed, InvoiceSchema, sources)
        return self

    @model_validator(mode="after")
    def _check_sums(self) -> Self:
        if fault := next(_faults_in(self), None):
            raise ValueError(f"{fault}. Copy the figures again from the document, and change none to make them fit")
        return self


def _faults_in(invoice: InvoiceSchema) -> Iterator[str]:
    """Yield what does not add up. A sum is checked only if the invoice has the figures for it."""
    unit, _ = _smallest_amounts(invoice.currency)
    rates = [tax.percent for tax in invoice.taxes if tax.percent]
    for position, line in enumerate(invoice.lines):
        if fault := _fault_in_line(line, rates, unit):
            yield f"lines.{position}: {fault}"

    adjustments = [adjustment.amount for adjustment in invoice.adjustments]
    added_tax = _sum(tax.amount for tax in invoice.taxes if not tax.is_included)
    amounts = [line.amount for line in invoice.lines if line.amount is not None]
    if amounts and len(amounts) == len(invoice.lines) and not invoice.lacks_lines:
        expected = _sum(amounts) + _sum(adjustments) + added_tax
        if not _is_total(expected, invoice):
            yield (
                f"total is {invoice.total}, but the lines ({_sum(amounts)}), the adjustments ({_sum(adjustments)}) "
                f"and the taxes that are not included ({added_tax}) come to {expected}"
            )
    if invoice.subtotal is not None and len(adjustments) <= _MOST_ADJUSTMENTS_TRIED:
        steps = _steps_from_subtotal(invoice)
        if not any(_is_total(invoice.subtotal + step + added_tax, invoice) for step in steps):
            yield (
                f"total is {invoice.total}, which the subtotal ({invoice.subtotal}), the adjustments "
                f"({_sum(adjustments)}) and the taxes that are not included ({added_tax}) do not come to"
            )


def _fault_in_line(line: InvoiceLineSchema, rates: list[Decimal], unit: Decimal) -> str | None:
    if line.quantity is None or line.unit_price is None or line.amount is None:
        return None
    # Signs are left aside: a credit may have its minus on any of the three.
    quantity, price = abs(line.quantity), abs(line.unit_price)
    full = quantity * price
    share_left = math.prod((1 - abs(percent) / 100 for percent in line.discount_percents), start=Decimal(1))
    # A line may print one discount both ways, or a unit price that is reduced already.
    reduced = (full - abs(line.discount_amount or Decimal(0)), full * share_left)
    # One of the price and the amount may be with tax and the other without.
    factors = [1 + rate / 100 for rate in ([line.tax_percent] if line.tax_percent else rates) if rate > 0]
    # The amount was worked out before the price, and a fractional quantity, were rounded for print.
    slack = unit + quantity * _rounding_in(price, unit) + (price * _rounding_in(quantity, _CENT) if quantity % 1 else 0)
    for amount in (full, *reduced, sum(reduced) - full):
        for factor in (Decimal(1), *factors, *(1 / factor for factor in factors)):
            if abs(amount * factor - abs(line.amount)) <= slack * factor:
                return None
    return (
        f"amount is {line.amount}, but quantity * unit_price is {full}, and no discount or tax accounts for that; "
        "if the price is for another unit, leave unit_price null"
    )


def _steps_from_subtotal(invoice: InvoiceSchema) -> set[Decimal]:
    """Return what may lie between subtotal and total, beside added tax: any of the adjustments, and included tax."""
    steps = {Decimal(0), _sum(tax.amount for tax in invoice.taxes if tax.is_included)}
    for adjustment in invoice.adjustments:
        steps |= {step + adjustment.amount for step in steps}
    return steps


def _is_total(expected: Decimal, invoice: InvoiceSchema) -> bool:
    unit, coin = _smallest_amounts(invoice.currency)
    # Each printed term may have been rounded by half a unit, and a total paid in cash to the smallest coin.
    terms = len(invoice.lines) + len(invoice.adjustments) + len(invoice.taxes)
    slack = max(unit * max(terms, 2) / 2, coin / 2 if invoice.total % coin == 0 else 0)
    # A credit note may print its total with the opposite sign to its lines.
    difference = abs(expected) - abs(invoice.total) if invoice.is_credit_note else expected - invoice.total
    return abs(difference) <= slack


def _smallest_amounts(currency: str | None) -> tuple[Decimal, Decimal]:
    """Return the smallest amount that a currency's accounts show, and the smallest that can be paid in cash."""
    from babel.core import get_global

    fractions = get_global("currency_fractions")
    digits, _, cash_digits, cash_step = fractions.get(currency or "DEFAULT", fractions["DEFAULT"])
    return Decimal(1).scaleb(-digits), Decimal(cash_step or 1).scaleb(-cash_digits)


def _rounding_in(number: Decimal, coarsest: Decimal) -> Decimal:
    """Return how far a printed number may be from the exact one. A reply may have dropped its last zeros."""
    return min(Decimal(1).scaleb(int(number.as_tuple().exponent)), coarsest) / 2


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, Decimal(0))
