"""The field types whose rules belong to a standard: each as a reply gives it, and as a document states it."""

import pytest
from pydantic import TypeAdapter, ValidationError

from atomic_schemas import (
    CurrencyCode,
    Iban,
    LanguageCode,
    PhoneNumber,
    Sourced,
    TimeZoneName,
    VatNumber,
    parse,
    try_parse,
    using_sources,
)
from atomic_schemas.testing import sample

TYPES = {
    "currency": CurrencyCode,
    "phone": PhoneNumber,
    "iban": Iban,
    "vat": VatNumber,
    "language": LanguageCode,
    "zone": TimeZoneName,
}
ADAPTERS = {name: TypeAdapter(each) for name, each in TYPES.items()}
IBAN = "GB82WEST12345698765432"
LONDON = "+442079460958"


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("currency", "eur", "EUR"),
        ("currency", "try", "TRY"),
        ("currency", "€", "EUR"),
        ("currency", "US dollars", "USD"),
        ("currency", "HRK", "HRK"),
        ("phone", "+44 (0)20 7946 0958", LONDON),
        ("phone", "0044 20-7946-0958", LONDON),
        ("phone", "tel:+44.20.7946.0958", LONDON),
        ("phone", "+1 (415) 555-2671 ext. 12", "+14155552671;ext=12"),
        ("phone", "\u202a＋４４ 20 7946 0958\u202c", LONDON),
        ("phone", "+49 30/901820", "+4930901820"),
        ("iban", "BE68 5390 0754 7034", "BE68539007547034"),
        ("iban", "IBAN: gb82 west 1234\u00a05698 7654 32", IBAN),
        ("vat", "de 123 456 788", "DE123456788"),
        ("vat", "CHE-107.787.577 IVA", "CHE107787577IVA"),
        ("language", "EN", "en"),
        ("language", "German", "de"),
        ("language", "ger", "de"),
        ("language", "pt_br", "pt-BR"),
        ("language", "Brazilian Portuguese", "pt-BR"),
        ("language", "zh-hant-tw", "zh-Hant-TW"),
        ("language", "fil", "fil"),
        ("zone", "america/new york", "America/New_York"),
        ("zone", "utc", "UTC"),
        ("zone", "UTC+02:00", "Etc/GMT-2"),
        ("zone", "GMT-5", "Etc/GMT+5"),
    ],
)
def test_is_read_and_then_stays_as_it_is(name, given, value):
    assert ADAPTERS[name].validate_python(given) == value == ADAPTERS[name].validate_python(value)


@pytest.mark.parametrize(
    ("name", "given", "advice"),
    [
        ("currency", "$", "several currencies"),
        ("currency", "kr", "several currencies"),
        ("currency", "EUX", "not a known currency"),
        ("currency", "XXX", "not a known currency"),
        ("phone", "020 7946 0958", "calling code"),
        ("phone", "+44 20 7946 095", "check each digit"),
        ("phone", f"{LONDON} or +442079460959", "one phone number"),
        ("phone", f"Fax {LONDON}", "one phone number"),
        ("phone", "+49 30 901820 / 21", "one phone number"),
        ("iban", "BE41539007547035", "check digits"),
        ("phone", "()", "not a phone number"),
        ("iban", "GB82WEST12345698765423", "check digits"),
        ("iban", "", "not an IBAN"),
        ("iban", "see the invoice", "not an IBAN"),
        ("iban", "12345678", "not an IBAN"),
        ("iban", "GB82WEST123456", "not an IBAN"),
        ("iban", "ZZ82WEST12345698765432", "not an IBAN"),
        ("vat", "DE123456789", "check digits"),
        ("vat", "123456788", "country code"),
        ("language", "xx", "not a known language"),
        ("language", "und", "not a known language"),
        ("language", "en-UK", "not a known language"),
        ("zone", "PST", "IANA"),
        ("zone", "EST", "IANA"),
        ("zone", "+02:17", "IANA"),
        ("zone", "Europe/Munich", "IANA"),
    ],
)
def test_is_refused_with_advice(name, given, advice):
    with pytest.raises(ValidationError, match=advice):
        ADAPTERS[name].validate_python(given)


def test_a_locale_gives_the_country():
    assert parse('["$"]', list[CurrencyCode], locale="en_CA") == ["CAD"]
    assert parse('["020 7946 0958"]', list[PhoneNumber], locale="en_GB") == [LONDON]
    assert parse('["0044 20 7946 0958"]', list[PhoneNumber], locale="de_DE") == [LONDON]
    assert not try_parse('["020 7946 0958"]', list[PhoneNumber], locale="en").ok


@pytest.mark.parametrize(
    ("name", "value", "stating", "not_stating"),
    [
        ("currency", "EUR", "Total €5", "Total £5"),
        ("currency", "USD", "Total $5", "Total 5"),
        ("currency", "USD", "a $5 fee", "HK$5, R$ 5"),
        ("currency", "CAD", "5 dollars", "5 US dollars"),
        ("currency", "SEK", "99kr", "99krw"),
        ("currency", "MYR", "RM12.90", "RM Holdings, FORM12"),
        ("phone", "+12079460958", "+1 207 946 0958", "+44 20 7946 0958"),
        ("currency", "CHF", "5CHF", "5 SEK"),
        ("currency", "TRY", "5 TRY", "try 5"),
        ("phone", LONDON, "Call 020 7946 0958.", "Call 020 7946 0959."),
        ("phone", LONDON, "+44 (0)20 7946-0958", "+1 207 946 0958"),
        ("phone", "+14155552671", "(415) 555-2671", "555-2671"),
        ("phone", "+14155552671;ext=12", "415.555.2671 ext. 12", "415.555.2671 ext. 13"),
        ("phone", "+14155552671;ext=12", "+1 415 555 2671 x12", "+1 415 555 2671"),
        ("iban", IBAN, "IBAN GB82 WEST 1234 5698 7654 32", "GB82 WEST 1234 5698 7654 33"),
        ("vat", "DE123456788", "USt-IdNr. DE 123 456 788", "DE 123 456 789"),
        ("vat", "DE123456788", "VAT no. 123456788", "VAT no. 1234567880"),
        ("language", "de", "Sprache: Deutsch", "Rio de Janeiro"),
        ("language", "it", "Language: it", "Send it"),
        ("language", "pt-BR", "locale pt_BR", "locale pt_PT"),
        ("zone", "America/New_York", "3 pm EDT", "3 pm PDT"),
        ("zone", "America/New_York", "3 pm New York time", "3 pm in York"),
        ("zone", "Europe/Berlin", "Central European Time", "Eastern European Time"),
    ],
)
def test_is_found_in_a_source_by_its_meaning(name, value, stating, not_stating):
    target = list[Sourced[TYPES[name]]]
    with using_sources(stating):
        assert parse([value], target) == [value]
    with using_sources(not_stating):
        assert "is not stated" in str(try_parse([value], target).error)


@pytest.mark.parametrize("name", TYPES)
def test_has_a_sample(name):
    value = sample(TYPES[name])
    assert ADAPTERS[name].validate_python(value) == value


@pytest.mark.parametrize(
    ("kind", "text"), [(Iban, "IBAN GB82 WEST 1234 5698 7654 33"), (Iban, "not given"), (VatNumber, "DE 136 695 977")]
)
def test_a_refused_number_is_quoted_as_it_was_written(kind, text):
    assert f'"{text}"' in str(try_parse([text], list[kind]).error)
