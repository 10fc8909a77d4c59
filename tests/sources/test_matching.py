"""What states a value, type by type, with a case on each side of every rule."""

import datetime as dt
import enum
import json
from decimal import Decimal
from typing import Literal
from uuid import UUID

import pytest
from hypothesis import given, strategies as st
from pydantic import HttpUrl, SecretStr, TypeAdapter, ValidationError, create_model

from atomic_schemas import (
    CalendarDate,
    CountryCode,
    CurrencyCode,
    Email,
    Sourced,
    TimeZoneName,
    WebUrl,
    locate,
    try_parse,
    using_sources,
)
from atomic_schemas.notation.locales import MONTH_LANGUAGES, month_names

MARCH_3 = dt.date(2026, 3, 3)


def passages(value, source, locale=None):
    return [source[span.start : span.end] for span in locate(value, source, locale=locale)[()]]


def accepts(annotation, value, source):
    try:
        TypeAdapter(Sourced[annotation]).validate_python(value, context={"sources": source})
    except ValidationError as error:
        assert "is not stated" in str(error)
        return False
    return True


@pytest.mark.parametrize(
    ("value", "source", "passage"),
    [
        ("Acme Ltd.", "Sold by ACME  LTD, London", "ACME  LTD"),
        ("12 High St, Leeds", "12 High St.\r\nLeeds", "12 High St.\r\nLeeds"),
        ("LLC", "Acme, L.L.C.", "L.L.C"),
        ("O'Brien", "Ms O’Brien’s flat", "O’Brien"),
        ("Smith and Sons", "Smith & Sons", "Smith & Sons"),
        ("R&D", "r & d costs", "r & d"),
        ("office staff", "the oﬃce staﬀ left", "oﬃce staﬀ"),
        ("international", "an inter-\n  national firm", "inter-\n  national"),
        ("international", "inter\u00adnational", "inter\u00adnational"),
        ("Paul", "Jean-\nPaul", "Paul"),
        ("café", "a cafe\u0301 here", "cafe\u0301"),
        ("STRASSE", "die Straße", "Straße"),
        ("istanbul", "İSTANBUL", "İSTANBUL"),
        ("οδός", "ΟΔΌΣ", "ΟΔΌΣ"),
        ("ABC 123", "ＡＢＣ１２３", "ＡＢＣ１２３"),
        ("東京", "本社は東京都にある", "東京"),
        ("iPhone", "新しいiPhoneを買う", "iPhone"),
        ("서울", "서울에서 만나요", "서울"),
        ("กรุงเทพ", "ไปกรุงเทพวันนี้", "กรุงเทพ"),
        ("Acme Widget", "😀 Acme™ Widget¹", "Acme™ Widget"),
        ("C++", "knows C and C++", "C"),
        ("-5 °C", "at −5°C", "5°C"),
        ("1500 kg", "1,500 kg", "1,500 kg"),
        ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00", "DE89 3704 0044 0532 0130 00"),
        ("INV2024001", "INV-2024-001", "INV-2024-001"),
        ("AA-", "rated AA−", "AA"),
        ("€", "5 €", "€"),
        ("1.5 mg", "1,5 mg", "1,5 mg"),
        ("555-123-4567", "555.123.4567", "555.123.4567"),
        ("2026-03-03", "on 3 March 2026", "3 March 2026"),
        ("15:30", "at 3:30 pm", "3:30 pm"),
        ("EUR", "5 €", "€"),
        ("Oak bench", "1  Oak    80.00\n   bench", "Oak    80.00\n   bench"),
        ("Gartenbank", "Garten-\r\n         80.00\r\nbank", "Garten-\r\n         80.00\r\nbank"),
        ("Oak bench", "| Oak   | 1 |\n| bench |   |", "Oak   | 1 |\n| bench"),
        ("10²", "10 or 10²", "10"),
        ("g mol⁻¹", "7 g mol⁻¹", "g mol"),
    ],
)
def test_text_is_found_at_its_place_in_the_original(value, source, passage):
    assert passages(value, source) == [passage]


