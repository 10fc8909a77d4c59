"""A position in a whole reply, which the readers of calls share."""

import re

from atomic_schemas.display import excerpt
from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.call import cut_off, unreadable
from atomic_schemas.reading.syntax.scanner import Scanner
from atomic_schemas.reading.syntax.source import Source
from atomic_schemas.reading.syntax.values import Candidate
from atomic_schemas.repairs import Repair

# Nothing, or the first part of a fence, a tag, a key in tags, or a word.
_UNFINISHED = re.compile(
    r"""\s*+(?: `{1,3}\w*+\s*+
              | (?:<arg_key>[^<>]{0,200}+(?:</arg_key>\s*+)?)?(?:<[^<>\n]{0,200}+)?
              | [\["']?[\w.\\*+-]{0,200}+["']?\s*+
            )\Z""",
    re.VERBOSE,
)


class Cursor:
    """Moves only forwards, which keeps the reading linear.

    Attributes:
        repairs: Those of the arguments that are being read.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.pos = 0
        self.repairs: list[Repair] = []
        self._scanner = Scanner(Source(text, ended=True))

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.pos)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.pos):
            self.pos = match.end()
        return match

    def skip_past(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move beyond the next match, or else to the end of the reply."""
        match = pattern.search(self.text, self.pos)
        self.pos = match.end() if match else len(self.text)
        return match

    def take_json(self) -> Candidate | None:
        """Read the object or list whose bracket is here. For prose in brackets, pass over the bracket alone."""
        candidate = self._scanner.read_at(self.pos)
        self.pos = max(candidate.end if candidate else 0, self.pos + 1)
        return candidate

    def take_repairs(self) -> tuple[Repair, ...]:
        repairs, self.repairs = self.repairs, []
        return tuple(repairs)

    def ends_soon_after(self, position: int) -> bool:
        """Say whether the reply stops inside the tag or the word that starts at ``position``."""
        return _UNFINISHED.match(self.text, position) is not None

    def expected(self, what: str) -> ParseError:
        """Return the error for a call that does not go on as it must."""
        if self.ends_soon_after(self.pos):
            return cut_off()
        return unreadable(f"Expected {what}, but found {excerpt(self.text[self.pos : self.pos + 30].strip())}")
