"""JSON whose only faults are inside its strings, rewritten so that a standard parser reads it as we do.

This is the usual fault of a large model: raw newlines, or TeX whose backslashes are not doubled.
"""

import re
from typing import Any

from jiter import from_json
from pydantic_core import to_json

from atomic_schemas.display import Path
from atomic_schemas.repairs import Repair, RepairKind
from atomic_schemas.syntax.escapes import has_control_character, unescape

_STRING = re.compile(r'"((?:[^"\\]++|\\(?s:.))*+)"')
_UP_TO_IRREGULAR_STRING = re.compile(r'[{\[](?:[^"]*+"[^"\\\x00-\x1f]*+")*+[^"]*+"')


def respell(text: str) -> tuple[str, Any, list[Repair]] | None:
    """Return ``text`` as standard JSON, with its value and the repairs. None if it has any other fault."""
    if not (text.rstrip().endswith(("}", "]")) and _UP_TO_IRREGULAR_STRING.match(text)):
        return None
    # Splitting at every quote is ten times quicker than matching strings.
    pieces = _STRING.split(text) if "\\" in text and '\\"' in text else text.split('"')
    try:
        kinds = _respell_strings(pieces)
        standard = '"'.join(pieces)
        value = from_json(standard.encode(), allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError:  # An ambiguous escape, a lone surrogate, or another fault.
        return None
    paths = _paths_of_strings(value, (), [])
    repairs = [Repair(kind, path) for number, kind in kinds if (path := paths[number]) is not None]
    return (standard, value, repairs) if len(repairs) == len(kinds) else None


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
