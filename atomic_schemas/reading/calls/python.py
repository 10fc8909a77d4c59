"""Calls that are written as Python, such as ``[add(a=1, b=2), now()]``, and their values, which Gemma's resemble.

They are read and never run, and numbers keep their spelling.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.arguments import ARITHMETIC, Arithmetic
from atomic_schemas.reading.calls.call import Call, Cursor, cut_off, unreadable
from atomic_schemas.reading.calls.markers import STRING_DELIMITERS
from atomic_schemas.reading.syntax.escapes import AmbiguousEscapeError, unescape
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, TooDeepError
from atomic_schemas.reading.syntax.tokens import read_word
from atomic_schemas.reading.syntax.values import REPEATED_KEY, Word, same_value
from atomic_schemas.repairs import Repair

_GAP = r"(?:\s++|\\\n|#[^\n]*+)*+"
"""Space and comments."""
# An apostrophe between two letters ends no string, since Python lets no letter follow one.
_STRING = r"""(?s:'''(?:[^'\\]++|\\.|'(?!''))*+'''|\"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"|"(?!"")(?:[^"\\]++|\\.)*+"|"""
_STRING += r"""'(?!'')(?:[^'\\]++|\\.|(?<=\w)'(?=[^\W\d]))*+')"""

_NAME = r"[^\W\d](?:[\w.-]|\\_){0,200}+"
_SPACE = r"(?:\s|\\\n){0,80}+"
_SPACED_NAME = rf"{_NAME}(?:(?:(?<=\w\.)|{_SPACE}\.){_SPACE}{_NAME}){{0,8}}+"
_HEAD = rf"""(?:{_NAME}|["'`]{_NAME}["'`]?)\("""
# Prose has space before a parenthesis, and mathematics has parentheses around f(x), but neither names its arguments.
_SPACED_HEAD = rf"{_SPACED_NAME}{_SPACE}\((?={_SPACE}(?:\w{{1,80}}+{_SPACE}=(?!=)|\*\*\{{|\)|\w*+\Z))"
_BRACKETS = r"(?:[\[{]\s{0,80}+){1,2}(?:#[^\n]{0,200}+\s{0,80}+)?"
_WORD_START = r"(?<![\w.\\-])(?=\w)"
PYTHON_START = (
    rf"(?:{_BRACKETS}|{_WORD_START}){_HEAD}|(?:{_BRACKETS}\(?|(?<![\w)])\(){_SPACE}{_SPACED_HEAD}"
    rf"|(?P<spaced>{_WORD_START}(?:print{_SPACE}\({_SPACE})?{_SPACED_HEAD})"
)
"""The start of a call, or of a list or tuple of calls. One that is ``spaced`` may as well be prose."""

_CALL = re.compile(
    rf"""(?P<print>print{_SPACE}\(\s*+(?={_SPACED_NAME}{_SPACE}\())?"""
    rf"""(?P<quote>["'`]?)(?P<name>{_SPACED_NAME})(?P=quote){_SPACE}\("""
)
_SPACE_IN_NAME = re.compile(r"\s|\\\n")
_QUOTE = re.compile(rf"""["'`](?={_NAME}\()""")
_CALL_IN_STRING = re.compile(rf"""(?=["']{_NAME}\(){_STRING}(?<=\)["'])(?=\s*+[,\]])""")
_OPENING_BRACKET = re.compile(r"[\[{(]")
_CLOSING_BRACKET = re.compile(r"\\?[\]}]")
# An argument by name; or, alone on its line, a name that is no word with a value after it.
_PLAINLY_A_CALL = re.compile(
    rf"""[^(]{{1,400}}+\((?:{_NAME}\()?\s*+(?:[\w\\-]++\s*+=(?!=)|\*\*)|(?m:^)\[?[a-z]++[_.]{_NAME}\(["'\d{{\[)]"""
)
_CLOSING_PARENTHESIS = re.compile(r"\s*+\)")
_BETWEEN_CALLS = re.compile(rf"{_GAP}(?:[,;]{_GAP})?")
_STRING_OR_BRACKET = re.compile(rf"""{_STRING}|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<unclosed>(?<!\w)["'])""")

