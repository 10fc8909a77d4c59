"""The pieces of pattern that several readers share, and what an unquoted word is."""

import re
from typing import Any

from atomic_schemas.reading.syntax.limits import MAX_DIGITS
from atomic_schemas.reading.syntax.values import Number, Word
from atomic_schemas.repairs import RepairKind

_THOUGHT = r"(?:\w{1,10}:)?think|thinking|thoughts?|reasoning|reflection|scratch_?pad|inner_monologue|draft"

REASONING_START = (
    rf"<(?i:{_THOUGHT})(?: [^<>\n]{{0,80}})?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|?>(?:analysis|thought)|```(?:think|thinking|thought|reasoning)\r?\n|\Aanalysis(?=[A-Z])"
    # The tags of a schema named Analysis hold the answer alone.
    r"|<analysis>(?=\s{0,80}+[^\s{\[`])"
)
REASONING_END = (
    rf"</(?i:{_THOUGHT})\s?>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final|<channel\|>|assistantfinal|\.(?<=\n\.)\.\.done thinking\."
)
END_OF_REASONING = re.compile(rf"{REASONING_END}|<\|end\|>|</analysis>")
CONTROL_TOKEN = r"<[|｜][^<>\n]{1,40}[|｜]>|</s>|<eos>|<end_of_turn>"

END_OF_DATA = rf"```|~~~|{REASONING_END}|{CONTROL_TOKEN}|</[A-Za-z_][\w:-]{{0,40}}>"
"""What ends a value that was left open, as the end of the text does."""

COMMA = "[,，]"
COLON = "[:：]"
COMMENT = r"(?://|\#)[^\r\n]{0,1000}+|/\*(?s:.){0,1000}?\*/"
QUOTED_KEY = r"""(?:"(?:[^"\\\n]|\\.){0,250}+"|'(?:[^'\\\n]|\\.){0,250}+'|[“”„‘][^“”"’\n]{0,250}+[“”"’]|`\w{1,80}`)"""
ONE_LINE_STRING = r"""(?:"(?:[^"\\\n]|\\.){0,1000}+"|(?<!\w)'(?:[^'\\\n]|\\.){0,1000}+')"""
_KEY_WORD = r"[\w$@-](?:[\w$.-]|\\_){0,80}+"
UNQUOTED_KEY = rf"{_KEY_WORD}(?: {_KEY_WORD}){{0,2}}\??"
CONSTRUCTOR = r"[A-Z]\w{0,80}+\((?=\s{0,80}+\w{1,80}+ ?=[^=])"
LITERALS = {"true": True, "false": False, "null": None}
FOREIGN_LITERALS = {
    **{"True": True, "TRUE": True, "False": False, "FALSE": False},
    **dict.fromkeys(("None", "Null", "NULL", "nil", "undefined")),
}

INTEGER = rf"0|-?[1-9][0-9]{{0,{MAX_DIGITS - 1}}}+"
JSON_NUMBER = r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?"
_INTEGER = re.compile(INTEGER)
_JSON_NUMBER = re.compile(JSON_NUMBER)
_DIGITS = r"[0-9]++(?:_[0-9]++)*+"
_LOOSE_NUMBER = re.compile(rf"[+-]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?[0-9]++)?")

_SCALAR = r"(?:[+.\d-][\w.+-]{0,80}+|true|false|null|True|False|None)"
_RUN = r"""(?:[^\s,，{}\[\]()"“]|\([^()\n]{0,200}+\)|[ \t]++(?!["'“\#]|/[/*]))++"""
_BEFORE_COMMENT = rf"{_SCALAR}(?=//|/\*|\#)"
UNQUOTED_ITEM = re.compile(rf"{_BEFORE_COMMENT}|{_SCALAR}(?=[ \t]++{_SCALAR})|{_RUN}")
UNQUOTED_MEMBER = re.compile(
    rf"{_BEFORE_COMMENT}|{_SCALAR}(?=[ \t]++\w{{1,80}}+:)"
    rf"|-?[$€£]?\d{{1,3}}(?:,\d{{3}})++(?:\.\d++)?(?=\s*+[,}}]|[ \t\r]*+\n)|{_RUN}"
)

TYPE_NAMES = (
    "str|string|text|int|integer|float|double|decimal|number|bool|boolean|date|datetime"
    "|list|array|dict|object|any|optional|required|enum"
)
_NOT_TEXT = re.compile(
    rf"""(?ix: (?:a\ |an\ )?(?:{TYPE_NAMES})s?(?:\W|\Z) | (?:your|insert|enter)\b
             | (?:nan|inf|infinity|n/a|none|null|true|false|tbd|todo|0x[0-9a-f]{{1,16}}|0b[01]+|0o[0-7]+)\Z )
        | .*(?:[<>|{{}}\[\]=;"\\`*]|\.\.|…|\w\(|\w:\s|\s[-+/?]\s)""",
    re.VERBOSE,
)
_VARIABLE = re.compile(r"[a-z][\w.]*|\w*_\w*|[^\W\d]\w*(?:\.\w+)+")


def read_word(text: str) -> tuple[Any, RepairKind | None]:
    """Return the literal, number or ``Word`` that ``text`` spells, and the repair that this takes."""
    if text in LITERALS:
        return LITERALS[text], None
    if text in FOREIGN_LITERALS:
        return FOREIGN_LITERALS[text], "python_literal"
    if _INTEGER.fullmatch(text):
        return int(text), None
    if _JSON_NUMBER.fullmatch(text):
        return Number(text), None
    if _LOOSE_NUMBER.fullmatch(text):
        return Number(text), "number"
    return Word(text), "unquoted_value"


def reads_as_text(word: Word) -> bool:
    """Say whether an unquoted value is prose, and not a type name, a placeholder or an expression."""
    return word[:1].isalnum() and not _NOT_TEXT.match(word)


def could_be_variable(word: Word) -> bool:
    """Say whether an unquoted value could be a name in a program."""
    return _VARIABLE.fullmatch(word) is not None
