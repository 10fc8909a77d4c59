"""CSV, TSV and gzip, as people really save them."""

import csv
import gzip
import io
import json
import tracemalloc
from pathlib import Path

import pytest

from atomic_schemas import parse_files
from tests.parsing.batches.samples import Person

PEOPLE = [Person(name="Zoë 😀", age=1), Person(name='a "b"; c,\td|', age=2), Person(name="x, reply, y", age=3)]
ROWS = [[f"r{each.age}", each.model_dump_json(indent=each.age % 2 or None)] for each in PEOPLE]
ADA = '"{""name"": ""Ada"", ""age"": 36}"'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows=ROWS, header=("id", "reply"), **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows([header, *rows] if header else rows)
    return text.getvalue()


def read(content, name="replies.csv", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(parse_files(name, Person, **{"field": "reply", **options}))


def causes(results):
    return [each.error and each.error.problems[0].message for each in results]


SAVED = {
    "clean": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "CRLF": table(lineterminator="\r\n"),
    "CR": table().replace("\n", "\r"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "no final newline": table().rstrip(),
    "Excel's hint": "sep=;\n" + table(delimiter=";"),
    "title": "Replies, March; all models\n\n" + table(),
    "padded title": "Reply;\n;\n" + table(delimiter=";"),
    "empty rows": table([[], ROWS[0], ["", ""], [" "], *ROWS[1:], ["", ""]]),
    "other case": table(header=(" ID", "Reply ")),
    "pandas' index": table([[n, *row] for n, row in enumerate(ROWS)], ("", "id", "reply")),
    "empty columns": table([[*row, "", ""] for row in ROWS], ("id", "reply", "", "")),
    "joined files": table(ROWS[:1]) + "\ufeff" + table(ROWS[1:]) + "\x1a",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("name", "encoding"), [("a.csv", "utf-8"), ("A.TSV", "utf-8-sig"), ("a.txt", "utf-16"), ("a.csv.gz", "utf-8")]
)
def test_a_table_as_people_save_it(text, name, encoding):
    data = text.encode(encoding)
    results = read(gzip.compress(data) if name.endswith(".gz") else data, name)
    assert [(each.id, each.value, each.repairs) for each in results] == [(f"r{p.age}", p, ()) for p in PEOPLE]


def test_a_cell_may_be_long():
    person = Person(name="é\n" * 200_000, age=1)
    assert [each.value for each in read(table([["a", person.model_dump_json()]]))] == [person]


def test_one_column_is_not_cut_at_its_commas():
    results = read("reply\nSure, {name: 'Ada', age: 36}\n\"\"\n\n")
    assert [each.value for each in results] == [Person(name="Ada", age=36), None]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("Export\n" + table(delimiter=";"), {"field": None}, 'with --field (field=); it has "id", "reply"'),
        (table(), {"field": "answer"}, 'no column "answer"; it has "id", "reply"'),
        (table(), {"id_field": "key"}, 'no column "key"'),
        (table(header=("Reply", "REPLY")), {}, '2 columns named "reply"'),
    ],
)
def test_unclear_columns_are_named(text, options, cause):
    [message] = causes(read(text, **options))
    assert cause in message


def test_the_exact_name_beats_another_case():
    assert read(f"Reply,reply\nno,{ADA}\n")[0].ok


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"b,{name: 'Bo', age: 2}", "has 3 cells and the header has 2"),
        (b'b,"{"name": "Bo"}"', "not doubled"),
        (b"b", 'no field "reply"'),
        (b"b,", "is null"),
        (b"b,Zo\xeb", "byte 0xeb on line 3"),
    ],
)
def test_a_bad_row_costs_only_itself(row, cause):
    results = read(f"id,reply\na,{ADA}\n".encode() + row + f"\nc,{ADA}\n".encode())
    assert [(each.ok, each.line) for each in results] == [(True, 2), (False, 3), (True, 4)]
    assert cause in causes(results)[1]


def test_a_lost_quote_is_refused_with_all_that_it_swallowed():
    [result] = read(f"id,reply\na,{ADA[:-1]}\nb,more\n")
    assert not result.ok and result.input.endswith("b,more")


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_json_records_are_no_table_whatever_their_name(name):
    line = json.dumps({"tags": ["a", "reply", "b"], "reply": ROWS[0][1]})
    assert [each.value for each in read(line + "\n", name)] == PEOPLE[:1]


def test_gzip_holds_any_other_input():
    line = json.dumps({"reply": ROWS[0][1]}).encode() + b"\n"
    assert [each.value for each in read(gzip.compress(line) * 2, "a.jsonl.gz")] == PEOPLE[:1] * 2
    assert read(gzip.compress(ROWS[0][1].encode()), "a.txt.gz", field=None)[0].value == PEOPLE[0]


def test_cut_off_gzip_keeps_its_whole_records_and_says_so():
    lines = "".join(json.dumps({"id": n, "reply": ROWS[0][1]}) + "\n" for n in range(100))
    *whole, last = read(gzip.compress(lines.encode())[:-20], "a.jsonl.gz")
    assert whole and all(each.ok for each in whole)
    assert "gzip data is cut off" in causes([last])[0]


def test_memory_does_not_grow_with_the_rows():
    def peak(count):
        Path("a.csv.gz").write_bytes(
            gzip.compress(table([[*ROWS[0], "x" * 1000]] * count, ("id", "reply", "")).encode())
        )
        tracemalloc.start()
        try:
            assert sum(each.ok for each in parse_files("a.csv.gz", Person, field="reply")) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2000) < peak(400) + 300_000


@pytest.mark.parametrize("content", [table(), table(delimiter=";"), 'id\treply\n1\t{"name": "A", "age": 1}\n2\tNo.\n'])
def test_a_table_under_another_name_is_not_read_as_one_reply(content):
    [cause] = causes(read(content, "replies.txt", field=None))
    assert cause.endswith('--field (field=); it has "id", "reply"')


def test_a_table_under_another_name_that_lacks_the_column_says_so():
    assert 'no column "answer"; it has "id", "reply"' in causes(read(table(), "replies.txt", field="answer"))[0]


def test_a_reply_with_a_comma_on_each_line_is_no_table():
    Path("reply.txt").write_text('Sure, here they are\n[{"a": 1},\n{"a": 2},\n{"a": 3}]')
    [result] = parse_files("reply.txt", list[dict[str, int]])
    assert result.value == [{"a": 1}, {"a": 2}, {"a": 3}]
