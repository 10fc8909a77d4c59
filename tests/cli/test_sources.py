import gzip
import json
import sys
from pathlib import Path

import pytest

from tests.cli.pdfs import PICTURE, pdf

BILL = "shop.py:Bill"
TEXT = "Café Rouge\nTotal 12.500"


@pytest.fixture(autouse=True)
def shop(write):
    write(
        "shop.py",
        """
        from pydantic import BaseModel
        from atomic_schemas import Sourced

        class Plain(BaseModel):
            shop: str
            total: float

        class Noted(BaseModel):
            total: Sourced[float]
            note: str

        class Bill(BaseModel):
            shop: Sourced[str]
            total: Sourced[float]
        """,
    )
    write("bill.txt", TEXT)
    write("reply.json", reply(12500))


def reply(total):
    return json.dumps({"shop": "Café Rouge", "total": total})


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_a_stated_reply_passes_and_an_invented_one_does_not(run):
    assert run("validate", BILL, "reply.json", "--source=bill.txt").status == 0
    result = run("validate", BILL, "--source=bill.txt", stdin=reply(12600))
    assert (result.status, result.out) == (1, "")
    assert 'total: "12600.0" is not stated' in result.err


def test_several_sources_in_any_encoding(run):
    Path("a.txt").write_text("Café\r\nRouge", encoding="utf-16")
    Path("b.txt").write_text("12500", encoding="utf-8-sig")
    assert run("validate", BILL, "reply.json", "--source=a.txt").status == 1
    assert run("validate", BILL, "reply.json", "--source=a.txt", "--source=b.txt").status == 0


@pytest.mark.parametrize(("locale", "status"), [("de_DE", 0), ("en_US", 1), ("xx_YY", 2)])
def test_locale(run, locale, status):
    assert run("validate", BILL, "reply.json", "--source=bill.txt", "--locale", locale).status == status


@pytest.mark.parametrize(("total", "status"), [(12500, 0), (7, 1)])
def test_a_schema_without_sourced_fields_has_all_its_values_checked(run, write, total, status):
    assert run("validate", "shop.py:Plain", "--source=bill.txt", stdin=reply(total)).status == status
    write("run.jsonl", lines({"reply": reply(total), "want": reply(total), "doc": TEXT}))
    batch = ("shop.py:Plain", "run.jsonl", "--field=reply", "--source=doc")
    assert run("validate", *batch).status == status
    assert json.loads(run("score", *batch, "--expected=want", "--json").out)["refused"] == status


def test_a_schema_that_marks_fields_has_only_those_checked(run):
    assert run("validate", "shop.py:Noted", "--source=bill.txt", stdin='{"total": 12500, "note": "Dear"}').status == 0


@pytest.mark.parametrize(("quote", "status"), [("Café Rouge", 0), ("Café Noir", 1)])
def test_a_cited_answer_is_held_to_its_quotes_and_not_to_its_own_words(run, quote, status):
    answer = {"answer": "It was a French place.", "citations": [{"source": "bill", "quote": quote}]}
    assert run("validate", "CitedAnswerSchema", "--source=bill.txt", stdin=json.dumps(answer)).status == status


@pytest.mark.parametrize(
    "content",
    [
        pdf("Rouge", "Total 12500"),
        pdf("Rouge 12500", PICTURE),
        pdf("Rouge", drawn="12500"),
        pdf("Rouge", turned=("12500", "7")),
        pdf("Rouge", entry="12500"),
        pdf("Rouge 12500", password=""),
    ],
    ids=["two pages", "a picture too", "in a drawing", "on its side", "in a form", "locked against changes"],
)
def test_a_pdf_is_a_source_under_any_name(run, content):
    Path("download").write_bytes(content)
    result = run("validate", BILL, "--source=download", stdin='{"shop": "Rouge", "total": 12500}')
    assert (result.status, result.err) == (0, "")
    assert run("validate", BILL, "--source=download", stdin='{"shop": "Rouge", "total": 12600}').status == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf(PICTURE), "has no text"), (pdf("Rouge", password="x"), "needs a password"), (pdf("Rouge")[:200], "damaged")],
    ids=["scan", "password", "cut off"],
)
def test_a_pdf_that_cannot_be_read_says_why(run, content, cause):
    Path("bill.pdf").write_bytes(content)
    result = run("validate", BILL, "reply.json", "--source=bill.pdf")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert cause in result.err


def test_a_pdf_without_pypdf_names_the_extra(run, write, monkeypatch):
    write("bill.pdf", "%PDF-1.7")
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert "atomic-schemas[pdf]" in run("validate", BILL, "reply.json", "--source=bill.pdf").err


def faults(result):
    errors = (json.loads(line)["error"] for line in result.out.splitlines())
    return [error and error["problems"][0]["message"] for error in errors]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_folder_of_sources_is_paired_with_the_replies_by_name(run, write, jobs):
    for name, total in ("2025/a", 1), ("2026/a", 2), ("b.txt", 3), ("caf\u00e9", 4):
        write(f"replies/{name}.json", reply(total))
    for name, total in ("2025/a", 1), ("2026/a", 2), ("b", 3), ("cafe\u0301", 4):
        write(f"texts/{name}.txt", f"Café Rouge {total}")
    assert faults(run("validate", BILL, "replies", "--source=texts", "-j", jobs)) == [None] * 4
    assert run("validate", BILL, "replies/b.txt.json", "--source=texts").status == 0


