import os
import sys
from pathlib import Path

import pytest

from atomic_schemas.cli.failures import UsageError
from atomic_schemas.cli.input_text import decode, read_text

TEXTS = [
    '{"name": "Zoë\n😀"}\n',
    "5",
    '"是"',
    "答案：\n```json\n[1]",
    '{"a":"' + "一长😀" * 20000 + '"}',
    'Да: {"я": 1}',
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
def test_every_unicode_encoding(text, encoding, mark):
    assert decode((mark + text).encode(encoding), "f") == text


@pytest.mark.parametrize(
    ("data", "text"),
    [(b'"a\r\nb"\r\n', '"a\nb"\n'), (b"a\rb\r", "a\nb\n"), (b'"a\rb"\n', '"a\rb"\n'), (b"", "")],
)
def test_line_ends(data, text):
    assert decode(data, "f") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{\n"name": "Zoë"}'.encode("cp1252"), "byte 0xeb on line 2 is not valid UTF-8"),
        ("\ufeff{}".encode("utf-16-le")[:-1], "not valid UTF-16-LE"),
        ("[1, 2]".encode("utf-16-le")[:-1], "not valid UTF-16-LE"),
        (b'{"name": "a\0b"}', "NUL bytes"),
        (b"\0" * 8, "NUL bytes"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not valid UTF-8"),
    ],
)
def test_what_is_not_unicode_text_is_refused(data, cause):
    with pytest.raises(UsageError, match=f"cannot decode f: .*{cause}"):
        decode(data, "f")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nothing.txt", "cannot read nothing.txt: No such file"), (".", "Is a directory"), ("", "name is empty")],
)
def test_paths_that_are_not_files(name, cause):
    with pytest.raises(UsageError, match=cause):
        read_text(name)


def test_an_unreadable_file():
    Path("secret.txt").touch(mode=0)
    if os.access("secret.txt", os.R_OK):
        pytest.skip("this user can read any file")
    with pytest.raises(UsageError, match="Permission denied"):
        read_text("secret.txt")


def test_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(UsageError, match="standard input: it is closed"):
        read_text("-")
