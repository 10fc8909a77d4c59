"""Trying the examples of a doubt on the real producer and consumer."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from pydantic import ValidationError

from atomic_schemas.checks.compatibility.backtracking import is_too_slow
from atomic_schemas.checks.compatibility.evidence.samples import ANY_KEY, Sampler
from atomic_schemas.checks.compatibility.evidence.scalars import COMMON_TEXTS
from atomic_schemas.checks.compatibility.handover import Handover
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind
from atomic_schemas.display import Path
from atomic_schemas.errors import locate_error, message_of

# An open doubt is worth a search. One that is presumed away is only spot-checked, since most schemas have many.
_EXAMPLES_TRIED = 80
_SPOT_CHECKS = 12
_STAND_INS = {str: (*COMMON_TEXTS, "USD"), int: (2, 0, 10, 100, -1), float: (1.0, 0.0, 2.0, 100.0)}
_REFUSED = object()


@dataclass(frozen=True)
class Witness:
    """Data that the producer gave, and what the consumer said against it."""

    data: Any
    complaint: str


@dataclass(frozen=True)
class TrialResult:
    """What the trials of one doubt showed."""

    witness: Witness | None
    got_through: bool
    """The producer accepted at least one example."""


@dataclass
class _Trial:
    """What the producer gave for one example, and what the consumer said."""

    data: Any
    refusals: defaultdict[Path, list[tuple[Path, str]]]
    """Each place and message, under the empty path and under the place's first step."""
    crash: str = ""


class Trials:
    """The search for witnesses to the doubts about one hand-over."""

    def __init__(self, handover: Handover, doubts: Sequence[Doubt]) -> None:
        self._handover = handover
        self._open_paths = {doubt.path for doubt in doubts if doubt.is_open}
        self._samplers = [Sampler(optional_fields) for optional_fields in (0, 1, math.inf)]
        self._stand_ins: dict[Path, Any] = {}
        # The doubts about many fields often share one example.
        self._trial = lru_cache(maxsize=_EXAMPLES_TRIED)(self._try)

    def run(self, doubt: Doubt) -> TrialResult:
        """Look for a value that the producer accepts and that the consumer refuses at the place of ``doubt``."""
        got_through = False
        tried: set[str] = set()
        for sampler in self._samplers:
            for example in islice(doubt.examples(sampler), _EXAMPLES_TRIED if doubt.is_open else _SPOT_CHECKS):
                if (text := json.dumps(example)) in tried:
                    continue
                tried.add(text)
                if (trial := self._trial(text)) is not None:
                    got_through = True
                    if (complaint := self._complaint(trial, doubt)) is not None:
                        return TrialResult(Witness(trial.data, complaint), got_through=True)
            if got_through and not doubt.is_open:
                break
        return TrialResult(None, got_through)

    def _produce(self, text: str) -> Any:
        """Return what the producer writes for an input, with other values put in where its validators object."""
        attempts: dict[Path, Iterator[Any]] = {}
        while not is_too_slow(json.loads(text), self._handover.given):
            try:
                data = self._handover.emit(text)
            except ValidationError as error:
                example = json.loads(text)
                refused = {locate_error(each, example)[0] for each in error.errors() if each["type"] != "missing"}
                if not self._replace(example, refused, attempts):
                    return _REFUSED
                text = json.dumps(example)
            except Exception:  # noqa: BLE001  The user's code, on a value that it was not written for.
                return _REFUSED
            else:
                self._stand_ins |= {path: _value_at(json.loads(text), path) for path in attempts}
                return _REFUSED if is_too_slow(data, self._handover.taken) else data
        return _REFUSED

    def _replace(self, example: Any, refused: set[Path], attempts: dict[Path, Iterator[Any]]) -> bool:
        """Put the next stand-in at each refused place, and say whether any was left."""
        is_changed = False
        for path in filter(None, refused):
            known = [self._stand_ins[path]] if path in self._stand_ins else []
            options = known or _STAND_INS.get(type(_value_at(example, path)), ())
            if (value := next(attempts.setdefault(path, iter(options)), _REFUSED)) is _REFUSED:
                continue
            _value_at(example, path[:-1])[path[-1]] = value
            is_changed = True
        return is_changed

    def _try(self, text: str) -> _Trial | None:
        """Hand an example over. None is for one that the producer refuses."""
        if (data := self._produce(text)) is _REFUSED:
            return None
        trial = _Trial(data, defaultdict(list))
        try:
            self._handover.receive(data)
        except ValidationError as error:
            for each in error.errors(include_url=False, include_context=False):
                place = locate_error(each, data)[0]
                for start in {(), place[:1]}:
                    trial.refusals[start].append((place, message_of(each)))
        except Exception as error:  # noqa: BLE001  A validator that crashes refuses the value as surely as any.
            trial.crash = f"{type(error).__name__}: {error}"
        return trial

    def _complaint(self, trial: _Trial, doubt: Doubt) -> str | None:
        if trial.crash:
            return None if doubt.kind is Kind.MISMATCH else trial.crash
        start = tuple(step for step in doubt.path[:1] if isinstance(step, str) and step != ANY_KEY)
        return next((message for place, message in trial.refusals[start] if self._is_about(doubt, place)), None)

    def _is_about(self, doubt: Doubt, place: Path) -> bool:
        """Say whether a refusal lies at the doubt, and is not better explained by a doubt further in."""
        if not _leads_to(doubt.path, place):
            return False
        further_in = (path for path in self._open_paths if len(path) > len(doubt.path))
        return doubt.kind is Kind.MISMATCH or not any(_leads_to(path, place) for path in further_in)


def _value_at(data: Any, path: Path) -> Any:
    for step in path:
        data = data[step]
    return data


def _leads_to(path: Path, place: Path) -> bool:
    # A set comes out in any order, so one position stands for another.
    steps = zip(path, place, strict=False)
    return len(path) <= len(place) and all(
        ours in (theirs, ANY_KEY) or type(ours) is type(theirs) is int for ours, theirs in steps
    )
