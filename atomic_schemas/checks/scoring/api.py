"""``score``, and the step that the command shares with it: a mark for each value of a reply or of its label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import zip_longest
from typing import Any, Literal, Unpack

from atomic_schemas.checks.scoring.totals import Graded, Mark, MarkKind, RecordId, Score, Tally, show_id
from atomic_schemas.checks.scoring.trees import Node, TreeMaker, counterparts
from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError, ParseError, Problem, one_line
from atomic_schemas.parsing import ParseOptions, check_options, try_parse
from atomic_schemas.parsing.api import outcome_of
from atomic_schemas.parsing.batches.records import BatchResult
from atomic_schemas.parsing.batches.summary import CountedField
from atomic_schemas.parsing.fitting.walk import ABSENT
from atomic_schemas.parsing.options import target_for
from atomic_schemas.parsing.results import Parsed, Refused, breaks_a_rule
from atomic_schemas.sources.scope import unchecked


def score(
    replies: Iterable[object],
    expected: Iterable[object],
    target: Any,
    *,
    against: Iterable[object] | None = None,
    loose: bool = False,
    only_labelled: bool = False,
    **options: Unpack[ParseOptions],
) -> Score:
    """Compare replies with their expected values, field by field.

    >>> result = score(["[1, 2]", "No idea."], [[1, 2, 3], [4]], list[int])
    >>> result.fields["[]"].right, result.fields["[]"].missing
    (2, 2)

    Args:
        replies: Whatever ``parse`` takes, instances of the target, results of ``try_parse`` or of a batch, or the
            ``ParseError`` of a refused reply.
        expected: Instances, data or JSON text, in the same order. If this is a mapping from ids, ``replies`` must be
            one too.
        target: Any type that Pydantic validates.
        against: An earlier run's replies, in the form of ``replies``.
        loose: Whether to compare text apart from case, spacing and punctuation, except that between digits.
        only_labelled: Whether to pass over the fields that an expected value leaves out.
        options: Those of ``parse``, for the replies.

    Raises:
        DefinitionError: An expected value does not fit the target, or the replies do not pair up with them.
    """
    scorer = Scorer(target, options, loose=loose, only_labelled=only_labelled)
    tally = Tally(is_paired=against is not None)
    runs = [replies] if against is None else [replies, against]
    rows = _by_id(expected, runs) if isinstance(expected, Mapping) else _in_order(expected, runs)
    for record_id, wanted, *given in rows:
        value = scorer.expected_value(wanted, f"record {show_id(record_id)}")
        tally.add(*(scorer.grade(record_id, value, reply) for reply in given))
    return tally.score()


class Scorer:
    """Reads a record's reply and its expected value, and marks the one against the other."""

    def __init__(self, target: Any, options: ParseOptions, *, loose: bool, only_labelled: bool) -> None:
        check_options(options)
        with unchecked():
            wanted = target_for(target, **options)
        self._replies = TreeMaker(wanted, loose=loose)
        self._labels = TreeMaker(wanted, loose=loose, with_defaults=not only_labelled)
        self._target = target
        self._options = options
        self._only_labelled = only_labelled

    def expected_value(self, given: object, record: str) -> Node:
        """Return the label's tree. Raises ``DefinitionError``, since a bad label must not count against a model."""
        # A misspelt key that was dropped would make the model's right answer an extra.
        strict: ParseOptions = {**self._options, "mode": "repair", "keys": "same", "unknown_keys": "refuse"}
        with unchecked():
            result = self._read(given, strict)
            # Only its data tells which fields of a dataclass were given.
            if result.error is None and self._only_labelled and isinstance(given, str | dict | list):
                return self._labels.of_data(outcome_of(given, target_for(self._target, **strict)).data)
        if (error := result.error) is None:
            return self._labels.of_value(result.value)
        faults = [each for each in error.problems if not self._is_allowed_in_a_label(each)]
        faults += [Problem(each.path, "Unknown key") for each in error._repairs if each.kind == "dropped_key"]
        if faults or error.data is None:
            cause = one_line(faults or error.problems) or error.code
            raise DefinitionError(f"The expected value of {record} does not fit the schema: {cause}")
        return self._labels.of_data(error.data)

    def grade(self, record_id: RecordId, expected: Node, reply: object) -> Graded:
        result = self._read(reply, self._options)
        error = result.error
        got = self._replies.of_data(error.data, error.problems) if error else self._replies.of_value(result.value)
        graded = Graded(record_id, Counter(), [], error)
        for mark in _marks_for(expected, got, only_labelled=self._only_labelled):
            graded.counts[mark.field, mark.kind] += 1
            if mark.kind != "right":
                graded.errors.append(mark)
        if error and not graded.errors:
            path = error.problems[0].path if error.problems else ()
            field = reduce(CountedField.at, path, self._replies.root).name
            graded.counts[field, "wrong"] += 1
            graded.errors.append(Mark("wrong", field, path, None, None))
        return graded

    def _is_allowed_in_a_label(self, problem: Problem) -> bool:
        is_left_out = problem._details is not None and problem._details["type"] == "missing"
        return self._only_labelled if is_left_out else breaks_a_rule(problem)

    def _read(self, given: object, options: ParseOptions) -> Parsed[Any] | Refused | BatchResult[Any]:
        if isinstance(given, Parsed | Refused | BatchResult):
            return given
        if isinstance(given, ParseError):
            return Refused(given)
        # A validator may change a value again each time that it runs.
        is_instance = type(given) is self._target and not isinstance(given, str | bytes | dict | list)
        return Parsed(given, ()) if is_instance else try_parse(given, self._target, **options)


