"""An agent picks among three tools, two of which take the same input, recovers from a tool's error, and answers.

Run it with a question of your own as the argument, or with none. See model_client.py for how to name a server.
"""

import asyncio
import sys
from datetime import date

import pycountry
from atomic_agents import BaseTool, BaseToolConfig
from model_client import connect
from pydantic import Field

from atomic_schemas import BaseIOSchema, Orchestrator, OrchestratorRequest, ToolErrorSchema

QUESTION = "What is the ISO code of the country Brunei?"


class NameInput(BaseIOSchema):
    """Something to look up by its name."""

    name: str = Field(min_length=1, description="Its name in English")


class CodeOutput(BaseIOSchema):
    """An entry of an ISO standard."""

    name: str = Field(description="Its name in the standard")
    code: str = Field(description="Its three-letter code")


class CodeLookup(BaseTool[NameInput, CodeOutput]):
    def __init__(self, standard: pycountry.db.Database, title: str, description: str) -> None:
        super().__init__(BaseToolConfig(title=title, description=description))
        self.standard = standard

    def run(self, params: NameInput) -> CodeOutput | ToolErrorSchema:
        try:
            entry = self.standard.lookup(params.name)
        except LookupError:
            near = [entry.name for entry in self.standard if params.name.lower() in entry.name.lower()]
            hint = f' Call it again with the name "{near[0]}".' if near else ""
            return ToolErrorSchema(error=f"{self.tool_name} does not know that name.{hint}", code="not_found")
        return CodeOutput(name=entry.name, code=entry.alpha_3)


def days_between(start: date, end: date) -> int:
    """Count the days from one date to another."""
    return (end - start).days


TOOLS = [
    CodeLookup(pycountry.currencies, "currency_code", "Find the ISO code of a currency."),
    CodeLookup(pycountry.countries, "country_code", "Find the ISO code of a country."),
    days_between,
]
SCRIPT = [
    {"action": {"type": "call_tools", "calls": [{"function": "country_code", "arguments": {"name": name}}]}}
    for name in ("Brunei", "Brunei Darussalam")
] + [{"action": {"type": "final_answer", "answer": "The ISO code of Brunei is BRN."}}]


async def main(question: str) -> int:
    client, model = connect(SCRIPT, asynchronous=True)
    orchestrator = Orchestrator(
        client=client,
        model=model,
        tools=TOOLS,
        instructions="You answer questions with your tools. Look facts up; do not answer from memory.",
        max_steps=5,
        model_api_parameters={"temperature": 0, "max_tokens": 300},
    )
    response = await orchestrator.process(OrchestratorRequest(message=question))
    print(f"Question: {question}")
    for result in response.results:
        print(f"  {result.function!r} with {result.arguments} gave {result.error or result.output!r}")
    print(f"Answer: {response.text!r}")
    return 1 if response.error else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main(" ".join(sys.argv[1:]) or QUESTION)))
