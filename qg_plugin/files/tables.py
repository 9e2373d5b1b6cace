"""Tables, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..errors import QGError, require
from .text import read_text

_DELIMITERS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_HEADER_WITHIN_LINES = 50
_LARGEST_CELL = 2**31 - 1


def _find_header(path: str, lines: list[str], required: tuple[str, ...]) -> tuple[int, str]:
    """The header's line and delimiter. Titles and blank rows may stand above it."""
    for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for delimiter in _DELIMITERS:
            names = {cell.strip(' "\r\n\t\xa0').lower() for cell in line.split(delimiter)}
            if names.issuperset(required):
                return index, delimiter
    *others, last = required
    columns = f"the columns {', '.join(others)} and {last}" if others else f"a {last} column"
    raise QGError(f"{path}: no header row with {columns}")


def inert(text: str) -> str:
    """A cell that a spreadsheet shows as text, and never runs as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _workbook_as_text(path: Path) -> str:
    """The first sheet as tab-separated text, with one line for each of its rows."""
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


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def read_rows(path: Path, required: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    text = _workbook_as_text(path) if path.suffix.lower() in _WORKBOOKS else read_text(path)
    return table_rows(text, str(path), required)


def table_rows(
    text: str, path: str, required: tuple[str, ...]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells under their columns' lower-cased names."""
    lines = io.StringIO(text, newline="").readlines()
    skipped, delimiter = _find_header(path, lines, required)
    csv.field_size_limit(_LARGEST_CELL)
    # A space after each delimiter in the header means that the cells have one too.
    spaced = f"{delimiter} " in lines[skipped]
    rows = csv.reader(
        islice(lines, skipped, None), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    place = f"{path}, line {skipped + 1}"
    try:
        header = _names(next(rows))
        named = [name for name in header if name]
        if len(set(named)) < len(named):
            raise QGError(f"{place}: two columns have the same name")
        while True:
            place = f"{path}, line {skipped + rows.line_num + 1}"
            row = next(rows, None)
            if row is None:
                return
            if any(cell.strip() for cell in row[len(header) :]):
                raise QGError(f"{place}: more cells than columns; quote text with {delimiter!r}")
            if any(cell.strip() for cell in row) and _names(row) != header:
                yield place, dict(zip(header, row + [""] * len(header), strict=False))
    except csv.Error as error:
        raise QGError(f"{place}: not valid CSV; check its quotes ({error})") from None


def _names(row: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()) for cell in row]
