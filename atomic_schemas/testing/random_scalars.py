"""Random numbers and texts within constraints, which go by their names in JSON Schema."""

import base64
import datetime as dt
import json
import math
import re
import string
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any
from uuid import UUID

from atomic_schemas.building.json_schema.patterns import matcher_of, tokens_of
from atomic_schemas.checks.compatibility.evidence.patterns import matching_text

WORDS = (
    *("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbour", "island", "juniper", "kestrel"),
    *("lantern", "meadow", "north", "orchard"),
)
_SAME_TEXT_AS = {
    **dict.fromkeys(("url", "iri", "uri-reference", "iri-reference"), "uri"),
    **dict.fromkeys(("host-name", "idn-hostname"), "hostname"),
    **dict.fromkeys(("ip-address", "ipvanyaddress"), "ipv4"),
    **{"idn-email": "email", "byte": "base64", "partial-time": "time", "uuid": "uuid4"},
}
# A class of characters gives those of the first alphabet that has any.
_ALPHABETS = (string.ascii_letters + string.digits, string.punctuation + " ", range(0x3000), range(0x3000, 0x20000))
_MOST_CHOICES = 64


def random_number(random: Random, kind: str, limits: Mapping[str, Any]) -> int | float | Decimal:
    """Return a number of a kind that is likely to be within ``limits``; it may fall on a bound that is exclusive."""

    def given(*names: str) -> list[Decimal]:
        return [Decimal(str(limits[name])) for name in names if name in limits]

    low = max(given("minimum", "exclusiveMinimum"), default=None)
    high = min(given("maximum", "exclusiveMaximum"), default=None)
    span = 100 * max([Decimal(1), *given("multipleOf")])
    if low is None:
        low = Decimal(0) if high is None or high > 0 else high - span
    high = low + span if high is None else high
    fineness = min((high - low).adjusted() - 2, -2)
    [step] = given("multipleOf") or [Decimal(1) if kind == "integer" else Decimal(10) ** fineness]
    number = low if low == high else step * random.randint(*sorted((math.ceil(low / step), math.floor(high / step))))
    return int(number) if kind == "integer" else float(number) if kind == "number" else number


def random_text(random: Random, form: str, limits: Mapping[str, Any]) -> str:
    """Return a text that is likely to be within ``limits``: one for its pattern, or else in the format ``form``."""
    shortest, longest = limits.get("minLength", 0), limits.get("maxLength")
    text = _matching(random, limits["pattern"], shortest) if "pattern" in limits else _in_format(random, form)
    return text.ljust(shortest, text[-1:].strip() or "a")[:longest]


def _in_format(random: Random, form: str) -> str:
    word, form = random.choice(WORDS), _SAME_TEXT_AS.get(form, form)
    if version := re.fullmatch("uuid([1-8])", form):
        text = str(UUID(int=random.getrandbits(128), version=4))
        return text[:14] + version[1] + text[15:]
    moment = dt.datetime(2024, 1, 1, tzinfo=dt.UTC) + dt.timedelta(minutes=random.randrange(2_000_000))
    texts = {
        "date": moment.date().isoformat(),
        "date-time": moment.isoformat(),
        "time": moment.time().isoformat(),
        "time-with-offset": moment.timetz().isoformat(),
        "duration": f"PT{moment.minute}M",
        "email": f"{word}@example.com",
        "hostname": f"{word}.example.com",
        "uri": f"https://example.com/{word}",
        "uri-template": f"https://example.com/{{{word}}}",
        "ipv4": f"192.0.2.{moment.minute}",
        "ipv6": f"2001:db8::{moment.minute}",
        "json-pointer": f"/{word}",
        "relative-json-pointer": f"1/{word}",
        "json-string": json.dumps(word),
        "base64": base64.b64encode(word.encode()).decode(),
        "country": random.choice(("BR", "DE", "IN", "JP", "KE")),
        "digits": str(random.randrange(10_000, 100_000)),
        "currency": ("BRL", "EUR", "INR", "JPY", "USD")[moment.minute % 5],
        "phone": f"+4420794600{moment.minute:02}",  # A range that is kept for fiction.
        "iban": "GB82WEST12345698765432",
        "vat": "DE123456788",
        "language": ("de", "en", "hi", "ja", "pt-BR")[moment.minute % 5],
        "zone": ("Africa/Nairobi", "America/Lima", "Asia/Tokyo", "Europe/Paris")[moment.minute % 4],
    }
    return texts.get(form) or " ".join(random.sample(WORDS, 3))


def _matching(random: Random, pattern: str, shortest: int) -> str:
    return matching_text(_in_pythons_dialect(pattern), random.choice, random.choice((2, 10, 2 * shortest + 10)))


@lru_cache
def _in_pythons_dialect(pattern: str) -> str:
    """Spell out each class of characters, which is where dialects differ. That also keeps the texts readable."""
    spelled = "".join(map(_spelled_out, tokens_of(pattern)))
    # Python takes flags only at the start, and a text seldom needs them.
    return re.sub(r"\(\?<(?=\w)", "(?P<", re.sub(r"\(\?[a-z]+\)", "", spelled))


def _spelled_out(token: str) -> str:
    if token in (r"\b", r"\B", r"\A", r"\z", r"\Z"):
        return ""
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})"
    if token[0] not in "\\[." or (search := matcher_of(token)) is None:
        return token
    for alphabet in _ALPHABETS:
        characters = (each if isinstance(each, str) else chr(each) for each in alphabet)
        if found := "".join(islice(filter(search, characters), _MOST_CHOICES)):
            return f"[{re.escape(found)}]"
    return token
