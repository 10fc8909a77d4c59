"""A currency or a unit on a number agrees with its field, or the reply is refused."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, BeforeValidator, Field, create_model

from atomic_schemas import parse, try_parse
from atomic_schemas.notation.locales import current_locale
from tests.parsing.table import refuses


def read(name, written, description=None, annotation=float, **options):
    target = create_model("Holder", **{name: (annotation, Field(description=description))})
    result = try_parse(f'{{"{name}": "{written}"}}', target, **options)
    return getattr(result.value, name) if result else None


@pytest.mark.parametrize(
    ("name", "description", "written", "expected"),
    [
        ("price", None, "€12,50", 12.5),
        ("price_usd", None, "$12.50", 12.5),
        ("price_usd", None, "12 dollars", 12),
        ("price_usd", None, "C$12", None),
        ("price_usd", None, "5000 JPY", None),
        ("priceInEuros", None, "£3", None),
        ("price_pounds", None, "€3", None),
        ("price_try", None, "₺3", 3),
        ("top_price", None, "$3", 3),
        ("price", "In US dollars", "5 CAD", None),
        ("price", "Price in US dollars", "5 USD", 5),
        ("price", "The sum of ALL lines (EUR)", "5 €", 5),
        ("price", "In USD; convert from EUR", "5 €", None),
        ("price_cents", None, "$12", None),
        ("price", "In cents", "$12", None),
        ("revenue_millions", None, "$5 million", 5),
        ("revenue", None, "$5 million", None),
        ("revenue_millions", None, "$4.2M", 4.2),
        ("revenue_millions", None, "$4.2B", None),
        ("revenue_m", None, "$4,200,000", None),
        ("revenue", "In $M", "$4,200,000", None),
        ("revenue", "In $M", "$4.2m", 4.2),
        ("price", "In minor units", "$12", None),
        ("price", "What a minor pays", "$12", 12),
        ("monthly_rent", None, "$900/month", 900),
        ("annual_rent", None, "$900/month", None),
        ("area", "In square feet", "850 sq ft", 850),
        ("area", "In square feet", "850 ft", None),
        ("rate", "Interest in percent", "4.5%", 4.5),
        ("rate", "The percentage, as a fraction", "4.5%", None),
        ("cost_last_year", None, "$5", 5),
        ("price_per_kg", None, "$5", 5),
        ("price_per_kg", None, "$5/kg", 5),
        ("price_per_kg", None, "$5/lb", None),
        ("price_per_kg", None, "5 kg", None),
        ("weight_kg", None, "$5", None),
        ("weight_grams", None, "250g", 250),
        ("weight_kg", None, "2 kilograms", 2),
        ("weight_kg", None, "250 g", None),
        ("weight_grams", None, "1.250 g", None),
        ("weight", None, "2 KGS", None),
        ("weight", "Net weight in grams", "250 g", 250),
        ("weight", "In grams, converted from pounds", "2 lb", None),
        ("height", "Height (m)", "1,85 m", 1.85),
        ("length_m", None, "5 min", None),
        ("duration_min", None, "45 minutes", 45),
        ("min_age", None, "45 min", None),
        ("temperature_c", None, "-4 °C", -4),
        ("temperature_c", None, "40°F", None),
        ("speed_kmh", None, "50 km/h", 50),
        ("systolic_mmhg", None, "120 mmHg", 120),
        ("num_nights", None, "3 nights", 3),
        ("num_nights", None, "3 days", None),
        ("hours", None, "2 hours or so", None),
        ("hours", None, "2 hours 30", None),
        ("discount_percent", None, "15%", 15),
        ("discount", None, "15%", None),
        ("quantity", None, "1 1/2", 1.5),
        ("quantity", None, "¾", 0.75),
        ("quantity", None, "3/4", 0.75),
        ("quantity", None, "8/10", None),
        ("score", None, "3/4", None),
        ("cups", None, "2½ cups", 2.5),
        ("balance", None, "(250.00)", -250),
        ("change", None, "($1,250.00)", -1250),
        ("footnote", None, "(2)", None),
    ],
)
def test_a_number_and_its_field(name, description, written, expected):
    assert read(name, written, description) == expected


class Line(BaseModel):
    amount: Decimal


class Bill(BaseModel):
    total: Decimal | None = None
    lines: list[Line] = []
    currency: str = "USD"


@pytest.mark.parametrize(
    ("reply", "is_read"),
    [
        ({"total": "$5"}, True),
        ({"total": "€5"}, False),
        ({"total": "€5", "currency": None}, False),
        ({"total": "€5", "Currency": "eur"}, True),
        ({"total": "$5", "currency": "CAD"}, True),
        ({"total": "US$5", "currency": "CAD"}, False),
        ({"total": "$1.500", "currency": "CLP"}, False),
        ({"lines": [{"amount": "5 €"}], "currency": "€"}, True),
        ({"lines": [{"amount": "5 €"}]}, False),
    ],
)
def test_the_currency_beside_a_number(reply, is_read):
    assert try_parse(reply, Bill).ok is is_read


def test_a_currency_that_the_schema_asks_for_does_not_vanish():
    refuses('{"amount": "€5"}', create_model("Price", amount=float, currency=(str | None, None)), "invalid")


def test_each_amount_has_its_own_currency_field():
    Swap = create_model("Swap", sold_amount=float, sold_currency=str, bought_amount=float, bought_currency=str)
    reply = {"sold_amount": "€5", "sold_currency": "EUR", "bought_amount": "£4", "bought_currency": "GBP"}
    assert try_parse(reply, Swap).ok
    assert not try_parse(reply | {"bought_amount": "€4"}, Swap).ok


def test_amounts_with_no_stated_currency_must_share_one():
    assert parse('["$5", "7 USD"]', list[float]) == [5, 7]
    refuses('["$5", "€7"]', list[float], "invalid")


def test_the_unit_beside_a_number():
    Ingredient = create_model("Ingredient", quantity=float, unit=(Literal["g", "ml"], "g"))
    assert parse({"quantity": "250 grams"}, Ingredient).quantity == 250
    assert not try_parse({"quantity": "250 ml"}, Ingredient).ok


def test_a_default_from_a_factory_counts():
    Price = create_model("Price", amount=float, currency=(str, Field(default_factory=lambda: "USD")))
    assert [try_parse({"amount": amount}, Price).ok for amount in ("$5", "€5")] == [True, False]


@pytest.mark.parametrize(
    ("beside", "is_read"),
    [({"unit": "kg"}, True), ({"unit": "lb"}, False), ({"currency": "$"}, True), ({"currency": "EUR"}, False)],
)
def test_an_unknown_key_that_names_another_measure_is_not_dropped(beside, is_read):
    Parcel = create_model("Parcel", weight_kg=float, price_usd=float)
    assert try_parse({"weight_kg": 2, "price_usd": 5} | beside, Parcel).ok is is_read


def test_the_repair_names_what_was_left_out():
    assert [str(each) for each in try_parse('{"total": "$5"}', Bill).repairs] == ['total: number (without "$")']


@pytest.mark.parametrize(
    ("annotation", "written", "locale", "expected"),
    [
        (Decimal, "12.500", "de_DE", 12500),
        (float, "12.500", "de-DE", 12500),
        (int, "-12.500", "de_DE", -12500),
        (float, "12.500", "en_US", 12.5),
        (float, "12.5", "de_DE", 12.5),
        (float, "0.125", "de_DE", 0.125),
        (float, "1,234", "de_DE", 1.234),
        (float, "1,234", "en_GB", 1234),
        (float, "1,234", "de_CH", None),
        (int, "1,234", "de_DE", None),
        (dt.date, "04.03.2025", "de_DE", dt.date(2025, 3, 4)),
        (dt.date, "04/03/2025", "en_US", dt.date(2025, 4, 3)),
        (dt.date, "04/03/2025", "ja_JP", None),
        (dt.date, "2025/03/04", "de_DE", dt.date(2025, 3, 4)),
        (dt.date, "2025年3月4日", "ja_JP", dt.date(2025, 3, 4)),
        (dt.date, "Dienstag, 4. März 2025", "de_DE", dt.date(2025, 3, 4)),
        (dt.date, "Montag, 4. März 2025", "de_DE", None),
        (dt.date, "1er février 2025", "fr_FR", dt.date(2025, 2, 1)),
        (dt.date, "4 de marzo de 2025", "es", dt.date(2025, 3, 4)),
        (dt.date, "4 марта 2025 г.", "ru_RU", dt.date(2025, 3, 4)),
        (dt.date, "4. März 2025", None, dt.date(2025, 3, 4)),
        (dt.date, "4 de marzo de 2025", None, dt.date(2025, 3, 4)),
        (dt.date, "4 listopada 2025", None, None),
        (dt.date, "März 2025", None, None),
        (float, "１２.５", None, 12.5),
        (float, "10²", None, None),
        (dt.datetime, "04.03.2025 14:30", "de_DE", dt.datetime(2025, 3, 4, 14, 30)),
    ],
)
def test_a_locale_settles_what_has_two_readings(annotation, written, locale, expected):
    assert read("it", written, annotation=annotation, locale=locale) == expected


def test_a_locale_leaves_a_json_number_alone():
    assert parse("[12.500]", list[Decimal], locale="de_DE") == [Decimal("12.5")]


def test_a_validator_learns_the_locale_only_while_it_runs():
    target = list[Annotated[str | None, BeforeValidator(lambda _: current_locale())]]
    assert parse("[1]", target, locale="fr_FR") == ["fr_FR"]
    assert parse("[1]", target) == [None]


@pytest.mark.parametrize(
    ("name", "beside", "is_read"),
    [
        ("revenue_usd", {"unit": "millions"}, False),
        ("revenue_usd", {"figures": "in thousands"}, False),
        ("revenue_usd", {"in_millions": True}, False),
        ("revenue_millions", {"unit": "millions"}, True),
        ("weight", {"weight_unit": "lb"}, False),
        ("score", {"out_of": 5}, False),
        ("score", {"max_score": 5}, False),
        ("score", {"scale": "1-5"}, False),
        ("score", {"out_of": 10}, True),
        ("score", {"judge": "Ada"}, True),
    ],
)
@pytest.mark.parametrize("options", [{}, {"unknown_keys": "drop"}, {"mode": "salvage"}])
def test_a_key_that_gives_a_scale_is_dropped_only_if_it_agrees(name, beside, is_read, options):
    target = create_model("Holder", **{name: (float, Field(le=10))})
    assert try_parse({name: 4} | beside, target, **options).ok is is_read
