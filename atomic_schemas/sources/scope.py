"""Which sources are in use. The parser imports this module, so it loads nothing that searches."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from typing import TYPE_CHECKING, Literal, Protocol

from pydantic import BaseModel

from atomic_schemas.context_vars import setting
from atomic_schemas.errors import DefinitionError
from atomic_schemas.reading.syntax.values import members_in

if TYPE_CHECKING:
    from atomic_schemas.sources.search import Search

_SETS_KEPT = 8
# Some 3,000 pages, which is more than a model reads at once. The indexes take many times a text's size.
_LONGEST_SOURCE = 10_000_000
# The way to the words of a request, in any provider's form. Files and the schema lie under other keys.
_KEYS_OF_WORDS = (
    *("system", "instructions", "preamble", "config", "system_instruction"),
    *("messages", "input", "contents", "chat_history", "message", "content", "parts", "text"),
)
_JSON_ESCAPE = re.compile(r'\\["\\nrt]')


class Document(Protocol):
    """What is read of a ``DocumentSchema``."""

    @property
    def source(self) -> str: ...
    @property
    def content(self) -> str: ...


@dataclass(frozen=True)
class SourceText:
    """One text. The chunks of a document share its name, and a text that was given alone has the empty name."""

    name: str
    text: str
    chunk: int

    @cached_property
    def search(self) -> "Search":
        from atomic_schemas.sources.search import Search

        return Search(self.text)

    def __reduce__(self) -> tuple[type["SourceText"], tuple[str, str, int]]:
        # A worker process builds its own indexes.
        return SourceText, (self.name, self.text, self.chunk)


type Sources = str | Mapping[str, str] | Document | Sequence[Document]
type Scope = tuple[SourceText, ...] | Literal["unchecked"] | None

_scope: ContextVar[Scope] = ContextVar("sources", default=None)
_parsing: ContextVar[tuple[object, list[tuple[SourceText, ...]]]] = ContextVar("context", default=(None, []))
_prompt: ContextVar[Callable[[], str] | None] = ContextVar("prompt", default=None)
using_scope = partial(setting, _scope)


def using_sources(sources: Sources) -> AbstractContextManager[None]:
    """Check ``Sourced`` fields and citations against ``sources`` for the length of a ``with`` block.

    ``sources`` is a text, a mapping of names to texts, or ``DocumentSchema`` instances. They hold for the current
    thread or task, and for the tasks that it starts. An inner block replaces an outer one.

    Raises:
        TypeError: ``sources`` has none of these forms.
        DefinitionError: a text has over ten million characters.
    """
    return using_scope(read_sources(sources))


def unchecked() -> AbstractContextManager[None]:
    """Neither need sources nor consult them, in a block that builds or reloads what is not a model's reply."""
    return using_scope("unchecked")


def current_scope() -> Scope:
    """Return what is in force, for work that goes on later or in another process."""
    return _scope.get()


def sources_in_use(context: object = None) -> tuple[SourceText, ...] | None:
    """Return the sources in Pydantic's validation ``context``, or else those of the innermost ``using_sources``."""
    scope = _scope.get()
    if scope == "unchecked":
        return None
    given = context.get("sources") if isinstance(context, Mapping) else None
    if given is None:
        return scope
    held, read = _parsing.get()
    if held is not context:
        return read_sources(given)
    read[:] = read or [read_sources(given)]
    return read[0]


def holding(context: object) -> AbstractContextManager[None]:
    """Read the sources in ``context`` once for the whole of a ``with`` block, and not again for every field."""
    return setting(_parsing, (context, []))


def sources_to_cite(context: object = None) -> tuple[SourceText, ...] | None:
    """Return the sources in use or, failing those, the prompt that the reply answers."""
    sources, prompt = sources_in_use(context), _prompt.get()
    return read_sources(prompt()) if sources is None and _scope.get() is None and prompt is not None else sources


def answering[T](request: object, read: Callable[[object], T], reply: object) -> T:
    """Read ``reply`` as the answer to a text, to messages, or to the arguments of a provider's SDK."""
    context = copy_context()
    context.run(_prompt.set, None if request is None else cache(lambda: "\n\n".join(_texts_in(request))))
    return context.run(read, reply)


def _texts_in(part: object) -> Iterator[str]:
    """What the model itself said supports no citation."""
    if isinstance(part, str):
        # An agent sends its messages as JSON, and a model quotes what that stands for.
        yield from dict.fromkeys([part, _JSON_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), part)])
    elif isinstance(part, Mapping | BaseModel):
        entries = members_in(part)
        if entries.get("role") not in ("assistant", "model", "CHATBOT"):
            yield from _texts_in([entries.get(key) for key in _KEYS_OF_WORDS])
    elif isinstance(part, Sequence):
        for each in part:
            yield from _texts_in(each)


def require_sources(context: object = None) -> None:
    """Raise ``DefinitionError`` if a reply that is parsed now would have its ``Sourced`` fields go unchecked."""
    if sources_in_use(context) is None and _scope.get() != "unchecked":
        raise DefinitionError(
            "The schema has a Sourced field, but there are no sources to check it against. Make the call inside "
            '`with using_sources(text):`, in the same thread, or pass context={"sources": text}'
        )


def read_sources(sources: object) -> tuple[SourceText, ...]:
    """Return sources of any form as named texts. Raises ``TypeError`` for what is none of the forms."""
    if isinstance(sources, str):
        named: tuple[tuple[object, object], ...] = (("", sources),)
    elif isinstance(sources, Mapping):
        named = tuple(sources.items())
    else:
        documents = sources if isinstance(sources, Sequence) else [sources]
        named = tuple((getattr(each, "source", None), getattr(each, "content", None)) for each in documents)
    if all(isinstance(name, str) and isinstance(text, str) for name, text in named):
        return _sources_of(named)
    # Not a DefinitionError, which is a ValueError too: inside a validator, Pydantic would blame the reply for it.
    raise TypeError("sources must be a text, a mapping of names to texts, or DocumentSchemas; read a file's text first")


# A context is read again for every field, and must not lose its indexes in between.
@lru_cache(maxsize=_SETS_KEPT)
def _sources_of(named: tuple[tuple[str, str], ...]) -> tuple[SourceText, ...]:
    if any(len(text) > _LONGEST_SOURCE for _, text in named):
        raise DefinitionError(
            f"A source has over {_LONGEST_SOURCE:,} characters; give the part that the model was shown"
        )
    chunks: defaultdict[str, Iterator[int]] = defaultdict(count)
    return tuple(SourceText(name, text, next(chunks[name])) for name, text in named)
