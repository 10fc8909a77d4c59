"""How each kind of message is read, with its pictures and PDFs. Neither Discord nor LangChain is imported."""

from base64 import b64encode
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.catalog import ImageContent, PdfContent
from atomic_schemas.orchestration.exchanges import Attachment, Message
from atomic_schemas.orchestration.response import as_json_data, as_text
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.media import Media, with_mentions

MEDIA_CLASSES: dict[str, type[ImageContent | PdfContent]] = {"image": ImageContent, "pdf": PdfContent}
# A file is stored, and sent again with every later request of its conversation.
_MAX_FILE_BYTES = 10 * 1024 * 1024
# About a million tokens, which fills the largest contexts.
_MAX_MESSAGE_LENGTH = 4_000_000


# Saved histories name this class by this module.
class UserMessage(BaseIOSchema):
    """A message from a user."""

    author: str | None = Field(default=None, exclude_if=lambda name: not name, description="Who wrote it, if known")
    message: Any = Field(description="What they wrote, or the data that they sent")
    unreadable_attachments: list[str] = Field(
        default_factory=list, exclude_if=lambda names: not names, description="What was sent with it but is not shown"
    )


def require_message(message: Any) -> None:
    """Raise ``TypeError`` for what is no message."""
    if not (isinstance(message, str) or _is_data(message) or isinstance(getattr(message, "content", None), str | list)):
        kind = type(message).__name__
        raise TypeError(f"A message is text, a schema's instance, a discord.Message or a LangChain message, not {kind}")


async def read_message(message: Any) -> Message:
    """Raises ``ValueError`` for a message that is empty or too long."""
    read = await _read_any(message)
    text = as_text(read.content)
    if len(text) > _MAX_MESSAGE_LENGTH:
        raise ValueError(f"The message has {len(text):,} characters, and the limit is {_MAX_MESSAGE_LENGTH:,}")
    if not (text.strip() or read.attachments or read.unreadable):
        raise ValueError("The message is empty")
    return read


async def _read_any(message: Any) -> Message:
    if isinstance(message, str):
        return _message(message)
    if _is_data(message):
        content, attachments = split_attachments(message, as_json_data(message))
        return Message(content=content, attachments=attachments)
    return await _read_discord(message) if _is_from_discord(message) else _read_langchain(message)


def conversation_of(request: OrchestratorRequest) -> Hashable | None:
    """Return the id of the request's conversation; None if it belongs to none."""
    if request.conversation_id is None and _is_from_discord(request.message):
        return "discord", request.message.channel.id, getattr(request.message.author, "id", None)
    return request.conversation_id


def _is_data(message: Any) -> bool:
    """A LangChain message is a Pydantic model too; but a user's schema with a ``content`` field is no message."""
    modules = (base.__module__ for base in type(message).__mro__)
    return isinstance(message, BaseModel) and not any(name.startswith("langchain_core.") for name in modules)


def _is_from_discord(message: Any) -> bool:
    return not _is_data(message) and all(hasattr(message, name) for name in ("channel", "author", "content"))


async def _read_discord(message: Any) -> Message:
    # This form has names where the raw content has numeric mentions.
    clean = getattr(message, "clean_content", None)
    files = [await _download(file) or file.filename for file in getattr(message, "attachments", ())]
    author = getattr(message.author, "display_name", None)
    return _message(clean if isinstance(clean, str) else message.content, author, files)


async def _download(file: Any) -> Attachment | None:
    """Discord's links expire, so the file itself is kept. Its label may be wrong, so its bytes give its type."""
    import filetype

    labelled = Media(str(getattr(file, "content_type", None)).partition(";")[0])
    if labelled.kind not in MEDIA_CLASSES or getattr(file, "size", 0) > _MAX_FILE_BYTES:
        return None
    content = await file.read()
    media = Media(filetype.guess_mime(content) or "", b64encode(content).decode())
    return _attachment_at(media.kind, media.url)


def _read_langchain(message: Any) -> Message:
    parts = [message.content] if isinstance(message.content, str) else message.content
    blocks = [each if isinstance(each, Mapping) else {"type": "text", "text": str(each)} for each in parts]
    text = "\n".join(block["text"] for block in blocks if block.get("type") == "text")
    files = [_read_block(block) or str(block.get("type")) for block in blocks if block.get("type") != "text"]
    return _message(text, getattr(message, "name", None), files)


def _read_block(block: Mapping[str, Any]) -> Attachment | None:
    """Read LangChain's own blocks, old and new, and OpenAI's and Anthropic's, which it passes through."""
    inner = block.get("image_url") or block.get("file") or block.get("source") or block
    source = inner if isinstance(inner, Mapping) else {"url": inner}
    media_type = source.get("mime_type") or source.get("media_type")
    media = Media(str(media_type), source.get("base64") or source.get("data", ""))
    url = media.url if media.base64 else source.get("url") or source.get("file_data")
    if block.get("type") in ("image", "image_url"):
        return _attachment_at("image", url)
    is_pdf = media.kind == "pdf" or str(url).startswith("data:application/pdf")
    return _attachment_at("pdf", url) if is_pdf else None


def _message(text: str, author: object = None, files: Sequence[Attachment | str] = ()) -> Message:
    """``files`` has the name of each one that cannot be shown."""
    return Message(
        content=as_json_data(text),
        author=as_json_data(author) if isinstance(author, str) else None,
        attachments=[each for each in files if isinstance(each, Attachment)],
        unreadable=[as_json_data(each) for each in files if isinstance(each, str)],
    )


def split_attachments(value: Any, data: Any) -> tuple[Any, list[Attachment]]:
    """Return ``data``, the dump of ``value``, with each attachment only mentioned, and the attachments in order."""
    attachments: list[Attachment] = []

    def mention(media: Media) -> str:
        attachment = _attachment_at(media.kind, media.url)
        if attachment is None:
            return media.stand_in
        attachments.append(attachment)
        return f"<attached {attachment.type} {len(attachments)}>"

    return with_mentions(data, value, mention), attachments


def _attachment_at(kind: str, url: object) -> Attachment | None:
    """Return None unless the kind and the URL are ones that a provider could take."""
    try:
        part = MEDIA_CLASSES[kind].model_validate({"url": url})
    except (KeyError, ValueError):
        return None
    return Attachment(type=part.type, url=part.url)
