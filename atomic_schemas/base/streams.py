"""A streamed reply: its drafts, and then its result."""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from inspect import isawaitable
from itertools import chain, islice
from typing import Any

from atomic_schemas.base.calls import ClientCall
from atomic_schemas.base.results import InvalidReplyError, result_of
from atomic_schemas.parsing.streaming import StreamParser
from atomic_schemas.reading.providers import is_event, reply_in_or_raise


class StreamedReply(StreamParser[Any]):
    """Follows one stream. ``extract`` is instructor's way to the text, for events of a format that we do not read."""

    def __init__(self, call: ClientCall) -> None:
        super().__init__(call.target, **call.options)
        self._call = call
        self._held: list[Any] = []
        self._pieces = 0

    def follow(self, events: Iterable[Any], extract: Callable[..., Iterable[str]] | None) -> Iterator[Any]:
        try:
            rest = iter(events)
            first = list(islice(rest, 1))
            chunks: Iterable[Any] = chain(first, rest)
            for chunk in extract(chunks) if extract and not all(map(is_event, first)) else chunks:
                yield from self._drafts_after(chunk)
        except Exception as error:  # noqa: BLE001
            self.feed(reply_in_or_raise(error))
        finally:
            getattr(events, "close", lambda: None)()
        yield from self._last()

    async def follow_async(
        self, events: AsyncIterable[Any], extract: Callable[..., AsyncIterable[str]] | None
    ) -> AsyncIterator[Any]:
        try:
            rest = aiter(events)
            if (first := await anext(rest, None)) is not None:
                chunks = _chain_async(first, rest)
                async for chunk in extract(chunks) if extract and not is_event(first) else chunks:
                    for draft in self._drafts_after(chunk):
                        yield draft
        except Exception as error:  # noqa: BLE001
            self.feed(reply_in_or_raise(error))
        finally:
            if isawaitable(closing := getattr(events, "aclose", getattr(events, "close", lambda: None))()):
                await closing
        for each in self._last():
            yield each

    def _drafts_after(self, chunk: object) -> list[Any]:
        draft = self.feed(chunk)
        if not self._arrival.has_grown:
            return []
        self._pieces += 1
        # Some servers send the reply in one piece, and instructor can ask again only while no draft is out.
        if self._pieces == 1:
            self._held = [draft]
            return []
        drafts, self._held = [*self._held, draft], []
        return drafts

    def _last(self) -> list[Any]:
        with self._arrival.as_it_began():
            result = self._call.read(self._arrival.close())
        if not result.ok and result.error.code != "invalid":
            raise result.error
        return [*self._held, result_of(result, InvalidReplyError)]


async def _chain_async(first: Any, rest: AsyncIterator[Any]) -> AsyncIterator[Any]:
    yield first
    async for event in rest:
        yield event
