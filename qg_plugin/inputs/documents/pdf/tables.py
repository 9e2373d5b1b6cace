"""Finds tables by the alignment of their cells."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from ....records import Block, Omission
from ....text.sentences import ends_sentence
from ..tables import row_block
from .paragraphs import Paragraph, Role

_Row = list[Paragraph]
_NUMBER = re.compile(r"[^A-Za-z\d]*\d[^A-Za-z]*[A-Za-z]{0,2}")
_TERM = re.compile(r"[^\W\d]{2}|^\d{3,4}$")
_SEVERAL_NUMBERS = re.compile(r"\d \d[\d.]* \d|\.\d+ \d+\.\d|^\d[\d.]* (?!\d{3}$)\d[\d.]*$")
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


def _has_headers(rows: list[_Row], grid: list[list[str]], starts_page: bool) -> bool:
    """Tell whether the first row names the columns. At a page's top, a table may just go on."""
    first, second = ([cell.lines[0].is_bold for cell in row] for row in rows[:2])
    if not all(grid[0][1:]) or any(len(text) > _LONGEST_HEADER for text in grid[0]):
        return False
    if any(
        not text.isdecimal() and not any(map(str.isalpha, text))
        for text in grid[0][1:]
        if len(text) > 1
    ):
        return False
    if all(first) and not all(second):
        return True
    if any(_NUMBER.fullmatch(text) or ends_sentence(text) for text in grid[0]):
        return False
    # Two columns may also be terms and their meanings, with no headers.
    is_shorter = all(2 * len(grid[0][-1]) < len(row[-1]) for row in grid[1:])
    is_over_figures = _are_figures(grid[-1]) and not _are_figures(grid[0])
    return is_shorter or is_over_figures or (len(grid[0]) > 2 and not starts_page)


def _are_figures(texts: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(text)) for text in texts) > len(texts) / 3


def _facts(rows: list[_Row], grid: list[list[str]], starts_page: bool) -> list[Block]:
    """Return a block for each row under the headers, or none if the columns are in doubt."""
    if any(_SEVERAL_NUMBERS.search(text) for texts in grid for text in texts):
        return []
    if _has_headers(rows, grid, starts_page):
        # Over figures, the headers may take several rows.
        depth = next((n for n, texts in enumerate(grid[:4]) if _are_figures(texts)), 1) or 1
        if any(_NUMBER.fullmatch(text) for texts in grid[1:depth] for text in texts):
            depth = 1
        headers = [" ".join(filter(None, column)) for column in zip(*grid[:depth], strict=True)]
        return [row_block(headers, texts) for texts in grid[depth:]]
    if len(grid[0]) == 2 and sum(bool(_TERM.search(term)) for term, _ in grid) > 2:
        return [row_block([term], [meaning]) for term, meaning in grid]
    return []


def with_tables(paragraphs: list[Paragraph], text: Callable[[Paragraph], str]) -> list[Paragraph]:
    """Replace the cells of each table by its rows. `text` joins the lines of a cell."""
    found: list[Paragraph] = []
    for rows in _runs_of_rows(paragraphs):
        if len(rows) == 1:
            found += rows[0]
            continue
        cells, grid = [cell for row in rows for cell in row], _grid(rows, text)
        if facts := _facts(rows, grid, not found) if grid else []:
            for row, fact in zip(rows[-len(facts) :], facts, strict=True):
                found.append(Paragraph([x for cell in row for x in cell.lines], Role.ROW, fact))
        elif _are_figures([cell.text for cell in cells]):
            # Figures mean nothing without their headers.
            found.append(Paragraph([x for cell in cells for x in cell.lines], Omission.FIGURE))
        else:
            found += cells
    return found
