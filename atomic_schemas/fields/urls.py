"""URLs that stay the strings they were given as.

Pydantic's own URL types rewrite what they accept, which can break a signed link. They also put ``format: "uri"``
into the JSON Schema, which OpenAI's strict mode rejects, so these types describe themselves in words.
"""

import base64
import re
from typing import Annotated
from urllib.parse import unquote

from pydantic import AfterValidator, AnyUrl, Field, ValidationError

from atomic_schemas.fields.stated import LETTERS, Stated

# The URL parser forgives missing slashes, backslashes and a host of dots alone, which HTTP clients do not.
_WEB_URL_START = re.compile(r"https?://(?=[^/?#]*\w)[^/?#\\]+(?:[/?#]|\Z)", re.IGNORECASE)
_PDF_DATA_START = "data:application/pdf;base64,"
# Readers look this far into a file for its header.
_PDF_HEADER_REACH = 1024
_IMAGE_DATA_START = re.compile(r"data:image/[\w.+-]+(?P<parameters>;[^,]*)?,", re.IGNORECASE | re.ASCII)
# Documents leave out the scheme. Brackets belong to an address only in pairs, and a sentence's punctuation does not.
_WRITTEN_URL = (
    rf"(?i)(?<![{LETTERS}@.-])(?:https?://[{LETTERS}.:@\[\]-]*[{LETTERS}]|[{LETTERS}-]++(?:\.[{LETTERS}-]++)++(?::\d+)?(?!@))"
    r"""(?:[/?#](?:[^\s<>"()\[\]\u3000-\u303f\uff00-\uff0f]|\([^\s()]*\)|\[[^\s\[\]]*\])*(?<![.,;:!?'’”*]))?"""
)
_URL_PARTS = re.compile(r"(?is)(?:https?://)?(?:www\.)?([^/?#]*)/?(.*)")


def _check_web_url(url: str) -> str:
    if url.lower().startswith("www.") and "@" not in url:
        url = f"https://{url}"
    if not _WEB_URL_START.match(url):
        raise ValueError("must be a full URL: http:// or https://, then a host name")
    if " " in url or not url.isprintable():
        raise ValueError("must be the URL alone, with no spaces or line breaks; inside a URL, write a space as %20")
    try:
        AnyUrl(url)
    except ValidationError:
        raise ValueError("must be a URL with a valid host name and port") from None
    return url


def _check_image_url(url: str) -> str:
    if _WEB_URL_START.match(url):
        return _check_web_url(url)
    start = _IMAGE_DATA_START.match(url)
    if not start:
        raise ValueError(
            "must be a full http:// or https:// URL, or a data URL that starts like data:image/png;base64,"
        )
    payload = url[start.end() :]
    if not payload.strip():
        raise ValueError("the data URL has no image data after its comma")
    if (start["parameters"] or "").lower().endswith(";base64"):
        _decode(unquote(payload), "image")
    return url


def _check_pdf_url(url: str) -> str:
    if _WEB_URL_START.match(url):
        return _check_web_url(url)
    if not url.startswith(_PDF_DATA_START):
        raise ValueError(f"must be a full http:// or https:// URL, or a data URL that starts with {_PDF_DATA_START}")
    if b"%PDF-" not in _decode(url.removeprefix(_PDF_DATA_START), "file")[:_PDF_HEADER_REACH]:
        raise ValueError("the data URL does not hold a PDF")
    return url


def _decode(payload: str, what: str) -> bytes:
    try:
        return base64.b64decode(payload, validate=True)
    except ValueError:
        raise ValueError(f"the data URL must hold the whole {what} as valid base64, with nothing left out") from None


def _address(url: str) -> str:
    """Return ``url`` without what people leave out or spell as they like. The case of its path matters."""
    return _URL_PARTS.sub(lambda parts: f"{parts[1].lower()}/{unquote(parts[2])}", url, count=1).rstrip("/")


STATED_AS_URL = Stated(pattern=_WRITTEN_URL, key=_address)

WebUrl = Annotated[
    str, Field(min_length=1, description="Full http or https URL"), AfterValidator(_check_web_url), STATED_AS_URL
]
"""An absolute http or https URL; one that starts with ``www.`` gains ``https://``. It is never fetched."""

ImageUrl = Annotated[
    str,
    Field(min_length=1, description="Full http or https URL of an image, or a data:image/ URL"),
    AfterValidator(_check_image_url),
    STATED_AS_URL,
]
"""A ``WebUrl``, or a data URL with an image media type."""

PdfUrl = Annotated[str, Field(min_length=1), AfterValidator(_check_pdf_url), STATED_AS_URL]
"""A ``WebUrl``, or a data URL that holds a PDF in base64."""
