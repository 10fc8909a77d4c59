"""Whether the differences between two runs on the same records are beyond chance: a paired permutation test."""

from collections import Counter
from math import ceil, erfc, sqrt

# With this many changed records or fewer, every outcome is counted. With more, the normal curve is close enough.
_COUNTED_EXACTLY = 60


class PairedTest:
    """If two runs are equally good, each record's gain might as well have been a loss of the same size.

    Records, and not fields, are the unit, since the fields of one reply fail together.
    """

    def __init__(self) -> None:
        self._sizes: Counter[int] = Counter()
        self.total_gain = 0

    def add(self, gain: float) -> None:
        """Count a record's gain, from -1 to 1. Its size is rounded up to whole points, which bounds the memory."""
        if size := ceil(round(abs(gain) * 100, 9)):
            self._sizes[size] += 1
            self.total_gain += size if gain > 0 else -size

    def p_value(self) -> float:
        """Return how often equal runs would differ by this much or more, in either direction."""
        if self._sizes.total() > _COUNTED_EXACTLY:
            spread = sqrt(sum(count * size**2 for size, count in self._sizes.items()))
            # Totals come in steps of twice the smallest size at least, and the curve is cut halfway to the next.
            return erfc(max(abs(self.total_gain) - min(self._sizes), 0) / spread / sqrt(2))
        ways = Counter({0: 1})
        for size in self._sizes.elements():
            ways = _shifted(ways, size) + _shifted(ways, -size)
        return sum(count for total, count in ways.items() if abs(total) >= abs(self.total_gain)) / ways.total()


def _shifted(ways: Counter[int], step: int) -> Counter[int]:
    return Counter({total + step: count for total, count in ways.items()})
