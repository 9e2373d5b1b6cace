"""CSV and TSV, as spreadsheets save them."""

import csv
import io
from itertools import islice
from pathlib import Path

from ..errors import QGError
from .files import read_text
from .records import Record

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_LARGEST_CELL = 2**31 - 1


def _find_header(path: Path, lines: list[str], required: tuple[str, ...]) -> tuple[int, str]:
    """The header's line and delimiter. Titles and blank rows may stand above it."""
    for index, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for delimiter in _DELIMITERS:
            names = {cell.strip(' "\r\n\t\xa0').lower() for cell in line.split(delimiter)}
            if names.issuperset(required):
                return index, delimiter
    raise QGError(f"{path}: no header row with the columns {' and '.join(required)}")


def read_table(path: Path, required: tuple[str, ...]) -> list[Record]:
    lines = io.StringIO(read_text(path), newline="").readlines()
    skipped, delimiter = _find_header(path, lines, required)
    csv.field_size_limit(_LARGEST_CELL)
    # A space after each delimiter in the header means that the cells have one too.
    spaced = f"{delimiter} " in lines[skipped]
    rows = csv.reader(
        islice(lines, skipped, None), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    records: list[Record] = []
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
                return records
            if any(cell.strip() for cell in row[len(header) :]):
                raise QGError(f"{place}: more cells than columns; quote text with {delimiter!r}")
            if any(cell.strip() for cell in row) and _names(row) != header:
                cells = dict(zip(header, row + [""] * len(header), strict=False))
                records.append(Record.from_fields(place, cells, required))
    except csv.Error as error:
        raise QGError(f"{place}: not valid CSV; check its quotes ({error})") from None


def _names(row: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()) for cell in row]
