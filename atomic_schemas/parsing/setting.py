"""What the text around a candidate says about it."""

import re

from atomic_schemas.syntax.tokens import QUOTED_KEY
from atomic_schemas.syntax.values import Candidate, Word
from atomic_schemas.syntax.words import TYPE_NAMES

_REACH = 300
_STARTS_LINE = re.compile(r"""(?:\A|[\n>]|```\w*)[\s\ufeff`*"']*\Z""")
_ENDS_LINE = re.compile(r"""[ \t\r`*"'.,;]*+(?:\Z|[\n<])""")
_INTRODUCED = re.compile(r"""(?:[:：=]|\b(?:is|are))[\s`*"']*\Z""")
_CITED = re.compile(r"(?i)\b(?:sources?|references?|refs?|citations?|see)\W*\Z")
_AFTER_KEY = re.compile(rf"(?P<comma>,\s*+)?{QUOTED_KEY}\s*+:\s*+\Z")
_NO_WORDS = re.compile(r"(?:[\s,;*-]++|```\w*+|\d{1,6}[.)]|</?[\w|]{1,40}>)*+")
_QUOTED_PLACEHOLDER = r"""["'](?:<[\w ,./|-]{1,80}>|\.\.\.|…)["']"""
_HAS_QUOTED_PLACEHOLDER = re.compile(rf"[:\[]\s*+{_QUOTED_PLACEHOLDER}")
_HAS_PLACEHOLDER = re.compile(
    rf"""[:\[{{]\s*+(?:<|\.\.\.|…|{_QUOTED_PLACEHOLDER}|["']?(?i:{TYPE_NAMES})\b["']?\s*+[,}}\]\[|\n])|\w["']? ?\| ?["']?\w"""
)


def is_inline(text: str, candidate: Candidate) -> bool:
    """Say whether the candidate shares a line with prose."""
    return not (_STARTS_LINE.search(_before(text, candidate)) and _ENDS_LINE.match(text, candidate.end))


def is_introduced(text: str, candidate: Candidate) -> bool:
    """Say whether the prose presents the candidate, as "the result is" does, and then ends."""
    before = _before(text, candidate)
    return bool(_INTRODUCED.search(before) and not _CITED.search(before) and _ENDS_LINE.match(text, candidate.end))


def is_slight(candidate: Candidate) -> bool:
    """Say whether prose often holds such a thing: ``{}``, a citation such as ``[2]``, or words in brackets."""
    value = candidate.value
    if not isinstance(value, list):
        return value == {} and not candidate.fault
    return all(type(item) is Word or (type(item) is int and 0 <= item < 1000) for item in value)


def is_member_of_something(text: str, candidate: Candidate) -> bool:
    """Say whether the candidate is a value inside an object whose opening brace is missing."""
    before = _before(text, candidate)
    match = _AFTER_KEY.search(before) if before.rstrip().endswith(":") else None
    return match is not None and bool(match["comma"] or ("extra_closer", (), "") in candidate.notes)


def are_adjacent(text: str, first: Candidate, second: Candidate) -> bool:
    """Say whether no word stands between two candidates."""
    return _NO_WORDS.fullmatch(text, first.end, second.start) is not None


def is_template(text: str, candidate: Candidate, *, is_valid: bool) -> bool:
    """Say whether the candidate shows the form of an answer, with placeholders for its values."""
    pattern = _HAS_QUOTED_PLACEHOLDER if is_valid else _HAS_PLACEHOLDER
    return pattern.search(text, candidate.start, candidate.end) is not None


def begins_like(text: str, part: Candidate, whole: Candidate) -> bool:
    """Say whether ``part`` is the start of ``whole``, layout aside."""
    return "".join(text[whole.start : whole.end].split()).startswith("".join(text[part.start : part.end].split()))


def _before(text: str, candidate: Candidate) -> str:
    return text[max(candidate.start - _REACH, 0) : candidate.start]
