from decimal import Decimal
from typing import Annotated

import instructor
import pytest
from instructor.core import InstructorRetryException
from pydantic import AfterValidator, BaseModel, Field

from atomic_schemas import ChatOutputSchema, DefinitionError, Page, PersonSchema, Reply, ToolCall, catalog, read_reply
from atomic_schemas.reading.providers.reply import Usage
from atomic_schemas.testing import ScriptedModel, sample
from tests.corpus import further_schemas, schemas

HELLO = ChatOutputSchema(response="Hello")


def test_a_scripted_replys_usage_is_reported():
    usage = Usage(5, 2, cached_tokens=3, cache_write_tokens=1, reasoning_tokens=1)
    create = ScriptedModel(lambda request: Reply("Hi", usage=usage)).client().client.chat.completions.create
    request = {"model": "m", "messages": []}
    assert read_reply(create(**request)).usage == usage
    assert list(create(**request, stream=True, stream_options={"include_usage": True}))[-1].usage.total_tokens == 7
    assert not any(chunk.usage for chunk in create(**request, stream=True))


def ask(client, target=ChatOutputSchema):
    return client.create(model="m", messages=[{"role": "user", "content": "Hi"}], response_model=target)


def test_replies_are_given_in_order_and_requests_recorded():
    model = ScriptedModel([HELLO, {"response": "Hello"}, '{"response": "Hello"}'])
    modes = (instructor.Mode.TOOLS, instructor.Mode.JSON, instructor.Mode.JSON_SCHEMA)
    assert [ask(model.client(mode)) for mode in modes] == [HELLO] * 3
    assert ["tools" in request for request in model.requests] == [True, False, False]
    with pytest.raises(InstructorRetryException, match="after its last reply"):
        ask(model.client())


@pytest.mark.parametrize(
    "reply",
    [Reply("a", cut_off=True), Reply(refusal="No"), Reply("a", (ToolCall("f", "{", "7"), ToolCall("g", "", "8")))],
)
def test_a_reply_is_sent_as_it_is(reply):
    assert read_reply(ask(ScriptedModel([reply]).client(), None)) == reply


def test_an_exception_is_a_provider_failure():
    with pytest.raises(InstructorRetryException, match=r"500.*overloaded"):
        ask(ScriptedModel([RuntimeError("overloaded")]).client())


def test_a_single_reply_must_be_in_a_list():
    with pytest.raises(TypeError, match="list"):
        ScriptedModel("Hello")


def models_of(module):
    return [each for each in vars(module).values() if isinstance(each, type(BaseModel)) and each is not BaseModel]


TARGETS = [*models_of(catalog), *models_of(schemas), Page[PersonSchema]]
TARGETS += [getattr(further_schemas, name) for name in ("Folder", "Stay", "Transfer", "Reading", "Alert", "Meeting")]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_samples_are_valid_seeded_and_varied(target):
    samples = [sample(target, seed=seed) for seed in range(5)]
    assert all(target.model_validate_json(each.model_dump_json(by_alias=True)) == each for each in samples)
    assert sample(target, seed=3) == samples[3]
    assert len(set(map(repr, samples))) > 1


@pytest.mark.parametrize(
    ("annotation", "holds"),
    [
        (Annotated[str, Field(pattern=r"^[A-Z]{2}-\d{4}$")], lambda text: text[2] == "-"),
        (Annotated[str, Field(min_length=40, max_length=40)], lambda text: len(text) == 40),
        (Annotated[int, Field(gt=-20, lt=-10, multiple_of=7)], lambda number: number == -14),
        (Annotated[float, Field(gt=0, lt=1e-6)], lambda number: 0 < number < 1e-6),
        (Annotated[Decimal, Field(ge=5, decimal_places=2)], lambda number: number >= 5),
        (Annotated[set[int], Field(min_length=6)], lambda numbers: len(numbers) >= 6),
        (dict[int, tuple[bool, str]], lambda entries: all(len(pair) == 2 for pair in entries.values())),
    ],
)
def test_constraints_are_kept(annotation, holds):
    assert holds(sample(annotation))


def test_a_field_that_chance_will_not_find_must_be_given():
    def known(code):
        assert code == "X-1", "must be a known code"
        return code

    class Part(BaseModel):
        code: Annotated[str, AfterValidator(known)]
        weight: float

    assert sample(Part, code="X-1").code == "X-1"
    with pytest.raises(DefinitionError, match="code: must be a known code"):
        sample(Part)
    with pytest.raises(DefinitionError, match="colour: Unknown key"):
        sample(Part, code="X-1", colour="red")


@pytest.mark.parametrize(
    "unfit",
    [Field(None), Field([0]), Field(default_factory=lambda: list), Field(default_factory=lambda data: data["size"])],
)
def test_a_sample_never_holds_an_invalid_default(unfit):
    class Basket(BaseModel):
        size: int
        counts: list[Annotated[int, Field(ge=1)]] = unfit
        note: str = "Fragile"

    baskets = [each for seed in range(10) for each in sample(list[Basket], seed=seed)]
    assert [Basket.model_validate(dict(each)) for each in baskets] == baskets
    assert any(each.note == "Fragile" for each in baskets)
