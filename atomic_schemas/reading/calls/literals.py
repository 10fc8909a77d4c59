"""Values as Python writes them, and as Gemma does. They are read and never run, and numbers keep their spelling."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.reading.calls.arithmetic import ARITHMETIC, Arithmetic
from atomic_schemas.reading.calls.call import cut_off, unreadable
from atomic_schemas.reading.calls.cursor import Cursor
from atomic_schemas.reading.calls.markup import STRING_DELIMITERS
from atomic_schemas.reading.syntax.escapes import AmbiguousEscapeError, unescape
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, TooDeepError
from atomic_schemas.reading.syntax.tokens import read_word
from atomic_schemas.reading.syntax.values import REPEATED_KEY, Word, same_value
from atomic_schemas.repairs import Repair

GAP = r"(?:\s++|\\\n|#[^\n]*+)*+"
"""Space and comments."""
# An apostrophe between two letters ends no string, since Python lets no letter follow one.
STRING = r"""(?s:'''(?:[^'\\]++|\\.|'(?!''))*+'''|\"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"|"(?!"")(?:[^"\\]++|\\.)*+"|"""
STRING += r"""'(?!'')(?:[^'\\]++|\\.|(?<=\w)'(?=[^\W\d]))*+')"""

_GAP = re.compile(GAP)
_STRING = re.compile(rf"{GAP}(?i:(?P<raw>r)|[ub])?(?P<quoted>{STRING})")
_OPENING_QUOTE = re.compile(r"""(?i)[rub]?["']""")
_DELIMITER = re.compile("|".join(map(re.escape, STRING_DELIMITERS)))
_END_OF_VALUE = rf"(?={GAP}(?:[,:)\]}}]|\\\]))"
_WORD = re.compile(rf"[\w.+-]++{_END_OF_VALUE}")
_ARITHMETIC = re.compile(ARITHMETIC + _END_OF_VALUE)
_UNFINISHED_ARITHMETIC = re.compile(r"[\d\s._*/+(-]++\Z")
_OPENER = re.compile(r"\\?\[|[({]")
_CLOSERS = {closer: re.compile(rf"{GAP}\\?{re.escape(closer)}") for closer in ")]}"}
_COMMA = re.compile(rf"{GAP},")
_KEY = re.compile(rf"{GAP}(?P<key>(?:[\w$@.-]|\\_)++){GAP}(?::|=(?!=))")
_SEPARATOR = re.compile(rf"{GAP}[:=]")
_QUOTED_KEY = re.compile(rf"{GAP}(?:{STRING}{GAP}:|{_DELIMITER.pattern})")

# After "Q:" or "A:", a line break is far likelier than a folder whose name starts with n.
_WINDOWS_PATH = re.compile(r"""(?![QA]:\\n)[A-Za-z]:(?!\\n(?![a-z_.]))(?:\\[^\\<>:"|\n]++)++""")
_ONLY_PYTHONS_ESCAPE = re.compile(r"\\(?:N\{(?P<name>[\w -]{1,90})\}|(?P<octal>0(?:[0-7]{2})?(?!\d))|(?s:.))")
_UNLIKE_JSON = {"\\\n": "", "\\/": "\\\\/"}


def read_members(cursor: Cursor, closer: str, path: Path = ()) -> dict[str, Any]:
    """Read ``key=value`` or ``key: value`` pairs, up to and including ``closer``. Raises ``ParseError``."""
    pairs: list[tuple[str, Any]] = []
    _read_entries(cursor, closer, path, lambda: pairs.append(_read_pair(cursor, path)))
    return by_key(pairs)


