"""The items of a list in a reply, each validated as soon as it is finished."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, NotRequired, Required, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typing_extensions import ReadOnly

from atomic_schemas.errors import DefinitionError, ParseError, Problem
from atomic_schemas.notation.locales import using_locale
from atomic_schemas.parsing import parse
from atomic_schemas.parsing.choosing.selection import find_answer
from atomic_schemas.parsing.fitting.keys import fields_named, key_index
from atomic_schemas.parsing.fitting.wrappers import names_a_failure
from atomic_schemas.parsing.options import Target, target_for
from atomic_schemas.parsing.results import refusal
from atomic_schemas.parsing.streaming.arrival import Arrival
from atomic_schemas.parsing.validation import fit_and_validate
from atomic_schemas.reading.syntax.limits import LimitError
from atomic_schemas.reading.syntax.values import same_value
from atomic_schemas.shapes import Field, Items, Record, Shape, shape_of, sole_member


class ItemReader:
    """Reads the items of the target, or of its list ``field``."""

    def __init__(self, target: Any, field: str | None, context: Any) -> None:
        self._target, self._context = target, context
        shape = shape_of(target)
        self._record = member if isinstance(member := sole_member(shape), Record) else None
        self._field = _list_field(self._record, field) if self._record else None
        if self._field is None and (field is not None or not _is_list(shape)):
            raise DefinitionError(f"{target!r} is neither a list nor a schema with a list field")
        self._arrival = Arrival(shape)
        self._source: list[Any] | None = None
        self._given: list[Any] = []
        """The fitted data of each item given so far."""
        self._is_waiting_for_the_end = False

    # A target needs its sources, which may be given only around the reading of the stream.
    @cached_property
    def _whole(self) -> Target:
        return target_for(self._target, self._context)

    @cached_property
    def _one_item(self) -> Target:
        list_type = _annotation(self._record, self._field) if self._record and self._field else self._target
        return target_for(_bare(list_type), self._whole.context, locale=self._whole.locale)

    def feed(self, chunk: object) -> Iterator[Any]:
        """Yield the items that ``chunk`` finishes."""
        for value in self._arrival.feed(chunk):
            items = self._find_list(value)
            if items is not None and (not self._given or items is self._source):
                self._is_waiting_for_the_end &= items is self._source
                self._source = items
                yield from self._newly_finished(items)

    def close(self) -> Iterator[Any]:
        """Validate the whole reply, and yield the items that only it reveals."""
        text = self._arrival.follower.text()
        with self._arrival.as_it_began():
            result = parse(self._arrival.close(), self._target, context=self._whole.context)
        if self._field:
            result = result.get(self._field.name) if isinstance(result, dict) else getattr(result, self._field.name)
        if self._given and not same_value(self._final_data(text)[: len(self._given)], self._given):
            problem = Problem((), "The items given so far are not the start of the reply's final list")
            raise ParseError("ambiguous", [problem], text)
        yield from list(result or ())[len(self._given) :]

    def _final_data(self, text: str) -> list[Any]:
        """Return the list as it went to Pydantic, before any default or validator could make its items differ."""
        with self._arrival.as_it_began(), using_locale(self._whole.locale):
            data = find_answer(text, self._whole).data
        if self._field:
            data = next((data[key] for key in self._field.keys if key in data), None)
        return data if isinstance(data, list) else []

    def _newly_finished(self, items: list[Any]) -> Iterator[Any]:
        for item in items[len(self._given) :]:
            if self._is_waiting_for_the_end or id(item) in self._arrival.follower.progress.open_ids:
                return
            try:
                with self._arrival.as_it_began(), using_locale(self._whole.locale):
                    outcome = fit_and_validate([item], self._one_item)
            except LimitError as error:
                outcome = refusal("too_large", str(error))
            # An invalid item may belong to a template. If not, the whole reply is refused at its end.
            self._is_waiting_for_the_end = bool(outcome.faults)
            if not outcome.faults:
                self._given += outcome.data
                yield from outcome.value

    def _find_list(self, value: Any) -> list[Any] | None:
        """Return the list as the reader holds it, looking inside any wrappers."""
        while type(value) is dict and value:
            named = {key: fields_named(key, key_index(self._record)) for key in value} if self._record else {}
            if any(named.values()):
                found = next((value[key] for key, fields in named.items() if fields == [self._field]), None)
                return found if type(found) is list else None
            if len(value) > 1 or names_a_failure(key := next(iter(value))):
                return None
            value = value[key]
        is_whole_target = self._record is None or len(self._record.fields) == 1
        return value if type(value) is list and is_whole_target else None


def _is_list(shape: Shape) -> bool:
    return isinstance(member := sole_member(shape), Items) and not member.prefix


def _list_field(record: Record, name: str | None) -> Field:
    lists = [field for field in record.fields if _is_list(field.shape)]
    wanted = [field for field in lists if name in (None, field.name)]
    if len(wanted) != 1:
        names = ", ".join(field.name for field in lists) or "none"
        raise DefinitionError(f"field= must name one list field of {record.name}; it has {names}")
    return wanted[0]


def _annotation(record: Record, field: Field) -> Any:
    cls = record.origin()
    if cls and issubclass(cls, BaseModel):
        return cls.__pydantic_fields__[field.name].annotation
    return get_type_hints(cls, include_extras=True)[field.name]


def _bare(annotation: Any) -> Any:
    """A bound on the whole list does not hold for one item at a time, and a TypedDict's qualifiers are not types."""
    while get_origin(annotation) in (Annotated, Required, NotRequired, ReadOnly):
        annotation = get_args(annotation)[0]
    return annotation
