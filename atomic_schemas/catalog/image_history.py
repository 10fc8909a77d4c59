"""A chat history that shows the model its images."""

import mimetypes
from copy import deepcopy
from typing import Any, Self
from urllib.parse import urlsplit

import instructor
from atomic_agents.context import ChatHistory
from pydantic import BaseModel

from atomic_schemas.catalog.messages import ImageContent


class ImageChatHistory(ChatHistory):
    """A ``ChatHistory`` that sends each ``ImageContent`` in a user's message as a picture, and not as JSON text.

    What is stored and saved stays as it was given, and no image is fetched.
    """

    def get_history(self) -> list[dict[str, Any]]:
        shown = ChatHistory()
        shown.history = [
            message.model_copy(update={"content": _with_pictures(message.content)})
            if message.role == "user"
            else message
            for message in self.history
        ]
        return shown.get_history()

    def copy(self) -> Self:
        """Return a copy of this class; the inherited method would give a plain ``ChatHistory``."""
        return deepcopy(self)


class _Picture(BaseModel):
    """Holds a picture that is a whole message, since a history looks for pictures only inside one."""

    picture: instructor.Image


def _with_pictures(message: BaseModel) -> BaseModel:
    replaced = _replace(message)
    return _Picture(picture=replaced) if isinstance(replaced, instructor.Image) else replaced


def _replace(value: Any) -> Any:
    match value:
        case ImageContent(url=url):
            return _picture(url)
        case BaseModel():
            return value.model_copy(update={name: _replace(getattr(value, name)) for name in type(value).model_fields})
        case dict():
            return {key: _replace(item) for key, item in value.items()}
    return type(value)(map(_replace, value)) if type(value) in (list, tuple) else value


def _picture(url: str) -> instructor.Image:
    # Image.from_url would ask the server for the type.
    media_type = mimetypes.guess_type(url if url.startswith("data:") else urlsplit(url).path)[0] or "image/jpeg"
    data = url.partition(";base64,")[2] if url.startswith("data:") else ""
    return instructor.Image(source=url, media_type=media_type, data=data or None)
