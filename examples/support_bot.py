"""A support bot that knows who is asking, asks before a refund, streams its answers, and goes on after a restart.

With no arguments, it plays a short conversation with a restart in the middle. To talk to it yourself, name a server as
model_client.py describes. Each command is a new process, and the conversations are kept in support_bot.db:

    python support_bot.py ann "My kettle is broken. Can I have my money back?"
    python support_bot.py ann yes
"""

import asyncio
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from model_client import connect

from atomic_schemas import (
    DraftEvent,
    Orchestrator,
    OrchestratorRequest,
    OrchestratorResponse,
    ResultEvent,
    SqliteStore,
    Toolbox,
    ToolErrorSchema,
)


@dataclass(frozen=True)
class Customer:
    name: str


@dataclass(frozen=True)
class Order:
    id: str
    item: str
    price: Decimal


ORDERS = {
    "ann": [Order("A1", "kettle", Decimal("39.90")), Order("A2", "tea", Decimal("6.50"))],
    "bob": [Order("B1", "toaster", Decimal("25.00"))],
}


def my_orders(request: OrchestratorRequest[Customer]) -> list[Order]:
    """List the customer's orders, each with its id."""
    return ORDERS.get(request.deps.name, [])


def refund(order_id: str, request: OrchestratorRequest[Customer]) -> str | ToolErrorSchema:
    """Pay the customer back for one of their orders."""
    # The model chooses the order, but cannot choose whose orders are searched.
    for order in my_orders(request):
        if order.id == order_id:
            return f"Paid back {order.price} for the {order.item}."
    return ToolErrorSchema(error="The customer has no such order. Look the id up with my_orders.", code="not_found")


BEFORE_THE_RESTART = [
    {"action": {"type": "call_tools", "calls": [{"function": "my_orders", "arguments": {}}]}},
    {"action": {"type": "call_tools", "calls": [{"function": "refund", "arguments": {"order_id": "A1"}}]}},
]
AFTER_THE_RESTART = [{"action": {"type": "final_answer", "answer": "I have paid back 39.90 for your kettle."}}]


async def start_and_answer(file: Path, customer: Customer, text: str, script: list[object]) -> int:
    """Start the bot afresh, and answer one message. All that it remembers is in the file."""
    client, model = connect(script, asynchronous=True)
    store = SqliteStore(file)
    bot = Orchestrator(
        client=client,
        model=model,
        tools=Toolbox([my_orders, refund], needs_approval=["refund"]),
        instructions="You are a shop's support agent. Look the customer's orders up before you refund one.",
        store=store,
        token_budget=20_000,
        model_api_parameters={"temperature": 0, "max_tokens": 300},
    )
    print(f"{customer.name}: {text}")
    if text.lower() in ("yes", "no") and (pending := await bot.pending(customer.name)):
        events = bot.stream_resume(
            customer.name, {str(call.id): text.lower() == "yes" for call in pending}, deps=customer
        )
    else:
        events = bot.stream(OrchestratorRequest(message=text, conversation_id=customer.name, deps=customer))
    shown, status = "", 0
    async for event in events:
        match event:
            case ResultEvent(call, result):
                print(f"  [{call.function} gave {result.error or result.output!r}]")
            case DraftEvent(draft):
                shown = show(f"bot: {draft}", shown)
            case OrchestratorResponse():
                questions = [f"Shall I run {call.function} with {call.arguments}? (yes/no)" for call in event.pending]
                show(f"bot: {event.text or ' '.join(questions)}\n", shown)
                status = 1 if event.error else 0
    store.close()
    return status


def show(text: str, shown: str) -> str:
    """Print what is new. A draft can take back an earlier one, and then starts a new line."""
    text = "".join(each for each in text if each.isprintable() or each == "\n")
    print(text.removeprefix(shown) if text.startswith(shown) else f"\n{text}", end="", flush=True)
    return text


async def main(arguments: list[str]) -> int:
    if arguments:
        name, *words = arguments
        return await start_and_answer(Path("support_bot.db"), Customer(name), " ".join(words), [])
    with tempfile.TemporaryDirectory() as folder:
        file, ann = Path(folder, "support_bot.db"), Customer("ann")
        status = await start_and_answer(file, ann, "My kettle is broken. Please refund it.", BEFORE_THE_RESTART)
        print("(The bot is restarted.)")
        return status or await start_and_answer(file, ann, "yes", AFTER_THE_RESTART)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:])))
