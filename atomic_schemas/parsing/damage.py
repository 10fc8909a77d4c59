"""Text that is valid JSON and yet plainly damaged: it ran on past its end, or an escape took the place of a letter."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.reading.syntax.values import Fault
from atomic_schemas.shapes import Record, Shape, descendants, per_shape

# As when \u00e9 is written \u0000e9. Between whole words, a NUL is a separator.
_NUL_IN_A_WORD = r"(?<=[^\W\d_])\x00++\w|(?<!\S)\x00[0-9a-fA-F]{2}"
_NEXT_ARGUMENT = re.compile(r"""(?P<quote>["'”]),\s*+(?:["'“](?=[\w-]++["'”]:)|(?=\w++=["']))(?P<key>[\w-]{1,60}+)""")
# How the JSON text of such a value spells a control character, the start of a tag or a token, and the end of a key.
_REST_OF_KEY = rb""",(?: |\\[nrt])*+(?:(?:\\"|')[\w-]{1,60}+(?:\\"|'):|\w{1,60}+=[\\'])"""
_FROM_APOSTROPHE = re.compile(b"'" + _REST_OF_KEY)
_CURLY_END = "”,".encode()
_BRACKETED_TOKEN = b"[TOOL_CALLS]"
_BACKSLASH, _ANGLE, _APOSTROPHE, _CAPITAL_L, _START_OF_CURLY = b"\\<'L\xe2"


def may_be_damaged(json_text: bytes) -> bool:
    """Say quickly whether ``damage_in`` could find anything in the value of ``json_text``."""
    # One byte is found faster than a pattern, and a pattern with a fixed first byte faster than any other.
    return bool(
        (_BACKSLASH in json_text and _from_backslash().search(json_text))
        or (_APOSTROPHE in json_text and _FROM_APOSTROPHE.search(json_text))
        or (_ANGLE in json_text and _may_hold_markup(json_text))
        or (_START_OF_CURLY in json_text and _CURLY_END in json_text)
        or (_CAPITAL_L in json_text and _BRACKETED_TOKEN in json_text)
    )


@cache
def _from_backslash() -> re.Pattern[bytes]:
    from atomic_schemas.reading.syntax.escapes import MAY_BE_IN_DOUBT

    return re.compile(
        rb'\\(?:u(?:000|003[cC]|201[dD],|[fF][fF]5[cC])|"%b|%b)' % (_REST_OF_KEY, MAY_BE_IN_DOUBT.encode())
    )


def _may_hold_markup(json_text: bytes) -> bool:
    # Its patterns take milliseconds to compile, and few replies have an angle bracket.
    from atomic_schemas.reading.calls.markup import may_hold_markup

    return may_hold_markup(json_text.decode())


def damage_in(value: Any, shape: Shape, path: Path = (), beside: Collection[str] = ()) -> Iterator[Fault]:
    """Yield a fault for each damaged string in ``value``. ``shape`` is that of the whole answer."""
    if isinstance(value, str):
        if message := _damage(value, _keys_in(shape), beside):
            yield Fault("invalid", path, message)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from damage_in(item, shape, (*path, key), value)
    elif isinstance(value, list | tuple | set | frozenset):
        for index, item in enumerate(value):
            yield from damage_in(item, shape, (*path, index), beside)


def _damage(text: str, keys: frozenset[str], given: Collection[str]) -> str | None:
    from atomic_schemas.reading.calls.markup import swallowed_markup
    from atomic_schemas.reading.syntax.escapes import escape_in_doubt

    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        return "This text is not valid Unicode"
    if "\x00" in text and re.search(_NUL_IN_A_WORD, text):
        return "This text has a NUL inside a word; write each character as itself, without an escape"
    if not text.isprintable() and (escape := escape_in_doubt(text)):
        return f"The backslash of {escape[:40]} reads as a control character; write each literal backslash as two"
    if markup := swallowed_markup(text, keys) or swallowed_markup(text, given):
        return f"This text runs on into the markup {excerpt(markup)}; end it there, and give each value its own key"
    if (following := _NEXT_ARGUMENT.search(text)) and following["key"] in keys and following["key"] not in given:
        before = text[: following.start()]
        # Code or JSON that is meant has opened its brace, or the quote that closes here.
        if "{" not in before and not re.search(rf"(?<!\w){following['quote']}|“", before):
            return f'This text runs on into "{following["key"]}"; end it there, and give each value its own key'
    return None


@per_shape
def _keys_in(shape: Shape) -> frozenset[str]:
    records = (each for each in descendants(shape) if isinstance(each, Record))
    return frozenset(key for record in records for field in record.fields for key in field.keys)
