"""A whole reply, read: its candidates, and the text around them."""

import re
from dataclasses import dataclass

from atomic_schemas.syntax.clean import read_clean
from atomic_schemas.syntax.scanner import Scanner
from atomic_schemas.syntax.source import Source
from atomic_schemas.syntax.tokens import CONTROL_TOKEN
from atomic_schemas.syntax.values import Candidate

JSON_SPACE = " \t\r\n"

_CONTROL_TOKEN = re.compile(rf"<\|start\|>assistant|{CONTROL_TOKEN}|\A\ufeff")


@dataclass(frozen=True, slots=True)
class Document:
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
        return _CONTROL_TOKEN.sub("", visible).strip()


def read_document(text: str) -> Document:
    """Find the candidates in ``text``. Raises ``LimitError`` beyond a limit."""
    start = len(text) - len(text.lstrip(JSON_SPACE))
    if text.startswith('"', start) and (clean := read_clean(text, start)) and not text[clean[1] :].strip(JSON_SPACE):
        return Document(text, [Candidate(clean[0], start, clean[1])], [])
    scanner = Scanner(Source(text, ended=True))
    for _ in scanner.scan():
        raise AssertionError("a reader waited for more of a text that has ended")
    return Document(text, scanner.candidates, scanner.reasoning, scanner.ends_in_reasoning)
