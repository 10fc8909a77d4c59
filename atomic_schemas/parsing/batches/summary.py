"""What a batch says about a prompt: how many replies were usable, and what most often went wrong."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import Any

from atomic_schemas.display import Path, format_path, printable, share_text, shortened
from atomic_schemas.parsing.batches.records import BatchResult
from atomic_schemas.shapes import Items, Map, Record, Shape, members_of, shape_of

_ENTRIES_SHOWN = 10
# What differs between two messages about the same fault: the text and the numbers that they quote.
_PARTICULAR = re.compile(r'("(?:[^"\\]|\\.)*+"|\b0x[0-9a-f]+|\d+(?:[.,]\d+)*)')
_LONGEST_MESSAGE = 200
_MOST_ENTRIES = 2000

type _Key = tuple[str, ...]
"""A field, and the words around a message's particulars."""


class BatchSummary:
    """Running totals of a batch's results. Summaries of its parts can be added with ``+``, and ``str`` is a report.

    >>> from atomic_schemas import parse_many
    >>> BatchSummary(list[int], parse_many(["[1]", "[1, '2']", "[0.5]"], list[int])).repaired
    1

    Attributes:
        clean: The records that needed no repair.
        repaired: Those that gave a value after repairs.
        refused: Those that gave none.
    """

    def __init__(self, target: Any, results: Iterable[BatchResult[Any]] = ()) -> None:
        self._target = target
        self._faults = _Tally()
        self._repairs = _Tally()
        self.clean = self.repaired = self.refused = 0
        for result in results:
            self.add(result)

    @property
    def total(self) -> int:
        """The number of records."""
        return self.clean + self.repaired + self.refused

    @property
    def faults(self) -> list[tuple[str, str, int]]:
        """The field, message and number of records for each cause of refusal, the most frequent first."""
        return self._faults.most_frequent()

    @property
    def repairs(self) -> list[tuple[str, str, int]]:
        """The field, kind and number of records for each repair, the most frequent first."""
        return self._repairs.most_frequent()

    def add(self, result: BatchResult[Any]) -> None:
        """Count one more result."""
        if result.error is not None:
            self.refused += 1
            faults = [(self._field(problem.path), problem.message) for problem in result.error.problems]
            self._faults.add_record(faults or [("", result.error.code)])
        elif result.repairs:
            self.repaired += 1
            self._repairs.add_record((self._field(repair.path), repair.kind) for repair in result.repairs)
        else:
            self.clean += 1

    def __add__(self, other: "BatchSummary") -> "BatchSummary":
        if not isinstance(other, BatchSummary):
            return NotImplemented
        both = BatchSummary(self._target)
        for part in (self, other):
            both.clean += part.clean
            both.repaired += part.repaired
            both.refused += part.refused
            both._faults.absorb(part._faults)
            both._repairs.absorb(part._repairs)
        return both

    def __str__(self) -> str:
        if not self.total:
            return "No records."
        counts = {"clean": self.clean, "repaired": self.repaired, "refused": self.refused}
        shares = ", ".join(f"{count:,} {name} ({self._share(count)})" for name, count in counts.items())
        headline = f"{self.total:,} record{'' if self.total == 1 else 's'}: {shares}"
        return "\n".join([headline, *self._table("faults", self.faults), *self._table("repairs", self.repairs)])

    def _table(self, subject: str, entries: list[tuple[str, str, int]]) -> list[str]:
        if not entries:
            return []
        width = len(f"{self.total:,}")
        rows = [
            printable(f"  {count:>{width},} {self._share(count):>6}  {f'{field}: ' if field else ''}{message}")
            for field, message, count in entries[:_ENTRIES_SHOWN]
        ]
        return [f"Most frequent {subject}:", *rows]

    def _share(self, count: int) -> str:
        return share_text(count / self.total)

    def _field(self, path: Path) -> str:
        return reduce(CountedField.at, path, CountedField(shape_of(self._target))).name if path else ""


class CountedField:
    """A field of a type. List positions and a mapping's keys are data, so all of them lead to one place, ``[]``.

    Attributes:
        name: The way from the root; empty for the root itself.
        key: The key that is shown to models, if a record has this field.
        is_positional: Whether a tuple stands here whose items each have a meaning of their own.
    """

    def __init__(self, *shapes: Shape, name: str = "", key: str | None = None) -> None:
        self.name = name
        self.key = key
        self.members = [member for shape in shapes for member in members_of(shape)]
        self.is_positional = any(isinstance(member, Items) and member.prefix for member in self.members)
        self._is_mapping = any(isinstance(member, Map) for member in self.members)
        self._fields = [field for member in self.members if isinstance(member, Record) for field in member.fields]
        self._keys = {key for field in self._fields for key in (*field.keys, field.name)}
        self._known: dict[object, CountedField] = {}

    def at(self, step: object) -> "CountedField":
        """Return the place under a key, a field's name or a position."""
        if step not in self._keys:
            is_stray = isinstance(step, str) and not self._is_mapping
            return CountedField(name=self._name_under(str(step))) if is_stray else self._contents
        if step not in self._known:
            fields = [field for field in self._fields if step in (*field.keys, field.name)]
            key = fields[0].key
            self._known[step] = CountedField(*(field.shape for field in fields), name=self._name_under(key), key=key)
        return self._known[step]

    @cached_property
    def _contents(self) -> "CountedField":
        items = [part for member in self.members if isinstance(member, Items) for part in member.parts]
        values = [member.values for member in self.members if isinstance(member, Map)]
        return CountedField(*items, *values, name=f"{self.name}[]")

    def _name_under(self, key: str) -> str:
        written = format_path((key,))
        return f"{self.name}.{written}" if self.name and not written.startswith("[") else self.name + written


class _Tally:
    """How many records had each message at each field. Messages that differ only in particulars count as one."""

    def __init__(self) -> None:
        self._counts: Counter[_Key] = Counter()
        self._wordings: dict[_Key, list[str]] = {}

    def add_record(self, findings: Iterable[tuple[str, str]]) -> None:
        """Count each field and message once, however often the record has it."""
        # Splitting gives words and particulars by turns.
        split = ((field, _PARTICULAR.split(shortened(message, _LONGEST_MESSAGE))) for field, message in findings)
        for key in dict.fromkeys(self._enter(field, parts) for field, parts in split):
            self._counts[key] += 1
        self._forget_rarest()

    def absorb(self, other: "_Tally") -> None:
        for key, count in other._counts.items():
            self._counts[self._enter(key[0], other._wordings[key])] += count
        self._forget_rarest()

    def most_frequent(self) -> list[tuple[str, str, int]]:
        entries = [(key[0], "".join(self._wordings[key]), count) for key, count in self._counts.items()]
        return sorted(entries, key=lambda entry: (-entry[2], entry))

    def _enter(self, field: str, parts: list[str]) -> _Key:
        """Return the key of a message, and blot out of its wording whatever this message has otherwise."""
        key = (field, *parts[::2])
        if (known := self._wordings.setdefault(key, parts)) != parts:
            self._wordings[key] = [old if old == new else "..." for old, new in zip(known, parts, strict=True)]
        return key

    def _forget_rarest(self) -> None:
        if len(self._counts) > _MOST_ENTRIES:
            self._counts = Counter(dict(self._counts.most_common(_MOST_ENTRIES // 2)))
            self._wordings = {key: self._wordings[key] for key in self._counts}