def test_a_record_is_paired_by_its_id_and_a_bad_source_costs_only_its_record(run, write):
    for name in "7.txt", "twice.txt", "twice.md":
        write(f"texts/{name}", TEXT)
    Path("texts/scan.pdf").write_bytes(pdf(PICTURE))
    ids = ["absent", "../bill", "twice", "scan", 7]
    write("run.jsonl", lines(*({"id": each, "reply": reply(12500)} for each in ids)))
    absent, outside, twice, scan, found = faults(run("validate", BILL, "run.jsonl", "--field=reply", "--source=texts"))
    assert 'no source named "absent"' in absent
    assert "no source named" in outside
    assert "twice.md" in twice
    assert "has no text" in scan
    assert found is None


def test_a_packed_source_is_not_unpacked_far_past_the_limit(run):
    # Only a reader that goes on to the end would find that it is cut off.
    Path("huge.txt.gz").write_bytes(gzip.compress(b"x" * 40_000_000, compresslevel=1)[:-8])
    assert "10,000,000 characters" in run("validate", BILL, "reply.json", "--source=huge.txt.gz").err


def test_a_source_past_the_limit_is_refused_by_its_size(run, write):
    write("huge.txt", "x" * 10_000_001)
    write("run.jsonl", lines({"reply": reply(1), "doc": "x" * 10_000_001}))
    assert "10,000,000 characters" in run("validate", BILL, "reply.json", "--source=huge.txt").err
    assert "10,000,000 characters" in faults(run("validate", BILL, "run.jsonl", "--field=reply", "--source=doc"))[0]


def test_a_mistyped_folder_is_named(run, write):
    write("replies/a.json", reply(12500))
    assert "There is no folder txets" in run("validate", BILL, "replies", "--source=txets").err


def test_a_reply_is_never_its_own_source(run, write):
    assert "no source named" in run("validate", BILL, "reply.json", "--source=.").err
    write("reply.txt", TEXT)
    assert run("validate", BILL, "reply.json", "--source=.").status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("reply.json", "with --source"),
        ("reply.json --records", "with --source"),
        ("reply.json --source=bill.txt --html=-", "--html needs a name"),
        ("reply.json --source=absent.txt", "cannot read absent.txt"),
        ("reply.json --source=empty.txt", "the source is empty"),
        ("reply.json --source=nothing", "there are no sources in nothing"),
        ("--source=-", "standard input cannot hold both"),
        ("reply.json --source=bill.txt --html=./bill.txt", "not a page that --html wrote"),
        ("reply.json --source=bill.txt --html=shop.py", "not a page that --html wrote"),
        ("reply.json --source=bill.txt --html=absent/page.html", "cannot write"),
        ("reply.json --records --source=text --html=page.html", "--html names a folder"),
        ("reply.json --records --source=bill.txt", "one folder or one field"),
    ],
)
def test_wrong_use_names_its_cause_and_loses_nothing(run, write, arguments, cause):
    write("empty.txt")
    Path("nothing").mkdir()
    before = {file: file.read_bytes() for file in Path().glob("*.*")}
    result = run("validate", BILL, *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert {file: file.read_bytes() for file in Path().glob("*.*")} == before


def test_each_record_of_a_batch_has_its_own_source(run, write):
    sources = [TEXT, "Café Rouge 1", ["Café Rouge", "12500"], {"a": TEXT}, 5, None]
    write("run.jsonl", lines(*({"reply": reply(12500), "doc": source} for source in sources)))
    result = run("validate", BILL, "run.jsonl", "--field=reply", "--source=doc")
    errors = [json.loads(line)["error"] for line in result.out.splitlines()]
    assert [error and error["code"] for error in errors] == [None, "invalid", None, None, "no_answer", "no_answer"]


def test_a_table_has_its_sources_in_a_column(run, write):
    write("run.csv", "reply,doc\n\"{shop: 'Rouge', total: 5}\",Rouge 5\n\"{shop: 'Rouge', total: 5}\",Rouge 6\n")
    result = run("validate", BILL, "run.csv", "--field=reply", "--source=doc")
    assert [json.loads(line)["ok"] for line in result.out.splitlines()] == [True, False]


def test_score_checks_replies_but_not_expected_values(run, write):
    write("run.jsonl", lines(*({"reply": reply(each), "want": reply(each), "doc": TEXT} for each in (12500, 12.5))))
    command = ("score", BILL, "run.jsonl", "--field=reply", "--expected=want", "--json")
    score = json.loads(run(*command, "--source=doc", "--locale=de_DE").out)
    assert (score["exact"], score["refused"]) == (1, 1)
    assert "with --source" in run(*command).err
    assert "has no source" in run(*command, "--source=text").err


@pytest.mark.parametrize(("total", "status"), [(12500, 0), (7, 1)])
def test_an_answer_is_checked_and_its_reasoning_is_only_shown(run, total, status):
    text = f'{{"reasoning": "It is on the last line.", "answer": {reply(total)}}}'
    result = run("validate", "Reasoned[shop.py:Plain]", "--source=bill.txt", "--html=page.html", stdin=text)
    assert (result.status, "reasoning" in result.err) == (status, False)
    assert "It is on the last line." in Path("page.html").read_text(encoding="utf-8")