@pytest.mark.parametrize(
    ("value", "source"),
    [
        ("safe", "unsafe"),
        ("Acme Corp", "Acme Corporation"),
        ("Acme Ltd", "Acme Holdings Ltd"),
        ("national", "inter-\nnational"),
        ("inter", "inter-\nnational"),
        ("inter", "inter\u00adnational"),
        ("cafe", "cafe\u0301"),
        ("cafe", "café"),
        ("f", "ﬁ"),
        ("राम", "रामायण"),
        ("서우", "서울"),
        ("京東", "東京都"),
        ("INV-1043", "INV-1042"),
        ("INV-104", "INV-1042"),
        ("5%", "1.5%"),
        ("15 mg", "1.5 mg"),
        ("1.5 mg", "15 mg"),
        ("1234567", "12345.67"),
        ("12 cup", "1/2 cup"),
        ("2024-1-12", "2024-11-2"),
        ("102", "10²"),
        ("10²", "10³"),
        ("10", "10²"),
        ("C++", "C and C#"),
        ("C#", "C and C++"),
        ("$5", "€5"),
        ("x < 5", "x > 5"),
        ("-5 °C", "5 °C"),
        ("AA-", "AA+ or AA"),
        ("1.5 mg", "1-5 mg"),
        ("1-2 tablets", "1/2 tablets"),
        ("1.5-2 mg", "1-5-2 mg"),
        ("2026-03-04", "3 March 2026"),
        ("USD", "5 €"),
        ("Oak bench", "Oak      1\nbig\nbench"),
        ("Oak bench", "Oak      1\n         bench"),
        ("Oak bench", "Oak      1\n\n\n\nbench"),
        ("", "anything"),
        (" ", "any thing"),
        ("?", "anything"),
    ],
)
def test_other_text_is_not(value, source):
    assert passages(value, source) == []


@pytest.mark.parametrize(
    ("source", "stated", "unstated"),
    [
        ("€1.190,00", "1190", "9 190 1 1.19 119000 0"),
        ("$1,190.50.", "1190.5", "1190 50 1191"),
        ("1.190", "1190 1.19", "190 1"),
        ("CHF 1'190.00", "1190", "190"),
        ("1\u202f190,00 €", "1190", "1 190"),
        ("€1 190,00", "1190", "1 190"),
        ("12 000", "12000", "12 0"),
        ("Bolt 2 150.00", "2 150 2150", "215"),
        ("₹12,34,567", "1234567", "12 567"),
        ("RM9.00, 5kg", "9 5", "900"),
        ("Bolt,2,15", "2 15", "215"),
        ("sizes 1,2,3", "1 2 3", "123 1.2"),
        ("2,15 each", "2.15", "2 15"),
        ("only .5 left", "0.5", "5"),
        ("No.5", "5", "0.5"),
        ("version 1.2.3", "", "1.2 2.3 3"),
        ("at -5 or −7", "-5 -7", "5 7"),
        ("-$5.00, €-7", "-5 -7", "5 7"),
        ("pages 10-20, A-4", "10 20 4", "-20 -4"),
        ("Total - 5", "5", "-5"),
        ("(250.00), ($7), 3.10-", "-250 250 -7 -3.1", "25"),
        ("(2 items)", "2", "-2"),
        ("15%", "15 0.15", "1.5"),
        ("$2.5 million, 3k, 4万", "2500000 3000 40000", "250000"),
        ("$7 million, 8 Millionen, 9 Mrd., 6 milhões", "7000000 8000000 9000000000 6000000", "7 8 9 6"),
        ("7億円, 8 млн руб., 9 juta, 6 milyon", "700000000 8000000 9000000 6000000", "7 8 9 6"),
        ("$7m, 8 M€, a 9 m pole, 6 min, 4 m²", "7000000 8000000 9 6 4", "7 8 6000 4000000"),
        ("$7+ million, **8** million, 9  juta, 6  K", "7000000 8000000 9000000 6", "7 8 9 6000"),
        ("a 7-million deal, 2 to 3 million", "7000000 2000000", "7 2"),
        ("$12,500 for 3,200 units", "12500 3200", "12.5 3.2"),
        ("Milk $3.50 T\nTea €2,10 B\nTable 4\nMillions", "3.5 2.1 4", ""),
        ("2 Bio Äpfel, 3 Bio. Euro", "2 3000000000000", "3"),
        ("$7MM", "7000000", "7"),
        ("Rp. 45.000", "45000", "45"),
        ("1,659 €/l, total 74,99 €", "1.659", "1659"),
        ("$3.459 a gallon", "3.459", ""),
        ("12.500 kg at 3.20", "12.5", "12500"),
        ("3.1 Umfang\nAb 15.01. sind es 12.500", "12500 12.5", ""),
        ("two (2) years, three (3).\n(4) The buyer", "2 3 4", "-2 -3 -4"),
        ("Loss   (250)   (3)", "-250 -3", ""),
        ("£55-70k", "55000 70000", "-70000"),
        ("$2 to $3.5 million, 10–15%", "2000000 3500000 0.1 0.15", "2000"),
        ("between 4 and 6 million", "4000000 6000000", ""),
        ("page 4 and 6 million more", "4 6000000", "4000000"),
        ("Item 2 - $5 million", "2 5000000", "2000000"),
        ("£900-2k", "900 2000", "900000"),
        ("from 3 to my 5k run, 6-8 miles", "3 5000 6", "3000 6000000"),
        ("5 miles", "5", "5000000"),
        ("1.5e6", "1500000", "1.5"),
        ("1½ cups, 3/4 inch", "1.5 0.75", "1 0.5"),
        ("twenty-five days", "25", "20 5"),
        ("Two hundred and five thousand and six", "205006", "200 5000"),
        ("someone often", "", "1 10"),
        ("٤٢ and １，２００", "42 1200", "4"),
        ("١٬٢٥٠٫٧٥", "1250.75", "250 75"),
        ("1億2,500万円、3万5千円、3만 5000원", "125000000 35000", "2500 25000000 30000 5000"),
        ("1,234百万円", "1234000000", "123400"),
    ],
)
def test_numbers(source, stated, unstated):
    found = [number for number in f"{stated} {unstated}".split() if passages(Decimal(number), source)]
    assert found == stated.split()