_SKIPPED = re.compile(_GAP)
_PREFIXED_STRING = re.compile(rf"{_GAP}(?i:(?P<raw>r)|[ub])?(?P<quoted>{_STRING})")
_OPENING_QUOTE = re.compile(r"""(?i)[rub]?["']""")
_DELIMITER = re.compile("|".join(map(re.escape, STRING_DELIMITERS)))
_END_OF_VALUE = rf"(?={_GAP}(?:[,:)\]}}]|\\\]))"
_WORD = re.compile(rf"[\w.+-]++{_END_OF_VALUE}")
_ARITHMETIC = re.compile(ARITHMETIC + _END_OF_VALUE)
_OPENER = re.compile(r"\\?\[|[({]")
_CLOSERS = {closer: re.compile(rf"{_GAP}\\?{re.escape(closer)}") for closer in ")]}"}
_COMMA = re.compile(rf"{_GAP},")
_KEY = re.compile(rf"{_GAP}(?P<key>(?:[\w$@.-]|\\_)++){_GAP}(?::|=(?!=))")
_SEPARATOR = re.compile(rf"{_GAP}[:=]")
_QUOTED_KEY = re.compile(rf"{_GAP}(?:{_STRING}{_GAP}:|{_DELIMITER.pattern})")

# After "Q:" or "A:", a line break is far likelier than a folder whose name starts with n.
_WINDOWS_PATH = re.compile(r"""(?![QA]:\\n)[A-Za-z]:(?!\\n(?![a-z_.]))(?:\\[^\\<>:"|\n]++)++""")
_ONLY_PYTHONS_ESCAPE = re.compile(r"\\(?:N\{(?P<name>[\w -]{1,90})\}|(?P<octal>0(?:[0-7]{2})?(?!\d))|(?s:.))")
_UNLIKE_JSON = {"\\\n": "", "\\/": "\\\\/"}


def read_python_calls(cursor: Cursor) -> list[Call]:
    """Read the call or the list of calls that starts here. The cursor stops at a fault, which ends the list."""
    calls: list[Call] = []
    closers: list[re.Pattern[str]] = []
    while True:
        if opener := cursor.take(_OPENING_BRACKET):
            closers.append(_CLOSING_PARENTHESIS if opener[0] == "(" else _CLOSING_BRACKET)
        elif closers and cursor.take(closers[-1]):
            closers.pop()
        else:
            calls.append(_read_item(cursor))
        if calls and calls[-1].fault:
            # Parentheses that hold more than calls are an aside, whose calls are not made.
            return calls[-1:] if _CLOSING_PARENTHESIS in closers else calls
        if not closers:
            return calls
        cursor.take(_BETWEEN_CALLS)


def looks_like_call(text: str, position: int) -> bool:
    """Say whether what starts at ``position`` is written as nothing but a call is."""
    return _PLAINLY_A_CALL.match(text, position) is not None


def name_at(text: str, position: int) -> str:
    """Return the name, with its spacing, of the call that starts at ``position``."""
    return head["name"] if (head := _CALL.match(text, position)) else ""


