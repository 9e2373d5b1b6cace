"""Tells what each paragraph of a page is: prose, a heading, a footnote, an equation and so on."""

import re
from functools import partial
from itertools import pairwise, takewhile, zip_longest
from operator import attrgetter

from ....languages import ENGLISH
from ....languages.language import any_of
from ....records import Omission
from ....text.sentences import ends_sentence
from ..blocks import FORMULA
from ..references import is_prose
from .fonts import spelled_share
from .layout import LARGE, LONGEST_HEADING, SMALL, Layout
from .lines import Page
from .paragraphs import Paragraph, Role
from .slides import mark_slide

CAPTION = re.compile(
    rf"(?i:{any_of(ENGLISH.float_names | ENGLISH.listing_names)}) ?[A-Z]?[\dIVX]+(?:[.-]\d+)*"
    r"(?: ?[.:|–—](?: |$|(?=[A-Z]))|$| (?=[A-Z]))"
)
"""Matches the label that starts a caption."""
_LISTING = re.compile(f"(?i){any_of(ENGLISH.listing_names)}")
_SECTION = re.compile(
    r"(?:\d\d?(?:\.\d\d?)+\.?|[IVX]+\.|[A-H]\.) [A-Z][^.,]*$|[\d. ]*[A-Z][A-Z -]{5,}$"
)
_NOTE_MARK = re.compile(r"[\d⁰¹²³⁴-⁹]{1,2}\.? ?[A-Za-z]|[*∗†‡§¶✩]")
_PLAIN_NOTE = re.compile(r"\d\d? [A-Z]")
_OPERATOR = re.compile(rf"[=<>≤≥≈≠≡∈∑∏∫√±×→←⇒∀∃∂∪∩⊂⊆−+_^|{FORMULA}]")
_LONG_WORD = re.compile(
    rf"(?<![\w^])[A-Za-z][a-z]{{2,}}(?![\w(])|\b(?:{any_of(ENGLISH.two_letter_words)})\b"
)
_ASSIGNMENT = re.compile("←|:=")
_SPELLING = re.compile(r"[^\W\d_]{2}")
_IS_CODE, _IS_LINK = attrgetter("is_code"), attrgetter("is_link")
# In paragraphs.
_LARGEST_FLOAT = 80
_LONGEST_LABEL, _SHORTEST_GIBBERISH = 120, 40


def _is_equation(paragraph: Paragraph) -> bool:
    text = paragraph.text[:400]
    if not (_OPERATOR.search(text) or paragraph.lines[0].has_math_font):
        return False
    words = _LONG_WORD.findall(text)
    return len(words) < 3 * len(paragraph.lines) and sum(map(len, words)) < 0.3 * len(text)


def mark_content(paragraphs: list[Paragraph], layout: Layout) -> None:
    """Set the roles that a paragraph's own text and fonts show, before tables are looked for."""
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    text = " ".join(line.text for line in lines)
    # A typescript has no other font, and so no way to set code apart.
    is_typescript = layout.is_typescript or (
        all(map(_IS_CODE, lines)) and spelled_share(text.split()) > 0.9
    )
    is_page_garbled = text.count(FORMULA) > max(_SHORTEST_GIBBERISH, len(text) / 2)
    for paragraph in paragraphs:
        holes, text = paragraph.text.count(FORMULA), paragraph.text
        is_garbled = holes > len(text) / 2 and (
            is_page_garbled
            or (holes > _SHORTEST_GIBBERISH and not any(x.has_math_font for x in paragraph.lines))
        )
        is_listing = not is_typescript and all(map(_IS_CODE, paragraph.lines))
        is_step = _ASSIGNMENT.search(text) and not (ends_sentence(text) or is_prose(text))
        if is_garbled:
            paragraph.role = Omission.GARBLED
        elif is_listing or is_step:
            paragraph.role = Omission.CODE
        elif CAPTION.match(text):
            paragraph.role = Role.CAPTION


def _is_heading(paragraph: Paragraph, following: Paragraph | None, layout: Layout) -> bool:
    text, first = paragraph.text, paragraph.lines[0]
    if len(text) >= LONGEST_HEADING or text.endswith((".", "-", ",")) or first.bullet:
        return False
    if not any(map(str.isalpha, text)) or first.size < 0.75 * layout.size:
        return False
    is_bold = all(line.is_bold for line in paragraph.lines) and first.size >= 0.88 * layout.size
    if first.size > LARGE * layout.size or is_bold or (len(text) < 70 and _SECTION.match(text)):
        return True
    # A font's name may not show that it is bold, but a heading stands over prose in another font.
    below = following.lines if following and following.role is Role.PROSE else []
    return (
        len(below) > 1
        and 0 < below[0].y - paragraph.lines[-1].y < 3 * first.size
        and all(line.font != first.font for line in below[:3])
        and text[0].isupper()
        and below[0].text[0].isupper()
        and not (ends_sentence(text) or text.endswith(":") or paragraph.is_item)
    )


