import json
from pathlib import Path

import pytest

from tests.parsing.batches.samples import ADA, openai_line

REPLIES = [ADA, f"Sure! {ADA}", '{"name": "Ada"}']
LINES = "".join(json.dumps({"id": f"r{n}", "reply": reply}) + "\n" for n, reply in enumerate(REPLIES)) + "{oops\n"
VALIDATE = ("validate", "models.py:Person")
BATCH = (*VALIDATE, "in.jsonl", "--field", "reply")


@pytest.fixture(autouse=True)
def files(project, write):
    write("in.jsonl", LINES)
    write(
        "models.py",
        """
        from pydantic import BaseModel, field_validator

        class Person(BaseModel):
            name: str
            age: int

        class Noisy(Person):
            @field_validator("name")
            @classmethod
            def check(cls, name):
                print("checking")
                raise KeyError(name) if name == "bug" else ValueError(name)
        """,
    )


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_results_and_rejects(run):
    status, out, err = run(*BATCH, "--rejects", "rejects.jsonl")
    clean, repaired = rows(out)
    place = {"id": "r0", "file": "in.jsonl", "number": 1}
    assert clean == {**place, "ok": True, "value": json.loads(ADA), "repairs": [], "error": None}
    assert (repaired["id"], repaired["repairs"][0]["kind"]) == ("r1", "surrounding_text")
    rejects = rows(Path("rejects.jsonl").read_text())
    assert [(row["id"], row["line"], row["error"]["code"]) for row in rejects] == [
        ("r2", 3, "invalid"),
        (None, 4, "no_answer"),
    ]
    assert [row["input"] for row in rejects] == LINES.splitlines()[2:]
    assert status == 1
    assert err.startswith("4 records: 1 clean (25.0%), 1 repaired (25.0%), 2 refused (50.0%)\n")
    assert "age: Field required" in err


def test_without_a_rejects_file_the_refused_stay_among_the_results(run):
    out = run(*VALIDATE, "--field", "reply", stdin=LINES).out
    assert [(row["file"], row["ok"]) for row in rows(out)] == [("-", True), ("-", True), ("-", False), ("-", False)]


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["a.txt", "-"], 2),
        (["folder"], 1),
        (["plain.ndjson"], 2),
        (["openai.json"], 1),
        (["a.txt", "--jobs", "1"], 1),
        (["a.txt", "--rejects", "/dev/null"], 1),
        (["array.json", "--records"], 2),
    ],
)
def test_what_makes_a_batch(run, write, arguments, count):
    write("a.txt", ADA)
    write("folder/b.txt", ADA)
    write("plain.ndjson", f"{ADA}\n{ADA}")
    write("array.json", f"[{ADA}, {ADA}]")
    write("openai.json", json.dumps(openai_line("x", ADA)))
    status, out, _ = run(*VALIDATE, *arguments, stdin=ADA)
    assert (status, [row["value"] for row in rows(out)]) == (0, [json.loads(ADA)] * count)


def test_jobs_change_nothing_even_for_a_schema_that_no_import_reaches(run, write):
    write("in.jsonl", LINES * 120)
    Path("models.py").rename("my.models.py")
    command = ("validate", "my.models.py:Person", *BATCH[2:])
    assert run(*command, "--jobs", "2") == run(*command)


def test_the_mode_and_a_summary_in_json(run):
    summary = json.loads(run(*BATCH, "--json", "--mode", "exact").err)
    assert (summary["total"], summary["clean"], summary["refused"], summary["complete"]) == (4, 1, 3, True)
    assert {"field": "age", "message": "Field required", "count": 1} in summary["faults"]


def test_a_forgotten_field_gets_a_hint(run):
    assert run(*VALIDATE, "in.jsonl").err.endswith("name it with --field.\n")


def test_no_records_is_no_success(run):
    assert run(*VALIDATE, "--records") == (1, "", "No records.\n")


def test_validators_that_print_crash_and_quote_control_characters(run):
    names = ["bug", "[bold]\x1b[2J\x9b\u202e\n"]
    records = [{"id": "\x1b\ud800", "reply": {"name": name, "age": 1}} for name in names]
    status, out, err = run("validate", "models.py:Noisy", "--field", "reply", stdin=json.dumps(records))
    assert (status, [row["id"] for row in rows(out)]) == (1, ["\x1b\ud800"] * 2)
    assert "checking" in err and "Validation crashed: KeyError: 'bug'" in err and "[bold]" in err
    assert (out + err).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing.jsonl"], "cannot read nothing.jsonl: No such file"),
        ([""], "cannot read '': No such file"),
        (["--rejects", "in.jsonl"], "in.jsonl is not empty"),
        (["--rejects", "no/such.jsonl"], "cannot write no/such.jsonl"),
        (["empty.jsonl", "--rejects", "empty.jsonl"], "empty.jsonl is both read and written"),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_wrong_use_is_found_before_anything_is_written(run, write, arguments, message):
    write("empty.jsonl")
    status, out, err = run(*BATCH, *arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert Path("in.jsonl").read_text() == LINES


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_reject_that_cannot_be_written_stops_the_run(run):
    status, _, err = run(*BATCH, "--rejects", "/dev/full")
    assert (status, err) == (2, "error: cannot write /dev/full: No space left on device\n")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_reject_carries_the_data_that_its_problems_point_into(run, write, jobs):
    replies = ["['1', 'many']", "[1, NaN]", "No idea."]
    write("run.jsonl", "\n".join(map(json.dumps, replies)))
    run("validate", "list[int]", "run.jsonl", "--rejects=rejects.jsonl", "-j", jobs)
    errors = [json.loads(line)["error"] for line in Path("rejects.jsonl").read_text().splitlines()]
    assert [error["data"] for error in errors] == [[1, "many"], [1, "NaN"], None]
    assert errors[0]["problems"][0]["path"] == [1]
