"""The formats of strings."""

import base64
import json
import re
from collections.abc import Callable
from datetime import date
from ipaddress import IPv4Address, IPv6Address, ip_address

from pydantic import TypeAdapter

from atomic_schemas.fields import Email
from atomic_schemas.steps.json_schema.patterns import matcher_of

# These choose a widget or a storage type, and allow any value.
UNCHECKED_FORMATS = (
    *("password", "binary", "path", "file-path", "directory-path"),
    *("text", "textarea", "markdown", "html", "float", "double"),
)

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)"
_DURATION = r"P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?"
_UUID = r"[\da-f]{8}-[\da-f]{4}-%s[\da-f]{3}-[\da-f]{4}-[\da-f]{12}"
_HOST = r"(?=.{1,254}\Z)(?!-)[a-z\d-]{1,63}(?<!-)(\.(?!-)[a-z\d-]{1,63}(?<!-))*\.?"
_SCHEME = r"[a-z][a-z\d+.-]*:"
_URI_TEXT = r"([\w.~:/?#\[\]@!$&'()*+,;=-]|%[\da-f]{2})*+"
_IRI_TEXT = rf"({_URI_TEXT}[^\x00-\xa0]?)*+"
_EMAIL: TypeAdapter[str] = TypeAdapter(Email)


def _like(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.ASCII | re.IGNORECASE).fullmatch


def _dated(pattern: str) -> Callable[[str], object]:
    is_well_formed = _like(pattern)
    return lambda text: is_well_formed(text) and date.fromisoformat(text[:10])


def _read_by(read: Callable[[str], object]) -> Callable[[str], object]:
    return lambda text: (read(text),)


def _is_email(text: str) -> bool:
    return text == text.strip() and bool(_EMAIL.validate_python(text))


_CHECKS: dict[str, tuple[str, Callable[[str], object]]] = {
    "date": ("a date as YYYY-MM-DD", _dated(_DATE)),
    "time": ("a time with its offset, such as 14:30:00Z", _like(_TIME)),
    "date-time": ("a date and time with its offset, such as 2025-03-01T14:30:00Z", _dated(f"{_DATE}T{_TIME}")),
    "duration": ("an ISO 8601 duration, such as P1DT2H", _like(_DURATION)),
    **dict.fromkeys(("email", "idn-email"), ("an email address", _is_email)),
    "hostname": ("a host name", _like(_HOST)),
    "ipv4": ("an IPv4 address", _read_by(IPv4Address)),
    "ipv6": ("an IPv6 address", lambda text: "%" not in text and (IPv6Address(text),)),
    "ipvanyaddress": ("an IP address", _read_by(ip_address)),
    **dict.fromkeys(("uri", "url"), ("a full URI, such as https://example.com/a%20b", _like(_SCHEME + _URI_TEXT))),
    "uri-reference": ("a URI or a relative reference", _like(_URI_TEXT)),
    "iri": ("a full URI", _like(_SCHEME + _IRI_TEXT)),
    "iri-reference": ("a URI or a relative reference", _like(_IRI_TEXT)),
    "uuid": ("a UUID with its hyphens", _like(_UUID % r"[\da-f]")),
    **{f"uuid{version}": (f"a version {version} UUID", _like(_UUID % version)) for version in range(1, 9)},
    "json-pointer": ("a JSON Pointer", _like(r"(/([^~/]|~[01])*+)*+")),
    "json-string": ("JSON in a string", _read_by(json.loads)),
    "regex": ("a regular expression", matcher_of),
    **dict.fromkeys(("byte", "base64"), ("base64", _read_by(lambda text: base64.b64decode(text, validate=True)))),
}
CHECKED_FORMATS = tuple(_CHECKS)


def format_fault(text: str, form: str) -> str | None:
    """Return what ``text`` should have been, or None if it is in the format."""
    expected, check = _CHECKS[form]
    try:
        return None if check(text) else expected
    except (ValueError, RecursionError):
        return expected
