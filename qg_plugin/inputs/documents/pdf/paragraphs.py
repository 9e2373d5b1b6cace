"""Groups the lines of one page into paragraphs, list items and cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from ....records import Block, Omission
from ....text.keys import is_function_word
from ....text.sentences import ends_sentence
from ..blocks import FORMULA
from ..paragraphs import ends_open
from ..plain import are_notes
from .layout import Layout
from .lines import Line, Page

NUMBERED = re.compile(r"(?:\(?\d{1,3}[.)]|\(?[a-z]\)|\(?[ivx]{1,4}\)|\[\d+\])\s+")
"""Matches the number of a list item."""
_COLUMN = 40  # Lines that start within about so many points share a right margin.


class Role(Enum):
    PROSE = auto()
    HEADING = auto()
    CAPTION = auto()
    ROW = auto()


class Paragraph:
    """Lines that belong together. `text` and `box` describe the part that it starts with."""

    def __init__(
        self, lines: list[Line], role: Role | Omission = Role.PROSE, row: Block | None = None
    ) -> None:
        first = lines[0]
        self.lines, self.role, self.is_item = lines, role, is_marked(first)
        self.row = row
        """The fact that it states, if it is a table's row."""
        self.text, left, right = first.text, first.left, first.right
        if len(lines) > 1:
            self.text = " ".join([line.text for line in lines])
            left, right = min([line.left for line in lines]), max([line.right for line in lines])
        self.box = Line("", first.page, left, right, first.y, first.size)
        """Its first line, stretched to the paragraph's width."""
        self.lacks_start = False
        """Whether it starts in mid-sentence, and the start was not found."""


def is_marked(line: Line) -> bool:
    """Tell whether a line starts with a bullet or an item's number."""
    return bool(line.bullet or NUMBERED.match(line.text))


def is_unfinished(line: Line) -> bool:
    return not ends_sentence(line.text) and line.text[-1] != ":"


def runs_on(line: Line, following: Line) -> bool:
    """Tell whether the words alone show that a sentence goes on."""
    if not is_unfinished(line):
        return False
    last = line.text.rpartition(" ")[2]
    return (
        following.text[0].islower()
        or (following.text[0] in "([" and len(line.text) > 30 and not is_marked(following))
        or last[-1] in ",-"
        or (
            line.text.rfind("(") > line.text.rfind(")")
            and ")" in following.text.partition("(")[0]
            and not is_marked(following)
        )
        or (last.islower() and is_function_word(last))
    )


def _stacks(lines: list[Line], layout: Layout) -> Iterator[list[Line]]:
    """Yield the runs of lines of one size that stand closely one under the other."""
    start = 0
    for n, (last, line) in enumerate(pairwise(lines), 1):
        step = (line.y - last.y) / line.size
        # Tall maths, or a looser style than the body's, may spread the lines of a sentence.
        is_rest = len(last.text) > 30 and runs_on(last, line)
        if is_rest and layout.is_slides:  # A note on a slide may also start in lower case.
            is_under = abs(line.left - last.left) < 1 and not is_marked(line)
            is_rest = is_under and (ends_open(last.text) or ends_sentence(line.text))
        slack, tolerance = (
            (0.7, 0.12 if line.font == last.font else 0.2) if is_rest else (0.2, 0.06)
        )
        # Citations in smaller type may outweigh the rest of a line.
        is_alike, edge = line.has_size(last.size, tolerance), line.edge_sizes[0]
        if not is_alike and abs(last.edge_sizes[1] - edge) < 0.2 and len(last.text) > 30:
            is_alike, step = runs_on(last, line), (line.y - last.y) / max(edge, line.size)
        beside = lines[n + 1] if n + 1 < len(lines) else line
        starts_row = beside.left > line.right and beside.y < line.y + 1 and beside.overlaps(last)
        if (
            not 0.5 < step <= layout.leading + slack
            or not (line.overlaps(last) and is_alike)
            or (starts_row and beside.y > last.y and not runs_on(last, line))
        ):
            yield lines[start:n]
            start = n
    yield from [lines[start:]] if lines else []


