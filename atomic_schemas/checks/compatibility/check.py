"""`check_compatible`, and its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from atomic_schemas.checks.compatibility.evidence.trials import Trials
from atomic_schemas.checks.compatibility.handover import Handover
from atomic_schemas.checks.compatibility.proof.doubts import Doubt, Kind, variants_of
from atomic_schemas.checks.compatibility.proof.prover import Prover
from atomic_schemas.checks.compatibility.wording import phrase, value_text
from atomic_schemas.display import Path, at_path
from atomic_schemas.shapes import Opaque, descendants
from atomic_schemas.sources.scope import unchecked

type Verdict = Literal["yes", "no", "unknown"]

_WITNESS_LENGTH = 2000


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
    if handover.is_direct or handover.has_one_source:
        return Compatibility()
    try:
        doubts = [*Prover().compare(handover.given, handover.taken), *_unwritable(handover)]
        # The samples are made up, so no source states them.
        with unchecked():
            findings = list(_settle(doubts, Trials(handover, doubts)))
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


def _settle(doubts: list[Doubt], trials: Trials) -> Iterator[Mismatch]:
    for doubt in doubts:
        message = doubt.message.text()
        if doubt.kind is Kind.LOSS:
            yield Mismatch("loss", doubt.path, message)
            continue
        outcome = trials.run(doubt)
        if outcome.witness is not None:
            said = "" if doubt.kind is Kind.MISMATCH else f"; it refused a sample: {outcome.witness.complaint}"
            yield Mismatch("rejected", doubt.path, message + said, outcome.witness.data)
        elif not outcome.got_through and doubt.kind is not Kind.PRESUMED:
            advice = "the producer accepted no sample to try that on (give its fields examples)"
            yield Mismatch("unknown", doubt.path, f"{message}; {advice}")
        elif doubt.is_open:
            yield Mismatch("unknown", doubt.path, f"{message}; no sample was refused, which is no proof")
