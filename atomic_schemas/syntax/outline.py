"""A reply written as YAML, or as ``Key: value`` lines with bullet lists."""

import re
from typing import Any

import yaml

from atomic_schemas.syntax.values import Word
from atomic_schemas.syntax.words import TYPE_NAMES, read_word

# PyYAML is slow, and a reply of this kind is short.
_MAX_LENGTH = 20_000
_FENCED = re.compile(r"^```[\w-]*+[ \t\r]*+\n(.*?)^```", re.DOTALL | re.MULTILINE)
_BOLD_KEY = re.compile(r"^([ \t]*+(?:- )?)\*\*([\w ]++)(?::\*\*|\*\*:)", re.MULTILINE)
_STARTS_WITH_KEY = re.compile(r"(?:---\s++)?(?:- )?[\w][\w -]{0,80}+:\s")
# YAML would drop "#2" from "order #2" as a comment, so a private character stands in for that sign.
_NUMBER_SIGN = re.compile(r"(\S[ \t]++)#(?=\d)")
_STAND_IN = "\U0010fffd"
# Any other "#" may be a comment or text, and "&", "*" and "!" have meanings that no model intends.
_YAML_ONLY_MEANING = re.compile(r"(?:^|[:,\[{-])[ \t]++[&*!]|\S[ \t]++#", re.MULTILINE)
_PLACEHOLDER = re.compile(rf"(?i)(?:{TYPE_NAMES})s?(?: ?[|(\[].*)?|<.*>|[\w.]+\(.*\)|\.\.\.|…")


class _NotAnOutline(ValueError):
    pass


def read_outline(text: str) -> Any:
    """Return the mapping or list of mappings that all of ``text``, or its one fenced block, spells; else None."""
    if len(text) > _MAX_LENGTH or _STAND_IN in text:
        return None
    if len(blocks := _FENCED.findall(text)) == 1 and text.count("```") == 2:
        text = blocks[0]
    text = _BOLD_KEY.sub(r"\1\2:", text).strip()
    text = _NUMBER_SIGN.sub(rf"\1{_STAND_IN}", text)
    if not _STARTS_WITH_KEY.match(text) or _YAML_ONLY_MEANING.search(text):
        return None
    try:
        return _value(yaml.compose(text, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def _value(node: Any) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        members = {_text(key): _value(item) for key, item in node.value if isinstance(key, yaml.ScalarNode)}
        if len(members) < len(node.value):
            raise _NotAnOutline
        return members
    text = _text(node)
    if node.style:
        return text
    if not text or text == "~":
        return None
    value, _ = read_word(text)
    is_plain_text = isinstance(value, Word) and not _PLACEHOLDER.fullmatch(text)
    return text if is_plain_text else value


def _text(node: yaml.ScalarNode) -> str:
    return str(node.value).replace(_STAND_IN, "#")
