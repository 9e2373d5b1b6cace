"""Finds the headers of an HTML table, and reads each of its rows with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from ..blocks import ends_sentence, tidy
from ..tables import row_block
from .runs import BOLD, HEADING, ITEM, LABEL, LINK, Run

_MOST_COLUMNS, _MOST_HEADER_ROWS = 100, 4
# In characters. These also bound the text that is repeated in each row.
_LONGEST_HEADER, _LONGEST_CELL = 150, 1500
_MOST_WORDS_IN_A_LABEL = 5
_NEW_ITEM = re.compile(r"\n(?= ?[A-Z\d])")


@dataclass(eq=False)
class Cell:
    is_th: bool = False
    colspan: int = 1
    rowspan: int = 1
    runs: list[Run] = field(default_factory=list)

    @cached_property
    def kept(self) -> list[Run]:
        return [run for run in self.runs if not run.left_out]

    @cached_property
    def text(self) -> str:
        """The cell's paragraphs and list items on one line."""
        texts = [run.text for run in self.kept]
        if self.is_th:
            return tidy(" ".join(texts))
        lines = [tidy(line) for text in texts for line in _NEW_ITEM.split(text)]
        *leading, last = list(filter(None, lines)) or [""]
        parted = (one if ends_sentence(one) or one[-1] in ",;:" else f"{one}," for one in leading)
        return " ".join([*parted, last])

    @cached_property
    def is_header(self) -> bool:
        is_marked = self.is_th or all(run.style & (BOLD | HEADING) for run in self.kept)
        return is_marked and len(self.text) <= _LONGEST_HEADER

    @property
    def is_label(self) -> bool:
        words = self.text.split()
        return len(words) <= _MOST_WORDS_IN_A_LABEL and not ends_sentence(self.text)

    @property
    def holds_a_page(self) -> bool:
        has_sections = len(self.kept) > 1 and any(run.style & HEADING for run in self.kept)
        return has_sections or len(self.text) > _LONGEST_CELL


Row = list[Cell]


def _grid(rows: list[Row]) -> Iterator[Row]:
    """Repeat each cell in all the columns and rows that it spans."""
    above: dict[int, tuple[Cell, int]] = {}
    for number, row in enumerate(rows):
        placed = {column: cell for column, (cell, end) in above.items() if number < end}
        column = 0
        for cell in row:
            while column in placed:
                column += 1
            for _ in range(cell.colspan if column + cell.colspan < _MOST_COLUMNS else 1):
                placed[column] = cell
                if cell.rowspan > 1 and column < _MOST_COLUMNS:
                    is_short = len(cell.text) <= _LONGEST_HEADER
                    above[column] = cell if is_short else Cell(), number + cell.rowspan
                column += 1
        line = [placed.get(column) or Cell() for column in range(max(placed, default=-1) + 1)]
        if any(cell.runs for cell in line):
            yield line


def _filled(row: Row) -> Row:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _is_header_row(row: Row) -> bool:
    return len(set(row)) > 1 and bool(_filled(row)) and all(cell.is_header for cell in row)


def _opens_with_headers(rows: list[Row]) -> bool:
    """Guess whether the first row holds headers, in a table that marks none."""
    first, *rest = rows
    if not all(cell.is_label for cell in first) or (first[0].text and first[0].is_header):
        return False
    if len(first) == 2:  # Labels beside their values are the safer reading.
        return not all(row[0].is_label for row in rest)
    return not any(cell.text[:1].isdigit() for cell in first) or not first[0].text


def _fact(row: Row, header_rows: list[Row]) -> Run:
    if header_rows:
        headers, cells = [], []
        for cell, columns in groupby(range(len(row)), row.__getitem__):
            spanned = list(columns)
            above = [_filled(one[spanned[0] : spanned[-1] + 1]) for one in header_rows]
            levels = dict.fromkeys(", ".join(one.text for one in level) for level in above if level)
            headers.append(" ".join(levels))
            cells.append(cell.text)
    else:
        filled = _filled(row)
        labels, values = filled[::2], filled[1::2]
        is_paired = len(labels) == len(values) and all(
            cell.is_header or (len(filled) == 2 and cell.is_label) for cell in labels
        )
        headers = [cell.text for cell in labels] if is_paired else []
        cells = [cell.text for cell in (values if is_paired else filled)]
    runs = [run for cell in _filled(row) for run in cell.kept]
    is_menu = not header_rows and not headers and all(run.style & LINK for run in runs)
    terms = tuple(dict.fromkeys(term for run in runs for term in run.terms))
    return Run(row_block(headers, cells).text, LINK if is_menu else ITEM, terms)


def _as_paragraphs(row: Row) -> list[Run]:
    return [run for cell in dict.fromkeys(row) for run in cell.runs]


def _is_prose(row: Row) -> bool:
    """Tell whether a row without headers is text set side by side, or beside a bullet."""
    worded = [cell for cell in _filled(row) if any(map(str.isalnum, cell.text))]
    return len(worded) < 2 or ends_sentence(worded[0].text) or len(worded[0].kept) > 2


def read_table(cells: list[Row]) -> list[Run]:
    """Return a run for each row of data, and the paragraphs of rows that are only layout."""
    rows = list(_grid(cells))
    wide = [row for row in rows if len(set(row)) > 1]
    marked = [row for row in wide if _is_header_row(row)]
    if len(marked) == len(wide):  # Headers need something to head.
        marked = marked[:1] * (len(wide) > 1)
    elif not marked and len(wide) > 1 and _opens_with_headers(wide):
        marked = wide[:1]
    is_marked = set(map(id, marked))
    runs: list[Run] = []
    header_rows: list[Row] = []
    has_body = False
    for row in rows:
        # A bold row further down is a total, not a new set of headers.
        may_head = row is not rows[-1] and (not has_body or all(cell.is_th for cell in row))
        if may_head and id(row) in is_marked:
            header_rows = [row] if has_body else [*header_rows[1 - _MOST_HEADER_ROWS :], row]
            has_body = False
        elif len(set(row)) == 1 and row[0].is_header and wide and row[0].text:
            runs.append(Run(row[0].text, LABEL))
        elif (
            len(set(row)) == 1
            or any(cell.holds_a_page for cell in row)
            or (not header_rows and _is_prose(row))
        ):
            runs += _as_paragraphs(row)
            has_body = has_body or len(set(row)) > 1
            continue
        else:
            runs.append(_fact(row, header_rows))
            has_body = True
        runs += [run for run in _as_paragraphs(row) if run.left_out]
    return runs
