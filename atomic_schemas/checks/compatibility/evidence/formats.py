"""Ordinary texts in each format, for counterexamples, samples and messages."""

from datetime import datetime, timedelta

_FIRST_MOMENT = datetime(2024, 1, 2, 3, 4, 5)
_TEXTS = {
    "date": "{moment:%Y-%m-%d}",
    "date-time": "{moment:%Y-%m-%dT%H:%M:%S}Z",
    "time": "{moment:%H:%M:%S}Z",
    "partial-time": "{moment:%H:%M:%S}",
    "duration": "PT{small}H",
    **dict.fromkeys(("email", "idn-email"), "{word}@example.com"),
    **dict.fromkeys(("hostname", "host-name", "idn-hostname"), "{word}.example.com"),
    **dict.fromkeys(("uri", "url", "iri", "uri-reference", "iri-reference"), "https://example.com/{word}"),
    "uri-template": "https://example.com/{{{word}}}",
    **dict.fromkeys(("ipv4", "ip-address", "ipvanyaddress"), "192.0.2.{small}"),
    "ipv6": "2001:db8::{small}",
    **{f"uuid{version}": f"12345678-1234-{version or 4}234-8234-{{number:012x}}" for version in ("", *range(1, 9))},
    "json-pointer": "/{word}",
    "relative-json-pointer": "1/{word}",
    "json-string": '"{word}"',
    **dict.fromkeys(("base64", "byte"), "YQ== Yg== Yw== ZA=="),
    "country": "US BR DE IN JP KE",
    "digits": "{moment:%j%M}",
    "currency": "USD BRL EUR INR JPY",
    "phone": "+4420794600{small:02}",  # A range that is kept for fiction.
    "iban": "GB82WEST12345698765432",
    "vat": "DE123456788",
    "language": "en de hi ja pt-BR",
    "zone": "Africa/Nairobi America/Lima Asia/Tokyo Europe/Paris",
}


def text_in_format(form: str, number: int = 0, word: str = "name") -> str:
    """Return one of many texts in a format, or an empty one if the format is not known."""
    choices = _TEXTS.get(form, "").split(" ")
    moment = _FIRST_MOMENT + timedelta(minutes=number)
    return choices[number % len(choices)].format(moment=moment, number=number, small=number % 99 + 1, word=word)
