"""``StreamParser``, and streams of drafts and items as iterators."""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import Any, Unpack, overload

from typing_extensions import TypeForm

from atomic_schemas.notation.locales import current_locale
from atomic_schemas.parsing import ParseOptions, check_options, try_parse
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.parsing.streaming.arrival import Arrival
from atomic_schemas.parsing.streaming.drafts import Drafter, ScalarMaker, empty_draft
from atomic_schemas.parsing.streaming.items import ItemReader
from atomic_schemas.reading.providers.formats import events_of
from atomic_schemas.reading.providers.reply import Reply
from atomic_schemas.reading.syntax.limits import LimitError
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import shape_of

type _Feed = Callable[[object], Iterable[Any]]
type _Close = Callable[[], Iterable[Any]]


class StreamParser[T]:
    """Parses a reply chunk by chunk. The options are those of ``parse``.

    >>> parser = StreamParser(list[str])
    >>> parser.feed('Sure: ["tea", "cof')
    ['tea', 'cof']
    >>> parser.feed('fee"]') and parser.close()
    ['tea', 'coffee']
    """

    def __init__(self, target: TypeForm[T], **options: Unpack[ParseOptions]) -> None:
        check_options(options)
        self._target, self._options = target, options
        self._shape = shape_of(target)
        self._arrival = Arrival(self._shape)
        self._make_scalar = ScalarMaker(
            options.get("locale") or declared_options(target).get("locale") or current_locale()
        )
        self._drafter: Drafter | None = None
        self._draft = empty_draft(self._shape)
        self._is_drafting = True
        self._is_closed = False
        self.repairs: tuple[Repair, ...] = ()
        """The repairs that the result took, once ``close`` has returned."""

    @property
    def reply(self) -> Reply:
        """All that has arrived. From a provider's events, it has the tool calls, the stop reason and the usage too."""
        return self._arrival.reply()

    def feed(self, chunk: object) -> Any:
        """Add the next piece of text, or the next event of a provider's stream, and return a draft of the answer.

        A draft has the target's own types, with None for what has not arrived. It is not validated, holds no half of
        a number or an enum member, and never changes. A single value, such as a number, has no draft: it is None.

        Raises:
            ParseError: The reply has grown beyond a limit, or an event is malformed.
        """
        if self._is_closed:
            raise ValueError("this StreamParser is closed")
        values = self._arrival.feed(chunk)
        if self._arrival.follower.is_fresh:
            self._arrival.follower.is_fresh = False
            self._draft = empty_draft(self._shape)
        try:
            for value in values if self._is_drafting else ():
                self._update_draft(value)
        except (RecursionError, LimitError):
            # A draft needs more stack or more time than is allowed, so the last one stands.
            self._is_drafting = False
        return self._draft

    def close(self, *, cut_off: bool = False) -> T:
        """Return what ``parse`` gives for the whole reply, or raise its ``ParseError``.

        If you fed it text, pass ``cut_off=True`` where the provider said that it stopped the reply early.
        """
        self._is_closed = True
        reply = replace(self.reply, cut_off=True) if cut_off else self._arrival.close()
        with self._arrival.as_it_began():
            result = try_parse(reply, self._target, **self._options)
        if not result.ok:
            raise result.error
        self.repairs = result.repairs
        value: T = result.value
        return value

    def _update_draft(self, value: Any) -> None:
        if self._drafter is None or self._drafter.raw is not value:
            self._drafter = Drafter(value, self._shape, self._make_scalar)
        # A bracket with nothing in it yet may be prose, so it does not wipe the draft of an earlier value.
        progress = self._arrival.follower.progress
        if (value or progress.text) and (draft := self._drafter.draft(progress)) is not None:
            self._draft = draft


def stream_drafts[T](chunks: Iterable[object], target: TypeForm[T], **options: Unpack[ParseOptions]) -> Iterator[T]:
    """Yield a draft for each chunk, and last the validated value. Raises ``ParseError`` at the end if there is none.

    ``chunks`` are pieces of text, or the stream that a provider's SDK returned.
    """
    parser = StreamParser(target, **options)
    return _follow(chunks, lambda chunk: [parser.feed(chunk)], lambda: [parser.close()])


def stream_drafts_async[T](
    chunks: AsyncIterable[object], target: TypeForm[T], **options: Unpack[ParseOptions]
) -> AsyncIterator[T]:
    """Do as ``stream_drafts`` does, for an asynchronous stream."""
    parser = StreamParser(target, **options)
    return _follow_async(chunks, lambda chunk: [parser.feed(chunk)], lambda: [parser.close()])


@overload
def stream_items[T](
    chunks: Iterable[object], target: TypeForm[Sequence[T] | Set[T]], *, context: Any = None
) -> Iterator[T]: ...
@overload
def stream_items(
    chunks: Iterable[object], target: Any, *, field: str | None = None, context: Any = None
) -> Iterator[Any]: ...
def stream_items(
    chunks: Iterable[object], target: Any, *, field: str | None = None, context: Any = None
) -> Iterator[Any]:
    """Yield each item of a list, validated, as soon as it is finished.

    The list is the target itself, or its ``field``, which may be left out if there is only one list. The whole reply
    is validated at its end, so a ``ParseError`` can follow items that were good in themselves.
    """
    reader = ItemReader(target, field, context)
    return _follow(chunks, reader.feed, reader.close)


@overload
def stream_items_async[T](
    chunks: AsyncIterable[object], target: TypeForm[Sequence[T] | Set[T]], *, context: Any = None
) -> AsyncIterator[T]: ...
@overload
def stream_items_async(
    chunks: AsyncIterable[object], target: Any, *, field: str | None = None, context: Any = None
) -> AsyncIterator[Any]: ...
def stream_items_async(
    chunks: AsyncIterable[object], target: Any, *, field: str | None = None, context: Any = None
) -> AsyncIterator[Any]:
    """Do as ``stream_items`` does, for an asynchronous stream."""
    reader = ItemReader(target, field, context)
    return _follow_async(chunks, reader.feed, reader.close)


# The public functions are not generators, so that they see the sources that are in force when they are called.
def _follow(chunks: Iterable[object], feed: _Feed, close: _Close) -> Iterator[Any]:
    for chunk in events_of(chunks):
        yield from feed(chunk)
    yield from close()


async def _follow_async(chunks: AsyncIterable[object], feed: _Feed, close: _Close) -> AsyncIterator[Any]:
    async for chunk in events_of(chunks):
        for each in feed(chunk):
            yield each
    for each in close():
        yield each
