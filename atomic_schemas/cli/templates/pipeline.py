"""An agent, a function and another agent in a chain, whose joints are checked before any request is made.

Run it with a question as the argument, or with none. Swap two stages to see the check at work.
OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name the model. Without them, its replies are scripted.
"""

import sys

from atomic_agents import AgentConfig, AtomicAgent  # type: ignore[import-untyped, unused-ignore]
from atomic_agents.context import SystemPromptGenerator  # type: ignore[import-untyped, unused-ignore]
from pydantic import Field

from atomic_schemas import BaseIOSchema, NonBlankText, Pipeline, SchemaContextProvider
from atomic_schemas.cli.templates.connection import connect, exit_if_the_model_fails
from atomic_schemas.testing import ScriptedModel

SAMPLE = "How long does delivery take?"
SCRIPT = [{"question": SAMPLE, "keywords": ["delivery"]}, {"response": "Delivery takes two working days."}]
ARTICLES = ["Delivery takes two working days.", "Returns are free within 30 days."]


class Question(BaseIOSchema):
    """A customer's question."""

    question: NonBlankText = Field(description="What the customer asked")


class SearchPlan(Question):
    """How to find the answer to a question."""

    keywords: list[NonBlankText] = Field(min_length=1, max_length=5, description="Single words to search for")


class Evidence(Question):
    """A question, and the articles that may answer it."""

    articles: list[str] = Field(description="The text of each article that was found")


class Answer(BaseIOSchema):
    """The answer to a customer's question."""

    response: NonBlankText = Field(description="What the articles say about it, or that they say nothing")


def search(plan: SearchPlan) -> Evidence:
    """Find the articles that hold any of the keywords."""
    found = [article for article in ARTICLES if any(word.lower() in article.lower() for word in plan.keywords)]
    return Evidence(question=plan.question, articles=found)


def main(question: str) -> None:
    client, model = connect(ScriptedModel(SCRIPT))

    def config(name: str, task: str, output: type[BaseIOSchema]) -> AgentConfig:
        prompt = SystemPromptGenerator(background=[task], context_providers={"format": SchemaContextProvider(output)})
        return AgentConfig(name=name, client=client, model=model, mode=client.mode, system_prompt_generator=prompt)

    planner = AtomicAgent[Question, SearchPlan](config("planner", "You plan searches of help articles.", SearchPlan))
    writer = AtomicAgent[Evidence, Answer](config("writer", "You answer from the articles alone.", Answer))
    pipeline = Pipeline(planner, search, writer)
    print(pipeline, file=sys.stderr)

    answer: Answer = pipeline.run(Question(question=question))
    print(answer.response)


if __name__ == "__main__":
    with exit_if_the_model_fails():
        main(" ".join(sys.argv[1:]).strip() or SAMPLE)
