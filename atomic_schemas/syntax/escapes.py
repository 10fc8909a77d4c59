"""What the backslashes in a string mean.

Models write paths, patterns and LaTeX without doubling their backslashes. An invalid escape, or ``\\f`` or ``\\b``
before a letter, shows that a string is written that way; its ``\\n``, ``\\t`` and ``\\r`` are then in doubt.
"""

import json
import re
from bisect import bisect_right

RAW_LOOKING = re.compile(r"\\[fb][A-Za-z]")
"""Valid JSON that is far more often ``\\frac`` or ``\\beta``. This also matches after an escaped backslash."""

JSON_ESCAPE = r"""\\(?:["\\/nrt]|[fb](?![A-Za-z])|u[0-9a-fA-F]{4})"""
_ONLY_JSON_ESCAPES = re.compile(rf'(?:[^\\"]++|{JSON_ESCAPE})*+')
_HEX = "[0-9a-fA-F]"
_ESCAPE = re.compile(
    rf"\\(?:u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}|x{_HEX}{{2}}|U00(?:0{_HEX}|10){_HEX}{{4}}|.)",
    re.DOTALL,
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_SELF_ESCAPES = frozenset("\"'\\/")

# A space belongs to a path only before a capital or a bracket, as in "Program Files (x86)".
_PATH = re.compile(r"""(?<![A-Za-z0-9\\])[A-Za-z]:(?:\\(?![\\"'])(?:[^\\\s"'`<>|,;:]| (?=[A-Z(]))*+)+""")
_MATH = re.compile(r"\$\$[^$]+\$\$|\$[^$\s][^$]*(?<!\s)\$|\\\((?:(?!\\\().)*?\\\)|\\\[(?:(?!\\\[).)*?\\\]", re.DOTALL)
_LATEX_COMMAND = re.compile(
    r"""\\(?:n(?:u|e|eq|i|eg|abla|ot|otin|mid|leq|geq|exists|ewline|onumber|orm)
           |t(?:o|au|an|anh|op|heta|imes|ilde|ext[a-z]*|frac|riangle[a-z]*|herefore|ag)
           |r(?:m|ho|ight[a-z]*|angle|floor|ceil|[vV]ert))(?![A-Za-z])""",
    re.VERBOSE,
)
_END_OF_NAME = re.compile(r"(?:\.\w{1,4}|[.!?)])\Z")

_decode_json = json.JSONDecoder(strict=False).decode


class AmbiguousEscapeError(ValueError):
    """An escape could be either a control character or a backslash and a letter."""


def unescape(body: str, *, python: bool = False) -> tuple[str, bool]:
    """Return the text between a string's quotes, decoded, and whether its escapes differed from JSON's.

    With ``python``, as for a string in single quotes, Python's ``\\xe9`` is understood too.
    """
    if _ONLY_JSON_ESCAPES.fullmatch(body):
        return _decode_json(f'"{body}"'), False
    python = python and not _PATH.search(body)
    if not all(_is_valid(match, python) for match in _ESCAPE.finditer(body)):
        return _ESCAPE.sub(_RawString(body).decode, body), True
    return _ESCAPE.sub(_decode, body), (not python and "\\'" in body) or "\\U" in body


def _is_valid(escape: re.Match[str], python: bool) -> bool:
    letter = escape[0][1]
    if len(escape[0]) > 2:
        return python or letter != "x"
    return letter in _SELF_ESCAPES or (letter in _CONTROLS and not RAW_LOOKING.match(escape.string, escape.start()))


def _decode(escape: re.Match[str]) -> str:
    letter, digits = escape[0][1], escape[0][2:]
    if letter == "u":
        return str(_decode_json(f'"{escape[0]}"'))
    return chr(int(digits, 16)) if digits else _CONTROLS.get(letter, letter)


class _Spans:
    """Where a pattern matches in a text."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._edges = [edge for match in pattern.finditer(text) for edge in match.span()]

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1


class _RawString:
    """Decodes the escapes of a string whose backslashes were not doubled."""

    def __init__(self, body: str) -> None:
        self._body = body
        self._paths = _Spans(_PATH, body)
        self._math = _Spans(_MATH, body)

    def decode(self, escape: re.Match[str]) -> str:
        letter, start = escape[0][1], escape.start()
        following = self._body[escape.end() : escape.end() + 1]
        if letter == "\\" and (following.isspace() or start == 0 or start in self._math):
            # LaTeX's line break and a network path have two backslashes of their own.
            raise AmbiguousEscapeError(escape[0])
        if letter in "nrt":
            return escape[0] if self._is_literal(start, following) else _CONTROLS[letter]
        is_code_point = letter == "u" and len(escape[0]) > 2
        return _decode(escape) if letter in _SELF_ESCAPES or is_code_point else escape[0]

    def _is_literal(self, start: int, following: str) -> bool:
        """Say whether the ``\\n``, ``\\r`` or ``\\t`` at ``start`` is a backslash and a letter."""
        starts_sentence = self._body[start + 1] == "n" and following.isupper()
        if start in self._paths:
            follows_name = _END_OF_NAME.search(self._body, max(start - 5, 0), start)
            is_blank_line = self._body.startswith(("\\n\\n", "\\r\\n"), start)
            if not (starts_sentence or follows_name or is_blank_line) and following.strip():
                return True
        elif not (following.isalpha() or (following.isalnum() and self._paths and self._body[start - 1].isalnum())):
            return False
        elif start in self._math:
            if _LATEX_COMMAND.match(self._body, start) and not self._body.endswith(("$$", "\\["), 0, start):
                return True
        elif starts_sentence and (self._paths or self._math):
            return False
        raise AmbiguousEscapeError(self._body[start : start + 3])
