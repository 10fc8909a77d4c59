"""Target types of further.jsonl, whose cases are model-labelled. A case names one of them in its "schema" key."""

import datetime as dt
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, IntEnum
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict
from uuid import UUID

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, RootModel, field_validator, model_validator
from pydantic.alias_generators import to_camel


@dataclass
class Ingredient:
    item: str
    grams: float


@dataclass
class Recipe:
    title: str
    servings: int
    ingredients: list[Ingredient]
    vegan: bool = False
    steps: list[str] = field(default_factory=list)


class Weather(TypedDict):
    city: str
    temp_c: float
    sky: Literal["clear", "partly_cloudy", "overcast"]
    humidity: NotRequired[int]
    alerts: NotRequired[list[str]]


class Shipment(BaseModel):
    """Aliases from a generator; field names are not accepted by Pydantic."""

    model_config = ConfigDict(alias_generator=to_camel)

    tracking_code: str
    weight_kg: float
    is_fragile: bool = False
    delivery_note: str | None = None


class Transfer(BaseModel):
    """Explicit aliases and exact amounts."""

    sender: str = Field(alias="from")
    recipient: str = Field(alias="to")
    amount: Decimal
    memo: str | None = Field(default=None, validation_alias=AliasChoices("memo", "reference"))


class Place(BaseModel):
    """Fields read from nested paths."""

    name: str
    lat: float = Field(validation_alias=AliasPath("position", 0))
    lon: float = Field(validation_alias=AliasPath("position", 1))


class Severity(IntEnum):
    INFO = 1
    WARNING = 2
    CRITICAL = 3


class Reading(BaseModel):
    """A strict model."""

    model_config = ConfigDict(strict=True)

    sensor: str
    count: int
    level: float
    active: bool
    taken: dt.date | None = None


class Product(BaseModel):
    """Keeps extra keys."""

    model_config = ConfigDict(extra="allow")

    sku: str
    price: float
    colour: str | None = None


class Route(BaseModel):
    """Forbids extra keys."""

    model_config = ConfigDict(extra="forbid")

    agent: Literal["billing", "tech_support", "sales"]
    reason: str
    escalate: bool = False


class Click(BaseModel):
    action: Literal["click"]
    x: int
    y: int


class TypeText(BaseModel):
    action: Literal["type_text"]
    text: str


class Scroll(BaseModel):
    action: Literal["scroll"]
    pixels: int = 100


class Hover(BaseModel):
    action: Literal["hover"]
    selector: str


class Focus(BaseModel):
    action: Literal["focus"]
    selector: str


Step = Annotated[Click | TypeText | Scroll | Hover | Focus, Field(discriminator="action")]
Steps = list[Step]


class Circle(BaseModel):
    radius: float


class Rectangle(BaseModel):
    width: float
    height: float


Figure = Circle | Rectangle


class Setting(BaseModel):
    """Plain unions of scalars."""

    name: str
    value: int | str
    limit: float | Literal["unlimited"] | None = None


class Alert(BaseModel):
    id: UUID
    severity: Severity
    message: str


class Meeting(BaseModel):
    topic: str
    starts: dt.datetime
    reminder: dt.time | None = None
    length: dt.timedelta | None = None


class Stay(BaseModel):
    """Checks its dates after validation."""

    guest: str
    check_in: dt.date
    check_out: dt.date

    @model_validator(mode="after")
    def ordered(self):
        if self.check_out <= self.check_in:
            raise ValueError("check_out must follow check_in")
        return self


class Article(BaseModel):
    """Reads its own input formats before validation."""

    slug: str
    authors: list[str]
    minutes: int

    @field_validator("authors", mode="before")
    @classmethod
    def split_authors(cls, value):
        return [name.strip() for name in value.split(";")] if isinstance(value, str) else value

    @field_validator("minutes", mode="before")
    @classmethod
    def hours_to_minutes(cls, value):
        if isinstance(value, str) and value.endswith(" hours"):
            return int(value.removesuffix(" hours")) * 60
        return value


class Detection(BaseModel):
    label: str
    box: tuple[int, int, int, int]
    probability: float = Field(ge=0, le=1)
    flags: set[str] = Field(default_factory=set)


class Seating(BaseModel):
    seats: dict[int, str]


class Book(BaseModel):
    title: str
    year: int
    isbn: str | None = None


class Batch[T](BaseModel):
    results: list[T]
    has_more: bool = False


BookBatch = Batch[Book]
Books = list[Book]


class Folder(BaseModel):
    name: str
    files: list[str] = Field(default_factory=list)
    subfolders: list["Folder"] = Field(default_factory=list)


class Preferences(BaseModel):
    """Every field is optional."""

    theme: Literal["light", "dark"] | None = None
    font_size: int | None = Field(default=None, ge=6, le=72)
    nickname: str | None = None
    notifications: bool = True
    languages: list[str] | None = None


class Audit(BaseModel):
    """Field names that are easily confused."""

    subject: str
    is_valid: bool | None = None
    min_score: int | None = None
    max_score: int | None = None
    phase_1: str | None = None
    phase_2: str | None = None
    host: str | None = None
    cost: float | None = None
    comments: list[str] = Field(default_factory=list)


class Snippet(BaseModel):
    path: str
    content: str


class Ledger(BaseModel):
    account: str
    balance: Decimal
    transactions: int
    rate: float | None = None


class Grade(Enum):
    A_PLUS = "A+"
    A = "A"
    A_MINUS = "A-"
    B = "B"


class Exam(BaseModel):
    student: str
    grade: Grade
    language: Literal["C", "C++", "C#"] | None = None


class Call(BaseModel):
    """Has the field names of a tool-call envelope."""

    name: str
    arguments: dict[str, Any]


class Todo(BaseModel):
    tasks: list[str]


class Prices(RootModel[dict[str, float]]):
    pass


class Span(NamedTuple):
    start: int
    end: int


class Job(BaseModel):
    """Has a model-level before validator that changes nothing of interest."""

    name: str
    retries: int = 0
    run_on: dt.date | None = None
    budget: Decimal | None = None

    @model_validator(mode="before")
    @classmethod
    def drop_version(cls, data):
        return {key: value for key, value in data.items() if key != "version"} if isinstance(data, dict) else data


class Applicant(BaseModel):
    name: str
    has_children: bool | None = None


Verdict = Literal["approve", "reject", "needs_review"]
Probability = Annotated[float, Field(ge=0, le=1)]
Stars = Annotated[int, Field(ge=1, le=5)]
Amount = Decimal
Consent = bool
Numbers = list[int]
Matrix = list[list[float]]
