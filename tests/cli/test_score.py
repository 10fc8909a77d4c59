import csv
import gzip
import json
from pathlib import Path

import pytest

MODELS = """
from pydantic import BaseModel

class Pet(BaseModel):
    name: str
    age: float | None = None
"""
SCORE = ("score", "models.py:Pet")
NAMES = ("--field", "reply", "--expected", "expected")


@pytest.fixture(autouse=True)
def models(write):
    write("models.py", MODELS)


def record(number, name="Rex", **changes):
    return {"id": number, "reply": f"{{name: '{name}', age: '3.0'}}", "expected": {"name": "Rex", "age": 3}} | changes


def save(name, records):
    Path(name).write_text("".join(json.dumps(each) + "\n" for each in records))


MIXED = [record(1), record(2, "Max"), record(3, reply=None)]


def test_the_table(run):
    save("run.jsonl", MIXED)
    assert run(*SCORE, "run.jsonl", *NAMES)[:2] == (
        0,
        "3 records: 1 exact (33.3%), 1 refused; 50.0% of the values are right\n"
        "field  accuracy  right  wrong  missing  extra  example\n"
        'name      33.3%      1      1        1      0  record 2: expected "Rex", got "Max"\n'
        "age       66.7%      2      0        1      0  record 3: expected 3.0, got a refusal (no_answer)\n",
    )


@pytest.mark.parametrize("spell", [json.dumps, repr], ids=["JSON", "as pandas writes a dict"])
def test_a_table_gives_the_same_score(run, spell):
    save("run.jsonl", MIXED)
    with gzip.open("run.csv.gz", "wt", encoding="utf-16", newline="") as file:
        rows = [(each["id"], each["reply"], spell(each["expected"])) for each in MIXED]
        csv.writer(file, delimiter=";").writerows([("ID", "Reply", "Expected"), *rows])
    clean, table = (json.loads(run(*SCORE, name, *NAMES, "--json").out) for name in ("run.jsonl", "run.csv.gz"))
    for each in (clean, table):
        assert (each["records"], each["exact"]) == (3, 1)
        assert [each["fields"]["name"][kind] for kind in ("right", "wrong", "missing", "extra")] == [1, 1, 1, 0]
    assert json.loads(run(*SCORE, "run.jsonl", *NAMES, "--against", "run.csv.gz", "--json").out)["unmatched"] == []


@pytest.mark.parametrize("command", [("validate", "models.py:Pet"), (*SCORE, "--expected", "label")])
def test_a_table_without_a_field_lists_its_columns(run, write, command):
    write("run.csv", "answer,label\n\"{name: 'Rex'}\",\n")
    result = run(*command, "run.csv")
    assert (result.status, result.out) == (2, "")
    assert '--field (field=); it has "answer", "label"' in result.err


def test_a_models_text_stays_text(run):
    hostile = "=1+1\x1b[2J\u202e\n[red]x"
    save("run.jsonl", [record(hostile, reply=json.dumps({"name": hostile, "age": 3}))])
    result = run(*SCORE, "run.jsonl", *NAMES, "--differences", "out.jsonl")
    written = Path("out.jsonl").read_text()
    assert all(line.isprintable() for line in (result.out + written).splitlines()) and "[red]x" in result.out
    difference = {"kind": "wrong", "field": "name", "path": ["name"], "expected": "Rex", "got": hostile}
    assert json.loads(written) == {"id": hostile, "refusal": None, "differences": [difference]}


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([record(1, "Max"), record("b", expected={"age": 3})], 'of record "b" (run.jsonl, line 2) does not fit'),
        ([{"reply": "x"}], 'record 1 (run.jsonl, line 1) has no expected value: The record has no field "expected"'),
        ([{"answer": "x", "expected": {"name": "Rex"}}], 'no field "reply"; it has "answer", "expected"'),
        ([record(1, reply=None)], "no record can be scored"),
        ([], "there are no records"),
    ],
)
def test_a_fault_of_the_file_is_wrong_use(run, records, cause):
    save("run.jsonl", records)
    result = run(*SCORE, "run.jsonl", *NAMES)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_damaged_record_is_not_counted_against_the_model(run, write):
    write("run.jsonl", json.dumps(record(1)) + '\n{"id": 2, "rep\n')
    result = run(*SCORE, "run.jsonl", *NAMES)
    assert result.status == 2 and "run.jsonl, line 2" in result.err


@pytest.mark.parametrize(("floor", "status"), [("0.5", 0), ("0.51", 1)])
def test_the_floor(run, floor, status):
    save("run.jsonl", MIXED)
    assert run(*SCORE, "run.jsonl", *NAMES, "--fail-under", floor).status == status


@pytest.mark.parametrize(("broken", "verdict", "status"), [(3, "same", 0), (12, "worse", 1)])
def test_only_a_real_regression_fails(run, broken, verdict, status):
    save("new.jsonl", [record(n, "Max" if 0 < n <= broken else "Rex") for n in range(20)])
    save("old.jsonl", [{"id": n, "reply": record(n, "Rex" if n else "Max")["reply"]} for n in reversed(range(20))])
    command = (*SCORE, "new.jsonl", *NAMES, "--against", "old.jsonl")
    result = run(*command, "--fail-on-regression", "--json")
    against = json.loads(result.out)["against"]
    assert (result.status, against["verdict"], against["mended"]) == (status, verdict, [0])
    assert (against["broken"], against["changes"]["age"]) == (list(range(1, broken + 1)), 0)
    assert run(*command).status == 0 and "Mended: 1 (0)" in run(*command).out


@pytest.mark.parametrize(
    ("old", "cause"),
    [
        ([record(1), record(1)], "the id of an earlier record"),
        ([record(None)], "has no id"),
        ([record(9)], "no id in common"),
        ([record(1, expected={"name": "Tom"})], "different expected values"),
    ],
)
def test_runs_that_cannot_be_matched(run, old, cause):
    save("new.jsonl", MIXED)
    save("old.jsonl", old)
    result = run(*SCORE, "new.jsonl", *NAMES, "--against", "old.jsonl")
    assert result.status == 2 and cause in result.err


def test_standard_input_cannot_hold_both_runs(run):
    result = run(*SCORE, "-", *NAMES, "--against", "-", stdin=json.dumps(record(1)))
    assert result.status == 2 and "more than once" in result.err


def test_records_of_one_run_alone_are_named_and_stop_a_gate(run):
    save("new.jsonl", MIXED)
    save("old.jsonl", [record(1), record(2), record(7)])
    command = (*SCORE, "new.jsonl", *NAMES, "--against", "old.jsonl")
    result = run(*command)
    assert (result.status, result.out[:9]) == (0, "2 records") and "left out: 2 (3, 7)" in result.err
    assert run(*command, "--fail-on-regression").status == 2


def test_only_labelled_passes_over_what_a_label_leaves_out(run):
    save("run.jsonl", [record(1, "Max", expected={"age": 3})])
    assert run(*SCORE, "run.jsonl", *NAMES)[0] == 2
    assert run(*SCORE, "run.jsonl", *NAMES, "--only-labelled")[1].startswith("1 record: 1 exact")