def test_every_type_of_number_is_compared_by_value():
    assert passages(19.99, "19,99") == passages(Decimal("19.990"), "19,99") == ["19,99"]
    assert passages(7, "7.00") == passages(7.0, "7.00") == ["7.00"]
    assert passages(float("nan"), "nan") == passages(2**53 + 1, str(2**53)) == []


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-03", "2026/3/3", "03/03/26", "3.3.2026", "03 - 03 - 2026", "20260303", "03032026", "03MAR2026"),
        *("3rd March 2026", "March 3, 2026", "Mar. 3rd,\n2026", "3-Mar-26", "3 Mar '26", "2026 Mar 3", "3» March 2026"),
        *("3rd day of March, 2026", "third of March 2026", "March 3-5, 2026", "3–5 March 2026"),
        *("3. März 2026", "3 de marzo de 2026", "3 mars 2026", "2026年3月3日", "2026년 3월 3일", "Mar 3 10:15:00 2026"),
    ],
)
def test_a_date_in_any_spelling(spelling):
    source = f"Page 5 of {spelling}, signed."
    assert passages(MARCH_3, source) == [spelling]
    for other in (dt.date(2026, 3, 4), dt.date(2026, 4, 3), dt.date(2025, 3, 3), dt.date(1926, 3, 3)):
        assert passages(other, source) == []


@pytest.mark.parametrize(
    "source",
    [
        *("March 2026", "3 March", "13 March 2026", "twenty-third of March 2026", "3 March 20261", "3 March 26.50"),
        *("10.3.3.26", "3.3.26.1", "3 3 26", "120260303", "3 Marches 2026"),
    ],
)
def test_what_is_not_that_date(source):
    assert passages(MARCH_3, source) == []


@pytest.mark.parametrize(
    ("source", "locale", "dates"),
    [
        ("04/03/26", None, ["2026-03-04", "2026-04-03"]),
        ("04/03/26", "en_GB", ["2026-03-04"]),
        ("04/03/26", "en_US", ["2026-04-03"]),
        ("04/03/26", "ja_JP", ["2004-03-26"]),
        ("26/03/2004", "en_US", ["2004-03-26"]),
        ("2026-03-04", "de_DE", ["2026-03-04"]),
        ("4 marca 2026", "pl_PL", ["2026-03-04"]),
        ("4 marca 2026", None, ["2026-03-04"]),
        ("4 kwi 2026, 3 kwi 2026", None, []),
        ("3 kwi 2026", "pl_PL", ["2026-04-03"]),
        ("04/03/2026, due 25/03/2026", None, ["2026-03-04"]),
        ("04/03/2026, due 04/25/2026", None, ["2026-04-03"]),
        ("04/03/2026, due 25/03/2026", "en_US", ["2026-04-03"]),
        ("Statement for 2026. 04/03 Tea, 04/25 Cake", None, ["2026-04-03"]),
    ],
)
def test_a_locale_or_another_date_settles_the_order_and_a_locale_adds_its_months(source, locale, dates):
    tried = ["2004-03-26", "2026-03-04", "2026-04-03"]
    with using_sources(source):
        assert [date for date in tried if try_parse(f'"{date}"', Sourced[dt.date], locale=locale).ok] == dates


