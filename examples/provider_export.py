"""Ask for a schema with a mapping and a tagged union through OpenAI's own SDK, in strict mode.

Set OPENAI_BASE_URL and OPENAI_MODEL to use a server, and OPENAI_API_KEY if it wants one.
Otherwise the reply is scripted.
"""

import json
import os
import sys
from typing import Annotated, Literal

import openai
from pydantic import Field

from atomic_schemas import BaseIOSchema, export_request, lint, parse


class Pickup(BaseIOSchema):
    """The customer collects the order."""

    method: Literal["pickup"] = "pickup"
    shop: str = Field(description="The shop's name")


class Delivery(BaseIOSchema):
    """The order is brought to the customer."""

    method: Literal["delivery"] = "delivery"
    street: str = Field(description="The street and the number")


class Order(BaseIOSchema):
    """An order for groceries."""

    quantities: dict[str, Annotated[int, Field(ge=1)]] = Field(max_length=5, description="How many of each product")
    handover: Pickup | Delivery = Field(discriminator="method", description="How the order reaches the customer")


QUESTION = "Write this order as JSON: 3 apples and 2 pears, for delivery to 12 Mill Lane."
SCRIPTED = {
    "quantities": [{"key": "apples", "value": 3}, {"key": "pears", "value": 2}],
    "handover": {"method": "delivery", "street": "12 Mill Lane"},
}


def ask() -> object:
    if not (base_url := os.environ.get("OPENAI_BASE_URL")):
        print("OPENAI_BASE_URL is not set, so the model's reply is scripted.", file=sys.stderr)
        return json.dumps(SCRIPTED)
    if not (model := os.environ.get("OPENAI_MODEL")):
        sys.exit("Set OPENAI_MODEL to the name of a model on that server.")
    client = openai.OpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    messages = [{"role": "user", "content": QUESTION}]
    return client.chat.completions.create(model=model, messages=messages, **export_request("openai", output=Order))


if __name__ == "__main__":
    for finding in lint(Order, providers=["openai"], ignore=[]):
        print(finding)
    print(repr(parse(ask(), Order)))
