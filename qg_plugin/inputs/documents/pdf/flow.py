"""Joins the parts of paragraphs across columns, pages, floats and displayed equations."""

from dataclasses import replace

from ....records import Omission
from ..blocks import FORMULA
from .paragraphs import Paragraph, Role, is_unfinished, runs_on

# A paragraph's start is looked for this many paragraphs and this many pages back.
_LOOK_BACK, _MOST_PAGES = 25, 2


def _resumes(earlier: Paragraph, paragraph: Paragraph, is_next: bool) -> bool:
    """Tell whether `paragraph` is the rest of `earlier`. `is_next` if no prose parts them."""
    last, line = earlier.lines[-1], paragraph.lines[0]
    if not line.has_size(last.size) or line.page - last.page > _MOST_PAGES:
        return False
    starts_low = line.text[0].islower()
    if last.text == FORMULA:
        return is_next and (starts_low or line.text[0] in ",.")
    if is_next and starts_low and len(earlier.text) > 40 and runs_on(last, line):
        return True
    is_cut = last.is_full and len(last.text) > 25 and is_unfinished(last)
    is_wrapped = len(earlier.lines) > 1 or len(last.text) > 50 or runs_on(last, line)
    is_elsewhere = line.page != last.page or not 0 < line.y - last.y < 4 * line.size
    if not (is_cut and is_wrapped and is_elsewhere):
        return False
    is_indented = line.left > paragraph.box.left + 0.7 * line.size
    is_alike = line.is_bold == last.is_bold and not is_indented and earlier.role is Role.PROSE
    # A float's stray text may part them, so a hanging word is enough to join them at a distance.
    return starts_low or (
        is_alike and (is_next or (runs_on(last, line) and len(paragraph.lines) > 1))
    )


def _add_hole(paragraph: Paragraph) -> None:
    paragraph.lines.append(replace(paragraph.lines[-1], text=FORMULA, bullet="", terms=()))


def join_paragraphs(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Return the paragraphs of consecutive pages, with each one's parts joined in its place."""
    joined: list[Paragraph] = []
    earlier: list[Paragraph] = []
    adjacent, is_after_prose = None, True
    for paragraph in paragraphs:
        first = paragraph.lines[0]
        if paragraph.role is Role.PROSE:
            candidates = [] if paragraph.is_item else earlier[: -_LOOK_BACK - 1 : -1]
            start = next((p for p in candidates if _resumes(p, paragraph, p is adjacent)), None)
            adjacent = start or paragraph
            if start:
                last = start.lines[-1]
                if first.page == last.page and abs(first.y - last.y) < 1 and not last.is_full:
                    _add_hole(start)  # A picture fills the gap in the line.
                start.lines += paragraph.lines
                continue
            paragraph.lacks_start = first.text.partition(" ")[0].islower() and not (
                is_after_prose or paragraph.is_item
            )
        elif paragraph.role is Role.HEADING:
            adjacent = None
        elif paragraph.role in (Omission.FORMULA, Omission.CODE) and adjacent:
            last = adjacent.lines[-1]
            is_under = first.page == last.page and -last.size < first.y - last.y < 4 * last.size
            is_lead = not adjacent.is_item or paragraph.role is Omission.FORMULA
            if is_under and is_lead and is_unfinished(last) and last.text != FORMULA:
                _add_hole(adjacent)
        if paragraph.role in (Role.PROSE, Role.CAPTION):
            earlier.append(paragraph)
        is_after_prose = paragraph.role in (Role.PROSE, Role.HEADING)
        joined.append(paragraph)
    return joined
