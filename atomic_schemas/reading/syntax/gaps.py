"""What stands between two entries: space, commas and comments."""

import re

from atomic_schemas.reading.syntax.source import Resumable, Source
from atomic_schemas.reading.syntax.tree import Tree
from atomic_schemas.reading.syntax.values import Word

_SPACE_OR_INVISIBLE = re.compile(r"[\s\ufeff\u200b]+")
_REST_OF_LINE = re.compile(r"[^\r\n]+")
_COMMENT_START = re.compile(r"#|/[/*]?")
_UP_TO_STAR = re.compile(r"[^*]+")
_STARS = re.compile(r"\*+")
_OMISSION = re.compile(
    r"(?i)^[\s/#]*(?:\.\.\.|…)|\b(?:\d{1,9} (?:more|others?)|omitted|truncated|and so on|rest of the"
    r"|add more|continue[sd]?|(?:more|other|additional|remaining) [a-z]{2,30}(?:s|ren|ple)\b)|^[\s/#]*etc\b"
)


def read_gap(source: Source, tree: Tree) -> Resumable[int]:
    """Pass over the space, commas and comments between two entries, and return the number of commas."""
    frame = tree.stack[-1]
    commas = 0
    while True:
        yield from source.take_run(_SPACE_OR_INVISIBLE)
        char = source.text[source.pos : source.pos + 1]
        if char in (",", "，"):
            source.pos += 1
            commas += 1
            if commas > 1:
                source.count_irregularity()
            if char != ",":
                tree.repair("punctuation", frame.path)
        elif char in ("/", "#") and (comment := (yield from _read_comment(source))) is not None:
            source.count_irregularity()
            tree.repair("comment", frame.path)
            if isinstance(frame.items, list) and _OMISSION.search(comment):
                # "// 38 more" is a gap in the list, as "..." is.
                frame.items.append(Word("..."))
        else:
            return commas


def _read_comment(source: Source) -> Resumable[str | None]:
    start = yield from source.peek(_COMMENT_START)
    if start is None or start[0] == "/":
        return None
    if start[0] != "/*":
        return (yield from source.take_run(_REST_OF_LINE))
    source.pos = start.end()
    parts = []
    while True:
        source.count_irregularity()
        parts.append((yield from source.take_run(_UP_TO_STAR)))
        yield from source.take_run(_STARS)
        if (char := (yield from source.next_char())) in ("/", ""):
            source.pos += len(char)
            return "".join(parts)
