import json
from decimal import Decimal

import pytest
from atomic_agents.context import ChatHistory
from pydantic import ValidationError

from atomic_schemas import CitedAnswerSchema, InvoiceSchema, MoneySchema, Sourced, parse, try_parse, using_sources
from tests.released.test_release import holds


def line(amount, quantity=None, unit_price=None, **more):
    return {"description": "Chair", "amount": amount, "quantity": quantity, "unit_price": unit_price, **more}


def tax(amount, percent=None, **more):
    return {"name": "VAT", "amount": amount, "percent": percent, **more}


def invoice(total, *lines, taxes=(), adjustments=(), **more):
    adjusted = [{"description": "Discount", "amount": amount} for amount in adjustments]
    return {"lines": list(lines), "adjustments": adjusted, "taxes": list(taxes), "total": total, **more}


TRUE_INVOICES = {
    "plain": invoice(119, line(100, 2, 50), subtotal=100, taxes=[tax(19, 19)]),
    "subtotal before adjustments": invoice(114, line(100), subtotal=100, adjustments=[-10, 5], taxes=[tax(19)]),
    "subtotal between adjustments": invoice(114, line(100), subtotal=90, adjustments=[-10, 5], taxes=[tax(19)]),
    "two rates": invoice(226, line(100), line(100), taxes=[tax(19, 19), tax(7, 7)]),
    "tax included": invoice(119, line(119), subtotal=119, taxes=[tax(19, is_included=True)]),
    "tax included, net subtotal": invoice(119, line(119), subtotal=100, taxes=[tax(19, is_included=True)]),
    "one tax included, one added": invoice(112, line(107), taxes=[tax(7, is_included=True), tax(5)]),
    "tax withheld": invoice(106, line(100), taxes=[tax(21), tax(-15)]),
    "net price, gross amount": invoice(119, line(119, 2, 50), taxes=[tax(19, 19, is_included=True)]),
    "line discount in percent": invoice(90, line(90, 2, 50, discount_percents=[10])),
    "line discount both ways": invoice(90, line(90, 2, 50, discount_percents=[10], discount_amount=-10)),
    "two discounts in a row": invoice("85.50", line("85.50", 2, 50, discount_percents=[10, 5])),
    "rounded price": invoice(1000, line(1000, 300, "3.33")),
    "rounded quantity": invoice("33.33", line("33.33", "0.33", 100)),
    "rounded lines": invoice("10.00", line("3.33"), line("3.33"), line("3.33")),
    "printed rounding": invoice(100, line("99.62"), adjustments=["0.38"]),
    "cash rounding": invoice("10.05", line("10.03"), currency="CHF"),
    "yen": invoice(110, line(99, 3, "33.3"), taxes=[tax(10)], currency="JPY"),
    "returned item": invoice(50, line(100), line(-50, 1, 50)),
    "negative credit note": invoice(-119, line(-100, -2, 50), subtotal=-100, taxes=[tax(-19)], is_credit_note=True),
    "credit note with one minus": invoice(-119, line(100), taxes=[tax(19)], is_credit_note=True),
    "no lines": invoice(119, subtotal=100, taxes=[tax(19)]),
    "a heading among the lines": invoice(40, line(None), line(40)),
    "a line with only a price": invoice(60, line(None, 2, 10), line(40)),
    "price for a hundred": invoice(30, line(30, 500, 6, price_quantity=100)),
    "surcharge": invoice(86, line(86, 2, 40, charge_amount=6)),
    "levy within a line": invoice(50, line(50), line(2, is_included=True)),
    "an exempt line": invoice(138, line(100), line(30), taxes=[tax(8, 8)]),
    "a shared discount": invoice("124.20", line(100), line(30), adjustments=[-13], taxes=[tax("7.20", 8)]),
    "two taxes on one base": invoice(118, line(100, tax_percent=18), taxes=[tax(9, 9), tax(9, 9)]),
    "tax on the gross": invoice(200, line(200), taxes=[tax(36, 18, is_included=True)], currency="BRL"),
    "tax on the gross, added": invoice(200, line(164), taxes=[tax(36, 18)], currency="BRL"),
    "tax on the gross of many": invoice(200, *[line(10)] * 20, taxes=[tax(36, 18, is_included=True)], currency="BRL"),
    "tax on a tax": invoice(132, line(100), taxes=[tax(10, 10), tax(22, 20)]),
    "withheld at a rate": invoice(106, line(100, tax_percent=21), taxes=[tax(21, 21), tax(-15, 15)]),
    "many lines, some exempt": invoice(204, *[line(10)] * 20, taxes=[tax(4, 8)]),
    "three decimals": invoice("45.125", line("45.125"), currency="KWD"),
    "partly paid": invoice(100, line(100), amount_due=40),
}