def _mark_full_lines(stack: list[Line], page_margin: float) -> None:
    """A stack has its own margin if its words show that it was wrapped there."""
    margin, em = page_margin, stack[0].size
    pairs = list(pairwise(stack))
    if pairs and any(runs_on(line, below) and not below.bullet for line, below in pairs):
        margin = max([line.right for line in stack])
    for line, below in pairs:
        line.is_full = line.right + below.first_word_width + 2 * em > margin
    stack[-1].is_full = stack[-1].right + 5 * em > margin


def _continues(paragraph: list[Line], line: Line) -> bool:
    """Tell whether the next line of a stack belongs to the paragraph above it."""
    first, last, em = paragraph[0], paragraph[-1], line.size
    goes_on, in_mid_sentence = runs_on(last, line), last.is_full and is_unfinished(last)
    if line.has_note_mark and not goes_on:
        return False
    # A number, a dash or a symbol may also happen to start a line in mid-sentence.
    if is_marked(line):
        is_wrapped = in_mid_sentence and len(last.text) > 40 and last.text[-1] != ";"
        is_flush = line.left < last.left + 2 * em and line.bullet in ("", "-", "–", "—", FORMULA)
        is_sibling = is_marked(first) and first.bullet == line.bullet
        return is_wrapped and is_flush and not is_sibling
    if last.text[-1] == ";" and not (last.is_full or last.text.count("(") > last.text.count(")")):
        return False
    if last.is_bold != line.is_bold and not (in_mid_sentence and (goes_on or len(last.text) > 70)):
        return False
    if last.is_code or line.is_code:
        return last.is_code == line.is_code or in_mid_sentence
    if first.bullet and line.left < first.left - 1.5 * em and not goes_on:
        return False
    if is_unfinished(last) and ". " in last.text[5:] and len(last.text) > 45:
        return True  # Prose that has full stops does not end without one.
    hangs = len(paragraph) == 1 and (is_marked(first) or line.text[0].islower())
    is_indented = line.left > last.left + 0.7 * em and not hangs
    is_outdented = len(paragraph) > 1 and first.left + 0.7 * em < last.left > line.left + 0.7 * em
    return goes_on or (
        last.is_full and not ((is_indented or is_outdented) and ends_sentence(last.text))
    )


def _are_notes(lines: list[Line]) -> bool:
    """Tell short lines that each state a fact from a sentence that is wrapped."""
    texts = [line.text for line in lines]
    if len(lines) < 3 or all(len(line.text) > 65 and line.is_full for line in lines[:-1]):
        return False
    return all(text[0].isupper() for text in texts) and are_notes(texts)


def _split(stack: list[Line]) -> list[list[Line]]:
    groups = [stack[:1]]
    for line in stack[1:]:
        if not _continues(groups[-1], line):
            groups.append([])
        groups[-1].append(line)
    parts = ([[line] for line in group] if _are_notes(group) else [group] for group in groups)
    return [lines for part in parts for lines in part]


def paragraphs(page: Page, layout: Layout) -> list[Paragraph]:
    """Return the page's paragraphs in the order of drawing."""
    reach: dict[int, float] = defaultdict(float)
    for line in page.lines:
        column = round(line.left / _COLUMN)
        reach[column] = max(reach[column], line.right)
    least_margin = 0.8 * page.width * layout.is_slides
    groups: list[list[Line]] = []
    for stack in _stacks(page.lines, layout):
        first, n = stack[0], round(stack[0].left / _COLUMN)
        _mark_full_lines(stack, max(reach[n - 1], reach[n], reach[n + 1], least_margin))
        is_title = len(stack) < 4 and first.size > 1.3 * layout.size and first.y < page.height / 4
        is_whole = len(stack) == 1 or (is_title and not any(map(is_marked, stack[1:])))
        groups += [stack] if is_whole else _split(stack)
    return [Paragraph(lines) for lines in groups]
