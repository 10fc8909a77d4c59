import json
import pickle

from pydantic import BaseModel

from atomic_schemas import BatchResult, BatchSummary, ParseError, Problem, parse_many
from tests.parsing.batches.samples import ADA, Person

REPLIES = [ADA] * 4 + ['{"name": "A"}'] * 2 + ['{"name": "A", "age": -1}', '{"name": "A", "age": "1"}']


def summarise(replies, target=Person):
    return BatchSummary(target, parse_many(replies, target))


def refused(path, message):
    return BatchResult(error=ParseError("invalid", [Problem(path, message)]))


def test_the_report():
    assert str(summarise(REPLIES)).split("\n") == [
        "8 records: 4 clean (50.0%), 1 repaired (12.5%), 3 refused (37.5%)",
        "Most frequent faults:",
        "  2  25.0%  age: Field required",
        "  1  12.5%  age: Input should be greater than or equal to 0",
        "Most frequent repairs:",
        "  1  12.5%  age: number",
    ]
    assert str(summarise([])) == "No records."


def test_positions_and_the_keys_of_a_mapping_count_as_one_field():
    class Club(BaseModel):
        teams: dict[str, list[Person]] | None

    replies = [{"teams": {team: [{"name": "A"}] * size}} for team, size in [("red", 1), ("name", 3)]]
    assert summarise(map(json.dumps, replies), Club).faults == [("teams[][].age", "Field required", 2)]


def test_only_what_differs_between_messages_is_left_out():
    results = [refused(("age",), f'"{word}" is not "a number" below 10') for word in ("x", "y")]
    assert BatchSummary(Person, results).faults == [("age", '... is not "a number" below 10', 2)]


def test_the_frequent_survive_endless_variety():
    results = (refused(("age" if n % 10 == 0 else f"key{n}",), "Wrong") for n in range(10_000))
    faults = BatchSummary(Person, results).faults
    assert faults[0] == ("age", "Wrong", 1000)
    assert len(faults) <= 2000


def test_parts_pickle_and_add_up_to_the_whole():
    first, second = (pickle.loads(pickle.dumps(summarise(part))) for part in (REPLIES[:5], REPLIES[5:]))
    assert str(first + second) == str(summarise(REPLIES))
    assert (first.total, second.total) == (5, 3)


def test_a_rare_refusal_is_not_rounded_away():
    report = str(BatchSummary(Person, [*[BatchResult()] * 5000, refused((), "\x1b[2J\nWrong")]))
    assert "5,000 clean (>99.9%), 0 repaired (0.0%), 1 refused (<0.1%)" in report
    assert report.endswith(r"\x1b[2J\nWrong")
