"""Fitting: one walk over a value and a shape, which gives the data to hand to Pydantic.

The walk never raises for a bad value. It records a fault and goes on, so that every problem is found.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from math import isfinite
from typing import Any, Literal, NamedTuple

from atomic_schemas.display import Path, at_path, excerpt
from atomic_schemas.errors import ErrorCode
from atomic_schemas.parsing.lax import lax_readings
from atomic_schemas.repairs import RepairKind
from atomic_schemas.shapes import Items, Map, Record, Reference, Shape, members_of, resolve
from atomic_schemas.syntax.limits import MAX_DOUBTS, LimitError
from atomic_schemas.syntax.values import Fault, Note, Number, Word

type Fitter = Callable[[Fit, Any, Any, Path], Any]

type OfferKind = Literal["value", "similar_key", "unknown_key"]
type Offer = tuple[OfferKind, Path]
"""Something left unrepaired for the user's own validator, which may understand it."""


class Attempt(NamedTuple):
    """The outcome of a fit that has not been adopted yet."""

    data: Any
    notes: list[Note]
    faults: list[Fault]
    offers: list[Offer]
    members: list[tuple[Path, str]]


class Fit:
    """The state of one walk."""

    def __init__(self, fitters: Mapping[type, Fitter], *, salvage: bool, declined: Container[Path]) -> None:
        self._fitters = fitters
        self._declined = declined
        self._attempts: dict[tuple[int, Shape, Path, bool], tuple[Any, Attempt]] = {}
        self._answers: dict[Hashable, Any] = {}
        self._doubts: set[str] = set()
        self.salvage = salvage
        self.under_validator = False
        self.notes: list[Note] = []
        self.faults: list[Fault] = []
        self.offers: list[Offer] = []
        self.members: list[tuple[Path, str]] = []
        """The record that was chosen at each union."""

    def apply(self, value: Any, shape: Shape, path: Path) -> Any:
        """Return ``value`` as ``shape`` wants it."""
        if shape.takes_raw or self.under_validator:
            return self._apply_under_validator(value, resolve(shape), path)
        if type(shape) is Reference:
            return self.apply(value, resolve(shape), path)
        return self._fitters[type(shape)](self, value, shape, path)

    def attempt(self, value: Any, shape: Shape, path: Path) -> Attempt:
        """Try a fit without adopting it. Remembering each attempt keeps nested unions from taking exponential time."""
        key = (id(value), shape, path, self.under_validator)
        if key not in self._attempts:
            # Holding the value keeps its id from being reused.
            self._attempts[key] = value, self.aside(lambda: self.apply(value, shape, path))
        return self._attempts[key][1]

    def apply_once(self, value: Any, shape: Shape, path: Path) -> Any:
        """Do as ``apply`` does, for a value that other trials may come to again."""
        return self.adopt(self.attempt(value, shape, path))

    def aside(self, action: Callable[[], Any]) -> Attempt:
        """Run ``action``, and return what it recorded instead of keeping it."""
        kept = self.notes, self.faults, self.offers, self.members
        self.notes, self.faults, self.offers, self.members = [], [], [], []
        attempt = Attempt(action(), self.notes, self.faults, self.offers, self.members)
        self.notes, self.faults, self.offers, self.members = kept
        return attempt

    def adopt(self, attempt: Attempt) -> Any:
        self.notes += attempt.notes
        self.faults += attempt.faults
        self.offers += attempt.offers
        self.members += attempt.members
        return attempt.data

    def note(self, kind: RepairKind, path: Path, detail: str = "") -> None:
        self.notes.append((kind, path, detail))

    def fail(self, value: Any, path: Path, message: str, code: ErrorCode = "invalid") -> Any:
        """Record a fault, and return what stands in for the value."""
        self.faults.append((code, path, message))
        if len(self.faults) > MAX_DOUBTS:
            raise LimitError(f"It has more than {MAX_DOUBTS:,} problems, such as: {at_path(*self.faults[0][1:])}")
        return value

    def once[T](self, question: Hashable, answer: Callable[..., T], *args: Any) -> T:
        """Answer a slow question only once, however many items of a list ask it."""
        try:
            result: T = self._answers[question]
        except KeyError:
            result = self._answers[question] = answer(*args)
        return result

    def count_doubts(self, spellings: Iterable[str]) -> None:
        """Count unknown keys or loosely written dates towards the limit, each spelling once."""
        self._doubts.update(spellings)
        if len(self._doubts) > MAX_DOUBTS:
            raise LimitError(f"It has more than {MAX_DOUBTS:,} different unknown keys or loosely written dates")

    def offer(self, kind: OfferKind, path: Path, shape: Shape | None = None) -> bool:
        """Leave what is at ``path`` to the user's validator, if there is one and it has not declined already."""
        if not (self.under_validator or (shape and shape.takes_raw)) or path in self._declined:
            return False
        self.offers.append((kind, path))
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
        if not isfinite(float(number)) or (digits[0] == "0" and digits[1:2].isdigit()):
            return self.fail(number, path, f"{excerpt(number)} is not a valid JSON number")
        return int(number) if digits.isdigit() else float(number)

    def _apply_under_validator(self, value: Any, shape: Shape, path: Path) -> Any:
        outer, self.under_validator = self.under_validator, True
        attempt = self.aside(lambda: self._fitters[type(shape)](self, value, shape, path))
        data = self._offer_or_adopt(value, shape, path, attempt)
        self.under_validator = outer
        return data

    def _offer_or_adopt(self, value: Any, shape: Shape, path: Path, attempt: Attempt) -> Any:
        if not (attempt.notes or attempt.faults or attempt.offers) or not _can_be_offered(value, shape):
            return self.adopt(attempt)
        # If Pydantic would take the raw value too, its passing proves nothing; so it goes only if it reads as we do.
        coerced = lax_readings(value, shape)
        is_misread = coerced and (attempt.faults or coerced != lax_readings(attempt.data, shape))
        if is_misread or not self.offer("value", path):
            return self.adopt(attempt)
        if coerced:
            self.notes += attempt.notes
        return self.plain(value, path)


def _can_be_offered(value: Any, shape: Shape) -> bool:
    """False for what JSON cannot carry as it was written, and for a container that fits entry by entry."""
    if isinstance(value, dict | list):
        containers = (Record, Map) if isinstance(value, dict) else (Items,)
        return not any(isinstance(member, containers) for member in members_of(shape))
    return type(value) is not Word and not (type(value) is Number and value != repr(float(value)))
