"""Finds the pictures and PDFs in what users and tools send, so that the model is shown them and not their text."""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

import instructor
from instructor import Provider
from instructor.processing.multimodal import PDF

from atomic_schemas.catalog import ImageContent, PdfContent
from atomic_schemas.catalog.image_history import media_of
from atomic_schemas.orchestration.exchanges import Attachment
from atomic_schemas.tools.media import Media, with_mentions

_CLASSES: dict[str, type[ImageContent | PdfContent]] = {"image": ImageContent, "pdf": PdfContent}
# For these, instructor does not convert its own classes of media.
_TAKING_NO_CLASSES = (Provider.BEDROCK, Provider.COHERE)


def split_attachments(value: Any, data: Any) -> tuple[Any, list[Attachment]]:
    """Return ``data``, the dump of ``value``, with each attachment only mentioned, and the attachments in order."""
    attachments: list[Attachment] = []

    def mention(media: Media) -> str:
        attachment = attachment_at(media.kind, media.url)
        if attachment is None:
            return media.stand_in
        attachments.append(attachment)
        return f"<attached {attachment.type} {len(attachments)}>"

    return with_mentions(data, value, mention), attachments


def attachment_at(kind: str, url: object) -> Attachment | None:
    """Return None unless the kind and the URL are ones that a provider could take."""
    try:
        part = _CLASSES[kind].model_validate({"url": url})
    except (KeyError, ValueError):
        return None
    return Attachment(type=part.type, url=part.url)


def can_be_shown(attachment: Attachment, provider: Provider) -> bool:
    return attachment.type == "image" or provider is not Provider.COHERE


def content_parts(text: str, attachments: Mapping[str, Attachment], provider: Provider) -> list[Any]:
    """Return a message's content, as instructor can send it to the provider. Of several attachments, each is named."""
    parts = [_text_part(text, provider)]
    for name, attachment in attachments.items():
        if len(attachments) > 1:
            parts.append(_text_part(name, provider))
        parts.append(_content_part(attachment, provider))
    return parts


def _text_part(text: str, provider: Provider) -> Any:
    return {"type": "text", "text": text} if provider in _TAKING_NO_CLASSES else text


def _content_part(attachment: Attachment, provider: Provider) -> Any:
    media = media_of(_CLASSES[attachment.type].model_construct(url=attachment.url))
    if not isinstance(media, PDF):
        return media.to_openai(instructor.Mode.TOOLS) if provider in _TAKING_NO_CLASSES else media
    if provider is Provider.MISTRAL:
        # instructor would refuse a data URL.
        return {"type": "document_url", "document_url": attachment.url}
    # Bedrock wants a different name for each document of a request.
    return media.to_bedrock(f"Document {uuid4().hex}") if provider is Provider.BEDROCK else media


def data_url(media_type: object, base64: object) -> str:
    return f"data:{media_type};base64,{base64}"
