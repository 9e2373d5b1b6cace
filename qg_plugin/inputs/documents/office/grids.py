"""Finds the headers of a table, and tells one that holds data from one that lays out a page."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ....records import Block, Omission
from ..blocks import ends_sentence
from ..tables import row_block
from .paragraphs import is_bold, is_term

Cell = list[Block]
"""A merged cell is the same list in each place that it covers."""
MOST_COLUMNS = 64
"""The most places that one cell is taken to cover. Word allows no more columns."""
_LONGEST_LABEL, _LONGEST_HEADER, _MOST_HEADER_ROWS = 80, 200, 3
_YEAR = re.compile(r"[12]\d{3}")
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[)”]?[.!?] [A-Z]")
# On its own in a cell, a link or a word of code is a name.
_NAMES = (None, Omission.CODE, Omission.REFERENCE, Omission.FORMULA)


def _content(cell: Cell) -> list[Block]:
    if len(cell) == 1 and cell[0].left_out in _NAMES and len(cell[0].text) <= _LONGEST_LABEL:
        return cell
    return [block for block in cell if not block.left_out]


def _aside(cell: Cell) -> list[Block]:
    return [] if _content(cell) is cell else [block for block in cell if block.left_out]


def _text(cell: Cell) -> str:
    return " ".join(block.text for block in _content(cell))


def _filled(row: list[Cell]) -> list[Cell]:
    """Return the row's cells that have text, each once."""
    return list({id(cell): cell for cell in row if _content(cell)}.values())


def _is_emphasised(cell: Cell) -> bool:
    return all(is_bold(block) or block.is_heading for block in _content(cell))


def _is_label(cell: Cell) -> bool:
    return len(text := _text(cell)) <= _LONGEST_LABEL and not (
        ends_sentence(text) and len(text.split()) > 3
    )


def _is_split(top: list[Cell], below: list[Cell]) -> bool:
    """Whether a cell spans columns that the row below tells apart."""
    pairs = zip(pairwise(top), pairwise(below), strict=False)
    return any(a is b and c is not d for (a, b), (c, d) in pairs)


def _has_header(rows: list[list[Cell]]) -> bool:
    """Judge by its look whether the first row names the columns."""
    first, *body = map(_filled, rows[:20])
    if not body or not all(map(_is_label, first)):
        return False
    if all(map(_is_emphasised, first)):
        return not all(_is_emphasised(cell) for row in body for cell in row)
    if not rows[0][0] and rows[1][0]:  # An empty corner has labels beside it and below it.
        return True
    if _is_emphasised(first[0]) or _text(first[0]).endswith(":"):
        return False
    figures = [text for text in map(_text, first[1:]) if text[0].isdigit()]
    if max(map(len, [first, *body])) > 2:
        return all(map(_YEAR.fullmatch, figures))
    # Two columns may be labels and values, but those mix words and figures.
    are_figures = {_text(row[-1])[0].isdigit() for row in body if len(row) > 1}
    is_short = all(len(_text(cell).split()) < 4 for cell in first)
    return is_short and not figures and len(are_figures) == 1


def _header_count(rows: list[list[Cell]], declared: int) -> int:
    count = declared if 0 < declared < len(rows) else int(_has_header(rows))
    has_second = 0 < count < len(rows) - 1 and all(map(_is_label, rows[count]))
    return count + (has_second and _is_split(rows[count - 1], rows[count]))


def _headers(rows: list[list[Cell]]) -> list[str]:
    labels: dict[int, dict[str, None]] = {}
    for row in rows[-_MOST_HEADER_ROWS:]:
        for column, cell in enumerate(row):
            labels.setdefault(column, {})[_text(cell)] = None
    joined = (" ".join(filter(None, parts)) for parts in labels.values())
    return [label if len(label) <= _LONGEST_HEADER else "" for label in joined]


