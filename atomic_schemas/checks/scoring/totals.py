"""The totals of a run, of two runs side by side, and their reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, erfc, sqrt
from typing import Any, Literal, NamedTuple

from atomic_schemas.display import Path, excerpt, first_few, printable, share_text
from atomic_schemas.errors import ParseError

type RecordId = str | int
type MarkKind = Literal["right", "wrong", "missing", "extra"]

_KINDS: tuple[MarkKind, ...] = ("right", "wrong", "missing", "extra")
_SIGNIFICANCE = 0.05
# With this many changed records or fewer, every outcome is counted. With more, the normal curve is close enough.
_COUNTED_EXACTLY = 60
_VERDICTS = {"better": "Better, beyond chance", "worse": "Worse, beyond chance", "same": "No change beyond chance"}


class Mark(NamedTuple):
    """What became of one value. A list position in ``path`` is the expected item's, or else the extra one's."""

    kind: MarkKind
    field: str
    path: Path
    expected: Any
    got: Any


class Graded(NamedTuple):
    """What became of one record's reply: the number of marks of each field and kind, and those that are errors."""

    id: RecordId
    counts: Counter[tuple[str, MarkKind]]
    errors: list[Mark]
    refusal: ParseError | None

    @property
    def accuracy(self) -> float:
        return 1 - len(self.errors) / self.counts.total() if self.errors else 1.0


@dataclass(frozen=True, slots=True)
class FieldScore:
    """The counts of one field's values over all records.

    Attributes:
        right: The reply has the expected value.
        wrong: It has another, or one that the schema refuses.
        missing: It has none.
        extra: It has one where none is expected.
        example: The field's first error, for people; None if there was none.
    """

    right: int = 0
    wrong: int = 0
    missing: int = 0
    extra: int = 0
    example: str | None = None

    @property
    def errors(self) -> int:
        """The values that are not right."""
        return self.wrong + self.missing + self.extra

    @property
    def accuracy(self) -> float:
        """The share of the values that are right."""
        return self.right / (self.right + self.errors) if self.errors else 1.0


@dataclass(frozen=True)
class Score:
    """How a run's replies compare with the expected values. ``str`` gives a report.

    Attributes:
        records: The number of records.
        exact: Those whose reply has no error.
        refused: Those whose reply was refused.
        fields: The counts by each field's path, such as ``items[].name``, the worst first.
        against: The comparison with an earlier run, if one was given.
    """

    records: int
    exact: int
    refused: int
    fields: dict[str, FieldScore]
    against: "ScoreComparison | None" = None

    @property
    def accuracy(self) -> float:
        """The share of all values that are right."""
        right = sum(field.right for field in self.fields.values())
        total = right + sum(field.errors for field in self.fields.values())
        return right / total if total else float(self.records > 0)

    def __str__(self) -> str:
        if not self.records:
            return "No records."
        headline = (
            f"{self.records:,} record{'' if self.records == 1 else 's'}: {self.exact:,} exact "
            f"({share_text(self.exact / self.records)}), {self.refused:,} refused; "
            + (f"{share_text(self.accuracy)} of the values are right" if self.fields else "no values to compare")
        )
        rows = [
            (name, share_text(field.accuracy), *(f"{getattr(field, kind):,}" for kind in _KINDS), field.example or "")
            for name, field in self.fields.items()
        ]
        lines = [headline, *_table(("accuracy", *_KINDS, "example"), rows)]
        return "\n".join([*lines, "", *self.against._lines(self)] if self.against else lines)


@dataclass(frozen=True)
class ScoreComparison:
    """What changed since an earlier run on the same records.

    Attributes:
        before: The earlier run's score.
        changes: Each field's gain in accuracy, from -1 to 1, the greatest loss first.
        mended: The ids of the records that have become exact.
        broken: Those that no longer are.
        p_value: How often two equally good runs would differ by as much.
        verdict: ``"better"`` or ``"worse"`` if ``p_value`` is below 0.05, and otherwise ``"same"``.
    """

    before: Score
    changes: dict[str, float]
    mended: tuple[RecordId, ...]
    broken: tuple[RecordId, ...]
    p_value: float
    verdict: Literal["better", "worse", "same"]

    def _lines(self, after: Score) -> list[str]:
        rows = [
            (name, *(share_text(_accuracy(run, name)) for run in (self.before, after)), f"{change * 100:+.1f}", "")
            for name, change in self.changes.items()
        ]
        return [
            f"Against the earlier run: {self.before.exact:,} exact became {after.exact:,}, "
            f"and {share_text(self.before.accuracy)} right became {share_text(after.accuracy)}",
            *_table(("before", "after", "change", ""), rows),
            f"Mended: {list_ids(self.mended)}",
            f"Broken: {list_ids(self.broken)}",
            f"{_VERDICTS[self.verdict]} (p = {self.p_value:.2g}).",
        ]


