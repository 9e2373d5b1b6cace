"""Joins the parts of paragraphs across columns, pages, floats and displayed equations."""

from dataclasses import replace

from ....records import Omission
from ..blocks import FORMULA
from .paragraphs import Paragraph, Role, is_unfinished, runs_on

# A paragraph is looked for this many paragraphs of prose and this many pages back.
_LOOK_BACK, _MOST_PAGES = 8, 2


def _resumes(earlier: Paragraph, paragraph: Paragraph, is_next: bool) -> bool:
    """Tell whether `paragraph` is the rest of `earlier`. `is_next` if no prose parts them."""
    last, line = earlier.lines[-1], paragraph.lines[0]
    if not line.has_size(last.size) or line.page - last.page > _MOST_PAGES:
        return False
    starts_low = line.text[0].islower()
    if last.text.endswith(FORMULA):
        return is_next and starts_low
    is_cut = last.is_full and len(last.text) > 25 and is_unfinished(last)
    if starts_low:
        return is_cut or (is_next and len(earlier.text) > 40 and runs_on(last, line))
    is_elsewhere = line.page != last.page or not 0 < line.y - last.y < 4 * line.size
    is_indented = line.left > paragraph.box.left + 0.7 * line.size
    is_wrapped = len(earlier.lines) > 1 or len(last.text) > 50 or runs_on(last, line)
    is_alike = line.is_bold == last.is_bold and not is_indented
    return is_next and is_cut and is_elsewhere and is_wrapped and is_alike


def join_paragraphs(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Return the paragraphs of consecutive pages, with each one's parts joined in its place."""
    joined: list[Paragraph] = []
    prose: list[Paragraph] = []
    adjacent = None
    for paragraph in paragraphs:
        if paragraph.role is Role.PROSE:
            candidates = [] if paragraph.is_item else prose[: -_LOOK_BACK - 1 : -1]
            earlier = next((p for p in candidates if _resumes(p, paragraph, p is adjacent)), None)
            adjacent = earlier or paragraph
            if earlier:
                earlier.lines += paragraph.lines
                continue
            prose.append(paragraph)
        elif paragraph.role is Role.HEADING:
            adjacent = None
        elif paragraph.role is Omission.FORMULA and adjacent and joined[-1] is adjacent:
            last = adjacent.lines[-1]
            if is_unfinished(last) and not last.is_full:
                adjacent.lines.append(replace(last, text=FORMULA, terms=()))
        joined.append(paragraph)
    return joined
