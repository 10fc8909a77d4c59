"""Two quick ways through ordinary text: valid JSON in C, and the plain entries of other JSON in one match each.

Each takes only what the tolerant reader in ``brackets`` would read in the same way, and leaves the rest to it.
"""

import json
import re
from typing import Any

from jiter import from_json

from atomic_schemas.reading.syntax.escapes import may_be_misread
from atomic_schemas.reading.syntax.source import Source
from atomic_schemas.reading.syntax.tokens import FOREIGN_LITERALS, INTEGER, JSON_NUMBER, LITERALS
from atomic_schemas.reading.syntax.tree import Tree
from atomic_schemas.reading.syntax.values import Number

# The one integer whose spelling an int does not keep.
_MINUS_ZERO = re.compile(r"-0[\s,\]}]")
_ESCAPED_JSON = re.compile(r'(?:[{\[\s]|\\[nrt])++\\"(?:[^"\\]++|\\.)*+')
_DOUBLE, _SINGLE = r'[^"\\\x00-\x1f]', r"[^'\\\x00-\x1f]"
_NAME = r"[A-Za-z_]\w{0,80}+"
_SPACE = r"[ \n\r\t]*+"


_DECODER = json.JSONDecoder(parse_float=Number)


def read_spelled(standard: str) -> Any:
    """Return the value of JSON that is known to be flawless, or None if a number in it would lose its spelling."""
    return None if _MINUS_ZERO.search(standard) else _DECODER.decode(standard)


def read_clean(text: str, start: int) -> tuple[Any, int] | None:
    """Return the JSON value at ``start`` and the position after it, or None if it is not flawless."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        if type(value) is not str:
            # Only this parser objects to NaN, a repeated key and deep nesting, which the tolerant reader reports.
            from_json(text[start:end].encode(), allow_inf_nan=False, catch_duplicate_keys=True)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict | list):
        return value, end
    return None if may_be_misread(text, start, end) or _MINUS_ZERO.search(text, start, end) else (value, end)


def read_escaped(text: str, start: int) -> tuple[Any, int] | None:
    r"""Do as ``read_clean`` does, for JSON that is written as in a string, but without the quotes: ``{\"a\": 1}``."""
    if (escaped := _ESCAPED_JSON.match(text, start)) is None:
        return None
    body = escaped[0][: max(escaped[0].rfind("}"), escaped[0].rfind("]")) + 1]
    try:
        decoded = json.loads(f'"{body}"', strict=False)
    except ValueError:
        return None
    clean = read_clean(decoded, 0)
    return (clean[0], start + len(body)) if clean and clean[1] == len(decoded) else None


def _any_string(quote: str) -> str:
    """Runs that exclude only one character are matched many times faster, so backslashes are counted backwards."""
    run = f"[^{quote}]*+"
    return rf"{quote}((?:{run}(?<=[^\\]\\){quote})*+{run})(?:(?<!\\)|(?<=[^\\]\\\\)){quote}"


def _entry(closer: str, key: str, next_entry: str) -> re.Pattern[str]:
    return re.compile(
        rf"""{_SPACE}(,)?+{_SPACE}(?:({closer})|{key}(?:
            (?: "({_DOUBLE}*+)" | '({_SINGLE}*+)' | ({INTEGER})(?![.eE]) | ({JSON_NUMBER}) | (true|false|null)
              | (True|False|None) | {_any_string('"')} | {_any_string("'")}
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
}


def read_plain_entries(source: Source, tree: Tree) -> None:
    """Read on until the root closes or an entry needs more care."""
    while tree.stack and _read_in_container(source, tree):
        pass


def _read_in_container(source: Source, tree: Tree) -> bool:
    """Read until the open container closes or another opens. Return False if stopped by something else."""
    frame = tree.stack[-1]
    items = frame.items
    is_object = type(items) is dict
    if frame.closer != ("}" if is_object else "]"):
        return False
    next_entry, text, pos = _MEMBER if is_object else _ITEM, source.text, source.pos
    has_bare_key = has_single_quotes = has_trailing_comma = has_moved = False
    while (match := next_entry(text, pos)) and (found := match.lastindex):
        if found == _CLOSER:
            if has_moved := not frame.is_doubled:
                pos, has_trailing_comma = match.end(), match[1] is not None
                tree.close()
            break
        has_wrong_comma = not match[1] if items else match[1]
        if has_wrong_comma:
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
            tree.open(key, value)
            has_moved = True
            break
        elif found >= _DOUBLE_ESCAPED:
            has_single_quotes |= found == _SINGLE_ESCAPED
            value = tree.decode(value, frame.path_of(key), python=found == _SINGLE_ESCAPED)
        elif found != _DOUBLE_QUOTED:
            value = _CONVERTERS[found](value)
            if found == _PYTHON_LITERAL:
                tree.repair("python_literal", frame.path_of(key))
        if key is None:
            items.append(value)
        elif key in items:
            tree.put(key, value)
        else:
            items[key] = value
    source.pos = pos
    if has_bare_key:
        tree.repair("unquoted_key", frame.path)
    if has_single_quotes:
        tree.repair("quote_style", frame.path)
    if has_trailing_comma:
        tree.repair("extra_comma", frame.path)
    return has_moved
