"""How paths, names and a reply's own text are written into messages."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from zlib import crc32

type Path = tuple[str | int, ...]
"""The keys and list positions that lead to a value; empty for the whole reply."""

_EXCERPT_LENGTH = 60
_NAMES_LISTED = 12
_LEGAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def printable(text: str) -> str:
    """Return ``text`` on one line, with every character that a terminal could act on spelled as an escape."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "..."


def excerpt(text: str) -> str:
    """Return the start of ``text`` in double quotes, safe to print."""
    return printable(json.dumps(shortened(text, _EXCERPT_LENGTH), ensure_ascii=False))


def format_path(path: Path) -> str:
    """Return a path as ``items[2].name``; the empty path gives an empty string."""
    return "".join(map(_format_step, path)).removeprefix(".")


def at_path(path: Path, message: str) -> str:
    """Return one printable line that says ``message`` of the value at ``path``."""
    return printable(f"{format_path(path)}: {message}" if path else message)


def _format_step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if step.isidentifier() and len(step) <= _EXCERPT_LENGTH else f"[{excerpt(step)}]"


def first_few(texts: Sequence[str], separator: str = ", ", *, most: int = 10) -> str:
    """Join the first of ``texts`` and count the rest, which is enough to find a fault without flooding a message."""
    hidden = len(texts) - most
    return separator.join(texts[:most]) + (f" and {hidden} more" if hidden > 0 else "")


def share_text(share: float) -> str:
    """Return a share as a percentage. Rounding does not turn a few into none, or nearly all into all."""
    text = f"{share:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text) if 0 < share < 1 else text


def closest_name(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that a misspelt one was most likely meant to be, or None if none is close."""
    from difflib import get_close_matches  # Only an error needs it.

    by_stem = {_stem(each): each for each in sorted(known)}
    closest = get_close_matches(_stem(name), by_stem, n=1, cutoff=0.7)
    return by_stem[closest[0]] if closest else None


def _stem(name: str) -> str:
    # An ending that many names share would make any two of them look alike.
    return name.lower().removesuffix(".py").removesuffix("schema")


def did_you_mean(name: str, known: Collection[str]) -> str:
    """Return the end of a message about an unknown name: the closest known one, a short list in full, or nothing."""
    if (closest := closest_name(name, known)) is not None:
        return printable(f"; did you mean {closest}?")
    return printable(f"; choose from {', '.join(known)}") if 0 < len(known) <= _NAMES_LISTED else ""


def legal_name(text: str) -> str:
    """Return ``text`` as a name that every provider accepts for a tool or a schema."""
    if _LEGAL_NAME.fullmatch(text):
        return text
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_") or "Schema"
    name = name if name[0].isalpha() else f"_{name}"
    # The checksum keeps long names, and names in other scripts, apart.
    return name if len(name) <= 64 and text.isascii() else f"{name[:55]}_{crc32(text.encode(errors='replace')):08x}"
