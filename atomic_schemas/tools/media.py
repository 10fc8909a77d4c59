"""Finds the pictures, PDFs, audio and video in a value, so that a model is shown them and never their base64."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import instructor
from instructor.processing.multimodal import PDF

from atomic_schemas.catalog import ImageContent, PdfContent
from atomic_schemas.catalog.image_history import media_of
from atomic_schemas.reading.syntax.values import members_in

_DATA_URL = re.compile(r"(?i:data:((?:image|audio|video)/[\w.+-]+|application/pdf)[^,]*;base64),([A-Za-z0-9+/=%\n]+)")
# As instructor, MCP, LangChain and the providers spell them.
_TYPE_KEYS = ("media_type", "mimeType", "mime_type")
_CONTENT_KEYS = ("data", "blob", "base64", "url", "source")
# What all providers that see at all can see.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class Media(NamedTuple):
    """A file that is either held in ``base64`` or found at a web ``address``."""

    media_type: str
    base64: str = ""
    address: str = ""

    @property
    def kind(self) -> str:
        """Image, pdf, audio or video; or file, for a picture in a format that providers do not take."""
        family, _, form = self.media_type.partition("/")
        if family == "image" and self.media_type not in _PICTURES:
            return "file"
        return form if family == "application" else family

    @property
    def url(self) -> str:
        return self.address or f"data:{self.media_type};base64,{self.base64}"

    @property
    def stand_in(self) -> str:
        """What a model that cannot be sent the file is told in its place."""
        return self.address or f"<{self.media_type} left out: it cannot be sent to you>"


def with_mentions(data: Any, value: object, mention: Callable[[Media], str]) -> Any:
    """Return ``data``, the JSON data of ``value``, with each file's ``mention`` in its place. A caption stays."""
    text = json.dumps(data).lower()
    if not any(kind in text for kind in ("image", "pdf", "audio", "video")):
        return data
    # An address counts only where the program typed it as media, since the provider will fetch it.
    linked = {each.address: each for each in _linked_media(value, set())}
    mention = cache(mention)

    def visit(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(visit, item))
        if not isinstance(item, dict):
            media = _in_data_url(item)
            return mention(media) if media else item
        for key in _CONTENT_KEYS:
            if media := _held_under(key, item, linked):
                rest = {
                    name: visit(each) for name, each in item.items() if name != key and _says_more(name, each, media)
                }
                return rest | {key: mention(media)} if rest else mention(media)
        return {key: visit(member) for key, member in item.items()}

    return visit(data)


def _in_data_url(text: object) -> Media | None:
    found = _DATA_URL.fullmatch(text) if isinstance(text, str) else None
    base64 = unquote(found[2]).replace("\n", "") if found else ""
    return Media(found[1].lower().replace("/jpg", "/jpeg"), base64) if found and len(base64) % 4 == 0 else None


def _held_under(key: str, item: dict[str, Any], linked: dict[str, Media]) -> Media | None:
    content = item.get(key)
    if not isinstance(content, str):
        return None
    if key in ("url", "source"):
        return linked.get(content) or _in_data_url(content)
    media_type = next(filter(None, map(item.get, _TYPE_KEYS)), None)
    return _in_data_url(f"data:{media_type};base64,{content}")


def _says_more(key: str, value: Any, media: Media) -> bool:
    is_content = key in _CONTENT_KEYS and isinstance(value, str) and (media.base64 or media.address) in value
    return not (value is None or is_content or key in _TYPE_KEYS or (key, value) == ("type", media.kind))


def _linked_media(value: Any, seen: set[int]) -> Iterator[Media]:
    if isinstance(value, ImageContent | PdfContent):
        value = media_of(value)
    if isinstance(value, instructor.Image | PDF):
        if str(value.source).lower().startswith(("http://", "https://")):
            yield Media(value.media_type, address=str(value.source))
    elif id(value) not in seen and (members := members_in(value)):
        seen.add(id(value))
        for member in members.values():
            yield from _linked_media(member, seen)
