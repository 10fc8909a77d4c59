import io
import json
import lzma
import os
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from atomic_schemas import BatchSummary, parse_files
from atomic_schemas.parsing.batches import files, splitting
from atomic_schemas.parsing.batches.splitting import split_records
from tests.parsing.batches.samples import ADA, Person, anthropic_line, cause, openai_line, outcome

NAMES = ["Zoë 😀", 'a "}{" ], b', "back\\", "line\u2028separator\x85"]
RECORDS = [{"id": n, "reply": json.dumps({"name": name, "age": n}, ensure_ascii=False)} for n, name in enumerate(NAMES)]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
CLEAN = "\n".join(LINES) + "\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, target=Person, name="replies.jsonl", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(parse_files(name, target, **options))


SAVED = {
    "clean": CLEAN,
    "no final newline": CLEAN.rstrip("\n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n \n" + CLEAN.replace("\n", " \n\n\t\n  "),
    "commas": CLEAN.replace("\n", ",\n"),
    "Ctrl-Z": CLEAN + "\x1a",
    "joined files": "".join(LINES),
    "joined files with marks": f"\ufeff{LINES[0]}\ufeff{LINES[1]}\n\ufeff{LINES[2]}\n{LINES[3]}",
    "array on a line": json.dumps(RECORDS),
    "array of lines": "[\n" + ",\n".join(LINES) + ",\n]\n",
    "array without commas": f"[{CLEAN}]",
    "indented array": json.dumps(RECORDS, indent=2),
    "flat array": json.dumps([{**record, "more": [{"a": 1}]} for record in RECORDS], indent=0),
    "two arrays": json.dumps(RECORDS[:1]) + "\n" + json.dumps(RECORDS[1:]),
    "indented objects": "\n".join(json.dumps({**record, "more": [{}]}, indent="\t") for record in RECORDS),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_people_save_them(text, encoding, monkeypatch):
    monkeypatch.setattr(files, "_START_LENGTH", 20)  # Records then straddle what has been read.
    results = read(text.encode(encoding), field="reply")
    assert [(each.id, each.number, each.value, each.repairs) for each in results] == [
        (n, n + 1, Person(name=name, age=n), ()) for n, name in enumerate(NAMES)
    ]


VALUES = st.recursive(
    st.none() | st.integers() | st.text('ab"\\{}[],\n '),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('k"{', max_size=2), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=5), st.sampled_from([None, 0, 2]), st.integers(1, 20))
def test_an_array_splits_into_its_items_wherever_the_blocks_end(items, indent, size):
    text = json.dumps(items, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "_BLOCK", size)
        spans = split_records(text[:40], io.StringIO(text[40:]))
        assert [json.loads(span.text) for span in spans] == items


@given(st.text('a1"\\{}[],\n \t'))
def test_no_text_is_lost_however_damaged(text):
    kept = "".join(span.text for span in split_records(text, io.StringIO()))
    assert [char for char in kept if char not in "[],\n \t"] == [char for char in text if char not in "[],\n \t"]


@pytest.mark.parametrize("layout", ["{}\n", "[\n{}\n]"])
def test_a_line_cut_off_anywhere_costs_only_itself(layout):
    line = json.dumps({"id": 9, "tags": [{"a": "b"}], "reply": ADA})
    for end in range(2, len(line)):
        results = read(layout.format(",\n".join([LINES[0], line[:end], *LINES[1:]])), field="reply")
        assert [each.id if each.ok else "bad" for each in results] == [0, "bad", 1, 2, 3], line[:end]


@pytest.mark.parametrize("junk", ["[INFO] started", "[2025-01-02] started", "id,reply", "{", "}"])
@pytest.mark.parametrize("position", [0, 2])
def test_a_stray_line_costs_only_itself(junk, position):
    results = read("\n".join([*LINES[:position], junk, *LINES[position:]]), field="reply")
    assert [(each.line, each.input) for each in results if not each.ok] == [(position + 1, junk)]
    assert len(results) == 5


@pytest.mark.parametrize(("position", "encoding"), [(2, None), (0, "utf-8")])
def test_a_line_of_nul_bytes_costs_only_itself(position, encoding):
    results = read("\n".join([*LINES[:position], "\0" * 8, *LINES[position:]]), field="reply", encoding=encoding)
    assert [each.ok for each in results] == [number != position for number in range(5)]


@pytest.mark.parametrize("name", ["replies.jsonl", "reply.txt"])
@pytest.mark.parametrize(("person", "encoding"), [("Zoë €", "cp1252"), ("张三", "gbk"), ("表ソ", "shift_jis")])
def test_a_legacy_file_is_read_only_once_its_encoding_is_named(name, person, encoding):
    data = f'{{"name": "{person}", "age": 36}}\r\n'.encode(encoding)
    assert [each.value for each in read(data, name=name, encoding=encoding)] == [Person(name=person, age=36)]
    [refused] = read(data, name=name)
    assert "--encoding (encoding= in parse_files)" in cause(refused)


@pytest.mark.parametrize("encoding", ["ansi?", "", "hex"])
def test_an_unknown_encoding_raises_at_once(encoding):
    with pytest.raises(ValueError, match="no text encoding is named"):
        parse_files(".", Person, encoding=encoding)


def test_a_comment_before_an_array_costs_only_itself():
    assert [each.id for each in read(f"// Exported\n{json.dumps(RECORDS)}", field="reply")] == [None, 0, 1, 2, 3]


def test_a_damaged_item_of_an_indented_array_costs_only_itself():
    results = read(json.dumps(RECORDS, indent=2).replace('"id": 1,', '"id": 1, "x": {"y'), field="reply")
    assert [(each.id, each.line, each.ok) for each in results] == [
        (0, 2, True),
        (1, 6, False),
        (2, 10, True),
        (3, 14, True),
    ]


@pytest.mark.parametrize(("lost", "good", "message"), [(1, 4, "no closing ]"), (5, 3, "not valid JSON")])
def test_an_array_that_was_cut_off(lost, good, message):
    *kept, last = read(json.dumps(RECORDS)[:-lost], field="reply")
    assert [each.ok for each in kept] == [True] * good
    assert message in cause(last)


def test_after_damage_the_rest_of_a_one_line_array_is_one_refused_record():
    first, rest = read(f"[{LINES[0]}, {{oops}}, {LINES[1]}]", field="reply")
    assert (first.ok, rest.input) == (True, f"{{oops}}, {LINES[1]}]")


@pytest.mark.parametrize(("item", "target"), [("12abc", int), ('"id": 1}', str)])
def test_the_start_of_a_damaged_item_is_not_taken_for_a_record(item, target):
    assert [outcome(result) for result in read(f"[\n{item}\n]", target)] == ["no_answer"]


def test_an_inner_object_of_a_damaged_flat_array_is_not_taken_for_a_record():
    text = json.dumps([{"x": 1, "friends": [json.loads(ADA)]}], indent=0).replace("1,", "1 1,")
    assert [outcome(result) for result in read(text)] == ["no_answer"]


def test_a_bad_byte_costs_only_its_record():
    first, bad, last = read(b'"1"\n\n"Zo\xeb"\n"2"', str)
    assert (first.value, last.value, bad.input) == ("1", "2", '"Zo\\xeb"')
    assert "byte 0xeb on line 3 is not valid UTF-8" in cause(bad)
    assert "not valid UTF-16" in cause(read("1\n2".encode("utf-16")[:-1], int)[-1])


@pytest.mark.parametrize("layout", ["{}\n{}\n{}", "[\n{},\n{},\n{}]"])
def test_an_oversized_record_costs_only_itself(layout, monkeypatch):
    for module in (splitting, files):
        monkeypatch.setattr(module, "MAX_LENGTH", 100_000)
    results = read(layout.format(*(json.dumps({"a": text}) for text in ("a", "x" * 900_000, "b"))), str, field="a")
    assert [outcome(result) for result in results] == ["a", "too_large", "b"]
    assert outcome(read("x" * 500_000, str, name="reply.txt")[0]) == "too_large"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("[1, 2]\n[3]\n", [[1, 2], [3]]), ("[1, 2]", [[1, 2]]), ("[\n  [1, 2],\n  [3]\n]", [[1, 2], [3]])],
)
def test_lines_that_are_lists(text, expected):
    assert [outcome(result) for result in read(text, list[int])] == expected


