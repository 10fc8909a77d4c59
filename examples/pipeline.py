"""An agent, a tool and another agent in a chain: first as it would lose the search results, then mended.

Run it with `python examples/pipeline.py`. See model_client.py for how to use a real model.
"""

from atomic_agents import AgentConfig, AtomicAgent, BaseTool
from model_client import connect
from pydantic import Field

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    ChatOutputSchema,
    DefinitionError,
    Joint,
    Pipeline,
    SearchInputSchema,
    SearchOutputSchema,
    SearchResultSchema,
)

SHELF = {
    "Emma": "A novel by Jane Austen, published in 1815.",
    "Middlemarch": "A novel by George Eliot, published in 1871 and 1872.",
}


class Reading(BaseIOSchema):
    """Documents to sum up in one sentence."""

    documents: list[SearchResultSchema] = Field(default_factory=list, description="What a search found")


class Planner(AtomicAgent[ChatInputSchema, SearchInputSchema]):
    """Turns a question into queries."""


class ShelfSearch(BaseTool[SearchInputSchema, SearchOutputSchema]):
    """Finds the books whose titles the queries mention."""

    def run(self, params: SearchInputSchema) -> SearchOutputSchema:
        asked = " ".join(params.queries).lower()
        found = [
            SearchResultSchema(title=title, url=f"https://example.com/{title}", snippet=note)
            for title, note in SHELF.items()
            if title.lower() in asked
        ]
        return SearchOutputSchema(results=found)


class Writer(AtomicAgent[Reading, ChatOutputSchema]):
    """Answers from the documents."""


def main() -> None:
    client, model = connect([{"queries": ["Emma author"]}, {"response": "Jane Austen wrote Emma, in 1815."}])
    config = AgentConfig(client=client, model=model)
    planner, search, writer = Planner(config), ShelfSearch(), Writer(config)

    # Every value would be valid, and the writer would be paid to sum up no documents at all.
    try:
        Pipeline(planner, search, writer)
    except DefinitionError as error:
        print(error, end="\n\n")

    pipeline = Pipeline(planner, search, Joint(rename={"results": "documents"}), writer)
    print(pipeline, pipeline.mermaid(), sep="\n\n", end="\n\n")
    print(pipeline.run({"message": "Who wrote Emma?"}).response)


if __name__ == "__main__":
    main()
