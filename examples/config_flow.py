"""A flow of three steps whose fields all come from a config file: triage a message, call a tool, and answer.

python examples/config_flow.py [FLOW.toml [MESSAGE]]
"""

import sys
import tomllib
from pathlib import Path
from typing import Any

from model_client import connect

from atomic_schemas import Operative, Step, Toolbox, from_json_schema

FLOW = Path(__file__).with_name("support-flow.toml")
MESSAGE = "Order A-1042 should have come on Monday, and I need it by the weekend!"
SCRIPTED_REPLIES: list[object] = [
    # The urgency is out of range, so the model is asked again.
    '{"topic": "delivery", "urgency": 9, "order": "A-1042"}',
    "Sorry! {reason: {content: 'It is late', confidence_score: '90%'}, topic: 'Delivery', urgency: 4, order: 'A-1042'}",
    '{"action_required": true, "action_requests": [{"name": "track_order", "args": {"order": "A-1042"}}]}',
    '```json\n{"text": "It is due on Thursday.", "status": "waiting", "followUp": "7 March 2025"}\n```',
]


def track_order(order: str) -> str:
    """Say where an order is."""
    return {"A-1042": "At the Leeds depot; due on Thursday 6 March 2025"}.get(order, "There is no such order")


def operative_for(step: dict[str, Any]) -> Operative:
    return Step.request_operative(
        operative_name=step["name"],
        base_type=from_json_schema(step["schema"]) if "schema" in step else None,
        field_models=step.get("fields"),
        reason=step.get("reason", False),
        actions=step.get("actions", False),
    )


def main(flow: str | Path = FLOW, message: str = MESSAGE) -> None:
    steps = tomllib.loads(Path(flow).read_text(encoding="utf-8-sig"))["steps"]
    # A mistake in the file is raised here, before any request is paid for.
    operatives = [operative_for(step) for step in steps]
    client, model = connect(SCRIPTED_REPLIES)

    def ask(messages: list[Any]) -> object:
        if len(messages) > 2:
            print(f"(asking again: {' '.join(messages[-1]['content'].split())})")
        return client.client.chat.completions.create(model=model, messages=messages)

    known: dict[str, object] = {"message": message}
    for step, operative in zip(steps, operatives, strict=True):
        toolbox = Toolbox([track_order]) if step.get("actions") else None
        answer = operative.run(ask, step["prompt"].format_map(known), toolbox=toolbox)
        known |= {**dict(answer), operative.name: answer}
        print(f"{operative.name}: {answer.model_dump_json(exclude_none=True)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
