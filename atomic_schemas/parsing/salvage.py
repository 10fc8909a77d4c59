"""Salvage: giving up part of an answer to keep the rest. Every loss is recorded."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.errors import has_entry
from atomic_schemas.parsing.options import Target
from atomic_schemas.parsing.results import Outcome
from atomic_schemas.parsing.validation import prune, validate
from atomic_schemas.reading.syntax.values import Candidate
from atomic_schemas.repairs import Repair

# Each round gives up at least one level of what is invalid, and validates all the rest again.
_ROUNDS = 24


def drop_invalid(outcome: Outcome, target: Target) -> Outcome:
    """Drop the innermost invalid values. One that proves to be required takes its parent with it a round later."""
    losses: dict[Path, str] = {}
    faults = outcome.faults
    for _ in range(_ROUNDS):
        new = {_droppable(outcome.data, fault.path, losses): fault.message for fault in reversed(faults)}
        if () in new:
            break
        losses |= new
        retry = validate(prune(outcome.data, losses), target)
        if not retry.faults:
            outermost = [path for path in losses if not any(path[:end] in losses for end in range(len(path)))]
            retry.repairs = outcome.repairs + [Repair("dropped_value", at, losses[at]) for at in reversed(outermost)]
            return retry if retry.data else outcome
        gaps = _gaps_in_lists(losses)
        faults = [fault._replace(path=_before_pruning(fault.path, gaps)) for fault in retry.faults]
    return outcome


def keep_complete(candidate: Candidate) -> tuple[Any, Repair]:
    """Return a cut-off value without the list item that was still being written."""
    path: Path = ()
    for container, child in zip(candidate.unclosed, [*candidate.unclosed[1:], None], strict=True):
        if isinstance(container, list):
            unfinished = {(*path, len(container) - 1)} if child is not None else set()
            return prune(candidate.value, unfinished), Repair("cut_off", path, "only the complete items are kept")
        if child is not None:
            path = (*path, next(key for key, item in container.items() if item is child))
    return candidate.value, Repair("cut_off", path, "only the complete fields are kept")


def _droppable(data: Any, path: Path, losses: dict[Path, str]) -> Path:
    """Return the longest start of ``path`` that is still there and can go without shifting a tuple's items."""
    found: Path = ()
    for length, step in enumerate(path, 1):
        if not has_entry(data, step) or path[:length] in losses:
            break
        if not isinstance(data, tuple):
            found = path[:length]
        data = data[step]
    return found


def _gaps_in_lists(losses: Iterable[Path]) -> dict[Path, list[int]]:
    """Return, by the path of each list, how many items are kept before each one that is lost."""
    gaps: dict[Path, list[int]] = defaultdict(list)
    items = [(path[-1], path[:-1]) for path in losses if isinstance(path[-1], int)]
    for index, parent in sorted(items, key=lambda item: item[0]):
        gaps[parent].append(index - len(gaps[parent]))
    return gaps


def _before_pruning(path: Path, gaps: dict[Path, list[int]]) -> Path:
    """Return where a place in the pruned data stood in the answer."""
    original: Path = ()
    for step in path:
        original += (step + bisect_right(gaps.get(original, ()), step) if isinstance(step, int) else step,)
    return original
