"""Calls that are written as Python, such as ``[add(a=1, b=2), now()]``."""

import re

from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.cursor import Cursor
from atomic_schemas.reading.calls.literals import GAP, STRING, read_members, read_string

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
_CALL_IN_STRING = re.compile(rf"""(?=["']{_NAME}\(){STRING}(?<=\)["'])(?=\s*+[,\]])""")
_UNCLOSED_STRING = re.compile(r"""(?s)(["'])(?:(?!\1)[^\\]|\\.?)*+\Z""")
_OPENING_BRACKET = re.compile(r"[\[{(]")
_CLOSING_BRACKET = re.compile(r"\\?[\]}]")
# An argument by name; or, alone on its line, a name that is no word with a value after it.
_PLAINLY_A_CALL = re.compile(
    rf"""[^(]{{1,400}}+\((?:{_NAME}\()?\s*+(?:[\w\\-]++\s*+=(?!=)|\*\*)|(?m:^)\[?[a-z]++[_.]{_NAME}\(["'\d{{\[)]"""
)
_CLOSING_PARENTHESIS = re.compile(r"\s*+\)")
_BETWEEN_CALLS = re.compile(rf"{GAP}(?:[,;]{GAP})?")
_STRING_OR_BRACKET = re.compile(rf"""{STRING}|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<unclosed>(?<!\w)["'])""")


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


def pass_broken_calls(cursor: Cursor, start: int) -> None:
    """Move beyond the brackets that open after ``start``, so that nothing inside them is taken for a call."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(cursor.text, start):
        depth += bool(token["open"]) - bool(token["close"])
        if token["unclosed"]:
            break
        if token["close"] and depth <= 0:
            cursor.pos = max(cursor.pos, token.end())
            return
    cursor.pos = len(cursor.text)


def _read_item(cursor: Cursor) -> Call:
    if cursor.peek(_CALL_IN_STRING):
        return _read_call_in_string(cursor)
    # The quotes around a call are often the same as those inside it.
    never_ends = cursor.peek(_UNCLOSED_STRING)
    quote = cursor.take(_QUOTE)
    call = _read_call(cursor)
    if never_ends:
        return call.cut_off()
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
    name = _SPACE_IN_NAME.sub("", head["name"])
    try:
        arguments = read_members(cursor, ")")
        if head["print"] and not cursor.take(_CLOSING_PARENTHESIS):
            raise cursor.expected('")"')
    except ParseError as error:
        return Call(name, fault=error, repairs=cursor.take_repairs())
    return Call(name, written=arguments, repairs=cursor.take_repairs())