def pass_broken_calls(cursor: Cursor, start: int) -> bool:
    """Move beyond the brackets after ``start``, so that nothing inside is taken for a call. Say whether they close."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(cursor.text, start):
        depth += bool(token["open"]) - bool(token["close"])
        if token["unclosed"]:
            break
        if token["close"] and depth <= 0:
            cursor.pos = max(cursor.pos, token.end())
            return True
    cursor.pos = len(cursor.text)
    return False


def _read_item(cursor: Cursor) -> Call:
    if cursor.peek(_CALL_IN_STRING):
        return _read_call_in_string(cursor)
    # The quotes around a call are often the same as those inside it.
    quote = cursor.take(_QUOTE)
    call = _read_call(cursor)
    if quote and not call.fault and not cursor.take(re.compile(quote[0])):
        return Call(call.name, fault=cursor.expected("a closing quote"))
    return call


def _read_call_in_string(cursor: Cursor) -> Call:
    try:
        inner = Cursor(read_string(cursor) or "")
    except ParseError as error:
        return Call(fault=error)
    call = _read_call(inner)
    is_whole = inner.pos == len(inner.text)
    return call if call.fault or is_whole else call.refused("invalid", "Write one call in each item of the list")


def _read_call(cursor: Cursor) -> Call:
    if not (head := cursor.take(_CALL)):
        return Call(fault=cursor.expected("a call, as in tool(name=value)"))
    call = cursor.take_arguments(Call(_SPACE_IN_NAME.sub("", head["name"])), read_members)
    if head["print"] and not call.fault and not cursor.take(_CLOSING_PARENTHESIS):
        return Call(call.name, fault=cursor.expected('")"'))
    return call


def read_members(cursor: Cursor, closer: str = ")", path: Path = ()) -> dict[str, Any]:
    """Read ``key=value`` or ``key: value`` pairs, up to and including ``closer``. Raises ``ParseError``."""
    return by_key([_read_pair(cursor, path) for _ in _entries(cursor, closer, path)])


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
    while string := cursor.take(_PREFIXED_STRING):
        quoted = string["quoted"]
        body = quoted[3:-3] if quoted.startswith(("'''", '"""')) else quoted[1:-1]
        parts.append(body if string["raw"] or "\\" not in body else _decode(cursor, body, path))
    if not parts and cursor.peek(_OPENING_QUOTE):
        cursor.pos = len(cursor.text)
        raise cut_off()
    return "".join(parts) if parts else None


def _entries(cursor: Cursor, closer: str, path: Path) -> Iterator[None]:
    """Yield whenever the cursor is at an entry of the container, which the caller then reads."""
    # Each level takes several of Python's own frames.
    if len(path) > MAX_DEPTH // 2:
        raise TooDeepError
    while not cursor.take(_CLOSERS[closer]):
        yield
        if not (cursor.take(_COMMA) or cursor.peek(_CLOSERS[closer])):
            raise cursor.expected(f'a comma or "{closer}"')


def _read_pair(cursor: Cursor, path: Path) -> tuple[str, Any]:
    cursor.take(_SKIPPED)
    if bare := cursor.take(_KEY):
        key: str | None = bare["key"]
    elif (key := read_string(cursor, path)) is not None and not cursor.take(_SEPARATOR):
        key = None
    if key is None:
        raise cursor.expected("each argument with its name, as in name=value")
    return key, _read_value(cursor, (*path, key))


def _read_value(cursor: Cursor, path: Path) -> Any:
    cursor.take(_SKIPPED)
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
    raise cursor.expected("a plain value, and not a variable or an expression")


def _read_container(cursor: Cursor, opener: str, path: Path) -> Any:
    if opener == "{" and any(map(cursor.peek, (_KEY, _QUOTED_KEY, _CLOSERS["}"]))):
        return read_members(cursor, "}", path)
    items: list[Any] = []
    for _ in _entries(cursor, {"[": "]", "(": ")", "{": "}"}[opener[-1]], path):
        items.append(_read_value(cursor, (*path, len(items))))
        if opener == "(" and len(items) == 1 and cursor.take(_CLOSERS[")"]):
            return items[0]
    return items


def _decode(cursor: Cursor, body: str, path: Path) -> str:
    try:
        text, is_repaired = unescape(_ONLY_PYTHONS_ESCAPE.sub(_as_json_escape, body), python=True)
    except AmbiguousEscapeError as error:
        raise unreadable(str(error), "ambiguous") from None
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
