"""What a candidate's place and form show: that it is a citation, a template, or a part of something else."""

import re
from typing import Any

from atomic_schemas.reading.syntax.plain_prose import ends_with_key
from atomic_schemas.reading.syntax.tokens import QUOTED_KEY
from atomic_schemas.reading.syntax.values import Candidate, Word, leaves_in
from atomic_schemas.repairs import Repair

# Enough for the last word or key before a candidate, with any indentation.
_EDGE = 100
_STARTS_LINE = re.compile(r"""(?:\A|[\n>]|```\w*)[\s\ufeff`*"']*\Z""")
_ENDS_LINE = re.compile(r"""[ \t\r`*"'.,;]*+(?:\Z|[\n<])""")
_INTRODUCED = re.compile(r"""(?:[:：=]|\b(?:is|are|gives|yields))[\s`*"']*\Z""")
_CITED = re.compile(r"(?i)\b(?:sources?|references?|refs?|citations?|see)\W*\Z")
_AFTER_KEY = re.compile(rf"(?P<comma>,\s*+)?{QUOTED_KEY}\s*+:\s*+\Z")
_NO_WORDS = re.compile(r"(?:[\s,;*-]++|```\w*+|\d{1,6}[.)]|</?[\w|]{1,40}>)*+")
_GOES_ON = re.compile(r"[\s,]*+(?:\.\.\.|…)|\s*+,\s*+\Z")
# A template's marks, such as [TOOL_CALLS] and "assistantfinal", are no names.
_AFTER_NAME = re.compile(r"(?:(?<=[A-Za-z0-9_)])(?<!final)|(?<=[^A-Z]\]))\[")
_CLOSER = re.compile(r"\s*+[}\]]")
_PLACEHOLDER = re.compile(r"\.\.\.|…|string|<[^<>]*>")


def is_inline(text: str, candidate: Candidate) -> bool:
    """Say whether the candidate shares a line with prose."""
    if not _ENDS_LINE.match(text, candidate.end):
        return True
    return not (text.endswith("\n", 0, candidate.start) or _STARTS_LINE.search(_before(text, candidate)))


def is_introduced(text: str, candidate: Candidate) -> bool:
    """Say whether the prose presents the candidate, as "the result is" does, and then ends."""
    before = _before(text, candidate)
    return bool(_ENDS_LINE.match(text, candidate.end) and _INTRODUCED.search(before) and not _CITED.search(before))


def is_common_in_prose(candidate: Candidate) -> bool:
    """Say whether prose often holds such a thing: ``{}``, a citation such as ``[2]``, or words in brackets."""
    value = candidate.value
    return _is_citation_or_words(value) or (value == {} and not candidate.fault)


def could_be_aside(value: Any, before: str) -> bool:
    """Say whether a value that is still arriving, after the text ``before``, may be a part of the prose."""
    return _is_citation_or_words(value) and not (_STARTS_LINE.search(before) or before.rstrip().endswith(":"))


def _is_citation_or_words(value: Any) -> bool:
    return type(value) is list and all(type(item) is Word or (type(item) is int and 0 <= item < 1000) for item in value)


def lacks_enclosing_brace(text: str, candidate: Candidate) -> bool:
    """Say whether the candidate is a value inside an object whose opening brace is missing."""
    before = _before(text, candidate)
    match = _AFTER_KEY.search(before) if ends_with_key(before) else None
    return match is not None and bool(match["comma"] or Repair("extra_closer") in candidate.repairs)


def are_adjacent(text: str, first: Candidate, second: Candidate) -> bool:
    """Say whether no word stands between two candidates."""
    return _NO_WORDS.fullmatch(text, first.end, second.start) is not None


def promises_more(text: str, candidate: Candidate) -> bool:
    """Say whether an ellipsis, or a comma at the very end, promises more after the candidate."""
    return _GOES_ON.match(text, candidate.end) is not None


def has_surplus_closer(text: str, candidate: Candidate) -> bool:
    """Say whether one more closer follows a candidate that holds an object, which may have been closed too early."""
    value = candidate.value
    holds_object = type(value) is dict and dict in map(type, value.values())
    return holds_object and _CLOSER.match(text, candidate.end) is not None


def is_subscript(text: str, candidate: Candidate) -> bool:
    """Say whether the candidate is the index in code such as ``row["name"]``."""
    value = candidate.value
    is_one_scalar = type(value) is list and len(value) == 1 and not isinstance(value[0], dict | list)
    return is_one_scalar and _AFTER_NAME.match(text, candidate.start) is not None


def may_have_fallen_out(text: str, answer: Candidate, following: Candidate) -> bool:
    """Say whether the candidate after the answer may be an item of one of its lists, which was closed too early."""
    is_aside = is_common_in_prose(following) and not _CLOSER.match(text, following.end)
    return not is_aside and are_adjacent(text, answer, following)


def is_template(value: Any) -> bool:
    """Say whether all the text in a value is placeholders, as in ``{"name": "<name>"}``."""
    texts = [leaf for _, leaf in leaves_in(value) if type(leaf) is str]
    return bool(texts) and all(map(_PLACEHOLDER.fullmatch, texts))


def _before(text: str, candidate: Candidate) -> str:
    return text[max(candidate.start - _EDGE, 0) : candidate.start]
