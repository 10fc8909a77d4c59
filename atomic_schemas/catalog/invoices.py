"""Invoices, receipts and credit notes, with their arithmetic in each of the ways that businesses do it.

Anthropic's strict mode takes 24 optional fields in a request. Some lists are required, to keep within that.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import CalendarDate, CurrencyCode, Iban, NonBlankText, ordered
from atomic_schemas.fields.stated import Stated
from atomic_schemas.notation.amounts import require_no_thousands
from atomic_schemas.sources.checking import require_stated
from atomic_schemas.sources.scope import SourceText, sources_in_use

# Far outside these powers of ten, decimal arithmetic raises errors of its own.
_MAGNITUDES = range(-20, 20)

_CENT = Decimal("0.01")
# Each term doubles the sums that some of them make. With more, nearly any amount would be among those.
_MOST_TERMS_TRIED = 12
# In Brazil and Bolivia a tax may be part of its own base. Elsewhere, such figures show a net sum given as the total.
_TAXED_ON_THE_GROSS = frozenset({"BRL", "BOB"})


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

    description: NonBlankText = Field(description="What was sold, word for word")
    quantity: _Figure | None = Field(default=None, description="How many units, if that is printed")
    unit_price: _Figure | None = Field(
        default=None, description="The price of one unit; null if the amount is not worked out from it and the quantity"
    )
    price_quantity: _Figure | None = Field(default=None, description="How many units that price is for, if not one")
    discount_percents: list[_Figure] = Field(default_factory=list, description="Each percentage taken off this line")
    discount_amount: _Figure | None = Field(default=None, description="Money taken off this line")
    charge_amount: _Figure | None = Field(default=None, description="Money added to this line, such as a surcharge")
    tax_percent: _Figure | None = Field(default=None, description="The line's rate of tax, such as 19 for 19%")
    amount: _Figure | None = Field(default=None, description="The line's total; negative for a credit")
    is_included: bool = Field(default=False, description='True if it is part of the line above, as in "of which"')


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

    allows_missing_lines: ClassVar[bool] = False
    """Set it in a subclass to let ``lacks_lines``, or a line without an amount, turn off the sum of the lines."""

    _days_in_order = ordered("issue_date", "due_date")

    # This comes first: an invented figure breaks the sums too, but the nearest passage is the better hint.
    @model_validator(mode="after")
    def _check_against_sources(self, info: ValidationInfo) -> Self:
        if (sources := sources_in_use(info.context)) is not None:
            # A field that a subclass adds may hold a judgement, so it is checked only if it is Sourced.
            printed = InvoiceSchema.model_construct(
                **{name: getattr(self, name) for name in InvoiceSchema.model_fields}
            )
            require_stated(printed, InvoiceSchema, sources)
            require_no_thousands(_total_as_printed(self, sources), self.currency)
        return self

    @model_validator(mode="after")
    def _check_sums(self) -> Self:
        require_no_thousands(self.total, self.currency)
        require_no_thousands(self.amount_due or self.total, self.currency)
        if fault := next(_faults_in(self), None):
            raise ValueError(f"{fault}. Copy the figures again from the document, and change none to make them fit")
        return self


def _total_as_printed(invoice: InvoiceSchema, sources: Sequence[SourceText]) -> Decimal:
    """As a JSON number, a total that is copied from "45.000" has lost its zeros, and only the document shows them."""
    size = abs(invoice.total)
    printed = {each.text[start:end].replace(",", ".") for each in sources for start, end in each.search.find(size)}
    return round(invoice.total, 3) if f"{size:.3f}" in printed and f"{size:.2f}" not in printed else invoice.total


def _faults_in(invoice: InvoiceSchema) -> Iterator[str]:
    """Yield what does not add up. A sum is checked only if the invoice has the figures for it."""
    unit, _ = _smallest_amounts(invoice.currency)
    rates = [tax.percent for tax in invoice.taxes if tax.percent]
    room = Decimal(0)
    for position, line in enumerate(invoice.lines):
        if fault := _fault_in_line(line, rates, unit):
            yield f"lines.{position}: {fault}"
        if not line.is_included:
            room = abs(_amount_of(line))
        elif abs(_amount_of(line)) > room:
            yield f"lines.{position}: is_included is true, but no line above is large enough to include it"

    adjustments = [adjustment.amount for adjustment in invoice.adjustments]
    added_tax = _sum(tax.amount for tax in invoice.taxes if not tax.is_included)
    if lines := _lines_to_add(invoice):
        amounts = _sum(map(_amount_of, lines))
        expected = amounts + _sum(adjustments) + added_tax
        if not _is_total(expected, invoice):
            yield (
                f"total is {invoice.total}, but the lines ({amounts}), the adjustments ({_sum(adjustments)}) "
                f"and the taxes that are not included ({added_tax}) come to {expected}"
            )
    if invoice.subtotal is not None:
        # It may come before or after any adjustment, and be with or without included tax.
        steps = _sums_of_some([_sum(tax.amount for tax in invoice.taxes if tax.is_included), *adjustments[::-1]])
        if not any(_is_total(invoice.subtotal + step + added_tax, invoice) for step in steps):
            yield (
                f"total is {invoice.total}, which the subtotal ({invoice.subtotal}), the adjustments "
                f"({_sum(adjustments)}) and the taxes that are not included ({added_tax}) do not come to"
            )
    if not _taxes_cover_all(invoice):
        for position, tax in enumerate(invoice.taxes):
            if tax.percent is not None and tax.amount and not _has_a_base(tax, tax.percent, invoice):
                basis = "included in" if tax.is_included else "added to"
                yield f"taxes.{position}: {tax.amount} is not {tax.percent}% {basis} any part of the invoice"


def _lines_to_add(invoice: InvoiceSchema) -> list[InvoiceLineSchema]:
    lacks_some = invoice.lacks_lines or any(line.amount is None for line in invoice.lines)
    if lacks_some and invoice.allows_missing_lines:
        return []
    return [line for line in invoice.lines if not line.is_included]


def _amount_of(line: InvoiceLineSchema) -> Decimal:
    """A line that prints no amount is a heading, or comes to its quantity times its price."""
    if line.amount is not None:
        return line.amount
    return (line.quantity or 1) * (line.unit_price or Decimal(0)) / (line.price_quantity or 1)


def _taxes_cover_all(invoice: InvoiceSchema) -> bool:
    """Say whether the amounts that the rates imply make up the whole, with or without each adjustment."""
    implied = [(tax, 100 / abs(tax.percent)) for tax in invoice.taxes if tax.percent and tax.amount]
    base = abs(_sum(tax.amount * factor for tax, factor in implied))
    slack = _sum(_rounding_in_tax(tax, invoice) * factor for tax, factor in implied)
    untaxed = _sums_of_some([adjustment.amount for adjustment in invoice.adjustments])
    return any(abs(abs(_net_of(invoice) - each) - base) <= slack for each in untaxed)


def _has_a_base(tax: InvoiceTaxSchema, percent: Decimal, invoice: InvoiceSchema) -> bool:
    """Say whether a tax is its rate of the lines that have the rate, or else of any, with any other terms."""
    lines, rate, slack = _lines_to_add(invoice), abs(percent) / 100, _rounding_in_tax(tax, invoice)
    adjustments = [adjustment.amount for adjustment in invoice.adjustments]
    # A tax may be levied on another, and the lines may include one that is not taxed.
    others = [-each.amount if each.is_included else each.amount for each in invoice.taxes if each is not tax]
    own = tax.amount if tax.is_included else Decimal(0)
    if rated := [_amount_of(line) for line in lines if line.tax_percent == percent]:
        parts = [_sum(rated), *(_amount_of(line) for line in lines if line.tax_percent is None)]
    else:
        parts = list(map(_amount_of, lines)) or [_net_of(invoice) + own - _sum(adjustments)]
    terms = [each for each in (*parts, *adjustments, *others) if each]
    on_itself = tax.amount if invoice.currency in _TAXED_ON_THE_GROSS else Decimal(0)
    if len(terms) > _MOST_TERMS_TRIED or not (lines or invoice.subtotal):
        # The invoice does not show what the tax is on, but that cannot be more than all of it.
        most = max(_sum(each for each in terms if each > 0), -_sum(each for each in terms if each < 0))
        return abs(tax.amount) <= (most - abs(own) + abs(on_itself)) * rate + slack
    # A discount on the whole may be shared out among the lines.
    share = 1 + _sum(each for each in adjustments if each < 0) / (_sum(map(_amount_of, lines)) or 1)
    bases = (base * factor - own for base in _sums_of_some(terms) for factor in (1, share))
    return any(
        abs(abs(base + each) * rate - abs(tax.amount)) <= slack for base in bases for each in {Decimal(0), on_itself}
    )


def _net_of(invoice: InvoiceSchema) -> Decimal:
    return invoice.total - _sum(tax.amount for tax in invoice.taxes)


def _rounding_in_tax(tax: InvoiceTaxSchema, invoice: InvoiceSchema) -> Decimal:
    """A tax may be rounded on each line, or to a whole number, and a rate such as 10⅔% for print."""
    unit, _ = _smallest_amounts(invoice.currency)
    in_whole = min(abs(tax.amount) / 100, Decimal(1)) if tax.amount % 1 == 0 else 0
    in_rate = abs(tax.amount * _rounding_in(tax.percent, _CENT) / tax.percent) if tax.percent and tax.percent % 1 else 0
    return unit * max(len(invoice.lines), 2) / 2 + in_whole + in_rate


def _fault_in_line(line: InvoiceLineSchema, rates: list[Decimal], unit: Decimal) -> str | None:
    if line.quantity is None or line.unit_price is None or line.amount is None:
        return None
    # Signs are left aside: a credit may have its minus on any of the three.
    quantity, price = abs(line.quantity / (line.price_quantity or 1)), abs(line.unit_price)
    full, charge = quantity * price, abs(line.charge_amount or Decimal(0))
    share_left = math.prod((1 - abs(percent) / 100 for percent in line.discount_percents), start=Decimal(1))
    # A line may print one discount both ways, or a unit price that is reduced already.
    reduced = (full - abs(line.discount_amount or Decimal(0)), full * share_left)
    # One of the price and the amount may be with tax and the other without.
    factors = [1 + rate / 100 for rate in ([line.tax_percent] if line.tax_percent else rates) if rate > 0]
    # The amount was worked out before the price, and a fractional quantity, were rounded for print.
    slack = (
        unit
        + quantity * _rounding_in(price, unit)
        + (price * _rounding_in(quantity, _CENT) if line.quantity % 1 else 0)
    )
    amounts = (full, *reduced, sum(reduced) - full)
    for amount in (*(each + charge for each in amounts), (full + charge) * share_left):
        for factor in (Decimal(1), *factors, *(1 / factor for factor in factors)):
            if abs(amount * factor - abs(line.amount)) <= slack * factor:
                return None
    return (
        f"amount is {line.amount}, but quantity * unit_price is {full}, and no discount, charge or tax accounts for "
        "that; if the price is for several units, give price_quantity, and if for another unit, no unit_price"
    )


def _sums_of_some(terms: list[Decimal]) -> set[Decimal]:
    """Return the sum of each choice among ``terms`` or, if they are many, of each run from the first or the second."""
    sums = {Decimal(0)}
    if len(terms) > _MOST_TERMS_TRIED:
        return {*sums, *accumulate(terms), *accumulate(terms[1:])}
    for term in terms:
        sums |= {each + term for each in sums}
    return sums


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
