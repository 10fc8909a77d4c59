"""The places in a text at which the scanner has something to do."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from atomic_schemas.reading.calls import markers
from atomic_schemas.reading.calls.dialects import DIALECTS, Dialect
from atomic_schemas.reading.calls.python import PYTHON_START
from atomic_schemas.reading.syntax.tokens import REASONING_END, REASONING_START

type Kind = (
    Dialect
    | Literal["python", "json", "announcement", "fragment", "no_action"]
    | Literal["reasoning", "end_of_reasoning", "result", "observation", "fence"]
)

# Where several match at one place, the first counts.
_PATTERNS: tuple[tuple[Kind, str], ...] = (
    ("no_action", markers.NO_ACTION),
    *((dialect, dialect.head) for dialect in DIALECTS),
    ("reasoning", rf"(?<!`)(?:{REASONING_START})"),
    ("end_of_reasoning", rf"(?<!`)(?:{REASONING_END})"),
    ("announcement", markers.ANNOUNCEMENT),
    ("result", markers.RESULT),
    ("observation", markers.OBSERVATION),
    ("python", PYTHON_START),
    ("fragment", markers.FRAGMENT),
    ("fence", r"```(?:\w++(?![(.]))?"),
    ("json", r"[{\[]"),
)
# Most of a text is passed over by this alone: a sign, the start of a line, or a word that may be part of a call.
_WORTH_A_LOOK = re.compile(
    r"<[\w|｜/]|[\[{◁✿]|```|(?m:^)(?=.)|(?<=\})\w|&lt;|Action|assistant"
    r"|(?<!\w)(?:to=|functions\.)|(?<![\w.\\-])[\w.\\-]{1,200}+(?:\s{0,80}+[(.]|(?<=\.)\s{1,80}+\w{1,200}+\s{0,80}+[(.\\])"
    r"|\((?=\s{0,80}+\w{1,200}+\s{0,80}+[(.\\])"
)


class Landmark(NamedTuple):
    kind: Kind
    match: re.Match[str]

    @property
    def starts_call(self) -> bool:
        return isinstance(self.kind, Dialect) or self.kind in ("python", "json")


class Landmarks:
    """The landmarks of a text for which the tools ``offered`` were offered."""

    def __init__(self, offered: frozenset[str] | None) -> None:
        names = f"(?:{'|'.join(map(re.escape, sorted(offered)))})" if offered else "(?!)"
        self._matchers = [(kind, re.compile(pattern.replace("OFFERED", names)).match) for kind, pattern in _PATTERNS]

    def at(self, text: str, position: int) -> Landmark | None:
        for kind, matcher in self._matchers:
            if match := matcher(text, position):
                return Landmark(kind, match)
        return None

    def after(self, text: str, position: int) -> Landmark | None:
        while place := _WORTH_A_LOOK.search(text, position):
            if landmark := self.at(text, place.start()):
                return landmark
            position = place.start() + 1
        return None


landmarks_for = lru_cache(maxsize=64)(Landmarks)