@pytest.mark.parametrize("line", [openai_line, anthropic_line])
@pytest.mark.parametrize("save", [lambda lines: "\n".join(map(json.dumps, lines)), json.dumps])
def test_a_providers_file_is_known_under_any_name(line, save):
    results = read(save([line("b", "[1]"), line("a", "[2")]).encode("utf-16"), list[int], name="download")
    assert [(result.id, outcome(result)) for result in results] == [("b", [1]), ("a", "truncated")]


def test_a_folder():
    for name in ["in/b.txt", "in/a/z.md", "in/.DS_Store", "in/.git/config", "elsewhere/c.txt"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"Here:\n{ADA}")
    Path("in/c.JSONL").write_text(f"{ADA}\n{ADA}")
    Path("in/d").symlink_to("../elsewhere")
    Path("in/loop").symlink_to(".")
    results = list(parse_files([Path("in"), "elsewhere/c.txt"], Person))
    assert all(result.ok for result in results)
    assert [f"{result.file}#{result.number}" for result in results] == [
        "in/a/z.md#1",
        "in/b.txt#1",
        "in/c.JSONL#1",
        "in/c.JSONL#2",
        "in/d/c.txt#1",
        "elsewhere/c.txt#1",
    ]


def test_a_file_that_cannot_be_read_is_refused_like_a_record():
    Path("a.jsonl").write_bytes(lzma.compress(CLEAN.encode()))
    Path("b.txt").write_bytes("Zoë!".encode("cp1252"))
    Path("c.txt").symlink_to("nowhere")
    os.mkfifo("d")
    Path("e.txt").write_text(ADA)
    *refused, last = parse_files(".", Person)
    for result, message in zip(refused, ["an xz file", "byte 0xeb", "broken link", "a pipe"], strict=True):
        assert message in cause(result)
    assert last.ok


@pytest.mark.parametrize("path", ["nothing.jsonl", ""])
def test_a_missing_file_raises_at_once(path):
    with pytest.raises(FileNotFoundError):
        parse_files([".", path], Person)


@pytest.mark.parametrize("layout", [lambda lines: "\n".join(lines), lambda lines: f"[{','.join(lines)}]"])
def test_memory_does_not_grow_with_the_file(layout):
    Path("big.jsonl").write_text(layout([json.dumps({"padding": "x" * 8000, "reply": ADA})] * 1000))
    results = parse_files("big.jsonl", Person, field="reply")
    next(results)
    tracemalloc.start()
    try:
        assert BatchSummary(Person, results).clean == 999
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_geminis_batch_output_is_known_under_any_name():
    response = {"candidates": [{"content": {"role": "model", "parts": [{"text": ADA}]}, "finishReason": "STOP"}]}
    lines = [{"key": "a", "response": response}, {"key": "b", "error": {"code": 8, "message": "Quota"}}]
    results = read("\n".join(map(json.dumps, lines)), name="output.txt")
    assert [(each.id, each.ok) for each in results] == [("a", True), ("b", False)]
