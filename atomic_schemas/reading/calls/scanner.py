"""Finds the passages of a text that are written as calls, in one pass, in any dialect. ``reader`` judges them."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from atomic_schemas.display import excerpt
from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls import markers
from atomic_schemas.reading.calls.call import (
    Call,
    Cursor,
    cut_off,
    is_offered,
    may_name_a_tool,
    misshapen_call,
    names_a_module,
    unreadable,
)
from atomic_schemas.reading.calls.dialects import DIALECTS, Dialect, fault_of
from atomic_schemas.reading.calls.objects import calls_in_json, is_definition, is_result, starts_as_call
from atomic_schemas.reading.calls.python import (
    PYTHON_START,
    looks_like_call,
    name_at,
    pass_broken_calls,
    read_python_calls,
)
from atomic_schemas.reading.syntax.limits import MAX_CANDIDATES, LimitError
from atomic_schemas.reading.syntax.tokens import CONTROL_TOKEN, END_OF_REASONING, REASONING_END, REASONING_START

type Form = Literal["marked", "data", "code"]
"""How a call is written: in a template's markers, as JSON or a list, or as a bare Python call."""

_ROLE = r"<\|(?:start|im_start|start_header_id)\|>assistant"
# Any other tag may be an unknown tool's, whose argument the call then is.
_TAG_WORD = "json|answer|final|request|code|pre|p|s|api|use|tool|action|call|function"
_PLAIN_TAG = rf"<(?i:(?:{_TAG_WORD})s?[_-]?){{1,3}}>|</[\w:.-]{{1,80}}+>"
_PLAIN_FENCE = r"```(?i:json\w?|python|py|xml|js|javascript|text|plaintext)?"
_TEMPLATE = rf"{_ROLE}|{markers.ANNOUNCEMENT}|{markers.CALL_END}|{CONTROL_TOKEN}|{_PLAIN_TAG}|functools|json\b"
# A server that stops the reply at "Observation" may leave a part of that word.
_REACT = rf"{markers.LABEL_START}(?:Thought{markers.LABEL_END}[^\n]*+\n|Observ\w*+:?)|{markers.ACTION}"
_BULLET = r"(?m:^) {0,8}(?:[-•]|\d{1,3}[.)]) "
_COMMENT = r"(?:#|//)[^\n]*+\n"
_LAYOUT = rf"""{_BULLET}|{_PLAIN_FENCE}|\\n|[\s\ufeff`*"'\\,;.\]}}]"""
_NO_PROSE = re.compile(rf"(?:{_TEMPLATE}|{_REACT}|{_LAYOUT})*+")
_NO_CODE = re.compile(rf"(?:{_TEMPLATE}|{_REACT}|{_LAYOUT}|{_COMMENT})*+")
# Each call looks back over the gap before it, so a gap has to be short for the scan to stay linear.
_LONGEST_GAP = 1000

_ANNOUNCEMENT = re.compile(markers.ANNOUNCEMENT)
_CALL_END = re.compile(markers.CALL_END)
_CLOSERS = re.compile(rf"(?:[\s)>]*+(?:{markers.CALL_END}))++")
_NESTED_CALL = re.compile(rf"{markers.ANNOUNCEMENT}|<function=|invoke name=")
_END_OF_REASONING = re.compile(rf"{END_OF_REASONING.pattern}|(?=assistant(?:commentary|analysis) to=)")
_END_OF_RESULT = re.compile(r"</[\w:]{0,40}(?i:response|result|output|observation)s?>|\[/TOOL_RESULTS?\]")
_FENCE = re.compile("```")
_BEFORE_CALL = re.compile(r"(?:\s++|\\n|```(?!tool_)\w*+|`(?!``)|json\b|<\|plugin\|>|#[^\n]*+)*+")
# The first part of a marker, a list or an action, at the very end.
_UNFINISHED = re.compile(r"(?:<(?![/ \d])[^<>\n]*+|\[[\w.\\]*+|(?m:^)Action\b[^\n]*+(?:\n[\w ]*+)?)\s*+\Z")
_UNFINISHED_LENGTH = 200
_FULL_STOP = re.compile(r"(?<=\w)\.\s")
_BEFORE_WORD = re.compile(r"""(?:[`"'(]|[\w,] )\Z""")
_AFTER_WORD = re.compile(r"""[`"'.,;:)!?…]| \w|</""")
_NAME_BEFORE = re.compile(r"(?m:^)\W*+([\w.-]++)(?:```\w*+|[^\w.])*+\Z|(?<![\w.-])([\w.-]++)[^\w.\n]*+\Z")
_NAME_REACH = 100
_FIRST_WORD = re.compile(r"[\w.\\-]++")
_START_OF_HEAD = re.compile(r"(?:[^\s{(]{0,200}+\s{0,8}+){1,4}+(?<![a-z]\])\Z")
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

    def stands_apart(self, position: int) -> bool:
        return self._is_gap(_NO_PROSE, self._prose_start, position) or self.follows_calls(position)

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


