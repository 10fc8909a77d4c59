"""Finds the objects and lists in a reply, passing over its prose and its reasoning."""

import re
from dataclasses import dataclass

from atomic_schemas.reading.syntax.brackets import WRONG_CLOSER, BracketReader
from atomic_schemas.reading.syntax.escapes import may_be_misread, unescape
from atomic_schemas.reading.syntax.limits import MAX_CANDIDATES, LimitError
from atomic_schemas.reading.syntax.plain_prose import TEX_OR_PROSE_BRACKET
from atomic_schemas.reading.syntax.shortcuts import read_clean, read_escaped
from atomic_schemas.reading.syntax.source import LOOKAHEAD, Resumable, Source, finish
from atomic_schemas.reading.syntax.tokens import (
    COLON,
    CONSTRUCTOR,
    CONTROL_TOKEN,
    END_OF_DATA,
    END_OF_REASONING,
    ONE_LINE_STRING,
    QUOTED_KEY,
    REASONING_END,
    REASONING_START,
)
from atomic_schemas.reading.syntax.tree import Tree
from atomic_schemas.reading.syntax.values import Candidate, Fault, Word
from atomic_schemas.repairs import Repair

JSON_SPACE = " \t\r\n"

_CONTROL_TOKEN = re.compile(rf"<\|start\|>assistant|{CONTROL_TOKEN}")
_ENCODED = r'"(?=(?:[{\[]|\\[nrt]|\s){1,80}+\\")'
# A prompt may end in {" to start the answer, which the model then starts again.
_FALSE_START = r'\{\s{0,9}+"\{\s{0,9}+"\w'
_OPENER = rf"(?!{TEX_OR_PROSE_BRACKET}|{_FALSE_START})(?:\{{|(?<!\x1b)\[)|(?<!\w){CONSTRUCTOR}"
_ANY_LANDMARK = (
    rf"(?<!`)(?P<reasoning>{REASONING_START})|(?<!`)(?P<reasoned>{REASONING_END})|(?P<encoded>{_ENCODED})|{_OPENER}"
)
# A search is far quicker if it first takes a character, so this takes one and then steps back to read the whole.
_FIRST_CHARACTER = r"""[{\[<"`◁.aA-Z](?:(?<![`.aA-Z])|(?=`|\.\.d|nal|ssi)|(?<=[A-Z])(?=\w{0,80}+\())"""
_LANDMARK = re.compile(rf"{_FIRST_CHARACTER}(?<=(?=(?P<whole>{_ANY_LANDMARK})).)")
_FENCE = re.compile("```")
_VALUE = r"""\s*+(?:["'“{\[\d-]|true|false|null|True|False|None)"""
_MORE_MEMBERS = re.compile(rf"\s*+,\s*+{QUOTED_KEY}\s*+{COLON}|,\s*+\w{{1,80}}+:{_VALUE}")
_ITEM = rf"(?:{QUOTED_KEY}|-?[\d.]++|true|false|null)"
# What shows that a value closed too early: the rest of a string, more members or items, or the start of a key.
_STRAY_TAIL = re.compile(
    rf"""[^"\n]{{0,250}}+(?<!\s)"\s*+(?:[}}\]]|,\s*+{QUOTED_KEY}\s*+{COLON})
      | [\s,}}\]]{{0,250}}+{QUOTED_KEY}\s*+{COLON}{_VALUE}
      | (?<=\])[\s\]]{{0,250}}+,\s*+{_ITEM}\s*+(?:,|\Z|```)
      | [\s}}\]]{{0,250}}+(?:,?\s*+{_ITEM}\s*+){{1,50}}+\]
      | ,\s*+["'][^\n]{{0,80}}+(?<![.!?])\Z""",
    re.VERBOSE,
)
_MOVED_ON = re.compile(r"""[^{\[<`\n]*+(?:[{\[<`]|\n\s*+[^"',}\]])""")
_TOKEN_OF_BROKEN_VALUE = re.compile(
    rf'(?P<end>{END_OF_DATA})|"(?:[^"\\\n]|\\.){{0,1000}}+"|(?P<open>[{{\[])|(?P<close>[}}\]])'
)
_COULD_BE_CLEAN = re.compile(r"""\{\s*+["}\\]|\[\s*+["\\\d\[\]{tfn-]|\"""")
_SURPLUS_CLOSER = re.compile(r"\s*+[}\]]")
# Each failure of the C decoder costs time in proportion to its position, so it gets only so many.
_CLEAN_FAILURES_ALLOWED = 8
_STARTS_AS_JSON = re.compile(rf"(?<!`)[\s{{\[]*+{QUOTED_KEY}\s*+:")
_TOKEN_OF_LINE = re.compile(rf"""{ONE_LINE_STRING}|(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<end>\n|"|(?<!\w)')""")
_CHARACTER_CLASS = re.compile(r"""(?<!\n)\[[^\s\[\]{]{1,12}+\](?!["'])""")
_NOT_JSON = Fault("invalid", (), "This is code or prose in brackets, and not JSON")


