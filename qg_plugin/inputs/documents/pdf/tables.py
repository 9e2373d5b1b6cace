"""Finds tables by the alignment of their cells."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from ....records import Omission
from ..blocks import ends_sentence
from ..tables import row_block
from .paragraphs import Paragraph, Role

_Row = list[Paragraph]
_NUMBER = re.compile(r"[^A-Za-z]*\d[^A-Za-z]*[A-Za-z]{0,2}")
_LONGEST_CELL, _LONGEST_HEADER = 400, 50


def _is_beside(cell: Paragraph, following: Paragraph) -> bool:
    em = cell.box.size
    return (
        following.box.left > cell.box.right
        and following.box.y < cell.lines[-1].y + em
        and cell.box.y < following.lines[-1].y + em
        and all(len(one.text) < _LONGEST_CELL for one in (cell, following))
        and cell.role is following.role is Role.PROSE
        and not (cell.lines[0].bullet or following.lines[0].bullet)
    )


def _runs_of_rows(paragraphs: list[Paragraph]) -> Iterator[list[_Row]]:
    """Yield each run of rows with several cells, and each other paragraph as a run of its own."""
    rows: list[_Row] = []
    for paragraph in paragraphs:
        if not (rows and _is_beside(rows[-1][-1], paragraph)):
            rows.append([])
        rows[-1].append(paragraph)
    run: list[_Row] = []
    for row in rows:
        if run:
            step = row[0].box.y - max(cell.lines[-1].y for cell in run[-1])
            if min(len(row), len(run[-1])) < 2 or not 0 < step < 4 * row[0].box.size:
                yield run
                run = []
        run.append(row)
    yield from [run] if run else []


def _grid(rows: list[_Row], text: Callable[[Paragraph], str]) -> list[list[str]] | None:
    """Return each row's text by column, or None if two cells of a row fall in one column."""
    edges, reach = [], float("-inf")
    for box in sorted((cell.box for row in rows for cell in row), key=lambda box: box.left):
        if box.left > reach:
            edges.append(box.left)
        reach = max(reach, box.right)
    if len(edges) > 2 * max(map(len, rows)):
        return None
    grid = []
    for row in rows:
        cells = {bisect_right(edges, cell.box.left) - 1: text(cell) for cell in row}
        if len(cells) < len(row):
            return None
        grid.append([cells.get(column, "") for column in range(len(edges))])
    return grid


def _has_headers(rows: list[_Row], grid: list[list[str]]) -> bool:
    first, second = ([cell.lines[0].is_bold for cell in row] for row in rows[:2])
    if not all(grid[0][1:]) or any(len(text) > _LONGEST_HEADER for text in grid[0]):
        return False
    if all(first) and not all(second):
        return True
    if any(_NUMBER.fullmatch(text) or ends_sentence(text) for text in grid[0]):
        return False
    # Two columns may also be terms and their meanings, with no headers.
    is_shorter = all(2 * len(grid[0][-1]) < len(row[-1]) for row in grid[1:])
    return len(grid[0]) > 2 or is_shorter or all(_NUMBER.fullmatch(row[-1]) for row in grid[1:])


def with_tables(paragraphs: list[Paragraph], text: Callable[[Paragraph], str]) -> list[Paragraph]:
    """Replace the cells of each table by its rows. `text` joins the lines of a cell."""
    found = []
    for rows in _runs_of_rows(paragraphs):
        cells = [cell for row in rows for cell in row]
        grid = _grid(rows, text) if len(rows) > 1 else None
        if grid and _has_headers(rows, grid):
            headers, body = grid[0], zip(rows[1:], grid[1:], strict=True)
        elif grid and len(grid[0]) == 2 and len(rows) > 2:
            headers, body = [], zip(rows, [[": ".join(texts)] for texts in grid], strict=True)
        else:
            # Figures mean nothing without their headers.
            if (
                len(rows) > 1
                and sum(bool(_NUMBER.fullmatch(c.text)) for c in cells) > len(cells) / 3
            ):
                cells = [Paragraph([x for cell in cells for x in cell.lines], Omission.FIGURE)]
            found += cells
            continue
        for row, texts in body:
            lines = [line for cell in row for line in cell.lines]
            found.append(Paragraph(lines, Role.ROW, row_block(headers, texts)))
    return found
