"""The tolerant reader's inner loop: ordinary entries, each in one match.

It takes only what ``brackets`` would read in the same way, and leaves the rest to it.
"""

import re
from json import loads
from typing import Any

from atomic_schemas.syntax.escapes import JSON_ESCAPE
from atomic_schemas.syntax.source import Source
from atomic_schemas.syntax.tree import Tree
from atomic_schemas.syntax.values import Number
from atomic_schemas.syntax.words import FOREIGN_LITERALS, INTEGER, JSON_NUMBER, LITERALS

_DOUBLE, _SINGLE = r'[^"\\\x00-\x1f]', r"[^'\\\x00-\x1f]"
_NEITHER = r"""[^"'\\\x00-\x1f]"""
_NAME = r"[A-Za-z_]\w{0,80}+"
_SPACE = r"[ \n\r\t]*+"


def _entry(closer: str, key: str, next_entry: str) -> re.Pattern[str]:
    return re.compile(
        rf"""{_SPACE}(,)?+{_SPACE}(?:({closer})|{key}(?:
            (?: "({_DOUBLE}*+)" | '({_SINGLE}*+)' | ({INTEGER})(?![.eE]) | ({JSON_NUMBER}) | (true|false|null)
              | (True|False|None) | "((?:{_DOUBLE}++|{JSON_ESCAPE})*+)" | '((?:{_NEITHER}++|{JSON_ESCAPE})*+)'
            )(?={_SPACE}(?:,{_SPACE}(?:{next_entry}|{closer})|{closer}))
            | ([{{\[])
        ))""",
        re.VERBOSE,
    )


_MEMBER = _entry(
    r"\}",
    rf"""(?:"({_DOUBLE}{{0,250}}+)"|({_NAME})|'({_SINGLE}{{0,250}}+)'){_SPACE}:{_SPACE}""",
    rf"""(?:"{_DOUBLE}{{0,250}}+"|{_NAME}|'{_SINGLE}{{0,250}}+'):""",
).match
# The three empty groups stand where a member has its key, so that both patterns number their values alike.
_ITEM = _entry(r"\]", "()()()", r"""["'{\[1-9-]|0\D|true\b|false\b|null\b""").match
_CLOSER = 2
_DOUBLE_QUOTED, _SINGLE_QUOTED, _INTEGER, _NUMBER, _LITERAL, _PYTHON_LITERAL = range(6, 12)
_DOUBLE_ESCAPED, _SINGLE_ESCAPED, _OPENER = range(12, 15)
_CONVERTERS: dict[int, Any] = {
    _INTEGER: int,
    _NUMBER: Number,
    _LITERAL: LITERALS.get,
    _PYTHON_LITERAL: FOREIGN_LITERALS.get,
    **dict.fromkeys((_DOUBLE_ESCAPED, _SINGLE_ESCAPED), lambda body: loads(f'"{body}"')),
}


def read_plain_entries(source: Source, tree: Tree) -> None:
    """Read on until the root closes or an entry needs more care."""
    while tree.stack and _read_in_container(source, tree):
        pass


def _read_in_container(source: Source, tree: Tree) -> bool:
    """Read until the open container closes or another opens. Return False if stopped by something else."""
    frame = tree.stack[-1]
    items, path, notes = frame.items, frame.path, tree.notes
    is_object = type(items) is dict
    if frame.closer != ("}" if is_object else "]"):
        return False
    next_entry, text, pos = _MEMBER if is_object else _ITEM, source.text, source.pos
    has_bare_key = has_single_quotes = has_moved = False
    while (match := next_entry(text, pos)) and (found := match.lastindex):
        if found == _CLOSER:
            if has_moved := not frame.is_doubled:
                pos = match.end()
                tree.close()
            break
        if (match[1] is None) is bool(items):
            break
        pos = match.end()
        value, key = match[found], None
        if is_object and (key := match[3]) is None:
            if key := match[4]:
                has_bare_key = True
            else:
                key, has_single_quotes = match[5], True
        if found == _SINGLE_QUOTED:
            has_single_quotes = True
        elif found == _OPENER:
            has_moved = bool(tree.open(key, value))
            break
        elif found != _DOUBLE_QUOTED:
            value = _CONVERTERS[found](value)
            has_single_quotes |= found == _SINGLE_ESCAPED
            if found == _PYTHON_LITERAL:
                tree.note("python_literal", frame.path_of(key))
        if key is None:
            items.append(value)
        elif key in items:
            tree.put(key, value)
        else:
            items[key] = value
    source.pos = pos
    if has_bare_key:
        notes["unquoted_key", path, ""] = None
    if has_single_quotes:
        notes["quote_style", path, ""] = None
    if has_moved and match and found == _CLOSER and match[1]:
        notes["extra_comma", path, ""] = None
    return has_moved
