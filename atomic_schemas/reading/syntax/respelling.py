"""JSON with a large model's usual faults, rewritten so that a standard parser reads it as we do.

They are raw newlines and TeX in its strings, and Python's tuples and trailing commas between them.
"""

import re
from typing import Any

from jiter import from_json
from pydantic_core import to_json

from atomic_schemas.display import Path
from atomic_schemas.reading.syntax.escapes import has_control_character, unescape
from atomic_schemas.repairs import Repair, RepairKind

_STRING = re.compile(r'"((?:[^"\\]++|\\(?s:.))*+)"')
_OTHER_QUOTES = re.compile(r"""[\s\[(]*+(?:'|\{\s*+[^"}])""")
_TRAILING_COMMA = re.compile(r",(?=[ \t\r\n]*+[\])}])")
# No valid JSON has this outside its strings, so it can mark where a trailing comma was.
_MARK = ";"
_AS_JSON = str.maketrans("()", "[]", _MARK)
_BRACKETS_ONLY = dict.fromkeys(code for code in range(128) if chr(code) not in "()[]{}" + _MARK)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


def respell(text: str) -> tuple[str, Any, list[Repair]] | None:
    """Return ``text`` as standard JSON, with its value and the repairs. None if it has any other fault."""
    if not (text.startswith(("{", "[")) and text.rstrip().endswith(("}", "]"))) or _OTHER_QUOTES.match(text):
        return None
    # Splitting at every quote is ten times quicker than matching strings.
    pieces = _STRING.split(text) if "\\" in text and '\\"' in text else text.split('"')
    try:
        strings = "".join(pieces[1::2])
        kinds = _respell_strings(pieces) if "\\" in strings or has_control_character(strings) else []
        brackets = _respell_punctuation(pieces)
        standard = '"'.join(pieces)
        value = from_json(standard.encode(), allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="keys")
        return standard, value, _string_repairs(kinds, value) + _punctuation_repairs(brackets, value)
    except ValueError:  # An ambiguous escape, a lone surrogate, or another fault.
        return None


def _respell_strings(pieces: list[str]) -> list[tuple[int, RepairKind]]:
    """Rewrite every second piece, which is a string's body. Return each repair with the number of its string."""
    kinds: list[tuple[int, RepairKind]] = []
    for number, body in enumerate(pieces[1::2]):
        if has_control_character(body):
            kinds.append((number, "control_character"))
        elif "\\" not in body:
            continue
        string, is_repaired = unescape(body) if "\\" in body else (body, False)
        if is_repaired:
            kinds.append((number, "backslash"))
        pieces[2 * number + 1] = to_json(string)[1:-1].decode()
    return kinds


def _string_repairs(kinds: list[tuple[int, RepairKind]], value: Any) -> list[Repair]:
    paths = _paths_of_strings(value, (), []) if kinds else []
    repairs = [Repair(kind, path) for number, kind in kinds if (path := paths[number]) is not None]
    if len(repairs) < len(kinds):
        raise ValueError("a key needs a repair")
    return repairs


def _paths_of_strings(value: Any, path: Path, paths: list[Path | None]) -> list[Path | None]:
    """Add to ``paths`` that of each string in the order of the text, and None for each key."""
    if type(value) is str:
        paths.append(path)
    elif type(value) is dict:
        for key, item in value.items():
            paths.append(None)
            _paths_of_strings(item, (*path, key), paths)
    elif type(value) is list:
        for index, item in enumerate(value):
            _paths_of_strings(item, (*path, index), paths)
    return paths


def _respell_punctuation(pieces: list[str]) -> str:
    """Rewrite the pieces between the strings, and return their brackets as they were, if any needed it."""
    between = '"'.join(pieces[::2])
    marked = _TRAILING_COMMA.sub(_MARK, between)
    if _MARK in between or not ("(" in marked or _MARK in marked):
        return ""
    pieces[::2] = marked.translate(_AS_JSON).split('"')
    return marked.translate(_BRACKETS_ONLY)


def _punctuation_repairs(brackets: str, value: Any) -> list[Repair]:
    """Return the repairs that made ``value`` of these brackets. Raises ``ValueError`` if they meant something else."""
    containers = iter(_containers(value, (), []) if brackets else ())
    opened: list[tuple[str, Path]] = []
    repairs = []
    for bracket in brackets:
        if bracket in _CLOSERS:
            path, size = next(containers)
            opened.append((_CLOSERS[bracket], path))
            if bracket == "(":
                if size == 1:
                    raise ValueError("one value in parentheses may be no tuple")
                repairs.append(Repair("python_literal", path))
        elif bracket == _MARK:
            repairs.append(Repair("extra_comma", opened[-1][1]))
        elif bracket != opened.pop()[0]:
            raise ValueError("a closer is of the wrong kind")
    return repairs


def _containers(value: Any, path: Path, found: list[tuple[Path, int]]) -> list[tuple[Path, int]]:
    """Add to ``found`` the path and size of each container, in the order of the text."""
    found.append((path, len(value)))
    for step, item in value.items() if type(value) is dict else enumerate(value):
        if type(item) is list or type(item) is dict:
            _containers(item, (*path, step), found)
    return found