class Tally:
    """The running totals of a run, and of any earlier one on the same records. It keeps no record's marks."""

    def __init__(self, *, is_paired: bool = False) -> None:
        self._records = self._exact = self._refused = 0
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[str, str] = {}
        self._before = Tally() if is_paired else None
        self._gains: Counter[int] = Counter()
        self._mended: list[RecordId] = []
        self._broken: list[RecordId] = []

    def add(self, record: Graded, before: Graded | None = None) -> None:
        self._records += 1
        self._exact += not record.errors
        self._refused += record.refusal is not None
        for (field, kind), count in record.counts.items():
            self._counts[field][kind] += count
        for mark in record.errors:
            if mark.field not in self._examples:
                self._examples[mark.field] = _example(record, mark)
        if before is None or self._before is None:
            return
        self._before.add(before)
        # A gain is rounded to whole points, away from zero, which bounds the memory.
        if points := ceil(round(abs(record.accuracy - before.accuracy) * 100, 9)):
            self._gains[points if record.accuracy > before.accuracy else -points] += 1
        if bool(record.errors) != bool(before.errors):
            (self._broken if record.errors else self._mended).append(record.id)

    def score(self) -> Score:
        fields = {name: FieldScore(**counts, example=self._examples.get(name)) for name, counts in self._counts.items()}
        worst_first = sorted(fields.items(), key=lambda entry: (entry[1].accuracy, -entry[1].errors))
        after = Score(self._records, self._exact, self._refused, dict(worst_first))
        if self._before is None:
            return after
        before, p_value = self._before.score(), _p_value(self._gains)
        changes = {name: _accuracy(after, name) - _accuracy(before, name) for name in after.fields | before.fields}
        comparison = ScoreComparison(
            before,
            dict(sorted(changes.items(), key=lambda entry: entry[1])),
            tuple(self._mended),
            tuple(self._broken),
            p_value,
            "same" if p_value >= _SIGNIFICANCE else "better" if sum(self._gains.elements()) > 0 else "worse",
        )
        return replace(after, against=comparison)


def _p_value(gains: Counter[int]) -> float:
    """Return how often equal runs would differ by as much, in which each gain might as well have been a loss.

    Records, and not fields, are the unit of this permutation test, since the fields of one reply fail together.
    """
    observed = abs(sum(gains.elements()))
    if gains.total() > _COUNTED_EXACTLY:
        spread = sqrt(sum(gain**2 for gain in gains.elements()))
        # Totals come in steps of twice the smallest size at least, and the curve is cut halfway to the next.
        return erfc(max(observed - min(map(abs, gains)), 0) / spread / sqrt(2))
    ways = Counter({0: 1})
    for gain in gains.elements():
        won, lost = (Counter({total + step: count for total, count in ways.items()}) for step in (gain, -gain))
        ways = won + lost
    return sum(count for total, count in ways.items() if abs(total) >= observed) / ways.total()


def _accuracy(run: Score, field: str) -> float:
    # A run has no counts for a field that it rightly never filled in.
    return run.fields.get(field, FieldScore()).accuracy


def _example(record: Graded, mark: Mark) -> str:
    got = f"a refusal ({record.refusal.code})" if record.refusal and mark.got is None else _shown(mark.got)
    expected = "a valid answer" if mark.expected is mark.got is None else _shown(mark.expected)
    return f"record {show_id(record.id)}: expected {expected}, got {got}"


def _shown(value: Any) -> str:
    if value is None:
        return "nothing"
    return excerpt(value) if isinstance(value, str) else excerpt(str(getattr(value, "value", value)))[1:-1]


def show_id(record_id: RecordId) -> str:
    return excerpt(record_id) if isinstance(record_id, str) else str(record_id)


def list_ids(ids: Sequence[RecordId]) -> str:
    """Return the number of ids, and the first few."""
    return f"{len(ids):,} ({first_few(list(map(show_id, ids)))})" if ids else "none"


def _table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> list[str]:
    """Return a table whose first column names the field, whose last is free text, and whose others are numbers."""
    cells = [("field", *headings), *((name or "(the value)", *rest) for name, *rest in rows)]
    name_width, *widths, _ = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = (
        "  ".join([name.ljust(name_width), *map(str.rjust, numbers, widths), text]) for name, *numbers, text in cells
    )
    return [printable(line.rstrip()) for line in lines] if rows else []