@pytest.mark.parametrize("name", TRUE_INVOICES)
def test_a_true_invoice_is_accepted_and_not_with_another_total(name):
    data = TRUE_INVOICES[name]
    assert parse(data, InvoiceSchema).total == Decimal(data["total"])
    with pytest.raises(ValidationError, match="total is"):
        InvoiceSchema.model_validate(data | {"total": Decimal(data["total"]) + 3})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (invoice(100, line(100), taxes=[tax(19)]), "come to 119"),
        (invoice(90, line(100), adjustments=[10]), "come to 110"),
        (invoice(-119, line(100), taxes=[tax(19)]), "come to 119"),
        (invoice(119, line(100), subtotal=110, taxes=[tax(19)]), r"subtotal \(110\)"),
        (invoice("10.05", line("10.03"), currency="EUR"), "come to 10.03"),
        (invoice(100, line(100, 3, 50)), "lines.0: amount is 100"),
        (invoice(80, line(80, 2, 50, discount_percents=[10])), "lines.0: amount is 80"),
        (invoice(119, line(None), line(40)), "come to 40"),
        (invoice(119, line(40), lacks_lines=True), "come to 40"),
        (invoice(2, line(2), line(50, is_included=True)), "lines.1: is_included"),
        (invoice(30, line(30, 500, 6, price_quantity=10)), "lines.0: amount is 30"),
        (invoice(240, line(200), taxes=[tax(40, 2)]), "40 is not 2% added to"),
        (invoice(240, subtotal=200, taxes=[tax(40, 25)]), "40 is not 25%"),
        (invoice(200, line(200), taxes=[tax(40, 20, is_included=True)]), "40 is not 20% included in"),
        (invoice(200, *[line(10)] * 20, taxes=[tax(40, 20, is_included=True)]), "40 is not 20% included in"),
        (invoice(320, line(100, tax_percent=10), line(200, tax_percent=0), taxes=[tax(20, 10)]), "20 is not 10%"),
        (invoice(200, line(200), taxes=[tax(36, 12, is_included=True)], currency="BRL"), "36 is not 12%"),
        (invoice("45.000", line("45.000"), currency="EUR"), "more decimals"),
        (invoice(45.5, line(45.5), currency="CLP"), "more decimals"),
        (invoice(1, issue_date="2026-06-30", due_date="2026-05-31"), "due_date"),
        (invoice("1e400", line(1)), "too large"),
    ],
)
def test_what_does_not_add_up_is_refused(data, message):
    with pytest.raises(ValidationError, match=message):
        InvoiceSchema.model_validate(data)


def test_only_the_caller_can_waive_the_sum_of_the_lines():
    class Excerpt(InvoiceSchema):
        """Part of an invoice."""

        allows_missing_lines = True

    assert try_parse(invoice(119, line(40), lacks_lines=True), Excerpt).ok
    assert not try_parse(invoice(119, line(40)), Excerpt).ok


@pytest.mark.parametrize(("printed", "is_accepted"), [("45.000", False), ("45.00", True), ("45", True)])
def test_a_total_is_not_the_start_of_its_thousands(printed, is_accepted):
    assert try_parse(invoice(45.0), InvoiceSchema, context={"sources": f"Total {printed}"}).ok is is_accepted


@pytest.mark.parametrize(
    ("schema", "stored"),
    [
        (InvoiceSchema, invoice("45.000", line("1"), taxes=[tax("9", "2")], lacks_lines=True)),
        (MoneySchema, {"amount": "18.500", "currency": "CLP"}),
        (CitedAnswerSchema, {"answer": "Yes.", "citations": []}),
    ],
)
def test_what_was_stored_opens_although_it_would_be_refused_now(schema, stored):
    content = {"class_name": f"{schema.__module__}.{schema.__name__}", "data": json.dumps(stored)}
    message = {"role": "assistant", "content": content, "turn_id": "1"}
    history = ChatHistory()
    with using_sources("Something else"):
        assert not try_parse(stored, schema).ok
        history.load(json.dumps({"history": [message], "max_messages": None, "current_turn_id": "1"}))
    assert holds(history.history[0].content.model_dump(mode="json"), stored)


