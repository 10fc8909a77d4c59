"""Code in a sentence, such as ``['-'.join(parts)]``, which the tolerant reader would take for a string that runs on."""

import re

from atomic_schemas.reading.syntax.source import LOOKAHEAD, Source
from atomic_schemas.reading.syntax.tokens import ONE_LINE_STRING, QUOTED_KEY
from atomic_schemas.reading.syntax.values import Candidate, Fault, Word

_STARTS_AS_JSON = re.compile(rf"(?<!`)[\s{{\[]*+{QUOTED_KEY}\s*+:")
_TOKEN_OF_LINE = re.compile(rf"""{ONE_LINE_STRING}|(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<end>\n|"|(?<!\w)')""")
_CHARACTER_CLASS = re.compile(r"""(?<!\n)\[[^\s\[\]{]{1,12}+\](?!["'])""")
_NOT_JSON = Fault("invalid", (), "This is code or prose in brackets, and not JSON")


def confine_to_its_line(source: Source, candidate: Candidate) -> Candidate:
    """If reading went wrong and ran past the plain end of the brackets, go back there and give them up as words."""
    text, start = source.text, candidate.start
    has_inner_quote = any(repair.kind == "inner_quote" for repair in candidate.repairs)
    went_wrong = candidate.fault or candidate.unclosed or (has_inner_quote and "\n" in text[start : candidate.end])
    if not went_wrong or _STARTS_AS_JSON.match(text, start):
        return candidate
    end = _balanced_end(text, start, candidate.end)
    if end is None or end == candidate.end:
        return candidate
    source.count_rereading(candidate.end - start)
    source.pos = end
    return Candidate([Word(text[start + 1 : end - 1])], start, end, fault=_NOT_JSON)


def _balanced_end(text: str, start: int, limit: int) -> int | None:
    """Return where the bracket at ``start`` closes, if it does so in its own line, with every quote paired."""
    if character_class := _CHARACTER_CLASS.match(text, start, limit):
        return character_class.end()
    depth = 0
    for token in _TOKEN_OF_LINE.finditer(text, start, min(limit, start + LOOKAHEAD)):
        depth += bool(token["open"]) - bool(token["close"])
        if token["end"] or not depth:
            return token.end() if token["close"] else None
    return None
