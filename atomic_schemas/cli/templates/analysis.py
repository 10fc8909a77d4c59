"""An agent that turns a customer's review into typed data.

Run it with a review as the argument, or with none. It prints JSON, and reports each repair on standard error.
OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name the model. Without them, its replies are scripted.
"""

import sys
from typing import Literal

from atomic_agents import AgentConfig, AtomicAgent  # type: ignore[import-untyped, unused-ignore]
from atomic_agents.context import SystemPromptGenerator  # type: ignore[import-untyped, unused-ignore]
from pydantic import Field

from atomic_schemas import BaseIOSchema, Confidence, NonBlankText, SchemaContextProvider, repairs_of
from atomic_schemas.cli.templates.connection import connect, exit_if_the_model_fails
from atomic_schemas.testing import ScriptedModel

SAMPLE = "The kettle boils fast, but its lid broke within a week and nobody answers my emails."
# As untidy as a real reply can be. It is repaired, with no second request.
SCRIPT = [
    "Here you go: {summary: 'A fast kettle, let down by its lid and by support', Sentiment: 'Mixed', "
    "findings: ['The lid broke within a week', 'Emails go unanswered',], confidence: '90%'}"
]


class Review(BaseIOSchema):
    """A customer's review of a product."""

    text: NonBlankText = Field(description="The review, as it was written")


class Analysis(BaseIOSchema):
    """What a review says."""

    summary: NonBlankText = Field(description="The main point, in one sentence")
    sentiment: Literal["positive", "negative", "neutral", "mixed"] = Field(description="How the customer feels")
    findings: list[NonBlankText] = Field(max_length=5, description="What went wrong, one problem per item")
    confidence: Confidence = Field(description="How sure the analysis is, from 0 to 1")


def main(text: str) -> None:
    client, model = connect(ScriptedModel(SCRIPT))
    prompt = SystemPromptGenerator(
        background=["You analyse customers' reviews. Report only what a review says."],
        context_providers={"format": SchemaContextProvider(Analysis)},
    )
    config = AgentConfig(client=client, model=model, mode=client.mode, system_prompt_generator=prompt)

    analysis: Analysis = AtomicAgent[Review, Analysis](config).run(Review(text=text))
    for repair in repairs_of(analysis):
        print(f"repaired: {repair}", file=sys.stderr)
    print(analysis.model_dump_json(indent=2))


if __name__ == "__main__":
    with exit_if_the_model_fails():
        main(" ".join(sys.argv[1:]).strip() or SAMPLE)
