"""The pages on which a person reviews answers beside their sources. They have no script, and load nothing."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from html import escape
from operator import getitem
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from atomic_schemas.display import Path, first_few, format_path
from atomic_schemas.errors import ParseError
from atomic_schemas.sources.api import using_locale_of
from atomic_schemas.sources.checking import nearest_passage, show_value
from atomic_schemas.sources.leaves import leaves_of
from atomic_schemas.sources.places import Span, places_of
from atomic_schemas.sources.scope import Sources, SourceText, read_sources

if TYPE_CHECKING:
    from jinja2 import Environment

INDEX = "index.html"
PAGE_START = """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
"""By this the command knows a page that it may replace, so it must not change."""

# Each hint searches the whole text, and with more than these the document is more likely the wrong one.
_MOST_HINTS = 50
_WIDEST_LAYOUT = 250
_KINDS = ("faulty", "unfound", "fine")
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Verdict(NamedTuple):
    """What an index says of a page."""

    title: str
    problems: int
    first_problem: str
    has_values: bool
    unfound: int

    @property
    def badness(self) -> tuple[bool, bool, int]:
        return self.problems > 0, not self.has_values, max(self.problems, self.unfound)


class Page(NamedTuple):
    html: str
    verdict: Verdict


@dataclass
class _Row:
    """A value on the page; or, with no value, a problem of the whole object that holds its path."""

    path: Path
    value: str | None
    place: Span | None = None
    is_unfound: bool = False
    nearest: str | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return "faulty" if self.problems else "unfound" if self.is_unfound else "fine"

    @property
    def anchor(self) -> str:
        return _anchor(self.place) if self.place else ""


def source_page(value: object, sources: Sources, *, title: str | None = None, locale: str | None = None) -> str:
    """Return a self-contained HTML page: the leaves of ``value``, each linked to its own place in the sources.

    Those that ``locate`` does not find are marked, and come first. Save the page as UTF-8.
    """
    with using_locale_of(value, locale):
        return render_page(value, read_sources(sources), title or type(value).__name__).html


def render_page(
    value: object,
    sources: tuple[SourceText, ...],
    title: str,
    error: ParseError | None = None,
    *,
    in_index: bool = False,
) -> Page:
    """Return the page of an answer. With an ``error``, ``value`` is what could be made of its data."""
    rows = list(_rows_of(value, sources))
    unfound = sum(row.is_unfound for row in rows)
    page = _render(
        "page.html",
        title=title,
        error=error,
        in_index=in_index,
        has_values=bool(rows),
        found=sum(row.place is not None for row in rows),
        unfound=unfound,
        groups=_grouped(_with_problems(rows, error) if error else rows),
        documents=[(source.name, _has_columns(source.text), "".join(_marked(source, rows))) for source in sources],
    )
    problems = [] if error is None else list(map(str, error.problems or [error]))
    return Page(page, Verdict(title, len(problems), "".join(problems[:1]), bool(rows), unfound))


def render_index(verdicts: Mapping[str, Verdict]) -> str:
    """Return a page that links to those of a batch by their files' names, the worst first."""
    refused = sum(verdict.problems > 0 for verdict in verdicts.values())
    entries = sorted(verdicts.items(), key=lambda entry: entry[1].badness, reverse=True)
    return _render(INDEX, title=f"Records refused: {refused:,} of {len(verdicts):,}", entries=entries)


def _rows_of(value: object, sources: tuple[SourceText, ...]) -> Iterator[_Row]:
    # A flag that was left at its default would only lengthen every line of an invoice.
    leaves = [leaf for leaf in leaves_of(value) if not (leaf.is_default and leaf.value is False)]
    places = iter(places_of([leaf for leaf in leaves if leaf.is_sought], sources))
    misses = 0
    for leaf in leaves:
        row = _Row(leaf.reply_path, _shown(leaf.value))
        if leaf.is_sought:
            row.place = next(iter(next(places)), None)
            row.is_unfound = bool(sources) and not (row.place or leaf.is_default)
        misses += row.is_unfound
        if row.is_unfound and misses <= _MOST_HINTS:
            row.nearest = nearest_passage(leaf.value, sources)
        yield row


def _with_problems(rows: list[_Row], error: ParseError) -> list[_Row]:
    by_path = {row.path: row for row in rows}
    of_objects = []
    for problem in error.problems:
        try:
            given = reduce(getitem, problem.path, error.data)
        except (LookupError, TypeError):
            given = "(missing)"
        if isinstance(given, dict | list) or not problem.path:
            of_objects.append(_Row((*problem.path, ""), None, problems=[problem.message]))
        else:
            by_path.setdefault(problem.path, _Row(problem.path, _shown(given))).problems.append(problem.message)
    return [*of_objects, *by_path.values()]


def _grouped(rows: list[_Row]) -> list[tuple[Path, list[_Row]]]:
    """Put the worst first. A record stays together, since its other values lead to a wrong one's line."""
    groups: defaultdict[Path, list[_Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: _KINDS.index(row.kind)):
        groups[row.path[:-1]].append(row)
    return list(groups.items())


def _shown(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool | None) else show_value(value)


def _has_columns(text: str) -> bool:
    """Say whether wrapping its lines would mix the columns of a table."""
    return "   " in text and max(map(len, text.splitlines())) <= _WIDEST_LAYOUT


def _marked(source: SourceText, rows: list[_Row]) -> Iterator[str]:
    """Yield the text with a mark for each span. Elements only nest, so one that outlasts an open mark prolongs it."""
    names: defaultdict[Span, list[str]] = defaultdict(list)
    for row in rows:
        if row.place and (row.place.source, row.place.chunk) == (source.name, source.chunk):
            names[row.place].append(format_path(row.path))
    text, position = source.text, 0
    ends: list[int] = []
    for span in [*sorted(names, key=lambda span: (span.start, -span.end)), None]:
        start = span.start if span else len(text)
        while ends and ends[-1] <= start:
            end = max(ends.pop(), position)
            yield f"{escape(text[position:end])}</mark>"
            position = end
        yield escape(text[position:start])
        if span:
            yield f'<mark id="{_anchor(span)}" title="{escape(first_few(names[span]))}">'
            ends.append(span.end)
        position = start


def _anchor(span: Span) -> str:
    return f"{crc32(ascii(span.source).encode()):x}-{span.chunk}-{span.start}-{span.end}"


def _render(template: str, **values: object) -> str:
    page = _templates().get_template(template).render(start=PAGE_START, format_path=format_path, **values)
    return _UNSHOWABLE.sub("\ufffd", page)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    return Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
