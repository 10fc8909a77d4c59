"""Text that is laid out with spaces, read down its columns, so that a cell which wraps is in one piece."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from atomic_schemas.notation.amounts import read_amount
from atomic_schemas.sources.words import Range, Words

_CELL = re.compile(r"[^\s|]+(?:[ \u00a0][^\s|]+)*")
# Other cells of the row may stand on lines of their own, between two lines of this one.
_MOST_LINES_DOWN = 3
# It is a letter, so no passage runs across it.
_END_OF_COLUMN = "ǂ\n"


@dataclass
class _Cell:
    line: int
    column: list[range]
    is_continued: bool = False


class Columns:
    """A text as one column after another, with a cell to a line."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offsets: list[int] = []
        pieces = []
        for column in (each for each in _columns_of(text) if len(each) > 1):
            pieces += [*(f"{text[each.start : each.stop]}\n" for each in column), _END_OF_COLUMN]
            self._offsets += [offset for each in column for offset in (*each, each.stop)]
            self._offsets += self._offsets[-1:] * len(_END_OF_COLUMN)
        self._words = Words("".join(pieces))

    def find(self, words: str) -> Iterator[Range]:
        """Yield each passage that says ``words`` down a column. Two lines with a figure on one side are two rows."""
        for start, end in self._words.find(words):
            in_each_line = [start, *(at + 1 for at in range(start, end) if self._words.text[at] == "\n")]
            sides = [side for at in in_each_line for side in self._sides_with_a_figure(self._offsets[at])]
            if len(sides) == len(set(sides)):
                yield self._offsets[start], self._offsets[end - 1] + 1

    def _sides_with_a_figure(self, offset: int) -> list[int]:
        """Return 0 if another cell opens this line with a figure, and -1 if one ends it so, unless there is a label."""
        text = self._text
        line_end = text.find("\n", offset)
        cells = _CELL.finditer(text, text.rfind("\n", 0, offset) + 1, line_end if line_end >= 0 else len(text))
        others = [cell[0] if offset not in range(*cell.span()) else "" for cell in cells]
        if any(cell.endswith(":") for cell in others):
            return []
        return [side for side in (0, -1) if read_amount(others[side])]


def _columns_of(text: str) -> list[list[range]]:
    columns: list[list[range]] = []
    lowest: dict[int, _Cell] = {}
    for number, line in enumerate(re.finditer(r"(?m)^.*", text)):
        for cell in _CELL.finditer(text, *line.span()):
            width = range(cell.start() - line.start(), cell.end() - line.start())
            above = max((lowest[x] for x in width if x in lowest), key=lambda each: each.line, default=None)
            if above and not above.is_continued and number - above.line <= _MOST_LINES_DOWN:
                above.is_continued, column = True, above.column
            else:
                column = []
                columns.append(column)
            column.append(range(*cell.span()))
            lowest.update(dict.fromkeys(width, _Cell(number, column)))
    return columns
