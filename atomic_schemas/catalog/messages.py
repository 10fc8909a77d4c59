"""Text and image content, alone or as the turns of a conversation."""

from typing import Literal

from pydantic import ConfigDict, Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import ImageUrl, NonBlankText

# The two kinds of content form a plain union, because a discriminator would demand the tag and emit oneOf.
# Both forbid extra keys, so content with text and a URL fits neither, instead of fitting one and losing the other.


class TextContent(BaseIOSchema):
    """A piece of text in a message."""

    model_config = ConfigDict(extra="forbid")

    type: Literal["text"] = Field(default="text", description="Marks this content as text")
    text: NonBlankText = Field(description="The text itself")


class ImageContent(BaseIOSchema):
    """An image in a message."""

    model_config = ConfigDict(extra="forbid")

    type: Literal["image"] = Field(default="image", description="Marks this content as an image")
    url: ImageUrl = Field(description="Full http or https URL of the image, or a data:image/ URL")


class MessageSchema(BaseIOSchema):
    """A message that holds one piece of content."""

    content: TextContent | ImageContent = Field(description="Either text or an image, never both")


class TurnSchema(BaseIOSchema):
    """What one participant said in a conversation."""

    role: Literal["system", "user", "assistant", "tool"] = Field(description="Who is speaking")
    content: str | list[TextContent | ImageContent] = Field(
        description="What was said: plain text, or a list of text and image parts"
    )
    name: str | None = Field(default=None, description="Name of the speaker or the tool, if known")

    @property
    def text(self) -> str:
        """The turn's text without its images, with a line break between parts."""
        if isinstance(self.content, str):
            return self.content
        return "\n".join(part.text for part in self.content if isinstance(part, TextContent))


class ConversationSchema(BaseIOSchema):
    """A conversation, turn by turn."""

    turns: list[TurnSchema] = Field(description="Every turn, oldest first")
