"""The state of one walk, and what it leaves to the user's own validators.

The walk never raises for a bad value. It records a fault and goes on, so that every problem is found.
"""

import datetime as dt
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache
from math import isfinite
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from atomic_schemas.display import Path, at_path, excerpt
from atomic_schemas.parsing.options import Target
from atomic_schemas.reading.syntax.limits import MAX_FAULTS, MAX_ODD_SPELLINGS, LimitError
from atomic_schemas.reading.syntax.values import Fault, FaultKind, Number, Word
from atomic_schemas.repairs import Repair, RepairKind
from atomic_schemas.shapes import (
    Choice,
    Items,
    Record,
    Reference,
    Scalar,
    Shape,
    is_container,
    members_of,
    resolve,
)

type Fitter = Callable[[Fit, Any, Any, Path], Any]

type ChosenRecord = tuple[Path, str]
"""The place of a union, and the name of the record that was chosen there."""
type Enclosing = tuple[Record, dict[str, Any], Path]
"""A record that is being fitted, with its members as they were written, and its place."""
type OfferKind = Literal["value", "similar_key", "unknown_key"]

_COERCED_TYPES = {
    **{"integer": int, "number": float, "decimal": Decimal, "boolean": bool},
    **{"date": dt.date, "time": dt.time, "date-time": dt.datetime},
}


ABSENT: Any = object()
NEEDS_A_VALIDATOR: Any = object()


class Offer(NamedTuple):
    """Something left unrepaired for the user's own validator, which may understand it."""

    kind: OfferKind
    path: Path
    stand_in: Any
    """What it comes to if no validator makes anything of it: a value, ``ABSENT``, or a refusal."""


class Attempt(NamedTuple):
    """A fit that has not been adopted yet."""

    data: Any
    repairs: list[Repair]
    faults: list[Fault]
    offers: list[Offer]
    chosen_records: list[ChosenRecord]