class Landmark(NamedTuple):
    """A place at which the scanner has something to do."""

    kind: Kind
    match: re.Match[str]

    @property
    def starts_call(self) -> bool:
        return isinstance(self.kind, Dialect) or self.kind in ("python", "json")


@lru_cache(maxsize=64)
def _patterns_for(offered: frozenset[str] | None) -> list[tuple[Kind, re.Pattern[str]]]:
    names = f"(?:{'|'.join(map(re.escape, sorted(offered)))})" if offered else "(?!)"
    return [(kind, re.compile(pattern.replace("OFFERED", names))) for kind, pattern in _PATTERNS]


class CallScanner:
    """Each reader of a landmark starts with the cursor just after it, and leaves it beyond all that belongs to it."""

    def __init__(self, text: str, offered: frozenset[str] | None) -> None:
        self._text, self._offered = text, offered
        self._cursor = Cursor(text)
        self._patterns = _patterns_for(offered)
        self._found = Findings(text)
        self._attempts = 0

    def scan(self) -> Findings:
        """Find the calls. Raises ``LimitError`` beyond a limit."""
        position = 0
        while place := _WORTH_A_LOOK.search(self._text, position):
            position = place.start() + 1
            if landmark := self._landmark_at(place.start()):
                self._cursor.pos = landmark.match.end()
                self._read(landmark)
                position = self._cursor.pos
        if self._promises_another_call():
            self._found.passages[-1].calls.append(Call().cut_off())
        self._found.end_prose(len(self._text))
        return self._found

    def _landmark_at(self, position: int) -> Landmark | None:
        for kind, pattern in self._patterns:
            if match := pattern.match(self._text, position):
                return Landmark(kind, match)
        return None

    def _read(self, landmark: Landmark) -> None:
        kind, match = landmark
        if landmark.starts_call:
            self._add(match.start(), *self._read_calls(landmark, is_announced=False))
        elif kind == "announcement":
            self._add(match.start(), "marked", self._read_announced(match))
        elif kind == "fragment":
            self._add(match.start(), "marked", self._read_fragment(match))
        elif kind == "reasoning":
            self._pass_reasoning(match)
        elif kind == "end_of_reasoning":
            # The opening tag was in the prompt. Harmony has none, and makes its calls before its final channel.
            self._found.forget_reasoning(match.end(), keeps_marked="final" in match[0])
        elif kind == "result":
            self._pass_result(match)
        elif kind == "observation" and self._found.passages:
            self._found.results.append(match.start())
        elif kind == "fence":
            self._found.pass_fence(match)

    def _add(self, start: int, form: Form, calls: list[Call]) -> None:
        if calls:
            is_closed = self._cursor.take(_CLOSERS) is not None
            self._found.add(start, self._cursor.pos, form, calls, is_closed=is_closed)

    def _read_calls(self, landmark: Landmark, *, is_announced: bool) -> tuple[Form, list[Call]]:
        self._attempts += 1
        if self._attempts > MAX_CANDIDATES:
            raise LimitError(f"It has more than {MAX_CANDIDATES:,} separate calls or opening brackets")
        kind, match = landmark
        if isinstance(kind, Dialect):
            return "marked" if kind.is_marked else "data", self._read_dialect(kind, match)
        self._cursor.pos = match.start()
        if kind == "json":
            return "data", self._read_json(is_announced)
        return "data" if match[0][0] in "[{" else "code", self._read_python(match, is_announced)

    def _read_dialect(self, dialect: Dialect, head: re.Match[str]) -> list[Call]:
        named = Call(head["name"], id=head.groupdict().get("id"), dialect=dialect.name)
        call = self._cursor.take_arguments(named, dialect.read_arguments)
        if call.fault:
            if self._cursor.pos == head.end() and _is_a_word(head):
                return []
            self._pass_broken_call(head.end())
        return [call]

    def _read_announced(self, marker: re.Match[str]) -> list[Call]:
        cursor = self._cursor
        while True:
            cursor.take(_BEFORE_CALL)
            landmark = self._landmark_at(cursor.pos)
            if landmark is None or landmark.kind != "announcement":
                break
            cursor.pos = landmark.match.end()
        is_fenced = _FENCE.search(self._text, marker.start(), cursor.pos) is not None
        if landmark and landmark.starts_call:
            if is_fenced:
                self._found.block_start = marker.start()
            cursor.pos = landmark.match.end()
            return self._read_calls(landmark, is_announced=True)[1]
        if _is_a_word(marker):
            cursor.pos = marker.end()
            return []
        fault = self._fault_of_head(cursor.pos)
        if is_fenced:
            cursor.skip_past(_FENCE)
        else:
            self._pass_broken_call(cursor.pos)
        return [Call(fault=fault)]

    def _read_fragment(self, fragment: re.Match[str]) -> list[Call]:
        is_xml_sample = self._found.block_start is not None and fragment[0].startswith("<")
        if (is_xml_sample or _follows_a_word(fragment)) and not self._cursor.ends_soon_after(fragment.start()):
            return []
        if fragment["beside"]:
            return [misshapen_call()]
        fault = self._fault_of_head(fragment.start())
        if fragment[0].startswith("</") and self._found.passages:
            # The latest call may have been taken to end inside one of its values.
            calls = self._found.passages[-1].calls
            calls[-1] = replace(calls[-1], fault=fault)
        self._pass_broken_call(fragment.end())
        return [Call(fault=fault)]

    def _read_json(self, is_announced: bool) -> list[Call]:
        cursor, start = self._cursor, self._cursor.pos
        candidate = cursor.take_json()
        if candidate and isinstance(candidate.value, dict) and is_result(candidate.value):
            return []
        calls = (
            list(calls_in_json(candidate.value, candidate.repairs, self._offered, is_announced)) if candidate else []
        )
        if not calls and candidate and isinstance(candidate.value, dict) and self._follows_a_name(start):
            calls = [] if is_definition(candidate.value) else [misshapen_call()]
        if not (fault := fault_of(candidate, cursor) if candidate else unreadable("This is not valid JSON")):
            return calls
        if is_announced and candidate is None:
            self._pass_broken_call(start)
        is_next_call = cursor.pos == len(self._text) and self._found.follows_calls(start)
        swallows_call = _ANNOUNCEMENT.search(self._text, start, cursor.pos)
        if not calls and (is_announced or is_next_call or swallows_call or starts_as_call(self._text, start)):
            calls = [Call()]
        return [replace(call, fault=fault) for call in calls]

    def _follows_a_name(self, start: int) -> bool:
        before = _NAME_BEFORE.search(self._text, max(start - _NAME_REACH, 0), start)
        name = (before[1] or before[2]) if before else ""
        # Any word may precede JSON, so with no tools to go by it takes an underscore to make one a name.
        return may_name_a_tool(name, self._offered) and (self._offered is not None or "_" in name)

    def _read_python(self, opening: re.Match[str], is_announced: bool) -> list[Call]:
        start = opening.start()
        may_be_prose = bool(opening["spaced"]) and not is_announced and not self._is_spaced_call(start)
        if may_be_prose and not (self._offered is None and opening[0][0].islower() and self._found.stands_apart(start)):
            self._cursor.take(_FIRST_WORD)
            return []
        calls = read_python_calls(self._cursor)
        if not (is_announced or self._could_be_meant(calls[0], opening)):
            self._cursor.pos = max(self._cursor.pos, opening.end())
            return []
        if calls[-1].fault and not pass_broken_calls(self._cursor, start):
            calls[-1] = calls[-1].cut_off()
        if may_be_prose:
            return [Call(calls[0].name).refused("ambiguous", "It is unclear whether this is a call; write name(...)")]
        return calls if is_announced else list(map(self._refuse_library_call, calls))

    def _is_spaced_call(self, start: int) -> bool:
        """Tell Python's free spacing from that of ``Sure. f(a=1)`` or ``yes (n=30)``."""
        name = name_at(self._text, start)
        if _FULL_STOP.search(name):
            return False
        if "_" in name or is_offered(name, self._offered):
            return True
        is_in_code = self._found.follows_calls(start) or self._found.block_start is not None
        return name[:1].isascii() and name[:1].islower() and ("." in name or is_in_code)

    def _could_be_meant(self, call: Call, opening: re.Match[str]) -> bool:
        """Tell Python from prose with a parenthesis in it, such as ``f(x)`` or ``file(s)``."""
        start = opening.start()
        if is_offered(call.name, self._offered):
            return True
        if call.name == "print" and call.fault:
            return False
        is_whole_list = opening[0].startswith("[") and not call.fault
        is_tuple = opening[0].startswith("(") and bool(call.name or call.is_cut_off)
        return is_whole_list or is_tuple or self._found.stands_apart(start) or looks_like_call(self._text, start)

    def _refuse_library_call(self, call: Call) -> Call:
        if names_a_module(call.name) and is_offered(call.name, self._offered):
            return call.refused("ambiguous", f"{call.name} may be a library's function; call a tool by its own name")
        return call

    def _fault_of_head(self, start: int) -> ParseError:
        """Return the error for a call of which not even the name can be read."""
        if _START_OF_HEAD.match(self._text, start) and not _CALL_END.search(self._text, start):
            return cut_off()
        return unreadable(f"This is not a tool call in any known form: {excerpt(self._text[start : start + 40])}")

    def _pass_broken_call(self, start: int) -> None:
        """What looks like another call may lie in one of its arguments. If one does, its end is unknown too."""
        self._cursor.skip_past(_CALL_END)
        if _NESTED_CALL.search(self._text, start, self._cursor.pos):
            self._cursor.pos = len(self._text)

    def _pass_reasoning(self, opener: re.Match[str]) -> None:
        closer = self._cursor.skip_past(_FENCE if opener[0].startswith("`") else _END_OF_REASONING)
        if closer is None and (inside := _ANNOUNCEMENT.search(self._text, opener.end())):
            self._found.pass_reasoning(opener.start(), inside.start())
            fault = unreadable("The call is inside your reasoning, which never ends; make it after that")
            self._add(inside.start(), "marked", [Call(fault=fault)])
        else:
            self._found.pass_reasoning(opener.start(), self._cursor.pos)

    def _pass_result(self, marker: re.Match[str]) -> None:
        if not _is_a_word(marker):
            self._found.results.append(marker.start())
            if marker["tag"] or marker[0].startswith("["):
                self._cursor.skip_past(_END_OF_RESULT)

    def _promises_another_call(self) -> bool:
        passages = self._found.passages
        if not passages or passages[-1].calls[-1].fault or self._found.has_result_since(passages[-1].end):
            return False
        return _UNFINISHED.search(self._text, max(passages[-1].end, len(self._text) - _UNFINISHED_LENGTH)) is not None


def _is_a_word(marker: re.Match[str]) -> bool:
    """Say whether a marker is a word of a sentence, as in "wrap it in <tool_call> tags"."""
    return _follows_a_word(marker) and _AFTER_WORD.match(marker.string, marker.end()) is not None


def _follows_a_word(marker: re.Match[str]) -> bool:
    return _BEFORE_WORD.search(marker.string, max(marker.start() - 2, 0), marker.start()) is not None
