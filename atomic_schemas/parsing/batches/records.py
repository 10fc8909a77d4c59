"""One record of a batch: its JSON, where in that the reply and the id are, and what becomes of it."""

import dataclasses
import json
import string
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import jiter

from atomic_schemas.display import excerpt, first_few
from atomic_schemas.errors import DefinitionError, ParseError
from atomic_schemas.parsing import ParseOptions, try_parse
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.reading.providers.batch_lines import batch_line_id, is_batch_line
from atomic_schemas.reading.providers.formats import is_response, read_reply
from atomic_schemas.reading.providers.node import unreadable
from atomic_schemas.repairs import Repair
from atomic_schemas.sources.scope import Scope, current_scope, using_scope, using_sources
from atomic_schemas.stored_json import RepeatedKeyError, json_decoder

ID_KEYS = ("custom_id", "id")
# An id comes early in a record, and a damaged record may be huge.
_SEARCHED_FOR_ID = 65536
_ABSENT = object()

_decoder = json_decoder(parse_float=Decimal, strict=False)


class Record(NamedTuple):
    """A record as it was read, and where it was."""

    content: object
    file: str | None = None
    number: int = 1
    line: int | None = None
    is_json: bool = False
    """Whether text is a JSON record, which holds or is the reply, and not a reply as the model wrote it."""
    error: ParseError | None = None
    """Why the record could not be read."""

    @property
    def json_text(self) -> str | None:
        return self.content if self.is_json and isinstance(self.content, str) else None

    def decoded(self) -> object:
        """Return the record's data. Raises ``ParseError`` if it cannot be read."""
        if self.error:
            raise self.error
        return self.content if (text := self.json_text) is None else _decode(text)


def _decode(text: str) -> Any:
    """Return a record's data, with no number rounded. A program wrote it, so a flaw is damage, and is not repaired.

    Raises:
        ParseError: It is not JSON.
    """
    try:
        return _decoder.decode(text)
    except RepeatedKeyError as error:
        raise unreadable(f"The record cannot be read: {error}", "ambiguous") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise unreadable(f"The record is not valid JSON: {cause}") from None
    except RecursionError:
        raise unreadable("The record is nested too deeply", "too_large") from None
    except (ValueError, ArithmeticError):
        raise unreadable("The record holds a number that is too long", "too_large") from None


def decode_start(text: str) -> Any:
    """Return what can be read of the first value in ``text``, which may be cut off or damaged; or None."""
    try:
        end = json.JSONDecoder().raw_decode(text)[1]
    except json.JSONDecodeError as error:
        end = error.pos
    except (ValueError, RecursionError):
        end = len(text)
    try:
        return jiter.from_json(text[:end].encode(errors="replace"), partial_mode=True)
    except ValueError:
        return None


@dataclass(frozen=True, slots=True)
class Layout:
    """The caller's description of the records. Naming a field implies that there are records."""

    records: bool = False
    field: str | None = None
    id_field: str | None = None
    other_fields: tuple[str, ...] = ()
    """What else the caller will look up in a record, such as its expected value."""
    source_field: str | None = None
    """Where a record holds the sources of its reply."""

    @property
    def named_fields(self) -> list[str]:
        names = (self.field, self.id_field, *self.other_fields, self.source_field)
        return [name for name in names if name is not None]

    @property
    def has_records(self) -> bool:
        return self.records or bool(self.named_fields)

    def id_of(self, data: object) -> str | int | None:
        """Return the id of a record. One that is neither a string nor an integer comes back as text."""
        if is_batch_line(data) and (given := batch_line_id(data)) is not None:
            return _as_id(given)
        names = ID_KEYS if self.id_field is None else (self.id_field,)
        values = (_look_up(data, name) for name in names)
        return _as_id(next((value for value in values if value is not None and value is not _ABSENT), None))

    def reply_in(self, data: object, text: str | None) -> object:
        """Return what to parse, given a record's data and the JSON that it was decoded from, if any.

        Raises:
            ParseError: The record holds no reply, or lacks a field that was named.
        """
        if is_batch_line(data):
            return read_reply(data)
        if self.id_field is not None:
            _require(data, self.id_field)
        if self.field is not None:
            return _require(data, self.field)
        holds_reply = isinstance(data, str) or is_response(data)
        # A record that is itself the answer takes the parser's fast path as text.
        return data if holds_reply or text is None else text

    def using_sources_in(self, data: object) -> AbstractContextManager[None]:
        """Put a record's own sources in use, if records have any.

        Raises:
            ParseError: The record lacks them.
        """
        if self.source_field is None:
            return nullcontext()
        sources: Any = _require(data, self.source_field)
        if isinstance(sources, list):
            sources = {str(number): text for number, text in enumerate(sources, start=1)}
        try:
            return using_sources(sources)
        except DefinitionError as error:
            raise unreadable(str(error), "too_large") from None
        except TypeError:
            cause = f"The record's field {excerpt(self.source_field)} is not a text, or a list or an object of texts"
            raise unreadable(cause) from None