def by_key(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return the pairs as a dict. Raises ``ParseError`` for a key with two different values."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if not same_value(members.setdefault(key, value), value):
            raise unreadable(f"{excerpt(key)}: {REPEATED_KEY}", "ambiguous")
    return members


def read_string(cursor: Cursor, path: Path = ()) -> str | None:
    """Read the string that is here, if one is; as in Python, strings side by side are one."""
    if delimiter := cursor.take(_DELIMITER):
        if not (end := cursor.skip_past(re.compile(re.escape(delimiter[0])))):
            raise cut_off()
        return cursor.text[delimiter.end() : end.start()]
    parts = []
    while string := cursor.take(_STRING):
        quoted = string["quoted"]
        body = quoted[3:-3] if quoted.startswith(("'''", '"""')) else quoted[1:-1]
        parts.append(body if string["raw"] or "\\" not in body else _decode(cursor, body, path))
    if not parts and cursor.peek(_OPENING_QUOTE):
        cursor.pos = len(cursor.text)
        raise cut_off()
    return "".join(parts) if parts else None


def _read_entries(cursor: Cursor, closer: str, path: Path, read_entry: Callable[[], None]) -> bool:
    """Read the entries of one container, and say whether it has a comma."""
    # Each level takes several of Python's own frames.
    if len(path) > MAX_DEPTH // 2:
        raise TooDeepError
    has_comma = False
    while not cursor.take(_CLOSERS[closer]):
        read_entry()
        if cursor.take(_COMMA):
            has_comma = True
        elif not cursor.peek(_CLOSERS[closer]):
            raise cursor.expected(f'a comma or "{closer}"')
    return has_comma


def _read_pair(cursor: Cursor, path: Path) -> tuple[str, Any]:
    cursor.take(_GAP)
    if bare := cursor.take(_KEY):
        key: str | None = bare["key"]
    elif (key := read_string(cursor, path)) is not None and not cursor.take(_SEPARATOR):
        key = None
    if key is None:
        raise cursor.expected("each argument with its name, as in name=value")
    return key, _read_value(cursor, (*path, key))


def _read_value(cursor: Cursor, path: Path) -> Any:
    cursor.take(_GAP)
    if arithmetic := cursor.take(_ARITHMETIC):
        return Arithmetic(arithmetic[0])
    if opener := cursor.take(_OPENER):
        return _read_container(cursor, opener[0], path)
    if (string := read_string(cursor, path)) is not None:
        return string
    if word := cursor.peek(_WORD):
        value = read_word(word[0])[0]
        if not isinstance(value, Word):
            cursor.pos = word.end()
            return value
    if cursor.peek(_UNFINISHED_ARITHMETIC):
        raise cut_off()
    raise cursor.expected("a plain value, and not a variable or an expression")


def _read_container(cursor: Cursor, opener: str, path: Path) -> Any:
    if opener == "{" and any(map(cursor.peek, (_KEY, _QUOTED_KEY, _CLOSERS["}"]))):
        return read_members(cursor, "}", path)
    items: list[Any] = []
    closer = {"[": "]", "(": ")", "{": "}"}[opener[-1]]
    has_comma = _read_entries(cursor, closer, path, lambda: items.append(_read_value(cursor, (*path, len(items)))))
    is_in_parentheses = opener == "(" and items and not has_comma
    return items[0] if is_in_parentheses else items


def _decode(cursor: Cursor, body: str, path: Path) -> str:
    try:
        text, is_repaired = unescape(_ONLY_PYTHONS_ESCAPE.sub(_as_json_escape, body), python=True)
    except AmbiguousEscapeError as error:
        message = f"It is unclear whether {error} is an escape; write each literal backslash as two"
        raise unreadable(message, "ambiguous") from None
    if text != body and _WINDOWS_PATH.fullmatch(body):
        raise unreadable(f"It is unclear whether {body[:40]} is a path; write each backslash as two", "ambiguous")
    if is_repaired:
        cursor.repairs.append(Repair("backslash", path))
    return text


def _as_json_escape(escape: re.Match[str]) -> str:
    # Between the names of a path, digits are a folder: logs\007\out.
    follows_name = escape.string[escape.start() - 1 : escape.start()].isalnum()
    if escape["octal"] and (escape["octal"] == "033" or not follows_name):
        return f"\\u{int(escape['octal'], 8):04x}"
    try:
        return unicodedata.lookup(escape["name"]) if escape["name"] else _UNLIKE_JSON.get(escape[0], escape[0])
    except KeyError:
        return escape[0]
