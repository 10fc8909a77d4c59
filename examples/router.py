"""An agent chooses among two tools' inputs, and a branch runs the tool: first with a route missing, then complete.

Run it with `python examples/router.py`. See model_client.py for how to use a real model.
"""

from math import prod

from atomic_agents import AgentConfig, AtomicAgent
from model_client import connect
from pydantic import Field

from atomic_schemas import (
    BaseIOSchema,
    Branch,
    ChatInputSchema,
    DefinitionError,
    Joint,
    Pipeline,
    PipelineError,
    Reasoned,
    ToolErrorSchema,
)

AUTHORS = {"Emma": "Jane Austen", "Middlemarch": "George Eliot"}
QUESTIONS = ["Who wrote Emma?", "What is 12 times 34?", "Who wrote Ulysses?"]
SCRIPT = [
    {"reasoning": "It asks for an author.", "answer": {"title": "Emma"}},
    {"reasoning": "It asks for a product.", "answer": {"factors": [12, 34]}},
    {"reasoning": "It asks for an author.", "answer": {"title": "Ulysses"}},
]


class Book(BaseIOSchema):
    """Find out who wrote a book."""

    title: str = Field(description="The book's title")


class Product(BaseIOSchema):
    """Multiply numbers."""

    factors: list[float] = Field(min_length=2, description="The numbers to multiply")


def find_author(book: Book) -> str | ToolErrorSchema:
    return AUTHORS.get(book.title) or ToolErrorSchema(error=f"{book.title} is not on the shelf.", code="not_found")


def multiply(product: Product) -> str:
    return f"{prod(product.factors):g}"


def main() -> None:
    client, model = connect(SCRIPT)
    config = AgentConfig(name="router", client=client, model=model)
    router = AtomicAgent[ChatInputSchema, Reasoned[Book | Product]](config)

    # The missing route is found now, and not when somebody first asks for a product.
    try:
        Pipeline(router, Joint(pick="answer"), Branch(find_author))
    except DefinitionError as error:
        print(error, end="\n\n")

    pipeline = Pipeline(router, Joint(pick="answer"), Branch(find_author, multiply))
    print(pipeline, end="\n\n")
    for question in QUESTIONS:
        try:
            print(question, pipeline.run({"message": question}))
        except PipelineError as failure:
            print(question, failure)


if __name__ == "__main__":
    main()
