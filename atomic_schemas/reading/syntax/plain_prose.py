"""Where the JSON is in the usual reply, whose prose holds nothing else that could be an answer. For the fast path."""

import re

from atomic_schemas.reading.syntax.standing import is_given
from atomic_schemas.reading.syntax.tokens import END_OF_REASONING, REASONING_START

TEX_OR_PROSE_BRACKET = (
    r"""(?:(?<=\\)[{\[]|(?<=[A-Za-z\d}][_^])\{)(?!\s{0,80}+["'])|\{\\[A-Za-z]{2}"""
    r"""|\{\s{0,9}+[^\s{}"'“”‘„`#/,，\\][^{}:：=\n]{0,80}+[{}]"""
)
r"""The start of what opens no value: ``\[``, ``x_{i=1}``, or braces with no key in them, such as ``{name}``."""

_SIMPLE = r"""[\w ,:.+*-]++|(?:'[\w .!?@$%+*|-]*+'|"[\w .!?@$%+*|-]*+")(?=[,:\]}])"""
_FLAT = rf"\[(?:{_SIMPLE})*+\]|\{{(?:{_SIMPLE})*+\}}"
_AFTER_WORD = r"(?:(?<=[\w)\]])|(?<=[\w,:=)] )|(?<=[\w,:=)] `)|(?<=\w\()|(?<=\w `\())(?<!json)"
_CODE = re.compile(rf"(?=[{{\[]){_AFTER_WORD}(?:\[(?:{_SIMPLE}|{_FLAT})*+\]|\{{(?:{_SIMPLE}|{_FLAT})*+\}})")
# Prose that can hold no value and no reasoning tag.
_PLAIN_PROSE = re.compile(rf"(?:[^{{\[<◁]++|(?={TEX_OR_PROSE_BRACKET}).|<(?=[ =\d]|/?output>))*+")
_REASONING_START = re.compile(REASONING_START)
_MOST_PIECES_OF_CODE = 100
_FENCE_END = "\n```"
_REASONING = ("assistantfinal", "```th", "```reas", "...done thinking.")
_KEYWORD_ARGUMENT = re.compile(r"\((?<=\w\()\s*+\w++ ?=[^=]")
_LABELLED_LINE = re.compile(r"\n[-+•\d.) \t]*+\**+([\w -]{1,80}+)\**+:\**+[ \t]++\S")
_LABELLED_BLOCK = re.compile(rf"(?:{_LABELLED_LINE.pattern}.*+){{2,}}+")
_NEW_LINE = re.compile(r"[ \t\r]*+(?:\Z|\n\s*+(?:\Z|[^\W\d]|[*#<]|```(?![\s,]*+[{\[])))")
_QUOTES = ('"', "'", "”", "’", "`")


def end_of_opening_reasoning(text: str, names: re.Pattern[str] | None) -> int:
    """Return where a block of reasoning that opens the reply ends, or 0. One named after a field may be that field."""
    opener = _REASONING_START.match(text)
    if opener is None or names is None or names.search(opener[0]):
        return 0
    closer = END_OF_REASONING.search(text, opener.end())
    return closer.end() if closer else 0


def span_in_prose(text: str, pos: int, names: re.Pattern[str] | None) -> slice | None:
    """Return where the JSON is, if it starts and ends a line and has only plain prose around it, from ``pos`` on.

    Given the ``names`` of which any answer holds one, the prose may also have simple code that holds none.
    """
    if "\n{" not in text and "\n[" not in text:
        return None
    start = _end_of_prose(text, pos, names)
    before = text[pos:start]
    if not (before.endswith("\n") and (pos or before.strip()) and text.startswith(("{", "["), start)):
        return None
    fence = text.find(_FENCE_END, start) if before.endswith("```json\n") else -1
    limit = len(text) if fence < 0 else fence
    last_brace = text.rfind("}", start, limit)
    end = max(last_brace, text.rfind("]", max(start, last_brace), limit)) + 1
    if not end or (names and not names.search(text, start, end)):
        return None
    after = text[end:]
    if after == _FENCE_END:
        after = ""
    elif not _NEW_LINE.match(after) or _end_of_prose(text, end, names) < len(text):
        return None
    if _is_more_than_prose(before, names) or ends_with_key(before) or not is_given(before, after):
        return None
    return None if after and _is_more_than_prose(after, names) else slice(start, end)


def _end_of_prose(text: str, pos: int, names: re.Pattern[str] | None) -> int:
    for _ in range(_MOST_PIECES_OF_CODE):
        pos = prose.end() if (prose := _PLAIN_PROSE.match(text, pos)) else pos
        if not (names and (code := _CODE.match(text, pos))) or names.search(code[0]):
            break
        pos = code.end()
    return pos


def ends_with_key(prose: str) -> bool:
    """Say whether a quote and a colon end the prose, as they would if an object had lost its opening brace."""
    prose = prose.rstrip()
    return prose.endswith(":") and prose[:-1].rstrip().endswith(_QUOTES)


def may_be_yaml(prose: str, names: re.Pattern[str] | None) -> bool:
    """Say whether the prose beside the JSON has labelled lines that could be another answer. YAML is slow to read."""
    labels = _LABELLED_LINE.findall("\n" + prose) if ": " in prose or ":*" in prose else []
    return "```y" in prose or (len(labels) > 1 and (names is None or names.search(" ".join(labels)) is not None))


def labelled_blocks(prose: str) -> list[str]:
    """Return each run of two or more lines that have a label and a value."""
    return [block[0] for block in _LABELLED_BLOCK.finditer("\n" + prose)]


def _is_more_than_prose(prose: str, names: re.Pattern[str] | None) -> bool:
    may_hold_reasoning = prose.startswith("analysis") or any(map(prose.__contains__, _REASONING))
    return may_hold_reasoning or may_be_yaml(prose, names) or _KEYWORD_ARGUMENT.search(prose) is not None
