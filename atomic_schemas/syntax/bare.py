"""A reply that is one bare value, such as ``**Not spam**.`` or ``Answer: 42``."""

import re
from collections.abc import Iterator
from typing import Any

from atomic_schemas.repairs import RepairKind
from atomic_schemas.syntax.clean import read_clean
from atomic_schemas.syntax.words import read_word

# A longer reply is prose, not one value with decoration.
_MAX_LENGTH = 5_000
_MAX_LAYERS = 8
_DECORATIONS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(?:```|~~~)(?:[\w-]*+[ \t\r]*+\n)?(?P<inner>.*?)(?:```|~~~)?",
        r"<(?!error)([\w-]++)>(?P<inner>.*)</\1>",
        r"""(\*{1,3}+|_{1,3}+|`|"|'|\${1,2}+)(?P<inner>.+)\1""",
        r"[“‘«「](?P<inner>.+)[”’»」]",
        r"\\boxed\{(?P<inner>.+)\}",
        r"(?P<inner>.*[^.])[.!。]",
        r"[#* ]*+(?P<label>[^\W\d_]++(?:[ _][^\W\d_]++){0,3})\**+\s?[:：](?:\*\*(?=\s))?(?P<inner>.+)",
    )
]
# Under these labels, what follows is not the answer.
_NOT_AN_ANSWER = re.compile(
    r"(?i)\b(?:error|warning|exception|failed|note|example|hint|not|no|never|if|maybe|perhaps|possibly|wrong|incorrect"
    r"|options?|choices|question|input|confidence|status code|http|line|step|page|min|max|minimum|maximum|default"
    r"|ruled|refus\w+|reject\w*|exclud\w+|except|unless|without|cannot|unable|avoid|instead|previous|initial|draft)\b"
)


def can_label_answer(label: str) -> bool:
    """Say whether a value under ``label`` could be the answer: true of ``Result``, false of ``Error``."""
    return not _NOT_AN_ANSWER.search(label.replace("_", " "))


def bare_values(text: str) -> Iterator[tuple[Any, RepairKind | None, str]]:
    """Yield what ``text`` spells, then the same under one layer of decoration after another, with repair and label."""
    label = ""
    for layer in range(_MAX_LAYERS):
        text = text.strip()
        if not text or len(text) > _MAX_LENGTH:
            return
        clean = read_clean(text, 0) if text[0] == '"' else None
        value, repair = (clean[0], None) if clean and clean[1] == len(text) else read_word(text)
        yield value, "surrounding_text" if layer else repair, label
        match = next(filter(None, (decoration.fullmatch(text) for decoration in _DECORATIONS)), None)
        if match is None:
            return
        if new_label := match.groupdict().get("label"):
            if label or not can_label_answer(new_label):
                return
            label = new_label
        text = match["inner"]