def _in_order(expected: Iterable[object], runs: list[Iterable[object]]) -> Iterator[tuple[Any, ...]]:
    if any(isinstance(each, str | bytes | Mapping) for each in (expected, *runs)):
        raise DefinitionError("Give the replies and the expected values as lists in one order, or as mappings from ids")
    for number, row in enumerate(zip_longest(expected, *runs, fillvalue=ABSENT), 1):
        if any(each is ABSENT for each in row):
            raise DefinitionError(f"Record {number:,} has no {'expected value' if row[0] is ABSENT else 'reply'}")
        own_id = row[1].id if isinstance(row[1], BatchResult) else None
        yield number if own_id is None else own_id, *row


def _by_id(expected: Mapping[Any, object], runs: list[Any]) -> Iterator[tuple[Any, ...]]:
    for run in runs:
        if not isinstance(run, Mapping):
            raise DefinitionError("The expected values are a mapping from ids, so the replies must be one too")
        if unpaired := run.keys() ^ expected.keys():
            first = min(unpaired, key=str)
            raise DefinitionError(f"Record {show_id(first)} has no {'expected value' if first in run else 'reply'}")
    return ((key, value, *(run[key] for run in runs)) for key, value in expected.items())


def _marks_for(expected: Node, got: Node, *, only_labelled: bool = False, path: Path = ()) -> Iterator[Mark]:
    """Yield the marks. None is no value, so a field that is None on both sides gets no mark."""
    if (expected.identity is None, expected.is_list) != (got.identity is None, got.is_list) or expected.value is None:
        yield from _all_of(expected, "missing", path)
        yield from _all_of(got, "extra", path)
    elif expected.identity is not None:
        kind: MarkKind = "right" if expected.identity == got.identity and not got.problem else "wrong"
        yield Mark(kind, expected.field, path, expected.value, got.value)
    else:
        is_ordered = expected.is_ordered or got.is_ordered
        pairs = {key: key for key in expected.parts} if is_ordered else counterparts(expected.parts, got.parts)
        for key, part in expected.parts.items():
            twin = got.parts.get(pairs.get(key)) or Node()
            yield from _marks_for(part, twin, only_labelled=only_labelled, path=(*path, key))
        if only_labelled and not expected.is_list:
            return
        taken = set(pairs.values())
        extras = [
            mark for key, part in got.parts.items() if key not in taken for mark in _all_of(part, "extra", (*path, key))
        ]
        if only_labelled and extras:
            labelled = {mark.field for mark in _all_of(expected, "missing", path)}
            extras = [mark for mark in extras if mark.field in labelled] or extras
        yield from extras


def _all_of(node: Node, kind: Literal["missing", "extra"], path: Path) -> Iterator[Mark]:
    if node.identity is not None:
        yield Mark(kind, node.field, path, *((node.value, None) if kind == "missing" else (None, node.value)))
    for key, part in node.parts.items():
        yield from _all_of(part, kind, (*path, key))
