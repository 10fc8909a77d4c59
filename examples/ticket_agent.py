"""An agent that turns a message into a ticket, once whole and once as a stream: python examples/ticket_agent.py"""

from atomic_agents import AgentConfig, AtomicAgent
from atomic_agents.context import SystemPromptGenerator
from model_client import connect
from pydantic import Field

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    NonBlankText,
    Priority,
    SchemaContextProvider,
    repairs_of,
    with_repair,
)


class Ticket(BaseIOSchema):
    """A support ticket."""

    title: NonBlankText = Field(description="One-line title")
    priority: Priority = Field(description="How soon it must be handled")
    is_outage: bool = Field(description="Whether the service is down")


SCRIPTED_REPLIES: list[object] = [
    "Sure!\n```json\n{title: 'Checkout is down', Priority: 'HIGH', isOutage: 'yes',}\n```",
    '{"title": "Typo on the About page", "priority": "low", "is_outage": false}',
]


def main() -> None:
    client, model = connect(SCRIPTED_REPLIES)
    prompt = SystemPromptGenerator(
        background=["You turn customers' messages into support tickets."],
        context_providers={"format": SchemaContextProvider(Ticket)},
    )
    config = AgentConfig(client=with_repair(client), model=model, system_prompt_generator=prompt)
    agent = AtomicAgent[ChatInputSchema, Ticket](config)

    ticket = agent.run(ChatInputSchema(message="Checkout is down for all customers!"))
    print(repr(ticket))
    print("Repairs:", ", ".join(map(str, repairs_of(ticket))) or "none")

    agent.reset_history()
    shown = None
    for draft in agent.run_stream(ChatInputSchema(message="There is a typo on the About page. No hurry.")):
        if draft != shown:
            print(repr(shown := draft))


if __name__ == "__main__":
    main()
