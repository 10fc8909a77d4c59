"""The options of the commands that read replies."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from atomic_schemas.cli.console import UsageError

if TYPE_CHECKING:
    from atomic_schemas.parsing import ParseOptions


_MODE = "exact repairs nothing; repair, the default, recovers what the reply plainly says; salvage may also drop data."
_KEYS = "How closely a key must match its field: same, the default, ignores case and separators; similar takes a typo."
_UNKNOWN_KEYS = "Drop, or refuse, every key that matches no field. By default it is refused while a field is unfilled."
_ENCODING = "The encoding of every input, such as cp1252 or gbk. UTF-8, -16 and -32 need no naming."
_LOCALE = "How the replies and their sources write numbers and dates, such as de_DE."
_FIELD = "The column, key or dotted path under which each record holds its reply."
_ID_FIELD = "The same for its id, if that is not custom_id or id."
_CITATION = "atomic_schemas.catalog.answers.CitationSchema"

Mode = Annotated[Literal["exact", "repair", "salvage"] | None, typer.Option(help=_MODE)]
Keys = Annotated[Literal["exact", "same", "similar"] | None, typer.Option(help=_KEYS)]
UnknownKeys = Annotated[Literal["drop", "refuse"] | None, typer.Option(help=_UNKNOWN_KEYS)]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help=_ENCODING)]
Locale = Annotated[str | None, typer.Option(metavar="NAME", help=_LOCALE)]
Field = Annotated[str | None, typer.Option(metavar="NAME", help=_FIELD)]
IdField = Annotated[str | None, typer.Option(metavar="NAME", help=_ID_FIELD)]


def parse_options(encoding: str | None, **given: str | None) -> "ParseOptions":
    """Check the options, and return those of ``parse`` that were given. The rest are left to the schema's own."""
    from atomic_schemas.parsing import check_options
    from atomic_schemas.parsing.batches.files import require_encoding

    options = cast("ParseOptions", {name: each for name, each in given.items() if each is not None})
    try:
        require_encoding(encoding)
        check_options(options)
    except ValueError as error:
        raise UsageError(str(error)) from error
    return options


def with_source_checks(target: Any, *, has_sources: bool) -> Any:
    """Return the type to parse. Unless a schema marks what the sources must state, they must state all of it."""
    from atomic_schemas.shapes import Record, descendants, shape_of
    from atomic_schemas.sources.api import Sourced

    shape = shape_of(target)
    if shape.needs_sources and not has_sources:
        raise UsageError("the schema has a Sourced field; name the text to check it against with --source")
    if shape.needs_sources or not has_sources:
        return target
    classes = filter(None, (each.origin() for each in descendants(shape) if isinstance(each, Record)))
    # An answer with citations is in the model's own words. The name spares an import that takes seconds.
    has_citations = any(f"{base.__module__}.{base.__name__}" == _CITATION for cls in classes for base in cls.__mro__)
    return target if has_citations else cast(Any, Sourced)[target]
