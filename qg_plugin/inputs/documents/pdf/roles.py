"""Tells what each paragraph of a page is: prose, a heading, a footnote, an equation and so on."""

import re

from ....records import Omission
from ..blocks import FORMULA, ends_sentence
from ..references import is_prose
from .layout import LARGE, SMALL, Layout
from .lines import Page
from .paragraphs import Paragraph, Role

CAPTION = re.compile(
    r"(?i:fig(?:ure|\.)?|table|algorithm|listing|scheme) ?[A-Z]?[\dIVX]+(?:[.-]\d+)*"
    r"(?: ?[.:|–—] ?|$| (?=[A-Z]))"
)
"""Matches the label that starts a caption."""
_SECTION = re.compile(
    r"(?:\d\d?(?:\.\d\d?)+\.?|[IVX]+\.|[A-H]\.) [A-Z][^.,]*$|[\d. ]*[A-Z][A-Z -]{5,}$"
)
_NOTE_MARK = re.compile(r"[\d⁰¹²³⁴-⁹]{1,2}\.? ?[A-Za-z]|[*∗†‡§¶✩]")
_OPERATOR = re.compile(rf"[=<>≤≥≈≠≡∈∑∏∫√±×→←⇒∀∃∂∪∩⊂⊆−+_^|{FORMULA}]")
_LONG_WORD = re.compile(r"(?<![\w^])[A-Za-z][a-z]{2,}(?![\w(])|\b(?:is|of|to|in|we|be|as|by|if)\b")
# A number, a word in another script, or a word with a vowel and no long run of consonants.
_SPELLED = re.compile(
    r"""[("'“‘\[]*(?:[$€£]?\d[\d.,:/–-]*%?|[^\W\d]*[^\W\0-\x7f]\w*|(?=\w*?[aeiouyAEIOUY])"""
    r"""(?!\w*?(?i:[b-df-hj-np-tv-xz]{5}))(?:[A-Z]?[a-z]+|[A-Z]+))(?:[-–/'’.][^\W_]*)*[)"'”\].,;:!?]*"""
)
_ADDRESS = re.compile(r"://|www\.|\w@\w+\.\w|\w[_^][\w(]")
_ASSIGNMENT = re.compile("←|:=")
_LONGEST_HEADING, _LONGEST_LABEL = 150, 120


def _spelled_share(text: str) -> float:
    """Return the share of the text's start that looks like the words of some language."""
    words = [word for word in text[:200].split() if not _ADDRESS.search(word)] or ["a"]
    return sum(len(word) for word in words if _SPELLED.fullmatch(word)) / sum(map(len, words))


def _is_equation(paragraph: Paragraph) -> bool:
    text = paragraph.text[:400]
    if not (_OPERATOR.search(text) or paragraph.lines[0].has_math_font):
        return False
    words = _LONG_WORD.findall(text)
    return len(words) < 3 * len(paragraph.lines) and sum(map(len, words)) < 0.3 * len(text)


def _is_garbled(paragraph: Paragraph) -> bool:
    text = paragraph.text
    if len(text) < 40 or any(line.has_math_font for line in paragraph.lines) or " the " in text:
        return False
    return _spelled_share(text) < 0.5


def mark_content(paragraphs: list[Paragraph], layout: Layout) -> None:
    """Set the roles that a paragraph's own text and fonts show, before tables are looked for."""
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    # A typescript has no other font, and so no way to set code apart.
    is_typescript = layout.is_typescript or (
        all(line.is_code for line in lines)
        and _spelled_share(" ".join(x.text for x in lines)) > 0.9
    )
    for paragraph in paragraphs:
        if not is_typescript and all(line.is_code for line in paragraph.lines):
            paragraph.role = Omission.CODE
        elif _ASSIGNMENT.search(paragraph.text) and not is_prose(paragraph.text):
            paragraph.role = Omission.CODE
        elif _is_garbled(paragraph):
            paragraph.role = Omission.GARBLED
        elif CAPTION.match(paragraph.text):
            paragraph.role = Role.CAPTION


