"""Target types of second.jsonl, whose cases are model-labelled. A case names one of them in its "schema" key."""

import datetime as dt
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Team(str, Enum):
    BILLING = "billing"
    TECH_SUPPORT = "tech_support"
    SALES = "sales"


class Handoff(BaseModel):
    """Where a conversation goes next."""

    team: Team
    reason: str
    needs_human: bool = False


class Grade(BaseModel):
    """A judge's verdict on an answer."""

    is_correct: bool
    score: float = Field(ge=0, le=1)
    feedback: str
    mistakes: list[str] = Field(default_factory=list)


class Expense(BaseModel):
    """An expense read from a receipt."""

    merchant: str
    amount: Decimal
    spent_on: dt.date | None = None
    reference: str | None = None


class Lead(BaseModel):
    """What is known of a sales lead; every field is optional."""

    company: str | None = None
    job_title: str | None = None
    phone: str | None = None
    website: str | None = None
    employees: int | None = Field(default=None, ge=1)
    budget: float | None = None
    interests: list[str] = Field(default_factory=list)
    contacted: bool | None = None


class RentalQuery(BaseModel):
    """Filters for a rental search."""

    city: str
    min_rent: int | None = None
    max_rent: int | None = None
    furnished: bool | None = None
    move_in: dt.date | None = None
    limit: int = Field(default=20, ge=1, le=100)


class Step(BaseModel):
    """One step of a runbook."""

    number: int
    instruction: str
    depends_on: list[int] = Field(default_factory=list)


class Runbook(BaseModel):
    """A plan of ordered steps."""

    goal: str
    steps: list[Step]


class Lookup(BaseModel):
    """Search the knowledge base."""

    tool: Literal["lookup"]
    query: str
    top_k: int = 5


class ReadFile(BaseModel):
    """Read a file."""

    tool: Literal["read_file"]
    path: str


class Finish(BaseModel):
    """Answer the user."""

    tool: Literal["finish"]
    answer: str


NextMove = Annotated[Lookup | ReadFile | Finish, Field(discriminator="tool")]


class Turn(BaseModel):
    """A thought and the move that follows from it."""

    thought: str
    move: NextMove


class Parcel(BaseModel):
    """A shipment, with a carrier's field names."""

    tracking_id: str = Field(alias="trackingNumber")
    postcode: str = Field(alias="zip")
    weight_kg: float | None = Field(default=None, alias="weightKg", gt=0)
    state: Literal["in_transit", "out_for_delivery", "delivered"] = "in_transit"


class Patch(BaseModel):
    """An edit to a file."""

    path: str
    replacement: str
    line: int | None = None


class Solution(BaseModel):
    """A worked maths problem."""

    working: str
    final_answer: str


class Translations(BaseModel):
    """Interface strings by key."""

    strings: dict[str, str]


class Card(BaseModel):
    """A flashcard."""

    front: str
    back: str


class Deck(BaseModel):
    """Flashcards for a lesson."""

    cards: list[Card]


class Meeting(BaseModel):
    """A calendar entry."""

    subject: str
    day: dt.date
    duration_minutes: int = 30
    attendees: list[str] = Field(default_factory=list)
    location: str | None = None


class Moderation(BaseModel):
    """A moderation decision that takes no other keys."""

    model_config = ConfigDict(extra="forbid")

    flagged: bool
    categories: list[Literal["spam", "hate_speech", "fraud"]] = Field(default_factory=list)


class Event(BaseModel):
    """An analytics event that keeps other keys."""

    model_config = ConfigDict(extra="allow")

    event: str
    user_id: int


class HttpCall(BaseModel):
    """Arguments of an HTTP tool."""

    method: Literal["GET", "POST", "DELETE"]
    url: str
    headers: dict[str, str] = Field(default_factory=dict)
    body: dict[str, Any] | None = None


class Entity(BaseModel):
    """A named entity."""

    text: str
    kind: Literal["person", "place", "organisation"]


Entities = list[Entity]
PageNumbers = list[int]
Stock = dict[str, int]
Entailment = Literal["supported", "not_supported", "unclear"]
Stars = Annotated[int, Field(ge=1, le=5)]
Relevant = bool
