"""``validate --source`` and ``--html``, for one reply."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from atomic_schemas.cli.console import STANDARD_INPUT, UsageError, failing_as, input_name, read_text, report
from atomic_schemas.display import at_path, excerpt
from atomic_schemas.parsing import ParseOptions, ParseResult, try_parse
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.api import using_locale_of
from atomic_schemas.sources.checking import is_stated, show_value
from atomic_schemas.sources.leaves import leaves_of
from atomic_schemas.sources.page import render_page
from atomic_schemas.sources.scope import read_sources, unchecked, using_scope


class SourceFiles:
    """The files that a reply is checked against, and the page that shows it. Raises ``UsageError`` for a bad one."""

    def __init__(self, names: Sequence[str], page: str | None, reply_file: str, encoding: str | None) -> None:
        if [reply_file, *names].count(STANDARD_INPUT) > 1:
            raise UsageError("standard input cannot hold both the reply and a source; name a file for one of them")
        texts = {name: _read_document(name, encoding) for name in names}
        if page is not None:
            _require_nothing_lost(page, [reply_file, *names])
        # One file is a text alone, so that a citation need not call it by its path.
        self._sources = read_sources(texts if len(texts) > 1 else texts[names[0]])
        self._page = page

    def check(self, reply: str, target: Any, options: ParseOptions) -> ParseResult[Any]:
        """Parse ``reply`` with these sources in use, and write the page."""
        with using_scope(self._sources):
            result = try_parse(reply, target, **options)
        value = result.value
        if not result.ok and self._page is not None:
            # A reply that was refused only for its unfounded values still has values to show.
            with unchecked():
                value = try_parse(reply, target, **options).value
        with using_locale_of(value, options.get("locale")):
            if self._page is not None:
                title = "The reply and its sources" if value is None else type(value).__name__
                reasons = [] if result.error is None else list(map(str, result.error.problems or [result.error]))
                page = render_page(value, self._sources, title, reasons)
                with failing_as(f"cannot write {self._page}"):
                    Path(self._page).write_text(page, encoding="utf-8")
            if result.ok and not shape_of(target).needs_sources:
                self._report_unfound(value)
        return result

    def _report_unfound(self, value: object) -> None:
        unfound = [leaf for leaf in leaves_of(value) if not (leaf.is_default or is_stated(leaf, self._sources))]
        if unfound:
            lines = (f"- {at_path(leaf.reply_path, excerpt(show_value(leaf.value)))}" for leaf in unfound)
            report("Not found in the sources, but not refused, since the schema has no Sourced field:", *lines)


def _read_document(name: str, encoding: str | None) -> str:
    text = read_text(name, encoding, can_name_encoding=True)
    if text.startswith("%PDF-"):
        raise UsageError(f"{input_name(name)} is a PDF; give the text that the model was shown")
    if not text.strip():
        raise UsageError(f"the source is empty: {input_name(name)}")
    return text


def _require_nothing_lost(page: str, inputs: Sequence[str]) -> None:
    if page in ("", STANDARD_INPUT):
        raise UsageError("--html needs the name of a file; standard output is for the JSON")
    file = Path(page)
    for name in inputs:
        with suppress(OSError):
            if file.samefile(name):
                raise UsageError(f"{page} is both read and written")
    with suppress(OSError):
        if file.is_file() and file.stat().st_size and file.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"{page} is not empty, and is not an .html file; name another file for the page")