DOCUMENT = "Rechnung 7, 04.03.2025\n2 Chair 550,00 1.100,00\nDiscount 100,00\nVAT 19% 190,00\nTotal €1.190,00"
REPLY = invoice(1190, line(1100, 2, 550), adjustments=[-100], taxes=[tax(190, 19)], number="7", currency="EUR")


@pytest.mark.parametrize("target", [InvoiceSchema, Sourced[InvoiceSchema]])
def test_an_invoice_is_checked_against_the_sources_in_use(target):
    with using_sources(DOCUMENT):
        assert parse(REPLY, target).total == 1190
        [total] = try_parse(REPLY | {"total": 1790}, target).error.problems
        [day] = try_parse(REPLY | {"due_date": "2025-04-04"}, target).error.problems
    assert (total.path, day.path) == (("total",), ("due_date",))
    assert "1.190,00" in total.message


def test_a_subclass_may_add_a_judgement():
    class Booked(InvoiceSchema):
        """An invoice with its account."""

        account: str

    context = {"sources": DOCUMENT}
    assert parse(REPLY | {"account": "Furniture"}, Booked, context=context).account == "Furniture"
    assert not try_parse(REPLY | {"account": "Furniture", "number": "8"}, Booked, context=context).ok


@pytest.mark.parametrize(
    ("given", "locale", "amount", "currency"),
    [
        ("€1.190,00", None, "1190.00", "EUR"),
        ("(250.00) USD", None, "-250.00", "USD"),
        ("1.200,- €", None, "1200", "EUR"),
        ("CHF 20.–", None, "20", "CHF"),
        ("$5", "en_CA", "5", "CAD"),
        ("12.500 €", "de_DE", "12500", "EUR"),
        ("62,50 ₾", "ka_GE", "62.50", "GEL"),
        ({"amount": "RM 9.50", "currency": "MYR"}, None, "9.50", "MYR"),
        ({"amount": "18.500", "currency": "CLP"}, "es_CL", "18500", "CLP"),
        ({"amount": "0.0025", "currency": "USD"}, None, "0.0025", "USD"),
        ({"amount": "£3"}, None, "3", "GBP"),
        ({"amount": "$5", "currency": "usd"}, "en_CA", "5", "USD"),
        ({"amount": "$5", "currency": "US dollars"}, None, "5", "USD"),
        ({"amount": "(250.00)", "currency": "€"}, None, "-250.00", "EUR"),
        ({"amount": "12.500", "currency": "KWD"}, None, "12.5", "KWD"),
        ({"amount": "1,190", "currency": "USD"}, None, "1190", "USD"),
        ({"amount": 0.1, "currency": "EUR"}, None, "0.1", "EUR"),
    ],
)
def test_money_is_read(given, locale, amount, currency):
    [money] = parse([given], list[MoneySchema], locale=locale)
    assert (money.amount, money.currency) == (Decimal(amount), currency)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("$5", "several currencies"),
        ("12.500 €", "could be 12.500 or 12500"),
        ({"amount": "1,190", "currency": "EUR"}, "could be 1.190 or 1190"),
        ({"amount": "18.500", "currency": "CLP"}, "more decimals"),
        ({"amount": 18.5, "currency": "CLP"}, "more decimals"),
        ("5", "currency"),
        ("€5 a month", "not one amount"),
        ("€5k", "not one amount"),
        ("5,-7 €", "not one amount"),
        ({"amount": "€5", "currency": "USD"}, "but the currency is"),
    ],
)
def test_money_that_is_in_doubt_is_refused(given, message):
    assert not try_parse([given], list[MoneySchema]).ok
    with pytest.raises(ValidationError, match=message):
        MoneySchema.model_validate(given)


def test_money_is_found_by_its_amount_and_its_sign():
    with using_sources(DOCUMENT):
        assert try_parse({"amount": 1190, "currency": "EUR"}, Sourced[MoneySchema]).ok
        assert not try_parse({"amount": 1190, "currency": "USD"}, Sourced[MoneySchema]).ok
