"""Reads and writes tables, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..errors import QGError, require
from .text import read_text

Rows = Iterator[tuple[str, dict[str, str]]]
"""A row is its place, for messages, and its cells under their columns' lower-cased names."""

_DELIMITERS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_HEADER_WITHIN_LINES = 50
_LARGEST_CELL = 2**31 - 1


class NoHeaderError(QGError):
    """No row near the table's top names the columns that are needed."""


def inert(text: str) -> str:
    """Return a cell that a spreadsheet shows as text, and never runs as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def column_name(cell: str) -> str:
    """Return a header cell in lower case, with underscores for its spaces."""
    return "_".join(cell.lower().split())


def _find_header(
    name: str, lines: list[str], headers: Sequence[tuple[str, ...]]
) -> tuple[int, str]:
    """Return the header's line and delimiter. Titles and blank rows may stand above it."""
    delimiters = "\t" * name.lower().endswith(".tsv") + _DELIMITERS
    for required in headers:
        for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
            for delimiter in delimiters:
                names = {column_name(cell.strip(' "\r\n')) for cell in line.split(delimiter)}
                if names.issuperset(required):
                    return index, delimiter
    *others, last = headers[0]
    columns = f"the columns {', '.join(others)} and {last}" if others else f"a {last} column"
    raise NoHeaderError(f"{name}: no header row with {columns}")


def _quotes_are_text(lines: list[str]) -> bool:
    """Tell plain TSV from the form that Excel and pandas write, which quotes as CSV does.

    Plain TSV has all its tabs on every line. Read with quoting, it fails or merges rows.
    """
    if len({line.count("\t") for line in lines if line.strip()}) > 1:
        return False
    try:
        rows = csv.reader(lines, delimiter="\t", strict=True)
        return any("\t" in cell and "\n" in cell for row in rows for cell in row)
    except csv.Error:
        return True


def table_rows(
    text: str, name: str, headers: Sequence[tuple[str, ...]], columns: Sequence[str] = ()
) -> Rows:
    """Read a table whose header has one of these sets of names, or else has no header at all.

    Only a table with no header is given its `columns`, and then it is tab-separated.
    """
    lines = io.StringIO(text, newline="").readlines()
    skipped, delimiter = (0, "\t") if columns else _find_header(name, lines, headers)
    csv.field_size_limit(_LARGEST_CELL)
    is_plain = delimiter == "\t" and '"' in text and _quotes_are_text(lines[skipped:])
    rows = csv.reader(
        islice(lines, skipped, None),
        delimiter=delimiter,
        # A space after each delimiter in the header means that the cells have one too.
        skipinitialspace=f"{delimiter} " in lines[skipped],
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        strict=True,
    )
    place = f"{name}, line {skipped + 1}"
    try:
        header = list(columns or map(column_name, next(rows)))
        named = list(filter(None, header))
        if len(set(named)) < len(named):
            raise QGError(f"{place}: two columns have the same name")
        while True:
            place = f"{name}, line {skipped + rows.line_num + 1}"
            if (row := next(rows, None)) is None:
                return
            if any(cell.strip() for cell in row[len(header) :]):
                raise QGError(f"{place}: more cells than columns; quote text with {delimiter!r}")
            # A table that was copied from a chat or from Markdown may end with its fence.
            if "".join(row).strip() not in ("", "```") and list(map(column_name, row)) != header:
                yield place, dict(zip(header, row + [""] * len(header), strict=False))
    except csv.Error as error:
        raise QGError(f"{place}: not valid CSV; check its quotes ({error})") from None


def _workbook_as_text(path: Path) -> str:
    """Return the first sheet as tab-separated text, with one line for each of its rows."""
    require("python_calamine", f"reading {path}", "workbooks")
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open(path, "rb") as file:
            sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0)
    except CalamineError as error:
        raise QGError(f"{path}: damaged, or not a workbook ({error})") from None
    rows = sheet.to_python(skip_empty_area=False)
    text = io.StringIO()
    cells = ([" ".join(str(cell).split()) for cell in row] for row in rows)
    csv.writer(text, delimiter="\t").writerows(cells)
    return text.getvalue()


def read_rows(path: Path, required: tuple[str, ...]) -> Rows:
    """Read a workbook or a text table that has these columns."""
    text = _workbook_as_text(path) if path.suffix.lower() in _WORKBOOKS else read_text(path)
    return table_rows(text, str(path), [required])
