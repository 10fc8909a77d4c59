"""What ``--html`` writes: the page of one reply, or a folder of pages with an index. It replaces only its own pages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from atomic_schemas.cli.console import UsageError, failing_as, write_whole
from atomic_schemas.notation.locales import using_locale
from atomic_schemas.parsing import ParseOptions, ParseResult
from atomic_schemas.parsing.batches.records import BatchResult
from atomic_schemas.parsing.options import declared_options
from atomic_schemas.parsing.refused_values import typed
from atomic_schemas.shapes import shape_of
from atomic_schemas.sources.page import INDEX, PAGE_START, Page, Verdict, render_index, render_page
from atomic_schemas.sources.scope import sources_in_use, unchecked

_NUMBERED = re.compile(r"[1-9][0-9]*\.html")


def page_of(
    result: ParseResult[Any] | BatchResult[Any],
    target: Any,
    options: ParseOptions,
    title: str,
    *,
    in_index: bool = False,
) -> Page:
    """Return the page of a result, beside the sources that are in use."""
    sources = sources_in_use() or ()
    locale = options.get("locale") or declared_options(target).get("locale")
    with using_locale(locale), unchecked():
        value = result.value if result.error is None else typed(result.error.data, shape_of(target))
        return render_page(value, sources, title, result.error, in_index=in_index)


def write_page(file: Path, page: Page) -> None:
    with failing_as(f"cannot write {file}"):
        _require_replaceable(file)
        write_whole(file, page.html)


class PageFolder:
    """The pages of a batch. They wait among the drafts, so a run that fails leaves the earlier review as it was."""

    def __init__(self, folder: Path, drafts: Path) -> None:
        self.index = folder / INDEX
        self._folder = folder
        self._drafts = drafts
        self._verdicts: dict[str, Verdict] = {}
        self.earlier = [file for file in folder.iterdir() if file == self.index or _NUMBERED.fullmatch(file.name)]
        for file in self.earlier:
            _require_replaceable(file)

    def add(self, page: Page) -> None:
        name = f"{len(self._verdicts) + 1}.html"
        self._verdicts[name] = page.verdict
        with failing_as(f"cannot write {self._folder / name}"):
            (self._drafts / name).write_bytes(page.html.encode())

    def publish(self) -> None:
        """Put the pages in place of the earlier ones. The index goes first and comes last, so it never misleads."""
        with failing_as(f"cannot write {self.index}"):
            (self._drafts / INDEX).write_bytes(render_index(self._verdicts).encode())
            for file in (self.index, *self.earlier):
                file.unlink(missing_ok=True)
            for name in (*self._verdicts, INDEX):
                (self._drafts / name).replace(self._folder / name)


@contextmanager
def open_page_folder(folder: Path | None) -> Iterator[PageFolder | None]:
    """Give the folder for a batch's pages, if one is named."""
    if folder is None:
        yield None
        return
    if folder.suffix.lower() in (".html", ".htm"):
        raise UsageError(f"a batch has a page for each record, so --html names a folder, and not {folder}")
    with failing_as(f"cannot write {folder}"):
        folder.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as drafts:
            yield PageFolder(folder, Path(drafts))


def _require_replaceable(file: Path) -> None:
    if file.is_file():
        with file.open(encoding="utf-8", errors="replace") as text:
            if text.read(len(PAGE_START)) in ("", PAGE_START):
                return
    if file.exists():
        raise UsageError(f"cannot write {file}: it exists, and is not a page that --html wrote; choose another name")