class Fit:
    """The state of one walk."""

    def __init__(
        self, fitters: Mapping[type, Fitter], options: Target | None, declined: Container[Path] | None
    ) -> None:
        self._fitters = fitters
        self._declined = declined
        self._attempts: dict[tuple[int, Shape, Path, bool], tuple[Any, Attempt]] = {}
        self._answers: dict[Hashable, Any] = {}
        self._odd_spellings: set[str] = set()
        self.salvage = options is not None and options.salvage
        self.takes_typos = options is not None and options.takes_typos
        self.drops_unknown_keys = options is not None and (options.drops_unknown_keys or options.salvage)
        self.doubtful_items = options.doubtful_items if options else None
        self.under_validator = False
        self.enclosing: list[Enclosing] = []
        self.unstated_currencies: frozenset[str] = frozenset()
        """What the amounts so far can all be in, of those for which the schema states no currency."""
        self.repairs: list[Repair] = []
        self.faults: list[Fault] = []
        self.offers: list[Offer] = []
        self.chosen_records: list[ChosenRecord] = []

    def apply(self, value: Any, shape: Shape, path: Path) -> Any:
        """Return ``value`` as ``shape`` wants it."""
        if shape.takes_raw or self.under_validator:
            return self.apply_under_validator(value, resolve(shape), path)
        if type(shape) is Reference:
            return self.apply(value, resolve(shape), path)
        return self._fitters[type(shape)](self, value, shape, path)

    def attempt(self, value: Any, shape: Shape, path: Path) -> Attempt:
        """Try a fit without adopting it. Remembering each attempt keeps nested unions from taking exponential time."""
        key = (id(value), shape, path, self.under_validator)
        if key not in self._attempts:
            # Holding the value keeps its id from being reused.
            self._attempts[key] = value, self.isolate(lambda: self.apply(value, shape, path))
        return self._attempts[key][1]

    def apply_once(self, value: Any, shape: Shape, path: Path) -> Any:
        """Do as ``apply`` does, for a value that other trials may come to again."""
        return self.adopt(self.attempt(value, shape, path))

    def isolate(self, action: Callable[[], Any]) -> Attempt:
        """Run ``action``, and return what it recorded instead of keeping it."""
        kept = self.repairs, self.faults, self.offers, self.chosen_records
        self.repairs, self.faults, self.offers, self.chosen_records = [], [], [], []
        attempt = Attempt(action(), self.repairs, self.faults, self.offers, self.chosen_records)
        self.repairs, self.faults, self.offers, self.chosen_records = kept
        return attempt

    def adopt(self, attempt: Attempt) -> Any:
        self.repairs += attempt.repairs
        self.faults += attempt.faults
        self.offers += attempt.offers
        self.chosen_records += attempt.chosen_records
        return attempt.data

    def repair(self, kind: RepairKind, path: Path, detail: str = "") -> None:
        self.repairs.append(Repair(kind, path, detail))

    def dropped_since(self, count: int) -> list[Path]:
        """Return the keys that were dropped after the first ``count`` repairs."""
        return [repair.path for repair in self.repairs[count:] if repair.kind == "dropped_key"]

    def fail(self, value: Any, path: Path, message: str, kind: FaultKind = "invalid") -> Any:
        """Record a fault, and return what stands in for the value."""
        self.faults.append(Fault(kind, path, message))
        if len(self.faults) > MAX_FAULTS:
            first = self.faults[0]
            raise LimitError(f"It has more than {MAX_FAULTS:,} problems, such as: {at_path(first.path, first.message)}")
        return value

    def fail_as_missing(self, value: Any, path: Path) -> Any:
        return self.fail(value, path, "Field required", "missing")

    def cached[T](self, question: Hashable, answer: Callable[..., T], *args: Any) -> T:
        """Answer a slow question only once, however many items of a list ask it."""
        try:
            result: T = self._answers[question]
        except KeyError:
            result = self._answers[question] = answer(*args)
        return result

    def count_odd_spellings(self, spellings: Iterable[str]) -> None:
        """Count unknown keys or loosely written dates towards the limit, each spelling once."""
        self._odd_spellings.update(spellings)
        if len(self._odd_spellings) > MAX_ODD_SPELLINGS:
            raise LimitError(f"It has more than {MAX_ODD_SPELLINGS:,} different unknown keys or loosely written dates")

    def offer(
        self, kind: OfferKind, path: Path, shape: Shape | None = None, *, stand_in: Any = NEEDS_A_VALIDATOR
    ) -> bool:
        """Leave what is at ``path`` to the user's validator, if there is one and it has not declined already."""
        has_validator = self.under_validator or (shape and shape.takes_raw)
        if not has_validator or self._declined is None or path in self._declined:
            return False
        self.offers.append(Offer(kind, path, stand_in))
        return True

    def plain(self, value: Any, path: Path) -> Any:
        """Return ``value`` as ordinary JSON data, for a place of which the shape says nothing."""
        if type(value) is dict:
            return {key: self.plain(item, (*path, key)) for key, item in value.items()}
        if type(value) is list:
            return [self.plain(item, (*path, index)) for index, item in enumerate(value)]
        if type(value) is Number:
            return self._plain_number(value, path)
        if type(value) is Word:
            return self.fail(value, path, f"{excerpt(value)} is not a JSON value")
        return value

    def _plain_number(self, number: Number, path: Path) -> Any:
        digits = number.lstrip("+-").replace("_", "")
        # With a leading zero it may be a code, whose zero matters.
        has_leading_zero = digits[0] == "0" and digits[1:2].isdigit()
        if has_leading_zero or not isfinite(float(number)):
            return self.fail(number, path, f"{excerpt(number)} is not a valid JSON number")
        return int(number) if digits.isdigit() else float(number)

    def apply_under_validator(self, value: Any, shape: Shape, path: Path) -> Any:
        """Do as ``apply`` does, but leave the value as it was written until the user's validator has declined it."""
        fitter = self._fitters[type(shape)]
        # Inside the outermost value, a container is offered entry by entry, and a float is as Pydantic would have it.
        if self.under_validator and (_fits_by_entries(value, shape) or _is_plain_float(value, shape)):
            return fitter(self, value, shape, path)
        outer, self.under_validator = self.under_validator, True
        attempt = self.isolate(lambda: fitter(self, value, shape, path))
        is_changed = attempt.repairs or attempt.faults or (type(value) is Number and type(attempt.data) is not float)
        is_offered = is_changed and self._declined is not None and path not in self._declined
        data = self._offer_as_written(value, shape, path, attempt) if is_offered else self.adopt(attempt)
        self.under_validator = outer
        return data

    def _offer_as_written(self, value: Any, shape: Shape, path: Path, attempt: Attempt) -> Any:
        written = self.isolate(lambda: self.plain(value, path))
        if written.faults:
            return self.adopt(attempt)
        if _fits_by_entries(value, shape):
            is_invalid = any(fault.kind != "ambiguous" for fault in attempt.faults)
            self.offer("value", path, stand_in=NEEDS_A_VALIDATOR if is_invalid else attempt.data)
        elif not (attempt.repairs or attempt.faults) and _is_same_decimal(attempt.data, written.data):
            # A Decimal goes as text to keep its zeros, but only if the validator treats text as it does a number.
            if repr(written.data) != value:
                self.offer("value", path, stand_in=attempt.data)
        elif not (coerced := coercions(written.data, shape)):
            self.offer("value", path)
        elif not attempt.faults and repr(coerced) == repr(coercions(attempt.data, shape)):
            # Pydantic reads it as we do, so it needs no validator and no repair but in name.
            self.repairs += attempt.repairs
        else:
            self.offer("value", path, stand_in=_as_json(coerced[0], written.data))
        return written.data


def _fits_by_entries(value: Any, shape: Shape) -> bool:
    containers = filter(is_container, members_of(shape))
    return type(value) in (list if isinstance(each, Items) else dict for each in containers)


def _is_plain_float(value: Any, shape: Shape) -> bool:
    return type(value) is Number and type(shape) is Scalar and shape.kind == "number"


def _is_same_decimal(text: Any, number: Any) -> bool:
    return type(text) is str and type(number) is float and Decimal(text) == Decimal(repr(number))


def _as_json(coerced: Any, written: Any) -> Any:
    # A Decimal keeps the point of its float, which is what a validator of text would trip over.
    return repr(written) if isinstance(coerced, Decimal) and type(written) is float else to_jsonable_python(coerced)


def coercions(value: Any, shape: Shape) -> list[Any]:
    """Return what Pydantic, in lax mode, would make of ``value`` for each member of ``shape`` that accepts it."""
    coerced = []
    for member in members_of(shape):
        name = member.format or member.kind if isinstance(member, Scalar) else ""
        if isinstance(member, Choice) and isinstance(value, bool) and value in member.values:
            coerced.append(member.values[member.values.index(value)])
        elif name in _COERCED_TYPES:
            with suppress(ValidationError):
                coerced.append(_adapter(name).validate_python(value))
    return coerced


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_COERCED_TYPES[name])
