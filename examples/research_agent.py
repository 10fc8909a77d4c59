"""A research agent whose tools are a search and another agent, and whose quotes must be in what it found.

Run it with a question of your own as the argument, or with none. See model_client.py for how to name a server.
"""

import asyncio
import sys

from atomic_agents import AgentConfig, AtomicAgent
from model_client import connect

from atomic_schemas import ChatInputSchema, CitedAnswerSchema, DocumentSchema, Orchestrator, SearchInputSchema

QUESTION = "Which wood should a garden bench be made of?"
LIBRARY = [
    DocumentSchema(source="oak", content="Oak resists rot, and lasts twenty years outdoors without treatment."),
    DocumentSchema(source="beech", content="Beech is hard and smooth, but decays quickly outdoors."),
    DocumentSchema(source="balsa", content="Balsa is the lightest timber in common use."),
]


class Librarian(AtomicAgent[ChatInputSchema, SearchInputSchema]):
    """Suggest words to search the library for, given a question."""


def search(request: SearchInputSchema) -> list[DocumentSchema]:
    """Find the documents that hold any of the queries."""
    return [each for each in LIBRARY if any(query.lower() in each.content.lower() for query in request.queries)]


def call(function: str, **arguments: object) -> object:
    return {"action": {"type": "call_tools", "calls": [{"function": function, "arguments": arguments}]}}


def answer(text: str, quote: str) -> object:
    cited = {"answer": text, "citations": [{"source": "oak", "quote": quote}]}
    return {"action": {"type": "final_answer", "answer": cited}}


SCRIPT = [
    call("Librarian", message=QUESTION),
    {"queries": ["outdoors", "rot"]},
    call("search", queries=["outdoors", "rot"]),
    # No document says this, so the answer is refused and the model is asked again.
    answer("Oak, which lasts a century.", "lasts a century outdoors"),
    answer("Oak, which lasts twenty years.", "lasts twenty years outdoors"),
]


async def main(question: str) -> None:
    client, model = connect(SCRIPT, asynchronous=True)
    researcher = Orchestrator(
        client=client,
        model=model,
        tools=[Librarian(AgentConfig(client=client, model=model)), search],
        output_schema=CitedAnswerSchema,
        instructions="Ask the librarian what to search for, search, and answer from the documents alone.",
    )
    response = await researcher.process(question)
    print("Used:", ", ".join(result.function for result in response.results))
    cited = response.unwrap()
    print(cited.answer)
    for citation in cited.citations:
        print(f"  {citation.source}: {citation.quote!r}")


if __name__ == "__main__":
    asyncio.run(main(" ".join(sys.argv[1:]) or QUESTION))
