"""`check_compatible`: the proof raises doubts, and trying samples on the real types settles them."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from pydantic import ValidationError

from atomic_schemas.checks.compatibility.handover import Handover
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind, variants_of
from atomic_schemas.checks.compatibility.proof.prover import Prover
from atomic_schemas.checks.compatibility.samples import ANY_KEY, COMMON_TEXTS, Sampler
from atomic_schemas.checks.compatibility.views import is_too_slow
from atomic_schemas.checks.compatibility.wording import phrase, value_text
from atomic_schemas.display import Path, at_path
from atomic_schemas.errors import locate_error, message_of
from atomic_schemas.reading.syntax.values import value_at
from atomic_schemas.shapes import Opaque, descendants
from atomic_schemas.sources.scope import unchecked

type Verdict = Literal["yes", "no", "unknown"]

_WITNESS_LENGTH = 2000
# An open doubt is worth a search. One that is presumed away is only spot-checked, since most schemas have many.
_EXAMPLES_TRIED = 80
_SPOT_CHECKS = 12
_STAND_INS = {str: COMMON_TEXTS, int: (2, 0, 10, 100, -1), float: (1.0, 0.0, 2.0, 100.0)}
_REFUSED = object()


@dataclass(frozen=True, slots=True)
class Mismatch:
    """One finding of `check_compatible`.

    Attributes:
        kind: "rejected" if the consumer refuses the witness, "unknown" if that could not be decided, and "loss" if
            data goes missing although it is valid.
        path: The keys and positions that lead to the place; "*" stands for any key of a map.
        message: What is wrong there.
        witness: For "rejected", the whole JSON data that the producer gave and the consumer refused.
    """

    kind: Literal["rejected", "unknown", "loss"]
    path: Path
    message: str
    witness: Any = None

    def __str__(self) -> str:
        return at_path(self.path, self.message)


@dataclass(frozen=True, slots=True)
class Compatibility:
    """The answer of `check_compatible`. It is true only if the verdict is "yes" and nothing is lost."""

    findings: tuple[Mismatch, ...] = ()

    @property
    def verdict(self) -> Verdict:
        """Whether the consumer accepts all that the producer can give. Losses have no bearing on it."""
        kinds = {finding.kind for finding in self.findings}
        return "no" if "rejected" in kinds else "unknown" if "unknown" in kinds else "yes"

    @property
    def witness(self) -> Any:
        """For "no", JSON data that the producer gave and the consumer refused, which may be null; otherwise None."""
        return next((finding.witness for finding in self.findings if finding.kind == "rejected"), None)

    def __bool__(self) -> bool:
        return not self.findings

    def __str__(self) -> str:
        lines = [self.verdict, *(f"- {finding.kind}: {finding}" for finding in self.findings)]
        if self.verdict == "no":
            lines.append(f"witness: {value_text(self.witness, _WITNESS_LENGTH)}")
        return "\n".join(lines)


def check_compatible(producer: Any, consumer: Any) -> Compatibility:
    """Say whether ``consumer`` accepts everything that ``producer`` can give, and whether data is lost on the way.

    Both are types that Pydantic validates. Their validators and serializers may be run on sample values.

    Example::

        result = check_compatible(int | None, int)
        assert (result.verdict, result.witness) == ("no", None)

    Raises:
        DefinitionError: One of them is not such a type.
    """
    return check_handover(Handover(producer, consumer))


def check_handover(handover: Handover) -> Compatibility:
    """Check a hand-over, renames included."""
    if handover.is_direct:
        return Compatibility()
    try:
        doubts = [*Prover().compare(handover.given, handover.taken), *_unwritable(handover)]
        # The samples are made up, so no source states them.
        with unchecked():
            findings = list(filter(None, map(_Trials(handover, doubts).settle, doubts)))
    except RecursionError:
        return Compatibility((Mismatch("unknown", (), "the types are nested too deeply to compare"),))
    refused = {finding.path for finding in findings if finding.kind == "rejected"}
    distinct: dict[object, Mismatch] = {}
    for each in findings:
        if each.kind != "unknown" or each.path not in refused:
            distinct.setdefault((each.kind, each.path, each.message), each)
    return Compatibility(tuple(distinct.values()))


def _unwritable(handover: Handover) -> Iterator[Doubt]:
    """A value that is not JSON stops the whole hand-over, even in a field that the consumer ignores."""
    for part in descendants(handover.given):
        if isinstance(part, Opaque) and part.checks and part.written_as is None:
            message = phrase("{producer} holds a {}, which may have no JSON form", part.checks[0].name)
            yield Doubt(Kind.UNTESTED, message, variants_of(handover.given))


@dataclass
class _Trial:
    """What the producer gave for one example, and what the consumer said."""

    data: Any
    refusals: defaultdict[Path, list[tuple[Path, str]]]
    """Each place and message, under the empty path and under the place's first step."""
    crash: str = ""


