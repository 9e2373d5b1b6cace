"""Finds running heads, page numbers, a browser's header and footer, and a slide's navigation."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from ....languages import ENGLISH
from ....languages.language import any_of
from ....text.sentences import ends_sentence
from .layout import LARGE, SMALL, Layout, imprint
from .lines import Line, Page

_PAGE, _OF = any_of(ENGLISH.page_names), any_of(ENGLISH.page_count_words)
_FOLIO = re.compile(rf"(?i)\W*(?:(?:{_PAGE}) )?(?:\d+|[ivxl]+)(?: ?(?:{_OF}|/) ?\d+)?\W*")
# A browser prints the address and the time, each on a row with something else.
_BROWSER_STAMP = re.compile(r"(?:https?|file)://\S+(?: \d+/\d+)?|\d+[/.-]\d+[/.-]\d+,? \d+:\d\d.*")
_COUNTER = re.compile(rf"(?i)^(\d{{1,5}})\b|\b(\d{{1,5}})$|\b(?:{_PAGE}) (\d{{1,4}})\b")
_NEIGHBOURS = 4
_Mark = tuple[int, str | int]


def _margin_rows(page: Page) -> Iterator[list[Line]]:
    """Yield the rows at the top and at the bottom that stand apart from the rest."""
    rows: list[list[Line]] = []
    for line in sorted(page.lines, key=lambda line: line.y):
        if not rows or line.y - rows[-1][0].y > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    for inwards in (rows, rows[::-1]):
        gaps = [abs(row[0].y - inner[0].y) / row[0].size for row, inner in pairwise(inwards[:4])]
        count = max((n for n, gap in enumerate(gaps, 1) if gap > 1.7), default=len(rows) == 1)
        yield from inwards[:count]


def _marks(row: list[Line]) -> set[_Mark]:
    """Return what a running head shares with those of other pages: its text, or its count."""
    height, page = round(row[0].y / 4), row[0].page
    counted = [line.text for line in row if len(row) < 5 and not ends_sentence(line.text)]
    numbers = [
        int(found[found.lastindex or 0]) for text in counted for found in _COUNTER.finditer(text)
    ]
    return {(height, " ".join(line.text for line in row)), *((height, n - page) for n in numbers)}


def _is_trim(line: Line, page: Page, layout: Layout) -> bool:
    """Tell whether a line is a part of the page's template, wherever it stands."""
    edge = min(line.y, page.height - line.y) / (page.height or 1)
    if layout.is_slides and line.size < SMALL * layout.size and edge < 0.06:
        return True
    is_aside = line.size < 0.8 * layout.size or (edge < 0.08 and line.size < LARGE * layout.size)
    return is_aside and not line.bullet and imprint(line) in layout.repeated


def find_furniture(pages: list[Page], layout: Layout) -> set[Line]:
    """Return the furniture of consecutive pages. Only a page's neighbours bear on it."""
    # Large type at the top of each page is a title.
    largest = layout.size * (SMALL if layout.is_slides else LARGE)
    rows = [
        [(row, _marks(row)) for row in _margin_rows(page) if row[0].size <= largest]
        for page in pages
    ]
    marks = [{mark for _, own in page for mark in own} for page in rows]
    found = {line for page in pages for line in page.lines if _is_trim(line, page, layout)}
    for n, page in enumerate(pages):
        near = marks[max(0, n - _NEIGHBOURS) : n + _NEIGHBOURS + 1]
        seen = Counter(mark for others in near for mark in others)
        for row, own in rows[n]:
            is_outer = min(row[0].y, page.height - row[0].y) < 0.1 * page.height
            enough = 2 if is_outer or len(pages) < 7 else 3
            is_stamp = (len(row) == 1 and _FOLIO.fullmatch(row[0].text)) or (
                is_outer and any(_BROWSER_STAMP.fullmatch(line.text) for line in row)
            )
            if is_stamp or any(seen[mark] >= enough for mark in own):
                found.update(row)
    return found
