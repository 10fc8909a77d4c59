"""What a candidate's place and form show: that it is a citation, a template, or a part of something else."""

import re
from collections.abc import Iterator
from typing import Any

from atomic_schemas.reading.syntax.plain_prose import ends_with_key
from atomic_schemas.reading.syntax.tokens import QUOTED_KEY, TYPE_NAMES
from atomic_schemas.reading.syntax.values import Candidate, Word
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
_PLACEHOLDERS = frozenset({"...", "…", "string"})
_IN_ANGLE_BRACKETS = re.compile(r"<([^<>]*)>")
_DESCRIBES_VALUE = re.compile(rf"(?i)(?:{TYPE_NAMES}|value|answer|name|placeholder|\.\.\.|…)?|\w[^=]*[ _|/][^=]*[^=/]")
# These are placeholders only where they make the value invalid.
_TYPE_OR_OPTIONS = re.compile(rf"(?is)(?:{TYPE_NAMES})(?: ?[|\[].*)?|[\w-]++(?: ?\| ?[\w-]++)++")
_ALTERNATIVES_OR_GAP = re.compile(r"""["'}\]]\s*+\|\s*+["'\w]|[{,]\s*+(?:\.\.\.|…)\s*+\}""")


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


def has_fallen_out(text: str, answer: Candidate, following: Candidate) -> bool:
    """Say whether the candidate after the answer is an item of one of its lists, which was closed too early."""
    if not following.value or not are_adjacent(text, answer, following):
        return False
    follows_comma = text[answer.end : following.start].strip() == ","
    if _CLOSER.match(text, following.end) or (follows_comma and not is_common_in_prose(following)):
        return True
    first = following.value[0] if type(following.value) is list else following.value
    return type(first) is dict and any(not first.keys().isdisjoint(item) for item in _listed_objects(answer.value))


def _listed_objects(value: Any) -> Iterator[dict[str, Any]]:
    """Yield the last object of each list in ``value``."""
    if type(value) is dict:
        for item in value.values():
            yield from _listed_objects(item)
    elif type(value) is list and value and type(value[-1]) is dict:
        yield value[-1]
        yield from _listed_objects(value[-1])


def is_template(text: str, candidate: Candidate, *, is_valid: bool) -> bool:
    """Say whether the candidate shows the form of an answer, with placeholders for its values."""
    if candidate.fault and _ALTERNATIVES_OR_GAP.search(text, candidate.start, candidate.end):
        return True
    texts = list(_texts(candidate.value, ""))
    placeholders = [each for key, each in texts if _is_placeholder(each, key, is_valid=is_valid)]
    is_unquoted = any(type(each) is Word for each in placeholders)
    # One quoted placeholder among real values may be one itself.
    return is_unquoted or (bool(texts) and len(placeholders) == len(texts))


def _is_placeholder(text: str, key: str, *, is_valid: bool) -> bool:
    if not (angled := _IN_ANGLE_BRACKETS.fullmatch(text)):
        return text in _PLACEHOLDERS or (not is_valid and _TYPE_OR_OPTIONS.fullmatch(text) is not None)
    # "<div>" and "<unk>" are values; "<city>" under "city" and "<your answer>" are not.
    names_its_key = len(angled[1]) > 2 and angled[1].lower() in key.lower()
    return not is_valid or names_its_key or _DESCRIBES_VALUE.fullmatch(angled[1]) is not None


def _texts(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Yield the strings and words of a value, with their keys. A list's first item is enough to show its form."""
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else [(key, each) for each in value[:1]]:
            yield from _texts(item, name)
    elif type(value) in (str, Word):
        yield key, value


def begins_like(text: str, part: Candidate, whole: Candidate) -> bool:
    """Say whether ``part`` is the start of ``whole``, layout aside."""
    return "".join(text[whole.start : whole.end].split()).startswith("".join(text[part.start : part.end].split()))


def _before(text: str, candidate: Candidate) -> str:
    return text[max(candidate.start - _EDGE, 0) : candidate.start]
