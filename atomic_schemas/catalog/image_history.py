"""A chat history that shows the model its images and PDFs."""

import mimetypes
from copy import deepcopy
from typing import Any, Self
from urllib.parse import urlsplit

import instructor
from atomic_agents.context import ChatHistory, Message
from atomic_agents.context.chat_history import MULTIMODAL_TYPES
from instructor.processing.multimodal import PDF
from pydantic import BaseModel

from atomic_schemas.catalog.messages import ImageContent, PdfContent
from atomic_schemas.display import Path, format_path


class ImageChatHistory(ChatHistory):
    """A ``ChatHistory`` that sends each ``ImageContent`` and ``PdfContent`` of a user as such, not as JSON text.

    The files follow the rest of the message, and if there are several, each follows its path in the message. What is
    stored and saved stays as it was given, and the history fetches nothing.
    """

    def get_history(self) -> list[dict[str, Any]]:
        return list(map(_as_sent, self.history))

    def copy(self) -> Self:
        """Return a copy of this class; the inherited method would give a plain ``ChatHistory``."""
        return deepcopy(self)


def media_of(part: ImageContent | PdfContent) -> instructor.Image | PDF:
    """Return what instructor sends to a provider as a picture or a file."""
    return _picture(part.url) if isinstance(part, ImageContent) else _pdf(part.url)


def _as_sent(message: Message) -> dict[str, Any]:
    paths: list[Path] = []
    content = _with_media(message.content, (), paths) if message.role == "user" else message.content
    alone = ChatHistory()
    alone.history = [message.model_copy(update={"content": content})]
    [sent] = alone.get_history()
    if len(paths) > 1:
        files = zip(paths, sent["content"][-len(paths) :], strict=True)
        sent["content"][-len(paths) :] = [part for path, file in files for part in (f"{format_path(path)}:", file)]
    return sent


def _with_media(value: Any, path: Path, paths: list[Path]) -> Any:
    """Return a copy with instructor's media in place of their URLs. ``paths`` gets the path of each, in order."""
    if isinstance(value, MULTIMODAL_TYPES):
        paths.append(path)
    elif isinstance(value, BaseModel):
        fields = {name: vars(value)[name] for name in type(value).model_fields if name in vars(value)}
        if isinstance(value, ImageContent | PdfContent):
            # Only the URL leaves the text, so the file keeps its place there, with its key and any caption.
            fields["url"] = media_of(value)
        return value.model_copy(update=_with_media(fields, path, paths))
    elif isinstance(value, dict):
        return {key: _with_media(item, (*path, str(key)), paths) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        items = [_with_media(item, (*path, index), paths) for index, item in enumerate(value)]
        return getattr(value, "_make", type(value))(items)
    return value


def _picture(url: str) -> instructor.Image:
    # Image.from_url would ask the server for the type.
    media_type = mimetypes.guess_type(url if url.startswith("data:") else urlsplit(url).path)[0] or "image/jpeg"
    data = url.partition(";base64,")[2] if url.startswith("data:") else ""
    return instructor.Image(source=url, media_type=media_type, data=data or None)


def _pdf(url: str) -> PDF:
    if not url.startswith("data:"):
        return PDF(source=url, data=None)
    # OpenAI is sent the source as the file's name, so a data URL there would go twice.
    return PDF(source="document.pdf", data=url.partition(",")[2])
