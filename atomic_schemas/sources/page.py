"""The pages on which a person reviews answers beside their sources. They have no script, and load nothing."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple
from zlib import crc32

from atomic_schemas.display import Path, first_few, format_path
from atomic_schemas.errors import ParseError
from atomic_schemas.sources.api import using_locale_of
from atomic_schemas.sources.checking import nearest_passage, quoted, show_value
from atomic_schemas.sources.leaves import leaves_of
from atomic_schemas.sources.places import Span, places_of
from atomic_schemas.sources.scope import Sources, SourceText, read_sources

INDEX = "index.html"
PAGE_START = """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
"""By this the command knows a page that it may replace, so it must not change."""

# Each hint searches the whole text, and with more than these the document is more likely the wrong one.
_MOST_HINTS = 50
_WIDEST_LAYOUT = 250
# By urgency.
_CLASSES = ("fine", "unfound", "faulty")
_FAULTY = _CLASSES.index("faulty")
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")

_STYLE = """
:root { color-scheme: light dark; --line: #8884; --alarm: light-dark(#b3261e, #ff8a80) }
* { box-sizing: border-box }
body { margin: 0; height: 100vh; display: flex; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
aside, main { flex: 2; overflow: auto; padding: 1rem 1.5rem }
main { flex: 3; border-left: 1px solid var(--line) }
h1 { font-size: 1.25rem; margin: 0 }
h2 { font-size: 1rem; margin: 0 }
.group, section { margin-top: 1rem }
p { margin: .4rem 0 }
ol { list-style: none; margin: 0; padding: 0 }
li { display: grid; grid-template-columns: min(30%, 14rem) 1fr; gap: 0 .7rem; padding: .15rem .5rem;
  border-top: 1px solid var(--line); border-left: 4px solid transparent }
li > :not(:first-child) { grid-column: 2 }
.faulty { border-left-color: var(--alarm); background: #e5484d1a }
.unfound { border-left-color: #f5a318; background: #f5a3181a }
.problem { color: var(--alarm) }
li .problem, .note { font-size: 12px }
.note { opacity: .8 }
.text, .value { white-space: pre-wrap; unicode-bidi: plaintext }
.text { font: 13px/1.6 ui-monospace, monospace }
.columns { white-space: pre }
mark { background: #f5c51855; color: inherit; scroll-margin: 40vh 2rem }
mark:target { background: #f5a318; color: #000; outline: 2px solid #f5a318 }
@media (max-width: 45rem) { body { flex-direction: column } main { border-top: 1px solid var(--line) } }
@media print { body { display: block; height: auto } .columns { white-space: pre-wrap } }
"""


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
    """A value on the page."""

    path: Path
    value: object
    place: Span | None = None
    is_unfound: bool = False
    problems: list[str] = field(default_factory=list)
    nearest: str | None = None

    @property
    def urgency(self) -> int:
        return _FAULTY if self.problems else self.is_unfound


