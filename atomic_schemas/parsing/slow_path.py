"""From any reply to its verdict, or to the ``ParseError`` that refuses it."""

from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.parsing.inputs import judge_input, judge_messy_text, normalise, raw_text
from atomic_schemas.parsing.job import Job, Verdict, refusal
from atomic_schemas.parsing.options import fault_for
from atomic_schemas.repairs import RepairKind
from atomic_schemas.syntax.limits import LimitError

# Where a reply has faults of several kinds, the first of these names the refusal.
_CODES: tuple[ErrorCode, ...] = ("refused", "too_large", "no_answer", "truncated", "invalid", "ambiguous")


def judge_or_raise(reply: object, job: Job, forbidden: frozenset[RepairKind]) -> Verdict:
    """Judge a reply; if it is a ``str``, the fast path has had its turn."""
    judge = judge_messy_text if type(reply) is str else judge_input
    try:
        normalised = normalise(reply, job)
    except UnicodeDecodeError as error:
        problem = Problem((), f"The bytes are not valid {error.encoding} (at byte {error.start})")
        raise ParseError("invalid", [problem], raw_text(reply)) from None
    try:
        verdict = judge(normalised, job)
    except LimitError as error:
        verdict = refusal("too_large", str(error))
    except ParseError as error:
        raise ParseError(error.code, error.problems, raw_text(normalised)) from None
    if faults := verdict.faults or [fault_for(note) for note in verdict.notes if note[0] in forbidden]:
        found = {code for code, _, _ in faults}
        problems = [Problem(path, message) for path, message in dict.fromkeys(fault[1:] for fault in faults)]
        raise ParseError(next(code for code in _CODES if code in found), problems, raw_text(normalised))
    return verdict