def _mark_full_size_notes(paragraphs: list[Paragraph], page: Page) -> None:
    """Mark the numbered paragraphs that end a column, if a wide gap parts them from the body."""
    for n, (above, first) in enumerate(pairwise(paragraphs), 1):
        gap = (first.box.y - above.lines[-1].y) / first.box.size
        if gap > 2.5 and first.box.y > page.height / 2 and _PLAIN_NOTE.match(first.text):
            column = [
                p for p in paragraphs[n:] if p.box.overlaps(first.box) and p.box.y >= first.box.y
            ]
            is_under_prose = len(above.lines) > 1 and not _PLAIN_NOTE.match(above.text)
            if (
                is_under_prose
                and ends_sentence(first.text)
                and all(_PLAIN_NOTE.match(p.text) for p in column)
            ):
                for note in column:
                    note.role = Omission.FOOTNOTE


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
        is_narrow = box.right - box.left < 0.3 * page.width
        if page.number == 1 and is_narrow and all(y < box.y - page.height / 4 for y in column):
            paragraph.role = Omission.FRONT_MATTER  # It is in a sidebar.
        if max(column, default=0) > box.y or box.y < page.height / 2:
            continue
        if first.has_note_mark or _NOTE_MARK.match(first.text):
            first_note = first_note or box
            paragraph.role = Omission.FOOTNOTE
        elif first_note and first_note.y < box.y and first_note.overlaps(box):
            paragraph.role = Omission.FOOTNOTE
        elif column and first.text[0].islower() and box.y > 0.75 * page.height:
            paragraph.role = Omission.FOOTNOTE  # It runs on from the page before.
        elif page.number == 1 and column and box.y > 0.7 * page.height:
            paragraph.role = Omission.FRONT_MATTER


def _mark_page(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    """Mark the footnotes, headings and floats of a page that is no slide."""
    has_float = any(paragraph.role is Role.CAPTION for paragraph in paragraphs)
    _mark_full_size_notes(paragraphs, page)
    _mark_footnotes(paragraphs, page, layout)
    for paragraph, following in zip_longest(paragraphs, paragraphs[1:]):
        if paragraph.role is not Role.PROSE:
            continue
        text, size = paragraph.text, paragraph.box.size
        is_small = size < layout.size * (SMALL if has_float else 0.7)
        is_label = len(text) < _LONGEST_LABEL or len(text) < 25 * len(paragraph.lines)
        if _is_heading(paragraph, following, layout):
            paragraph.role = Role.HEADING
        elif is_small and is_label and not ends_sentence(text):
            paragraph.role = Omission.FIGURE
    for n, paragraph in enumerate(paragraphs):
        if paragraph.role is Role.CAPTION:
            _mark_float(paragraph, paragraphs[max(0, n - _LARGEST_FLOAT) : n][::-1], layout)
            _mark_float(paragraph, paragraphs[n + 1 : n + _LARGEST_FLOAT], layout)


def _mark_float(caption: Paragraph, outwards: list[Paragraph], layout: Layout) -> None:
    """Mark the labels or the steps that are drawn on one side of a caption."""
    reason = Omission.CODE if _LISTING.match(caption.text) else Omission.FIGURE
    for paragraph in takewhile(partial(_is_in_float, caption, layout), outwards):
        if paragraph.role is Role.PROSE:
            paragraph.role = reason


def _is_in_float(caption: Paragraph, layout: Layout, paragraph: Paragraph) -> bool:
    """Tell whether a paragraph next to a caption, or next to its labels, is one of the labels."""
    text, lines = paragraph.text, paragraph.lines
    if paragraph.role is not Role.PROSE:
        return paragraph.role not in (Role.CAPTION, Role.ROW)
    is_wrapped = any(line.is_full and len(line.text) > 35 for line in lines)
    if is_wrapped and lines[0].has_size(layout.size):
        return False
    if _LISTING.match(caption.text) and paragraph.box.y > caption.box.y:
        return paragraph.box.overlaps(caption.box) and not (ends_sentence(text) and is_prose(text))
    return not (lines[0].bullet or ends_sentence(text) or is_prose(text))


def mark_places(paragraphs: list[Paragraph], page: Page, layout: Layout) -> None:
    """Set the roles of what is left when the tables have been found."""
    for paragraph in paragraphs:
        if paragraph.role is Role.PROSE and _is_equation(paragraph):
            paragraph.role = Omission.FORMULA
        elif paragraph.role is Role.PROSE and not _SPELLING.search(paragraph.text):
            paragraph.role = Omission.FRAGMENT
    (mark_slide if layout.is_slides else _mark_page)(paragraphs, page, layout)
    for paragraph in paragraphs:
        is_link = all(map(_IS_LINK, paragraph.lines)) and not paragraph.text.endswith(".")
        if paragraph.role is Role.PROSE and is_link:
            paragraph.role = Omission.FURNITURE
