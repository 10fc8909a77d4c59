"""CSV and TSV as spreadsheets and pandas save them. Each row becomes a JSON record, keyed by the header."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from atomic_schemas.display import excerpt
from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing.batches.records import ID_KEYS, Layout
from atomic_schemas.parsing.batches.splitting import RecordText
from atomic_schemas.reading.syntax.limits import MAX_LENGTH

_DELIMITERS = ",;\t|"
# A table of one column does not show its delimiter, so its cells may hold any of them unquoted.
_NO_DELIMITER = "\x1f"
_ROWS_SEARCHED_FOR_HEADER = 50
_COLUMNS_SHOWN = 30
_JSON_LINE = re.compile(r'^[ \t\ufeff]*(?:\{|\[\s*[{\["])', re.MULTILINE)
_COLUMN_NAME = re.compile(r"(?:[\w .-]{0,40}\w)?")


class ColumnError(DefinitionError):
    """The caller's names do not pick out a table's columns."""


class Row(NamedTuple):
    """A row of a table as one delimiter cuts it, and the lines that it takes."""

    cells: list[str]
    delimiter: str
    text: str = ""
    line: int = 0
    last_line: int = 0
    fault: str | None = None

    @property
    def names(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def columns_named(self, name: str) -> list[int]:
        """Return the positions of the columns with this name or, failing that, with it in another case."""
        exact = [position for position, cell in enumerate(self.cells) if cell == name]
        return exact or [position for position, cell in enumerate(self.cells) if cell.casefold() == name.casefold()]


def begins_as_json(text: str) -> bool:
    """Say whether ``text`` begins as JSON records do, and as no header does."""
    return _JSON_LINE.match(text.lstrip()) is not None


def find_header(start: str, layout: Layout, *, is_named_as_table: bool) -> Row | None:
    """Return the header of the table that begins with ``start``, or None if the text is no table.

    Raises:
        ColumnError: The file's name or its first rows say that it is a table, and no column has the replies' name.
    """
    if begins_as_json(start):
        return None
    if not is_named_as_table and layout.field is not None:
        # Below a title there may be JSON records, which a table's reader would cut at their commas.
        start = _JSON_LINE.split(start, maxsplit=1)[0]
    rows = _first_rows(start) if is_named_as_table or layout.field is not None else []
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if layout.field is not None and row.columns_named(layout.field):
            is_title = len(row.names) == 1 and following is not None and following.columns_named(layout.field)
            if not is_title:
                return row
    if not is_named_as_table:
        refuse_table(start, layout.field)
        return None
    if rows:
        # A title is one cell.
        likely = next((row for row in rows if len(row.names) > 1), rows[0])
        raise _no_such_column(likely, layout.field)
    return Row([], _NO_DELIMITER)


def refuse_table(text: str, field: str | None = None) -> None:
    """Raise ``ColumnError`` if a text that is not read as a table starts with a header, and rows that hold replies."""
    for delimiter in _DELIMITERS:
        rows = list(islice(_rows(io.StringIO(text), delimiter), 3))
        if len(rows) == 3 and len(rows[0].cells) == len(rows[1].cells) == len(rows[2].cells) > 1:
            header, *below = rows
            if all(map(_COLUMN_NAME.fullmatch, header.cells)) and any(map(_has_object, below)):
                raise _no_such_column(header, field)


def _has_object(row: Row) -> bool:
    """Prose and JSON have commas too, so only between tabs may the cell go without quotes."""
    objects = (cell.replace('"', '""') for cell in row.cells if "{" in cell and "}" in cell)
    return any(row.delimiter == "\t" or f'"{cell}"' in row.text for cell in objects)


def _first_rows(start: str) -> list[Row]:
    """Return the first rows that hold anything, each cut at the delimiter that gives it the most cells."""
    by_line: dict[int, Row] = {}
    for delimiter in (_NO_DELIMITER, *_DELIMITERS):
        for row in islice(_rows(io.StringIO(start), delimiter), _ROWS_SEARCHED_FOR_HEADER):
            known = by_line.get(row.line)
            if not row.fault and (known is None or len(row.cells) > len(known.cells)):
                by_line[row.line] = row._replace(cells=[cell.strip() for cell in row.cells])
    return [row for _, row in sorted(by_line.items()) if row.names]


def _no_such_column(header: Row, name: str | None) -> ColumnError:
    columns = ", ".join(map(excerpt, header.names[:_COLUMNS_SHOWN]))
    if name is None:
        return ColumnError(f"it is a table, so name the column of replies with --field (field=); it has {columns}")
    return ColumnError(f"it has no column {excerpt(name)}; it has {columns}")


def split_rows(lines: Iterable[str], header: Row, layout: Layout) -> Iterator[RecordText]:
    """Yield each row below the header as the text of a JSON object. Raises ``ColumnError``."""
    keys = _keys(header, layout)
    for row in _rows(lines, header.delimiter):
        if row.line <= header.last_line or _holds_no_record(row, header):
            continue
        fault = row.fault
        if any(cell.strip() for cell in row.cells[len(keys) :]):
            advice = f"a cell that holds {excerpt(header.delimiter)} must be in quotes"
            fault = f"The row has {len(row.cells)} cells and the header has {len(keys)}; {advice}"
        if fault:
            yield RecordText(row.text.rstrip("\n"), row.line, fault)
        else:
            record = {key: cell or None for key, cell in zip(keys, row.cells, strict=False)}
            yield RecordText(json.dumps(record, ensure_ascii=False), row.line)


def _keys(header: Row, layout: Layout) -> list[str]:
    """Return a distinct key for each column. One that the caller names is spelled as the caller spells it."""
    keys = [
        cell if cell and header.cells.count(cell) == 1 else f"{cell} (column {position + 1})".lstrip()
        for position, cell in enumerate(header.cells)
    ]
    for name in (*(ID_KEYS if layout.id_field is None else ()), *layout.named_fields):
        columns = header.columns_named(name)
        if len(columns) == 1:
            keys[columns[0]] = name
        elif columns and name in layout.named_fields:
            raise ColumnError(f"it has {len(columns)} columns named {excerpt(name)}")
        elif name == layout.id_field and header.cells:
            raise _no_such_column(header, name)
    return keys


def _holds_no_record(row: Row, header: Row) -> bool:
    """Say whether a row is empty, or is the header again, as where files were joined."""
    cells = [cell.strip() for cell in row.cells]
    # This is how pandas writes an empty value in a table of one column.
    is_empty_value = row.text.strip() == '""'
    return not row.fault and not is_empty_value and (not any(cells) or cells == header.cells)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    # The limit is the whole process's, and 128 KB by default; so it is raised, and never lowered again.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LENGTH))
    read: list[str] = []

    def note(line: str) -> str:
        # Files that were joined end to end have a byte-order mark at each joint, and DOS ends a file with Ctrl-Z.
        read.append(line if read else line.lstrip("\ufeff\x1a"))
        return read[-1]

    # Unless it is strict, the reader lets a lost quote join two rows into one.
    reader = csv.reader(map(note, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        cells, fault = [], None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            fault = f"The row cannot be read ({error}); a quote may be lost, or not doubled inside its cell"
        yield Row(cells, delimiter, "".join(read), reader.line_num - len(read) + 1, reader.line_num, fault)
        read.clear()
