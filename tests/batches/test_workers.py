"""Batches in real worker processes."""

import itertools
import multiprocessing
import os
import sys
from pathlib import Path
from types import ModuleType

import pytest
from pydantic import BaseModel

from atomic_schemas.batches import parse_many, workers
from atomic_schemas.errors import DefinitionError
from tests.batches.samples import ADA, Box, Person, Treacherous, cause


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(workers, "_CHUNK_ITEMS", 3)
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    yield
    assert not multiprocessing.active_children()


def comparable(result):
    error = result.error and (result.error.code, result.error.problems, result.error.text)
    return result.id, result.number, result.value, result.repairs, error, result.input


def test_results_and_errors_of_a_generic_are_those_of_one_process():
    replies = [f'{{"content": {ADA}}}', f"Sure: {{content: {ADA}}}", '{"content": {}}', '{"content', None] * 9
    records = [{"id": n, "reply": reply} for n, reply in enumerate(replies)]
    alone, shared = (list(parse_many(records, Box[Person], field="reply", jobs=jobs)) for jobs in (1, 2))
    assert list(map(comparable, shared)) == list(map(comparable, alone))
    assert type(shared[0].value) is Box[Person]


def test_a_record_that_breaks_its_worker_costs_only_itself():
    replies = ["a", "die", "b", "c", "unpicklable", "raise", lambda: "reply", "d"]
    results = list(parse_many(replies, Treacherous, jobs=2))
    assert [result.value[0] for result in results if result.ok] == ["a", "b", "c", "d"]
    assert str(os.getpid()) not in results[0].value
    failures = [cause(result) for result in results if not result.ok]
    for failure, message in zip(failures, ["ended with status 9", "pickle", "KeyError", "pickle"], strict=True):
        assert message in failure


def test_an_endless_input_is_read_a_few_chunks_ahead():
    numbers = itertools.count()
    results = parse_many(map(str, numbers), int, jobs=2)
    assert [result.value for result in itertools.islice(results, 4)] == [0, 1, 2, 3]
    results.close()
    assert next(numbers) <= 12


def test_a_target_that_does_not_pickle():
    class Local(BaseModel):
        name: str

    with pytest.raises(DefinitionError, match="must pickle"):
        list(parse_many([ADA], Local, jobs=2))


def test_a_target_that_a_worker_cannot_import(monkeypatch):
    notebook = ModuleType("notebook_cell")
    monkeypatch.setitem(sys.modules, notebook.__name__, notebook)
    exec("from pydantic import BaseModel\nclass Pet(BaseModel):\n    name: str", vars(notebook))
    with pytest.raises(DefinitionError, match=r"cannot load the target: .* No module named 'notebook_cell'"):
        list(parse_many([ADA], notebook.Pet, jobs=2))
