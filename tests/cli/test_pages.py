import errno
import json
import os
from pathlib import Path

import pytest

from tests.sources.test_page import MARKUP, Page

TEXT = "3rd March 2026\n2 x Pen €1.000,50\nInk 20,00\nTotal 1.020,50"
PEN, INK = {"description": "Pen", "amount": "1000.50"}, {"description": "Ink", "amount": 20}
ONE = ("validate", "InvoiceSchema", "--source=texts/a.txt", "--html=page.html")
BATCH = ("validate", "InvoiceSchema", "replies", "--source=texts", "--html=review")


def invoice(*lines, **changes):
    fields = {"issue_date": "2026-03-03", "currency": "EUR", "adjustments": [], "taxes": [], "total": "1020.50"}
    return json.dumps(fields | {"lines": lines} | changes)


@pytest.fixture(autouse=True)
def job(write):
    replies = {
        "a": invoice(PEN, INK),
        "b": invoice(PEN),
        "c": invoice(PEN | {"amount": "many"}, {"amount": 20}),
        "d": "No idea.",
    }
    for name, reply in replies.items():
        write(f"replies/{name}.json", reply)
        write(f"texts/{name}.txt", TEXT)


def read(file):
    return Page(Path(file).read_text(encoding="utf-8"))


def contents(folder="."):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def test_an_invoice_that_does_not_add_up_shows_its_values_and_they_are_found_by_their_types(run):
    assert run(*ONE, stdin=invoice(PEN)).status == 1
    page = read("page.html")
    assert page.texts("tag", "li")[0].startswith("total is 1020.5")
    assert page.texts("tag", "mark") == ["3rd March 2026", "Pen", "€", "1.000,50", "1.020,50"]
    assert not page.texts("class", "unfound")
    assert "false" not in page.texts("class", "value")


def test_each_problem_stands_beside_its_value_and_its_record_comes_first(run):
    run(*ONE, stdin=invoice(PEN, {"quantity": 2, "amount": "many"}))
    page = read("page.html")
    assert page.texts("tag", "h2") == ["lines[1]", "The answer", "lines[0]"]
    wrong, missing, right = page.texts("tag", "li")[:3]
    assert wrong.startswith("amountmanyExpected a number")
    assert (missing, right) == ("description(missing)Field required", "quantity2")


def test_a_problem_finds_its_value_under_an_alias_and_in_a_union(run, write):
    write(
        "shop.py",
        """
        import datetime as dt
        from typing import Literal
        from pydantic import BaseModel, Field

        class Note(BaseModel):
            kind: Literal["note"]
            day: str
            count: int = Field(alias="Count")

        class Sale(Note):
            kind: Literal["sale"]
            day: dt.time
            count: int = Field(alias="Count", gt=5)

        type Events = dict[str, Note | Sale]
        """,
    )
    write("log.txt", "2 sold at 3:30 pm")
    reply = '{"a": {"kind": "sale", "day": "15:30:00", "Count": 2}}'
    run("validate", "shop.py:Events", "--source=log.txt", "--html=page.html", stdin=reply)
    page = read("page.html")
    assert page.texts("class", "faulty") == ["Count2Input should be greater than 5"]
    assert page.texts("tag", "mark") == ["2", "3:30 pm"]


def test_a_reply_without_an_answer_is_shown_as_text(run):
    assert run(*ONE, stdin=f"Sorry {MARKUP}").status == 1
    page = read("page.html")
    assert page.texts("class", "text")[0] == f"Sorry {MARKUP}"
    assert not page.texts("tag", "script")


def test_a_page_needs_no_source(run):
    run("validate", "InvoiceSchema", "replies/c.json", "--html=page.html")
    page = read("page.html")
    assert (len(page.texts("class", "faulty")), page.texts("class", "unfound")) == (2, [])


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_batch_has_an_index_with_the_worst_first(run, write, jobs):
    write("replies/e.json", invoice(PEN, INK))
    plain = run(*BATCH[:-1])
    result = run(*BATCH, "-j", jobs)
    assert (result.status, result.out) == (1, plain.out)
    assert str(Path("review/index.html")) in result.err
    links = [each for each in read("review/index.html").elements if each["tag"] == "a"]
    assert [Path(link["text"]).stem for link in links] == ["d", "e", "c", "b", "a"]
    assert all(read(Path("review", link["href"])).texts("tag", "h1") == [link["text"]] for link in links)


def test_an_id_stays_text_and_names_no_file(run, write):
    write("run.jsonl", json.dumps({"id": f"../{MARKUP}", "reply": "[1]"}))
    run("validate", "list[int]", "run.jsonl", "--field=reply", "--html=review")
    assert sorted(file.name for file in Path("review").iterdir()) == ["1.html", "index.html"]
    assert read("review/index.html").texts("tag", "a") == [f"../{MARKUP} (run.jsonl)"]


def test_a_second_run_replaces_only_its_own_pages_and_does_not_read_them(run, write):
    command = (*BATCH[:-1], "--html=replies")
    run(*command)
    Path("replies/d.json").unlink()
    assert run(*command).err.startswith("3 records")
    names = ["1.html", "2.html", "3.html", "a.json", "b.json", "c.json", "index.html"]
    assert sorted(file.name for file in Path("replies").iterdir()) == names


@pytest.mark.parametrize(
    ("command", "name"), [(ONE, "page.html"), (BATCH, "review/index.html"), (BATCH, "review/2.html")]
)
def test_a_page_of_the_users_own_is_left_alone(run, write, command, name):
    write(name, "<!DOCTYPE html><h1>My site</h1>")
    before = contents()
    result = run(*command, stdin=invoice(PEN, INK))
    assert (result.status, result.out, contents()) == (2, "", before)
    assert "not a page that --html wrote" in result.err


@pytest.mark.parametrize("command", [ONE, BATCH])
def test_a_full_disk_leaves_the_earlier_pages(run, monkeypatch, command):
    run(*command, stdin=invoice(PEN))
    before, write_bytes = contents(), Path.write_bytes

    def fill_the_disk(file, content):
        write_bytes(file, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    result = run(*command, stdin=invoice(PEN, INK))
    assert (result.status, contents()) == (2, before)
    assert "No space left" in result.err


def test_an_interrupted_batch_leaves_the_earlier_pages(run, write):
    write(
        "stopping.py",
        """
        import signal
        from typing import Annotated
        from pydantic import AfterValidator

        Count = Annotated[int, AfterValidator(lambda count: count or signal.raise_signal(signal.SIGINT))]
        """,
    )
    run(*BATCH)
    before = contents("review")
    result = run("validate", "stopping.py:Count", "--records", "--html=review", stdin="1\n0\n2\n")
    assert (result.status, contents("review")) == (130, before)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_a_private_page_is_replaced_and_stays_private(run):
    run(*ONE, stdin="No idea.")
    Path("page.html").chmod(0o600)
    assert run(*ONE, stdin=invoice(PEN, INK)).status == 0
    assert read("page.html").texts("tag", "mark")
    assert Path("page.html").stat().st_mode & 0o777 == 0o600
