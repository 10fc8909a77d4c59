"""The tolerant reader's inner loop: ordinary entries, each in one match.

It takes only what ``brackets`` would read in the same way, and leaves the rest to it.
"""

import re

from atomic_schemas.syntax.source import Source
from atomic_schemas.syntax.tree import Tree
from atomic_schemas.syntax.values import Number
from atomic_schemas.syntax.words import INTEGER, JSON_NUMBER, LITERALS

_PLAIN = r"[^{0}\\\x00-\x1f]"
_DOUBLE, _SINGLE = _PLAIN.format('"'), _PLAIN.format("'")
_NAME = r"[A-Za-z_]\w{0,80}+"
_SPACE = r"[ \n\r\t]*+"


def _entry(closer: str, key: str, next_entry: str) -> re.Pattern[str]:
    ends = rf"(?={_SPACE}(?:{closer}|,{_SPACE}(?:{closer}|{next_entry})))"
    return re.compile(
        rf"""{_SPACE}(,)?{_SPACE}(?:({closer})|{key}(?:
            "({_DOUBLE}*+)"{ends} | '({_SINGLE}*+)'{ends} | ({INTEGER}){ends} | ({JSON_NUMBER}){ends}
            | (true|false|null){ends} | ([{{\[])
        ))""",
        re.VERBOSE,
    )


_MEMBER = _entry(
    r"\}",
    rf"""(?:"({_DOUBLE}{{0,250}}+)"|'({_SINGLE}{{0,250}}+)'|({_NAME})){_SPACE}:{_SPACE}""",
    rf"""(?:"{_DOUBLE}{{0,250}}+"|'{_SINGLE}{{0,250}}+'|{_NAME}):""",
).match
# The three empty groups stand where a member has its key, so that both patterns number their values alike.
_ITEM = _entry(r"\]", "()()()", r"""["'{\[1-9tfn-]|0\D""").match
_CLOSER, _DOUBLE_QUOTED, _SINGLE_QUOTED, _INTEGER, _NUMBER, _LITERAL, _OPENER = 2, 6, 7, 8, 9, 10, 11


def read_plain_entries(source: Source, tree: Tree) -> None:
    """Read on until the root closes or an entry needs more care."""
    text, pos, stack, notes = source.text, source.pos, tree.stack, tree.notes
    while stack:
        frame = stack[-1]
        items, path = frame.items, frame.path
        is_object = type(items) is dict
        if frame.closer != ("}" if is_object else "]"):
            break
        match = (_MEMBER if is_object else _ITEM)(text, pos)
        if match is None or (found := match.lastindex) is None or (found == _CLOSER and frame.is_doubled):
            break
        comma, key, single_quoted_key, bare_key, token = match.group(1, 3, 4, 5, found)
        if found != _CLOSER and (comma is None) is bool(items):
            break
        pos = match.end()
        if found == _CLOSER:
            if comma:
                notes["extra_comma", path, ""] = None
            tree.close()
            continue
        if not is_object:
            key = None
        elif key is None:
            key = bare_key or single_quoted_key
            notes["unquoted_key" if bare_key else "quote_style", path, ""] = None
        if found == _OPENER:
            tree.open(key, token)
            continue
        if found == _SINGLE_QUOTED:
            notes["quote_style", path, ""] = None
        elif found != _DOUBLE_QUOTED:
            token = int(token) if found == _INTEGER else Number(token) if found == _NUMBER else LITERALS[token]
        if key is None or key in items:
            tree.put(key, token)
        else:
            items[key] = token
    source.pos = pos