@dataclass(frozen=True, slots=True)
class Document:
    """A whole reply, read: its candidates, and the text around them."""

    text: str
    candidates: list[Candidate]
    reasoning: list[tuple[int, int]]
    ends_in_reasoning: bool = False

    def is_whole(self, candidate: Candidate) -> bool:
        """Say whether nothing but space surrounds ``candidate``."""
        return not (self.text[: candidate.start].strip(JSON_SPACE) or self.text[candidate.end :].strip(JSON_SPACE))

    def visible_text(self) -> str:
        """Return the reply without its reasoning and control tokens."""
        return self._visible(0, len(self.text))

    def prose(self) -> tuple[str, str]:
        """Return the visible text before the first candidate, and that after the last."""
        return self._visible(0, self.candidates[0].start), self._visible(self.candidates[-1].end, len(self.text))

    def _visible(self, start: int, end: int) -> str:
        edges = [start, *(edge for span in self.reasoning if start <= span[0] < end for edge in span), end]
        visible = "".join(self.text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
        return (_CONTROL_TOKEN.sub("", visible) if "<" in visible else visible).removeprefix("\ufeff").strip()


def read_document(text: str) -> Document:
    """Find the candidates in ``text``. Raises ``LimitError`` beyond a limit."""
    start = len(text) - len(text.lstrip(JSON_SPACE))
    if text.startswith('"', start) and (clean := read_clean(text, start)):
        string, end = clean
        if not text[end:].strip(JSON_SPACE):
            # Its escapes are all valid, so none is ambiguous.
            string, is_repaired = unescape(text[start + 1 : end - 1]) if may_be_misread(text) else (string, False)
            return Document(text, [Candidate(string, start, end, [Repair("backslash")] if is_repaired else [])], [])
    scanner = Scanner(Source(text, ended=True))
    finish(scanner.scan())
    return Document(text, scanner.candidates, scanner.reasoning, scanner.ends_in_reasoning)


class Scanner:
    """Splits a reply into candidates. Nothing inside a broken or unclosed value is a candidate of its own."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._clean_failures_left = _CLEAN_FAILURES_ALLOWED
        self.candidates: list[Candidate] = []
        self.reader: BracketReader | None = None
        """The reader of the value that is arriving."""
        self.start = 0
        """Where that value starts."""
        self.reasoning: list[tuple[int, int]] = []
        """The start and end of each stretch of reasoning."""
        self.ends_in_reasoning = False

    def scan(self) -> Resumable[None]:
        source = self._source
        openings = 0
        while landmark := (yield from source.find(_LANDMARK)):
            if not source.ended and landmark["whole"] == "[" and _may_become_a_tag(source):
                yield
                continue
            start = source.offset
            source.pos = landmark.end("whole")
            if landmark["reasoning"]:
                yield from self._pass_reasoning(start, _FENCE if landmark[0] == "`" else END_OF_REASONING)
            elif landmark["reasoned"]:
                self._end_unmarked_reasoning()
            elif (openings := openings + 1) > MAX_CANDIDATES:
                raise LimitError(f"It has more than {MAX_CANDIDATES:,} separate objects, lists or opening brackets")
            elif candidate := self._read_clean(start, landmark.start()):
                self.candidates.append(candidate)
            elif not landmark["encoded"]:
                candidate = yield from self._read_tolerantly(start, landmark["whole"])
                self.candidates += [candidate] if candidate else []

    def read_at(self, pos: int) -> Candidate | None:
        """Read the one value whose bracket is at ``pos``, in a text that has ended. None is for prose in brackets."""
        self._source.pos = pos + 1
        return self._read_clean(pos, pos) or finish(self._read_tolerantly(pos, self._source.text[pos]))

    def _pass_reasoning(self, start: int, ending: re.Pattern[str]) -> Resumable[None]:
        if match := (yield from self._source.find(ending)):
            self._source.pos = match.end()
        self.ends_in_reasoning = match is None
        self.reasoning.append((start, self._source.offset))

    def _end_unmarked_reasoning(self) -> None:
        """The opening tag was in the prompt, so all that came before was reasoning."""
        self.candidates.clear()
        self.reasoning = [(0, self._source.offset)]

    def _read_clean(self, start: int, pos: int) -> Candidate | None:
        source = self._source
        if not (source.ended and self._clean_failures_left and _COULD_BE_CLEAN.match(source.text, pos)):
            return None
        clean, repairs = read_clean(source.text, pos), []
        if clean is None and (clean := read_escaped(source.text, pos)):
            repairs.append(Repair("nested_json"))
        if clean is None or _MORE_MEMBERS.match(source.text, clean[1]) or _STRAY_TAIL.match(source.text, clean[1]):
            self._clean_failures_left -= 1
            return None
        value, source.pos = clean
        return Candidate(value, start, source.offset, repairs)

    def _read_tolerantly(self, start: int, opener: str) -> Resumable[Candidate | None]:
        source = self._source
        self.start = start
        self.reader = reader = BracketReader(source, opener)
        tree = reader.tree
        yield from reader.read()
        while not reader.mistake and (yield from self._closed_too_early(tree)):
            tree.repair("extra_closer", ())
            tree.stack.append(tree.root)
            yield from reader.read()
        if not reader.is_stuck:
            yield from self._check_ending(reader)
        elif self._holds_data(reader):
            yield from self._pass_broken_value(len(tree.stack))
        elif not any(isinstance(item, int) for item in tree.root.items):
            self.reader = None
            return None
        self.reader = None
        unclosed = [] if reader.is_stuck or reader.mistake else [frame.items for frame in tree.stack]
        value, end = tree.root.items, source.offset
        candidate = Candidate(value, start, end, tree.repairs(), tree.fault, unclosed, reader.lacks_only_braces)
        return _confine_to_its_line(source, candidate) if source.ended else candidate

    def _check_ending(self, reader: BracketReader) -> Resumable[None]:
        source, tree = self._source, reader.tree
        if reader.mistake and (tree.stack or _SURPLUS_CLOSER.match(source.text, source.pos)):
            tree.fail("invalid", (), WRONG_CLOSER)
        elif (yield from source.peek(_STRAY_TAIL, settled_by=_MOVED_ON)):
            tree.fail("ambiguous", (), "More data follows the closing bracket; a bracket or a quote is misplaced")

    def _closed_too_early(self, tree: Tree) -> Resumable[bool]:
        """Say whether more members follow an object that has just closed."""
        is_closed_object = not tree.stack and isinstance(tree.root.items, dict)
        return is_closed_object and (yield from self._source.peek(_MORE_MEMBERS, settled_by=_MOVED_ON)) is not None

    def _holds_data(self, reader: BracketReader) -> bool:
        """Tell a broken value from prose with a bracket in it, such as ``{title}`` or ``[see below``."""
        items = reader.tree.root.items
        if isinstance(items, list):
            return any(isinstance(item, dict | list) or type(item) is str for item in items) and bool(items[0])
        at_quote = self._source.text.startswith(('"', "'", "“"), self._source.pos)
        return at_quote or reader.key is not None or bool(items)

    def _pass_broken_value(self, depth: int) -> Resumable[None]:
        source = self._source
        while depth and (token := (yield from source.find(_TOKEN_OF_BROKEN_VALUE))) and not token["end"]:
            source.pos = token.end()
            depth += bool(token["open"]) - bool(token["close"])


def _may_become_a_tag(source: Source) -> bool:
    rest = source.text[source.pos : source.pos + 8]
    return "[THINK]".startswith(rest) or "[/THINK]".startswith(rest)


def _confine_to_its_line(source: Source, candidate: Candidate) -> Candidate:
    """Give up code such as ``['-'.join(parts)]`` as words, where reading ran past the plain end of its brackets."""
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