@pytest.mark.parametrize(
    ("source", "stated", "unstated"),
    [
        ("28 February - 10 March 2026", "2026-02-28", "2010-02-28"),
        ("Dec 15 to Jan 14, 2026", "2025-12-15", "2026-12-15"),
        ("vom 15.01. bis 14.02.2026", "2026-01-15", "2025-01-15"),
        ("del 2 de mayo al 6 de junio de 2026", "2026-05-02", "2026-06-02"),
        ("3 March 26 - 5 April 26", "2026-03-03", "2026-03-26"),
        ("Paid 12.05 - 31.07.2026", "2026-07-31", "2026-05-12"),
    ],
)
def test_the_start_of_a_period_may_take_its_year_from_the_end(source, stated, unstated):
    assert accepts(dt.date, stated, source)
    assert not accepts(dt.date, unstated, source)


@pytest.mark.parametrize("language", ["en", "en_GB", *MONTH_LANGUAGES])
def test_a_month_that_is_read_without_a_locale_is_found_without_one(language):
    for name, month in month_names(language).items():
        written, day = f"4 {name} 2025", dt.date(2025, month, 4)
        assert try_parse(json.dumps(written), dt.date).value == day
        assert passages(day, f"({written})") == [written]
        assert passages(day.replace(month=month % 12 + 1), written) == []


@pytest.mark.parametrize(
    "written", ["3 March", "Mar 3", "MAR03", "March 3rd", "03/03", "03.03.", "03-Mar", "3月3日", "3. März"]
)
def test_a_date_may_have_its_year_elsewhere(written):
    source = f"Statement 2026\n{written}  Tea  4.50"
    assert passages(MARCH_3, source)
    assert passages(MARCH_3.replace(year=2025), source) == passages(MARCH_3.replace(day=4), source) == []


def test_a_date_with_a_year_takes_no_other():
    assert passages(MARCH_3, "3 March 2025, 03/03/25 and 2026") == passages(dt.date(2026, 1, 2), "2026: 1/2 cup") == []


def test_bare_digits_are_stated_for_a_field_that_has_their_scale():
    values = dict.fromkeys(["revenue", "revenue_millions", "revenueUsdM", "revenue_bn", "height_m", "width_mm"], 4.2)
    found = [name for (name,), spans in locate(values, "$4.2 million").items() if spans]
    assert found == ["revenue_millions", "revenueUsdM"]
    for name, is_stated in ("revenue_millions", True), ("revenue", False):
        results = create_model("Results", **{name: Sourced[float]})
        assert try_parse({name: 4.2}, results, context={"sources": "$4.2 million"}).ok is is_stated


def test_a_locale_decides_what_a_billion_is():
    assert passages(10**12, "1 Billion", "de_DE") == passages(10**9, "1 Billion") == ["1 Billion"]
    assert passages(10**9, "1 Billion", "de_DE") == []


def test_a_locale_settles_separators():
    assert passages(12500, "12.500", "de_DE") == passages(12.5, "12.500", "en_US") == ["12.500"]
    assert passages(12.5, "12.500", "de_DE") == passages(150, "2 150,00", "fr_FR") == []


class Status(enum.Enum):
    PAST_DUE = 1
    PAID = "settled"


