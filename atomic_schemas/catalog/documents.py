"""Fetched texts."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText


class DocumentSchema(BaseIOSchema):
    """The text of a web page, a file or a transcript."""

    source: NonBlankText = Field(description="The URL, path or name that identifies the document")
    content: str = Field(description="The document's text")
    title: str | None = Field(default=None, description="The document's title, if it has one")
    metadata: dict[str, str] = Field(default_factory=dict, description="Other facts about it, such as its author")
