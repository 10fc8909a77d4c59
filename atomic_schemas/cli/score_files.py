"""The files of ``atomic-schemas score``: the records of one or two runs in, and the differences out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple

from pydantic_core import to_jsonable_python

from atomic_schemas.checks.scoring.api import Scorer
from atomic_schemas.checks.scoring.totals import Graded, RecordId, Score, Tally, show_id
from atomic_schemas.checks.scoring.trees import Node
from atomic_schemas.cli.batch_files import open_output, read_inputs, write_output
from atomic_schemas.cli.console import UsageError, input_name, json_text, running_user_code
from atomic_schemas.errors import DefinitionError, ParseError, one_line
from atomic_schemas.parsing.batches.files import RecordReader
from atomic_schemas.parsing.batches.records import Layout, Record, field_in, what_it_has
from atomic_schemas.reading.providers.batch_lines import is_batch_line


class _Case(NamedTuple):
    """A record that could be read."""

    data: object
    reply: object
    """What to parse, or the ``ParseError`` that says why there is nothing."""
    id: RecordId
    """Its own id, or else its number."""
    has_id: bool
    name: str


class FileScorer:
    """Scores files. A fault of a file, and not of a model's reply, raises ``UsageError``."""

    def __init__(self, scorer: Scorer, target: Any, layout: Layout, encoding: str | None) -> None:
        self._scorer = scorer
        self._layout = layout
        self._reader = RecordReader(target, layout, encoding, must_have_columns=True)
        [self._expected] = layout.other_fields

    def run(self, files: Sequence[str], against: str | None, differences: str | None) -> tuple[Score, list[RecordId]]:
        """Return the score, and the ids that only one of two runs has."""
        with open_output(differences, "differences") as file:
            cases = self._cases(files, file)
            if against is not None:
                return self._compare(cases, self._cases([against], file), file)
            tally = Tally()
            for case in cases:
                tally.add(_written(self._grade(case, self._expected_in(case)), file))
            return tally.score(), []

    def _compare(
        self, after: Iterator[_Case], before: Iterator[_Case], differences: BinaryIO | None
    ) -> tuple[Score, list[RecordId]]:
        earlier = dict(_keyed(before))
        tally = Tally(is_paired=True)
        unmatched = []
        for key, case in _keyed(after):
            if (twin := earlier.pop(key, None)) is None:
                unmatched.append(case.id)
                continue
            expected = self._expected_in(case)
            self._require_same_label(expected, case, twin)
            tally.add(_written(self._grade(case, expected), differences), self._grade(twin, expected))
        if not (score := tally.score()).records:
            raise UsageError("the two runs have no id in common")
        return score, [*unmatched, *(case.id for case in earlier.values())]

    def _require_same_label(self, expected: Node, case: _Case, twin: _Case) -> None:
        """Ids that are only row numbers may pair up records that have nothing to do with each other."""
        with suppress(ParseError):
            label = field_in(twin.data, self._expected)
            if label is None or label == field_in(case.data, self._expected):
                return
            if expected.whole != self._expected_in(twin).whole:
                raise UsageError(f"{case.name} and {twin.name} have different expected values")

    def _cases(self, names: Sequence[str], output: BinaryIO | None) -> Iterator[_Case]:
        """Yield the records. One without a reply counts as refused, but if none has one, the field's name is wrong."""
        fault: str | None = "there are no records"
        for case in map(self._case, read_inputs(names, self._reader, [output])):
            if fault and isinstance(case.reply, ParseError):
                fault = f"no record can be scored; the last is {case.name}: {one_line(case.reply.problems)}"
            else:
                fault = None
            yield case
        if fault:
            raise UsageError(fault)

    def _case(self, record: Record) -> _Case:
        file = input_name(record.file or "")
        place = f"{file}, line {record.line}" if record.line else file
        with _stopping_as(f"cannot read {place}"):
            data = record.decoded()
        if self._layout.field is None and not is_batch_line(data):
            raise UsageError(f"name the reply in {place} with --field; {what_it_has(data)}")
        try:
            reply = self._layout.reply_in(data, None)
        except ParseError as error:
            reply = error
        own_id = self._layout.id_of(data)
        known_as = record.number if own_id is None else own_id
        return _Case(data, reply, known_as, own_id is not None, f"record {show_id(known_as)} ({place})")

    def _expected_in(self, case: _Case) -> Node:
        with _stopping_as(f"{case.name} has no expected value"):
            label = field_in(case.data, self._expected)
        with running_user_code(f"validating the expected value of {case.name} failed"):
            try:
                return self._scorer.expected_value(label, case.name)
            except DefinitionError as error:
                raise UsageError(str(error)) from error

    def _grade(self, case: _Case, expected: Node) -> Graded:
        with _stopping_as(f"{case.name} has no source"):
            sources = self._layout.using_sources_in(case.data)
        with sources, running_user_code(f"validating the reply of {case.name} failed"):
            return self._scorer.grade(case.id, expected, case.reply)


@contextmanager
def _stopping_as(failure: str) -> Iterator[None]:
    """Report a fault of a record as ``failure: cause``."""
    try:
        yield
    except ParseError as error:
        raise UsageError(f"{failure}: {one_line(error.problems)}") from error


def _keyed(cases: Iterator[_Case]) -> Iterator[tuple[str, _Case]]:
    """Yield each case under its id as text, since a table cannot tell 7 from "7"."""
    seen: set[str] = set()
    for case in cases:
        if not case.has_id:
            raise UsageError(f"{case.name} has no id, by which two runs are matched; name it with --id-field")
        if (key := str(case.id)) in seen:
            raise UsageError(f"{case.name} has the id of an earlier record")
        seen.add(key)
        yield key, case


def _written(record: Graded, differences: BinaryIO | None) -> Graded:
    if differences is not None and record.errors:
        refusal = record.refusal and str(record.refusal)
        errors = [mark._asdict() for mark in record.errors]
        line = {"id": record.id, "refusal": refusal, "differences": errors}
        data = to_jsonable_python(line, inf_nan_mode="strings", bytes_mode="base64", fallback=str)
        write_output(differences, json_text(data))
    return record
