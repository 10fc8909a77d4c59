"""Runs a real AtomicAgent in each of its four ways."""

import asyncio

import instructor
from atomic_agents import AgentConfig, AtomicAgent

from atomic_schemas import ChatInputSchema, with_repair

MODES = [instructor.Mode.TOOLS, instructor.Mode.JSON, instructor.Mode.JSON_SCHEMA]
WHOLE_CALLS = ["run", "run_async"]
STREAM_CALLS = ["run_stream", "run_async_stream"]


def make_agent(model, schema, mode=instructor.Mode.TOOLS, call="run", wrap=False, **config):
    client = model.async_client(mode) if "async" in call else model.client(mode)
    config = AgentConfig(client=with_repair(client) if wrap else client, model="scripted", mode=mode, **config)
    return AtomicAgent[ChatInputSchema, schema](config)


def results(agent, call):
    """Everything that the call gives: the drafts of a stream, then the result."""
    outcome = getattr(agent, call)(ChatInputSchema(message="Go"))
    if call == "run_async_stream":
        return asyncio.run(_collect(outcome))
    return list(outcome) if call == "run_stream" else [asyncio.run(outcome) if call == "run_async" else outcome]


async def _collect(stream):
    return [each async for each in stream]