def _as_id(value: object) -> str | int | None:
    if isinstance(value, bool | dict | list):
        return raw_text(value)
    return value if isinstance(value, str | int | None) else str(value)


def field_in(data: object, name: str) -> object:
    """Return what a record holds under a key or a dotted path. Raises ``ParseError`` if it has no such field."""
    if (value := _look_up(data, name)) is _ABSENT:
        raise unreadable(f"The record has no field {excerpt(name)}; {what_it_has(data)}")
    return value


def _require(data: object, name: str) -> object:
    if (value := field_in(data, name)) is None:
        raise unreadable(f"The record's field {excerpt(name)} is null")
    return value


def _look_up(data: object, name: str) -> object:
    """Return the value under a key, or else along a dotted path of keys and list positions."""
    if isinstance(data, Mapping) and name in data:
        return data[name]
    for step in name.split("."):
        if isinstance(data, Mapping) and step in data:
            data = data[step]
        elif isinstance(data, list) and step.removeprefix("-").isdecimal() and -len(data) <= int(step) < len(data):
            data = data[int(step)]
        else:
            return _ABSENT
    return data


def what_it_has(data: object) -> str:
    if not isinstance(data, Mapping):
        return "it is not an object"
    return f"it has {first_few([excerpt(str(key)) for key in data]) or 'none'}"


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
    scope: Scope = dataclasses.field(default_factory=current_scope)
    """The sources in use when the batch was asked for. It runs later, and perhaps in other processes."""

    def check(self, record: Record) -> BatchResult[Any]:
        try:
            data = record.decoded()
            reply = self.layout.reply_in(data, record.json_text)
            with nullcontext() if self.scope is None else using_scope(self.scope):
                return self.judge(record, data, reply)
        except ParseError as error:
            return self._refused(record, error)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - The user's validators ran, and may raise anything.
            return self.crashed(record, f"{type(error).__name__}: {error}")

    def crashed(self, record: Record, cause: str) -> BatchResult[Any]:
        """Return the result of a record that broke a validator, or its worker process."""
        return self._refused(record, unreadable(f"Validation crashed: {cause}", "invalid"))

    def judge(self, record: Record, data: object, reply: object) -> BatchResult[Any]:
        """Return the result of a record's reply."""
        parsed = try_parse(reply, self.target, **self.options)
        if parsed.error is not None:
            return self._refused(record, parsed.error)
        return _result(record, self.layout.id_of(data), value=parsed.value, repairs=parsed.repairs)

    def _refused(self, record: Record, error: ParseError) -> BatchResult[Any]:
        # A traceback would keep the parser's working data alive for as long as the result.
        error.__traceback__ = error.__context__ = None
        return _result(record, self._find_id(record), error=error, input=record.content)

    def _find_id(self, record: Record) -> str | int | None:
        if (text := record.json_text) is None:
            return self.layout.id_of(record.content)
        try:
            return self.layout.id_of(_decode(text))
        except ParseError:
            # The digits at the very end may be only the first of a number's.
            return self.layout.id_of(decode_start(text[:_SEARCHED_FOR_ID].rstrip(string.digits)))


def _result(record: Record, record_id: str | int | None, **outcome: Any) -> BatchResult[Any]:
    return BatchResult(id=record_id, file=record.file, number=record.number, line=record.line, **outcome)
