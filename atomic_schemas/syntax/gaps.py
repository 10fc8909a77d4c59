"""What lies between the entries of a container: space, commas and comments."""

import re

from atomic_schemas.syntax.source import Reading, Source
from atomic_schemas.syntax.tree import Tree
from atomic_schemas.syntax.values import Word

_SPACE = re.compile(r"[\s\ufeff\u200b]+")
_REST_OF_LINE = re.compile(r"[^\n]+")
_COMMENT_START = re.compile(r"#|/[/*]?")
_UP_TO_STAR = re.compile(r"[^*]+")
_STARS = re.compile(r"\*+")
_OMISSION = re.compile(
    r"(?i)^[\s/#]*(?:\.\.\.|…)|\b(?:\d{1,9} (?:more|others?)|omitted|truncated|and so on|rest of the"
    r"|add more|continue[sd]?|(?:more|other|additional|remaining) [a-z]{2,30}(?:s|ren|ple)\b)|^[\s/#]*etc\b"
)


def read_gap(source: Source, tree: Tree) -> Reading[int]:
    """Move to the next thing that matters, and return the number of commas passed."""
    frame = tree.stack[-1]
    commas = 0
    while True:
        yield from source.take_run(_SPACE)
        char = source.text[source.pos : source.pos + 1]
        if char in (",", "，"):
            source.pos += 1
            commas += 1
            if commas > 1:
                source.count_irregularity()
            if char != ",":
                tree.note("punctuation", frame.path)
        elif char in ("/", "#") and (comment := (yield from _read_comment(source))) is not None:
            source.count_irregularity()
            tree.note("comment", frame.path)
            if isinstance(frame.items, list) and _OMISSION.search(comment):
                # "// 38 more" is a gap in the list, as "..." is.
                frame.items.append(Word("..."))
        else:
            return commas


def _read_comment(source: Source) -> Reading[str | None]:
    start = yield from source.peek(_COMMENT_START)
    if start is None or start[0] == "/":
        return None
    if start[0] != "/*":
        return (yield from source.take_run(_REST_OF_LINE))
    source.pos = start.end()
    parts = []
    while True:
        parts.append((yield from source.take_run(_UP_TO_STAR)))
        yield from source.take_run(_STARS)
        if (char := (yield from source.next_char())) in ("/", ""):
            source.pos += len(char)
            return "".join(parts)
