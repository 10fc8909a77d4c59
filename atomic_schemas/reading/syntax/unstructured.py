"""Replies that are not JSON: a bare value such as ``Answer: 42``, a tuple, or YAML and its look-alikes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from atomic_schemas.reading.syntax.scanner import Scanner
from atomic_schemas.reading.syntax.shortcuts import read_clean
from atomic_schemas.reading.syntax.source import Source
from atomic_schemas.reading.syntax.tokens import TYPE_NAMES, read_word
from atomic_schemas.reading.syntax.values import Candidate, Word
from atomic_schemas.repairs import Repair, RepairKind

# A longer reply is prose, not one value with decoration.
_LONGEST_BARE_VALUE = 5_000
_MAX_LAYERS = 8
_DECORATIONS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(?:```|~~~)(?:[\w-]*+[ \t\r]*+\n)?(?P<inner>.*?)(?:```|~~~)?",
        r"<(?P<label>[\w-]++)>(?P<inner>.*)</\1>",
        r"""(\*{1,3}+|_{1,3}+|`|"|'|\${1,2}+)(?P<inner>.+)\1""",
        r"[“‘«「](?P<inner>.+)[”’»」]",
        r"\\boxed\{(?P<inner>.+)\}",
        r"(?P<inner>.*[^.])[.!。]",
        r"[#* ]*+(?P<label>[^\W\d_]++(?:[ _][^\W\d_]++){0,3})\**+\s?[:：](?:\*\*(?=\s))?(?P<inner>.+)",
    )
]
# Under any other label, as in "Confidence: 0.9" or "Unsafe: yes", the value may answer another question.
_LABELS = frozenset(
    {
        *("answer", "result", "output", "response", "value", "solution", "verdict", "decision", "prediction"),
        *("label", "class", "classification", "category", "choice", "sentiment", "score", "rating", "count", "total"),
    }
)
_BEFORE_LABEL = frozenset({"the", "my", "final", "overall", "correct", "predicted"})
# PyYAML is slow, and a reply of this kind is short.
_LONGEST_YAML = 20_000
_FENCED = re.compile(r"^```[\w-]*+[ \t\r]*+\n(.*?)^```", re.DOTALL | re.MULTILINE)
_BULLET = r"(?:[-*+•]|\d{1,3}[.)]) ++"
_BOLD = r"\*\*[\w ]++(?::\*\*|\*\*:)"
# A value runs over more lines only up to another label. After the last one, they could be a remark.
_MORE_LINES = rf"(?:\n(?![ \t]*+(?:(?:{_BULLET})?{_BOLD}|[^\W\d]++:|#|---)).*+)++(?=\n[ \t]*+(?:{_BULLET})?{_BOLD})"
_BOLD_KEY = re.compile(
    rf"(?m)^(?P<indent>[ \t]*+)(?P<bullet>{_BULLET})?(?P<label>{_BOLD})[ \t\r]*+(?P<value>.++(?:{_MORE_LINES})?)?"
)
_EMPHASISED = re.compile(r"(\*\*|`)([^*`]++)\1")
_SIGN_IN_TEXT = re.compile(r": |:\Z|\n")
# A heading or a line that presents a list of labels, and an offer of help after it.
_FRAME = re.compile(
    r"(?i)\A(?:(?:(?:sure|certainly|okay)[,.!] )?here(?: is| are|['’]s) [^\n*]{1,80}:|#{1,4} [\w ]{1,80}+)\s*\n(?=\S)"
    r"|\n\n(?:let me know|(?:i )?hope (?:this|that) helps|would you like me)\b.*+\Z"
)
_LINE_OF_PROSE = re.compile(r"""\n(?![\s#'"\]}-]|\.\.\.)[^:\n]++(?:\n|\Z)""")
_STARTS_WITH_KEY = re.compile(r"(?:---\s++)?(?:- )?[\w][\w -]{0,80}+:\s")
# A "#" may be a comment or text, and "&", "*" and "!" have meanings that no model intends.
_YAML_ONLY_MEANING = re.compile(r"(?:^|[:,\[{-])[ \t]++[&*!]|\S[ \t]++#", re.MULTILINE)
_PLACEHOLDER = re.compile(rf"(?i)(?:{TYPE_NAMES})s?(?: ?[|(\[].*)?|<.*>|[\w.]+\(.*\)|\.\.\.|…")


def can_label_answer(label: str, own_names: frozenset[str] = frozenset()) -> bool:
    """Say whether ``label`` names the answer, in a usual word or in one of the schema's ``own_names`` for it."""
    words = [word for word in re.split("[ _-]", label.lower().removesuffix(" is")) if word not in _BEFORE_LABEL]
    return "".join(words) in _LABELS or "_".join(words).removesuffix("s") in own_names


def read_bare_values(text: str, own_names: frozenset[str]) -> Iterator[tuple[Any, RepairKind | None]]:
    """Yield what ``text`` spells, then the same under one layer of decoration after another, each with its repair."""
    for layer in range(_MAX_LAYERS):
        text = text.strip()
        if not text or len(text) > _LONGEST_BARE_VALUE:
            return
        clean = read_clean(text, 0) if text[0] == '"' else None
        value, repair = (clean[0], None) if clean and clean[1] == len(text) else read_word(text)
        yield value, "surrounding_text" if layer else repair
        match = next(filter(None, (decoration.fullmatch(text) for decoration in _DECORATIONS)), None)
        if match is None or not can_label_answer(match.groupdict().get("label", "answer"), own_names):
            return
        text = match["inner"]


def read_tuple(text: str) -> Candidate | None:
    """Return the Python tuple that all of ``text``, or its one fenced block, spells."""
    text = _unfenced(text).strip()
    if not text.startswith("(") or "," not in text:
        return None
    found = Scanner(Source(text, ended=True)).read_at(0)
    if found is None or found.fault or found.unclosed or found.end < len(text):
        return None
    return Candidate(found.value, repairs=[Repair("python_literal"), *found.repairs])


def _unfenced(text: str) -> str:
    return block[1] if text.count("```") == 2 and (block := _FENCED.search(text)) else text


def _without_bold(line: re.Match[str]) -> str:
    """Write a line with a bold label as YAML. Its value is text, whatever YAML would make of the signs in it."""
    value = (line["value"] or "").strip()
    if emphasised := _EMPHASISED.fullmatch(value):
        value = emphasised[2]
    if _SIGN_IN_TEXT.search(value) and not value.startswith(("[", "{", '"')):
        value = json.dumps(value, ensure_ascii=False)
    return f"{line['indent']}{'- ' if line['bullet'] else ''}{line['label'].strip('*:')}: {value}"


def around_yaml(text: str) -> tuple[str, str]:
    """Return the prose before and after what ``read_yaml`` reads."""
    if text.count("```") == 2 and (block := _FENCED.search(text)):
        return text[: block.start()], text[block.end() :]
    return frame[0] if (frame := _FRAME.match(text)) else "", ""


def read_yaml(text: str) -> Any:
    """Return the mapping or list of mappings that all of ``text``, or its one fenced block, spells; else None."""
    if len(text) > _LONGEST_YAML:
        return None
    text = _unfenced(text).strip()
    if "**" in text:
        text = _BOLD_KEY.sub(_without_bold, _FRAME.sub("", text))
    if not _STARTS_WITH_KEY.match(text) or _LINE_OF_PROSE.search(text) or _YAML_ONLY_MEANING.search(text):
        return None
    import yaml  # It is slow to import, and few replies need it.

    try:
        return _yaml_value(yaml.compose(text, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None


def _yaml_value(node: Any) -> Any:
    if node.id == "sequence":
        return [_yaml_value(item) for item in node.value]
    if node.id == "mapping":
        members = {key.value: _yaml_value(item) for key, item in node.value if key.id == "scalar"}
        if len(members) < len(node.value):
            raise ValueError("a key is repeated, or is not text")
        return members
    text = node.value
    if node.style:
        return text
    if not text or text == "~":
        return None
    value, _ = read_word(text)
    is_plain_text = isinstance(value, Word) and not _PLACEHOLDER.fullmatch(text)
    return text if is_plain_text else value
