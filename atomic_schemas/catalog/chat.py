"""One exchange between a user and an agent."""

from pydantic import AliasChoices, Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText

# The second name of each field is the one that atomic-agents and its guides use.


class ChatInputSchema(BaseIOSchema):
    """A message from the user."""

    message: NonBlankText = Field(
        validation_alias=AliasChoices("message", "chat_message"), description="What the user wrote"
    )


class ChatOutputSchema(BaseIOSchema):
    """The reply to the user's message."""

    response: NonBlankText = Field(
        validation_alias=AliasChoices("response", "chat_message"),
        description="The complete reply, addressed to the user",
    )


class ChatWithSuggestionsSchema(ChatOutputSchema):
    """The reply to the user's message, and what they might ask next."""

    suggested_questions: list[NonBlankText] = Field(
        validation_alias=AliasChoices("suggested_questions", "suggested_user_questions"),
        description="A few short questions, worded as the user would ask them; empty if none would help",
    )
