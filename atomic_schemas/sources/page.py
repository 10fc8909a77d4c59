"""One HTML page that shows where each value is stated. It has no script, and loads nothing."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from atomic_schemas.display import format_path
from atomic_schemas.sources.api import using_locale_of
from atomic_schemas.sources.checking import nearest_passage, show_value
from atomic_schemas.sources.leaves import Leaf, leaves_of
from atomic_schemas.sources.places import Span, places_of
from atomic_schemas.sources.scope import Sources, SourceText, read_sources

# A value such as 1 may be stated thousands of times.
_PLACES_MARKED, _PLACES_LINKED = 100, 5
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")

_STYLE = """
:root { color-scheme: light dark; --line: #8884; --mark: #f5c51855; --chosen: #f5a318; --alarm: #e5484d }
* { box-sizing: border-box }
body { margin: 0; height: 100vh; display: grid; grid-template: 100% / minmax(18rem, 2fr) minmax(0, 3fr);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
aside, main { overflow: auto; padding: 1rem 1.5rem }
aside { border-right: 1px solid var(--line) }
h1 { font-size: 1.25rem; margin: 0 }
h2 { font-size: 1rem; border-bottom: 1px solid var(--line) }
ol { list-style: none; padding: 0 }
ol li { padding: .4rem .7rem; border-top: 1px solid var(--line); border-left: 4px solid transparent }
code, small { display: block; opacity: .8; font-size: .8rem }
.places { float: right }
.places a { padding: 0 .2rem }
.unfound { border-left-color: var(--alarm); background: #e5484d1a }
.unfound strong, .problems { color: var(--alarm) }
.text, .value { white-space: pre-wrap; unicode-bidi: plaintext }
.text { font: 14px/1.6 ui-monospace, monospace }
mark { background: var(--mark); color: inherit }
.text a { scroll-margin: 30vh }
@media (max-width: 45rem) { body { grid-template: 45% 55% / 100% } aside { border-bottom: 1px solid var(--line) } }
@media print { body { display: block; height: auto } }
"""


class _Row(NamedTuple):
    """A leaf on the page."""

    id: str
    leaf: Leaf
    spans: list[Span]

    @property
    def name(self) -> str:
        return format_path(self.leaf.path) or "value"


def source_page(value: object, sources: Sources, *, title: str | None = None, locale: str | None = None) -> str:
    """Return a self-contained HTML page: the sources with each leaf of ``value`` highlighted, beside the leaves.

    Those that ``locate`` does not find are marked, and come first. Save the page as UTF-8.
    """
    with using_locale_of(value, locale):
        return render_page(value, read_sources(sources), title or type(value).__name__)


def render_page(value: object, sources: tuple[SourceText, ...], title: str, problems: Sequence[str] = ()) -> str:
    """Return the page, with the reasons why the reply was refused, if it was."""
    leaves = list(leaves_of(value))
    rows = [_Row(f"v{index}", leaves[index], spans) for index, spans in enumerate(places_of(leaves, sources))]
    found = sum(bool(row.spans) for row in rows)
    refusal = "".join(f"<li>{_escape(problem)}</li>" for problem in problems)
    lines = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_escape(title)}</title><style>{_STYLE}{''.join(map(_style_when_chosen, rows))}</style></head>",
        f"<body><aside><h1>{_escape(title)}</h1>",
        f"<p>Values found in the sources: {found} of {len(rows)}.</p>" if rows else "<p>There are no values.</p>",
        f'<div class="problems">The reply was refused:<ul>{refusal}</ul></div>' if problems else "",
        "<ol>",
        *(_describe(row, sources) for row in sorted(rows, key=lambda row: bool(row.spans))),
        "</ol></aside><main>",
        *(_document(source, rows) for source in sources),
        "</main></body></html>",
    ]
    return "\n".join(filter(None, lines))


def _style_when_chosen(row: _Row) -> str:
    return f'body:has([id^="{row.id}-"]:target) mark.{row.id} {{ background: var(--chosen); color: #000 }}\n'


def _describe(row: _Row, sources: tuple[SourceText, ...]) -> str:
    field = f'<code>{_escape(row.name)}</code><div class="value">{_escape(show_value(row.leaf.value))}</div>'
    if not row.spans:
        passage = nearest_passage(row.leaf.value, sources)
        nearest = f"<small>Nearest: <bdi>{_escape(passage)}</bdi></small>" if passage else ""
        return f'<li class="unfound">{field}<strong>Not found</strong>{nearest}</li>'
    count = len(row.spans)
    links = " ".join(f'<a href="#{row.id}-{place}">{place}</a>' for place in range(1, min(count, _PLACES_LINKED) + 1))
    places = f"Found in {count:,} places: {links}" if count > 1 else f'<a href="#{row.id}-1">Show</a>'
    return f'<li><small class="places">{places}</small>{field}</li>'


def _document(source: SourceText, rows: list[_Row]) -> str:
    heading = f"<h2>{_escape(source.name)}</h2>" if source.name else ""
    return f'<section>{heading}<div class="text">{"".join(_marked_text(source, rows))}</div></section>'


def _marked_text(source: SourceText, rows: list[_Row]) -> Iterator[str]:
    """Yield the text in pieces, cut wherever a span starts or ends, since spans may overlap and elements may not."""
    starting: defaultdict[int, dict[str, _Row]] = defaultdict(dict)
    ending: defaultdict[int, set[str]] = defaultdict(set)
    for row in rows:
        for place, span in enumerate(row.spans[:_PLACES_MARKED], start=1):
            if (span.source, span.chunk) == (source.name, source.chunk):
                starting[span.start][f"{row.id}-{place}"] = row
                ending[span.end].add(f"{row.id}-{place}")
    covering: dict[str, _Row] = {}
    for start, end in pairwise(sorted({0, len(source.text), *starting, *ending})):
        covering = {anchor: row for anchor, row in covering.items() if anchor not in ending[start]} | starting[start]
        yield from (f'<a id="{anchor}"></a>' for anchor in starting[start])
        piece = _escape(source.text[start:end])
        classes = " ".join(row.id for row in covering.values())
        names = _escape(", ".join(row.name for row in covering.values()))
        yield f'<mark class="{classes}" title="{names}">{piece}</mark>' if covering else piece


def _escape(text: str) -> str:
    return html.escape(_UNSHOWABLE.sub("\ufffd", text))