class _Trials:
    """The search for witnesses to the doubts about one hand-over."""

    def __init__(self, handover: Handover, doubts: Sequence[Doubt]) -> None:
        self._handover = handover
        self._open_paths = {doubt.path for doubt in doubts if doubt.is_open}
        self._samplers = [Sampler(optional_fields) for optional_fields in (0, 1, math.inf)]
        self._stand_ins: dict[Path, Any] = {}
        # The doubts about many fields often share one example.
        self._trial = lru_cache(maxsize=_EXAMPLES_TRIED)(self._try)

    def settle(self, doubt: Doubt) -> Mismatch | None:
        """Look for a value that the producer accepts and that the consumer refuses at the place of ``doubt``."""
        message = doubt.message.text()
        if doubt.kind is Kind.LOSS:
            return Mismatch("loss", doubt.path, message)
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
                        said = "" if doubt.kind is Kind.MISMATCH else f"; it refused a sample: {complaint}"
                        return Mismatch("rejected", doubt.path, message + said, trial.data)
            if got_through and not doubt.is_open:
                return None
        if doubt.kind is Kind.PRESUMED:
            return None
        if got_through:
            return Mismatch("unknown", doubt.path, f"{message}; no sample was refused, which is no proof")
        advice = "the producer accepted no sample to try that on (give its fields examples)"
        return Mismatch("unknown", doubt.path, f"{message}; {advice}")

    def _produce(self, text: str) -> Any:
        """Return what the producer writes for an input, with other values put in where its validators object."""
        attempts: dict[Path, Iterator[Any]] = {}
        while not is_too_slow(json.loads(text), self._handover.given):
            try:
                data = self._handover.write(self._handover.producer.validate_json(text))
            except ValidationError as error:
                example = json.loads(text)
                refused = {locate_error(each, example)[0] for each in error.errors() if each["type"] != "missing"}
                if not self._replace(example, refused, attempts):
                    return _REFUSED
                text = json.dumps(example)
            except Exception:  # noqa: BLE001  The user's code, on a value that it was not written for.
                return _REFUSED
            else:
                self._stand_ins |= {path: value_at(json.loads(text), path) for path in attempts}
                return _REFUSED if is_too_slow(data, self._handover.taken) else data
        return _REFUSED

    def _replace(self, example: Any, refused: set[Path], attempts: dict[Path, Iterator[Any]]) -> bool:
        """Put the next stand-in at each refused place, and say whether any was left."""
        is_changed = False
        for path in filter(None, refused):
            known = [self._stand_ins[path]] if path in self._stand_ins else []
            options = known or _STAND_INS.get(type(value_at(example, path)), ())
            if (value := next(attempts.setdefault(path, iter(options)), _REFUSED)) is _REFUSED:
                continue
            value_at(example, path[:-1])[path[-1]] = value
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


def _leads_to(path: Path, place: Path) -> bool:
    # A set comes out in any order, so one position stands for another.
    steps = zip(path, place, strict=False)
    return len(path) <= len(place) and all(
        ours in (theirs, ANY_KEY) or type(ours) is type(theirs) is int for ours, theirs in steps
    )
