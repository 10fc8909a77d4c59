"""Splits Markdown into messages of a limited length, each of which renders on its own."""

import re
from collections.abc import Iterator

# In Discord a fence may open and close in the middle of a line.
_CODE_BLOCK = re.compile(
    r"(?P<fence>`{3,20}+)(?P<language>[\w+#.-]{0,30}\r?\n)?(?P<code>.*?)(?:(?P=fence)|\Z)", re.DOTALL
)


def split_markdown(text: str, limit: int) -> list[str]:
    """Return the text as messages, none blank. A code block is split only if no message could hold it whole."""
    messages = [""]
    for piece in _pieces(text, limit):
        if _length(messages[-1] + piece) > limit:
            messages.append("")
        messages[-1] += piece
    return [message.strip("\n") for message in messages if message.strip()]


def _pieces(text: str, limit: int) -> Iterator[str]:
    position = 0
    for block in _CODE_BLOCK.finditer(text):
        yield from _cut(text[position : block.start()], limit)
        yield from [block[0]] if _length(block[0]) <= limit else _smaller_blocks(block, limit)
        position = block.end()
    yield from _cut(text[position:], limit)


def _smaller_blocks(block: re.Match[str], limit: int) -> Iterator[str]:
    opening = f"\n{block['fence']}{(block['language'] or '').strip()}\n"
    closing = f"\n{block['fence']}"
    for code in _cut(block["code"], limit - _length(opening + closing)):
        if code.strip():
            yield opening + code.removesuffix("\n") + closing


def _cut(text: str, limit: int) -> Iterator[str]:
    """Yield the text in pieces that end after a line if they can, and failing that after a word."""
    start = 0
    while start < len(text):
        units = text[start : start + limit].encode("utf-16-le")[: 2 * limit]
        piece = units.decode("utf-16-le", errors="ignore")
        if start + len(piece) < len(text):
            piece = piece[: piece.rfind("\n") + 1 or piece.rfind(" ") + 1 or None]
        yield piece
        start += len(piece)


def _length(text: str) -> int:
    """Accounts differ on whether Discord counts an emoji as one or as two; UTF-16 units are safe either way."""
    return len(text.encode("utf-16-le")) // 2
