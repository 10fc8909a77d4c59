"""From the whole text of a reply to a verdict."""

from atomic_schemas.parsing import setting
from atomic_schemas.parsing.job import Job, Verdict, refusal
from atomic_schemas.parsing.selection import Judged, choose, judge_all
from atomic_schemas.parsing.traits import is_container, non_null_members
from atomic_schemas.parsing.unstructured import judge_bare_value, judge_outline, judge_text, wants_text
from atomic_schemas.syntax.document import JSON_SPACE, Document, read_document


def judge_reply_text(text: str, job: Job) -> Verdict:
    """Find the answer in ``text``, without the fast path."""
    document = read_document(text)
    if _is_cut_off_in_reasoning(document):
        return refusal("truncated", "The reply ends inside its reasoning")
    candidates = document.candidates
    is_plain_text = wants_text(job.shape) and not any(map(is_container, non_null_members(job.shape)))
    if is_plain_text:
        candidates = [each for each in candidates if document.is_whole(each) and type(each.value) is not list]
    judged = judge_all(text, candidates, job)
    chosen = choose(text, judged)
    if chosen and not (chosen.verdict.faults and is_plain_text and type(chosen.candidate.value) is dict):
        # A list in a line of YAML is not the answer, though it may be all that looks like JSON.
        is_in_a_line = type(chosen.candidate.value) is not str and setting.is_inline(text, chosen.candidate)
        outline = judge_outline(document.visible_text(), job) if is_in_a_line and chosen.verdict.faults else None
        if outline and not outline.faults:
            return _with_surroundings(outline, document, is_surrounded=False)
        return _with_surroundings(chosen.verdict, document, is_surrounded=not document.is_whole(chosen.candidate))
    visible = document.visible_text()
    verdict = judge_bare_value(visible, job) or judge_outline(visible, job)
    if (verdict is None or verdict.faults) and (is_plain_text or not _holds_json_of_its_own(text, judged)):
        verdict = judge_text(visible, job) or verdict
    if verdict is None:
        return (
            judged[-1].verdict
            if judged
            else refusal("no_answer", "There is no JSON in it" if visible else "It is empty")
        )
    return _with_surroundings(verdict, document, is_surrounded=visible != text.strip(JSON_SPACE))


def _is_cut_off_in_reasoning(document: Document) -> bool:
    """A tag in a sentence after the answer is only mentioned; one that starts a line opens second thoughts."""
    if not document.ends_in_reasoning:
        return False
    before = document.text[: document.reasoning[-1][0]].rstrip(" ")
    return not document.candidates or before.endswith(("\n", "}", "]", ">"))


def _holds_json_of_its_own(text: str, judged: list[Judged]) -> bool:
    return any(type(each.value) is dict and not setting.is_inline(text, each) for each, _ in judged)


def _with_surroundings(verdict: Verdict, document: Document, *, is_surrounded: bool) -> Verdict:
    if is_surrounded:
        verdict.notes.insert(0, ("surrounding_text", (), ""))
    if document.reasoning:
        verdict.notes.insert(0, ("reasoning", (), ""))
    return verdict
