"""The bytes of one reply, as the command reads them."""

import json
import os
from pathlib import Path

import pytest

WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
NAME = "Zoë 一长😀"
REPLY = f'["{NAME}"]'


@pytest.fixture
def validate(run):
    def validate_bytes(data, *options, schema="list[str]"):
        Path("f").write_bytes(data)
        status, out, err = run("validate", schema, "f", *options)
        return json.loads(out) if status == 0 else (status, err)

    return validate_bytes


@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
def test_every_unicode_encoding(validate, encoding, mark):
    assert validate(f"{mark}{REPLY}\n".encode(encoding)) == [NAME]
    assert validate(f"{mark}5".encode(encoding), schema="int") == 5
    assert validate(f'{mark}"是"'.encode(encoding), schema="str") == "是"


@pytest.mark.parametrize("encoding", WIDE)
@pytest.mark.parametrize("start", ["答案：", "Ответ: ", "😀! "])
def test_wide_text_that_starts_beyond_latin_1_needs_a_mark_or_a_name(validate, encoding, start):
    data = f"{start}{REPLY}".encode(encoding)
    assert validate("\ufeff".encode(encoding) + data) == validate(data, "--encoding", encoding) == [NAME]
    unaided = validate(data)
    assert unaided == [NAME] or (unaided[0] == 2 and "--encoding" in unaided[1])


def test_a_legacy_encoding_is_read_once_it_is_named(validate):
    data = '["Zoë €"]'.encode("cp1252")
    assert validate(data, "--encoding", "cp1252") == ["Zoë €"]
    assert validate(data, "--encoding", "cp1252", "--records")["value"] == ["Zoë €"]
    assert "--encoding" in validate(data)[1]


@pytest.mark.parametrize(("encoding", "cause"), [("ansi?", "no text encoding is named"), ("ascii", "not valid ASCII")])
def test_a_wrong_encoding(validate, encoding, cause):
    status, err = validate(REPLY.encode(), "--encoding", encoding)
    assert (status, cause in err) == (2, True)


@pytest.mark.parametrize(
    ("data", "text"), [(b'["a\r\nb"]\r\n', "a\nb"), (b'["a\rb"]\r', "a\nb"), (b'["a\rb"]\n', "a\nb")]
)
def test_line_ends(validate, data, text):
    assert validate(data) == [text]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{\n"name": "Zoë"}'.encode("cp1252"), "byte 0xeb on line 2 is not valid UTF-8;"),
        (b"\xef\xbb\xbfZo\xeb!", "byte 0xeb on line 1 is not valid UTF-8;"),
        ("\ufeff{}".encode("utf-16-le")[:-1], "not valid UTF-16"),
        ("[1, 2]".encode("utf-16-le")[:-1], "not valid UTF-16-LE"),
        (b'{"name": "a\0b"}', "NUL bytes"),
        (b"\0" * 8, "NUL bytes"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not valid UTF-8"),
    ],
)
def test_what_is_not_unicode_text_is_refused(validate, data, cause):
    status, err = validate(data)
    assert (status, err.startswith("error: cannot decode f: "), cause in err) == (2, True, True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nothing.txt", "cannot read nothing.txt: No such file"), (".", "Is a directory"), ("", "'': No such file")],
)
def test_paths_that_are_not_files(run, name, cause):
    status, _, err = run("diff", name, "models.py")
    assert (status, cause in err) == (2, True)


def test_a_command_without_the_option_does_not_offer_it(run):
    Path("old.json").write_bytes(b"Zo\xeb!")
    assert run("diff", "old.json", "models.py").err.endswith("is not valid UTF-8; save it as UTF-8\n")


def test_an_unreadable_file(run):
    Path("secret.txt").touch(mode=0)
    if os.access("secret.txt", os.R_OK):
        pytest.skip("this user can read any file")
    assert run("validate", "int", "secret.txt") == (2, "", "error: cannot read secret.txt: Permission denied\n")


def test_closed_standard_input(run, write):
    write("closing.py", "import sys\nsys.stdin = None\nNumber = int")
    status, _, err = run("validate", "closing.py:Number")
    assert (status, err.startswith("error: cannot read standard input: it is closed")) == (2, True)
