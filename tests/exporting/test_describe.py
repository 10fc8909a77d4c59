import dataclasses
import enum
import json
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, Field, create_model
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import Doc, TypedDict

from atomic_schemas import AnalysisOutputSchema, SchemaContextProvider, catalog, describe, export_schema, ordered
from atomic_schemas.testing import ScriptedModel, sample
from tests.base.agents import make_agent
from tests.corpus import schemas
from tests.corpus.schemas import Address, Outline, Ticket

type Nested = int | list[Nested]


def test_a_record_with_descriptions_constraints_and_defaults():
    assert describe(Ticket) == (
        "{\n"
        "title: string //One-line title, non-empty\n"
        'priority?: "low"|"medium"|"high" //default "medium"\n'
        'status?: "open"|"in_progress"|"closed" //default "open"\n'
        "is_urgent: boolean //Whether it needs attention today\n"
        "tags?: string[] //at most 10 items\n"
        "due_date?: string //YYYY-MM-DD\n"
        "}"
    )


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (list[int | None], "(integer|null)[]"),
        (list[Literal["a", "b"]], '("a"|"b")[]'),
        (tuple[int, str], "[integer, string]"),
        (dict[str, Any], "{[key: string]: any}"),
        (Annotated[float, Field(gt=0, le=2.5)], "number //greater than 0, at most 2.5"),
        (list[Annotated[str, Field(max_length=3)]], "string[] //each at most 3 characters"),
        (Annotated[str, Field(pattern="^a")], "string //matches the regular expression ^a"),
        (Nested, "Value = integer|Value[]"),
        (Outline, "Outline = {\nheading: string //Section heading\nchildren?: Outline[] //Subsections\n}"),
    ],
)
def test_other_types(target, expected):
    assert describe(target) == expected


def test_what_the_json_schema_hides_is_not_offered():
    class Row(BaseModel):
        internal_id: SkipJsonSchema[int] = 0
        size: int | SkipJsonSchema[str]

    assert describe(Row) == "{\nsize: integer\n}"
    assert export_schema(Row, "anthropic")["properties"] == {"size": {"type": "integer"}}


def test_a_record_that_is_used_twice_is_written_once():
    class Trip(BaseModel):
        start: Address = Field(alias="from here", description="Where\nit starts")
        end: Address

    text = describe(Trip)
    assert text.startswith('{\n"from here": Address //Where it starts\nend: Address\n}\nAddress = {\n')
    assert text.count("city") == 1


class Escalate(BaseModel):
    """For a threat
    of lawyers."""

    low: int
    high: int
    _in_order = ordered("low", "high")


class Resolve(BaseModel):
    reply: str


def test_the_members_of_a_union_are_named_and_explained():
    text = describe(create_model("Move", move=(Escalate | Resolve, Field(description="What to do"))))
    assert text.startswith("{\nmove: { //What to do\n //Escalate: For a threat of lawyers. high must")
    assert "}|{\n //Resolve\n reply: string" in text
    assert text.count("high must") == 1
    assert "lawyers" in describe(tuple[Escalate | Resolve, Escalate])
    assert "lawyers" not in describe(Escalate | None)


Colour = enum.Enum("Colour", ["RED", "GREEN"])
Grade = enum.Enum("Grade", {"URGENT": "P1", "ON_HOLD": "on-hold"})


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (Colour, "1|2 //1 is RED, 2 is GREEN"),
        (list[Grade], '("P1"|"on-hold")[] //"P1" is URGENT'),
        (dict[Grade, Colour | None], '{[key: "P1"|"on-hold"]: 1|2|null} //"P1" is URGENT, 1 is RED, 2 is GREEN'),
        (create_model("Light", colour=Colour), "{\ncolour: 1|2 //1 is RED, 2 is GREEN\n}"),
    ],
)
def test_an_enums_names_are_given_where_its_values_do_not_say_them(target, expected):
    assert describe(target) == expected


type Arrival = Annotated[str, Doc("When they come")]


@pytest.mark.parametrize(
    "annotation",
    [
        Annotated[str, "When they come"],
        Annotated[str, Doc("When they come")] | None,
        Annotated[Annotated[str, "Any day"], "When they come"],
        list[Annotated[str, Field(description="When they come")]],
        Arrival,
    ],
    ids=str,
)
def test_a_description_in_annotated_is_given(annotation):
    model, typed_dict = create_model("Stay", day=annotation), TypedDict("Stay", {"day": annotation})
    for target in (annotation, model, typed_dict, dataclasses.make_dataclass("Stay", [("day", annotation)])):
        assert describe(target).removesuffix("\n}").endswith(" //When they come")


def test_a_fields_own_description_comes_before_a_note():
    assert describe(create_model("Stay", day=(Arrival, Field(description="First")))) == "{\nday: string //First\n}"


MODELS = [
    each
    for each in [*vars(schemas).values(), *vars(catalog).values()]
    if isinstance(each, type(BaseModel)) and each is not BaseModel
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_it_is_much_shorter_than_the_json_schema(model):
    assert len(describe(model)) < 0.45 * len(json.dumps(model.model_json_schema(), separators=(",", ":")))


def test_the_context_provider_puts_it_in_the_system_prompt():
    model = ScriptedModel([sample(AnalysisOutputSchema)])
    agent = make_agent(model, AnalysisOutputSchema)
    agent.register_context_provider("format", SchemaContextProvider(agent.output_schema))
    agent.run()
    assert describe(AnalysisOutputSchema) in model.requests[0]["messages"][0]["content"]
