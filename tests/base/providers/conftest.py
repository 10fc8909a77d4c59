import asyncio
import socket
from threading import Thread

import pytest
from atomic_agents import AgentConfig, AtomicAgent

from atomic_schemas import ChatInputSchema, with_repair
from tests.base.providers.clients import client_of
from tests.base.providers.server import ScriptedServer

OFFLINE = {"AWS_EC2_METADATA_DISABLED": "true", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "NO_PROXY": "127.0.0.1"}


@pytest.fixture(scope="module", autouse=True)
def only_loopback():
    """Tell the SDKs to stay on this machine, and stop any that looks up another host all the same."""
    others = []
    look_up = socket.getaddrinfo

    def look_up_loopback(host, *args, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            others.append(host)
            raise OSError(f"{host} is not loopback")
        return look_up(host, *args, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name, value in OFFLINE.items():
            patch.setenv(name, value)
        patch.setattr(socket, "getaddrinfo", look_up_loopback)
        yield
    assert not others


@pytest.fixture(scope="session")
def server():
    with ScriptedServer() as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def finish():
    """Run a coroutine. An asynchronous SDK client belongs to one event loop."""
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def run(server, finish, provider, mode):
    """Return all that an agent's ``call`` gives for these replies: the drafts of a stream, then the result."""

    async def collect(stream):
        return [each async for each in stream]

    def run(schema, replies, call="run", wrap=False, message="Go", **parameters):
        server.script(replies)
        client = client_of(provider, mode, server.url, "async" in call)
        config = AgentConfig(client=with_repair(client) if wrap else client, model="m", model_api_parameters=parameters)
        outcome = getattr(AtomicAgent[ChatInputSchema, schema](config), call)(ChatInputSchema(message=message))
        if call == "run_async_stream":
            return finish(collect(outcome))
        return list(outcome) if call == "run_stream" else [finish(outcome) if call == "run_async" else outcome]

    return run
