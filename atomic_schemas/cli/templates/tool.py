"""An agent that calls tools until it can answer. A tool is a typed function, whose docstring the model reads.

Run it with a question as the argument, or with none.
OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name the model. Without them, its replies are scripted.
"""

import asyncio
import sys

from pydantic import Field

from atomic_schemas import BaseIOSchema, NonBlankText, Orchestrator, StepLimitError, Toolbox, ToolErrorSchema
from atomic_schemas.cli.templates.connection import connect, exit_if_the_model_fails
from atomic_schemas.testing import ScriptedModel

SAMPLE = "Do you have any kettles?"
# The first call fails, and its error tells the model how to do better.
SCRIPT = [
    {"action": {"type": "call_tools", "calls": [{"function": "check_stock", "arguments": {"product": "kettles"}}]}},
    {"action": {"type": "call_tools", "calls": [{"function": "check_stock", "arguments": {"product": "kettle"}}]}},
    {"action": {"type": "final_answer", "answer": "Yes, we have 12 kettles."}},
]
STOCK = {"kettle": 12, "toaster": 0}


class StockQuery(BaseIOSchema):
    """A product to look for in the warehouse."""

    product: NonBlankText = Field(description="The product's name")


class StockLevel(BaseIOSchema):
    """How much of a product the warehouse holds."""

    units: int = Field(ge=0, description="How many can be shipped today")


def check_stock(query: StockQuery) -> StockLevel | ToolErrorSchema:
    """Find out how many units of a product are in stock."""
    if (units := STOCK.get(query.product.lower())) is None:
        return ToolErrorSchema(error=f"No product has that name. Use one of: {', '.join(STOCK)}.", code="not_found")
    return StockLevel(units=units)


toolbox = Toolbox([check_stock], timeout=30)


def main(question: str) -> None:
    client, model = connect(ScriptedModel(SCRIPT))
    instructions = "You answer a shop's customers. Look facts up with your tools."
    orchestrator = Orchestrator(client=client, model=model, tools=toolbox, instructions=instructions, max_steps=5)

    response = asyncio.run(orchestrator.process(question))
    for result in response.results:
        print(f"{result.function} with {result.arguments} gave {result.error or result.output!r}", file=sys.stderr)
    if isinstance(response.error, StepLimitError):
        sys.exit(f"error: {response.error}")
    if response.error:
        raise response.error
    print(response.text)


if __name__ == "__main__":
    with exit_if_the_model_fails():
        main(" ".join(sys.argv[1:]).strip() or SAMPLE)