def _as_paragraphs(row: list[Cell]) -> list[Block]:
    cells = {id(cell): cell for cell in row}.values()
    return [block._replace(is_item=not block.is_heading) for cell in cells for block in cell]


def _are_pairs(cells: list[Cell]) -> bool:
    """Whether labels and their values take turns along a row."""
    looks = [(_is_emphasised(cell), _text(cell).endswith(":")) for cell in cells]
    pairs = zip(looks[::2], looks[1::2], strict=False)
    return len(cells) % 2 == 0 and all(label != value for label, value in pairs)


def _as_fact(row: list[Cell], headers: list[str], used: set[str]) -> list[Block]:
    """Join the row's cells. Those with several paragraphs or sentences follow it.

    The headers that the row takes are added to `used`.
    """
    labels, cells, rest = [], [], []
    last = _filled(row)[-1]
    for _, places in groupby(enumerate(row), lambda place: id(place[1])):
        column, cell = next(places)
        content, text = _content(cell), _text(cell)
        is_phrase = len(text) <= _LONGEST_LABEL and not any(block.is_item for block in content)
        is_one = len(content) == 1 and (cell is last or not _SENTENCE_BREAK.search(text))
        if content and (is_phrase or is_one):
            labels.append(headers[column] if column < len(headers) else "")
            cells.append(content)
            rest += _aside(cell)
        else:
            rest += [block._replace(is_heading=False, is_item=True) for block in cell]
    used.update(filter(None, labels))
    texts = list(map(_text, cells))
    if not any(labels) and len(cells) > 1 and _is_label(cells[0]):
        # Without pairs, the first cell labels all the others.
        labels, texts = (texts[::2], texts[1::2]) if _are_pairs(cells) else (texts[:1], texts[1:])
    fact = row_block(labels, texts)
    terms = (term for cell in cells for block in cell for term in block.terms if is_term(term))
    found = tuple(dict.fromkeys(term for term in terms if term in fact.text))
    return [fact._replace(terms=found)] * bool(fact.text) + rest


def repeatable(cell: Cell) -> Cell:
    """Return the cell's text if it is short enough to be read again in another place."""
    return _content(cell) if len(_text(cell)) <= _LONGEST_LABEL else []


def _without_repeats(rows: list[list[Cell]]) -> Iterator[list[Cell]]:
    """Yield the rows with only the short text of a merged cell repeated below its first."""
    repeats: dict[int, Cell] = {}
    for row in rows:
        yield [repeats.get(id(cell), cell) for cell in row]
        for cell in row:
            if id(cell) not in repeats:
                repeats[id(cell)] = repeatable(cell)


def table_blocks(rows: list[list[Cell]], header_rows: int = 0) -> list[Block]:
    """Read each row as one fact. `header_rows` is how many the file marks as headers."""
    rows = [row for row in _without_repeats(rows) if any(row)]
    # The rows above the first with two cells of text are titles, or boxes around paragraphs.
    start = next((n for n, row in enumerate(rows) if len(_filled(row)) > 1), len(rows))
    if 0 < start < len(rows) and rows[start - 1][-1] and not rows[start - 1][0]:
        start -= 1  # It is a header with an empty corner.
    titles, rows = rows[:start], rows[start:]
    count = _header_count(rows, header_rows - start) if rows else 0
    headers = _headers(rows[:count])
    body: list[Block] = []
    used: set[str] = set()
    for row in rows[count:]:
        filled = _filled(row)
        is_fact = len(filled) > 1 and (count or any(map(_is_label, filled)))
        body += _as_fact(row, headers, used) if is_fact else _as_paragraphs(row)
    # A header stays in its place if no row has taken it.
    for row in rows[max(0, count - _MOST_HEADER_ROWS) : count]:
        taken = {id(cell) for cell, header in zip(row, headers, strict=False) if header in used}
        row[:] = [_aside(cell) if id(cell) in taken else cell for cell in row]
    return [block for row in titles + rows[:count] for block in _as_paragraphs(row)] + body
