from dataclasses import dataclass

import instructor
import pytest
from atomic_agents import VideoURL
from mcp import types
from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from atomic_schemas import ImageContent
from atomic_schemas.tools.media import with_mentions

PNG = "iVBORw0KGgo="
INLINE = f"data:image/png;base64,{PNG}"
LINKED = "https://example.com/oak.png"


class Shot(ImageContent):
    """A picture with a caption."""

    caption: str


class Private(BaseModel):
    title: str
    scan: ImageContent = Field(exclude=True)


@dataclass
class Pair:
    before: ImageContent


def mentioned(value):
    return with_mentions(to_jsonable_python(value), value, lambda media: f"<{media.kind} {media.url}>")


@pytest.mark.parametrize(
    "picture",
    [
        INLINE,
        ImageContent(url=INLINE),
        ImageContent(url="data:image/PNG;base64,iVBORw0KGgo%3D"),
        instructor.Image.from_base64(INLINE),
        types.ImageContent(type="image", data=PNG, mimeType="image/png"),
        {"type": "image", "base64": PNG, "mime_type": "image/png"},
        f"data:image/png;name=oak;base64,{PNG[:8]}\n{PNG[8:]}\n",
    ],
)
def test_a_picture_is_found_however_it_is_held(picture):
    assert mentioned({"oak": [picture]}) == {"oak": [f"<image {INLINE}>"]}


def test_what_tells_pictures_apart_stays():
    caption = f"An oak, from {LINKED}"
    assert mentioned(Shot(url=LINKED, caption=caption)) == {"caption": caption, "url": f"<image {LINKED}>"}
    assert mentioned(Pair(ImageContent(url=LINKED))) == {"before": f"<image {LINKED}>"}
    saved = instructor.Image(source="oak.png", media_type="image/png", data=PNG)
    assert mentioned(saved) == {"source": "oak.png", "data": f"<image {INLINE}>"}


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (instructor.Audio(source="data:audio/wav;base64,UklGRg==", media_type="audio/wav", data="UklGRg=="), "audio"),
        (VideoURL(url="data:video/mp4;base64,AAAA"), "video"),
        ("data:application/pdf;base64,JVBERi0=", "pdf"),
        ("data:image/svg+xml;base64,PHN2Zy8+", "file"),
    ],
)
def test_other_media_are_known_by_their_type(value, kind):
    assert mentioned(value).startswith(f"<{kind} data:")


@pytest.mark.parametrize(
    "value",
    [
        {"type": "image", "url": LINKED},
        {"mimeType": "text/plain", "data": "AAAA"},
        {"mimeType": "image/png", "data": "a picture of an oak"},
        f"It starts with {INLINE}",
        Private(title="Passport", scan=ImageContent(url=INLINE)),
    ],
)
def test_what_is_not_shown_as_media_stays_data(value):
    assert mentioned(value) == to_jsonable_python(value)
