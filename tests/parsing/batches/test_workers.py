"""Batches in real worker processes."""

import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path
from types import ModuleType
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel

from atomic_schemas import DefinitionError, FieldModel, ModelParams, parse_many
from atomic_schemas.parsing.batches import workers
from tests.parsing.batches.samples import ADA, Box, Person, Treacherous, cause


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(workers, "_CHUNK_RECORDS", 3)
    monkeypatch.syspath_prepend(Path(__file__).parents[3])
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
    replies = ["a", "die", "b", "c", "unpicklable", "raise", threading.Lock(), "d"]
    results = list(parse_many(replies, Treacherous, jobs=2))
    assert [result.value[0] for result in results if result.ok] == ["a", "b", "c", "d"]
    assert str(os.getpid()) not in results[0].value
    failures = [cause(result) for result in results if not result.ok]
    for failure, message in zip(failures, ["the worker process ended", "pickle", "KeyError", "pickle"], strict=True):
        assert message in failure


def test_an_endless_input_is_read_a_few_chunks_ahead():
    numbers = itertools.count()
    results = parse_many(map(str, numbers), int, jobs=2)
    assert [result.value for result in itertools.islice(results, 4)] == [0, 1, 2, 3]
    results.close()
    assert next(numbers) <= 18


def test_a_death_is_not_blamed_on_the_records_beside_it():
    replies = ["die" if number == 4 else f"word{number}" for number in range(30)]
    results = parse_many(replies, Treacherous, jobs=2)
    assert [result.value.split()[0] if result.ok else "die" for result in results] == replies


def test_the_order_holds_when_an_early_chunk_is_slow():
    slow_at_first = Annotated[int, AfterValidator(lambda number: time.sleep(0.3 * (number == 0)) or number)]
    assert [result.value for result in parse_many(map(str, range(40)), slow_at_first, jobs=2)] == list(range(40))


def test_no_replies_give_no_results():
    assert list(parse_many([], int, jobs=2)) == []


def test_a_local_class_with_a_lambda():
    class Local(BaseModel):
        name: Annotated[str, AfterValidator(lambda name: name.upper())]

    assert [result.value for result in parse_many([ADA], Local, jobs=2)] == [Local(name="ADA")]


def test_a_class_built_at_run_time():
    pet = ModelParams(name="Pet", field_models=[FieldModel(name="name", annotation=str)]).create_new_model()
    assert [result.value for result in parse_many([ADA], pet, jobs=2)] == [pet(name="Ada")]


def script(folder, source):
    (folder / "script.py").write_text(textwrap.dedent(source))
    return [sys.executable, folder / "script.py"]


@pytest.mark.parametrize("base", ["pydantic import BaseModel", "atomic_schemas import BaseIOSchema"])
def test_classes_of_a_notebook_work_and_are_left_as_they_were(base):
    cell = f"""
        import enum
        from pydantic import field_validator
        from {base} as Base
        from atomic_schemas import parse_many

        class Kind(enum.Enum):
            CAT = "cat"

        def upper(name):
            return name.upper()

        class Pet(Base):
            "A pet."
            name: str
            kind: Kind | None

            @field_validator("name")
            @classmethod
            def shout(cls, name):
                return upper(name)

            def greet(self):
                return greeting + self.name

        greeting = "Hi "
        results = list(parse_many(["[{{name: 'Tom', kind: 'cat'}}]"] * 500, list[Pet], jobs=2))
        greeting = "Bye "
        print({{(type(pet) is Pet, pet.kind is Kind.CAT, pet.greet()) for result in results for pet in result.value}})
    """
    run = subprocess.run([sys.executable, "-c", textwrap.dedent(cell)], capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("{(True, True, 'Bye TOM')}\n", "")


def test_an_alias_that_no_worker_can_import_gets_advice():
    cell = "from atomic_schemas import parse_many\ntype Size = int\nlist(parse_many(['1'], Size, jobs=2))"
    run = subprocess.run([sys.executable, "-c", cell], capture_output=True, text=True, timeout=60)
    assert "define the schema in a module" in run.stderr.splitlines()[-1]


def test_a_guarded_script_sets_up_its_workers_too(tmp_path):
    source = """
        import decimal
        from typing import Annotated
        from pydantic import AfterValidator
        from atomic_schemas import parse_many

        decimal.getcontext().prec = 2

        if __name__ == "__main__":
            Third = Annotated[decimal.Decimal, AfterValidator(lambda number: number / 3)]
            print(*(result.value for result in parse_many(["1"], Third, jobs=2)))
    """
    assert subprocess.run(script(tmp_path, source), capture_output=True, timeout=60).stdout == b"0.33\n"


@pytest.mark.parametrize(("stop", "said"), [(signal.SIGINT, b"interrupted\n"), (signal.SIGKILL, b"")])
def test_busy_workers_end_with_their_parent(tmp_path, stop, said):
    source = """
        import signal, time
        from typing import Annotated
        from pydantic import AfterValidator
        from atomic_schemas import parse_many

        signal.signal(signal.SIGINT, signal.default_int_handler)
        Stuck = Annotated[int, AfterValidator(lambda _: print("busy", flush=True) or time.sleep(100))]
        try:
            list(parse_many(["1"], Stuck, jobs=2))
        except KeyboardInterrupt:
            print("interrupted")
    """
    with subprocess.Popen(script(tmp_path, source), stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdout.readline() == b"busy\n"
        process.send_signal(stop)
        # The workers share this pipe, so this returns only once they have gone too.
        assert process.communicate(timeout=30)[0] == said


def test_a_context_that_does_not_pickle():
    with pytest.raises(DefinitionError, match="must pickle"):
        list(parse_many([ADA], Person, context={"lock": threading.Lock()}, jobs=2))


def test_a_target_that_a_worker_cannot_import(monkeypatch):
    notebook = ModuleType("notebook_cell")
    monkeypatch.setitem(sys.modules, notebook.__name__, notebook)
    exec("from pydantic import AfterValidator, BaseModel\nclass Pet(BaseModel):\n    name: str", vars(notebook))
    with pytest.raises(DefinitionError, match=r"cannot load the target: .* No module named 'notebook_cell'"):
        list(parse_many([ADA], notebook.Pet, jobs=2))