@dataclass
class _Group:
    """The values of one object or list, and the problems that it has as a whole."""

    rows: list[_Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def urgency(self) -> int:
        return _FAULTY if self.problems else max((row.urgency for row in self.rows), default=0)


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
    rows = _rows_of(value, sources)
    groups = _groups_of(rows, error)
    found = [row for row in rows if row.place]
    unfound = [row for row in rows if row.is_unfound]
    for row in [row for row in unfound if not row.problems][:_MOST_HINTS]:
        row.nearest = nearest_passage(row.value, sources)

    summary = [f'<p><a href="{INDEX}">All records</a></p>'] if in_index else []
    summary.append(_element("h1", title))
    if error:
        summary.append(_element("p", str(error).partition("\n")[0], "problem"))
    if found or unfound:
        summary.append(f"<p>Values found in the sources: {len(found):,} of {len(found) + len(unfound):,}.</p>")
    summary += [_describe_group(path, group) for path, group in groups]
    if not rows:
        summary += ["<p>There are no values.</p>", _element("div", error.text if error else "", "text")]

    documents = [_document(source, found) for source in sources]
    problems = [] if error is None else list(map(str, error.problems or [error]))
    verdict = Verdict(title, len(problems), "".join(problems[:1]), bool(rows), len(unfound))
    return Page(_html(title, summary, documents), verdict)


def render_index(verdicts: Mapping[str, Verdict]) -> str:
    """Return a page that links to those of a batch by their files' names, the worst first."""
    refused = sum(bool(verdict.problems) for verdict in verdicts.values())
    title = f"Records refused: {refused:,} of {len(verdicts):,}"
    files = sorted(verdicts, key=lambda file: verdicts[file].badness, reverse=True)
    entries = (_describe_verdict(file, verdicts[file]) for file in files)
    return _html(title, [_element("h1", title), "<p>The worst come first.</p><ol>", *entries, "</ol>"], [])


def _rows_of(value: object, sources: tuple[SourceText, ...]) -> list[_Row]:
    leaves = list(leaves_of(value, with_flags=True))
    stated = [leaf for leaf in leaves if not isinstance(leaf.value, bool)]
    rows = {leaf.path: _Row(leaf.reply_path, leaf.value) for leaf in leaves}
    for leaf, spans in zip(stated, places_of(stated, sources), strict=True):
        rows[leaf.path].place = spans[0] if spans else None
        rows[leaf.path].is_unfound = bool(sources) and not (spans or leaf.is_default)
    return list(rows.values())


def _groups_of(rows: list[_Row], error: ParseError | None) -> list[tuple[Path, _Group]]:
    """Put each problem in its place. A record stays together, since its other values lead to a wrong one's line."""
    by_path = {row.path: row for row in rows}
    groups: defaultdict[Path, _Group] = defaultdict(_Group, {(): _Group()})
    for problem in error.problems if error else ():
        given = _value_at(problem.path, error and error.data)
        if isinstance(given, dict | list) or not problem.path:
            groups[problem.path].problems.append(problem.message)
        else:
            by_path.setdefault(problem.path, _Row(problem.path, given)).problems.append(problem.message)
    for row in by_path.values():
        groups[row.path[:-1]].rows.append(row)
    return sorted(groups.items(), key=lambda entry: entry[1].urgency, reverse=True)


def _value_at(path: Path, data: Any) -> object:
    with suppress(LookupError, TypeError):
        return reduce(getitem, path, data)
    return "(missing)"


def _describe_group(path: Path, group: _Group) -> str:
    if not (group.rows or group.problems):
        return ""
    heading = _element("h2", format_path(path) or "The answer")
    problems = "".join(_element("p", problem, "problem") for problem in group.problems)
    rows = "".join(map(_describe, sorted(group.rows, key=lambda row: row.urgency, reverse=True)))
    return f'<div class="group">{heading}{problems}<ol>{rows}</ol></div>'


def _describe(row: _Row) -> str:
    value = _escape(json.dumps(row.value) if isinstance(row.value, bool | None) else show_value(row.value))
    parts = [
        _element("code", format_path(row.path[-1:]) or "value"),
        f'<a class="value" href="#{_anchor(row.place)}">{value}</a>'
        if row.place
        else f'<div class="value">{value}</div>',
        *(_element("div", problem, "problem") for problem in row.problems),
    ]
    if row.is_unfound and not row.problems:
        nearest = f"; the nearest is {quoted(row.nearest)}" if row.nearest else ""
        parts.append(_element("div", f"Not found{nearest}", "note"))
    return f'<li class="{_CLASSES[row.urgency]}">{"".join(parts)}</li>'


def _describe_verdict(file: str, verdict: Verdict) -> str:
    counts = f"Problems: {verdict.problems:,}" if verdict.problems else "Accepted"
    counts += f". Values not found: {verdict.unfound:,}" if verdict.unfound else ""
    urgency = _FAULTY if verdict.problems else bool(verdict.unfound)
    details = _element("div", counts) + _element("div", verdict.first_problem, "problem")
    return f'<li class="{_CLASSES[urgency]}"><a href="{file}">{_escape(verdict.title)}</a>{details}</li>'


def _document(source: SourceText, found: list[_Row]) -> str:
    names: defaultdict[Span, list[str]] = defaultdict(list)
    for row in found:
        if row.place and (row.place.source, row.place.chunk) == (source.name, source.chunk):
            names[row.place].append(format_path(row.path))
    heading = _element("h2", source.name) if source.name else ""
    # Wrapping a table's lines would mix its columns.
    has_columns = "   " in source.text and max(map(len, source.text.splitlines())) <= _WIDEST_LAYOUT
    text = "".join(_marked_text(source.text, names))
    return f'<section>{heading}<div class="{"text columns" if has_columns else "text"}">{text}</div></section>'


def _marked_text(text: str, names: Mapping[Span, list[str]]) -> Iterator[str]:
    """Yield the text with a mark for each span. Elements only nest, so one that outlasts an open mark prolongs it."""
    position = 0
    ends: list[int] = []
    for span in [*sorted(names, key=lambda span: (span.start, -span.end)), None]:
        start = span.start if span else len(text)
        while ends and ends[-1] <= start:
            end = max(ends.pop(), position)
            yield f"{_escape(text[position:end])}</mark>"
            position = end
        yield _escape(text[position:start])
        if span:
            yield f'<mark id="{_anchor(span)}" title="{_escape(first_few(names[span]))}">'
            ends.append(span.end)
        position = start


def _anchor(span: Span) -> str:
    return f"{crc32(ascii(span.source).encode()):x}-{span.chunk}-{span.start}-{span.end}"


def _html(title: str, summary: list[str], documents: list[str]) -> str:
    lines = [
        PAGE_START,
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_escape(title)}</title><style>{_STYLE}</style></head><body>",
        *("<aside>", *summary, "</aside>"),
        *(("<main>", *documents, "</main>") if documents else ()),
        "</body></html>",
    ]
    return "\n".join(lines)


def _element(tag: str, text: str, kind: str = "") -> str:
    return f'<{tag} class="{kind}">{_escape(text)}</{tag}>' if kind else f"<{tag}>{_escape(text)}</{tag}>"


def _escape(text: str) -> str:
    return html.escape(_UNSHOWABLE.sub("\ufffd", text))