def _is_heading(paragraph: Paragraph, layout: Layout) -> bool:
    text, first = paragraph.text, paragraph.lines[0]
    if len(text) >= _LONGEST_HEADING or text.endswith(".") or first.bullet:
        return False
    is_bold = all(line.is_bold for line in paragraph.lines) and first.size >= SMALL * layout.size
    is_section = _SECTION.match(text) and len(text) < 70 and first.size > 0.75 * layout.size
    return any(map(str.isalpha, text)) and bool(
        first.size > LARGE * layout.size or is_bold or is_section
    )


def _mark_footnotes(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    """Mark the small type under the body, from the first note's mark on."""
    body = [p for p in paragraphs if p.box.size >= SMALL * layout.size and len(p.text) > 60][-40:]
    first_note = None
    for paragraph in paragraphs:
        box, first = paragraph.box, paragraph.lines[0]
        if paragraph.role is not Role.PROSE or not body:
            continue
        if box.size >= SMALL * layout.size and not first.has_note_mark:
            continue
        column = [other.box.y for other in body if other.box.overlaps(box)]
        if max(column, default=0) > box.y or box.y < page.height / 2:
            continue
        if first.has_note_mark or _NOTE_MARK.match(first.text):
            first_note = first_note or box
            paragraph.role = Omission.FOOTNOTE
        elif first_note and first_note.y < box.y and first_note.overlaps(box):
            paragraph.role = Omission.FOOTNOTE
        elif page.number == 1 and column and box.y > 0.7 * page.height:
            paragraph.role = Omission.FRONT_MATTER


def _mark_page(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    has_float = any(paragraph.role is Role.CAPTION for paragraph in paragraphs)
    _mark_footnotes(paragraphs, page, layout)
    for paragraph in paragraphs:
        if paragraph.role is not Role.PROSE:
            continue
        text, size = paragraph.text, paragraph.box.size
        is_small = size < layout.size * (SMALL if has_float else 0.7)
        is_label = len(text) < _LONGEST_LABEL or len(text) < 25 * len(paragraph.lines)
        if _is_heading(paragraph, layout):
            paragraph.role = Role.HEADING
        elif is_small and is_label and not ends_sentence(text):
            paragraph.role = Omission.FIGURE


def _mark_slide(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    """Mark the title and put it first. It is the largest text at the top, or the one large text."""
    prose = [paragraph for paragraph in paragraphs if paragraph.role is Role.PROSE]
    short = [p for p in prose if 2 < len(p.text) < _LONGEST_HEADING and not p.lines[0].bullet]
    top = [p for p in short if p.box.y < page.height / 4 and p.box.size >= SMALL * layout.size]
    title = max(top or short, key=lambda p: (p.box.size, -p.box.y), default=None)
    if title:
        is_largest = all(p.box.size < title.box.size for p in prose if p is not title)
        stands_out = title.box.size > LARGE * layout.size or (top and title.lines[0].is_bold)
        if (top and (stands_out or is_largest)) or (stands_out and is_largest):
            title.role = Role.HEADING
            paragraphs.sort(key=lambda paragraph: paragraph is not title)
    for paragraph in prose:
        is_label = not (paragraph.is_item or ends_sentence(paragraph.text))
        if is_label and paragraph.box.size < min(0.6 * layout.size, page.height / 45):
            paragraph.role = Omission.FIGURE


def mark_places(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    """Set the roles of what is left when the tables have been found."""
    for paragraph in paragraphs:
        if paragraph.role is Role.PROSE and _is_equation(paragraph):
            paragraph.role = Omission.FORMULA
    (_mark_slide if layout.is_slides else _mark_page)(paragraphs, page, layout)
    for paragraph in paragraphs:
        is_link = all(line.is_link for line in paragraph.lines) and not paragraph.text.endswith(".")
        if paragraph.role is Role.PROSE and is_link:
            paragraph.role = Omission.FURNITURE
