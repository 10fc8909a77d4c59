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
        edges = [0, *(edge for span in self.reasoning for edge in span), len(self.text)]
        visible = "".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return _CONTROL_TOKEN.sub("", visible).strip()


def read_document(text: str) -> Document:
    """Find the candidates in ``text``. Raises ``TooDeepError`` for nesting beyond the limit."""
    start = len(text) - len(text.lstrip(JSON_SPACE))
    if text.startswith('"', start) and (clean := read_clean(text, start)) and not text[clean[1] :].strip(JSON_SPACE):
        return Document(text, [Candidate(clean[0], start, clean[1])], [])
    scanner = Scanner(Source(text, ended=True))
    for _ in scanner.scan():
        raise AssertionError("a reader waited for more of a text that has ended")
    return Document(text, scanner.candidates, scanner.reasoning, scanner.ends_in_reasoning)
