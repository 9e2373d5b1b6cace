"""Finds a table's headers, and reads each row as one fact unless the table is only layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise, zip_longest

from ...records import Block
from ...text.sentences import ends_sentence
from .paragraphs import Paragraph, ends_open, join_broken

MOST_COLUMNS = 100
"""No cell is spread beyond this column."""
_MOST_HEADER_ROWS, _ROWS_TO_JUDGE_BY = 4, 20
# In characters. These also bound the text that is repeated in each row.
_LONGEST_LABEL, _LONGEST_HEADER, _LONGEST_LIST = 80, 150, 300
_YEAR = re.compile(r"[12]\d{3}")
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[)”]?[.!?] [A-Z]")


def row_block(headers: Sequence[str], cells: Sequence[str]) -> Block:
    """Join a row as "Planet: Mars; Moons: 2". A cell with no header stands alone."""
    labelled = (
        f"{header.rstrip(':')}: {cell}" if header else cell
        for header, cell in zip_longest(headers, cells, fillvalue="")
        if cell
    )
    *leading, last = list(labelled) or [""]
    # A full stop inside the row would part the later cells from the first.
    return Block("; ".join([*(part.removesuffix(".") for part in leading), last]), is_item=True)


@dataclass(eq=False)
class Cell:
    paragraphs: list[Paragraph] = field(default_factory=list)
    columns: int = 1
    rows: int = 1
    is_header: bool = False
    """Whether the file says so."""
    continues: bool = False
    """Whether it is the lower part of the cell above, which is how Office spans rows."""

    @cached_property
    def kept(self) -> list[Paragraph]:
        return join_broken([one for one in self.paragraphs if not one.left_out])

    @cached_property
    def text(self) -> str:
        """The cell's paragraphs on one line, with commas between those that form a list."""
        parts = [one.text for one in self.kept[:1]]
        for before, one in pairwise(self.kept):
            is_parted = (
                ends_sentence(before.text) or before.text[-1] in ",;:" or ends_open(before.text)
            )
            is_list = len(self.kept) > 2 or (one.is_item and not one.text[0].islower())
            parts += [", " if is_list and not (is_parted or self.is_header) else " ", one.text]
        return "".join(parts)

    @cached_property
    def is_emphasised(self) -> bool:
        return self.is_header or all(one.is_bold or one.is_heading for one in self.kept)

    @cached_property
    def is_label(self) -> bool:
        is_sentence = ends_sentence(self.text) and len(self.text.split()) > 3
        return len(self.text) <= _LONGEST_LABEL and not is_sentence

    @cached_property
    def is_prose(self) -> bool:
        """Whether it would part the cells after it from those before it."""
        is_long = len(self.kept) > 1 and len(self.text) > _LONGEST_LIST
        return is_long or bool(_SENTENCE_BREAK.search(self.text))


Row = list[Cell]


def _grid(rows: list[Row]) -> Iterator[Row]:
    """Put each cell in all the places that it covers. Only a short one is repeated downwards."""
    above: dict[int, tuple[Cell, int]] = {}  # What a column holds, and the row at which that ends.
    for number, row in enumerate(rows):
        placed = {column: cell for column, (cell, end) in above.items() if number < end}
        column = 0
        for cell in row:
            while column in placed:
                column += 1
            width, end = max(1, min(cell.columns, MOST_COLUMNS - column)), number + cell.rows
            if cell.continues and not cell.paragraphs and column in above:
                cell = above[column][0]
            repeated = cell if len(cell.text) <= _LONGEST_HEADER else Cell()
            for covered in range(column, column + width):
                placed[covered] = cell
                if covered < MOST_COLUMNS:
                    above[covered] = repeated, end
        line = [placed.get(column) or Cell() for column in range(max(placed, default=-1) + 1)]
        if any(cell.paragraphs for cell in line):
            yield line


def _filled(row: Row) -> Row:
    """Return the row's cells that have text, each once."""
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _is_wide(row: Row) -> bool:
    """Whether the row is more than a title, or a box around paragraphs."""
    return len(_filled(row)) > 1 or bool(row[-1].text and not row[0].text)


def _is_marked(row: Row) -> bool:
    """Whether the file says that the row holds headers, perhaps beside an empty corner."""
    return all(cell.is_header for cell in row[not row[0].text :])


def _is_data(cell: Cell) -> bool:
    """Whether the cell has a figure, code or a phrase, which a header seldom has."""
    return len(cell.text.split()) > 3 or cell.kept[0].is_code or any(map(str.isdigit, cell.text))


def _opens_with_headers(rows: list[Row]) -> bool:
    """Judge by its look whether the first row names the columns."""
    first, *body = map(_filled, rows[:_ROWS_TO_JUDGE_BY])
    if _is_marked(rows[0]) or not all(cell.is_label for cell in first):
        return _is_marked(rows[0])
    if all(cell.is_emphasised for cell in first):
        return not all(cell.is_emphasised for row in body for cell in row)
    if not rows[0][0].text:  # An empty corner has labels beside it and below it.
        return bool(rows[1][0].text)
    if first[0].is_emphasised or first[0].text.endswith(":"):
        return False
    figures = [cell.text for cell in first[1:] if cell.text[0].isdigit()]
    if max(map(len, [first, *body])) > 2:
        return all(map(_YEAR.fullmatch, figures))
    # Two columns may be labels and their values, unless one holds data all the way down.
    left, right = (all(_is_data(row[n]) for row in body) for n in (0, -1))
    return not any(map(_is_data, first)) and (left or (right and len(body) > 1))


