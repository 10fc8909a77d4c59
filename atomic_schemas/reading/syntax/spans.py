"""The stretches of a string that are of one kind, such as its paths or its mathematics."""

import re
from bisect import bisect_right


class Spans:
    """Where a pattern matches in a text."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._edges = [edge for match in pattern.finditer(text) for edge in match.span()]

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1

    def around(self, position: int) -> tuple[int, int] | None:
        """Return the start and end of the span that holds ``position``."""
        after = bisect_right(self._edges, position)
        return (self._edges[after - 1], self._edges[after]) if after % 2 else None
