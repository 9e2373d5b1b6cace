"""Tells a slide's title and the labels of its pictures from its body."""

from collections import Counter

from ....records import Omission
from ....text.sentences import ends_sentence
from ..references import is_prose
from .layout import LARGE, LONGEST_HEADING, SMALL, Layout
from .lines import Page
from .paragraphs import Paragraph, Role


def _title(prose: list[Paragraph], page: Page, layout: Layout) -> Paragraph | None:
    """Return the largest text at the top, or else large text elsewhere that is no sentence."""
    short = [p for p in prose if 2 < len(p.text) < LONGEST_HEADING and not p.lines[0].bullet]
    top = [p for p in short if p.box.y < page.height / 4 and p.box.size >= SMALL * layout.size]
    if not (title := max(top or short, key=lambda p: (p.box.size, -p.box.y), default=None)):
        return None
    is_large = title.box.size > LARGE * layout.size
    if not top:
        return title if is_large and not title.text.endswith(".") else None
    is_largest = all(p.box.size < title.box.size for p in prose if p is not title)
    return title if is_large or is_largest or title.lines[0].is_bold else None


def mark_slide(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    """Set the roles of a slide's paragraphs, and put its title first."""
    prose = [paragraph for paragraph in paragraphs if paragraph.role is Role.PROSE]
    is_cover = page.number == 1 and not any(p.is_item or is_prose(p.text) for p in prose)
    edges = Counter(round(paragraph.box.left / 3) for paragraph in prose)
    if title := _title(prose, page, layout):
        title.role = Role.HEADING
        prose.remove(title)
        paragraphs.sort(key=lambda paragraph: paragraph is not title)
    for paragraph in prose:
        text, box = paragraph.text, paragraph.box
        is_label = not (paragraph.is_item or ends_sentence(text))
        is_tiny = box.size < min(0.6 * layout.size, page.height / (45 if is_label else 60))
        # A few words that line up with nothing are in no list.
        is_stray = text.count(" ") < 3 and ":" not in text and edges[round(box.left / 3)] == 1
        if is_cover and is_label:
            paragraph.role = Omission.FRONT_MATTER
        elif is_tiny or (is_label and is_stray):
            paragraph.role = Omission.FIGURE
