"""What a scan has found so far: calls that stand together, and the text between them."""

import re
from dataclasses import dataclass
from typing import Literal

from atomic_schemas.reading.calls.call import Call
from atomic_schemas.reading.calls.markers import ACTION, ANNOUNCEMENT, CALL_END, LABEL_END, LABEL_START
from atomic_schemas.reading.syntax.tokens import CONTROL_TOKEN

type Form = Literal["marked", "data", "code"]
"""How a call is written: in a template's markers, as JSON or a list, or as a bare Python call."""

_ROLE = r"<\|(?:start|im_start|start_header_id)\|>assistant"
# Any other tag may be an unknown tool's, whose argument the call then is.
_TAG_WORD = "json|answer|final|request|code|pre|p|s|api|use|tool|action|call|function"
_PLAIN_TAG = rf"<(?i:(?:{_TAG_WORD})s?[_-]?){{1,3}}>|</[\w:.-]{{1,80}}+>"
_FENCE = r"```(?i:json\w?|python|py|xml|js|javascript|text|plaintext)?"
_TEMPLATE = rf"{_ROLE}|{ANNOUNCEMENT}|{CALL_END}|{CONTROL_TOKEN}|{_PLAIN_TAG}|functools|json\b"
# A server that stops the reply at "Observation" may leave a part of that word.
_REACT = rf"{LABEL_START}(?:Thought{LABEL_END}[^\n]*+\n|Observ\w*+:?)|{ACTION}"
_BULLET = r"(?m:^) {0,8}(?:[-•]|\d{1,3}[.)]) "
_COMMENT = r"(?:#|//)[^\n]*+\n"
_LAYOUT = rf"""{_BULLET}|{_FENCE}|\\n|[\s\ufeff`*"'\\,;.\]}}]"""
_NO_PROSE = re.compile(rf"(?:{_TEMPLATE}|{_REACT}|{_LAYOUT})*+")
_NO_CODE = re.compile(rf"(?:{_TEMPLATE}|{_REACT}|{_LAYOUT}|{_COMMENT})*+")
# Each call looks back over the gap before it, so a gap has to be short for the scan to stay linear.
_LONGEST_GAP = 1000


def has_prose(text: str) -> bool:
    """Say whether ``text`` holds more than a template's tokens, fences, punctuation and ReAct's labels."""
    return not _NO_PROSE.fullmatch(text)


@dataclass(slots=True)
class Passage:
    """Calls with no prose between them.

    Attributes:
        before: The text since the previous passage, less any reasoning.
        after: The same, up to the next.
        is_fenced: They stand in a fenced block.
        owns_fence: That block opens with their own marker, such as ``tool_code``.
    """

    start: int
    end: int
    form: Form
    calls: list[Call]
    before: str
    after: str = ""
    is_fenced: bool = False
    owns_fence: bool = False

    @property
    def is_amid_code(self) -> bool:
        """They share their block with more than comments."""
        above = "" if self.owns_fence else "```" + self.before.rpartition("```")[2]
        return self.is_fenced and not all(map(_NO_CODE.fullmatch, (above, self.after.partition("```")[0])))

    @property
    def follows_prose(self) -> bool:
        is_fence_before = self.is_fenced and not self.owns_fence
        return self.is_amid_code or has_prose(self.before.rpartition("```")[0] if is_fence_before else self.before)

    @property
    def precedes_prose(self) -> bool:
        return has_prose(self.after.partition("```")[2] if self.is_fenced else self.after)


class Findings:
    """The passages of a text, in order.

    Attributes:
        results: Where a tool's result opens.
        block_start: Where the fenced block that is open began.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self.passages: list[Passage] = []
        self.results: list[int] = []
        self.block_start: int | None = None
        self._prose_start = 0
        self._before_reasoning: list[str] = []
        self._is_marker_open = False

    def add(self, start: int, end: int, form: Form, calls: list[Call], *, is_closed: bool) -> None:
        """Add calls. Until an announcement ``is_closed``, the bare calls that follow directly belong to it."""
        is_marked = form == "marked" or self._is_marker_open
        if self.follows_calls(start) and is_marked == (self.passages[-1].form == "marked"):
            self.passages[-1].calls += calls
            self.passages[-1].end = end
        else:
            passage = Passage(start, end, form, calls, self.end_prose(start), is_fenced=self.block_start is not None)
            passage.owns_fence = form == "marked" and self.block_start == start
            self.passages.append(passage)
        self._is_marker_open = self.passages[-1].form == "marked" and not (is_closed or calls[-1].dialect)
        self._prose_start = end

    def end_prose(self, end: int) -> str:
        """Return the text between the latest passage and ``end``, which the passage is given too."""
        prose = "\n".join([*self._before_reasoning, self._text[self._prose_start : end]])
        self._before_reasoning = []
        if self.passages:
            self.passages[-1].after = prose
        return prose

    def follows_calls(self, position: int) -> bool:
        """Say whether neither prose nor a result stands between the latest call and ``position``."""
        if not self.passages:
            return False
        end = self.passages[-1].end
        gap = _NO_PROSE if self.block_start is None else _NO_CODE
        return not self.has_result_since(end) and self._is_gap(gap, end, position)

    def has_result_since(self, position: int) -> bool:
        return bool(self.results) and self.results[-1] >= position

    def opens_prose(self, position: int) -> bool:
        return self._is_gap(_NO_PROSE, self._prose_start, position)

    def pass_fence(self, fence: re.Match[str]) -> None:
        self._is_marker_open = False
        self.block_start = fence.start() if self.block_start is None else None

    def pass_reasoning(self, start: int, end: int) -> None:
        self._before_reasoning.append(self._text[self._prose_start : start])
        self._prose_start = end

    def forget_reasoning(self, end: int, *, keeps_marked: bool) -> None:
        """All that came before ``end`` has proved to be reasoning."""
        if not (keeps_marked and self.passages and self.passages[-1].form == "marked"):
            self.passages, self.results = [], []
        self._prose_start, self._before_reasoning, self.block_start = end, [], None

    def _is_gap(self, pattern: re.Pattern[str], start: int, end: int) -> bool:
        return start >= end or (end - start < _LONGEST_GAP and pattern.fullmatch(self._text, start, end) is not None)
