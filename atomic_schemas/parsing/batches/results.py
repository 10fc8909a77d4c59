"""What becomes of each record."""

import string
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from atomic_schemas.errors import ParseError
from atomic_schemas.parsing import ParseOptions, try_parse
from atomic_schemas.parsing.batches.records import Layout, Record, decode_record, decode_start, record_error
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.scope import Scope, current_scope, require_sources, using_scope

# An id comes early in a record, and a damaged record may be huge.
_SEARCHED_FOR_ID = 65536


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

    id: str | int | None = None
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


# A type checker narrows only a union. These two exist for it alone: at run time every result is a plain BatchResult.
if TYPE_CHECKING:

    @dataclass(frozen=True, kw_only=True)
    class AcceptedRecord[T](BatchResult[T]):
        value: T
        error: None = None

        @property
        def ok(self) -> Literal[True]: ...

    @dataclass(frozen=True, kw_only=True)
    class RefusedRecord[T](BatchResult[T]):
        value: None = None
        error: ParseError

        @property
        def ok(self) -> Literal[False]: ...


@dataclass
class Checker:
    """Gives every record a result, whatever is wrong with the record."""

    target: Any
    layout: Layout
    options: ParseOptions
    scope: Scope = field(default_factory=current_scope)
    """The sources in use when the batch was asked for. It runs later, and perhaps in other processes."""

    def __post_init__(self) -> None:
        if self.layout.source_field is None and shape_of(self.target).needs_sources:
            require_sources(self.options.get("context", declared_options(self.target).get("context")))

    def check(self, record: Record) -> BatchResult[Any]:
        try:
            return self._parse(record)
        except ParseError as error:
            return self._refused(record, error)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - The user's validators ran, and may raise anything.
            return self.crashed(record, f"{type(error).__name__}: {error}")

    def crashed(self, record: Record, cause: str) -> BatchResult[Any]:
        """Return the result of a record that broke a validator, or its worker process."""
        return self._refused(record, record_error("invalid", f"Validation crashed: {cause}"))

    def finish(self, value: Any) -> Any:
        """Return what a result holds for a validated value."""
        return value

    def _parse(self, record: Record) -> BatchResult[Any]:
        if record.error:
            return self._refused(record, record.error)
        text = record.json_text
        data = record.content if text is None else decode_record(text)
        reply = self.layout.reply_in(data, text)
        if self.scope is None and self.layout.source_field is None:
            parsed = try_parse(reply, self.target, **self.options)
        else:
            with using_scope(self.scope), self.layout.using_sources_in(data):
                parsed = try_parse(reply, self.target, **self.options)
        if parsed.error is not None:
            return self._refused(record, parsed.error)
        return _result(record, self.layout.id_of(data), value=self.finish(parsed.value), repairs=parsed.repairs)

    def _refused(self, record: Record, error: ParseError) -> BatchResult[Any]:
        # A traceback would keep the parser's working data alive for as long as the result.
        error.__traceback__ = error.__context__ = None
        return _result(record, self._find_id(record), error=error, input=record.content)

    def _find_id(self, record: Record) -> str | int | None:
        if (text := record.json_text) is None:
            return self.layout.id_of(record.content)
        try:
            return self.layout.id_of(decode_record(text))
        except ParseError:
            # The digits at the very end may be only the first of a number's.
            return self.layout.id_of(decode_start(text[:_SEARCHED_FOR_ID].rstrip(string.digits)))


def _result(record: Record, record_id: str | int | None, **outcome: Any) -> BatchResult[Any]:
    return BatchResult(id=record_id, file=record.file, number=record.number, line=record.line, **outcome)
