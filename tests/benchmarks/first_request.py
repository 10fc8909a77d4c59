"""How often a real model's first reply is a valid answer: python -m tests.benchmarks.first_request [MODE]

The server is any OpenAI-compatible one, named by OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY.
"""

import logging
import os
import sys

import atomic_agents
import instructor
import openai
from atomic_agents import AgentConfig, AtomicAgent
from atomic_agents.context import SystemPromptGenerator
from instructor.core import IncompleteOutputException, InstructorRetryException

import atomic_schemas
from tests.benchmarks.prompts import jobs

PARAMETERS = {"temperature": 0, "max_tokens": 150, "max_retries": 1}
SETUPS = {
    "stock atomic-agents": (atomic_agents.BaseIOSchema, False),
    "our base class": (atomic_schemas.BaseIOSchema, False),
    "our base class and `describe`": (atomic_schemas.BaseIOSchema, True),
}


def run(provider, mode, job, is_described):
    """Return whether the agent gave a valid answer, and the requests that it spent."""
    instruction, schema, text = job
    client = instructor.from_openai(provider, mode=mode)
    if issubclass(schema, atomic_schemas.BaseIOSchema) and mode is instructor.Mode.MD_JSON:
        client = atomic_schemas.with_repair(client)
    responses = []
    client.on("completion:response", responses.append)
    config = AgentConfig(
        client=client,
        model=os.environ["OPENAI_MODEL"],
        system_prompt_generator=SystemPromptGenerator(background=[instruction]),
        model_api_parameters=PARAMETERS,
    )
    agent = AtomicAgent[atomic_schemas.ChatInputSchema, schema](config)
    if is_described:
        agent.register_context_provider("format", atomic_schemas.SchemaContextProvider(schema))
    try:
        agent.run(atomic_schemas.ChatInputSchema(message=text))
    except (InstructorRetryException, IncompleteOutputException) as error:
        if isinstance(error.__cause__, openai.APIError):
            raise
        return False, len(responses)
    return True, len(responses)


def main():
    if not {"OPENAI_BASE_URL", "OPENAI_MODEL"} <= os.environ.keys():
        sys.exit(__doc__)
    logging.disable(logging.ERROR)
    mode = instructor.Mode[sys.argv[1] if sys.argv[1:] else "MD_JSON"]
    provider = openai.OpenAI(base_url=os.environ["OPENAI_BASE_URL"], api_key=os.environ.get("OPENAI_API_KEY", "none"))
    print(f"| {mode.name} mode | Valid at the first request | Valid in the end | Requests |\n|---|---|---|---|")
    for name, (base, is_described) in SETUPS.items():
        outcomes = [run(provider, mode, job, is_described) for job in jobs(base)]
        valid, requests = map(sum, zip(*outcomes, strict=True))
        print(f"| {name} | {outcomes.count((True, 1))} of {len(outcomes)} | {valid} | {requests} |", flush=True)


if __name__ == "__main__":
    main()