@pytest.mark.parametrize(
    ("annotation", "value", "stating", "other"),
    [
        (dt.date, "1958-07-01", "born 1/7/58", "born 1/7/59"),
        (CalendarDate, "2026-03-03", "3rd March 2026", "4th March 2026"),
        (dt.time, "15:00", "at 3 p.m.", "at 3 a.m."),
        (dt.time, "15:00", "from 3-5pm", "room 15"),
        (dt.time, "15:30", "at 3:30", "at 03:30"),
        (dt.time, "15:30", "à 15h30", "10:15:30"),
        (dt.time, "03:30", "3時半", "午後3時30分"),
        (dt.time, "10:00", "10時", "10時5分、10時間"),
        (dt.time, "05:30", "at 05:30", "10:00:00+05:30"),
        (dt.time, "12:00", "at noon", "at 12am"),
        (dt.datetime, "2026-03-03T15:30:00Z", "2026-03-03T15:30:12", "3 March 2026 at 15:40"),
        (dt.datetime, "2026-03-03T00:00", "3 March 2026", "midnight"),
        (dt.time, "03:30", "上午3:30", "下午3:30"),
        (dt.time, "15:30+02:00", "15:30 CEST", "15:30 UTC+1"),
        (dt.time, "09:00Z", "09:00-10:00", "09:00:00-10:00"),
        (dt.datetime, "2026-03-03T15:30:00Z", "3 March 2026, 15:30 GMT", "3 March 2026, 3:30 pm EST"),
        (dt.datetime, "2026-03-03T20:30:00Z", "3 March 2026, 3:30 pm ET", "3 March 2026, 3:30 pm"),
        (TimeZoneName, "UTC+02:00", "16:00 (GMT+2)", "16:00 (GMT-2)"),
        (TimeZoneName, "Asia/Kolkata", "UTC+05:30", "UTC+05:00"),
        (TimeZoneName, "UTC", "16:00 UTC", "16:00 UTC+2"),
        (CurrencyCode, "RON", "62,50 lei", "62,50 TL"),
        (CurrencyCode, "GEL", "62,50 ₾", "62,50 ₺"),
        (CurrencyCode, "ZAR", "R 1 250,00", "R 12"),
        (dt.timedelta, "PT90M", "a 1.5-hour talk", "90 days"),
        (dt.timedelta, "PT90M", "1 hour and 30 minutes", "1 hour, then 30 minutes"),
        (dt.timedelta, "PT1H", "30 minutes and 1 hour", "1h45m"),
        (dt.timedelta, "PT105M", "1h45m", "105 km"),
        (dt.timedelta, "P3D", "3d", "3D printing"),
        (dt.timedelta, "P14D", "2 wks", "2 months"),
        (dt.timedelta, "PT0.5S", "500 ms", "500 s"),
        (UUID, str(UUID(int=10)), str(UUID(int=10)).upper(), str(UUID(int=11))),
        (SecretStr, "hunter2", "It is hunter2.", "**********"),
        (Status, 1, "It is past due", "It is due"),
        (Status, "settled", "Settled.", "Unsettled."),
        (Literal["in_stock", "sold"], "in_stock", "In stock", "Sold"),
        (CountryCode, "DE", "made in Germany", "Rio de Janeiro"),
        (CountryCode, "DE", "Berlin, Deutschland", "Denmark"),
        (CountryCode, "US", "Austin, U.S.A.", "write to us"),
        (CountryCode, "GB", "Leeds, UK", "Ukraine"),
        (CountryCode, "NO", "0150 Oslo, NO", "NO. 53, NO REFUNDS"),
        (CountryCode, "SD", "South Sudan and Sudan", "SOUTH\nSUDAN"),
        (CountryCode, "MX", "Estado de Mexico", "Santa Fe, New Mexico"),
        (CountryCode, "HK", "Hong Kong SAR", "Hong Kung"),
        (CountryCode | None, "NE", "from Niger", "from Nigeria"),
        (Email, "ann.lee@example.com", "<Ann.Lee@Example.com>.", "annlee@example.com"),
        (Email, "lee@example.com", "連絡はlee@example.comまで", "ann.lee@example.com lee@example.com.au"),
        (WebUrl, "https://example.com/", "Visit WWW.Example.com.", "ann@example.com shop.example.com"),
        (WebUrl, "https://example.com/a_(b)", "[it](https://example.com/a_(b)).", "https://example.com/A_(b)"),
        (WebUrl, "https://example.com/a", "(http://example.com/a/)", "https://example.com/a/b"),
        (HttpUrl, "https://example.com", "example.com", "example.com.au"),
    ],
)
def test_other_types_by_their_own_meaning(annotation, value, stating, other):
    assert accepts(annotation, value, stating)
    assert not accepts(annotation, value, other)


@given(st.lists(st.text(min_size=1), min_size=3, max_size=3))
def test_any_text_is_found_between_spaces(parts):
    before, words, after = parts
    if any(map(str.isalpha, words)):
        assert passages(words, f"{before} | {words} | {after}")


@given(st.text("0123456789 .,-/:()%½$eE٣²'ahm\n", max_size=40), st.sampled_from([7, MARCH_3, dt.time(3), "1 a"]))
def test_no_text_breaks_the_search(source, value):
    assert all(passage.strip() for passage in passages(value, source))


@given(st.decimals(1, 10**9, places=2), st.sampled_from([",.", ".,", "'.", "\u00a0,"]), st.integers(0, 9))
def test_one_changed_digit_is_never_accepted(amount, separators, place):
    source = "Total: " + f"{amount:,}".translate(str.maketrans(",.", separators))
    assert passages(amount, source)
    assert not passages(amount + Decimal(10) ** (place - 2), source)


def test_a_cell_wraps_within_its_row_and_not_into_the_next():
    table = "Folding garden   1   80.00\nbench\nOak table        2   €9.50\nLamp             1   20.00"
    assert passages("Folding garden bench", table)
    assert not passages("Oak table Lamp", table)
    assert not passages("Folding garden bench Oak table", table)
    assert not passages("Oak table Lamp", "1   Oak table\n2   Lamp")
    assert passages("Oak table", "1   Oak\n    table    9.50")
    assert passages("Timber and Joinery", "Timber and    Invoice:   12\nJoinery       Order:     34")
