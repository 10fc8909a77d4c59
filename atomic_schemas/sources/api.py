"""``Sourced`` and ``locate``."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_origin

from pydantic import GetCoreSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError
from atomic_schemas.fields.stated import Stated
from atomic_schemas.notation.locales import current_locale, load_locale, using_locale
from atomic_schemas.sources.checking import require_stated
from atomic_schemas.sources.leaves import leaves_of
from atomic_schemas.sources.places import Span, places_of
from atomic_schemas.sources.scope import Sources, read_sources, sources_in_use


@dataclass(frozen=True)
class _MustBeStated:
    """The metadata of a ``Sourced`` type."""

    marks: tuple[Stated, ...]
    """Those of the type that it wraps, which Pydantic hands over stripped of its metadata."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        annotation = Annotated[source, *self.marks] if self.marks else source
        return core_schema.with_info_after_validator_function(
            partial(_check_sourced, annotation), handler(source), metadata={"needs_sources": True}
        )


def _check_sourced(annotation: Any, value: Any, info: ValidationInfo) -> Any:
    sources = sources_in_use(info.context)
    if sources is not None:
        require_stated(value, annotation, sources, info.field_name)
    return value


if TYPE_CHECKING:
    _T = TypeVar("_T")
    Sourced = Annotated[_T, "must be stated in the sources"]
else:

    class Sourced:
        """``Sourced[T]`` is a ``T`` whose value must be stated in the sources: see ``using_sources``.

        It is a plain ``T`` to a type checker, a provider and the program. A list or a nested schema is checked by its
        leaves. It catches invented and reworded values, not a wrong choice among those that the sources state.

        >>> from atomic_schemas import try_parse, using_sources
        >>> with using_sources("Total: €1.190,00"):
        ...     try_parse("1190", Sourced[int]).ok, try_parse("190", Sourced[int]).ok
        (True, False)
        """

        def __class_getitem__(cls, annotation: Any) -> Any:
            metadata = annotation.__metadata__ if get_origin(annotation) is Annotated else ()
            return Annotated[annotation, _MustBeStated(tuple(each for each in metadata if isinstance(each, Stated)))]

        @classmethod
        def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
            raise DefinitionError("Sourced needs the type of the value, as in Sourced[str]")


def locate(value: object, sources: Sources, *, locale: str | None = None) -> dict[Path, list[Span]]:
    """Return, by the path of each leaf of ``value``, the passages that state it; none for a leaf that is not stated.

    The first is the leaf's own: the one nearest to the other values of its record. If more than ten leaves have one
    value, each gets only its own.

    ``value`` is an instance of any schema, or plain data. None, booleans, the tags of unions and the reasoning of a
    ``Reasoned`` are left out. ``locale`` is as for ``parse``, and by default that of the schema's ``parse_options``.

    >>> locate({"total": 1190, "tax": 19}, "Total: €1.190,00")
    {('total',): [Span(source='', start=8, end=16, text='1.190,00', chunk=0)], ('tax',): []}

    Raises:
        TypeError: ``sources`` is not a text, a mapping of names to texts, or a sequence of ``DocumentSchema``.
        ValueError: ``locale`` is unknown.
    """
    texts, leaves = read_sources(sources), [leaf for leaf in leaves_of(value) if leaf.is_sought]
    with using_locale_of(value, locale):
        return {leaf.path: spans for leaf, spans in zip(leaves, places_of(leaves, texts), strict=True)}


def using_locale_of(value: object, locale: str | None) -> AbstractContextManager[None]:
    """Read the sources in ``locale``, or else in the one that ``value`` would have been parsed in."""
    declared = getattr(type(value), "parse_options", None)
    locale = locale or (declared.get("locale") if isinstance(declared, Mapping) else None) or current_locale()
    if locale is not None:
        load_locale(locale)
    return using_locale(locale)
