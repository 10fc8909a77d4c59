"""Jobs for a real model. Each schema is built on a given base class, so that two base classes can be compared."""

import datetime as dt
from typing import Literal

from pydantic import Field

REVIEWS = [
    "The kettle boils fast and looks lovely.",
    "Broke after two days, and support never answered.",
    "It is a chair. It does what chairs do.",
    "Best coffee I have had all year!",
    "The room smelled of smoke and the bed was hard.",
    "Delivery took a week, as promised.",
    "My kids adore this game.",
]
REPORTS = [
    "Sales fell 12% in March after a price rise.",
    "The backup fails every Monday because the disk is full.",
    "Half of new users leave before finishing sign-up.",
    "Energy use dropped by a fifth after the roof was insulated.",
    "Returns doubled since we changed the packaging.",
    "Morning trains are late twice as often as evening ones.",
    "The new search box raised orders by 8%.",
]
CONTACTS = [
    "Mira Talvane, 34, lives in Ostrava.",
    "I'm Toby Renwick from Leeds, and I turn 67 next year.",
    "Ask Suvi Larkhall (aged 29) at our Turku office.",
    "Dr Anand Rao, 51, Pune.",
    "Lucia Ferrer is 22 and studies in Valencia.",
    "The winner is Kofi Boateng of Accra, 45 years old.",
    "Hana Sato, Kyoto, age 38.",
]
COMPLAINTS = [
    "Checkout is down for all customers! Fix it today.",
    "There is a typo on the About page. No hurry.",
    "I was charged twice; please refund me by 2026-03-05.",
    "The export button does nothing in Firefox.",
    "Could you add a dark theme some day?",
    "Nobody in our office can log in since 9:00.",
    "The invoice PDF shows our old address.",
]
ORDERS = [
    "Ana wants 3 lamps and 1 desk.",
    "Send Bo two chairs.",
    "Order for Cleo: 10 pens, 5 notebooks.",
    "Dev needs a laptop and 2 cables.",
    "Four mugs for Eli, please.",
    "Fay ordered 6 apples, 2 pears and 1 melon.",
    "Gus will take 12 bricks.",
]
QUESTIONS = [
    "Is Paris in France?",
    "Can penguins fly?",
    "Is 17 a prime number?",
    "Does ice sink in water?",
    "Is the sun a star?",
    "Are spiders insects?",
    "Is a week longer than a day?",
]


def jobs(base):
    """Return (instruction, output schema, text) for 42 prompts."""

    class Sentiment(base):
        """The sentiment of a review."""

        label: Literal["positive", "negative", "neutral"] = Field(description="Overall sentiment")
        score: float = Field(ge=0, le=1, description="Strength of the sentiment")

    class Analysis(base):
        """The result of analysing a text."""

        summary: str = Field(description="Brief summary")
        findings: list[str] = Field(default_factory=list, description="Key findings")
        confidence: float = Field(ge=0, le=1, description="Confidence in the analysis")

    class Person(base):
        """A person."""

        full_name: str = Field(description="Full name")
        age: int | None = Field(default=None, ge=0, le=150, description="Age in years")
        city: str = Field(description="Where they live")

    class Ticket(base):
        """A support ticket."""

        title: str = Field(min_length=1, description="One-line title")
        priority: Literal["low", "medium", "high"] = Field(description="Priority")
        is_urgent: bool = Field(description="Whether it needs attention today")
        due_date: dt.date | None = Field(default=None, description="Due date")

    class Item(base):
        """One line of an order."""

        name: str = Field(description="What is ordered")
        quantity: int = Field(ge=1, description="How many")

    class Order(base):
        """An order."""

        customer: str = Field(description="Who orders")
        items: list[Item] = Field(description="The lines of the order")

    class Decision(base):
        """An answer to a yes-or-no question."""

        answer: bool = Field(description="True for yes")
        reason: str = Field(description="One sentence of explanation")

    groups = [
        ("You rate the sentiment of reviews.", Sentiment, REVIEWS),
        ("You analyse short reports.", Analysis, REPORTS),
        ("You extract the person from a text.", Person, CONTACTS),
        ("You turn messages into support tickets.", Ticket, COMPLAINTS),
        ("You turn messages into orders.", Order, ORDERS),
        ("You answer yes-or-no questions.", Decision, QUESTIONS),
    ]
    return [(instruction, schema, text) for instruction, schema, texts in groups for text in texts]
