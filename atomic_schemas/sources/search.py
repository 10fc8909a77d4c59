"""Finding one value in one text, by its type."""

import datetime as dt
import re
from bisect import bisect
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

from pydantic import AnyUrl, Secret, SecretStr

from atomic_schemas.fields.finance import STATED_AS_CURRENCY
from atomic_schemas.fields.stated import Stated
from atomic_schemas.fields.urls import STATED_AS_URL
from atomic_schemas.notation.currencies import currencies_of
from atomic_schemas.notation.dates import ISO_SPELLINGS
from atomic_schemas.notation.locales import current_locale
from atomic_schemas.sources.columns import Columns
from atomic_schemas.sources.dates import dates_in, durations_in, times_in
from atomic_schemas.sources.numbers import Mention, numbers_in
from atomic_schemas.sources.words import Range, Words, without_markdown

type _Index = dict[Any, list[Range]]

_NEIGHBOURS = 20


class Search:
    """A text with its indexes. Each is built in one pass, when a value of its type is first looked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._indexes: dict[Hashable, _Index] = {}
        self._spellings: dict[int, tuple[dict[str, Range], list[str], list[str]]] = {}

    @cached_property
    def words(self) -> Words:
        return Words(self._text)

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self._text)

    @cached_property
    def unmarked_words(self) -> Words:
        return Words(without_markdown(self._text))

    def find(self, value: object, stated: Stated | None = None) -> Iterator[Range]:
        """Yield the passages that state ``value``, as its field type says or else by its Python type."""
        if stated is None:
            yield from self._find_text(value) if type(value) is str else self._find_by_type(value)
            return
        if stated.pattern is not None:
            with suppress(ValueError):
                yield from self._mentions(_matches_in, stated.pattern, stated.key).get(stated.key(str(value)), ())
        taken = self._covered_by(stated.not_within(value)) if stated.not_within else set()
        for spelling in dict.fromkeys(stated.spellings(value)):
            yield from (passage for passage in self._find_by_type(spelling) if passage[0] not in taken)

    def nearest(self, value: object) -> tuple[float, Range] | None:
        """Return the passage that ``value`` is most likely a misreading of, after its likeness from 0 to 100."""
        match value:
            case int() | float() | Decimal():
                return self._most_alike(_as_decimal(value), self._mentions(numbers_in))
            case dt.datetime():
                return self.nearest(value.time() if self._find_by_type(value.date()) else value.date())
            case dt.date():
                return self._most_alike(value, self._mentions(dates_in))
            case dt.time():
                return self._most_alike(value, self._mentions(times_in))
        return self.words.nearest(str(value.value if isinstance(value, Enum) else value))

    def _find_by_type(self, value: object) -> Iterable[Range]:
        match value:
            case Enum():
                # The name of a member such as A = 1 would be found anywhere.
                return [*self._find_by_type(value.value), *self.words.find(value.name if len(value.name) > 1 else "")]
            case int() | float() | Decimal() | Fraction():
                number = _as_decimal(value)
                return self._mentions(numbers_in).get(number, ()) if number.is_finite() else ()
            case dt.datetime():
                return self._find_moment(value)
            case dt.date():
                dates = self._mentions(dates_in)
                without_year = dates.get((value.month, value.day), []) if value.year in dates else []
                return dates.get(value, []) + without_year
            case dt.time():
                times, clock = self._mentions(times_in), value.replace(microsecond=0)
                without_zone = times.get((clock.replace(tzinfo=None), None), []) if clock.tzinfo else []
                return times.get(clock, []) + without_zone
            case dt.timedelta():
                return self._mentions(durations_in).get(value, ())
            case re.Pattern():
                return chain.from_iterable(self._mentions(_matches_in, value, str).values())
            case Secret() | SecretStr():
                return self.find(value.get_secret_value())
            case AnyUrl():
                return self.find(value, STATED_AS_URL)
        return self.words.find(value.decode(errors="replace") if isinstance(value, bytes) else str(value))

    def _find_text(self, text: str) -> Iterator[Range]:
        """Yield the passages with these words or, if there are none, those that a model would write in this way."""
        found = self.words.find(text)
        if first := next(found, None):
            yield from chain([first], found)
        elif any(spelling.fullmatch(text) for spelling in ISO_SPELLINGS.values()):
            with suppress(ValueError):
                yield from self.find((dt.time if text[2] == ":" else dt.datetime).fromisoformat(text))
        elif currencies_of(text) == {text}:
            yield from self.find(text, STATED_AS_CURRENCY)
        else:
            yield from self._columns.find(text)

    def _find_moment(self, moment: dt.datetime) -> list[Range]:
        days = list(self.find(moment.date()))
        if moment.time() == dt.time():
            return days  # Midnight is how a model writes a day that has no time.
        offset = moment.utcoffset()
        times = list(self.find(moment.time().replace(tzinfo=None if offset is None else dt.timezone(offset))))
        return days + times if days and times else []

    def _covered_by(self, pattern: str) -> set[int]:
        passages = self._find_by_type(re.compile(pattern)) if pattern else ()
        return {position for passage in passages for position in range(*passage)}

    def _mentions(self, read: Callable[..., Iterable[Mention[Any]]], *arguments: Hashable) -> _Index:
        locale = current_locale()
        name = (read, locale, *arguments)
        if name not in self._indexes:
            index: _Index = {}
            for value, start, end in read(self._text, locale, *arguments):
                index.setdefault(value, []).append((start, end))
            # Stored only when whole, since threads may share a text.
            self._indexes.setdefault(name, index)
        return self._indexes[name]

    def _most_alike(self, value: object, index: _Index) -> tuple[float, Range] | None:
        from rapidfuzz import distance, process  # Only a refusal needs it.

        wanted, scorer = _spell(value), distance.Levenshtein.normalized_similarity
        if id(index) not in self._spellings:
            spelled = {_spell(key): index[key][0] for key in index if isinstance(key, Decimal | dt.date | dt.time)}
            self._spellings[id(index)] = spelled, sorted(spelled), sorted(each[::-1] for each in spelled)
        spelled, by_start, by_end = self._spellings[id(index)]
        # A misreading starts or ends as the true value does, which spares comparing it with every one.
        near = [*_neighbours(wanted, by_start), *(each[::-1] for each in _neighbours(wanted[::-1], by_end))]
        near = sorted(set(near), key=spelled.__getitem__)
        alike = process.extract(wanted, near, scorer=scorer, score_cutoff=0.5)
        # A digit is more often misread than added: 1790 is nearer to 1190 than to 190.
        best = max(alike, key=lambda each: (each[1], len(each[0]) == len(wanted)), default=None)
        return (100 * best[1], spelled[best[0]]) if best else None


def _matches_in(text: str, _locale: object, pattern: Any, key: Callable[[str], Hashable]) -> Iterator[Mention[Any]]:
    for match in re.finditer(pattern, text):
        with suppress(ValueError):
            yield key(match[0]), *match.span()


def _neighbours(wanted: str, ordered: list[str]) -> list[str]:
    place = bisect(ordered, wanted)
    return ordered[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


def _as_decimal(number: float | Decimal | Fraction) -> Decimal:
    if isinstance(number, Fraction):
        return Decimal(number.numerator) / number.denominator
    return Decimal(str(number) if isinstance(number, float) else number)


def _spell(value: object) -> str:
    text = str(value)
    return text.rstrip("0").rstrip(".") if isinstance(value, Decimal) and "." in text else text
