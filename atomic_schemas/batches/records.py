"""One record of a batch, before and after it is parsed."""

from dataclasses import dataclass
from typing import NamedTuple

from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.repairs import Repair

type RecordId = str | int | None


class Record(NamedTuple):
    content: object
    file: str | None = None
    number: int = 1
    line: int | None = None
    is_json: bool = False
    """Whether text is a JSON record, which holds or is the reply, and not a reply as the model wrote it."""
    error: ParseError | None = None
    """Why the record could not be read."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchResult[T]:
    """What became of one record.

    Attributes:
        id: The record's own id, if it has one.
        file: The file that it came from, if any.
        number: Its position among the records of that file, or of the iterable, from 1.
        line: The line of that file on which it starts.
        value: The validated value; None if it was refused.
        repairs: What was changed to get the value.
        error: Why it was refused; None if it was not.
        input: The whole record as it was read, if it was refused.
    """

    id: RecordId = None
    file: str | None = None
    number: int = 1
    line: int | None = None
    value: T | None = None
    repairs: tuple[Repair, ...] = ()
    error: ParseError | None = None
    input: object = None

    @property
    def ok(self) -> bool:
        """Whether the record gave a value."""
        return self.error is None


def record_error(code: ErrorCode, cause: str) -> ParseError:
    """Return the error for a record that fails as a whole."""
    return ParseError(code, [Problem((), cause)])
