import asyncio
from typing import Annotated, NotRequired, Required
from uuid import UUID, uuid4

import pytest
from pydantic import BaseModel, Field
from typing_extensions import ReadOnly, TypedDict

from atomic_schemas import DefinitionError, ParseError, stream_items, stream_items_async
from tests.corpus.schemas import Analysis, People, Person, PersonList

ANA, BO = '{"fullName": "Ana", "age": "3"}', "{full_name: 'Bo'}"
PEOPLE = [Person(full_name="Ana", age=3), Person(full_name="Bo")]


def arrivals(text, target, **options):
    """Each item, with the text that had been read when it came."""
    read = []
    chunks = (read.append(char) or char for char in text)
    return [(item, "".join(read)) for item in stream_items(chunks, target, **options)]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (f"[{ANA}, {BO}]", PersonList),
        (f"{ANA}\n{BO}\n", PersonList),
        (f'<think>[{BO}]</think>```json\n{{"result": {{"People": [{ANA}, {BO}]}}}}', People),
        (f"[{ANA}, {BO}]", Annotated[PersonList, Field(min_length=2)]),
    ],
)
def test_each_item_comes_validated_before_the_next_is_written(text, target):
    (first, read), (second, _) = arrivals(text, target)
    assert [first, second] == PEOPLE
    assert read.endswith(ANA)


@pytest.mark.parametrize(
    "annotation",
    [NotRequired[list[int]], Required[Annotated[list[int], Field(min_length=2)]], ReadOnly[list[int]]],
)
@pytest.mark.filterwarnings("ignore:.*ReadOnly")
def test_a_list_in_a_typed_dict_may_have_a_qualifier(annotation):
    class Scores(TypedDict):
        scores: annotation

    (first, read), (second, _) = arrivals('{"scores": [7, 8]}', Scores)
    assert (first, second) == (7, 8)
    assert not read.endswith("}")


def test_a_named_field_and_items_that_only_the_end_reveals():
    text = '{"findings": ["a", "b"], "recommendations": "c", "summary": "s", "confidence": 1}'
    assert [item for item, _ in arrivals(text, Analysis, field="findings")] == ["a", "b"]
    assert arrivals(text, Analysis, field="recommendations") == [("c", text)]


def test_an_item_with_a_fresh_default_is_given_once():
    class Note(BaseModel):
        id: UUID = Field(default_factory=uuid4)
        text: str

    assert [note.text for note in stream_items('[{"text": "a"}, {"text": "b"}]', list[Note])] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f'[{ANA}, {{"age": 1}}, {BO}]', "invalid"),
        (f'[{ANA}, {{"full_name": "B', "truncated"),
        (f'[{ANA}, {{"full_name": "B", "full_name": "C"}}]', "ambiguous"),
        (f"[{ANA}]\n</think>\n[{BO}]", "ambiguous"),
    ],
)
def test_a_bad_reply_raises_after_the_items_that_were_good(text, code):
    items = stream_items(text, PersonList)
    assert next(items) == PEOPLE[0]
    with pytest.raises(ParseError) as caught:
        next(items)
    assert caught.value.code == code


@pytest.mark.parametrize(("target", "field"), [(Analysis, None), (Analysis, "summary"), (int, None), (PersonList, "x")])
def test_there_must_be_one_list(target, field):
    with pytest.raises(DefinitionError):
        list(stream_items([], target, field=field))


def test_async():
    async def chunks():
        for chunk in (f"[{ANA},", None, f"{BO}]"):
            yield chunk

    async def collect():
        return [item async for item in stream_items_async(chunks(), PersonList)]

    assert asyncio.run(collect()) == PEOPLE


def test_an_item_beyond_a_limit_refuses_the_reply():
    chunks = ["[[" + "true, " * 6000 + "1], ", "[2]]"]
    with pytest.raises(ParseError, match="too_large"):
        list(stream_items(chunks, list[list[int]]))
