r"""What the backslashes in a string mean.

A string whose escapes are all valid has JSON's meaning, but for a TeX command with mathematics around it. A string with
an invalid escape was written without doubling, so each of its valid escapes is in doubt. Valid escapes that still have
two readings are decoded here, and refused as damage, so that text which a provider decoded is judged alike.
"""

import json
import re
from contextlib import suppress

from atomic_schemas.reading.syntax.tex import PLAIN_COMMAND, SHORT_COMMAND, Spans, TexString, is_tex

_HEX = "[0-9a-fA-F]"
_CODE_POINT = rf"u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}"
_PYTHON_CODE_POINT = rf"x{_HEX}{{2}}|U00(?:0{_HEX}|10){_HEX}{{4}}"
_VALID = rf"""["'\\/bfnrt]|u{_HEX}{{4}}"""
_INVALID = re.compile(rf"\\(?!{_VALID})")
_INVALID_IN_PYTHON = re.compile(rf"\\(?!{_VALID}|{_PYTHON_CODE_POINT})")
_ESCAPE = re.compile(rf"\\(?:{_CODE_POINT}|{_PYTHON_CODE_POINT}|.)")
# The escapes that need a decision where backslashes are not doubled. Any other backslash stays as it is.
_BROKEN_CODE_POINT = rf"u(?=[0-9]{{2}}|\{{{_HEX}{{4,6}}\}})"
_DOUBTFUL = rf"""{_CODE_POINT}|{_BROKEN_CODE_POINT}|["'/bfnrt]|\r?\n"""
_TO_BE_JUDGED = re.compile(
    rf"""\\(?=[\\"'/bfnrtu\r\n])(?:(?P<newline>n(?![a-z]))|\\(?:\\\\)*+|(?!{PLAIN_COMMAND})(?:{_DOUBTFUL}))"""
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}

# In "solve for x:\nx = 2", the letter is no drive.
_DRIVE = r"(?<![A-Za-z0-9\\])[C-Zc-h]:(?=\\[\w$.])(?!\\n(?![\w-]{2,80}+(?:[\\.]\w|\Z)))"
# A space belongs to a path only before a capital or a bracket, as in "Program Files (x86)".
_STEPS = r"""(?:\\(?![\\"'])(?:[^\\\s"'`<>|,;:]| (?=[A-Z(]))*+)++"""
_PATH = re.compile(rf"(?:{_DRIVE}|(?<!\S)\\\\[\w.$-]{{2,80}}+|%\w{{1,40}}+%){_STEPS}")
# Much quicker to search for than a whole path.
_ROOT = re.compile(r"\\(?<=[:%]\\)(?:(?<=\b[A-Za-z]:\\)|(?<=[A-Z]%\\))(?!n\W)")
_END_OF_NAME = re.compile(r"(?:\.\w{1,4}|[.!?)])\Z")
# "A:\tyes" is no path. One with only valid escapes is the whole string, or names a file or a usual folder.
_STEP = r"\\[bfnrt][\w-]++"
_EXTENSION = r"\.[a-z][a-z0-9]{1,3}\b"
_PLAIN_PATH = re.compile(
    rf"\A[C-Hc-h]:(?:{_STEP})++\Z|{_DRIVE}(?:(?:{_STEP}){{1,20}}{_EXTENSION}|\\(?:te?mp\b|[bf][a-z]))"
    rf"|\A[\w.-]++(?=.*\\[bf])(?:{_STEP})++{_EXTENSION}\Z|%[A-Z_]{{3,40}}+%(?:{_STEP}){{2,20}}{_EXTENSION}"
)
# No text has a backspace at the start of a word, or just before what is a word with the "b": \bword, src\bin.
_WORD_BOUNDARY = re.compile(r"\x08(?<!\x08\x08)(?:(?<!\w\x08)[A-Za-z(]|[aeioulry][a-z])")
_COMMAND = f"{PLAIN_COMMAND}|{SHORT_COMMAND}"
# Pairs are matched too, so that the second of two backslashes begins nothing.
_PAIR_OR_COMMAND = re.compile(rf"\\(?:\\|(?=[bfnrt][A-Za-z])(?:{_COMMAND}))")
# Most escapes are line breaks before a capital or a word, and two letters rule these out sooner than the lists do.
_START_OF_COMMAND = r"(?=[bfrt][a-zV]|n[aceigl-psuLRw])(?<![^\\]\\\\)"
_SINGLE_COMMAND = re.compile(rf"\\{_START_OF_COMMAND}(?:{_COMMAND})")
_START_OF_PATH = r"[bf](?<![^\\]\\\\.)|(?<=[:%]\\)(?:(?<=\W[A-Za-z]:\\)|(?<=[A-Z]%\\))[nrt][\w-]"
MAY_BE_IN_DOUBT = rf"{_START_OF_PATH}|{_START_OF_COMMAND}(?:{_COMMAND})"
"""Matches after a backslash of any JSON text in whose strings ``escape_in_doubt`` could find something."""
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_AFTER_SENTENCE = re.compile(r"(?<=\w[.,:!?])|(?<=\w[.,:!?] )")
_BARE_NEWLINE = re.compile(r"\n(?<!\\\n)(?<!\\\r\n)")

_decode_json = json.JSONDecoder(strict=False).raw_decode


class AmbiguousEscapeError(ValueError):
    """An escape could be either a control character or a backslash and a letter."""


def has_control_character(body: str) -> bool:
    return "\n" in body or (not body.isprintable() and _CONTROL_CHARACTER.search(body) is not None)


