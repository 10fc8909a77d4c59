import pytest
from pydantic import BaseModel

from atomic_schemas import Reply, try_parse
from tests.corpus.schemas import Analysis, Chat, Count, Keywords, People, Person, PersonList, SearchFilter, Sentiment
from tests.parsing.table import refuses

ANA, BO = Person(full_name="Ana"), Person(full_name="Bo")


class Shapes(BaseModel):
    points: list[tuple[int, int]]


@pytest.mark.parametrize(
    ("text", "target", "expected", "losses"),
    [
        ('["a", "b", "c', Keywords, ["a", "b"], [("cut_off",)]),
        ("[1, 22, 3", list[int], [1, 22], [("cut_off",)]),
        ('{"people": [{"full_name": "Ana"}, {"full_name": "Bo"', People, People(people=[ANA]), [("cut_off", "people")]),
        ('{"full_name": "Ana", "age": 4', Person, ANA, [("cut_off",)]),
        ('{"full_name": "Ana", "age": 900}', Person, ANA, [("dropped_value", "age")]),
        ('{"full_name": "Ana", "address": {"city": 1.5}}', Person, ANA, [("dropped_value", "address")]),
        (
            '[{"age": 1}, {"full_name": "Ana"}, ..., {"full_name": null}, {"full_name": "Bo", "age": true}]',
            PersonList,
            [ANA, BO],
            [("dropped_value", 0), ("dropped_value", 2), ("dropped_value", 3), ("dropped_value", 4, "age")],
        ),
        ('{"points": [[1, "x"], [3, 4]]}', Shapes, Shapes(points=[(3, 4)]), [("dropped_value", "points", 0)]),
        (
            '{"summary": "s", "confidence": 1, "key_findings": ["a"]}',
            Analysis,
            Analysis(summary="s", confidence=1),
            [("dropped_key", "key_findings")],
        ),
        ("<think>hm</think>Rain [1] falls.", Chat, Chat(response="Rain [1] falls."), [("prose", "response")]),
        (Reply('["a"]', cut_off=True), Keywords, ["a"], [("cut_off",)]),
    ],
)
def test_each_loss_is_reported(text, target, expected, losses):
    assert not try_parse(text, target).ok
    result = try_parse(text, target, mode="salvage")
    assert result.value == expected, result.error
    kinds = ("cut_off", "dropped_value", "dropped_key", "prose")
    assert {(repair.kind, *repair.path) for repair in result.repairs if repair.kind in kinds} == set(losses)


@pytest.mark.parametrize(
    ("text", "target", "code"),
    [
        ('{"response": "Do not', Chat, "truncated"),
        ('["a', Keywords, "truncated"),
        (Reply("Do not", cut_off=True), Chat, "truncated"),
        (Reply("4", cut_off=True), Count, "truncated"),
        ('{"label": "great", "score": 1}', Sentiment, "invalid"),
        ('{"max_price": "cheap"}', SearchFilter, "invalid"),
        ("It is positive.", Sentiment, "no_answer"),
        ('{"type": "object", "properties": {"response": {"type": "string"}}}', Chat, "no_answer"),
        ('{"response": "a"} {"response": "b"}', Chat, "ambiguous"),
    ],
)
def test_salvage_invents_nothing(text, target, code):
    refuses(text, target, code, mode="salvage")
