"""What stands between two shapes and a proof."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from atomic_schemas.checks.compatibility.samples import Sampler
from atomic_schemas.checks.compatibility.wording import Phrase
from atomic_schemas.display import Path
from atomic_schemas.shapes import Shape

type Examples = Callable[[Sampler], Iterable[Any]]


class Kind(Enum):
    """Why a doubt arose, which says what becomes of it if no witness is found."""

    MISMATCH = auto()
    """The shapes themselves disagree. Unknown."""
    UNDECIDED = auto()
    """It depends on code that is given a validated value, or on patterns. Unknown."""
    RAW_CODE = auto()
    """It depends on code that reads or writes the raw data. Unknown."""
    PRESUMED = auto()
    """A validator meets a value of its own type again. It is dropped."""
    UNTESTED = auto()
    """One sample that gets through settles it. Unknown if none can be made."""
    LOSS = auto()
    """Data goes missing although all is valid. It needs no witness."""


@dataclass(frozen=True)
class Doubt:
    """One reason why a value of the producer might not arrive."""

    kind: Kind
    message: Phrase
    examples: Examples = lambda sampler: ()
    """Inputs for the producer that are likely to bear the doubt out."""
    path: Path = ()

    @property
    def is_open(self) -> bool:
        """Whether it takes more than a sample that gets through to dispel the doubt."""
        return self.kind in (Kind.MISMATCH, Kind.UNDECIDED, Kind.RAW_CODE)

    def inside(self, step: str | int, wrap: Callable[[Sampler, Any], Any]) -> "Doubt":
        """Return the doubt as it looks from the container; ``wrap`` puts an example into a sample of that."""
        return replace(
            self,
            path=(step, *self.path),
            examples=lambda sampler: (wrap(sampler, example) for example in self.examples(sampler)),
        )


def holds(doubts: Iterable[Doubt]) -> bool:
    """Say whether none of ``doubts`` is open."""
    return not any(doubt.is_open for doubt in doubts)


def variants_of(shape: Shape) -> Examples:
    """Return examples that range over ``shape``, for a doubt that points to no value in particular."""
    return lambda sampler: sampler.variants(shape)