def may_be_misread(text: str, start: int = 0, end: int | None = None) -> bool:
    """Say whether valid JSON may hold a string to which ``unescape`` gives another meaning than JSON does."""
    return _SINGLE_COMMAND.search(text, start, len(text) if end is None else end) is not None


def escape_in_doubt(text: str) -> str | None:
    r"""Return what in a decoded text could as well be a command, path or pattern whose backslash was not doubled.

    >>> escape_in_doubt("3 \times 4"), escape_in_doubt("a little\nless")
    ('\\times', None)
    """
    body = json.dumps(text, ensure_ascii=False)[1:-1]
    if boundary := _WORD_BOUNDARY.search(text):
        return "\\b" + boundary[0][1:]
    if path := _PLAIN_PATH.search(body):
        return path[0]
    tex = TexString(body)
    return next((each[0] for each in _PAIR_OR_COMMAND.finditer(body) if _is_command(each, tex) is not False), None)


def unescape(body: str, *, python: bool = False) -> tuple[str, bool]:
    r"""Return the text between a string's quotes, decoded, and whether its escapes differed from JSON's.

    With ``python``, as for a string in single quotes, Python's ``\xe9`` is understood too.
    """
    unpaired = body.replace("\\\\", "__")
    if _INVALID.search(unpaired):
        # Between double quotes, \xe9 is more likely part of a pattern, but \U0001F600 is still a character.
        if not _INVALID_IN_PYTHON.search(unpaired) and (python or "\\x" not in body) and not _PATH.search(body):
            return _ESCAPE.sub(_decode, body), not python
        return _RawString(body).text(), True
    doubled = body
    if may_be_misread(body):
        tex = TexString(body)
        doubled = _PAIR_OR_COMMAND.sub(lambda each: "\\" + each[0] if _is_command(each, tex) else each[0], body)
    return _decode_valid(doubled), doubled != body or (not python and "\\'" in unpaired)


def _is_command(match: re.Match[str], tex: TexString) -> bool | None:
    return match[0] != "\\\\" and tex.is_command_though_valid(match.start())


def _decode_valid(body: str) -> str:
    """JSON's own decoder is quicker, but stops at a bare quote and at an escaped apostrophe."""
    with suppress(ValueError):
        text, end = _decode_json(f'"{body}"')
        if end == len(body) + 2:
            return str(text)
    return _ESCAPE.sub(_decode, body)


def _decode(escape: re.Match[str]) -> str:
    letter, digits = escape[0][1], escape[0][2:]
    if letter == "u":
        return str(_decode_json(f'"{escape[0]}"')[0])
    return chr(int(digits, 16)) if digits else _CONTROLS.get(letter, letter)


class _RawString:
    """Decodes a string that has an invalid escape. Each of its judgements is None where there are two readings."""

    def __init__(self, body: str) -> None:
        self._body = body
        self._tex = TexString(body) if is_tex(body) else None
        self._has_bare_newline = "\n" in body and _BARE_NEWLINE.search(body)
        may_hold_path = not self._tex or ((":" in body or "%" in body) and _ROOT.search(body))
        self._paths = Spans(_PATH, body) if may_hold_path else ()

    def text(self) -> str:
        return _TO_BE_JUDGED.sub(self._decode, self._body)

    def _decode(self, escape: re.Match[str]) -> str:
        if escape.lastgroup == "newline" and not self._paths:
            return "\n"
        written, start = escape[0], escape.start()
        letter = written[1]
        if letter in _CONTROLS:
            is_literal, escaped = self._is_letter(start), _CONTROLS[letter]
        elif letter == "\\":
            is_literal, escaped = len(written) == 2 and self._is_own_pair(start), written[len(written) // 2 :]
        elif letter in "\r\n":
            is_literal, escaped = self._ends_line_of_text(start), ""
        elif written == "\\u":
            is_literal, escaped = True if start in self._paths else None, ""
        else:
            # In C:\Users\u123456, the digits may be a user's and no character's.
            is_literal, escaped = None if written[2:].isdigit() and start in self._paths else False, _decode(escape)
        if is_literal is None:
            doubt = f"It is unclear whether {self._body[start : start + 3].rstrip()} is an escape"
            raise AmbiguousEscapeError(f"{doubt}; write each literal backslash as two")
        return written if is_literal else escaped

    def _is_letter(self, start: int) -> bool | None:
        r"""Say whether the ``\n``, ``\t`` or the like at ``start`` is a backslash and a letter."""
        body = self._body
        letter, following = body[start + 1], body[start + 2 : start + 3]
        is_in_path = start in self._paths
        if self._tex and not is_in_path:
            return following.islower() and self._tex.is_command(start)
        if letter in "bf":
            return True
        starts_sentence = letter == "n" and following.isupper()
        if is_in_path:
            follows_name = _END_OF_NAME.search(body, max(start - 5, 0), start)
            return None if starts_sentence or follows_name or following.strip() in ("", "\\") else True
        may_be_in_path = self._paths and following.isalnum() and body[start - 1].isalnum()
        return None if (following.isalpha() or may_be_in_path) and not starts_sentence else False

    def _is_own_pair(self, start: int) -> bool | None:
        """Say whether two backslashes stand for two, as in TeX's row break and at the start of a network path."""
        if self._tex:
            return self._tex.is_row_break(start)
        return None if self._body[start + 2 : start + 3].isspace() else start in self._paths

    def _ends_line_of_text(self, start: int) -> bool | None:
        """Say whether a backslash before a raw newline is part of the text, and does not just join the lines."""
        if self._body.endswith("\\n", 0, start):
            return False
        if self._has_bare_newline:
            return True
        return False if _AFTER_SENTENCE.match(self._body, start) else None
