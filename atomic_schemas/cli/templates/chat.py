"""A chat agent that remembers the conversation.

Run it with a first message as the argument, or with none. On a terminal it then asks for more, until an empty line.
OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name the model. Without them, its replies are scripted.
"""

import sys
from itertools import repeat

from atomic_agents import AgentConfig, AtomicAgent  # type: ignore[import-untyped, unused-ignore]
from atomic_agents.context import SystemPromptGenerator  # type: ignore[import-untyped, unused-ignore]
from pydantic import Field

from atomic_schemas import BaseIOSchema, NonBlankText, SchemaContextProvider
from atomic_schemas.cli.templates.connection import connect, exit_if_the_model_fails
from atomic_schemas.testing import ScriptedModel

SAMPLE = "Hello! What can you do?"
SCRIPT = repeat({"response": "I say this to every message, until you name a real model.", "follow_ups": ["How?"]})


class UserMessage(BaseIOSchema):
    """A message from the user."""

    message: NonBlankText = Field(description="What the user wrote")


class ChatReply(BaseIOSchema):
    """The reply to the user's latest message."""

    response: NonBlankText = Field(description="The complete reply, addressed to the user")
    follow_ups: list[NonBlankText] = Field(
        default_factory=list, max_length=3, description="Questions that the user might ask next"
    )


def next_message() -> str:
    """Return the user's next message, which is empty if they have finished or are not there."""
    try:
        return input("You: ").strip() if sys.stdin.isatty() else ""
    except (EOFError, KeyboardInterrupt):
        return ""


def main(message: str) -> None:
    client, model = connect(ScriptedModel(SCRIPT))
    prompt = SystemPromptGenerator(
        background=["You are a friendly assistant who answers briefly."],
        context_providers={"format": SchemaContextProvider(ChatReply)},
    )
    config = AgentConfig(client=client, model=model, mode=client.mode, system_prompt_generator=prompt)
    agent = AtomicAgent[UserMessage, ChatReply](config)

    print(f"You: {message}")
    while message:
        reply: ChatReply = agent.run(UserMessage(message=message))
        print(f"Agent: {reply.response}")
        for question in reply.follow_ups:
            print(f"  You could ask: {question}")
        message = next_message()


if __name__ == "__main__":
    with exit_if_the_model_fails():
        main(" ".join(sys.argv[1:]).strip() or SAMPLE)
