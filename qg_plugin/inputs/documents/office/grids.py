"""Finds the headers of a table, and tells one that holds data from one that lays out a page."""

import re
from itertools import groupby

from ....records import Block, Omission
from ..blocks import ends_sentence
from ..tables import row_block
from .paragraphs import boxed, is_bold

Cell = list[Block]
"""A merged cell is the same list in each place that it covers."""
MOST_COLUMNS = 64
"""The most places that one cell is taken to cover. Word allows no more columns."""
_LONGEST_LABEL, _LONGEST_REPEATED = 80, 200
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[)”]?[.!?] [A-Z]")
# On its own in a cell, a link or a word of code is a name.
_NAMES = (None, Omission.CODE, Omission.REFERENCE, Omission.FORMULA)


def _content(cell: Cell) -> list[Block]:
    if len(cell) == 1 and cell[0].left_out in _NAMES and len(cell[0].text) <= _LONGEST_LABEL:
        return cell
    return [block for block in cell if not block.left_out]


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


def _has_header(rows: list[list[Cell]]) -> bool:
    """Judge by its look whether the first row names the columns."""
    first, *body = map(_filled, rows[:20])
    if not body or not all(map(_is_label, first)):
        return False
    if all(map(_is_emphasised, first)):
        return not all(_is_emphasised(cell) for row in body for cell in row)
    # Otherwise these are signs of labels at the side, with their values beside them.
    has_side_label = _is_emphasised(first[0]) or _text(first[0]).endswith(":")
    has_number = any(_text(cell)[0].isdigit() for cell in first[1:])
    if len(first) > 2:
        has_years = all(re.fullmatch(r"[12]\d{3}", _text(cell)) for cell in first[1:])
        return not has_side_label and (has_years or not has_number)
    are_numbers = {_text(row[-1])[0].isdigit() for row in body if len(row) > 1}
    is_short = all(len(_text(cell).split()) < 4 for cell in first)
    return is_short and not (has_side_label or has_number) and len(are_numbers) == 1


def _header_count(rows: list[list[Cell]], declared: int) -> int:
    if not (count := declared if 0 < declared < len(rows) else int(_has_header(rows))):
        return 0
    # A header that spans columns is told apart by the row below it.
    top, below = rows[count - 1 : count + 1]
    is_split = any(a is b and c is not d for a, b, c, d in zip(top, top[1:], below, below[1:]))  # noqa: B905
    return count + (is_split and len(rows) > count + 1 and all(map(_is_label, below)))


def _headers(rows: list[list[Cell]]) -> list[str]:
    labels: dict[int, dict[str, None]] = {}
    for row in rows[-3:]:
        for column, cell in enumerate(row):
            labels.setdefault(column, {})[_text(cell)] = None
    joined = (" ".join(filter(None, parts)) for parts in labels.values())
    return [label if len(label) <= _LONGEST_REPEATED else "" for label in joined]


def _as_paragraphs(row: list[Cell], seen: set[int]) -> list[Block]:
    blocks = []
    for cell in row:
        if id(cell) not in seen:
            seen.add(id(cell))
            blocks += [b._replace(is_item=not (b.is_heading or b.left_out)) for b in boxed(cell)]
    return blocks


def _as_fact(row: list[Cell], headers: list[str], seen: set[int]) -> list[Block]:
    """Join the row's cells. Those with several paragraphs or sentences follow it."""
    labels, values, rest = [], [], []
    filled = _filled(row)
    for _, places in groupby(enumerate(row), lambda place: id(place[1])):
        column, cell = next(places)
        is_new, content = (
            id(cell) not in seen,
            _content(cell[: None if id(cell) not in seen else 3]),
        )
        seen.add(id(cell))
        text = " ".join(block.text for block in content[:4])
        is_short = len(content) < 4 and len(text) <= _LONGEST_LABEL
        is_last = bool(filled) and cell is filled[-1]
        is_one = len(content) == 1 and (is_last or not _SENTENCE_BREAK.search(text))
        if content and (is_short or is_one) and (is_new or len(text) <= _LONGEST_REPEATED):
            labels.append(headers[column] if column < len(headers) else "")
            values.append(content)
            rest += [block for block in cell if block not in content] if is_new else []
        elif is_new:
            rest += [block._replace(is_heading=False, is_item=True) for block in cell]
    texts = [", ".join(block.text for block in content) for content in values]
    if not any(labels) and len(texts) > 1 and _is_label(values[0]):
        # The first cell labels the others, unless labels and values take turns.
        in_pairs = len(texts) % 2 == 0 and all(
            _is_emphasised(cell) or _text(cell).endswith(":") for cell in values[::2]
        )
        labels, texts = (texts[::2], texts[1::2]) if in_pairs else (texts[:1], texts[1:])
    fact = row_block(labels, texts)
    terms = (term for content in values for block in content for term in block.terms)
    found = tuple(dict.fromkeys(t for t in terms if t in fact.text and len(t) <= _LONGEST_LABEL))
    return [fact._replace(terms=found)] * bool(fact.text) + rest


def table_blocks(rows: list[list[Cell]], header_rows: int = 0) -> list[Block]:
    """Read each row as one fact. `header_rows` is how many the file marks as headers."""
    seen: set[int] = set()
    blocks: list[Block] = []
    start = next((n for n, row in enumerate(rows) if len(_filled(row)) > 1), len(rows))
    # A header with an empty corner has one cell of text, as a title does.
    if 0 < start < len(rows) and len(above := rows[start - 1]) > 1 and not _content(above[0]):
        start -= bool(_filled(above))
    for row in rows[:start]:
        blocks += _as_paragraphs(row, seen)
    if not (rows := rows[start:]):
        return blocks
    count = _header_count(rows, header_rows - start)
    headers = _headers(rows[:count])
    for row in rows[:count]:
        # What is not repeated in each row stays in its place.
        blocks += [
            block
            for block in _as_paragraphs(row, seen)
            if block.left_out not in _NAMES or len(block.text) > _LONGEST_REPEATED
        ]
    for row in rows[count:]:
        filled = _filled(row)
        if len(filled) > 1 and (count or any(map(_is_label, filled))):
            blocks += _as_fact(row, headers, seen)
        else:
            blocks += _as_paragraphs(row, seen)
    return blocks
