"""Scripted steps, and short ways to put them to an orchestrator."""

import asyncio
import json

import instructor

from atomic_schemas import Orchestrator, OrchestratorRequest
from atomic_schemas.testing import ScriptedModel

ERROR_REPLY = "I encountered an error processing your request."


def divide(a: float, b: float) -> float:
    """Divide a by b."""
    return a / b


def calls(tool, **arguments):
    return together((tool, arguments))


def together(*pairs):
    return {
        "action": {"type": "call_tools", "calls": [{"function": name, "arguments": given} for name, given in pairs]}
    }


def answer(value):
    return {"action": {"type": "final_answer", "answer": value}}


def make(replies, *, kind="async_client", mode=instructor.Mode.TOOLS, tools=(divide,), **options):
    model = ScriptedModel(replies)
    return model, Orchestrator(client=getattr(model, kind)(mode), model="m", tools=tools, **options)


def send(orchestrator, message, conversation=None, **context):
    return orchestrator.process(OrchestratorRequest(message=message, conversation_id=conversation, **context))


def ask(orchestrator, message, conversation=None, **context):
    return asyncio.run(send(orchestrator, message, conversation, **context))


def decide(orchestrator, conversation, decisions, **context):
    return asyncio.run(orchestrator.resume(conversation, decisions, **context))


def collect(events):
    async def read():
        return [event async for event in events]

    return asyncio.run(read())


def contents(request):
    """Return the data of each message but the system prompt, without attachments."""
    said = [each["content"] for each in request["messages"] if each["role"] != "system"]
    return [json.loads(each if isinstance(each, str) else each[0]["text"]) for each in said]


def results_in(request):
    return [result for each in contents(request) for result in each.get("tool_results", ())]


def recall(request):
    return answer(" ".join(each["message"] for each in contents(request) if "message" in each))


class DictStore:
    """A store as a user would write one, which fails at one of its saves."""

    def __init__(self, failing_at=None):
        self.records, self.saves, self.failing_at = {}, 0, failing_at

    async def load(self, conversation, last):
        return list(self.records.get(conversation, {}).values())[-(last or 0) :]

    async def save(self, conversation, exchange, record, replacing):
        self.saves += 1
        if self.saves == self.failing_at:
            raise OSError("The disk is full")
        records = self.records.setdefault(conversation, {})
        if is_unchanged := records.get(exchange) == replacing:
            records[exchange] = record
        return is_unchanged

    async def forget(self, conversation):
        self.records.pop(conversation, None)
