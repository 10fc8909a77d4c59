"""An agent that picks one route for a message, and a branch that is proven to have a function for each route.

Run it with a message as the argument, or with none. To add a route, add a class to `Routing` and a function to the
`Branch`; the pipeline refuses to be built while a route has none.
OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name the model. Without them, its replies are scripted.
"""

import sys
from typing import Literal

from atomic_agents import AgentConfig, AtomicAgent  # type: ignore[import-untyped, unused-ignore]
from atomic_agents.context import SystemPromptGenerator  # type: ignore[import-untyped, unused-ignore]
from pydantic import Field

from atomic_schemas import BaseIOSchema, Branch, ChatInputSchema, Joint, NonBlankText, Pipeline, SchemaContextProvider
from atomic_schemas.cli.templates.connection import connect, exit_if_the_model_fails
from atomic_schemas.testing import ScriptedModel

SAMPLE = "Order 1042 arrived in pieces. I want my money back."
REFUND = {"kind": "refund", "order_number": 1042, "complaint": "It arrived in pieces"}
SCRIPT = [{"reasoning": "They name an order, and ask for their money.", "route": REFUND}]


class TrackOrder(BaseIOSchema):
    """The customer asks where an order is."""

    kind: Literal["track"] = Field(description="To find out where an order is")
    order_number: int = Field(ge=1, description="The number that the customer gave")


class Refund(BaseIOSchema):
    """The customer wants their money back."""

    kind: Literal["refund"] = Field(description="To give money back")
    order_number: int = Field(ge=1, description="The number that the customer gave")
    complaint: NonBlankText = Field(description="What is wrong with the order")


# Without a way out, a model forces every message into one of the other routes.
class HandOver(BaseIOSchema):
    """No other route fits, or the order's number is missing."""

    kind: Literal["hand_over"] = Field(description="For anything else, or if the order's number is missing")
    summary: NonBlankText = Field(description="What the customer wants, for a colleague to read")


class Routing(BaseIOSchema):
    """Where a customer's message should go."""

    reasoning: NonBlankText = Field(description="What in the message decides the route")
    route: TrackOrder | Refund | HandOver = Field(description="The one route that fits best")


def track(route: TrackOrder) -> str:
    return f"Tracking order {route.order_number}."


def refund(route: Refund) -> str:
    return f"Refund requested for order {route.order_number}: {route.complaint}"


def hand_over(route: HandOver) -> str:
    return f"Passed to a colleague: {route.summary}"


def main(message: str) -> None:
    client, model = connect(ScriptedModel(SCRIPT))
    prompt = SystemPromptGenerator(
        background=["You route the messages of a shop's customers."],
        context_providers={"format": SchemaContextProvider(Routing)},
    )
    config = AgentConfig(client=client, model=model, mode=client.mode, system_prompt_generator=prompt)

    router = AtomicAgent[ChatInputSchema, Routing](config)
    pipeline = Pipeline(router, Joint(pick="route"), Branch(track, refund, hand_over))
    print(pipeline.run(ChatInputSchema(message=message)))


if __name__ == "__main__":
    with exit_if_the_model_fails():
        main(" ".join(sys.argv[1:]).strip() or SAMPLE)
