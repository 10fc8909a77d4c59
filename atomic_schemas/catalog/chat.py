"""One exchange between a user and an agent."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText


class ChatInputSchema(BaseIOSchema):
    """A message from the user."""

    message: NonBlankText = Field(description="What the user wrote")


class ChatOutputSchema(BaseIOSchema):
    """The reply to the user's message."""

    response: NonBlankText = Field(description="The complete reply, addressed to the user")
