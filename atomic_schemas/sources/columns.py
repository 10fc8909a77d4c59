"""Text that is laid out with spaces, read down its columns, so that a cell which wraps is in one piece."""

import re
from dataclasses import dataclass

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


def read_down(text: str) -> tuple[str, list[int]]:
    """Return one column after another, a cell to a line, and the offset in ``text`` of each of its characters."""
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
    pieces, offsets = [], []
    for column in (each for each in columns if len(each) > 1):
        pieces += [*(f"{text[each.start : each.stop]}\n" for each in column), _END_OF_COLUMN]
        offsets += [offset for each in column for offset in (*each, each.stop)]
        offsets += offsets[-1:] * len(_END_OF_COLUMN)
    return "".join(pieces), offsets