def _subdivides(row: Row, above: Row) -> bool:
    """Whether the row's labels tell apart the columns that a header above it spans."""
    pairs = zip(pairwise(above), pairwise(row), strict=False)
    return all(cell.is_label for cell in row) and any(
        a is b and c is not d for (a, b), (c, d) in pairs
    )


def _is_layout(row: Row, has_headers: bool) -> bool:
    """Whether the row is a menu, a page, or text set side by side or beside a bullet."""
    cells = _filled(row)
    has_sections = any(len(c.kept) > 1 and any(one.is_heading for one in c.kept) for c in cells)
    if has_sections or has_headers:
        return has_sections or len(cells) < 2
    cells = [cell for cell in cells if any(map(str.isalnum, cell.text))]
    if len(cells) < 2 or not any(cell.is_label for cell in cells):
        return True
    is_menu = all(one.is_link for cell in cells for one in cell.kept) and not cells[0].is_header
    return (
        is_menu
        or len(cells[0].kept) > 2
        or (ends_sentence(cells[0].text) and not cells[0].is_label)
    )


def _under_headers(row: Row, header_rows: list[Row], used: set[Cell]) -> Iterator[tuple[str, Cell]]:
    """Yield each cell with the headers above it, which are added to `used`."""
    for cell, columns in groupby(range(len(row)), row.__getitem__):
        if cell.text:
            spanned = list(columns)
            levels = (_filled(one[spanned[0] : spanned[-1] + 1]) for one in header_rows)
            short = [[c for c in level if len(c.text) <= _LONGEST_HEADER] for level in levels]
            used.update(*short)
            names = dict.fromkeys(", ".join(c.text for c in level) for level in short if level)
            yield " ".join(names), cell


def _beside_labels(cells: Row) -> list[tuple[str, Cell]]:
    """Label the cells of a row that has no headers: in pairs, or else all with the first."""
    if not cells[0].is_label or all(cell.is_header for cell in cells):
        return [("", cell) for cell in cells]
    looks = [(cell.is_emphasised, cell.text.endswith(":")) for cell in cells]
    if len(cells) % 2 == 0 and all(looks[n] != looks[n + 1] for n in range(0, len(cells), 2)):
        return [(cells[n].text, cells[n + 1]) for n in range(0, len(cells), 2)]
    return [(cells[0].text * (cell is cells[1]), cell) for cell in cells[1:]]


def _facts(labelled: list[tuple[str, Cell]], terms: list[str]) -> Iterator[Paragraph]:
    """Join the row. Prose comes last, and each further cell of it repeats the row's first cell."""
    short = [(label, cell.text) for label, cell in labelled if not cell.is_prose]
    subject = short[:1] if labelled[0][1].is_label else []
    prose = [(label, cell.kept) for label, cell in labelled if cell.is_prose]
    for label, paragraphs in prose or [("", [Paragraph("")])]:
        text = row_block(*zip(*short, (label, paragraphs[0].text), strict=True)).text
        yield Paragraph(text, tuple(term for term in terms if term in text), is_item=True)
        yield from paragraphs[1:]
        short = subject


def _read_row(row: Row, header_rows: list[Row], used: set[Cell]) -> list[Paragraph]:
    paragraphs = [one for cell in dict.fromkeys(row) for one in cell.paragraphs]
    if _is_layout(row, bool(header_rows)):
        return paragraphs
    cells = _filled(row)
    labelled = (
        list(_under_headers(row, header_rows, used)) if header_rows else _beside_labels(cells)
    )
    terms = dict.fromkeys(term for cell in cells for one in cell.kept for term in one.terms)
    return [*_facts(labelled, list(terms)[:MOST_COLUMNS]), *(p for p in paragraphs if p.left_out)]


def read_table(cells: list[Row]) -> list[Paragraph]:
    """Return a paragraph for each row of data, and those of the rows that are only layout."""
    rows = list(_grid(cells))
    wide = list(filter(_is_wide, rows))
    first = wide[0] if len(wide) > 1 and _opens_with_headers(wide) else None
    has_data = not all(map(_is_marked, wide))
    header_rows: list[Row] = []
    used: set[Cell] = set()
    parts: list[Paragraph | Cell] = []
    for above, row in pairwise([[], *rows]):
        is_next = bool(header_rows) and above is header_rows[-1]
        is_marked = has_data and _is_marked(row) and _is_wide(row)
        is_lower = is_next and len(header_rows) < _MOST_HEADER_ROWS and _subdivides(row, above)
        if row is first or (row is not rows[-1] and (is_marked or is_lower)):
            header_rows = [*header_rows[1 - _MOST_HEADER_ROWS :], row] if is_next else [row]
            parts += row
        elif wide and len(set(row)) == 1 and row[0].is_emphasised and row[0].is_label:
            parts += [one._replace(is_lead_in=True) for one in row[0].paragraphs]
        else:
            parts += _read_row(row, header_rows, used)
    # A header stays in its place if no row has taken it.
    paragraphs, seen = [], set()
    for part in parts:
        if isinstance(part, Paragraph):
            paragraphs.append(part)
        elif part not in seen:
            seen.add(part)
            paragraphs += [one for one in part.paragraphs if one.left_out or part not in used]
    return [one._replace(is_item=True) for one in paragraphs]
